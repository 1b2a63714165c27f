//! Tries a library out, in a small macro that is linked and loaded just as spmd's will be.
//!
//! So whatever would keep spmd's macros from loading shows here, where it need not fail the build: a
//! missing function, a library for another CPU, or one that clashes with the LLVM inside rustc.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::library::Library;

pub struct Probe {
    rustc: OsString,
    /// The user's own, which may choose the linker.
    flags: Vec<String>,
    folder: PathBuf,
}

impl Probe {
    /// It writes its files into `folder`.
    pub fn from_cargo(folder: &Path) -> Probe {
        let encoded = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        let flags = encoded.split('\x1f').filter(|flag| !flag.is_empty()).map(str::to_owned);
        let linker = env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}"));
        Probe {
            rustc: env::var_os("RUSTC").unwrap_or("rustc".into()),
            flags: linker.into_iter().chain(flags).collect(),
            folder: folder.to_owned(),
        }
    }

    pub fn sysroot(&self) -> Option<PathBuf> {
        let printed = run(Command::new(&self.rustc).args(["--print", "sysroot"])).ok()?;
        Some(printed.trim_end().into())
    }

    /// The major version of a library that has these functions, or else what rustc said.
    pub fn version(&self, library: &Library, functions: &[String]) -> Result<u32, String> {
        let declarations: String = functions.iter().map(|name| format!("fn {name}();")).collect();
        let addresses: String =
            functions.iter().map(|name| format!("{name} as *const (),")).collect();
        let source = format!(
            "extern crate proc_macro;
            use proc_macro::TokenStream;
            unsafe extern \"C\" {{ fn LLVMGetVersion(_: &mut u32, _: &mut u32, _: &mut u32); {declarations} }}
            #[proc_macro]
            pub fn print_version(_: TokenStream) -> TokenStream {{
                std::hint::black_box::<&[*const ()]>(&[{addresses}]);
                let mut major = 0;
                unsafe {{ LLVMGetVersion(&mut major, &mut 0, &mut 0) }};
                println!(\"{{major}}\");
                TokenStream::new()
            }}"
        );
        let built = self.folder.join(format!("{DLL_PREFIX}probe{DLL_SUFFIX}"));
        let mut arguments = library.loading_arguments();
        if cfg!(all(unix, not(target_vendor = "apple"))) {
            // The LLVM inside rustc would otherwise stand in for a missing function.
            arguments.push("-Wl,--no-undefined".to_owned());
        }
        run(self
            .compile("probe", &source)?
            .args([
                "--crate-type=proc-macro",
                "-L",
                &library.search_path(),
                "-l",
                &library.link_name(),
            ])
            .args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")))
            .arg("-o")
            .arg(&built))?;

        let printed = run(self.compile("user", "probe::print_version!();")?.args([
            "--crate-type=lib",
            "--emit=metadata",
            "--extern=probe",
        ]))?;
        printed.trim().parse().map_err(|_| format!("it gave its version as {printed:?}"))
    }

    fn compile(&self, name: &str, source: &str) -> Result<Command, String> {
        let file = self.folder.join(name).with_extension("rs");
        fs::write(&file, source).map_err(|error| error.to_string())?;
        let mut rustc = Command::new(&self.rustc);
        rustc.args(&self.flags).args(["--edition=2024", "--cap-lints=allow"]).arg(file);
        rustc.arg("--out-dir").arg(&self.folder).arg("-L").arg(&self.folder);
        Ok(rustc)
    }
}

fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
