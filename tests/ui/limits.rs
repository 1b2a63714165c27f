//! Each limit on size.

/// Defines `$name` as `$item` makes it from the name before it.
macro_rules! chain {
    ($item:ident, $($names:ident)*) => { chain!(@ $item [] $($names)*); };
    (@ $item:ident [$($done:tt)*] $before:ident $name:ident $($rest:ident)*) => {
        chain!(@ $item [$($done)* ($name $before)] $name $($rest)*);
    };
    (@ $item:ident [$($done:tt)*] $last:ident) => { $item!($($done)*); };
}

macro_rules! calls_twice {
    ($(($name:ident $before:ident))*) => {
        #[spmd::module]
        mod doubling {
            pub fn a(x: u32) -> u32 { x / spmd::prelude::reduce_add(x) }
            $(pub fn $name(x: u32) -> u32 { $before($before(x)) })*
        }
    };
}

macro_rules! two_instances {
    ($(($name:ident $before:ident))*) => {
        #[spmd::module]
        mod branching {
            pub fn a<T>() {}
            $(pub fn $name<T>() { $before::<[T; 1]>(); $before::<[T; 2]>(); })*
        }
    };
}

macro_rules! large_instances {
    ($(($name:ident $before:ident))*) => {
        #[spmd::module]
        mod bulky {
            type Wide = [u8; 32];
            pub fn a<T>(x: &mut [Wide; 4]) { $(let $name = x[0]; x[1] = $name; x[2] = x[3];)* }
            $(pub fn $name<T>(x: &mut [Wide; 4]) { $before::<[T; 1]>(x); $before::<[T; 2]>(x); })*
        }
    };
}

chain!(large_instances, a b c d e f g h i j);
chain!(calls_twice, a b c d e f g h i j k l m n o p q r s t u v w);
chain!(two_instances, a b c d e f g h i j k l m n);

#[spmd::kernel]
fn too_large_once_inlined(x: u32) -> u32 {
    doubling::w(x)
}

#[spmd::kernel]
fn too_many_instances() {
    branching::n::<u8>();
}

#[spmd::kernel]
fn too_large_in_all(x: &mut [[u8; 32]; 4]) {
    bulky::j::<u8>(x);
}

#[spmd::kernel(instantiate(M = [1, 2, 3, 4, 5, 6, 7, 8, 9], N = [1, 2, 3, 4, 5, 6, 7, 8]))]
fn too_many_listed<const M: usize, const N: usize>() {}

#[spmd::kernel]
fn too_complex_a_type(x: u8) {
    let x = (x, x, x, x, x, x);
    let x = (x, x, x, x, x, x);
    let x = (x, x, x, x, x, x);
    let _ = (x, x, x, x, x, x);
}

#[spmd::function]
const fn depth(n: u32) -> u32 {
    if n == 0 { 0 } else { 1 + depth(n - 1) }
}

#[spmd::module]
mod slow {
    pub struct Sum<const N: u32>;

    impl<const N: u32> Sum<N> {
        pub const VALUE: u32 = super::depth(N);
    }
}

#[spmd::kernel]
fn too_long_a_constant() -> u32 {
    slow::Sum::<300>::VALUE
}

#[spmd::module]
mod nested {
    pub struct Once<T>(pub T);
    pub type Four<T> = Once<Once<Once<Once<T>>>>;
    pub type Sixteen<T> = Four<Four<Four<Four<T>>>>;
    pub type SixtyFour<T> = Sixteen<Sixteen<Sixteen<Sixteen<T>>>>;
    pub type Many<T> = SixtyFour<SixtyFour<SixtyFour<T>>>;
}

#[spmd::kernel]
fn too_long_a_chain() -> usize {
    use nested::Many;
    size_of::<Many<Many<Many<u8>>>>()
}

fn main() {}
