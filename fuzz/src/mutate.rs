//! Damages generated programs. The compiler has to answer each with diagnostics, or accept it.

use std::fmt::{self, Display};
use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::check::{Answer, check};
use crate::generate::{Feature, generate};
use crate::harness::Toolchain;
use crate::program::in_module;

/// The mutants that share one run of rustc.
const BATCH: usize = 50;

/// What the generator never writes, and the compiler may not expect.
const INTRUDERS: &[&str] = &[
    "()",
    "_",
    "..",
    "[]",
    "&",
    "&mut",
    "*",
    "?",
    "self",
    "Self",
    "super::x",
    "crate",
    "'l1",
    "break",
    "continue",
    "return",
    "loop {}",
    "unsafe { 0 }",
    "async {}",
    "x.await",
    "|| 0",
    "\"text\"",
    "b\"bytes\"",
    "'c'",
    "1e999",
    "340282366920938463463374607431768211456",
    "0u128",
    "-1",
    "usize::MAX",
    "[0; usize::MAX]",
    "[(); 1 << 40]",
    "kernel",
    "kernel()",
    "foreach",
    "foreach(0..1)",
    "launch(0..n)",
    "lane_index()",
    "reduce_add(n)",
    "Vec<u8>",
    "dyn Fn()",
    "impl Copy",
    "fn()",
    "str",
    "[u8]",
    "!",
    "Uniform<u8>",
    "Option<_>",
    "Some",
    "None",
    "vec![]",
    "todo!()",
    "println!(\"{}\")",
    "const { 1 }",
    "#[cfg(any())]",
    "r#fn",
    "é",
    "::<u8>",
    ".0",
    ".99",
    "[..]",
    "as usize",
    "as _",
    "ref",
    "mut",
    "static",
    "<u8>::MAX",
    "struct S(S);",
    "const C: u8 = C;",
    "type A = A;",
];

#[derive(Default)]
pub struct Score {
    pub accepted: u32,
    /// Those that are still Rust's syntax, and so get past the parser.
    pub refused_after_parsing: u32,
    pub unparsable: u32,
    /// The seed, and what broke.
    pub failures: Vec<(u64, String)>,
}

/// Each mutant goes to the compiler as text. Those that parse also go through rustc and the macros.
pub fn campaign(toolchain: &Toolchain, seeds: Range<u64>) -> Result<Score> {
    let (mut score, mut parsable) = (Score::default(), Vec::new());
    for seed in seeds {
        let source = mutant(seed);
        let parses = syn::parse_file(&source).is_ok();
        match check(&source) {
            Answer::Accepted => score.accepted += 1,
            Answer::Refused(_) if parses => score.refused_after_parsing += 1,
            Answer::Refused(_) => score.unparsable += 1,
            Answer::Broke(problem) => {
                score.failures.push((seed, problem));
                continue;
            }
        }
        let source = if seed.is_multiple_of(2) { in_module(&source) } else { source };
        parsable.extend(parses.then_some((seed, source)));
    }
    for batch in parsable.chunks(BATCH) {
        score.failures.extend(expand(toolchain, batch)?);
    }
    Ok(score)
}

/// Gives the first mutant on which the macros break.
fn expand(toolchain: &Toolchain, mutants: &[(u64, String)]) -> Result<Option<(u64, String)>> {
    let Some(problem) = toolchain.breakage(mutants.iter().map(|(_, source)| source.as_str()))?
    else {
        return Ok(None);
    };
    if let [(seed, _)] = mutants {
        return Ok(Some((*seed, problem)));
    }
    let (first, second) = mutants.split_at(mutants.len() / 2);
    expand(toolchain, first)?.map_or_else(|| expand(toolchain, second), |found| Ok(Some(found)))
}

/// The damaged source for a seed. Most damage is tried until the syntax survives it, since the
/// parser is not ours and the code behind it is.
pub fn mutant(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed).fork();
    let source = generate(seed, &Feature::NEED_RUSTC).kernel_source();
    if rng.u8(..16) == 0 {
        return source[..rng.usize(..source.len())].to_owned();
    }
    let mut tokens: TokenStream = source.parse().expect("a generated program has whole tokens");
    let (all, keeps_syntax) = (flatten(tokens.clone()), rng.u8(..8) != 0);
    for _ in 0..rng.u32(1..=3) {
        let count = flatten(tokens.clone()).len();
        let attempts = std::iter::repeat_with(|| {
            Damage { countdown: rng.usize(..count.max(1)), rng: &mut rng, all: &all }
                .stream(tokens.clone())
        });
        let is_wanted = |damaged: &TokenStream| {
            !keeps_syntax || syn::parse2::<syn::File>(damaged.clone()).is_ok()
        };
        tokens = attempts.take(20).find(is_wanted).unwrap_or_else(|| tokens.clone());
    }
    tokens.to_string()
}

/// Every token and group, at any depth.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let with_contents = |token: TokenTree| match &token {
        TokenTree::Group(group) => [vec![token.clone()], flatten(group.stream())].concat(),
        _ => vec![token],
    };
    tokens.into_iter().flat_map(with_contents).collect()
}

struct Damage<'a> {
    /// The tokens to pass before the one to damage.
    countdown: usize,
    rng: &'a mut Rng,
    all: &'a [TokenTree],
}

impl Damage<'_> {
    fn stream(&mut self, tokens: TokenStream) -> TokenStream {
        let (mut done, mut rest) = (Vec::new(), tokens.into_iter());
        while let Some(token) = rest.next() {
            let is_victim = self.countdown == 0;
            self.countdown = self.countdown.wrapping_sub(1);
            match token {
                _ if is_victim && self.rng.u8(..8) == 0 => rest.by_ref().for_each(drop),
                _ if is_victim => done.extend(self.replacement(token)),
                TokenTree::Group(group) => {
                    done.push(Group::new(group.delimiter(), self.stream(group.stream())).into())
                }
                _ => done.push(token),
            }
        }
        done.into_iter().collect()
    }

    fn replacement(&mut self, token: TokenTree) -> Vec<TokenTree> {
        let intruder: TokenStream =
            INTRUDERS[self.rng.usize(..INTRUDERS.len())].parse().expect("it is whole");
        let is_alike =
            |other: &&TokenTree| std::mem::discriminant(*other) == std::mem::discriminant(&token);
        let alike = self.rng.choice(self.all.iter().filter(is_alike).collect::<Vec<_>>()).cloned();
        match (self.rng.u8(..8), token) {
            (0, _) => Vec::new(),
            (1, TokenTree::Group(group)) => {
                let delimiter = [Delimiter::Parenthesis, Delimiter::Bracket, Delimiter::Brace]
                    [self.rng.usize(..3)];
                vec![Group::new(delimiter, group.stream()).into()]
            }
            (1, token) => vec![token.clone(), token],
            (2, token) => intruder.into_iter().chain([token]).collect(),
            (3 | 4, _) => intruder.into_iter().collect(),
            _ => alike.into_iter().collect(),
        }
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Score { accepted, refused_after_parsing, unparsable, failures } = self;
        write!(
            f,
            "{} broke the compiler, {accepted} were accepted, {refused_after_parsing} refused, {unparsable} did not parse",
            failures.len()
        )
    }
}
