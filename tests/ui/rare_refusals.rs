#[spmd::module]
mod opaque {
    pub trait Source {
        fn items(&self) -> impl Iterator<Item = u32>;
    }

    impl Source for u32 {
        fn items(&self) -> impl Iterator<Item = u32> {
            0..*self
        }
    }

    pub fn total(source: impl Source) -> u32 {
        source.items().sum()
    }
}

#[spmd::kernel]
fn opaque_result_of_a_trait(x: u32) -> u32 {
    opaque::total(x)
}

macro_rules! zero {
    () => {
        0
    };
}

#[spmd::kernel]
fn macro_as_a_pattern(x: u32) -> bool {
    match x {
        zero!() => true,
        _ => false,
    }
}

#[spmd::kernel]
fn glob_of_a_local_enum(x: u32) -> u32 {
    enum Side {
        Left,
        Right,
    }
    {
        use Side::*;
        (if x > 0 { Left } else { Right }) as u32
    }
}

#[spmd::kernel]
fn variable_named_like_an_item(x: u32) -> u32 {
    fn twice(x: u32) -> u32 {
        2 * x
    }
    let twice = twice(x);
    twice + 1
}

#[spmd::data]
const ROWS: [&[u32]; 2] = [&[1, 2], &[3]];

#[spmd::function]
fn rows() -> &'static [&'static [u32]; 2] {
    &ROWS
}

#[spmd::kernel]
fn reference_to_a_constant_of_references(k: usize) -> u32 {
    rows()[k][0]
}

#[spmd::kernel(instantiate(T = ['static]))]
fn lifetime_as_an_instance<T: Copy>(x: T) -> T {
    x
}

#[spmd::function]
fn offset() -> u32 {
    1
}

macro_rules! beside_a_closure {
    ($($call:tt)*) => {
        #[spmd::kernel]
        fn one_spelling_for_two_things() -> u32 {
            let offset = || 2;
            offset() + $($call)*
        }
    };
}

beside_a_closure!(offset());

macro_rules! word {
    () => {
        u32
    };
}

#[spmd::kernel]
fn macro_as_a_type(_: word!()) {}

#[spmd::module]
mod pointers {
    fn apply(step: fn(u32) -> u32, x: u32) -> u32 {
        step(x)
    }

    #[spmd::kernel]
    fn passes_a_function_pointer(x: u32) -> u32 {
        apply(|x| x + 1, x)
    }
}

fn main() {}
