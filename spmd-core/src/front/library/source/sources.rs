// Iterators that make their items, or hold one.

pub mod iter {
    pub struct Repeat<T>(T);
    pub struct RepeatN<T> {
        item: T,
        left: usize,
    }
    pub struct RepeatWith<F>(F);
    pub struct Successors<T, F> {
        next: Option<T>,
        after: F,
    }

    pub fn once<T>(item: T) -> Optional<T> { Optional(Some(item)) }
    pub fn repeat<T: Clone>(item: T) -> Repeat<T> { Repeat(item) }
    pub fn repeat_n<T: Clone>(item: T, count: usize) -> RepeatN<T> { RepeatN { item, left: count } }
    pub fn repeat_with<T, F: FnMut() -> T>(make: F) -> RepeatWith<F> { RepeatWith(make) }
    pub fn successors<T, F: FnMut(&T) -> Option<T>>(
        first: Option<T>,
        after: F,
    ) -> Successors<T, F> {
        Successors { next: first, after }
    }
}

fn trusted_length(length: u64, trust: Trust) -> Option<u64> {
    if let Trust::Length = trust { Some(length) } else { None }
}

// How often Rust clones a repeated item varies with the consumer, so that must not show.
trait Plain {}
impl<T: Primitive> Plain for T {}
impl<T> Plain for &T {}
impl<T: Plain, const N: usize> Plain for [T; N] {}
impl<A: Plain, B: Plain> Plain for (A, B) {}

impl<T: Plain> Iterator for Repeat<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { Some(self.0) }
    fn __left(&self, trust: Trust) -> Option<u64> { trusted_length(u64::MAX, trust) }
}

impl<T: Plain> Iterator for RepeatN<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        self.left = self.left.checked_sub(1)?;
        Some(self.item)
    }
    fn __left(&self, trust: Trust) -> Option<u64> { trusted_length(self.left as u64, trust) }
}

impl<T, F: FnMut() -> T> Iterator for RepeatWith<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> { Some((self.0)()) }
    fn __left(&self, trust: Trust) -> Option<u64> { trusted_length(u64::MAX, trust) }
}

impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let item = self.next?;
        self.next = (self.after)(&item);
        Some(item)
    }
}

// The value of an `Option`, if it has one.
#[derive(Clone)]
struct Optional<T>(Option<T>);

impl<T> Iterator for Optional<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { self.0.take() }
    fn __left(&self, trust: Trust) -> Option<u64> { trusted_length(self.0.is_some() as u64, trust) }
}
impl<T> IntoIterator for Option<T> {
    type Item = T;
    type IntoIter = Optional<T>;
    fn into_iter(self) -> Optional<T> { Optional(self) }
}
impl<T> IntoIterator for &Option<T> {
    type Item = &T;
    type IntoIter = Optional<&T>;
    fn into_iter(self) -> Optional<&T> { Optional(self.as_ref()) }
}
