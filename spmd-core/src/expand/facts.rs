//! What the front end concludes about a unit, as data that can leave its thread.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::ast::{ItemKind, Name};
use crate::front::error::Errors;
use crate::front::infer::{Claim, Named, Receiver, StandIn, Typed};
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
    pub unindexed: Vec<(Span, usize)>,
    /// Each once, with the first name that it is for.
    pub claims: Vec<(Span, Claim)>,
    /// The method calls whose receivers have to have the marker of a trait.
    pub marked_calls: FxHashMap<Span, DefId>,
    /// The inherent members that are not plainly `pub`, by the spans of their names.
    pub restricted: FxHashMap<Span, DefId>,
    /// Of each item that is named above.
    pub keys: FxHashMap<DefId, Key>,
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
    pub stand_ins: Option<Vec<StandIn>>,
}

/// An item, in terms that hold in every expansion.
pub struct Key {
    pub source: usize,
    pub name: Name,
    /// Among the items of its source.
    pub position: usize,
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
                        stand_ins: session.stand_ins(id),
                    };
                    facts.types.insert(def.item.name.clone(), of_type);
                }
                _ => {}
            }
        }
        for (id, def) in own().filter(|(_, def)| def.item.is_restricted && def.parent.is_some()) {
            facts.restricted.insert(def.item.span, id);
            facts.note_key(&session.program, id);
        }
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
        typed
            .claims
            .iter()
            .for_each(|(span, claim)| self.note_claim(&session.program, *span, claim));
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
        self.unindexed.extend(&typed.unindexed);
        self.assumptions.extend(typed.guesses.iter().cloned());
        self.variants.extend(typed.variants.iter().cloned());
    }

    fn note_claim(&mut self, program: &Program<'_>, span: Span, claim: &Claim) {
        if let Claim::Accessible(id)
        | Claim::FieldAccessible(id, _)
        | Claim::InScopeFor(id, _)
        | Claim::InScopeOn(id, _) = claim
        {
            self.note_key(program, *id);
        }
        if let Claim::NotInherent(Named::Marked(id), _) | Claim::InScopeOn(_, Named::Marked(id)) =
            claim
        {
            self.note_key(program, *id);
        }
        if let Claim::InScopeFor(of_trait, call) = claim {
            self.marked_calls.insert(*call, *of_trait);
        } else if self.claims.iter().all(|(_, known)| known != claim) {
            self.claims.push((span, claim.clone()));
        }
    }

    fn note_key(&mut self, program: &Program<'_>, id: DefId) {
        let unit = program.defs[id].unit;
        let first = program.defs.raw.partition_point(|def| def.unit < unit);
        let name = program.item(id).name.clone();
        self.keys.insert(id, Key { source: unit.index() - 1, name, position: id.index() - first });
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
