//! Replaces gathers with a load for each lane, where that is quicker.
//!
//! It is much quicker for gathers of neighbouring elements, such as the fields of a struct or `a[k]`
//! and `a[k + 1]`: each lane loads them all at once, and shuffles sort them out.

use rustc_hash::FxHashMap;

use crate::analysis::Defs;
use crate::ir::{Block, Builder, Cast, Function, Inst, Op, Scalar, Value};
use crate::isa::Isa;
use crate::options::Optimisation;

/// The most bytes, and the most elements, that a lane loads at once.
const MAX_RUN: (u32, usize) = (16, 4);

pub fn lower_gathers(function: &mut Function, isa: Isa, part_lanes: u16, usize: Scalar) {
    if !function.body.any(&mut |inst| matches!(inst.op, Op::Gather { .. })) {
        return;
    }
    let source = function.clone();
    let lowering = Lowering { defs: &Defs::new(&source), isa, part_lanes, usize };
    function.edit(|b, body| body.walk_blocks_mut(&mut |block| lowering.block(b, block)));
}

struct Lowering<'a> {
    defs: &'a Defs<'a>,
    isa: Isa,
    part_lanes: u16,
    usize: Scalar,
}

/// A gather, by its place in its block.
#[derive(Clone, Copy)]
struct Member {
    position: usize,
    /// The constant bytes in its pointer.
    offset: i64,
}

/// What gathers have to share in order to be merged: the pointer less its constant, the indices,
/// the mask, the operation and the size of an element.
type Kin = ([Value; 3], Op, u32);

impl Lowering<'_> {
    fn block(&self, b: &mut Builder, block: &mut Block) {
        let mut runs: FxHashMap<usize, Vec<Inst>> = FxHashMap::default();
        let mut is_merged = vec![false; block.insts.len()];
        for run in self.families(block).iter().flat_map(|(kin, members)| self.runs(kin, members)) {
            let members: Vec<Inst> =
                run.iter().map(|member| block.insts[member.position].clone()).collect();
            let is_quicker =
                run.len() > 1 || !self.isa.gathers(self.defs.scalar(members[0].results[0]));
            if let Some(position) = meeting_place(block, run).filter(|_| is_quicker) {
                run.iter().for_each(|member| is_merged[member.position] = true);
                runs.insert(position, members);
            }
        }
        b.open();
        for (position, inst) in std::mem::take(&mut block.insts).into_iter().enumerate() {
            b.span = inst.span;
            match (runs.get(&position), inst.op) {
                (Some(run), _) => self.load_each(b, run),
                _ if is_merged[position] => {}
                (_, Op::Gather { .. }) if !self.isa.gathers(self.defs.scalar(inst.results[0])) => {
                    self.load_each(b, &[inst])
                }
                _ => b.push(inst),
            }
        }
        block.insts = b.take();
    }

    fn split_pointer(&self, pointer: Value) -> (Value, i64) {
        match self.defs.expression(pointer) {
            Some((Op::Offset { stride: 1 }, &[base, bytes])) => {
                self.defs.signed_constant(bytes).map_or((pointer, 0), |bytes| (base, bytes))
            }
            _ => (pointer, 0),
        }
    }

    /// The gathers of a block that are kin and see the same memory, in the order of their offsets.
    fn families(&self, block: &Block) -> Vec<(Kin, Vec<Member>)> {
        let (mut families, mut first_open): (Vec<(Kin, Vec<Member>)>, _) = (Vec::new(), 0);
        for (position, inst) in block.insts.iter().enumerate() {
            if inst.op.writes()
                || inst.blocks.iter().any(|inner| inner.any(&mut |inst| inst.op.writes()))
            {
                first_open = families.len();
            }
            let (Op::Gather { .. }, &[pointer, indices, mask, _]) = (inst.op, inst.args.as_slice())
            else {
                continue;
            };
            let ((base, offset), element) =
                (self.split_pointer(pointer), self.defs.scalar(inst.results[0]));
            let (kin, member) = (
                ([base, indices, mask], inst.op, element.bytes(self.usize)),
                Member { position, offset },
            );
            match families[first_open..]
                .iter_mut()
                .find(|(other, _)| *other == kin && element != Scalar::Ptr)
            {
                Some((_, members)) => members.push(member),
                None if element != Scalar::Ptr => families.push((kin, vec![member])),
                None => {}
            }
        }
        families.iter_mut().for_each(|(_, members)| members.sort_by_key(|member| member.offset));
        families
    }

    /// Cuts a family into stretches of neighbours, whose lengths are powers of two and fit a vector.
    fn runs<'m>(&self, kin: &Kin, members: &'m [Member]) -> Vec<&'m [Member]> {
        let &([_, indices, _], _, size) = kin;
        // A tail may have fewer lanes than a part.
        let own = self.defs.function.names.values[indices].lanes.expect("it is a vector");
        let lanes = own.min(self.part_lanes);
        let most = if self.isa.uses(Optimisation::MergeGathers) { MAX_RUN.1 } else { 1 };
        let longest = ((MAX_RUN.0 / size) as usize).min(most).min(lanes.into());
        let mut runs = Vec::new();
        for mut rest in members.chunk_by(|a, b| a.offset + i64::from(size) == b.offset) {
            while !rest.is_empty() {
                let run;
                (run, rest) = rest.split_at(1 << rest.len().min(longest).ilog2());
                runs.push(run);
            }
        }
        runs
    }

    fn load_each(&self, b: &mut Builder, run: &[Inst]) {
        let (Op::Gather { scale }, &[pointer, indices, mask, _]) =
            (run[0].op, run[0].args.as_slice())
        else {
            unreachable!("it is a gather")
        };
        let (base, offset) = self.split_pointer(pointer);
        // Spare indices are either one value, or least values of the same indices.
        let spares = run.iter().map(|gather| self.defs.signed_constant(gather.args[3]));
        let spare = match spares
            .collect::<Option<Vec<i64>>>()
            .and_then(|spares| spares.into_iter().max())
        {
            Some(least) => b.constant(b.ty(indices).scalar, least.cast_unsigned()),
            None => {
                let lane = b.first_lane(mask);
                b.value(Op::Extract, &[indices, lane], b.ty(indices).scalar)
            }
        };
        let spares = b.splat(spare, b.ty(indices).lanes.expect("it is a vector"));
        let args = vec![b.offset_const(base, offset, self.usize), b.select(mask, indices, spares)];
        let ty = b.ty(run[0].results[0]);
        let loaded = b.region(Op::LoadEach { scale }, args, Vec::new(), &vec![ty; run.len()]);
        for (gather, value) in run.iter().zip(loaded) {
            let scalar = b.ty(gather.results[0]).scalar;
            let value = if scalar == ty.scalar { value } else { b.cast(Cast::Bits, value, scalar) };
            b.redefine(gather.results[0], value);
        }
    }
}

/// Where a run can be loaded: at its first gather, if nothing can keep the others from being made,
/// or else at its last, if nothing needs the others before.
fn meeting_place(block: &Block, run: &[Member]) -> Option<usize> {
    let positions = run.iter().map(|member| member.position);
    let (first, last) = (positions.clone().min()?, positions.clone().max()?);
    let between = &block.insts[first..last];
    if between.iter().all(|inst| inst.blocks.is_empty() && !inst.op.has_effect()) {
        return Some(first);
    }
    let results: Vec<Value> = positions.map(|position| block.insts[position].results[0]).collect();
    let uses = |inst: &Inst| {
        let mut used = inst.args.iter().any(|arg| results.contains(arg));
        inst.blocks
            .iter()
            .for_each(|inner| inner.walk_uses(&mut |value| used |= results.contains(&value)));
        used
    };
    (!between.iter().any(uses)).then_some(last)
}
