//! The names of compiled functions, as debuggers, profilers and backtraces show them.

use crate::options::Target;

/// A symbol that they all demangle to `spmd::TARGET::PATH`. It is in rustc's legacy scheme, and
/// has only characters that are allowed in an identifier of an `extern` block.
pub fn symbol(target: Target, path: &[&str], hash: u64) -> String {
    let hash = format!("h{hash:016x}");
    let names = [&["spmd", target.name()], path, &[&hash]].concat();
    let parts = names.iter().flat_map(|name| name.split("::")).map(identifier);
    format!("_ZN{}E", parts.map(|part| format!("{}{part}", part.len())).collect::<String>())
}

pub fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
