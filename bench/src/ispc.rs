//! Finds ISPC, and builds and loads its side of each race.
//!
//! That happens when the race runs, so that building and testing the workspace needs only Rust.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::Result;
use libloading::Library;
use spmd::Target;

use crate::command::output_of;

const HOW_TO_INSTALL: &str = "The race needs Intel's ISPC. Install it, for example with
    micromamba create -y -p ~/ispc -c conda-forge ispc=1.17.0
and put it on PATH or name it: ISPC=~/ispc/bin/ispc";

const FLAGS: [&str; 3] = ["-O3", "--pic", "--woff"];

/// ISPC's targets for an instruction set: its default, and then the widths that may beat it.
fn variants(target: Target) -> &'static [&'static str] {
    match target {
        Target::Sse2 => &["sse2-i32x4", "sse2-i32x8"],
        Target::Sse4 => &["sse4-i32x4", "sse4-i32x8", "sse4-i8x16"],
        Target::Avx2 => &["avx2-i32x8", "avx2-i32x4", "avx2-i32x16", "avx2-i8x32"],
        _ => &["avx512skx-i32x16", "avx512skx-i32x8", "avx512skx-i16x32", "avx512skx-i8x64"],
    }
}

pub struct Ispc {
    program: OsString,
    version: String,
    cache: PathBuf,
}

/// One source file, compiled at one width.
pub struct Build {
    pub variant: &'static str,
    pub library: Library,
}

impl Ispc {
    pub fn find() -> Result<Ispc> {
        let program = env::var_os("ISPC").unwrap_or_else(|| "ispc".into());
        let banner = output_of(Command::new(&program).arg("--version"))
            .map_err(|error| anyhow::anyhow!("{error:#}\n{HOW_TO_INSTALL}"))?;
        let version = banner.lines().next().unwrap_or_default().to_owned();
        let cache = env::current_exe()?.with_file_name("ispc-cache");
        fs::create_dir_all(&cache)?;
        Ok(Ispc { program, version, cache })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// Fills the cache, using every core, so that nothing compiles between the races.
    pub fn compile_all(&self, sources: &[&str], targets: &[Target]) -> Result<()> {
        let variants = targets.iter().flat_map(|&target| variants(target));
        let mut jobs: Vec<_> =
            variants.flat_map(|&variant| sources.iter().map(move |&s| (s, variant))).collect();
        jobs.retain(|&(source, variant)| !self.path(source, variant).exists());
        jobs.sort_unstable();
        jobs.dedup();
        if jobs.is_empty() {
            return Ok(());
        }
        eprintln!("compiling {} ISPC libraries, which later runs reuse", jobs.len());
        let share = jobs.len().div_ceil(thread::available_parallelism()?.get());
        let work = |jobs: &[_]| jobs.iter().try_for_each(|&(s, variant)| self.compile(s, variant));
        thread::scope(|scope| {
            let workers: Vec<_> = jobs.chunks(share).map(|s| scope.spawn(|| work(s))).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })
    }

    /// What `compile_all` made of a source for a target. The default width comes first.
    pub fn load(&self, source: &str, target: Target) -> Result<Vec<Build>> {
        let load = |&variant| {
            // SAFETY: the library holds only ISPC's functions, so loading it runs nothing.
            let library = unsafe { Library::new(self.path(source, variant)) }?;
            Ok(Build { variant, library })
        };
        variants(target).iter().map(load).collect()
    }

    /// Makes objects in `folder` for each instruction set at its default width, with their dispatch.
    pub fn compile_for_dispatch(&self, source: &str, folder: &Path) -> Result<()> {
        let targets = [Target::Sse2, Target::Sse4, Target::Avx2, Target::Avx512Skx];
        let targets = format!("--target={}", targets.map(|target| variants(target)[0]).join(","));
        let [text, object] = ["kernel.ispc", "kernel.o"].map(|name| folder.join(name));
        fs::write(&text, source)?;
        output_of(
            Command::new(&self.program).args(FLAGS).arg(targets).arg(text).arg("-o").arg(object),
        )
        .map(drop)
    }

    fn path(&self, source: &str, variant: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (&self.version, FLAGS, source).hash(&mut hasher);
        self.cache.join(format!("{:016x}-{variant}.so", hasher.finish()))
    }

    fn compile(&self, source: &str, variant: &str) -> Result<()> {
        let library = self.path(source, variant);
        let [text, object, linked] = ["ispc", "o", "tmp"].map(|end| library.with_extension(end));
        fs::write(&text, source)?;
        let target = format!("--target={variant}");
        output_of(
            Command::new(&self.program).args(FLAGS).arg(target).arg(text).arg("-o").arg(&object),
        )?;
        // Without `-lm`, ISPC's `double` math would get glibc's oldest and slowest symbols.
        output_of(Command::new("cc").arg("-shared").arg(object).arg("-lm").arg("-o").arg(&linked))?;
        Ok(fs::rename(linked, library)?)
    }
}
