//! Makes vector IR for one target from scalar IR in lockstep form.
//!
//! Each value is kept in the cheapest form that its shape allows ([`lanes`]). Control flow that
//! divides the gang becomes masks, and all other stays branches ([`control`]). Whatever crosses a
//! region goes through a variable, and `build_ssa` tidies up afterwards.

mod across;
mod arithmetic;
mod blends;
mod control;
mod decisions;
mod edges;
mod effects;
mod fallbacks;
mod foreach;
mod groups;
mod hints;
mod indexed;
mod lanes;
mod locals;
mod memory;
mod packed;
mod strided;
mod tables;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::{Landing, Status};
use self::groups::Groups;
use self::lanes::Lanes;
use crate::analysis::{Affinity, Defs, Effects, Entrance, Gang, Polynomial, Ranges, Shape, Shapes};
use crate::ir::{
    Builder, Edge, FuncId, Function, Inst, Label, Module, Names, Op, Scalar, Schedule, SliceParam,
    Table, TableId, Type, Value, Var,
};
use crate::isa::Isa;

pub fn vectorise(module: &Module, isa: Isa, gang: Gang) -> Module {
    let effects = Effects::new(module);
    let mut instances = index_vec![(module.entry, Entrance::Scalar, gang.lanes)];
    let mut tables = module.tables.clone();
    let mut functions: IndexVec<FuncId, Function> = IndexVec::new();
    while let Some((id, entrance, lanes)) = instances.get(functions.next_idx()).cloned() {
        let (main_lanes, gang) = (gang.lanes, Gang { lanes, ..gang });
        let mut function = module.functions[id].clone();
        let interleaved =
            locals::spread_locals(&mut function, &effects, &entrance, gang.lanes, module.usize);
        let defs = Defs::new(&function);
        let (shapes, ranges) = (&Shapes::new(&defs, &effects, &entrance), &Ranges::new(&defs));
        let unaliased = if id == module.entry { module.unaliased() } else { Vec::new() };
        let affinity = Affinity::without_loop(&defs, ranges, module.usize);
        let mut b = Builder::new(Names::default(), function.span);
        let vectoriser = Vectoriser {
            mask: b.var(Scalar::Bool.vector(gang.lanes)),
            b,
            defs: &defs,
            shapes,
            ranges,
            groups: groups::find_groups(&affinity, shapes, module.usize, &unaliased),
            effects: &effects,
            interleaved,
            read_only: if id == module.entry { module.read_only() } else { Vec::new() },
            unaliased: &unaliased,
            exclusive: if id == module.entry {
                blends::exclusive_slices(module)
            } else {
                Vec::new()
            },
            isa,
            gang,
            main_lanes,
            usize: module.usize,
            instances: &mut instances,
            tables: &mut tables,
            affinity: &affinity,
            shared: Shared::default(),
            values: index_vec![None; function.names.values.len()],
            status: Status::AllOn,
            blend: None,
            in_gang: entrance != Entrance::Scalar,
            landings: FxHashMap::default(),
            skips: Vec::new(),
            stop: None,
            streamed: Vec::new(),
            loaded_whole: Vec::new(),
            hedged: Vec::new(),
        };
        functions.push(vectoriser.function(&entrance));
    }
    let params = |function: &Function| function.body.params.clone();
    let renamed: FxHashMap<_, _> = params(&module.functions[module.entry])
        .into_iter()
        .zip(params(&functions[FuncId::new(0)]))
        .collect();
    Module {
        borrows: module.borrows.iter().map(|&(param, borrow)| (renamed[&param], borrow)).collect(),
        slices: Vec::new(),
        functions,
        entry: FuncId::new(0),
        tables,
        usize: module.usize,
        sources: module.sources.clone(),
    }
}

/// What the accesses of one block have made, and later ones there may use again.
#[derive(Clone, Default)]
struct Shared {
    /// Indices, by their forms.
    indices: FxHashMap<(Polynomial, Scalar), Value>,
    /// The vectors that hold the elements of a group of strided loads.
    rows: FxHashMap<Value, Vec<Value>>,
}

/// Makes one instance of one function. The analyses are of the scalar function.
struct Vectoriser<'a> {
    b: Builder,
    defs: &'a Defs<'a>,
    shapes: &'a Shapes,
    ranges: &'a Ranges,
    effects: &'a Effects,
    read_only: Vec<Value>,
    unaliased: &'a [Value],
    exclusive: Vec<SliceParam>,
    /// The locals in which the lanes' copies of each element lie side by side.
    interleaved: FxHashSet<Value>,
    groups: Groups,
    isa: Isa,
    gang: Gang,
    /// The width of the main loops, which a tail may not have.
    main_lanes: u16,
    usize: Scalar,
    /// The functions of the vector module, made or still to make, each with its width.
    instances: &'a mut IndexVec<FuncId, (FuncId, Entrance, u16)>,
    tables: &'a mut IndexVec<TableId, Table>,
    affinity: &'a Affinity<'a>,
    shared: Shared,
    /// What each value of the scalar function has become.
    values: IndexVec<Value, Option<Lanes>>,
    /// Always holds the lanes that are active.
    mask: Var,
    status: Status,
    /// A wider mask that the next jump may blend its values under, which is known sooner.
    blend: Option<Value>,
    /// Whether each active lane is an iteration of its own, and so has effects of its own.
    in_gang: bool,
    landings: FxHashMap<Edge, Landing>,
    /// The scopes to leave when no lane is active, innermost last. Other lanes wait after each.
    skips: Vec<Label>,
    /// The scope around the lockstep loop that is being made.
    stop: Option<Label>,
    /// The pointers of the scalar function whose stores should stream.
    streamed: Vec<Value>,
    /// The pointers into writable memory from which every lane has loaded, on each way to here.
    loaded_whole: Vec<Value>,
    /// The `if`s whose second arm is one of the [`fallbacks`].
    hedged: Vec<Label>,
}

impl Vectoriser<'_> {
    fn function(mut self, entrance: &Entrance) -> Function {
        let source = self.defs.function;
        let label = self.b.names.label();
        self.b.open();
        let mut params = Vec::new();
        for &param in &source.body.params {
            let shape = self.shapes.of(param);
            params.push(self.b.names.value(self.stored_type(self.defs.scalar(param), shape)));
            self.values[param] = Some(Lanes::stored(params[params.len() - 1], shape));
        }
        let shape = if *entrance == Entrance::Scalar {
            self.turn_all_on();
            Shape::Uniform
        } else {
            params.push(self.b.names.value(self.mask_type()));
            self.set_mask(params[params.len() - 1], Status::Mixed);
            Shape::Varying
        };
        let receivers: Vec<_> = source.results.iter().map(|ty| (ty.scalar, shape)).collect();
        let results = self
            .run_to(Edge::Leave(source.label), &receivers, false, |this| this.block(&source.body));
        let results: Vec<Value> =
            results.into_iter().map(|lanes| self.store_as(lanes, shape)).collect();
        let types = self.b.types(&results);
        let body = self.b.close(params, Some(Edge::Leave(label)), results);
        let mut function = self.b.finish(source.name.clone(), source.span, label, types, body);
        fallbacks::recompute_in_fallbacks(&mut function, &self.hedged);
        Function { is_cold: source.is_cold, ..function }
    }

    fn inst(&mut self, inst: &Inst) {
        let first = self.b.appended().len();
        self.make(inst);
        self.record(inst, first);
    }

    fn make(&mut self, inst: &Inst) {
        (self.b.span, self.b.float) = (inst.span, inst.float);
        let results = match inst.op {
            Op::If(_) | Op::Scope(_) | Op::Loop(_) => self.region(inst),
            Op::Within(..) => self.unmasked(inst),
            op if op.is_launch() => return self.parallel(inst),
            Op::For { schedule: Schedule::Whole, .. } => self.aside(|this| this.whole_gang(inst)),
            Op::For { .. } => self.lockstep(inst),
            Op::Atomic(..) => self.atomic(inst),
            Op::Call(callee) | Op::TryCall(callee) | Op::ColdCall(callee) => {
                self.call(inst, callee)
            }
            Op::Across(op) => self.across(inst, op),
            Op::DotShare(signs) => vec![self.dot_share(inst, signs)],
            Op::Load => vec![self.load(inst)],
            _ if !inst.results.is_empty() => vec![self.arithmetic(inst)],
            _ => return self.effect(inst),
        };
        inst.results
            .iter()
            .zip(results)
            .for_each(|(&result, lanes)| self.values[result] = Some(lanes));
    }

    fn mask_type(&self) -> Type {
        Scalar::Bool.vector(self.gang.lanes)
    }

    /// As [`Builder::branch`]. The arms may not change the mask.
    fn branch(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let (label, status) = (self.b.names.label(), self.status);
        let blocks = [true, false].map(|truth| {
            self.b.open();
            let shared = self.shared.clone();
            let results = arm(self, truth);
            (self.status, self.shared) = (status, shared);
            self.b.close(Vec::new(), Some(Edge::Leave(label)), results)
        });
        let types = self.b.types(&blocks[0].end.args);
        self.b.region(Op::If(label), vec![condition], blocks.into(), &types)
    }
}
