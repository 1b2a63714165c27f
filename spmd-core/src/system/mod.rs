//! The architecture and the operating system that a crate is built for.
//!
//! All of it is worked out from the build's `cfg` values, which a custom target has too. The name
//! of the target only tells what stable Rust keeps out of those.

mod cfg;
mod triple;

use self::cfg::Cfg;
use crate::ir::Scalar;
use crate::options::{Family, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct System {
    pub usize: Scalar,
    /// The alignment of `u64` and `f64`.
    pub wide_align: u64,
    pub machine: Result<Machine, Lack>,
}

/// Why kernels can only run as `generic-1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lack {
    /// The build is for a tool that runs no machine code, by this name.
    Tool(&'static str),
    /// The platform's code keeps out of the vector registers, so nothing is lost.
    SoftFloat,
    /// The platform, by this name, may well have vector instructions.
    BackEnd(String),
}

/// What objects are made for. All are little-endian.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    pub arch: Arch,
    pub format: Format,
    /// As LLVM spells it.
    pub triple: String,
    /// The CPU features that all of the program may use, by rustc's names.
    pub features: Vec<String>,
    /// Whether the program can ask the CPU for more.
    pub detects: bool,
    pub has_os: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86,
    X86_64,
    Arm,
    Aarch64,
    Wasm32,
    PowerPc64,
    RiscV64,
    LoongArch64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Elf,
    MachO,
    /// COFF, for Microsoft's linker and those like it.
    Msvc,
    /// COFF, for the GNU tools.
    MinGw,
    Wasm,
}

impl System {
    /// `name` is rustc's for the target. Beside rustc's own values, `cfg` has `docs_rs` there, and
    /// `no_std` if spmd is built without the standard library.
    pub fn new(name: &str, cfg: &str) -> System {
        let cfg = Cfg(cfg);
        let is_packed = cfg.value("target_arch") == "x86"
            && !["windows", "uefi"].contains(&cfg.value("target_os"));
        System {
            usize: Scalar::int(cfg.value("target_pointer_width").parse().unwrap_or(64)),
            wide_align: if is_packed { 4 } else { 8 },
            machine: Machine::new(name, cfg),
        }
    }
}

impl Machine {
    fn new(name: &str, cfg: Cfg) -> Result<Machine, Lack> {
        for (flag, tool) in [("miri", "Miri"), ("docs_rs", "docs.rs")] {
            if cfg.is_set(flag) {
                return Err(Lack::Tool(tool));
            }
        }
        let arch = Arch::of(name, cfg)?;
        let (triple, format) = triple::of(arch, cfg);
        let features = cfg.values("target_feature").filter(|feature| !feature.is_empty());
        Ok(Machine {
            arch,
            format,
            triple,
            features: features.map(str::to_owned).collect(),
            detects: !cfg.is_set("no_std"),
            has_os: cfg.value("target_os") != "none",
        })
    }

    /// Linux on an architecture, with nothing turned on. Tests and tools compile for this.
    pub fn plain(arch: Arch) -> Machine {
        let (triple, format) = triple::of(arch, Cfg("target_os=linux target_abi=eabihf"));
        Machine { arch, format, triple, features: Vec::new(), detects: true, has_os: true }
    }

    /// Whether every CPU that runs the program runs the target.
    pub fn guarantees(&self, target: Target) -> bool {
        let is_on = |feature| self.features.iter().any(|other| other == feature);
        self.arch.has(target) && (self.arch == Arch::Wasm32 || target.features().all(is_on))
    }

    /// Whether a kernel that names no targets gets this one.
    pub fn has_by_default(&self, target: Target) -> bool {
        let is_on = |feature| self.features.iter().any(|other| other == feature);
        match self.arch {
            // Only these two are sure to have vector registers.
            Arch::PowerPc64 => target == Target::Generic4,
            Arch::LoongArch64 => target == Target::Generic4 && is_on("lsx"),
            // SIMD is part of WebAssembly 2.0. A build without the rest of that is for older engines.
            Arch::Wasm32 if !is_on("simd128") && !is_on("bulk-memory") => false,
            // Until its memory is mapped, the CPU refuses accesses that are not aligned.
            Arch::Aarch64 | Arch::Arm if !self.has_os => false,
            arch => arch.has(target) && target.description().is_default,
        }
    }

    /// The file that the linker looks for, given the name of a static library.
    pub fn library_file(&self, name: &str) -> String {
        if self.format == Format::Msvc { format!("{name}.lib") } else { format!("lib{name}.a") }
    }
}

impl Arch {
    pub const ALL: [Arch; 8] = {
        use Arch::*;
        [X86, X86_64, Arm, Aarch64, Wasm32, PowerPc64, RiscV64, LoongArch64]
    };

    fn of(name: &str, cfg: Cfg) -> Result<Arch, Lack> {
        let (abi, os) = (cfg.value("target_abi"), cfg.value("target_os"));
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let (arch, has_floats) = match (cfg.value("target_arch"), cfg.value("target_pointer_width"))
        {
            _ if cfg.value("target_endian") != "little" => return Err(Lack::BackEnd(name.into())),
            ("x86", "32") => (Arch::X86, cfg.has_feature("sse2")),
            ("x86_64", "64") => (Arch::X86_64, cfg.has_feature("sse2")),
            // `arm64e` signs its pointers to functions.
            ("aarch64", "64") if !starts(&["arm64e"]) => (Arch::Aarch64, cfg.has_feature("neon")),
            // Earlier CPUs, and those for microcontrollers and real time, have no NEON to count on.
            ("arm", _) if !starts(&["armv7-", "armv7a-", "thumbv7a-", "thumbv7neon-"]) => {
                return Err(Lack::SoftFloat);
            }
            ("arm", _) if os != "windows" && cfg.value("target_vendor") != "apple" => {
                (Arch::Arm, abi == "eabihf" || os == "android")
            }
            ("wasm32", _) => (Arch::Wasm32, true),
            ("powerpc64", _) => (Arch::PowerPc64, true),
            ("riscv64", _) => {
                (Arch::RiscV64, starts(&["riscv64gc", "riscv64a23"]) || os == "android")
            }
            ("loongarch64", _) => (Arch::LoongArch64, cfg.has_feature("d")),
            ("riscv32" | "avr" | "msp430" | "bpf" | "xtensa", _) => return Err(Lack::SoftFloat),
            _ => return Err(Lack::BackEnd(name.into())),
        };
        if has_floats && abi != "softfloat" { Ok(arch) } else { Err(Lack::SoftFloat) }
    }

    /// The architecture that a target is mostly used on.
    pub fn usual_for(target: Target) -> Arch {
        match target.family() {
            Family::Generic | Family::X86 => Arch::X86_64,
            Family::Arm => Arch::Aarch64,
            Family::Wasm => Arch::Wasm32,
        }
    }

    pub fn has(self, target: Target) -> bool {
        match target.family() {
            Family::Generic => true,
            Family::X86 => matches!(self, Arch::X86 | Arch::X86_64),
            Family::Arm => self == Arch::Aarch64 || self == Arch::Arm && target == Target::Neon,
            Family::Wasm => self == Arch::Wasm32,
        }
    }

    pub fn usize(self) -> Scalar {
        if matches!(self, Arch::X86 | Arch::Arm | Arch::Wasm32) { Scalar::I32 } else { Scalar::I64 }
    }
}
