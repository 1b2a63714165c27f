//! Lane-aware code. Its results depend on the width, so each kernel has a model in plain Rust.

#![allow(clippy::too_many_arguments, clippy::needless_late_init, reason = "both are under test")]

use crate::harness::*;

/// Makes a test of each kernel, as `agree!` does. The block after `model(width)` has to do to the
/// same parameters what the kernel does in gangs of that width.
macro_rules! modelled {
    ($(
        $(#[doc = $doc:literal])*
        #[given($($input:expr),* $(,)?)]
        fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
        model($width:ident) $model:block
    )*) => {$(
        #[test]
        fn $name() {
            fn model($width: usize, $($parameter: $type),*) $(-> $result)? $model

            let forms = forms!(fn $name(width: &mut usize, $($parameter: $type),*) $(-> $result)? {
                *width = lane_count();
                $body
            });
            let observe = |call: &mut dyn FnMut($($type),*) $(-> $result)?| {
                let ($(mut $parameter,)*) = ($($input,)*);
                let result = call($(Argument::pass(&mut $parameter)),*);
                vec![
                    ("the result", format!("{result:?}")),
                    $((stringify!($parameter), format!("{:?}", $parameter))),*
                ]
            };
            forms.follow(
                |kernel| {
                    let mut width = 0;
                    let observed = observe(&mut |$($parameter),*| kernel(&mut width, $($parameter),*));
                    (width, observed)
                },
                |width| observe(&mut |$($parameter),*| model(width, $($parameter),*)),
            );
        }
    )*};
}

mod carried;
mod exchange;
mod gang_updates;
mod summaries;
mod unmasked;

/// Which iterations are on: all of them, about half, or at most one lane of any gang.
fn masks() -> Buffer<bool> {
    let lone = fastrand::usize(..len().clamp(1, 64));
    match (Case::current().is_systematic(), fastrand::bool()) {
        (true, _) => each(|_| true),
        (_, true) => each(|_| fastrand::bool()),
        (_, false) => each(|i| i % 64 == lone),
    }
}

/// The iterations that are on, in each gang that has any.
fn gangs(width: usize, on: &[bool]) -> Vec<Vec<usize>> {
    let active: Vec<usize> = (0..on.len()).filter(|&i| on[i]).collect();
    active.chunk_by(|i, j| i / width == j / width).map(Vec::from).collect()
}

/// Each iteration that is on, with all of its gang that are.
fn members(width: usize, on: &[bool]) -> Vec<(usize, Vec<usize>)> {
    let of_gang = |gang: Vec<usize>| gang.clone().into_iter().map(move |i| (i, gang.clone()));
    gangs(width, on).into_iter().flat_map(of_gang).collect()
}

/// An output with one copy of `value` for each iteration.
fn all_of<T: Copy>(value: T) -> Buffer<T> {
    each(|_| value)
}
