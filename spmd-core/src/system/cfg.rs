//! The `cfg` values of a build.

/// Words of the form `name` or `name=value`. A value may be quoted, as `rustc --print cfg` has it,
/// or be a list with commas, as cargo has it.
#[derive(Clone, Copy)]
pub struct Cfg<'a>(pub &'a str);

impl<'a> Cfg<'a> {
    pub fn is_set(self, name: &str) -> bool {
        self.0.split_whitespace().any(|word| word == name)
    }

    pub fn values(self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let own = move |word: &'a str| word.strip_prefix(name)?.strip_prefix('=');
        let lists = self.0.split_whitespace().filter_map(own);
        lists.flat_map(|list| list.trim_matches('"').split(','))
    }

    /// It is empty if there is none.
    pub fn value(self, name: &'a str) -> &'a str {
        self.values(name).next().unwrap_or_default()
    }

    pub fn has_feature(self, feature: &str) -> bool {
        self.values("target_feature").any(|other| other == feature)
    }
}
