//! Cuts a race's kernel out of its file, as the source of a crate of its own.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::races::Listing;

/// A module with the kernel of a race and the marked items that it uses, or `None` if a macro
/// writes the kernel.
pub fn module(listing: &Listing) -> Result<Option<String>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let file = fs::read_to_string(folder.join("races").join(listing.file).with_extension("rs"))?;
    let Some(mut items) = kernel_items(&file) else { return Ok(None) };
    if items.contains("crate::geometry") {
        let geometry = fs::read_to_string(folder.join("geometry.rs"))?;
        items += &format!("mod geometry {{\n{geometry}}}\n");
    }
    let items = items.replace("crate::geometry", &format!("crate::{}::geometry", listing.file));
    Ok(Some(format!("pub mod {} {{\nuse spmd::prelude::*;\n{items}}}\n", listing.file)))
}

/// The same code with no kernel, which is what rustc alone would have to compile.
pub fn unmarked(source: &str) -> String {
    let kept = source.lines().filter(|line| !line.trim_start().starts_with("#[spmd::"));
    kept.flat_map(|line| [line, "\n"]).collect()
}

/// The files are formatted, so an item starts at the margin, and ends there or on its first line.
fn kernel_items(file: &str) -> Option<String> {
    let (mut kept, mut item, mut has_kernel) = (String::new(), String::new(), false);
    for line in file.lines() {
        item.extend([line, "\n"]);
        if line.starts_with([' ', '/']) || !line.ends_with([';', '}']) {
            continue;
        }
        let has_line = |start: &str| item.lines().any(|line| line.starts_with(start));
        let is_helper = has_line("#[spmd::") && !has_line("#[spmd::kernel");
        let is_import =
            ["use self::", "use crate::geometry", "use std::"].into_iter().any(has_line);
        if has_line("#[forms]") {
            has_kernel = true;
            kept += &item.replace("#[forms]\n", "").replace("\nfn ", "\npub fn ");
        } else if is_helper || is_import {
            kept.extend(
                item.lines().filter(|line| !line.starts_with("//!")).flat_map(|line| [line, "\n"]),
            );
        }
        item.clear();
    }
    has_kernel.then_some(kept)
}

#[test]
fn only_the_raced_kernel_and_its_helpers_are_kept() {
    let helper = "#[spmd::function]\nfn helper() {\n    a();\n}\n";
    let file = format!(
        "use super::prelude::*;\n{helper}#[forms]\n#[spmd::kernel]\nfn raced() {{\n}}\n\
         #[spmd::kernel]\nfn other() {{\n}}\nfn race() {{\n    b();\n}}\n"
    );
    let kept = kernel_items(&file).unwrap();
    assert_eq!(kept, format!("{helper}#[spmd::kernel]\npub fn raced() {{\n}}\n"));
    assert_eq!(unmarked(&kept), "fn helper() {\n    a();\n}\npub fn raced() {\n}\n");
    assert_eq!(kernel_items(helper), None);
}
