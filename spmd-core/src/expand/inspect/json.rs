//! Writes JSON. A library for that would add to the build of every crate that has a kernel.

use std::fmt::{self, Display, Formatter, Write};

pub enum Json {
    Null,
    Bool(bool),
    Number(u64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<Field>),
}

pub type Field = (&'static str, Json);

/// The fields of an object, as `name: value` for any value that converts.
macro_rules! fields {
    ($($name:ident: $value:expr),* $(,)?) => { vec![$((stringify!($name), Json::from($value))),*] };
}
pub(super) use fields;

macro_rules! conversions {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Json {
            fn from(value: $from) -> Json {
                Json::$variant(value.into())
            }
        }
    )*};
}
conversions!(bool => Bool, u16 => Number, u32 => Number, u64 => Number, &str => Text, String => Text);

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Json {
        value.map_or(Json::Null, Into::into)
    }
}

impl Json {
    pub fn list<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Json {
        Json::List(items.into_iter().map(Into::into).collect())
    }
}

impl Display for Json {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let comma = |position: usize| if position == 0 { "" } else { "," };
        match self {
            Json::Null => f.write_str("null"),
            Json::Bool(truth) => write!(f, "{truth}"),
            Json::Number(number) => write!(f, "{number}"),
            Json::Text(text) => {
                f.write_char('"')?;
                for piece in text.split_inclusive(needs_escape) {
                    match piece.chars().next_back().filter(|&last| needs_escape(last)) {
                        Some(last) => {
                            write!(f, "{}\\u{:04x}", &piece[..piece.len() - 1], last as u32)?
                        }
                        None => f.write_str(piece)?,
                    }
                }
                f.write_char('"')
            }
            Json::List(items) => {
                f.write_char('[')?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(at, item)| write!(f, "{}{item}", comma(at)))?;
                f.write_char(']')
            }
            Json::Object(fields) => {
                f.write_char('{')?;
                for (at, (name, value)) in fields.iter().enumerate() {
                    write!(f, "{}\"{name}\":{value}", comma(at))?;
                }
                f.write_char('}')
            }
        }
    }
}

fn needs_escape(c: char) -> bool {
    matches!(c, '"' | '\\' | ..' ')
}
