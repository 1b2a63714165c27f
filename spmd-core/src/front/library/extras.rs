//! The parts of the library that are read only for code that has one of their names.
//!
//! A part uses nothing of another's, and has no `pub` item, since paths lead only into the base.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::cache::{Cache, stored};
use crate::front::ast::Unit;

pub(super) struct Part {
    pub sources: &'static [&'static str],
    /// No code can reach the part without one of these, as a method or in a path.
    names: &'static str,
}

const TRANSCENDENTAL: Part = Part {
    sources: &[
        include_str!("source/math/constants.rs"),
        include_str!("source/math/exponential.rs"),
        include_str!("source/math/logarithm.rs"),
        include_str!("source/math/power.rs"),
        include_str!("source/math/circular.rs"),
        include_str!("source/math/inverse_circular.rs"),
        include_str!("source/math/hyperbolic.rs"),
        include_str!("source/math/error_function.rs"),
    ],
    names: "sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh asinh acosh atanh \
        exp exp2 exp_m1 ln ln_1p log log2 log10 powf cbrt hypot erf erfc",
};

const RARE: Part = Part {
    sources: &[
        include_str!("source/rare/numbers.rs"),
        include_str!("source/rare/options.rs"),
        include_str!("source/rare/slices.rs"),
        include_str!("source/rare/backwards.rs"),
    ],
    names: "min_value max_value strict_add strict_sub strict_mul strict_pow strict_neg strict_shl \
        strict_shr strict_div strict_rem strict_div_euclid strict_rem_euclid unchecked_add \
        unchecked_sub unchecked_mul unchecked_shl unchecked_shr strict_abs strict_add_unsigned \
        strict_sub_unsigned unchecked_neg strict_add_signed strict_sub_signed \
        checked_signed_diff carrying_add borrowing_sub carrying_mul carrying_mul_add classify \
        abs_sub to_int_unchecked from_u32_unchecked is_control is_whitespace inspect \
        as_deref_mut take_if get_or_insert_default unzip transpose inspect_err expect_err \
        as_array as_mut_array first_chunk_mut last_chunk_mut split_first_chunk_mut \
        split_last_chunk split_last_chunk_mut as_rchunks as_rchunks_mut array_windows \
        split_at_mut_checked split_at_unchecked split_at_mut_unchecked swap_with_slice \
        is_sorted is_sorted_by is_sorted_by_key each_mut is_ascii eq_ignore_ascii_case \
        make_ascii_lowercase make_ascii_uppercase trim_ascii trim_ascii_start trim_ascii_end \
        next_back rfind rposition isolate_lowest_one isolate_highest_one lowest_one highest_one \
        bit_width algebraic_add algebraic_sub algebraic_mul algebraic_div algebraic_rem toggle \
        map_or_default trim_prefix trim_suffix strip_circumfix",
};

pub(super) const PARTS: [Part; 4] = [
    TRANSCENDENTAL,
    RARE,
    Part { sources: &[include_str!("source/half.rs")], names: "f16 bf16" },
    Part { sources: &[include_str!("source/wrapping.rs")], names: "Wrapping" },
];

/// A set of parts, with a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras(u8);

stored!(struct Extras(bits));

impl Extras {
    /// Adds the part that code with this name may need.
    pub fn note(&mut self, name: &str) {
        static BITS: LazyLock<FxHashMap<&str, u8>> = LazyLock::new(|| {
            let each = PARTS
                .iter()
                .zip(0..)
                .flat_map(|(part, at)| part.names.split(' ').map(move |name| (name, 1 << at)));
            each.collect()
        });
        self.0 |= BITS.get(name).unwrap_or(&0);
    }

    #[must_use]
    pub fn union(self, other: Extras) -> Extras {
        Extras(self.0 | other.0)
    }

    /// Inside a macro, this has to be on the macro's own thread.
    pub fn load(self, cache: Option<&Cache>) -> Vec<&'static Unit> {
        static UNITS: [OnceLock<Unit>; PARTS.len()] = [const { OnceLock::new() }; PARTS.len()];
        let read =
            |at: usize| super::read_or_parse(cache, &format!("extra {at}"), PARTS[at].sources).0;
        let wanted = (0..PARTS.len()).filter(|at| self.0 >> at & 1 == 1);
        wanted.map(|at| UNITS[at].get_or_init(|| read(at))).collect()
    }
}

#[test]
fn the_rare_part_lists_each_of_its_methods() {
    use std::collections::BTreeSet;

    let (unit, _) = super::parse(RARE.sources);
    let methods = unit.items.iter().flat_map(|item| item.members()).map(|member| &*member.name);
    let methods: BTreeSet<_> = methods.filter(|name| !name.starts_with("__")).collect();
    assert_eq!(methods, RARE.names.split(' ').collect());
}
