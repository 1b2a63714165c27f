//! The ways into and out of a kernel's entry function, as [`crate::convention`] has them.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};

use super::raw::{Opcode, POSITIONED, Val};
use super::{Emitter, Types, Unit};
use crate::convention::Results;
use crate::ir::Scalar;

/// `params` are those that any function of the module would have, with `fail` in the cells' place.
pub(super) fn signature<'c>(
    unit: &Unit,
    types: &Types<'c>,
    params: &[BasicMetadataTypeEnum<'c>],
) -> FunctionType<'c> {
    let (context, cell) = (types.context, types.of(Scalar::I64.into()));
    match Results::of(unit.module, unit.machine) {
        Results::Float(float) => types.of(float.into()).fn_type(params, false),
        Results::InRegisters(count) => {
            context.struct_type(&vec![cell; count], false).fn_type(params, false)
        }
        Results::InMemory(_) => {
            let results = types.of(Scalar::Ptr.into()).into();
            context.void_type().fn_type(&[params, &[results]].concat(), false)
        }
    }
}

impl<'c> Emitter<'_, 'c> {
    /// The entry owns the cells for messages, and lends them to the other functions.
    pub(super) fn find_cells(&self) -> Val<'c> {
        if !self.is_entry {
            return self.extra_param(0);
        }
        let (cell, count) = (self.raw.context.i64_type(), self.cell_count().into_int_value());
        self.raw.builder.build_array_alloca(cell, count, "").expect(POSITIONED).into()
    }

    pub(super) fn return_from_entry(&self, results: &[Val<'c>]) {
        let builder = &self.raw.builder;
        let built = match Results::of(self.shared.unit.module, self.shared.unit.machine) {
            Results::Float(_) => builder.build_return(Some(&results[0])),
            Results::InRegisters(_) => {
                let ty = self.function.get_type().get_return_type().expect("it returns a struct");
                let put = |all, (position, &result)| {
                    let all = builder.build_insert_value(all, self.as_cell(result), position, "");
                    all.expect("it has the field").into_struct_value()
                };
                let all = (0..).zip(results).fold(ty.into_struct_type().const_zero(), put);
                builder.build_return(Some(&all))
            }
            Results::InMemory(_) => {
                self.fill(self.function.get_last_param().expect("it takes them"), results);
                builder.build_return(None)
            }
        };
        built.expect(POSITIONED);
    }

    /// `status` is one more than the site, whose values are in the cells.
    pub(super) fn fail_from_entry(&self, status: Val<'c>) {
        let (builder, site) =
            (&self.raw.builder, self.raw.binary(Opcode::LLVMSub, status, self.raw.int32(1)));
        self.call_rust(self.extra_param(0), &[site, self.cells()], None);
        builder.build_unreachable().expect(POSITIONED);
    }

    /// Some conventions have the caller fill the whole register of a 32-bit argument. Ours are
    /// below 2^31, so one extension serves them all.
    pub(super) fn call_rust(
        &self,
        callee: Val<'c>,
        args: &[Val<'c>],
        result: Option<BasicTypeEnum<'c>>,
    ) -> Option<Val<'c>> {
        let (context, callee) = (self.raw.context, callee.into_pointer_value());
        let params: Vec<_> = args.iter().map(|arg| arg.get_type().into()).collect();
        let ty = match result {
            Some(result) => result.fn_type(&params, false),
            None => context.void_type().fn_type(&params, false),
        };
        let values: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let call = self.raw.builder.build_indirect_call(ty, callee, &values, "").expect(POSITIONED);
        let extension = Attribute::get_named_enum_kind_id("signext");
        for (position, _) in (0..).zip(params).filter(|(_, ty)| *ty == context.i32_type().into()) {
            let attribute = context.create_enum_attribute(extension, 0);
            call.add_attribute(AttributeLoc::Param(position), attribute);
        }
        call.try_as_basic_value().basic()
    }

    pub(super) fn fill(&self, cells: Val<'c>, values: &[Val<'c>]) {
        for (position, &value) in (0..).zip(values) {
            self.raw
                .store(self.raw.offset(cells, self.raw.int32(position), 8), self.as_cell(value));
        }
    }

    /// Every target is little-endian, so the low bits are the start of the cell.
    fn as_cell(&self, value: Val<'c>) -> Val<'c> {
        let of = |scalar: Scalar| self.shared.types.of(scalar.into());
        let bits = match value.get_type() {
            ty if ty == of(Scalar::Ptr) => {
                self.raw.cast(Opcode::LLVMPtrToInt, value, of(Scalar::I64))
            }
            ty if ty == of(Scalar::F32) => {
                self.raw.cast(Opcode::LLVMBitCast, value, of(Scalar::I32))
            }
            ty if ty == of(Scalar::F64) => {
                self.raw.cast(Opcode::LLVMBitCast, value, of(Scalar::I64))
            }
            _ => value,
        };
        self.raw.cast(Opcode::LLVMZExt, bits, of(Scalar::I64))
    }
}
