//! The second step: a unit's carrier, and the checks on it.

use proc_macro2::Span;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Ident, LitBool};

use super::bundle::{Bundle, Loaded, Record, group, many};
use super::facts::Facts;
use super::gather::{carrier, exports, forwarding_carrier, item_carrier};
use super::members::Members;
use super::memo::Expansion;
use super::report::{Reporter, plain_token};
use super::{Attribute, check, host};
use crate::front::session::Settings;
use crate::front::syntax::name_of;
use crate::front::with_session;
use crate::options::Platform;

pub fn expand(platform: &Platform, input: ParseStream<'_>) -> syn::Result<Expansion> {
    let (kind, id, exported): (Ident, Ident, LitBool) =
        (input.parse()?, input.parse()?, input.parse()?);
    let (items, bundles): (_, Vec<Bundle>) = (group(input)?, many(input)?);
    let mut loaded = Loaded::new(Span::call_site());
    let root = loaded.add(items.clone())?;
    let names: Vec<_> = exports(&root.items).into_iter().map(|(name, _)| name).collect();

    let imports = root
        .externals
        .imports
        .iter()
        .zip(&bundles)
        .filter_map(|((written, _), bundle)| bundle.import(written));
    let sole_item = names.first().map_or_default(|name| name_of(name).to_string());
    let own = Record {
        id: id.to_string(),
        crate_name: host::crate_name(),
        sole_item,
        has_reported: false,
        imports: imports.collect(),
        items,
    };
    let mut records = vec![own];
    for record in bundles.into_iter().flat_map(|bundle| bundle.records) {
        if records.iter().all(|known| known.id != record.id) {
            records.push(record);
        }
    }
    loaded.link(&records)?;

    let settings = Settings::new(&platform.system, false);
    let facts = with_session(&loaded.sources, settings, Some(&platform.cache), Facts::gather);
    let (facts, mut errors) = facts
        .map_or_else(|errors| (Facts::default(), errors.refusals), |facts| (facts, Vec::new()));
    // A module may hold code that no kernel uses, and a kernel reports its errors when it is compiled.
    if kind == "Function" {
        errors.extend(
            facts.errors.refusals.iter().filter(|error| loaded.source_of(error.span) == 0).cloned(),
        );
    }
    records[0].has_reported = !errors.is_empty();
    let anchor = plain_token(records[0].items.clone()).unwrap_or(Span::call_site());
    let reporter = Reporter { spans: &loaded.spans, anchor };
    let errors = reporter.errors(&errors);

    let own = carrier(&id, exported.value, &Bundle::template(&records));
    let forwarding =
        names.iter().enumerate().filter(|_| kind == "Module").map(|(position, name)| {
            forwarding_carrier(&item_carrier(&id, Attribute::Module, position), &id, &name_of(name))
        });
    let checks =
        check::checks(root, &Members { records: &records, facts: &facts, reporter: &reporter });
    let tokens = quote!(#own #(#forwarding)* #errors #checks);
    Ok(if errors.is_empty() { Expansion::Lasting(tokens) } else { Expansion::Passing(tokens) })
}
