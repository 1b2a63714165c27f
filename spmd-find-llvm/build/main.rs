//! Looks for LLVM: in the Rust toolchain, and then among those that are installed.

mod library;
mod places;
mod probe;
mod search;

use std::path::{Path, PathBuf};
use std::{env, fs};

use probe::Probe;
use search::{Found, OLDEST};

fn main() {
    println!("cargo::rerun-if-env-changed=SPMD_LLVM");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let (for_library, for_linker) = match find(&Probe::from_cargo(&folder)) {
        Ok(found) => {
            // A system's LLVM may be upgraded or removed.
            println!("cargo::rerun-if-changed={}", found.library.path.display());
            instructions(&found)
        }
        Err(reason) => (vec![format!("rustc-env=SPMD_NO_LLVM={reason}")], Vec::new()),
    };
    for (file, lines) in [("library.txt", for_library), ("linker.txt", for_linker)] {
        let text: String = lines.iter().map(|line| format!("cargo::{line}\n")).collect();
        fs::write(folder.join(file), text).expect("OUT_DIR is writable");
    }
}

/// The error is for the user, and ends in what to do.
fn find(probe: &Probe) -> Result<Found, String> {
    match env::var_os("SPMD_LLVM").filter(|choice| !choice.is_empty()) {
        Some(choice) if choice == "none" => {
            Err("SPMD_LLVM=none turns the back end off. Unset that variable".to_owned())
        }
        Some(choice) => search::first_usable(places::named(Path::new(&choice)), probe).map_err(|faults| {
            format!(
                "spmd needs LLVM {OLDEST} or later, and SPMD_LLVM={} names none{faults}. Set that to the \
                 absolute path of a shared LLVM library or of its folder, or unset it",
                choice.display()
            )
        }),
        None => {
            let own = probe.sysroot().map(|sysroot| library::all_in(&[sysroot.join("lib")]));
            let installed = std::iter::once_with(places::installed).flatten();
            search::first_usable(own.into_iter().flatten().chain(installed), probe).map_err(|faults| {
                format!(
                    "spmd needs LLVM {OLDEST} or later, and found none in the Rust toolchain or \
                     installed{faults}. {}, and then run `cargo clean`, or set SPMD_LLVM to its folder",
                    places::HOW_TO_INSTALL
                )
            })
        }
    }
}

fn instructions(Found { library, back_ends }: &Found) -> (Vec<String>, Vec<String>) {
    let mut for_library = vec![
        "rustc-cfg=has_llvm".to_owned(),
        format!("rustc-link-search={}", library.search_path()),
        format!("rustc-link-lib={}", library.link_name()),
    ];
    for_library.extend(back_ends.iter().map(|name| format!("rustc-cfg=llvm_back_end={name:?}")));
    // The bindings name functions that we never call and no LLVM has, which the linker has to let pass.
    let lenience = if cfg!(windows) {
        "/FORCE:UNRESOLVED"
    } else if cfg!(target_vendor = "apple") {
        "-Wl,-dead_strip"
    } else {
        "-Wl,--gc-sections"
    };
    let arguments = library.loading_arguments().into_iter().chain([lenience.to_owned()]);
    (for_library, arguments.map(|argument| format!("rustc-link-arg={argument}")).collect())
}
