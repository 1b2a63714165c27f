//! Parses a column of text, and adds up the rows that pass a filter.

use crate::harness::{agree, numbers};

#[spmd::module]
mod engine {
    use std::ops::Range;

    use spmd::prelude::*;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum ParseError {
        Empty,
        BadDigit(u8),
        Overflow,
    }

    impl From<std::num::TryFromIntError> for ParseError {
        fn from(_: std::num::TryFromIntError) -> Self {
            Self::Overflow
        }
    }

    type Result<T, E = ParseError> = std::result::Result<T, E>;

    pub struct Strings<'a> {
        pub offsets: &'a [u32],
        pub bytes: &'a [u8],
    }

    impl<'a> Strings<'a> {
        fn span(&self, row: usize) -> Range<usize> {
            self.offsets[row] as usize..self.offsets[row + 1] as usize
        }

        fn get(&self, row: usize) -> &'a [u8] {
            &self.bytes[self.span(row)]
        }
    }

    fn parse(text: &[u8]) -> Result<i32> {
        let text = text.trim_ascii();
        let text = text.strip_prefix(b"$").unwrap_or(text);
        let (sign, digits) = match text {
            b"" => return Err(ParseError::Empty),
            b"null" | b"NULL" => return Ok(0),
            [b'-', rest @ ..] => (-1, rest),
            _ => (1, text),
        };
        let value = digits.iter().filter(|&&c| c != b'_').try_fold(0i64, |acc, &c| {
            let digit = (c as char).to_digit(10).ok_or(ParseError::BadDigit(c))?;
            acc.checked_mul(10).map(|acc| acc + digit as i64).ok_or(ParseError::Overflow)
        })?;
        Ok(i32::try_from(sign * value)?)
    }

    fn fields(text: &[u8]) -> usize {
        let mut bytes = text.iter().peekable();
        let mut count = 0;
        while let Some(c) = bytes.next() {
            if c.is_ascii_digit() {
                while bytes.next_if(|c| c.is_ascii_digit()).is_some() {}
                count += 1 + usize::from(bytes.peek() == Some(&&b'_'));
            }
        }
        count
    }

    #[derive(Clone, Copy)]
    pub enum Predicate {
        Between { low: i32, high: i32 },
        Not(i32),
        OneOf([i32; 4]),
    }

    impl Predicate {
        fn matches(&self, value: i32) -> bool {
            match self {
                Predicate::Between { low, high } => (*low..*high).contains(&value),
                Predicate::Not(other) => value.cmp(other).is_ne(),
                Predicate::OneOf(sorted) => sorted.binary_search(&value).is_ok(),
            }
        }
    }

    #[derive(Clone, Copy, Debug, Default)]
    pub struct Totals {
        pub sum: i64,
        pub rows: u32,
        pub errors: usize,
        pub early: usize,
    }

    #[spmd::kernel]
    pub fn run(column: &Strings<'_>, filters: &[Predicate]) -> Totals {
        let mut totals = Totals::default();
        for row in foreach(0..column.offsets.len() - 1) {
            let text = column.get(row);
            match parse(text) {
                Ok(value) if filters.iter().all(|filter| filter.matches(value)) => {
                    totals.sum += i64::from(value);
                    totals.rows += 1;
                }
                Ok(_) | Err(ParseError::Empty) => continue,
                Err(_) => {
                    totals.errors +=
                        fields(text) + text.iter().rposition(u8::is_ascii_digit).unwrap_or_default()
                }
            }
            totals.early += (text < b"5".as_slice()) as usize;
        }
        totals
    }
}

#[test]
fn every_target_gives_the_same_totals() {
    use engine::{Predicate, Strings, run};

    let (mut offsets, mut bytes) = (vec![0], Vec::new());
    for n in numbers() {
        let text = match n % 9 {
            0 => format!(" -{n} "),
            1 => format!("${n}_0"),
            2 => format!("{n}_x{n}"),
            3 => ["", "null", "NULL", " "][n as usize % 4].to_owned(),
            4 => format!("{n}{n}{n}"),
            _ => n.to_string(),
        };
        bytes.extend(text.bytes());
        offsets.push(bytes.len() as u32);
    }
    let filters = [
        Predicate::Between { low: -999, high: 1 << 20 },
        Predicate::Not(7),
        Predicate::OneOf([-9, 0, 5, 100]),
    ];
    let column = Strings { offsets: &offsets, bytes: &bytes };
    agree(|| (0..=3).map(|count| run(&column, &filters[..count])).collect());
}
