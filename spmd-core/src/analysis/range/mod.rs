//! The range of each integer, in the lanes that are active where it is computed.

mod interval;

use std::rc::Rc;

pub use interval::{Interval, Range};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::Defs;
use crate::ir::{Binary, Block, Cast, Compare, Edge, Inst, Mode, Note, Op, Scalar, Unary, Value};
use crate::options::MAX_LANES;

/// The walk in which a carried value that still grows is widened to the ends of its type.
const WIDEN_AT: usize = 1;
/// The walk in which all carried values are given up on.
const GIVE_UP_AT: usize = 10;

#[derive(Debug)]
pub struct Ranges {
    defined: IndexVec<Value, Range>,
    /// By the result of an instruction, the ranges of its arguments there.
    arguments: FxHashMap<Value, Vec<Range>>,
    /// By pointer, what holds at every load or store through it.
    orderings: FxHashMap<Value, Vec<Orderings>>,
}

/// A list of pairs whose first value is below the second, read as unsigned.
type Orderings = Option<Rc<Ordering>>;

#[derive(Debug)]
struct Ordering {
    less: Value,
    greater: Value,
    rest: Orderings,
}

fn pairs(orderings: &Orderings) -> impl Iterator<Item = &Ordering> {
    std::iter::successors(orderings.as_deref(), |ordering| ordering.rest.as_deref())
}

impl Ranges {
    pub fn new(defs: &Defs) -> Ranges {
        let full: IndexVec<Value, Range> =
            defs.function.names.values.iter().map(|ty| Range::full(ty.scalar)).collect();
        let mut guesses: Guesses = FxHashMap::default();
        for round in 0.. {
            let Walk { ranges, reached, .. } =
                Walk::run(defs, &full, (round < GIVE_UP_AT).then_some(&guesses));
            if reached.iter().all(|(&param, &reached)| reached == ranges.of(param)) {
                return ranges;
            }
            if reached
                .iter()
                .all(|(&param, &reached)| reached.join(ranges.of(param)) == ranges.of(param))
            {
                // The guesses held, so all that was reached under them is true, and it is tighter.
                return Walk::run(defs, &full, Some(&reached)).ranges;
            }
            for (&param, &reached) in &reached {
                let (assumed, scalar) = (ranges.of(param), defs.scalar(param));
                guesses.insert(
                    param,
                    if round >= WIDEN_AT {
                        assumed.widen(reached, scalar)
                    } else {
                        assumed.join(reached)
                    },
                );
            }
        }
        unreachable!("full ranges cannot grow")
    }

    pub fn of(&self, value: Value) -> Range {
        self.defined[value]
    }

    /// The range of an argument of the instruction that gives `result`. Conditions there may make
    /// it tighter than [`Self::of`].
    pub fn of_argument(&self, result: Value, index: usize) -> Range {
        self.arguments[&result][index]
    }

    /// The values that `value` is below wherever `pointer` is accessed.
    pub fn bounds_at(&self, pointer: Value, value: Value) -> Vec<Value> {
        let bounds = |orderings: &Orderings| -> Vec<Value> {
            pairs(orderings).filter(|pair| pair.less == value).map(|pair| pair.greater).collect()
        };
        let each_access = self.orderings.get(&pointer).into_iter().flatten().map(bounds);
        each_access
            .reduce(|all, these| all.into_iter().filter(|bound| these.contains(bound)).collect())
            .unwrap_or_default()
    }
}

struct Walk<'a> {
    defs: &'a Defs<'a>,
    ranges: Ranges,
    current: IndexVec<Value, Range>,
    /// The ranges that conditions have tightened, as they were before.
    refined: Vec<(Value, Range)>,
    orderings: Orderings,
    /// All that the jumps so far pass along each edge.
    passed: FxHashMap<Edge, Vec<Range>>,
    /// With none, every carried value may be anything.
    guesses: Option<&'a Guesses>,
    /// What each carried value starts as or becomes, if the guesses are right.
    reached: Guesses,
}

/// A range for each carried value. One that has none is taken to stay as it starts.
type Guesses = FxHashMap<Value, Range>;

impl<'a> Walk<'a> {
    fn run(defs: &'a Defs, full: &IndexVec<Value, Range>, guesses: Option<&'a Guesses>) -> Self {
        let mut walk = Walk {
            defs,
            ranges: Ranges {
                defined: full.clone(),
                arguments: FxHashMap::default(),
                orderings: FxHashMap::default(),
            },
            current: full.clone(),
            refined: Vec::new(),
            orderings: None,
            passed: FxHashMap::default(),
            guesses,
            reached: FxHashMap::default(),
        };
        walk.block(&defs.function.body, |_| {});
        walk
    }

    fn all(&self, values: &[Value]) -> Vec<Range> {
        let range = |&value: &Value| match self.defs.expression(value) {
            // A condition on the narrow value may have come since.
            Some((Op::Cast(op @ (Cast::ZeroExtend | Cast::SignExtend)), &[narrow])) => {
                let scalar = self.defs.scalar(value);
                self.current[value].meet(Range::cast(op, scalar, self.current[narrow]), scalar)
            }
            _ => self.current[value],
        };
        values.iter().map(range).collect()
    }

    fn define(&mut self, value: Value, range: Range) {
        (self.current[value], self.ranges.defined[value]) = (range, range);
    }

    fn block(&mut self, block: &Block, enter: impl FnOnce(&mut Self)) {
        let (mark, orderings) = (self.refined.len(), self.orderings.clone());
        enter(self);
        block.insts.iter().for_each(|inst| self.inst(inst));
        if let Some(edge) = block.end.to {
            let mut ranges = self.all(&block.end.args);
            let earlier = self.passed.get(&edge).into_iter().flatten();
            ranges
                .iter_mut()
                .zip(earlier)
                .for_each(|(range, &earlier)| *range = range.join(earlier));
            self.passed.insert(edge, ranges);
        }
        self.refined.drain(mark..).rev().for_each(|(value, range)| self.current[value] = range);
        self.orderings = orderings;
    }

    fn inst(&mut self, inst: &Inst) {
        match inst.op {
            Op::If(label) => self.branch(inst, Edge::Leave(label)),
            Op::Within(_, Mode::Unmasked) => {
                self.block(&inst.blocks[0], |this| this.forget(&inst.blocks[0]))
            }
            Op::Scope(_) | Op::Within(..) => self.block(&inst.blocks[0], |_| {}),
            Op::Loop(_) | Op::For { .. } => self.repeat(inst),
            Op::Check(_) | Op::Stop | Op::Note(Note::Holds) => self.assume(inst.args[0], true),
            Op::Load | Op::Store | Op::StoreOnce | Op::Update(_) => {
                self.ranges.orderings.entry(inst.args[0]).or_default().push(self.orderings.clone())
            }
            _ => {
                let &[result] = inst.results.as_slice() else { return };
                let args = self.all(&inst.args);
                self.define(result, self.transfer(inst, &args));
                self.ranges.arguments.insert(result, args);
            }
        }
        let leaves = inst.op.label().and_then(|label| self.passed.remove(&Edge::Leave(label)));
        inst.results
            .iter()
            .zip(leaves.into_iter().flatten())
            .for_each(|(&result, range)| self.define(result, range));
    }

    /// Drops what is known of the values that a block uses, as it held only for the active lanes.
    fn forget(&mut self, block: &Block) {
        self.orderings = None;
        block.walk_uses(&mut |mut value| {
            while self.defs.constant(value).is_none() {
                self.refined.push((
                    value,
                    std::mem::replace(
                        &mut self.current[value],
                        Range::full(self.defs.scalar(value)),
                    ),
                ));
                let Some((Op::Cast(_), &[narrow])) = self.defs.expression(value) else { break };
                value = narrow;
            }
        });
    }

    /// To look through all would take quadratic time.
    fn latest_orderings(&self) -> impl Iterator<Item = &Ordering> {
        const LATEST: usize = 16;
        pairs(&self.orderings).take(LATEST)
    }

    fn is_below(&self, less: Value, greater: Value) -> bool {
        self.latest_orderings().any(|pair| (pair.less, pair.greater) == (less, greater))
    }

    fn transfer(&self, inst: &Inst, args: &[Range]) -> Range {
        let scalar = self.defs.scalar(inst.results[0]);
        let exactly = |bits: u64| Range::between(scalar, bits.into(), bits.into());
        match (inst.op, args) {
            (Op::Const(bits), _) => exactly(bits),
            (Op::LaneIndex, _) => Range::between(scalar, 0, i128::from(MAX_LANES) - 1),
            (Op::LaneCount, _) => Range::between(scalar, 1, MAX_LANES.into()),
            (Op::Copy | Op::MakeVarying, &[x]) => x,
            (Op::Select, &[_, x, y]) => x.join(y),
            (Op::Unary(op), &[x]) => Range::unary(op, scalar, x),
            (Op::Binary(Binary::Sub), &[x, y]) if self.is_below(inst.args[1], inst.args[0]) => {
                Range::binary(Binary::USubSat, scalar, x, y)
            }
            (Op::Binary(Binary::Add), &[x, y]) => {
                let sum = Range::binary(Binary::Add, scalar, x, y);
                self.most_of_blend(inst)
                    .or_else(|| self.most_in_range(inst))
                    .map_or(sum, |most| sum.meet(Range::between(scalar, 0, most), scalar))
            }
            (Op::Binary(op), &[x, y]) => Range::binary(op, scalar, x, y),
            (Op::Cast(op), &[x]) => Range::cast(op, scalar, x),
            (Op::Compare(op), &[x, y]) if !op.takes_floats() => Range::compare(op, x, y)
                .map_or(Range::full(scalar), |outcome| exactly(outcome.into())),
            _ => Range::full(scalar),
        }
    }

    /// The most that `x * weight + y * (whole - weight)` comes to, where the ranges of its two
    /// products alone would allow twice that.
    fn most_of_blend(&self, sum: &Inst) -> Option<i128> {
        let factors = |product: Value| match self.defs.expression(product)? {
            (Op::Binary(Binary::Mul), &[x, y]) => Some([[x, y], [y, x]]),
            _ => None,
        };
        let (first, second) = (factors(sum.args[0])?, factors(sum.args[1])?);
        let most = |value: Value| self.all(&[value])[0].unsigned.max;
        let blend = |([x, weight], [y, rest]): ([Value; 2], [Value; 2])| {
            let (Op::Binary(Binary::Sub), &[whole, part]) = self.defs.expression(rest)? else {
                return None;
            };
            let whole = i128::from(self.defs.constant(whole)?);
            (part == weight && most(weight) <= whole)
                .then(|| most(x).max(most(y)).saturating_mul(whole))
        };
        let pairs =
            first.into_iter().flat_map(|x| second.into_iter().flat_map(move |y| [(x, y), (y, x)]));
        pairs.filter_map(blend).min()
    }

    /// The most that `start + count` comes to, where `count` is below `end - start`.
    fn most_in_range(&self, sum: &Inst) -> Option<i128> {
        self.latest_orderings().find_map(|pair| {
            let (Op::Binary(Binary::USubSat), &[end, start]) =
                self.defs.expression(pair.greater)?
            else {
                return None;
            };
            (sum.args[..] == [start, pair.less] || sum.args[..] == [pair.less, start])
                .then(|| (self.all(&[end])[0].unsigned.max - 1).max(0))
        })
    }

    fn branch(&mut self, inst: &Inst, leave: Edge) {
        let condition = inst.args[0];
        for (arm, truth) in inst.blocks.iter().zip([true, false]) {
            self.block(arm, |this| this.assume(condition, truth));
        }
        // After a guard, the condition is that of the only arm that leaves.
        let leaving = inst.blocks.iter().position(|arm| arm.end.to == Some(leave));
        if let (Some(arm), [_]) = (leaving, self.defs.jumps(leave)) {
            self.assume(condition, arm == 0);
        }
    }

    fn repeat(&mut self, inst: &Inst) {
        let (body, dims) = (&inst.blocks[0], inst.op.dims());
        for (index, (&param, &arg)) in body.params.iter().zip(&inst.args).enumerate() {
            let (scalar, start) = (self.defs.scalar(param), self.current[arg]);
            let range = match self.guesses {
                _ if index < dims => Range::between(scalar, 0, (start.unsigned.max - 1).max(0)),
                Some(guesses) => guesses.get(&param).map_or(start, |&guess| guess.join(start)),
                None => Range::full(scalar),
            };
            self.define(param, range);
        }
        let starts = self.all(&inst.args[dims..]);
        self.block(body, |_| {});
        let nexts = self.passed.remove(&Edge::Repeat(inst.label())).unwrap_or_default();
        self.reached.extend(
            inst.carried()
                .iter()
                .zip(starts)
                .zip(nexts)
                .map(|((&param, start), next)| (param, start.join(next))),
        );
        if dims > 0 {
            let finals = self.all(&body.params[dims..]);
            inst.results.iter().zip(finals).for_each(|(&result, range)| self.define(result, range));
        }
    }

    fn assume(&mut self, condition: Value, truth: bool) {
        // Conditions share parts, so without this a walk over them could take exponential time.
        if self.current[condition].constant().is_some() {
            return;
        }
        self.refine(condition, Range::between(Scalar::Bool, truth.into(), truth.into()));
        match (self.defs.expression(condition), truth) {
            (Some((Op::Unary(Unary::Not), &[x])), _) => self.assume(x, !truth),
            (Some((Op::Binary(Binary::And), &[x, y])), true)
            | (Some((Op::Binary(Binary::Or), &[x, y])), false) => {
                self.assume(x, truth);
                self.assume(y, truth);
            }
            (Some((Op::Compare(op), &[x, y])), _) if self.defs.scalar(x).is_int() => {
                match op.negated_and_swapped() {
                    Some(opposite) if !truth && matches!(op, Compare::Eq | Compare::Ne) => {
                        self.assume_comparison(opposite, x, y)
                    }
                    Some(opposite) if !truth => self.assume_comparison(opposite, y, x),
                    _ => self.assume_comparison(op, x, y),
                }
            }
            _ => {}
        }
    }

    fn assume_comparison(&mut self, op: Compare, x: Value, y: Value) {
        let (for_x, for_y) =
            Range::refine(op, self.defs.scalar(x), self.current[x], self.current[y]);
        self.refine(x, for_x);
        self.refine(y, for_y);
        if op == Compare::ULt || op == Compare::SLt && for_x.signed.min >= 0 {
            self.orderings =
                Some(Rc::new(Ordering { less: x, greater: y, rest: self.orderings.take() }));
        }
    }

    fn refine(&mut self, value: Value, range: Range) {
        self.refined.push((value, std::mem::replace(&mut self.current[value], range)));
        if let Some((Op::Cast(Cast::ZeroExtend | Cast::SignExtend), &[narrow])) =
            self.defs.expression(value)
        {
            let scalar = self.defs.scalar(narrow);
            self.refine(
                narrow,
                self.current[narrow].meet(Range::cast(Cast::Truncate, scalar, range), scalar),
            );
        }
    }
}
