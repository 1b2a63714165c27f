//! The names of targets, with ISPC's spellings.

use core::fmt;
use core::str::FromStr;

use super::{Family, Target};

/// The best target of the CPU that reads the name.
const HOST: &str = "host";

impl Target {
    /// Reads a name and its suffix, if it has one. `avx2-i32x16`, `avx2-x16` and `avx2-x2`, which
    /// is two registers, all ask for 16 lanes.
    #[doc(hidden)]
    pub fn with_lanes(text: &str) -> Result<(Target, Option<u16>), UnknownTarget> {
        let found = match split_lanes(text) {
            None => named(text).map(|target| (target, target.description().lanes)),
            Some(("generic", _, lanes)) => {
                let has_lanes = |target: &&Target| target.description().lanes == Some(lanes);
                Target::ALL.iter().find(has_lanes).map(|&target| (target, Some(lanes)))
            }
            Some((name, element, lanes)) => {
                named(name).filter(|target| target.family() != Family::Generic).map(|target| {
                    let two_registers = (target.description().vector_bits / 16) as u16;
                    (target, Some(if (element, lanes) == ("", 2) { two_registers } else { lanes }))
                })
            }
        };
        found.ok_or_else(|| UnknownTarget::new(text))
    }
}

fn spellings() -> impl Iterator<Item = (&'static str, Target)> {
    Target::ALL.iter().flat_map(|&target| {
        let aliases = target.description().aliases.iter().copied();
        [target.name()].into_iter().chain(aliases).map(move |name| (name, target))
    })
}

fn named(name: &str) -> Option<Target> {
    let found = spellings().find(|&(spelling, _)| spelling == name).map(|(_, target)| target);
    found.or_else(|| (name == HOST).then(Target::best))
}

/// The parts of `NAME-ELEMENTxLANES`. The element says what ISPC makes masks of, which we choose.
fn split_lanes(text: &str) -> Option<(&str, &str, u16)> {
    let (name, shape) = text.rsplit_once('-')?;
    let (element, lanes) = shape.split_once('x')?;
    let is_element = ["", "i1", "i8", "i16", "i32", "i64"].contains(&element);
    is_element.then_some((name, element, lanes.parse().ok()?))
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Takes every spelling that a list of targets may have. A width is no part of the result.
impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        Target::with_lanes(name).map(|(target, _)| target)
    }
}

/// The error from parsing a name that is no [`Target`]'s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget {
    #[cfg(has_std)]
    name: String,
    nearest: &'static str,
}

impl UnknownTarget {
    fn new(text: &str) -> UnknownTarget {
        let with_width = split_lanes(text).filter(|(name, ..)| !name.starts_with("generic"));
        let name = with_width.map_or(text, |(name, ..)| name);
        // Of two that are as near, the one that more kernels have is the likelier.
        let rank = |&(spelling, target): &(&str, Target)| {
            (edits(name, spelling), !target.description().is_default)
        };
        let nearest = spellings().chain([(HOST, Target::Generic1)]).min_by_key(rank);
        UnknownTarget {
            #[cfg(has_std)]
            name: text.to_owned(),
            nearest: nearest.map_or(HOST, |(spelling, _)| spelling),
        }
    }
}

/// How many letters have to be added, dropped or changed to make `text` a known name.
fn edits(text: &str, known: &str) -> usize {
    const LONGEST_NAME: usize = 15;
    let mut row: [usize; LONGEST_NAME + 1] = core::array::from_fn(|length| length);
    for letter in text.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, wanted) in known.bytes().enumerate() {
            let changed = diagonal + usize::from(!letter.eq_ignore_ascii_case(&wanted));
            diagonal = row[at + 1];
            row[at + 1] = changed.min(row[at] + 1).min(diagonal + 1);
        }
    }
    row[known.len()]
}

impl fmt::Display for UnknownTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("unknown target")?;
        #[cfg(has_std)]
        write!(f, " `{}`", self.name)?;
        write!(f, "; did you mean `{}`? The targets are ", self.nearest)?;
        Target::ALL.iter().try_for_each(|target| write!(f, "{target}, "))?;
        write!(f, "and {HOST}")
    }
}

impl core::error::Error for UnknownTarget {}

#[cfg(test)]
mod tests {
    use super::Target::{self, *};

    #[test]
    fn every_name_prints_and_parses_back() {
        for &target in Target::ALL {
            assert_eq!(target.to_string().parse(), Ok(target));
        }
        assert_eq!("host".parse().ok().as_ref(), Target::available().last());
    }

    #[test]
    fn the_spellings_of_ispc() {
        let cases = [
            ("sse4-i8x16", Sse4, Some(16)),
            ("sse4.2-i32x4", Sse4, Some(4)),
            ("sse2-x2", Sse2, Some(8)),
            ("sse2-i32x2", Sse2, Some(2)),
            ("avx", Avx1, None),
            ("avx-x2", Avx1, Some(16)),
            ("avx1-i64x4", Avx1, Some(4)),
            ("avx2-i32x16", Avx2, Some(16)),
            ("avx2-x2", Avx2, Some(16)),
            ("avx512knl-x16", Avx512Knl, Some(16)),
            ("avx512skx-i32x8", Avx512Skx, Some(8)),
            ("avx512skx-x32", Avx512Skx, Some(32)),
            ("neon-i16x8", Neon, Some(8)),
            ("neon-dot-i8x16", NeonDot, Some(16)),
            ("wasm-i32x4", Simd128, Some(4)),
            ("generic-x8", Generic8, Some(8)),
            ("generic-i1x16", Generic16, Some(16)),
            ("generic-64", Generic64, Some(64)),
        ];
        for (name, target, lanes) in cases {
            assert_eq!(Target::with_lanes(name), Ok((target, lanes)), "{name}");
        }
    }

    #[test]
    fn an_unknown_name_gets_the_nearest() {
        let cases = [
            ("avx3", "avx2"),
            ("AVX2", "avx2"),
            ("avx512sky-x16", "avx512skx"),
            ("noen", "neon"),
            ("neondot", "neon-dot"),
            ("generic-65", "generic-64"),
            ("avx2-f32x8", "avx2"),
            ("hots", "host"),
            ("wasm32", "wasm"),
        ];
        for (name, nearest) in cases {
            let error = name.parse::<Target>().unwrap_err().to_string();
            let start = format!("unknown target `{name}`; did you mean `{nearest}`? The targets");
            assert!(error.starts_with(&start), "{error}");
        }
    }
}
