//! The C entry point of a kernel: it checks its buffers, and calls the kernel as Rust would.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, LitStr, Type};

use super::attribute::Marked;
use super::report::Reporter;
use crate::c::{self, Way};
use crate::front::primitive::Primitive;
use crate::front::syntax::parse_options;

/// What the syntax of an exported kernel tells.
pub struct Exported {
    kernel: Ident,
    symbol: String,
    /// The literal that gives the symbol, if the user chose it.
    chosen: Option<LitStr>,
    /// The name of each parameter that is no pattern.
    names: Vec<Option<String>>,
    documentation: Vec<String>,
}

impl Exported {
    pub fn of(kernel: &Marked<'_>) -> syn::Result<Option<Exported>> {
        let Some(export) = parse_options(kernel.options.clone())?.export else { return Ok(None) };
        let refuse = |problem: &str, help: &str| {
            syn::Error::new(export.span, format!("{problem}\nhelp: {help}"))
        };
        if kernel.parent.is_some() {
            let help = "export a kernel outside the `impl` that calls this one";
            return Err(refuse("C has no methods, so this kernel cannot be exported", help));
        }
        if !kernel.generic_names().is_empty() {
            let help = "for each instance, export a kernel that calls this one";
            return Err(refuse("C has no generics, so this kernel cannot be exported", help));
        }
        // A bare name such as `exp` or `round` would take the place of the C library's function.
        let name = &kernel.signature.ident;
        let prefixed = || format!("{}_{}", prefix(), name.unraw());
        let symbol = export.name.as_ref().map_or_else(prefixed, LitStr::value);
        c::check_symbol(&symbol)
            .map_err(|problem| refuse(&problem, "choose another with `export = \"name\"`"))?;
        let names = kernel.signature.inputs.iter().map(|input| match input {
            syn::FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(own) => Some(own.ident.unraw().to_string()),
                _ => None,
            },
            syn::FnArg::Receiver(_) => None,
        });
        Ok(Some(Exported {
            kernel: name.clone(),
            symbol,
            chosen: export.name.clone(),
            names: names.collect(),
            documentation: kernel.attributes.iter().filter_map(documentation).collect(),
        }))
    }

    pub fn declaration(&self, function: &c::Function) -> c::Declaration {
        function.declare(&self.symbol, &self.names, &prefix(), &self.documentation)
    }

    /// An item for the kernel's body. `types` are those of its parameters.
    ///
    /// The types behind pointers are left for rustc to infer from the call, so every size and
    /// alignment that is checked is rustc's. The `unsafe` is sound because the front end lets only
    /// types through that are valid for any bits, and for what is checked. That the memory is
    /// there is the promise of the caller.
    pub fn entry_point(
        &self,
        function: &c::Function,
        types: &[Type],
        reporter: &Reporter<'_>,
    ) -> TokenStream {
        let mut entry = EntryPoint::default();
        let arguments = function.params.iter().zip(types).map(|(param, ty)| entry.param(param, ty));
        let arguments: Vec<_> = arguments.collect();
        let (values, places): (Vec<_>, Vec<_>) = (0..function.results.len())
            .map(|at| (format_ident!("value_{at}"), entry.buffer(false, true)))
            .unzip();
        let results =
            if function.returns_tuple { quote!((#(#values,)*)) } else { quote!(#(#values)*) };
        let (params, checks) = (&entry.params, entry.checks());

        // With this hygiene the name is not that of a parameter, as in `fn scale(scale: f32)`.
        let mut kernel = self.kernel.clone();
        kernel.set_span(kernel.span().resolved_at(Span::mixed_site()));
        // A name of the user's choice can clash with anything, so it is theirs to `unsafe_code`.
        let at = self.chosen.as_ref().map_or(Span::call_site(), |name| reporter.place(name.span()));
        let symbol = &self.symbol;
        let attribute = quote_spanned!(at=> #[unsafe(export_name = #symbol)]);
        quote! {
            #attribute
            unsafe extern "C" fn __spmd_export(#(#params),*) -> ::spmd::__private::Status {
                ::spmd::__private::guard(|| unsafe {
                    #checks
                    let #results = #kernel(#(#arguments),*);
                    #(::core::ptr::write(#places.first(), #values);)*
                    ::core::result::Result::Ok(())
                })
            }
        }
    }
}

/// What the names of this crate start with in C.
fn prefix() -> String {
    std::env::var("CARGO_CRATE_NAME").unwrap_or_else(|_| "spmd".to_owned())
}

fn documentation(attribute: &syn::Attribute) -> Option<String> {
    let pair = attribute.meta.require_name_value().ok().filter(|pair| pair.path.is_ident("doc"))?;
    let value = &pair.value;
    syn::parse2::<LitStr>(quote!(#value)).ok().map(|text| text.value())
}

#[derive(Default)]
struct EntryPoint {
    params: Vec<TokenStream>,
    buffers: Vec<Buffer>,
}

struct Buffer {
    /// Of its pointer, and once that is checked, of the runtime's `Buffer`.
    name: Ident,
    /// `None` for one element.
    length: Option<Ident>,
    is_written: bool,
}

impl EntryPoint {
    fn add(&mut self, ty: TokenStream) -> Ident {
        let name = format_ident!("__spmd_argument_{}", self.params.len());
        self.params.push(quote!(#name: #ty));
        name
    }

    /// Takes a pointer to a slice, or else to one element.
    fn buffer(&mut self, is_slice: bool, is_written: bool) -> Ident {
        let name = self.add(quote!(*mut ::core::ffi::c_void));
        let length = is_slice.then(|| self.add(quote!(::core::primitive::usize)));
        self.buffers.push(Buffer { name: name.clone(), length, is_written });
        name
    }

    /// Statements that leave with an error unless Rust allows references to all the buffers at once.
    fn checks(&self) -> TokenStream {
        let (mut each, mut pairs) = (TokenStream::new(), TokenStream::new());
        for (position, Buffer { name, length, is_written }) in self.buffers.iter().enumerate() {
            let length = length.as_ref().map_or(quote!(1), |length| quote!(#length));
            each.extend(quote!(let #name = ::spmd::__private::Buffer::new(#name, #length)?;));
            let rivals = self.buffers[..position].iter().filter(|it| it.is_written || *is_written);
            let rivals = rivals.map(|rival| &rival.name);
            pairs.extend(quote!(#(#name.require_apart(&#rivals)?;)*));
        }
        quote!(#each #pairs)
    }

    /// Gives the argument for the kernel.
    fn param(&mut self, param: &c::Param, ty: &Type) -> TokenStream {
        match param.way {
            Way::Value if param.ty == c::Type::Number(Primitive::Bool) => {
                let byte = self.add(quote!(::core::primitive::u8));
                quote!(#byte != 0)
            }
            Way::Value => {
                let value = self.add(quote!(#ty));
                quote!(#value)
            }
            Way::Copied => {
                let buffer = self.buffer(false, false);
                quote!(::core::ptr::read(#buffer.first()))
            }
            Way::Reference { is_mutable } => {
                let (buffer, lend) = (self.buffer(false, is_mutable), lender(is_mutable));
                quote!(::spmd::__private::#lend(#buffer.first()))
            }
            Way::Slice { is_mutable } => {
                let (buffer, lend) = (self.buffer(true, is_mutable), lender(is_mutable));
                quote!(::spmd::__private::#lend(#buffer.elements()))
            }
        }
    }
}

fn lender(is_mutable: bool) -> Ident {
    format_ident!("{}", if is_mutable { "unique" } else { "shared" })
}
