// What tuples of up to four implement.

impl Clone for () {
    fn clone(&self) {}
}
impl Default for () {
    fn default() {}
}
impl PartialEq for () {
    fn eq(&self, _: &()) -> bool { true }
}

impl<A: Clone> Clone for (A,) {
    fn clone(&self) -> Self { (Clone::clone(&self.0),) }
}
impl<A: Default> Default for (A,) {
    fn default() -> Self { (Default::default(),) }
}
impl<A: PartialEq> PartialEq for (A,) {
    fn eq(&self, other: &Self) -> bool { self.0 == other.0 }
    fn ne(&self, other: &Self) -> bool { self.0 != other.0 }
}
impl<A: PartialOrd> PartialOrd for (A,) {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> { A::partial_cmp(&self.0, &other.0) }
    fn lt(&self, other: &Self) -> bool { self.0 < other.0 }
    fn le(&self, other: &Self) -> bool { self.0 <= other.0 }
    fn gt(&self, other: &Self) -> bool { self.0 > other.0 }
    fn ge(&self, other: &Self) -> bool { self.0 >= other.0 }
}

impl<A: Clone, B: Clone> Clone for (A, B) {
    fn clone(&self) -> Self { (Clone::clone(&self.0), Clone::clone(&self.1)) }
}
impl<A: Default, B: Default> Default for (A, B) {
    fn default() -> Self { (Default::default(), Default::default()) }
}
impl<A: PartialEq, B: PartialEq> PartialEq for (A, B) {
    fn ne(&self, other: &Self) -> bool { self.0 != other.0 || self.1 != other.1 }
    fn eq(&self, other: &Self) -> bool { self.0 == other.0 && self.1 == other.1 }
}
impl<A: PartialOrd, B: PartialOrd> PartialOrd for (A, B) {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => B::partial_cmp(&self.1, &other.1),
            unequal => unequal,
        }
    }
    // As in Rust, only the last part is compared by the operator itself.
    fn lt(&self, other: &Self) -> bool {
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => self.1 < other.1,
            unequal => unequal.is_some_and(Ordering::is_lt),
        }
    }
    fn le(&self, other: &Self) -> bool {
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => self.1 <= other.1,
            unequal => unequal.is_some_and(Ordering::is_le),
        }
    }
    fn gt(&self, other: &Self) -> bool {
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => self.1 > other.1,
            unequal => unequal.is_some_and(Ordering::is_gt),
        }
    }
    fn ge(&self, other: &Self) -> bool {
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => self.1 >= other.1,
            unequal => unequal.is_some_and(Ordering::is_ge),
        }
    }
}

impl<A: Clone, B: Clone, C: Clone> Clone for (A, B, C) {
    fn clone(&self) -> Self {
        (Clone::clone(&self.0), Clone::clone(&self.1), Clone::clone(&self.2))
    }
}
impl<A: Default, B: Default, C: Default> Default for (A, B, C) {
    fn default() -> Self { (Default::default(), Default::default(), Default::default()) }
}
impl<A: PartialEq, B: PartialEq, C: PartialEq> PartialEq for (A, B, C) {
    fn ne(&self, other: &Self) -> bool {
        self.0 != other.0 || self.1 != other.1 || self.2 != other.2
    }
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1 == other.1 && self.2 == other.2
    }
}
impl<A: PartialOrd, B: PartialOrd, C: PartialOrd> PartialOrd for (A, B, C) {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        split_3(self).partial_cmp(&split_3(other))
    }
    fn lt(&self, other: &Self) -> bool { split_3(self) < split_3(other) }
    fn le(&self, other: &Self) -> bool { split_3(self) <= split_3(other) }
    fn gt(&self, other: &Self) -> bool { split_3(self) > split_3(other) }
    fn ge(&self, other: &Self) -> bool { split_3(self) >= split_3(other) }
}

impl<A: Clone, B: Clone, C: Clone, D: Clone> Clone for (A, B, C, D) {
    fn clone(&self) -> Self {
        (Clone::clone(&self.0), Clone::clone(&self.1), Clone::clone(&self.2), Clone::clone(&self.3))
    }
}
impl<A: Default, B: Default, C: Default, D: Default> Default for (A, B, C, D) {
    fn default() -> Self {
        (Default::default(), Default::default(), Default::default(), Default::default())
    }
}
impl<A: PartialEq, B: PartialEq, C: PartialEq, D: PartialEq> PartialEq for (A, B, C, D) {
    fn ne(&self, other: &Self) -> bool {
        self.0 != other.0 || self.1 != other.1 || self.2 != other.2 || self.3 != other.3
    }
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1 == other.1 && self.2 == other.2 && self.3 == other.3
    }
}
impl<A: PartialOrd, B: PartialOrd, C: PartialOrd, D: PartialOrd> PartialOrd for (A, B, C, D) {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        split_4(self).partial_cmp(&split_4(other))
    }
    fn lt(&self, other: &Self) -> bool { split_4(self) < split_4(other) }
    fn le(&self, other: &Self) -> bool { split_4(self) <= split_4(other) }
    fn gt(&self, other: &Self) -> bool { split_4(self) > split_4(other) }
    fn ge(&self, other: &Self) -> bool { split_4(self) >= split_4(other) }
}

impl<A: Ord, B: Ord> Ord for (A, B) {
    fn cmp(&self, other: &Self) -> Ordering {
        match Ord::cmp(&self.0, &other.0) {
            Ordering::Equal => Ord::cmp(&self.1, &other.1),
            unequal => unequal,
        }
    }
}

impl<A: Ord, B: Ord, C: Ord> Ord for (A, B, C) {
    fn cmp(&self, other: &Self) -> Ordering { Ord::cmp(&split_3(self), &split_3(other)) }
}

impl<A: Ord, B: Ord, C: Ord, D: Ord> Ord for (A, B, C, D) {
    fn cmp(&self, other: &Self) -> Ordering { Ord::cmp(&split_4(self), &split_4(other)) }
}

// Longer tuples are ordered as pairs of their first part and the rest.
fn split_3<A, B, C>((a, b, c): &(A, B, C)) -> (&A, (&B, &C)) { (a, (b, c)) }
fn split_4<A, B, C, D>((a, b, c, d): &(A, B, C, D)) -> (&A, (&B, &C, &D)) { (a, (b, c, d)) }

impl<T> From<(T, T)> for [T; 2] {
    fn from((a, b): (T, T)) -> Self { [a, b] }
}
impl<T> From<[T; 2]> for (T, T) {
    fn from([a, b]: [T; 2]) -> Self { (a, b) }
}
impl<T> From<(T, T, T)> for [T; 3] {
    fn from((a, b, c): (T, T, T)) -> Self { [a, b, c] }
}
impl<T> From<[T; 3]> for (T, T, T) {
    fn from([a, b, c]: [T; 3]) -> Self { (a, b, c) }
}
impl<T> From<(T, T, T, T)> for [T; 4] {
    fn from((a, b, c, d): (T, T, T, T)) -> Self { [a, b, c, d] }
}
impl<T> From<[T; 4]> for (T, T, T, T) {
    fn from([a, b, c, d]: [T; 4]) -> Self { (a, b, c, d) }
}
