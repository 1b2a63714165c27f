//! Moves a load of a field up to a load of its neighbour in the same element, out of conditions.
//!
//! The element is in bounds if any of it is. A uniform load then needs no test for an active lane,
//! and a varying one can be merged with its neighbour.

use rustc_hash::FxHashMap;

use crate::analysis::Defs;
use crate::ir::{Block, Builder, Inst, Module, Op, Scalar, Type, Value};

/// Fields are neighbours within each stretch of this many bytes, which one lane can load at once.
const NEIGHBOURHOOD: i64 = 16;

pub fn group_loads(module: &mut Module) {
    let (read_only, usize) = (&module.read_only(), module.usize);
    let function = &mut module.functions[module.entry];
    let defs = Defs::new(function);
    let mut finder = Finder {
        defs: &defs,
        read_only,
        usize,
        first: FxHashMap::default(),
        moves: FxHashMap::default(),
    };
    finder.block(&function.body);
    let moves = finder.moves;
    function.rewrite(|b, inst| {
        let followers = inst.results.first().and_then(|result| moves.get(result));
        b.push(inst);
        // Value numbering then replaces the loads that these anticipate.
        followers.into_iter().flatten().for_each(|field| field.load(b, usize));
    });
}

/// A constant number of bytes into an element of an array.
#[derive(Clone, Copy)]
struct Field {
    element: Value,
    offset: i64,
    ty: Type,
}

impl Field {
    fn load(&self, b: &mut Builder, usize: Scalar) {
        let pointer = b.offset_const(self.element, self.offset, usize);
        b.value(Op::Load, &[pointer], self.ty);
    }
}

struct Finder<'a> {
    defs: &'a Defs<'a>,
    read_only: &'a [Value],
    usize: Scalar,
    /// By element and neighbourhood, the first load in the blocks around the current point.
    first: FxHashMap<(Value, i64), Value>,
    /// By the result of a load, the fields to load along with it.
    moves: FxHashMap<Value, Vec<Field>>,
}

impl Finder<'_> {
    fn block(&mut self, block: &Block) {
        let mut own = Vec::new();
        for inst in &block.insts {
            inst.blocks
                .iter()
                .filter(|_| !inst.op.is_lane_aware())
                .for_each(|inner| self.block(inner));
            let Some(field) = self.field(inst) else { continue };
            let key = (field.element, field.offset / NEIGHBOURHOOD);
            match self.first.get(&key) {
                Some(&first) => self.moves.entry(first).or_default().push(field),
                None => {
                    self.first.insert(key, inst.results[0]);
                    own.push(key);
                }
            }
        }
        own.iter().for_each(|key| _ = self.first.remove(key));
    }

    fn field(&self, load: &Inst) -> Option<Field> {
        let (base, offsets) =
            self.defs.offsets(*load.args.first().filter(|_| load.op == Op::Load)?);
        let (element, offset) = match offsets.as_slice() {
            [.., element, field] if self.defs.constant(field.index).is_some() => {
                (element, self.defs.signed_constant(field.index)?)
            }
            [.., element] => (element, 0),
            [] => return None,
        };
        let ty = self.defs.function.names.values[load.results[0]];
        let is_inside =
            offset >= 0 && offset + i64::from(ty.scalar.bytes(self.usize)) <= element.stride;
        (is_inside && self.read_only.contains(&base)).then_some(Field {
            element: element.result,
            offset,
            ty,
        })
    }
}
