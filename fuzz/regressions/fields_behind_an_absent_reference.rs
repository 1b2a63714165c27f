use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(values: &[i32], mut totals: Option<&mut (i32, i32)>) {
    for &value in foreach(values) {
        if let Some(totals) = &mut totals {
            totals.0 += value * totals.1;
        }
    }
}

pub const SEED: u64 = 42;

pub fn drive(t: &spmd_rig::Trial) {
    let mut totals = t.value("totals", |s, _| s.any::<bool>().then(|| (s.any(), s.any())));
    kernel(t.slice("values", t.n, |s, _| s.any()), totals.as_mut());
    t.show("totals", &totals);
}
