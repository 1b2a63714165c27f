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
#[cfg(has_std)]
pub fn vec_words() -> [u64; 3] {
    let mut probe = Vec::with_capacity(2);
    probe.push(0_u8);
    // SAFETY: a `Vec` is three words with no padding, and they are only compared.
    let words: [usize; 3] = unsafe { core::mem::transmute_copy(&probe) };
    [probe.as_ptr().addr(), probe.len(), probe.capacity()]
        .map(|wanted| words.iter().take_while(|&&word| word != wanted).count() as u64)
}

/// Where the compiler expects the tags of `Option`s that have no bytes of their own. A constant
/// cannot search for one, since the rest of a `None` is uninitialised.
pub trait Niches {
    /// The digest of the `T` of each such `Option<T>`, and the offset and size of its tag.
    const ALL: &[[u64; 3]];
}

impl Niches for () {
    const ALL: &[[u64; 3]] = &[];
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot pass between a kernel and its caller",
    note = "a type alias cannot stand for `f16` or `bf16` here"
)]
pub trait Layout<P: Niches> {
    /// Covers the size, the alignment, the offsets of the fields, and all that it holds or points to.
    const IN_MEMORY: u64;
    /// Covers what matters when it is a parameter or a result, which may be passed in pieces.
    const BY_VALUE: u64 = Self::IN_MEMORY;
}

/// The digest of a type with no fields of its own, that holds or points to a `T`.
const fn holder<P: Niches, S, T: Layout<P> + ?Sized>() -> u64 {
    digest(&[size_of::<S>() as u64, align_of::<S>() as u64, T::IN_MEMORY])
}

macro_rules! primitives {
    ($($ty:ident)*) => { $(impl<P: Niches> Layout<P> for $ty { const IN_MEMORY: u64 = name_digest(stringify!($ty)); })* };
}
primitives!(bool char i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);

macro_rules! atomics {
    ($($bits:literal: $($atomic:ident $ty:ident),*;)*) => {$($(
        #[cfg(target_has_atomic = $bits)]
        impl<P: Niches> Layout<P> for atomic::$atomic { const IN_MEMORY: u64 = holder::<P, Self, $ty>(); }
    )*)*};
}
atomics! {
    "8": AtomicI8 i8, AtomicU8 u8;
    "16": AtomicI16 i16, AtomicU16 u16;
    "32": AtomicI32 i32, AtomicU32 u32;
    "64": AtomicI64 i64, AtomicU64 u64;
    "ptr": AtomicIsize isize, AtomicUsize usize;
}

impl<P: Niches> Layout<P> for atomic::AtomicBool {
    const IN_MEMORY: u64 = name_digest("flag");
}

macro_rules! pointers {
    ($($ty:ty),*) => { $(impl<P: Niches, T: Layout<P> + ?Sized> Layout<P> for $ty { const IN_MEMORY: u64 = holder::<P, Self, T>(); })* };
}
pointers!(&T, &mut T, *const T, *mut T, PhantomData<T>);
#[cfg(has_std)]
pointers!(Box<T>);

impl<P: Niches, T: Layout<P>> Layout<P> for [T] {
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

impl<P: Niches, T: Layout<P>, const N: usize> Layout<P> for [T; N] {
    const IN_MEMORY: u64 = holder::<P, Self, T>();
}

#[cfg(has_std)]
impl<P: Niches, T: Layout<P>> Layout<P> for Vec<T> {
    const IN_MEMORY: u64 = holder::<P, Self, T>();
}

impl<P: Niches, T: Layout<P>> Layout<P> for Range<T> {
    const IN_MEMORY: u64 = {
        let (start, end) = (offset_of!(Self, start) as u64, offset_of!(Self, end) as u64);
        digest(&[size_of::<Self>() as u64, align_of::<Self>() as u64, start, end, T::IN_MEMORY])
    };
}

impl<P: Niches, T: Layout<P>> Layout<P> for Option<T> {
    const IN_MEMORY: u64 =
        if starts_with_tag::<T>() { holder::<P, Self, T>() } else { hidden_tag::<P, T>() };
    const BY_VALUE: u64 = digest(&[T::BY_VALUE]);
}

/// The digest of an `Option<T>` with what `None` holds where its tag is expected.
const fn hidden_tag<P: Niches, T: Layout<P>>() -> u64 {
    let mut niches = P::ALL;
    while let &[[inner, offset, size], ref rest @ ..] = niches {
        if inner == T::IN_MEMORY && offset + size <= size_of::<Option<T>>() as u64 {
            let (bytes, align) = (size_of::<Option<T>>() as u64, align_of::<Option<T>>() as u64);
            return digest(&[
                bytes,
                align,
                offset,
                bits_of_none::<T>(offset as usize, size as usize),
                inner,
            ]);
        }
        niches = rest;
    }
    0
}

/// An integer inside a `None`. Only for constants, which rustc refuses if they read padding.
const fn bits_of_none<T>(offset: usize, size: usize) -> u64 {
    assert!(offset + size <= size_of::<Option<T>>());
    let (none, mut bits, mut at) = (ManuallyDrop::new(None::<T>), 0, 0);
    while at < size {
        let position = if cfg!(target_endian = "big") { at } else { size - 1 - at };
        // SAFETY: the byte is inside `none`. Were it padding, rustc would refuse the constant.
        let byte = unsafe { (&raw const none).cast::<u8>().add(offset + position).read() };
        (bits, at) = (bits << 8 | byte as u64, at + 1);
    }
    bits
}

/// Whether an `Option<T>` starts with a tag as wide as its alignment, which is zero for `None`.
const fn starts_with_tag<T>() -> bool {
    size_of::<Option<T>>() == size_of::<T>() + align_of::<T>()
        && align_of::<T>() <= 8
        && bits_of_none::<T>(0, align_of::<T>()) == 0
}

impl<P: Niches, T: Layout<P>, E: Layout<P>> Layout<P> for Result<T, E> {
    const IN_MEMORY: u64 = 0;
    const BY_VALUE: u64 = digest(&[T::BY_VALUE, E::BY_VALUE]);
}

macro_rules! tuples {
    ($($ty:ident $at:tt)*; $($rest:tt)*) => {
        impl<P: Niches, $($ty: Layout<P>),*> Layout<P> for ($($ty,)*) {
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
