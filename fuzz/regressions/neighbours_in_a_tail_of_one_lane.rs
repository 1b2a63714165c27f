use inner::*;

#[spmd::module]
mod inner {
    use spmd::prelude::*;

    #[spmd::kernel]
    pub fn kernel(
        n: usize,
        p2: i32,
        o5: &mut [i32],
        o18: &[std::sync::atomic::AtomicU64],
        o19: &[std::sync::atomic::AtomicU64],
    ) -> (u64, u64) {
        {
            let k = p2;
            for point in foreach(o5.as_chunks_mut::<2usize>().0) {
                let (x, y) = (point[0], point[1]);
                point[0] = 1i32;
                if point[0] > k {
                    point[1] = x;
                    point[0] += y;
                }
            }
        }

        {
            'l22: for v21 in foreach(0..n) {
                o18[0].fetch_add(
                    o19[v21].swap(1u64, std::sync::atomic::Ordering::SeqCst),
                    std::sync::atomic::Ordering::SeqCst,
                );
            }
        }

        (1u64, 1u64)
    }
}

pub const SEED: u64 = 3216;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let p2 = t.value("p2", |s, t| s.any::<i32>());
    let o5 = t.slice("o5", 2 * t.n + 0, |s, t| s.any::<i32>());
    let o18 = t.slice("o18", 4, |s, t| std::sync::atomic::AtomicU64::new(s.any::<u64>()));
    let o19 = t.slice("o19", 1 * t.n + 0, |s, t| std::sync::atomic::AtomicU64::new(s.any::<u64>()));
    t.show("result", &kernel(n, p2, o5, o18, o19));
    t.show("o5", &o5);
    t.show("o18", &o18);
    t.show("o19", &o19);
}
