// Iterators over other iterators.

pub mod iter {
    pub struct Map<I, F> {
        inner: I,
        map: F,
    }
    #[derive(Clone)]
    pub struct Enumerate<I> {
        inner: I,
        taken: usize,
    }
    #[derive(Clone)]
    pub struct Zip<A, B> {
        first: A,
        second: B,
    }
    #[derive(Clone)]
    pub struct Copied<I> {
        inner: I,
    }
    pub struct Cloned<I> {
        inner: I,
    }
    pub struct Rev<I: Counted> {
        inner: I,
        taken: I::Count,
    }
    #[derive(Clone)]
    pub struct Skip<I> {
        inner: I,
        skip: usize,
    }
    #[derive(Clone)]
    pub struct Take<I> {
        inner: I,
        left: usize,
    }
    // `skip` items come before the next one.
    #[derive(Clone)]
    pub struct StepBy<I> {
        inner: I,
        skip: usize,
        step: usize,
    }
    pub struct Chain<A, B> {
        first: A,
        second: B,
        in_second: bool,
    }
    pub struct Filter<I, P> {
        inner: I,
        test: P,
    }
    pub struct FilterMap<I, F> {
        inner: I,
        map: F,
    }
    pub struct Flatten<I: Iterator> {
        outer: I,
        inner: Option<<I::Item as IntoIterator>::IntoIter>,
    }
    // To Rust it is no `Flatten`, so the user's `impl`s for that must not apply.
    struct FlatMap<I>(I);
    pub struct TakeWhile<I, P> {
        inner: I,
        test: P,
        is_done: bool,
    }
    pub struct SkipWhile<I, P> {
        inner: I,
        test: P,
        has_begun: bool,
    }
    pub struct Peekable<I: Iterator> {
        inner: I,
        peeked: Option<Option<I::Item>>,
    }
    pub struct MapWhile<I, F> {
        inner: I,
        map: F,
    }
    pub struct Scan<I, S, F> {
        inner: I,
        state: S,
        step: F,
    }
    pub struct Inspect<I, F> {
        inner: I,
        look: F,
    }
    pub struct Fuse<I> {
        inner: I,
        is_done: bool,
    }
}

impl<B, I: Iterator, F: FnMut(I::Item) -> B> Iterator for Map<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { Some((self.map)(I::next(&mut self.inner)?)) }
    fn __left(&self, trust: Trust) -> Option<u64> { I::__left(&self.inner, trust) }
    fn fold<S, G: FnMut(S, B) -> S>(self, mut state: S, step: G) -> S {
        let Map { inner, map } = self;
        I::fold(inner, state, move |state, item| step(state, map(item)))
    }
}
impl<B, I: Counted, F: FnMut(I::Item) -> B> Counted for Map<I, F> {
    type Count = I::Count;
    fn __count(&self) -> I::Count { self.inner.__count() }
    fn __item(&mut self, k: I::Count) -> B { (self.map)(self.inner.__item(k)) }
    fn __item_back(&mut self, k: I::Count) -> B { (self.map)(self.inner.__item_back(k)) }
}

impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);
    fn next(&mut self) -> Option<(usize, I::Item)> {
        let item = I::next(&mut self.inner)?;
        self.taken += 1;
        Some((self.taken - 1, item))
    }
    fn __left(&self, trust: Trust) -> Option<u64> { I::__left(&self.inner, trust) }
    fn fold<S, G: FnMut(S, (usize, I::Item)) -> S>(self, mut state: S, step: G) -> S {
        let Enumerate { inner, taken } = self;
        // A loop that counts has the position at hand.
        if is_counted::<I>() {
            return fold_in_turn(self, state, step);
        }
        I::fold(inner, (taken, state), move |(at, state), item| (at + 1, step(state, (at, item)))).1
    }
}
impl<I: Pure> Pure for Enumerate<I> {}
impl<I: Counted> Counted for Enumerate<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count { self.inner.__count() }
    fn __item(&mut self, k: I::Count) -> (usize, I::Item) {
        (self.taken + k as usize, self.inner.__item(k))
    }
}

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    fn next(&mut self) -> Option<(A::Item, B::Item)> {
        if let Some(0) = Self::__left(self, Trust::Access) {
            return None;
        }
        Some((A::next(&mut self.first)?, B::next(&mut self.second)?))
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        Some(umin(A::__left(&self.first, trust)?, B::__left(&self.second, trust)?))
    }
    fn fold<S, G: FnMut(S, (A::Item, B::Item)) -> S>(self, mut state: S, step: G) -> S {
        if is_counted::<Self>() {
            return fold_in_turn(self, state, step);
        }
        let left = Self::__left(&self, Trust::ArrayAccess).or(Self::__left(&self, Trust::Length));
        fold_in_turn(self.take(left.unwrap_or(u64::MAX) as usize), state, step)
    }
}
impl<A: Pure, B: Pure> Pure for Zip<A, B> {}
impl<A: Pure, B: Pure> Counted for Zip<A, B> {
    type Count = u64;
    fn __count(&self) -> u64 { umin(self.first.__count() as u64, self.second.__count() as u64) }
    fn __item(&mut self, k: u64) -> (A::Item, B::Item) {
        (self.first.__item(k as A::Count), self.second.__item(k as B::Count))
    }
}

impl<T, I: Iterator<Item = &T>> Iterator for Copied<I> {
    type Item = T;
    fn next(&mut self) -> Option<T> { I::next(&mut self.inner).copied() }
    fn __left(&self, trust: Trust) -> Option<u64> { I::__left(&self.inner, trust) }
    fn fold<S, G: FnMut(S, T) -> S>(self, mut state: S, step: G) -> S {
        I::fold(self.inner, state, move |state, item| step(state, *item))
    }
}
impl<T, I: Pure<Item = &T>> Pure for Copied<I> {}
impl<T, I: Counted<Item = &T>> Counted for Copied<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count { self.inner.__count() }
    fn __item(&mut self, k: I::Count) -> T { *self.inner.__item(k) }
}

impl<T: Clone, I: Iterator<Item = &T>> Iterator for Cloned<I> {
    type Item = T;
    fn next(&mut self) -> Option<T> { I::next(&mut self.inner).cloned() }
    fn __left(&self, trust: Trust) -> Option<u64> { I::__left(&self.inner, trust) }
    fn fold<S, G: FnMut(S, T) -> S>(self, mut state: S, step: G) -> S {
        I::fold(self.inner, state, move |state, item| step(state, Clone::clone(item)))
    }
}
impl<T: Primitive, I: Pure<Item = &T>> Pure for Cloned<I> {}
impl<T: Clone, I: Counted<Item = &T>> Counted for Cloned<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count { self.inner.__count() }
    fn __item(&mut self, k: I::Count) -> T { Clone::clone(self.inner.__item(k)) }
}

impl<I: Counted> Iterator for Rev<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        if self.taken == self.inner.__count() {
            return None;
        }
        self.taken += 1;
        Some(self.inner.__item_back(self.taken - 1))
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let Trust::Length = trust else { return None };
        I::__left(&self.inner, trust).map(|_| Self::__count(self) as u64)
    }
}
impl<I: Pure> Pure for Rev<I> {}
impl<I: Counted> Counted for Rev<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count { self.inner.__count() - self.taken }
    fn __last(&self) -> u64 { self.inner.__last() - self.taken as u64 }
    fn __item(&mut self, k: I::Count) -> I::Item { self.inner.__item_back(self.taken + k) }
    fn __item_back(&mut self, k: I::Count) -> I::Item { self.inner.__item(k) }
}

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { I::nth(&mut self.inner, replace(&mut self.skip, 0)) }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let needed = if let Trust::Length = trust { Trust::Access } else { trust };
        Some(usub_sat(I::__left(&self.inner, needed)?, self.skip as u64))
    }
    fn fold<S, G: FnMut(S, I::Item) -> S>(self, mut state: S, step: G) -> S {
        if is_counted::<Self>() {
            return fold_in_turn(self, state, step);
        }
        let Skip { mut inner, skip } = self;
        if skip > 0 && I::nth(&mut inner, skip - 1).is_none() {
            return state;
        }
        I::fold(inner, state, step)
    }
}
impl<I: Pure> Pure for Skip<I> {}
impl<I: Pure> Counted for Skip<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count {
        usub_sat(self.inner.__count() as u64, self.skip as u64) as I::Count
    }
    fn __item(&mut self, k: I::Count) -> I::Item { self.inner.__item(self.skip as I::Count + k) }
}

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.left = self.left.checked_sub(1)?;
        I::next(&mut self.inner)
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let Trust::Length = trust else { return None };
        Some(umin(I::__left(&self.inner, trust)?, self.left as u64))
    }
}
impl<I: Pure> Pure for Take<I> {}
impl<I: Pure> Counted for Take<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count {
        umin(self.inner.__count() as u64, self.left as u64) as I::Count
    }
    fn __item(&mut self, k: I::Count) -> I::Item { self.inner.__item(k) }
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        I::nth(&mut self.inner, replace(&mut self.skip, self.step - 1))
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let Trust::Length = trust else { return None };
        let left = I::__left(&self.inner, Trust::Access)?;
        Some(usub_sat(left, self.skip as u64).div_ceil(self.step as u64))
    }
}
impl<I: Pure> Pure for StepBy<I> {}
impl<I: Pure> Counted for StepBy<I> {
    type Count = I::Count;
    fn __count(&self) -> I::Count {
        let count = uadd_sat(udiv(self.inner.__last() - self.skip as u64, self.step as u64), 1);
        select(self.inner.__count() as u64 > self.skip as u64, count as I::Count, 0)
    }
    fn __item(&mut self, k: I::Count) -> I::Item {
        self.inner.__item(self.skip as I::Count + k * self.step as I::Count)
    }
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Chain<A, B> {
    type Item = A::Item;
    fn next(&mut self) -> Option<A::Item> {
        if !self.in_second
            && let Some(item) = A::next(&mut self.first)
        {
            return Some(item);
        }
        self.in_second = true;
        B::next(&mut self.second)
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let Trust::Length = trust else { return None };
        Some(uadd_sat(A::__left(&self.first, trust)?, B::__left(&self.second, trust)?))
    }
    fn fold<S, G: FnMut(S, A::Item) -> S>(self, mut state: S, step: G) -> S {
        if !self.in_second {
            state = A::fold(self.first, state, &mut step);
        }
        B::fold(self.second, state, step)
    }
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { Iterator::find(&mut self.inner, &mut self.test) }
    fn fold<S, G: FnMut(S, I::Item) -> S>(self, mut state: S, step: G) -> S {
        let Filter { inner, test } = self;
        I::fold(
            inner,
            state,
            move |state, item| if test(&item) { step(state, item) } else { state },
        )
    }
}

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { Iterator::find_map(&mut self.inner, &mut self.map) }
    fn fold<S, G: FnMut(S, B) -> S>(self, mut state: S, step: G) -> S {
        let FilterMap { inner, map } = self;
        I::fold(inner, state, move |state, item| match map(item) {
            Some(found) => step(state, found),
            None => state,
        })
    }
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for TakeWhile<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        if self.is_done {
            return None;
        }
        let item = I::next(&mut self.inner)?;
        self.is_done = !(self.test)(&item);
        if self.is_done { None } else { Some(item) }
    }
}

impl<I: Iterator> Iterator for Flatten<I>
where
    I::Item: IntoIterator,
{
    type Item = <I::Item as IntoIterator>::Item;
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(inner) = &mut self.inner
                && let Some(item) = Iterator::next(inner)
            {
                return Some(item);
            }
            self.inner = None;
            self.inner = Some(IntoIterator::into_iter(I::next(&mut self.outer)?));
        }
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let Trust::Length = trust else { return None };
        let each = <I::Item as IntoIterator>::__fixed_count()?;
        let begun = match &self.inner {
            Some(inner) => Iterator::__left(inner, trust)?,
            None => 0,
        };
        Some(uadd_sat(begun, each.saturating_mul(I::__left(&self.outer, trust)?)))
    }
    fn fold<S, G: FnMut(S, Self::Item) -> S>(self, mut state: S, step: G) -> S {
        if let Some(inner) = self.inner {
            state = Iterator::fold(inner, state, &mut step);
        }
        I::fold(self.outer, state, move |state, items| {
            Iterator::fold(IntoIterator::into_iter(items), state, &mut step)
        })
    }
}

impl<I: Iterator> Iterator for FlatMap<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { I::next(&mut self.0) }
    fn __left(&self, trust: Trust) -> Option<u64> { I::__left(&self.0, trust) }
    fn fold<S, G: FnMut(S, I::Item) -> S>(self, state: S, step: G) -> S {
        I::fold(self.0, state, step)
    }
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for SkipWhile<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        loop {
            let item = I::next(&mut self.inner)?;
            self.has_begun = self.has_begun || !(self.test)(&item);
            if self.has_begun {
                return Some(item);
            }
        }
    }
    fn fold<S, G: FnMut(S, I::Item) -> S>(mut self, mut state: S, step: G) -> S {
        if !self.has_begun {
            let Some(first) = Self::next(&mut self) else { return state };
            state = step(state, first);
        }
        I::fold(self.inner, state, step)
    }
}

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for MapWhile<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { (self.map)(I::next(&mut self.inner)?) }
}

impl<B, S, I: Iterator, F: FnMut(&mut S, I::Item) -> Option<B>> Iterator for Scan<I, S, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { (self.step)(&mut self.state, I::next(&mut self.inner)?) }
}

impl<I: Iterator, F: FnMut(&I::Item)> Iterator for Inspect<I, F> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        let item = I::next(&mut self.inner)?;
        (self.look)(&item);
        Some(item)
    }
    fn fold<S, G: FnMut(S, I::Item) -> S>(self, state: S, step: G) -> S {
        let Inspect { inner, look } = self;
        I::fold(inner, state, move |state, item| {
            look(&item);
            step(state, item)
        })
    }
}

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        let item = if self.is_done { None } else { I::next(&mut self.inner) };
        self.is_done = item.is_none();
        item
    }
    fn __left(&self, trust: Trust) -> Option<u64> { I::__left(&self.inner, trust) }
    fn fold<S, G: FnMut(S, I::Item) -> S>(self, state: S, step: G) -> S {
        if self.is_done { state } else { I::fold(self.inner, state, step) }
    }
}

impl<I: Iterator> Peekable<I> {
    fn peek(&mut self) -> Option<&I::Item> {
        if self.peeked.is_none() {
            self.peeked = Some(I::next(&mut self.inner));
        }
        self.peeked.as_ref()?.as_ref()
    }
    fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if test(self.peek()?) { self.peeked.take()? } else { None }
    }
    fn next_if_eq<T>(&mut self, wanted: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(move |item| *item == *wanted)
    }
}
impl<I: Iterator> Iterator for Peekable<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        match self.peeked.take() {
            Some(peeked) => peeked,
            None => I::next(&mut self.inner),
        }
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        let Trust::Length = trust else { return None };
        let left = I::__left(&self.inner, trust)?;
        Some(match self.peeked {
            Some(Some(_)) => uadd_sat(left, 1),
            Some(None) => 0,
            None => left,
        })
    }
    fn fold<S, G: FnMut(S, I::Item) -> S>(self, mut state: S, step: G) -> S {
        match self.peeked {
            Some(Some(item)) => state = step(state, item),
            Some(None) => return state,
            None => {}
        }
        I::fold(self.inner, state, step)
    }
}
