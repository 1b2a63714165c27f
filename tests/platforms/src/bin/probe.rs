//! Prints the target that dispatch picks, and the lanes of the code that then runs.

fn main() {
    println!("{} {}", spmd::Target::active(), spmd_platforms::check());
}
