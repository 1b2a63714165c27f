//! The sizes past which the front end refuses a kernel, so that no input can exhaust the compiler.

/// Brackets, prefix operators and closures, one inside another.
pub const MAX_NESTING: usize = 128;

/// Operators, calls and `else if`s in one expression.
pub const MAX_CHAIN: usize = 1024;

/// The names in one type.
pub const MAX_TYPE_SIZE: u32 = 1024;

/// Trait bounds that are proved one for another, and constants or aliases defined one by another.
pub const MAX_DEPENDENCY_DEPTH: usize = 64;

/// The instances of helpers and closures in one kernel.
pub const MAX_INSTANCES: usize = 4096;

/// The expressions and IR values of one kernel, counting each instance of generic code.
pub const MAX_KERNEL_SIZE: usize = 1_000_000;

/// The bytes of one variable, temporary or constant.
pub const MAX_VALUE_BYTES: u64 = 1 << 24;

/// The instructions that run to evaluate one constant.
pub const MAX_EVALUATION_STEPS: u64 = 10_000_000;

/// The calls that are in progress at once while a constant is evaluated.
pub const MAX_EVALUATION_DEPTH: usize = 256;

/// The scalars in one message.
pub const MAX_MESSAGE_VALUES: usize = 256;

/// The types that one parameter or result of a kernel is made of.
pub const MAX_CROSSING_TYPES: usize = 256;

/// The stack of the thread that checks and lowers. It is only reserved, and rarely touched.
pub const STACK_BYTES: usize = 1 << 29;
