//! Indices that are clamped or wrapped at an edge, as a filter's are. They still follow a line in
//! every gang that stays clear of that edge.

use super::Vectoriser;
use super::lanes::{Line, Pace};
use crate::ir::{Binary, Compare, Value};
use crate::options::Optimisation;

/// With a constant period of fewer gangs than this, too many would straddle its end.
const FEWEST_GANGS: u64 = 4;

impl Vectoriser<'_> {
    /// The line of `op(x, y)`, where one is a line and the other is the uniform edge.
    pub(super) fn line_within_edge(&mut self, op: Binary, [x, y]: [Value; 2]) -> Option<Line> {
        use Binary::*;
        let (x, y) = if op.commutes() && self.shapes.is_uniform(x) { (y, x) } else { (x, y) };
        let (line, edge) = (self.lanes(x).line()?, self.lanes(y).uniform()?);
        let period = self.defs.constant(y).filter(|_| matches!(op, URem | And));
        let reach = self.reach(line).filter(|_| {
            self.isa.uses(Optimisation::Edges)
                && line.pace == Pace::Each
                && line.stride > 0
                && period.is_none_or(|period| period / FEWEST_GANGS >= self.gang.lanes.into())
        })?;
        let at_most = if matches!(op, SMin | SMax) { Compare::SLe } else { Compare::ULe };
        let (first, last) = (line.base, self.b.binary_const(Add, line.base, reach));
        let stays_whole = self.b.compare(at_most, first, last);
        let (base, is_clear) = match op {
            UMin | SMin => (first, self.b.compare(at_most, last, edge)),
            UMax | SMax => (first, self.b.compare(at_most, edge, first)),
            USubSat => (self.b.binary(Sub, first, edge), self.b.compare(at_most, edge, first)),
            URem => {
                // No lane may be on to vouch for the divisor.
                let divisor = self.b.binary_const(UMax, edge, 1);
                let base = self.b.binary(URem, first, divisor);
                let room = self.b.binary_const(USubSat, edge, reach);
                (base, self.b.compare(Compare::ULt, base, room))
            }
            _ => {
                let (base, size) =
                    (self.b.binary(And, first, edge), self.b.binary_const(Add, edge, 1));
                let holes = self.b.binary(And, edge, size);
                let room = self.b.binary_const(USubSat, size, reach);
                let fits = self.b.compare(Compare::ULt, base, room);
                let is_solid = self.b.compare_const(Compare::Eq, holes, 0);
                (base, self.b.binary(And, is_solid, fits))
            }
        };
        let guard = self.b.binary(And, stays_whole, is_clear);
        Some(Line { base, guard: self.both(line.guard, Some(guard)), ..line })
    }
}
