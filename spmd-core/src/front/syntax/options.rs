//! The options of `#[spmd::kernel(..)]`.

use proc_macro2::{Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::{LitInt, LitStr, Token};

use crate::ir::FloatMode;
use crate::options::{KernelOptions, Level, Width, parse_targets};

/// Each instance is compiled for every target, so a product of lists soon takes minutes.
const MAX_KERNEL_INSTANCES: usize = 64;

#[derive(Default)]
pub struct Options {
    pub kernel: KernelOptions,
    pub float: FloatMode,
    /// Each generic parameter with the arguments to compile it for.
    pub instantiate: Vec<(syn::Ident, Vec<syn::GenericArgument>)>,
    pub export: Option<Export>,
}

/// `export`, or `export = "name"`.
pub struct Export {
    pub span: Span,
    pub name: Option<LitStr>,
}

impl Options {
    /// Every way to choose one argument for each of the parameters.
    pub fn instances(&self, params: &[syn::Ident]) -> syn::Result<Vec<Vec<syn::GenericArgument>>> {
        if let Some((unknown, _)) = self.instantiate.iter().find(|(name, _)| !params.contains(name))
        {
            let message = format!("the kernel has no generic parameter `{unknown}`");
            return Err(syn::Error::new(unknown.span(), message));
        }
        params.iter().try_fold(vec![Vec::new()], |instances, param| {
            let listed =
                self.instantiate.iter().find(|(name, list)| name == param && !list.is_empty());
            let Some((_, choices)) = listed else {
                let message = format!(
                    "a generic kernel has to list its instances\n\
                     help: write `#[spmd::kernel(instantiate({param} = [..]))]`"
                );
                return Err(syn::Error::new(param.span(), message));
            };
            if instances.len() * choices.len() > MAX_KERNEL_INSTANCES {
                let message = format!("a kernel can have at most {MAX_KERNEL_INSTANCES} instances");
                return Err(syn::Error::new(param.span(), message));
            }
            let extended = instances.iter().flat_map(|instance: &Vec<_>| {
                choices
                    .iter()
                    .map(move |choice| [&instance[..], std::slice::from_ref(choice)].concat())
            });
            Ok(extended.collect())
        })
    }

    fn option(&mut self, meta: &ParseNestedMeta<'_>, name: &str) -> syn::Result<()> {
        match name {
            "targets" => {
                let list: LitStr = meta.value()?.parse()?;
                let targets = parse_targets(&list.value());
                self.kernel.targets =
                    Some(targets.map_err(|problem| syn::Error::new(list.span(), problem))?);
            }
            "width" => {
                let lanes: LitInt = meta.value()?.parse()?;
                let width = Width::new(lanes.base10_parse().unwrap_or(0));
                self.kernel.width =
                    Some(width.map_err(|problem| syn::Error::new(lanes.span(), problem))?);
            }
            "float" => {
                let mode: LitStr = meta.value()?.parse()?;
                let problem = r#"the float modes are "strict", "contract" and "fast""#;
                self.float = FloatMode::from_name(&mode.value())
                    .ok_or_else(|| syn::Error::new(mode.span(), problem))?;
            }
            "instantiate" => meta.parse_nested_meta(|param| {
                let (list, value);
                value = param.value()?;
                syn::bracketed!(list in value);
                let choices = list.parse_terminated(syn::GenericArgument::parse, Token![,])?;
                self.instantiate
                    .push((param.path.require_ident()?.clone(), choices.into_iter().collect()));
                Ok(())
            })?,
            "allow" | "deny" => meta.parse_nested_meta(|lint| {
                let level = if name == "deny" { Level::Deny } else { Level::Allow };
                let outcome =
                    self.kernel.levels.set(&lint.path.require_ident()?.to_string(), level);
                outcome.map_err(|problem| lint.error(problem))
            })?,
            "export" => {
                let name = meta.input.peek(Token![=]).then(|| meta.value()?.parse()).transpose()?;
                self.export = Some(Export { span: meta.path.require_ident()?.span(), name });
            }
            _ => {
                return Err(meta.error(
                    "unknown option; the options are `targets`, `width`, `float`, `instantiate`, `export`, `allow` and `deny`",
                ));
            }
        }
        Ok(())
    }
}

pub fn parse_options(tokens: TokenStream) -> syn::Result<Options> {
    let (mut options, mut seen) = (Options::default(), Vec::new());
    let parser = syn::meta::parser(|meta| {
        let name = meta.path.require_ident()?.to_string();
        if seen.contains(&name) {
            return Err(meta.error(format!("the option `{name}` is given twice")));
        }
        options.option(&meta, &name)?;
        seen.push(name);
        Ok(())
    });
    parser.parse2(tokens)?;
    Ok(options)
}
