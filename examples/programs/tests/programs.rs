//! Runs each program on a small input, and checks what it makes against what is known otherwise.

use std::path::Path;
use std::process::{Command, Output};

use image::{Rgb, RgbImage, Rgba, RgbaImage};

const PATH_TRACER: &str = env!("CARGO_BIN_EXE_path_tracer");
const PICTURE: &str = env!("CARGO_BIN_EXE_picture");

fn start(program: &str, folder: &Path, arguments: &str) -> Output {
    Command::new(program).current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

/// What the program prints.
fn run(program: &str, folder: &Path, arguments: &str) -> String {
    let Output { status, stdout, stderr } = start(program, folder, arguments);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    let printed = String::from_utf8(stdout).unwrap();
    assert!(printed.contains("as fast as scalar Rust"), "{printed}");
    printed
}

fn number_after(words: &str, printed: &str) -> f64 {
    let rest = printed.split_once(words).unwrap_or_else(|| panic!("no `{words}` in {printed}")).1;
    rest.split([' ', ',', '\n']).next().unwrap().parse().unwrap()
}

#[test]
fn the_path_tracer_draws_what_scalar_rust_does() {
    let folder = tempfile::tempdir().unwrap();
    run(PATH_TRACER, folder.path(), "vector.png --width 64 --samples 4");
    let mut scalar = Command::new(PATH_TRACER);
    scalar.current_dir(&folder).env("SPMD_TARGET", "generic-1");
    assert!(
        scalar.args(["scalar.png", "--width=64", "--samples=4"]).output().unwrap().status.success()
    );
    let [vector, scalar] = ["vector.png", "scalar.png"]
        .map(|name| image::open(folder.path().join(name)).unwrap().into_rgb8());

    // A rounding can send a path another way.
    let differing = vector.iter().zip(scalar.iter()).filter(|(x, y)| x.abs_diff(**y) > 1).count();
    assert!(differing < vector.len() / 50, "{differing} values differ");
    let Rgb([red, green, blue]) = vector[(15, 15)];
    assert!(red > green + 30 && red > blue + 30, "the left sphere is red");
}

#[test]
fn black_and_white_shrink_to_half_the_light() {
    let folder = tempfile::tempdir().unwrap();
    let checks = RgbImage::from_fn(96, 64, |x, y| Rgb([(x + y) as u8 % 2 * 255; 3]));
    checks.save(folder.path().join("échecs.png")).unwrap();
    for output in ["small.png", "small.jpg"] {
        run(PICTURE, folder.path(), &format!("échecs.png {output} --width 24"));
        let small = image::open(folder.path().join(output)).unwrap().into_rgb8();
        assert_eq!(small.dimensions(), (24, 16));
        // In sRGB that is 187.5, where averaging the bytes would give 127.5.
        assert!(small.iter().all(|value| (186..=189).contains(value)), "{small:?}");
    }
}

#[test]
fn clear_pixels_lend_no_colour_to_a_blur() {
    let folder = tempfile::tempdir().unwrap();
    let half = |x, _| if x < 20 { Rgba([255u8, 0, 0, 255]) } else { Rgba([0, 255, 0, 0]) };
    RgbaImage::from_fn(40, 3, half).save(folder.path().join("half.png")).unwrap();
    run(PICTURE, folder.path(), "half.png blurred.png --blur 2");
    let blurred = image::open(folder.path().join("blurred.png")).unwrap().into_rgba8();
    // The normal distribution at 0.25 and -0.25.
    assert_eq!([19, 20].map(|x| blurred[(x, 1)].0), [[255, 0, 0, 153], [255, 0, 0, 102]]);
}

#[test]
fn a_file_that_is_no_picture_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.png"), "words").unwrap();
    let Output { status, stderr, .. } = start(PICTURE, folder.path(), "notes.png out.png");
    assert!(!status.success());
    assert!(String::from_utf8(stderr).unwrap().contains("cannot read notes.png"));
}

#[test]
fn heat_fades_as_the_exact_solution_does() {
    let printed = run(env!("CARGO_BIN_EXE_heat"), ".".as_ref(), "--size 41 --steps 200");
    let exact = (-2.0 * std::f64::consts::PI.powi(2) * 0.025).exp();
    assert!((number_after("point is ", &printed) - exact).abs() < 1e-3, "{printed}");
    assert!(number_after("error is ", &printed) < 1e-3, "{printed}");
}

/// The program fails if Arrow's kernels disagree.
#[test]
fn the_query_skips_nulls() {
    let printed = run(env!("CARGO_BIN_EXE_columns"), ".".as_ref(), "--rows 20003");
    let share = number_after("count: ", &printed) / 20003.0;
    assert!((share - 0.9 * 0.9 * 23.0 / 49.0).abs() < 0.02, "{printed}");
}

/// The program fails if scalar Rust disagrees.
#[test]
fn particles_stay_above_the_floor() {
    let printed = run(env!("CARGO_BIN_EXE_particles"), ".".as_ref(), "--count 101 --steps 300");
    assert!(number_after("particle is at ", &printed) >= 0.0, "{printed}");
    assert!(number_after("scalar Rust\n", &printed) >= 101.0, "each bounces: {printed}");
}
