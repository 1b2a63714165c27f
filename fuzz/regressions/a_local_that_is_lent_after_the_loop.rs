use inner::*;

#[spmd::module]
mod inner {
    use spmd::prelude::*;

    fn helper121(levels: u32, mut v122: [i64; 5], a123: &[bool], changed: &mut isize) -> [i64; 5] {
        if levels == 0 {
            return v122;
        }

        let v126 = helper121(levels - 1, v122, a123, &mut (*changed));
        v126
    }

    pub struct Bundle<'a> {
        pub o26: &'a mut [isize],
        pub a30: &'a [bool],
        pub p120: [i64; 5],
        pub life: std::marker::PhantomData<&'a u8>,
    }

    impl Bundle<'_> {
        #[spmd::kernel]
        pub fn kernel(&mut self, n: usize, a25: &[isize]) -> bool {
            let o26 = &mut *self.o26;
            let a30 = &*self.a30;
            let p120 = self.p120;

            let mut v24: isize = 7 as isize;
            {
                'l74: for first73 in (0..n).step_by(lane_count()) {
                    let v72 = first73 + lane_index();
                    if v72 >= n {
                        continue;
                    }

                    {
                        let x = 1isize ^ a25[v72];
                        o26[v72] = v24 + exclusive_scan_add(x);
                        v24 += reduce_add(x);
                    }
                }
            }

            ({
                let (x, y) = (p120, helper121(1usize as u32 % 4, p120, a30, &mut v24));
                x == y
            })
        }
    }
}

pub const SEED: u64 = 4981;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let a25 = t.slice("a25", 1 * t.n + 0, |s, t| s.any());
    let o26 = t.slice("o26", 12 * t.n + 4, |s, t| s.any::<isize>());
    let a30 = t.slice("a30", 16, |s, t| s.any::<bool>());
    let p120 = t.value("p120", |s, t| {
        [s.any::<i64>(), s.any::<i64>(), s.any::<i64>(), s.any::<i64>(), s.any::<i64>()]
    });
    let bundle = &mut Bundle { o26, a30, p120, life: Default::default() };
    t.show("result", &Bundle::kernel(bundle, n, a25));
    t.show("o26", &bundle.o26);
}
