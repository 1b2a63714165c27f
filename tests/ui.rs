//! The errors that users see. `TRYBUILD=overwrite cargo test --test ui` records them afresh.

#[test]
fn errors_point_at_the_cause_and_say_what_to_write() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
