//! The colours, which are cargo's and rustc's. A stream that is no terminal drops them.

use anstyle::{AnsiColor, Style};

pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const GOOD: Style = AnsiColor::BrightGreen.on_default().bold();
pub const NAME: Style = Style::new().bold();
pub const SOURCE: Style = AnsiColor::BrightBlue.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();
