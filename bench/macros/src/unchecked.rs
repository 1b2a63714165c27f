//! The twin of a kernel that has `get_unchecked` for each index.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Expr, Item, ItemFn, UsePath, UseTree, Visibility, parse_quote};

/// An expression for the twin. Helpers index too, so it gets copies of the marked items in the
/// kernel's file, and of their types along with them.
pub fn twin(kernel: &ItemFn) -> TokenStream {
    let path = proc_macro::Span::call_site().local_file().expect("a race is in a file");
    let text = std::fs::read_to_string(path).expect("rustc has just read the file");
    let mut items = syn::parse_file(&text).expect("rustc has just parsed the file").items;
    items.retain(|item| match item {
        Item::Fn(function) => is_helper(&function.attrs),
        Item::Mod(module) => is_helper(&module.attrs),
        Item::Static(table) => is_helper(&table.attrs),
        Item::Use(import) => matches!(import.vis, Visibility::Inherited),
        _ => false,
    });
    items.push(Item::Fn(ItemFn { vis: parse_quote!(pub), ..kernel.clone() }));
    items.iter_mut().for_each(|item| Unchecked { is_written: false }.visit_item_mut(item));
    let name = &kernel.sig.ident;
    quote!({
        #[allow(unused, clippy::all, clippy::restriction, reason = "the original is linted")]
        mod twin { #(#items)* }
        // SAFETY: the copied types are laid out as the originals. A race runs the checked kernel on
        // the same inputs first, so each index is in bounds.
        #[allow(clippy::missing_transmute_annotations, reason = "the chooser gives the type")]
        unsafe { std::mem::transmute(twin::#name as *const ()) }
    })
}

fn is_helper(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let segments = &attribute.path().segments;
        segments.len() == 2 && segments[0].ident == "spmd" && segments[1].ident != "kernel"
    })
}

struct Unchecked {
    /// Whether the expression being visited is a place that is assigned to or lent mutably.
    is_written: bool,
}

impl Unchecked {
    fn visit(&mut self, expr: &mut Expr, is_written: bool) {
        let outer = std::mem::replace(&mut self.is_written, is_written);
        self.visit_expr_mut(expr);
        self.is_written = outer;
    }
}

impl VisitMut for Unchecked {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Assign(assignment) => {
                self.visit(&mut assignment.left, true);
                self.visit(&mut assignment.right, false);
            }
            Expr::Binary(binary) => {
                self.visit(&mut binary.left, assigns(binary.op));
                self.visit(&mut binary.right, false);
            }
            Expr::Reference(loan) => self.visit(&mut loan.expr, loan.mutability.is_some()),
            Expr::Index(element) => {
                self.visit_expr_mut(&mut element.expr);
                self.visit(&mut element.index, false);
                let (slice, index) = (&element.expr, &element.index);
                let get =
                    format_ident!("get_unchecked{}", if self.is_written { "_mut" } else { "" });
                *expr = parse_quote!((*unsafe { #slice.#get(#index) }));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    /// `get_unchecked` is not `const`.
    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        if function.sig.constness.is_none() {
            visit_mut::visit_item_fn_mut(self, function);
        }
    }

    /// The copy is deeper in the tree of modules than the race's file.
    fn visit_use_path_mut(&mut self, path: &mut UsePath) {
        if path.ident == "super" {
            let below = UseTree::Path(UsePath { ident: format_ident!("races"), ..path.clone() });
            (path.ident, *path.tree) = (format_ident!("crate"), below);
        }
    }
}

fn assigns(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(operator, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_))
        || matches!(operator, ShlAssign(_) | ShrAssign(_))
}
