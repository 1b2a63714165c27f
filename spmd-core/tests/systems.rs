//! What each platform gets: which targets, and what kind of object. rustc describes a platform
//! without having its standard library, so this needs no cross tools.

#![cfg(has_llvm)]

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs};

use object::read::archive::ArchiveFile;
use object::{Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol};
use spmd_core::diagnostic::Diagnostic;
use spmd_core::front::compile_source_for;
use spmd_core::link::{self, Goal, Linkage};
use spmd_core::options::{Platform, Target, TargetChoice, parse_targets};
use spmd_core::system::{Format, Lack, System};
use tempfile::TempDir;

const SCALE: &str = "fn k(xs: &mut [f32]) { for x in foreach(xs) { *x *= 3.0; } }";
const LANE_AWARE: &str = "fn k(out: &mut [usize; 32]) { out[lane_index()] = 1; }";

/// It has a frame of many pages, and may panic.
const LARGE: &str = "fn k(at: &[u32], out: &mut [u32]) {
    let mut counts = [0u32; 20_000];
    for &at in at { counts[at as usize] += 1; }
    for i in foreach(0..out.len()) { out[i] = counts[i]; }
}";

fn rustc(arguments: &[&str]) -> Option<String> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let output = Command::new(rustc).args(arguments).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

struct Build {
    folder: TempDir,
    platform: Platform,
}

impl Build {
    /// After the triple come flags for rustc, and words for the `cfg`.
    fn new(settings: &str) -> Build {
        let (flags, words): (Vec<_>, Vec<_>) =
            settings.split(' ').partition(|word| word.starts_with("-C"));
        let cfg = rustc(&[&["--print=cfg", "--target", words[0]], &flags[..]].concat()).unwrap();
        Build::with_cfg(words[0], &(cfg + &words[1..].join(" ")))
    }

    fn with_cfg(triple: &str, cfg: &str) -> Build {
        let folder = TempDir::new().unwrap();
        let platform = Platform::new(triple, cfg, folder.path().to_str().unwrap(), "", "dump");
        Build { platform: platform.unwrap(), folder }
    }

    fn link(&self, options: &str, source: &str, goal: Goal) -> Result<Linkage, Vec<Diagnostic>> {
        let source = format!("#[spmd::kernel({options})] {source}");
        let (module, options) = compile_source_for(&source, "k", self.platform.system.usize)?;
        link::build(module, &options, &self.platform, goal)
    }

    fn targets(&self, options: &str, source: &str) -> String {
        match self.link(options, source, Goal::Check).unwrap() {
            Linkage::Library { entries, .. } => {
                entries.iter().rev().map(|entry| entry.target.name()).collect::<Vec<_>>().join(" ")
            }
            Linkage::Scalar => "scalar".to_owned(),
            Linkage::Unavailable(_) => "warning".to_owned(),
            Linkage::Panic(_) => "panic".to_owned(),
        }
    }

    /// The symbol and the object of a kernel for one target of the platform.
    fn object(&self, source: &str) -> (String, Vec<u8>) {
        let options = r#"targets = "generic-4, sse2, neon, simd128""#;
        let Ok(Linkage::Library { name, entries, .. }) = self.link(options, source, Goal::Build)
        else {
            panic!("there is no library for {:?}", self.platform.system)
        };
        let file = self.platform.system.machine.as_ref().unwrap().library_file(&name);
        let bytes = fs::read(self.folder.path().join(file)).unwrap();
        let members = ArchiveFile::parse(&*bytes).unwrap().members().map(Result::unwrap);
        let is_best = |name: &[u8]| name.starts_with(entries[0].target.name().as_bytes());
        let member = { members }.find(|member| is_best(member.name())).unwrap();
        (entries[0].symbol.clone(), member.data(&*bytes).unwrap().to_vec())
    }

    /// With single spaces between its words.
    fn assembly(&self, source: &str) -> String {
        self.object(source);
        let folders = fs::read_dir(self.folder.path().join("dump")).unwrap();
        let files = folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap());
        let files = files.map(|file| file.unwrap().path());
        let texts = files.filter(|file| file.extension().unwrap() == "s");
        let text: String = texts.map(|file| fs::read_to_string(file).unwrap()).collect();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn the_default_targets_of_each_platform() {
    const X86: &str = "sse2 sse4 avx2 avx512skx avx512icl";
    let cases = [
        ("x86_64-unknown-linux-gnu", X86),
        ("x86_64-pc-windows-msvc", X86),
        ("i686-unknown-linux-gnu", X86),
        ("x86_64-apple-darwin", X86),
        ("aarch64-unknown-linux-gnu", "neon neon-dot"),
        ("aarch64-apple-ios", "neon neon-dot"),
        ("aarch64-apple-darwin", "neon-dot"),
        ("armv7-unknown-linux-gnueabihf", "neon"),
        ("armv7-linux-androideabi", "neon"),
        ("wasm32-unknown-unknown", "simd128"),
        ("wasm32-wasip1", "simd128"),
        ("powerpc64le-unknown-linux-gnu", "generic-4"),
        ("riscv64gc-unknown-linux-gnu", "scalar"),
        ("wasm32v1-none", "scalar"),
        ("wasm32v1-none -Ctarget-feature=+simd128", "simd128"),
        // What a build guarantees leaves no use for the targets below it.
        ("x86_64-unknown-linux-gnu -Ctarget-cpu=haswell", "avx2 avx512skx avx512icl"),
        ("x86_64-unknown-linux-gnu -Ctarget-cpu=znver4", "avx512icl"),
        ("x86_64-unknown-linux-gnu no_std", "sse2"),
        ("x86_64-unknown-linux-gnu no_std -Ctarget-cpu=x86-64-v3", "avx2"),
        ("aarch64-unknown-linux-gnu no_std", "neon"),
        ("x86_64-unknown-linux-gnu miri", "scalar"),
        ("x86_64-unknown-linux-gnu docs_rs", "scalar"),
        // These keep out of the vector registers.
        ("x86_64-unknown-none", "scalar"),
        ("x86_64-unknown-uefi", "scalar"),
        ("i586-unknown-linux-gnu", "scalar"),
        ("aarch64-unknown-none-softfloat", "scalar"),
        ("armv7-unknown-linux-gnueabi", "scalar"),
        ("thumbv7em-none-eabihf", "scalar"),
        ("riscv32imac-unknown-none-elf", "scalar"),
        // These have vectors that go unused.
        ("s390x-unknown-linux-gnu", "warning"),
        ("aarch64_be-unknown-linux-gnu", "warning"),
        ("x86_64-unknown-linux-gnux32", "warning"),
    ];
    for (settings, expected) in cases {
        assert_eq!(Build::new(settings).targets("", SCALE), expected, "{settings}");
    }
}

#[test]
fn one_list_serves_every_architecture() {
    let options = r#"targets = "avx, avx512knl-x16, neon-i16x8, neon-dot, wasm-i32x4, generic-x8""#;
    let cases = [
        ("x86_64-unknown-linux-gnu", "generic-8 avx1 avx512knl"),
        ("aarch64-unknown-linux-gnu", "neon neon-dot"),
        ("armv7-unknown-linux-gnueabihf", "generic-8 neon"),
        ("wasm32-unknown-unknown", "simd128"),
        ("riscv64gc-unknown-linux-gnu", "generic-8"),
    ];
    for (triple, expected) in cases {
        assert_eq!(Build::new(triple).targets(options, SCALE), expected, "{triple}");
    }
    let foreign = Build::new("aarch64-unknown-linux-gnu").targets(r#"targets = "avx2""#, SCALE);
    assert_eq!(foreign, "scalar");
}

#[test]
fn every_choice_prints_and_parses_back() {
    let names = Target::ALL.iter().map(|target| target.name());
    for name in names.chain(["sse4-i8x16", "avx2-x2", "avx", "avx512skx-x32", "generic-x8"]) {
        let choice: TargetChoice = name.parse().unwrap();
        assert_eq!(choice.to_string().parse(), Ok(choice), "{name}");
    }
    let best = Target::available().last().unwrap();
    assert_eq!(parse_targets(&format!("host, {best}")), parse_targets(best.name()));
    assert!(parse_targets("avx, avx1").unwrap_err().contains("`avx1` is listed twice"));
    assert!(parse_targets("avx2-i32x12").unwrap_err().contains("a power of two"));
}

#[test]
fn a_fixed_gang_never_runs_as_one_lane() {
    let outcome = |settings| Build::new(settings).targets("width = 32", LANE_AWARE);
    assert_eq!(outcome("riscv64gc-unknown-linux-gnu"), "generic-1");
    assert_eq!(outcome("armv7-unknown-linux-gnueabihf"), "generic-1 neon");
    assert_eq!(outcome("x86_64-unknown-linux-gnu miri"), "panic");
    for triple in ["x86_64-unknown-none", "s390x-unknown-linux-gnu"] {
        let errors = Build::new(triple).link("width = 32", LANE_AWARE, Goal::Check).unwrap_err();
        assert!(errors[0].message.contains("cannot run as scalar code"), "{triple}");
    }
}

#[test]
fn objects_have_their_systems_format_symbols_and_unwind_tables() {
    use Architecture::*;
    use BinaryFormat::*;
    let cases = [
        ("x86_64-unknown-linux-gnu", Elf, X86_64, "", ".eh_frame"),
        ("x86_64-unknown-freebsd", Elf, X86_64, "", ".eh_frame"),
        ("x86_64-linux-android", Elf, X86_64, "", ".eh_frame"),
        ("i686-unknown-linux-gnu", Elf, I386, "", ".eh_frame"),
        ("aarch64-linux-android", Elf, Aarch64, "", ".eh_frame"),
        ("armv7-linux-androideabi", Elf, Arm, "", ".ARM.exidx"),
        ("aarch64-nintendo-switch-freestanding", Elf, Aarch64, "", ".eh_frame"),
        ("loongarch64-unknown-linux-gnu", Elf, LoongArch64, "", ".eh_frame"),
        ("x86_64-pc-windows-msvc", Coff, X86_64, "", ".pdata"),
        ("x86_64-pc-windows-gnu", Coff, X86_64, "", ".pdata"),
        ("aarch64-pc-windows-msvc", Coff, Aarch64, "", ".pdata"),
        ("i686-pc-windows-gnu", Coff, I386, "_", ".eh_frame"),
        // Here the system unwinds by a list on the stack.
        ("i686-pc-windows-msvc", Coff, I386, "_", ".text"),
        ("x86_64-apple-darwin", MachO, X86_64, "_", "__compact_unwind"),
        ("aarch64-apple-darwin", MachO, Aarch64, "_", "__compact_unwind"),
        ("aarch64-apple-ios", MachO, Aarch64, "_", "__compact_unwind"),
    ];
    for (triple, format, architecture, prefix, table) in cases {
        let (symbol, bytes) = Build::new(triple).object(LARGE);
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!((file.format(), file.architecture()), (format, architecture), "{triple}");
        let mut defined = file.symbols().filter(|own| own.is_global() && !own.is_undefined());
        assert!(defined.any(|own| own.name() == Ok(&format!("{prefix}{symbol}"))), "{triple}");
        assert!(file.sections().any(|section| section.name() == Ok(table)), "{triple}");
    }
    for triple in ["wasm32-unknown-unknown", "wasm32-unknown-emscripten"] {
        assert!(Build::new(triple).object(LARGE).1.starts_with(b"\0asm"), "{triple}");
    }
}

#[test]
fn a_large_frame_touches_each_page_of_the_stack() {
    let cases = [
        ("x86_64-unknown-linux-gnu", "subq $4096, %rsp"),
        ("x86_64-unknown-freebsd", "subq $4096, %rsp"),
        ("x86_64-apple-darwin", "subq $4096, %rsp"),
        ("i686-linux-android", "subl $4096, %esp"),
        ("aarch64-linux-android", "xzr, [sp]"),
        ("aarch64-apple-ios", "xzr, [sp]"),
        ("x86_64-pc-windows-msvc", "callq __chkstk"),
        ("x86_64-pc-windows-gnu", "callq ___chkstk_ms"),
        ("aarch64-pc-windows-msvc", "bl __chkstk"),
        ("i686-pc-windows-msvc", "calll __chkstk"),
    ];
    for (triple, probe) in cases {
        let text = Build::new(triple).assembly(LARGE);
        assert!(text.contains(probe), "{triple}: {text}");
    }
}

#[test]
fn entries_follow_their_systems_convention() {
    const PAIR: &str = "fn k(x: u64, y: u64) -> (u64, u64) { (x, y) }";
    const FLOAT: &str = "fn k(x: f32) -> f32 { x * x }";
    let cases = [
        ("x86_64-unknown-linux-gnu", PAIR, "movq %rsi, %rdx"),
        ("x86_64-pc-windows-msvc", PAIR, "movq %rcx, (%r9)"),
        ("x86_64-pc-windows-gnu", PAIR, "movq %rdx, 8(%r9)"),
        ("i686-unknown-linux-gnu", FLOAT, "flds"),
        ("armv7-unknown-linux-gnueabihf", FLOAT, "vmul.f32 s0, s0, s0 bx lr"),
        ("armv7-linux-androideabi", FLOAT, "vmov r0, s0"),
        ("aarch64-apple-darwin", FLOAT, ".build_version macos, 11, 0"),
        ("aarch64-apple-ios-sim", FLOAT, ".build_version iossimulator, 14, 0"),
        ("wasm32-unknown-unknown", PAIR, "(i64, i64, i32, i32) -> ()"),
    ];
    for (triple, source, expected) in cases {
        let text = Build::new(triple).assembly(source);
        assert!(text.contains(expected), "{triple}: {text}");
    }
}

#[test]
fn a_custom_target_gets_what_its_cfg_implies() {
    let cfg = rustc(&["--print=cfg", "--target=x86_64-unknown-linux-gnu"]).unwrap();
    let console = System::new("my-console", &cfg.replace("\"linux\"", "\"console\""));
    assert_eq!(console.machine.map(|machine| machine.format), Ok(Format::Elf));
    let strange = System::new("my-cpu", &cfg.replace("\"x86_64\"", "\"strange\""));
    assert_eq!(strange.machine, Err(Lack::BackEnd("my-cpu".to_owned())));
}

#[test]
fn every_platform_of_rust_gets_an_object_or_scalar_code() {
    let mut seen = BTreeSet::new();
    for triple in rustc(&["--print=target-list"]).unwrap().lines() {
        // Some have to be told their CPU.
        let Some(cfg) = rustc(&["--print=cfg", "--target", triple]) else { continue };
        let build = Build::with_cfg(triple, &cfg);
        match &build.platform.system.machine {
            Ok(machine) if seen.insert(machine.triple.clone()) => {
                assert_eq!(machine.arch.usize(), build.platform.system.usize, "{triple}");
                assert!(!build.object(SCALE).1.is_empty(), "{triple}");
            }
            _ => {}
        }
    }
    assert!(seen.len() > 40, "{seen:?}");
}
