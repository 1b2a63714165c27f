//! Runs the part of the compiler that finds errors on source text, with no rustc and no LLVM.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use spmd_core::front::{compile_source, limits};
use spmd_core::pipeline;

/// Far more than any input within the limits takes, even in a debug build on a busy machine.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Accepted,
    /// The messages.
    Refused(Vec<String>),
    /// It panicked, reported an internal error or did not finish.
    Broke(String),
}

/// What the compiler says to the function `kernel` of the source.
pub fn check(source: &str) -> Answer {
    let (source, (sender, receiver)) = (source.to_owned(), mpsc::channel());
    let work = move || {
        let front = compile_source(&source, "kernel");
        let prepared = front.and_then(|(module, _)| {
            pipeline::prepare(module, Default::default(), &pipeline::validate)
        });
        _ = sender.send(prepared.err().unwrap_or_default());
    };
    let worker = thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work);
    let worker = worker.expect("the system can start a thread");
    let messages: Vec<String> = match receiver.recv_timeout(PATIENCE) {
        Ok(diagnostics) => diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect(),
        Err(RecvTimeoutError::Timeout) => return Answer::Broke("it did not finish".to_owned()),
        Err(RecvTimeoutError::Disconnected) => {
            let message = worker.join().err().and_then(|panic| panic.downcast::<String>().ok());
            return Answer::Broke(format!("a pass panicked: {}", message.unwrap_or_default()));
        }
    };
    match messages.iter().find(|message| message.contains("internal error")) {
        Some(message) => Answer::Broke(message.clone()),
        None if messages.is_empty() => Answer::Accepted,
        None => Answer::Refused(messages),
    }
}
