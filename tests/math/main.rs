//! The accuracy of the math library. `docs/math.md` gives the method, and how to run the long tests.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]

mod format;
mod functions;
mod in_kernels;
mod inputs;
mod measure;
mod reference;
