//! One run of the front end, and what it has worked out so far.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::Name;
use super::constant::Constant;
use super::error::{Errors, Result};
use super::infer::Typed;
use super::layout::Layout;
use super::library::public_name;
use super::limits::MAX_DEPENDENCY_DEPTH;
use super::program::{DefId, Program};
use super::signature::Signature;
use super::types::{Goal, Head, Ty};
use crate::ir::{Borrow, Scalar};
use crate::source::Span;
use crate::system::System;

/// What the build decides.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub usize: Scalar,
    /// The alignment of `u64` and `f64`.
    pub wide_align: u64,
    pub debug_assertions: bool,
}

impl Settings {
    pub fn new(system: &System, debug_assertions: bool) -> Settings {
        Settings { usize: system.usize, wide_align: system.wide_align, debug_assertions }
    }
}

/// An expression, by its owner and span, under some generic arguments.
pub type BodyKey = (DefId, Span, Vec<Ty>);

pub struct Session<'a> {
    pub program: Program<'a>,
    pub settings: Settings,
    pub signatures: Cache<DefId, Rc<Signature>>,
    pub predicates: Cache<DefId, Rc<Vec<Goal>>>,
    pub headers: Cache<DefId, Ty>,
    pub declared_types: Cache<(DefId, Span), Ty>,
    pub bodies: Cache<BodyKey, Rc<Typed<'a>>>,
    /// The key also tells whether the value is that after the coercion.
    pub constants: Cache<(DefId, Span, Vec<Ty>, bool), Rc<Constant>>,
    pub layouts: Cache<Ty, Rc<Layout>>,
    pub borrows: Cache<Ty, Borrow>,
    pub digests: Cache<Ty, u64>,
    pub normalised: Cache<Ty, Ty>,
    pub implementations: Cache<Ty, Option<Ty>>,
    /// The `Option`s in memory that a caller shares.
    pub shared_options: RefCell<FxHashSet<Ty>>,
    /// The string literals, which kernels handle by position.
    pub strings: RefCell<Vec<Name>>,
    /// The imports that we took for the library's: unit, path as written and path in the library.
    pub assumptions: RefCell<Vec<(super::program::UnitId, Name, String)>>,
    depth: Cell<usize>,
}

/// Answers by question. `None` marks one that is being worked out.
pub struct Cache<K, V>(RefCell<FxHashMap<K, Option<Result<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<'a> Session<'a> {
    pub fn new(program: Program<'a>, settings: Settings) -> Session<'a> {
        Session {
            program,
            settings,
            signatures: Cache::default(),
            predicates: Cache::default(),
            headers: Cache::default(),
            declared_types: Cache::default(),
            bodies: Cache::default(),
            constants: Cache::default(),
            layouts: Cache::default(),
            borrows: Cache::default(),
            digests: Cache::default(),
            normalised: Cache::default(),
            implementations: Cache::default(),
            shared_options: RefCell::default(),
            strings: RefCell::default(),
            assumptions: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    /// Works something out once, and refuses what is defined by itself.
    pub fn query<K: Clone + Eq + Hash, V: Clone>(
        &self,
        cache: &Cache<K, V>,
        key: K,
        span: Span,
        compute: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        if let Some(known) = cache.0.borrow().get(&key) {
            let help = "a type, bound or constant cannot be defined by itself";
            return known.clone().unwrap_or_else(|| {
                Err(Errors::doubt_with_help(span, "this depends on itself", help))
            });
        }
        // One definition takes several queries.
        if self.depth.get() > 8 * MAX_DEPENDENCY_DEPTH {
            let message = "this is defined through too long a chain of other items";
            return Err(Errors::refusal(span, message, "shorten the chain"));
        }
        cache.0.borrow_mut().insert(key.clone(), None);
        self.depth.set(self.depth.get() + 1);
        let answer = compute();
        self.depth.set(self.depth.get() - 1);
        cache.0.borrow_mut().insert(key, Some(answer.clone()));
        answer
    }

    /// Fails if the item uses something that the language lacks.
    pub fn require_supported(&self, id: DefId) -> Result<()> {
        let problems = self.program.lineage(id).flat_map(|id| &self.program.item(id).problems);
        let problems: Vec<_> = problems.cloned().collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
    }

    /// Whether a callee is one of the library's rare paths.
    pub fn is_cold(&self, callee: &Ty) -> bool {
        let Head::Item(id) = callee.head else { return false };
        self.program.item(id).function().is_some_and(|function| function.is_cold)
    }

    /// The position of a string literal.
    pub fn string_number(&self, text: &Name) -> u64 {
        let mut strings = self.strings.borrow_mut();
        let position = strings.iter().position(|known| known == text).unwrap_or(strings.len());
        if position == strings.len() {
            strings.push(text.clone());
        }
        position as u64
    }

    /// The generic parameters of an item, as its own arguments.
    pub fn identity(&self, id: DefId) -> Vec<Ty> {
        (0..self.program.param_count(id) as u32).map(|index| Ty::leaf(Head::Param(index))).collect()
    }

    /// The name of the library's struct or enum that a type is, or else nothing.
    pub fn library_type(&self, ty: &Ty) -> &'a str {
        if let Head::Adt(id) = ty.head { self.program.library_name(id) } else { "" }
    }

    /// What `*` makes of a type, and what a method call looks through.
    pub fn pointee(&self, ty: &Ty) -> Option<Ty> {
        match (ty.head, self.library_type(ty)) {
            (Head::Reference(_) | Head::Pointer(_), _) | (_, "Box") => Some(ty.args[0].clone()),
            (_, "Vec") => Some(ty.args[0].slice()),
            _ => None,
        }
    }

    /// A type as the user would write it inside `owner`.
    pub fn describe(&self, ty: &Ty, owner: Option<DefId>) -> String {
        let list =
            |types: &[Ty]| types.iter().map(|ty| self.describe(ty, owner)).collect::<Vec<_>>();
        if ty.size > 64 {
            return "..".to_owned();
        }
        let args = list(&ty.args);
        let mutable = |mutability| mutability == super::ast::Mutability::Mutable;
        let applied = |id: DefId, args: &[String]| match self.program.item(id).written_name() {
            name if args.is_empty() => name.to_owned(),
            name => format!("{name}<{}>", args.join(", ")),
        };
        match ty.head {
            Head::Primitive(primitive) => primitive.name().to_owned(),
            Head::Never => "!".to_owned(),
            Head::Str => "&str".to_owned(),
            Head::Tuple => {
                format!("({}{})", args.join(", "), if args.len() == 1 { "," } else { "" })
            }
            Head::Array => format!("[{}; {}]", args[0], args[1]),
            Head::Slice => format!("[{}]", args[0]),
            Head::Reference(kind) => {
                format!("&{}{}", if mutable(kind) { "mut " } else { "" }, args[0])
            }
            Head::Pointer(kind) => {
                format!("*{} {}", if mutable(kind) { "mut" } else { "const" }, args[0])
            }
            Head::Adt(id) if self.program.is_library(id) => {
                match public_name(self.library_type(ty)) {
                    Some(name) => format!("{name}<{}>", args[0]),
                    None => applied(id, &args),
                }
            }
            Head::Adt(id) | Head::Item(id) | Head::Variant(id, _) => applied(id, &args),
            Head::Closure(..) => "{closure}".to_owned(),
            Head::Const(bits) => bits.to_string(),
            Head::Trait(id) => format!("{}: {}", args[0], applied(id, &args[1..])),
            Head::Assoc(id) => format!("{}::{}", args[0], self.program.item(id).name),
            Head::Param(index) => {
                let param = owner.and_then(|owner| self.program.param(owner, index as usize));
                param.map_or("_", |param| &param.name).to_owned()
            }
            Head::Var(_) => "_".to_owned(),
        }
    }
}
