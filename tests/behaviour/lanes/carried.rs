//! Ordinary variables that cross the iterations of a lane-aware `foreach` keep their meaning.

use super::*;

modelled! {
    #[given(masks())]
    fn the_latest_value_may_be_a_lanes_own(on: &[bool]) -> usize {
        let (lane, mut last) = (lane_index(), 99);
        for &is_on in foreach(on) {
            if is_on {
                last = lane;
            }
        }
        last
    }
    model(width) {
        on.iter().rposition(|&is_on| is_on).map_or(99, |i| i % width)
    }

    #[given(len())]
    fn a_fixed_step_may_be_a_lanes_own(count: usize) -> (usize, usize) {
        let (lane, mut total) = (lane_index(), 5);
        let mut turns: Varying<usize> = 0;
        for _ in foreach(0..count) {
            total += lane;
            turns += 1;
        }
        (total, reduce_add(turns))
    }
    model(width) {
        (5 + (0..count).map(|i| i % width).sum::<usize>(), count)
    }

    /// The slices end where the plain loop stops looking at them.
    #[given(each(|i| if i == 2 { -100 } else { number(-9..9) }), Buffer::from_iter([0, 0, 1]), blank(1))]
    fn a_right_side_runs_only_where_it_would_in_order(ds: &[i32], xs: &[u8], out: &mut [usize]) -> (bool, i32, i32) {
        let (mut found, mut best, mut guarded) = (false, 500, 500);
        for i in foreach(0..ds.len()) {
            out[i] = lane_index();
            found = found || xs[i] == 1;
            let d = ds[i];
            if d < best && xs[i] < 5 {
                best = d;
            }
            if d >= guarded || xs[i] > 5 {
                continue;
            }
            guarded = d;
        }
        (found, best, guarded)
    }
    model(width) {
        out.iter_mut().enumerate().for_each(|(i, place)| *place = i % width);
        let least = ds.iter().copied().fold(500, i32::min);
        (ds.len() >= xs.len(), least, least)
    }
}

#[test]
fn a_right_side_that_is_reached_still_panics() {
    let forms = forms!(
        fn search(count: usize, xs: &[u8]) -> bool {
            let mut found = false;
            for i in foreach(0..count) {
                found = found || xs[i] == 1;
                assert!(lane_index() < MAX_LANES);
            }
            found
        }
    );
    forms.each(|kernel, form| {
        let panic = catch(|| kernel(70, &filled(9))).expect_err(form);
        assert_eq!(panic.message, "index out of bounds: the len is 9 but the index is 9", "{form}");
    });
}
