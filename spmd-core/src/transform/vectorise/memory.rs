//! Chooses each memory operation from the shape of its address: scalar, contiguous, reversed,
//! strided or packed, and only then a gather or a scatter.

use super::Vectoriser;
use super::control::Status;
use super::groups::Grouped;
use super::indexed::Indexed;
use super::lanes::{Lanes, Line, Pace};
use super::strided::Gaps;
use crate::ir::{Binary, Cast, Compare, Inst, Op, Scalar, Unary, Value};

/// How the lanes of an access lie in memory.
#[derive(Clone, Copy)]
enum Layout {
    /// The pointer is that of the first lane.
    Forward(Value),
    Backward(Value),
    /// With this many elements from one lane to the next.
    Strided(Value, u16),
    Packed(Value),
    /// With this many lanes on each element.
    Repeated(Value, u16),
    Scattered,
}

/// Vector memory operations work on bytes in place of `bool`s.
fn in_memory(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::I8 } else { scalar }
}

impl Vectoriser<'_> {
    pub(super) fn load(&mut self, inst: &Inst) -> Lanes {
        let (pointer, scalar) = (inst.args[0], self.defs.scalar(inst.results[0]));
        let element = in_memory(scalar);
        let uniform = self.lanes(pointer).uniform();
        let mut value = match uniform {
            Some(pointer) => {
                self.require_live_lane();
                self.b.value(Op::Load, &[pointer], element)
            }
            None => self.look_up(pointer, element).unwrap_or_else(|| {
                // A gather's spare index is only in bounds if some lane's is.
                if !matches!(self.lanes(pointer), Lanes::Linear { stride, .. } if stride.unsigned_abs() == u64::from(element.bytes(self.usize))) {
                    self.require_live_lane();
                }
                self.by_layout(pointer, element, false, |this, layout| vec![this.load_lanes(inst, layout, element)])[0]
            }),
        };
        self.note_load(pointer, element);
        if scalar == Scalar::Bool {
            value = self.b.compare_const(Compare::Ne, value, 0);
        }
        if uniform.is_some() { Lanes::Uniform(value) } else { Lanes::Varying(value, None) }
    }

    pub(super) fn store(&mut self, inst: &Inst) {
        let (pointer, lanes) = (inst.args[0], self.lanes(inst.args[1]));
        let element = in_memory(self.defs.scalar(inst.args[1]));
        if let Some(pointer) = self.lanes(pointer).uniform() {
            self.require_live_lane();
            let last = self.last_lane();
            let value = self.extract(lanes, last);
            let value = self.as_element(value);
            return self.b.effect(Op::Store, &[pointer, value]);
        }
        if let (Some(grouped), Lanes::Linear { base, stride }) =
            (self.groups.stores.get(&[pointer, inst.args[1]]), self.lanes(pointer))
        {
            let Grouped::Last(mut members) = grouped.clone() else { return };
            for (_, value) in &mut members {
                let vector = self.vector(*value);
                *value = self.as_element(vector);
            }
            return self.blend_where_possible(pointer, &members, |this| {
                this.store_group(base, stride, element, &members)
            });
        }
        let vector = self.spread(lanes);
        let vector = self.as_element(vector);
        self.blend_where_possible(pointer, &[(0, vector)], |this| {
            this.by_layout(pointer, element, true, |this, layout| {
                this.store_lanes(pointer, layout, vector);
                Vec::new()
            });
        });
    }

    fn store_group(&mut self, base: Value, bytes: i64, element: Scalar, members: &[(i64, Value)]) {
        let size = element.bytes(self.usize);
        let stride = bytes / i64::from(size);
        if self.can_stride(element, stride, members.len() as i64 == stride) {
            return self.store_strided(base, stride as u16, members, Gaps::Masked);
        }
        let (lane, mask) = (self.lane_index(Scalar::I32), self.mask());
        let indices = self.b.binary_const(Binary::Mul, lane, stride.cast_unsigned());
        for &(distance, vector) in members {
            let first = self.step(base, distance, element);
            self.b.effect(Op::Scatter { scale: size as u8 }, &[first, indices, vector, mask]);
        }
    }

    pub(super) fn update(&mut self, inst: &Inst, op: Binary) {
        let (pointer, lanes) = (inst.args[0], self.lanes(inst.args[1]));
        let apply = |this: &mut Self, pointer: Value, value: Value| {
            let value = this.as_element(value);
            let old = this.b.value(Op::Load, &[pointer], this.b.ty(value));
            let new = this.b.binary(op, old, value);
            this.b.effect(Op::Store, &[pointer, new]);
        };
        if let Some(pointer) = self.lanes(pointer).uniform() {
            self.require_live_lane();
            let total =
                lanes.uniform().filter(|_| !self.in_gang).unwrap_or_else(|| self.reduce(op, lanes));
            return apply(self, pointer, total);
        }
        self.for_each_address(pointer, lanes, apply);
    }

    pub(super) fn for_each_address(
        &mut self,
        pointer: Value,
        lanes: Lanes,
        mut body: impl FnMut(&mut Self, Value, Value),
    ) {
        if let Some((base, stride, source, narrow)) = self.listed_address(pointer) {
            return self.for_each_lane(&[source, lanes], |this, values| {
                let index = this.b.value(Op::Load, &values[..1], narrow);
                let index = this.b.resize(Cast::ZeroExtend, index, this.usize);
                let pointer = this.b.offset(base, index, stride);
                body(this, pointer, values[1]);
            });
        }
        let Indexed { base, indices, scale, .. } = self.indexed(pointer);
        self.for_each_lane(&[Lanes::Varying(indices, None), lanes], |this, values| {
            let pointer = this.b.indexed(base, values[0], scale, this.usize);
            body(this, pointer, values[1]);
        });
    }

    /// If an address is `base + stride * list[i]` for a read-only list, each lane can read its index
    /// from there. Gives the base, the stride, where the indices are, and their type.
    fn listed_address(&self, pointer: Value) -> Option<(Value, i64, Lanes, Scalar)> {
        let (Op::Offset { stride }, &[base, index]) = self.defs.expression(pointer)? else {
            return None;
        };
        let loaded = match self.defs.expression(index)? {
            (Op::Cast(Cast::ZeroExtend), &[narrow]) => narrow,
            _ => index,
        };
        let (Op::Load, &[source]) = self.defs.expression(loaded)? else { return None };
        let (lanes, scalar) = (self.lanes(source), self.defs.scalar(loaded));
        let is_list = matches!(lanes, Lanes::Linear { .. })
            && self.read_only.contains(&self.defs.offsets(source).0);
        (is_list && scalar.is_int()).then_some((self.lanes(base).uniform()?, stride, lanes, scalar))
    }

    fn as_element(&mut self, value: Value) -> Value {
        if self.b.ty(value).scalar == Scalar::Bool {
            self.b.cast(Cast::ZeroExtend, value, Scalar::I8)
        } else {
            value
        }
    }

    pub(super) fn last_lane(&mut self) -> Value {
        let mask = self.mask();
        let bits = self.b.mask_bits(mask);
        let zeros = self.b.unary(Unary::LeadingZeros, bits);
        let lane = self.b.binary_const(Binary::Xor, zeros, 63);
        self.b.cast(Cast::Truncate, lane, Scalar::I32)
    }

    /// Makes an access in the best layout, and also as a scattered one if that layout is only likely.
    fn by_layout(
        &mut self,
        pointer: Value,
        element: Scalar,
        stores: bool,
        mut access: impl FnMut(&mut Self, Layout) -> Vec<Value>,
    ) -> Vec<Value> {
        let Some(Line { base, stride, mut guard, pace }) = self.lanes(pointer).line() else {
            return access(self, Layout::Scattered);
        };
        let size = i64::from(element.bytes(self.usize));
        let layout = match (pace, stride / size) {
            _ if stride % size != 0 => Layout::Scattered,
            (Pace::Each, 1) => Layout::Forward(base),
            (Pace::Each, -1) => Layout::Backward(base),
            (Pace::Each, step) if self.can_stride(element, step, !stores) => {
                Layout::Strided(base, step as u16)
            }
            (Pace::Runs(run), 1) if !stores => Layout::Repeated(base, run),
            (Pace::Packed(counted), 1) if stores => {
                let is_same = self.is_mask(counted);
                guard = self.both(guard, Some(is_same));
                Layout::Packed(base)
            }
            _ => Layout::Scattered,
        };
        match guard.filter(|_| !matches!(layout, Layout::Scattered)) {
            Some(guard) => self.hedge(guard, |this, holds| {
                access(this, if holds { layout } else { Layout::Scattered })
            }),
            None => access(self, layout),
        }
    }

    fn reversed(&mut self, vector: Value) -> Value {
        self.b.shuffle(&[vector], (0..self.gang.lanes).rev())
    }

    /// The pointer that is some elements further.
    pub(super) fn step(&mut self, pointer: Value, elements: i64, element: Scalar) -> Value {
        self.b.offset_const(pointer, elements * i64::from(element.bytes(self.usize)), self.usize)
    }

    pub(super) fn is_contiguous(&self, pointer: Value, element: Scalar) -> bool {
        let size = i64::from(element.bytes(self.usize));
        matches!(self.lanes(pointer), Lanes::Linear { stride, .. } if stride == size)
    }

    /// Whether every lane has a place of its own at `pointer`, which it may touch though it is off.
    pub(super) fn is_interleaved(&self, pointer: Value, element: Scalar) -> bool {
        self.is_contiguous(pointer, element)
            && self.interleaved.contains(&self.defs.offsets(pointer).0)
    }

    fn load_lanes(&mut self, load: &Inst, layout: Layout, element: Scalar) -> Value {
        let (pointer, width, mask) = (load.args[0], self.gang.lanes, self.mask());
        let ty = element.vector(width);
        let forward = |this: &mut Self, start: Value, mask: Value| {
            if this.status == Status::AllOn || this.is_interleaved(pointer, element) {
                this.require_live_lane();
                this.b.value(Op::Load, &[start], ty)
            } else {
                this.b.value(Op::MaskedLoad, &[start, mask], ty)
            }
        };
        match layout {
            Layout::Forward(first) => forward(self, first, mask),
            Layout::Backward(first) => {
                let (start, mask) =
                    (self.step(first, 1 - i64::from(width), element), self.reversed(mask));
                let vector = forward(self, start, mask);
                self.reversed(vector)
            }
            Layout::Strided(first, stride) => {
                self.load_strided(load.results[0], first, stride, element)
            }
            Layout::Repeated(first, run) => self.load_repeated(first, run, element),
            Layout::Packed(_) | Layout::Scattered => self.gather(pointer, element),
        }
    }

    fn store_lanes(&mut self, pointer: Value, layout: Layout, vector: Value) {
        let (element, mask) = (self.b.ty(vector).scalar, self.mask());
        let whole = if self.streamed.contains(&pointer) { Op::StreamStore } else { Op::Store };
        let forward = |this: &mut Self, start: Value, vector: Value, mask: Value| {
            if this.status == Status::AllOn {
                this.b.effect(whole, &[start, vector]);
            } else if this.always_blends(pointer, element) {
                this.require_live_lane();
                this.store_blended(start, vector, mask);
            } else {
                this.b.effect(Op::MaskedStore, &[start, vector, mask]);
            }
        };
        match layout {
            Layout::Forward(first) => forward(self, first, vector, mask),
            Layout::Backward(first) => {
                let start = self.step(first, 1 - i64::from(self.gang.lanes), element);
                let (vector, mask) = (self.reversed(vector), self.reversed(mask));
                forward(self, start, vector, mask);
            }
            Layout::Packed(start) => self.store_packed(start, vector),
            Layout::Strided(first, stride) => {
                self.store_strided(first, stride, &[(0, vector)], Gaps::Masked)
            }
            Layout::Repeated(..) | Layout::Scattered => {
                let Indexed { base, indices, scale, .. } = self.indexed(pointer);
                self.b.effect(Op::Scatter { scale }, &[base, indices, vector, mask]);
            }
        }
    }
}
