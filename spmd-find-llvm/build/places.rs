//! Where installers put LLVM.

use std::env;
use std::path::{Path, PathBuf};

use super::library::{Library, all_in, entries};

pub const HOW_TO_INSTALL: &str = if cfg!(target_vendor = "apple") {
    "Install it with `brew install llvm`"
} else if cfg!(all(windows, target_env = "msvc")) {
    "Install it with `winget install LLVM.LLVM`, put its `bin` folder on PATH"
} else if cfg!(windows) {
    "Change to an MSVC toolchain with `rustup default stable-msvc`, install it with `winget install LLVM.LLVM`"
} else if cfg!(target_env = "musl") {
    "Install it with `apk add llvm21-libs` or the like"
} else if cfg!(target_os = "freebsd") {
    "Install it with `pkg install llvm21`"
} else {
    "Use a toolchain from rustup, or install it with `apt install libllvm21`, `dnf install llvm-libs` or the like"
};

/// These hold the library, or folders such as `llvm-21` and `llvm@21` that are its prefix.
const SYSTEM_FOLDERS: [&str; 9] = [
    "/usr/lib",
    "/usr/lib64",
    "/usr/local",
    "/usr/local/lib",
    "/usr/local/opt",
    "/opt",
    "/opt/homebrew/opt",
    "/opt/local/libexec",
    "/home/linuxbrew/.linuxbrew/opt",
];

/// The newest version that spmd is tested with. Those nearest to it come first.
const BEST: u32 = 23;

/// The libraries at a path that the user gives: a file, its folder, or its prefix.
pub fn named(path: &Path) -> Vec<Library> {
    Library::at(path).map_or_else(|| best_first(&folders_of(path)), |library| vec![library])
}

pub fn installed() -> Vec<Library> {
    let programs: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut system: Vec<_> = SYSTEM_FOLDERS.map(PathBuf::from).into();
    system.push(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into());
    system.extend(env::var_os("ProgramFiles").map(PathBuf::from));
    installed_in(&programs, &system)
}

pub fn installed_in(program_folders: &[PathBuf], system_folders: &[PathBuf]) -> Vec<Library> {
    // An `llvm-config` is often a link into its prefix.
    let is_config = |name: &str| name.starts_with("llvm-config");
    let configs = program_folders.iter().flat_map(|folder| entries(folder, is_config));
    let homes = configs.filter_map(|config| Some(config.canonicalize().ok()?.parent()?.to_owned()));
    let of_programs = program_folders.iter().cloned().chain(homes);
    let of_programs = of_programs.filter(|folder| folder.is_absolute());
    let of_programs = of_programs.filter_map(|folder| folder.parent().map(Path::to_owned));
    let is_prefix = |name: &str| name.to_lowercase().starts_with("llvm");
    let of_system = system_folders.iter().flat_map(|folder| entries(folder, is_prefix));
    let mut folders: Vec<_> =
        of_programs.chain(of_system).flat_map(|prefix| folders_of(&prefix)).collect();
    folders.extend_from_slice(system_folders);
    best_first(&folders)
}

fn folders_of(prefix: &Path) -> [PathBuf; 4] {
    ["", "lib", "lib64", "bin"].map(|folder| prefix.join(folder))
}

fn best_first(folders: &[PathBuf]) -> Vec<Library> {
    let mut libraries = all_in(folders);
    libraries
        .sort_by_key(|library| library.named_version().map_or(1, |version| version.abs_diff(BEST)));
    libraries
}
