//! Code that shows which of its closures and methods the standard library calls, and how often.

use odd::{Contrary, Fussy, Generic, Late, Pair, Restless, Together};

#[spmd::module]
mod odd {
    use std::cmp::Ordering;

    /// Each of its methods orders it in another way.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Contrary(pub u32);

    impl Contrary {
        fn key(&self, method: u32) -> u32 {
            self.0 >> method & 1
        }
    }

    #[allow(clippy::partialeq_ne_impl)]
    impl PartialEq for Contrary {
        fn eq(&self, other: &Self) -> bool {
            self.key(0) >= other.key(0)
        }

        fn ne(&self, other: &Self) -> bool {
            self.key(1) > other.key(1)
        }
    }

    impl Eq for Contrary {}

    #[allow(clippy::non_canonical_partial_ord_impl)]
    impl PartialOrd for Contrary {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            self.key(2).partial_cmp(&other.key(2))
        }

        fn lt(&self, other: &Self) -> bool {
            self.key(3) < other.key(3)
        }

        fn le(&self, other: &Self) -> bool {
            self.key(4) <= other.key(4)
        }

        fn gt(&self, other: &Self) -> bool {
            self.key(5) > other.key(5)
        }

        fn ge(&self, other: &Self) -> bool {
            self.key(6) >= other.key(6)
        }
    }

    impl Ord for Contrary {
        fn cmp(&self, other: &Self) -> Ordering {
            self.key(7).cmp(&other.key(7))
        }
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord, Copy, Clone)]
    pub struct Together(pub Contrary, pub Restless);

    #[derive(PartialEq, Eq, PartialOrd, Clone)]
    #[derive(Ord, Copy)]
    #[rustfmt::skip]
    pub struct Late(pub Contrary, pub Restless);

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Generic<T>(pub T);

    /// A clone of it differs from a copy.
    #[derive(PartialEq, Eq, PartialOrd, Ord, Copy)]
    pub struct Restless(pub u32);

    #[allow(clippy::non_canonical_clone_impl)]
    impl Clone for Restless {
        fn clone(&self) -> Self {
            Restless(!self.0)
        }
    }

    pub struct Fussy(pub u32);

    impl PartialEq for Fussy {
        fn eq(&self, other: &Self) -> bool {
            assert!(self.0 == other.0);
            true
        }
    }

    #[derive(PartialEq)]
    pub struct Pair(pub Fussy, pub u32);
}

#[spmd::function]
fn relations<T: Ord>(x: T, y: T) -> [bool; 8] {
    [
        x == y,
        x != y,
        x < y,
        x <= y,
        x > y,
        x >= y,
        x.cmp(&y).is_lt(),
        x.partial_cmp(&y).is_some_and(|order| order.is_lt()),
    ]
}

#[spmd::data]
const ONE: u32 = 1;

in_lanes! {
    fn tuples_and_options_compare_by_the_same_methods(x: u32) -> [[bool; 8]; 6] {
        let [a, b] = [x, x >> 8].map(Contrary);
        [
            relations((a, b), (b, a)),
            relations((1, a, a), (1, a, b)),
            relations(((a, a), 2, a, b), ((a, b), 2, b, a)),
            relations(Some(a), Some(b)),
            relations(&a, &b),
            relations([a, b, a], [b, b, b]),
        ]
    }

    fn extremes_are_found_by_the_same_methods(x: u32) -> ([Option<Contrary>; 7], [bool; 4]) {
        let items @ [a, b, _] = [x, x >> 8, x >> 3].map(Contrary);
        let extremes = [
            Some(a.min(b)),
            Some(std::cmp::max(a, b)),
            items.into_iter().min(),
            items.iter().max().copied(),
            items.into_iter().min_by_key(|item| Contrary(!item.0)),
            items.into_iter().max_by_key(|item| Contrary(!item.0)),
            items.into_iter().max_by(|x, y| y.cmp(x)),
        ];
        (extremes, [items.contains(&b), items.starts_with(&[b]), items.ends_with(&[a]), (a..b).contains(&items[2])])
    }

    #[allow(clippy::clone_on_copy)]
    fn one_derive_defers_to_another(x: u32) -> ([[bool; 8]; 3], [u32; 2]) {
        let ([a, b], c) = ([x, x >> 8].map(Contrary), Restless(x));
        let compared = [
            relations(Together(a, c), Together(b, c)),
            relations(Late(a, c), Late(b, c)),
            relations(Generic(a), Generic(b)),
        ];
        (compared, [Together(a, c).clone().1.0, Late(a, c).clone().1.0])
    }

    fn a_spent_range_has_the_same_ends(x: u32) -> [(u8, u8, bool); 2] {
        let (mut up, mut down) = (253..=253 + (x % 3) as u8, (x % 3) as u8..=2);
        for _ in 0..x / 3 % 5 {
            (_, _) = (up.next(), down.next_back());
        }
        [up, down].map(|range| (*range.start(), *range.end(), range.is_empty()))
    }

    fn a_derived_equality_looks_at_numbers_first(x: u32) -> bool {
        Pair(Fussy(x % 3), x % 3) == Pair(Fussy(1), 1)
    }

    fn a_guard_runs_for_each_case_that_matches(x: u32) -> u32 {
        let mut tries = 0;
        let mut fails = || {
            tries += 1;
            false
        };
        let _ = matches!(x % 4, ONE | 0..=2 if fails());
        let _ = matches!((x % 4, x), (ONE | 2, _) if fails());
        tries
    }

    fn a_folded_zip_spares_the_item_that_has_no_partner(x: u32) -> [u32; 12] {
        let (items, n, mut calls) = ([x, 1, 2, 3, 4, 5], x as usize % 5, [0; 12]);
        let (short, pairs) = (&items[..n], [[x; 2]; 2]);
        let _ = (0..=5).map(|_| calls[0] += 1).zip(short).count();
        let _ = items.into_iter().map(|_| calls[1] += 1).skip(1).zip(short).last();
        items.iter().rev().map(|_| calls[2] += 1).zip(short.iter().step_by(2)).for_each(drop);
        let _ = (0..).map(|_| calls[3] += 1).zip((0..n).chain(0..1)).enumerate().filter(|_| x > 9).count();
        let _ = items.iter().map(|_| calls[4] += 1).zip((0..9).take(n)).skip(2).count();
        let _ = items.iter().map(|_| calls[5] += 1).zip(pairs.iter().flatten()).map(|(_, b)| b).max();
        let _ = (0..2).flat_map(|_| (0..=9).zip(short)).map(|_| calls[6] += 1).count();
        let mut rest = 0..=9;
        let _ = rest.by_ref().zip(short).count();
        calls[7] = rest.count() as u32;
        // None of these is folded with its length known.
        let _ = (0..=5).map(|_| calls[8] += 1).zip(short).all(|_| true);
        let _ = (0..=5).map(|_| calls[9] += 1).zip(short).take(8).count();
        let _ = (0..=5).map(|_| calls[10] += 1).zip(short.iter().filter(|_| true)).count();
        for _ in (0..=5).map(|_| calls[11] += 1).zip(short) {}
        calls
    }
}
