//! What crosses iterations runs as vector code too.

use crate::harness::{Compiled, compile};

fn carrying(start: &str, body: &str, result: &str) -> Compiled {
    compile(&format!(
        "#[spmd::kernel] fn k(a: &[f32], b: &[u32], xs: &mut [f32], ns: &mut [u32], k: usize) -> {result} {{
            let mut s = {start};
            for i in foreach(0..a.len()) {{ {body} }}
            s
        }}"
    ))
}

#[test]
fn a_sum_stays_in_its_lanes_until_the_end() {
    let compiled = carrying("0.0", "s += a[i] * xs[i];", "f32");
    let main = compiled.main_loop().lacks(&["shuffle", "reduce"]).never_uses("boolx").is_regular();
    assert_eq!(main.count("fadd f32x16"), 4);
}

#[test]
fn a_sum_behind_a_reference_is_kept_in_registers() {
    carrying("0", "xs[k] += a[i];", "u32")
        .main_loop()
        .has(&["fadd f32x16"])
        .lacks(&["store", "shuffle"]);
}

#[test]
fn an_arg_min_is_selects() {
    let compiled = carrying("(f32::MAX, 0)", "if a[i] < s.0 { s = (a[i], i); }", "(f32, usize)");
    compiled
        .main_loop()
        .has(&["flt boolx16", "select f32x16"])
        .lacks(&["shuffle", "reduce"])
        .is_regular();
}

#[test]
fn an_arg_min_in_an_option_is_a_search_and_then_selects() {
    let body = "if a[i] > 0.0 && s.is_none_or(|(best, _)| a[i] < best) { s = Some((a[i], i)); }";
    let compiled = carrying("None::<(f32, usize)>", body, "Option<(f32, usize)>");
    compiled.main_loop().has(&["flt boolx16"]).lacks(&["select f32x16"]);
    compiled.whole().has(&["select f32x16"]).lacks(&["gather"]);
}

#[test]
fn an_exit_on_a_scan_leaves_other_loads_in_gangs() {
    for body in [
        "if s > k { break; } s += b[i] as usize;",
        "if i > s { break; } s = s.max(i + a[i] as usize);",
        "if s == 9 { break; } s += (a[i] > xs[0]) as usize;",
        "if s == 0 { break; } s -= (a[i] > 0.0) as usize;",
        "if s < k { break; } s -= b[i] as usize;",
        "let Some(slot) = ns.get_mut(s) else { break }; *slot = 1; s += b[i] as usize;",
    ] {
        carrying("0", body, "usize").main_loop().has(&["shuffle"]);
    }
}

#[test]
fn an_arg_min_may_look_up_what_follows_it() {
    let bodies = [
        "if a[i] < s.0 { s = (a[i], b[i], true); }",
        "if b[i] > 0 { if a[i] < s.0 && ns[i] > 0 { s = (a[i], b[i] + 1, true); } }",
        "if !(a[i] < s.0) { continue; } s = (a[i], b[i], true);",
    ];
    for body in bodies {
        let compiled = carrying("(f32::MAX, 0, false)", body, "(f32, u32, bool)");
        compiled.main_loop().has(&["flt boolx16", "select f32x16"]).lacks(&["shuffle"]);
    }
}

#[test]
fn tasks_take_a_first_pass_only_for_what_may_panic() {
    for (follower, passes) in [("i as u32", 1), ("b[i]", 2)] {
        let source = format!(
            "#[spmd::kernel] fn k(a: &[u32], b: &[u32]) -> (u32, bool) {{
                let (mut best, mut at, mut found) = (9, 0, false);
                for i in launch(0..a.len()) {{
                    let d = a[i];
                    if d % 3 == 0 {{ if d < best {{ (best, at, found) = (d, {follower}, true); }} }}
                }}
                (at, found)
            }}"
        );
        assert_eq!(compile(&source).whole().count("launch"), passes);
    }
}

#[test]
fn a_scan_is_shuffles() {
    let compiled = carrying("0", "ns[i] = s; s += b[i];", "u32");
    compiled
        .main_loop()
        .has(&["shuffle i32x16", "store ptr i32x16"])
        .lacks(&["scatter"])
        .never_uses("boolx");
}

#[test]
fn a_compaction_is_a_packed_store() {
    let compiled = carrying("0", "if a[i] > 0.0 { xs[s] = a[i]; ns[s] = b[i]; s += 1; }", "usize");
    compiled
        .main_loop()
        .has(&["packed_store ptr f32x16", "packed_store ptr i32x16"])
        .lacks(&["scatter"]);
}

#[test]
fn a_compaction_in_place_compares_no_addresses() {
    let compiled = carrying("0", "let x = xs[i]; if x > 0.0 { xs[s] = x; s += 1; }", "usize");
    let main = compiled.main_loop().has(&["packed_store"]).lacks(&["address"]);
    assert!(main.loops().is_empty());
}

#[test]
fn a_scan_feeds_a_compaction_in_one_pass() {
    let body =
        "if b[i] == 34 { s.0 = !s.0; } if b[i] == 44 && !s.0 { ns[s.1] = i as u32; s.1 += 1; }";
    carrying("(false, 0)", body, "(bool, usize)")
        .main_loop()
        .has(&["packed_store"])
        .lacks(&["scatter"]);
}

#[test]
fn a_search_tests_a_gang_at_a_time() {
    let compiled = carrying("0", "if a[i] > 1.0 { s = i; break; }", "usize");
    compiled.main_loop().has(&["load f32x16", "flt boolx16", "reduce"]).is_regular();
}

#[test]
fn a_histogram_works_out_its_bins_in_vectors() {
    let compiled = carrying("0", "ns[(a[i] * 8.0) as u8 as usize] += 1;", "u32");
    compiled.main_loop().has(&["fmul f32x16", "load i32"]).lacks(&["scatter"]);
}

#[test]
fn a_distance_known_at_run_time_is_tested_ahead_of_the_loop() {
    carrying("0", "xs[i] += xs[i + k];", "u32").main_loop().never_uses("boolx").is_regular();
}

#[test]
fn indices_that_may_collide_are_tested_for_each_gang() {
    let compiled = carrying("0", "xs[i] += xs[b[i] as usize];", "u32");
    let main = compiled.main_loop().has(&["gather", "store ptr f32x16"]);
    assert!(main.loops().is_empty());
}

#[test]
fn a_scan_takes_its_own_store_from_a_register() {
    let compiled =
        carrying("0", "if a[i] > 0.0 { ns[i] = b[i]; } s += ns[i]; xs[i] = s as f32;", "u32");
    compiled.main_loop().has(&["select i32x16", "shuffle i32x16"]).lacks(&["address", "gather"]);
}

#[test]
fn a_recursive_helper_decides_for_a_gang_at_a_time() {
    let source = "fn ones(x: u32) -> u32 { if x == 0 { 0 } else { x % 2 + ones(x / 2) } }
        #[spmd::kernel] fn k(a: &[u32], out: &mut [u32]) {
            let mut n = 0;
            for &x in foreach(a) { if ones(x) > 3 { out[n] = x; n += 1; } }
        }";
    compile(source).main_loop().has(&["try_call i32x16", "packed_store"]);
}

#[test]
fn hundreds_of_stores_stay_vector_code_if_they_are_plainly_apart() {
    let stores = |index: &str| -> String {
        (0..300).map(|k| format!("ns[{}] ^= b[i];", index.replace('K', &k.to_string()))).collect()
    };
    carrying("0", &stores("i * 300 + K"), "u32").whole().has(&["xor i32x16"]);
    carrying("0", &stores("K * 4096 + i"), "u32").main_loop().is_regular();
    carrying("0", &stores("(b[i] ^ K) as usize] += 1; ns[K"), "u32").whole().never_uses("i32x");
}

#[test]
fn a_large_helper_can_decide_what_is_kept() {
    let steps: String = (0..300).map(|k| format!("x = x * x + {k}.5;")).collect();
    let source = format!(
        "fn large(mut x: f32) -> f32 {{ {steps} x }}
        #[spmd::kernel] fn k(a: &[f32], out: &mut [f32]) {{
            let mut n = 0;
            for &x in foreach(a) {{ if large(x) > 0.0 {{ out[n] = large(-x); n += 1; }} }}
        }}"
    );
    compile(&source).whole().has(&["packed_store"]).lacks(&["call"]);
}

#[test]
fn a_very_long_body_is_cut_into_pieces() {
    let steps: String =
        (0..600).map(|k| format!("x = x * x + {k}; ns[i * 600 + {k}] = x;")).collect();
    let compiled = carrying("0", &format!("let mut x = b[i]; {steps}"), "u32");
    let sizes: Vec<usize> =
        compiled.module.functions.iter().map(|function| function.body.size()).collect();
    assert!(sizes.len() > 1 && sizes.iter().all(|&size| size < 8_000), "{sizes:?}");
}
