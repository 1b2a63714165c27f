//! Keeps clear of a pass of LLVM 22 that has no off switch.
//!
//! It makes one `vmovmskps`, or its like, of a move from a vector to a mask register and one from
//! there to an integer. That instruction cannot name the registers from 16 up, and silently gets
//! another. The pass may also drop a mask that is still needed.

use crate::isa::Isa;

/// How a unit is compiled. Each is tried only if the one before gave code that may be wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caution {
    None,
    /// Masks pass through empty inline assembly on their way to an integer.
    HiddenMasks,
    /// Also, code generation does not optimise, and so takes the low registers first.
    Unoptimised,
}

/// Whether an object may hold what that pass makes. Other bytes seldom look like it.
pub fn is_suspect(isa: Isa, object: &[u8]) -> bool {
    let is_move = |bytes: &[u8]| match *bytes {
        [prefix, 0x50 | 0xd7, 0xc0..=0xff, ..] => prefix & 0x78 == 0x78,
        _ => false,
    };
    let starts_move = |bytes: &[u8]| match bytes[0] {
        0xc5 => is_move(&bytes[1..]),
        0xc4 => bytes[1] & 0x1f == 1 && is_move(&bytes[2..]),
        _ => false,
    };
    isa.enables("avx512vl") && super::version().0 >= 22 && object.windows(5).any(starts_move)
}

/// Whether such an instruction has a register that it cannot name.
pub fn names_high_register(assembly: &str) -> bool {
    let register = |line: &str| {
        let (_, after) = line.split_once("movmsk")?.1.split_once("mm")?;
        after.split(',').next()?.parse::<u8>().ok()
    };
    assembly.lines().filter_map(register).any(|number| number >= 16)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Target;

    #[test]
    fn the_moves_are_found_in_code_and_in_text() {
        let (isa, is_faulty) =
            (Isa::of(Target::Avx512Skx).unwrap(), crate::llvm::version().0 >= 22);
        // `vmovmskps %ymm1, %r12d`, `vpmovmskb %xmm9, %eax` and `vandps`, each before a `ret`.
        assert_eq!(is_suspect(isa, &[0xc5, 0x7c, 0x50, 0xe1, 0xc3]), is_faulty);
        assert_eq!(is_suspect(isa, &[0xc4, 0xc1, 0x79, 0xd7, 0xc1, 0xc3]), is_faulty);
        assert!(!is_suspect(isa, &[0xc5, 0xfc, 0x54, 0xc1, 0xc3]));
        assert!(names_high_register("\tvmovmskps\t%ymm17, %r12d"));
        assert!(!names_high_register("\tvpmovmskb\t%xmm15, %eax\n\tvpermd\t%ymm17, %ymm1, %ymm2"));
    }
}
