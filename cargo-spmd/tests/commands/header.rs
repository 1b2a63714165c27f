//! `header`, and programs in C and C++ that call kernels through it.

use std::path::{Path, PathBuf};
use std::process::Command;

use spmd_runtime::Target;

use crate::user::{User, assert_has, assert_lacks, manifest, run, target_folder};

fn user() -> User {
    User::new(&[
        ("Cargo.toml", &manifest("kernels", "[lib]\ncrate-type = ['staticlib', 'cdylib']")),
        ("src/lib.rs", include_str!("c/kernels.rs")),
        ("main.c", include_str!("c/main.c")),
    ])
}

/// Compiles `main.c` as strictly as the compiler can, and links it with one of the crate's libraries.
fn program(user: &User, standard: &str, library: &str) -> PathBuf {
    const TRIPLE: &str = "x86_64-unknown-linux-gnu";
    let (is_cpp, folder) = (standard.contains("++"), user.folder.path());
    let mut build = cc::Build::new();
    build.host(TRIPLE).target(TRIPLE).opt_level(2).cargo_metadata(false).out_dir(folder);
    build
        .cpp(is_cpp)
        .std(standard)
        .flag("-pedantic")
        .extra_warnings(true)
        .warnings_into_errors(true);
    let mut compiler = build.get_compiler().to_command();
    compiler.current_dir(folder).args([
        "-x",
        if is_cpp { "c++" } else { "c" },
        "main.c",
        "-x",
        "none",
    ]);
    compiler.arg(target_folder().join("debug").join(library)).args(["-lm", "-ldl", "-pthread"]);
    let output = run(compiler.args(["-o", "main"]));
    assert!(output.succeeded, "{}", output.stderr);
    folder.join("main")
}

fn outcome(program: &Path, target: &str) -> (bool, String, String) {
    let output = run(Command::new(program).env("SPMD_TARGET", target).env("RUST_BACKTRACE", "0"));
    (output.succeeded, output.stdout, output.stderr)
}

#[test]
fn c_and_cpp_call_kernels_on_every_target() {
    let user = user();
    assert_eq!(user.spmd("header --output kernels.h"), "");
    let built = user.cargo("build --quiet");
    assert!(built.succeeded && built.stderr.is_empty(), "{}", built.stderr);
    for (standard, library) in [("c11", "libkernels.a"), ("c++11", "libkernels.so")] {
        let program = program(&user, standard, library);
        for target in Target::available() {
            let (succeeded, stdout, stderr) = outcome(&program, target.name());
            assert_eq!(
                (succeeded, &*stdout),
                (true, "no panic, and one"),
                "{standard} on {target}"
            );
            assert_has(&stderr, &["src/lib.rs:", "the len is 0 but the index is 5"]);
        }
    }

    let built = user.cargo("build --config profile.dev.panic='abort'");
    assert!(built.succeeded, "{}", built.stderr);
    let (succeeded, stdout, stderr) = outcome(&program(&user, "c11", "libkernels.a"), "");
    assert_eq!((succeeded, &*stdout), (false, "no panic"));
    assert_has(&stderr, &["the len is 0 but the index is 5"]);
}

#[test]
fn the_header_has_the_documentation_and_is_only_written_when_it_changes() {
    let user = user();
    let header = user.spmd("header");
    let documented = "/**\n * Looks each key up.\n *\n * Nothing here ends the comment";
    let mix = "kernels_Pair_i8 result,\n    const kernels_Block *block,\n    const kernels_Block *xs,\n    \
               size_t xs_len_,\n    uint16_t *xs_len,\n    double result_[2]);";
    assert_has(&header, &[documented, mix, "spmd_status do_nothing(void);"]);
    assert_lacks(&header, &["not_exported", "Mass"]);

    user.write("kernels.h", &header);
    let modified = || user.folder.path().join("kernels.h").metadata().unwrap().modified().unwrap();
    let before = modified();
    user.spmd("header -o kernels.h");
    assert_eq!(modified(), before);
}

#[test]
fn no_exports_and_structs_of_one_name_are_errors() {
    let user = User::with_library("#[spmd::kernel] pub fn plain() {}");
    assert_has(&user.refusal("header"), &["no kernel is exported", "#[spmd::kernel(export)]"]);

    let module = |name, ty| {
        format!(
            "#[spmd::module] mod {name} {{
                #[repr(C)] struct Point({ty});
                #[spmd::kernel(export)] fn {name}(_: Point) {{}}
            }}"
        )
    };
    user.write("src/lib.rs", &(module("a", "f32") + &module("b", "f64")));
    assert_has(&user.refusal("header"), &["`demo::a::a` and `demo::b::b`", "`demo_Point`"]);
}
