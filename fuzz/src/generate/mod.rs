//! Makes a valid kernel from a seed.
//!
//! Every program ends, is the same for the same seed, and stays clear of what the promise leaves
//! open: the bits of a NaN, the sign of a zero from `min` or `max`, and the rounding of a float sum
//! across iterations. Unless it takes a liberty, the language also requires that it compiles.
//!
//! To add a construct, add a template to one of the tables, or a maker to one of the lists.

mod abstraction;
mod aggregate;
mod expression;
mod foreach;
mod helper;
mod idiom;
mod input;
mod kernels;
mod lanes;
mod literal;
mod loops;
mod operations;
mod scope;
mod statement;
mod template;
mod work;

use std::ops::RangeInclusive;
use std::str::FromStr;

use fastrand::Rng;
use spmd_runtime::Target;

use self::helper::Helper;
use self::input::Input;
use self::scope::{Jump, Level, Scope};
use self::template::code;
use self::work::Work;
use crate::program::{Form, Item, ItemKind, Node, Parameter, Program, Role, Scalar, Ty};

/// A part of the language. Each program uses only some, so that those meet often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Helpers,
    Panics,
    Tuples,
    Arrays,
    Structs,
    /// With `Option` and `match`.
    Enums,
    References,
    Closures,
    Generics,
    /// With methods and operators.
    Traits,
    Recursion,
    /// Slice methods, and iterators as domains and in inner loops.
    Iterators,
    /// Lane-aware code, `Uniform` and `Varying`.
    Lanes,
    Atomics,
    Printing,
    /// Kernels that are generic, methods, made by a macro or called by another.
    Kernels,
    /// The items of another crate.
    Crates,
}

impl Feature {
    /// Those that the compiler cannot always take as one file of text.
    pub const NEED_RUSTC: [Feature; 2] = [Feature::Kernels, Feature::Crates];

    const ALL: [Feature; 17] = {
        use Feature::*;
        [
            Helpers, Panics, Tuples, Arrays, Structs, Enums, References, Closures, Generics,
            Traits, Recursion, Iterators, Lanes, Atomics, Printing, Kernels, Crates,
        ]
    };
}

impl FromStr for Feature {
    type Err = String;

    fn from_str(name: &str) -> Result<Feature, String> {
        let is_named = |feature: &Feature| format!("{feature:?}").eq_ignore_ascii_case(name);
        let found = Feature::ALL.into_iter().find(is_named);
        found.ok_or_else(|| format!("the features are {:?}", Feature::ALL))
    }
}

/// With more names than this and a wide gang, a program keeps LLVM's register allocator for seconds.
const LARGE_PROGRAM: u32 = 80;

/// The target is one of those under test, and the rest depends only on the arguments.
pub fn generate(seed: u64, without: &[Feature]) -> Program {
    let mut g = Generator::new(seed, without);
    g.choose_form();
    let result = g.result_type();
    g.scope.returns = Some((result.clone(), Jump::up_to(Level::Free)));
    let statements = g.kernel_statements(seed);
    let value = g.expression(&result);
    g.choose_homes();
    let target = g.rng.fork().choice(crate::harness::vector_targets()).unwrap_or(Target::Generic1);
    let widths = [1, 2, 4, 4, 4, 8, 8, 8, 16, 16, 16, 32, 32, 64];
    let width = g.pick(&widths).min(if g.names > LARGE_PROGRAM { 16 } else { 64 });
    Program {
        seed,
        target,
        width: (!g.one_in(3)).then_some(width),
        is_module: g.has(Feature::Traits) || g.form == Form::Method,
        body: code!(g, Role::Fixed, "$0\n$1", statements, value),
        excuses: g.excuses,
        form: g.form,
        items: g.items,
        parameters: g.parameters,
        result,
    }
}

struct Generator {
    rng: Rng,
    features: Vec<Feature>,
    /// The few types that this program favours, so that variables get used again.
    scalars: Vec<Scalar>,
    aggregates: Vec<Ty>,
    /// How many more nodes may have holes.
    budget: u32,
    work: Work,
    names: u32,
    form: Form,
    items: Vec<Item>,
    helpers: Vec<Helper>,
    parameters: Vec<Parameter>,
    /// The slices that the function under construction can read freely.
    inputs: Vec<Input>,
    scope: Scope,
    excuses: Vec<&'static str>,
}

/// One way to make something, if it applies, and how often it is tried.
type Maker<Wanted> = (u32, fn(&mut Generator, &Wanted) -> Option<Node>);

impl Generator {
    fn new(seed: u64, without: &[Feature]) -> Generator {
        // Neighbouring seeds start neighbouring streams, so the first number only picks the stream.
        let mut rng = Rng::with_seed(seed).fork();
        let odds = rng.u32(1..6);
        let mut features = Feature::ALL.to_vec();
        features.retain(|feature| rng.u32(..6) < odds && !without.contains(feature));
        let scalars = (0..rng.usize(2..6)).filter_map(|_| rng.choice(Scalar::ALL)).collect();
        let mut g = Generator {
            budget: rng.u32(15..150).min(rng.u32(15..150)),
            rng,
            features,
            scalars,
            aggregates: Vec::new(),
            work: Work::default(),
            names: 0,
            form: Form::Function,
            items: Vec::new(),
            helpers: Vec::new(),
            parameters: input::extents(),
            inputs: Vec::new(),
            scope: Scope::of_kernel(),
            excuses: Vec::new(),
        };
        g.define_aggregates();
        g
    }

    fn result_type(&mut self) -> Ty {
        match self.rng.u32(..4) {
            0 => Ty::Tuple(vec![self.any_scalar().into(), self.any_scalar().into()]),
            1 => self.any_type(),
            _ => self.any_scalar().into(),
        }
    }

    /// Uniform code, around one `foreach` or two.
    fn kernel_statements(&mut self, seed: u64) -> Node {
        let mut statements = Vec::from_iter(self.idiom(seed));
        let loops = self.pick(if statements.is_empty() { &[1, 1, 1, 2] } else { &[0, 1] });
        let share = self.budget / loops.max(1);
        for _ in 0..loops {
            self.budget = 12;
            statements.extend(self.repeat(0..=2, Self::statement));
            self.budget = share;
            statements.extend(self.foreach());
        }
        self.budget = 6;
        Node::join(Role::Block, statements, "\n")
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn needs(&self, feature: Feature) -> Option<()> {
        self.has(feature).then_some(())
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn define(&mut self, name: &str, kind: ItemKind, code: Node) {
        self.items.push(Item { name: name.to_owned(), kind, code });
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.rng.choice(choices).expect("there is a choice").clone()
    }

    fn repeat<T>(
        &mut self,
        times: RangeInclusive<u32>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.rng.u32(times)).map(|_| make(self)).collect()
    }

    /// Tries makers at random until one applies, which one has to.
    fn make<Wanted>(&mut self, makers: &[Maker<Wanted>], wanted: &Wanted) -> Node {
        let total: u32 = makers.iter().map(|(weight, _)| weight).sum();
        loop {
            let (ticket, mut passed) = (self.rng.u32(..total), 0);
            let mut winners = makers.iter().filter(|(weight, _)| {
                passed += weight;
                ticket < passed
            });
            if let Some(node) = winners.next().and_then(|(_, maker)| maker(self, wanted)) {
                return node;
            }
        }
    }

    /// Mostly one of the favoured types.
    fn scalar_where(&mut self, is_fit: impl Fn(Scalar) -> bool) -> Scalar {
        let fit = |scalars: &[Scalar]| -> Vec<Scalar> {
            scalars.iter().copied().filter(|&scalar| is_fit(scalar)).collect()
        };
        match fit(&self.scalars) {
            favoured if !favoured.is_empty() && !self.one_in(6) => self.pick(&favoured),
            _ => self.pick(&fit(&Scalar::ALL)),
        }
    }

    fn any_scalar(&mut self) -> Scalar {
        self.scalar_where(|_| true)
    }

    fn any_integer(&mut self) -> Scalar {
        self.scalar_where(Scalar::is_integer)
    }

    fn any_number(&mut self) -> Scalar {
        self.scalar_where(|scalar| scalar != Scalar::Bool)
    }

    fn any_type(&mut self) -> Ty {
        match self.rng.choice(&self.aggregates).cloned() {
            Some(aggregate) if self.one_in(3) => aggregate,
            _ => self.any_scalar().into(),
        }
    }
}
