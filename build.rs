//! Tells the compiler what a procedural macro is not told: the platform that the user builds for,
//! and a folder that the linker searches.

use std::env;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Build-time settings. They pass through this script so that changing one rebuilds every kernel.
const SETTINGS: [&str; 2] = ["SPMD_BUILD_TARGETS", "SPMD_DEBUG"];

/// What the compiler's `system` module reads.
const CFG: [&str; 8] = [
    "target_arch",
    "target_os",
    "target_env",
    "target_abi",
    "target_vendor",
    "target_endian",
    "target_pointer_width",
    "target_feature",
];

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let folder = env::var("OUT_DIR").expect("cargo gives build scripts a UTF-8 OUT_DIR");
    println!("cargo::rustc-link-search=native={folder}");
    for name in SETTINGS {
        println!("cargo::rerun-if-env-changed={name}");
    }

    let triple = variable("TARGET");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    let is_set = |name| env::var_os(name).is_some();
    let is_no_std = is_set("CARGO_FEATURE_LIBM") && !is_set("CARGO_FEATURE_STD");
    let flags =
        [("miri", is_set("CARGO_CFG_MIRI")), ("docs_rs", is_set("DOCS_RS")), ("no_std", is_no_std)];
    let flags = flags.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.to_owned());
    let values = CFG
        .map(|name| format!("{name}={}", variable(&format!("CARGO_CFG_{}", name.to_uppercase()))));
    let cfg = values.into_iter().chain(flags).collect::<Vec<_>>().join(" ");
    let [targets, debug] = SETTINGS.map(variable);
    // The package's own modules can only name a generated macro by way of a `use`.
    let source = format!(
        "#[doc(hidden)]
        #[macro_export]
        macro_rules! __generated_with_platform {{
            ($($request:tt)*) => {{
                $crate::__private::compile! {{
                    {triple:?} {cfg:?} {folder:?} {targets:?} {debug:?} $($request)*
                }}
            }};
        }}
        #[doc(hidden)]
        pub use __generated_with_platform as __with_platform;"
    );
    write_watched(&Path::new(&folder).join("platform.rs"), &source).expect("OUT_DIR is writable");
}

/// The file lies among those of the cache, and names their folder. So this script has to run again
/// if it is deleted with them, or if the folder is moved.
fn write_watched(path: &Path, text: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    let mut file = File::create(path)?;
    file.write_all(text.as_bytes())?;
    // Cargo would take a file that is newer than the start of this run for changed.
    file.set_modified(SystemTime::now() - Duration::from_secs(3600))
}
