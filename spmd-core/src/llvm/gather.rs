//! A load for each lane, in place of a gather.

use super::Emitter;
use super::raw::{Opcode, POSITIONED, Val, int_type, vector_type};
use crate::ir::{Inst, Scalar, Value};

impl<'c> Emitter<'_, 'c> {
    pub(super) fn load_each(&self, inst: &Inst, scale: u8) -> Vec<Val<'c>> {
        let (raw, ty) = (&self.raw, self.ty(inst.results[0]));
        let (lanes, run) =
            (u32::from(ty.lanes.expect("it is a vector")), inst.results.len() as u32);
        assert!(run <= lanes, "a vector holds at least one lane's elements");
        let addresses: Vec<Val> = self
            .lane_values(inst.args[1])
            .into_iter()
            .map(|index| self.address(inst.args[0], index, self.ty(inst.args[1]).scalar, scale))
            .collect();
        // Shuffles are cheap within 128 bits, so each such segment is filled and sorted by itself.
        let segment = (128 / ty.scalar.bits()).min(lanes);
        let row = |row: u32| {
            let lane = |slot: u32| {
                slot / (segment / run) * segment + row * (segment / run) + slot % (segment / run)
            };
            let runs: Vec<Val> =
                (0..lanes / run).map(|slot| addresses[lane(slot) as usize]).collect();
            raw.cast(
                Opcode::LLVMBitCast,
                self.load_runs(&runs, ty.scalar, run),
                self.shared.types.of(ty),
            )
        };
        let mut rows: Vec<Val> = (0..run).map(row).collect();
        for _ in 0..run.ilog2() {
            let alternate = |pair: &[Val<'c>], parity: u32| {
                let pick = |lane: u32| {
                    let place = 2 * (lane % segment) + parity;
                    place / segment * lanes + lane / segment * segment + place % segment
                };
                raw.shuffle(pair[0], pair[1], (0..lanes).map(pick))
            };
            rows = [0, 1]
                .iter()
                .flat_map(|&parity| rows.chunks(2).map(move |pair| alternate(pair, parity)))
                .collect();
        }
        rows.into_iter().map(|row| raw.freeze(row)).collect()
    }

    /// The lanes of a vector of indices. Moving two at a time to general registers is quicker.
    fn lane_values(&self, vector: Value) -> Vec<Val<'c>> {
        let (raw, ty) = (&self.raw, self.ty(vector));
        let lanes = ty.lanes.expect("it is a vector");
        if ty.scalar != Scalar::I32 || lanes == 1 || self.shared.unit.module.usize != Scalar::I64 {
            return (0..lanes).map(|lane| raw.extract(self.get(vector), lane.into())).collect();
        }
        let pairs = raw.cast(
            Opcode::LLVMBitCast,
            self.get(vector),
            self.shared.types.of(Scalar::I64.vector(lanes / 2)),
        );
        let halves = (0..lanes / 2).flat_map(|pair| {
            // LLVM 22 drops the truncation below if it knows that both halves are small.
            let both = raw.opaque(raw.extract(pairs, pair.into()));
            let low = raw.cast(Opcode::LLVMTrunc, both, self.shared.types.of(Scalar::I32.into()));
            [low, raw.binary(Opcode::LLVMAShr, both, self.constant(Scalar::I64, 32))]
        });
        halves.collect()
    }

    /// A vector of the `run` elements at each address in turn, in any type of the right size.
    fn load_runs(&self, addresses: &[Val<'c>], element: Scalar, run: u32) -> Val<'c> {
        let (raw, types) = (&self.raw, self.shared.types);
        let unit = match element.bits() * run {
            128 => {
                return self.concatenate(
                    addresses
                        .iter()
                        .map(|&at| raw.load(types.of(element.vector(run as u16)), at))
                        .collect(),
                );
            }
            _ if run == 1 => types.of(element.into()),
            64 => types.of(Scalar::F64.into()),
            bits => int_type(raw.context, bits),
        };
        let empty =
            vector_type(unit, Some(addresses.len() as u16)).const_zero().into_vector_value();
        let insert = |so_far, (slot, &at)| {
            raw.builder.build_insert_element(
                so_far,
                raw.load(unit, at),
                raw.int32(slot).into_int_value(),
                "",
            )
        };
        (0..).zip(addresses).try_fold(empty, insert).expect(POSITIONED).into()
    }

    pub(super) fn concatenate(&self, mut vectors: Vec<Val<'c>>) -> Val<'c> {
        while vectors.len() > 1 {
            let lanes = vectors[0].into_vector_value().get_type().get_size();
            vectors = vectors
                .chunks(2)
                .map(|pair| self.raw.shuffle(pair[0], pair[1], 0..2 * lanes))
                .collect();
        }
        vectors[0]
    }
}
