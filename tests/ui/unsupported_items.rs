//! Items and uses that are rare, each in a kernel of its own.

#[spmd::module]
mod items {
    static mut COUNT: u32 = 0;

    union Bits {
        int: u32,
    }

    trait Lend {
        type Item<T>;
    }

    impl Lend for u8 {
        type Item<T> = T;
    }

    struct Generated;

    macro_rules! method {
        () => {
            fn two() -> u32 {
                2
            }
        };
    }

    impl Generated {
        method!();
        fn three() -> u32 {
            3
        }
    }

    const WORDS: [&u8; 40] = [&1; 40];

    #[spmd::kernel]
    fn a_mutable_static() -> u32 {
        unsafe { COUNT }
    }

    static HITS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);

    #[spmd::kernel]
    fn an_atomic_static() -> u32 {
        HITS.load(std::sync::atomic::Ordering::Relaxed)
    }

    #[spmd::kernel]
    fn a_union() -> u32 {
        unsafe { Bits { int: 1 }.int }
    }

    #[spmd::kernel]
    fn a_generic_associated_type() -> u32 {
        let one: <u8 as Lend>::Item<u32> = 1;
        one
    }

    #[spmd::kernel]
    fn a_macro_in_an_impl() -> u32 {
        Generated::three() + 1
    }

    #[spmd::kernel]
    fn a_large_table_of_references(i: usize) -> u8 {
        *WORDS[i]
    }

    #[spmd::kernel]
    fn a_long_message(xs: [u8; 300]) {
        println!("{xs:?}");
    }

    #[spmd::kernel]
    fn a_guard_with_effects(x: Option<(u8, u8)>, mut tries: u8) -> u8 {
        match x {
            Some((0, _) | (_, 0)) if { tries += 1; false } => 0,
            _ => tries,
        }
    }

    #[spmd::kernel]
    fn a_constraint_on_an_associated_type() -> usize {
        fn count(items: impl Iterator<Item: Copy>) -> usize {
            items.count()
        }
        count(0..3)
    }
}

fn main() {}
