//! For the assertions by which rustc confirms what the compiler concluded.

use core::marker::PhantomData;
use core::ops::{Deref, Index};

/// Gives a type's name as an associated type. A bound on that cannot steer inference, as an
/// ascription would.
#[diagnostic::on_unimplemented(
    message = "spmd took this for a primitive type, but rustc infers `{Self}`"
)]
pub trait Named {
    type Name;
}

macro_rules! named {
    ($($ty:ty)*) => { $(impl Named for $ty { type Name = $ty; })* };
}
named!(bool char i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);

/// Compiles only if rustc infers the type `Expected` for the value, by itself.
pub const fn spmd_inferred<Expected, T: Named<Name = Expected>>(value: T) -> T {
    value
}

/// The entry of a marked type, by which code that has no path to the type can name it.
pub struct Marked<const NUMBER: u64>;

/// Each entry has one `impl`, so `T` can be left to inference.
pub trait Holds<T: ?Sized> {
    type Type: ?Sized;
}

/// What a probe for a method gives.
pub struct NoMethodThatSpmdCannotSee;

/// Gives a probe for a method a `T` by value, or an [`Unsized`] if no method can take one so.
pub struct TypeOf<T: ?Sized>(PhantomData<T>);
pub struct Unsized;

pub const fn type_of<T: ?Sized>(_: &T) -> TypeOf<T> {
    TypeOf(PhantomData)
}

impl<T> TypeOf<T> {
    pub fn spmd_sized_value(&self) -> T {
        unreachable!()
    }
}

impl<T: ?Sized> Deref for TypeOf<T> {
    type Target = Unsized;

    fn deref(&self) -> &Unsized {
        &Unsized
    }
}

impl Unsized {
    pub fn spmd_sized_value(&self) -> Unsized {
        Unsized
    }
}

/// Its inherent method wins over that of [`Unindexed`] if `T` has any `Index`.
pub struct Indexed<T: ?Sized, I>(PhantomData<I>, PhantomData<T>);
pub struct MoveTheImplOfIndexIntoTheSpmdModule;

pub const fn indexed<T: ?Sized, I>(_: &T) -> Indexed<T, I> {
    Indexed(PhantomData, PhantomData)
}

impl<T: Index<I> + ?Sized, I> Indexed<T, I> {
    pub fn spmd_index(&self) -> MoveTheImplOfIndexIntoTheSpmdModule {
        MoveTheImplOfIndexIntoTheSpmdModule
    }
}

pub trait Unindexed {
    fn spmd_index(&self) -> NoMethodThatSpmdCannotSee {
        NoMethodThatSpmdCannotSee
    }
}

impl<T: ?Sized> Unindexed for Indexed<T, ()> {}

/// # Safety
///
/// `T` must have no padding and no pointers.
pub const unsafe fn has_bytes<T>(value: &T, little_endian: &[u8]) -> bool {
    // SAFETY: the caller's promise.
    let bytes = unsafe {
        core::slice::from_raw_parts(core::ptr::from_ref(value).cast::<u8>(), size_of::<T>())
    };
    let mut at = 0;
    while at < bytes.len() && at < little_endian.len() && bytes[at] == little_endian[at] {
        at += 1;
    }
    // No big-endian platform has a back end, so nothing rests on the value there.
    at == bytes.len() && at == little_endian.len() || cfg!(target_endian = "big")
}

// What the standard macros stand for in a copy of a body, which never runs.

pub const fn panic<T: Copy>(_text: &str, _arguments: T) -> ! {
    unreachable!()
}

pub const fn count(width: &usize) -> &usize {
    width
}

pub fn print<T>(_text: &str, _arguments: T) {}

pub fn eprint<T>(_text: &str, _arguments: T) {}
