// The traits of iteration. Consumers are written with `for`, which counts wherever it can.

pub mod iter {
    pub trait Iterator {
        type Item;
        fn next(&mut self) -> Option<Self::Item>;
        // How many items are left, for those iterators of which the standard library's `zip` knows
        // that. It then does not ask its first for an item that its second cannot match.
        fn __left(&self) -> Option<u64> { None }

        fn by_ref(&mut self) -> &mut Self { self }
        fn map<B, F: FnMut(Self::Item) -> B>(self, map: F) -> Map<Self, F> {
            Map { inner: self, map }
        }
        fn enumerate(self) -> Enumerate<Self> { Enumerate { inner: self, taken: 0 } }
        fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter> {
            Zip { first: self, second: other.into_iter() }
        }
        fn copied<T>(self) -> Copied<Self>
        where
            Self: Iterator<Item = &T>,
        {
            Copied { inner: self }
        }
        fn cloned<T: Clone>(self) -> Cloned<Self>
        where
            Self: Iterator<Item = &T>,
        {
            Cloned { inner: self }
        }
        fn rev(self) -> Rev<Self>
        where
            Self: Counted,
        {
            Rev { inner: self, taken: 0 }
        }
        fn skip(self, count: usize) -> Skip<Self> { Skip { inner: self, skip: count } }
        fn take(self, count: usize) -> Take<Self> { Take { inner: self, left: count } }
        fn step_by(self, step: usize) -> StepBy<Self> {
            assert!(step != 0);
            StepBy { inner: self, skip: 0, step }
        }
        fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Chain<Self, U::IntoIter> {
            Chain { first: self, second: other.into_iter(), in_second: false }
        }
        fn filter<P: FnMut(&Self::Item) -> bool>(self, test: P) -> Filter<Self, P> {
            Filter { inner: self, test }
        }
        fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, map: F) -> FilterMap<Self, F> {
            FilterMap { inner: self, map }
        }
        fn flatten(self) -> Flatten<Self>
        where
            Self::Item: IntoIterator,
        {
            Flatten { outer: self, inner: None }
        }
        fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(
            self,
            map: F,
        ) -> Flatten<Map<Self, F>> {
            self.map(map).flatten()
        }
        fn take_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> TakeWhile<Self, P> {
            TakeWhile { inner: self, test, is_done: false }
        }

        fn nth(&mut self, n: usize) -> Option<Self::Item> {
            for _ in 0..n {
                Self::next(self)?;
            }
            Self::next(self)
        }
        fn fold<B, F: FnMut(B, Self::Item) -> B>(self, mut state: B, step: F) -> B {
            for item in self {
                state = step(state, item);
            }
            state
        }
        fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(
            mut self,
            step: F,
        ) -> Option<Self::Item> {
            let first = Self::next(&mut self)?;
            Some(self.fold(first, step))
        }
        fn for_each<F: FnMut(Self::Item)>(self, each: F) {
            for item in self {
                each(item);
            }
        }
        fn count(self) -> usize {
            let mut count = 0;
            for _ in self {
                count += 1;
            }
            count
        }
        fn last(self) -> Option<Self::Item> {
            let mut last = None;
            for item in self {
                last = Some(item);
            }
            last
        }
        fn sum<S: Sum<Self::Item>>(self) -> S { Sum::sum(self) }
        fn product<P: Product<Self::Item>>(self) -> P { Product::product(self) }
        fn min(self) -> Option<Self::Item>
        where
            Self::Item: Ord,
        {
            self.reduce(lesser)
        }
        fn max(self) -> Option<Self::Item>
        where
            Self::Item: Ord,
        {
            self.reduce(greater)
        }
        fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
            mut self,
            compare: F,
        ) -> Option<Self::Item> {
            let mut best = Self::next(&mut self)?;
            for item in self {
                if compare(&best, &item).is_gt() {
                    best = item;
                }
            }
            Some(best)
        }
        fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
            mut self,
            compare: F,
        ) -> Option<Self::Item> {
            let mut best = Self::next(&mut self)?;
            for item in self {
                if compare(&best, &item).is_le() {
                    best = item;
                }
            }
            Some(best)
        }

        fn min_by_key<K: Ord, F: FnMut(&Self::Item) -> K>(self, key: F) -> Option<Self::Item> {
            best_by_key(self, key, Ordering::is_gt)
        }
        fn max_by_key<K: Ord, F: FnMut(&Self::Item) -> K>(self, key: F) -> Option<Self::Item> {
            best_by_key(self, key, Ordering::is_le)
        }

        // In Rust these take `&mut self`. The compiler passes them a `&mut` to any iterator that
        // could be used again.
        fn any<F: FnMut(Self::Item) -> bool>(self, test: F) -> bool {
            for item in self {
                if test(item) {
                    return true;
                }
            }
            false
        }
        fn all<F: FnMut(Self::Item) -> bool>(self, test: F) -> bool {
            for item in self {
                if !test(item) {
                    return false;
                }
            }
            true
        }
        fn find<P: FnMut(&Self::Item) -> bool>(self, test: P) -> Option<Self::Item> {
            for item in self {
                if test(&item) {
                    return Some(item);
                }
            }
            None
        }
        fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(self, map: F) -> Option<B> {
            for item in self {
                if let Some(found) = map(item) {
                    return Some(found);
                }
            }
            None
        }
        fn position<P: FnMut(Self::Item) -> bool>(self, test: P) -> Option<usize> {
            for (position, item) in self.enumerate() {
                if test(item) {
                    return Some(position);
                }
            }
            None
        }
    }

    // `gives_way` tells by the order of their keys whether the best item so far gives way to the next.
    fn best_by_key<I: Iterator, K: Ord>(
        mut items: I,
        key: impl FnMut(&I::Item) -> K,
        gives_way: impl Fn(Ordering) -> bool,
    ) -> Option<I::Item> {
        let mut best = I::next(&mut items)?;
        let mut best_key = key(&best);
        for item in items {
            let item_key = key(&item);
            if gives_way(Ord::cmp(&best_key, &item_key)) {
                (best, best_key) = (item, item_key);
            }
        }
        Some(best)
    }

    fn lesser<T: Ord>(x: T, y: T) -> T {
        if is_primitive::<T>() {
            min(x, y)
        } else if Ord::cmp(&x, &y).is_gt() {
            y
        } else {
            x
        }
    }
    fn greater<T: Ord>(x: T, y: T) -> T {
        if is_primitive::<T>() {
            max(x, y)
        } else if Ord::cmp(&x, &y).is_gt() {
            x
        } else {
            y
        }
    }

    impl<I: Iterator> Iterator for &mut I {
        type Item = I::Item;
        fn next(&mut self) -> Option<I::Item> { I::next(*self) }
    }

    // An iterator whose length is known, and that can make any item without those before it. A loop
    // asks for each item at most once, and never goes back to `next`.
    trait Counted: Iterator {
        // An unsigned integer.
        type Count;
        fn __count(&self) -> Self::Count;
        fn __item(&mut self, k: Self::Count) -> Self::Item;
        fn __item_back(&mut self, k: Self::Count) -> Self::Item {
            Self::__item(self, Self::__count(self) - 1 - k)
        }
        // The position of the last item, if there is one. It is exact where the count saturates.
        fn __last(&self) -> u64 { Self::__count(self) as u64 - 1 }
    }

    // A counted iterator that runs none of the user's code, so that items can be passed over.
    trait Pure: Counted {}

    pub trait ExactSizeIterator: Iterator {
        fn len(&self) -> usize;
    }
    impl<I: Counted> ExactSizeIterator for I {
        fn len(&self) -> usize { I::__count(self) as usize }
    }

    pub trait IntoIterator {
        type Item;
        type IntoIter: Iterator<Item = Self::Item>;
        fn into_iter(self) -> Self::IntoIter;
    }
    impl<I: Iterator> IntoIterator for I {
        type Item = I::Item;
        type IntoIter = I;
        fn into_iter(self) -> I { self }
    }

    pub fn zip<A: IntoIterator, B: IntoIterator>(
        first: A,
        second: B,
    ) -> Zip<A::IntoIter, B::IntoIter> {
        first.into_iter().zip(second)
    }

    pub trait Sum<A = Self> {
        fn sum<I: Iterator<Item = A>>(items: I) -> Self;
    }
    pub trait Product<A = Self> {
        fn product<I: Iterator<Item = A>>(items: I) -> Self;
    }

    // A sum of floats starts at -0.0.
    impl<T: Number> Sum for T {
        fn sum<I: Iterator<Item = T>>(items: I) -> T { items.fold(-(0 as T), Add::add) }
    }
    impl<T: Number> Sum<&T> for T {
        fn sum<I: Iterator<Item = &T>>(items: I) -> T { items.copied().sum() }
    }
    impl<T: Number> Product for T {
        fn product<I: Iterator<Item = T>>(items: I) -> T { items.fold(1 as T, Mul::mul) }
    }
    impl<T: Number> Product<&T> for T {
        fn product<I: Iterator<Item = &T>>(items: I) -> T { items.copied().product() }
    }
}
