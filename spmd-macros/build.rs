//! Lets rustc load these macros, wherever their LLVM is.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    spmd_find_llvm::make_loadable();
}
