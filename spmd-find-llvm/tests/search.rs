//! The build script's search, over small libraries that stand in for LLVM.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(dead_code, reason = "the build script uses the rest")]

#[path = "../build/library.rs"]
mod library;
#[path = "../build/places.rs"]
mod places;
#[path = "../build/probe.rs"]
mod probe;
#[path = "../build/search.rs"]
mod search;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use search::{Found, common_functions, functions_of};
use tempfile::TempDir;

fn folder() -> TempDir {
    TempDir::with_prefix("spmd, größe ").unwrap()
}

fn make_stand_in(path: &Path, version: u32, functions: &[String]) {
    let folder = path.parent().unwrap();
    let others: String = functions.iter().map(|name| format!("void {name}(void) {{}}\n")).collect();
    let source =
        format!("void LLVMGetVersion(unsigned *major) {{ *major = {version}; }}\n{others}");
    fs::write(folder.join("llvm.c"), source).unwrap();
    // As in a real one, this keeps its functions apart from those of the LLVM inside rustc.
    fs::write(folder.join("versions"), "STAND_IN { global: *; };").unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "llvm.c", "-Wl,--version-script=versions", "-o"]).arg(path);
    assert!(cc.current_dir(folder).status().unwrap().success());
}

fn make_junk(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, [7; 5000]).unwrap();
}

fn search(path: &Path) -> Result<Found, String> {
    let scratch = folder();
    search::first_usable(places::named(path), &probe::Probe::from_cargo(scratch.path()))
}

#[test]
fn a_library_that_will_not_do_is_named_with_its_fault() {
    let folder = folder();
    let at = |name: &str| folder.path().join(name);
    assert_eq!(search(folder.path()).unwrap_err(), "");

    let but_one: Vec<_> =
        common_functions().into_iter().filter(|name| name != "LLVMBuildFreeze").collect();
    make_junk(&at("libLLVM-14.so.1"));
    make_junk(&at("libLLVM.so.23.1"));
    make_stand_in(&at("libLLVM.so"), 20, &[]);
    make_stand_in(&at("libLLVM.so.30.1"), 30, &but_one);
    let faults = search(folder.path()).unwrap_err();
    for fault in [
        "libLLVM-14.so.1 is LLVM 14, which is too old",
        "libLLVM.so is LLVM 20, which is too old",
        "libLLVM.so.23.1 cannot be loaded: ",
        "libLLVM.so.30.1 lacks the function LLVMBuildFreeze",
    ] {
        assert!(faults.contains(fault) && !faults.contains('\n'), "{faults}");
    }
}

#[test]
fn the_search_goes_past_a_fault_to_a_library_with_only_some_back_ends() {
    let folder = folder();
    let good = folder.path().canonicalize().unwrap().join("lib/libLLVM.so.21.1");
    make_junk(&good.with_file_name("libLLVM.so.22.1"));
    make_stand_in(
        &good,
        21,
        &[common_functions(), functions_of("X86"), functions_of("ARM")].concat(),
    );
    let found = search(folder.path()).unwrap();
    assert_eq!((found.library.path, found.back_ends), (good, vec!["X86", "ARM"]));
}

#[test]
fn installed_libraries_are_each_listed_once_with_the_best_first() {
    let folder = folder();
    let at = |path: &str| folder.path().canonicalize().unwrap().join(path);
    let expected = [
        "usr/lib/llvm-23/lib/libLLVM.so.23.1",
        "conda/lib/libLLVM.so.22.1",
        "elsewhere/lib64/libLLVM.so.24.1",
        "brew/opt/llvm@21/lib/libLLVM.dylib",
        "usr/lib/libLLVM-14.so.1",
    ];
    let others = ["usr/lib/libLLVMCore.so.22", "usr/lib/libLLVM-22.a", "elsewhere/bin/llvm-config"];
    expected.iter().chain(&others).for_each(|path| make_junk(&at(path)));
    fs::create_dir(at("conda/bin")).unwrap();
    symlink(at(others[2]), at("conda/bin/llvm-config-24")).unwrap();
    symlink(at(expected[0]), at("usr/lib/libLLVM-23.so")).unwrap();
    fs::write(at("usr/lib/libLLVM.so"), "INPUT(libLLVM-14.so.1)").unwrap();

    let found = places::installed_in(&[at("conda/bin")], &[at("usr/lib"), at("brew/opt")]);
    let paths: Vec<PathBuf> = found.into_iter().map(|library| library.path).collect();
    assert_eq!(paths, expected.map(at));
}
