//! Names that both C and C++ take.

use rustc_hash::FxHashSet;

/// Their keywords, and the common macros that take no arguments and are not in capitals.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    class co_await co_return co_yield compl complex concept const const_cast consteval constexpr \
    constinit continue decltype default delete do double dynamic_cast else enum errno explicit \
    export extern false far float for friend goto i386 if imaginary inline int linux long mutable \
    namespace near new noexcept noreturn not not_eq nullptr operator or or_eq private protected \
    public register reinterpret_cast requires restrict return short signed sizeof small static \
    static_assert static_cast stderr stdin stdout struct switch template this thread_local throw \
    true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual void \
    volatile while xor xor_eq I NULL";

fn is_reserved(name: &str) -> bool {
    // A name such as `size_t` would hide the type from the rest of a declaration.
    name.ends_with("_t") || RESERVED.split_whitespace().any(|word| word == name)
}

/// Why C could not call a function of this name, if that is so.
pub fn check_symbol(name: &str) -> Result<(), String> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
        return Err(format!("`{name}` is not an ASCII identifier, so C cannot call it"));
    }
    if is_reserved(name) {
        return Err(format!("the name `{name}` is reserved in C or C++"));
    }
    Ok(())
}

/// The names of one scope.
#[derive(Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    /// The name, with underscores after it until it is free.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while is_reserved(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
