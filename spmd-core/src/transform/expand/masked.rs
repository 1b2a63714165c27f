//! Masked accesses, where the instruction set has none. LLVM would branch for each lane.

use super::lanes::Spill;
use crate::analysis::Defs;
use crate::ir::{Binary, Builder, Cast, Compare, Op, Scalar, Type, Unary, Value};
use crate::isa::Isa;

/// Whether a mask is constant, with its lanes that are on first. LLVM makes that a shorter load.
pub fn is_leading_lanes(defs: &Defs, mask: Value) -> bool {
    let Some((Op::Shuffle(pattern), sources)) = defs.expression(mask) else {
        return defs.constant(mask).is_some();
    };
    let names = &defs.function.names;
    let width = names.values[sources[0]].lanes.expect("it is a vector");
    let lane = |pick: &u16| defs.constant(sources[usize::from(pick / width)]);
    let lanes: Option<Vec<u64>> = names.patterns[pattern].iter().map(lane).collect();
    lanes.is_some_and(|lanes| lanes.is_sorted_by(|earlier, later| earlier >= later))
}

/// Loads the whole vector where that cannot fault: if it stays within the page of an active lane or,
/// where pages are no guide, if all lanes are on.
pub fn load(b: &mut Builder, pointer: Value, mask: Value, ty: Type, isa: Isa) -> Value {
    let (bits, usize) = (b.mask_bits(mask), isa.arch.usize());
    let (is_safe, whole) = match isa.page_bytes() {
        Some(page) => {
            let address = b.cast(Cast::Address, pointer, usize);
            let in_page = b.binary_const(Binary::And, address, page - 1);
            let stays = b.compare_const(Compare::ULe, in_page, page - Spill::bytes(ty, usize));
            let has_lane = b.compare_const(Compare::Ne, bits, 0);
            (b.binary(Binary::And, stays, has_lane), Op::Overread)
        }
        None => (b.reduce(Binary::And, mask), Op::Load),
    };
    let by_lanes = |b: &mut Builder| {
        let spill = Spill::new(b, ty, usize);
        b.for_each_bit(bits, |b, lane| {
            let (from, to) = (spill.at(pointer).lane(b, lane), spill.lane(b, lane));
            copy(b, from, to, ty.scalar.into());
        });
        spill.read(b)
    };
    b.choose(is_safe, |b| b.value(whole, &[pointer], ty), by_lanes)
}

pub fn store(b: &mut Builder, pointer: Value, vector: Value, mask: Value, usize: Scalar) {
    let (ty, is_full) = (b.ty(vector), b.reduce(Binary::And, mask));
    b.branch(is_full, |b, is_full| {
        if is_full {
            b.effect(Op::Store, &[pointer, vector]);
            return Vec::new();
        }
        let (spill, bits) = (Spill::of(b, vector, usize), b.mask_bits(mask));
        let above = b.binary_const(Binary::Add, bits, 1);
        let gaps = b.binary(Binary::And, bits, above);
        let is_prefix = b.compare_const(Compare::Eq, gaps, 0);
        b.branch(is_prefix, |b, is_prefix| {
            match is_prefix {
                true => store_prefix(b, spill, pointer, bits),
                false => b.for_each_bit(bits, |b, lane| {
                    let (from, to) = (spill.lane(b, lane), spill.at(pointer).lane(b, lane));
                    copy(b, from, to, ty.scalar.into());
                }),
            }
            Vec::new()
        })
    });
}

/// The end of a loop leaves the first lanes on. They go in pieces, one for each bit of their count.
fn store_prefix(b: &mut Builder, spill: Spill, pointer: Value, bits: Value) {
    let count = b.unary(Unary::CountOnes, bits);
    for lanes in (0..spill.lanes().ilog2()).rev().map(|power| 1 << power) {
        let own = b.binary_const(Binary::And, count, lanes.into());
        let is_needed = b.compare_const(Compare::Ne, own, 0);
        b.when(is_needed, |b| {
            let first = b.binary_const(Binary::And, count, !(2 * u64::from(lanes) - 1));
            let (from, to) = (spill.lane(b, first), spill.at(pointer).lane(b, first));
            copy(b, from, to, spill.ty.scalar.vector(lanes));
        });
    }
}

/// `args` are those of the scatter.
pub fn scatter(
    b: &mut Builder,
    &[base, indices, vector, mask]: &[Value; 4],
    scale: u8,
    usize: Scalar,
) {
    let ([indices, values], bits) =
        ([indices, vector].map(|v| Spill::of(b, v, usize)), b.mask_bits(mask));
    b.for_each_bit(bits, |b, lane| {
        let (index, value) = (indices.read_lane(b, lane), values.read_lane(b, lane));
        let pointer = b.indexed(base, index, scale, usize);
        b.effect(Op::Store, &[pointer, value]);
    });
}

fn copy(b: &mut Builder, from: Value, to: Value, ty: Type) {
    debug_assert_ne!(ty.scalar, Scalar::Bool);
    let value = b.value(Op::Load, &[from], ty);
    b.effect(Op::Store, &[to, value]);
}
