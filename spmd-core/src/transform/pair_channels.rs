//! Computes two channels of a pixel at once, in the halves of a 32-bit lane.
//!
//! It starts from a word that is put together from bytes. If the bytes that lie 16 bits apart are
//! made by the same operations, those become operations on halves.

use rustc_hash::FxHashMap;

use crate::analysis::Facts;
use crate::ir::{Binary, Builder, Cast, Inst, Op, Scalar, Value};

const WORD: Scalar = Scalar::I32;
const LOW_BYTES: u64 = 0x00ff_00ff;

/// How far back from a byte its operations are followed.
const MAX_DEPTH: usize = 32;

pub fn pair_channels(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    foreach.blocks[0].rewrite(b, &mut |b, inst| {
        let is_word = inst.op == Op::Binary(Binary::Or) && b.ty(inst.results[0]).scalar == WORD;
        let word = is_word.then(|| bytes_of(facts, inst.results[0])).flatten().and_then(|bytes| {
            // What a failed attempt has appended is dead.
            let mut pairer = Pairer { facts, b, known: FxHashMap::default(), saved: 0 };
            let even = pairer.pair(bytes[0], bytes[2], 0)?;
            let odd = pairer.pair(bytes[1], bytes[3], 0).filter(|_| pairer.saved > 0)?;
            let odd = b.binary_const(Binary::Shl, odd, 8);
            Some(b.binary(Binary::Or, even, odd))
        });
        match word {
            Some(word) => b.redefine(inst.results[0], word),
            None => b.push(inst),
        }
    });
    b.push(foreach);
}

/// The four values below 256 that `or`s and shifts make a word of, from the lowest up.
fn bytes_of(facts: &Facts, word: Value) -> Option<[Value; 4]> {
    let (defs, mut bytes, mut waiting) = (&facts.defs, [None; 4], vec![word]);
    while let Some(value) = waiting.pop() {
        let (byte, shift) = match defs.expression(value) {
            Some((Op::Binary(Binary::Or), args)) if waiting.len() < bytes.len() => {
                waiting.extend(args);
                continue;
            }
            Some((Op::Binary(Binary::Shl), &[byte, shift])) => (byte, defs.constant(shift)?),
            _ => (value, 0),
        };
        let place = bytes.get_mut(shift as usize / 8).filter(|_| shift % 8 == 0)?;
        (place.replace(byte).is_none() && facts.ranges().of(byte).unsigned.max < 256)
            .then_some(())?;
    }
    Some([bytes[0]?, bytes[1]?, bytes[2]?, bytes[3]?])
}

struct Pairer<'a> {
    facts: &'a Facts<'a>,
    b: &'a mut Builder,
    known: FxHashMap<[Value; 2], Option<Value>>,
    /// How many operations now do the work of two.
    saved: usize,
}

impl Pairer<'_> {
    /// A word whose halves hold the low 16 bits of `low` and of `high`, with zeros above a byte.
    fn pair(&mut self, low: Value, high: Value, depth: usize) -> Option<Value> {
        if let Some(&known) = self.known.get(&[low, high]) {
            return known;
        }
        let defs = &self.facts.defs;
        let is_alike = defs.scalar(low) == defs.scalar(high) && defs.scalar(low).is_int();
        let is_uniform = [low, high].iter().all(|&value| self.facts.shapes().is_uniform(value));
        let word = match self.in_one_word(low, high) {
            _ if !is_alike || depth > MAX_DEPTH => None,
            Some(word) => Some(self.b.binary_const(Binary::And, word, LOW_BYTES)),
            None if low == high || is_uniform => Some(self.join(low, high)),
            None => self.operation(low, high, depth + 1),
        };
        self.known.insert([low, high], word);
        word
    }

    fn join(&mut self, low: Value, high: Value) -> Value {
        let [low, high] = [low, high].map(|value| self.b.resize(Cast::ZeroExtend, value, WORD));
        let low = self.b.binary_const(Binary::And, low, 0xffff);
        let high = self.b.binary_const(Binary::Shl, high, 16);
        self.b.binary(Binary::Or, low, high)
    }

    /// If they are two bytes of one word and 16 bits apart, that word, shifted down to them.
    fn in_one_word(&mut self, low: Value, high: Value) -> Option<Value> {
        let ((word, shift), other) = (self.byte_of_word(low)?, self.byte_of_word(high)?);
        (other == (word, shift + 16) && shift <= 8)
            .then(|| self.b.binary_const(Binary::LShr, word, shift))
    }

    fn byte_of_word(&self, byte: Value) -> Option<(Value, u64)> {
        let defs = &self.facts.defs;
        let (shifted, is_cut) = match defs.expression(byte)? {
            (Op::Cast(Cast::Truncate), &[x]) if defs.scalar(byte) == Scalar::I8 => (x, true),
            (Op::Binary(Binary::And), &[x, mask]) if defs.constant(mask) == Some(255) => (x, true),
            _ => (byte, false),
        };
        let (word, shift) = match defs.expression(shifted) {
            Some((Op::Binary(Binary::LShr), &[word, shift])) => (word, defs.constant(shift)?),
            _ => (shifted, 0),
        };
        (defs.scalar(word) == WORD && (is_cut || shift == 24)).then_some((word, shift))
    }

    fn operation(&mut self, low: Value, high: Value, depth: usize) -> Option<Value> {
        let defs = &self.facts.defs;
        let ((op, xs), (other, ys)) = (defs.expression(low)?, defs.expression(high)?);
        let is_byte = defs.scalar(low) == Scalar::I8;
        match (op, xs, ys) {
            _ if op != other => None,
            (Op::Cast(Cast::ZeroExtend | Cast::Truncate), &[x], &[y]) => {
                let word = self.pair(x, y, depth)?;
                Some(if is_byte { self.b.binary_const(Binary::And, word, LOW_BYTES) } else { word })
            }
            (Op::Binary(op), &[a, b], &[c, d])
                if !is_byte && self.fits_halves(op, low) && self.fits_halves(op, high) =>
            {
                let orders = [Some([c, d]), op.commutes().then_some([d, c])];
                let args = orders
                    .into_iter()
                    .flatten()
                    .find_map(|[c, d]| Some([self.pair(a, c, depth)?, self.pair(b, d, depth)?]))?;
                self.saved += 1;
                Some(self.b.value(Op::InHalves(op), &args, WORD))
            }
            _ => None,
        }
    }

    /// Whether the low 16 bits of `result` follow from those of its arguments.
    fn fits_halves(&self, op: Binary, result: Value) -> bool {
        use Binary::*;
        let (defs, ranges) = (&self.facts.defs, self.facts.ranges());
        let is_within = |index, max| ranges.of_argument(result, index).unsigned.max <= max;
        let divisor = || defs.expression(result).and_then(|(_, args)| defs.constant(args[1]));
        match op {
            Add | Sub | Mul | And | Or | Xor => true,
            Shl => is_within(1, 15),
            LShr => is_within(0, 0xffff) && is_within(1, 15),
            AShr => is_within(0, 0x7fff) && is_within(1, 15),
            UMin | UMax | USubSat => is_within(0, 0xffff) && is_within(1, 0xffff),
            SMin | SMax => is_within(0, 0x7fff) && is_within(1, 0x7fff),
            UDiv => is_within(0, 0xffff) && divisor().is_some_and(|by| (1..=0xffff).contains(&by)),
            _ => false,
        }
    }
}
