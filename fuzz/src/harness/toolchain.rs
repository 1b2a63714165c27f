//! Builds spmd and the rig once, so that each batch costs one run of rustc and none of cargo.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::platform;

/// How the compiler under test is built.
#[derive(Clone, Copy, Debug)]
pub enum Profile {
    /// As `cargo test` has built it already.
    Dev,
    /// Optimised, with its assertions on.
    Campaign,
}

pub struct Toolchain {
    /// What rustc needs to be told to find the libraries.
    flags: Vec<OsString>,
    /// Where the macros put the library of each kernel.
    library_folder: PathBuf,
}

impl Toolchain {
    /// `debug` is the value of `SPMD_DEBUG`.
    pub fn build(profile: Profile, debug: &str) -> Result<Toolchain> {
        let profile = match profile {
            Profile::Dev => "dev",
            Profile::Campaign => "campaign",
        };
        // A setting of its own gives the `spmd` package a second build beside the workspace's, which
        // a change of `SPMD_DEBUG` would otherwise throw away. The compiler itself is shared.
        let own_setting =
            format!("profile.{profile}.package.spmd.codegen-units={}", 1 + debug.len());
        let output = Command::new(env::var_os("CARGO").unwrap_or(env!("CARGO").into()))
            .current_dir(
                env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()),
            )
            .args([
                "build",
                "--package",
                "spmd-rig",
                "--profile",
                profile,
                "--config",
                &own_setting,
            ])
            .args(platform::cargo_flags())
            .args(["--quiet", "--message-format", "json-render-diagnostics"])
            .env("SPMD_DEBUG", debug)
            .env_remove("SPMD_BUILD_TARGETS")
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "cargo cannot build the rig");
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        Toolchain::from_messages(&messages.collect::<Result<Vec<Value>, _>>()?)
    }

    fn from_messages(messages: &[Value]) -> Result<Toolchain> {
        let artifact = |name: &str| {
            let message = messages.iter().find(|message| message["target"]["name"] == name);
            message.with_context(|| format!("cargo built no `{name}`"))
        };
        let library = |name: &str| artifact(name)?["filenames"][0].as_str().context("no file");
        let package = &artifact("spmd")?["package_id"];
        let mut own_messages = messages.iter().filter(|message| message["package_id"] == *package);
        let library_folder = own_messages.find_map(|message| message["out_dir"].as_str());
        let library_folder = library_folder.context("spmd's build script did not run")?;

        let files = messages.iter().filter_map(|message| message["filenames"].as_array()).flatten();
        let folders: BTreeSet<_> =
            files.filter_map(|file| Path::new(file.as_str()?).parent()).collect();
        let searched = folders.iter().map(|folder| format!("-Ldependency={}", folder.display()));
        let flags = [
            format!("--extern=spmd={}", library("spmd")?),
            format!("--extern=spmd_rig={}", library("spmd_rig")?),
            format!("--extern=half={}", library("half")?),
            format!("-Lnative={library_folder}"),
        ];
        Ok(Toolchain {
            flags: flags.into_iter().chain(searched).map(OsString::from).collect(),
            library_folder: library_folder.into(),
        })
    }

    /// rustc with no optimisation and no overflow checks, able to use `spmd` and `spmd_rig`.
    pub fn rustc(&self) -> Command {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args([
            "--edition=2024",
            "-Coverflow-checks=off",
            "-Ccodegen-units=1",
            "-Cstrip=debuginfo",
        ]);
        rustc.args(["--cap-lints=allow"]).args(&self.flags).args(platform::rustc_flags());
        rustc
    }

    /// Where `SPMD_DEBUG=dump` writes.
    pub fn dump_folder(&self) -> PathBuf {
        self.library_folder.join("dump")
    }

    /// Deletes the libraries of kernels, so that the next run compiles afresh and the disk does
    /// not fill. No batch may be running.
    pub fn forget_kernels(&self) -> Result<()> {
        for entry in self.library_folder.read_dir()? {
            let path = entry?.path();
            if path.file_name().is_some_and(|name| name.to_string_lossy().contains("spmd_")) {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
