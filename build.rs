//! Tells the compiler what a procedural macro is not told: the platform that the user builds for,
//! and a folder that the linker searches.

use std::path::Path;
use std::{env, fs};

/// Build-time settings. They pass through this script so that changing one rebuilds every kernel.
const SETTINGS: [&str; 2] = ["SPMD_BUILD_TARGETS", "SPMD_DEBUG"];

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let folder = env::var("OUT_DIR").expect("cargo gives build scripts a UTF-8 OUT_DIR");
    println!("cargo::rustc-link-search=native={folder}");
    for name in SETTINGS {
        println!("cargo::rerun-if-env-changed={name}");
    }

    let triple = variable("TARGET");
    let pointer_bits = variable("CARGO_CFG_TARGET_POINTER_WIDTH");
    let [targets, debug] = SETTINGS.map(variable);
    // The package's own modules can only name a generated macro by way of a `use`.
    let source = format!(
        "#[doc(hidden)]
        #[macro_export]
        macro_rules! __generated_with_platform {{
            ($($request:tt)*) => {{
                $crate::__private::compile! {{
                    {triple:?} {pointer_bits} {folder:?} {targets:?} {debug:?} $($request)*
                }}
            }};
        }}
        #[doc(hidden)]
        pub use __generated_with_platform as __with_platform;"
    );
    fs::write(Path::new(&folder).join("platform.rs"), source).expect("OUT_DIR is writable");
}
