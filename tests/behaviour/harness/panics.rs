//! Catches a panic together with its place in the source.

use std::cell::{Cell, RefCell};
#[cfg(not(target_arch = "wasm32"))]
use std::panic::catch_unwind;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[cfg(target_arch = "wasm32")]
use super::wasm::catch_unwind;

#[derive(Debug, PartialEq, Eq)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

/// Runs `work`. If it panics, nothing is printed.
pub fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(install_hook);
    let was_catching = IS_CATCHING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    outcome.map_err(|_| CAUGHT.take().expect("the hook saw the panic"))
}

fn install_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| match info.location() {
        Some(location) if IS_CATCHING.get() => CAUGHT.set(Some(Panic {
            message: info.payload_as_str().unwrap_or_default().to_owned(),
            file: location.file().to_owned(),
            line: location.line(),
        })),
        _ => print(info),
    }));
}
