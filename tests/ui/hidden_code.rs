//! rustc would compile other code than the compiler can see.

#[spmd::kernel]
fn drops_a_local_type() -> u32 {
    struct Guard<'a>(&'a mut u32);

    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            *self.0 += 1;
        }
    }

    let mut count = 0;
    _ = Guard(&mut count);
    count
}

#[spmd::kernel]
fn hides_a_condition(mut x: u32) -> u32 {
    x /= 2;
    #[cfg_attr(true, cfg(false))]
    let x = 0;
    x
}

#[spmd::module]
mod rewritten {
    #[cfg_attr(true, inline, must_use)]
    fn plain() -> u32 {
        1
    }

    #[cfg_attr(false, memoise)]
    fn helper() -> u32 {
        2
    }

    #[spmd::kernel]
    fn kernel() -> u32 {
        plain() + helper()
    }
}

mod another_derive {
    use std::hash::Hash as Default;

    #[spmd::data]
    #[derive(Default)]
    struct Count(u32);
}

fn main() {}
