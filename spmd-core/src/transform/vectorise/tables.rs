//! Looks small constant tables up in registers, in place of a gather.

use super::Vectoriser;
use crate::analysis::Offset;
use crate::ir::{Binary, Cast, Op, Scalar, Table, Value};
use crate::options::Optimisation;

impl Vectoriser<'_> {
    /// `None` unless `pointer` is one varying index into a table that fits.
    pub(super) fn look_up(&mut self, pointer: Value, element: Scalar) -> Option<Value> {
        let (offset, entries) =
            self.entries(pointer, element).filter(|_| self.isa.uses(Optimisation::Tables))?;
        if element == Scalar::I8 && self.shuffles_table(entries.len()) {
            let index = self.vector(offset.index);
            let index = self.b.resize(Cast::ZeroExtend, index, Scalar::I8);
            return Some(self.read_table(entries.iter().map(|&byte| byte as u8).collect(), index));
        }
        let halves = if element.bits() == 64 { &[0, 32][..] } else { &[0] };
        let columns = halves
            .iter()
            .map(|shift| Column::of(entries.iter().map(|entry| (entry >> shift) as u32), element));
        let columns: Vec<Column> = columns.collect();
        let capacity = (self.isa.table_registers * self.isa.vector_bits / 32) as usize;
        if columns.iter().map(|column| column.words.len()).sum::<usize>() > capacity {
            return None;
        }
        let index = self.vector(offset.index);
        let index = self.b.resize(Cast::ZeroExtend, index, Scalar::I32);
        let int = Scalar::int(element.bits());
        let zero = self.b.constant(int.vector(self.gang.lanes), 0);
        let bits = columns.into_iter().zip(halves).fold(zero, |so_far, (column, &shift)| {
            let half = self.read_column(column, index);
            let half = self.b.resize(Cast::ZeroExtend, half, int);
            let half = self.b.binary_const(Binary::Shl, half, shift);
            self.b.binary(Binary::Or, so_far, half)
        });
        Some(if element.is_float() { self.b.cast(Cast::Bits, bits, element) } else { bits })
    }

    /// The one offset that varies, and what is loaded for each index from 0 that it may have.
    fn entries(&self, pointer: Value, element: Scalar) -> Option<(Offset, Vec<u64>)> {
        let (root, offsets) = self.defs.offsets(pointer);
        let (Op::Table(table), _) = self.defs.expression(root)? else { return None };
        let (fixed, varying): (Vec<Offset>, Vec<Offset>) =
            offsets.iter().partition(|offset| self.defs.constant(offset.index).is_some());
        let &[offset] = varying.as_slice() else { return None };
        let start = fixed.iter().try_fold(0i64, |sum, offset| {
            sum.checked_add(self.defs.signed_constant(offset.index)?.checked_mul(offset.stride)?)
        })?;
        let (stride, size) = (
            usize::try_from(offset.stride).ok().filter(|&stride| stride > 0)?,
            element.bytes(self.usize) as usize,
        );
        let numbers = self.ranges.of_argument(offset.result, 1).signed;
        let places = self.tables[table]
            .bytes
            .get(usize::try_from(start).ok()?..)?
            .windows(size)
            .step_by(stride);
        let count = usize::try_from(numbers.max + 1)
            .ok()
            .filter(|_| numbers.min >= 0 && element != Scalar::Ptr)?;
        let entries = places
            .take(count)
            .map(|bytes| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        Some((offset, entries.collect())).filter(|(_, entries): &(_, Vec<u64>)| !entries.is_empty())
    }

    /// Whether shuffles of bytes are the best way to search so many. Each takes 16 entries, and has
    /// to serve two lanes or more to beat a load for each lane.
    fn shuffles_table(&self, entries: usize) -> bool {
        let lanes = usize::from(self.gang.part_lanes);
        self.isa.shuffles_bytes
            && !self.isa.has_mask_registers
            && lanes >= 16
            && entries <= (8 * lanes).min(256)
    }

    fn read_table(&mut self, bytes: Vec<u8>, indices: Value) -> Value {
        let table = Table { bytes, align: 4 };
        let table = self
            .tables
            .position(|known| *known == table)
            .unwrap_or_else(|| self.tables.push(table));
        self.b.value(Op::Lookup(table), &[indices], self.b.ty(indices))
    }

    fn read_column(&mut self, Column { words, bits, is_signed }: Column, index: Value) -> Value {
        let position = self.b.binary_const(Binary::LShr, index, (32 / bits).ilog2().into());
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        let word = self.read_table(bytes.collect(), position);
        if bits == 32 {
            return word;
        }
        // A rotation takes its count modulo 32, which picks the entry within the word.
        let shift = self.b.binary_const(Binary::Mul, index, bits.into());
        let at_top = self.b.binary(
            if self.isa.rotates { Binary::RotateLeft } else { Binary::Shl },
            word,
            shift,
        );
        self.b.binary_const(
            if is_signed { Binary::AShr } else { Binary::LShr },
            at_top,
            (32 - bits).into(),
        )
    }
}

/// Entries of `bits` each, packed into words from the top down.
struct Column {
    words: Vec<u32>,
    bits: u32,
    is_signed: bool,
}

impl Column {
    /// One that fits two registers of the smallest kind is not worth unpacking.
    const ROOMY: usize = 16;

    fn of(entries: impl Iterator<Item = u32>, element: Scalar) -> Column {
        let scalar = Scalar::int(element.bits().min(32));
        let entries: Vec<u32> = entries.collect();
        let holds = |&(bits, is_signed): &(u32, bool)| {
            let fits = |&entry: &u32| match is_signed {
                true => matches!(scalar.signed(entry.into()) >> (bits - 1), 0 | -1),
                false => entry >> bits == 0,
            };
            entries.len() > Column::ROOMY && entries.iter().all(fits)
        };
        let mut choices =
            [1, 2, 4, 8, 16].into_iter().flat_map(|bits| [(bits, false), (bits, true)]);
        let (bits, is_signed) = choices.find(holds).unwrap_or((32, false));
        let pack = |entries: &[u32]| {
            (0..)
                .zip(entries)
                .fold(0, |word, (place, entry)| word | entry << (32 - bits) >> (place * bits))
        };
        Column { words: entries.chunks((32 / bits) as usize).map(pack).collect(), bits, is_signed }
    }
}
