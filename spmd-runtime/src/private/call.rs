//! For the wrapper of a kernel.

use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit, transmute, transmute_copy};

/// Panics with the message of a site, and the values in the cells.
pub type Fail = unsafe extern "C-unwind" fn(site: u32, cells: *const u64) -> !;

/// A number or a pointer.
pub type Cell = MaybeUninit<u64>;

#[repr(C)]
pub struct TwoCells(Cell, Cell);

/// Keeps a kernel's scalar form out of its wrapper, which then has no registers to save.
#[inline(never)]
pub fn scalar<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// # Safety
///
/// The cell has to start with a `T`.
#[inline(always)]
pub unsafe fn cell<T>(cells: *const u64, position: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { cells.add(position).cast::<T>().read() }
}

/// # Safety
///
/// The cell has to hold 0 or 1.
#[inline(always)]
pub unsafe fn bool_cell(cells: *const u64, position: usize) -> bool {
    // SAFETY: the caller's promise. Knowing it, rustc passes an `Option` on as it came.
    unsafe {
        let truth: u64 = cell(cells, position);
        core::hint::assert_unchecked(truth <= 1);
        truth != 0
    }
}

/// # Safety
///
/// The cell has to start with a `u32`. It need not be a `char`, as in a variant that is not there.
#[inline(always)]
pub unsafe fn char_cell(cells: *const u64, position: usize) -> char {
    // SAFETY: the caller's promise.
    char::from_u32(unsafe { cell(cells, position) }).unwrap_or_default()
}

/// # Safety
///
/// As for `&*pointer`.
#[inline(always)]
pub unsafe fn shared<'a, T: ?Sized>(pointer: *mut T) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*pointer }
}

/// # Safety
///
/// As for `&mut *pointer`.
#[inline(always)]
pub unsafe fn unique<'a, T: ?Sized>(pointer: *mut T) -> &'a mut T {
    // SAFETY: the caller's promise.
    unsafe { &mut *pointer }
}

/// Where a kernel is to write part of its result.
#[inline(always)]
pub fn destination<T>(place: &mut MaybeUninit<T>) -> *const u8 {
    place.as_mut_ptr().cast_const().cast()
}

/// # Safety
///
/// `A` and `B` have to be one type, but for lifetimes.
#[inline(always)]
pub unsafe fn identical<A, B>(value: A) -> B {
    // SAFETY: the caller's promise.
    unsafe { transmute_copy(&ManuallyDrop::new(value)) }
}

/// Whether two types are one, but for lifetimes.
#[inline(always)]
pub fn same_type<A: ?Sized, B: ?Sized>() -> bool {
    type_id::<A>() == type_id::<B>()
}

/// `TypeId::of`, without its demand for `'static`.
#[inline(always)]
fn type_id<T: ?Sized>() -> TypeId {
    trait Identified {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }
    impl<T: ?Sized> Identified for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }

    // SAFETY: only a lifetime changes, and there is no value for it to be the lifetime of.
    unsafe { transmute::<&(dyn Identified + '_), &(dyn Identified + 'static)>(&PhantomData::<T>) }
        .id()
}

#[cold]
pub fn unknown_site(site: u32) -> ! {
    unreachable!("a kernel failed at site {site}, which it does not have")
}

/// It is not said to diverge, so that rustc finds no dead code in the kernel after it.
#[cold]
#[track_caller]
pub fn refuse(message: &str) {
    panic!("{message}")
}
