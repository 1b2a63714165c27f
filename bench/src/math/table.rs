//! The table of the math functions.

use spmd::Target;

use super::Role;
use crate::table::{GEOMEAN, Table, WORST, ratio};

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

/// Each function has a row for `f32` and one for `f64`, which are shown side by side.
pub fn of(target: Target, functions: &[(&str, [Row; 2])]) -> Table {
    let titles = |time| [time].into_iter().chain(COLUMNS.map(|(title, _)| title));
    let titles = ["f32 ns", "f64 ns"].into_iter().flat_map(titles).map(str::to_owned).collect();
    let what = "nanoseconds an element, and how many times faster spmd is";
    let mut table = Table::new(&format!("math on {target}"), what, "function", titles);
    for (name, rows) in functions {
        let cells = |row: &Row| {
            let time = format!("{:.3}", row.seconds(&[Role::Spmd]).expect("spmd runs") * 1e9);
            let ratios = COLUMNS.map(|(_, roles)| row.ratio(roles).map_or_default(ratio));
            [time].into_iter().chain(ratios)
        };
        table.row(name, rows.iter().flat_map(cells).collect());
    }
    let columns = |ty: usize| {
        let column =
            |roles| functions.iter().filter_map(|(_, rows)| rows[ty].ratio(roles)).collect();
        [Vec::new()].into_iter().chain(COLUMNS.map(|(_, roles)| column(roles)))
    };
    table.summarise(&[GEOMEAN, WORST], &Vec::from_iter((0..2).flat_map(columns)));
    table
}
