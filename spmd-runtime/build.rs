//! Sets `cfg(has_std)`. Turning the default features off is not enough to lose the standard
//! library, since that is also how a crate does without rayon.

fn main() {
    let is_on = |feature| std::env::var_os(format!("CARGO_FEATURE_{feature}")).is_some();
    println!("cargo::rustc-check-cfg=cfg(has_std)");
    println!("cargo::rerun-if-changed=build.rs");
    if is_on("STD") || !is_on("LIBM") {
        println!("cargo::rustc-cfg=has_std");
    }
}
