//! Tells LLVM the CPU and the system to make code for.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::targets::{
    CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};

use super::Caution;
use crate::isa::Isa;
use crate::system::{Arch, Format, Machine};

/// The features of a WebAssembly build that an object has to share, or gains by. Relaxed SIMD is
/// not among them, as its results differ from engine to engine.
const WASM_FEATURES: [&str; 5] =
    ["atomics", "bulk-memory", "mutable-globals", "nontrapping-fptoint", "sign-ext"];

/// What starts the back end for an architecture. An installed LLVM may lack some.
fn back_end(arch: Arch) -> Option<fn(&InitializationConfig)> {
    match arch {
        #[cfg(llvm_back_end = "X86")]
        Arch::X86 | Arch::X86_64 => Some(Target::initialize_x86),
        #[cfg(llvm_back_end = "ARM")]
        Arch::Arm => Some(Target::initialize_arm),
        #[cfg(llvm_back_end = "AArch64")]
        Arch::Aarch64 => Some(Target::initialize_aarch64),
        #[cfg(llvm_back_end = "WebAssembly")]
        Arch::Wasm32 => Some(Target::initialize_webassembly),
        #[cfg(llvm_back_end = "PowerPC")]
        Arch::PowerPc64 => Some(Target::initialize_power_pc),
        #[cfg(llvm_back_end = "RISCV")]
        Arch::RiscV64 => Some(Target::initialize_riscv),
        #[cfg(llvm_back_end = "LoongArch")]
        Arch::LoongArch64 => Some(Target::initialize_loongarch),
        #[allow(unreachable_patterns, reason = "most have them all")]
        _ => None,
    }
}

pub fn has_back_end(arch: Arch) -> bool {
    back_end(arch).is_some()
}

pub fn create(machine: &Machine, isa: Isa, caution: Caution) -> Result<TargetMachine, String> {
    // LLVM's registry of targets cannot change while another thread reads it.
    static INITIALISE: Once = Once::new();
    INITIALISE.call_once(|| {
        let back_ends = Arch::ALL.into_iter().filter_map(back_end);
        back_ends.for_each(|initialise| initialise(&InitializationConfig::default()));
    });
    let triple = TargetTriple::create(&machine.triple);
    let target = Target::from_triple(&triple).map_err(|error| error.to_string())?;
    // Only Emscripten loads WebAssembly modules at an address of its own choice.
    let is_fixed = machine.format == Format::Wasm && !machine.triple.ends_with("emscripten");
    let created = target.create_target_machine(
        &triple,
        baseline(machine.arch).0,
        &features(machine, isa),
        match caution {
            Caution::Unoptimised => OptimizationLevel::None,
            _ => OptimizationLevel::Aggressive,
        },
        if is_fixed { RelocMode::Static } else { RelocMode::PIC },
        CodeModel::Default,
    );
    created.ok_or_else(|| format!("LLVM cannot make code for {}", machine.triple))
}

/// The CPU and the features that Rust's platforms of an architecture all have.
fn baseline(arch: Arch) -> (&'static str, &'static str) {
    match arch {
        Arch::X86 => ("pentium4", "+sse2"),
        Arch::X86_64 => ("x86-64", "+sse2"),
        Arch::Arm => ("generic", "+v7,+vfp3d16"),
        // Many systems keep this register for themselves.
        Arch::Aarch64 => ("generic", "+neon,+reserve-x18"),
        Arch::Wasm32 => ("mvp", "-multivalue"),
        Arch::PowerPc64 => ("ppc64le", "+vsx"),
        Arch::RiscV64 => ("generic-rv64", "+m,+a,+f,+d,+c"),
        Arch::LoongArch64 => ("generic-la64", "+f,+d"),
    }
}

fn features(machine: &Machine, isa: Isa) -> String {
    let shared = machine.features.iter().map(String::as_str).filter(|name| match machine.arch {
        Arch::Wasm32 => WASM_FEATURES.contains(name),
        Arch::LoongArch64 => ["lsx", "lasx"].contains(name),
        _ => false,
    });
    let own = isa.target.features().map(|name| match name {
        "bmi1" => "bmi",
        "fp16" => "fullfp16",
        _ => name,
    });
    // Without these, LLVM splits gathers and unaligned accesses, for CPUs from before the target.
    let tuning =
        ["fast-gather", "fast-variable-crosslane-shuffle", "fast-variable-perlane-shuffle"];
    let tuning = tuning.into_iter().filter(|_| isa.enables("avx2"));
    let added = shared.chain(own.chain(tuning).map(|name| -> &str { name }));
    added.fold(baseline(machine.arch).1.to_owned(), |list, name| format!("{list},+{name}"))
}

/// The attributes of every function, but for `uwtable`.
pub fn settings(machine: &Machine, isa: Isa) -> Vec<(&'static str, String)> {
    let mut settings = Vec::new();
    // LLVM calls Windows' own probe unasked. Like rustc, it has none for 32-bit ARM.
    if matches!(machine.format, Format::Elf | Format::MachO) && machine.arch != Arch::Arm {
        settings.push(("probe-stack", "inline-asm".to_owned()));
    }
    match machine.arch {
        Arch::X86 | Arch::X86_64 => settings.extend([
            // Without a frame pointer LLVM cannot align the stack, and spills straddle cache lines.
            ("frame-pointer", "all".to_owned()),
            ("tune-cpu", "generic".to_owned()),
            ("prefer-vector-width", isa.vector_bits.to_string()),
            ("min-legal-vector-width", isa.vector_bits.to_string()),
        ]),
        // Apple's and Microsoft's conventions demand one.
        Arch::Aarch64 => settings.push(("frame-pointer", "non-leaf".to_owned())),
        // Or else LLVM may turn a test of a float's bits into a comparison that flushes.
        Arch::Arm => settings.push(("denormal-fp-math-f32", "dynamic".to_owned())),
        _ => {}
    }
    settings
}
