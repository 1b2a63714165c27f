//! Compiles one function in several forms, and checks that they all behave as plain Rust does.
//!
//! The macros take parentheses, so that rustfmt formats the functions inside.

mod buffer;
mod edges;
mod forms;
mod inputs;
#[cfg_attr(not(unix), path = "heap.rs")]
mod memory;
mod panics;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use buffer::Buffer;
pub use edges::operands;
pub use forms::{Argument, Forms};
pub use inputs::*;
pub use panics::catch;
pub use spmd::prelude::*;

/// Four truths as one number.
#[spmd::function]
pub fn bits(a: bool, b: bool, c: bool, d: bool) -> u8 {
    a as u8 | (b as u8) << 1 | (c as u8) << 2 | (d as u8) << 3
}

/// Makes a test of each function: as a kernel it has the result and the effects of plain Rust.
///
/// `#[given(..)]` has an expression for each parameter: a `Buffer` for a slice, a `Box` for
/// another reference, or else the value. They are evaluated for each [case](inputs).
macro_rules! agree {
    ($($functions:tt)*) => { tests_by!(agree, $($functions)*); };
}

/// As `agree!`, for functions that panic in some cases. There, the message and the line must agree.
macro_rules! panic_alike {
    ($($functions:tt)*) => { tests_by!(panic_alike, $($functions)*); };
}

macro_rules! tests_by {
    ($check:ident, $(
        $(#[doc = $doc:literal])*
        #[given($($input:expr),* $(,)?)]
        $(#[$attribute:meta])*
        fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            forms!(fn $name($($parameter: $type),*) $(-> $result)? $body).$check(|kernel| {
                let ($(mut $parameter,)*) = ($($input,)*);
                let result = kernel($($crate::harness::Argument::pass(&mut $parameter)),*);
                vec![
                    ("the result", format!("{result:?}")),
                    $((stringify!($parameter), format!("{:?}", $parameter))),*
                ]
            });
        }
    )*};
}

/// The [`Forms`] of a function. Between them, they give each of the usual targets three widths.
macro_rules! forms {
    (fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block) => {{
        fn plain($($parameter: $type),*) $(-> $result)? $body

        #[spmd::kernel]
        fn $name($($parameter: $type),*) $(-> $result)? $body

        #[spmd::kernel(targets = "sse2-i32x2, sse4-i32x16, avx1, avx2-i32x32, avx512skx-i32x4, avx512icl-i32x64,
                                  neon-i32x2, neon-dot-i32x32, wasm-i32x2, generic-8")]
        fn first_widths($($parameter: $type),*) $(-> $result)? $body

        #[spmd::kernel(targets = "sse2-i32x8, sse4-i32x1, avx2-i32x4, avx512knl, avx512skx-i32x32, avx512icl-i32x8,
                                  neon-i32x16, wasm-i32x16, generic-32")]
        fn second_widths($($parameter: $type),*) $(-> $result)? $body

        $crate::harness::Forms::<fn($($type),*) $(-> $result)?> {
            plain,
            kernels: [
                ("the compiler's widths", $name),
                ("the first fixed widths", first_widths),
                ("the second fixed widths", second_widths),
            ],
        }
    }};
}
