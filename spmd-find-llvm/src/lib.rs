//! Tells the build scripts of spmd's packages which LLVM to link.
//!
//! The search is in this package's own build script, so it runs once and all of them agree.

use std::env;

/// What the search leaves, a line for each of cargo's instructions.
const FOR_LIBRARY: &str = include_str!(concat!(env!("OUT_DIR"), "/library.txt"));
const FOR_LINKER: &str = include_str!(concat!(env!("OUT_DIR"), "/linker.txt"));

/// For the package that calls LLVM. This sets `cfg(has_llvm)`, with a `cfg(llvm_back_end = "X86")`
/// for each back end, or else says why not in `env!("SPMD_NO_LLVM")`.
pub fn link() {
    println!("cargo::rustc-check-cfg=cfg(has_llvm)");
    println!("cargo::rustc-check-cfg=cfg(llvm_back_end, values(any()))");
    if is_for_this_machine() {
        print!("{FOR_LIBRARY}");
    } else {
        println!("cargo::rustc-env=SPMD_NO_LLVM=spmd's compiler was built for another machine");
    }
}

/// For each package whose macros, programs or tests hold that one, so that they load.
pub fn make_loadable() {
    if is_for_this_machine() {
        print!("{FOR_LINKER}");
    }
}

fn is_for_this_machine() -> bool {
    env::var_os("TARGET") == env::var_os("HOST")
}
