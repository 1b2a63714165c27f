//! The slow path of an operation, in as little code as it takes.

use crate::ir::{Binary, Builder, Compare, Edge, Op, Scalar, Value, Variability};

/// Applies `each` to one lane of the vectors at a time, in a loop over copies on the stack.
pub fn lane_by_lane(
    b: &mut Builder,
    vectors: &[Value],
    to: Scalar,
    each: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    // Only targets with 64-bit pointers have vector code.
    const INDEX: Scalar = Scalar::I64;
    let lanes = b.ty(vectors[0]).lanes.expect("it is a vector");
    let allocate = |b: &mut Builder, scalar: Scalar| {
        let size = u64::from(scalar.bytes(INDEX)) * u64::from(lanes);
        b.value(Op::Local { size, align: 16, declared: Variability::Shared }, &[], Scalar::Ptr)
    };
    let mut inputs = Vec::new();
    for &vector in vectors {
        let (scalar, memory) = (b.ty(vector).scalar, allocate(b, b.ty(vector).scalar));
        b.effect(Op::Store, &[memory, vector]);
        inputs.push((memory, scalar));
    }
    let (output, first) = (allocate(b, to), b.constant(INDEX, 0));

    let (label, lane) = (b.names.label(), b.names.value(INDEX.into()));
    b.open();
    let place = |b: &mut Builder, memory, scalar: Scalar| {
        b.offset(memory, lane, scalar.bytes(INDEX).into())
    };
    let read = |&(memory, scalar): &(Value, Scalar)| {
        let pointer = place(b, memory, scalar);
        b.value(Op::Load, &[pointer], scalar)
    };
    let values: Vec<Value> = inputs.iter().map(read).collect();
    let (result, pointer) = (each(b, &values), place(b, output, to));
    b.effect(Op::Store, &[pointer, result]);
    let next = b.binary_const(Binary::Add, lane, 1);
    let has_more = b.compare_const(Compare::ULt, next, lanes.into());
    b.jump_unless(has_more, Edge::Leave(label), Vec::new());
    let body = b.close(vec![lane], Some(Edge::Repeat(label)), vec![next]);
    b.region(Op::Loop(label), vec![first], vec![body], &[]);
    b.value(Op::Load, &[output], to.vector(lanes))
}
