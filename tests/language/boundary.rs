//! What passes between a kernel and its caller.

use std::marker::PhantomData;
use std::ops::Range;

use spmd::prelude::*;

use crate::harness::{agree, numbers};

#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
struct Vertex {
    weight: f32,
    position: [f32; 4],
    bias: f32,
}

/// rustc moves the field that has spare values to an end.
#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
struct Niched {
    first: u8,
    letter: char,
    tuple: (u8, u32, u8),
    flag: bool,
    maybe: Option<u16>,
    bytes: [u8; 4],
}

#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Aligned<T>(u16, bool, T, PhantomData<T>);

#[spmd::data]
struct Mesh {
    scale: f32,
    vertices: Vec<Vertex>,
    indices: Box<[u16]>,
    rows: Vec<Vec<u8>>,
}

#[spmd::data]
struct View<'a> {
    gain: u8,
    input: &'a [u32],
    output: &'a mut [u32],
    part: Range<usize>,
}

in_lanes!(
    fn fields_lie_where_rustc_puts_them(x: u32) -> (Niched, Aligned<u64>, Vertex) {
        let byte = x as u8;
        let niched = Niched {
            first: 1,
            letter: byte.into(),
            tuple: (2, x, 3),
            flag: x > 9,
            maybe: x.try_into().ok(),
            bytes: x.to_be_bytes(),
        };
        (
            niched,
            Aligned(4, x < 5, x.into(), PhantomData),
            Vertex { weight: 5.0, position: [x as f32; 4], bias: 6.0 },
        )
    }
);

#[test]
fn a_vec_in_a_struct_is_a_slice() {
    #[spmd::kernel]
    #[allow(clippy::ptr_arg)]
    fn kernel(mesh: &Mesh, extra: Vec<f32>, out: &mut Vec<f32>) {
        for (i, &index) in foreach(mesh.indices.iter().enumerate()) {
            if let Some(vertex) = mesh.vertices.get(usize::from(index)) {
                let row = &mesh.rows[i % mesh.rows.len()];
                out[i] = vertex.position[1] * mesh.scale + vertex.bias + extra[row.len()];
            }
        }
    }

    let mut vertices = Vec::with_capacity(99);
    vertices.extend((0..40).map(|n| Vertex { weight: 0.0, position: [n as f32; 4], bias: 0.5 }));
    let indices = numbers().into_iter().map(|x| x as u16 % 50).collect();
    let mesh = Mesh { scale: 2.0, vertices, indices, rows: vec![vec![], vec![1, 2]] };
    agree(|| {
        let mut out = vec![-1.0; mesh.indices.len()];
        kernel(&mesh, vec![100.0, 200.0, 300.0], &mut out);
        out
    });
}

#[test]
fn the_items_of_a_loop_may_be_vecs() {
    #[spmd::kernel]
    fn kernel(rows: &[Vec<u32>], out: &mut [usize]) {
        for (row, length) in foreach(rows.iter().zip(out)) {
            *length = if row.is_empty() { 99 } else { row.len() };
        }
    }

    let rows: Vec<_> = (0..70).map(|length| vec![0; length % 5]).collect();
    agree(|| {
        let mut out = vec![0; rows.len()];
        kernel(&rows, &mut out);
        out
    });
}

#[test]
fn a_struct_of_slices_is_passed_both_ways() {
    #[spmd::kernel]
    fn by_reference(view: &mut View<'_>) {
        for i in foreach(view.part.clone()) {
            view.output[i] = view.input[i] >> view.gain;
        }
        view.gain += 1;
    }

    #[spmd::kernel]
    fn by_value(View { gain, input, output, part }: View<'_>) -> &mut [u32] {
        for i in foreach(part) {
            output[i] ^= input[i] << gain;
        }
        &mut output[1..]
    }

    agree(|| {
        let (input, mut output) = (numbers(), numbers());
        let mut view = View { gain: 2, input: &input, output: &mut output, part: 3..150 };
        by_reference(&mut view);
        by_value(view).to_vec()
    });
}

#[test]
fn options_and_results_pass_in_pieces() {
    #[spmd::kernel]
    fn kernel<'a>(
        xs: Option<&'a [u32]>,
        start: Result<Vertex, (i8, char)>,
        table: [u16; 50],
    ) -> Result<(&'a u32, Vertex), Option<[u16; 50]>> {
        let mut vertex =
            start.map_err(|(code, letter)| (code < 0 && letter == 'é').then_some(table))?;
        let (xs, mut count) = (xs.ok_or(None)?, 0_u16);
        for &x in foreach(xs) {
            count += table[x as usize % 50];
        }
        vertex.bias = count.into();
        Ok((&xs[5], vertex))
    }

    let (inputs, table) = (numbers(), std::array::from_fn(|at| at as u16));
    let vertex = Vertex { weight: 1.0, position: [2.0; 4], bias: 0.0 };
    agree(|| {
        let cases = [
            (Some(&inputs[..]), Ok(vertex)),
            (None, Ok(vertex)),
            (None, Err((-1, 'é'))),
            (None, Err((1, 'é'))),
        ];
        cases.map(|(xs, start)| kernel(xs, start, table)).into()
    });
}

#[test]
#[allow(clippy::borrowed_box, clippy::boxed_local, clippy::ptr_arg)]
fn a_box_or_a_vec_as_a_parameter_is_a_slice() {
    #[spmd::kernel]
    fn kernel(owned: Box<[u32]>, shared: &Vec<u32>, out: &mut Box<[u32]>) {
        for i in foreach(0..owned.len()) {
            out[i] = owned[i] ^ shared[i / 2];
        }
    }

    agree(|| {
        let mut out = numbers().into();
        kernel(numbers().into(), &numbers(), &mut out);
        out.into_vec()
    });
}
