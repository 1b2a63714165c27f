//! Makes a doctest of each Rust block in the manual. A test fails if a page that has one is missing here.

#[doc = include_str!("../README.md")]
mod readme {}

macro_rules! pages {
    ($($module:ident $file:literal)*) => {$(
        #[doc = include_str!(concat!("../docs/", $file))]
        mod $module {}
    )*};
}

pages! {
    architecture "architecture.md"
    c "c.md"
    from_ispc "from-ispc.md"
    getting_started "getting-started.md"
    lanes "lanes.md"
    language "language.md"
    threads "threads.md"
    tool "tool.md"
}
