//! What the tests need of `tests/platforms/node.mjs`. On the web a panic is a trap, which only
//! JavaScript can catch, and there is nowhere to print.

type Work<'a> = &'a mut dyn FnMut();

#[allow(improper_ctypes, reason = "the runner only hands the pointer back")]
#[link(wasm_import_module = "tests")]
unsafe extern "C" {
    /// Calls [`run_attempt`] with `work`, and gives whether that returns.
    fn attempt(work: &mut Work) -> bool;
    fn report(text: *const u8, length: usize);
}

#[unsafe(no_mangle)]
extern "C" fn run_attempt(work: &mut Work) {
    work();
}

/// The runner calls this first.
#[unsafe(no_mangle)]
extern "C" fn report_panics() {
    std::panic::set_hook(Box::new(|info| {
        let text = info.to_string();
        // SAFETY: the runner only reads the text.
        unsafe { report(text.as_ptr(), text.len()) }
    }));
    super::catch(|| {}).expect("nothing panics");
}

/// A trap runs no destructors.
pub fn catch_unwind<R>(work: std::panic::AssertUnwindSafe<impl FnOnce() -> R>) -> Result<R, ()> {
    let (mut work, mut result) = (Some(work), None);
    let mut once: Work = &mut || result = work.take().map(|work| work());
    // SAFETY: the runner hands the reference back before it returns.
    unsafe { attempt(&mut once) };
    result.ok_or(())
}
