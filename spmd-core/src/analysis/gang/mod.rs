//! Chooses how wide a gang is.

mod work;

use self::work::Work;
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Module, Op, Scalar};
use crate::isa::Isa;
use crate::options::{MAX_LANES, Width};

/// The most bytes of arrays that one lane may hold.
const MAX_LANE_BYTES: u64 = 64 << 10;
/// The stack that a gang's arrays should fit in, if the width is ours to choose.
const GANG_BYTES: u64 = 256 << 10;

/// Bodies are short below this many instructions, and long from the next on.
const SHORT_BODY: usize = 24;
const LONG_BODY: usize = 100;
/// A chain of this many float operations fills the processor's queues with work that has to wait.
const DEEP_BODY: usize = 8;
/// With a chain this long, that waiting costs more than spilling does.
const VERY_DEEP_BODY: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gang {
    pub lanes: u16,
    /// The lanes in one register of `element`s. A wider gang is several independent parts in flight.
    pub part_lanes: u16,
    /// The lanes that do the iterations left over after the full gangs.
    pub tail_lanes: u16,
    /// The integer of the size that most of the work is done in.
    pub element: Scalar,
}

impl Gang {
    pub fn choose(module: &Module, isa: Isa, fixed: Option<Width>, shows_lanes: bool) -> Gang {
        let work = Work::of(module);
        // Narrow lanes would only make for a long tail, where lanes take turns.
        let element = element(&work).max(if work.is_serial { Scalar::I32 } else { Scalar::I8 });
        let register_lanes = (isa.vector_bits / element.bits()) as u16;
        // Lane-aware code is written with one register in mind.
        let parts = if shows_lanes { 1 } else { parts(&work, element, isa) };
        let fitting = (GANG_BYTES / lane_bytes(module).max(1)).clamp(4, MAX_LANES.into());
        let lanes = fixed.map_or((register_lanes * parts).min(1 << fitting.ilog2()), Width::lanes);
        let part_lanes = register_lanes.min(lanes);
        Gang {
            lanes,
            part_lanes,
            tail_lanes: if shows_lanes { lanes } else { part_lanes },
            element,
        }
    }
}

/// The narrowest size that half of the work fits in. Wider values then take several registers.
fn element(work: &Work) -> Scalar {
    let (total, mut so_far) = (work.sizes.iter().sum::<usize>(), 0);
    let has_share = |&count: &usize| {
        so_far += count;
        count > 0 && so_far * 2 >= total
    };
    work.sizes.iter().position(has_share).map_or(Scalar::I32, |size| Scalar::int(8 << size))
}

/// Chains of dependent operations leave the processor idle, unless several run at once. That pays
/// as long as their values stay in registers, or nearly.
fn parts(work: &Work, element: Scalar, isa: Isa) -> u16 {
    let registers =
        |class: usize| work.live[class] * ((8 << class) as usize).div_ceil(element.bits() as usize);
    let masks = if isa.has_mask_registers { 0 } else { work.live[4] + usize::from(work.diverges) };
    let each = ((0..4).map(registers).sum::<usize>() + masks).max(1);
    let wanted = match work.length {
        _ if work.is_serial => 1,
        _ if work.has_chain || work.float_depth >= DEEP_BODY => 4,
        // These steps are quick, and each part adds to the work at the end.
        _ if work.keeps_extremes => 2,
        // Here only the cost of the loop itself is shared. The processor overlaps gangs by itself.
        ..SHORT_BODY => 4,
        SHORT_BODY..LONG_BODY => 1,
        // This is more than the processor looks ahead.
        _ => 2,
    };
    let room = if work.float_depth >= VERY_DEEP_BODY && !work.has_chain { 6 } else { 3 };
    let fitting = (isa.vector_registers as usize * room / 2 / each).clamp(1, wanted);
    1 << fitting.ilog2()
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
