//! Local simplification: folds arithmetic, numbers values, and tidies control flow.
//!
//! One walk rebuilds the function. It keeps what is known at the point that it has reached, which
//! is what was computed, loaded, checked or branched on in the blocks around that point.

mod control;
mod fold;

use std::mem;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::remove_dead_code;
use crate::ir::{
    Block, Builder, Compare, Edge, FloatMode, Function, Inst, Jump, Note, Op, Scalar, Type, Unary,
    Value,
};

/// Each round can expose more to the next, but nearly all is found in the first few.
const MAX_ROUNDS: usize = 6;

/// `read_only` are the parameters that point to memory which nothing writes.
pub fn simplify(function: &mut Function, read_only: &[Value]) {
    let shares_memory = function.shares_memory;
    for _ in 0..MAX_ROUNDS {
        let changed = function.edit(|b, body| {
            Simplifier { shares_memory, ..Simplifier::new(b, read_only) }.run(body)
        });
        remove_dead_code(function);
        if !changed {
            break;
        }
    }
}

/// A computation that gives the same value wherever it is in reach.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    args: Vec<Value>,
    ty: Type,
    float: FloatMode,
    /// For a load, the state of memory that it read.
    memory: u32,
}

/// Something that holds until the current block ends.
enum Scoped {
    Expression(Expression, Option<Value>),
    Truth(Value),
}

struct Simplifier<'a> {
    b: &'a mut Builder,
    read_only: &'a [Value],
    shares_memory: bool,
    replacements: IndexVec<Value, Option<Value>>,
    definitions: IndexVec<Value, Option<(Op, Vec<Value>)>>,
    expressions: FxHashMap<Expression, Value>,
    truths: FxHashMap<Value, bool>,
    scoped: Vec<Scoped>,
    /// Instructions without arguments. They go first in the function, so they are in reach everywhere.
    constants: Vec<Inst>,
    /// The arguments of the jumps along each edge so far.
    jumps: FxHashMap<Edge, Vec<Vec<Value>>>,
    /// How many regions have been entered so far, and that number where each value was defined.
    entered: u32,
    births: IndexVec<Value, u32>,
    /// Counts the writes passed so far, from 1: state 0 is that of read-only memory.
    memory: u32,
    /// Whether another round might find more.
    changed: bool,
}

/// Whether control gets past an instruction.
enum Flow {
    Continues,
    /// The block ends here, with this jump, whose arguments are already rewritten and recorded.
    Ends(Jump),
}

impl<'a> Simplifier<'a> {
    fn new(b: &'a mut Builder, read_only: &'a [Value]) -> Self {
        let count = b.names.values.len();
        Simplifier {
            b,
            read_only,
            shares_memory: false,
            replacements: index_vec![None; count],
            definitions: index_vec![None; count],
            expressions: FxHashMap::default(),
            truths: FxHashMap::default(),
            scoped: Vec::new(),
            constants: Vec::new(),
            jumps: FxHashMap::default(),
            entered: 0,
            births: index_vec![u32::MAX; count],
            memory: 1,
            changed: false,
        }
    }

    fn run(mut self, body: &mut Block) -> bool {
        self.block(body, |_| {});
        body.insts.splice(0..0, self.constants);
        self.changed
    }

    /// Simplifies a block, in which all that `enter` assumes holds.
    fn block(&mut self, block: &mut Block, enter: impl FnOnce(&mut Self)) {
        let mark = self.scoped.len();
        self.b.open();
        block.params.iter().for_each(|&param| self.note_birth(param, self.entered));
        enter(self);
        block.end = self.contents(mem::take(&mut block.insts), &block.end);
        block.insts = self.b.take();
        self.merge_exits(block);
        for scoped in self.scoped.drain(mark..).rev() {
            match scoped {
                Scoped::Expression(key, Some(earlier)) => _ = self.expressions.insert(key, earlier),
                Scoped::Expression(key, None) => _ = self.expressions.remove(&key),
                Scoped::Truth(value) => _ = self.truths.remove(&value),
            }
        }
    }

    /// Appends simplified instructions to the open block, and gives the jump that follows them.
    fn contents(&mut self, insts: Vec<Inst>, end: &Jump) -> Jump {
        for mut inst in insts {
            (self.b.span, self.b.float) = (inst.span, inst.float);
            inst.args = self.resolve_all(&inst.args);
            inst.results.iter().for_each(|&result| self.note_birth(result, self.entered));
            if let Flow::Ends(jump) = self.inst(inst) {
                return jump;
            }
        }
        let args = self.resolve_all(&end.args);
        if let Some(edge) = end.to {
            self.jumps.entry(edge).or_default().push(args.clone());
        }
        Jump { args, ..*end }
    }

    fn inst(&mut self, inst: Inst) -> Flow {
        match inst.op {
            _ if !inst.blocks.is_empty() => return self.region(inst),
            Op::Check(_) | Op::Stop => return self.check(inst),
            // One about an array would be dropped later, but meanwhile keep its loop from unrolling.
            Op::Note(Note::Promised) if self.has_constant_bound(inst.args[0]) => {}
            Op::Load => {
                let key = self.load_key(inst.args[0], self.b.ty(inst.results[0]));
                let value = self.number(key, Some(inst.results[0]));
                self.replace(inst.results[0], value);
            }
            op if op.only_computes() => {
                let result = inst.results[0];
                let value = self.compute_as(op, inst.args, self.b.ty(result), Some(result));
                self.replace(result, value);
            }
            op => {
                self.memory += u32::from(op.writes());
                if op == Op::Store && !(self.shares_memory && self.is_indexed(inst.args[0])) {
                    self.remember(
                        self.load_key(inst.args[0], self.b.ty(inst.args[1])),
                        inst.args[1],
                    );
                }
                self.b.push(inst);
            }
        }
        Flow::Continues
    }

    fn has_constant_bound(&self, test: Value) -> bool {
        let bound = match self.definition(test) {
            Some((Op::Compare(_), &[_, bound])) => bound,
            _ => test,
        };
        self.constant_of(bound).is_some()
    }

    fn check(&mut self, inst: Inst) -> Flow {
        let (ok, span) = (inst.args[0], inst.span);
        let outcome = self.constant_of(ok);
        if outcome != Some(1) {
            self.b.push(inst);
        }
        match outcome {
            Some(0) => return Flow::Ends(Jump { to: None, args: Vec::new(), span }),
            Some(_) => {}
            None => self.assume(ok, true),
        }
        Flow::Continues
    }

    fn note_birth(&mut self, value: Value, entered: u32) {
        self.births.resize(self.b.names.values.len(), u32::MAX);
        self.births[value] = entered;
    }

    /// Whether a value is known to be from outside the region of this number.
    fn is_older(&self, value: Value, region: u32) -> bool {
        self.births.get(value).is_some_and(|&birth| birth < region)
    }

    fn replace(&mut self, old: Value, new: Value) {
        if old != new {
            self.replacements[old] = Some(new);
        }
    }

    fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(&Some(replacement)) = self.replacements.get(value) {
            value = replacement;
        }
        match self.truths.get(&value) {
            Some(&truth) => self.constant(self.b.ty(value), truth.into()),
            None => value,
        }
    }

    fn resolve_all(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.resolve(value)).collect()
    }

    fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        self.definitions.get(value)?.as_ref().map(|(op, args)| (*op, args.as_slice()))
    }

    fn constant_of(&self, value: Value) -> Option<u64> {
        if let (Op::Const(bits), _) = self.definition(value)? { Some(bits) } else { None }
    }

    fn is_arbitrary(&self, value: Value) -> bool {
        matches!(self.definition(value), Some((Op::Arbitrary, _)))
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.compute(Op::Const(bits & ty.scalar.ones()), &[], ty)
    }

    fn compute(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.compute_as(op, args.to_vec(), ty, None)
    }

    /// Gives the simplest value for an operation. If that takes a new instruction, `name` is its result.
    fn compute_as(&mut self, op: Op, mut args: Vec<Value>, ty: Type, name: Option<Value>) -> Value {
        self.order_arguments(op, &mut args);
        let value = match self.fold(op, &args, ty) {
            Some(folded) => folded,
            None => self.number(self.key(op, args, ty), name),
        };
        self.resolve(value)
    }

    fn key(&self, op: Op, args: Vec<Value>, ty: Type) -> Expression {
        let float = if op.obeys_float_mode() { self.b.float } else { FloatMode::Strict };
        Expression { op, args, ty, float, memory: 0 }
    }

    /// Whether a pointer is to an element that is picked at run time, on which lanes may collide.
    fn is_indexed(&self, pointer: Value) -> bool {
        let Some((Op::Offset { .. }, &[base, index])) = self.definition(pointer) else {
            return false;
        };
        self.constant_of(index).is_none() || self.is_indexed(base)
    }

    fn load_key(&self, pointer: Value, ty: Type) -> Expression {
        let mut base = pointer;
        while let Some((Op::Offset { .. }, args)) = self.definition(base) {
            base = args[0];
        }
        let read_only = self.read_only.contains(&base)
            || matches!(self.definition(base), Some((Op::Table(_), _)));
        Expression {
            memory: if read_only { 0 } else { self.memory },
            ..self.key(Op::Load, vec![pointer], ty)
        }
    }

    /// Finds the value of an expression, or else appends an instruction for it.
    fn number(&mut self, key: Expression, name: Option<Value>) -> Value {
        if let Some(&known) = self.expressions.get(&key) {
            return known;
        }
        let result = name.unwrap_or_else(|| self.b.names.value(key.ty));
        self.definitions.resize(self.b.names.values.len(), None);
        self.replacements.resize(self.b.names.values.len(), None);
        self.definitions[result] = Some((key.op, key.args.clone()));
        let (args, results) = (key.args.clone(), vec![result]);
        let inst = Inst {
            op: key.op,
            args,
            results,
            blocks: Vec::new(),
            span: self.b.span,
            float: key.float,
        };
        if matches!(key.op, Op::Const(_) | Op::Arbitrary | Op::Table(_)) {
            self.note_birth(result, 0);
            self.constants.push(inst);
            self.expressions.insert(key, result);
        } else {
            self.note_birth(result, self.entered);
            self.b.push(inst);
            self.remember(key, result);
        }
        result
    }

    fn remember(&mut self, key: Expression, value: Value) {
        let earlier = self.expressions.insert(key.clone(), value);
        self.scoped.push(Scoped::Expression(key, earlier));
    }

    /// Takes `condition` to be `truth` for the rest of the block.
    ///
    /// It draws no conclusions about the parts of a conjunction. A probe of a `foreach` drops the
    /// checks that it cannot evaluate, so no other check may have been removed on their strength.
    fn assume(&mut self, condition: Value, truth: bool) {
        if self.constant_of(condition).is_some() || self.truths.contains_key(&condition) {
            return;
        }
        self.truths.insert(condition, truth);
        self.scoped.push(Scoped::Truth(condition));
        match self.definition(condition) {
            Some((Op::Unary(Unary::Not), &[x])) => self.assume(x, !truth),
            Some((Op::Compare(op), &[x, y])) => self.assume_comparison(op, x, y, truth),
            _ => {}
        }
    }

    fn assume_comparison(&mut self, op: Compare, x: Value, y: Value, truth: bool) {
        let opposite = op.negated_and_swapped().map(|opposite| (opposite, [y, x], !truth));
        for (op, args, truth) in [(op, [x, y], truth)].into_iter().chain(opposite) {
            let mut args = args.to_vec();
            self.order_arguments(Op::Compare(op), &mut args);
            let outcome = self.constant(Scalar::Bool.into(), truth.into());
            self.remember(self.key(Op::Compare(op), args, Scalar::Bool.into()), outcome);
        }
    }
}
