//! A kernel as text, on its way through LLVM.

use inkwell::context::Context;
use inkwell::module::Module as LlvmModule;
use inkwell::values::AnyValue;

use super::{Caution, PASSES, Unit, assembly, load, machine, run_passes, settle};
use crate::link::{Form, Trace};

pub fn text(unit: &Unit, form: Form) -> Result<String, String> {
    render(unit, settle(unit, None)?.0, form)
}

pub(super) fn render(unit: &Unit, caution: Caution, form: Form) -> Result<String, String> {
    let (machine, context) = (machine::create(unit.machine, unit.isa, caution)?, Context::create());
    let module = load(unit, caution, &machine, &context)?;
    if form != Form::UnoptimisedLlvm {
        run_passes(&module, &machine, PASSES)?;
    }
    match form {
        Form::Assembly => assembly(&module, &machine),
        _ => Ok(module.print_to_string().to_string()),
    }
}

/// Runs the passes one at a time.
pub fn trace(unit: &Unit) -> Result<Trace, String> {
    let (caution, _) = settle(unit, None)?;
    let (machine, context) = (machine::create(unit.machine, unit.isa, caution)?, Context::create());
    let module = load(unit, caution, &machine, &context)?;
    let mut stages = Vec::new();
    for pass in [None].into_iter().chain(PASSES.iter().copied().map(Some)) {
        // Values with no names are numbered in order, so any change would show in every later line.
        run_passes(&module, &machine, &Vec::from_iter(pass.into_iter().chain(["instnamer"])))?;
        stages.push((pass.unwrap_or("input").to_owned(), functions(unit, &module)));
    }
    Ok((stages, render(unit, caution, Form::Assembly)?))
}

/// Leaves out tables, declarations and the library's rare paths.
fn functions(unit: &Unit, module: &LlvmModule) -> String {
    let defined = module.get_functions().filter(|function| function.count_basic_blocks() > 0);
    let mut functions: Vec<_> = defined.zip(unit.module.functions.iter_enumerated()).collect();
    functions.retain(|(_, (_, source))| !source.is_cold);
    functions.sort_by_key(|(_, (id, _))| *id != unit.module.entry);
    functions.iter().map(|(function, _)| function.print_to_string().to_string()).collect()
}
