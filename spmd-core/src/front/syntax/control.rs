//! Blocks, branches, loops and closures.

use syn::{Expr as Syn, Pat};

use super::Converter;
use crate::diagnostic::Diagnostic;
use crate::front::ast::{Arm, Closure, Expr, ExprKind, Label, Let, Pattern, Stmt, Type, TypeKind};

/// The attributes of a statement or operand. syn leaves those of an operation on its first operand.
pub fn attributes(expr: &Syn) -> &[syn::Attribute] {
    macro_rules! own {
        ($($kind:ident)*) => {
            match expr {
                Syn::Assign(inner) if inner.attrs.is_empty() => attributes(&inner.left),
                Syn::Binary(inner) if inner.attrs.is_empty() => attributes(&inner.left),
                Syn::Cast(inner) if inner.attrs.is_empty() => attributes(&inner.expr),
                $(Syn::$kind(inner) => &inner.attrs,)*
                _ => &[],
            }
        };
    }
    own! {
        Array Assign Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If Index
        Lit Loop Match MethodCall Paren Path Range Reference Repeat Return Struct Try Tuple Unary
        Unsafe While
    }
}

impl Converter<'_> {
    pub(super) fn control(&mut self, expr: &mut Syn) -> Expr {
        let mark = self.scopes.mark();
        let converted = match expr {
            // Its variables stay in scope for the rest of the condition, and the branch.
            Syn::Let(test) => return self.let_condition(test),
            Syn::Block(block) => self.labelled_block(block),
            Syn::Unsafe(block) => self.block(&mut block.block),
            Syn::Const(block) => self.block(&mut block.block),
            Syn::If(branch) => self.if_chain(branch),
            Syn::Match(choice) => self.match_expr(choice),
            Syn::Loop(repeat) => self.loop_expr(
                repeat.loop_token.span,
                repeat.label.as_ref(),
                None,
                &mut repeat.body,
            ),
            Syn::While(repeat) => self.loop_expr(
                repeat.while_token.span,
                repeat.label.as_ref(),
                Some(&mut repeat.cond),
                &mut repeat.body,
            ),
            Syn::ForLoop(repeat) => self.for_loop(repeat),
            Syn::Break(exit) => self.exit(
                exit.break_token.span,
                exit.label.as_ref(),
                exit.expr.as_deref_mut(),
                ExprKind::Break,
            ),
            Syn::Continue(next) => {
                self.exit(next.continue_token.span, next.label.as_ref(), None, |label, _| {
                    ExprKind::Continue(label)
                })
            }
            Syn::Return(exit) => {
                let value = exit.expr.as_mut().map(|value| self.boxed(value));
                self.node(exit.return_token.span, exit.return_token.span, ExprKind::Return(value))
            }
            Syn::Closure(closure) if closure.asyncness.is_none() => self.closure(closure),
            _ => self.unsupported(expr),
        };
        self.scopes.unwind(mark);
        converted
    }

    pub(super) fn block(&mut self, block: &mut syn::Block) -> Expr {
        let items = block
            .stmts
            .iter()
            .filter_map(|stmt| if let syn::Stmt::Item(item) = stmt { Some(item) } else { None });
        let span = self.spans.token(block.brace_token.span.join());
        let (mark, item_scopes) = (self.scopes.mark(), self.scopes.items.len());
        if items.clone().next().is_some() {
            self.declare_items(items, &format!("#{}", span.index()));
        }
        let (mut statements, mut tail) = (Vec::new(), None);
        for stmt in &mut block.stmts {
            if let syn::Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = stmt {
                let call = syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() };
                *stmt = syn::Stmt::Expr(Syn::Macro(call), *semi_token);
            }
            statements.extend(
                tail.take_if(|_| !matches!(stmt, syn::Stmt::Item(_)))
                    .map(|tail: Box<Expr>| Stmt::Expr(*tail)),
            );
            match stmt {
                syn::Stmt::Local(local) => statements.push(self.let_statement(local)),
                syn::Stmt::Item(item) => self.item(item),
                syn::Stmt::Expr(expr, semicolon) => {
                    self.refuse_conditional(attributes(expr));
                    tail = Some(self.boxed(expr));
                    statements.extend(
                        tail.take_if(|_| semicolon.is_some()).map(|expr| Stmt::Expr(*expr)),
                    );
                }
                syn::Stmt::Macro(_) => {}
            }
        }
        self.scopes.unwind(mark);
        self.scopes.items.truncate(item_scopes);
        Expr { span, kind: ExprKind::Block(statements, tail) }
    }

    fn let_statement(&mut self, local: &mut syn::Local) -> Stmt {
        self.refuse_conditional(&local.attrs);
        let value = local.init.as_mut().map(|init| self.expr(&mut init.expr));
        let otherwise = local
            .init
            .as_mut()
            .and_then(|init| init.diverge.as_mut())
            .map(|(_, block)| self.expr(block));
        let (pattern, ty) = self.typed_pattern(&mut local.pat, otherwise.is_some());
        Stmt::Let(Box::new(Let { pattern, ty, value, otherwise, is_assignment: false }))
    }

    fn typed_pattern(&mut self, pattern: &mut Pat, refutable: bool) -> (Pattern, Type) {
        let (pattern, ty) = match pattern {
            Pat::Type(typed) => (&mut *typed.pat, Some(self.ty(&mut typed.ty))),
            pattern => (pattern, None),
        };
        let pattern =
            if refutable { self.pattern(pattern) } else { self.irrefutable_pattern(pattern) };
        let span = pattern.span;
        (pattern, ty.unwrap_or(TypeKind::Infer.at(span)))
    }

    fn let_condition(&mut self, test: &mut syn::ExprLet) -> Expr {
        let value = self.boxed(&mut test.expr);
        let (last, pattern) = (self.spans.last(value.span), Box::new(self.pattern(&mut test.pat)));
        self.node(test.let_token.span, last, ExprKind::Let(pattern, value))
    }

    fn labelled_block(&mut self, block: &mut syn::ExprBlock) -> Expr {
        let Some(name) = &block.label else { return self.block(&mut block.block) };
        let label = self.scopes.push_label(Some(name), false);
        let body = Box::new(self.block(&mut block.block));
        self.scopes.body.labels.pop();
        Expr { span: self.spans.join(body.span, body.span), kind: ExprKind::Labelled(label, body) }
    }

    fn if_chain(&mut self, branch: &mut syn::ExprIf) -> Expr {
        let mark = self.scopes.mark();
        let (condition, then) =
            (self.boxed(&mut branch.cond), Box::new(self.block(&mut branch.then_branch)));
        self.scopes.unwind(mark);
        let otherwise = branch.else_branch.as_mut().map(|(_, otherwise)| self.boxed(otherwise));
        self.node(
            branch.if_token.span,
            self.spans.last(condition.span),
            ExprKind::If(condition, then, otherwise),
        )
    }

    fn match_expr(&mut self, choice: &mut syn::ExprMatch) -> Expr {
        let value = self.boxed(&mut choice.expr);
        let arms = choice.arms.iter_mut().map(|arm| {
            self.refuse_conditional(&arm.attrs);
            let mark = self.scopes.mark();
            let (pattern, guard) = match &mut arm.pat {
                Pat::Guard(guarded) => {
                    (self.pattern(&mut guarded.pat), Some(self.expr(&mut guarded.guard)))
                }
                pattern => (self.pattern(pattern), None),
            };
            let body = self.expr(&mut arm.body);
            self.scopes.unwind(mark);
            Arm { pattern, guard, body }
        });
        let arms = arms.collect();
        self.node(
            choice.match_token.span,
            self.spans.last(value.span),
            ExprKind::Match(value, arms),
        )
    }

    fn loop_expr(
        &mut self,
        token: proc_macro2::Span,
        name: Option<&syn::Label>,
        condition: Option<&mut Syn>,
        body: &mut syn::Block,
    ) -> Expr {
        let label = self.scopes.push_label(name, true);
        let (condition, body) =
            (condition.map(|condition| self.boxed(condition)), Box::new(self.block(body)));
        self.scopes.body.labels.pop();
        let last = condition.as_ref().map_or(token, |condition| self.spans.last(condition.span));
        self.node(token, last, ExprKind::Loop(label, condition, body))
    }

    fn for_loop(&mut self, repeat: &mut syn::ExprForLoop) -> Expr {
        let domain = self.boxed(&mut repeat.expr);
        let label = self.scopes.push_label(repeat.label.as_ref(), true);
        let (pattern, body) = (
            Box::new(self.irrefutable_pattern(&mut repeat.pat)),
            Box::new(self.block(&mut repeat.body)),
        );
        self.scopes.body.labels.pop();
        self.node(
            repeat.for_token.span,
            self.spans.last(domain.span),
            ExprKind::For(label, pattern, domain, body),
        )
    }

    fn exit(
        &mut self,
        token: proc_macro2::Span,
        name: Option<&syn::Lifetime>,
        value: Option<&mut Syn>,
        kind: fn(Label, Option<Box<Expr>>) -> ExprKind,
    ) -> Expr {
        let (value, span) = (value.map(|value| self.boxed(value)), self.spans.token(token));
        let Some(label) = self.scopes.label(name) else {
            self.problems.push(Diagnostic::new(span, "there is no loop here to leave"));
            return Expr { span, kind: ExprKind::Unsupported };
        };
        Expr { span, kind: kind(label, value) }
    }

    fn closure(&mut self, closure: &mut syn::ExprClosure) -> Expr {
        let outer_labels = std::mem::take(&mut self.scopes.body.labels);
        let span = self.spans.between(closure.inputs_begin.span, closure.inputs_end.span);
        let params =
            closure.inputs.iter_mut().map(|input| self.typed_pattern(input, false)).collect();
        let result = self.result_type(&mut closure.output, TypeKind::Infer, span);
        let body = self.expr(&mut closure.body);
        self.scopes.body.labels = outer_labels;
        Expr {
            span,
            kind: ExprKind::Closure(Box::new(Closure {
                is_move: closure.capture.is_some(),
                params,
                result,
                body,
            })),
        }
    }
}
