//! What the front end concludes about a unit, as data that can leave its thread.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::ast::{ItemKind, Name};
use crate::front::error::Errors;
use crate::front::infer::{Receiver, Typed};
use crate::front::primitive::Primitive;
use crate::front::program::{DefId, Program};
use crate::front::session::Session;
use crate::front::types::{Head, Ty};
use crate::source::Span;

/// rustc is slow to compare longer constants, and their expressions are checked all the same.
const MAX_COMPARED_BYTES: usize = 1 << 12;

#[derive(Default)]
pub struct Facts {
    /// The functions and constants that were checked without errors, by the spans of their names.
    pub checked: FxHashSet<Span>,
    pub primitives: FxHashMap<Span, Primitive>,
    pub skipped_receivers: FxHashMap<Span, Vec<Receiver>>,
    /// The imports that we took for the library's, as written and by their paths there.
    pub assumptions: Vec<(Name, String)>,
    /// The imports that we took for variants, each with the path to its enum.
    pub variants: Vec<(Name, Name)>,
    pub types: FxHashMap<Name, TypeFacts>,
    /// The bytes of each constant that is a number or an array of them.
    pub constants: FxHashMap<Name, Vec<u8>>,
    pub errors: Errors,
}

#[derive(Default)]
pub struct TypeFacts {
    pub is_describable: bool,
    pub discriminants: Vec<i128>,
    /// The members that it has only through traits, as far as we can see.
    pub trait_members: Vec<Name>,
}

impl Facts {
    /// About the first source.
    pub fn gather(session: &Session<'_>) -> Facts {
        let (mut facts, unit) = (Facts::default(), Program::unit(0));
        let own = || session.program.defs.iter_enumerated().filter(|(_, def)| def.unit == unit);
        for (id, def) in own() {
            match &def.item.kind {
                ItemKind::Function(crate::front::ast::Function { body: Some(_), .. })
                | ItemKind::Const(_, Some(_)) => facts.body(session, id),
                ItemKind::Adt(_) => {
                    let discriminants = session.discriminants(id).unwrap_or_default();
                    let of_type = TypeFacts {
                        is_describable: session.is_describable(id),
                        discriminants,
                        trait_members: Vec::new(),
                    };
                    facts.types.insert(def.item.name.clone(), of_type);
                }
                _ => {}
            }
        }
        own().for_each(|(id, _)| facts.note_trait_members(session, id));
        let assumptions = session.assumptions.borrow();
        let assumptions = assumptions.iter().filter(|(from, ..)| *from == unit);
        facts
            .assumptions
            .extend(assumptions.map(|(_, written, path)| (written.clone(), path.clone())));
        facts.assumptions.sort();
        facts.assumptions.dedup();
        facts
    }

    fn body(&mut self, session: &Session<'_>, id: DefId) {
        let (def, args) = (&session.program.defs[id], session.identity(id));
        let typed = match session.check_item(id, &args) {
            Ok(typed) => typed,
            Err(errors) => return self.errors.add(errors),
        };
        self.checked.insert(def.item.span);
        self.note_types(&typed);
        if matches!(def.item.kind, ItemKind::Const(..))
            && def.parent.is_none()
            && let Ok(constant) = session.item_constant(&Ty::leaf(Head::Item(id)), def.item.span)
            && is_comparable(&typed.result, &constant.table.bytes)
        {
            self.constants.insert(def.item.name.clone(), constant.table.bytes.clone());
        }
    }

    fn note_types(&mut self, typed: &Typed<'_>) {
        self.primitives
            .extend(typed.types.iter().filter_map(|(span, ty)| Some((*span, ty.primitive()?))));
        // An assertion around such a literal would hide the cast from it.
        typed.cast_literals.iter().for_each(|span| _ = self.primitives.remove(span));
        self.skipped_receivers.extend(typed.skipped_receivers.clone());
        self.assumptions.extend(typed.guesses.iter().cloned());
        self.variants.extend(typed.variants.iter().cloned());
    }

    fn note_trait_members(&mut self, session: &Session<'_>, id: DefId) {
        let program = &session.program;
        let ItemKind::Impl { of_trait: Some(_), .. } = program.item(id).kind else { return };
        let Ok(header) = session.header(id) else { return };
        let (Head::Trait(of_trait), subject @ Head::Adt(adt)) = (header.head, header.args[0].head)
        else {
            return;
        };
        let Some(of_type) = self
            .types
            .get_mut(&program.item(adt).name)
            .filter(|_| program.defs[adt].unit == program.defs[id].unit)
        else {
            return;
        };
        let is_inherent = |member: &DefId| {
            program.defs[*member]
                .parent
                .is_some_and(|parent| session.header(parent).is_ok_and(|ty| ty.head == subject))
        };
        for member in program
            .item(of_trait)
            .members()
            .iter()
            .filter(|member| !matches!(member.kind, ItemKind::Alias(..)))
        {
            if !program.associated(&member.name).iter().any(is_inherent)
                && !of_type.trait_members.contains(&member.name)
            {
                of_type.trait_members.push(member.name.clone());
            }
        }
    }
}

/// Whether rustc has to give a constant these very bytes. It may give a NaN others.
fn is_comparable(ty: &Ty, bytes: &[u8]) -> bool {
    match ty.head {
        _ if bytes.len() > MAX_COMPARED_BYTES => false,
        Head::Array => is_comparable(&ty.args[0], bytes),
        Head::Primitive(Primitive::F32) => {
            !bytes.as_chunks().0.iter().any(|&bits| f32::from_le_bytes(bits).is_nan())
        }
        Head::Primitive(Primitive::F64) => {
            !bytes.as_chunks().0.iter().any(|&bits| f64::from_le_bytes(bits).is_nan())
        }
        head => matches!(head, Head::Primitive(_)),
    }
}
