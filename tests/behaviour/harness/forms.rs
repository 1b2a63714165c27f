//! Runs the forms of a function and compares what they do.

use spmd::{Target, with_target};

use super::buffer::Buffer;
use super::inputs::Case;
use super::panics::{Panic, catch};

/// One function as pointers of type `F`.
pub struct Forms<F> {
    /// The source as rustc compiles it, untouched by any attribute.
    pub plain: F,
    pub kernels: [(&'static str, F); 3],
}

/// What a call left in each place, by name. As text, all NaNs are alike and the two zeros differ.
type Observed = Vec<(&'static str, String)>;

impl<F: Copy> Forms<F> {
    /// Calls `check` with each kernel on each target. It also gets the words that name the two.
    pub fn each(&self, mut check: impl FnMut(F, &str)) {
        for &target in Target::available() {
            for (widths, kernel) in self.kernels {
                with_target(target, || check(kernel, &format!("on {target} at {widths}")));
            }
        }
    }

    pub fn agree(&self, call: impl Fn(F) -> Observed) {
        let panics = self.compare(call);
        assert!(panics.is_empty(), "plain Rust panics, so the case shows nothing: {:?}", panics[0]);
    }

    pub fn panic_alike(&self, call: impl Fn(F) -> Observed) {
        assert!(!self.compare(call).is_empty(), "plain Rust panics in no case");
    }

    /// For lane-aware kernels. `call` also gives the width that it ran at, for which `model` answers.
    pub fn follow(&self, call: impl Fn(F) -> (usize, Observed), model: impl Fn(usize) -> Observed) {
        for case in Case::all() {
            self.each(|kernel, form| {
                let (width, actual) = case.run(|| call(kernel));
                let (expected, actual) = (Ok(case.run(|| model(width))), Ok(actual));
                assert!(actual == expected, "{form}, {case:?}: {}", difference(&expected, &actual));
            });
        }
    }

    /// Gives the panics that all the forms agreed on.
    fn compare(&self, call: impl Fn(F) -> Observed) -> Vec<Panic> {
        let in_case = |case: Case| {
            let expected = catch(|| case.run(|| call(self.plain)));
            self.each(|kernel, form| {
                let actual = catch(|| case.run(|| call(kernel)));
                assert!(actual == expected, "{form}, {case:?}: {}", difference(&expected, &actual));
            });
            expected.err()
        };
        Case::all().filter_map(in_case).collect()
    }
}

fn difference(expected: &Result<Observed, Panic>, actual: &Result<Observed, Panic>) -> String {
    let (Ok(expected), Ok(actual)) = (expected, actual) else {
        let (expected, actual) = (expected.as_ref().err(), actual.as_ref().err());
        return format!("the kernel's panic is {actual:?}, and plain Rust's is {expected:?}");
    };
    let mut places = expected.iter().zip(actual);
    let ((name, expected), (_, actual)) = places.find(|(a, b)| a != b).expect("they differ");
    let mut items = expected.split(", ").zip(actual.split(", ")).enumerate();
    let (index, (expected, actual)) = items.find(|(_, (a, b))| a != b).expect("they differ");
    format!("item {index} of {name} is {actual}, and in plain Rust it is {expected}")
}

/// A parameter's type, for which a test holds a `Held`.
pub trait Argument<'a, Held> {
    fn pass(held: &'a mut Held) -> Self;
}

impl<T: Copy> Argument<'_, T> for T {
    fn pass(held: &mut T) -> T {
        *held
    }
}

impl<'a, T> Argument<'a, Buffer<T>> for &'a [T] {
    fn pass(held: &'a mut Buffer<T>) -> Self {
        held
    }
}

impl<'a, T> Argument<'a, Buffer<T>> for &'a mut [T] {
    fn pass(held: &'a mut Buffer<T>) -> Self {
        held
    }
}

impl<'a, T> Argument<'a, Box<T>> for &'a T {
    fn pass(held: &'a mut Box<T>) -> Self {
        held
    }
}

impl<'a, T> Argument<'a, Box<T>> for &'a mut T {
    fn pass(held: &'a mut Box<T>) -> Self {
        held
    }
}
