// The methods of slices and arrays that few kernels call.

impl<T> [T] {
    fn as_array<const N: usize>(&self) -> Option<&[T; N]> { <&[T; N]>::try_from(self).ok() }
    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        reinterpret(self.as_array::<N>())
    }
    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        reinterpret(self.first_chunk::<N>())
    }
    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        reinterpret(self.last_chunk::<N>())
    }
    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        reinterpret(self.split_first_chunk::<N>())
    }
    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let last = self.last_chunk::<N>()?;
        Some((self.__part(0, self.len() - N), last))
    }
    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        reinterpret(self.split_last_chunk::<N>())
    }
    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        let rest = self.rchunks_exact(N).rest;
        (rest, self.__part(rest.len(), self.len() - rest.len()).as_chunks::<N>().0)
    }
    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        reinterpret(self.as_rchunks::<N>())
    }
    fn array_windows<const N: usize>(&self) -> Elements<T, &[T; N]> {
        Elements { first: address_of(self), count: self.windows(N).count }
    }

    fn split_at_mut_checked(&mut self, middle: usize) -> Option<(&mut [T], &mut [T])> {
        reinterpret(self.split_at_checked(middle))
    }
    fn split_at_unchecked(&self, middle: usize) -> (&[T], &[T]) {
        (self.get_unchecked(..middle), self.get_unchecked(middle..))
    }
    fn split_at_mut_unchecked(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        reinterpret(self.split_at_unchecked(middle))
    }

    fn trim_prefix<S: Sequence<Element = T>>(&self, start: &S) -> &[T]
    where
        T: PartialEq,
    {
        self.strip_prefix(start).unwrap_or(self)
    }
    fn trim_suffix<S: Sequence<Element = T>>(&self, end: &S) -> &[T]
    where
        T: PartialEq,
    {
        self.strip_suffix(end).unwrap_or(self)
    }
    fn strip_circumfix<E: Sequence<Element = T>, S: Sequence<Element = T>>(
        &self,
        start: &S,
        end: &E,
    ) -> Option<&[T]>
    where
        T: PartialEq,
    {
        self.strip_prefix(start)?.strip_suffix(end)
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(self.len() == other.len(), "destination and source slices have different lengths");
        for i in 0..self.len() {
            swap(i.__pick(self), i.__pick(other));
        }
    }

    // Rust takes all but the last pairs in blocks of 32, and compares a whole block before it gives up.
    fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        let (in_blocks, mut is_sorted) = (usub_sat(self.len(), 2) / 32 * 32, true);
        for i in 0..usub_sat(self.len(), 1) {
            is_sorted &= *i.__pick(self) <= *(i + 1).__pick(self);
            if !is_sorted && (is_primitive::<T>() || i >= in_blocks || i % 32 == 31) {
                return false;
            }
        }
        true
    }
    fn is_sorted_by(&self, in_order: impl FnMut(&T, &T) -> bool) -> bool {
        self.array_windows::<2>().all(move |[x, y]| in_order(x, y))
    }
    fn is_sorted_by_key<K: PartialOrd>(&self, key: impl FnMut(&T) -> K) -> bool {
        self.iter().is_sorted_by_key(key)
    }
}

impl<T, const N: usize> [T; N] {
    fn each_mut(&mut self) -> [&mut T; N] { reinterpret(self.each_ref()) }
}

impl [u8] {
    fn is_ascii(&self) -> bool { self.iter().all(u8::is_ascii) }
    fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(x, y)| x.eq_ignore_ascii_case(y))
    }
    fn make_ascii_lowercase(&mut self) { self.iter_mut().for_each(u8::make_ascii_lowercase) }
    fn make_ascii_uppercase(&mut self) { self.iter_mut().for_each(u8::make_ascii_uppercase) }
    fn trim_ascii(&self) -> &[u8] { self.trim_ascii_start().trim_ascii_end() }
    fn trim_ascii_start(&self) -> &[u8] {
        let spaces = self.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(self.len());
        self.__part(spaces, self.len() - spaces)
    }
    fn trim_ascii_end(&self) -> &[u8] {
        let last = self.iter().rposition(|byte| !byte.is_ascii_whitespace());
        self.__part(0, last.map_or(0, |last| last + 1))
    }
}
