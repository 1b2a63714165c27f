//! Helpers, which come into being at their first call and are called again under other masks.

use super::scope::{Access, Jump, Level, Scope};
use super::template::{code, of, typed_code};
use super::{Feature, Generator};
use crate::program::{ItemKind, Node, Part, Role, Ty, list};

/// How deep helpers call one another.
const MAX_CALLS: u32 = 3;

/// How often a recursive helper may run for one call: it calls itself twice, three levels deep.
const MAX_RECURSIVE_CALLS: usize = 15;

#[derive(Clone)]
pub struct Helper {
    name: String,
    /// In the order of its parameters: values, tables by their elements, and a `&mut`.
    values: Vec<Ty>,
    tables: Vec<Ty>,
    changed: Option<Ty>,
    result: Ty,
    /// It takes a depth before all else.
    is_recursive: bool,
}

/// The parameters that a body turned out to need.
pub struct Tables(Vec<(String, Ty)>);

impl Tables {
    /// Each one starts with a comma.
    pub fn declarations(&self) -> String {
        self.0.iter().map(|(name, element)| format!(", {name}: &[{element}]")).collect()
    }

    fn names(&self) -> String {
        self.0.iter().map(|(name, _)| format!(", {name}")).collect()
    }

    pub fn elements(&self) -> Vec<Ty> {
        self.0.iter().map(|(_, element)| element.clone()).collect()
    }
}

impl Generator {
    pub(super) fn can_call(&self, feature: Feature) -> Option<()> {
        (self.has(feature) && self.scope.calls < MAX_CALLS).then_some(())
    }

    /// Runs `make` inside a new function, which sees nothing of this one.
    pub(super) fn in_function<T>(
        &mut self,
        result: &Ty,
        make: impl FnOnce(&mut Self) -> T,
    ) -> (T, Tables) {
        let scope = Scope {
            returns: Some((result.clone(), Jump::up_to(Level::Free))),
            calls: self.scope.calls + 1,
            is_uniform: false,
            runs: self.scope.runs,
            loops: 1,
            depth: 2,
            ..Scope::of_kernel()
        };
        let outer = (std::mem::replace(&mut self.scope, scope), std::mem::take(&mut self.inputs));
        let made = make(self);
        let tables = self.inputs.drain(..).map(|input| (input.name, input.element)).collect();
        (self.scope, self.inputs) = outer;
        (made, Tables(tables))
    }

    /// The arguments for tables with these elements. Each one starts with a comma.
    pub(super) fn table_arguments(&mut self, elements: &[Ty]) -> String {
        elements.iter().map(|element| format!(", {}", self.table(element).name)).collect()
    }

    pub(super) fn call_helper(&mut self, ty: &Ty) -> Option<Node> {
        self.can_call(Feature::Helpers)?;
        Some(self.call(ty, false))
    }

    pub(super) fn call_recursive(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Recursion)?;
        self.scope.is_in_kernel().then(|| self.call(ty, true))
    }

    fn call(&mut self, ty: &Ty, is_recursive: bool) -> Node {
        let fit = self.helpers.iter().filter(|h| h.result == *ty && h.is_recursive == is_recursive);
        let known = self.rng.choice(fit.cloned().collect::<Vec<_>>()).filter(|_| !self.one_in(4));
        let known = known.filter(|helper| self.call_again(&helper.name).is_some());
        let helper = known.unwrap_or_else(|| self.define_helper(ty, is_recursive));
        let depth = is_recursive.then(|| code!(self, Role::Fixed, "#int as u32 % 4"));
        let values = self.arguments(depth, &helper.values);
        let tables = self.table_arguments(&helper.tables);
        code!(
            self,
            of(ty),
            "$0($1$2$3)",
            &helper.name,
            values,
            tables,
            self.changed_argument(&helper.changed)
        )
    }

    fn arguments(&mut self, first: Option<Node>, types: &[Ty]) -> Node {
        let values: Vec<Node> = types.iter().map(|ty| self.expression(ty)).collect();
        Node::join(Role::Fixed, first.into_iter().chain(values), ", ")
    }

    fn changed_argument(&mut self, changed: &Option<Ty>) -> Part {
        let Some(ty) = changed else { return "".into() };
        match self.writable_place(ty) {
            Some((place, _)) => code!(self, Role::Fixed, ", &mut $0", place).into(),
            None => typed_code!(self, Role::Fixed, [ty.clone()], ", &mut { #T }").into(),
        }
    }

    fn define_helper(&mut self, result: &Ty, is_recursive: bool) -> Helper {
        let values = self.repeat(1..=3, Self::any_type);
        let changed =
            self.writable_type().filter(|_| self.has(Feature::References) && self.rng.bool());
        let mut helper = Helper {
            name: self.name("helper"),
            values,
            tables: Vec::new(),
            changed,
            result: result.clone(),
            is_recursive,
        };
        let ((values, changed, body), tables) = self.in_function(result, |g| {
            let values = list(
                helper.values.iter().map(|ty| format!("mut {}: {ty}", g.bind(ty, Access::Mutable))),
            );
            let changed = helper.changed.as_ref().map(|ty| {
                g.scope.declare("(*changed)", ty.clone(), Access::Mutable);
                format!(", changed: &mut {ty}")
            });
            let body = g.callable(&helper.name, |g| match is_recursive {
                true => g.scoped(|g| g.recursive_body(&helper)),
                false => g.body(result),
            });
            (values, changed.unwrap_or_default(), body)
        });
        let depth = if is_recursive { "levels: u32, " } else { "" };
        let signature = format!(
            "fn {}({depth}{values}{}{changed}) -> {result}",
            helper.name,
            tables.declarations()
        );
        let body = pass_tables(body, &tables);
        let code = code!(self, Role::Fixed, "$0 { $1 }", signature, body);
        let is_kernel = self.has(Feature::Kernels) && !is_recursive && self.one_in(4);
        self.define(
            &helper.name,
            if is_kernel { ItemKind::Kernel } else { ItemKind::Function },
            code,
        );
        helper.tables = tables.elements();
        self.helpers.push(helper.clone());
        helper
    }

    fn recursive_body(&mut self, helper: &Helper) -> Node {
        self.scope.repeat(MAX_RECURSIVE_CALLS);
        let result = &helper.result;
        let base =
            typed_code!(self, Role::Fixed, [result.clone()], "if levels == 0 { return #T; }");
        let calls = self.repeat(1..=2, |g| {
            let before = g.statements(0..=1);
            let values = g.arguments(Some(Node::text(Role::Fixed, "levels - 1")), &helper.values);
            let changed = g.changed_argument(&helper.changed);
            let call =
                code!(g, of(result), "$0($1$2$3)", &helper.name, values, OWN_TABLES, changed);
            let value = match g.rng.bool() {
                true => typed_code!(
                    g,
                    of(result),
                    [result.clone()],
                    "if #bool { $0 } else { #T }",
                    call
                ),
                false => call,
            };
            code!(
                g,
                Role::Statement,
                "$0\nlet @1 = $2;",
                before,
                g.bind(result, Access::Constant),
                value
            )
        });
        code!(
            self,
            Role::Fixed,
            "$0\n$1\n$2",
            base,
            Node::join(Role::Block, calls, "\n"),
            self.body(result)
        )
    }
}

/// Stands for the tables in a helper's call of itself, until its body is whole and they are known.
const OWN_TABLES: &str = "own tables";

fn pass_tables(mut node: Node, tables: &Tables) -> Node {
    let pass = |part| match part {
        Part::Text(text) if text == OWN_TABLES => tables.names().into(),
        Part::Hole(inner) => pass_tables(inner, tables).into(),
        other => other,
    };
    node.parts = node.parts.into_iter().map(pass).collect();
    node
}
