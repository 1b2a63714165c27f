//! Keeps the fields of an iteration's own element in variables, from its first access to its last.
//!
//! An element that is changed in steps, or under conditions, then takes one group of strided loads
//! and one of stores, with no masks.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::analysis::dependence::access::{Access, shared_accesses};
use crate::analysis::{Affinity, Facts, MAX_STRIDE, Root, RootSet, Shape};
use crate::ir::{Block, Builder, Inst, Op, Scalar, Value, Var};

pub fn hold_fields(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let affinity = facts.affinity(&foreach);
    let accesses = shared_accesses(facts, &affinity, &foreach);
    let objects: BTreeSet<&RootSet> = accesses.iter().map(|access| &access.roots).collect();
    let of_object = |roots: &RootSet| {
        let related = accesses.iter().filter(|access| !access.roots.is_disjoint(roots));
        Element::new(facts, &affinity, &related.collect::<Vec<_>>())
    };
    let is_own = |roots: &&RootSet| match Vec::from_iter(roots.iter())[..] {
        [Root::Param(param) | Root::Field(param, _)] => facts.module.unaliased().contains(param),
        [Root::Own(_)] => true,
        _ => false,
    };
    let elements: Vec<Element> = objects.into_iter().filter(is_own).filter_map(of_object).collect();
    for element in elements {
        element.hold(b, &mut foreach.blocks[0], facts.module.usize);
    }
    b.push(foreach);
}

struct Element {
    /// The pointer of the first access. Fields count their bytes from it.
    first: Value,
    scalar: Scalar,
    /// The field behind each pointer.
    pointers: FxHashMap<Value, i64>,
    /// Each field, and whether it is stored at the end.
    fields: BTreeMap<i64, bool>,
}

impl Element {
    /// `accesses` are all of the loop's to one object.
    fn new(facts: &Facts, affinity: &Affinity, accesses: &[&Access]) -> Option<Element> {
        let (first, size) = accesses[0].place?;
        let Shape::Linear(stride) = facts.shapes().of(first) else { return None };
        let (scalar, start) =
            (facts.defs.scalar(accesses[0].inst.accessed()), affinity.form(first));
        let field = |access: &Access| {
            let gap = affinity.form(access.place?.0).minus(&start);
            let is_alike = matches!(access.inst.op, Op::Load | Op::Store)
                && facts.defs.scalar(access.inst.accessed()) == scalar
                && access.roots == accesses[0].roots
                && access.inner_loop.is_none();
            let is_constant = gap.terms.is_empty() && gap.extensions.is_empty();
            gap.fixed.as_constant().filter(|gap| is_alike && is_constant && gap % size == 0)
        };
        let (mut pointers, mut fields, mut certain) =
            (FxHashMap::default(), BTreeMap::new(), BTreeSet::new());
        for access in accesses {
            let field = field(access)?;
            pointers.insert(access.inst.args[0], field);
            *fields.entry(field).or_default() |= access.writes;
            certain.extend(access.is_certain.then_some(field));
        }
        let reach = fields.keys().next_back()?.checked_sub(*fields.keys().next()?)?;
        // A `bool` may lie over another variant's byte, which storing it back would change.
        let is_possible = (size..=MAX_STRIDE * size).contains(&stride)
            && reach < stride
            && start.terms.len() == 1
            && certain.len() == fields.len()
            && scalar != Scalar::Bool;
        let after_store = accesses.iter().skip_while(|access| !access.writes);
        // For a lone number a masked store is cheap, and leaves the lines that no lane changes clean.
        let pays = after_store.into_iter().any(|access| !access.writes || !access.is_certain)
            && (stride > size || accesses.iter().any(|access| access.writes && access.is_certain));
        if fields.len() as i64 * size == stride {
            fields.values_mut().for_each(|is_stored| *is_stored = true);
        }
        (is_possible && pays).then_some(Element { first, scalar, pointers, fields })
    }

    fn field_of(&self, inst: &Inst) -> Option<i64> {
        let pointer = inst.args.first().filter(|_| matches!(inst.op, Op::Load | Op::Store))?;
        self.pointers.get(pointer).copied()
    }

    /// Does nothing if the iteration may end between the first access and the last.
    fn hold(&self, b: &mut Builder, body: &mut Block, usize: Scalar) -> Option<()> {
        let is_access = |inst: &Inst| self.field_of(inst).is_some();
        let touches = |inst: &Inst| {
            is_access(inst) || inst.blocks.iter().any(|arm| arm.any(&mut |inst| is_access(inst)))
        };
        let span = body.insts.iter().position(touches)?..=body.insts.iter().rposition(touches)?;
        let insts = &body.insts[span.clone()];
        (is_access(&insts[0]) && !insts.iter().any(Inst::may_stop_short)).then_some(())?;

        let vars: BTreeMap<i64, Var> =
            self.fields.keys().map(|&field| (field, b.var(self.scalar))).collect();
        let mut held = Block { insts: insts.to_vec(), ..body.clone() };
        held.rewrite(b, &mut |b, inst| match (self.field_of(&inst), inst.op) {
            (Some(field), Op::Load) => {
                b.push(Inst { op: Op::Get(vars[&field]), args: Vec::new(), ..inst })
            }
            (Some(field), _) => b.set(vars[&field], inst.args[1]),
            (None, _) => b.push(inst),
        });
        b.open();
        for (&field, &var) in &vars {
            let pointer = b.offset_const(self.first, field, usize);
            let value = b.value(Op::Load, &[pointer], self.scalar);
            b.set(var, value);
        }
        held.insts.into_iter().for_each(|inst| b.push(inst));
        for (&field, &var) in vars.iter().filter(|(field, _)| self.fields[field]) {
            let (pointer, value) = (b.offset_const(self.first, field, usize), b.get(var));
            b.effect(Op::Store, &[pointer, value]);
        }
        body.insts.splice(span, b.take());
        Some(())
    }
}
