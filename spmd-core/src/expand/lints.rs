//! Warnings of slow code in a build: errors under `deny(..)`, and else only if `SPMD_DEBUG` asks.

use proc_macro2::TokenStream;

use super::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::front::lower::Kernel;
use crate::link::{Linkage, examine};
use crate::options::{KernelOptions, Level, Platform};
use crate::report::{Warning, merge_warnings};

/// `compiled` are the instances of one kernel.
pub fn judge(
    compiled: &[(Kernel, Linkage)],
    options: &KernelOptions,
    platform: &Platform,
    reporter: &Reporter<'_>,
) -> TokenStream {
    if !options.levels.denies_any() && !platform.debug.perfwarn {
        return TokenStream::new();
    }
    let (mut warnings, mut target_count) = (Vec::new(), 0);
    for (kernel, _) in compiled.iter().filter(|(_, linkage)| linkage.obstacle().is_none()) {
        let examined = examine(&kernel.module, options, platform, |exam| {
            let (study, targets) = (exam.study(&|_, _| {})?, exam.targets());
            target_count = targets.len();
            let outcomes =
                targets.into_iter().map(|(isa, width)| study.lower(isa, width, &|_, _| {}));
            warnings.extend(outcomes.flat_map(|outcome| outcome.warnings()));
            Ok(())
        });
        if let Err(errors) = examined {
            return reporter.errors(&errors);
        }
    }

    let each = merge_warnings(warnings).into_iter().map(|warning| {
        let (lint, diagnostic) = (warning.lint, worded(warning, target_count));
        match options.levels.of(lint) {
            Level::Deny => {
                let message =
                    format!("{}\nnote: the kernel denies `{}`", diagnostic.message, lint.name());
                reporter.errors(&[Diagnostic { message, ..diagnostic }])
            }
            Level::Warn if platform.debug.perfwarn => reporter.lint(lint.name(), &diagnostic),
            _ => TokenStream::new(),
        }
    });
    each.collect()
}

fn worded(Warning { mut diagnostic, targets, .. }: Warning, target_count: usize) -> Diagnostic {
    if targets.len() < target_count {
        let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
        diagnostic.message += &format!("\nnote: only on {}", names.join(", "));
    }
    diagnostic
}
