//! Predicts where rustc puts the fields of a struct or a tuple.

use std::cmp::Reverse;
use std::rc::Rc;

use super::ast::Repr;
use super::layout::Layout;
use super::niche::Niche;

pub struct Placement {
    /// In the order of declaration.
    pub offsets: Vec<u64>,
    pub size: u64,
    pub align: u64,
    pub niche: Option<Niche>,
}

/// Which end rustc moves the best niche to.
#[derive(Clone, Copy, PartialEq)]
enum Bias {
    Start,
    End,
}

pub fn place_fields(fields: &[Rc<Layout>], repr: Repr, is_tuple: bool) -> Placement {
    // A tuple's last field stays last.
    let movable = if repr.c { 0 } else { fields.len().saturating_sub(is_tuple.into()) };
    let place = |bias| place_in_order(fields, &order(fields, movable, repr, bias), repr, bias);
    let first = place(Bias::Start);
    let Some(niche) = first.niche.filter(|_| !is_tuple) else { return first };
    let (before, after) = (niche.offset, first.size - niche.offset - niche.size);
    let second = place(Bias::End);
    let is_better = second.niche.is_some_and(|other| other.offset > before && other.offset > after);
    if before > 0 && after > 0 && is_better { second } else { first }
}

fn spare(field: &Layout) -> u64 {
    field.niche.map_or(0, Niche::spare)
}

/// Fields go by falling alignment, where one whose size is a multiple of a larger alignment counts
/// as having that.
fn order(fields: &[Rc<Layout>], movable: usize, repr: Repr, bias: Bias) -> Vec<usize> {
    let most_aligned = fields[..movable].iter().map(|field| field.align).max().unwrap_or(1);
    let most_spare = fields[..movable].iter().map(|field| spare(field)).max().unwrap_or(0);
    let group = |field: &Layout| {
        let by_size = field.align.max(field.size).isolate_lowest_one();
        match (repr.packed, bias) {
            (Some(packed), _) => field.align.min(packed),
            _ if most_spare == 0 => by_size,
            (_, Bias::Start) => most_aligned.min(by_size),
            (_, Bias::End) if spare(field) == most_spare => field.align,
            (_, Bias::End) => by_size,
        }
    };
    let mut order: Vec<_> = (0..fields.len()).collect();
    order[..movable].sort_by_key(|&at| {
        let field = &*fields[at];
        let by_niche = match bias {
            Bias::Start => (!spare(field), field.niche.map_or(0, |niche| niche.offset)),
            Bias::End => (
                spare(field),
                field.niche.map_or(0, |niche| !(field.size - niche.size - niche.offset)),
            ),
        };
        (Reverse(group(field)), by_niche)
    });
    order
}

fn place_in_order(fields: &[Rc<Layout>], order: &[usize], repr: Repr, bias: Bias) -> Placement {
    let mut placement = Placement {
        offsets: vec![0; fields.len()],
        size: 0,
        align: repr.align.unwrap_or(1),
        niche: None,
    };
    for &at in order {
        let field = &fields[at];
        let align = field.align.min(repr.packed.unwrap_or(u64::MAX));
        let offset = placement.size.next_multiple_of(align);
        (placement.offsets[at], placement.size, placement.align) =
            (offset, offset + field.size, placement.align.max(align));
        let best = placement.niche.map_or(0, Niche::spare);
        let better = field
            .niche
            .filter(|niche| niche.spare() > best || niche.spare() == best && bias == Bias::End);
        placement.niche = better.map(|niche| niche.moved_by(offset)).or(placement.niche);
    }
    placement.size = placement.size.next_multiple_of(placement.align);
    placement
}
