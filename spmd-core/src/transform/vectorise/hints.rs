//! The operations that only make a kernel faster, and so may be made in part or plainly.

use super::Vectoriser;
use super::control::Status;
use super::lanes::{Lanes, Line};
use crate::ir::{Binary, Inst, Note, Op, Scalar, Signs, Value};

const CACHE_LINE: i64 = 64;

const PREFETCH: Op = Op::Note(Note::Prefetch);

impl Vectoriser<'_> {
    pub(super) fn prefetch(&mut self, pointer: Value) {
        if let Some(line) = self.lanes(pointer).line() {
            return self.prefetch_line(line, 0);
        }
        let nothing = Lanes::Uniform(self.b.constant(Scalar::Bool, 0));
        self.for_each_address(pointer, nothing, |this, address, _| {
            this.b.effect(PREFETCH, &[address]);
        });
    }

    pub(super) fn prefetch_ahead(&mut self, pointer: Value) {
        if let Some(line) = self.lanes(pointer).line() {
            let distance = i64::from(self.isa.target.description().prefetch_bytes);
            self.prefetch_line(line, distance * line.stride.signum());
        }
    }

    /// One prefetch for each cache line that the lanes reach. None can fault, so it needs no mask.
    fn prefetch_line(&mut self, line: Line, bytes_on: i64) {
        let lanes_apart = CACHE_LINE.checked_div(line.stride.saturating_abs()).unwrap_or(i64::MAX);
        for lane in (0..i64::from(self.gang.lanes)).step_by(lanes_apart.max(1) as usize) {
            let bytes = line.stride.wrapping_mul(lane).wrapping_add(bytes_on);
            let address = self.b.offset_const(line.base, bytes, self.usize);
            self.b.effect(PREFETCH, &[address]);
        }
    }

    /// Lanes only share their products while all are on, and fill a register.
    pub(super) fn dot_share(&mut self, inst: &Inst, signs: Signs) -> Lanes {
        let (result, scalar) = (inst.results[0], self.defs.scalar(inst.args[0]));
        let is_uniform = self.shapes.is_uniform(result);
        let [x, y] = [0, 1].map(|index| {
            let lanes = self.lanes(inst.args[index]);
            lanes.uniform().filter(|_| is_uniform).unwrap_or_else(|| self.spread(lanes))
        });
        let fills = scalar.bits() * u32::from(self.gang.part_lanes) >= 128;
        let value = if !is_uniform && fills && self.status == Status::AllOn {
            self.b.value(inst.op, &[x, y], self.b.ty(x).with(Scalar::I32))
        } else {
            let [first, second] = signs.extensions();
            let (x, y) = (self.b.cast(first, x, Scalar::I32), self.b.cast(second, y, Scalar::I32));
            self.b.binary(Binary::Mul, x, y)
        };
        Lanes::stored(value, self.shapes.of(result))
    }
}
