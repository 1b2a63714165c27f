//! Formats what a kernel hands over as the original's derived `Debug` would.

use core::fmt::{Debug, Formatter, Result};

/// A string literal by its position, which is arbitrary in a variant that is not there.
pub fn string(strings: &[&'static str], position: u32) -> &'static str {
    strings.get(position as usize).unwrap_or(&"")
}

pub struct List<'a>(pub &'a [&'a dyn Debug]);

impl Debug for List<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_list().entries(self.0).finish()
    }
}

/// A struct or a variant. The fields of a tuple have numbers for names.
pub struct Record<'a>(pub &'a str, pub &'a [(&'a str, &'a dyn Debug)]);

impl Debug for Record<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Record(name, fields) = *self;
        if let [("0", _), ..] = fields {
            return fields
                .iter()
                .fold(&mut f.debug_tuple(name), |tuple, (_, value)| tuple.field(value))
                .finish();
        }
        fields
            .iter()
            .fold(&mut f.debug_struct(name), |record, (name, value)| record.field(name, value))
            .finish()
    }
}

/// A discriminant, and every variant that it could stand for.
pub struct Variants<'a>(pub u64, pub &'a [(u64, Record<'a>)]);

impl Debug for Variants<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.1
            .iter()
            .find(|(discriminant, _)| *discriminant == self.0)
            .map_or(Ok(()), |(_, variant)| variant.fmt(f))
    }
}
