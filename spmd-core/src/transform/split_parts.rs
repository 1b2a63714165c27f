//! Splits a gang that is several registers wide into parts of one register each.
//!
//! LLVM would split the values itself, but it moves wide masks through general registers.

use rustc_hash::FxHashMap;

use crate::analysis::Gang;
use crate::ir::{
    Binary, Block, Builder, Cast, Compare, Function, Inst, Op, Scalar, Type, Unary, Value,
};

pub fn split_parts(function: &mut Function, gang: Gang, usize: Scalar) {
    if gang.lanes == gang.part_lanes {
        return;
    }
    function.results =
        function.results.iter().flat_map(|&ty| split_type(ty, gang.part_lanes)).collect();
    function.edit(|b, body| {
        Splitter { b, width: gang.part_lanes, usize, parts: FxHashMap::default() }.block(body)
    });
}

fn split_type(ty: Type, width: u16) -> Vec<Type> {
    let lanes = ty.lanes.filter(|&lanes| lanes > width);
    lanes.map_or(vec![ty], |lanes| vec![ty.scalar.vector(width); (lanes / width).into()])
}

struct Splitter<'a> {
    b: &'a mut Builder,
    /// The lanes of a part.
    width: u16,
    usize: Scalar,
    parts: FxHashMap<Value, Vec<Value>>,
}

impl Splitter<'_> {
    /// One part of a vector. A scalar serves for every part.
    fn part(&self, value: Value, index: usize) -> Value {
        self.parts.get(&value).map_or(value, |parts| parts[index])
    }

    fn flatten(&self, values: &[Value]) -> Vec<Value> {
        values
            .iter()
            .flat_map(|value| self.parts.get(value).cloned().unwrap_or_else(|| vec![*value]))
            .collect()
    }

    fn define(&mut self, values: &[Value]) -> Vec<Value> {
        for &value in values {
            if self.b.ty(value).is_vector() {
                let parts = split_type(self.b.ty(value), self.width)
                    .into_iter()
                    .map(|ty| self.b.names.value(ty))
                    .collect();
                self.parts.insert(value, parts);
            }
        }
        self.flatten(values)
    }

    fn block(&mut self, block: &mut Block) {
        block.params = self.define(&block.params);
        self.b.open();
        for inst in std::mem::take(&mut block.insts) {
            (self.b.span, self.b.float) = (inst.span, inst.float);
            self.inst(inst);
        }
        block.insts = self.b.take();
        block.end.args = self.flatten(&block.end.args);
    }

    fn inst(&mut self, mut inst: Inst) {
        let lanes = inst.results.iter().chain(&inst.args).find_map(|&value| self.b.ty(value).lanes);
        let count = usize::from(lanes.unwrap_or(0) / self.width);
        if count == 0 || !inst.blocks.is_empty() || matches!(inst.op, Op::Call(_) | Op::TryCall(_))
        {
            inst.blocks.iter_mut().for_each(|block| self.block(block));
            (inst.args, inst.results) = (self.flatten(&inst.args), self.define(&inst.results));
            return self.b.push(inst);
        }
        match inst.results.first() {
            Some(_) if inst.results.len() > 1 => {
                self.define(&inst.results);
                for index in 0..count {
                    let [args, results] = [&inst.args, &inst.results].map(|values| {
                        values.iter().map(|&value| self.part(value, index)).collect()
                    });
                    self.b.push(Inst { args, results, ..inst.clone() });
                }
            }
            Some(&result) if self.b.ty(result).is_vector() => {
                let parts = (0..count).map(|index| self.vector_part(&inst, index)).collect();
                self.parts.insert(result, parts);
            }
            Some(&result) => {
                let value = self.gather_parts(&inst);
                self.b.redefine(result, value);
            }
            None => self.store_parts(&inst, count),
        }
    }

    /// The arguments for one part. A contiguous access to `element`s starts further on.
    fn part_args(&mut self, inst: &Inst, index: usize, element: Scalar) -> Vec<Value> {
        let mut args: Vec<Value> = inst.args.iter().map(|&arg| self.part(arg, index)).collect();
        if matches!(
            inst.op,
            Op::Load | Op::MaskedLoad | Op::Store | Op::MaskedStore | Op::StreamStore
        ) {
            let bytes = i64::from(element.bytes(self.usize)) * i64::from(self.width) * index as i64;
            args[0] = self.b.offset_const(args[0], bytes, self.usize);
        }
        args
    }

    fn vector_part(&mut self, inst: &Inst, index: usize) -> Value {
        let (scalar, width) = (self.b.ty(inst.results[0]).scalar, usize::from(self.width));
        if let Op::Shuffle(pattern) = inst.op {
            let (all, picks) = (
                self.flatten(&inst.args),
                self.b.names.patterns[pattern][index * width..][..width].to_vec(),
            );
            // A tail may have fewer lanes than a part.
            let each = self.b.ty(all[0]).lanes.expect("a shuffle takes vectors");
            let mut used: Vec<u16> = picks.iter().map(|pick| pick / each).collect();
            used.sort_unstable();
            used.dedup();
            let sources: Vec<Value> = used.iter().map(|&part| all[usize::from(part)]).collect();
            let renumber = |pick: u16| {
                used.partition_point(|&part| part < pick / each) as u16 * each + pick % each
            };
            return self.b.shuffle(&sources, picks.into_iter().map(renumber));
        }
        if inst.op == Op::Permute {
            return self.permuted(inst.args[0], self.part(inst.args[1], index));
        }
        let mut args = self.part_args(inst, index, scalar);
        if inst.op == Op::MaskOf {
            args[0] = self.b.binary_const(Binary::LShr, args[0], (index * width) as u64);
        }
        let value = self.b.value(inst.op, &args, scalar.vector(self.width));
        if inst.op == Op::LaneIndex {
            self.b.binary_const(Binary::Add, value, (index * width) as u64)
        } else {
            value
        }
    }

    /// The lanes of a whole vector that one part picks.
    fn permuted(&mut self, vector: Value, picks: Value) -> Value {
        let within = self.b.binary_const(Binary::And, picks, u64::from(self.width) - 1);
        let parts = (0..).step_by(self.width.into()).zip(self.parts[&vector].clone());
        let nothing = self.b.value(Op::Arbitrary, &[], self.b.ty(self.part(vector, 0)));
        parts.fold(nothing, |below, (first, part)| {
            let (own, is_below) = (
                self.b.value(Op::Permute, &[part, within], self.b.ty(part)),
                self.b.compare_const(Compare::ULt, picks, first),
            );
            self.b.select(is_below, below, own)
        })
    }

    fn store_parts(&mut self, inst: &Inst, count: usize) {
        let element = self.b.ty(inst.args[1]).scalar;
        let mut next = inst.args[0];
        for index in 0..count {
            let mut args = self.part_args(inst, index, element);
            if inst.op == Op::PackedStore {
                let bits = self.b.mask_bits(args[2]);
                let stored = self.b.unary(Unary::CountOnes, bits);
                let stored = self.b.resize(Cast::ZeroExtend, stored, self.usize);
                (args[0], next) =
                    (next, self.b.offset(next, stored, element.bytes(self.usize).into()));
            }
            self.b.effect(inst.op, &args);
        }
    }

    /// An operation that makes a scalar of a vector.
    fn gather_parts(&mut self, inst: &Inst) -> Value {
        let mut parts = self.parts[&inst.args[0]].clone();
        if let Op::Reduce(op) = inst.op {
            while parts.len() > 1 {
                parts = parts.chunks(2).map(|pair| self.b.binary(op, pair[0], pair[1])).collect();
            }
            return self.b.reduce(op, parts[0]);
        }
        let (ty, width) = (self.b.ty(inst.results[0]), u64::from(self.width));
        let mut whole = self.b.constant(ty, 0);
        for (first, part) in (0..).step_by(self.width.into()).zip(parts) {
            whole = if let Some(&lane) = inst.args.get(1) {
                let within = self.b.binary_const(Binary::And, lane, width - 1);
                let (value, is_below) = (
                    self.b.value(Op::Extract, &[part, within], ty),
                    self.b.compare_const(Compare::ULt, lane, first),
                );
                self.b.select(is_below, whole, value)
            } else {
                let bits = self.b.mask_bits(part);
                let bits = self.b.binary_const(Binary::Shl, bits, first);
                self.b.binary(Binary::Or, whole, bits)
            };
        }
        whole
    }
}
