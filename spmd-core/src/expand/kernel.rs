//! The third step: compiling a kernel.

use std::sync::atomic::{AtomicBool, Ordering};

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Ident, LitBool, LitInt};

use super::attribute::each_kernel;
use super::bundle::{Bundle, Loaded, Record, group};
use super::export::Exported;
use super::inspect::{self, Request, Subject};
use super::memo::Expansion;
use super::report::{Reporter, is_plain, require_readable_hygiene};
use super::wrapper::{Declaration, Wrapper};
use super::{host, lints};
use crate::front::error::Errors;
use crate::front::lower::Kernel;
use crate::front::session::Settings;
use crate::front::syntax::{NodeKind, name_of, parse_options};
use crate::front::{locate, with_session};
use crate::link::{self, Linkage};
use crate::options::{KernelOptions, Platform};

pub fn expand(
    platform: &Platform,
    request: Option<&Request>,
    input: ParseStream<'_>,
) -> syn::Result<Expansion> {
    let (debug, position, name): (LitBool, LitInt, Ident) =
        (input.parse()?, input.parse()?, input.parse()?);
    let (arguments, bundle): (Vec<TokenTree>, Bundle) =
        (group(input)?.into_iter().collect(), input.parse()?);
    require_readable_hygiene(name.span())?;
    let no_kernel = || syn::Error::new(name.span(), "the kernel is not in its carrier");
    let mut loaded = Loaded::new(name.span());
    let mut root = loaded.add(bundle.records.first().ok_or_else(no_kernel)?.items.clone())?;
    loaded.link(&bundle.records)?;

    let mut kernels = Vec::new();
    each_kernel(&mut root.items, &mut |marked| {
        kernels.push((
            root.nodes.get(NodeKind::Signature, &*marked.signature),
            marked.options.clone(),
            Declaration::new(&marked),
            marked.generic_names(),
            marked.parent_name(),
            Exported::of(&marked),
        ));
    });
    let (span, options, declaration, generics, parent, exported) =
        kernels.into_iter().nth(position.base10_parse()?).ok_or_else(no_kernel)?;
    let (span, options) = (span.ok_or_else(no_kernel)?, parse_options(options)?);
    let instances = options.instances(&generics)?;

    let here = host::crate_name();
    let reporter = Reporter { spans: &loaded.spans, anchor: name.span() };
    let settings = Settings::new(&platform.system, debug.value);
    let refuse =
        |errors| Ok(Expansion::Passing(report(errors, &reporter, &loaded, &bundle.records)));
    let export = exported?.map(|exported| {
        let cache = Some(&platform.cache);
        let function = with_session(&loaded.sources, settings, cache, |it| it.c_function(span))??;
        let entry_point = exported.entry_point(&function, &declaration.types, &reporter);
        Ok((entry_point, exported.declaration(&function)))
    });
    let (entry_point, export) = match export.transpose() {
        Ok(export) => export.unzip(),
        Err(errors) => return refuse(errors),
    };
    let subject = Subject {
        function: &name_of(&name),
        parent,
        export,
        instances: &instances,
        span,
        options: &options.kernel,
        platform,
        spans: &loaded.spans,
        is_local: &|span| bundle.records[loaded.source_of(span)].crate_name == here,
    };
    if let Some(request) = request.filter(|request| request.can_skip(&subject)) {
        let (errors, dependence) = (request.serve(&subject, &[], &reporter), inspect::dependence());
        return Ok(Expansion::Passing(quote!(#errors #dependence)));
    }

    let compiled = with_session(&loaded.sources, settings, Some(&platform.cache), |session| {
        session.kernels(span)
    })
    .and_then(|kernels| {
        crate::front::signature::all(
            kernels?.into_iter().map(|kernel| build(kernel, &loaded, &options.kernel, platform)),
        )
    });
    let compiled = match compiled {
        Ok(compiled) => compiled,
        Err(errors) => return refuse(errors),
    };
    let is_foreign = |span| {
        let source = loaded.source_of(span);
        bundle.records[source].crate_name != here || source != 0 && !is_plain(name.span())
    };
    // Where there is no back end, nothing rests on the layouts.
    let always_checks_layouts =
        platform.system.machine.is_ok() && host::goal() == link::Goal::Check;
    let wrapper = Wrapper {
        declaration,
        arguments,
        reporter: &reporter,
        always_checks_layouts,
        is_foreign: &is_foreign,
    };
    let warning = compiled.iter().find_map(|(_, linkage)| {
        if let Linkage::Unavailable(text) = linkage {
            Some(warn_once(text, &reporter))
        } else {
            None
        }
    });
    let dispatch = wrapper.dispatch(&instances, &compiled);
    // The tool shows what is denied, and is most needed when something is.
    let findings = match request {
        Some(request) => request.serve(&subject, &compiled, &reporter),
        None => lints::judge(&compiled, &options.kernel, platform, &reporter),
    };
    let (is_lasting, dependence) =
        (warning.is_none() && findings.is_empty(), inspect::dependence());
    let tokens = quote!(#entry_point #warning #findings #dependence #dispatch);
    Ok(if is_lasting { Expansion::Lasting(tokens) } else { Expansion::Passing(tokens) })
}

/// The reason for scalar code is the same for every kernel of a crate, so only the first gives it.
fn warn_once(text: &str, reporter: &Reporter<'_>) -> TokenStream {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    if HAS_WARNED.swap(true, Ordering::Relaxed) {
        return TokenStream::new();
    }
    if host::hides_lints() {
        eprintln!("warning: in {}: {text}", host::crate_name());
    }
    reporter.warning(text)
}

fn build(
    mut kernel: Kernel,
    loaded: &Loaded,
    options: &KernelOptions,
    platform: &Platform,
) -> Result<(Kernel, Linkage), Errors> {
    locate(&mut kernel.module, &loaded.spans);
    let (module, goal) = (kernel.module.clone(), host::goal());
    let linkage = link::build(module, options, platform, goal)?;
    Ok((kernel, linkage))
}

fn report(
    mut errors: Errors,
    reporter: &Reporter<'_>,
    loaded: &Loaded,
    records: &[Record],
) -> TokenStream {
    if errors.refusals.is_empty() {
        // An error is never dropped in silence, even one that has lost its diagnostic.
        let fallback = crate::diagnostic::Diagnostic::new(
            crate::source::Span::KERNEL,
            "this kernel cannot be compiled",
        );
        errors.doubts.extend(errors.doubts.is_empty().then_some(fallback));
        return reporter.doubts(&errors.doubts, host::goal());
    }
    errors.refusals.retain(|error| !records[loaded.source_of(error.span)].has_reported);
    reporter.errors(&errors.refusals)
}
