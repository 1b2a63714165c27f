//! The debug information in a kernel's library, and what a build says when spmd itself fails.

#![cfg(has_llvm)]

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs};

use gimli::{DW_AT_call_line, DW_AT_decl_line, Dwarf, EndianSlice, LittleEndian};
use object::read::archive::ArchiveFile;
use object::{File, Object, ObjectSection, SectionKind};
use spmd_core::front::compile_source_for;
use spmd_core::ir::parse;
use spmd_core::link::{Goal, Linkage, build};
use spmd_core::options::Platform;
use tempfile::TempDir;

const SOURCE: &str = "fn inner(table: &[f32], at: usize) -> f32 {
    table[at]
}
//gap
fn steps(n: u32) -> u32 {
    if n < 2 { 0 } else { 1 + steps(n / 2) }
}

#[spmd::kernel]
fn k(table: &[f32], keys: &[u32], out: &mut [f32]) {
    let outer = |key: u32| inner(table, key as usize) * 2.0;
    //gap
    for i in foreach(0..keys.len()) {
        out[i] = outer(steps(keys[i]));
    }
}";

/// Each with a target.
const WITH_DWARF: [(&str, &str); 8] = [
    ("x86_64-unknown-linux-gnu", "avx2"),
    ("i686-unknown-linux-gnu", "sse2"),
    ("x86_64-pc-windows-gnu", "sse2"),
    ("aarch64-unknown-linux-gnu", "neon"),
    ("aarch64-apple-darwin", "neon"),
    ("armv7-unknown-linux-gnueabihf", "neon"),
    ("riscv64gc-unknown-linux-gnu", "generic-4"),
    ("loongarch64-unknown-linux-gnu", "generic-4"),
];

/// A build with debug information, and a cache of its own.
struct Build {
    platform: Platform,
    folder: TempDir,
}

impl Build {
    fn new((triple, target): (&str, &str), debug: &str) -> Build {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let cfg = rustc.args(["--print=cfg", "--target", triple]).output().unwrap().stdout;
        let (cfg, folder) = (String::from_utf8(cfg).unwrap(), TempDir::new().unwrap());
        let platform = Platform::new(triple, &cfg, folder.path().to_str().unwrap(), target, debug);
        let source_folder = Some("/source".to_owned());
        Build { platform: Platform { source_folder, ..platform.unwrap() }, folder }
    }

    fn library(&self, source: &str) -> Vec<u8> {
        let (module, options) =
            compile_source_for(source, "k", self.platform.system.usize).unwrap();
        let linkage = build(module, &options, &self.platform, Goal::Build).unwrap();
        let Linkage::Library { name, .. } = linkage else { panic!("{linkage:?}") };
        let file = self.platform.system.machine.as_ref().unwrap().library_file(&name);
        fs::read(self.folder.path().join(file)).unwrap()
    }

    /// The size of each library in the cache.
    fn sizes(&self) -> Vec<u64> {
        let paths = self.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let libraries = paths.filter(|path| path.extension().is_some_and(|it| it == "a"));
        libraries.map(|path| path.metadata().unwrap().len()).collect()
    }
}

fn object(library: &[u8]) -> File<'_> {
    let member = ArchiveFile::parse(library).unwrap().members().next().unwrap().unwrap();
    File::parse(member.data(library).unwrap()).unwrap()
}

fn code(library: &[u8]) -> Vec<Vec<u8>> {
    let object = object(library);
    let sections = object.sections().filter(|section| section.kind() == SectionKind::Text);
    sections.map(|section| section.data().unwrap().to_vec()).collect()
}

/// The address and the line of each row, and the lines at which functions are defined or inlined.
fn lines(library: &[u8]) -> (Vec<(u64, u64)>, Vec<u64>) {
    let object = object(library);
    let dwarf = Dwarf::load(|id| {
        let data = object.section_by_name(id.name()).map_or(Ok(&[][..]), |it| it.data());
        data.map(|data| EndianSlice::new(data, LittleEndian))
    });
    let dwarf = dwarf.unwrap();
    let unit = dwarf.unit(dwarf.units().next().unwrap().unwrap()).unwrap();
    let (mut rows, mut functions) = (Vec::new(), Vec::new());
    let (mut program, mut entries) = (unit.line_program.clone().unwrap().rows(), unit.entries());
    while let Some((_, row)) = program.next_row().unwrap() {
        rows.push((row.address(), row.line().map_or(0, u64::from)));
    }
    while let Some(entry) = entries.next_dfs().unwrap() {
        let values = [DW_AT_decl_line, DW_AT_call_line].map(|it| entry.attr_value(it));
        functions.extend(values.iter().flatten().map(|value| value.udata_value().unwrap()));
    }
    (rows, functions)
}

#[test]
fn an_edit_that_only_moves_lines_is_not_compiled_and_has_the_lines_as_if_it_were() {
    let moved = format!("\n\n{}", SOURCE.replace("//gap", &"\n".repeat(70_000)));
    let moved = moved.replace("key", "longer_name").replace("    ", "  ");
    for system in WITH_DWARF {
        let (cached, exact) = (Build::new(system, ""), Build::new(system, "dump"));
        for source in [SOURCE, &moved] {
            assert_eq!(lines(&cached.library(source)), lines(&exact.library(source)), "{system:?}");
        }
        // A draft and two copies. What LLVM makes of the true lines has another size.
        assert_eq!(cached.sizes(), [cached.sizes()[0]; 3], "{system:?}");
        assert!(!exact.sizes().contains(&cached.sizes()[0]), "{system:?}");
    }
}

#[test]
fn the_lines_are_those_that_have_code() {
    let (rows, functions) = lines(&Build::new(WITH_DWARF[0], "").library(SOURCE));
    let rows: BTreeSet<_> = rows.into_iter().map(|(_, line)| line).collect();
    assert!(rows.is_superset(&[2, 6, 11, 13, 14].into()), "{rows:?}");
    assert!(rows.is_disjoint(&[3, 4, 7, 8, 9, 12, 15, 16].into()), "{rows:?}");
    assert!(BTreeSet::from_iter(functions).is_superset(&[1, 5, 10, 11, 14].into()));
}

#[test]
fn a_line_that_a_draft_has_no_room_for_is_compiled() {
    let source = SOURCE.replacen("//gap", &"\n".repeat(1 << 21), 1);
    let [cached, exact] =
        ["", "dump"].map(|debug| Build::new(WITH_DWARF[0], debug).library(&source));
    assert_eq!(lines(&cached), lines(&exact));
}

#[test]
fn the_bytes_do_not_depend_on_what_was_built_before() {
    let [fresh, used] = [(); 2].map(|()| Build::new(WITH_DWARF[0], ""));
    let moved = used.library(&format!("\n{SOURCE}"));
    assert!(used.library(SOURCE) == fresh.library(SOURCE) && fresh.library(SOURCE) != moved);
}

#[test]
fn the_machine_code_is_the_same_without() {
    for system in WITH_DWARF.into_iter().chain([("x86_64-pc-windows-msvc", "avx512icl")]) {
        let mut build = Build::new(system, "");
        let with = build.library(SOURCE);
        build.platform.source_folder = None;
        let without = build.library(SOURCE);
        let has_any =
            |library| object(library).sections().any(|it| it.name().unwrap().contains("debug"));
        assert_eq!([&with, &without].map(|library| has_any(library)), [true, false], "{system:?}");
        assert!(code(&with) == code(&without) && !code(&with).is_empty(), "{system:?}");
    }
}

/// The error for IR that no front end makes.
fn internal_error(body: &str) -> String {
    let text = format!(
        "module i64 @0 [%0 unique] fn @0 \"blur\" ^0 -> [] {{ (%0: ptr, %1: i64) {body} leave ^0 }}"
    );
    let Build { platform, folder: _kept } = Build::new(WITH_DWARF[0], "");
    let errors = build(parse(&text).unwrap(), &Default::default(), &platform, Goal::Build);
    errors.unwrap_err().remove(0).message
}

/// Validation is off, so each of these first shows in a later pass.
#[test]
fn an_internal_error_names_the_kernel_the_target_and_the_pass_that_began_it() {
    let too_soon = internal_error("%2: i64x4 = splat %1 store %0 %2");
    let start = "internal error in spmd while compiling `blur` for avx2: the IR is invalid after `vectorise`";
    assert!(too_soon.starts_with(start), "{too_soon}");

    let invalid = internal_error("%2: f32 = add %1 %1 store %0 %2");
    let start = "internal error in spmd while compiling `blur` for every target: the IR is invalid after `front_end`";
    assert!(invalid.starts_with(start), "{invalid}");
}
