//! Prints the tables, in Markdown. Each ratio is a rival's time over spmd's, so more is better.

use spmd::Target;

use crate::race::{Role, Times};

const RIVALS: [&str; 4] = ["ISPC default", "ISPC best", "scalar Rust", "auto-vectorised"];

pub fn print_heading(group: &str, target: Target) {
    println!("\n### {group} on {target}: how many times faster spmd is\n");
    print_line("race", "spmd", RIVALS.map(str::to_owned), "notes");
    print_line("---", "--:", RIVALS.map(|_| "--:".to_owned()), "---");
}

pub fn print_row(name: &str, times: &Times) {
    let mut notes = vec![format!("best is {}", times.best_ispc().0)];
    for &(role, seconds) in &times.0 {
        if let Role::Guest(guest) = role {
            notes.push(format!("{} {guest}", ratio(seconds / times.of(Role::Spmd))));
        }
    }
    print_line(name, &duration(times.of(Role::Spmd)), times.ratios().map(ratio), &notes.join("; "));
}

pub fn print_summary(rows: &[Times]) {
    let columns: [Vec<f64>; RIVALS.len()] = std::array::from_fn(|column| {
        let mut ratios: Vec<f64> = rows.iter().map(|times| times.ratios()[column]).collect();
        ratios.sort_by(f64::total_cmp);
        ratios
    });
    let print = |name, statistic: fn(&[f64]) -> f64| {
        print_line(name, "", columns.each_ref().map(|sorted| ratio(statistic(sorted))), "");
    };
    print("**geomean**", geomean);
    print("**median**", median);
    print("**worst**", |sorted| sorted[0]);
}

fn print_line(name: &str, time: &str, [a, b, c, d]: [String; RIVALS.len()], notes: &str) {
    println!("| {name:<22} | {time:>9} | {a:>12} | {b:>9} | {c:>11} | {d:>15} | {notes} |");
}

pub fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}x")
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        1e-6..1e-3 => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

pub fn geomean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

impl Times {
    /// In the order of [`RIVALS`].
    fn ratios(&self) -> [f64; RIVALS.len()] {
        let default = self.of(Role::Ispc(self.ispc().next().expect("ISPC is in every race").0));
        let plain = [Role::Scalar, Role::AutoVectorised].map(|role| self.of(role));
        [default, self.best_ispc().1, plain[0], plain[1]].map(|time| time / self.of(Role::Spmd))
    }

    /// A race may enter several ISPC functions, and then the fastest one counts.
    fn of(&self, role: Role) -> f64 {
        let times = self.0.iter().filter(|(other, _)| *other == role).map(|&(_, seconds)| seconds);
        times.fold(f64::INFINITY, f64::min)
    }

    fn ispc(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.0.iter().filter_map(|&(role, seconds)| match role {
            Role::Ispc(variant) => Some((variant, seconds)),
            _ => None,
        })
    }

    fn best_ispc(&self) -> (&'static str, f64) {
        self.ispc().min_by(|a, b| a.1.total_cmp(&b.1)).expect("ISPC is in every race")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_take_the_fastest_function_at_the_first_width_and_at_any() {
        let times = Times(vec![
            (Role::Scalar, 20.0),
            (Role::AutoVectorised, 10.0),
            (Role::Spmd, 2.0),
            (Role::Ispc("x8"), 8.0),
            (Role::Ispc("x16"), 1.0),
            (Role::Ispc("x8"), 6.0),
        ]);
        assert_eq!(times.ratios(), [3.0, 0.5, 10.0, 5.0]);
    }

    #[test]
    fn statistics() {
        assert!((geomean(&[1.0, 4.0, 16.0]) - 4.0).abs() < 1e-12);
        assert_eq!(median(&[1.0, 2.0, 9.0]), 2.0);
        assert_eq!(median(&[1.0, 2.0, 4.0, 9.0]), 3.0);
    }
}
