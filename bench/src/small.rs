//! What a call costs when there is little to do: how many nanoseconds it is behind the scalar loop.

use std::hint::black_box;

use anyhow::Result;
use spmd::Target;

use crate::arguments::Arguments;
use crate::race::{Role, Track};
use crate::races::Listing;
use crate::size::Size;
use crate::table::Table;
use crate::timing;

const COUNTS: [usize; 7] = [1, 2, 3, 8, 17, 50, 100];

#[spmd::kernel]
fn dispatched() {}

fn direct() {}

pub fn run(races: &[(&str, &Listing)], arguments: &Arguments) -> Result<Table> {
    let targets = &arguments.targets;
    let budget = arguments.budget / (2 * COUNTS.len() as u32);
    let titles =
        |target| COUNTS.map(|n| if n == 1 { format!("{target}: 1") } else { n.to_string() });
    let titles: Vec<_> = targets.iter().flat_map(titles).collect();
    let mut worst = vec![f64::NEG_INFINITY; titles.len()];
    let mut table = Table::new("small", "nanoseconds behind scalar Rust", "race", titles);
    let cells = |gaps: &[f64]| gaps.iter().map(|gap| format!("{:.1}", gap * 1e9)).collect();
    for (name, listing) in races {
        let mut gaps = Vec::new();
        for (&target, count) in targets.iter().flat_map(|t| COUNTS.map(|count| (t, count))) {
            let (size, rivals) = (Size::Small(count), &[Role::Scalar]);
            let times = listing.race(&Track { target, size, builds: &[], rivals, budget })?;
            gaps.push(times.of(Role::Spmd) - times.of(Role::Scalar));
        }
        worst.iter_mut().zip(&gaps).for_each(|(worst, &gap)| *worst = worst.max(gap));
        table.row(name, cells(&gaps));
    }
    table.row("**worst**", cells(&worst));
    let empty = |&target: &Target| {
        let calls: [fn(); 2] = black_box([dispatched, direct]);
        let run = |n: usize, count| (0..count).for_each(|_| calls[n]());
        let seconds = spmd::with_target(target, || timing::fastest(2, budget, run));
        format!("{:.2} ns on {target}", (seconds[0] - seconds[1]) * 1e9)
    };
    let gaps: Vec<_> = targets.iter().map(empty).collect();
    table.line(&format!("\nAn empty kernel is behind an empty function by {}.", gaps.join(", ")));
    Ok(table)
}
