//! Inlines calls. A call stays if it is recursive, or if its callee is large, is called from several
//! places, and needs nothing of the caller's that the analyses have to see.

use oxc_index::{IndexVec, index_vec};

use crate::analysis::{Defs, Effects, Root, Roots};
use crate::diagnostic::Diagnostic;
use crate::ir::{Borrow, Copier, Edge, FuncId, Function, Inst, Module, Op};
use crate::source::Call;

/// A function of more instructions is worth a call.
const LARGE: usize = 400;
/// The most instructions that a function may have after inlining.
pub const MAX_SIZE: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlining {
    WhereItPays,
    /// All but recursive calls.
    Everywhere,
}

/// `tidy` is run on each function once its calls are inlined, and before it is inlined itself.
pub fn inline(
    module: &mut Module,
    inlining: Inlining,
    mut tidy: impl FnMut(&mut Function, FuncId),
) -> Result<(), Diagnostic> {
    // The entry has a calling convention of its own, so calls go to the original of a copy.
    if CallGraph::new(module).is_recursive[module.entry] {
        module.entry = module.functions.push(module.functions[module.entry].clone());
    }
    let graph = CallGraph::new(module);
    for &id in &graph.callees_first {
        let is_worth_inlining = |callee: FuncId, size| {
            inlining == Inlining::Everywhere || graph.call_counts[callee] == 1 || size <= LARGE
        };
        let sizes =
            graph.callees[id].iter().map(|&callee| (callee, module.functions[callee].body.size()));
        let chosen: Vec<FuncId> = sizes
            .filter(|&(callee, size)| {
                !graph.is_recursive[callee] && is_worth_inlining(callee, size)
            })
            .map(|(callee, _)| callee)
            .collect();
        inline_calls(
            module,
            id,
            |call| matches!(call.op, Op::Call(callee) if chosen.binary_search(&callee).is_ok()),
        )?;
        while inline_lane_aware_calls(module, id, &graph)? {}
        tidy(&mut module.functions[id], id);
    }
    while inline_entangled_calls(module, &graph)? {
        tidy(&mut module.functions[module.entry], module.entry);
    }
    drop_unused_functions(module);
    Ok(())
}

/// Whether a probe repeats a call that could be inlined, and so share its work with the body.
pub fn repeats_large_helper(module: &Module) -> bool {
    let graph = CallGraph::new(module);
    module.has(|op| matches!(op, Op::TryCall(callee) if !graph.is_recursive[callee]))
}

/// Inlines the calls whose stores may be made once for the gang, and those that need no mask.
fn inline_lane_aware_calls(
    module: &mut Module,
    id: FuncId,
    graph: &CallGraph,
) -> Result<bool, Diagnostic> {
    let mut callees = Vec::new();
    module.functions[id].body.walk(&mut |region| {
        if let Op::Within(..) = region.op {
            region.blocks[0].walk(&mut |inst| match inst.op {
                Op::Call(callee) if !graph.is_recursive[callee] => callees.push(callee),
                _ => {}
            });
        }
    });
    Ok(!callees.is_empty()
        && inline_calls(
            module,
            id,
            |call| matches!(call.op, Op::Call(callee) if callees.contains(&callee)),
        )?)
}

/// Inlines the entry's calls that hide a `foreach`, or accesses to memory that may be written.
fn inline_entangled_calls(module: &mut Module, graph: &CallGraph) -> Result<bool, Diagnostic> {
    let effects = Effects::new(module);
    let roots = Roots::of_entry(&Defs::new(&module.functions[module.entry]), &module.borrows);
    let borrows = module.borrows.clone();
    let is_read_only = |root: &Root| matches!(*root, Root::Param(param) if borrows.contains(&(param, Borrow::Shared)));
    inline_calls(module, module.entry, |call| {
        matches!(call.op, Op::Call(callee) if !graph.is_recursive[callee])
            && (effects.of(call).starts_gangs
                || effects.of(call).is_lane_aware
                || !roots.touched_by(call).iter().all(is_read_only))
    })
}

/// Gives whether there was any call to inline.
fn inline_calls(
    module: &mut Module,
    id: FuncId,
    is_chosen: impl Fn(&Inst) -> bool,
) -> Result<bool, Diagnostic> {
    let (mut size, mut any) = (0, false);
    module.functions[id].body.walk(&mut |inst| match inst.op {
        _ if size > MAX_SIZE => {}
        Op::Call(callee) if is_chosen(inst) => {
            (size, any) = (size + module.functions[callee].body.size(), true)
        }
        _ => size += 1,
    });
    let Function { span, name, .. } = &module.functions[id];
    if size > MAX_SIZE {
        let message = format!(
            "`{name}` is too large: with its helpers inlined it has over {MAX_SIZE} instructions"
        );
        return Err(Diagnostic::new(*span, message)
            .help("split it into several kernels, or replace repeated calls with a loop"));
    }
    if any {
        let mut caller = module.functions[id].clone();
        caller.rewrite(|b, inst| match inst.op {
            Op::Call(callee) if is_chosen(&inst) => {
                let callee = &module.functions[callee];
                let mut copier = Copier::between(&callee.names, &mut b.names);
                let label = copier.rename(callee.label);
                let mut body = copier.block(&callee.body);
                let (name, definition) = (callee.name.as_str().into(), callee.span);
                let call = Call { callee: name, definition, site: inst.span };
                body.map_spans(module.sources.inline(call));
                let results = b.enter(body, &inst.args, Edge::Leave(label), &callee.results);
                b.redefine_all(&inst.results, &results);
            }
            _ => b.push(inst),
        });
        module.functions[id] = caller;
    }
    Ok(any)
}

fn drop_unused_functions(module: &mut Module) {
    let used = CallGraph::new(module).callees_first;
    let renumber =
        |old: FuncId| FuncId::new(used.iter().position(|&id| id == old).expect("a callee is used"));
    module.entry = renumber(module.entry);
    module.functions = used.iter().map(|&id| module.functions[id].clone()).collect();
    for function in &mut module.functions {
        function.body.walk_mut(&mut |inst| {
            if let Op::Call(callee) | Op::ColdCall(callee) = &mut inst.op {
                *callee = renumber(*callee);
            }
        });
    }
}

/// The calls among the functions that the entry reaches.
struct CallGraph {
    /// Sorted, with no repeats.
    callees: IndexVec<FuncId, Vec<FuncId>>,
    call_counts: IndexVec<FuncId, usize>,
    /// Every cycle of calls has at least one of these. The others can be inlined into it.
    is_recursive: IndexVec<FuncId, bool>,
    callees_first: Vec<FuncId>,
}

impl CallGraph {
    fn new(module: &Module) -> CallGraph {
        let count = module.functions.len();
        let mut graph = CallGraph {
            callees: index_vec![Vec::new(); count],
            call_counts: index_vec![0; count],
            is_recursive: index_vec![false; count],
            callees_first: Vec::new(),
        };
        graph.visit(module, module.entry, &mut Vec::new());
        graph
    }

    fn visit(&mut self, module: &Module, id: FuncId, path: &mut Vec<FuncId>) {
        self.call_counts[id] += 1;
        self.is_recursive[id] |= path.contains(&id);
        if self.call_counts[id] > 1 {
            return;
        }
        path.push(id);
        module.functions[id].body.walk(&mut |inst| {
            if let Op::Call(callee) | Op::ColdCall(callee) = inst.op {
                self.callees[id].push(callee);
                self.visit(module, callee, path);
            }
        });
        path.pop();
        self.callees[id].sort_unstable();
        self.callees[id].dedup();
        self.callees_first.push(id);
    }
}
