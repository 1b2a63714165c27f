use spmd::prelude::*;

#[spmd::kernel]
fn varying_result() -> usize {
    lane_index()
}

#[spmd::kernel]
fn divided_return(out: &mut [u32]) -> bool {
    if lane_index() == 0 {
        return true;
    }
    out[0] = 1;
    false
}

#[spmd::kernel]
fn varying_domain(out: &mut [u32]) {
    for i in foreach(0..lane_index()) {
        out[i] = 1;
    }
}

#[spmd::kernel]
fn foreach_under_a_mask(out: &mut [u32]) {
    if lane_index() == 0 {
        for x in foreach(out) {
            *x = 1;
        }
    }
}

#[spmd::kernel]
fn reduced_twice(xs: &[u32]) -> u32 {
    let mut sum = 0;
    for x in foreach(xs) {
        sum += x;
    }
    reduce_add(sum)
}

#[spmd::kernel]
fn varying_lane(out: &mut [usize]) {
    out[0] = broadcast(1, lane_index());
}

#[spmd::kernel]
fn packed_into_each_lanes_own() -> u32 {
    let mut packed = [0; MAX_LANES];
    packed_store_active(&mut packed, 1);
    reduce_max(packed[1])
}

#[spmd::kernel]
fn unmasked_reference(xs: &mut [u32]) {
    for x in foreach(xs) {
        unmasked(|| *x = 0);
    }
}

#[spmd::kernel]
fn updated_both_ways(xs: &[u32]) -> u32 {
    let mut sum = 0;
    for &x in foreach(xs) {
        sum += reduce_max(x);
        sum += 1;
    }
    sum
}

#[spmd::kernel]
fn fed_back_across_lanes(out: &mut [u32]) {
    let mut sum = 0;
    for x in foreach(out) {
        sum += rotate(sum, 1) + *x;
        *x = sum;
    }
}

#[spmd::kernel]
fn lanes_leave_apart(xs: &mut [u32]) {
    for x in foreach(xs) {
        if *x == reduce_max(*x) {
            break;
        }
        *x = 0;
    }
}

#[spmd::kernel]
fn leaves_with_a_varying_value(xs: &[u32]) -> usize {
    for i in foreach(0..xs.len()) {
        if any(xs[i] == 0) {
            return i;
        }
    }
    0
}

#[spmd::kernel]
fn leaves_with_an_accumulator(xs: &[u32]) -> u32 {
    let mut sum = 0;
    for &x in foreach(xs) {
        if any(x == 0) {
            break;
        }
        sum += x;
    }
    sum
}

#[spmd::kernel]
fn enums_collide(keys: &[usize], slots: &mut [Option<usize>]) {
    for &key in foreach(keys) {
        slots[key] = slots[key].xor(Some(lane_index()));
    }
}

#[spmd::kernel]
fn enums_collide_outside_a_loop(slot: &mut Option<usize>) {
    *slot = lane_index().checked_sub(1);
}

#[spmd::function]
fn count_down(n: u32, total: &mut u32) {
    if any(n > 0) {
        *total += 1;
        count_down(n / 2, total);
    }
}

#[spmd::kernel]
fn recursive_update(n: u32, total: &mut u32) {
    count_down(n, total);
}

#[spmd::kernel]
fn unmasked_char(text: &[char], out: &mut [u32]) {
    let letter = text[lane_index()];
    out[0] = unmasked(|| reduce_max(letter as u32));
}

#[spmd::kernel]
fn only_numbers(out: &mut [char]) {
    out[0] = shuffle('a', 1);
}

#[spmd::kernel]
fn scan_after_a_scatter(keys: &[usize], a: &mut [usize], out: &mut [usize]) {
    let mut total = 0;
    for i in foreach(0..keys.len()) {
        a[keys[i]] = lane_index();
        total += a[i];
        out[i] = total;
    }
}

#[spmd::kernel]
fn scan_of_its_own_length(picks: &[u8], xs: &mut [u8]) -> (usize, u8) {
    let (mut length, mut most) = (1, 0);
    for &pick in foreach(picks) {
        length += xs[..length][pick as usize] as usize;
        most = most.max(reduce_max(pick));
    }
    (length, most)
}

#[spmd::kernel]
fn message_ahead_of_a_scan(xs: &[u32], out: &mut [u32]) {
    let mut total = 0;
    for i in foreach(0..out.len()) {
        assert!(out[i] != 7, "after {total}");
        total += xs[2 * out[i] as usize];
        out[i] = total + reduce_max(xs[0]);
    }
}

#[spmd::kernel]
fn write_to_either_place(xs: &[u32], out: &mut [u32]) {
    let mut total = 0;
    for i in foreach(0..xs.len()) {
        let mut own = [1, 2];
        let place = if xs[i] > 9 { &mut own[xs[i] as usize % 2] } else { &mut out[i] };
        *place = xs[i];
        total += own[i % 2];
        out[i] = total + reduce_max(xs[i]);
    }
}

fn main() {}
