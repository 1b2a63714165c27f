//! What kernels use, as it runs in a gang of one lane.

/// A value that is the same in every lane. The compiler checks that it is.
pub type Uniform<T> = T;

/// A value of which each lane has its own copy.
pub type Varying<T> = T;
