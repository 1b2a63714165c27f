//! A file that may be a shared library of LLVM, and how to link it.

use std::path::{Path, PathBuf};

/// rustup ships a linker script under a library's name, which is far shorter than this.
const LEAST_BYTES: u64 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Library {
    /// Absolute, with no symbolic links.
    pub path: PathBuf,
}

/// The libraries in some folders, each once.
pub fn all_in(folders: &[PathBuf]) -> Vec<Library> {
    let mut libraries = Vec::new();
    for folder in folders {
        let paths = entries(folder, is_library_name);
        for library in paths.iter().filter_map(|path| Library::at(path)) {
            if !libraries.contains(&library) {
                libraries.push(library);
            }
        }
    }
    libraries
}

/// What a folder holds under the names that are wanted, in order.
pub fn entries(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let wanted = all.filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted));
    let mut paths: Vec<_> = wanted.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn is_library_name(name: &str) -> bool {
    if cfg!(windows) {
        return name == "LLVM-C.dll";
    }
    // Parts of LLVM have names like `libLLVMCore.so` and `libLLVM-C.dylib`.
    let is_whole = name.strip_prefix("libLLVM").is_some_and(|rest| match rest.as_bytes() {
        [b'-', next, ..] => next.is_ascii_digit(),
        rest => rest.starts_with(b"."),
    });
    is_whole && (name.ends_with(".so") || name.contains(".so.") || name.ends_with(".dylib"))
}

impl Library {
    pub fn at(path: &Path) -> Option<Library> {
        // Windows' linker cannot read a canonical path.
        let path =
            if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }.ok()?;
        let is_plausible =
            path.metadata().is_ok_and(|file| file.is_file() && file.len() >= LEAST_BYTES);
        (is_plausible && path.to_str().is_some()).then_some(Library { path })
    }

    fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The major version, if the file's name tells it.
    pub fn named_version(&self) -> Option<u32> {
        let mut parts = self.name().split(['.', '-']);
        parts.find_map(|part| part.parse().ok())
    }

    /// The value of rustc's `-L`.
    pub fn search_path(&self) -> String {
        // The linker wants the import library, which is not beside the DLL.
        let imports = cfg!(windows).then(|| self.folder().with_file_name("lib"));
        format!("native={}", imports.as_deref().unwrap_or(self.folder()).display())
    }

    /// The value of rustc's `-l`.
    pub fn link_name(&self) -> String {
        let name = self.name();
        let apple = name.strip_prefix("lib").and_then(|rest| rest.strip_suffix(".dylib"));
        match apple.or(name.strip_suffix(".dll")) {
            Some(stem) => format!("dylib={stem}"),
            None => format!("dylib:+verbatim={name}"),
        }
    }

    /// What the linker has to be told for the library to be found at run time. Windows looks on `PATH`.
    pub fn loading_arguments(&self) -> Vec<String> {
        // `-Wl` would split the path at a comma.
        let arguments =
            ["-Xlinker", "-rpath", "-Xlinker", &self.folder().to_string_lossy()].map(str::to_owned);
        if cfg!(windows) { Vec::new() } else { arguments.into() }
    }
}
