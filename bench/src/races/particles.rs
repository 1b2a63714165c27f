//! Particles that fall and bounce, as an array of structs that is changed in place.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn bounce(dt: f32, particles: &mut [[f32; 6]]) {
    for particle in foreach(particles) {
        particle[4] -= 9.75 * dt;
        for axis in 0..3 {
            particle[axis] += particle[3 + axis] * dt;
            if particle[axis].abs() > 1.0 {
                particle[axis] = particle[axis].clamp(-1.0, 1.0);
                particle[3 + axis] = -particle[3 + axis];
            }
        }
    }
}

type Ispc = unsafe extern "C" fn(f32, i32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let (dt, count) = (0.0625, track.size.count(1500, 5_000_001));
    track
        .race(Inputs::new().floats(6 * count, -1.0..1.0), Agreement::MostlyWithin(1e-5))
        .rust(bounce_in, |kernel, particles| kernel(dt, particles.as_chunks_mut().0))
        // SAFETY: there are six floats for each particle.
        .ispc(&["bounce"], |kernel: Ispc, particles| unsafe {
            kernel(dt, count as i32, particles.as_mut_ptr())
        })?
        .run()
}
