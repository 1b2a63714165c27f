//! Builds instructions on values of any type, scalar or vector.
//!
//! inkwell gives each kind of value a type of its own, and lacks `freeze`, so some of this calls
//! LLVM directly. That is sound for the reason that inkwell's own wrappers are: every handle comes
//! from an inkwell value that lives as long as the context. Types agree because the IR is verified.

use std::num::NonZeroU32;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::context::Context;
pub use inkwell::llvm_sys::LLVMOpcode as Opcode;
use inkwell::llvm_sys::core as sys;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMValueRef};
use inkwell::module::{Linkage, Module};
use inkwell::types::{AsTypeRef, BasicMetadataTypeEnum, BasicType, BasicTypeEnum, VectorType};
use inkwell::values::{
    AsValueRef, BasicMetadataValueEnum, BasicValue, BasicValueEnum, PointerValue,
};
use inkwell::{FloatPredicate, IntPredicate};

pub type Val<'c> = BasicValueEnum<'c>;

const NO_NAME: *const std::ffi::c_char = c"".as_ptr();
pub const POSITIONED: &str = "the builder is in a block";

pub fn int_type(context: &Context, bits: u32) -> BasicTypeEnum<'_> {
    let bits = NonZeroU32::new(bits).expect("an integer has bits");
    context.custom_width_int_type(bits).expect("the integer is not huge").into()
}

pub fn vector_type(element: BasicTypeEnum, lanes: Option<u16>) -> BasicTypeEnum {
    // SAFETY: see the module's comment.
    lanes.map_or(element, |lanes| unsafe {
        BasicTypeEnum::new(sys::LLVMVectorType(element.as_type_ref(), lanes.into()))
    })
}

pub fn constant_global<'c>(module: &Module<'c>, value: Val<'c>, align: u32) -> PointerValue<'c> {
    let global = module.add_global(value.get_type(), None, "table");
    global.set_initializer(&value);
    global.set_constant(true);
    global.set_linkage(Linkage::Private);
    global.set_alignment(align);
    global.as_pointer_value()
}

/// A type as the names of overloaded intrinsics spell it.
fn mangle(ty: BasicTypeEnum) -> String {
    match ty {
        BasicTypeEnum::VectorType(vector) => {
            format!("v{}{}", vector.get_size(), mangle(vector.get_element_type()))
        }
        BasicTypeEnum::IntType(int) => format!("i{}", int.get_bit_width()),
        BasicTypeEnum::FloatType(float) => format!("f{}", float.get_bit_width()),
        _ => "p0".to_owned(),
    }
}

pub struct Raw<'a, 'c> {
    pub context: &'c Context,
    pub module: &'a Module<'c>,
    pub builder: Builder<'c>,
}

impl<'a, 'c> Raw<'a, 'c> {
    pub fn new(context: &'c Context, module: &'a Module<'c>) -> Self {
        Raw { context, module, builder: context.create_builder() }
    }

    fn build<const N: usize>(
        &self,
        args: [Val<'c>; N],
        build: impl FnOnce(LLVMBuilderRef, [LLVMValueRef; N]) -> LLVMValueRef,
    ) -> Val<'c> {
        let built = build(self.builder.as_mut_ptr(), args.map(|arg| arg.as_value_ref()));
        // SAFETY: each caller builds an instruction that has a value.
        unsafe { Val::new(built) }
    }

    pub fn binary(&self, op: Opcode, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([x, y], |b, [x, y]| unsafe { sys::LLVMBuildBinOp(b, op, x, y, NO_NAME) })
    }

    /// Does nothing if `x` has the type already.
    pub fn cast(&self, op: Opcode, x: Val<'c>, to: BasicTypeEnum<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([x], |b, [x]| unsafe { sys::LLVMBuildCast(b, op, x, to.as_type_ref(), NO_NAME) })
    }

    pub fn compare_ints(&self, predicate: IntPredicate, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([x, y], |b, [x, y]| unsafe {
            sys::LLVMBuildICmp(b, predicate.into(), x, y, NO_NAME)
        })
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([x, y], |b, [x, y]| unsafe {
            sys::LLVMBuildFCmp(b, predicate.into(), x, y, NO_NAME)
        })
    }

    pub fn select(&self, condition: Val<'c>, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([condition, x, y], |b, [c, x, y]| unsafe {
            sys::LLVMBuildSelect(b, c, x, y, NO_NAME)
        })
    }

    pub fn negate_float(&self, x: Val<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([x], |b, [x]| unsafe { sys::LLVMBuildFNeg(b, x, NO_NAME) })
    }

    /// Pins a value down: it is not poison, and all its uses see the same one.
    pub fn freeze(&self, x: Val<'c>) -> Val<'c> {
        // SAFETY: see the module's comment.
        self.build([x], |b, [x]| unsafe { sys::LLVMBuildFreeze(b, x, NO_NAME) })
    }

    /// The same integer, pointer or mask, in a register of its kind, with all that LLVM knew of it hidden.
    pub fn opaque(&self, x: Val<'c>) -> Val<'c> {
        let constraints = if x.is_vector_value() { "=k,0" } else { "=r,0" };
        let ty = x.get_type().fn_type(&[x.get_type().into()], false);
        let nothing = self.context.create_inline_asm(
            ty,
            String::new(),
            constraints.to_owned(),
            false,
            false,
            None,
            false,
        );
        let call =
            self.builder.build_indirect_call(ty, nothing, &[x.into()], "").expect(POSITIONED);
        for name in ["memory", "nounwind", "willreturn"] {
            let attribute =
                self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
            call.add_attribute(AttributeLoc::Function, attribute);
        }
        call.try_as_basic_value().basic().expect("it has a result")
    }

    /// `pointer + index * stride`, wrapping. Either may be a vector.
    pub fn offset(&self, pointer: Val<'c>, index: Val<'c>, stride: u32) -> Val<'c> {
        let element = self.context.i8_type().array_type(stride).as_type_ref();
        // SAFETY: see the module's comment. There is one index, as the count says.
        self.build([pointer, index], |b, [p, mut i]| unsafe {
            sys::LLVMBuildGEP2(b, element, p, &mut i, 1, NO_NAME)
        })
    }

    pub fn load(&self, ty: BasicTypeEnum<'c>, pointer: Val<'c>) -> Val<'c> {
        let value =
            self.builder.build_load(ty, pointer.into_pointer_value(), "").expect(POSITIONED);
        value.as_instruction_value().inspect(|load| load.set_alignment(1).expect("it is a load"));
        value
    }

    pub fn store(&self, pointer: Val<'c>, value: Val<'c>) {
        let store =
            self.builder.build_store(pointer.into_pointer_value(), value).expect(POSITIONED);
        store.set_alignment(1).expect("it is a store");
    }

    pub fn int32(&self, number: u64) -> Val<'c> {
        self.context.i32_type().const_int(number, false).into()
    }

    pub fn vector(&self, lanes: impl IntoIterator<Item = Val<'c>>) -> Val<'c> {
        VectorType::const_vector(&lanes.into_iter().collect::<Vec<_>>()).into()
    }

    /// A constant with these bits in every lane. Those that do not fit are dropped.
    pub fn constant(&self, ty: BasicTypeEnum<'c>, bits: u64) -> Val<'c> {
        match ty {
            BasicTypeEnum::VectorType(vector) => {
                self.vector(vec![
                    self.constant(vector.get_element_type(), bits);
                    vector.get_size() as usize
                ])
            }
            BasicTypeEnum::IntType(int) => int
                .const_int(bits & u64::MAX >> 64u32.saturating_sub(int.get_bit_width()), false)
                .into(),
            BasicTypeEnum::FloatType(float) => self.cast(
                Opcode::LLVMBitCast,
                self.constant(int_type(self.context, float.get_bit_width()), bits),
                ty,
            ),
            _ => {
                self.cast(Opcode::LLVMIntToPtr, self.constant(int_type(self.context, 64), bits), ty)
            }
        }
    }

    pub fn extract(&self, vector: Val<'c>, lane: u64) -> Val<'c> {
        self.builder
            .build_extract_element(
                vector.into_vector_value(),
                self.int32(lane).into_int_value(),
                "",
            )
            .expect(POSITIONED)
    }

    pub fn shuffle(&self, x: Val<'c>, y: Val<'c>, picks: impl IntoIterator<Item = u32>) -> Val<'c> {
        let picks = self.vector(picks.into_iter().map(|pick| self.int32(pick.into())));
        let [x, y, picks] = [x, y, picks].map(Val::into_vector_value);
        self.builder.build_shuffle_vector(x, y, picks, "").expect(POSITIONED).into()
    }

    /// Calls `llvm.<name>`, in its version for the types `overloads`.
    pub fn intrinsic(
        &self,
        name: &str,
        overloads: &[BasicTypeEnum<'c>],
        args: &[Val<'c>],
        result: Option<BasicTypeEnum<'c>>,
    ) -> Option<Val<'c>> {
        let name = overloads
            .iter()
            .fold(format!("llvm.{name}"), |name, &ty| format!("{name}.{}", mangle(ty)));
        let function = self.module.get_function(&name).unwrap_or_else(|| {
            let params: Vec<BasicMetadataTypeEnum> =
                args.iter().map(|arg| arg.get_type().into()).collect();
            let ty = result.map_or_else(
                || self.context.void_type().fn_type(&params, false),
                |ty| ty.fn_type(&params, false),
            );
            self.module.add_function(&name, ty, None)
        });
        let args: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        self.builder.build_call(function, &args, "").expect(POSITIONED).try_as_basic_value().basic()
    }

    /// Calls an intrinsic whose result, and only overload, is the type of its first argument.
    pub fn simple_intrinsic(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        let ty = args[0].get_type();
        self.intrinsic(name, &[ty], args, Some(ty)).expect("it has a result")
    }
}
