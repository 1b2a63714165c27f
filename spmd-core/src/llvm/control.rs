//! Regions as basic blocks, and the ways into and out of a function.

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicMetadataValueEnum, InstructionValue, PhiValue};

use super::Emitter;
use super::raw::{POSITIONED, Val};
use crate::convention::message_cells;
use crate::ir::{Block, Edge, FuncId, Inst, Op, Ordering, Scalar, Site, Type, Value};

/// The block that an edge goes to, and the values that it receives there.
pub struct Landing<'c> {
    block: BasicBlock<'c>,
    phis: Vec<PhiValue<'c>>,
}

/// The functions of the runtime's `Host`, in its order.
#[derive(Clone, Copy)]
enum HostFunction {
    Print,
    Launch,
}

impl<'c> Emitter<'_, 'c> {
    pub(super) fn function(mut self) {
        let (source, start) = (self.source, self.new_block());
        self.raw.builder.position_at_end(start);
        self.describe_function();
        self.define_all(&source.body.params, self.function.get_params());
        self.allocate_locals();
        self.cells = Some(self.find_cells());
        let leave = Edge::Leave(source.label);
        self.make_landing(leave, &source.results);
        self.block(&source.body);
        let results = self.land(leave);
        self.finish_streaming();
        if self.is_entry {
            return self.return_from_entry(&results);
        }
        self.return_status(self.raw.int32(0), &results);
    }

    pub(super) fn new_block(&self) -> BasicBlock<'c> {
        self.raw.context.append_basic_block(self.function, "")
    }

    fn here(&self) -> BasicBlock<'c> {
        self.raw.builder.get_insert_block().expect(POSITIONED)
    }

    fn make_landing(&mut self, edge: Edge, types: &[Type]) {
        let (here, block) = (self.here(), self.new_block());
        self.raw.builder.position_at_end(block);
        let phis = types
            .iter()
            .map(|&ty| self.raw.builder.build_phi(self.shared.types.of(ty), "").expect(POSITIONED));
        self.landings.insert(edge, Landing { block, phis: phis.collect() });
        self.raw.builder.position_at_end(here);
    }

    /// Goes on from where an edge arrives. Gives the values that it brings.
    fn land(&mut self, edge: Edge) -> Vec<Val<'c>> {
        let Landing { block, phis } = &self.landings[&edge];
        // Source order is a good first layout.
        block.move_after(self.here()).expect("both blocks are in the function");
        self.raw.builder.position_at_end(*block);
        phis.iter().map(|phi| phi.as_basic_value()).collect()
    }

    fn jump(&self, edge: Edge, args: &[Value]) {
        let Landing { block, phis } = &self.landings[&edge];
        phis.iter()
            .zip(args)
            .for_each(|(phi, &arg)| phi.add_incoming(&[(&self.get(arg), self.here())]));
        self.raw.builder.build_unconditional_branch(*block).expect(POSITIONED);
    }

    fn block(&mut self, block: &Block) {
        block.insts.iter().for_each(|inst| self.inst(inst));
        self.at(block.end.span);
        match block.end.to {
            Some(edge) => self.jump(edge, &block.end.args),
            None => _ = self.raw.builder.build_unreachable().expect(POSITIONED),
        }
    }

    fn inst(&mut self, inst: &Inst) {
        self.at(inst.span);
        if self.may_publish(inst.op) {
            self.finish_streaming();
        }
        let results = match inst.op {
            Op::If(_) | Op::Scope(_) | Op::Loop(_) => self.region(inst),
            Op::Call(callee) | Op::TryCall(callee) => self.call(inst, callee),
            Op::Check(site) => return self.check(site, &inst.args),
            Op::Print(site) => return self.print(site, &inst.args),
            Op::Local { .. } => return,
            Op::LoadEach { scale } => self.load_each(inst, scale),
            Op::Lookup(table) => vec![self.lookup(table, inst.args[0])],
            Op::Launch(task) => return self.launch(task, &inst.args),
            Op::Atomic(op, ordering, _) => self.atomic(inst, op, ordering),
            Op::Note(_) => return self.prefetch(inst.args[0]),
            Op::StreamStore => return self.stream(inst.args[0], inst.args[1]),
            op if op.writes() => return self.store(inst),
            Op::Load | Op::Overread | Op::MaskedLoad | Op::Gather { .. } => vec![self.load(inst)],
            _ => vec![self.compute(inst)],
        };
        self.define_all(&inst.results, results);
    }

    /// Whether another thread could learn from the operation that earlier stores are done.
    fn may_publish(&self, op: Op) -> bool {
        match op {
            Op::Call(callee) => !self.shared.unit.module.functions[callee].is_cold,
            _ => matches!(op, Op::Launch(_) | Op::Atomic(_, Ordering::Sequential, _)),
        }
    }

    fn region(&mut self, inst: &Inst) -> Vec<Val<'c>> {
        let types =
            |values: &[Value]| values.iter().map(|&value| self.ty(value)).collect::<Vec<_>>();
        let (results, carried) = (types(&inst.results), types(inst.carried()));
        let (leave, repeat) = (Edge::Leave(inst.label()), Edge::Repeat(inst.label()));
        self.make_landing(leave, &results);
        match inst.op {
            Op::If(_) => self.branch(inst),
            Op::Loop(_) => {
                self.make_landing(repeat, &carried);
                self.jump(repeat, &inst.args);
                let values = self.land(repeat);
                self.define_all(inst.carried(), values);
                self.block(&inst.blocks[0]);
            }
            _ => self.block(&inst.blocks[0]),
        }
        self.land(leave)
    }

    fn branch(&mut self, inst: &Inst) {
        let (starts, branch) = self.fork(self.get(inst.args[0]));
        // A loop that prefetches waits for memory, and has time to jump out of line.
        let is_out_of_line = |arm: &Block| match arm.insts.last().map(|last| last.op) {
            Some(Op::Check(_)) => arm.end.to.is_none(),
            last => matches!(last, Some(Op::Note(_))),
        };
        if let Some(unlikely) = inst.blocks.iter().position(is_out_of_line) {
            self.expect(branch, unlikely == 1);
        }
        for (arm, start) in inst.blocks.iter().zip(starts) {
            start.move_after(self.here()).expect("both blocks are in the function");
            self.raw.builder.position_at_end(start);
            self.block(arm);
        }
    }

    pub(super) fn fork(&self, condition: Val<'c>) -> ([BasicBlock<'c>; 2], InstructionValue<'c>) {
        let blocks = [self.new_block(), self.new_block()];
        let branch = self.raw.builder.build_conditional_branch(
            condition.into_int_value(),
            blocks[0],
            blocks[1],
        );
        (blocks, branch.expect(POSITIONED))
    }

    fn expect(&self, branch: InstructionValue<'c>, truth: bool) {
        let context = self.raw.context;
        let weight = |is_likely| self.raw.int32(if is_likely { 2000 } else { 1 });
        let weights = [
            context.metadata_string("branch_weights").into(),
            weight(truth).into(),
            weight(!truth).into(),
        ];
        branch
            .set_metadata(context.metadata_node(&weights), context.get_kind_id("prof"))
            .expect("it is a node");
    }

    /// Unless `ok`, leaves with `status`, and with `values` in the cells.
    fn fail_unless(&self, ok: Val<'c>, status: Val<'c>, values: &[Val<'c>]) {
        let ([passed, failed], branch) = self.fork(ok);
        self.expect(branch, true);
        self.raw.builder.position_at_end(failed);
        self.fill(self.cells(), values);
        self.finish_streaming();
        if self.is_entry {
            self.fail_from_entry(status);
        } else {
            let zeros = self.source.results.iter().map(|&ty| self.constant(ty, 0));
            self.return_status(status, &zeros.collect::<Vec<_>>());
        }
        self.raw.builder.position_at_end(passed);
    }

    fn check(&self, site: Site, args: &[Value]) {
        self.fail_unless(
            self.get(args[0]),
            self.raw.int32(u64::from(site.raw()) + 1),
            &self.get_all(&args[1..]),
        );
    }

    fn return_status(&self, status: Val<'c>, results: &[Val<'c>]) {
        self.raw.builder.build_aggregate_return(&[&[status], results].concat()).expect(POSITIONED);
    }

    /// One of those that follow the function's own.
    pub(super) fn extra_param(&self, position: usize) -> Val<'c> {
        self.function.get_params()[self.source.body.params.len() + position]
    }

    pub(super) fn cells(&self) -> Val<'c> {
        self.cells.expect("the function has begun")
    }

    pub(super) fn cell_count(&self) -> Val<'c> {
        self.raw.int32(message_cells(self.shared.unit.module) as u64)
    }

    /// The cells, and the host if there is one.
    fn extra_args(&self) -> Vec<Val<'c>> {
        let host = self.shared.unit.module.needs_host().then(|| self.extra_param(1));
        [self.cells()].into_iter().chain(host).collect()
    }

    fn print(&self, site: Site, args: &[Value]) {
        self.fill(self.cells(), &self.get_all(args));
        self.call_host(HostFunction::Print, &[self.raw.int32(site.raw().into()), self.cells()]);
    }

    fn launch(&self, task: FuncId, args: &[Value]) {
        let task = self.shared.functions[task].as_global_value().as_pointer_value().into();
        let status = self.call_host(
            HostFunction::Launch,
            &[&[task], &self.get_all(args)[..], &self.extra_args(), &[self.cell_count()]].concat(),
        );
        self.fail_unless(
            self.raw.compare_ints(IntPredicate::EQ, status, self.raw.int32(0)),
            status,
            &[],
        );
    }

    fn call_host(&self, function: HostFunction, args: &[Val<'c>]) -> Val<'c> {
        let (host, raw) = (self.extra_param(1), &self.raw);
        let pointer_bytes = Scalar::Ptr.bytes(self.shared.unit.module.usize);
        let callee =
            raw.load(host.get_type(), raw.offset(host, raw.int32(function as u64), pointer_bytes));
        self.call_rust(callee, args, Some(raw.context.i32_type().into()))
            .expect("it returns a status")
    }

    fn call(&self, inst: &Inst, callee: FuncId) -> Vec<Val<'c>> {
        let builder = &self.raw.builder;
        let args: Vec<BasicMetadataValueEnum> =
            self.get_all(&inst.args).into_iter().chain(self.extra_args()).map(Into::into).collect();
        let call = builder.build_call(self.shared.functions[callee], &args, "").expect(POSITIONED);
        let returned =
            call.try_as_basic_value().basic().expect("it returns a status").into_struct_value();
        let field = |position| {
            builder.build_extract_value(returned, position, "").expect("it has the field")
        };
        let ok = self.raw.compare_ints(IntPredicate::EQ, field(0), self.raw.int32(0));
        let results = (1..returned.get_type().count_fields()).map(field);
        if let Op::TryCall(_) = inst.op {
            return results.chain([ok]).collect();
        }
        self.fail_unless(ok, field(0), &[]);
        results.collect()
    }
}
