//! How kernels see other items: by Rust's own `use` rules, across modules and crates.

use std::cmp::max;

use geometry::space::{Point as Spot, Shape};
use inner::{first as second, globbed::*, second as first};
use spmd::Target;
use spmd::prelude::*;

use crate::harness::{agree, numbers, panic_on};

mod inner {
    #[spmd::function]
    fn private(x: u32) -> u32 {
        x ^ 0xff
    }

    #[spmd::function]
    pub fn first(x: u32) -> u32 {
        private(x) / 3
    }

    #[spmd::function]
    pub(super) fn second(x: u32) -> u32 {
        x / 5
    }

    #[spmd::module]
    pub mod globbed {
        use Side::*;

        enum Side {
            Left,
            Right,
        }

        pub fn größe(x: u32) -> u32 {
            match if x & 1 == 0 { Left } else { Right } {
                Left => super::second(x),
                Right => nested::r#loop(x),
            }
        }

        pub mod nested {
            pub fn r#loop(x: u32) -> u32 {
                !x
            }
        }

        #[cfg(any())]
        pub fn absent() -> Unknown {
            unknown()
        }
    }
}

#[spmd::module]
mod extension {
    pub trait Halve: Sized + std::ops::Div<u32, Output = Self> {
        fn halve(self) -> Self {
            self / 2
        }
    }

    impl Halve for u32 {}
}

geometry::bucket_of!(one_of_five, 2 + 3);

/// Not the one that `first` means.
#[spmd::function]
fn private(x: u32) -> u32 {
    x / 7
}

/// Not the standard library's.
#[spmd::function]
fn min(x: u32, y: u32) -> u32 {
    x & y
}

mod clashing {
    #[spmd::function]
    fn line(x: u32) -> u32 {
        x / 2
    }

    #[spmd::function]
    fn path(x: u32) -> u32 {
        x / 3
    }

    #[spmd::function]
    fn derive(x: u32) -> u32 {
        x / 5
    }

    in_lanes!(
        fn a_helper_has_the_name_of_a_standard_macro_or_attribute(x: u32) -> u32 {
            line(x) ^ path(x) ^ derive(x)
        }
    );
}

in_lanes!(
    fn names_follow_renames_and_globs(x: u32) -> [u32; 6] {
        use self::inner::globbed::nested::r#loop as flip;
        [
            first(x),
            second(x),
            private(x),
            größe(x),
            crate::items::inner::second(flip(x)),
            max(min(x, 77), 9),
        ]
    }

    fn a_use_brings_in_the_methods_of_a_trait(x: u32) -> u32 {
        use extension::Halve as _;
        x.halve()
    }

    fn another_crate_lends_its_types_and_helpers(x: u32) -> (Spot, f32, u32) {
        let spot = Spot::new((x % 16) as f32, 3.0) - Spot::ORIGIN;
        let disc = geometry::space::Disc::around(spot);
        (
            spot,
            if x & 1 == 0 { disc.area() } else { spot.length() },
            geometry::bucket(x, 3) + one_of_five(x),
        )
    }
);

#[test]
fn a_panic_in_another_crate_tells_its_line() {
    #[spmd::kernel]
    fn kernel(x: u32) -> u32 {
        geometry::bucket(x, 0)
    }

    let expected = panic_on(Target::Generic1, || kernel(1));
    for &target in &Target::available()[1..] {
        let message = panic_on(target, || kernel(1)).message;
        assert!(message.starts_with(&expected.message), "{message}");
        assert!(
            message == expected.message || message.ends_with(&format!("lib.rs:{})", expected.line)),
            "{message}"
        );
    }
}

#[test]
fn a_kernel_calls_kernels() {
    #[spmd::kernel]
    fn total(xs: &[u32]) -> u32 {
        let mut total = 0;
        for x in foreach(xs) {
            total ^= x;
        }
        total
    }

    #[spmd::kernel(float = "contract")]
    fn kernel(xs: &[u32], out: &mut [(u32, f32)]) {
        let whole = total(xs);
        for i in foreach(0..xs.len()) {
            // If this were fused, it would be the error of the product and not zero.
            let x = xs[i] as f32 / 7.0;
            out[i] = (whole ^ total(&xs[i / 2..i]), geometry::strict_residue(x, x * x));
        }
    }

    agree(|| {
        let mut out = vec![(0, 1.0); numbers().len()];
        kernel(&numbers(), &mut out);
        out
    });
}

/// More helpers than one chain of macros can gather.
macro_rules! many_helpers {
    ($($name:ident)*) => {
        $(
            #[spmd::function]
            fn $name(x: u32) -> u32 {
                x.rotate_left(1) ^ 5
            }
        )*

        in_lanes!(
            fn a_helper_calls_very_many(x: u32) -> u32 {
                let mixed = x;
                $(let mixed = $name(mixed);)*
                mixed / 2
            }
        );
    };
}

many_helpers!(
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
    g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 i0 i1 i2 i3 i4 i5 i6 i7 i9
    j0 j1 j2 j3 j4 j5 j6 j7 j8 j9 k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 l0 l1 l2 l3 l4 l5 l6 l7 l8 l9
    m0 m1 m2 m3 m4 m5 m6 m7 m8 m9
);
