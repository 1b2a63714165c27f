//! Builds a user's crate, outside this checkout, that has `spmd` as its one dependency.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod cache;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use tempfile::TempDir;

/// In order, each one is lost against the large number. Lanes add some of them up apart.
const PROGRAM: &str = r#"
#![forbid(unsafe_code)]

use spmd::prelude::*;

#[spmd::kernel]
fn sum(xs: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in foreach(0..xs.len()) {
        sum += xs[i];
    }
    sum
}

fn main() {
    let mut xs = vec![1.0; 1000];
    assert_eq!(sum(&xs), 1000.0);
    xs[0] = 16_777_216.0;
    print!("{}", if sum(&xs) == xs[0] { "scalar" } else { "vector" });
}
"#;

/// The tickets show the order in which the tasks ran.
const TASKS: &str = r#"
use spmd::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[spmd::kernel(width = 8)]
fn take_tickets(next: &AtomicUsize, tickets: &mut [usize]) {
    for ticket in launch(tickets) {
        *ticket = next.fetch_add(lane_count(), Ordering::Relaxed);
    }
}

fn main() {
    let mut tickets = vec![0; 5000];
    take_tickets(&AtomicUsize::new(0), &mut tickets);
    print!("{}", tickets.into_iter().eq((0..5000).map(|task| task * 8)));
}
"#;

struct UserCrate {
    folder: TempDir,
    /// The tests share a target folder, so that they build the dependencies once.
    _turn: MutexGuard<'static, ()>,
}

impl UserCrate {
    fn new() -> UserCrate {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (folder, checkout) = (
            TempDir::with_prefix("a user's größe ").unwrap(),
            Path::new(env!("CARGO_MANIFEST_DIR")),
        );
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\nspmd.path = {checkout:?}\n"
        );
        fs::create_dir(folder.path().join("src")).unwrap();
        fs::write(folder.path().join("src/main.rs"), PROGRAM).unwrap();
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        // These are the versions that are sure to be downloaded already.
        fs::copy(checkout.join("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
        link_programs_but_llvm(&folder.path().join("bin"));
        UserCrate { folder, _turn }
    }

    fn use_tasks_without_rayon(&self) {
        let manifest = self.folder.path().join("Cargo.toml");
        let text = fs::read_to_string(&manifest).unwrap() + "spmd.default-features = false\n";
        fs::write(manifest, text).unwrap();
        self.write(TASKS);
    }

    fn write(&self, program: &str) {
        fs::write(self.folder.path().join("src/main.rs"), program).unwrap();
    }

    /// Makes a debug build, and gives its warnings.
    fn build(&self, settings: &[(&str, &str)]) -> String {
        String::from_utf8(succeed(&mut self.cargo(settings)).stderr).unwrap()
    }

    fn cargo(&self, settings: &[(&str, &str)]) -> Command {
        self.cargo_to("build", settings)
    }

    fn cargo_to(&self, verb: &str, settings: &[(&str, &str)]) -> Command {
        let mut cargo = self.command(env!("CARGO").as_ref());
        // An incremental build gives its objects random names.
        cargo.env("CARGO_INCREMENTAL", "0");
        cargo.args([verb, "--offline", "--quiet", "--target-dir"]).arg(target_folder());
        cargo.envs(settings.iter().copied());
        cargo
    }

    fn run(&self, settings: &[(&str, &str)]) -> String {
        let output = succeed(self.command(&binary()).envs(settings.iter().copied()));
        String::from_utf8(output.stdout).unwrap()
    }

    /// A command with no help in finding LLVM, and none of our own settings.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let prefixes = ["SPMD_", "LLVM_", "LD_LIBRARY_PATH", "RUSTFLAGS"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.folder).env("PATH", self.folder.path().join("bin"));
        command
    }
}

fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaging, größe 日本")
}

fn binary() -> PathBuf {
    target_folder().join("debug/user")
}

fn binary_holds(text: &str) -> bool {
    String::from_utf8_lossy(&fs::read(binary()).unwrap()).contains(text)
}

/// Fills a new folder with links to all that is on `PATH`, except for LLVM's programs.
fn link_programs_but_llvm(folder: &Path) {
    fs::create_dir(folder).unwrap();
    let path = env::var_os("PATH").unwrap();
    let listings = env::split_paths(&path).filter_map(|folder| folder.read_dir().ok());
    for program in listings.flatten().flatten() {
        let link = folder.join(program.file_name());
        if !program.file_name().to_string_lossy().starts_with("llvm") && !link.is_symlink() {
            std::os::unix::fs::symlink(program.path(), link).unwrap();
        }
    }
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    output
}

#[test]
fn a_debug_build_runs_vector_code_and_holds_nothing_of_llvm() {
    let user = UserCrate::new();
    assert_eq!(user.build(&[]), "");
    assert_eq!(user.run(&[]), "vector");
    assert_eq!(user.run(&[("SPMD_TARGET", "generic-1")]), "scalar");
    for target in ["sse2", "sse4", "avx2", "avx512skx", "avx512icl"] {
        assert!(binary_holds(&format!("{target}3sum")), "there is no code for {target}");
    }
    for trace in ["libLLVM", "LLVMContext", "_ZN4llvm", "llvm_sys", "inkwell", "spmd_core"] {
        assert!(!binary_holds(trace), "the binary holds `{trace}`");
    }
}

#[test]
fn spmd_build_targets_sets_the_default_list() {
    let user = UserCrate::new();
    assert_eq!(user.build(&[("SPMD_BUILD_TARGETS", "sse2,avx512skx")]), "");
    assert_eq!(user.run(&[]), "vector");
    let held = ["sse23sum", "avx23sum", "avx512skx3sum"].map(binary_holds);
    assert_eq!(held, [true, false, true]);
}

#[test]
fn with_no_back_end_a_kernel_builds_warns_and_runs() {
    let user = UserCrate::new();
    user.write(&format!("{PROGRAM}#[spmd::kernel]\n#[allow(dead_code)]\nfn second() {{}}"));
    let warnings = user.build(&[("SPMD_LLVM", "none")]);
    assert_eq!(warnings.matches("this kernel runs as scalar code").count(), 1, "{warnings}");
    assert!(warnings.contains("SPMD_LLVM=none turns the back end off"), "{warnings}");
    assert!(warnings.contains("--> src/main.rs:7"), "{warnings}");
    assert_eq!(user.run(&[]), "scalar");

    assert_eq!(user.build(&[("SPMD_LLVM", "none"), ("SPMD_BUILD_TARGETS", "generic-1")]), "");
    assert_eq!(user.run(&[]), "scalar");

    user.use_tasks_without_rayon();
    let refusal = user.cargo(&[("SPMD_LLVM", "none")]).output().unwrap();
    let errors = String::from_utf8_lossy(&refusal.stderr);
    assert!(errors.contains("error: this kernel is lane-aware and has a fixed width"), "{errors}");
}

#[test]
fn without_rayon_tasks_run_in_order() {
    let user = UserCrate::new();
    user.use_tasks_without_rayon();
    assert_eq!(user.build(&[]), "");
    assert_eq!(user.run(&[]), "true");
    assert!(!binary_holds("rayon_core"));
}

/// An LLVM that lacks one of them is passed over, where it would otherwise keep the macros from loading.
#[test]
fn the_search_for_llvm_knows_each_function_that_the_macros_call() {
    let user = UserCrate::new();
    let messages = succeed(user.cargo(&[]).arg("--message-format=json")).stdout;
    let messages = String::from_utf8(messages).unwrap();
    let macros =
        messages.split('"').find(|text| text.contains("libspmd_macros") && text.ends_with(".so"));
    let symbols = succeed(Command::new("nm").args(["-D", "--undefined-only", macros.unwrap()]));
    let symbols = String::from_utf8(symbols.stdout).unwrap();
    let is_apart = |name: &str| name == "LLVMGetVersion" || name.starts_with("LLVMInitialize");
    let called = symbols.split_whitespace().filter_map(|symbol| symbol.split('@').next());
    let called: BTreeSet<_> =
        called.filter(|name| name.starts_with("LLVM") && !is_apart(name)).collect();
    let listed = include_str!("../../spmd-find-llvm/build/functions.txt").lines().collect();
    let (missing, stale) = (&called - &listed, &listed - &called);
    assert!(
        called == listed,
        "spmd-find-llvm/build/functions.txt needs {missing:?} and not {stale:?}"
    );
}
