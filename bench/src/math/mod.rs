//! Races each math function, over arrays in the first-level cache, against ISPC's and SLEEF's.

mod functions;
mod sleef;
mod table;

use std::time::Duration;

use anyhow::{Context, Result};
use spmd::Target;

pub use self::functions::ALL;
use self::sleef::Sleef;
use self::table::Row;
use crate::agreement::Agreement;
use crate::arguments::Arguments;
use crate::ispc::{Build, Ispc};
use crate::table::Table;
use crate::timing;

const ISPC_SOURCE: &str = include_str!("functions.ispc");
const LENGTH: usize = 1024;

type Kernel<T> = fn(&[T], &[T], &mut [T]);
type Runner<'a, T> = Box<dyn Fn(&mut [T]) + 'a>;

pub struct Function {
    pub name: &'static str,
    /// Where the two arguments lie. A function of one ignores the second.
    domains: [std::ops::Range<f64>; 2],
    /// SLEEF's name, and its accuracies: the nearest to ours, and that of its fastest version.
    sleef: Option<[&'static str; 3]>,
    single: Kernel<f32>,
    double: Kernel<f64>,
}

trait Float: Copy + Default + Into<f64> {
    /// As SLEEF's names and `functions.ispc` have it.
    const LETTER: char;
    fn nearest(number: f64) -> Self;
}

impl Float for f32 {
    const LETTER: char = 'f';
    fn nearest(number: f64) -> f32 {
        number as f32
    }
}

impl Float for f64 {
    const LETTER: char = 'd';
    fn nearest(number: f64) -> f64 {
        number
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Spmd,
    IspcDefault,
    IspcOther,
    SleefNearest,
    SleefFastest,
}

struct Rivals<'a> {
    target: Target,
    builds: &'a [Build],
    sleef: &'a Sleef,
    budget: Duration,
}

pub fn run(ispc: &Ispc, arguments: &Arguments) -> Result<Vec<Table>> {
    let sleef = Sleef::find()?;
    ispc.compile_all(&[ISPC_SOURCE], &arguments.targets)?;
    let mut tables = Vec::new();
    for &target in &arguments.targets {
        let builds = ispc.load(ISPC_SOURCE, target)?;
        let rivals = Rivals { target, builds: &builds, sleef: &sleef, budget: arguments.budget };
        let mut rows = Vec::new();
        for function in &arguments.functions {
            let race = || {
                Ok([
                    rivals.race(function, function.single)?,
                    rivals.race(function, function.double)?,
                ])
            };
            let both: Result<_> = race();
            rows.push((
                function.name,
                both.with_context(|| format!("{} on {target}", function.name))?,
            ));
        }
        tables.push(table::of(target, &rows));
    }
    Ok(tables)
}

impl Rivals<'_> {
    fn race<T: Float>(&self, function: &Function, kernel: Kernel<T>) -> Result<Row> {
        let mut rng = fastrand::Rng::with_seed(1);
        let [xs, ys]: [Vec<T>; 2] = function.domains.clone().map(|domain| {
            let random = |_| T::nearest(domain.start + rng.f64() * (domain.end - domain.start));
            (0..LENGTH).map(random).collect()
        });
        let mut contestants = self.rivals(function, &xs, &ys)?;
        contestants.push((Role::Spmd, Box::new(|out| kernel(&xs, &ys, out))));

        let [mut expected, mut out] = [(); 2].map(|()| vec![T::default(); LENGTH]);
        spmd::with_target(Target::Generic1, || kernel(&xs, &ys, &mut expected));
        spmd::with_target(self.target, || {
            for (role, run) in &contestants {
                out.fill(T::default());
                run(&mut out);
                let outcome = Agreement::Within(1e-3).check(&expected, &out);
                outcome.with_context(|| format!("the output of {role:?} is wrong"))?;
            }
            let seconds = timing::fastest(contestants.len(), self.budget, |n, calls| {
                (0..calls).for_each(|_| contestants[n].1(&mut out));
            });
            let roles = contestants.iter().map(|(role, _)| *role);
            Ok(Row(roles.zip(seconds.iter().map(|all| all / LENGTH as f64)).collect()))
        })
    }

    fn rivals<'a, T: Float>(
        &'a self,
        function: &Function,
        xs: &'a [T],
        ys: &'a [T],
    ) -> Result<Vec<(Role, Runner<'a, T>)>> {
        type Exported<T> = unsafe extern "C" fn(i32, *const T, *const T, *mut T);
        let mut rivals: Vec<(Role, Runner<T>)> = Vec::new();
        let name = format!("{}_{}_all", function.name, T::LETTER);
        for (position, build) in self.builds.iter().enumerate() {
            // SAFETY: all of `functions.ispc` has this type, and `self` keeps the library loaded.
            let Ok(symbol) = (unsafe { build.library.get::<Exported<T>>(name.as_bytes()) }) else {
                continue;
            };
            let (role, exported) =
                (if position == 0 { Role::IspcDefault } else { Role::IspcOther }, *symbol);
            // SAFETY: all three arrays have this length.
            let run = move |out: &mut [T]| unsafe {
                exported(LENGTH as i32, xs.as_ptr(), ys.as_ptr(), out.as_mut_ptr())
            };
            rivals.push((role, Box::new(run)));
        }
        if let Some([name, nearest, fastest]) = function.sleef {
            for (role, accuracy) in [(Role::SleefNearest, nearest), (Role::SleefFastest, fastest)] {
                rivals.push((role, self.sleef.runner(name, accuracy, self.target, [xs, ys])?));
            }
        }
        Ok(rivals)
    }
}
