//! `list`, `targets`, and how the other commands find their kernel.

use std::fs;

use object::{Object, ObjectSymbol};
use spmd_runtime::Target;

use crate::user::{User, assert_has, assert_lacks, items, manifest, target_folder};

/// A kernel of two lines, with `options` in its attribute.
fn kernel(name: &str, options: &str) -> String {
    format!(
        "#[spmd::kernel({options})]
        pub fn {name}(xs: &mut [f32]) {{ for x in spmd::prelude::foreach(xs) {{ *x *= 2.0; }} }}\n"
    )
}

const AVX2: &str = r#"targets = "avx2""#;

const LIBRARY: &str = r#"
#![deny(warnings)]

pub mod filters;

#[spmd::module]
pub mod image {
    use spmd::prelude::*;

    pub struct Gain(pub f32);

    impl Gain {
        #[spmd::kernel(targets = "avx2")]
        pub fn apply(&self, xs: &mut [f32]) {
            for x in foreach(xs) { *x *= self.0; }
        }
    }

    #[spmd::kernel(targets = "avx2", instantiate(T = [u8, f64]))]
    pub fn fill<T: Copy>(value: T, xs: &mut [T]) {
        for x in foreach(xs) { *x = value; }
    }
}
"#;

/// The binary `app`, which has an example and depends on the library `parts`.
fn workspace() -> User {
    let app = kernel("double", r#"targets = "sse4, avx2-i32x16""#)
        + "#[cfg(feature = \"extra\")]"
        + &kernel("extra", AVX2)
        + "use parts as _; fn main() { double(&mut [1.0]); }";
    let library =
        LIBRARY.to_owned() + &kernel("blur", AVX2) + &kernel("plain", r#"targets = "generic-1""#);
    User::new(&[
        (
            "Cargo.toml",
            &manifest("app", "parts.path = 'parts'\n[features]\nextra = []\n[workspace]\n"),
        ),
        ("src/main.rs", &app),
        ("examples/shown.rs", &(kernel("in_example", AVX2) + "fn main() {}")),
        ("parts/Cargo.toml", &manifest("parts", "")),
        ("parts/src/lib.rs", &library),
        ("parts/src/filters/mod.rs", &kernel("blur", AVX2)),
    ])
}

#[test]
fn list_follows_the_flags_of_cargo() {
    let user = workspace();
    let names = |flags: &str| -> Vec<String> {
        let kernels = user.json(&format!("list {flags}"));
        items(&kernels).iter().map(|kernel| kernel["kernel"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(names(""), ["app::double"]);
    assert_eq!(names("--all-targets -F extra"), ["shown::in_example", "app::double", "app::extra"]);
    let of_library = [
        "parts::filters::blur",
        "parts::image::Gain::apply",
        "parts::image::fill<f64>",
        "parts::image::fill<u8>",
        "parts::blur",
        "parts::plain",
    ];
    assert_eq!(names("-p parts"), of_library);

    let text = user.spmd("list --workspace");
    assert_has(
        &text,
        &["app::double  src/main.rs:2\n    avx2       16 lanes (2 x 8) ", " bytes\n    sse4 "],
    );
    assert_has(
        &text,
        &["parts/src/filters/mod.rs:2", "no vector code: its only target here is generic-1"],
    );
}

#[test]
fn list_measures_the_library_that_a_build_links() {
    let user = workspace();
    assert!(user.cargo("build").succeeded);
    let listed = user.json("list");
    let (library, program) =
        (listed[0]["library"].as_str().unwrap(), target_folder().join("debug/app"));
    let [library, program] =
        [library.as_ref(), program.as_path()].map(|path| fs::read(path).unwrap());

    // Each target's symbol holds the hash of all that its code depends on.
    let archive = object::read::archive::ArchiveFile::parse(&*library).unwrap();
    let symbols: Vec<_> =
        archive.symbols().unwrap().unwrap().map(|symbol| symbol.unwrap().name()).collect();
    let mut linked: Vec<u64> = {
        let program = object::File::parse(&*program).unwrap();
        let own =
            program.symbols().filter(|symbol| symbols.contains(&symbol.name_bytes().unwrap()));
        own.map(|symbol| symbol.size()).filter(|&size| size > 0).collect()
    };
    let mut sizes: Vec<_> =
        items(&listed[0]["targets"]).iter().map(|it| it["code_bytes"].as_u64().unwrap()).collect();
    linked.sort_unstable();
    sizes.sort_unstable();
    assert_eq!((linked.len(), &linked), (2, &sizes));
    assert_lacks(&user.cargo("build").stderr, &["Compiling"]);
}

#[test]
fn list_compiles_only_what_has_changed() {
    let user = workspace();
    let (first, again) = (user.spmd("list -p parts"), user.cargo("spmd list -p parts"));
    assert_eq!(again.stdout, first);
    assert_lacks(&again.stderr, &["Inspecting"]);

    user.write("parts/src/filters/mod.rs", &kernel("blur", r#"targets = "sse2""#));
    fs::remove_file(user.json("list")[0]["library"].as_str().unwrap()).unwrap();
    let changed = user.cargo("spmd list --workspace");
    assert_has(&changed.stdout, &["parts/src/filters/mod.rs:2\n    sse2 ", "app::double"]);
    assert_has(&changed.stderr, &["Inspecting blur", "Inspecting double"]);
    assert_lacks(&changed.stderr, &["Inspecting fill"]);
}

#[test]
fn a_kernel_is_named_by_as_much_of_its_path_as_tells_it_apart() {
    let user = workspace();
    let found = |name: &str| user.json(&format!("explain {name}"))["kernel"].clone();
    assert_eq!(found("filters::blur"), "parts::filters::blur");
    assert_eq!(found("crate::blur"), "parts::blur");
    assert_eq!(found("blur@mod.rs:2"), "parts::filters::blur");
    assert_eq!(found("Gain::apply"), "parts::image::Gain::apply");
    assert_eq!(found("fill<u8>"), "parts::image::fill<u8>");
    assert_has(
        &user.refusal("ir blur"),
        &["fits 2 kernels", "parts::filters::blur  parts/src/filters/mod.rs:2"],
    );
}

#[test]
fn a_mistake_gets_advice() {
    let user = workspace();
    let mistyped = user.refusal("explain doubel");
    assert_has(&mistyped, &["error: there is no kernel `doubel`", "app::double  src/main.rs:2"]);
    assert_lacks(&mistyped, &["parts::blur"]);
    assert_has(
        &user.refusal("asm in_example"),
        &["`--all-targets` also looks in examples", "to see a helper"],
    );
    assert_has(
        &user.refusal("llvm double --isa sse2"),
        &["not compiled for sse2, but for avx2, sse4"],
    );
    assert_has(&user.refusal("llvm double --isa avx3"), &["avx3", "avx2"]);
    assert_has(&user.refusal("asm plain"), &["`parts::plain` has no vector code"]);
    assert_has(
        &user.refusal("passes double --html no/such/folder.html"),
        &["cannot write no/such/folder.html"],
    );

    user.write(
        "src/main.rs",
        &(kernel("double", AVX2) + "fn main() { let unused = 1; missing(); }"),
    );
    assert_has(&user.refusal("list"), &["cannot find function `missing`", "`cargo check` failed"]);
}

#[test]
fn a_pipe_gets_progress_but_no_colour() {
    let user = workspace();
    let piped = user.cargo("spmd explain double");
    assert_has(&piped.stderr, &["Checking app", "Inspecting double"]);
    assert_lacks(&(piped.stdout + &piped.stderr), &["\x1b"]);
    let coloured = user.cargo("spmd explain double --color always --quiet");
    assert_has(&coloured.stdout, &["\x1b["]);
    assert_eq!(coloured.stderr, "");
    assert_has(&user.cargo("spmd list -vv").stderr, &["CARGO_PKG_NAME=app"]);
}

#[test]
fn targets_says_which_this_cpu_runs() {
    let table = User::new(&[]).spmd("targets");
    for target in Target::ALL {
        let row = table
            .lines()
            .find(|row| row.starts_with(&format!("{target} ")))
            .expect("each has a row");
        let runs = row.split_whitespace().nth(1) == Some("yes");
        assert_eq!(
            runs,
            Target::available().contains(target) || row.starts_with("generic"),
            "{row}"
        );
    }
}

#[test]
fn each_command_has_examples_in_its_help() {
    let user = User::new(&[]);
    assert_has(&user.spmd("--help"), &["Usage: cargo spmd", "Examples:\n  cargo spmd list"]);
    for command in ["list", "targets", "explain", "ir", "llvm", "asm", "passes", "header"] {
        assert_has(
            &user.spmd(&format!("{command} --help")),
            &["Example", &format!(":\n  cargo spmd {command}")],
        );
    }
}
