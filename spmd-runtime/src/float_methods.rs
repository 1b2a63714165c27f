//! The methods of floats that only the standard library has, for a build without it.

macro_rules! float_methods {
    (
        by_name { $($method:ident($($parameter:ident)?) $single:ident $double:ident;)* }
        written { $(fn $written:ident($this:ident $(, $name:ident: $ty:ty)*) -> $result:ty $body:block)* }
    ) => {
        /// The methods of `f32` and `f64` that `core` lacks, from the `libm` crate.
        ///
        /// Only the scalar form of a kernel calls them.
        pub trait FloatMethods: Sized {
            $(#[allow(missing_docs)] fn $method(self $(, $parameter: Self)?) -> Self;)*
            $(#[allow(missing_docs)] fn $written($this $(, $name: $ty)*) -> $result;)*
            #[allow(missing_docs)]
            fn mul_add(self, y: Self, z: Self) -> Self;
        }

        float_methods! { @impl f32 fmaf { $($method($($parameter)?) $single)* } { $(fn $written($this $(, $name: $ty)*) -> $result $body)* } }
        float_methods! { @impl f64 fma { $($method($($parameter)?) $double)* } { $(fn $written($this $(, $name: $ty)*) -> $result $body)* } }
    };
    (@impl $float:ident $fma:ident { $($method:ident($($parameter:ident)?) $function:ident)* } { $($written:item)* }) => {
        impl FloatMethods for $float {
            $(#[inline] fn $method(self $(, $parameter: Self)?) -> Self { libm::$function(self $(, $parameter)?) })*
            $(#[inline] $written)*
            #[inline]
            fn mul_add(self, y: Self, z: Self) -> Self { libm::$fma(self, y, z) }
        }
    };
}

float_methods! {
    by_name {
        floor() floorf floor;
        ceil() ceilf ceil;
        trunc() truncf trunc;
        round() roundf round;
        round_ties_even() roundevenf roundeven;
        sqrt() sqrtf sqrt;
        cbrt() cbrtf cbrt;
        hypot(y) hypotf hypot;
        powf(y) powf pow;
        exp() expf exp;
        exp2() exp2f exp2;
        exp_m1() expm1f expm1;
        ln() logf log;
        log2() log2f log2;
        log10() log10f log10;
        ln_1p() log1pf log1p;
        sin() sinf sin;
        cos() cosf cos;
        tan() tanf tan;
        asin() asinf asin;
        acos() acosf acos;
        atan() atanf atan;
        atan2(x) atan2f atan2;
        sinh() sinhf sinh;
        cosh() coshf cosh;
        tanh() tanhf tanh;
        asinh() asinhf asinh;
        acosh() acoshf acosh;
        atanh() atanhf atanh;
    }
    written {
        fn fract(self) -> Self {
            self - self.trunc()
        }

        fn sin_cos(self) -> (Self, Self) {
            (self.sin(), self.cos())
        }

        fn log(self, base: Self) -> Self {
            self.ln() / base.ln()
        }

        fn powi(self, exponent: i32) -> Self {
            let (mut power, mut square, mut rest) = (1.0, self, exponent.unsigned_abs());
            while rest != 0 {
                if rest & 1 == 1 {
                    power *= square;
                }
                (square, rest) = (square * square, rest >> 1);
            }
            if exponent < 0 { 1.0 / power } else { power }
        }

        fn rem_euclid(self, y: Self) -> Self {
            let rest = self % y;
            if rest < 0.0 { rest + y.abs() } else { rest }
        }

        fn div_euclid(self, y: Self) -> Self {
            let quotient = (self / y).trunc();
            if self % y < 0.0 { quotient - y.signum() } else { quotient }
        }
    }
}
