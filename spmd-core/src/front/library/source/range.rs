// Ranges. A `for` over a plain `Range` is lowered by the compiler, with the same arithmetic.

pub mod ops {
    #[derive(Clone, PartialEq)]
    pub struct Range<T> {
        start: T,
        end: T,
    }
    #[derive(Clone)]
    pub struct RangeInclusive<T> {
        start: T,
        end: T,
        // Whether an end has stepped past the limit of its type, and so wrapped around.
        exhausted: bool,
    }
    #[derive(Clone)]
    pub struct RangeFrom<T> {
        start: T,
    }
    #[derive(Clone, Copy)]
    pub struct RangeTo<T> {
        end: T,
    }
    #[derive(Clone, Copy)]
    pub struct RangeToInclusive<T> {
        end: T,
    }
    #[derive(Clone, Copy)]
    pub struct RangeFull;
}

impl<T: PartialOrd> Range<T> {
    fn contains(&self, x: &T) -> bool { self.start <= *x && *x < self.end }
    fn is_empty(&self) -> bool { !(self.start < self.end) }
}
impl<T: PartialOrd> RangeInclusive<T> {
    fn new(start: T, end: T) -> Self { start..=end }
    fn start(&self) -> &T { &self.start }
    fn end(&self) -> &T { &self.end }
    fn contains(&self, x: &T) -> bool { !self.exhausted && self.start <= *x && *x <= self.end }
    fn is_empty(&self) -> bool { self.exhausted | !(self.start <= self.end) }
}
impl<T: PartialOrd> RangeFrom<T> {
    fn contains(&self, x: &T) -> bool { self.start <= *x }
}
impl<T: PartialOrd> RangeTo<T> {
    fn contains(&self, x: &T) -> bool { *x < self.end }
}
impl<T: PartialOrd> RangeToInclusive<T> {
    fn contains(&self, x: &T) -> bool { *x <= self.end }
}

impl<T: Int> Iterator for Range<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let (item, is_left) = (self.start, self.start < self.end);
        self.start += is_left as T;
        select(is_left, Some(item), None)
    }
    fn __left(&self, _: Trust) -> Option<u64> { Some(Self::__count(self) as u64) }
}
impl<T: Int> Pure for Range<T> {}
impl<T: Int> Counted for Range<T> {
    type Count = T::Unsigned;
    fn __count(&self) -> T::Unsigned {
        select(self.start < self.end, self.end - self.start, 0) as T::Unsigned
    }
    fn __item(&mut self, k: T::Unsigned) -> T { self.start + k as T }
    fn __item_back(&mut self, k: T::Unsigned) -> T { self.end - 1 - k as T }
}

impl<T: Int> Iterator for RangeInclusive<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let (item, is_left) = (self.start, !self.is_empty());
        self.exhausted |= is_left & (item == T::MAX);
        self.start += is_left as T;
        select(is_left, Some(item), None)
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        trusted_length(Self::__count(self) as u64, trust)
    }
}
impl<T: Int> Pure for RangeInclusive<T> {}
impl<T: Int> Counted for RangeInclusive<T> {
    type Count = T::Counter;
    // A loop over all 64-bit numbers is one short, and would take centuries to show it.
    fn __count(&self) -> T::Counter {
        let last = self.__last() as T::Counter;
        select(self.is_empty(), 0, if T::BITS == 64 { uadd_sat(last, 1) } else { last + 1 })
    }
    fn __last(&self) -> u64 { (self.end - self.start) as T::Unsigned as u64 }
    fn __item(&mut self, k: T::Counter) -> T { self.start + k as T }
    fn __item_back(&mut self, k: T::Counter) -> T { self.end - k as T }
}

impl<T: Int> Iterator for RangeFrom<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        self.start += 1;
        Some(self.start - 1)
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        trusted_length(Self::__count(self) as u64, trust)
    }
}
impl<T: Int> Pure for RangeFrom<T> {}
impl<T: Int> Counted for RangeFrom<T> {
    type Count = u64;
    fn __count(&self) -> u64 { u64::MAX }
    fn __item(&mut self, k: u64) -> T { self.start + k as T }
}
