// The operators of `Wrapping`. They are those of its integer, which wraps in kernels anyway.

impl<T: Int> Neg for Wrapping<T> {
    type Output = Self;
    fn neg(self) -> Self { Wrapping(self.0.wrapping_neg()) }
}
impl<T: Int> Not for Wrapping<T> {
    type Output = Self;
    fn not(self) -> Self { Wrapping(!self.0) }
}

impl<T: Int> Add for Wrapping<T> {
    type Output = Self;
    fn add(self, right: Self) -> Self { Wrapping(self.0 + right.0) }
}
impl<T: Int> AddAssign for Wrapping<T> {
    fn add_assign(&mut self, right: Self) { self.0 += right.0; }
}
impl<T: Int> AddAssign<T> for Wrapping<T> {
    fn add_assign(&mut self, right: T) { self.0 += right; }
}

impl<T: Int> Sub for Wrapping<T> {
    type Output = Self;
    fn sub(self, right: Self) -> Self { Wrapping(self.0 - right.0) }
}
impl<T: Int> SubAssign for Wrapping<T> {
    fn sub_assign(&mut self, right: Self) { self.0 -= right.0; }
}
impl<T: Int> SubAssign<T> for Wrapping<T> {
    fn sub_assign(&mut self, right: T) { self.0 -= right; }
}

impl<T: Int> Mul for Wrapping<T> {
    type Output = Self;
    fn mul(self, right: Self) -> Self { Wrapping(self.0 * right.0) }
}
impl<T: Int> MulAssign for Wrapping<T> {
    fn mul_assign(&mut self, right: Self) { self.0 *= right.0; }
}
impl<T: Int> MulAssign<T> for Wrapping<T> {
    fn mul_assign(&mut self, right: T) { self.0 *= right; }
}

impl<T: Int> BitAnd for Wrapping<T> {
    type Output = Self;
    fn bitand(self, right: Self) -> Self { Wrapping(self.0 & right.0) }
}
impl<T: Int> BitAndAssign for Wrapping<T> {
    fn bitand_assign(&mut self, right: Self) { self.0 &= right.0; }
}
impl<T: Int> BitAndAssign<T> for Wrapping<T> {
    fn bitand_assign(&mut self, right: T) { self.0 &= right; }
}

impl<T: Int> BitOr for Wrapping<T> {
    type Output = Self;
    fn bitor(self, right: Self) -> Self { Wrapping(self.0 | right.0) }
}
impl<T: Int> BitOrAssign for Wrapping<T> {
    fn bitor_assign(&mut self, right: Self) { self.0 |= right.0; }
}
impl<T: Int> BitOrAssign<T> for Wrapping<T> {
    fn bitor_assign(&mut self, right: T) { self.0 |= right; }
}

impl<T: Int> BitXor for Wrapping<T> {
    type Output = Self;
    fn bitxor(self, right: Self) -> Self { Wrapping(self.0 ^ right.0) }
}
impl<T: Int> BitXorAssign for Wrapping<T> {
    fn bitxor_assign(&mut self, right: Self) { self.0 ^= right.0; }
}
impl<T: Int> BitXorAssign<T> for Wrapping<T> {
    fn bitxor_assign(&mut self, right: T) { self.0 ^= right; }
}

impl<T: Int> Shl<usize> for Wrapping<T> {
    type Output = Self;
    fn shl(self, count: usize) -> Self { Wrapping(self.0 << count) }
}
impl<T: Int> ShlAssign<usize> for Wrapping<T> {
    fn shl_assign(&mut self, count: usize) { self.0 <<= count; }
}

impl<T: Int> Shr<usize> for Wrapping<T> {
    type Output = Self;
    fn shr(self, count: usize) -> Self { Wrapping(self.0 >> count) }
}
impl<T: Int> ShrAssign<usize> for Wrapping<T> {
    fn shr_assign(&mut self, count: usize) { self.0 >>= count; }
}
