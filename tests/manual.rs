//! The manual's Rust blocks are all doctests, and whole as a reader sees them.

use std::fs;
use std::path::Path;

/// The lines of each block that rustdoc takes for Rust, with its opening fence first.
fn rust_blocks(page: &str) -> Vec<Vec<&str>> {
    let is_fence = |line: &&str| line.starts_with("```");
    let mut lines = page.lines().map(str::trim_start);
    let mut blocks = Vec::new();
    while let Some(fence) = lines.find(is_fence) {
        let block = [fence].into_iter().chain(lines.by_ref().take_while(|line| !is_fence(line)));
        blocks.push(block.collect::<Vec<_>>());
    }
    blocks.retain(|block| block[0] == "```" || block[0].starts_with("```rust"));
    blocks
}

#[test]
fn every_rust_block_is_a_doctest() {
    let doctests = include_str!("../src/manual.rs");
    let mut count = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if !name.ends_with(".md") {
            continue;
        }
        for block in rust_blocks(&fs::read_to_string(entry.path()).unwrap()) {
            assert!(doctests.contains(&format!("{name:?}")), "add {name} to src/manual.rs");
            assert!(!block[0].contains("ignore"), "{name} has a block that is not compiled");
            let hidden = block.iter().find(|line| line.starts_with("# "));
            assert_eq!(hidden, None, "{name} is read as Markdown, which hides no line");
            count += 1;
        }
    }
    assert!(count > 0, "no block was found");
}
