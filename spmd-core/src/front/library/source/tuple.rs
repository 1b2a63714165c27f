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
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => (&self.1, &self.2).partial_cmp(&(&other.1, &other.2)),
            unequal => unequal,
        }
    }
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
        match A::partial_cmp(&self.0, &other.0) {
            Some(Ordering::Equal) => {
                (&self.1, &self.2, &self.3).partial_cmp(&(&other.1, &other.2, &other.3))
            }
            unequal => unequal,
        }
    }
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
    fn cmp(&self, other: &Self) -> Ordering {
        match Ord::cmp(&self.0, &other.0) {
            Ordering::Equal => Ord::cmp(&(&self.1, &self.2), &(&other.1, &other.2)),
            unequal => unequal,
        }
    }
}

impl<A: Ord, B: Ord, C: Ord, D: Ord> Ord for (A, B, C, D) {
    fn cmp(&self, other: &Self) -> Ordering {
        match Ord::cmp(&self.0, &other.0) {
            Ordering::Equal => {
                Ord::cmp(&(&self.1, &self.2, &self.3), &(&other.1, &other.2, &other.3))
            }
            unequal => unequal,
        }
    }
}
