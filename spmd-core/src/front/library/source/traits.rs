// The traits of operators, comparison and conversion.

pub mod ops {
    pub trait Add<R = Self> {
        type Output;
        fn add(self, right: R) -> Self::Output;
    }
    pub trait Sub<R = Self> {
        type Output;
        fn sub(self, right: R) -> Self::Output;
    }
    pub trait Mul<R = Self> {
        type Output;
        fn mul(self, right: R) -> Self::Output;
    }
    pub trait Div<R = Self> {
        type Output;
        fn div(self, right: R) -> Self::Output;
    }
    pub trait Rem<R = Self> {
        type Output;
        fn rem(self, right: R) -> Self::Output;
    }
    pub trait BitAnd<R = Self> {
        type Output;
        fn bitand(self, right: R) -> Self::Output;
    }
    pub trait BitOr<R = Self> {
        type Output;
        fn bitor(self, right: R) -> Self::Output;
    }
    pub trait BitXor<R = Self> {
        type Output;
        fn bitxor(self, right: R) -> Self::Output;
    }
    pub trait Shl<R = Self> {
        type Output;
        fn shl(self, right: R) -> Self::Output;
    }
    pub trait Shr<R = Self> {
        type Output;
        fn shr(self, right: R) -> Self::Output;
    }
    pub trait AddAssign<R = Self> {
        fn add_assign(&mut self, right: R);
    }
    pub trait SubAssign<R = Self> {
        fn sub_assign(&mut self, right: R);
    }
    pub trait MulAssign<R = Self> {
        fn mul_assign(&mut self, right: R);
    }
    pub trait DivAssign<R = Self> {
        fn div_assign(&mut self, right: R);
    }
    pub trait RemAssign<R = Self> {
        fn rem_assign(&mut self, right: R);
    }
    pub trait BitAndAssign<R = Self> {
        fn bitand_assign(&mut self, right: R);
    }
    pub trait BitOrAssign<R = Self> {
        fn bitor_assign(&mut self, right: R);
    }
    pub trait BitXorAssign<R = Self> {
        fn bitxor_assign(&mut self, right: R);
    }
    pub trait ShlAssign<R = Self> {
        fn shl_assign(&mut self, right: R);
    }
    pub trait ShrAssign<R = Self> {
        fn shr_assign(&mut self, right: R);
    }
    pub trait Neg {
        type Output;
        fn neg(self) -> Self::Output;
    }
    pub trait Not {
        type Output;
        fn not(self) -> Self::Output;
    }
    pub trait Index<I> {
        type Output;
        fn index(&self, index: I) -> &Self::Output;
    }
    pub trait IndexMut<I>: Index<I> {
        fn index_mut(&mut self, index: I) -> &mut Self::Output;
    }
    pub trait Deref {
        type Target;
        fn deref(&self) -> &Self::Target;
    }
    pub trait DerefMut: Deref {
        fn deref_mut(&mut self) -> &mut Self::Target;
    }

    impl<T> Deref for &T {
        type Target = T;
        fn deref(&self) -> &T { *self }
    }
    impl<T> Deref for &mut T {
        type Target = T;
        fn deref(&self) -> &T { *self }
    }
    impl<T> DerefMut for &mut T {
        fn deref_mut(&mut self) -> &mut T { *self }
    }

    // Which of the three a closure is, is left to rustc.
    pub trait FnOnce<A> {
        type Output;
    }
    pub trait FnMut<A>: FnOnce<A> {}
    pub trait Fn<A>: FnMut<A> {}

    pub trait Try {
        type Output;
        type Residual;
        fn branch(this: Self) -> Result<Self::Output, Self::Residual>;
        fn from_output(output: Self::Output) -> Self;
    }
    pub trait FromResidual<R> {
        fn from_residual(residual: R) -> Self;
    }
}

pub mod marker {
    pub trait Copy: Clone {}

    pub struct PhantomData<T>;
    impl<T> Clone for PhantomData<T> {
        fn clone(&self) -> Self { PhantomData }
    }
    impl<T> Copy for PhantomData<T> {}
    impl<T> Default for PhantomData<T> {
        fn default() -> Self { PhantomData }
    }
    impl<T> PartialEq for PhantomData<T> {
        fn eq(&self, _: &Self) -> bool { true }
    }
}

pub mod clone {
    pub trait Clone {
        fn clone(&self) -> Self;
        fn clone_from(&mut self, source: &Self) { *self = Clone::clone(source) }
    }

    impl<T: Primitive> Clone for T {
        fn clone(&self) -> T { *self }
    }
    impl<T> Clone for &T {
        fn clone(&self) -> Self { *self }
    }
    impl<T> Clone for *const T {
        fn clone(&self) -> Self { *self }
    }
    impl<T> Clone for *mut T {
        fn clone(&self) -> Self { *self }
    }
}

pub mod default {
    pub trait Default {
        fn default() -> Self;
    }

    impl<T: Number> Default for T {
        fn default() -> T { 0 as T }
    }
    impl Default for bool {
        fn default() -> bool { false }
    }
    impl Default for char {
        fn default() -> char { '\0' }
    }
}

pub mod convert {
    pub trait From<T> {
        fn from(value: T) -> Self;
    }
    pub trait Into<T> {
        fn into(self) -> T;
    }
    pub trait TryFrom<T> {
        type Error;
        fn try_from(value: T) -> Result<Self, Self::Error>;
    }
    pub trait TryInto<T> {
        type Error;
        fn try_into(self) -> Result<T, Self::Error>;
    }

    pub trait AsRef<T> {
        fn as_ref(&self) -> &T;
    }

    pub fn identity<T>(value: T) -> T { value }

    impl<T: AsRef<U>, U> AsRef<U> for &T {
        fn as_ref(&self) -> &U { T::as_ref(*self) }
    }
    impl<S: Sequence> AsRef<[S::Element]> for S {
        fn as_ref(&self) -> &[S::Element] { self }
    }

    impl<T> From<T> for T {
        fn from(value: T) -> T { value }
    }
    impl<T: Widens<U>, U: Primitive> From<T> for U {
        // There is no cast from `bool` to a float.
        fn from(value: T) -> U {
            if size_of::<T>() == 1 && !is_signed::<T>() { value as u8 as U } else { value as U }
        }
    }
    impl<T, U: From<T>> Into<U> for T {
        fn into(self) -> U { U::from(self) }
    }
    impl<T, U: TryFrom<T>> TryInto<U> for T {
        type Error = <U as TryFrom<T>>::Error;
        fn try_into(self) -> Result<U, Self::Error> { U::try_from(self) }
    }
}

pub mod cmp {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(i8)]
    pub enum Ordering {
        Less = -1,
        Equal = 0,
        Greater = 1,
    }

    impl Ordering {
        fn is_eq(self) -> bool { self as i8 == 0 }
        fn is_ne(self) -> bool { self as i8 != 0 }
        fn is_lt(self) -> bool { (self as i8) < 0 }
        fn is_le(self) -> bool { self as i8 <= 0 }
        fn is_gt(self) -> bool { self as i8 > 0 }
        fn is_ge(self) -> bool { self as i8 >= 0 }
        fn reverse(self) -> Ordering { reinterpret(-(self as i8)) }
        fn then(self, other: Ordering) -> Ordering { select(self.is_eq(), other, self) }
        fn then_with(self, other: impl FnOnce() -> Ordering) -> Ordering {
            if self.is_eq() { other() } else { self }
        }
    }

    pub trait PartialEq<R = Self> {
        fn eq(&self, other: &R) -> bool;
        fn ne(&self, other: &R) -> bool { !Self::eq(self, other) }
    }
    pub trait Eq: PartialEq {}

    pub trait PartialOrd<R = Self>: PartialEq<R> {
        fn partial_cmp(&self, other: &R) -> Option<Ordering>;
        fn lt(&self, other: &R) -> bool {
            Self::partial_cmp(self, other).is_some_and(Ordering::is_lt)
        }
        fn le(&self, other: &R) -> bool {
            Self::partial_cmp(self, other).is_some_and(Ordering::is_le)
        }
        fn gt(&self, other: &R) -> bool {
            Self::partial_cmp(self, other).is_some_and(Ordering::is_gt)
        }
        fn ge(&self, other: &R) -> bool {
            Self::partial_cmp(self, other).is_some_and(Ordering::is_ge)
        }
    }

    pub trait Ord: Eq + PartialOrd {
        fn cmp(&self, other: &Self) -> Ordering;
        fn min(self, other: Self) -> Self { if other < self { other } else { self } }
        fn max(self, other: Self) -> Self { if other < self { self } else { other } }
        fn clamp(self, min: Self, max: Self) -> Self {
            assert!(min <= max);
            if self < min {
                min
            } else if self > max {
                max
            } else {
                self
            }
        }
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Reverse<T>(T);

    impl<T: PartialOrd> PartialOrd for Reverse<T> {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            T::partial_cmp(&other.0, &self.0)
        }
        fn lt(&self, other: &Self) -> bool { other.0 < self.0 }
        fn le(&self, other: &Self) -> bool { other.0 <= self.0 }
        fn gt(&self, other: &Self) -> bool { other.0 > self.0 }
        fn ge(&self, other: &Self) -> bool { other.0 >= self.0 }
    }
    impl<T: Ord> Ord for Reverse<T> {
        fn cmp(&self, other: &Self) -> Ordering { Ord::cmp(&other.0, &self.0) }
    }

    pub fn min<T: Ord>(x: T, y: T) -> T { Ord::min(x, y) }
    pub fn max<T: Ord>(x: T, y: T) -> T { Ord::max(x, y) }

    fn ordering_of<T: Primitive>(x: T, y: T) -> Ordering {
        reinterpret((x > y) as i8 - (x < y) as i8)
    }

    impl<T: Primitive> PartialEq for T {
        fn eq(&self, other: &T) -> bool { *self == *other }
    }
    impl<T: Primitive> PartialOrd for T {
        fn partial_cmp(&self, other: &T) -> Option<Ordering> {
            select((*self <= *other) | (*self > *other), Some(ordering_of(*self, *other)), None)
        }
        fn lt(&self, other: &T) -> bool { *self < *other }
        fn le(&self, other: &T) -> bool { *self <= *other }
        fn gt(&self, other: &T) -> bool { *self > *other }
        fn ge(&self, other: &T) -> bool { *self >= *other }
    }
    impl<T: Int> Ord for T {
        fn cmp(&self, other: &T) -> Ordering { ordering_of(*self, *other) }
        fn min(self, other: T) -> T {
            if is_signed::<T>() { smin(self, other) } else { umin(self, other) }
        }
        fn max(self, other: T) -> T {
            if is_signed::<T>() { smax(self, other) } else { umax(self, other) }
        }
        fn clamp(self, min: T, max: T) -> T {
            assert!(min <= max, "min > max. min = {min:?}, max = {max:?}");
            self.max(min).min(max)
        }
    }
    impl Ord for bool {
        fn cmp(&self, other: &bool) -> Ordering { ordering_of(*self, *other) }
    }
    impl Ord for char {
        fn cmp(&self, other: &char) -> Ordering { ordering_of(*self, *other) }
    }

    impl<A: PartialEq<B>, B> PartialEq<&B> for &A {
        fn eq(&self, other: &&B) -> bool { **self == **other }
        fn ne(&self, other: &&B) -> bool { **self != **other }
    }
    impl<A: PartialEq<B>, B> PartialEq<&mut B> for &A {
        fn eq(&self, other: &&mut B) -> bool { **self == **other }
        fn ne(&self, other: &&mut B) -> bool { **self != **other }
    }
    impl<A: PartialEq<B>, B> PartialEq<&B> for &mut A {
        fn eq(&self, other: &&B) -> bool { **self == **other }
        fn ne(&self, other: &&B) -> bool { **self != **other }
    }
    impl<A: PartialEq<B>, B> PartialEq<&mut B> for &mut A {
        fn eq(&self, other: &&mut B) -> bool { **self == **other }
        fn ne(&self, other: &&mut B) -> bool { **self != **other }
    }
    impl<A: PartialOrd<B>, B> PartialOrd<&B> for &A {
        fn partial_cmp(&self, other: &&B) -> Option<Ordering> { A::partial_cmp(*self, *other) }
        fn lt(&self, other: &&B) -> bool { **self < **other }
        fn le(&self, other: &&B) -> bool { **self <= **other }
        fn gt(&self, other: &&B) -> bool { **self > **other }
        fn ge(&self, other: &&B) -> bool { **self >= **other }
    }
    impl<A: PartialOrd<B>, B> PartialOrd<&mut B> for &mut A {
        fn partial_cmp(&self, other: &&mut B) -> Option<Ordering> { A::partial_cmp(*self, *other) }
        fn lt(&self, other: &&mut B) -> bool { **self < **other }
        fn le(&self, other: &&mut B) -> bool { **self <= **other }
        fn gt(&self, other: &&mut B) -> bool { **self > **other }
        fn ge(&self, other: &&mut B) -> bool { **self >= **other }
    }
    impl<A: Ord> Ord for &mut A {
        fn cmp(&self, other: &&mut A) -> Ordering { <A as Ord>::cmp(*self, *other) }
    }
    impl<A: Ord> Ord for &A {
        fn cmp(&self, other: &&A) -> Ordering { <A as Ord>::cmp(*self, *other) }
    }
}

pub mod mem {
    #[intrinsic]
    pub fn size_of<T>() -> usize {}
    #[intrinsic]
    pub fn align_of<T>() -> usize {}

    pub fn drop<T>(_: T) {}
    pub fn swap<T>(x: &mut T, y: &mut T) { (*x, *y) = (*y, *x); }
    pub fn take<T: Default>(place: &mut T) -> T { replace(place, Default::default()) }
    pub fn replace<T>(place: &mut T, value: T) -> T {
        let old = *place;
        *place = value;
        old
    }
}
