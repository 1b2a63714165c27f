//! Accesses that may touch one place from two iterations.

use crate::harness::*;

const BINS: usize = 200;

/// Keys that all collide, that often do, or that seldom do.
fn keys<T: Number>() -> Buffer<T> {
    numbers(0..[1, 5, BINS as i64][number::<usize>(0..3)])
}

/// Indices into a slice of the case's length, which are near their own position or anywhere.
fn links() -> Buffer<u32> {
    let reach = [2, 9, len().max(1)][number::<usize>(0..3)];
    each(|i| ((i + len() * reach + fastrand::usize(..2 * reach) - reach) % len()) as u32)
}

// Updates and scatters at varying indices.
agree!(
    #[given(keys(), filled(BINS))]
    fn histogram(keys: &[u8], bins: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            bins[keys[i] as usize] += 1;
        }
    }

    #[given(keys(), numbers(-99..99), filled(BINS), filled(BINS), filled(BINS))]
    fn other_updates(
        keys: &[u32],
        xs: &[i16],
        sums: &mut [f32],
        least: &mut [i16],
        bits: &mut [u64],
    ) {
        for i in foreach(0..keys.len()) {
            let k = keys[i] as usize;
            sums[k] -= xs[i] as f32;
            least[k] = least[k].min(xs[i]);
            if xs[i] > 0 {
                bits[k] ^= 1 << (xs[i] & 63);
            }
        }
    }

    #[given(keys(), numbers(0..4), filled(BINS + 3))]
    fn several_updates_of_one_slice(keys: &[usize], spans: &[usize], bins: &mut [i64]) {
        for i in foreach(0..keys.len()) {
            bins[keys[i]] += 100;
            for k in 0..spans[i] {
                bins[keys[i] + k + 1] -= i as i64;
            }
        }
    }

    #[given(keys(), filled(BINS))]
    fn updates_that_do_not_commute(keys: &[usize], bins: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            bins[keys[i]] = bins[keys[i]].wrapping_add(i as u32);
            bins[keys[i] / 2] ^= 0x55;
        }
    }

    #[given(keys(), filled(BINS), blank(1))]
    fn an_update_that_is_also_read(keys: &[u16], bins: &mut [u32], ranks: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            ranks[i] = bins[keys[i] as usize];
            bins[keys[i] as usize] += 1;
        }
    }

    #[given(keys(), numbers(0..70), filled(BINS), filled(BINS))]
    fn depth_buffer(keys: &[u32], depths: &[f32], nearest: &mut [f32], owners: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            let k = keys[i] as usize;
            if depths[i] < nearest[k] {
                nearest[k] = depths[i];
                owners[k] = i as u32;
            }
        }
    }

    #[given(keys(), filled(BINS), filled(BINS), filled(BINS))]
    fn the_latest_scatter_wins(keys: &[u32], a: &mut [u8], b: &mut [f32], c: &mut [u64]) {
        for i in foreach(0..keys.len()) {
            let k = keys[i] as usize;
            a[k] = i as u8;
            b[k] = i as f32;
            if i % 3 == 0 {
                c[k] = i as u64;
            }
        }
    }

    #[given(keys(), keys(), filled(BINS))]
    fn two_scatters_to_one_slice(first: &[u32], second: &[u32], out: &mut [i32]) {
        for i in foreach(0..first.len()) {
            out[first[i] as usize] = i as i32;
            if i % 4 != 0 {
                out[second[i] as usize] = -(i as i32);
            }
        }
    }

    #[given(keys(), numbers(0..4), filled(BINS + 3))]
    fn scatter_in_an_inner_loop(keys: &[usize], spans: &[usize], out: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            for k in 0..spans[i] {
                out[keys[i] + k] = (i * 10 + k) as u32;
            }
        }
    }

    #[given(numbers(0..9), filled(2))]
    fn stores_to_a_uniform_place(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            out[0] = xs[i];
            if xs[i] == 4 {
                out[1] = i as u32;
            }
        }
    }
);

// Accesses that the compiler proves apart.
agree!(
    #[given(len(), (0..3 * len()).map(|_| number(0..256)).collect::<Buffer<_>>())]
    fn channels_of_each_pixel(pixels: usize, rgb: &mut [u8]) {
        for i in foreach(0..pixels) {
            let red = rgb[3 * i];
            rgb[3 * i] = rgb[3 * i + 2];
            rgb[3 * i + 1] /= 2;
            rgb[3 * i + 2] = red;
        }
    }

    #[given(len(), numbers(0..9), blank(4))]
    fn each_lane_owns_a_column(n: usize, xs: &[f32], a: &mut [f32]) {
        for i in foreach(0..n) {
            for j in 1..4 {
                a[j * n + i] = a[(j - 1) * n + i] * 0.5 + xs[i];
            }
        }
    }

    #[given(numbers(0..99))]
    fn reversal_in_place(xs: &mut [i64]) {
        let n = xs.len();
        for i in foreach(0..n / 2) {
            (xs[i], xs[n - 1 - i]) = (xs[n - 1 - i], xs[i]);
        }
    }

    #[given(len() / 7, number(0..3), numbers(0..99))]
    fn transpose_with_a_run_time_stride(columns: usize, stride: usize, xs: &mut [u32]) {
        for (y, x) in foreach((0..3, 0..columns)) {
            xs[x * (stride + 3) + y] += (y * 100 + x) as u32;
        }
    }
);

// Accesses whose collisions only run-time values decide.
agree!(
    #[given(numbers(0..9), number(0..20))]
    fn read_from_ahead(a: &mut [u32], k: usize) {
        for i in foreach(0..a.len().saturating_sub(k)) {
            a[i] += a[i + k];
        }
    }

    #[given(numbers(0..9), [0, 1, 2, 7, 16, 63, 64][number::<usize>(0..7)])]
    fn write_ahead(a: &mut [u32], k: usize) {
        for i in foreach(0..a.len().saturating_sub(k)) {
            a[i + k] += a[i];
        }
    }

    #[given(numbers(0..9), links())]
    fn read_through_links(a: &mut [u32], parent: &[u32]) {
        for i in foreach(0..a.len()) {
            a[i] = a[i].wrapping_add(a[parent[i] as usize]);
        }
    }

    #[given(each(|i| i as u16), links())]
    fn swaps(a: &mut [u16], other: &[u32]) {
        for i in foreach(0..a.len()) {
            let j = other[i] as usize;
            (a[i], a[j]) = (a[j], a[i]);
        }
    }

    #[given(links())]
    fn the_links_are_what_is_written(parent: &mut [u32]) {
        for i in foreach(0..parent.len()) {
            parent[i] = parent[parent[i] as usize];
        }
    }

    #[given(number(0..3), blank(2))]
    fn a_stride_that_may_be_zero(stride: usize, a: &mut [u32]) {
        for i in foreach(0..a.len() / 2) {
            a[i * stride] = a[i * stride].wrapping_mul(3) ^ i as u32;
        }
    }

    #[given(len() / 3, number(0..12), blank(1))]
    fn rows_that_may_overlap(columns: usize, pitch: usize, a: &mut [u32]) {
        for (y, x) in foreach((0..3, 0..columns)) {
            let at = y * pitch.min(columns) + x;
            a[at] = a[at] * 3 + y as u32;
        }
    }

    #[given(planted(keys(), 255), filled(BINS), blank(1))]
    fn with_a_reduction_a_compaction_and_an_exit(
        keys: &[u8],
        seen: &mut [u8],
        firsts: &mut [u8],
    ) -> (usize, u32) {
        let (mut n, mut sum) = (0, 0);
        for i in foreach(0..keys.len()) {
            if keys[i] == 255 {
                break;
            }
            sum += seen[keys[i] as usize] as u32;
            seen[keys[i] as usize] = i as u8;
            if keys[i] < 3 {
                firsts[n] = keys[i];
                n += 1;
            }
        }
        (n, sum)
    }
);

fn shuffled() -> Buffer<usize> {
    let mut places = each(|i| i);
    fastrand::shuffle(&mut places);
    places
}

agree!(
    #[given(shuffled(), shuffled())]
    fn independent_iterations_are_taken_at_their_word(order: &[usize], next: &mut [usize]) {
        for i in foreach_independent(0..order.len()) {
            next[order[i]] = next[order[i]] * 3 + i;
        }
    }

    #[given(numbers(0..7), filled(7))]
    fn independent_iterations_still_reduce_and_count(keys: &[usize], bins: &mut [u32]) -> usize {
        let mut sum = 0;
        for &key in foreach_independent(keys) {
            bins[key] += 1;
            sum += key;
        }
        sum
    }

    /// The word is false, but an element that holds an enum is checked all the same.
    #[given(numbers(0..3), [None; 3].into_iter().collect::<Buffer<_>>())]
    fn independent_iterations_tear_no_enum(keys: &[usize], slots: &mut [Option<u32>]) {
        for i in foreach_independent(0..keys.len()) {
            slots[keys[i]] = match slots[keys[i]] {
                Some(x) if i % 5 > 0 => Some(x + 1),
                Some(_) => None,
                None => Some(i as u32),
            };
        }
    }
);

/// The word is false: each iteration spoils the index of the next, which may have checked it already.
#[test]
fn independent_iterations_use_the_index_that_they_checked() {
    let forms = forms!(
        fn mark(links: &mut [usize], marks: &mut [usize]) {
            for i in foreach_independent(1..links.len()) {
                let link = links[i - 1];
                if link < marks.len() {
                    links[i] = usize::MAX / 16;
                    marks[link] = link;
                }
            }
        }
    );
    forms.each(|kernel, form| {
        let (mut links, mut marks): (Buffer<_>, _) = ((0..70).collect(), filled(70));
        kernel(&mut links, &mut marks);
        assert_eq!(marks[0], 0, "{form}");
        assert!(marks.iter().enumerate().all(|(at, mark)| [at, 77].contains(mark)), "{form}");
    });
}
