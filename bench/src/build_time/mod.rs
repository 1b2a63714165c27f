//! How long cargo takes over a user's crate, beside ISPC's time for the same kernel.

mod source;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::Result;

use crate::command::output_of;
use crate::ispc::Ispc;
use crate::races::Listing;
use crate::table::{GEOMEAN, MEDIAN, Table, WORST, ratio};

/// How often each is timed. The fastest counts.
const COMPILATIONS: usize = 2;
const REBUILDS: usize = 7;

pub fn run(ispc: &Ispc, races: &[(&str, &Listing)]) -> Result<Table> {
    let mut kernels = Vec::new();
    for &(name, listing) in races {
        kernels.extend(source::module(listing)?.map(|module| (name, listing, module)));
    }
    let user = UserCrate::new()?;
    let first_build = user.build_from_nothing(kernels.first().map_or("", |kernel| &kernel.2))?;
    user.cargo("check")?;
    let all: String = kernels.iter().map(|(.., module)| module.as_str()).collect();
    let each = user.cost_in_rebuild(&all)? / kernels.len() as f64 * 1e3;
    let count = kernels.len();

    let titles = ["ISPC", "`cargo build`", "ratio", "`cargo check`", "unchanged"];
    let titles = titles.map(str::to_owned).into();
    let mut table = Table::new("build-time", "milliseconds to compile", "kernel", titles);
    let (mut ratios, mut columns) = (Vec::new(), <[Vec<f64>; 4]>::default());
    let cells = |[ispc, build, check, unchanged]: [f64; 4], figure: f64| {
        let millis = |seconds: f64| format!("{:.0}", seconds * 1e3);
        vec![millis(ispc), millis(build), ratio(figure), millis(check), millis(unchanged)]
    };
    for (name, listing, module) in &kernels {
        let of_ispc = || seconds(|| ispc.compile_for_dispatch(listing.ispc_source, &user.folder));
        let times = [
            fastest(COMPILATIONS, of_ispc)?,
            fastest(COMPILATIONS, || user.compile_anew("build", module))?,
            fastest(COMPILATIONS, || user.compile_anew("check", module))?,
            user.cost_in_rebuild(module)?,
        ];
        ratios.push(times[0] / times[1]);
        table.row(name, cells(times, times[0] / times[1]));
        columns.iter_mut().zip(times).for_each(|(column, time)| column.push(time));
    }
    if kernels.is_empty() {
        return Ok(table);
    }
    table.row("**median**", cells(columns.map(|column| MEDIAN.1(&column)), MEDIAN.1(&ratios)));
    table.summarise(&[GEOMEAN, WORST], &[vec![], vec![], ratios, vec![], vec![]]);

    table.line(&format!("\nWith all {count} in one crate, each adds {each:.1} ms to a rebuild."));
    table.line(&format!("\nA first build of a crate with one kernel takes {first_build:.1} s."));
    Ok(table)
}

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn fastest(rounds: usize, time: impl Fn() -> Result<f64>) -> Result<f64> {
    (0..rounds).try_fold(f64::INFINITY, |best, _| Ok(best.min(time()?)))
}

/// A library outside the workspace, so that it has cargo's default profiles.
struct UserCrate {
    folder: PathBuf,
}

impl UserCrate {
    fn new() -> Result<UserCrate> {
        let folder = env::current_exe()?.with_file_name("build-time");
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\nspmd.path = {checkout:?}\n[workspace]\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(checkout.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(UserCrate { folder })
    }

    fn cargo(&self, verb: &str) -> Result<f64> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([verb, "--offline", "--target-dir=target"]).current_dir(&self.folder);
        cargo.env_remove("SPMD_BUILD_TARGETS").env_remove("SPMD_DEBUG");
        seconds(|| output_of(&mut cargo).map(drop))
    }

    /// The file then counts as changed, even if its text is the same.
    fn write(&self, source: &str) -> Result<()> {
        Ok(fs::write(self.folder.join("src/lib.rs"), format!("#![allow(warnings)]\n{source}"))?)
    }

    fn build_from_nothing(&self, source: &str) -> Result<f64> {
        self.write(source)?;
        self.cargo("build")
    }

    /// Neither spmd nor rustc has anything of the kernel left from before.
    fn compile_anew(&self, verb: &str, source: &str) -> Result<f64> {
        self.write("")?;
        self.cargo(verb)?;
        for build in self.folder.join("target/debug/build/spmd").read_dir()? {
            for file in build?.path().join("out").read_dir().into_iter().flatten() {
                let path = file?.path();
                if path
                    .extension()
                    .is_some_and(|end| ["a", "lib", "memo"].iter().any(|&kind| end == kind))
                {
                    fs::remove_file(path)?;
                }
            }
        }
        self.write(source)?;
        self.cargo(verb)
    }

    /// How much longer a rebuild takes than one of the same code with no attribute.
    fn cost_in_rebuild(&self, source: &str) -> Result<f64> {
        let rebuild = |source: &str| {
            fastest(1 + REBUILDS, || self.write(source).and_then(|()| self.cargo("build")))
        };
        Ok(rebuild(source)? - rebuild(&source::unmarked(source))?)
    }
}
