//! The attributes of spmd. So far they give only the scalar form.

use proc_macro::TokenStream;

/// Marks an entry point.
#[proc_macro_attribute]
pub fn kernel(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Marks a helper for kernels.
#[proc_macro_attribute]
pub fn function(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Makes a type or constant visible to kernels.
#[proc_macro_attribute]
pub fn data(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Makes everything in a module visible to kernels.
#[proc_macro_attribute]
pub fn module(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}
