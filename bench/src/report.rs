//! The table of some races. Each ratio is a rival's time over spmd's, so more is better.

use anyhow::Result;
use spmd::Target;

use crate::race::{Role, Times};
use crate::races::Listing;
use crate::table::{GEOMEAN, MEDIAN, Table, WORST, duration, ratio};

/// A column of ratios.
#[derive(Clone, Copy)]
pub struct Rival {
    title: &'static str,
    role: fn(&Times) -> Role,
    /// Whether the contestant differs from race to race, so that each cell names its width.
    is_named: bool,
}

impl Rival {
    const fn new(title: &'static str, role: fn(&Times) -> Role) -> Rival {
        Rival { title, role, is_named: false }
    }

    pub fn ratio(self, times: &Times) -> f64 {
        times.of((self.role)(times)) / times.of(Role::Spmd)
    }

    fn cell(self, times: &Times) -> String {
        let ratio = ratio(self.ratio(times));
        match (self.role)(times) {
            Role::Ispc(variant) if self.is_named => {
                format!("{ratio} ({})", variant.rsplit('x').next().unwrap_or(variant))
            }
            _ => ratio,
        }
    }
}

pub const SCALAR: Rival = Rival::new("scalar Rust", |_| Role::Scalar);
pub const AUTO_VECTORISED: Rival = Rival::new("auto-vectorised", |_| Role::AutoVectorised);
pub const UNCHECKED: Rival = Rival::new("unchecked", |_| Role::Unchecked);
pub const ISPC_DEFAULT: Rival =
    Rival::new("ISPC default", |times| ispc(times).next().expect("ISPC is in the race").0);
pub const ISPC_BEST: Rival = Rival {
    title: "ISPC best (width)",
    role: |times| ispc(times).min_by(|a, b| a.1.total_cmp(&b.1)).expect("ISPC is in the race").0,
    is_named: true,
};

fn ispc(times: &Times) -> impl Iterator<Item = (Role, f64)> {
    times.0.iter().copied().filter(|(role, _)| matches!(role, Role::Ispc(_)))
}

/// A race's name, and its times on each target.
pub type Row = (&'static str, Vec<Times>);

/// Runs the races, and shows the targets side by side.
pub fn tabulate(
    name: &str,
    races: &[(&'static str, &Listing)],
    targets: &[Target],
    rivals: &[Rival],
    run: impl Fn(&Listing, Target) -> Result<Times>,
) -> Result<(Table, Vec<Row>)> {
    let titles = |target| {
        let rivals = rivals.iter().map(|rival| rival.title.to_owned());
        [format!("{target}: time")].into_iter().chain(rivals)
    };
    let titles = targets.iter().flat_map(titles).collect();
    let mut table = Table::new(name, "how many times faster spmd is", "race", titles);
    let mut rows = Vec::new();
    for &(name, listing) in races {
        let all = targets.iter().map(|&target| run(listing, target)).collect::<Result<Vec<_>>>()?;
        let cells = |times| {
            let ratios = rivals.iter().map(move |rival| rival.cell(times));
            [duration(Times::of(times, Role::Spmd))].into_iter().chain(ratios)
        };
        table.row(name, all.iter().flat_map(cells).collect());
        rows.push((name, all));
    }
    let mut columns = Vec::new();
    for at in 0..targets.len() {
        let column = |rival: &Rival| rows.iter().map(|(_, all)| rival.ratio(&all[at])).collect();
        columns.extend([Vec::new()].into_iter().chain(rivals.iter().map(column)));
    }
    table.summarise(&[GEOMEAN, MEDIAN, WORST], &columns);
    rows.iter().for_each(|row| note_guests(&mut table, targets, row));
    Ok((table, rows))
}

fn note_guests(table: &mut Table, targets: &[Target], (name, all): &Row) {
    for &(role, _) in &all[0].0 {
        let Role::Guest(guest) = role else { continue };
        let on = |(times, target): (&Times, _)| {
            format!("{} on {target}", ratio(times.of(role) / times.of(Role::Spmd)))
        };
        let ratios: Vec<_> = all.iter().zip(targets).map(on).collect();
        table.line(&format!("\n`{name}` against {guest}: {}.", ratios.join(", ")));
    }
}

#[test]
fn ratios_take_the_fastest_function_at_the_first_width_and_at_any() {
    let times = Times(vec![
        (Role::Scalar, 20.0),
        (Role::AutoVectorised, 10.0),
        (Role::Spmd, 2.0),
        (Role::Ispc("avx2-i32x8"), 8.0),
        (Role::Ispc("avx2-i32x16"), 1.0),
        (Role::Ispc("avx2-i32x8"), 6.0),
    ]);
    let cells = [ISPC_DEFAULT, ISPC_BEST, SCALAR, AUTO_VECTORISED].map(|rival| rival.cell(&times));
    assert_eq!(cells, ["3.00x", "0.50x (16)", "10.00x", "5.00x"]);
}
