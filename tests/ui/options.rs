#[spmd::kernel(lanes = 4)]
fn unknown_option() {}

#[spmd::kernel(width = 3)]
fn odd_width() {}

#[spmd::kernel(width = 4, width = 8)]
fn twice() {}

#[spmd::kernel(targets = "avx2, avx9")]
fn unknown_target() {}

#[spmd::kernel(float = "loose")]
fn unknown_mode() {}

#[spmd::kernel]
fn unlisted<T>(_: T) {}

#[spmd::kernel(instantiate(U = [f32]))]
fn misnamed<T>(_: T) {}

#[spmd::kernel]
fn unnamed(_: impl Copy) {}

fn main() {}
