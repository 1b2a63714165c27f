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
    pub struct TakeWhile<I, P> {
        inner: I,
        test: P,
        is_done: bool,
    }
}

impl<B, I: Iterator, F: FnMut(I::Item) -> B> Iterator for Map<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { Some((self.map)(I::next(&mut self.inner)?)) }
    fn __left(&self) -> Option<u64> { I::__left(&self.inner) }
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
    fn __left(&self) -> Option<u64> { I::__left(&self.inner) }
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
        if let Some(0) = Self::__left(self) {
            return None;
        }
        Some((A::next(&mut self.first)?, B::next(&mut self.second)?))
    }
    fn __left(&self) -> Option<u64> {
        Some(umin(A::__left(&self.first)?, B::__left(&self.second)?))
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
    fn __left(&self) -> Option<u64> { I::__left(&self.inner) }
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
    fn __left(&self) -> Option<u64> { I::__left(&self.inner) }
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
    fn __left(&self) -> Option<u64> { Some(usub_sat(I::__left(&self.inner)?, self.skip as u64)) }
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
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> { Iterator::find(&mut self.inner, &mut self.test) }
}

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> { Iterator::find_map(&mut self.inner, &mut self.map) }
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
}
