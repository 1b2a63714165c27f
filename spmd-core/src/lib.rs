//! The compiler behind spmd's attributes. It is an ordinary library, which tests drive without rustc.

pub mod diagnostic;
pub mod ir;
pub mod link;
pub mod options;
pub mod source;
