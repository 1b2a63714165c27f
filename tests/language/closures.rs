//! Closures, and functions as values.

#[spmd::function]
fn repeat<T>(times: u32, mut value: T, mut step: impl FnMut(T) -> T) -> T {
    for _ in 0..times {
        value = step(value);
    }
    value
}

#[spmd::function]
fn compose<A, B, C>(first: impl Fn(A) -> B, second: impl Fn(B) -> C) -> impl Fn(A) -> C {
    move |x| second(first(x))
}

#[spmd::function]
fn counter(mut next: u32) -> impl FnMut() -> u32 {
    move || {
        next += 1;
        next
    }
}

/// The closure borrows the slice, and not the parameter that points to it.
#[spmd::function]
fn wrapping_lookup(table: &[u32]) -> impl Fn(u32) -> u32 {
    |x| table[x as usize % table.len()]
}

#[spmd::function]
fn reader(large: (&u32, [u32; 40])) -> impl Fn() -> u32 {
    || *large.0
}

#[spmd::function]
fn halve(x: u32) -> u32 {
    x / 2
}

in_lanes!(
    fn a_closure_changes_what_it_captures(x: u32) -> (u32, u32, [u32; 2]) {
        let (mut calls, mut seen) = (0, [0; 2]);
        let result = repeat(x % 5, x, |value| {
            calls += 1;
            if value & 1 == 1 {
                return value >> 1;
            }
            seen[calls as usize % 2] = value;
            value ^ x.rotate_left(calls)
        });
        (result, calls, seen)
    }

    fn a_closure_captures_only_the_fields_that_it_names(x: u32) -> (u32, u32, u32) {
        let (mut first, mut second) = (x % 100, 0);
        let mut state = (&mut first, (0, 1));
        let mut step = || {
            *state.0 += 1;
            let mut inner = || state.1.0 += *state.0;
            inner();
            state.1 = (state.1.0 + state.1.1, 5);
        };
        state.0 = &mut second;
        step();
        let total = state.1.0 + *state.0;
        (first, second, total)
    }

    fn a_closure_outlives_the_variable_that_it_looks_through(x: u32) -> u32 {
        let (low, high) = (x % 7, x / 7);
        let (first, second) = (reader((&low, [x; 40])), reader((&high, [1; 40])));
        first() ^ second()
    }

    fn a_move_closure_changes_its_own_copy(x: u32) -> (u32, u32) {
        let mut start = x % 100;
        let (mut next, snapshot) = (counter(start), move || start);
        start += 1000;
        if x & 1 == 0 {
            next();
        }
        (next() + start, snapshot())
    }

    fn closures_are_returned_and_nested(x: u32) -> f32 {
        let (table, offset) = ([3, 1, x % 7], x % 3);
        let shifted = |y| compose(wrapping_lookup(&table), |z| z + offset)(y);
        compose(&shifted, |n| n as f32 / 2.0)(x) + shifted(1) as f32
    }

    fn functions_and_variants_are_values(x: u32) -> (Option<u32>, u32) {
        let step = halve;
        (compose(u32::count_ones, Some)(x), repeat(x % 4, x, step))
    }

    fn a_closure_takes_patterns_and_infers_from_its_call(x: u32) -> (u8, i64) {
        let add = |a, b| a + b;
        let pick = |(first, second): (i64, i64), &which: &bool| if which { first } else { second };
        (add(x as u8 / 2, 100), pick((-1, x.into()), &(x > 9)))
    }
);
