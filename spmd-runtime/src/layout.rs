//! Digests of how rustc lays types out.
//!
//! A macro cannot ask rustc for a layout. So the compiler predicts one, and the expansion asserts
//! that the digest of the prediction is the one here.

use core::marker::PhantomData;
use core::mem::{ManuallyDrop, offset_of, transmute};
use core::ops::Range;
use core::sync::atomic;

/// The longest tuple that implements [`Layout`].
pub const MAX_TUPLE: usize = 12;

pub const fn digest(parts: &[u64]) -> u64 {
    let (mut state, mut at) = (parts.len() as u64, 0);
    while at < parts.len() {
        state =
            (state.rotate_left(29) ^ parts[at]).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        at += 1;
    }
    state
}

/// The digest of a primitive type, by its name.
pub const fn name_digest(name: &str) -> u64 {
    let (mut packed, mut at) = (0, 0);
    while at < name.len() {
        packed = packed << 8 | name.as_bytes()[at] as u64;
        at += 1;
    }
    digest(&[packed])
}

/// Which words of a `Vec` hold its address, its length and its capacity.
///
/// No constant can have a `Vec` whose length and capacity differ, so the compiler asks the
/// standard library that it runs with, which is the version that the user builds with.
pub fn vec_words() -> [u64; 3] {
    let mut probe = Vec::with_capacity(2);
    probe.push(0_u8);
    // SAFETY: a `Vec` is three words with no padding, and they are only compared.
    let words: [usize; 3] = unsafe { core::mem::transmute_copy(&probe) };
    [probe.as_ptr().addr(), probe.len(), probe.capacity()]
        .map(|wanted| words.iter().take_while(|&&word| word != wanted).count() as u64)
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot pass between a kernel and its caller",
    note = "a type alias cannot stand for `f16` or `bf16` here"
)]
pub trait Layout {
    /// Covers the size, the alignment, the offsets of the fields, and all that it holds or points to.
    const IN_MEMORY: u64;
    /// Covers what matters when it is a parameter or a result, which may be passed in pieces.
    const BY_VALUE: u64 = Self::IN_MEMORY;
}

/// The digest of a type with no fields of its own, that holds or points to a `T`.
const fn holder<S, T: Layout + ?Sized>() -> u64 {
    digest(&[size_of::<S>() as u64, align_of::<S>() as u64, T::IN_MEMORY])
}

macro_rules! primitives {
    ($($ty:ident)*) => { $(impl Layout for $ty { const IN_MEMORY: u64 = name_digest(stringify!($ty)); })* };
}
primitives!(bool char i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);

macro_rules! atomics {
    ($($bits:literal: $($atomic:ident $ty:ident),*;)*) => {$($(
        #[cfg(target_has_atomic = $bits)]
        impl Layout for atomic::$atomic { const IN_MEMORY: u64 = holder::<Self, $ty>(); }
    )*)*};
}
atomics! {
    "8": AtomicI8 i8, AtomicU8 u8;
    "16": AtomicI16 i16, AtomicU16 u16;
    "32": AtomicI32 i32, AtomicU32 u32;
    "64": AtomicI64 i64, AtomicU64 u64;
    "ptr": AtomicIsize isize, AtomicUsize usize;
}

impl Layout for atomic::AtomicBool {
    const IN_MEMORY: u64 = name_digest("flag");
}

macro_rules! pointers {
    ($($ty:ty),*) => { $(impl<T: Layout + ?Sized> Layout for $ty { const IN_MEMORY: u64 = holder::<Self, T>(); })* };
}
pointers!(&T, &mut T, *const T, *mut T, Box<T>, PhantomData<T>);

impl<T: Layout> Layout for [T] {
    const IN_MEMORY: u64 = {
        // SAFETY: a pointer to a slice is two words, and this one has no provenance.
        let [address, length] = unsafe {
            transmute::<*const [u8], [usize; 2]>(core::ptr::slice_from_raw_parts(
                core::ptr::null(),
                1,
            ))
        };
        if address == 0 && length == 1 { digest(&[T::IN_MEMORY]) } else { 0 }
    };
}

impl<T: Layout, const N: usize> Layout for [T; N] {
    const IN_MEMORY: u64 = holder::<Self, T>();
}

impl<T: Layout> Layout for Vec<T> {
    const IN_MEMORY: u64 = holder::<Self, T>();
}

impl<T: Layout> Layout for Range<T> {
    const IN_MEMORY: u64 = {
        let (start, end) = (offset_of!(Self, start) as u64, offset_of!(Self, end) as u64);
        digest(&[size_of::<Self>() as u64, align_of::<Self>() as u64, start, end, T::IN_MEMORY])
    };
}

impl<T: Layout> Layout for Option<T> {
    const IN_MEMORY: u64 = if starts_with_tag::<T>() { holder::<Self, T>() } else { 0 };
    const BY_VALUE: u64 = digest(&[T::BY_VALUE]);
}

/// Whether an `Option<T>` starts with a tag as wide as its alignment, which is zero for `None`.
const fn starts_with_tag<T>() -> bool {
    let (none, mut at) = (ManuallyDrop::new(None::<T>), 0);
    let has_tag =
        size_of::<Option<T>>() == size_of::<T>() + align_of::<T>() && align_of::<T>() <= 8;
    while has_tag && at < align_of::<T>() {
        // SAFETY: the byte is inside `none`. Were it padding, rustc would refuse the constant.
        if unsafe { (&raw const none).cast::<u8>().add(at).read() } != 0 {
            break;
        }
        at += 1;
    }
    at == align_of::<T>()
}

impl<T: Layout, E: Layout> Layout for Result<T, E> {
    const IN_MEMORY: u64 = 0;
    const BY_VALUE: u64 = digest(&[T::BY_VALUE, E::BY_VALUE]);
}

macro_rules! tuples {
    ($($ty:ident $at:tt)*; $($rest:tt)*) => {
        impl<$($ty: Layout),*> Layout for ($($ty,)*) {
            const IN_MEMORY: u64 = digest(&[
                size_of::<Self>() as u64,
                align_of::<Self>() as u64,
                $(offset_of!(Self, $at) as u64,)*
                $($ty::IN_MEMORY,)*
            ]);
            const BY_VALUE: u64 = digest(&[$($ty::BY_VALUE),*]);
        }
        tuples!(@next $($ty $at)*; $($rest)*);
    };
    (@next $($ty:ident $at:tt)*;) => {};
    (@next $($ty:ident $at:tt)*; $next:ident $next_at:tt $($rest:tt)*) => {
        tuples!($($ty $at)* $next $next_at; $($rest)*);
    };
}
tuples!(; A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
