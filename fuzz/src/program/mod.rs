//! A generated program, and its source.

mod node;
mod types;

use std::collections::HashSet;

pub use node::{Node, Part, Role, Source};
use spmd_runtime::Target;
pub use types::{Choice, Record, Scalar, Ty, list};

use crate::harness::Case;

#[derive(Clone, Debug)]
pub struct Program {
    pub seed: u64,
    pub target: Target,
    /// With none, the compiler chooses.
    pub width: Option<u16>,
    /// Whether the items share one `#[spmd::module]`, or each has an attribute of its own.
    pub is_module: bool,
    /// Whether it does something across iterations that the compiler is free to refuse.
    pub takes_liberty: bool,
    /// Only those that the body needs, by name, reach the source. So it is with the parameters.
    pub items: Vec<Item>,
    pub parameters: Vec<Parameter>,
    pub result: Ty,
    pub body: Node,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub kind: ItemKind,
    pub code: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Data,
    /// A trait or an `impl`, which only a module can hold.
    Trait,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub element: Ty,
    pub passing: Passing,
    /// Source for one element, in terms of the rig's `Source` `s` and `Trial` `t`.
    pub draw: String,
}

/// Lengths are source, in terms of the rig's `Trial` `t`.
#[derive(Clone, Debug)]
pub enum Passing {
    Value,
    Mutable,
    Slice(String),
    MutableSlice(String),
}

impl Program {
    pub fn case(&self) -> Case {
        Case { source: self.source(), targets: vec![self.target] }
    }

    /// The kernel with all that it needs, and then the driver that the rig calls.
    pub fn source(&self) -> String {
        let items = match self.is_module {
            true => in_module(&self.kernel_source()),
            false => self.kernel_source(),
        };
        let parameters = self.needed_parameters(&Source(&self.body).to_string());
        format!("{items}\npub const SEED: u64 = {};\n\n{}", self.seed, driver(&parameters))
    }

    /// The kernel with all that it needs, and no module around them.
    pub fn kernel_source(&self) -> String {
        let body = Source(&self.body).to_string();
        let parameters =
            list(self.needed_parameters(&body).into_iter().map(Parameter::declaration));
        let width = self.width.map(|width| format!(", width = {width}")).unwrap_or_default();
        let attribute = format!("#[spmd::kernel(targets = \"{}\"{width})]", self.target);
        let kernel =
            format!("{attribute}\npub fn kernel({parameters}) -> {} {{\n{body}\n}}\n", self.result);
        format!("use spmd::prelude::*;\n\n{}{kernel}", self.needed_items(words(&kernel)))
    }

    fn needed_parameters(&self, body: &str) -> Vec<&Parameter> {
        let needed = words(body);
        self.parameters.iter().filter(|parameter| needed.contains(&parameter.name)).collect()
    }

    fn needed_items(&self, mut needed: HashSet<String>) -> String {
        let mut waiting: Vec<&Item> = self.items.iter().collect();
        let mut source = String::new();
        while let Some(position) = waiting.iter().position(|item| needed.contains(&item.name)) {
            let item = waiting.remove(position);
            let code = Source(&item.code).to_string();
            let attribute = match item.kind {
                ItemKind::Function if !self.is_module => "#[spmd::function]\n",
                ItemKind::Data if !self.is_module => "#[spmd::data]\n",
                _ => "",
            };
            needed.extend(words(&code));
            source += &format!("{attribute}{code}\n\n");
        }
        source
    }

    /// The body, and then the items.
    pub fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        std::iter::once(&mut self.body).chain(self.items.iter_mut().map(|item| &mut item.code))
    }
}

impl Parameter {
    fn declaration(&self) -> String {
        let Parameter { name, element, .. } = self;
        match self.passing {
            Passing::Value => format!("{name}: {element}"),
            Passing::Mutable => format!("{name}: &mut {element}"),
            Passing::Slice(_) => format!("{name}: &[{element}]"),
            Passing::MutableSlice(_) => format!("{name}: &mut [{element}]"),
        }
    }

    fn argument(&self) -> String {
        let Parameter { name, draw, .. } = self;
        match &self.passing {
            Passing::Value => format!("t.value({name:?}, |s, t| {draw})"),
            Passing::Mutable => format!("&mut t.slice({name:?}, 1, |s, t| {draw})[0]"),
            Passing::Slice(len) | Passing::MutableSlice(len) => {
                format!("t.slice({name:?}, {len}, |s, t| {draw})")
            }
        }
    }
}

pub fn in_module(items: &str) -> String {
    format!("use inner::*;\n\n#[spmd::module]\nmod inner {{\n{items}}}\n")
}

fn driver(parameters: &[&Parameter]) -> String {
    let mut source = "pub fn drive(t: &spmd_rig::Trial) {\n".to_owned();
    for parameter in parameters {
        source += &format!("    let {} = {};\n", parameter.name, parameter.argument());
    }
    let names = list(parameters.iter().map(|parameter| &parameter.name));
    source += &format!("    t.show(\"result\", &kernel({names}));\n");
    for Parameter { name, passing, .. } in parameters {
        if matches!(passing, Passing::Mutable | Passing::MutableSlice(_)) {
            source += &format!("    t.show({name:?}, &{name});\n");
        }
    }
    source + "}\n"
}

/// The identifiers and numbers in some source.
pub fn words(source: &str) -> HashSet<String> {
    source.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
}
