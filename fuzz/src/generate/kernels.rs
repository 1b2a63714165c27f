//! The form of the kernel, the way its arguments come, and its calls of other kernels.

use super::input::{Length, any_value};
use super::scope::Access;
use super::template::{code, of, typed_code};
use super::{Feature, Generator};
use crate::program::{Form, Home, Instances, ItemKind, Node, Parameter, Passing, Role, Scalar, Ty};

/// The type parameter of a generic kernel.
const GENERIC: &str = "G";

/// Kernels with a `foreach` over a slice `xs` of `$T`, which give a `$T`.
const FOLDS: &[&str] = &[
    "let mut sum: $T = #small; for &x in foreach(xs) { sum += x; } sum",
    "let (mut best, mut at) = ($T::MAX, 0); for (j, &x) in foreach(xs.iter().enumerate()) { if x <= best { (best, at) = (x, j); } } at as $T",
    "for j in foreach(0..xs.len()) { if xs[j] & #small == 0 { return j as $T; } } $T::MAX",
];

/// Beside an atomic, the compiler does not tell a struct's slices apart.
fn can_be_field(parameter: &Parameter) -> bool {
    parameter.element != GENERIC && !matches!(parameter.passing, Passing::Atomics(_))
}

impl Generator {
    pub(super) fn choose_form(&mut self) {
        self.form = match self.rng.u32(..7) {
            _ if !self.has(Feature::Kernels) => Form::Function,
            0 => Form::Generic(self.instances()),
            1 => Form::Caller,
            2 => Form::Method,
            3 | 4 if !self.has(Feature::Traits) => Form::Macro,
            _ => Form::Function,
        };
    }

    /// Each one takes as long to compile as a whole program, so there are two.
    fn instances(&mut self) -> Instances {
        use Scalar::*;
        let (mut types, mut constants) =
            (vec![I8, U8, I16, U16, I32, U32, F32, F64], vec![0, 3, 64]);
        self.rng.shuffle(&mut types);
        self.rng.shuffle(&mut constants);
        types.truncate(self.pick(&[1, 2, 2]));
        constants.truncate(3 - types.len());
        self.scope.declare("N", Usize, Access::Constant);
        Instances { called: (self.pick(&types), self.pick(&constants)), types, constants }
    }

    /// Moves some of the parameters into a struct, now and then.
    pub(super) fn choose_homes(&mut self) {
        if self.form == Form::Method || self.has(Feature::Structs) && self.one_in(4) {
            let homes =
                [Home::Direct, Home::Direct, Home::Field, Home::Field, Home::Vec, Home::Box];
            for parameter in self.parameters.iter_mut().filter(|p| can_be_field(p)) {
                parameter.home = homes[self.rng.usize(..homes.len())];
            }
        }
    }

    pub(super) fn use_type_parameter(&mut self, ty: &Ty) -> Option<Node> {
        let Form::Generic(Instances { called: (actual, _), .. }) = self.form else { return None };
        let scalar = ty.scalar().filter(|_| self.scope.is_in_kernel())?;
        let (length, index) = match self.position() {
            Some(position) => (Length::POINTS, position),
            None => (Length::TABLE, "N % 5".to_owned()),
        };
        let slice =
            self.parameter(GENERIC, Passing::Slice(length.source()), &any_value(&actual.into()));
        let template = match scalar {
            Scalar::Bool => "$0[$1] < $0[#usize % $0.len()]",
            _ => {
                "{ let mut x: G = $0[$1]; if #bool { x = x + $0[0]; } let y: f64 = x.into(); y as $T }"
            }
        };
        Some(typed_code!(self, of(ty), [scalar], template, slice, index))
    }

    /// Inside a `foreach`, that of the kernel which is called becomes a plain loop.
    pub(super) fn call_kernel(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Kernels)?;
        let scalar = ty.scalar().filter(|scalar| scalar.is_integer())?;
        (self.scope.is_in_kernel() && self.allows_foreach()).then_some(())?;
        let name = self.name("fold");
        let definition = format!("fn $0(xs: &[$T]) -> $T {{ {} }}", self.pick(FOLDS));
        let definition = typed_code!(self, Role::Fixed, [scalar], definition, &name);
        self.define(&name, ItemKind::Kernel, definition);
        Some(code!(self, of(ty), "$0(&$1[..#usize % 16])", name, self.table(ty).name))
    }
}
