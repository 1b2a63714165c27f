//! The program that the macro runs in.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

use super::debug_info;
use crate::cache::Cache;
use crate::link::{self, Goal};

fn program() -> String {
    let path = env::current_exe().unwrap_or_default();
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// An editor wants only the scalar form. It gets our errors from `cargo check`.
pub fn is_editor() -> bool {
    let program = program();
    program.contains("rust-analyzer") || program.contains("proc-macro-srv")
}

/// rustc's. Cargo puts them in a file, one to a line, when they are too long for the system.
fn arguments() -> &'static [String] {
    static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let given = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
        let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
            _ => vec![argument],
        };
        given.flat_map(expand).collect()
    });
    &ARGUMENTS
}

/// The values that rustc was given for an option.
fn option(name: &str) -> Vec<String> {
    let arguments = arguments();
    let joined =
        arguments.iter().filter_map(|argument| argument.strip_prefix(name)?.strip_prefix('='));
    let apart =
        arguments.array_windows().filter(|[flag, _]| flag == name).map(|[_, value]| value.as_str());
    joined.chain(apart).map(str::to_owned).collect()
}

/// The cache, for an attribute, which is not told its folder as a carrier's request is. Cargo has the
/// linker search that folder, and `spmd`'s build script has left its macro there.
pub fn cache() -> Option<&'static Cache> {
    static CACHE: LazyLock<Option<Cache>> = LazyLock::new(|| {
        let is_ours = |folder: &&Path| {
            fs::read_to_string(folder.join("platform.rs"))
                .is_ok_and(|text| text.contains("__generated_with_platform"))
        };
        let searched = option("-L");
        let mut folders =
            searched.iter().filter_map(|path| path.strip_prefix("native=")).map(Path::new);
        folders.find(is_ours).map(|folder| Cache::new(folder.into()))
    });
    CACHE.as_ref()
}

/// Whether machine code is wanted. When in doubt, it is.
pub fn goal() -> Goal {
    let lists = option("--emit");
    let mut outputs = lists.iter().flat_map(|list| list.split(','));
    let only_checks = !lists.is_empty()
        && outputs.all(|output| output.starts_with("dep-info") || output.starts_with("metadata"));
    if only_checks || program() == "rustdoc" { Goal::Check } else { Goal::Build }
}

/// Cargo does that in a git or registry dependency, but still shows what is printed.
pub fn hides_lints() -> bool {
    option("--cap-lints").iter().any(|level| level == "allow")
}

/// `None` unless rustc makes debug information.
pub fn source_folder() -> Option<String> {
    static FOLDER: OnceLock<Option<String>> = OnceLock::new();
    let find = || debug_info::source_folder(arguments(), &env::current_dir().unwrap_or_default());
    FOLDER.get_or_init(find).clone()
}

/// All that an expansion may learn from outside its tokens.
pub fn settings() -> String {
    static SETTINGS: OnceLock<String> = OnceLock::new();
    let describe = || {
        // These follow the terminal, or whichever program started cargo.
        let is_incidental = |argument: &str| {
            argument.starts_with("--diagnostic-width=") || argument.starts_with("--json=")
        };
        let arguments: Vec<_> =
            arguments().iter().filter(|argument| !is_incidental(argument)).collect();
        let mut variables: Vec<_> = env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SPMD_"))
            // Only kernels heed these, and then they use no memo.
            .filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"SPMD_INSPECT"))
            .collect();
        variables.sort();
        let (back_end, folder) = (link::back_end_identity(), source_folder());
        format!(
            "{:?} {} {arguments:?} {variables:?} {back_end} {folder:?}",
            env::current_exe(),
            crate_name()
        )
    };
    SETTINGS.get_or_init(describe).clone()
}

/// The first file of the crate.
pub fn crate_root() -> String {
    arguments().iter().find(|argument| argument.ends_with(".rs")).cloned().unwrap_or_default()
}

/// Tells the crate being compiled from those that it depends on. Nothing depends on a binary, so
/// its name is left out, and the names in its errors stay the same when it is renamed.
pub fn crate_name() -> String {
    if env::var_os("CARGO_BIN_NAME").is_some() {
        return "a binary".to_owned();
    }
    ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"]
        .map(|name| env::var(name).unwrap_or_default())
        .join(" ")
}
