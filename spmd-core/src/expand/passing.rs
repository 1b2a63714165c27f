//! The wrapper's side of [`Passing`]: parameters into pieces, and pieces into the result.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::front::ast::Mutability;
use crate::front::boundary::{Passing, PointerKind};
use crate::front::primitive::Primitive;
use crate::ir::Scalar;

/// The type that the wrapper declares for a scalar.
pub fn rust_type(scalar: Scalar) -> TokenStream {
    let name = format_ident!("{}", scalar.name().replace('i', "u"));
    if scalar == Scalar::Ptr {
        quote!(*const ::core::primitive::u8)
    } else {
        quote!(::core::primitive::#name)
    }
}

/// Reads cell `position` as a primitive type.
pub fn cell(primitive: Primitive, position: usize) -> TokenStream {
    let ty = format_ident!("{}", primitive.name());
    match primitive {
        Primitive::Bool => {
            quote!((::spmd::__private::cell::<::core::primitive::u8>(cells, #position) != 0))
        }
        Primitive::Char => quote!(::spmd::__private::char_cell(cells, #position)),
        _ => quote!(::spmd::__private::cell::<::core::primitive::#ty>(cells, #position)),
    }
}

/// Code for inside an `unsafe` block.
#[derive(Default)]
pub struct Pieces {
    pub statements: TokenStream,
    /// The arguments of the compiled kernel.
    pub values: Vec<TokenStream>,
    /// What stands for each of `values` when it is of a variant that is not there.
    blanks: Vec<TokenStream>,
    names: usize,
    cells: usize,
}

impl Pieces {
    fn name(&mut self) -> Ident {
        self.names += 1;
        format_ident!("piece_{}", self.names)
    }

    fn push(&mut self, value: TokenStream, blank: TokenStream) {
        let name = self.name();
        self.statements.extend(quote!(let #name = #value;));
        self.values.push(quote!(#name as _));
        self.blanks.push(blank);
    }

    fn push_pointer(&mut self, pointer: &TokenStream, is_slice: bool) {
        let name = self.name();
        self.statements.extend(quote!(let #name = #pointer;));
        self.push(quote!(#name as *const ::core::primitive::u8), quote!(::core::ptr::null()));
        if is_slice {
            self.push(quote!(#name.len()), quote!(0));
        }
    }

    /// Adds the pieces of the value at `place`.
    pub fn split(&mut self, passing: &Passing, place: &TokenStream) {
        let raw = |is_mutable| if is_mutable { quote!(&raw mut) } else { quote!(&raw const) };
        match passing {
            Passing::Primitive(_) => {
                self.push(place.clone(), quote!(::core::default::Default::default()))
            }
            Passing::Pointer { kind: PointerKind::Raw(_), is_slice, .. } => {
                self.push_pointer(place, *is_slice)
            }
            Passing::Pointer { kind: PointerKind::Reference(mutability), is_slice, .. } => {
                let raw = raw(*mutability == Mutability::Mutable);
                self.push_pointer(&quote!(#raw *#place), *is_slice);
            }
            Passing::Owner { is_borrowed, is_mutable, .. } => {
                let (raw, star) = (raw(*is_mutable), is_borrowed.then(|| quote!(*)));
                self.push_pointer(&quote!(#raw *#star #place), true);
            }
            Passing::Tuple(parts) => {
                parts
                    .iter()
                    .zip((0..).map(syn::Index::from))
                    .for_each(|(part, field)| self.split(part, &quote!(#place.#field)));
            }
            Passing::Scalars(scalars) => {
                for &(offset, scalar, _) in scalars {
                    let (ty, offset) = (rust_type(scalar), offset as usize);
                    let address = quote!((&raw const #place).byte_add(#offset).cast::<#ty>());
                    self.push(quote!(#address.read_unaligned()), quote!(::core::mem::zeroed()));
                }
            }
            Passing::Memory(_) => self.push_pointer(&quote!(&raw const #place), false),
            Passing::Either { names, fields } => self.split_either(names, fields, place),
        }
    }

    fn split_either(
        &mut self,
        names: &[&str; 2],
        fields: &[Option<Box<Passing>>; 2],
        place: &TokenStream,
    ) {
        let second = variant(names[1]);
        self.push(quote!(::core::matches!(#place, #second(_))), quote!(false));
        for (name, field) in names
            .iter()
            .zip(fields)
            .filter_map(|(name, field)| Some((variant(name), field.as_ref()?)))
        {
            let (mut inner, field_name) =
                (Pieces { names: self.names + 1, ..Pieces::default() }, self.name());
            inner.split(field, &quote!((*#field_name)));
            let Pieces { statements, values, blanks, names, .. } = inner;
            self.names = names;
            // Each value is `name as _`.
            let bound: Vec<_> =
                values.iter().filter_map(|value| value.clone().into_iter().next()).collect();
            self.statements.extend(quote! {
                let (#(#bound,)*) = match &mut #place {
                    #name(#field_name) => { #statements (#(#bound,)*) }
                    _ => (#(#blanks,)*),
                };
            });
            self.values.extend(values);
            self.blanks.extend(blanks);
        }
    }

    fn next_cell(&mut self) -> usize {
        self.cells += 1;
        self.cells - 1
    }

    /// An expression for the result, after the call. Adds the addresses that parts of it go to.
    pub fn result(&mut self, passing: &Passing) -> TokenStream {
        match passing {
            Passing::Primitive(primitive) => cell(*primitive, self.next_cell()),
            Passing::Pointer { kind, is_slice, .. } => {
                let position = self.next_cell();
                let mut pointer = quote!(::spmd::__private::cell::<*mut _>(cells, #position));
                if *is_slice {
                    let length = cell(Primitive::Usize, self.next_cell());
                    pointer = quote!(::core::ptr::slice_from_raw_parts_mut(#pointer, #length));
                }
                match kind {
                    PointerKind::Reference(Mutability::Shared) => {
                        quote!(::spmd::__private::shared(#pointer))
                    }
                    PointerKind::Reference(Mutability::Mutable) => {
                        quote!(::spmd::__private::unique(#pointer))
                    }
                    PointerKind::Raw(Mutability::Shared) => quote!(#pointer.cast_const()),
                    PointerKind::Raw(Mutability::Mutable) => pointer,
                }
            }
            Passing::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.result(part)).collect();
                quote!((#(#parts,)*))
            }
            Passing::Either { names, fields } => {
                let position = self.next_cell();
                let is_second = quote!(::spmd::__private::bool_cell(cells, #position));
                let [first, second] = [0, 1].map(|at| {
                    let (name, field) =
                        (variant(names[at]), fields[at].iter().map(|field| self.result(field)));
                    quote!(#name #((#field))*)
                });
                quote!(if #is_second { #second } else { #first })
            }
            _ => {
                let name = self.name();
                self.statements.extend(quote!(let mut #name = ::core::mem::MaybeUninit::uninit();));
                self.values.push(quote!(::spmd::__private::destination(&mut #name)));
                quote!(#name.assume_init())
            }
        }
    }
}

fn variant(name: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(::spmd::__private::prelude::#name)
}
