//! The modules that come with spmd, as another crate's kernels use them.

mod random;
mod vector;

use spmd::{Target, with_target};

fn on_each_target(mut test: impl FnMut()) {
    Target::available().iter().for_each(|&target| with_target(target, &mut test));
}
