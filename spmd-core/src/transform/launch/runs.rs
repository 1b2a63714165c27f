//! The runs into which the iterations of a `launch` are cut, and the memory for what each leaves.

use crate::ir::{
    Binary, Builder, Cast, Compare, Inst, Op, Scalar, Schedule, Type, Value, Variability,
};

/// Enough for many cores to balance uneven work.
const MAX_RUNS: u64 = 1024;
/// The bytes that each value in a table takes.
const CELL: i64 = 8;

pub struct Runs<'a> {
    launch: &'a Inst,
    /// The length of each dimension.
    counts: Vec<Value>,
    pub count: Value,
    length: Value,
    /// How many of the first runs are one iteration longer, so that none is left over.
    longer: Value,
}

impl<'a> Runs<'a> {
    /// Unless `is_safe`, one run takes all iterations.
    pub fn new(b: &mut Builder, launch: &'a Inst, is_safe: Value) -> Self {
        let widen = |&count: &Value| b.resize(Cast::ZeroExtend, count, Scalar::I64);
        let counts: Vec<Value> = launch.controls().iter().map(widen).collect();
        let total = counts[1..]
            .iter()
            .fold(counts[0], |product, &count| saturating_product(b, product, count));
        let [many, one] = [MAX_RUNS, 1].map(|runs| b.constant(Scalar::I64, runs));
        let most = b.select(is_safe, many, one);
        let count = b.binary(Binary::UMin, total, most);
        let divisor = b.binary(Binary::UMax, count, one);
        let (length, longer) =
            (b.binary(Binary::UDiv, total, divisor), b.binary(Binary::URem, total, divisor));
        Runs { launch, counts, count, length, longer }
    }

    /// The loop over one run. `body` gets the counters and the carried values, and gives the next ones.
    pub fn emit(
        &self,
        b: &mut Builder,
        run: Value,
        starts: &[Value],
        body: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (earlier, extra) =
            (b.binary(Binary::Mul, run, self.length), b.binary(Binary::UMin, run, self.longer));
        let first = b.binary(Binary::Add, earlier, extra);
        let is_longer = b.compare(Compare::ULt, run, self.longer);
        let extra = b.cast(Cast::ZeroExtend, is_longer, Scalar::I64);
        let length = b.binary(Binary::Add, self.length, extra);
        b.count_to(Schedule::Serial, length, starts, |b, step, state| {
            let position = b.binary(Binary::Add, first, step);
            let counters = self.counters(b, position);
            body(b, &counters, state)
        })
    }

    fn counters(&self, b: &mut Builder, mut position: Value) -> Vec<Value> {
        let mut counters = Vec::new();
        for (dim, &count) in self.counts.iter().enumerate().rev() {
            let counter = if dim == 0 { position } else { b.binary(Binary::URem, position, count) };
            let scalar = b.ty(self.launch.args[dim]).scalar;
            counters.insert(0, b.resize(Cast::ZeroExtend, counter, scalar));
            position = b.binary(Binary::UDiv, position, count);
        }
        counters
    }
}

/// A row of values for each run.
pub struct Table {
    memory: Value,
    types: Vec<Type>,
    usize: Scalar,
}

impl Table {
    /// Its rows have the types of `like`.
    pub fn new(b: &mut Builder, like: &[Value], usize: Scalar) -> Table {
        let size = MAX_RUNS * CELL.cast_unsigned() * like.len() as u64;
        let local = Op::Local { size, align: CELL as u32, declared: Variability::Shared };
        Table { memory: b.value(local, &[], Scalar::Ptr), types: b.types(like), usize }
    }

    pub fn store(&self, b: &mut Builder, run: Value, row: &[Value]) {
        for (cell, &value) in self.cells(b, run).into_iter().zip(row) {
            b.effect(Op::Store, &[cell, value]);
        }
    }

    pub fn load(&self, b: &mut Builder, run: Value) -> Vec<Value> {
        let cells = self.cells(b, run).into_iter().zip(&self.types);
        cells.map(|(cell, &ty)| b.value(Op::Load, &[cell], ty)).collect()
    }

    fn cells(&self, b: &mut Builder, run: Value) -> Vec<Value> {
        let (run, columns) = (b.resize(Cast::ZeroExtend, run, self.usize), self.types.len() as i64);
        let row = b.offset(self.memory, run, CELL * columns);
        (0..columns).map(|column| b.offset_const(row, column * CELL, self.usize)).collect()
    }
}

fn saturating_product(b: &mut Builder, x: Value, y: Value) -> Value {
    let (low, high) = (b.binary(Binary::Mul, x, y), b.binary(Binary::UMulHigh, x, y));
    let (fits, most) = (b.compare_const(Compare::Eq, high, 0), b.constant(Scalar::I64, u64::MAX));
    b.select(fits, low, most)
}
