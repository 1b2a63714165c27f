//! Follows the user's variables into SSA form, where they have no names.
//!
//! A copy of the front end's IR gets a note on each value that a variable holds, with the variable's
//! span. Notes keep their values alive, so no code is ever made of this copy.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Study, decisions};
use crate::analysis::{Defs, Facts};
use crate::decision::{Decision, Home};
use crate::ir::{
    Block, Builder, Function, Inst, Label, Module, Note, Op, Scalar, Type, Value, Var,
};
use crate::pipeline;
use crate::source::Span;
use crate::transform::{Inlining, close_inductions, join_repeats, nest_dimensions, simplify};

pub const MARK: Op = Op::Note(Note::Variable);

/// Only so many of a variable's fields are looked at after each call or region that may change it.
const MAX_FIELDS: usize = 16;

/// The names of the user's variables, by their declarations.
#[derive(Default)]
pub struct Variables(FxHashMap<Span, String>);

impl Variables {
    /// `name` gives `None` for a variable that the front end made up.
    pub fn of(module: &Module, name: impl Fn(Span) -> Option<String>) -> Variables {
        let declared = decisions(module).filter(|(_, made)| matches!(made, Decision::Variable(_)));
        Variables(declared.filter_map(|(span, _)| Some((span, name(span)?))).collect())
    }
}

pub struct Marked<'a> {
    pub module: Module,
    /// What each `foreach` and `launch` carries, in order, with the variable that it is.
    pub carried: Vec<(CarriedKey, Option<Span>)>,
    variables: &'a Variables,
}

/// Tells a loop's carried values apart: the loop, where the value changes, and its type.
pub type CarriedKey = (Span, Span, Scalar);

impl<'a> Marked<'a> {
    /// `None` if the notes make the kernel too large.
    pub fn new(study: &Study, variables: &'a Variables) -> Option<Self> {
        let mut module = study.original.clone();
        for function in &mut module.functions {
            mark(function, variables, study.original.usize);
        }
        // The notes should not make a helper too large to inline.
        let has_calls = study.inlined.has(|op| matches!(op, Op::Call(_)));
        let inlining = if has_calls { Inlining::WhereItPays } else { Inlining::Everywhere };
        let mut module = pipeline::flatten(module, inlining).ok()?;
        let (read_only, entry) = (module.read_only(), &mut module.functions[module.entry]);
        entry.rewrite(|b, mut inst| {
            if inst.op.dims() >= 2 && study.has_decided(inst.span, &Decision::Tiles) {
                vary_counters(b, &mut inst);
            }
            b.push(inst);
        });
        for pass in [join_repeats, nest_dimensions] {
            pass(entry);
            simplify(entry, &read_only);
        }
        let nested = module.clone();
        let (facts, entry) = (Facts::new(&nested), &mut module.functions[module.entry]);
        entry.rewrite(|b, inst| match inst.op.is_foreach() {
            true => close_inductions(&facts, b, inst),
            false => b.push(inst),
        });
        simplify(entry, &read_only);
        Some(Marked { carried: carried_variables(&module), module, variables })
    }

    pub fn name(&self, variable: Span) -> &str {
        &self.variables.0[&variable]
    }
}

fn carried_variables(module: &Module) -> Vec<(CarriedKey, Option<Span>)> {
    let mut function = module.functions[module.entry].clone();
    let owners = owners(&function);
    // What only the notes needed is not carried in the real code.
    function.rewrite(|b, inst| {
        if inst.op != MARK {
            b.push(inst);
        }
    });
    simplify(&mut function, &module.read_only());
    let (defs, mut carried) = (Defs::new(&function), Vec::new());
    function.body.walk(&mut |inst| {
        if inst.op.is_foreach() || inst.op.is_launch() {
            for (position, &next) in inst.blocks[0].end.args.iter().enumerate() {
                let values = [inst.results[position], inst.carried()[position], next];
                let variable = values.iter().find_map(|value| owners.get(value));
                carried.push(((inst.span, defs.span(next), defs.scalar(next)), variable.copied()));
            }
        }
    });
    carried
}

/// The first variable that holds each value.
pub fn owners(function: &Function) -> FxHashMap<Value, Span> {
    let mut owners = FxHashMap::default();
    function.body.walk(&mut |inst| {
        if inst.op == MARK {
            owners.entry(inst.args[0]).or_insert(inst.span);
        }
    });
    owners
}

/// In a tile, neither of the last two counters is uniform or linear.
fn vary_counters(b: &mut Builder, grid: &mut Inst) {
    let (dims, body) = (grid.op.dims(), &mut grid.blocks[0]);
    b.open();
    for param in &mut body.params[dims - 2..dims] {
        let counter = b.names.value(b.ty(*param));
        let varying = b.value(Op::MakeVarying, &[counter], b.ty(counter));
        b.redefine(std::mem::replace(param, counter), varying);
    }
    body.insts.splice(..0, b.take());
}

fn mark(function: &mut Function, variables: &Variables, usize: Scalar) {
    let source = function.clone();
    let mut marker = Marker {
        defs: Defs::new(&source),
        usize,
        values: FxHashMap::default(),
        cells: FxHashMap::default(),
        changed: FxHashMap::default(),
        fields: FxHashMap::default(),
    };
    for &(span, ref decision) in &source.names.decisions {
        if let (Decision::Variable(home), true) = (decision, variables.0.contains_key(&span)) {
            marker.add(span, home);
        }
    }
    marker.find_changes(&source.body, &mut FxHashSet::default());
    function.rewrite(|b, inst| marker.inst(b, inst));
    function.edit(|b, body| {
        body.walk_blocks_mut(&mut |block| {
            b.open();
            marker.definitions(b, &block.params);
            block.insts.splice(..0, b.take());
        })
    });
}

/// What holds a variable that may change, or a part of one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Cell {
    Var(Var),
    Local(Value),
}

struct Marker<'a> {
    defs: Defs<'a>,
    usize: Scalar,
    values: FxHashMap<Value, Vec<Span>>,
    cells: FxHashMap<Cell, Span>,
    /// For each region, the cells from outside it that it may change.
    changed: FxHashMap<Label, BTreeSet<Cell>>,
    /// The places in each local that have been accessed so far.
    fields: FxHashMap<Value, FxHashSet<(i64, Type)>>,
}

impl Marker<'_> {
    fn add(&mut self, variable: Span, home: &Home) {
        let values = match home {
            Home::Values(values) => &values[..],
            Home::Vars(vars) => {
                return self.cells.extend(vars.iter().map(|&var| (Cell::Var(var), variable)));
            }
            Home::Memory(local) => {
                self.cells.insert(Cell::Local(*local), variable);
                std::slice::from_ref(local)
            }
        };
        values.iter().for_each(|&value| self.values.entry(value).or_default().push(variable));
    }

    /// The cells that an instruction sets, or lends to a helper that may.
    fn changed_by(&self, inst: &Inst) -> Vec<Cell> {
        let local = |&pointer: &Value| Cell::Local(self.defs.offsets(pointer).0);
        let mut cells = match inst.op {
            Op::Set(var) => vec![Cell::Var(var)],
            Op::Store => vec![local(&inst.args[0])],
            Op::Call(_) => inst.args.iter().map(local).collect(),
            _ => Vec::new(),
        };
        cells.retain(|cell| self.cells.contains_key(cell));
        cells
    }

    /// `known` are the cells that have been given a value so far.
    fn find_changes(&mut self, block: &Block, known: &mut FxHashSet<Cell>) {
        for inst in &block.insts {
            if let Some(label) = inst.op.label() {
                let mut cells = BTreeSet::new();
                inst.blocks
                    .iter()
                    .for_each(|inner| inner.walk(&mut |it| cells.extend(self.changed_by(it))));
                cells.retain(|cell| known.contains(cell));
                self.changed.insert(label, cells);
                let outer = known.clone();
                for inner in &inst.blocks {
                    self.find_changes(inner, known);
                    known.clone_from(&outer);
                }
            }
            known.extend(self.changed_by(inst));
        }
    }

    fn inst(&mut self, b: &mut Builder, inst: Inst) {
        let (op, args, results) = (inst.op, inst.args.clone(), inst.results.clone());
        let unseen = match op.label() {
            Some(label) => Vec::from_iter(self.changed[&label].iter().copied()),
            None if matches!(op, Op::Call(_)) => self.changed_by(&inst),
            None => Vec::new(),
        };
        b.push(inst);
        match op {
            Op::Get(var) => self.note(b, Cell::Var(var), results[0]),
            Op::Set(var) => self.note(b, Cell::Var(var), args[0]),
            Op::Load | Op::Store => {
                let value = if op == Op::Load { results[0] } else { args[1] };
                if let Some((local, offset)) = self.defs.constant_offset(args[0]) {
                    self.note(b, Cell::Local(local), value);
                    self.fields.entry(local).or_default().insert((offset, b.ty(value)));
                }
            }
            _ => {}
        }
        unseen.into_iter().for_each(|cell| self.look_again(b, cell));
        self.definitions(b, &results);
    }

    fn look_again(&self, b: &mut Builder, cell: Cell) {
        let values = match cell {
            Cell::Var(var) => vec![b.get(var)],
            Cell::Local(local) => {
                let fields = self.fields.get(&local).filter(|fields| fields.len() <= MAX_FIELDS);
                let load = |&(offset, ty): &(i64, Type)| {
                    let place = b.offset_const(local, offset, self.usize);
                    b.value(Op::Load, &[place], ty)
                };
                fields.into_iter().flatten().map(load).collect()
            }
        };
        values.into_iter().for_each(|value| self.note(b, cell, value));
    }

    fn note(&self, b: &mut Builder, cell: Cell, value: Value) {
        self.cells.get(&cell).into_iter().for_each(|&variable| note(b, variable, value));
    }

    fn definitions(&self, b: &mut Builder, values: &[Value]) {
        for &value in values {
            self.values
                .get(&value)
                .into_iter()
                .flatten()
                .for_each(|&variable| note(b, variable, value));
        }
    }
}

fn note(b: &mut Builder, variable: Span, value: Value) {
    b.span = variable;
    b.effect(MARK, &[value]);
}
