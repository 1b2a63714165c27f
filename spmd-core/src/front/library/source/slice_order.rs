// Comparing, searching and sorting slices and arrays.

impl<T> [T] {
    // The last element that is before some point, or else the first.
    fn __narrow(&self, is_before: impl FnMut(&T) -> bool) -> usize {
        let (mut low, mut count) = (0_usize, self.len());
        while count > 1 {
            let middle = low + count / 2;
            (low, count) = (select(is_before(middle.__pick(self)), middle, low), count - count / 2);
        }
        low
    }
    fn partition_point(&self, is_before: impl FnMut(&T) -> bool) -> usize {
        let last = self.__narrow(&mut is_before);
        last + (!self.is_empty() && is_before(last.__pick(self))) as usize
    }
    // Among equal elements, this comes to the one that Rust's does.
    fn binary_search_by(&self, order: impl FnMut(&T) -> Ordering) -> Result<usize, usize> {
        if self.is_empty() {
            return Err(0);
        }
        let order = &mut order;
        let last = self.__narrow(move |item| order(item).is_le());
        let found = order(last.__pick(self));
        select(found.is_eq(), Ok(last), Err(last + found.is_lt() as usize))
    }
    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item| Ord::cmp(item, wanted))
    }
    fn binary_search_by_key<K: Ord>(
        &self,
        wanted: &K,
        key: impl FnMut(&T) -> K,
    ) -> Result<usize, usize> {
        self.binary_search_by(move |item| Ord::cmp(&key(item), wanted))
    }

    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        for item in self {
            if *item == *wanted {
                return true;
            }
        }
        false
    }
    fn starts_with(&self, start: &[T]) -> bool
    where
        T: PartialEq,
    {
        start.len() <= self.len() && *start == *self.__part(0, start.len())
    }
    fn ends_with(&self, end: &[T]) -> bool
    where
        T: PartialEq,
    {
        end.len() <= self.len() && *end == *self.__part(self.len() - end.len(), end.len())
    }
    fn strip_prefix<S: Sequence<Element = T>>(&self, start: &S) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let (head, rest) = self.split_at_checked(start.len())?;
        if *head == start[..] { Some(rest) } else { None }
    }
    fn strip_suffix<S: Sequence<Element = T>>(&self, end: &S) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let (rest, tail) = self.split_at_checked(self.len() - end.len())?;
        if *tail == end[..] { Some(rest) } else { None }
    }
}

/// Equal integers cannot be told apart, so any sort gives the standard library's result.
impl<T: Int> [T] {
    fn sort(&mut self) { self.sort_unstable() }
    /// Shell's sort, which is an insertion sort for short slices.
    fn sort_unstable(&mut self) {
        let mut gap = 1;
        while gap < self.len() / 9 {
            gap = 3 * gap + 1;
        }
        while gap > 0 {
            for end in gap..self.len() {
                let (value, mut at) = (self[end], end);
                while at >= gap && self[at - gap] > value {
                    self[at] = self[at - gap];
                    at -= gap;
                }
                self[at] = value;
            }
            gap /= 3;
        }
    }
}

impl<A: PartialEq<B>, B> PartialEq<[B]> for [A] {
    fn eq(&self, other: &[B]) -> bool {
        if self.len() != other.len() {
            return false;
        }
        for i in 0..self.len() {
            if *i.__pick(self) != *i.__pick(other) {
                return false;
            }
        }
        true
    }
}
impl<A: PartialEq<B>, B, const N: usize> PartialEq<[B; N]> for [A; N] {
    fn eq(&self, other: &[B; N]) -> bool { self[..] == other[..] }
}
impl<A: PartialEq<B>, B, const N: usize> PartialEq<[B; N]> for [A] {
    fn eq(&self, other: &[B; N]) -> bool { *self == other[..] }
}
impl<A: PartialEq<B>, B, const N: usize> PartialEq<[B; N]> for &[A] {
    fn eq(&self, other: &[B; N]) -> bool { **self == other[..] }
}
impl<A: PartialEq<B>, B, const N: usize> PartialEq<[B]> for [A; N] {
    fn eq(&self, other: &[B]) -> bool { self[..] == *other }
}

impl<A: PartialEq<B>, B, const N: usize> PartialEq<&[B]> for [A; N] {
    fn eq(&self, other: &&[B]) -> bool { self[..] == **other }
}

impl<T: PartialOrd> PartialOrd for [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<Ordering> {
        for (x, y) in self.iter().zip(other) {
            match T::partial_cmp(x, y) {
                Some(Ordering::Equal) => {}
                unequal => return unequal,
            }
        }
        Some(ordering_of(self.len(), other.len()))
    }
}
impl<T: Ord> Ord for [T] {
    fn cmp(&self, other: &[T]) -> Ordering {
        for (x, y) in self.iter().zip(other) {
            match Ord::cmp(x, y) {
                Ordering::Equal => {}
                unequal => return unequal,
            }
        }
        ordering_of(self.len(), other.len())
    }
}
impl<T: PartialOrd, const N: usize> PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(&self[..], &other[..])
    }
}
impl<T: Ord, const N: usize> Ord for [T; N] {
    fn cmp(&self, other: &Self) -> Ordering { Ord::cmp(&self[..], &other[..]) }
}
