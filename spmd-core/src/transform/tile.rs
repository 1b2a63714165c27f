//! Gives each gang of a grid a compact tile, in place of a piece of one row.
//!
//! Neighbours in a picture tend to take the same paths, so fewer lanes wait for others. The price is
//! that accesses along a row are no longer contiguous.

use super::loops::with_fallback;
use crate::analysis::dependence::carried::{EarlyChecks, Role, classify};
use crate::analysis::dependence::tasks::race_freedom;
use crate::analysis::{Claim, Facts, Number};
use crate::decision::Decision;
use crate::ir::{Binary, Builder, Cast, Compare, Edge, Inst, Op, Scalar, Schedule, Value};

/// The rows of a tile. A gang takes as many columns as fill it.
const ROWS: u64 = 4;
/// The most columns, so that a band of rows can be counted in 32 bits.
const MAX_COLUMNS: i64 = 1 << 28;
/// The most loads and stores that it pays to make scattered, unless the user asks.
const MAX_ACCESSES: usize = 2;

pub fn tile(facts: &Facts, b: &mut Builder, foreach: Inst) {
    let is_asked = matches!(foreach.op, Op::For { schedule: Schedule::Tiled, .. });
    let is_wanted = foreach.op.dims() >= 2 && (is_asked || gains_by_tiles(facts, &foreach));
    // Tiles change the order of the iterations, so they need all that tasks do.
    let only_reduces = || {
        let chains =
            classify(&facts.defs, facts.influence(), &foreach, EarlyChecks::Avoid, |_| false);
        chains.is_ok_and(|chains| chains.iter().all(|chain| chain.role == Role::Reduction))
    };
    let is_possible =
        is_wanted && !foreach.may_escape() && !facts.is_lane_aware(&foreach) && only_reduces();
    let Some(Ok(is_free)) = is_possible.then(|| race_freedom(facts, &foreach)) else {
        return b.push(foreach);
    };

    b.decide(foreach.span, Decision::Tiles);
    let is_narrow =
        Number::unsigned(foreach.args[foreach.op.dims() - 1]).is(Compare::ULe, MAX_COLUMNS);
    let holds = Claim::all([is_free, is_narrow]).emit(b, facts.module.usize);
    with_fallback(b, holds, foreach, |b, grid| {
        planes(b, &grid, &mut Vec::new(), &grid.args[grid.op.dims()..])
    });
}

/// Whether nearly all of the time goes into a loop that lanes leave apart, and that only computes.
fn gains_by_tiles(facts: &Facts, foreach: &Inst) -> bool {
    let is_access = |inst: &Inst| {
        inst.op.writes() || inst.op == Op::Load && !facts.shapes().is_uniform(inst.args[0])
    };
    let mut accesses = 0;
    foreach.blocks[0].walk(&mut |inst| accesses += usize::from(is_access(inst)));
    let diverges = |inst: &Inst| matches!(inst.op, Op::Loop(label) if facts.shapes().divides(Edge::Leave(label)));
    accesses <= MAX_ACCESSES && foreach.blocks[0].any(&mut |inst| diverges(inst))
}

/// Plain loops over the dimensions before the last two.
fn planes(b: &mut Builder, grid: &Inst, outer: &mut Vec<Value>, carried: &[Value]) -> Vec<Value> {
    if let &[rows, columns] = &grid.controls()[outer.len()..] {
        return bands(b, grid, outer, [rows, columns], carried);
    }
    b.count_to(Schedule::Serial, grid.args[outer.len()], carried, |b, counter, carried| {
        outer.push(counter);
        planes(b, grid, outer, carried)
    })
}

/// Goes down each column of a band of rows in turn.
fn bands(
    b: &mut Builder,
    grid: &Inst,
    outer: &[Value],
    [rows, columns]: [Value; 2],
    carried: &[Value],
) -> Vec<Value> {
    let (whole, rest) =
        (b.binary_const(Binary::UDiv, rows, ROWS), b.binary_const(Binary::URem, rows, ROWS));
    let partial = b.binary_const(Binary::UMin, rest, 1);
    let (band_count, width) =
        (b.binary(Binary::Add, whole, partial), b.resize(Cast::ZeroExtend, columns, Scalar::I32));
    let points = b.binary_const(Binary::Mul, width, ROWS);
    b.count_to(Schedule::Serial, band_count, carried, |b, band, carried| {
        let top = b.binary_const(Binary::Mul, band, ROWS);
        let below = b.binary(Binary::Sub, rows, top);
        let height = b.binary_const(Binary::UMin, below, ROWS);
        let height = b.resize(Cast::ZeroExtend, height, Scalar::I32);
        b.count_to(Schedule::Independent, points, carried, |b, point, carried| {
            let [down, across] =
                [Binary::URem, Binary::UDiv].map(|op| b.binary_const(op, point, ROWS));
            let is_inside = b.compare(Compare::ULt, down, height);
            b.branch(is_inside, |b, is_inside| {
                if !is_inside {
                    return carried.to_vec();
                }
                let [down, column] = [(down, rows), (across, columns)]
                    .map(|(step, count)| b.resize(Cast::ZeroExtend, step, b.ty(count).scalar));
                let args = [outer, &[b.binary(Binary::Add, top, down), column], carried].concat();
                b.iterate(grid.label(), &grid.blocks[0], &args, &b.types(carried))
            })
        })
    })
}
