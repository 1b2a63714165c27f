//! The front end on source text, with no rustc. Tests and tools use this.

use syn::parse::Parser;

use super::ast::Name;
use super::error::{Errors, Result};
use super::program::Source;
use super::session::Settings;
use super::syntax::{Attribute, Author, Spans, attribute_kind, convert, parse_options, prepare};
use super::{locate, on_deep_stack, with_session};
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Scalar};
use crate::options::KernelOptions;
use crate::source::Span;

/// Compiles the function `kernel` of `source` to scalar IR, for a 64-bit platform and without debug
/// assertions. Of a generic kernel, this is the first instance.
///
/// Every item of the source is visible, marked or not. Nothing checks what rustc would, so code that
/// it would reject may compile.
pub fn compile_source(
    source: &str,
    kernel: &str,
) -> std::result::Result<(Module, KernelOptions), Vec<Diagnostic>> {
    compile_source_for(source, kernel, Scalar::I64)
}

/// As [`compile_source`], with pointers of the size of `usize`.
pub fn compile_source_for(
    source: &str,
    kernel: &str,
    usize: Scalar,
) -> std::result::Result<(Module, KernelOptions), Vec<Diagnostic>> {
    on_deep_stack(|| compile(source, kernel, usize))
        .and_then(|outcome| outcome)
        .map_err(Errors::into_diagnostics)
}

fn compile(source: &str, kernel: &str, usize: Scalar) -> Result<(Module, KernelOptions)> {
    let error = |message: String| Errors::from(vec![Diagnostic::new(Span::KERNEL, message)]);
    let syntax_error = |problem: syn::Error| error(problem.to_string());
    let tokens =
        source.parse().map_err(syn::Error::from).and_then(prepare).map_err(syntax_error)?;
    let mut items =
        <syn::File as syn::parse::Parse>::parse.parse2(tokens).map_err(syntax_error)?.items;
    let marked = items.iter().find_map(|item| match item {
        syn::Item::Fn(function) if function.sig.ident == kernel => {
            let (_, options) = function
                .attrs
                .iter()
                .filter_map(attribute_kind)
                .find(|(kind, _)| *kind == Attribute::Kernel)?;
            Some((function.sig.ident.span(), options))
        }
        _ => None,
    });
    let (name, options) = marked.ok_or_else(|| error(format!("there is no kernel `{kernel}`")))?;
    let options = parse_options(options).map_err(syntax_error)?.kernel;

    let mut spans = Spans::new(name);
    let unit = convert(&mut items, Author::User, &mut spans).unit;
    let span = unit
        .items
        .iter()
        .find(|item| item.name == Name::from(kernel))
        .map_or(Span::KERNEL, |item| item.span);
    let (sources, settings) = (
        [Source { unit, imports: Default::default() }],
        Settings { usize, wide_align: 8, debug_assertions: false },
    );
    let first = with_session(&sources, settings, None, |session| session.kernels(span))??
        .into_iter()
        .next();
    let mut module =
        first.ok_or_else(|| error("a generic kernel has to list its instances".to_owned()))?.module;
    locate(&mut module, &spans);
    Ok((module, options))
}
