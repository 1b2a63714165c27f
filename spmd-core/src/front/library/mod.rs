//! The part of the standard library that kernels see, written in the kernel language.
//!
//! The files under `source/` are not compiled by rustc, and take some liberties that it would not
//! allow: an `impl` may be inherent for a whole class of types, references have no lifetimes, and
//! nothing is checked for moves or mutability. A generic body is checked for each set of
//! arguments, so it can do whatever its actual types can. All names share one scope; modules only
//! give `pub` items their paths. Members that the standard library lacks start with `__`.
//!
//! `cargo fmt` does not reach them. They are formatted by `rustfmt --config fn_single_line=true`.

mod extras;
mod missing;
mod stored;

use std::sync::OnceLock;

pub use extras::Extras;
pub use missing::{missing_member, unknown_item};
use rustc_hash::FxHashMap;

use super::ast::Unit;
use super::syntax::{Author, Spans, convert, item_header};
use crate::cache::Cache;
use crate::ir::Schedule;

/// What every kernel gets. The rest is in `extras`.
const SOURCES: &[&str] = &[
    include_str!("source/intrinsics.rs"),
    include_str!("source/traits.rs"),
    include_str!("source/tuple.rs"),
    include_str!("source/int.rs"),
    include_str!("source/float.rs"),
    include_str!("source/math/exact.rs"),
    include_str!("source/math/remainder.rs"),
    include_str!("source/math/reciprocal.rs"),
    include_str!("source/option.rs"),
    include_str!("source/range.rs"),
    include_str!("source/slice.rs"),
    include_str!("source/iter.rs"),
    include_str!("source/adaptors.rs"),
    include_str!("source/slice_iter.rs"),
    include_str!("source/sources.rs"),
    include_str!("source/slice_order.rs"),
    include_str!("source/atomic.rs"),
    include_str!("source/lanes.rs"),
];

/// The names that we take for the prelude's without looking for a marked item. They have to be in
/// `spmd_runtime::private::prelude`, against which rustc checks them.
#[rustfmt::skip]
const PRELUDE: [&str; 36] = [
    "spmd::foreach", "spmd::foreach_tiled", "spmd::Uniform", "spmd::Varying",
    "option::Option", "option::Option::Some", "option::Option::None",
    "result::Result", "result::Result::Ok", "result::Result::Err", "vec::Vec", "boxed::Box",
    "marker::Copy", "marker::Sized", "marker::Send", "marker::Sync", "clone::Clone", "default::Default",
    "cmp::PartialEq", "cmp::Eq", "cmp::PartialOrd", "cmp::Ord",
    "convert::From", "convert::Into", "convert::TryFrom", "convert::TryInto",
    "ops::Fn", "ops::FnMut", "ops::FnOnce", "ops::Drop", "mem::drop", "mem::size_of", "mem::align_of",
    "iter::Iterator", "iter::IntoIterator", "iter::ExactSizeIterator",
];

/// The methods of `Iterator` that take `&mut self` in Rust, and `self` here.
pub const SHORT_CIRCUITING: [&str; 7] =
    ["any", "all", "find", "find_map", "position", "try_fold", "try_for_each"];

/// The methods of a slice that a `Vec` has too, to the same effect.
pub const SHARED_WITH_VEC: [&str; 7] =
    ["len", "is_empty", "as_ptr", "as_mut_ptr", "as_slice", "as_mut_slice", "into_iter"];

pub fn prelude_path(name: &str) -> Option<&'static str> {
    PRELUDE
        .into_iter()
        .find(|path| path.strip_suffix(name).is_some_and(|start| start.ends_with("::")))
}

pub fn is_in_prelude(name: &str) -> bool {
    prelude_path(name).is_some()
}

/// How a `for` runs over the domain in one of the library's types, if that type says.
pub fn schedule_of(library_type: &str) -> Option<Schedule> {
    match library_type {
        "Foreach" => Some(Schedule::Gang),
        "ForeachTiled" => Some(Schedule::Tiled),
        "ForeachIndependent" => Some(Schedule::Independent),
        "Launch" => Some(Schedule::Tasks),
        _ => None,
    }
}

/// What errors call an iterator of ours that stands for several of Rust's.
pub fn public_name(library_type: &str) -> Option<&'static str> {
    match library_type {
        "Elements" => Some("Iter"),
        "Pieces" | "Ragged" => Some("Chunks"),
        "Owned" | "Optional" => Some("IntoIter"),
        _ => None,
    }
}

pub struct Library {
    pub unit: Unit,
    /// The path of each `pub` item, by its name.
    paths: FxHashMap<String, String>,
}

impl Library {
    /// Inside a macro, the first call has to be on the macro's own thread.
    pub fn load(cache: Option<&Cache>) -> &'static Library {
        static LIBRARY: OnceLock<Library> = OnceLock::new();
        LIBRARY.get_or_init(|| {
            let (unit, paths) = read_or_parse(cache, "library", SOURCES);
            Library { unit, paths: paths.into_iter().collect() }
        })
    }

    /// For use within a session, which has loaded it.
    pub fn get() -> &'static Library {
        Library::load(None)
    }

    /// The name of the item at a path.
    pub fn exported<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.rsplit("::")
            .next()
            .filter(|name| self.paths.get(*name).is_some_and(|known| known == path))
    }

    /// The types of Rust's that one of ours stands for, as text. `args` is that of its arguments.
    pub fn standard_types(&self, name: &str, args: &[String]) -> Vec<String> {
        let listed = |module: &str, names: &str, args: &str| {
            names.split(' ').map(|name| format!("::core::{module}::{name}<{args}>")).collect()
        };
        match (name, self.complete(name)) {
            ("Elements", _) => listed("slice", "Iter IterMut", "u8"),
            ("Pieces", _) => listed(
                "slice",
                "Windows ChunksExact ChunksExactMut RChunksExact RChunksExactMut",
                "u8",
            ),
            ("Ragged", _) => listed("slice", "Chunks ChunksMut RChunks RChunksMut", "u8"),
            ("Owned", _) => listed("array", "IntoIter", "u8, 1"),
            ("Optional", _) => listed("option", "IntoIter Iter IterMut", "u8"),
            ("FlatMap", _) => listed("iter", name, "::core::iter::Empty<u8>, [u8; 1], u8"),
            ("Atomic", _) => listed("sync::atomic", "AtomicUsize", ""),
            ("MemoryOrdering", _) => listed("sync::atomic", "Ordering", ""),
            ("f16" | "bf16", _) => vec![format!("::half::{name}")],
            // This argument meets the bounds of every adaptor.
            (_, Some(path)) if path.starts_with("iter::") => {
                listed("iter", name, &"::core::iter::Empty<[u8; 1]>,".repeat(args.len()))
            }
            (_, path) => Vec::from_iter(
                path.map(|path| format!("::spmd::__private::std::{path}<{}>", args.join(", "))),
            ),
        }
    }

    /// The whole path that ends in what the user wrote.
    pub fn complete(&self, written: &str) -> Option<&str> {
        let path = self.paths.get(written.rsplit("::").next()?)?;
        let is_public = !path.starts_with("intrinsics") && !path.contains("__private");
        path.strip_suffix(written)
            .is_some_and(|start| is_public && start.ends_with("::"))
            .then_some(path)
    }
}

/// The items, and the name and the path of each that is `pub`.
type Parsed = (Unit, Vec<(String, String)>);

fn read_or_parse(cache: Option<&Cache>, key: &str, sources: &[&str]) -> Parsed {
    cache.map_or_else(|| parse(sources), |cache| cache.get_or_make(key, || parse(sources)))
}

fn parse(sources: &[&str]) -> Parsed {
    let (mut items, mut paths) = (Vec::new(), Vec::new());
    for source in sources {
        let file = syn::parse_file(source).unwrap_or_else(|error| {
            panic!("the library parses: {error} at {:?}", error.span().start())
        });
        flatten(file.items, "", &mut items, &mut paths);
    }
    (convert(&mut items, Author::Library, &mut Spans::for_library()).unit, paths)
}

fn flatten(
    source: Vec<syn::Item>,
    prefix: &str,
    items: &mut Vec<syn::Item>,
    paths: &mut Vec<(String, String)>,
) {
    for item in source {
        if let syn::Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) = item {
            flatten(inner, &format!("{prefix}{ident}::"), items, paths);
            continue;
        }
        if let (Some(ident), Some(syn::Visibility::Public(_))) =
            (item_header(&item).0, super::syntax::visibility(&item))
        {
            paths.push((ident.to_string(), format!("{prefix}{ident}")));
        }
        items.push(item);
    }
}
