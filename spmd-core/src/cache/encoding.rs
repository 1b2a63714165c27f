//! Data as bytes, for the same build of the compiler to read back.
//!
//! Reading has to be quick though cargo does not optimise a macro, where every generic call and
//! iterator costs. So this is a few loops of our own, and not a serialisation library. It trusts its
//! input, which the cache has checked.

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub trait Stored: Sized {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader<'_>) -> Self;
}

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// A text is spelled once, and has a number after that.
    texts: FxHashMap<Box<str>, u64>,
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    texts: Vec<Arc<str>>,
}

impl Writer {
    /// Seven bits to a byte, of which all but the last have the top bit set.
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    pub fn text(&mut self, text: &str) {
        if let Some(&known) = self.texts.get(text) {
            return self.number(known);
        }
        self.texts.insert(text.into(), self.texts.len() as u64 + 1);
        self.number(0);
        self.number(text.len() as u64);
        self.bytes.extend_from_slice(text.as_bytes());
    }
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { bytes, at: 0, texts: Vec::new() }
    }

    pub fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.bytes[self.at];
            self.at += 1;
            number |= (byte as u64 & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    pub fn text(&mut self) -> &Arc<str> {
        let mut number = self.number() as usize;
        if number == 0 {
            let length = self.number() as usize;
            let text = str::from_utf8(&self.bytes[self.at..self.at + length]);
            self.at += length;
            self.texts.push(text.expect("a text was written here").into());
            number = self.texts.len();
        }
        &self.texts.as_slice()[number - 1]
    }
}

/// Implements [`Stored`] for structs and enums, given each one's fields or variants.
macro_rules! stored {
    () => {};
    (struct $name:ident $fields:tt $($rest:tt)*) => {
        impl $crate::cache::Stored for $name {
            fn write(&self, writer: &mut $crate::cache::Writer) {
                let $name $fields = self;
                stored!(@write writer $fields);
            }

            fn read(reader: &mut $crate::cache::Reader<'_>) -> Self {
                stored!(@read reader $fields);
                $name $fields
            }
        }
        stored!($($rest)*);
    };
    (enum $name:ident { $($variant:ident $(($($at:ident),*))? $({$($field:ident),*})?),* $(,)? } $($rest:tt)*) => {
        #[allow(non_upper_case_globals)]
        const _: () = {
            enum Tag { $($variant),* }
            $(const $variant: u64 = Tag::$variant as u64;)*
            impl $crate::cache::Stored for $name {
                fn write(&self, writer: &mut $crate::cache::Writer) {
                    match self {$(
                        Self::$variant $(($($at),*))? $({$($field),*})? => {
                            writer.number($variant);
                            stored!(@write writer ($($($at),*)? $($($field),*)?));
                        }
                    )*}
                }

                fn read(reader: &mut $crate::cache::Reader<'_>) -> Self {
                    match reader.number() {
                        $($variant => {
                            stored!(@read reader ($($($at),*)? $($($field),*)?));
                            Self::$variant $(($($at),*))? $({$($field),*})?
                        })*
                        _ => unreachable!("a tag was written here"),
                    }
                }
            }
        };
        stored!($($rest)*);
    };
    (@$verb:ident $stream:ident {$($field:ident),*}) => { stored!(@$verb $stream ($($field),*)) };
    (@write $writer:ident ($($field:ident),*)) => { $($crate::cache::Stored::write($field, $writer);)* };
    (@read $reader:ident ($($field:ident),*)) => { $(let $field = $crate::cache::Stored::read($reader);)* };
}
pub(crate) use stored;

/// Implements [`Stored`] for types that fit a number, given the ways there and back.
macro_rules! stored_as_number {
    ($($ty:ty: $to:expr, $from:expr;)*) => {$(
        impl $crate::cache::Stored for $ty {
            fn write(&self, writer: &mut $crate::cache::Writer) {
                let to: fn($ty) -> u64 = $to;
                writer.number(to(*self));
            }

            fn read(reader: &mut $crate::cache::Reader<'_>) -> Self {
                $from(reader.number())
            }
        }
    )*};
}
pub(crate) use stored_as_number;

stored_as_number! {
    bool: u64::from, |number| number != 0;
    u8: u64::from, |number| number as u8;
    u32: u64::from, |number| number as u32;
    u64: u64::from, |number| number;
    char: u64::from, |number| char::from_u32(number as u32).expect("a character was written here");
}

impl Stored for Arc<str> {
    fn write(&self, writer: &mut Writer) {
        writer.text(self);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        reader.text().clone()
    }
}

impl Stored for String {
    fn write(&self, writer: &mut Writer) {
        writer.text(self);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        String::from(&**reader.text())
    }
}

impl<T: Stored> Stored for Box<T> {
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        Box::new(T::read(reader))
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        self.iter().for_each(|value| value.write(writer));
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        if reader.number() == 0 { None } else { Some(T::read(reader)) }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.number(self.len() as u64);
        self.iter().for_each(|element| element.write(writer));
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        let mut left = reader.number() as usize;
        let mut elements = if left == 0 { Vec::new() } else { Vec::with_capacity(left) };
        while left > 0 {
            elements.push(T::read(reader));
            left -= 1;
        }
        elements
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        (A::read(reader), B::read(reader))
    }
}
