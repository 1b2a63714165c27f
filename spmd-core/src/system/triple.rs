//! What LLVM calls a platform. That decides the calling convention and the kind of object.

use super::{Arch, Cfg, Format};

pub fn of(arch: Arch, cfg: Cfg) -> (String, Format) {
    let name = match arch {
        Arch::X86 => "i686",
        Arch::X86_64 => "x86_64",
        Arch::Arm => "armv7",
        Arch::Aarch64 => "aarch64",
        Arch::Wasm32 => "wasm32",
        Arch::PowerPc64 => "powerpc64le",
        Arch::RiscV64 => "riscv64",
        Arch::LoongArch64 => "loongarch64",
    };
    let (rest, format) = match (cfg.value("target_os"), cfg.value("target_env")) {
        ("emscripten", _) => ("unknown-emscripten".into(), Format::Wasm),
        _ if arch == Arch::Wasm32 => ("unknown-unknown".into(), Format::Wasm),
        _ if cfg.value("target_vendor") == "apple" => (apple(arch, cfg), Format::MachO),
        ("windows", "gnu") => ("pc-windows-gnu".into(), Format::MinGw),
        ("cygwin", _) => ("pc-cygwin".into(), Format::MinGw),
        ("windows" | "uefi", _) => ("pc-windows-msvc".into(), Format::Msvc),
        ("android", _) => ("unknown-linux-android".into(), Format::Elf),
        ("linux", _) if arch == Arch::Arm => ("unknown-linux-gnueabihf".into(), Format::Elf),
        (_, _) if arch == Arch::Arm => ("unknown-none-eabihf".into(), Format::Elf),
        (os @ ("linux" | "freebsd" | "netbsd" | "openbsd" | "fuchsia"), _) => {
            (format!("unknown-{os}"), Format::Elf)
        }
        // All others follow their architecture's own convention.
        _ => ("unknown-none-elf".into(), Format::Elf),
    };
    (format!("{name}-{rest}"), format)
}

/// Apple's linker refuses an object for another of its systems, and warns of one for a later
/// version than the program's. These are the earliest versions that Rust supports.
fn apple(arch: Arch, cfg: Cfg) -> String {
    let is = |kind| [cfg.value("target_abi"), cfg.value("target_env")].contains(&kind);
    let (is_arm, is_simulator) = (arch == Arch::Aarch64, is("sim"));
    let system = match cfg.value("target_os") {
        "macos" if is_arm => "macosx11.0",
        "macos" => "macosx10.12",
        "ios" if is_arm && (is_simulator || is("macabi")) => "ios14.0",
        "ios" if is("macabi") => "ios13.1",
        "tvos" if is_arm && is_simulator => "tvos14.0",
        "tvos" => "tvos10.0",
        "watchos" if is_arm && is_simulator => "watchos7.0",
        "watchos" => "watchos5.0",
        "visionos" => "xros1.0",
        _ => "ios10.0",
    };
    let kind = match () {
        _ if is_simulator => "-simulator",
        _ if is("macabi") => "-macabi",
        _ => "",
    };
    format!("apple-{system}{kind}")
}
