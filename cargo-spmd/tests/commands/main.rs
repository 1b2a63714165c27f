//! Runs each command as a user does, through cargo, on crates outside this checkout.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod code;
mod debugging;
mod explain;
mod finding;
mod header;
mod manual;
mod user;
mod warnings;
