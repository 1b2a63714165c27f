//! Debug information: the line and the inlined calls of each instruction.
//!
//! It has no variables, as a vector of lanes has no type in the user's code. It has no columns
//! either, so that the cache keeps a kernel whose lines are only indented or reworded.

use std::cell::RefCell;
use std::sync::Arc;

use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DILocation, DIScope, DISubprogram,
    DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Module as LlvmModule};
use inkwell::values::FunctionValue;
use rustc_hash::FxHashMap;

use super::{Emitter, Unit};
use crate::ir::Function;
use crate::source::{CallId, Lines, SourceMap, Span};
use crate::symbol::identifier;
use crate::system::Format;

/// Every debugger reads it, and it is what `link::dwarf` knows.
const DWARF_VERSION: u32 = 4;

/// Dropping it completes the module's debug information.
pub struct DebugInfo<'a, 'c> {
    context: &'c Context,
    builder: DebugInfoBuilder<'c>,
    sources: &'a SourceMap,
    lines: &'a Lines,
    /// `spmd::TARGET`, as in the symbols.
    namespace: DIScope<'c>,
    inlined: RefCell<FxHashMap<(Arc<str>, Span), DISubprogram<'c>>>,
    /// Of the function at hand: the frame of each inlined call, and under `None` its own.
    frames: RefCell<FxHashMap<Option<CallId>, Frame<'c>>>,
}

#[derive(Clone, Copy)]
struct Frame<'c> {
    scope: DIScope<'c>,
    definition: Span,
    caller: Option<DILocation<'c>>,
}

impl<'a, 'c> DebugInfo<'a, 'c> {
    pub fn new(unit: &Unit<'a>, context: &'c Context, module: &LlvmModule<'c>) -> Option<Self> {
        let (lines, sources) = (unit.lines?, &unit.module.sources);
        let is_msvc = unit.machine.format == Format::Msvc;
        let format = if is_msvc { ("CodeView", 1) } else { ("Dwarf Version", DWARF_VERSION) };
        for (flag, value) in [format, ("Debug Info Version", debug_metadata_version())] {
            let value = context.i32_type().const_int(value.into(), false);
            module.add_basic_value_flag(flag, FlagBehavior::Warning, value);
        }
        let (builder, whole) = module.create_debug_info_builder(
            false,
            DWARFSourceLanguage::Rust,
            // As rustc does, this keeps apart the units that are made of one file.
            &format!("{}/@/{}", sources[Span::KERNEL].file, unit.symbol),
            &lines.folder,
            concat!("spmd ", env!("CARGO_PKG_VERSION")),
            true,
            "",
            0,
            "",
            DWARFEmissionKind::Full,
            0,
            false,
            false,
            "",
            "",
        );
        let path = ["spmd", &identifier(unit.isa.target.name())];
        let namespace = path.iter().fold(whole.as_debug_info_scope(), |outer, name| {
            builder.create_namespace(outer, name, false).as_debug_info_scope()
        });
        let (inlined, frames) = Default::default();
        Some(DebugInfo { context, builder, sources, lines, namespace, inlined, frames })
    }

    /// Makes `function` the one at hand.
    fn begin(&self, source: &Function, function: FunctionValue<'c>) {
        let symbol = function.get_name().to_string_lossy();
        let subprogram = self.subprogram(&source.name, source.span, &symbol);
        function.set_subprogram(subprogram);
        let scope = subprogram.as_debug_info_scope();
        let own = Frame { scope, definition: source.span, caller: None };
        self.frames.replace(FxHashMap::from_iter([(None, own)]));
    }

    /// A function that is only inlined has an empty `symbol`.
    fn subprogram(&self, name: &str, span: Span, symbol: &str) -> DISubprogram<'c> {
        let (file, line) = (self.file(span), self.line(span));
        self.builder.create_function(
            self.namespace,
            name,
            Some(symbol),
            file,
            line,
            self.builder.create_subroutine_type(file, None, &[], DIFlags::ZERO),
            symbol.is_empty(),
            true,
            line,
            DIFlags::ZERO,
            true,
        )
    }

    fn file(&self, span: Span) -> DIFile<'c> {
        self.builder.create_file(&self.sources[span].file, &self.lines.folder)
    }

    fn line(&self, span: Span) -> u32 {
        self.lines.number(self.sources, span)
    }

    fn location(&self, span: Span) -> DILocation<'c> {
        let Frame { mut scope, definition, caller } = self.frame(span.call());
        // A macro can put a function together from several files.
        if self.sources[span].file != self.sources[definition].file {
            let block = self.builder.create_lexical_block(scope, self.file(span), 0, 0);
            scope = block.as_debug_info_scope();
        }
        self.builder.create_debug_location(self.context, self.line(span), 0, scope, caller)
    }

    fn frame(&self, id: Option<CallId>) -> Frame<'c> {
        if let Some(&frame) = self.frames.borrow().get(&id) {
            return frame;
        }
        let call = self.sources.call(id.expect("a function is at hand"));
        let (caller, definition) = (Some(self.location(call.site)), call.definition);
        let mut inlined = self.inlined.borrow_mut();
        let subprogram = inlined
            .entry((call.callee.clone(), definition))
            .or_insert_with(|| self.subprogram(&call.callee, definition, ""));
        let frame = Frame { scope: subprogram.as_debug_info_scope(), definition, caller };
        self.frames.borrow_mut().insert(id, frame);
        frame
    }
}

impl Emitter<'_, '_> {
    /// Says that the instructions from here on are for `span`.
    pub(super) fn at(&self, span: Span) {
        if let Some(debug) = &self.shared.debug {
            self.raw.builder.set_current_debug_location(debug.location(span));
        }
    }

    /// Has to come before any instruction of the function.
    pub(super) fn describe_function(&self) {
        if let Some(debug) = &self.shared.debug {
            debug.begin(self.source, self.function);
        }
        self.at(self.source.span);
    }
}
