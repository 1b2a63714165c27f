//! Linear blend skinning: arrays of structs in and out, and a matrix gathered for each of four bones.

use self::mesh::{Transform, Vertex};
use super::prelude::*;

#[spmd::module]
mod mesh {
    use crate::geometry::Vec3;

    #[repr(C)]
    pub struct Vertex {
        pub position: Vec3,
        pub normal: Vec3,
        pub bones: [u32; 4],
        pub weights: [f32; 4],
    }

    #[derive(Default)]
    #[repr(C)]
    pub struct Transform {
        pub axes: [Vec3; 3],
        pub origin: Vec3,
    }

    impl Transform {
        #[inline(always)]
        pub fn add_scaled(&mut self, other: &Transform, weight: f32) {
            for (axis, &added) in self.axes.iter_mut().zip(&other.axes) {
                *axis = *axis + added * weight;
            }
            self.origin = self.origin + other.origin * weight;
        }

        #[inline(always)]
        pub fn turn(&self, v: Vec3) -> Vec3 {
            self.axes[0] * v.x + self.axes[1] * v.y + self.axes[2] * v.z
        }
    }
}

#[forms]
#[spmd::kernel(float = "contract")]
fn skin(
    bones: &[Transform],
    vertices: &[Vertex],
    positions: &mut [[f32; 3]],
    normals: &mut [[f32; 3]],
) {
    for (i, vertex) in foreach(vertices.iter().enumerate()) {
        let mut blended = Transform::default();
        for (&bone, &weight) in vertex.bones.iter().zip(&vertex.weights) {
            blended.add_scaled(&bones[bone as usize], weight);
        }
        positions[i] = (blended.turn(vertex.position) + blended.origin).to_array();
        normals[i] = blended.turn(vertex.normal).normalised().to_array();
    }
}

const BONES: u32 = 64;

fn vertex(inputs: &mut Inputs) -> Vertex {
    let shares = [(); 4].map(|()| inputs.float(0.1..1.0));
    Vertex {
        position: inputs.point(1.0),
        normal: inputs.point(1.0).normalised(),
        bones: [(); 4].map(|()| inputs.integer(0..BONES)),
        weights: shares.map(|share| share / shares.iter().sum::<f32>()),
    }
}

fn bone(inputs: &mut Inputs) -> Transform {
    let (x, up) = (inputs.point(1.0).normalised(), inputs.point(1.0));
    let y = up.cross(x).normalised();
    Transform { axes: [x, y, x.cross(y)], origin: inputs.point(1.0) }
}

type Ispc = unsafe extern "C" fn(*const Transform, i32, *const Vertex, *mut f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let (mut inputs, count) = (Inputs::new(), track.size.count(5000, 1_600_001));
    let bones: Vec<_> = (0..BONES).map(|_| bone(&mut inputs)).collect();
    let vertices: Vec<_> = (0..count).map(|_| vertex(&mut inputs)).collect();
    track
        .race(vec![0.0; 6 * count], Agreement::Within(1e-4))
        .rust(skin_in, |kernel, out| {
            let (positions, normals) = out.as_chunks_mut().0.split_at_mut(count);
            kernel(&bones, &vertices, positions, normals)
        })
        // SAFETY: each vertex names bones that exist, and each half of `out` has three floats for it.
        .ispc(&["skin"], |kernel: Ispc, out| unsafe {
            let (positions, normals) = out.split_at_mut(3 * count);
            let (positions, normals) = (positions.as_mut_ptr(), normals.as_mut_ptr());
            kernel(bones.as_ptr(), count as i32, vertices.as_ptr(), positions, normals)
        })?
        .run()
}
