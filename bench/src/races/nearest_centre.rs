//! The step of k-means that gives each point of four dimensions its nearest centre.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn assign(centres: &[[f32; 4]], points: &[[f32; 4]], out: &mut [u32]) {
    for (point, label) in foreach(points.iter().zip(out)) {
        let (mut least, mut nearest) = (f32::MAX, 0);
        for (k, centre) in centres.iter().enumerate() {
            let square: f32 = point.iter().zip(centre).map(|(p, c)| (p - c) * (p - c)).sum();
            if square < least {
                (least, nearest) = (square, k);
            }
        }
        *label = nearest as u32;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const [f32; 4], i32, *const [f32; 4], *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let mut inputs = Inputs::new();
    let [centres, points] = [24, track.size.count(3000, 1_000_001)]
        .map(|count| Vec::from_iter((0..count).map(|_| [(); 4].map(|()| inputs.float(0.0..1.0)))));
    track
        .race(vec![0; points.len()], Agreement::MostlyWithin(0.0))
        .rust(assign_in, |kernel, out| kernel(&centres, &points, out))
        // SAFETY: the counts are those of the slices, and `out` is as long as `points`.
        .ispc(&["assign"], |kernel: Ispc, out| unsafe {
            kernel(
                centres.len() as i32,
                centres.as_ptr(),
                points.len() as i32,
                points.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
