//! The slow path of an operation, in as little code as it takes.

use crate::ir::{Builder, Cast, Op, Scalar, Type, Value, Variability};

/// A vector in memory, from where single lanes are cheap to get.
#[derive(Clone, Copy)]
pub struct Spill {
    memory: Value,
    pub ty: Type,
    usize: Scalar,
}

impl Spill {
    pub fn new(b: &mut Builder, ty: Type, usize: Scalar) -> Spill {
        let local =
            Op::Local { size: Spill::bytes(ty, usize), align: 16, declared: Variability::Shared };
        Spill { memory: b.value(local, &[], Scalar::Ptr), ty, usize }
    }

    pub fn of(b: &mut Builder, vector: Value, usize: Scalar) -> Spill {
        let spill = Spill::new(b, b.ty(vector), usize);
        b.effect(Op::Store, &[spill.memory, vector]);
        spill
    }

    pub fn bytes(ty: Type, usize: Scalar) -> u64 {
        u64::from(ty.scalar.bytes(usize)) * u64::from(ty.lanes.expect("it is a vector"))
    }

    /// A vector of the same type at another address.
    pub fn at(self, memory: Value) -> Spill {
        Spill { memory, ..self }
    }

    pub fn lanes(self) -> u16 {
        self.ty.lanes.expect("it is a vector")
    }

    /// The address of a lane.
    pub fn lane(self, b: &mut Builder, lane: Value) -> Value {
        let lane = b.resize(Cast::ZeroExtend, lane, self.usize);
        b.offset(self.memory, lane, self.ty.scalar.bytes(self.usize).into())
    }

    pub fn read_lane(self, b: &mut Builder, lane: Value) -> Value {
        let pointer = self.lane(b, lane);
        b.value(Op::Load, &[pointer], self.ty.scalar)
    }

    pub fn read(self, b: &mut Builder) -> Value {
        b.value(Op::Load, &[self.memory], self.ty)
    }
}

/// Applies `each` to one lane of the vectors at a time, in a loop over copies on the stack.
pub fn lane_by_lane(
    b: &mut Builder,
    vectors: &[Value],
    to: Scalar,
    usize: Scalar,
    each: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let inputs: Vec<Spill> = vectors.iter().map(|&vector| Spill::of(b, vector, usize)).collect();
    let output = Spill::new(b, inputs[0].ty.with(to), usize);
    let all = b.constant(Scalar::I64, u64::MAX >> (64 - output.lanes()));
    b.for_each_bit(all, |b, lane| {
        let values: Vec<Value> = inputs.iter().map(|input| input.read_lane(b, lane)).collect();
        let (result, pointer) = (each(b, &values), output.lane(b, lane));
        b.effect(Op::Store, &[pointer, result]);
    });
    output.read(b)
}
