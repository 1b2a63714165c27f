//! Paths, and where each one starts.

use syn::{GenericArgument, PathArguments};

use super::scope::Meaning;
use super::{Author, Converter, Namespace, name_of};
use crate::front::ast::{Arguments, Name, Path, Root, Segment, TypeKind};
use crate::front::library::prelude_path;
use crate::front::primitive::Primitive;
use crate::source::Span;

/// The crates that the library stands for.
const LIBRARY_CRATES: [&str; 5] = ["core", "std", "alloc", "spmd", "half"];

impl Converter<'_> {
    /// A path to a type, a trait or a variant with named fields.
    pub(super) fn path(&mut self, qself: Option<&mut syn::QSelf>, path: &mut syn::Path) -> Path {
        self.path_in(Namespace::Types, qself, path)
    }

    pub(super) fn path_in(
        &mut self,
        namespace: Namespace,
        qself: Option<&mut syn::QSelf>,
        path: &mut syn::Path,
    ) -> Path {
        let ends = [path.segments.first(), path.segments.last()];
        let [first, last] =
            ends.map(|end| end.map_or(self.spans.first(Span::KERNEL), |end| end.ident.span()));
        let span =
            self.spans.between(qself.as_ref().map_or(first, |qself| qself.lt_token.span), last);
        let mut segments: Vec<_> = path.segments.iter_mut().collect();
        let Some(qself) = qself else { return self.plain_path(span, namespace, &mut segments) };
        let (of_trait, rest) = segments.split_at_mut(qself.position);
        let of_trait = (!of_trait.is_empty())
            .then(|| Box::new(self.plain_path(span, Namespace::Types, of_trait)));
        let root = Root::Qualified(Box::new(self.ty(&mut qself.ty)), of_trait);
        let rest = rest.iter_mut().map(|segment| self.segment(segment)).collect();
        Path { span, root, arguments: Arguments::default(), rest }
    }

    fn plain_path(
        &mut self,
        span: Span,
        namespace: Namespace,
        written: &mut [&mut syn::PathSegment],
    ) -> Path {
        let mut idents: Vec<_> = written.iter().map(|segment| segment.ident.clone()).collect();
        let mut segments: Vec<_> =
            written.iter_mut().map(|segment| self.segment(segment)).collect();
        let generic = self.scopes.generics.iter().rposition(|name| *name == segments[0].name);
        let (root, length) = match generic {
            Some(index) => (Root::Param(index as u32), 1),
            None => {
                self.expand_aliases(&mut idents);
                let namespace = if idents.len() == 1 { namespace } else { Namespace::Types };
                let known = self.externals.uses.entry(name_of(&idents[0])).or_insert(namespace);
                if *known != namespace {
                    *known = Namespace::Both;
                }
                self.root(span, &idents)
            }
        };
        // An alias may stand for several segments, and only its last can have arguments.
        let added = idents.iter().take(idents.len().saturating_sub(segments.len()));
        let added = added.map(|ident| Segment {
            name: name_of(ident),
            span,
            arguments: Arguments::default(),
        });
        segments.splice(..0, added.collect::<Vec<_>>());
        segments.drain(..segments.len() - idents.len());
        for (segment, ident) in segments.iter_mut().zip(&idents) {
            segment.name = name_of(ident);
        }
        let rest = segments.split_off(length);
        let arguments = segments.pop().map_or_default(|last| last.arguments);
        Path { span, root, arguments, rest }
    }

    /// Rewrites the start of a path by the `use` declarations that we can see.
    pub(super) fn expand_aliases(&self, idents: &mut Vec<syn::Ident>) {
        let mut seen = Vec::new();
        loop {
            if let [first, second, ..] = &idents[..]
                && first == "self"
                && self.scopes.items[0].contains_key(&name_of(second))
            {
                idents.remove(0);
            }
            let name = name_of(&idents[0]);
            let Some(Meaning::Alias(target)) = self.scopes.item(&name) else { return };
            if seen.contains(&name) {
                return;
            }
            seen.push(name);
            idents.splice(..1, target.iter().cloned());
        }
    }

    /// The item that a path starts with, and how many segments name it.
    fn root(&mut self, span: Span, idents: &[syn::Ident]) -> (Root, usize) {
        let names: Vec<Name> = idents.iter().map(|ident| self.used_name(ident)).collect();
        let names: Vec<&str> = names.iter().map(|name| &**name).collect();
        let is_capital = |name: &&str| name.starts_with(char::is_uppercase);
        let is_type = |name: &&str| is_capital(name) || matches!(*name, "f16" | "bf16" | "str");
        let length = names.iter().position(is_type).map_or(names.len(), |at| at + 1);
        if let Some(Meaning::Own(unique)) = self.scopes.item(names[0]) {
            return (Root::Own(unique.clone()), 1);
        }
        let library = |names: &[&str]| {
            let kept =
                names.iter().filter(|name| !matches!(**name, "core" | "std" | "alloc" | "prelude"));
            Root::Library(kept.copied().collect::<Vec<_>>().join("::").into())
        };
        let primitive_at = match names[..] {
            ["f32" | "f64", "consts", ..] | ["core" | "std", "f32" | "f64", "consts", ..] => {
                return (library(&names), names.len());
            }
            ["core" | "std", "primitive", ..] => 2,
            ["core" | "std", ..] => 1,
            _ => 0,
        };
        if let Some(primitive) = names.get(primitive_at).and_then(|name| Primitive::from_name(name))
        {
            return (Root::Primitive(primitive), primitive_at + 1);
        }
        match names[..] {
            ["Self", ..] => (Root::SelfType, 1),
            ["i128" | "u128", ..] => {
                self.refuse(span, "128-bit integers", "use two 64-bit halves");
                (Root::Primitive(Primitive::U64), 1)
            }
            // These are ordinary modules, with carriers like any user's.
            ["spmd", "vector" | "random", _, ..] => {
                (self.import(&names[..length], &idents[..length]), length)
            }
            [first, _, ..] if LIBRARY_CRATES.contains(&first) => {
                (library(&names[..length]), length)
            }
            _ => match prelude_path(names[0]).filter(|_| length == 1) {
                Some(path) => self.prelude_root(&idents[0], path),
                // The library is converted in parts, which share one scope.
                None if self.author == Author::Library && length == 1 => {
                    (Root::Own(names[0].into()), 1)
                }
                None => (self.import(&names[..length], &idents[..length]), length),
            },
        }
    }

    pub(super) fn prelude_root(&mut self, ident: &syn::Ident, path: &'static str) -> (Root, usize) {
        if !self.externals.prelude.iter().any(|(_, known)| *known == path) {
            self.externals.prelude.push((ident.clone(), path));
        }
        // A variant's name stays in the path, after its enum.
        match path.rsplit_once("::").filter(|(item, _)| item.contains(char::is_uppercase)) {
            Some((of_enum, _)) => (Root::Library(of_enum.into()), 0),
            None => (Root::Library(path.into()), 1),
        }
    }

    fn import(&mut self, names: &[&str], idents: &[syn::Ident]) -> Root {
        let key: Name = names.join("::").into();
        if self.author == Author::User
            && !self.externals.imports.iter().any(|(known, _)| *known == key)
        {
            self.externals.imports.push((key.clone(), idents.to_vec()));
        }
        Root::Import(key)
    }

    fn segment(&mut self, segment: &mut syn::PathSegment) -> Segment {
        let span = self.spans.token(segment.ident.span());
        let arguments = match &mut segment.arguments {
            PathArguments::None => Arguments::default(),
            PathArguments::AngleBracketed(arguments) => self.arguments(arguments),
            PathArguments::Parenthesized(call) => {
                let inputs = call.inputs.iter_mut().map(|input| self.ty(&mut input.ty)).collect();
                let output = self.result_type(&mut call.output, TypeKind::Tuple(Vec::new()), span);
                let types = vec![TypeKind::Tuple(inputs).at(span)];
                Arguments { types, bindings: vec![("Output".into(), output)] }
            }
        };
        Segment { name: self.used_name(&segment.ident), span, arguments }
    }

    pub(super) fn arguments(
        &mut self,
        written: &mut syn::AngleBracketedGenericArguments,
    ) -> Arguments {
        let mut arguments = Arguments::default();
        for argument in &mut written.args {
            match argument {
                GenericArgument::Lifetime(_) => {}
                GenericArgument::Type(ty) => arguments.types.push(self.ty(ty)),
                GenericArgument::Const(value) => arguments.types.push(self.const_argument(value)),
                GenericArgument::AssocType(binding) => {
                    arguments.bindings.push((name_of(&binding.ident), self.ty(&mut binding.ty)));
                }
                _ => {
                    let span = self.spans.of(argument);
                    self.refuse(
                        span,
                        "this kind of generic argument",
                        "state it in a `where` clause",
                    );
                }
            }
        }
        arguments
    }
}

/// The path to an item of the library.
pub fn library_path(span: Span, item: &str, member: Option<&str>) -> Box<Path> {
    let rest =
        member.map(|name| Segment { name: name.into(), span, arguments: Arguments::default() });
    let (root, arguments) = (Root::Library(item.into()), Arguments::default());
    Box::new(Path { span, root, arguments, rest: rest.into_iter().collect() })
}
