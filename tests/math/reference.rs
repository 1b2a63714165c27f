//! What the results should be, by the C library's `long double` functions, which have 64 digits.

use std::arch::asm;

/// The number `nearest * (1 + excess)`.
#[derive(Clone, Copy)]
pub struct Exact {
    pub nearest: f64,
    pub excess: f64,
}

impl Exact {
    pub fn of(number: f64) -> Exact {
        Exact { nearest: number, excess: 0.0 }
    }

    pub fn over(self, divisor: Exact) -> Exact {
        let nearest = self.nearest / divisor.nearest;
        let rounding = nearest.mul_add(-divisor.nearest, self.nearest) / self.nearest;
        Exact::new(nearest, rounding + self.excess - divisor.excess)
    }

    /// Zeros, infinities and NaN have no excess.
    fn new(nearest: f64, excess: f64) -> Exact {
        Exact { nearest, excess: if excess.is_finite() { excess } else { 0.0 } }
    }
}

macro_rules! long_double_functions {
    ($($name:ident)*) => {$(
        pub fn $name(x: f64, y: f64) -> Exact {
            unsafe extern "C" {
                fn $name();
            }
            // SAFETY: it is one of C's functions of `long double`s.
            unsafe { call($name, x, y) }
        }
    )*};
}

long_double_functions! {
    expl exp2l expm1l logl log2l log10l log1pl powl cbrtl hypotl sinl cosl tanl asinl acosl atanl
    atan2l sinhl coshl tanhl asinhl acoshl atanhl erfl erfcl
}

/// Rust has no `long double`, so this passes the arguments itself.
///
/// # Safety
///
/// `function` has to take one or two `long double`s, and give one.
unsafe fn call(function: unsafe extern "C" fn(), x: f64, y: f64) -> Exact {
    let mut cells = [x, y];
    // SAFETY: the arguments go on the stack, which stays aligned, and the result is popped from the
    // x87 stack. The callee keeps `r12`.
    unsafe {
        asm!(
            "sub rsp, 32",
            "fld qword ptr [r12]", "fstp tbyte ptr [rsp]",
            "fld qword ptr [r12 + 8]", "fstp tbyte ptr [rsp + 16]",
            "call {function}",
            "add rsp, 32",
            "fst qword ptr [r12]",
            "fsub qword ptr [r12]", "fdiv qword ptr [r12]", "fstp qword ptr [r12 + 8]",
            function = in(reg) function,
            in("r12") cells.as_mut_ptr(),
            clobber_abi("C"),
        );
    }
    Exact::new(cells[0], cells[1])
}

#[test]
fn it_has_more_digits_than_f64() {
    let third = powl(3.0, -1.0);
    assert_eq!(third.nearest, 1.0 / 3.0);
    // The nearest `f64` is a third of 1 - 2^-54.
    for excess in [third.excess, Exact::of(1.0).over(Exact::of(3.0)).excess] {
        assert!((excess * 2f64.powi(54) - 1.0).abs() < 0.01, "{excess}");
    }
}
