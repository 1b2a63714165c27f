// Atomics. They have no `new`, so a kernel reaches them only through its parameters.

pub mod sync {
    pub mod atomic {
        // Users call it `Ordering`. The compiler tells it from `cmp`'s by its variants.
        #[derive(Clone, Copy)]
        pub enum MemoryOrdering {
            Relaxed,
            Release,
            Acquire,
            AcqRel,
            SeqCst,
        }

        struct Atomic<T>(T);
        pub struct AtomicBool(Atomic<u8>);
        pub type AtomicI8 = Atomic<i8>;
        pub type AtomicI16 = Atomic<i16>;
        pub type AtomicI32 = Atomic<i32>;
        pub type AtomicI64 = Atomic<i64>;
        pub type AtomicIsize = Atomic<isize>;
        pub type AtomicU8 = Atomic<u8>;
        pub type AtomicU16 = Atomic<u16>;
        pub type AtomicU32 = Atomic<u32>;
        pub type AtomicU64 = Atomic<u64>;
        pub type AtomicUsize = Atomic<usize>;
    }
}

// The IR's atomic operation of that name. Each ordering but a literal `Relaxed` is taken as `SeqCst`.
#[intrinsic]
fn atomic<T, A, R>(name: &str, order: MemoryOrdering, place: &Atomic<T>, operands: A) -> R {}

impl MemoryOrdering {
    // What only reads or only writes has no use for one half of `AcqRel`.
    fn __rule_out(self, half: Self, name: &str, what: &str) {
        assert!(self as u8 != half as u8, "there is no such thing as {name} {what}");
        assert!(
            self as u8 != Self::AcqRel as u8,
            "there is no such thing as an acquire-release {what}"
        );
    }
}

impl<T> Atomic<T> {
    fn load(&self, order: MemoryOrdering) -> T {
        order.__rule_out(MemoryOrdering::Release, "a release", "load");
        atomic("load", order, self, ())
    }
    fn store(&self, x: T, order: MemoryOrdering) {
        order.__rule_out(MemoryOrdering::Acquire, "an acquire", "store");
        atomic("store", order, self, x)
    }
    fn swap(&self, x: T, order: MemoryOrdering) -> T { atomic("swap", order, self, x) }
    fn fetch_add(&self, x: T, order: MemoryOrdering) -> T { atomic("add", order, self, x) }
    fn fetch_sub(&self, x: T, order: MemoryOrdering) -> T { atomic("sub", order, self, x) }
    fn fetch_and(&self, x: T, order: MemoryOrdering) -> T { atomic("and", order, self, x) }
    fn fetch_nand(&self, x: T, order: MemoryOrdering) -> T { atomic("nand", order, self, x) }
    fn fetch_or(&self, x: T, order: MemoryOrdering) -> T { atomic("or", order, self, x) }
    fn fetch_xor(&self, x: T, order: MemoryOrdering) -> T { atomic("xor", order, self, x) }
    fn fetch_min(&self, x: T, order: MemoryOrdering) -> T {
        atomic(if is_signed::<T>() { "smin" } else { "umin" }, order, self, x)
    }
    fn fetch_max(&self, x: T, order: MemoryOrdering) -> T {
        atomic(if is_signed::<T>() { "smax" } else { "umax" }, order, self, x)
    }

    fn compare_exchange(
        &self,
        old: T,
        new: T,
        success: MemoryOrdering,
        failure: MemoryOrdering,
    ) -> Result<T, T> {
        failure.__rule_out(MemoryOrdering::Release, "a release", "failure ordering");
        let order = if matches!(failure, MemoryOrdering::Relaxed) { success } else { failure };
        let found: T = atomic("compare_exchange", order, self, (old, new));
        select(found == old, Ok(found), Err(found))
    }
    fn compare_exchange_weak(
        &self,
        old: T,
        new: T,
        success: MemoryOrdering,
        failure: MemoryOrdering,
    ) -> Result<T, T> {
        self.compare_exchange(old, new, success, failure)
    }
    fn try_update(
        &self,
        set: MemoryOrdering,
        fetch: MemoryOrdering,
        update: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let mut old = self.load(fetch);
        while let Some(new) = update(old) {
            let Err(found) = self.compare_exchange(old, new, set, fetch) else { return Ok(old) };
            old = found;
        }
        Err(old)
    }
    fn fetch_update(
        &self,
        set: MemoryOrdering,
        fetch: MemoryOrdering,
        update: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        self.try_update(set, fetch, update)
    }
    fn update(&self, set: MemoryOrdering, fetch: MemoryOrdering, update: impl FnMut(T) -> T) -> T {
        let (Ok(old) | Err(old)) = self.try_update(set, fetch, |old| Some(update(old)));
        old
    }
}

impl AtomicBool {
    fn load(&self, order: MemoryOrdering) -> bool { self.0.load(order) != 0 }
    fn store(&self, x: bool, order: MemoryOrdering) { self.0.store(x as u8, order) }
    fn swap(&self, x: bool, order: MemoryOrdering) -> bool { self.0.swap(x as u8, order) != 0 }
    fn fetch_and(&self, x: bool, order: MemoryOrdering) -> bool {
        self.0.fetch_and(x as u8, order) != 0
    }
    fn fetch_or(&self, x: bool, order: MemoryOrdering) -> bool {
        self.0.fetch_or(x as u8, order) != 0
    }
    fn fetch_xor(&self, x: bool, order: MemoryOrdering) -> bool {
        self.0.fetch_xor(x as u8, order) != 0
    }
    fn compare_exchange(
        &self,
        old: bool,
        new: bool,
        success: MemoryOrdering,
        failure: MemoryOrdering,
    ) -> Result<bool, bool> {
        select(
            self.0.compare_exchange(old as u8, new as u8, success, failure).is_ok(),
            Ok(old),
            Err(!old),
        )
    }
}
