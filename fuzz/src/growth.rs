//! Kernels that grow in one direction, and what compiling them costs.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::harness::Toolchain;

/// A way to grow. Each size is in its own unit.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Lines of arithmetic, branches, lookups and inner loops.
    Lines,
    /// Lines that each read and write the iteration's own part of one slice.
    Stores,
    /// Levels of helpers, each of which calls the next twice.
    Doubling,
    /// As `Doubling`, where the last helper stores, so that all of them have to be inlined.
    StoringDoubling,
}

const LINES: [&str; 5] = [
    "a = (a ^ b).wrapping_mul(N) + (c >> 3);",
    "if a & 8 == 0 { b += table[(a + N) as usize % table.len()]; } else { c ^= b; }",
    "x = x * 0.5 + (b % N) as f32;",
    "while c > 0xf000_0000 + N { c = c / 2 + 1; a += 1; }",
    "c += if x > N as f32 { a } else { b.rotate_left(5) };",
];

impl Shape {
    pub const ALL: [Shape; 4] =
        [Shape::Lines, Shape::Stores, Shape::Doubling, Shape::StoringDoubling];

    /// The sizes that are worth measuring.
    pub fn sizes(self) -> &'static [usize] {
        match self {
            Shape::Lines | Shape::Stores => &[20, 200, 2000],
            Shape::Doubling | Shape::StoringDoubling => &[5, 10, 20],
        }
    }

    /// Source whose kernel is named `kernel`.
    pub fn source(self, size: usize) -> String {
        let numbered =
            |line: &str, number: usize| line.replace('N', &(number + 2).to_string()) + "\n";
        let (items, body) = match self {
            Shape::Lines => {
                (String::new(), (0..size).map(|n| numbered(LINES[n % LINES.len()], n)).collect())
            }
            Shape::Stores => {
                let line = format!("a += b ^ N; out[i * {} + N] ^= a;", size + 2);
                (String::new(), (0..size).map(|n| numbered(&line, n)).collect())
            }
            Shape::Doubling => {
                (helpers(size, "x.wrapping_mul(x) ^ 5", "", ""), format!("a = level{size}(a);"))
            }
            Shape::StoringDoubling => (
                helpers(
                    size,
                    "out[i] ^= x; x.wrapping_mul(x) ^ 5",
                    ", i: usize, out: &mut [u32]",
                    ", i, out",
                ),
                format!("a = level{size}(a, i, out);"),
            ),
        };
        format!(
            "use spmd::prelude::*;\n{items}
            #[spmd::kernel(targets = \"avx2\")]
            pub fn kernel(table: &[u32], out: &mut [u32], last: &mut [u32]) {{
                for i in foreach(0..table.len()) {{
                    let (mut a, mut b, mut c, mut x) = (table[i], i as u32, 1u32, 0.5f32);
                    {body}
                    last[i] = a ^ b ^ c ^ x as u32;
                }}
            }}"
        )
    }
}

fn helpers(levels: usize, last: &str, parameters: &str, arguments: &str) -> String {
    let helper = |level: usize| {
        let body = match level.checked_sub(1) {
            Some(next) => {
                format!("let y = level{next}(x{arguments}); level{next}(y + {level}{arguments})")
            }
            None => last.to_owned(),
        };
        format!("#[spmd::function]\nfn level{level}(x: u32{parameters}) -> u32 {{ {body} }}\n")
    };
    (0..=levels).map(helper).collect()
}

pub struct Cost {
    pub compiles: bool,
    pub processor_time: Duration,
    pub peak_bytes: u64,
}

/// What one run of rustc on the source takes, with all that the macros do in it.
pub fn measure(toolchain: &Toolchain, source: &str) -> Result<Cost> {
    toolchain.forget_kernels()?;
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("grown.rs"), source)?;
    let mut rustc = toolchain.rustc();
    rustc.current_dir(&folder).args(["grown.rs", "--crate-type=lib"]).stderr(Stdio::null());
    let usage = rustc.spawn()?.wait4()?;
    ensure!(matches!(usage.status.code(), Some(0 | 1)), "rustc died: {}", usage.status);
    Ok(Cost {
        compiles: usage.status.success(),
        processor_time: usage.rusage.utime + usage.rusage.stime,
        peak_bytes: usage.rusage.maxrss,
    })
}
