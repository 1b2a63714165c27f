//! Copies a benchmark's kernel as plain Rust, so that one source serves every Rust contestant.

mod unchecked;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spmd_runtime::Target;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprForLoop, FnArg, ItemFn, Pat, Type, parse_macro_input, parse_quote};

/// Goes above `#[spmd::kernel]` on `fn name`, and adds `fn name_in(Form) -> fn(..)`, which gives
/// the kernel, a copy of it that rustc alone has compiled, or its twin without bounds checks.
#[proc_macro_attribute]
pub fn forms(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let kernel = parse_macro_input!(item as ItemFn);
    let (name, result) = (&kernel.sig.ident, &kernel.sig.output);
    let chooser = format_ident!("{name}_in");
    let types = parameter_types(&kernel);
    let copies = Target::available().iter().map(|&target| plain_copy(&kernel, target));
    let twin = match cfg!(feature = "unchecked") {
        true => {
            let twin = unchecked::twin(&kernel);
            quote!(return #twin)
        }
        false => quote!(unreachable!("twins need the feature `unchecked`")),
    };
    let expansion = quote! {
        #kernel

        fn #chooser(form: crate::race::Form) -> fn(#(#types),*) #result {
            let target = match form {
                crate::race::Form::Spmd => return #name,
                crate::race::Form::Plain(target) => target,
                crate::race::Form::Unchecked => #twin,
            };
            assert!(spmd::Target::available().contains(&target));
            match target.name() {
                #(#copies)*
                other => unreachable!("there is no copy for {other}"),
            }
        }
    };
    expansion.into()
}

fn parameter_types(kernel: &ItemFn) -> Vec<&Type> {
    let typed = kernel.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(&*parameter.ty),
        FnArg::Receiver(_) => None,
    });
    typed.collect()
}

/// The match arm that gives the copy for one target.
fn plain_copy(kernel: &ItemFn, target: Target) -> TokenStream {
    let (inputs, result, mut body) = (&kernel.sig.inputs, &kernel.sig.output, kernel.block.clone());
    PlainLoops.visit_block_mut(&mut body);
    let features = target.features();
    let arguments: Vec<_> = (0..inputs.len()).map(|n| format_ident!("argument_{n}")).collect();
    let name = target.name();
    quote! {
        #name => {
            #(#[cfg_attr(target_arch = "x86_64", target_feature(enable = #features))])*
            #[allow(clippy::all, reason = "the kernel that this copies is linted")]
            unsafe fn plain(#inputs) #result #body
            // SAFETY: the chooser has checked that this CPU runs the target.
            |#(#arguments),*| unsafe { plain(#(#arguments),*) }
        }
    }
}

/// Turns each `foreach` into the loops that one would write without it. rustc vectorises a nest of
/// loops, but not one iterator over a grid.
struct PlainLoops;

impl VisitMut for PlainLoops {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::ForLoop(for_loop) = expr
            && let Some(plain) = plain_loops(for_loop)
        {
            *expr = plain;
        }
    }
}

fn plain_loops(for_loop: &ExprForLoop) -> Option<Expr> {
    let Expr::Call(call) = &*for_loop.expr else { return None };
    if !matches!(&*call.func, Expr::Path(callee) if callee.path.is_ident("foreach")) {
        return None;
    }
    let dimensions: Vec<(&Pat, &Expr)> = match (&*for_loop.pat, call.args.first()?) {
        (Pat::Tuple(names), Expr::Tuple(ranges)) => names.elems.iter().zip(&ranges.elems).collect(),
        whole => vec![whole],
    };
    let body = &for_loop.body;
    let nest =
        |inner: Expr, (pat, range): (&Pat, &Expr)| parse_quote!(for #pat in #range { #inner });
    Some(dimensions.into_iter().rev().fold(parse_quote!(#body), nest))
}
