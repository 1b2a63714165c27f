//! The text form, which `parse` reads back. It leaves out spans.
//!
//! ```text
//! module i64 @0 [%0 unique]
//! fn @0 "fill" ^0 -> [] {
//!   (%0: ptr, %1: i64)
//!   for ^1 1 gang %1 {
//!     (%2: i64)
//!     %3: ptr = offset 8 %0 %2
//!     store %3 %2
//!     repeat ^1
//!   }
//!   leave ^0
//! }
//! ```

use std::fmt::{self, Display, Formatter};

use super::{
    Across, Block, Borrow, Edge, FloatMode, Function, Inst, Module, Names, Op, SliceParam, Type,
    Value,
};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.scalar.name())?;
        self.lanes.map_or(Ok(()), |lanes| write!(f, "x{lanes}"))
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Op::Const(bits) => write!(f, "const {bits}"),
            Op::Arbitrary => f.write_str("arbitrary"),
            Op::Copy => f.write_str("copy"),
            Op::Unary(op) => f.write_str(op.name()),
            Op::Binary(op) => f.write_str(op.name()),
            Op::Compare(op) => f.write_str(op.name()),
            Op::Cast(op) => f.write_str(op.name()),
            Op::MulAdd => f.write_str("mul_add"),
            Op::QuickMulAdd => f.write_str("quick_mul_add"),
            Op::Has(feature) => write!(f, "has {}", feature.name()),
            Op::DotShare(signs) => write!(f, "dot_share {}", signs.name()),
            Op::MulPairs => f.write_str("mul_pairs"),
            Op::InHalves(op) => write!(f, "in_halves {}", op.name()),
            Op::Overread => f.write_str("overread"),
            Op::Select => f.write_str("select"),
            Op::Local { size, align, declared } => {
                write!(f, "local {size} {align} {}", declared.name())
            }
            Op::Table(table) => write!(f, "table {table}"),
            Op::Offset { stride } => write!(f, "offset {stride}"),
            Op::Load => f.write_str("load"),
            Op::Store => f.write_str("store"),
            Op::StoreOnce => f.write_str("store_once"),
            Op::Atomic(op, ordering, turns) => {
                write!(f, "atomic {} {} {}", op.name(), ordering.name(), turns.name())
            }
            Op::Note(note) => write!(f, "note {}", note.name()),
            Op::Own => f.write_str("own"),
            Op::Update(op) => write!(f, "update {}", op.name()),
            Op::Get(var) => write!(f, "get {var}"),
            Op::Set(var) => write!(f, "set {var}"),
            Op::If(label) => write!(f, "if {label}"),
            Op::Scope(label) => write!(f, "scope {label}"),
            Op::Within(label, mode) => write!(f, "within {label} {}", mode.name()),
            Op::Loop(label) => write!(f, "loop {label}"),
            Op::For { label, dims, schedule } => {
                write!(f, "for {label} {dims} {}", schedule.name())
            }
            Op::ColdCall(function) => write!(f, "cold_call {function}"),
            Op::TryCall(function) => write!(f, "try_call {function}"),
            Op::Call(function) => write!(f, "call {function}"),
            Op::Check(site) => write!(f, "check {site}"),
            Op::Print(site) => write!(f, "print {site}"),
            Op::Stop => f.write_str("stop"),
            Op::RequireUniform(demand) => write!(f, "require_uniform {}", demand.name()),
            Op::Reveal => f.write_str("reveal"),
            Op::MakeVarying => f.write_str("make_varying"),
            Op::LaneIndex => f.write_str("lane_index"),
            Op::Across(Across::Reduce(op)) => write!(f, "across_reduce {}", op.name()),
            Op::LaneCount => f.write_str("lane_count"),
            Op::Across(Across::Mask) => f.write_str("across_mask"),
            Op::Across(Across::Pick) => f.write_str("across_pick"),
            Op::Across(Across::First) => f.write_str("across_first"),
            Op::Across(Across::Scan(combine)) => write!(f, "across_scan {}", combine.name()),
            Op::Across(Across::Overlap) => f.write_str("across_overlap"),
            Op::Splat => f.write_str("splat"),
            Op::Extract => f.write_str("extract"),
            Op::Shuffle(pattern) => write!(f, "shuffle {pattern}"),
            Op::Permute => f.write_str("permute"),
            Op::Launch(function) => write!(f, "launch {function}"),
            Op::Reduce(op) => write!(f, "reduce {}", op.name()),
            Op::MaskBits => f.write_str("mask_bits"),
            Op::MaskOf => f.write_str("mask_of"),
            Op::MaskedLoad => f.write_str("masked_load"),
            Op::StreamStore => f.write_str("stream_store"),
            Op::MaskedStore => f.write_str("masked_store"),
            Op::PackedStore => f.write_str("packed_store"),
            Op::LoadEach { scale } => write!(f, "load_each {scale}"),
            Op::Lookup(table) => write!(f, "lookup {table}"),
            Op::Gather { scale } => write!(f, "gather {scale}"),
            Op::Scatter { scale } => write!(f, "scatter {scale}"),
        }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let borrows = self.borrows.iter().map(|(value, borrow)| match borrow {
            Borrow::Shared => format!("{value} shared"),
            Borrow::Unique => format!("{value} unique"),
            Borrow::Sized => format!("{value} sized"),
            Borrow::Raw => format!("{value} raw"),
        });
        writeln!(f, "module {} {} [{}]", self.usize.name(), self.entry, commas(borrows))?;
        for SliceParam { address, length, stride } in &self.slices {
            writeln!(f, "slice {address} {length} {stride}")?;
        }
        for (id, table) in self.tables.iter_enumerated() {
            writeln!(f, "data {id} {} [{}]", table.align, commas(&table.bytes))?;
        }
        self.functions
            .iter_enumerated()
            .try_for_each(|(id, function)| write!(f, "fn {id} {function}"))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" {} -> [{}]", self.name, self.label, commas(&self.results))?;
        if self.is_cold {
            f.write_str(" cold")?;
        }
        if self.shares_memory {
            f.write_str(" shares_memory")?;
        }
        for (var, ty) in self.names.vars.iter_enumerated() {
            write!(f, " {var}: {ty}")?;
        }
        for (pattern, lanes) in self.names.patterns.iter_enumerated() {
            write!(f, " {pattern} [{}]", commas(lanes))?;
        }
        Printer { f, names: &self.names, depth: 0 }.block(&self.body)?;
        writeln!(f)
    }
}

fn commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    names: &'a Names,
    depth: usize,
}

impl Printer<'_, '_> {
    fn new_line(&mut self) -> fmt::Result {
        write!(self.f, "\n{:1$}", "", 2 * self.depth)
    }

    fn typed(&self, values: &[Value]) -> String {
        commas(values.iter().map(|&value| format!("{value}: {}", self.names.values[value])))
    }

    fn args(&mut self, args: &[Value]) -> fmt::Result {
        args.iter().try_for_each(|arg| write!(self.f, " {arg}"))
    }

    fn block(&mut self, block: &Block) -> fmt::Result {
        self.f.write_str(" {")?;
        self.depth += 1;
        if !block.params.is_empty() {
            self.new_line()?;
            write!(self.f, "({})", self.typed(&block.params))?;
        }
        block.insts.iter().try_for_each(|inst| self.inst(inst))?;
        self.new_line()?;
        match block.end.to {
            Some(Edge::Leave(label)) => write!(self.f, "leave {label}")?,
            Some(Edge::Repeat(label)) => write!(self.f, "repeat {label}")?,
            None => self.f.write_str("unreachable")?,
        }
        self.args(&block.end.args)?;
        self.depth -= 1;
        self.new_line()?;
        self.f.write_str("}")
    }

    fn inst(&mut self, inst: &Inst) -> fmt::Result {
        self.new_line()?;
        if !inst.results.is_empty() {
            write!(self.f, "{} = ", self.typed(&inst.results))?;
        }
        write!(self.f, "{}", inst.op)?;
        self.args(&inst.args)?;
        if inst.float != FloatMode::Strict && inst.op.obeys_float_mode() {
            write!(self.f, " {}", inst.float.name())?;
        }
        inst.blocks.iter().try_for_each(|block| self.block(block))
    }
}
