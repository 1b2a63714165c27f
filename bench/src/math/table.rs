//! Prints the times of the math functions, in Markdown.

use spmd::Target;

use super::Role;
use crate::report::geomean;

/// The seconds that each contestant takes for one element.
pub struct Row(pub(super) Vec<(Role, f64)>);

/// Each column is of the fastest among some contestants.
const COLUMNS: [(&str, &[Role]); 4] = [
    ("ISPC", &[Role::IspcDefault]),
    ("ISPC best", &[Role::IspcDefault, Role::IspcOther]),
    ("SLEEF", &[Role::SleefNearest]),
    ("SLEEF fastest", &[Role::SleefFastest]),
];

impl Row {
    fn seconds(&self, roles: &[Role]) -> Option<f64> {
        let times = self.0.iter().filter(|(role, _)| roles.contains(role));
        times.map(|&(_, seconds)| seconds).reduce(f64::min)
    }

    fn ratio(&self, rivals: &[Role]) -> Option<f64> {
        Some(self.seconds(rivals)? / self.seconds(&[Role::Spmd])?)
    }
}

/// Each function has a row for `f32` and one for `f64`, which are printed side by side.
pub fn print(target: Target, functions: &[(&str, [Row; 2])]) {
    println!("\n### math on {target}: nanoseconds an element, and how many times faster spmd is\n");
    print_line(
        "function",
        |ty| ["f32 ns", "f64 ns"][ty].to_owned(),
        |_, column| COLUMNS[column].0.to_owned(),
    );
    print_line("---", |_| "--:".to_owned(), |_, _| "--:".to_owned());
    let show = |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.2}x")).unwrap_or_default();
    for (name, rows) in functions {
        let time =
            |ty: usize| format!("{:.3}", rows[ty].seconds(&[Role::Spmd]).expect("spmd runs") * 1e9);
        print_line(name, time, |ty, column| show(rows[ty].ratio(COLUMNS[column].1)));
    }
    let summarise = |name, statistic: fn(&[f64]) -> f64| {
        let cell = |ty: usize, column: usize| {
            let ratios = functions.iter().filter_map(|(_, rows)| rows[ty].ratio(COLUMNS[column].1));
            let ratios: Vec<f64> = ratios.collect();
            show((!ratios.is_empty()).then(|| statistic(&ratios)))
        };
        print_line(name, |_| String::new(), cell);
    };
    summarise("**geomean**", geomean);
    summarise("**worst**", |ratios| ratios.iter().copied().fold(f64::INFINITY, f64::min));
}

fn print_line(name: &str, time: impl Fn(usize) -> String, cell: impl Fn(usize, usize) -> String) {
    print!("| {name:<11} |");
    for ty in 0..2 {
        print!(" {:>6} |", time(ty));
        for (column, (title, _)) in COLUMNS.iter().enumerate() {
            print!(" {:>1$} |", cell(ty, column), title.len().max(6));
        }
    }
    println!();
}
