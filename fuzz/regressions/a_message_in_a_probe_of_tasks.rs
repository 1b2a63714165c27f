use inner::*;

#[spmd::module]
mod inner {
    use spmd::prelude::*;

    #[spmd::kernel]
    pub fn kernel(
        rows: usize,
        width: usize,
        p9: i16,
        o10: &[std::sync::atomic::AtomicI16],
        o11: &[std::sync::atomic::AtomicI16],
        a20: &[bool],
        p45: usize,
    ) -> i16 {
        let mut v8: i16 = p9;
        for v14 in launch(0..rows) {
            'l17: for v15 in foreach(0..width) {
                let v13 = v14 * width + v15;

                if a20[v13] {
                    panic!("at {}", if (v13 == p45) { 1usize } else { v14 });
                }

                v8 = v8.min((1i16));
                if o11[v13]
                    .compare_exchange(
                        v8 & 3,
                        v8,
                        std::sync::atomic::Ordering::Relaxed,
                        std::sync::atomic::Ordering::Relaxed,
                    )
                    .is_ok()
                {
                    o10[0].fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                }
            }
        }

        1i16
    }
}

pub const SEED: u64 = 2790;

pub fn drive(t: &spmd_rig::Trial) {
    let rows = t.value("rows", |s, t| t.depth * t.height);
    let width = t.value("width", |s, t| t.width);
    let p9 = t.value("p9", |s, t| s.any::<i16>());
    let o10 = t.slice("o10", 4, |s, t| std::sync::atomic::AtomicI16::new(s.any::<i16>()));
    let o11 = t.slice("o11", 1 * t.n + 0, |s, t| std::sync::atomic::AtomicI16::new(s.any::<i16>()));
    let a20 = t.slice("a20", 1 * t.n + 0, |s, t| s.any::<bool>());
    let p45 = t.value("p45", |s, t| s.below(2 * t.n + 2));
    t.show("result", &kernel(rows, width, p9, o10, o11, a20, p45));
    t.show("o10", &o10);
    t.show("o11", &o11);
}
