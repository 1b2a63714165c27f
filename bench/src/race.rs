//! One race: its contestants, the check that they agree, and their times.

use std::time::Duration;

use anyhow::{Context, Result};
use spmd::Target;

use crate::agreement::Agreement;
use crate::ispc::Build;
use crate::size::Size;
use crate::timing;

/// Who compiles a kernel's Rust source.
#[derive(Clone, Copy)]
pub enum Form {
    Spmd,
    /// spmd, with `get_unchecked` for each index.
    Unchecked,
    /// rustc alone, with the features of this target.
    Plain(Target),
}

/// The conditions of a race.
pub struct Track<'a> {
    pub target: Target,
    pub size: Size,
    /// The forms of the Rust source to time beside spmd's. Guests run wherever ISPC does.
    pub rivals: &'a [Role],
    /// The race's ISPC source at each width, the default first.
    pub builds: &'a [Build],
    pub budget: Duration,
}

impl<'a> Track<'a> {
    /// Starts a race whose contestants all write to one buffer, which begins as `output`.
    pub fn race<T>(&'a self, output: Vec<T>, agreement: Agreement) -> Race<'a, T> {
        Race { track: self, output, agreement, contestants: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Spmd,
    Unchecked,
    Scalar,
    AutoVectorised,
    /// ISPC, at the named target and width.
    Ispc(&'static str),
    /// Something that only this race compares with.
    Guest(&'static str),
}

/// The seconds that a call takes, for each contestant in the order of entry.
pub struct Times(pub Vec<(Role, f64)>);

impl Times {
    /// A race may enter several ISPC functions, and then the fastest one counts.
    pub fn of(&self, role: Role) -> f64 {
        let times = self.0.iter().filter(|(other, _)| *other == role).map(|&(_, seconds)| seconds);
        times.fold(f64::INFINITY, f64::min)
    }
}

/// Makes so many calls. The loop is inside, so that a call costs one indirect jump for everyone.
type Runner<'a, T> = Box<dyn Fn(&mut [T], u32) + 'a>;

pub struct Race<'a, T> {
    track: &'a Track<'a>,
    output: Vec<T>,
    agreement: Agreement,
    contestants: Vec<(Role, Runner<'a, T>)>,
}

impl<'a, T: Copy + Into<f64>> Race<'a, T> {
    /// Enters a kernel in its forms. `forms` is what `#[forms]` defines.
    pub fn rust<F: Copy + 'a>(
        mut self,
        forms: fn(Form) -> F,
        call: impl Fn(F, &mut [T]) + Copy + 'a,
    ) -> Self {
        self.enter(Role::Scalar, forms(Form::Plain(Target::Generic1)), call);
        self.enter(Role::Spmd, forms(Form::Spmd), call);
        let plain = Form::Plain(self.track.target);
        for (role, form) in [(Role::AutoVectorised, plain), (Role::Unchecked, Form::Unchecked)] {
            if self.track.rivals.contains(&role) {
                self.enter(role, forms(form), call);
            }
        }
        self
    }

    /// Enters exported ISPC functions, which are ways to do one job, at each width. `F` is a pointer
    /// to any of them, and `call` answers for that type being right when it makes its `unsafe` call.
    pub fn ispc<F: Copy + 'a>(
        mut self,
        names: &[&str],
        call: impl Fn(F, &mut [T]) + Copy + 'a,
    ) -> Result<Self> {
        for build in self.track.builds {
            for name in names {
                // SAFETY: `F` is an `unsafe` function pointer, and the track outlives the race.
                let function = *unsafe { build.library.get::<F>(name.as_bytes()) }?;
                self.enter(Role::Ispc(build.variant), function, call);
            }
        }
        Ok(self)
    }

    pub fn guest<F: Copy + 'a>(
        mut self,
        name: &'static str,
        function: F,
        call: impl Fn(F, &mut [T]) + 'a,
    ) -> Self {
        if !self.track.builds.is_empty() {
            self.enter(Role::Guest(name), function, call);
        }
        self
    }

    fn enter<F: Copy + 'a>(&mut self, role: Role, function: F, call: impl Fn(F, &mut [T]) + 'a) {
        let function = std::hint::black_box(function);
        let run = move |output: &mut [T], calls| (0..calls).for_each(|_| call(function, output));
        self.contestants.push((role, Box::new(run)));
    }

    pub fn run(mut self) -> Result<Times> {
        spmd::with_target(self.track.target, || {
            self.check()?;
            if !self.track.rivals.contains(&Role::Scalar) {
                self.contestants.retain(|(role, _)| *role != Role::Scalar);
            }
            let seconds = timing::fastest(self.contestants.len(), self.track.budget, |n, calls| {
                (self.contestants[n].1)(&mut self.output, calls)
            });
            Ok(Times(self.contestants.iter().map(|(role, _)| *role).zip(seconds).collect()))
        })
    }

    fn check(&self) -> Result<()> {
        let output_of = |run: &Runner<T>| {
            let mut output = self.output.clone();
            run(&mut output, 1);
            output
        };
        let scalar = self.contestants.iter().find(|(role, _)| *role == Role::Scalar);
        let expected = output_of(&scalar.context("the race has no Rust kernel")?.1);
        let mut others = self.contestants.iter().filter(|(role, _)| *role != Role::Scalar);
        others.try_for_each(|(role, run)| {
            let outcome = self.agreement.check(&expected, &output_of(run));
            outcome.with_context(|| format!("the output of {role:?} is wrong"))
        })
    }
}
