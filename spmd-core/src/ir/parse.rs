//! Reads the text form that `print` writes, so that a test of a pass can be a small text.

use std::iter::Peekable;
use std::str::FromStr;
use std::vec::IntoIter;

use oxc_index::{Idx, IndexVec};

use super::{
    Across, Atomic, Binary, Block, Borrow, Cast, Combine, Compare, Demand, Edge, FloatMode, FuncId,
    Function, Inst, Jump, Label, Mode, Module, Names, Note, Op, Ordering, Scalar, Schedule,
    SliceParam, Table, TableId, Turns, Type, Unary, Value, Variability,
};
use crate::source::{Location, SourceMap, Span};

type Parsed<T> = Result<T, String>;

/// Every span in the result is [`Span::KERNEL`].
pub fn parse(text: &str) -> Parsed<Module> {
    let mut parser = Parser { words: split(text).into_iter().peekable(), names: Names::default() };
    parser.expect("module")?;
    let usize = parser.named(Scalar::from_name)?;
    let entry = parser.handle('@')?;
    let borrows = parser.list(|p| Ok((p.handle('%')?, p.named(borrow)?)))?;
    let mut slices = Vec::new();
    while parser.eat("slice") {
        let (address, length) = (parser.handle('%')?, parser.handle('%')?);
        slices.push(SliceParam { address, length, stride: parser.number()? });
    }
    let (mut tables, mut functions) = (IndexVec::<TableId, _>::new(), IndexVec::<FuncId, _>::new());
    while parser.eat("data") {
        parser.expect(&tables.next_idx().to_string())?;
        tables.push(Table { align: parser.number()?, bytes: parser.list(Parser::number)? });
    }
    while parser.words.peek().is_some() {
        parser.expect("fn")?;
        parser.expect(&functions.next_idx().to_string())?;
        functions.push(parser.function()?);
    }
    let sources = SourceMap::new(vec![Location { file: "text".into(), line: 1, column: 1 }]);
    Ok(Module { functions, entry, borrows, slices, tables, usize, sources })
}

/// Commas, colons and line ends are only there for the reader, except that a definition is told
/// from a use by its colon.
fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (index, piece) in text.split('"').enumerate() {
        if index % 2 == 1 {
            words.push(piece.to_owned());
            continue;
        }
        let spaced =
            "()[]{}".chars().fold(piece.replace(',', " "), |s, c| s.replace(c, &format!(" {c} ")));
        words.extend(spaced.split_whitespace().map(str::to_owned));
    }
    words
}

fn borrow(name: &str) -> Option<Borrow> {
    match name {
        "shared" => Some(Borrow::Shared),
        "unique" => Some(Borrow::Unique),
        "sized" => Some(Borrow::Sized),
        "raw" => Some(Borrow::Raw),
        _ => None,
    }
}

struct Parser {
    words: Peekable<IntoIter<String>>,
    names: Names,
}

impl Parser {
    fn named<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let word = self.words.next().ok_or("the text ends early")?;
        read(&word).ok_or_else(|| format!("unexpected `{word}`"))
    }

    fn next_is(&mut self, test: impl FnOnce(&str) -> bool) -> bool {
        self.words.peek().is_some_and(|word| test(word))
    }

    fn eat(&mut self, expected: &str) -> bool {
        self.words.next_if(|word| word == expected).is_some()
    }

    fn expect(&mut self, expected: &str) -> Parsed<()> {
        self.named(|word| (word == expected).then_some(()))
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.named(|word| word.parse().ok())
    }

    fn handle<T: Idx>(&mut self, sigil: char) -> Parsed<T> {
        self.named(|word| {
            word.strip_prefix(sigil)?.trim_end_matches(':').parse().ok().map(T::from_usize)
        })
    }

    fn label(&mut self) -> Parsed<Label> {
        let label: Label = self.handle('^')?;
        self.names.label_count = self.names.label_count.max(label.index() + 1);
        Ok(label)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("[")?;
        let mut items = Vec::new();
        while !self.eat("]") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn ty(&mut self) -> Parsed<Type> {
        self.named(|word| match word.split_once('x') {
            Some((scalar, lanes)) => Some(Scalar::from_name(scalar)?.vector(lanes.parse().ok()?)),
            None => Scalar::from_name(word).map(Type::from),
        })
    }

    fn definitions(&mut self) -> Parsed<Vec<Value>> {
        let mut values = Vec::new();
        while self.next_is(|word| word.starts_with('%') && word.ends_with(':')) {
            let (value, ty): (Value, _) = (self.handle('%')?, self.ty()?);
            self.names.values.resize(self.names.values.len().max(value.index() + 1), ty);
            self.names.values[value] = ty;
            values.push(value);
        }
        Ok(values)
    }

    fn uses(&mut self) -> Parsed<Vec<Value>> {
        let mut values = Vec::new();
        while self.next_is(|word| word.starts_with('%') && !word.ends_with(':')) {
            values.push(self.handle('%')?);
        }
        Ok(values)
    }

    fn function(&mut self) -> Parsed<Function> {
        let (name, label) = (self.named(|word| Some(word.to_owned()))?, self.label()?);
        self.expect("->")?;
        let results = self.list(Parser::ty)?;
        let (is_cold, shares_memory) = (self.eat("cold"), self.eat("shares_memory"));
        while self.eat(&format!("{}:", self.names.vars.next_idx())) {
            let ty = self.ty()?;
            self.names.vars.push(ty);
        }
        while self.eat(&self.names.patterns.next_idx().to_string()) {
            let picks = self.list(Parser::number)?;
            self.names.patterns.push(picks);
        }
        let body = self.block()?;
        Ok(Function {
            name,
            span: Span::KERNEL,
            label,
            results,
            is_cold,
            shares_memory,
            coherent: Vec::new(),
            body,
            names: std::mem::take(&mut self.names),
        })
    }

    fn block(&mut self) -> Parsed<Block> {
        self.expect("{")?;
        let mut params = Vec::new();
        if self.eat("(") {
            params = self.definitions()?;
            self.expect(")")?;
        }
        let mut insts = Vec::new();
        let to = loop {
            if self.eat("leave") {
                break Some(Edge::Leave(self.label()?));
            } else if self.eat("repeat") {
                break Some(Edge::Repeat(self.label()?));
            } else if self.eat("unreachable") {
                break None;
            }
            insts.push(self.inst()?);
        };
        let end = Jump { to, args: self.uses()?, span: Span::KERNEL };
        self.expect("}")?;
        Ok(Block { params, insts, end })
    }

    fn inst(&mut self) -> Parsed<Inst> {
        let results = self.definitions()?;
        self.eat("=");
        let (op, args) = (self.op()?, self.uses()?);
        let mode = self.words.next_if(|word| FloatMode::from_name(word).is_some());
        let float = mode.and_then(|word| FloatMode::from_name(&word)).unwrap_or_default();
        let mut blocks = Vec::new();
        while self.next_is(|word| word == "{") {
            blocks.push(self.block()?);
        }
        Ok(Inst { op, args, results, blocks, span: Span::KERNEL, float })
    }

    fn op(&mut self) -> Parsed<Op> {
        let name = self.named(|word| Some(word.to_owned()))?;
        Ok(match name.as_str() {
            "const" => Op::Const(self.number()?),
            "local" => Op::Local {
                size: self.number()?,
                align: self.number()?,
                declared: self.named(Variability::from_name)?,
            },
            "table" => Op::Table(self.handle('#')?),
            "offset" => Op::Offset { stride: self.number()? },
            "get" => Op::Get(self.handle('$')?),
            "set" => Op::Set(self.handle('$')?),
            "if" => Op::If(self.label()?),
            "scope" => Op::Scope(self.label()?),
            "within" => Op::Within(self.label()?, self.named(Mode::from_name)?),
            "atomic" => Op::Atomic(
                self.named(Atomic::from_name)?,
                self.named(Ordering::from_name)?,
                self.named(Turns::from_name)?,
            ),
            "require_uniform" => Op::RequireUniform(self.named(Demand::from_name)?),
            "has" => Op::Has(self.named(super::Feature::from_name)?),
            "note" => Op::Note(self.named(Note::from_name)?),
            "launch" => Op::Launch(self.handle('@')?),
            "loop" => Op::Loop(self.label()?),
            "for" => Op::For {
                label: self.label()?,
                dims: self.number()?,
                schedule: self.named(Schedule::from_name)?,
            },
            "cold_call" => Op::ColdCall(self.handle('@')?),
            "try_call" => Op::TryCall(self.handle('@')?),
            "call" => Op::Call(self.handle('@')?),
            "check" => Op::Check(self.handle('!')?),
            "print" => Op::Print(self.handle('!')?),
            "across_reduce" => Op::Across(Across::Reduce(self.named(Binary::from_name)?)),
            "across_scan" => Op::Across(Across::Scan(self.named(Combine::from_name)?)),
            "dot_share" => Op::DotShare(self.named(super::Signs::from_name)?),
            "in_halves" => Op::InHalves(self.named(Binary::from_name)?),
            "update" => Op::Update(self.named(Binary::from_name)?),
            "shuffle" => Op::Shuffle(self.handle('~')?),
            "reduce" => Op::Reduce(self.named(Binary::from_name)?),
            "load_each" => Op::LoadEach { scale: self.number()? },
            "lookup" => Op::Lookup(self.handle('#')?),
            "gather" => Op::Gather { scale: self.number()? },
            "scatter" => Op::Scatter { scale: self.number()? },
            name => bare_op(name).ok_or_else(|| format!("unknown operation `{name}`"))?,
        })
    }
}

/// The operations whose text is a single word.
fn bare_op(name: &str) -> Option<Op> {
    const OTHERS: &[Op] = &[
        Op::Arbitrary,
        Op::Copy,
        Op::MulAdd,
        Op::QuickMulAdd,
        Op::Select,
        Op::Load,
        Op::Store,
        Op::Reveal,
        Op::MakeVarying,
        Op::LaneIndex,
        Op::Across(Across::First),
        Op::Across(Across::Overlap),
        Op::Stop,
        Op::Splat,
        Op::StoreOnce,
        Op::Own,
        Op::LaneCount,
        Op::Across(Across::Mask),
        Op::Across(Across::Pick),
        Op::Permute,
        Op::Extract,
        Op::MaskBits,
        Op::MaskOf,
        Op::MaskedLoad,
        Op::MaskedStore,
        Op::StreamStore,
        Op::MulPairs,
        Op::Overread,
        Op::PackedStore,
    ];
    (Unary::from_name(name).map(Op::Unary))
        .or_else(|| Binary::from_name(name).map(Op::Binary))
        .or_else(|| Compare::from_name(name).map(Op::Compare))
        .or_else(|| Cast::from_name(name).map(Op::Cast))
        .or_else(|| OTHERS.iter().copied().find(|op| op.to_string() == name))
}
