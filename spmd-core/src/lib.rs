//! The compiler behind spmd's attributes. It is an ordinary library, which tests drive without rustc.

// Without a back end, nothing calls what is there for it.
#![cfg_attr(not(has_llvm), allow(dead_code))]

pub mod analysis;
pub mod c;
pub mod cache;
mod convention;
pub mod decision;
pub mod diagnostic;
pub mod expand;
mod fault;
pub mod front;
pub mod ir;
pub mod isa;
pub mod link;
#[cfg(has_llvm)]
pub mod llvm;
pub mod options;
pub mod pipeline;
pub mod report;
pub mod source;
mod symbol;
pub mod system;
pub mod transform;
