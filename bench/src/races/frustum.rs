//! Which spheres are at least partly inside six planes.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn cull(planes: &[[f32; 4]; 6], xs: &[f32], ys: &[f32], zs: &[f32], radii: &[f32], out: &mut [u8]) {
    for i in foreach(0..out.len()) {
        let (x, y, z, radius) = (xs[i], ys[i], zs[i], radii[i]);
        let mut visible = true;
        for plane in planes {
            visible &= plane[0] * x + plane[1] * y + plane[2] * z + plane[3] > -radius;
        }
        out[i] = visible as u8;
    }
}

type Ispc = unsafe extern "C" fn(
    *const [f32; 4],
    i32,
    *const f32,
    *const f32,
    *const f32,
    *const f32,
    *mut u8,
);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(2000, 8_000_001);
    let mut inputs = Inputs::new();
    let planes = [(); 6].map(|()| inputs.point(1.0).normalised()).map(|n| [n.x, n.y, n.z, 0.5]);
    let [xs, ys, zs] = [(); 3].map(|()| inputs.floats(count, -1.0..1.0));
    let radii = inputs.floats(xs.len(), 0.0..0.2);
    track
        .race(vec![0; xs.len()], Agreement::MostlyWithin(0.0))
        .rust(cull_in, |kernel, out| kernel(&planes, &xs, &ys, &zs, &radii, out))
        // SAFETY: there are six planes, and the slices have one length.
        .ispc(&["cull"], |kernel: Ispc, out| unsafe {
            kernel(
                planes.as_ptr(),
                xs.len() as i32,
                xs.as_ptr(),
                ys.as_ptr(),
                zs.as_ptr(),
                radii.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
