//! The names of compiled functions, as debuggers, profilers and backtraces show them.

use crate::options::Target;

/// A symbol that they all demangle to `spmd::TARGET::PATH`. It is in rustc's legacy scheme, and
/// has only characters that are allowed in an identifier of an `extern` block. `hash` is
/// up to 16 hexadecimal digits.
pub fn symbol(target: Target, path: &[&str], hash: &str) -> String {
    let hash = format!("h{hash:0>16}");
    let names = [&["spmd", target.name()], path, &[&hash]].concat();
    let parts = names.iter().flat_map(|name| name.split("::")).map(identifier);
    format!("_ZN{}E", parts.map(|part| format!("{}{part}", part.len())).collect::<String>())
}

pub fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
