//! Makes an object file of vector IR. This is the only code that touches LLVM.

mod arithmetic;
mod cache;
mod caution;
mod control;
mod debug;
mod entry;
mod float_parts;
mod gather;
mod lookup;
mod machine;
mod memory;
mod multiply;
mod neon;
mod pack;
mod raw;
mod shuffle;
mod text;
mod vector;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::{Linkage, Module as LlvmModule};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum};
use inkwell::values::{BasicValueEnum, FunctionValue, PointerValue};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use self::caution::Caution;
use self::control::Landing;
use self::debug::DebugInfo;
pub use self::machine::has_back_end;
use self::raw::Raw;
pub use self::text::{text, trace};
use crate::analysis::{Defs, Gang, Roots};
use crate::ir::{Borrow, Edge, FuncId, Function, Module, Op, Scalar, TableId, Type, Value};
use crate::isa::Isa;
use crate::link::Form;
use crate::source::Lines;
use crate::symbol::symbol;
use crate::system::Machine;

/// Our own passes have inlined, unrolled and vectorised, so LLVM only has to tidy up.
const PASSES: &[&str] = &[
    "early-cse",
    "simplifycfg",
    "instcombine<no-verify-fixpoint>",
    "loop-mssa(loop-rotate,licm)",
    "early-cse<memssa>",
    "simplifycfg",
    "instcombine<no-verify-fixpoint>",
    "adce",
];

/// One kernel for one target.
pub struct Unit<'a> {
    pub module: &'a Module,
    pub isa: Isa,
    pub gang: Gang,
    pub machine: &'a Machine,
    /// The name of the entry function in the object.
    pub symbol: &'a str,
    /// `None` for no debug information. The machine code is the same either way.
    pub lines: Option<&'a Lines>,
}

/// Is shown each stage: its name as a file extension, and its text.
pub type Observer<'a> = &'a dyn Fn(&str, &str);

/// The version of the LLVM that is loaded, which is the toolchain's.
pub fn version() -> (u32, u32, u32) {
    inkwell::support::get_llvm_version()
}

/// An error is a fault of the compiler's, and never of the user's.
pub fn compile(unit: &Unit, observer: Option<Observer>) -> Result<Vec<u8>, String> {
    settle(unit, observer).map(|(_, object)| object)
}

/// Compiles with the least caution that gives code which can be trusted.
fn settle(unit: &Unit, observer: Option<Observer>) -> Result<(Caution, Vec<u8>), String> {
    for caution in [Caution::None, Caution::HiddenMasks, Caution::Unoptimised] {
        let object = attempt(unit, caution, observer)?;
        let is_sound = !caution::is_suspect(unit.isa, &object)
            || caution != Caution::None
                && !caution::names_high_register(&text::render(unit, caution, Form::Assembly)?);
        if is_sound {
            return Ok((caution, object));
        }
    }
    Err("LLVM gives an instruction a register that it cannot name".to_owned())
}

fn attempt(unit: &Unit, caution: Caution, observer: Option<Observer>) -> Result<Vec<u8>, String> {
    let (machine, context) = (machine::create(unit.machine, unit.isa, caution)?, Context::create());
    let module = load(unit, caution, &machine, &context)?;
    let show =
        |stage| observer.inspect(|observer| observer(stage, &module.print_to_string().to_string()));
    show("ll");
    run_passes(&module, &machine, PASSES)?;
    show("optimised.ll");
    if let Some(observer) = observer {
        observer("s", &assembly(&module.clone(), &machine)?);
    }
    write(&module, &machine, FileType::Object)
}

/// Gives a valid module that no pass of LLVM's has seen.
fn load<'c>(
    unit: &Unit,
    caution: Caution,
    machine: &TargetMachine,
    into: &'c Context,
) -> Result<LlvmModule<'c>, String> {
    let context = Context::create();
    let built = context.create_module(unit.symbol);
    built.set_triple(&machine.get_triple());
    built.set_data_layout(&machine.get_target_data().get_data_layout());
    emit_module(unit, caution, &context, &built);

    // Intrinsics are declared as LLVM 21 has them. Reading bitcode brings them up to date.
    let bitcode = built.write_bitcode_to_memory();
    let module =
        LlvmModule::parse_bitcode_from_buffer(&bitcode, into).map_err(|error| error.to_string())?;
    module.verify().map_err(|error| error.to_string())?;
    Ok(module)
}

fn run_passes(module: &LlvmModule, machine: &TargetMachine, passes: &[&str]) -> Result<(), String> {
    let pipeline = format!("function({})", passes.join(","));
    module
        .run_passes(&pipeline, machine, PassBuilderOptions::create())
        .map_err(|error| error.to_string())
}

/// Code generation changes the module.
fn write(module: &LlvmModule, machine: &TargetMachine, kind: FileType) -> Result<Vec<u8>, String> {
    let buffer = machine.write_to_memory_buffer(module, kind).map_err(|error| error.to_string())?;
    Ok(buffer.as_slice().to_vec())
}

fn assembly(module: &LlvmModule, machine: &TargetMachine) -> Result<String, String> {
    let bytes = write(module, machine, FileType::Assembly)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

fn emit_module<'c>(unit: &Unit, caution: Caution, context: &'c Context, module: &LlvmModule<'c>) {
    // LLVM 22 dies on passing a mask of one lane to a function, unless it is an integer.
    let uses_mask_registers = unit.isa.masks_in_registers(unit.gang.element) && unit.gang.lanes > 1;
    let types = Types { context, mask: (!uses_mask_registers).then_some(unit.gang.element) };
    let functions =
        unit.module.functions.indices().map(|id| declare(unit, &types, module, id)).collect();
    let tables = unit.module.tables.iter().map(|table| {
        let bytes = context.const_string(&table.bytes, false);
        raw::constant_global(module, bytes.into(), table.align.max(64))
    });
    let debug = DebugInfo::new(unit, context, module);
    let shared = Shared { unit, caution, types, functions, tables: tables.collect(), debug };
    for (id, source) in unit.module.functions.iter_enumerated() {
        let function = shared.functions[id];
        let mut splats = FxHashMap::default();
        source.body.walk(&mut |inst| {
            splats.extend((inst.op == Op::Splat).then(|| (inst.results[0], inst.args[0])))
        });
        let defs = Defs::new(source);
        let emitter = Emitter {
            shared: &shared,
            raw: Raw::new(context, module),
            source,
            function,
            roots: Roots::new(&defs),
            kept_lanes: memory::kept_lanes(&defs, unit.isa),
            streams: source.body.any(&mut |inst| inst.op == Op::StreamStore),
            splats,
            is_entry: id == unit.module.entry,
            values: index_vec![None; source.names.values.len()],
            landings: FxHashMap::default(),
            cells: None,
            scrap: None,
        };
        emitter.function();
    }
}

/// After its own parameters, a function takes the cells for messages and the host, and returns a
/// status and then its results. The status is 0, or one more than the site of a failed check. The
/// entry differs, as `convention` says.
fn declare<'c>(
    unit: &Unit,
    types: &Types<'c>,
    module: &LlvmModule<'c>,
    id: FuncId,
) -> FunctionValue<'c> {
    let (context, source) = (types.context, &unit.module.functions[id]);
    let own = source.body.params.iter().map(|&param| source.names.values[param]);
    let extra = std::iter::repeat_n(Scalar::Ptr.into(), 1 + usize::from(unit.module.needs_host()));
    let params: Vec<BasicMetadataTypeEnum> =
        own.chain(extra).map(|ty| types.of(ty).into()).collect();
    let flag = |name| context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
    let function = if id == unit.module.entry {
        let signature = entry::signature(unit, types, &params);
        let function = module.add_function(unit.symbol, signature, None);
        for (position, param) in (0..).zip(&source.body.params) {
            if unit
                .module
                .borrows
                .iter()
                .any(|(other, borrow)| other == param && *borrow != Borrow::Raw)
            {
                function.add_attribute(AttributeLoc::Param(position), flag("noalias"));
            }
        }
        function
    } else {
        let results: Vec<_> =
            [Scalar::I32.into()].iter().chain(&source.results).map(|&ty| types.of(ty)).collect();
        let kernel = &unit.module.functions[unit.module.entry].name;
        let name = symbol(unit.isa.target, &[kernel, &source.name], &format!("{:x}", id.index()));
        module.add_function(
            &name,
            context.struct_type(&results, false).fn_type(&params, false),
            Some(Linkage::Internal),
        )
    };
    const ASYNCHRONOUS: u64 = 2;
    let unwind_table =
        context.create_enum_attribute(Attribute::get_named_enum_kind_id("uwtable"), ASYNCHRONOUS);
    let settings = machine::settings(unit.machine, unit.isa);
    settings
        .into_iter()
        .map(|(name, value)| context.create_string_attribute(name, &value))
        .chain([unwind_table])
        // Without an operating system, an interrupt may use the stack below the frame.
        .chain((!unit.machine.has_os).then(|| flag("noredzone")))
        .chain(source.is_cold.then(|| flag("cold")))
        .for_each(|attribute| function.add_attribute(AttributeLoc::Function, attribute));
    function
}

#[derive(Clone, Copy)]
struct Types<'c> {
    context: &'c Context,
    /// With no mask registers, the integer of which masks are vectors. LLVM would choose the
    /// narrowest that fills a register, and convert at each end of every block.
    mask: Option<Scalar>,
}

impl<'c> Types<'c> {
    fn of(&self, ty: Type) -> BasicTypeEnum<'c> {
        self.plain(
            self.mask
                .filter(|_| ty.is_vector() && ty.scalar == Scalar::Bool)
                .map_or(ty, |element| ty.with(element)),
        )
    }

    /// The type with no regard to how masks are kept.
    fn plain(&self, ty: Type) -> BasicTypeEnum<'c> {
        let scalar = match ty.scalar {
            Scalar::F32 => self.context.f32_type().into(),
            Scalar::F64 => self.context.f64_type().into(),
            Scalar::Ptr => self.context.ptr_type(Default::default()).into(),
            int => raw::int_type(self.context, int.bits()),
        };
        raw::vector_type(scalar, ty.lanes)
    }
}

/// What all functions of a module have in common.
struct Shared<'a, 'c> {
    unit: &'a Unit<'a>,
    caution: Caution,
    types: Types<'c>,
    functions: IndexVec<FuncId, FunctionValue<'c>>,
    tables: IndexVec<TableId, PointerValue<'c>>,
    debug: Option<DebugInfo<'a, 'c>>,
}

/// Emits one function.
struct Emitter<'a, 'c> {
    shared: &'a Shared<'a, 'c>,
    raw: Raw<'a, 'c>,
    source: &'a Function,
    function: FunctionValue<'c>,
    roots: Roots,
    /// For a vector with one value in every lane, that value.
    splats: FxHashMap<Value, Value>,
    /// The loaded vectors that LLVM must not see being blended and stored back.
    kept_lanes: FxHashSet<Value>,
    is_entry: bool,
    /// Whether it has a streaming store.
    streams: bool,
    values: IndexVec<Value, Option<BasicValueEnum<'c>>>,
    landings: FxHashMap<Edge, Landing<'c>>,
    /// Where the values of a message go, once the function has begun.
    cells: Option<BasicValueEnum<'c>>,
    /// Sixteen bytes that nothing reads, for a store that is not wanted.
    scrap: Option<BasicValueEnum<'c>>,
}

impl<'c> Emitter<'_, 'c> {
    fn isa(&self) -> Isa {
        self.shared.unit.isa
    }

    fn ty(&self, value: Value) -> Type {
        self.source.names.values[value]
    }

    fn get(&self, value: Value) -> BasicValueEnum<'c> {
        self.values[value].expect("a value is defined before it is used")
    }

    fn get_all(&self, values: &[Value]) -> Vec<BasicValueEnum<'c>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn define_all(
        &mut self,
        values: &[Value],
        emitted: impl IntoIterator<Item = BasicValueEnum<'c>>,
    ) {
        values.iter().zip(emitted).for_each(|(&value, emitted)| self.values[value] = Some(emitted));
    }

    /// A value as LLVM's operations take it: a mask as a vector of `i1`.
    fn plain(&self, value: Value) -> BasicValueEnum<'c> {
        let (ty, kept) = (self.ty(value), self.get(value));
        if self.shared.types.of(ty) == self.shared.types.plain(ty) {
            return kept;
        }
        self.raw.compare_ints(inkwell::IntPredicate::SLT, kept, kept.get_type().const_zero())
    }

    /// The reverse of [`Self::plain`].
    fn kept(&self, plain: BasicValueEnum<'c>, ty: Type) -> BasicValueEnum<'c> {
        self.raw.cast(raw::Opcode::LLVMSExt, plain, self.shared.types.of(ty))
    }

    fn constant(&self, ty: impl Into<Type>, bits: u64) -> BasicValueEnum<'c> {
        let ty: Type = ty.into();
        let llvm_type = self.shared.types.of(ty);
        let bits = if ty.scalar == Scalar::Bool { bits.wrapping_neg() } else { bits };
        self.raw.constant(llvm_type.as_basic_type_enum(), bits)
    }
}
