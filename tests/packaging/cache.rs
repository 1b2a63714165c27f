//! What one build leaves for the next, and all that may befall it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{PROGRAM, UserCrate, binary, succeed, target_folder};

/// Prints what the kernel gives, and then where and how it panics.
const EDITED: &str = r#"
use spmd::prelude::*;

#[spmd::data]
const STEP: u32 = 2;

macro_rules! kernel {
    ($x:ident) => {
        #[spmd::kernel]
        fn shadowed(out: &mut [u32]) {
            for slot in foreach(out) {
                let $x = STEP;
                let x = 10;
                *slot = $x + x;
            }
        }
    };
}
kernel!(x);

#[spmd::kernel]
fn checked(xs: &[u32]) {
    for &r#in in foreach(xs) {
        assert!(r#in < 5);
    }
}

fn main() {
    let mut out = [0; 40];
    shadowed(&mut out);
    print!("{} ", out[39]);
    std::panic::set_hook(Box::new(|panic| {
        print!("{} {}", panic.location().unwrap().line(), panic.payload_as_str().unwrap())
    }));
    _ = std::panic::catch_unwind(|| checked(&out));
}
"#;

/// The `out` folder of the package `spmd`.
fn cache_folder(user: &UserCrate) -> PathBuf {
    let messages = succeed(user.cargo(&[]).arg("--message-format=json")).stdout;
    let messages = String::from_utf8(messages).unwrap();
    let folders =
        messages.split("\"out_dir\":\"").skip(1).filter_map(|rest| rest.split('"').next());
    folders.map(PathBuf::from).find(|folder| folder.join("platform.rs").exists()).unwrap()
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.file_name().unwrap().to_string_lossy().contains("spmd_"));
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn empty(folder: &Path) {
    files(folder).keys().for_each(|path| fs::remove_file(path).unwrap());
}

fn is_library(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "a")
}

#[test]
fn whatever_befalls_the_cache_the_same_bytes_are_built() {
    let user = UserCrate::new();
    let folder = cache_folder(&user);
    let rebuild = || {
        user.write(PROGRAM);
        assert_eq!(user.build(&[]), "");
        assert_eq!(user.run(&[]), "vector");
        fs::read(binary()).unwrap()
    };
    empty(&folder);
    let (program, cached) = (rebuild(), files(&folder));
    assert!(cached.keys().any(|path| is_library(path)));

    type Damage = fn(&Path, &[u8]) -> std::io::Result<()>;
    let damages: [Damage; 4] = [
        |_, _| Ok(()),
        |path, _| fs::remove_file(path),
        |path, bytes| fs::write(path, &bytes[..bytes.len() / 2]),
        |path, bytes| {
            let mut bytes = bytes.to_vec();
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            fs::write(path, bytes)
        },
    ];
    for damage in damages {
        for is_hit in [is_library, |_: &Path| true] {
            let hit = cached.iter().filter(|(path, _)| is_hit(path));
            hit.for_each(|(path, bytes)| damage(path, bytes).unwrap());
            assert!(rebuild() == program && files(&folder) == cached);
        }
    }
    fs::remove_dir_all(&folder).unwrap();
    assert!(rebuild() == program);
}

#[test]
fn an_unchanged_kernel_runs_none_of_the_compiler() {
    let user = UserCrate::new();
    let folder = cache_folder(&user);
    empty(&folder);
    user.write(EDITED);
    user.build(&[]);
    // That is the parsed library, which the front end would write anew.
    let parsed: Vec<_> =
        files(&folder).into_keys().filter(|path| path.extension().is_none()).collect();
    assert!(!parsed.is_empty());
    parsed.iter().for_each(|path| fs::remove_file(path).unwrap());
    let before = files(&folder);
    // Each of the three items has one for its attribute and its carrier, and each kernel a third.
    let memos = before.keys().filter(|path| path.extension().is_some_and(|end| end == "memo"));
    assert_eq!(memos.count(), 8);

    user.write(&EDITED.replace("out[39]", "out[39] + 1"));
    user.build(&[]);
    assert_eq!(user.run(&[]), "13 24 assertion failed: r#in < 5");
    assert!(files(&folder) == before);
}

#[test]
fn every_change_to_a_kernel_is_seen() {
    let user = UserCrate::new();
    for (old, new, expected) in [
        ("", "", "12 24 assertion failed: r#in < 5"),
        ("u32 = 2", "u32 = 3", "13 24 assertion failed: r#in < 5"),
        ("        assert!", "\n        assert!", "12 25 assertion failed: r#in < 5"),
        ("r#in < 5", "r#in <5", "12 24 assertion failed: r#in <5"),
        // The kernel gets the same names, which now are one variable.
        ("$x + x", " x + x", "20 24 assertion failed: r#in < 5"),
        ("", "", "12 24 assertion failed: r#in < 5"),
    ] {
        user.write(&EDITED.replacen(old, new, 1));
        user.build(&[]);
        assert_eq!(user.run(&[]), expected);
    }
}

/// Each rustc sweeps all that it may, while the others write and link the same library.
#[test]
fn builds_at_once_share_the_cache() {
    let user = UserCrate::new();
    empty(&cache_folder(&user));
    let names = ["a", "b", "c", "d", "e", "f"];
    let folder = user.folder.path().join("src/bin");
    fs::create_dir(&folder).unwrap();
    for name in names {
        let source = "#[path = \"../main.rs\"]\nmod program;\nfn main() { program::main() }";
        fs::write(folder.join(name).with_extension("rs"), source).unwrap();
    }
    for _ in 0..2 {
        user.write(&PROGRAM.replace("fn main", "pub fn main"));
        succeed(user.cargo(&[("SPMD_CACHE_MEGABYTES", "0")]).arg("--jobs=4"));
        for name in names {
            let program = target_folder().join("debug").join(name);
            assert_eq!(succeed(&mut user.command(&program)).stdout, b"vector");
        }
    }
}

#[test]
fn the_cache_keeps_to_its_size() {
    let user = UserCrate::new();
    let folder = cache_folder(&user);
    let size_after_edit = |step: u32, megabytes: &str| {
        user.write(&EDITED.replace("u32 = 2", &format!("u32 = {step}")));
        user.build(&[("SPMD_CACHE_MEGABYTES", megabytes)]);
        assert!(user.run(&[]).starts_with(&format!("{} ", 10 + step)));
        files(&folder).values().map(Vec::len).sum::<usize>()
    };
    let of_one_build = size_after_edit(10, "0");
    let grown = (11..14).map(|step| size_after_edit(step, "100")).max().unwrap();
    assert!(grown > of_one_build + 10_000);
    assert!(size_after_edit(14, "0.001") < of_one_build + 1000);
}

#[test]
fn cargo_check_makes_no_code_but_finds_the_last_kind_of_error() {
    let user = UserCrate::new();
    let folder = cache_folder(&user);
    empty(&folder);
    succeed(&mut user.cargo_to("check", &[]));
    // Cargo too passes the arguments in a file, if they are too long for the system.
    let wrapper = user.folder.path().join("wrapper");
    let script = r#"rustc=$1; shift; printf '%s\n' "$@" >arguments; exec "$rustc" @arguments"#;
    fs::write(&wrapper, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    succeed(user.cargo_to("check", &[]).env("RUSTC_WORKSPACE_WRAPPER", wrapper));
    let cached = files(&folder);
    assert!(!cached.is_empty() && !cached.keys().any(|path| is_library(path)));

    user.write(&PROGRAM.replace("sum += xs[i]", "sum = sum * sum + xs[i]"));
    let [checked, built] =
        ["check", "build"].map(|verb| user.cargo_to(verb, &[]).output().unwrap());
    assert!(!checked.status.success());
    assert!(String::from_utf8_lossy(&checked.stderr).contains("--> src/main.rs:10"));
    assert_eq!(checked.stderr, built.stderr);
}
