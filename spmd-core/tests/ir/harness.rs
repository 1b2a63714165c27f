//! Compiles source text, and looks into the IR.

use spmd_core::analysis::{Gang, shows_lanes};
use spmd_core::front::compile_source_for;
use spmd_core::ir::{Binary, Block, Inst, Module, Op, Type};
use spmd_core::isa::Isa;
use spmd_core::options::{Optimisation, Optimisations, Target};
use spmd_core::pipeline::{adapt, prepare, specialise, validate};

/// The vector IR of the kernel `k`.
pub struct Compiled {
    pub module: Module,
    pub gang: Gang,
}

pub fn compile(source: &str) -> Compiled {
    compile_for(source, Target::Avx512Icl)
}

pub fn compile_for(source: &str, target: Target) -> Compiled {
    compile_on(source, isa_of(target))
}

pub fn compile_without(source: &str, target: Target, optimisation: Optimisation) -> Compiled {
    compile_on(source, isa_of(target).with(Optimisations::default().without(optimisation)))
}

pub fn isa_of(target: Target) -> Isa {
    Isa::of(target).expect("it is compiled")
}

pub fn compile_on(source: &str, isa: Isa) -> Compiled {
    let (module, options) =
        compile_source_for(source, "k", isa.arch.usize()).expect("the front end takes it");
    let shows_lanes = module.has(shows_lanes);
    let module = adapt(
        &prepare(module, isa.optimisations, &validate).expect("it is allowed"),
        isa,
        &validate,
    );
    let gang = Gang::choose(&module, isa, options.width, shows_lanes);
    Compiled { module: specialise(&module, isa, gang, &validate), gang }
}

impl Compiled {
    pub fn whole(&self) -> Code<'_> {
        Code { compiled: self, block: &self.module.functions[self.module.entry].body }
    }

    /// The loop over whole gangs: the first that steps by the width, or by at most that.
    pub fn main_loop(&self) -> Code<'_> {
        let body = &self.module.functions[self.module.entry].body;
        let is_width = |value| {
            body.insts
                .iter()
                .any(|inst| inst.results == [value] && inst.op == Op::Const(self.gang.lanes.into()))
        };
        let steps = |code: &Code| {
            code.block.insts.iter().any(|inst| {
                let is_step = match inst.op {
                    Op::Binary(Binary::Add) => code.block.params.contains(&inst.args[0]),
                    op => op == Op::Binary(Binary::UMin) && self.gang.masks_last,
                };
                is_step && is_width(inst.args[1])
            })
        };
        let found = self.whole().loops().into_iter().find(steps);
        found.unwrap_or_else(|| panic!("there is no loop over gangs in\n{}", self.module))
    }

    pub fn tail(&self) -> Code<'_> {
        let mut loops = self.whole().loops().into_iter();
        let main = self.main_loop();
        loops.find(|code| std::ptr::eq(code.block, main.block));
        let is_outside =
            |code: &Code| !main.loops().iter().any(|inner| std::ptr::eq(inner.block, code.block));
        loops.find(is_outside).expect("a tail follows the main loop")
    }
}

#[derive(Clone, Copy)]
pub struct Code<'a> {
    compiled: &'a Compiled,
    block: &'a Block,
}

impl<'a> Code<'a> {
    fn insts(self) -> Vec<&'a Inst> {
        let mut insts = Vec::new();
        self.block.walk(&mut |inst| insts.push(inst));
        insts
    }

    pub fn loops(self) -> Vec<Code<'a>> {
        let loops = self.insts().into_iter().filter(|inst| inst.op.is_loop());
        loops.map(|inst| Code { block: &inst.blocks[0], ..self }).collect()
    }

    /// The second arm of each of its own `if`s.
    pub fn else_arms(self) -> impl Iterator<Item = Code<'a>> {
        let branches = self.block.insts.iter().filter(|inst| matches!(inst.op, Op::If(_)));
        branches.map(move |inst| Code { block: &inst.blocks[1], ..self })
    }

    /// Each instruction as its operation and then its types: `load f32x16 ptr`.
    pub fn lines(self) -> Vec<String> {
        let names = &self.compiled.module.functions[self.compiled.module.entry].names;
        let line = |inst: &Inst| {
            let types = inst
                .results
                .iter()
                .chain(&inst.args)
                .map(|&value| Type::to_string(&names.values[value]));
            let op = inst.op.to_string();
            op.split(' ').take(1).map(str::to_owned).chain(types).collect::<Vec<_>>().join(" ")
        };
        self.insts().into_iter().map(line).collect()
    }

    /// How many lines start with these words.
    pub fn count(self, start: &str) -> usize {
        self.lines()
            .iter()
            .filter(|line| format!("{line} ").starts_with(&format!("{start} ")))
            .count()
    }

    #[track_caller]
    pub fn has(self, starts: &[&str]) -> Self {
        for start in starts {
            assert!(self.count(start) > 0, "no `{start}` in {:#?}", self.lines());
        }
        self
    }

    #[track_caller]
    pub fn lacks(self, starts: &[&str]) -> Self {
        for start in starts {
            assert!(self.count(start) == 0, "there is `{start}` in {:#?}", self.lines());
        }
        self
    }

    /// No value has a type that starts like this.
    #[track_caller]
    pub fn never_uses(self, ty: &str) -> Self {
        let lines = self.lines();
        assert!(
            !lines.iter().any(|line| line.contains(&format!(" {ty}"))),
            "there is `{ty}` in {lines:#?}"
        );
        self
    }

    /// Every access is to whole vectors or scalars, with no lane that goes its own way.
    #[track_caller]
    pub fn is_regular(self) -> Self {
        self.lacks(&["gather", "scatter", "load_each", "extract"])
    }
}

/// A kernel of one `foreach` over `i` in `0..n`.
pub fn kernel(params: &str, body: &str) -> String {
    format!("#[spmd::kernel] fn k(n: usize, {params}) {{ for i in foreach(0..n) {{ {body} }} }}")
}
