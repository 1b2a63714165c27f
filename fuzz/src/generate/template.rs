//! Turns a template into a node.
//!
//! | in a template | becomes |
//! | --- | --- |
//! | `$0` to `$9` | that argument |
//! | `@0` to `@9` | that argument, as a name that is declared here |
//! | `$T`, `$U` | the subject type, or the other type |
//! | `#T`, `#U`, `#u8`, `#bool`.. | a random expression of that type |
//! | `#int`, `#number` | a random expression of any such type |
//! | `#literal`, `#nonzero` | a literal for the subject type, with no suffix |
//! | `#small` | a literal from 1 to 7, with no suffix |
//!
//! A template may bind names of its own, such as `x`. Random expressions never mention those.

use super::Generator;
use crate::program::{Node, Part, Role, Scalar, Ty};

/// Fills a template that has no subject type. The arguments are worked out first, in order.
macro_rules! code {
    ($g:expr, $role:expr, $template:expr $(, $arg:expr)* $(,)?) => {{
        let (role, template, args) = ($role, $template, [$($crate::program::Part::from($arg)),*]);
        $g.fill(role, &template, &[], &args)
    }};
}
pub(super) use code;

/// As `code`, with the subject type and perhaps the other type.
macro_rules! typed_code {
    ($g:expr, $role:expr, $types:expr, $template:expr $(, $arg:expr)* $(,)?) => {{
        let (role, types) = ($role, $types.map($crate::program::Ty::from));
        let (template, args) = ($template, [$($crate::program::Part::from($arg)),*]);
        $g.fill(role, &template, &types, &args)
    }};
}
pub(super) use typed_code;

/// The role of an expression of this type.
pub fn of(ty: &(impl Clone + Into<Ty>)) -> Role {
    Role::Expression(ty.clone().into())
}

impl Generator {
    pub(super) fn fill(
        &mut self,
        role: Role,
        mut template: &str,
        types: &[Ty],
        args: &[Part],
    ) -> Node {
        let mut parts = Vec::new();
        while let Some((start, end)) = next_marker(template) {
            parts.push(template[..start].into());
            parts.push(self.marker(&template[start..end], types, args));
            template = &template[end..];
        }
        parts.push(template.into());
        Node { role, parts }
    }

    fn marker(&mut self, marker: &str, types: &[Ty], args: &[Part]) -> Part {
        let arg = || &args[marker[1..].parse::<usize>().expect("an argument's position")];
        let subject = || types[0].scalar().expect("only scalars have literals");
        let ty = match marker {
            "$T" => return (&types[0]).into(),
            "$U" => return (&types[1]).into(),
            "#literal" => return self.untyped_literal(subject()).into(),
            "#nonzero" => return self.divisor(subject()).into(),
            "#small" => return self.rng.u32(1..8).into(),
            "#T" => types[0].clone(),
            "#U" => types[1].clone(),
            "#int" => self.any_integer().into(),
            "#number" => self.any_number().into(),
            _ => {
                match (&marker[..1], Scalar::ALL.iter().find(|ty| ty.to_string() == marker[1..])) {
                    ("#", Some(&scalar)) => scalar.into(),
                    ("@", _) => {
                        let Part::Text(name) = arg() else { panic!("only names are declared") };
                        return Part::Declares(name.clone());
                    }
                    _ => return arg().clone(),
                }
            }
        };
        self.expression(&ty).into()
    }
}

fn next_marker(template: &str) -> Option<(usize, usize)> {
    template.match_indices(['$', '@', '#']).find_map(|(start, _)| {
        let len = template[start + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        (len > 0).then_some((start, start + 1 + len))
    })
}
