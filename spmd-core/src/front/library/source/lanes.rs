// Lane-aware code. rustc has checked that each `T` is an integer, a float or a `bool`.

// The IR's operations across lanes. `name` is that of a binary operation.
#[intrinsic] fn across_reduce<T>(name: &str, x: T) -> T {}
// What the lane finds, and what the last active lane leaves.
#[intrinsic] fn across_scan<T>(name: &str, start: T, x: T) -> (T, T) {}
#[intrinsic] fn across_first<T>(x: T) -> T {}
#[intrinsic] fn across_pick<T>(x: T, lane: usize) -> T {}
// `name` is that of the IR's demand.
#[intrinsic] fn require_uniform<T>(name: &str, x: T) {}

fn by_kind<T>(float: &str, signed: &str, unsigned: &str) -> &str {
    if is_float::<T>() { float } else if is_signed::<T>() { signed } else { unsigned }
}

// The element of the lane, if the active lanes are packed at the start of a slice, and their number.
fn packed_element<T>(items: &[T]) -> (&mut T, usize) {
    require_uniform("packed", items);
    let (rank, count) = across_scan("add", 0usize, 1);
    assert!(count <= items.len(), "too short for the active lanes: the len is {} but the count is {}", items.len(), count);
    (rank.__pick(items), count)
}

pub mod spmd {
    pub const MAX_LANES: usize = 64;

    pub trait Lane: Copy + Default + PartialEq {}
    pub trait LaneNumber: Lane {}
    pub trait LaneBits: Lane + Not<Output = Self> {}
    impl<T: Primitive> Lane for T {}
    impl<T: Primitive> LaneNumber for T {}
    impl<T: Primitive> LaneBits for T {}

    #[intrinsic] pub fn lane_index() -> usize {}
    #[intrinsic] pub fn lane_count() -> usize {}
    #[intrinsic] pub fn lane_mask() -> u64 {}
    #[intrinsic] pub fn unmasked<R, F: FnOnce() -> R>(work: F) -> R {}

    #[intrinsic] pub fn coherent(condition: bool) -> bool {}

    pub fn any(condition: bool) -> bool { across_reduce("or", condition) }
    pub fn all(condition: bool) -> bool { across_reduce("and", condition) }
    pub fn none(condition: bool) -> bool { !any(condition) }

    pub fn reduce_add<T>(x: T) -> T { across_reduce(by_kind::<T>("fadd", "add", "add"), x) }
    pub fn reduce_mul<T>(x: T) -> T { across_reduce(by_kind::<T>("fmul", "mul", "mul"), x) }
    pub fn reduce_min<T>(x: T) -> T { across_reduce(by_kind::<T>("fmin", "smin", "umin"), x) }
    pub fn reduce_max<T>(x: T) -> T { across_reduce(by_kind::<T>("fmax", "smax", "umax"), x) }
    pub fn reduce_and<T>(x: T) -> T { across_reduce("and", x) }
    pub fn reduce_or<T>(x: T) -> T { across_reduce("or", x) }
    pub fn reduce_equal<T>(x: T) -> Option<T> {
        let first = across_first(x);
        select(all(x == first), Some(first), None)
    }

    pub fn exclusive_scan_add<T>(x: T) -> T { across_scan(by_kind::<T>("fadd", "add", "add"), <T as Default>::default(), x).0 }
    pub fn exclusive_scan_and<T>(x: T) -> T { across_scan("and", !<T as Default>::default(), x).0 }
    pub fn exclusive_scan_or<T>(x: T) -> T { across_scan("or", <T as Default>::default(), x).0 }

    pub fn broadcast<T>(x: T, lane: usize) -> T { extract(x, lane) }
    pub fn extract<T>(x: T, lane: usize) -> T {
        require_uniform("lane", lane);
        across_pick(x, lane)
    }
    pub fn insert<T>(x: T, lane: usize, value: T) -> T { select(lane_index() == lane & (lane_count() - 1), value, x) }
    pub fn shuffle<T>(x: T, from: usize) -> T { across_pick(x, from) }
    pub fn shuffle2<T>(a: T, b: T, from: usize) -> T { select(from & lane_count() == 0, across_pick(a, from), across_pick(b, from)) }
    pub fn rotate<T>(x: T, by: isize) -> T { across_pick(x, lane_index() + by as usize) }
    pub fn shift<T>(x: T, by: isize) -> T { select(lane_index() + (by as usize) < lane_count(), rotate(x, by), <T as Default>::default()) }

    pub fn packed_store_active<T>(out: &mut [T], x: T) -> usize {
        let (element, count) = packed_element(out);
        *element = x;
        count
    }
    pub fn packed_load_active<T>(input: &[T], x: &mut T) -> usize {
        let (element, count) = packed_element(input);
        *x = *element;
        count
    }

    // Only `for` takes this.
    struct ForeachUnique<T>(T);

    pub fn foreach_unique<T>(x: T) -> ForeachUnique<T> { ForeachUnique(x) }
    pub fn foreach_active() -> ForeachUnique<usize> { ForeachUnique(lane_index()) }
}
