//! Chooses how wide a gang is.

mod reason;
mod timing;
mod work;

pub use self::reason::Reason;
pub use self::timing::{MAX_STRIDE, Timing, is_gather};
use self::work::{LOOP_WEIGHT, Work};
use super::{Defs, Shapes};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Inst, Module, Op, Scalar};
use crate::isa::Isa;
use crate::options::{MAX_LANES, Optimisation, Width};

/// The most bytes of arrays that one lane may hold.
const MAX_LANE_BYTES: u64 = 64 << 10;
/// The stack that a gang's arrays should fit in, if the width is ours to choose.
const GANG_BYTES: u64 = 256 << 10;

/// Below this many instructions, the loop's own cost is worth sharing between parts.
const SHORT_BODY: usize = 24;

/// Past this many instructions, copies of a body cost more to compile and to fetch than they gain.
const HUGE_BODY: usize = 1200;

/// A longer chain fills the processor's queues with work that has to wait.
const SHALLOW_CYCLES: usize = 56;

/// The cycles of a step that the processor runs several of at once.
const SHORT_STEP: usize = 32;

/// So many gathers, as a load for each lane, fill the general registers.
const MANY_GATHERS: usize = 3;

/// A gang that takes fewer cycles than this is never far behind a plain loop.
const QUICK_GANG: usize = 48;

/// The cycles of a store under a mask that is not in a mask register. Measured on Zen 3.
const MASKED_STORE: usize = 16;
/// Those that a load takes more, where the target has no masked one.
const MASKED_NARROW_LOAD: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gang {
    pub lanes: u16,
    /// The lanes in one register of `element`s. A wider gang is several independent parts in flight.
    pub part_lanes: u16,
    /// The lanes that do the iterations left over after the full gangs. If they are fewer than a
    /// part, full parts run first.
    pub tail_lanes: u16,
    /// Whether whole gangs go on under a mask, until only the tail's lanes are left. A loop that
    /// lanes leave apart has a mask anyway, and takes as long for one part as for all.
    pub masks_last: bool,
    /// If more iterations than this are left, a whole gang is quicker than the tail.
    pub overlaps_past: Option<u16>,
    /// The integer of the size that most of the work is done in.
    pub element: Scalar,
    pub reason: Reason,
}

impl Gang {
    pub fn choose(module: &Module, isa: Isa, fixed: Option<Width>, shows_lanes: bool) -> Gang {
        let work = Work::of(module, isa.vector_bits as usize / 32);
        // Narrow lanes would only make for a long tail, where lanes take turns.
        let element = element(&work).max(if work.is_serial { Scalar::I32 } else { Scalar::I8 });
        let register_lanes = (isa.vector_bits / element.bits()) as u16;
        // Lane-aware code is written with one register in mind.
        let (parts, reason) = match () {
            _ if shows_lanes => (1, Reason::LaneAware),
            _ if !isa.uses(Optimisation::InFlight) => (1, Reason::SwitchedOff),
            _ => parts(&work, isa),
        };
        let fitting = (GANG_BYTES / lane_bytes(module).max(1)).clamp(4, MAX_LANES.into());
        let lanes = fixed.map_or((register_lanes * parts).min(1 << fitting.ilog2()), Width::lanes);
        let part_lanes = register_lanes.min(lanes);
        let only_takes_turns =
            work.is_serial && work.length < SHORT_BODY && module.functions.len() == 1;
        let tail_lanes = match () {
            _ if shows_lanes => lanes,
            _ if only_takes_turns && lanes == part_lanes => 1,
            _ if module.functions.len() == 1 && ends_plainly(&work, isa, element, part_lanes) => 1,
            _ => part_lanes,
        };
        let few = match reason {
            _ if lanes == tail_lanes => 0,
            Reason::Short | Reason::JoinsLanes if !isa.masks_accesses_to(element) => 0,
            Reason::Short | Reason::JoinsLanes => tail_lanes,
            _ => lanes / 2,
        };
        Gang {
            overlaps_past: (isa.uses(Optimisation::Overlap) && lanes > 1).then_some(few),
            lanes,
            part_lanes,
            tail_lanes,
            masks_last: work.diverges && lanes > tail_lanes,
            element,
            reason: match fixed {
                Some(_) => Reason::Fixed,
                None if lanes < (register_lanes * parts).min(MAX_LANES) => Reason::Stack,
                None => reason,
            },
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
    let half = work.sizes.iter().position(has_share);
    // A loop that fills memory with one value does no other work.
    let filled = work.stored_bits.map_or(32, |bits| bits.min(32));
    let element = Scalar::int(half.map_or(filled, |size| 8 << size));
    match element {
        // Bytes that are widened to 16 bits come and go quickest a whole register at a time.
        Scalar::I16 if 4 * work.sizes[0] >= total => Scalar::I8,
        _ if work.multiplies_pairs => element.min(Scalar::I16),
        _ => element,
    }
}

/// Chains of dependent operations leave the processor idle, unless several run at once. That pays
/// even where values spill, but where the processor is busy already, spills are all that it adds.
fn parts(work: &Work, isa: Isa) -> (u16, Reason) {
    let (busy, latency) = (work.timing.busy(), work.timing.latency);
    match work.length {
        _ if work.is_serial => (1, Reason::TakesTurns),
        ..SHORT_BODY if work.joins_lanes => (2, Reason::JoinsLanes),
        _ if work.length == 0 => (4, Reason::NoLoop),
        ..SHORT_BODY => (4, Reason::Short),
        HUGE_BODY.. => (1, Reason::Huge),
        // The processor overlaps such gangs by itself.
        _ if !work.has_chain && latency < SHALLOW_CYCLES.min(5 * busy) => (1, Reason::Overlaps),
        // So it does the steps of a short loop, unless what they carry goes through memory.
        _ if 4 * work.held > isa.registers
            && !work.diverges
            && latency < LOOP_WEIGHT * SHORT_STEP =>
        {
            (2, Reason::WouldSpill)
        }
        _ if work.diverges && work.gathers >= MANY_GATHERS && !isa.gathers(Scalar::I32) => {
            (2, Reason::LoadsByLanes)
        }
        _ if latency >= busy => (4, Reason::Waits),
        _ if work.has_chain && 2 * latency >= busy => (2, Reason::HalfBusy),
        _ => (1, Reason::Busy),
    }
}

/// Whether the most iterations that a part can leave over take less time one by one than under a mask.
fn ends_plainly(work: &Work, isa: Isa, element: Scalar, part_lanes: u16) -> bool {
    let one_by_one = work.plain.busy() * usize::from(part_lanes - 1);
    isa.uses(Optimisation::ShortLoops)
        && !isa.masks_in_registers(element)
        && !work.has_chain
        && work.stores > 0
        && one_by_one <= work.timing.alone() + MASKED_STORE * work.stores
}

/// How many iterations a `foreach` needs for a gang to be as quick as a plain loop.
#[derive(Clone, Copy, Debug)]
pub struct BreakEven {
    /// On a target with [`crate::ir::Feature::CheapMasks`].
    pub with_cheap_masks: u64,
    pub otherwise: u64,
}

impl BreakEven {
    /// A quick gang is not worth making a plain loop for, unless it `has_plain_loop` anyway.
    pub fn of(defs: &Defs, shapes: &Shapes, foreach: &Inst, has_plain_loop: bool) -> BreakEven {
        const USUAL_LANES: usize = 16;
        let body = &foreach.blocks[0];
        let [gang, plain] = [USUAL_LANES, 1].map(|lanes| Timing::of(defs, shapes, body, lanes));
        // The processor overlaps the iterations of a plain loop, two or so at a time.
        let each = plain.busy().max(plain.latency / 2).max(1);
        let iterations = |cycles: usize, least: usize| {
            if cycles < least { 0 } else { cycles.div_ceil(each).min(USUAL_LANES) as u64 }
        };
        let mut masking = 0;
        body.walk(&mut |inst| {
            masking += match inst.op {
                Op::Store => MASKED_STORE,
                Op::Load if defs.scalar(inst.accessed()).bits() < 32 => MASKED_NARROW_LOAD,
                _ => 0,
            }
        });
        let least = if has_plain_loop { 0 } else { QUICK_GANG };
        BreakEven {
            with_cheap_masks: iterations(gang.alone(), QUICK_GANG),
            otherwise: iterations(gang.alone() + masking, least),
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
