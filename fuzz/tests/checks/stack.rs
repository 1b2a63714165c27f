//! A kernel that outgrows its stack has to fault on the guard page, and never step over it.
//!
//! Rust reports an overflow only if the address that faulted lies in the guard, so that report is
//! the proof. It ends the process, so each case runs in a copy of this test program.

use std::process::Command;
use std::{env, thread};

use spmd::Target;
use spmd::prelude::*;

/// Names the target in the copy that is to overflow.
const VICTIM: &str = "SPMD_OVERFLOW_ON";

const STACK_BYTES: usize = 256 << 10;

/// Its frame is 2 MiB, of which it first touches the far end.
#[spmd::kernel(width = 64)]
fn large_arrays(values: &mut [u32]) {
    for i in foreach(0..values.len()) {
        let mut seen = [0u32; 8192];
        seen[values[i] as usize % 8192] = 1;
        values[i] = seen[i % 8192];
    }
}

/// Each call has a frame of many pages.
#[spmd::function]
fn descend(depth: u32) -> u32 {
    let mut marks = [0u32; 512];
    marks[depth as usize % 512] = depth;
    if depth == 0 { 0 } else { marks[descend(depth - 1) as usize % 512] + 1 }
}

#[spmd::kernel(width = 16)]
fn deep_recursion(values: &mut [u32]) {
    for i in foreach(0..values.len()) {
        values[i] = descend(values[i]);
    }
}

fn assert_hits_guard(test: &str, kernel: fn(&mut [u32])) {
    if let Ok(target) = env::var(VICTIM) {
        let run = move || spmd::with_target(target.parse().unwrap(), || kernel(&mut [1 << 30; 64]));
        return thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
    }
    for target in &Target::available()[1..] {
        let mut copy = Command::new(env::current_exe().unwrap());
        let output = copy.args(["--exact", test]).env(VICTIM, target.name()).output().unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(
            report.contains("has overflowed its stack"),
            "on {target}: {}: {report}",
            output.status
        );
    }
}

#[test]
fn large_arrays_hit_the_guard() {
    assert_hits_guard("stack::large_arrays_hit_the_guard", large_arrays);
}

#[test]
fn deep_recursion_hits_the_guard() {
    assert_hits_guard("stack::deep_recursion_hits_the_guard", deep_recursion);
}
