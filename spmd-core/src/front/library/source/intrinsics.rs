// What the compiler provides. A trait here has no `impl`s, and a function has no body.

pub mod intrinsics {
    trait Primitive {
        // The integers of the same size.
        type Unsigned;
        type Signed;
        // An unsigned integer that can count every value, short of 64 bits.
        type Counter;
        type Bytes;
    }
    trait Number: Primitive {}
    trait Int: Primitive {}
    trait Signed: Primitive {}
    trait Unsigned: Primitive {}
    trait Float: Primitive {}
    // The pairs of distinct primitives that `From` joins.
    trait Widens<T> {}

    // The IR's operations of these names.
    #[intrinsic] fn count_ones<T>(x: T) -> T {}
    #[intrinsic] fn leading_zeros<T>(x: T) -> T {}
    #[intrinsic] fn trailing_zeros<T>(x: T) -> T {}
    #[intrinsic] fn swap_bytes<T>(x: T) -> T {}
    #[intrinsic] fn reverse_bits<T>(x: T) -> T {}
    #[intrinsic] fn rotate_left<T>(x: T, count: T) -> T {}
    #[intrinsic] fn udiv<T>(x: T, not_zero: T) -> T {}
    #[intrinsic] fn umin<T>(x: T, y: T) -> T {}
    #[intrinsic] fn umax<T>(x: T, y: T) -> T {}
    #[intrinsic] fn smin<T>(x: T, y: T) -> T {}
    #[intrinsic] fn smax<T>(x: T, y: T) -> T {}
    #[intrinsic] fn uadd_sat<T>(x: T, y: T) -> T {}
    #[intrinsic] fn sadd_sat<T>(x: T, y: T) -> T {}
    #[intrinsic] fn usub_sat<T>(x: T, y: T) -> T {}
    #[intrinsic] fn ssub_sat<T>(x: T, y: T) -> T {}
    #[intrinsic] fn umul_high<T>(x: T, y: T) -> T {}
    #[intrinsic] fn smul_high<T>(x: T, y: T) -> T {}
    #[intrinsic] fn fabs<T>(x: T) -> T {}
    #[intrinsic] fn sqrt<T>(x: T) -> T {}
    #[intrinsic] fn floor<T>(x: T) -> T {}
    #[intrinsic] fn ceil<T>(x: T) -> T {}
    #[intrinsic] fn round_to_zero<T>(x: T) -> T {}
    #[intrinsic] fn round_even<T>(x: T) -> T {}
    #[intrinsic] fn fmin<T>(x: T, y: T) -> T {}
    #[intrinsic] fn fmax<T>(x: T, y: T) -> T {}
    #[intrinsic] fn copysign<T>(x: T, y: T) -> T {}

    // The IR's features, and the operations that need one.
    #[intrinsic] fn has_fma() -> bool {}
    #[intrinsic] fn has_float_parts() -> bool {}
    #[intrinsic] fn has_halves() -> bool {}
    #[intrinsic] fn exponent<T>(x: T) -> T {}
    #[intrinsic] fn mantissa<T>(x: T) -> T {}
    #[intrinsic] fn scale<T>(x: T, exponent: T) -> T {}
    #[intrinsic] fn rcp_estimate<T>(x: T) -> T {}
    #[intrinsic] fn rsqrt_estimate<T>(x: T) -> T {}
    #[intrinsic] fn from_half(bits: u16) -> f32 {}
    #[intrinsic] fn to_half(x: f32) -> u16 {}

    // Whether the caller has `float = "fast"`.
    #[intrinsic] fn is_fast() -> bool {}
    // `x * y + z`, rounded once.
    #[intrinsic] fn fused<T>(x: T, y: T, z: T) -> T {}
    // `x * y + z`, rounded once if `has_fma()`, and else twice.
    #[intrinsic] fn mad<T>(x: T, y: T, z: T) -> T {}
    // By `mad`, for an array of at most 32 coefficients that starts with the constant term.
    #[intrinsic] fn polynomial<T, C>(x: T, coefficients: C) -> T {}
    // `T` has to be a list of scalars.
    #[intrinsic] fn select<T>(condition: bool, if_true: T, if_false: T) -> T {}
    // Between numbers of one size.
    #[intrinsic] fn same_bits<T, U>(x: T) -> U {}
    // Between types that are the same list of scalars.
    #[intrinsic] fn reinterpret<T, U>(x: T) -> U {}
    #[intrinsic] fn arbitrary<T>() -> T {}
    #[intrinsic] fn is_signed<T>() -> bool {}
    #[intrinsic] fn is_float<T>() -> bool {}
    #[intrinsic] fn is_primitive<T>() -> bool {}
    #[intrinsic] fn is_copy<T>() -> bool {}
    #[intrinsic] fn is_counted<T>() -> bool {}
    #[intrinsic] pub fn same_variant<T>(x: &T, y: &T) -> bool {}
    #[intrinsic] fn earlier_variant<T>(x: &T, y: &T) -> bool {}
    pub fn variant_order<T>(x: &T, y: &T) -> Ordering { ordering_of(earlier_variant(y, x), earlier_variant(x, y)) }

    // The same pointer, which only the user's word keeps in bounds.
    #[intrinsic] fn unchecked<P>(pointer: P) -> P {}
    // The user's word that the index of such an access is in bounds.
    #[intrinsic] fn promise(fits: bool) {}
    #[intrinsic] fn note_prefetch<T>(place: &T) {}
    #[intrinsic] fn note_streaming<T>(place: &T) {}
    #[intrinsic] fn address_of<T>(items: &[T]) -> *mut T {}
    #[intrinsic] fn length_of<T>(items: &[T]) -> usize {}
    #[intrinsic] fn slice_at<T>(first: *mut T, length: usize) -> &mut [T] {}
    #[intrinsic] fn advance<T>(first: *const T, count: usize) -> *mut T {}
    #[intrinsic] fn same_address<T>(x: *const T, y: *const T) -> bool {}
}

pub mod hint {
    pub fn cold_path() {}
}

pub mod spmd {
    pub mod __private {
        #[intrinsic] pub fn panic<T>(text: &str, arguments: T) -> ! {}
        #[intrinsic] pub fn print<T>(text: &str, arguments: T) {}
        #[intrinsic] pub fn eprint<T>(text: &str, arguments: T) {}
        pub fn count(width: &usize) -> &usize { width }
    }

    // Only `for` takes these.
    struct Foreach<D>(D);
    struct ForeachTiled<D>(D);
    struct ForeachIndependent<D>(D);
    struct Launch<D>(D);

    pub fn foreach<D>(domain: D) -> Foreach<D> { Foreach(domain) }
    pub fn foreach_tiled<D>(domain: D) -> ForeachTiled<D> { ForeachTiled(domain) }
    pub fn foreach_independent<D>(domain: D) -> ForeachIndependent<D> { ForeachIndependent(domain) }
    pub fn launch<D>(domain: D) -> Launch<D> { Launch(domain) }

    // These are hints, which change no result.
    pub fn prefetch<T>(place: &T) { note_prefetch(place) }
    pub fn store_streaming<T>(place: &mut T, value: T) { note_streaming::<T>(place); *place = value; }

    pub fn erf<T: Float>(x: T) -> T { T::__erf(x) }
    pub fn erfc<T: Float>(x: T) -> T { T::__erfc(x) }
}
