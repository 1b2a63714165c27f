//! `explain`.

use serde_json::Value;

use crate::user::{User, assert_has, assert_lacks, items};

const SOURCE: &str = r#"use spmd::prelude::*;

#[spmd::kernel(targets = "avx2, avx512icl")]
pub fn mixed(a: &[f32], at: &[u32], rgb: &[u8], bins: &mut [u32], out: &mut [f32]) -> [f32; 5] {
    let (mut total, mut best, mut found, mut kept, mut last) = (0.0, f32::MAX, 0, 0, 0);
    let scale = a[0];
    for i in foreach(0..a.len()) {
        let (größe, j) = (a[i] * scale, 3 * i + 1);
        let green = rgb[j];
        let mut sign = 1.0;
        if größe < 0.0 {
            (sign, last) = (-1.0, i);
        }
        total += sign * a[at[i] as usize];
        if größe < best {
            best = größe;
            found = i;
        }
        bins[green as usize] += 1;
        if green > 9 {
            out[kept] = größe.exp();
            kept += 1;
        }
    }
    [total, best, found as f32, kept as f32, last as f32]
}

#[spmd::function]
fn count(from: f32, steps: &mut u32) {
    let mut z = from;
    debug_assert!(z >= 0.5);
    while z < 100.0 {
        z = z * z + 1.5;
        *steps += 1;
    }
}

#[spmd::kernel(targets = "avx2", width = 16)]
pub fn grids(w: usize, h: usize, flat: &mut [f32], deep: &mut [u32]) -> f32 {
    let mut sum = 0.0;
    for (row, column) in foreach((0..h, 0..w)) {
        flat[row * w + column] = 1.0;
    }
    for (y, x) in foreach((0..h, 0..w)) {
        let mut taken = 0;
        count((x + y) as f32, &mut taken);
        deep[y * w + x] = taken;
    }
    for part in launch(flat.chunks(64)) {
        sum += part[0];
    }
    sum
}
"#;

/// Each remark on a topic, as the source that it marks, its kind and its text.
fn remarks(explanation: &Value, topic: &str) -> String {
    let on_topic = items(&explanation["remarks"]).iter().filter(|remark| remark["topic"] == topic);
    let lines = on_topic.map(|remark| {
        let [line, from, end_line, to] = ["line", "column", "end_line", "end_column"]
            .map(|it| remark["span"][it].as_u64().unwrap() as usize);
        let rest = SOURCE.lines().nth(line - 1).unwrap().chars().skip(from - 1);
        let marked: String =
            rest.take(if end_line == line { to - from } else { usize::MAX }).collect();
        format!(
            "{marked} => {}: {}\n",
            remark["kind"].as_str().unwrap(),
            remark["text"].as_str().unwrap()
        )
    });
    lines.fold("\n".to_owned(), |all, line| all + &line)
}

#[test]
fn each_value_access_check_and_carried_variable_is_explained() {
    let user = User::with_library(SOURCE);
    let mixed = user.json("explain mixed --isa avx512icl");
    assert_eq!(
        (&mixed["target"], &mixed["lanes"], &mixed["parts"]),
        (&"avx512icl".into(), &16.into(), &1.into())
    );
    assert_has(mixed["reason"].as_str().unwrap(), &["lanes take turns"]);
    assert_has(
        &remarks(&mixed, "loop"),
        &["for i in foreach(0..a.len()) => gangs: runs in gangs of 16"],
    );
    let carried = [
        "\ntotal => reduction",
        "\nbest => extremum: minimum",
        "\nfound => follower",
        "\nkept => scan",
        "\nlast => latest",
    ];
    assert_has(&remarks(&mixed, "carried"), &carried);

    let values = remarks(&mixed, "value");
    assert_has(
        &values,
        &[
            "\nscale => uniform",
            "\ni => linear: linear, +1 a lane: each lane has its own iteration",
            "\nj => linear: linear, +3 a lane: computed from `i`",
            "\ngreen => varying: varying: loaded at an index that depends on `j`",
            "\nsign => varying: varying: set under a condition that depends on `größe`",
            "\nlast => varying: varying: the `foreach` changes it",
        ],
    );
    assert_eq!(values.matches("\nsign =>").count(), 1, "{values}");

    assert_has(
        &remarks(&mixed, "access"),
        &[
            "\na[0] => scalar",
            "\na[i] => contiguous",
            "\nrgb[j] => strided: stride 3",
            "\na[at[i] as usize] => gather: gather\n",
            "\nbins[green as usize] += 1 => lane_by_lane",
            "\nout[kept] = größe.exp() => packed: packed in a register",
        ],
    );
    let checks = remarks(&mixed, "check");
    assert_has(
        &checks,
        &[
            "\na[0] => scalar",
            "\na[i] => removed",
            "\nrgb[j] => hoisted",
            "\na[at[i] as usize] => each_lane",
            "\nout[kept] => each_gang",
        ],
    );
    assert_lacks(&checks, &["\nexp"]);
    let warnings: Vec<_> = items(&mixed["warnings"])
        .iter()
        .map(|it| (it["kind"].as_str(), it["span"]["line"].as_u64()))
        .collect();
    assert_eq!(warnings, [(Some("gather"), Some(14)), (Some("lane_by_lane"), Some(19))]);

    let on_avx2 = remarks(&user.json("explain mixed --isa avx2"), "access");
    assert_has(&on_avx2, &["\na[at[i] as usize] => gather: gather, as a load for each lane"]);
}

#[test]
fn grids_helpers_and_tasks_are_explained() {
    let grids = User::with_library(SOURCE).json("explain grids");
    assert_eq!((&grids["lanes"], &grids["parts"]), (&16.into(), &2.into()));
    assert_has(grids["reason"].as_str().unwrap(), &["fix the width"]);
    assert_has(
        &remarks(&grids, "loop"),
        &["(y, x) in foreach((0..h, 0..w)) => tiles", "(64)) => tasks"],
    );
    assert_has(&remarks(&grids, "carried"), &["\nsum => reduction: reduction: each task"]);
    assert_has(
        &remarks(&grids, "value"),
        &[
            "\nw => parameter",
            "\nrow => uniform: uniform: a gang stays within one row",
            "\ncolumn => linear",
            "\ny => varying: varying: each lane has its own point of a tile",
            "\nz => varying: varying: takes the value of `from`",
            "\ntaken => varying: varying: set under a condition that depends on `z`",
        ],
    );
    assert_has(&remarks(&grids, "access"), &["= 1.0 => contiguous", "= taken => scatter"]);
    assert_eq!(items(&grids["warnings"]).len(), 0);
}

#[test]
fn the_text_marks_the_source_as_rustc_does() {
    let user = User::with_library(&SOURCE.replace('\n', "\r\n"));
    let marked = "
 8 |         let (größe, j) = (a[i] * scale, 3 * i + 1);
   |                           ^^^^ contiguous load
";
    let warned = "
warning[gather]: this load is a gather: its index depends on data
  --> src/lib.rs:14:25
   |
14 |         total += sign * a[at[i] as usize];
   |                         ^^^^^^^^^^^^^^^^^
   |
   = help: ";
    let heading = "kernel: `demo::mixed` on avx2\n";
    assert_has(
        &user.spmd("explain mixed --isa avx2"),
        &[heading, marked, warned, "\n2 performance warnings.\n"],
    );
}

#[test]
fn the_profile_decides_which_checks_there_are() {
    let user = User::with_library(SOURCE);
    let count = |flags: &str| {
        remarks(&user.json(&format!("explain grids {flags}")), "check")
            .matches(": check in each lane")
            .count()
    };
    assert_eq!(
        [count(""), count("--config profile.dev.package.demo.debug-assertions=false")],
        [1, 0]
    );
}
