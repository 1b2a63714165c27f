//! Patterns.

use syn::Pat;

use super::types::mutability;
use super::{Converter, Namespace, NodeKind, member_name, name_of};
use crate::front::ast::{Expr, ExprKind, Local, Name, Pattern, PatternKind, Sequence};

/// The variables of one whole pattern. The cases of an or-pattern share them.
struct Bindings {
    variables: Vec<(Name, proc_macro2::Span, Local)>,
    refutable: bool,
}

impl Converter<'_> {
    /// Converts a pattern that may fail to match, and declares its variables.
    pub(super) fn pattern(&mut self, pattern: &mut Pat) -> Pattern {
        self.whole_pattern(pattern, true)
    }

    pub(super) fn irrefutable_pattern(&mut self, pattern: &mut Pat) -> Pattern {
        self.whole_pattern(pattern, false)
    }

    fn whole_pattern(&mut self, pattern: &mut Pat, refutable: bool) -> Pattern {
        let mut bindings = Bindings { variables: Vec::new(), refutable };
        let pattern = self.part(pattern, &mut bindings);
        for (name, token, local) in bindings.variables {
            self.scopes.declare(name, token, local);
        }
        pattern
    }

    /// Declares a variable that has no pattern in syn's tree.
    pub(super) fn variable(
        &mut self,
        name: Name,
        token: proc_macro2::Span,
        mutable: bool,
    ) -> Pattern {
        let pattern = self.hidden_variable(token, mutable);
        self.scopes.declare(name, token, pattern.span);
        pattern
    }

    pub(super) fn hidden_variable(&mut self, token: proc_macro2::Span, mutable: bool) -> Pattern {
        let span = self.spans.token(token);
        Pattern {
            span,
            kind: PatternKind::Bind { local: span, mutable, by_ref: None, inner: None },
        }
    }

    fn part(&mut self, pattern: &mut Pat, bindings: &mut Bindings) -> Pattern {
        let (token, kind) = match pattern {
            Pat::Paren(paren) => return self.part(&mut paren.pat, bindings),
            Pat::Ident(ident) => return self.identifier(ident, bindings),
            Pat::Wild(wild) => (wild.underscore_token.span, PatternKind::Wild),
            Pat::Rest(rest) => (rest.dot2_token.spans[0], PatternKind::Wild),
            Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(bytes), .. }) => {
                (bytes.span(), PatternKind::Slice(self.bytes(bytes)))
            }
            Pat::Lit(literal) => {
                (literal.lit.span(), PatternKind::Value(Box::new(self.literal(&literal.lit))))
            }
            Pat::Path(path) => return self.path_pattern(path.qself.as_mut(), &mut path.path),
            Pat::Range(range) => {
                let mut end = |end: &mut Option<Box<syn::Expr>>| {
                    end.as_mut().map(|end| Box::new(self.expr(end)))
                };
                let (low, high) = (end(&mut range.start), end(&mut range.end));
                let (token, inclusive) = match range.limits {
                    syn::RangeLimits::HalfOpen(dots) => (dots.spans[0], false),
                    syn::RangeLimits::Closed(dots) => (dots.spans[0], true),
                };
                (token, PatternKind::Range { low, high, inclusive })
            }
            Pat::Reference(reference) => (
                reference.and_token.span,
                PatternKind::Reference(Box::new(self.part(&mut reference.pat, bindings))),
            ),
            Pat::Tuple(tuple) => (
                tuple.paren_token.span.join(),
                PatternKind::Tuple(None, self.sequence(tuple.elems.iter_mut(), bindings)),
            ),
            Pat::TupleStruct(tuple) => {
                let path = Box::new(self.path_in(
                    Namespace::Values,
                    tuple.qself.as_mut(),
                    &mut tuple.path,
                ));
                (
                    self.spans.first(path.span),
                    PatternKind::Tuple(Some(path), self.sequence(tuple.elems.iter_mut(), bindings)),
                )
            }
            Pat::Struct(record) => {
                let path = Box::new(self.path(record.qself.as_mut(), &mut record.path));
                let fields = record.fields.iter_mut().map(|field| {
                    self.refuse_conditional(&field.attrs);
                    (member_name(&field.member), self.part(&mut field.pat, bindings))
                });
                let fields = fields.collect();
                (self.spans.first(path.span), PatternKind::Struct(path, fields))
            }
            Pat::Slice(slice) => (
                slice.bracket_token.span.join(),
                PatternKind::Slice(self.sequence(slice.elems.iter_mut(), bindings)),
            ),
            Pat::Or(cases) if !cases.cases.is_empty() => {
                let cases: Vec<_> =
                    cases.cases.iter_mut().map(|case| self.part(case, bindings)).collect();
                (self.spans.first(cases[0].span), PatternKind::Or(cases))
            }
            _ => {
                let span = self.spans.of(pattern);
                self.refuse(span, "this kind of pattern", "bind the value, and test it in a guard");
                return Pattern { span, kind: PatternKind::Wild };
            }
        };
        Pattern { span: self.spans.token(token), kind }
    }

    /// A byte string matches as the list of its bytes does.
    fn bytes(&mut self, bytes: &syn::LitByteStr) -> Sequence {
        let each = bytes.value().into_iter().map(|byte| {
            let value = self.literal(&syn::Lit::Byte(syn::LitByte::new(byte, bytes.span())));
            Pattern {
                span: self.spans.token(bytes.span()),
                kind: PatternKind::Value(Box::new(value)),
            }
        });
        Sequence { before: each.collect(), ..Sequence::default() }
    }

    fn path_pattern(&mut self, qself: Option<&mut syn::QSelf>, path: &mut syn::Path) -> Pattern {
        let path = self.path_in(Namespace::Values, qself, path);
        let (span, own) = (path.span, self.spans.join(path.span, path.span));
        Pattern {
            span: own,
            kind: PatternKind::Value(Box::new(Expr { span, kind: ExprKind::Path(Box::new(path)) })),
        }
    }

    /// Only rustc knows whether a lone name binds or compares. We go by Rust's naming habits, and
    /// have rustc check the guess.
    fn identifier(&mut self, written: &mut syn::PatIdent, bindings: &mut Bindings) -> Pattern {
        let (name, token) = (name_of(&written.ident), written.ident.span());
        let is_plain =
            written.by_ref.is_none() && written.mutability.is_none() && written.subpat.is_none();
        let may_compare = bindings.refutable || self.scopes.item(&name).is_some();
        if is_plain && may_compare && name.starts_with(char::is_uppercase) {
            return self.path_pattern(None, &mut written.ident.clone().into());
        }
        let span = self.spans.token(token);
        self.nodes.insert(NodeKind::Pattern, written, span);
        let same = |(other, at, _): &&(Name, _, _)| {
            *other == name && super::scope::same_hygiene(*at, token)
        };
        let local = bindings.variables.iter().find(same).map_or(span, |&(_, _, local)| local);
        if local == span {
            bindings.variables.push((name, token, local));
        }
        let is_mutable = written.mutability.is_some();
        let by_ref = written.by_ref.map(|_| mutability(is_mutable));
        let inner = written.subpat.as_mut().map(|(_, inner)| Box::new(self.part(inner, bindings)));
        Pattern {
            span,
            kind: PatternKind::Bind {
                local,
                mutable: is_mutable && by_ref.is_none(),
                by_ref,
                inner,
            },
        }
    }

    fn sequence<'p>(
        &mut self,
        parts: impl Iterator<Item = &'p mut Pat>,
        bindings: &mut Bindings,
    ) -> Sequence {
        let mut sequence = Sequence::default();
        for part in parts {
            let is_rest = match &*part {
                Pat::Ident(ident) => {
                    ident.subpat.as_ref().is_some_and(|(_, inner)| matches!(**inner, Pat::Rest(_)))
                }
                other => matches!(other, Pat::Rest(_)),
            };
            sequence.push(self.part(part, bindings), is_rest);
        }
        sequence
    }
}
