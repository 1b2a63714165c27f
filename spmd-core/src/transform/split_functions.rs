//! Cuts very long functions into pieces, each a function of its own.
//!
//! Several of LLVM's passes take time that grows with the square of a function's length. Pieces keep
//! the total linear, and a call costs little beside the work in one.

use std::mem;

use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Defs;
use crate::ir::{
    Block, Builder, Compare, Copier, Edge, FuncId, Function, Inst, Label, Module, Names, Op,
    Scalar, Type, Value,
};

/// A function of no more instructions stays whole.
const LONG: usize = 12_000;
/// About how many a piece has. Only blocks of twice as many are cut.
const PIECE: usize = 1_500;

pub fn split_functions(module: &mut Module) {
    for id in module.functions.indices() {
        if module.functions[id].body.size() <= LONG {
            continue;
        }
        let (original, mut function) = (module.functions[id].clone(), module.functions[id].clone());
        let defs = Defs::new(&original);
        let mut constants = FxHashMap::default();
        function.body.walk(&mut |inst| {
            constants.extend(is_constant(inst).then(|| (inst.results[0], inst.clone())))
        });
        let name = format!("{}_piece", function.name);
        let mut cutter = Cutter {
            functions: &mut module.functions,
            name,
            constants,
            escaped: defs.escaped_roots(),
            defs,
        };
        function.edit(|b, body| cutter.block(b, body));
        module.functions[id] = function;
    }
}

fn is_constant(inst: &Inst) -> bool {
    inst.op.is_pure() && inst.args.is_empty()
}

struct Cutter<'a> {
    functions: &'a mut IndexVec<FuncId, Function>,
    name: String,
    /// Each piece makes these afresh, so that LLVM can fold them.
    constants: FxHashMap<Value, Inst>,
    defs: Defs<'a>,
    escaped: FxHashSet<Value>,
}

impl Cutter<'_> {
    /// Gives how many instructions are left in the block.
    fn block(&mut self, b: &mut Builder, block: &mut Block) -> usize {
        let size_of = |inst: &mut Inst| {
            let inner: usize = inst.blocks.iter_mut().map(|inner| self.block(b, inner)).sum();
            inner + usize::from(!is_constant(inst))
        };
        let sizes: Vec<usize> = block.insts.iter_mut().map(size_of).collect();
        let total = sizes.iter().sum();
        if total <= 2 * PIECE {
            return total;
        }
        let last_uses = self.last_uses(block);
        let (mut piece, mut size) = (Vec::new(), 0);
        b.open();
        for (position, inst) in mem::take(&mut block.insts).into_iter().enumerate() {
            if is_constant(&inst) {
                b.push(inst);
                continue;
            }
            piece.push(inst);
            size += sizes[position];
            if size >= PIECE {
                let is_used_later = |value: &Value| last_uses.get(value) > Some(&position);
                let outlives = |inst: &mut Inst| {
                    matches!(inst.op, Op::Local { .. })
                        && (is_used_later(&inst.results[0])
                            || self.escaped.contains(&inst.results[0]))
                };
                piece.extract_if(.., outlives).for_each(|local| b.push(local));
                let results = piece.iter().flat_map(|inst| inst.results.iter().copied());
                let outputs = results.filter(is_used_later).collect();
                self.call(b, mem::take(&mut piece), outputs);
                size = 0;
            }
        }
        piece.into_iter().for_each(|inst| b.push(inst));
        block.insts = b.take();
        block.size()
    }

    /// Appends a call that does what `insts` do. Its results are `outputs`, then the number of the
    /// edge by which they are left early or else 0, and then the arguments for each such edge.
    fn call(&mut self, b: &mut Builder, insts: Vec<Inst>, outputs: Vec<Value>) {
        let mut exits: Vec<(Edge, Vec<Type>)> = Vec::new();
        for jump in insts.iter().flat_map(Inst::escapes) {
            let edge = jump.to.filter(|&edge| exits.iter().all(|(known, _)| *known != edge));
            exits.extend(edge.map(|edge| (edge, b.types(&jump.args))));
        }
        let mut groups = vec![b.types(&outputs), vec![Scalar::I32.into()]];
        groups.extend(exits.iter().map(|(_, types)| types.clone()));
        let (label, types) = (b.names.label(), groups.concat());
        b.span = insts[0].span;

        b.open();
        let unset = |b: &mut Builder, types: &[Type]| -> Vec<Value> {
            types.iter().map(|&ty| b.value(Op::Arbitrary, &[], ty)).collect()
        };
        let blank: Vec<Vec<Value>> = groups.iter().map(|types| unset(b, types)).collect();
        let codes: Vec<Value> =
            (0..=exits.len() as u64).map(|code| b.constant(Scalar::I32, code)).collect();
        let results_for = |code: usize, values: &[Value]| {
            let mut results = blank.clone();
            (results[1], results[if code == 0 { 0 } else { 1 + code }]) =
                (vec![codes[code]], values.to_vec());
            results.concat()
        };
        insts.into_iter().for_each(|inst| b.push(inst));
        let mut body = b.close(Vec::new(), Some(Edge::Leave(label)), results_for(0, &outputs));
        body.walk_blocks_mut(&mut |block| {
            if let Some(exit) = exits.iter().position(|&(edge, _)| block.end.to == Some(edge)) {
                block.end.args = results_for(1 + exit, &block.end.args);
                block.end.to = Some(Edge::Leave(label));
            }
        });

        let mut results = self.outline(b, body, label, &types);
        let rest = results.split_off(outputs.len());
        let mut args = rest[1..].iter().copied();
        for (code, (edge, types)) in (1..).zip(exits) {
            let goes_on = b.compare_const(Compare::Ne, rest[0], code);
            b.jump_unless(goes_on, edge, args.by_ref().take(types.len()).collect());
        }
        b.redefine_all(&outputs, &results);
    }

    /// Makes a function of `body`, which only jumps out by leaving `label`, and appends a call to it.
    fn outline(
        &mut self,
        b: &mut Builder,
        body: Block,
        label: Label,
        types: &[Type],
    ) -> Vec<Value> {
        let (mut known, mut free) = (body.definitions(), Vec::new());
        body.walk_uses(&mut |value| free.extend(known.insert(value).then_some(value)));
        let (constants, inputs): (Vec<Value>, Vec<Value>) =
            free.into_iter().partition(|value| self.constants.contains_key(value));
        let args: Vec<Value> = inputs.iter().map(|&input| pack(b, input)).collect();

        let (outer, params) = (b.names.label(), b.fresh(&args));
        b.open();
        constants.iter().for_each(|value| b.push(self.constants[value].clone()));
        for (&input, &param) in inputs.iter().zip(&params) {
            let value = unpack(b, param, b.ty(input));
            b.redefine(input, value);
        }
        let results = b.region(Op::Scope(label), Vec::new(), vec![body], types);
        let results: Vec<Value> = results.into_iter().map(|result| pack(b, result)).collect();
        let packed = b.types(&results);
        let body = b.close(params, Some(Edge::Leave(outer)), results);

        let mut names = Names { patterns: b.names.patterns.clone(), ..Names::default() };
        let mut copier = Copier::between(&b.names, &mut names);
        let (label, body) = (copier.rename(outer), copier.block(&body));
        let piece = Builder::new(names, b.span);
        let callee = self.functions.push(piece.finish(
            self.name.clone(),
            b.span,
            label,
            packed.clone(),
            body,
        ));
        let results = b.region(Op::Call(callee), args, Vec::new(), &packed);
        results.into_iter().zip(types).map(|(result, &ty)| unpack(b, result, ty)).collect()
    }

    /// The position of the last instruction that uses each value, or a pointer that is an offset
    /// from it. The jump comes after them all.
    fn last_uses(&self, block: &Block) -> FxHashMap<Value, usize> {
        let mut last = FxHashMap::default();
        let mut note = |value, position| {
            let is_original = value < self.defs.function.names.values.next_idx();
            last.insert(value, position);
            last.extend(is_original.then(|| (self.defs.offsets(value).0, position)));
        };
        for (position, inst) in block.insts.iter().enumerate() {
            inst.args.iter().for_each(|&arg| note(arg, position));
            inst.blocks
                .iter()
                .for_each(|inner| inner.walk_uses(&mut |value| note(value, position)));
        }
        block.end.args.iter().for_each(|&arg| note(arg, block.insts.len()));
        last
    }
}

/// Masks cross a call as their bits, as LLVM 22 dies on some signatures that have masks.
fn pack(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    if ty.is_vector() && ty.scalar == Scalar::Bool { b.mask_bits(value) } else { value }
}

fn unpack(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { b.value(Op::MaskOf, &[value], ty) }
}
