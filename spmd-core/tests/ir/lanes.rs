//! What becomes of lane-aware code and of tasks.

use spmd_core::ir::{Op, Scalar, Value};
use spmd_core::options::{Optimisation, Target};

use crate::harness::{compile, compile_without, kernel};

const SLICES: &str = "a: &[u32], out: &mut [u32]";

#[test]
fn unmasked_code_carries_no_mask() {
    let under = |call: &str| {
        let work = "let at = lane_index(); out[at] = out[at] * 3 + x;";
        compile(&format!(
            "#[spmd::kernel] fn k(a: &[u32; 64], out: &mut [u32; 64]) {{
                let x = a[lane_index()];
                if x > 5 {{ let mut work = || {{ {work} }}; {call}; }}
            }}"
        ))
    };
    under("work()").whole().has(&["masked_load", "masked_store"]);
    let compiled = under("unmasked(work)");
    let code = compiled.whole().has(&["store ptr i32x16"]).is_regular();
    code.lacks(&["masked_load", "masked_store", "select", "call"]);
}

#[test]
fn a_task_has_no_function_mask() {
    let compiled = compile(
        "#[spmd::kernel] fn k(out: &mut [u32]) {
            for row in launch(out.chunks_exact_mut(64)) {
                for x in foreach(row) { *x = *x * 3 + 1; }
            }
        }",
    );
    compiled.whole().has(&["launch"]);
    let task = compiled.module.functions.last().expect("the task is a function");
    let params = task.body.params.iter().map(|&param| task.names.values[param]);
    assert!(params.eq([Scalar::Ptr, Scalar::I64].map(Into::into)), "{task}");
    assert!(task.body.any(&mut |inst| inst.op == Op::Store), "{task}");
    let is_mask =
        |&value: &Value| task.names.values[value] == Scalar::Bool.vector(compiled.gang.lanes);
    assert!(!task.body.any(&mut |inst| inst.args.iter().any(is_mask)), "{task}");
}

#[test]
fn packing_is_one_store_and_its_count_stays_in_a_register() {
    let compiled = compile(&format!(
        "#[spmd::kernel] fn k({SLICES}) -> usize {{
            let mut n = 0;
            for &x in foreach(a) {{
                if x > 5 {{ n += packed_store_active(&mut out[n..], x); }}
            }}
            n
        }}"
    ));
    compiled.main_loop().has(&["packed_store"]).lacks(&["scatter", "store", "load i64"]);
}

#[test]
fn a_varying_variable_stays_in_a_register() {
    let compiled = compile(
        "#[spmd::kernel] fn k(a: &[f32]) -> f32 {
            let mut sum: Varying<f32> = 0.0;
            for &x in foreach(a) { sum += x; }
            reduce_add(sum)
        }",
    );
    compiled.main_loop().has(&["fadd f32x16"]).lacks(&["store", "reduce"]);
}

#[test]
fn lanes_add_to_one_atomic_together() {
    let params = "a: &[u32], sum: &std::sync::atomic::AtomicU32";
    let body = "sum.fetch_add(a[i], std::sync::atomic::Ordering::Relaxed);";
    assert_eq!(compile(&kernel(params, body)).main_loop().count("atomic"), 1);
}

#[test]
fn independent_iterations_are_not_checked() {
    let source = kernel(SLICES, "out[i] = out[a[i] as usize] + 1;");
    assert!(compile(&source).main_loop().count("address") > 0);
    let trusted = compile(&source.replace("foreach", "foreach_independent"));
    trusted.main_loop().lacks(&["address"]);
}

#[test]
fn a_coherent_condition_does_not_make_code_lane_aware() {
    let with = |condition| {
        let source = kernel(SLICES, &format!("if {condition}(a[i] > 5) {{ out[i] = 1; }}"));
        compile_without(&source, Target::Avx512Icl, Optimisation::Skips)
    };
    assert_eq!(with("coherent").whole().lines(), with("").whole().lines());
}

#[test]
fn a_coherent_branch_is_skipped_however_short() {
    for body in
        ["if HINT(a[i] > 5) { out[i] = 1; }", "if !HINT(a[i] > 5) { continue; } out[i] = 1;"]
    {
        let with = |hint| compile(&kernel(SLICES, &body.replace("HINT", hint)));
        let [plain, hinted] = ["", "coherent"].map(|hint| with(hint).main_loop().count("reduce"));
        assert!(hinted > plain, "{body}");
    }
}
