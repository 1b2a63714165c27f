//! Marks out the user's statements, for the updates that lane-aware code makes once for the gang.
//!
//! A statement here is a largest expression that is no block, branch, loop or jump. Whether it calls
//! a lane-aware helper is not known yet, so `transform::gang_variables` decides what comes of it.

use super::{Flow, Lowerer, Stop};
use crate::front::ast::{Expr, ExprKind, Stmt};
use crate::ir::{Block, Edge, Inst, Jump, Mode, Op, Value};

impl<'a> Lowerer<'_, 'a> {
    /// The kind of region that an expression starts, if any.
    pub(super) fn statement_mode(&self, expr: &Expr) -> Option<Mode> {
        let is_control = match &expr.kind {
            _ if self.frame.call_site.is_some() || self.output.is_constant => return None,
            ExprKind::Literal(_) | ExprKind::Local { .. } | ExprKind::Path(_) => return None,
            // This is no update: it gives a variable its only value.
            ExprKind::Assign(target, _) => matches!(
                target.kind,
                ExprKind::Local { local, .. } if self.frame.assigned_once.contains(&local)
            ),
            ExprKind::Block(statements, _) => {
                !matches!(statements.first(), Some(Stmt::Let(first)) if first.is_assignment)
            }
            ExprKind::Labelled(..) | ExprKind::If(..) | ExprKind::Match(..) => true,
            ExprKind::Loop(..) | ExprKind::For(..) => true,
            ExprKind::Break(..) | ExprKind::Continue(_) | ExprKind::Return(_) => true,
            _ => false,
        };
        match (is_control, self.frame.in_statement) {
            (false, false) => Some(Mode::Statement),
            (true, true) => Some(Mode::Apart),
            _ => None,
        }
    }

    /// Lowers an expression, in a region of this mode if that could come to matter.
    pub(super) fn marked_value(&mut self, expr: &'a Expr, mode: Mode) -> Flow<Vec<Value>> {
        let span = self.b.span;
        self.frame.in_statement = mode == Mode::Statement;
        self.b.open();
        let outcome = self.unadjusted_value(expr);
        let insts = self.b.take();
        self.frame.in_statement = mode != Mode::Statement;

        let may_be_lane_aware = |op: Op| op.is_lane_aware() || matches!(op, Op::Call(_));
        let matters = holds(&insts, |op| op.writes() || matches!(op, Op::Set(_)))
            && (mode == Mode::Apart || holds(&insts, may_be_lane_aware));
        let label = self.b.names.label();
        let end = match outcome {
            Ok(args) if matters => Jump { to: Some(Edge::Leave(label)), args, span },
            Err(Stop::Jump(jump)) if matters => jump,
            outcome => {
                insts.into_iter().for_each(|inst| self.b.push(inst));
                return outcome;
            }
        };
        let values = (end.to == Some(Edge::Leave(label))).then(|| end.args.clone());
        let types = self.b.types(values.as_deref().unwrap_or_default());
        let block = Block { params: Vec::new(), insts, end };
        let results = self.b.region(Op::Within(label, mode), Vec::new(), vec![block], &types);
        for (value, &result) in
            values.ok_or_else(|| self.jump(None, Vec::new()))?.into_iter().zip(&results)
        {
            self.known.extend(self.known(value).map(|bits| (result, bits)));
        }
        Ok(results)
    }
}

fn holds(insts: &[Inst], test: impl Fn(Op) -> bool) -> bool {
    let is_in = |block: &Block| block.any(&mut |inner| test(inner.op));
    insts.iter().any(|inst| test(inst.op) || inst.blocks.iter().any(is_in))
}
