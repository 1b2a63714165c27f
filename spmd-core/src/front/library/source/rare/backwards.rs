// Taking items from the far end of an iterator.

// A counted iterator that can forget its last item.
trait TwoEnded: Counted {
    fn __shorten(&mut self);
}

impl<I: TwoEnded> I {
    fn next_back(&mut self) -> Option<I::Item> {
        if I::__count(self) == 0 {
            return None;
        }
        let item = I::__item_back(self, 0);
        I::__shorten(self);
        Some(item)
    }
    fn rfind(&mut self, test: impl FnMut(&I::Item) -> bool) -> Option<I::Item> {
        loop {
            let item = self.next_back()?;
            if test(&item) {
                return Some(item);
            }
        }
    }
    fn rposition(&mut self, test: impl FnMut(I::Item) -> bool) -> Option<usize> {
        while !test(self.next_back()?) {}
        Some(I::__count(self) as usize)
    }
}

impl<T, R> TwoEnded for Elements<T, R> {
    fn __shorten(&mut self) { self.count -= 1; }
}
impl<T, R, const KIND: u8> TwoEnded for Pieces<T, R, KIND> {
    fn __shorten(&mut self) { self.count -= 1; }
}
impl<T: Int> TwoEnded for Range<T> {
    fn __shorten(&mut self) { self.end -= 1; }
}
impl<T: Int> TwoEnded for RangeInclusive<T> {
    fn __shorten(&mut self) {
        self.exhausted = self.end == T::MIN;
        self.end -= 1;
    }
}
impl<B, I: TwoEnded, F: FnMut(I::Item) -> B> TwoEnded for Map<I, F> {
    fn __shorten(&mut self) { self.inner.__shorten() }
}
impl<I: TwoEnded> TwoEnded for Enumerate<I> {
    fn __shorten(&mut self) { self.inner.__shorten() }
}
impl<T, I: TwoEnded<Item = &T>> TwoEnded for Copied<I> {
    fn __shorten(&mut self) { self.inner.__shorten() }
}
impl<T: Clone, I: TwoEnded<Item = &T>> TwoEnded for Cloned<I> {
    fn __shorten(&mut self) { self.inner.__shorten() }
}
