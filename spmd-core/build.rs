//! Links the LLVM that ships with the Rust toolchain, and sets `cfg(has_llvm)` if there is one.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The version that the bindings are for. Later ones keep its C interface.
const OLDEST_LLVM: u32 = 21;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_llvm)");
    println!("cargo::rerun-if-env-changed=SPMD_LLVM");
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SPMD_SOURCE_HASH={:016x}", hash_tree(Path::new("src")));
    if env::var_os("SPMD_LLVM").is_some_and(|choice| choice == "none") {
        return;
    }
    let Some(folder) = toolchain_libraries() else { return };
    let Some(library) = find_llvm(&folder) else { return };
    println!("cargo::rustc-cfg=has_llvm");
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=dylib:+verbatim={library}");
    // rustc has the library loaded already, but this package's tests have to find it.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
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

fn toolchain_libraries() -> Option<PathBuf> {
    let output = Command::new(env::var_os("RUSTC")?).args(["--print", "sysroot"]).output().ok()?;
    Some(Path::new(String::from_utf8(output.stdout).ok()?.trim_end()).join("lib"))
}

fn find_llvm(folder: &Path) -> Option<String> {
    let names =
        folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    names.filter(|name| major_version(name).is_some_and(|major| major >= OLDEST_LLVM)).max()
}

fn major_version(file_name: &str) -> Option<u32> {
    file_name.strip_prefix("libLLVM.so.")?.split('.').next()?.parse().ok()
}
