//! Whether a library will do.

use super::library::Library;
use super::probe::Probe;

/// The version that the bindings are for. Later ones keep its C interface.
pub const OLDEST: u32 = 21;

/// The functions that the compiler calls, but for `LLVMGetVersion` and those of the back ends. A test
/// in `tests/packaging` keeps the list true.
const FUNCTIONS: &str = include_str!("functions.txt");

/// A build of LLVM may leave out any of these.
const BACK_ENDS: [&str; 7] =
    ["X86", "AArch64", "ARM", "WebAssembly", "PowerPC", "RISCV", "LoongArch"];

#[derive(Debug)]
pub struct Found {
    pub library: Library,
    pub back_ends: Vec<&'static str>,
}

pub fn common_functions() -> Vec<String> {
    FUNCTIONS.lines().map(str::to_owned).collect()
}

pub fn functions_of(back_end: &str) -> Vec<String> {
    let parts = ["Target", "TargetInfo", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"];
    parts.map(|part| format!("LLVMInitialize{back_end}{part}")).into()
}

/// The error says what is wrong with each library, in brackets, and is empty if there is none.
pub fn first_usable(
    libraries: impl IntoIterator<Item = Library>,
    probe: &Probe,
) -> Result<Found, String> {
    let mut faults = Vec::new();
    for library in libraries {
        match back_ends(&library, probe) {
            Ok(back_ends) => return Ok(Found { library, back_ends }),
            Err(fault) => faults.push(format!("{} {fault}", library.path.display())),
        }
    }
    Err(if faults.is_empty() { String::new() } else { format!(" ({})", faults.join("; ")) })
}

fn back_ends(library: &Library, probe: &Probe) -> Result<Vec<&'static str>, String> {
    let is_recent = |version| match version {
        OLDEST.. => Ok(()),
        _ => Err(format!("is LLVM {version}, which is too old")),
    };
    library.named_version().map_or(Ok(()), is_recent)?;
    let all = [common_functions(), BACK_ENDS.map(functions_of).concat()].concat();
    if let Ok(version) = probe.version(library, &all) {
        return is_recent(version).map(|()| BACK_ENDS.into());
    }

    // That is rare, so only now is it worth the time to learn what is wrong.
    is_recent(probe.version(library, &[]).map_err(|errors| fault(&errors))?)?;
    probe.version(library, &common_functions()).map_err(|errors| fault(&errors))?;
    let has = |back_end: &&str| probe.version(library, &functions_of(back_end)).is_ok();
    Ok(BACK_ENDS.into_iter().filter(has).collect())
}

/// Puts in a few words what rustc or the linker said.
fn fault(errors: &str) -> String {
    let mut words = errors.split(|c: char| !c.is_ascii_alphanumeric());
    match words
        .find(|word| *word == "LLVMGetVersion" || FUNCTIONS.lines().any(|name| name == *word))
    {
        Some("LLVMGetVersion") => "is older than LLVM 16, or is not LLVM".to_owned(),
        Some(name) => format!("lacks the function {name}"),
        None => {
            let line =
                errors.lines().rfind(|line| line.contains("error") && !line.contains("aborting"));
            format!(
                "cannot be loaded: {}",
                line.or(errors.lines().next()).unwrap_or("rustc died").trim()
            )
        }
    }
}
