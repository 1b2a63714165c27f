//! The attributes of spmd. Use them through the `spmd` crate.

use proc_macro::TokenStream;
use spmd_core::expand::{self, Attribute};

/// Compiles a function to SIMD code for each instruction set, behind a dispatch at run time.
///
/// The function keeps its signature, and its body stays as the target `generic-1`.
///
/// | option | meaning |
/// | --- | --- |
/// | `targets = "sse4, avx2-i32x16"` | The instruction sets to compile. The default covers every CPU. |
/// | `width = 32` | A fixed gang width. |
/// | `float = "strict"`, `"contract"` or `"fast"` | What float arithmetic may do. The default is Rust's. |
/// | `instantiate(T = [f32, f64])` | The instances of a generic kernel. |
/// | `deny(gather)`, `allow(all)` | Makes performance warnings errors, or silences them. `cargo spmd explain` shows them. |
/// | `export` or `export = "name"` | Also an entry point for C, which by default is named `CRATE_KERNEL`. |
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Kernel, options.into(), item.into()).into()
}

/// Makes a function callable from kernels and other helpers. It stays callable from plain Rust.
#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Function, options.into(), item.into()).into()
}

/// Makes a `struct`, `enum`, `const`, `static` or `type` visible to kernels. It goes above any `#[derive]`.
#[proc_macro_attribute]
pub fn data(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Data, options.into(), item.into()).into()
}

/// Makes everything in a module visible to kernels, its traits and `impl`s too.
#[proc_macro_attribute]
pub fn module(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Module, options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn compile(request: TokenStream) -> TokenStream {
    expand::compile(request.into()).into()
}
