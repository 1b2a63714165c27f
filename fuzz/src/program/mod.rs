//! A generated program, and its source.

mod form;
mod node;
mod parameter;
mod types;

use std::collections::HashSet;

pub use form::{Form, Instances};
pub use node::{Node, Part, Role, Source};
pub use parameter::{Home, Parameter, Passing};
use spmd_runtime::Target;
pub use types::{Choice, Record, Scalar, Ty, list};

use self::parameter::Signature;
use crate::harness::Case;

#[derive(Clone, Debug)]
pub struct Program {
    pub seed: u64,
    pub target: Target,
    /// With none, the compiler chooses.
    pub width: Option<u16>,
    pub form: Form,
    /// Whether the items share one `#[spmd::module]`, or each has an attribute of its own.
    pub is_module: bool,
    /// Words of the errors that the compiler is free to give, for the liberties that it takes.
    pub excuses: Vec<&'static str>,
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
    /// A kernel that serves as a helper.
    Kernel,
    Data,
    /// A trait or an `impl`, which only a module can hold.
    Trait,
}

/// Marks a kernel that only other kernels call, so that no time goes into machine code of its own.
const CALLED_KERNEL: &str = "#[spmd::kernel(targets = \"generic-1\")]\n";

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
        let signature = self.signature(&Source(&self.body).to_string());
        let driver = signature.driver(&self.form.callee());
        format!("{items}\npub const SEED: u64 = {};\n\n{driver}", self.seed)
    }

    /// The kernel with all that it needs, and no module around them.
    pub fn kernel_source(&self) -> String {
        let body = Source(&self.body).to_string();
        let signature = self.signature(&body);
        let width = self.width.map_or_default(|width| format!(", width = {width}"));
        let options = format!("targets = \"{}\"{width}", self.target);
        let mut kernel = self.form.kernel(&options, &signature, &self.result, &body);
        if let Some(bundle) = signature.bundle() {
            kernel = format!("{}{bundle}\n\n{kernel}", self.attribute(ItemKind::Data));
        }
        format!("use spmd::prelude::*;\n\n{}{kernel}", self.needed_items(words(&kernel)))
    }

    fn signature(&self, body: &str) -> Signature<'_> {
        let needed = words(body);
        let parameters =
            self.parameters.iter().filter(|parameter| needed.contains(&parameter.name));
        Signature { parameters: parameters.collect(), is_method: self.form == Form::Method }
    }

    fn attribute(&self, kind: ItemKind) -> &'static str {
        match kind {
            ItemKind::Kernel => CALLED_KERNEL,
            ItemKind::Function if !self.is_module => "#[spmd::function]\n",
            ItemKind::Data if !self.is_module => "#[spmd::data]\n",
            _ => "",
        }
    }

    fn needed_items(&self, mut needed: HashSet<String>) -> String {
        let mut waiting: Vec<&Item> = self.items.iter().collect();
        let mut source = String::new();
        while let Some(position) = waiting.iter().position(|item| needed.contains(&item.name)) {
            let item = waiting.remove(position);
            let code = Source(&item.code).to_string();
            needed.extend(words(&code));
            source += &format!("{}{code}\n\n", self.attribute(item.kind));
        }
        source
    }

    /// The body, and then the items.
    pub fn roots_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        std::iter::once(&mut self.body).chain(self.items.iter_mut().map(|item| &mut item.code))
    }
}

pub fn in_module(items: &str) -> String {
    format!("use inner::*;\n\n#[spmd::module]\nmod inner {{\n{items}}}\n")
}

/// The identifiers and numbers in some source.
pub fn words(source: &str) -> HashSet<String> {
    source.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
}
