//! Why the front end gave up.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// With no diagnostics, a consequence of an error that has been reported.
#[derive(Clone, Debug, Default)]
pub struct Errors {
    /// What the kernel language lacks.
    pub refusals: Vec<Diagnostic>,
    /// What looks like a mistake in Rust, which rustc reports better. These are shown only if rustc
    /// turns out to accept the code.
    pub doubts: Vec<Diagnostic>,
}

pub type Result<T> = std::result::Result<T, Errors>;

impl Errors {
    pub fn doubt(span: Span, message: impl Into<String>) -> Errors {
        Errors::doubt_with_help(span, message, "spell out the types here, or write it more simply")
    }

    pub fn doubt_with_help(
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Errors {
        Errors { doubts: vec![Diagnostic::new(span, message).help(help)], ..Errors::default() }
    }

    pub fn refusal(span: Span, message: impl Into<String>, help: impl Into<String>) -> Errors {
        vec![Diagnostic::new(span, message).help(help)].into()
    }

    pub fn add(&mut self, other: Errors) {
        for (mine, theirs) in
            [(&mut self.refusals, other.refusals), (&mut self.doubts, other.doubts)]
        {
            for diagnostic in theirs {
                if mine.len() < MAX_REPORTED && !mine.contains(&diagnostic) {
                    mine.push(diagnostic);
                }
            }
        }
    }

    /// Moves the errors of library code to the user's call.
    #[must_use]
    pub fn at(mut self, span: Span) -> Errors {
        self.refusals
            .iter_mut()
            .chain(&mut self.doubts)
            .for_each(|diagnostic| diagnostic.span = span);
        self
    }

    #[must_use]
    pub fn into_doubts(self) -> Errors {
        Errors { doubts: self.into_diagnostics(), refusals: Vec::new() }
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        [self.refusals, self.doubts].concat()
    }
}

/// More than anyone reads.
const MAX_REPORTED: usize = 64;

impl From<Vec<Diagnostic>> for Errors {
    fn from(refusals: Vec<Diagnostic>) -> Errors {
        Errors { refusals, ..Errors::default() }
    }
}
