//! The same source gives what glam gives, in plain Rust and in a kernel on glam's own slices.

use bytemuck::{cast, cast_slice};
use spmd::prelude::*;

use crate::on_each_target;

#[spmd::data]
const RESULTS: usize = 20;

/// Makes `everything`, on the types that are in scope.
macro_rules! define {
    ($(#[$attribute:meta])*) => {
        $(#[$attribute])*
        pub fn everything(a: Vec3, b: Vec4, m: Mat4, out: &mut [Vec4; RESULTS]) {
            let (c, flat) = (b.truncate(), a.truncate());
            let (p, q) = (Quat::from_axis_angle(a.normalize(), b.w * 3.0), Quat::from_vec4(b).normalize());
            let corner = Mat3::from_mat4(m);
            let affine = Mat4::from_translation(c) * Mat4::from_quat(q) * Mat4::from_scale(a);
            let mut changed = b;
            changed += Vec4::ONE;
            changed *= 2.0;
            changed -= 0.5;
            changed /= Vec4::splat(3.0) + Vec4::W;

            out[0] = changed - 1.0 / (b.abs() + 1.0);
            out[1] = a.cross(c).extend(a.dot(c));
            out[2] = a.reflect(c.normalize_or_zero()).extend(a.distance(c));
            out[3] = flat.perp().extend(flat.perp_dot(Vec2::Y)).extend(flat.length());
            out[4] = b.clamp(-Vec4::X, Vec4::Z).lerp((b * 3.0).floor() + b.ceil(), 0.25);
            out[5] = Vec4::new(b.min_element(), a.max_element(), b.element_sum(), a.distance_squared(c));
            out[6] = (p * a).extend(p.dot(q));
            out[7] = (p * q).xyz().extend((p * q.inverse()).w);
            out[8] = (p.slerp(q, 0.3) * a).extend(p.length());
            out[9] = (p.lerp(q, 0.3) * a).extend(p.slerp(p, 0.5).w);
            out[10] = m * b;
            out[11] = m.transpose() * b;
            out[12] = m.inverse() * b;
            out[13] = (m * affine + Mat4::IDENTITY * 2.0 - m) * b;
            out[14] = affine.transform_point3(a).extend(m.determinant());
            out[15] = affine.transform_vector3(a).extend(corner.determinant());
            out[16] = m.project_point3(a * 0.1 + Vec3::ZERO.normalize_or_zero()).extend(0.0);
            out[17] = (corner.inverse() * a).extend(0.0);
            out[18] = (Mat3::from_quat(p) * Mat3::from_diagonal(c) * a).extend(0.0);
            out[19] = Mat4::default() * (Quat::default() * (a.abs() + 1.0).recip()).extend(0.0);
        }
    };
}

mod theirs {
    use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

    use super::RESULTS;

    define!();
}

use spmd::vector::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

define!(#[spmd::function]);

#[spmd::kernel(targets = "sse2, avx512skx")]
fn each(a: &[Vec3], b: &[Vec4], m: &[Mat4], out: &mut [[Vec4; RESULTS]]) {
    for (((&a, &b), &m), out) in foreach(a.iter().zip(b).zip(m).zip(out)) {
        everything(a, b, m, out);
    }
}

#[test]
fn results_are_those_of_glam() {
    fastrand::seed(1);
    let four = || glam::Vec4::from_array([(); 4].map(|()| fastrand::f32() * 2.0 - 1.0));
    let b: Vec<glam::Vec4> = (0..37).map(|_| four()).collect();
    let a: Vec<glam::Vec3> = b.iter().map(|_| four().truncate()).collect();
    // A heavy diagonal keeps the inverse tame.
    let matrix =
        |_| glam::Mat4::from_cols(four(), four(), four(), four()) + glam::Mat4::IDENTITY * 4.0;
    let m: Vec<glam::Mat4> = b.iter().map(matrix).collect();
    on_each_target(|| {
        let mut out = vec![[Vec4::ZERO; RESULTS]; a.len()];
        each(cast_slice(&a), cast_slice(&b), cast_slice(&m), &mut out);
        for (index, results) in out.iter().enumerate() {
            let mut expected = [glam::Vec4::ZERO; RESULTS];
            theirs::everything(a[index], b[index], m[index], &mut expected);
            for (row, (&result, expected)) in results.iter().zip(expected).enumerate() {
                let is_close = expected
                    .abs_diff_eq(cast(result), 1e-5 * expected.abs().max_element().max(1.0));
                assert!(is_close, "row {row} is {result:?}, and glam gives {expected}");
            }
        }
    });
}

#[test]
fn the_other_types_cast_too() {
    assert_eq!(cast::<_, Vec2>(glam::vec2(1.0, 2.0)), Vec2::new(1.0, 2.0));
    assert_eq!(
        cast::<_, Quat>(glam::Quat::from_xyzw(1.0, 2.0, 3.0, 4.0)).xyz(),
        Vec3::new(1.0, 2.0, 3.0)
    );
    let columns = glam::Mat3::from_cols(glam::Vec3::Y, glam::Vec3::Z, glam::Vec3::X);
    assert_eq!(cast::<_, Mat3>(columns), Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X));
}

#[spmd::module]
mod scene {
    use spmd::vector::{Vec3, vec3};

    pub fn lifted(point: Vec3) -> Vec3 {
        point + vec3(0.0, 1.0, 0.0)
    }
}

#[spmd::kernel]
fn height(point: spmd::vector::Vec3) -> f32 {
    scene::lifted(point).dot(spmd::vector::Vec3::Y)
        + spmd::random::Rng::new(0, 0).next_below(1) as f32
}

#[test]
fn they_can_be_named_by_their_paths() {
    on_each_target(|| assert_eq!(height(Vec3::ONE), 2.0));
}
