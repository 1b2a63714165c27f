//! Finds the modules that a kernel is in, which a macro is not told.
//!
//! It goes by the names of files, and by the `mod` blocks in them. So a module with `#[path]` gets
//! its file's name, and one that a macro makes gets none.

use std::collections::HashMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use syn::ext::IdentExt;
use syn::visit::{self, Visit};

use crate::record::Record;

#[derive(Default)]
pub struct Modules {
    /// Those of each file, with outer ones first.
    blocks: HashMap<PathBuf, Blocks>,
}

/// Each `mod` block, with the line and column of its two braces.
#[derive(Default)]
struct Blocks(Vec<(String, RangeInclusive<(usize, usize)>)>);

impl Modules {
    pub fn around(&mut self, record: &Record) -> Vec<String> {
        let (file, root) =
            (record.folder.join(&record.span.file), record.folder.join(&record.root));
        let mut modules = of_file(&file, &root);
        let Blocks(blocks) = self.blocks.entry(file).or_insert_with_key(|file| Blocks::of(file));
        let place = (record.span.line, record.span.column - 1);
        let around = blocks.iter().filter(|(_, braces)| braces.contains(&place));
        modules.extend(around.map(|(name, _)| name.clone()));
        modules
    }
}

fn of_file(file: &Path, root: &Path) -> Vec<String> {
    let inside = root.parent().and_then(|folder| file.strip_prefix(folder).ok());
    let path = inside.filter(|_| file != root).unwrap_or(Path::new("")).with_extension("");
    let names = path.components().filter_map(|part| match part {
        Component::Normal(name) if name != "mod" => Some(name.to_string_lossy().into_owned()),
        _ => None,
    });
    names.collect()
}

impl Blocks {
    fn of(file: &Path) -> Blocks {
        let mut blocks = Blocks::default();
        if let Some(syntax) =
            fs::read_to_string(file).ok().and_then(|text| syn::parse_file(&text).ok())
        {
            blocks.visit_file(&syntax);
        }
        blocks
    }
}

impl Visit<'_> for Blocks {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if let Some((braces, _)) = &module.content {
            let [open, close] =
                [braces.span.open(), braces.span.close()].map(|brace| brace.start());
            let range = (open.line, open.column)..=(close.line, close.column);
            self.0.push((module.ident.unraw().to_string(), range));
        }
        visit::visit_item_mod(self, module);
    }
}
