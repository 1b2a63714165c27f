//! The passes, one to a file or folder. `pipeline` lists them in order.

mod apply_ranges;
mod build_ssa;
mod carry_loads;
mod coherent;
mod dead_code;
mod dot_products;
mod expand;
mod float_extremes;
mod gang_variables;
mod gathers;
mod group_loads;
mod hoist_checks;
mod hoist_invariants;
mod hold_fields;
mod inline;
mod launch;
mod lockstep;
mod loops;
mod merge_words;
mod narrow;
mod pair_channels;
mod pair_products;
mod peel_fields;
mod prefetch;
mod refill;
mod resolve_features;
mod settle_flags;
mod simplify;
mod split_functions;
mod split_locals;
mod split_parts;
mod strip_marks;
mod tile;
mod trust_indices;
mod unroll;
mod vectorise;

pub use apply_ranges::apply_ranges;
pub use build_ssa::build_ssa;
pub use carry_loads::carry_loads;
pub use coherent::mark_coherent_branches;
pub use dead_code::remove_dead_code;
pub use dot_products::form_dot_products;
pub use expand::expand;
pub use float_extremes::simplify_extremes;
pub use gang_variables::{
    check_gang_variables, choose_statements, demote_stores, mark_gang_stores, share_uniform_arrays,
};
pub use gathers::lower_gathers;
pub use group_loads::group_loads;
pub use hoist_checks::hoist_checks;
pub use hoist_invariants::{hoist_inner_invariants, hoist_invariants};
pub use hold_fields::hold_fields;
pub use inline::{Inlining, inline, repeats_large_helper};
pub use launch::{lower_launch, outline_tasks, privatise_totals};
pub use lockstep::{form_updates, keep_in_variables, lower_to_lockstep, pinpoint_stops};
pub use loops::{
    close_inductions, join_repeats, lower_counted_loops, nest_dimensions, serialise_nested,
};
pub use merge_words::merge_words;
pub use narrow::narrow;
pub use pair_channels::pair_channels;
pub use pair_products::pair_products;
pub use peel_fields::peel_fields;
pub use prefetch::prefetch_streams;
pub use refill::refill;
pub use resolve_features::resolve_features;
pub use settle_flags::settle_flag;
pub use simplify::simplify;
pub use split_functions::split_functions;
pub use split_locals::split_locals;
pub use split_parts::split_parts;
pub use strip_marks::{strip_notes, strip_variability};
pub use tile::tile;
pub use trust_indices::{select_promises, trust_indices};
pub use unroll::unroll;
pub use vectorise::vectorise;
