//! Chooses how wide a gang is.

use super::{Defs, Effects, Entrance, Shape, Shapes};
use crate::diagnostic::Diagnostic;
use crate::ir::{Across, Block, Module, Op, Scalar};
use crate::isa::Isa;
use crate::options::{MAX_LANES, Width};

/// The most bytes of arrays that one lane may hold.
const MAX_LANE_BYTES: u64 = 64 << 10;
/// The stack that a gang's arrays should fit in, if the width is ours to choose.
const GANG_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gang {
    pub lanes: u16,
    /// The lanes in one register of `element`s. A wider gang is several independent parts in flight.
    pub part_lanes: u16,
    /// The integer of the size that most of the work is done in.
    pub element: Scalar,
}

/// What the loops of a kernel do for each gang.
#[derive(Default)]
struct Work {
    /// How many varying values there are of 8, 16, 32 and 64 bits.
    values: [usize; 4],
    /// The most varying values that an inner loop carries.
    carried: Option<usize>,
    accumulators: usize,
    has_scan: bool,
}

impl Gang {
    pub fn choose(module: &Module, isa: Isa, fixed: Option<Width>, is_lane_aware: bool) -> Gang {
        let work = Work::of(module);
        let element = work.element();
        let register_lanes = (isa.vector_bits / element.bits()) as u16;
        let fitting = (GANG_BYTES / lane_bytes(module).max(1)).clamp(4, MAX_LANES.into());
        // Lane-aware code is written with a register in mind.
        let parts = if is_lane_aware { 1 } else { work.parts(isa) };
        let chosen = (register_lanes * parts).min(1 << fitting.ilog2());
        let lanes = fixed.map_or(chosen, Width::lanes);
        Gang { lanes, part_lanes: register_lanes.min(lanes), element }
    }
}

impl Work {
    fn of(module: &Module) -> Work {
        let function = &module.functions[module.entry];
        let defs = Defs::new(function);
        let shapes = Shapes::new(&defs, &Effects::new(module), &Entrance::Scalar);
        let varying = |values: &[_]| {
            values.iter().filter(|&&value| shapes.of(value) == Shape::Varying).count()
        };
        let mut work = Work::default();
        function.body.walk(&mut |foreach| {
            if !foreach.op.is_foreach() {
                return;
            }
            work.accumulators = work.accumulators.max(varying(foreach.carried()));
            foreach.blocks[0].walk(&mut |inst| {
                work.has_scan |= matches!(inst.op, Op::Across(Across::Scan(_) | Across::Overlap));
                if inst.op.is_loop() {
                    work.carried = work.carried.max(Some(varying(inst.carried())));
                }
                for &result in
                    inst.results.iter().filter(|&&result| shapes.of(result) == Shape::Varying)
                {
                    let scalar = defs.scalar(result);
                    if scalar.is_int() || scalar.is_float() {
                        work.values[scalar.bits().ilog2() as usize - 3] += 1;
                    }
                }
            });
        });
        work
    }

    /// The narrowest size with a fair share of the work: wider values then take several registers.
    fn element(&self) -> Scalar {
        let total: usize = self.values.iter().sum();
        let mut so_far = 0;
        let has_share = |&count: &usize| {
            so_far += count;
            count > 0 && so_far * 3 >= total
        };
        self.values.iter().position(has_share).map_or(Scalar::I32, |size| Scalar::int(8 << size))
    }

    /// Chains of dependent operations leave the processor idle, unless several run at once.
    fn parts(&self, isa: Isa) -> u16 {
        let total: usize = self.values.iter().sum();
        match self.carried {
            _ if self.has_scan => 1,
            Some(carried) if carried * 4 <= isa.vector_registers as usize => 2,
            None if self.accumulators == 1 && total <= 8 => 4,
            None if total <= 24 => 2,
            _ => 1,
        }
    }
}

/// The locals that each lane may need its own of, in any one function.
fn lane_bytes(module: &Module) -> u64 {
    fn in_block(block: &Block, in_gang: bool) -> u64 {
        let bytes = block.insts.iter().map(|inst| match inst.op {
            Op::Local { size, .. } if in_gang => size,
            op => inst
                .blocks
                .iter()
                .map(|inner| in_block(inner, in_gang || op.is_foreach()))
                .fold(0, u64::saturating_add),
        });
        bytes.fold(0, u64::saturating_add)
    }
    let functions = module.functions.iter_enumerated();
    functions.map(|(id, function)| in_block(&function.body, id != module.entry)).max().unwrap_or(0)
}

pub fn check_lane_memory(module: &Module) -> Result<(), Diagnostic> {
    let bytes = lane_bytes(module);
    if bytes <= MAX_LANE_BYTES {
        return Ok(());
    }
    let message = format!(
        "each lane needs {bytes} bytes of stack for its arrays, and the limit is {MAX_LANE_BYTES}"
    );
    let help = "declare an array that the lanes can share ahead of the `foreach`, or pass in a slice to work in";
    Err(Diagnostic::new(module.functions[module.entry].span, message).help(help))
}
