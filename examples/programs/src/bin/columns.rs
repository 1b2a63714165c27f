//! A query over Apache Arrow columns with nulls, in one pass, beside Arrow's own kernels:
//!
//! ```sql
//! SELECT count(price), sum(price), max(price) FROM sales WHERE quantity < 24
//! ```

use anyhow::{Result, ensure};
use arrow_arith::aggregate::{max, sum};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrowPrimitiveType, Int32Array, Int64Array, PrimitiveArray};
use clap::Parser;
use spmd_examples::{beside_scalar, print_time, time};

use self::query::{Column, Totals, small_orders};

const LIMIT: i32 = 24;

/// Sums the prices of small orders, in a table of random sales.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 1_000_000)]
    rows: usize,
}

#[spmd::module]
mod query {
    use spmd::prelude::*;

    /// An Arrow array as a kernel sees it.
    pub struct Column<'a, T> {
        pub values: &'a [T],
        /// A bit for each row, which is clear if it is null. A column with no nulls may have none.
        pub validity: Option<&'a [u8]>,
        /// The place of the first row's bit. It is not 0 in a slice of an array.
        pub offset: usize,
    }

    impl<T: Copy> Column<'_, T> {
        fn get(&self, row: usize) -> Option<T> {
            let (value, bit) = (self.values[row], self.offset + row);
            self.validity.is_none_or(|bits| bits[bit / 8] >> (bit % 8) & 1 == 1).then_some(value)
        }
    }

    #[derive(Debug, PartialEq)]
    pub struct Totals {
        pub count: usize,
        pub sum: i64,
        pub max: i64,
    }

    #[spmd::kernel]
    pub fn small_orders(quantities: &Column<i32>, prices: &Column<i64>, limit: i32) -> Totals {
        let mut totals = Totals { count: 0, sum: 0, max: i64::MIN };
        for row in foreach(0..prices.values.len()) {
            if let (Some(quantity), Some(price)) = (quantities.get(row), prices.get(row))
                && quantity < limit
            {
                totals.count += 1;
                totals.sum += price;
                totals.max = totals.max.max(price);
            }
        }
        totals
    }
}

fn column<T: ArrowPrimitiveType>(array: &PrimitiveArray<T>) -> Column<'_, T::Native> {
    Column {
        values: array.values(),
        validity: array.nulls().map(|nulls| nulls.validity()),
        offset: array.nulls().map_or(0, |nulls| nulls.offset()),
    }
}

fn by_arrow(quantities: &Int32Array, prices: &Int64Array) -> Result<Totals> {
    let is_small = arrow_ord::cmp::lt(quantities, &Int32Array::new_scalar(LIMIT))?;
    let kept = arrow_select::filter::filter(prices, &is_small)?;
    let kept = kept.as_primitive::<Int64Type>();
    Ok(Totals {
        count: kept.len() - kept.null_count(),
        sum: sum(kept).unwrap_or(0),
        max: max(kept).unwrap_or(i64::MIN),
    })
}

fn main() -> Result<()> {
    let (rows, mut rng) = (Arguments::parse().rows, fastrand::Rng::with_seed(1));
    let mut maybe = |below| (rng.u8(..10) > 0).then(|| rng.i32(1..below));
    let quantities: Int32Array = (0..rows).map(|_| maybe(50)).collect();
    let prices: Int64Array = (0..rows).map(|_| maybe(100_000).map(i64::from)).collect();

    let (expected, arrow_time) = time(|| by_arrow(&quantities, &prices));
    print_time("Arrow's kernels", arrow_time);
    let [_, totals] = beside_scalar(|| small_orders(&column(&quantities), &column(&prices), LIMIT));
    ensure!(totals == expected?, "Arrow's kernels give other totals");
    println!("{totals:?}, as from Arrow's kernels");
    Ok(())
}
