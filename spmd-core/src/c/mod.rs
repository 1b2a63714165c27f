//! A kernel as C sees it, and the header that says so.
//!
//! `front::export` finds the [`Function`] of an exported kernel, and `expand::export` defines it.

mod declare;
mod names;

use names::Names;
pub use names::check_symbol;

use crate::front::primitive::Primitive;

/// A type for which all bits are valid, but for a `bool` that is passed or returned by itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Number(Primitive),
    Array(Box<Type>, u64),
    /// The position of one of the function's structs.
    Struct(usize),
}

#[derive(Clone, Debug)]
pub struct Struct {
    /// As Rust spells it, with any generic arguments.
    pub name: String,
    pub fields: Vec<(String, Type)>,
    /// If it has `repr(align)`.
    pub align: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Value,
    /// A value that C passes by its address: an array, or a struct with `repr(align)`, on whose
    /// registers C compilers and rustc need not agree.
    Copied,
    Reference {
        is_mutable: bool,
    },
    /// A pointer, and then the number of elements.
    Slice {
        is_mutable: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Param {
    pub way: Way,
    pub ty: Type,
}

/// After its parameters it takes a pointer to each result, and it returns a status.
#[derive(Clone, Debug)]
pub struct Function {
    pub params: Vec<Param>,
    pub results: Vec<Type>,
    /// Whether the kernel returns its results as a tuple.
    pub returns_tuple: bool,
    /// Each comes after those that it holds.
    pub structs: Vec<Struct>,
}

/// What a header needs of one kernel, as text in C.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The name and the definition of each struct, in the order of [`Function::structs`].
    pub structs: Vec<(String, String)>,
    pub prototype: String,
}
