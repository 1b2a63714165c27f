//! Why a gang has as many parts as it does.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Fixed,
    Stack,
    LaneAware,
    SwitchedOff,
    NoLoop,
    TakesTurns,
    JoinsLanes,
    Short,
    Huge,
    Overlaps,
    WouldSpill,
    LoadsByLanes,
    Waits,
    HalfBusy,
    Busy,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Reason::Fixed => "the kernel's options or the target's name fix the width",
            Reason::Stack => "the lanes' arrays would take too much stack in a wider gang",
            Reason::LaneAware => "lane-aware code gets one register",
            Reason::SwitchedOff => "SPMD_DEBUG has `no-in-flight`",
            Reason::NoLoop => "the kernel has no `foreach` that runs in gangs",
            Reason::TakesTurns => "lanes take turns, which more of them only makes longer",
            Reason::JoinsLanes => "the loop is short, but each part adds to putting lanes together",
            Reason::Short => "the loop is short, so the parts share its own cost",
            Reason::Huge => "the loop is so long that copies of it would cost more than they gain",
            Reason::Overlaps => "the processor overlaps such gangs by itself",
            Reason::WouldSpill => "the inner loop's values would not fit the registers four times",
            Reason::LoadsByLanes => "each lane makes its own loads, and the slowest keeps them all",
            Reason::Waits => "one part would leave the processor waiting on dependent operations",
            Reason::HalfBusy => "one part would keep the processor only half busy",
            Reason::Busy => "one part keeps the processor busy",
        }
    }
}
