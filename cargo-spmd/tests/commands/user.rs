//! A user's workspace, in a temporary folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub struct User {
    pub folder: TempDir,
    /// The tests share a target folder, so that they build spmd once.
    _turn: MutexGuard<'static, ()>,
}

#[derive(Debug)]
pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// It is also that of the `spmd` package's own tests of a user's crate.
pub fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaging, größe 日本")
}

/// `more` comes after the dependency on spmd.
pub fn manifest(name: &str, more: &str) -> String {
    let spmd = checkout();
    format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\nspmd.path = {spmd:?}\n{more}"
    )
}

impl User {
    /// Each file is a path and a text.
    pub fn new(files: &[(&str, &str)]) -> User {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let user = User { folder: TempDir::new().unwrap(), _turn };
        files.iter().for_each(|(path, text)| user.write(path, text));
        // These are the versions that are sure to be downloaded already.
        fs::copy(checkout().join("Cargo.lock"), user.folder.path().join("Cargo.lock")).unwrap();
        user
    }

    /// The package `demo`, with this as its `src/lib.rs`.
    pub fn with_library(source: &str) -> User {
        User::new(&[("Cargo.toml", &manifest("demo", "")), ("src/lib.rs", source)])
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Cargo, with the tool on its `PATH` and none of our own settings.
    pub fn command(&self, arguments: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        for (name, _) in env::vars_os() {
            let starts = [
                "SPMD_",
                "LLVM_",
                "LD_LIBRARY_PATH",
                "RUSTFLAGS",
                "CARGO_TERM",
                "CLICOLOR",
                "NO_COLOR",
            ];
            if starts.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                cargo.env_remove(name);
            }
        }
        let own = Path::new(env!("CARGO_BIN_EXE_cargo-spmd")).parent().unwrap().to_owned();
        // Unless its own folder is on `PATH`, cargo looks there first, and may find another version.
        let home = env::var_os("CARGO_HOME")
            .map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
        let others = env::var_os("PATH").unwrap();
        let path = [own].into_iter().chain(env::split_paths(&others)).chain([home.join("bin")]);
        cargo
            .args(arguments.split_whitespace())
            .current_dir(&self.folder)
            .env("PATH", env::join_paths(path).unwrap())
            .env("CARGO_TARGET_DIR", target_folder())
            .env("CARGO_NET_OFFLINE", "true");
        cargo
    }

    pub fn cargo(&self, arguments: &str) -> Output {
        run(&mut self.command(arguments))
    }

    /// What `cargo spmd` prints, which has to succeed.
    #[track_caller]
    pub fn spmd(&self, arguments: &str) -> String {
        let output = self.cargo(&format!("spmd {arguments}"));
        assert!(output.succeeded, "{arguments}: {}", output.stderr);
        output.stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.spmd(&format!("{arguments} --json"))).unwrap()
    }

    /// What `cargo spmd` complains of, which has to fail.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        let output = self.cargo(&format!("spmd {arguments}"));
        assert!(!output.succeeded && output.stdout.is_empty(), "{arguments}: {output:?}");
        output.stderr
    }
}

pub fn run(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { succeeded: output.status.success(), stdout, stderr }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "there is no `{part}` in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "there is `{part}` in:\n{text}");
    }
}
