// Slices, arrays and raw pointers.

pub mod vec {
    pub struct Vec<T>;
}
pub mod boxed {
    pub struct Box<T>;
}

impl<T> Vec<T> {
    fn as_slice(&self) -> &[T] { self }
    fn as_mut_slice(&mut self) -> &mut [T] { self }
}

impl<T> [T] {
    fn len(&self) -> usize { length_of(self) }
    fn is_empty(&self) -> bool { length_of(self) == 0 }
    fn as_ptr(&self) -> *const T { address_of(self) }
    fn as_mut_ptr(&mut self) -> *mut T { address_of(self) }
    fn __part(&self, start: usize, length: usize) -> &mut [T] {
        slice_at(advance(address_of(self), start), length)
    }

    fn get<I: SliceIndex<T>>(&self, index: I) -> Option<&I::Output> {
        if SliceIndex::<T>::__fits(index, self.len()) { Some(index.__pick(self)) } else { None }
    }
    fn get_mut<I: SliceIndex<T>>(&mut self, index: I) -> Option<&mut I::Output> {
        reinterpret(self.get(index))
    }
    fn get_unchecked<I: SliceIndex<T>>(&self, index: I) -> &I::Output {
        promise(SliceIndex::<T>::__fits(index, self.len()));
        unchecked(index.__pick(self))
    }
    fn get_unchecked_mut<I: SliceIndex<T>>(&mut self, index: I) -> &mut I::Output {
        promise(SliceIndex::<T>::__fits(index, self.len()));
        unchecked(index.__pick(self))
    }
    fn first(&self) -> Option<&T> { self.get(0) }
    fn first_mut(&mut self) -> Option<&mut T> { self.get_mut(0) }
    fn last(&self) -> Option<&T> { self.get(self.len() - 1) }
    fn last_mut(&mut self) -> Option<&mut T> { self.get_mut(self.len() - 1) }
    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        select(self.len() >= N, Some(reinterpret(address_of(self))), None)
    }
    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        Some((self.first_chunk()?, self.__part(N, self.len() - N)))
    }
    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self.get(self.len().checked_sub(N)?..)?.first_chunk()
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        assert!(middle <= self.len(), "mid > len");
        (self.__part(0, middle), self.__part(middle, self.len() - middle))
    }
    fn split_at_checked(&self, middle: usize) -> Option<(&[T], &[T])> {
        if middle <= self.len() { Some(self.split_at(middle)) } else { None }
    }
    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        reinterpret(self.split_at(middle))
    }
    fn split_first(&self) -> Option<(&T, &[T])> {
        match self {
            [first, rest @ ..] => Some((first, rest)),
            _ => None,
        }
    }
    fn split_last(&self) -> Option<(&T, &[T])> {
        match self {
            [rest @ .., last] => Some((last, rest)),
            _ => None,
        }
    }
    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> { reinterpret(self.split_first()) }
    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> { reinterpret(self.split_last()) }
    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        let pieces = self.chunks_exact(N);
        (slice_at(reinterpret(address_of(self)), pieces.count), pieces.rest)
    }
    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        reinterpret(self.as_chunks::<N>())
    }

    fn swap(&mut self, i: usize, j: usize) { swap(&mut self[i], &mut self[j]) }
    fn reverse(&mut self) {
        for i in 0..self.len() / 2 {
            swap(i.__pick(self), (self.len() - 1 - i).__pick(self));
        }
    }
    fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len());
        self.__part(0, mid).reverse();
        self.__part(mid, self.len() - mid).reverse();
        self.reverse();
    }
    fn rotate_right(&mut self, k: usize) {
        assert!(k <= self.len());
        self.rotate_left(self.len() - k);
    }
    fn copy_within(&mut self, source: impl Bounds, destination: usize) {
        let ((start, _), count) = (source.__bounds(self.len()), self[source].len());
        assert!(destination <= self.len() - count, "dest is out of bounds");
        for step in 0..count {
            let i = select(destination <= start, step, count - 1 - step);
            *(destination + i).__pick(self) = *(start + i).__pick(self);
        }
    }
    // As in Rust, the last element gets the value itself.
    fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        for i in 0..self.len() {
            if is_primitive::<T>() || i + 1 == self.len() {
                *i.__pick(self) = value;
            } else {
                Clone::clone_from(i.__pick(self), &value);
            }
        }
    }
    fn fill_with(&mut self, make: impl FnMut() -> T) {
        for item in self {
            *item = make();
        }
    }
    fn clone_from_slice(&mut self, source: &[T])
    where
        T: Clone,
    {
        if is_primitive::<T>() {
            return self.copy_from_slice(source);
        }
        assert!(self.len() == source.len(), "destination and source slices have different lengths");
        for i in 0..self.len() {
            Clone::clone_from(i.__pick(self), i.__pick(source));
        }
    }
    fn copy_from_slice(&mut self, source: &[T]) {
        let (from, to) = (source.len(), self.len());
        assert!(
            from == to,
            "copy_from_slice: source slice length ({from}) does not match destination slice length ({to})"
        );
        for i in 0..to {
            *i.__pick(self) = *i.__pick(source);
        }
    }

    fn iter(&self) -> Iter<T> { Elements { first: address_of(self), count: self.len() } }
    fn iter_mut(&mut self) -> IterMut<T> { reinterpret(self.iter()) }
    fn windows(&self, size: usize) -> Windows<T> {
        assert!(size != 0, "window size must be non-zero");
        Pieces {
            first: address_of(self),
            count: usub_sat(self.len(), size - 1),
            step: 1,
            size,
            rest: self.__part(0, 0),
        }
    }
    fn chunks_exact(&self, size: usize) -> ChunksExact<T> {
        assert!(size != 0, "chunk size must be non-zero");
        let count = self.len() / size;
        Pieces {
            first: address_of(self),
            count,
            step: size,
            size,
            rest: self.__part(count * size, self.len() - count * size),
        }
    }
    fn rchunks_exact(&self, size: usize) -> RChunksExact<T> {
        let forward = self.chunks_exact(size);
        Pieces {
            first: advance(address_of(self), self.len() - size),
            count: forward.count,
            step: -size,
            size,
            rest: self.__part(0, forward.rest.len()),
        }
    }
    fn chunks(&self, size: usize) -> Chunks<T> {
        assert!(size != 0, "chunk size must be non-zero");
        Ragged { items: self, size }
    }
    fn rchunks(&self, size: usize) -> RChunks<T> { reinterpret(self.chunks(size)) }
    fn chunks_exact_mut(&mut self, size: usize) -> ChunksExactMut<T> {
        reinterpret(self.chunks_exact(size))
    }
    fn rchunks_exact_mut(&mut self, size: usize) -> RChunksExactMut<T> {
        reinterpret(self.rchunks_exact(size))
    }
    fn chunks_mut(&mut self, size: usize) -> ChunksMut<T> { reinterpret(self.chunks(size)) }
    fn rchunks_mut(&mut self, size: usize) -> RChunksMut<T> { reinterpret(self.chunks(size)) }
}

impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self) -> &[T] { slice_at(reinterpret(address_of(self)), self.len() * N) }
    fn as_flattened_mut(&mut self) -> &mut [T] { reinterpret(self.as_flattened()) }
}

trait SliceIndex<T> {
    type Output;
    fn __fits(self, length: usize) -> bool;
    fn __check(self, length: usize);
    fn __pick(self, items: &[T]) -> &mut Self::Output;
}

impl<T> SliceIndex<T> for usize {
    type Output = T;
    fn __fits(self, length: usize) -> bool { self < length }
    fn __check(self, length: usize) {
        assert!(
            self < length,
            "index out of bounds: the len is {} but the index is {}",
            length,
            self
        )
    }
    fn __pick(self, items: &[T]) -> &mut T { &mut *advance(address_of(items), self) }
}

// A range as the positions from `start` up to `end`.
trait Bounds {
    fn __bounds(self, length: usize) -> (usize, usize);
}
impl Bounds for Range<usize> {
    fn __bounds(self, _: usize) -> (usize, usize) { (self.start, self.end) }
}
impl Bounds for RangeFrom<usize> {
    fn __bounds(self, length: usize) -> (usize, usize) { (self.start, length) }
}
impl Bounds for RangeTo<usize> {
    fn __bounds(self, _: usize) -> (usize, usize) { (0, self.end) }
}
impl Bounds for RangeFull {
    fn __bounds(self, length: usize) -> (usize, usize) { (0, length) }
}
impl Bounds for RangeToInclusive<usize> {
    fn __bounds(self, _: usize) -> (usize, usize) { (0, uadd_sat(self.end, 1)) }
}
impl Bounds for RangeInclusive<usize> {
    fn __bounds(self, _: usize) -> (usize, usize) {
        (self.start, uadd_sat(self.end, 1))
    }
}

impl<T, R: Bounds> SliceIndex<T> for R {
    type Output = [T];
    fn __fits(self, length: usize) -> bool {
        let (start, end) = self.__bounds(length);
        (start <= end) & (end <= length)
    }
    fn __check(self, length: usize) {
        let (start, end) = self.__bounds(length);
        assert!(
            start <= length,
            "range start index {start} out of range for slice of length {length}"
        );
        assert!(end <= length, "range end index {end} out of range for slice of length {length}");
        assert!(start <= end, "slice index starts at {start} but ends at {end}");
    }
    fn __pick(self, items: &[T]) -> &mut [T] {
        let (start, end) = self.__bounds(items.len());
        items.__part(start, end - start)
    }
}

impl<T, I: SliceIndex<T>> Index<I> for [T] {
    type Output = I::Output;
    fn index(&self, index: I) -> &I::Output {
        SliceIndex::<T>::__check(index, self.len());
        index.__pick(self)
    }
}
impl<T, I: SliceIndex<T>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut I::Output { reinterpret(&self[index]) }
}

pub mod array {
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(make: F) -> [T; N] {
        let mut items: [T; N] = arbitrary();
        for i in 0..N {
            *i.__pick(&items) = make(i);
        }
        items
    }

    impl<T, const N: usize> [T; N] {
        fn as_slice(&self) -> &[T] { self }
        fn as_mut_slice(&mut self) -> &mut [T] { self }
        fn map<F: FnMut(T) -> U, U>(self, map: F) -> [U; N] {
            let mut items: [U; N] = arbitrary();
            for i in 0..N {
                *i.__pick(&items) = map(*i.__pick(&self));
            }
            items
        }
        fn each_ref(&self) -> [&T; N] {
            let mut items: [&T; N] = arbitrary();
            for i in 0..N {
                *i.__pick(&items) = i.__pick(self);
            }
            items
        }
    }

    fn default_at<T: Default>(_: usize) -> T { Default::default() }
    impl<T: Default, const N: usize> Default for [T; N] {
        fn default() -> Self { from_fn(default_at) }
    }
    impl<T: Clone, const N: usize> Clone for [T; N] {
        fn clone(&self) -> Self {
            if is_primitive::<T>() { *self } else { self.each_ref().map(Clone::clone) }
        }
    }

    #[derive(Clone, Copy, Debug)]
    pub struct TryFromSliceError(());

    impl<T, const N: usize> TryFrom<&[T]> for &[T; N] {
        type Error = TryFromSliceError;
        fn try_from(items: &[T]) -> Result<Self, TryFromSliceError> {
            select(items.len() == N, Ok(reinterpret(address_of(items))), Err(TryFromSliceError(())))
        }
    }
    impl<T, const N: usize> TryFrom<&mut [T]> for &mut [T; N] {
        type Error = TryFromSliceError;
        fn try_from(items: &mut [T]) -> Result<Self, TryFromSliceError> {
            reinterpret(<&[T; N]>::try_from(&*items))
        }
    }
    impl<T, const N: usize> TryFrom<&[T]> for [T; N] {
        type Error = TryFromSliceError;
        fn try_from(items: &[T]) -> Result<Self, TryFromSliceError> {
            Ok(*<&[T; N]>::try_from(items)?)
        }
    }
}

pub mod slice {
    pub type Iter<T> = Elements<T, &T>;
    pub type IterMut<T> = Elements<T, &mut T>;
    pub type Windows<T> = Pieces<T, &[T], 0>;
    pub type ChunksExact<T> = Pieces<T, &[T], 1>;
    pub type ChunksExactMut<T> = Pieces<T, &mut [T], 1>;
    pub type RChunksExact<T> = Pieces<T, &[T], 2>;
    pub type RChunksExactMut<T> = Pieces<T, &mut [T], 2>;
    pub type Chunks<T> = Ragged<T, &[T], false>;
    pub type ChunksMut<T> = Ragged<T, &mut [T], false>;
    pub type RChunks<T> = Ragged<T, &[T], true>;
    pub type RChunksMut<T> = Ragged<T, &mut [T], true>;

    pub fn from_raw_parts<T>(first: *const T, length: usize) -> &[T] {
        slice_at(reinterpret(unchecked(first)), length)
    }
    pub fn from_raw_parts_mut<T>(first: *mut T, length: usize) -> &mut [T] {
        slice_at(unchecked(first), length)
    }
    pub fn from_ref<T>(item: &T) -> &[T] { slice_at(reinterpret(item), 1) }
}

impl<T> *const T {
    fn add(self, count: usize) -> Self { advance(self, count) }
    fn sub(self, count: usize) -> Self { advance(self, -count) }
    fn offset(self, count: isize) -> Self { advance(self, count as usize) }
    fn wrapping_add(self, count: usize) -> Self { advance(self, count) }
    fn is_null(self) -> bool { self as usize == 0 }
    fn cast_mut(self) -> *mut T { reinterpret(self) }
    fn read(self) -> T { *unchecked(self) }
    fn read_unaligned(self) -> T { *unchecked(self) }
}
impl<T> *mut T {
    fn add(self, count: usize) -> Self { advance(self, count) }
    fn sub(self, count: usize) -> Self { advance(self, -count) }
    fn offset(self, count: isize) -> Self { advance(self, count as usize) }
    fn wrapping_add(self, count: usize) -> Self { advance(self, count) }
    fn is_null(self) -> bool { self as usize == 0 }
    fn cast_const(self) -> *const T { self }
    fn read(self) -> T { *unchecked(self) }
    fn read_unaligned(self) -> T { *unchecked(self) }
    fn write(self, value: T) { *unchecked(self) = value }
    fn write_unaligned(self, value: T) { *unchecked(self) = value }
}
impl<T> PartialEq for *const T {
    fn eq(&self, other: &Self) -> bool { same_address(*self, *other) }
}
impl<T> PartialEq for *mut T {
    fn eq(&self, other: &Self) -> bool { same_address(*self, *other) }
}
