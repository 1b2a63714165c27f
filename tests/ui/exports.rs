#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU32;

#[spmd::module]
mod types {
    pub struct Loose(pub u8, pub u32);

    #[repr(C, packed)]
    pub struct Packed(pub u8, pub u32);

    #[repr(C)]
    pub struct Cell {
        pub heat: f32,
        pub is_wall: bool,
    }

    #[repr(C)]
    pub struct View<'a> {
        pub row: &'a [f32],
    }

    #[repr(C)]
    pub enum Mode {
        Fast,
        Exact,
    }

    impl Cell {
        #[spmd::kernel(export)]
        pub fn method(&self) {}
    }
}

use types::{Cell, Loose, Mode, Packed, View};

#[spmd::kernel(export)]
fn invalid_bits(_: &mut [bool], _: &[Cell], _: char, _: Mode) {}

#[spmd::kernel(export)]
fn layouts(_: &[Loose], _: Packed, _: (f32, f32), _: &[[u8; 0]]) -> Option<usize> {
    None
}

#[spmd::kernel(export)]
fn pointers<'a>(_: *const f32, _: &Vec<f32>, _: &AtomicU32, view: View<'a>) -> &'a [f32] {
    view.row
}

#[spmd::kernel(export, instantiate(T = [f32]))]
fn generic<T: Copy>(_: T) {}

#[spmd::kernel(export)]
fn größe() {}

#[spmd::kernel(export = "two words")]
fn no_identifier() {}

#[spmd::kernel(export = "delete")]
fn keyword() {}

#[spmd::kernel(export = 3)]
fn no_string() {}

#[spmd::kernel(export = "exp")]
fn chosen_name_is_unsafe() {}

fn main() {}
