//! What a closure holds of the places that it captures.

use super::ast::{Expr, Mutability};
use super::error::{Errors, Result};
use super::layout::Layout;
use super::session::Session;
use super::types::{Head, Ty};
use crate::source::Span;

/// One field of a closure.
pub struct Held<'a> {
    pub place: &'a Expr,
    pub place_type: Ty,
    /// If not, it is a copy.
    pub is_address: bool,
}

impl Held<'_> {
    pub fn ty(&self) -> Ty {
        if self.is_address {
            self.place_type.borrowed(Mutability::Mutable)
        } else {
            self.place_type.clone()
        }
    }
}

impl<'a> Session<'a> {
    pub fn environment(&self, closure: &Ty, span: Span) -> Result<Vec<Held<'a>>> {
        let Head::Closure(owner, at) = closure.head else { return Ok(Vec::new()) };
        let args = &closure.args[2..];
        let typed = self.check_item(owner, args)?;
        let info = typed
            .closures
            .get(&at)
            .ok_or_else(|| Errors::doubt(at, "kernels cannot use a closure here"))?;
        let fields = info.captures.iter().map(|capture| {
            let place = capture.place;
            let place_type = self.normalise(&typed.types[&place.span].substitute(args), span)?;
            let layout = self.layout(&place_type, span)?;
            let is_costly = layout.scalars.is_none() && !capture.moved
                || layout.owns_heap
                || layout.has_atomics;
            let is_address = !info.closure.is_move && (capture.addressed || is_costly);
            if capture.addressed && is_address && capture.split && self.has_loose_pointers(&layout)
            {
                return Err(Errors::refusal(
                    place.span,
                    "a closure cannot both borrow and take apart a variable that holds references",
                    "name its fields one by one, or put `&` or `&mut` before it",
                ));
            }
            Ok(Held { place, place_type, is_address })
        });
        fields.collect()
    }

    /// Whether Rust may capture what a field points to, and leave the field free to change.
    fn has_loose_pointers(&self, layout: &Layout) -> bool {
        let has_fields = match layout.ty.head {
            Head::Adt(id) => self.program.adt(id).variants.len() == 1,
            head => head == Head::Tuple,
        };
        has_fields && layout.has_pointers
    }
}
