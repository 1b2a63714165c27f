//! Internal errors. One unwinds as a panic does, and learns on its way where it happened.

use std::any::Any;
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::diagnostic::Diagnostic;
use crate::options::Target;
use crate::source::Span;

#[derive(Debug)]
pub struct Fault {
    pub problem: String,
    pass: Option<String>,
    /// `None` in the passes that all targets share.
    target: Option<Target>,
}

impl Fault {
    /// What a panic brought.
    pub fn of(payload: Box<dyn Any + Send>) -> Fault {
        payload.downcast().map(|fault| *fault).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let problem = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Fault { problem: problem.to_owned(), pass: None, target: None }
        })
    }

    pub fn report(&self, kernel: &str) -> Diagnostic {
        let target = self.target.map_or("every target", Target::name);
        let mut message = format!("internal error in spmd while compiling `{kernel}` for {target}");
        self.pass.iter().for_each(|pass| _ = write!(message, ", in the pass `{pass}`"));
        Diagnostic::new(Span::KERNEL, format!("{message}: {}", self.problem)).help(
            "this is a fault in spmd, so please report it. Meanwhile `SPMD_DEBUG=no-NAME` turns an \
             optimisation off, and `targets = \"..\"` leaves a target out",
        )
    }
}

/// Gives up, as a panic would, but prints nothing.
pub fn raise<R>(problem: String) -> R {
    resume_unwind(Box::new(problem))
}

pub fn in_pass<R>(pass: &str, work: impl FnOnce() -> R) -> R {
    amending(work, |fault| _ = fault.pass.get_or_insert_with(|| pass.to_owned()))
}

pub fn for_target<R>(target: Target, work: impl FnOnce() -> R) -> R {
    amending(work, |fault| fault.target = Some(target))
}

fn amending<R>(work: impl FnOnce() -> R, amend: impl FnOnce(&mut Fault)) -> R {
    catch(work).unwrap_or_else(|mut fault| {
        amend(&mut fault);
        resume_unwind(Box::new(fault))
    })
}

/// What `work` leaves half done has to be dropped.
pub fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(Fault::of)
}
