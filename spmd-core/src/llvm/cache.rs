//! Prefetches, and stores that go past the caches.

use inkwell::IntPredicate;

use super::Emitter;
use super::raw::{Opcode, POSITIONED, Val};
use crate::ir::Value;
use crate::isa::Dialect;

/// The least size and alignment of a streaming store of a vector.
const LEAST_BYTES: u32 = 16;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn prefetch(&self, pointer: Value) {
        const READ: u64 = 0;
        const INTO_EVERY_LEVEL: u64 = 3;
        const DATA: u64 = 1;
        let pointer = self.get(pointer);
        let settings = [READ, INTO_EVERY_LEVEL, DATA].map(|setting| self.raw.int32(setting));
        self.raw.intrinsic(
            "prefetch",
            &[pointer.get_type()],
            &[&[pointer], &settings[..]].concat(),
            None,
        );
    }

    /// Streams whole registers if the address allows, or else 16 bytes at a time, which is how
    /// allocators align. At any other address it is a plain store.
    pub(super) fn stream(&self, pointer: Value, vector: Value) {
        // Other CPUs find out for themselves that whole lines are being written.
        if self.isa().dialect() != Dialect::X86 {
            return self.raw.store(self.get(pointer), self.get(vector));
        }
        let (raw, ty, usize) = (&self.raw, self.ty(vector), self.shared.unit.module.usize);
        let bytes = ty.scalar.bytes(usize) * u32::from(ty.lanes.expect("it is a vector"));
        let widest = bytes.min(self.shared.unit.isa.vector_bits / 8);
        let (pointer, vector, done) = (self.get(pointer), self.get(vector), self.new_block());
        let address = raw.cast(Opcode::LLVMPtrToInt, pointer, self.shared.types.of(usize.into()));
        let alignments = [
            (widest > LEAST_BYTES).then_some(widest),
            (widest >= LEAST_BYTES).then_some(LEAST_BYTES),
        ];
        for alignment in alignments.into_iter().flatten() {
            let excess =
                raw.binary(Opcode::LLVMAnd, address, self.constant(usize, (alignment - 1).into()));
            let ([aligned, unaligned], _) =
                self.fork(raw.compare_ints(IntPredicate::EQ, excess, self.constant(usize, 0)));
            raw.builder.position_at_end(aligned);
            self.stream_pieces(pointer, vector, bytes, alignment);
            raw.builder.build_unconditional_branch(done).expect(POSITIONED);
            raw.builder.position_at_end(unaligned);
        }
        raw.store(pointer, vector);
        raw.builder.build_unconditional_branch(done).expect(POSITIONED);
        raw.builder.position_at_end(done);
    }

    fn stream_pieces(&self, pointer: Val<'c>, vector: Val<'c>, bytes: u32, piece_bytes: u32) {
        let (raw, context) = (&self.raw, self.raw.context);
        let piece_lanes = vector.into_vector_value().get_type().get_size() * piece_bytes / bytes;
        for piece in 0..bytes / piece_bytes {
            let lanes = raw.shuffle(vector, vector, piece * piece_lanes..(piece + 1) * piece_lanes);
            let place =
                raw.offset(pointer, raw.int32(piece.into()), piece_bytes).into_pointer_value();
            let store = raw.builder.build_store(place, lanes).expect(POSITIONED);
            store.set_alignment(piece_bytes).expect("it is a store");
            let (on, kind) =
                (context.metadata_node(&[raw.int32(1).into()]), context.get_kind_id("nontemporal"));
            store.set_metadata(on, kind).expect("it is a node");
        }
    }

    /// Streaming stores are not ordered like others. So this goes wherever the function could let
    /// another thread know that they are done.
    pub(super) fn finish_streaming(&self) {
        if self.streams && self.isa().dialect() == Dialect::X86 {
            self.raw.intrinsic("x86.sse.sfence", &[], &[], None);
        }
    }
}
