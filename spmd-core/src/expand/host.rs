//! The program that the macro runs in.

use std::env;

use crate::link::Goal;

fn program() -> String {
    let path = env::current_exe().unwrap_or_default();
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// An editor wants only the scalar form. It gets our errors from `cargo check`.
pub fn is_editor() -> bool {
    let program = program();
    program.contains("rust-analyzer") || program.contains("proc-macro-srv")
}

/// Whether machine code is wanted. When in doubt, it is.
pub fn goal() -> Goal {
    let arguments: Vec<_> =
        env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let joined = arguments.iter().filter_map(|argument| argument.strip_prefix("--emit="));
    let apart =
        arguments.windows(2).filter(|pair| pair[0] == "--emit").map(|pair| pair[1].as_str());
    let mut outputs = joined.chain(apart).flat_map(|list| list.split(',')).peekable();
    let only_checks = outputs.peek().is_some()
        && outputs.all(|output| output.starts_with("dep-info") || output.starts_with("metadata"));
    if only_checks || program() == "rustdoc" { Goal::Check } else { Goal::Build }
}

/// Tells the crate being compiled from those that it depends on. Nothing depends on a binary, so
/// its name is left out, and the names in its errors stay the same when it is renamed.
pub fn crate_name() -> String {
    if env::var_os("CARGO_BIN_NAME").is_some() {
        return "a binary".to_owned();
    }
    ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"]
        .map(|name| env::var(name).unwrap_or_default())
        .join(" ")
}
