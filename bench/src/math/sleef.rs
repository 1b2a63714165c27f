//! Loads SLEEF when the race runs, and maps its functions of registers over arrays.

use anyhow::{Context, Result};
use libloading::Library;
use spmd::Target;

use super::{Float, Runner};

pub struct Sleef(Library);

impl Sleef {
    pub fn find() -> Result<Sleef> {
        // SAFETY: loading SLEEF runs nothing that needs anything of us.
        let library = unsafe { Library::new("libsleef.so.3") };
        library.map(Sleef).context("this race needs SLEEF: apt-get install libsleef-dev")
    }

    pub(super) fn runner<'a, T: Float>(
        &'a self,
        name: &str,
        accuracy: &str,
        target: Target,
        [xs, ys]: [&'a [T]; 2],
    ) -> Result<Runner<'a, T>> {
        assert!(Target::available().contains(&target));
        let (bytes, extension, map) = loops::of::<T>(target);
        let symbol =
            format!("Sleef_{name}{}{}_{accuracy}{extension}", T::LETTER, bytes / size_of::<T>());
        // SAFETY: only the address is taken here.
        let function = *unsafe { self.0.get::<*const ()>(symbol.as_bytes()) }?;
        let gives_pair = name == "sincos";
        Ok(Box::new(move |out| {
            assert!(xs.len() == out.len() && ys.len() == out.len());
            let arrays = (xs.as_ptr().cast(), ys.as_ptr().cast(), out.as_mut_ptr().cast());
            // SAFETY: the CPU runs the target, whose registers the function takes, and the arrays
            // hold this many of them.
            unsafe { map(function, gives_pair, arrays, size_of_val(out) / bytes) }
        }))
    }
}

/// Calls a function on each of so many registers of two arrays, and writes a third. One of a single
/// argument never looks at the register with the second. A pair of results is added.
type Map = unsafe fn(*const (), bool, (*const u8, *const u8, *mut u8), usize);

#[cfg(target_arch = "x86_64")]
mod loops {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Map, Target};

    #[repr(C)]
    struct Pair<V>(V, V);

    macro_rules! map {
        ($register:ty, $feature:literal, $add:ident) => {{
            #[target_feature(enable = $feature)]
            #[allow(improper_ctypes_definitions, reason = "C passes vectors in registers too")]
            unsafe fn map(
                function: *const (),
                gives_pair: bool,
                (xs, ys, out): (*const u8, *const u8, *mut u8),
                count: usize,
            ) {
                type Function<R> = unsafe extern "C" fn($register, $register) -> R;
                // SAFETY: as `Map` says.
                unsafe {
                    let read = |array: *const u8, index| {
                        array.cast::<$register>().add(index).read_unaligned()
                    };
                    for index in 0..count {
                        let (x, y) = (read(xs, index), read(ys, index));
                        let result = if gives_pair {
                            let pair =
                                transmute::<*const (), Function<Pair<$register>>>(function)(x, y);
                            $add(pair.0, pair.1)
                        } else {
                            transmute::<*const (), Function<$register>>(function)(x, y)
                        };
                        out.cast::<$register>().add(index).write_unaligned(result);
                    }
                }
            }
            map as Map
        }};
    }

    /// The bytes of a register, the end of SLEEF's names, and the loop.
    pub fn of<T>(target: Target) -> (usize, &'static str, Map) {
        let pick = |single, double| if size_of::<T>() == 4 { single } else { double };
        let sse = pick(map!(__m128, "sse2", _mm_add_ps), map!(__m128d, "sse2", _mm_add_pd));
        let avx = pick(map!(__m256, "avx2", _mm256_add_ps), map!(__m256d, "avx2", _mm256_add_pd));
        let avx512 =
            pick(map!(__m512, "avx512f", _mm512_add_ps), map!(__m512d, "avx512f", _mm512_add_pd));
        match target {
            Target::Sse2 => (16, "sse2", sse),
            Target::Sse4 => (16, "sse4", sse),
            Target::Avx2 => (32, "avx2", avx),
            _ => (64, "avx512f", avx512),
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod loops {
    pub fn of<T>(target: super::Target) -> (usize, &'static str, super::Map) {
        unreachable!("{target} is not a vector target of this architecture")
    }
}
