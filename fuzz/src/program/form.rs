//! The ways to write a kernel around one body.

use super::parameter::Signature;
use super::{CALLED_KERNEL, Scalar, Ty, list};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Function,
    /// Over a type `G` and a constant `N`.
    Generic(Instances),
    /// It calls another kernel, which has the body.
    Caller,
    /// A method of the bundle, in a module.
    Method,
    /// `macro_rules!` makes it, outside any module.
    Macro,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instances {
    pub types: Vec<Scalar>,
    pub constants: Vec<usize>,
    /// The one that the driver calls.
    pub called: (Scalar, usize),
}

const GENERICS: &str =
    "<G: Copy + PartialOrd + std::ops::Add<Output = G> + Into<f64>, const N: usize>";

impl Form {
    pub(super) fn callee(&self) -> String {
        match self {
            Form::Generic(Instances { called: (ty, constant), .. }) => {
                format!("kernel::<{ty}, {constant}>")
            }
            Form::Method => "Bundle::kernel".to_owned(),
            Form::Function | Form::Caller | Form::Macro => "kernel".to_owned(),
        }
    }

    pub(super) fn kernel(
        &self,
        options: &str,
        signature: &Signature,
        result: &Ty,
        body: &str,
    ) -> String {
        let attribute = format!("#[spmd::kernel({options})]\n");
        let header = format!("({}) -> {result}", signature.declarations());
        let rest = format!("{header} {{\n{}{body}\n}}\n", signature.unpacking());
        match self {
            Form::Function => format!("{attribute}pub fn kernel{rest}"),
            Form::Generic(Instances { types, constants, .. }) => {
                let instances = format!("G = [{}], N = [{}]", list(types), list(constants));
                format!(
                    "#[spmd::kernel({options}, instantiate({instances}))]\npub fn kernel{GENERICS}{rest}"
                )
            }
            Form::Caller => {
                let call = format!("callee({})", signature.names());
                format!(
                    "{CALLED_KERNEL}fn callee{rest}\n{attribute}pub fn kernel{header} {{ {call} }}\n"
                )
            }
            Form::Method => format!("impl Bundle<'_> {{\n{attribute}pub fn kernel{rest}}}\n"),
            Form::Macro => format!(
                "macro_rules! define {{ ($name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block) => {{\n\
                {attribute}pub fn $name($($parameter: $ty),*) -> $result {{ $body }}\n}}; }}\n\n\
                define! {{ kernel{rest}}}\n"
            ),
        }
    }
}
