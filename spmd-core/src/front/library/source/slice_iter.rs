// Iterators over slices and arrays. `R` is the kind of reference that one gives.

struct Elements<T, R> {
    first: *mut T,
    count: usize,
}
// Sub-slices of one size. `KIND` only keeps apart the types that Rust has for them.
struct Pieces<T, R, const KIND: u8> {
    first: *mut T,
    count: usize,
    step: usize,
    size: usize,
    rest: &[T],
}
// Sub-slices of which the last may be shorter.
struct Ragged<T, R, const FROM_END: bool> {
    items: &[T],
    size: usize,
}
struct Owned<T, const N: usize> {
    items: [T; N],
    taken: usize,
}

impl<T, R> Clone for Elements<T, R> {
    fn clone(&self) -> Self { *self }
}
impl<T, R> Iterator for Elements<T, R> {
    type Item = R;
    fn next(&mut self) -> Option<R> {
        self.count = self.count.checked_sub(1)?;
        Some(reinterpret(replace(&mut self.first, advance(self.first, 1))))
    }
    fn __left(&self, _: Trust) -> Option<u64> { Some(Self::__count(self) as u64) }
}
impl<T, R> Pure for Elements<T, R> {}
impl<T, R> Counted for Elements<T, R> {
    type Count = usize;
    fn __count(&self) -> usize { self.count }
    fn __item(&mut self, k: usize) -> R { reinterpret(advance(self.first, k)) }
}

impl<T, R, const KIND: u8> Pieces<T, R, KIND> {
    fn remainder(&self) -> &[T] { self.rest }
    fn into_remainder(self) -> &mut [T] { reinterpret(self.rest) }
}
impl<T, R, const KIND: u8> Clone for Pieces<T, R, KIND> {
    fn clone(&self) -> Self { *self }
}
impl<T, R, const KIND: u8> Iterator for Pieces<T, R, KIND> {
    type Item = R;
    fn next(&mut self) -> Option<R> {
        self.count = self.count.checked_sub(1)?;
        Some(reinterpret(slice_at(
            replace(&mut self.first, advance(self.first, self.step)),
            self.size,
        )))
    }
    fn __left(&self, _: Trust) -> Option<u64> { Some(Self::__count(self) as u64) }
}
impl<T, R, const KIND: u8> Pure for Pieces<T, R, KIND> {}
impl<T, R, const KIND: u8> Counted for Pieces<T, R, KIND> {
    type Count = usize;
    fn __count(&self) -> usize { self.count }
    fn __item(&mut self, k: usize) -> R {
        reinterpret(slice_at(advance(self.first, k * self.step), self.size))
    }
}

impl<T, R, const FROM_END: bool> Iterator for Ragged<T, R, FROM_END> {
    type Item = R;
    fn next(&mut self) -> Option<R> {
        if self.items.is_empty() {
            return None;
        }
        let (item, left) = (Self::__item(self, 0), usub_sat(self.items.len(), self.size));
        self.items = self.items.__part(if FROM_END { 0 } else { self.items.len() - left }, left);
        Some(item)
    }
    fn __left(&self, _: Trust) -> Option<u64> { Some(Self::__count(self) as u64) }
}
impl<T, R, const FROM_END: bool> Pure for Ragged<T, R, FROM_END> {}
impl<T, R, const FROM_END: bool> Counted for Ragged<T, R, FROM_END> {
    type Count = usize;
    fn __count(&self) -> usize {
        select(self.items.is_empty(), 0, udiv(self.items.len() - 1, self.size) + 1)
    }
    fn __item(&mut self, k: usize) -> R {
        let left = self.items.len() - k * self.size;
        let size = umin(left, self.size);
        reinterpret(self.items.__part(if FROM_END { left - size } else { k * self.size }, size))
    }
}

impl<T, const N: usize> Iterator for Owned<T, N> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let item = *self.items.get(self.taken)?;
        self.taken += 1;
        Some(item)
    }
    fn __left(&self, trust: Trust) -> Option<u64> {
        match trust {
            Trust::Access => None,
            Trust::ArrayAccess if !is_copy::<T>() => None,
            _ => Some(Self::__count(self) as u64),
        }
    }
}
impl<T, const N: usize> Pure for Owned<T, N> {}
impl<T, const N: usize> Counted for Owned<T, N> {
    type Count = usize;
    fn __count(&self) -> usize { N - self.taken }
    fn __item(&mut self, k: usize) -> T { self.items[self.taken + k] }
}

impl<T, const N: usize> IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = Owned<T, N>;
    fn into_iter(self) -> Owned<T, N> { Owned { items: self, taken: 0 } }
    fn __fixed_count() -> Option<u64> { Some(N as u64) }
}

// What has its elements side by side.
trait Sequence {
    type Element;
    fn __fixed_length() -> Option<u64> { None }
}
impl<T> Sequence for [T] {
    type Element = T;
}
impl<T, const N: usize> Sequence for [T; N] {
    type Element = T;
    fn __fixed_length() -> Option<u64> { Some(N as u64) }
}
impl<T> Sequence for Vec<T> {
    type Element = T;
}
impl<T> Sequence for Box<[T]> {
    type Element = T;
}

impl<S: Sequence> IntoIterator for &S {
    type Item = &S::Element;
    type IntoIter = Iter<S::Element>;
    fn into_iter(self) -> Iter<S::Element> { self.iter() }
    fn __fixed_count() -> Option<u64> { S::__fixed_length() }
}
impl<S: Sequence> IntoIterator for &mut S {
    type Item = &mut S::Element;
    type IntoIter = IterMut<S::Element>;
    fn into_iter(self) -> IterMut<S::Element> { self.iter_mut() }
    fn __fixed_count() -> Option<u64> { S::__fixed_length() }
}
