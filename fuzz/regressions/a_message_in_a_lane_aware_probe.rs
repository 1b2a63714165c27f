use inner::*;

#[spmd::module]
mod inner {
    use spmd::prelude::*;

    pub struct Bundle<'a> {
        pub depth: usize,
        pub height: usize,
        pub a97: &'a [i32],
        pub a118: &'a [usize],
        pub o124: &'a mut u32,
        pub life: std::marker::PhantomData<&'a u8>,
    }

    impl Bundle<'_> {
        #[spmd::kernel]
        pub fn kernel(
            &mut self,
            n: usize,
            width: usize,
            p13: u32,
            p112: usize,
            a117: &[bool],
        ) -> (i32, u8) {
            let depth = self.depth;
            let height = self.height;
            let a97 = &*self.a97;
            let a118 = &*self.a118;
            let o124 = &mut *self.o124;

            let mut v14 = p13;
            let mut v15: usize = usize::MIN;
            let mut v16: u32 = v14;
            let mut v17: i64 = 4 as i64;

            for (plane, v92) in launch((0..depth, 0..height)) {
                'l95: for v93 in foreach(0..width) {
                    let v91 = (plane * height + v92) * width + v93;

                    'l113: for v114 in 0..p112 {
                        if a117[v114 * n + v91] {
                            panic!("at {}", a118[4 * v91 + 2] as u8 as i64);
                        }
                        v17 = reduce_max(1i64).max(v17);
                    }

                    if (a97[v91] <= 1i32) {
                    } else {
                        {
                            let x = v93;
                            let new122 = v14;
                            if v15 < x {
                                v15 = x;
                                v16 = new122;
                            }
                        }
                    }
                }
            }

            *o124 = v16;

            (1i32, 1u8)
        }
    }
}

pub const SEED: u64 = 2291;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let depth = t.value("depth", |s, t| t.depth);
    let height = t.value("height", |s, t| t.height);
    let width = t.value("width", |s, t| t.width);
    let p13 = t.value("p13", |s, t| s.any::<u32>());
    let a97 = t.slice("a97", 1 * t.n + 0, |s, t| s.any::<i32>());
    let p112 = t.value("p112", |s, t| s.below(5 + 1));
    let a117 = t.slice("a117", 5 * t.n + 0, |s, t| s.any::<bool>());
    let a118 = t.slice("a118", 4 * t.n + 0, |s, t| s.any::<usize>());
    let o124 = &mut t.slice("o124", 1, |s, t| s.any::<u32>())[0];
    let bundle = &mut Bundle { depth, height, a97, a118, o124, life: Default::default() };
    t.show("result", &Bundle::kernel(bundle, n, width, p13, p112, a117));
    t.show("o124", &bundle.o124);
}
