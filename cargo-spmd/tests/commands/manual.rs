//! The manual's walk from a slow kernel to a fast one.

use std::fs;

use crate::user::{User, assert_has, checkout};

#[test]
fn the_walk_prints_what_the_manual_shows() {
    let page = fs::read_to_string(checkout().join("docs/tool.md")).unwrap();
    let walk = page
        .split("\n## ")
        .find(|section| section.starts_with("Making a slow kernel fast"))
        .unwrap();
    let (user, mut commands) = (User::with_library(""), 0);
    for block in walk.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "rust" {
            user.write("src/lib.rs", text);
        } else if let Some(session) = text.strip_prefix("$ cargo spmd ") {
            // A line of three dots stands for what the manual leaves out.
            let (arguments, shown) = session.split_once('\n').unwrap();
            assert_has(&user.spmd(arguments), &Vec::from_iter(shown.split("...\n")));
            commands += 1;
        }
    }
    assert!(commands >= 3, "the walk has only {commands} commands");
    let last = user.cargo("build");
    assert!(last.succeeded, "{}", last.stderr);
}
