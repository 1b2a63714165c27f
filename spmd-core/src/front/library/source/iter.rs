// The traits of iteration. Consumers are written with `for`, which counts wherever it can.
//
// Those that Rust builds on `fold` are built on it here, and the same adaptors hand it on to the
// iterators inside them. That keeps their loops counted, and decides what a `zip` asks for.

// What the standard library has to trust in both iterators of a `zip`, to know its length up front.
// It then does not ask the first for an item that the second cannot match.
#[derive(Clone, Copy)]
enum Trust {
    // That it can make any item at once. `next` relies on no less.
    Access,
    // The same, or that it is over an array by value.
    ArrayAccess,
    Length,
}

pub mod iter {
    pub trait Iterator {
        type Item;
        fn next(&mut self) -> Option<Self::Item>;
        // How many items are left, if the iterator has this trust.
        fn __left(&self, _: Trust) -> Option<u64> { None }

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
        ) -> FlatMap<Flatten<Map<Self, F>>> {
            FlatMap(self.map(map).flatten())
        }
        fn take_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> TakeWhile<Self, P> {
            TakeWhile { inner: self, test, is_done: false }
        }
        fn skip_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> SkipWhile<Self, P> {
            SkipWhile { inner: self, test, has_begun: false }
        }
        fn map_while<B, F: FnMut(Self::Item) -> Option<B>>(self, map: F) -> MapWhile<Self, F> {
            MapWhile { inner: self, map }
        }
        fn scan<S, B, F: FnMut(&mut S, Self::Item) -> Option<B>>(
            self,
            state: S,
            step: F,
        ) -> Scan<Self, S, F> {
            Scan { inner: self, state, step }
        }
        fn peekable(self) -> Peekable<Self> { Peekable { inner: self, peeked: None } }
        fn inspect<F: FnMut(&Self::Item)>(self, look: F) -> Inspect<Self, F> {
            Inspect { inner: self, look }
        }
        fn fuse(self) -> Fuse<Self> { Fuse { inner: self, is_done: false } }

        fn nth(&mut self, n: usize) -> Option<Self::Item> {
            for _ in 0..n {
                Self::next(self)?;
            }
            Self::next(self)
        }
        fn fold<B, F: FnMut(B, Self::Item) -> B>(self, state: B, step: F) -> B {
            fold_in_turn(self, state, step)
        }
        fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(
            mut self,
            step: F,
        ) -> Option<Self::Item> {
            let first = Self::next(&mut self)?;
            Some(self.fold(first, step))
        }
        fn for_each<F: FnMut(Self::Item)>(self, each: F) {
            self.fold((), move |_, item| each(item))
        }
        fn count(self) -> usize { self.fold(0_usize, |count, _| count + 1) }
        fn last(self) -> Option<Self::Item> { self.fold(None, |_, item| Some(item)) }
        fn sum<S: Sum<Self::Item>>(self) -> S { Sum::sum(self) }
        fn product<P: Product<Self::Item>>(self) -> P { Product::product(self) }
        fn min(self) -> Option<Self::Item>
        where
            Self::Item: Ord,
        {
            self.reduce(min)
        }
        fn max(self) -> Option<Self::Item>
        where
            Self::Item: Ord,
        {
            self.reduce(max)
        }
        fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
            self,
            compare: F,
        ) -> Option<Self::Item> {
            self.reduce(move |best, item| if compare(&best, &item).is_gt() { item } else { best })
        }
        fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
            self,
            compare: F,
        ) -> Option<Self::Item> {
            self.reduce(move |best, item| if compare(&best, &item).is_le() { item } else { best })
        }
        fn min_by_key<K: Ord, F: FnMut(&Self::Item) -> K>(self, key: F) -> Option<Self::Item> {
            let keyed = self.map(move |item| (key(&item), item));
            Some(keyed.reduce(|best, next| if next.0 < best.0 { next } else { best })?.1)
        }
        fn max_by_key<K: Ord, F: FnMut(&Self::Item) -> K>(self, key: F) -> Option<Self::Item> {
            let keyed = self.map(move |item| (key(&item), item));
            Some(keyed.reduce(|best, next| if next.0 < best.0 { best } else { next })?.1)
        }
        fn is_sorted(self) -> bool
        where
            Self::Item: PartialOrd,
        {
            self.is_sorted_by(|x, y| *x <= *y)
        }
        fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, in_order: F) -> bool {
            let Some(mut last) = Self::next(&mut self) else { return true };
            Self::all(self, move |item| in_order(&replace(&mut last, item), &item))
        }
        fn is_sorted_by_key<F: FnMut(Self::Item) -> K, K: PartialOrd>(self, key: F) -> bool {
            self.map(key).is_sorted()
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
        fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Try<Output = B>>(
            self,
            mut state: B,
            step: F,
        ) -> R {
            for item in self {
                state = step(state, item)?;
            }
            R::from_output(state)
        }
        fn try_for_each<F: FnMut(Self::Item) -> R, R: Try<Output = ()>>(self, each: F) -> R {
            self.try_fold((), move |_, item| each(item))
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

    fn fold_in_turn<I: Iterator, B, F: FnMut(B, I::Item) -> B>(
        items: I,
        mut state: B,
        step: F,
    ) -> B {
        for item in items {
            state = step(state, item);
        }
        state
    }

    impl<I: Iterator> Iterator for &mut I {
        type Item = I::Item;
        fn next(&mut self) -> Option<I::Item> { I::next(*self) }
        fn __left(&self, trust: Trust) -> Option<u64> {
            if let Trust::Length = trust { I::__left(&**self, trust) } else { None }
        }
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
        // How many items every value of the type has.
        fn __fixed_count() -> Option<u64> { None }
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
