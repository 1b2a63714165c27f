//! Links LLVM, if there is one, and gives the compiler a hash of its own source.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// The compiler reads the runtime's table of targets. Outside a checkout, that has a fixed version.
const SOURCES: [&str; 2] = ["src", "../spmd-runtime/src"];

fn main() {
    let mut hash = 0;
    for folder in SOURCES.map(Path::new).into_iter().filter(|folder| folder.exists()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        hash ^= hash_tree(folder);
    }
    println!("cargo::rustc-env=SPMD_SOURCE_HASH={hash:016x}");
    spmd_find_llvm::link();
    spmd_find_llvm::make_loadable();
}

/// Tells builds of the compiler apart where its version does not, as with a git dependency.
fn hash_tree(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    match path.read_dir() {
        Ok(entries) => entries
            .flatten()
            .map(|entry| hash_tree(&entry.path()))
            .fold(0, u64::wrapping_add)
            .hash(&mut hasher),
        Err(_) => std::fs::read(path).ok().hash(&mut hasher),
    }
    hasher.finish()
}
