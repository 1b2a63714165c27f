//! What kernels become. The behaviour tests show that results are right; these show that they come
//! from vector code of the intended kind.

#[cfg(has_llvm)]
mod architectures;
mod control;
mod harness;
#[cfg(has_llvm)]
mod instructions;
mod lanes;
mod loops;
mod memory;
mod optimisations;
mod text;
mod warnings;
