//! The attributes of spmd.
