//! Makes the body of each parallel loop a function, for the runtime to call.

use rustc_hash::FxHashSet;

use crate::ir::{
    Builder, Cast, Compare, Edge, FuncId, Function, Inst, Module, Names, Op, Scalar, Schedule,
    Value, Variability,
};

pub fn outline_tasks(module: &mut Module) {
    let (entry, first_task, usize) =
        (module.functions[module.entry].clone(), module.functions.next_idx(), module.usize);
    let mut tasks = Vec::new();
    module.functions[module.entry].rewrite(|b, inst| {
        if !inst.op.is_launch() {
            return b.push(inst);
        }
        let environment = Environment::of(&entry, &inst, usize);
        let local = Op::Local {
            size: environment.size.cast_unsigned(),
            align: 8,
            declared: Variability::Shared,
        };
        let memory = b.value(local, &[], Scalar::Ptr);
        for &(value, offset) in &environment.fields {
            let place = b.offset_const(memory, offset, usize);
            let value = if b.ty(value).scalar == Scalar::Bool {
                b.cast(Cast::ZeroExtend, value, Scalar::I8)
            } else {
                value
            };
            b.effect(Op::Store, &[place, value]);
        }
        let (count, op) = (inst.args[0], inst.op);
        let last = |tasks: &[Function]| FuncId::new(first_task.index() + tasks.len() - 1);
        tasks.push(task(&entry, inst, &environment, usize));
        if let Op::For { schedule: Schedule::Tentative, .. } = op {
            tasks.push(forgiving(&entry, last(&tasks)));
        }
        b.effect(Op::Launch(last(&tasks)), &[memory, count]);
    });
    module.functions.extend(tasks);
}

/// The values that a task takes from the function around it.
struct Environment {
    /// Each with its offset.
    fields: Vec<(Value, i64)>,
    size: i64,
    /// These are made afresh, so that the task's code can fold them.
    constants: Vec<Inst>,
}

impl Environment {
    fn of(function: &Function, launch: &Inst, usize: Scalar) -> Environment {
        let (mut known, mut used) = (launch.blocks[0].definitions(), Vec::new());
        launch.blocks[0].walk_uses(&mut |value| used.extend(known.insert(value).then_some(value)));
        let is_constant =
            |inst: &&Inst| matches!(inst.op, Op::Const(_) | Op::Arbitrary | Op::Table(_));
        let constants: Vec<Inst> =
            function.body.insts.iter().filter(is_constant).cloned().collect();
        let remade: FxHashSet<Value> = constants.iter().map(|inst| inst.results[0]).collect();
        let mut environment = Environment { fields: Vec::new(), size: 0, constants };
        for value in used.into_iter().filter(|value| !remade.contains(value)) {
            let ty = function.names.values[value];
            environment.fields.push((value, environment.size));
            environment.size += i64::from(
                (ty.scalar.bytes(usize) * u32::from(ty.lanes.unwrap_or(1))).next_multiple_of(8),
            );
        }
        environment
    }
}

/// It keeps the names of the function that it comes from.
fn task(entry: &Function, mut launch: Inst, environment: &Environment, usize: Scalar) -> Function {
    let mut b = Builder::new(entry.names.clone(), launch.span);
    let (label, params) =
        (b.names.label(), [Scalar::Ptr, Scalar::I64].map(|scalar| b.names.value(scalar.into())));
    b.open();
    environment.constants.iter().for_each(|constant| b.push(constant.clone()));
    for &(value, offset) in &environment.fields {
        let (place, ty) = (b.offset_const(params[0], offset, usize), b.ty(value));
        let is_bool = ty.scalar == Scalar::Bool;
        let loaded = b.value(Op::Load, &[place], if is_bool { ty.with(Scalar::I8) } else { ty });
        let loaded = if is_bool { b.compare_const(Compare::Ne, loaded, 0) } else { loaded };
        b.redefine(value, loaded);
    }
    b.enter(launch.blocks.remove(0), &params[1..], Edge::Repeat(launch.label()), &[]);
    let body = b.close(params.into(), Some(Edge::Leave(label)), Vec::new());
    b.finish(format!("{}_task", entry.name), launch.span, label, Vec::new(), body)
}

/// A task that runs another, and succeeds whatever becomes of that.
fn forgiving(entry: &Function, task: FuncId) -> Function {
    let mut b = Builder::new(Names::default(), entry.span);
    let (label, params) =
        (b.names.label(), [Scalar::Ptr, Scalar::I64].map(|scalar| b.names.value(scalar.into())));
    b.open();
    b.value(Op::TryCall(task), &params, Scalar::Bool);
    let body = b.close(params.into(), Some(Edge::Leave(label)), Vec::new());
    b.finish(format!("{}_attempt", entry.name), entry.span, label, Vec::new(), body)
}
