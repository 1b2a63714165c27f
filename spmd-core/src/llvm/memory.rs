//! Locals, loads and stores.

use inkwell::values::BasicValue;
use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use rustc_hash::FxHashSet;

use super::Emitter;
use super::raw::{Opcode, POSITIONED, Val, int_type, vector_type};
use crate::analysis::{Defs, Root};
use crate::ir::{Atomic, Inst, Op, Ordering, Scalar, Value};
use crate::isa::Isa;

/// The vectors that a select partly replaces, on their way back to where they were loaded from.
/// LLVM would make that a masked store, which is slower without mask registers.
pub(super) fn kept_lanes(defs: &Defs, isa: Isa) -> FxHashSet<Value> {
    let mut kept = FxHashSet::default();
    defs.function.body.walk(&mut |inst| {
        if inst.op == Op::Store
            && !isa.has_mask_registers
            && defs.function.names.values[inst.args[1]].is_vector()
            && let Some((Op::Select, [_, arms @ ..])) = defs.expression(inst.args[1])
        {
            let from_there = Some((Op::Load, &inst.args[..1]));
            kept.extend(arms.iter().filter(|&&arm| defs.expression(arm) == from_there));
        }
    });
    kept
}

impl<'c> Emitter<'_, 'c> {
    /// All locals are made on entry, so that one in a loop does not grow the stack.
    pub(super) fn allocate_locals(&mut self) {
        self.source.body.walk(&mut |inst| match inst.op {
            Op::Local { size, align, .. } => {
                let memory = self.allocate(size, align);
                self.define_all(&inst.results, [memory]);
            }
            Op::PackedStore if self.scrap.is_none() => self.scrap = Some(self.allocate(16, 16)),
            _ => {}
        });
    }

    fn allocate(&self, size: u64, align: u32) -> Val<'c> {
        let (byte, size) =
            (self.raw.context.i8_type(), self.constant(Scalar::I64, size).into_int_value());
        let memory = self.raw.builder.build_array_alloca(byte, size, "").expect(POSITIONED);
        memory
            .as_instruction_value()
            .inspect(|alloca| alloca.set_alignment(align).expect("it is an alloca"));
        memory.into()
    }

    pub(super) fn load(&self, inst: &Inst) -> Val<'c> {
        let ty = self.shared.types.of(self.ty(inst.results[0]));
        let (name, pointer, mask) = match (inst.op, inst.args.as_slice()) {
            (Op::MaskedLoad, &[pointer, mask]) => ("masked.load", self.get(pointer), mask),
            (Op::Gather { scale }, &[base, indices, mask, _]) => {
                ("masked.gather", self.addresses(base, indices, scale), mask)
            }
            // LLVM must not learn which object it is, and so that the load is too large for it.
            (Op::Overread, &[pointer]) => {
                return self.raw.freeze(self.raw.load(ty, self.raw.opaque(self.get(pointer))));
            }
            (Op::Load, &[pointer]) if self.kept_lanes.contains(&inst.results[0]) => {
                return self.raw.freeze(self.raw.load(ty, self.get(pointer)));
            }
            // A local's unwritten bytes are arbitrary to us, but in LLVM each use may see others.
            _ if self
                .roots
                .of(inst.args[0])
                .iter()
                .any(|root| !self.is_entry || matches!(root, Root::Local(_))) =>
            {
                return self.raw.freeze(self.raw.load(ty, self.get(inst.args[0])));
            }
            _ => return self.raw.load(ty, self.get(inst.args[0])),
        };
        // With zeros for the other lanes, LLVM 22 can fail to select AVX's load of two floats.
        let is_avx = inst.op == Op::MaskedLoad && !self.shared.unit.isa.has_mask_registers;
        let others =
            if is_avx { ty.into_vector_type().get_poison().into() } else { ty.const_zero() };
        let wide = self.register_of_eight_bytes(pointer, others, self.plain(mask));
        let (others, mask) = wide.unwrap_or((others, self.plain(mask)));
        let (args, ty) = ([pointer, self.raw.int32(1), mask, others], others.get_type());
        let loaded = self
            .raw
            .intrinsic(name, &[ty, pointer.get_type()], &args, Some(ty))
            .expect("it has a result");
        // Without this, LLVM 22 merges the load into a later select, even past a store to its place.
        let loaded = self.raw.freeze(loaded);
        if wide.is_some() { self.raw.shuffle(loaded, loaded, 0..8) } else { loaded }
    }

    /// A vector of eight bytes as a whole register, and its mask with the new lanes off. LLVM 22
    /// would do this itself, but takes the instruction that clears those lanes for a copy, and can
    /// drop it.
    fn register_of_eight_bytes(
        &self,
        pointer: Val<'c>,
        vector: Val<'c>,
        mask: Val<'c>,
    ) -> Option<(Val<'c>, Val<'c>)> {
        let (raw, types) = (&self.raw, self.shared.types);
        let is_at_risk = self.shared.unit.isa.masks_in_registers(Scalar::I8)
            && pointer.is_pointer_value()
            && vector.get_type() == types.of(Scalar::I8.vector(8));
        is_at_risk.then(|| {
            let bits = self.as_bits(mask);
            let bits = raw.opaque(raw.cast(Opcode::LLVMZExt, bits, int_type(raw.context, 16)));
            let mask = raw.cast(
                Opcode::LLVMBitCast,
                bits,
                vector_type(int_type(raw.context, 1), Some(16)),
            );
            (raw.shuffle(vector, vector, 0..16), mask)
        })
    }

    pub(super) fn store(&self, inst: &Inst) {
        match (inst.op, inst.args.as_slice()) {
            (Op::MaskedStore, &[pointer, vector, mask]) => {
                self.store_under(
                    "masked.store",
                    self.get(pointer),
                    self.get(vector),
                    self.plain(mask),
                );
            }
            (Op::Scatter { scale }, &[base, indices, vector, mask]) => {
                self.store_under(
                    "masked.scatter",
                    self.addresses(base, indices, scale),
                    self.get(vector),
                    self.plain(mask),
                );
            }
            (Op::PackedStore, &[pointer, vector, mask]) => self.store_packed(pointer, vector, mask),
            _ => self.raw.store(self.get(inst.args[0]), self.get(inst.args[1])),
        }
    }

    pub(super) fn atomic(&self, inst: &Inst, op: Atomic, ordering: Ordering) -> Vec<Val<'c>> {
        const ATOMIC: &str = "an integer can be atomic";
        let (builder, pointer) = (&self.raw.builder, self.get(inst.args[0]).into_pointer_value());
        let operand = |position: usize| self.get(inst.args[position]).into_int_value();
        let ordering = if ordering == Ordering::Relaxed {
            AtomicOrdering::Monotonic
        } else {
            AtomicOrdering::SequentiallyConsistent
        };
        let update = match op {
            Atomic::Load => {
                let value = builder
                    .build_load(self.shared.types.of(self.ty(inst.results[0])), pointer, "")
                    .expect(POSITIONED);
                value
                    .as_instruction_value()
                    .inspect(|load| load.set_atomic_ordering(ordering).expect(ATOMIC));
                return vec![value];
            }
            Atomic::Store => {
                builder
                    .build_store(pointer, operand(1))
                    .expect(POSITIONED)
                    .set_atomic_ordering(ordering)
                    .expect(ATOMIC);
                return Vec::new();
            }
            Atomic::CompareExchange => {
                let outcome = builder
                    .build_cmpxchg(pointer, operand(1), operand(2), ordering, ordering)
                    .expect(ATOMIC);
                return vec![
                    builder.build_extract_value(outcome, 0, "").expect("it gives the old value"),
                ];
            }
            Atomic::Swap => AtomicRMWBinOp::Xchg,
            Atomic::Add => AtomicRMWBinOp::Add,
            Atomic::Sub => AtomicRMWBinOp::Sub,
            Atomic::And => AtomicRMWBinOp::And,
            Atomic::Nand => AtomicRMWBinOp::Nand,
            Atomic::Or => AtomicRMWBinOp::Or,
            Atomic::Xor => AtomicRMWBinOp::Xor,
            Atomic::UMin => AtomicRMWBinOp::UMin,
            Atomic::UMax => AtomicRMWBinOp::UMax,
            Atomic::SMin => AtomicRMWBinOp::Min,
            Atomic::SMax => AtomicRMWBinOp::Max,
        };
        vec![builder.build_atomicrmw(update, pointer, operand(1), ordering).expect(ATOMIC).into()]
    }

    fn addresses(&self, base: Value, indices: Value, scale: u8) -> Val<'c> {
        self.address(base, self.get(indices), self.ty(indices).scalar, scale)
    }

    /// `index` is one lane's, or all of them. LLVM knows that nothing lies at an offset from null.
    pub(super) fn address(
        &self,
        base: Value,
        index: Val<'c>,
        scalar: Scalar,
        scale: u8,
    ) -> Val<'c> {
        if scalar != Scalar::Ptr {
            return self.raw.offset(self.get(base), index, scale.into());
        }
        let usize = self.shared.types.of(self.shared.unit.module.usize.into());
        self.raw.offset(index, self.raw.cast(Opcode::LLVMPtrToInt, self.get(base), usize), 1)
    }

    pub(super) fn store_under(&self, name: &str, pointer: Val<'c>, vector: Val<'c>, mask: Val<'c>) {
        let wide = self.register_of_eight_bytes(pointer, vector, mask);
        let (vector, mask) = wide.unwrap_or((vector, mask));
        let args = [vector, pointer, self.raw.int32(1), mask];
        self.raw.intrinsic(name, &[vector.get_type(), pointer.get_type()], &args, None);
    }
}
