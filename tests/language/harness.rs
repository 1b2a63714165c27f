//! Compares every target with `generic-1`, which is the kernel's own body as rustc compiles it.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use spmd::{Target, with_target};

/// Makes a test of each function of a `u32`. It is called in the lanes that pass a condition, for
/// numbers that are small, large and at the edges of the integer types.
macro_rules! in_lanes {
    ($($(#[$attribute:meta])* fn $name:ident($x:ident: u32) -> $result:ty $body:block)*) => {$(
        #[test]
        fn $name() {
            #[spmd::function]
            $(#[$attribute])*
            fn subject($x: u32) -> $result $body

            #[spmd::kernel]
            fn kernel(inputs: &[u32], outputs: &mut [$result]) {
                for i in spmd::prelude::foreach(0..inputs.len()) {
                    if i % 7 != 3 {
                        outputs[i] = subject(inputs[i]);
                    }
                }
            }

            let inputs = $crate::harness::numbers();
            $crate::harness::agree(|| {
                let mut outputs = vec![<$result>::default(); inputs.len()];
                kernel(&inputs, &mut outputs);
                outputs
            });
        }
    )*};
}

/// An odd number of them, so that every width has a tail.
pub fn numbers() -> Vec<u32> {
    let edges = [7, 8, 15, 16, 31].into_iter().flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
    let scattered = (1..=200_u32).map(|n| n.wrapping_mul(0x9e37_79b9) >> (n % 4 * 8));
    (0..=65).chain(edges).chain([u32::MAX]).chain(scattered).collect()
}

/// Checks that `run` gives the same list on every target.
#[track_caller]
pub fn agree<T: Debug>(run: impl Fn() -> Vec<T>) {
    let shown = |target| {
        with_target(target, &run).iter().map(|item| format!("{item:?}")).collect::<Vec<_>>()
    };
    let expected = shown(Target::Generic1);
    assert!(!expected.is_empty(), "the test gives nothing to compare");
    for &target in Target::available() {
        let found = shown(target);
        assert_eq!(found.len(), expected.len(), "on {target}");
        for (position, (found, expected)) in found.iter().zip(&expected).enumerate() {
            assert_eq!(found, expected, "item {position} on {target}");
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

thread_local! {
    /// `Some` while a panic is expected.
    static CAUGHT: RefCell<Option<Vec<Panic>>> = const { RefCell::new(None) };
}

/// The panic that `run` ends in on a target.
#[track_caller]
pub fn panic_on<T>(target: Target, run: impl FnOnce() -> T) -> Panic {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            CAUGHT.with_borrow_mut(|caught| match (caught, info.location()) {
                (Some(caught), Some(place)) => {
                    let message = info.payload_as_str().unwrap_or_default().to_owned();
                    caught.push(Panic {
                        message,
                        file: place.file().to_owned(),
                        line: place.line(),
                    });
                }
                _ => usual(info),
            });
        }));
    });
    CAUGHT.set(Some(Vec::new()));
    _ = panic::catch_unwind(AssertUnwindSafe(|| with_target(target, run)));
    CAUGHT.take().unwrap_or_default().pop().unwrap_or_else(|| panic!("no panic on {target}"))
}

/// Checks that `run` panics with the same message and place on every target.
#[track_caller]
pub fn panic_alike<T>(run: impl Fn() -> T) {
    let expected = panic_on(Target::Generic1, &run);
    for &target in Target::available() {
        assert_eq!(panic_on(target, &run), expected, "on {target}");
    }
}
