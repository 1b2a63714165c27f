//! The tree of a generated program.
//!
//! A node is source text with typed holes. Its own text is never taken apart, so whatever that
//! text guarantees, such as that a loop ends or that a NaN's bits stay hidden, survives shrinking.

use std::fmt::{self, Display};

use super::types::Ty;

#[derive(Clone, Debug)]
pub struct Node {
    pub role: Role,
    pub parts: Vec<Part>,
}

/// What the shrinker may do with a node.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// Any other expression of the type may take its place.
    Expression(Ty),
    /// It may go, or give way to a block inside it.
    Statement,
    /// Statements, with no braces around them.
    Block,
    /// It has to stay, though its holes may change.
    Fixed,
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    /// A name that comes into being here. Names are unique in a program.
    Declares(String),
    Hole(Node),
}

impl Node {
    pub fn text(role: Role, text: impl Display) -> Node {
        Node { role, parts: vec![text.into()] }
    }

    /// The parts one after another, with `separator` between them.
    pub fn join(role: Role, items: impl IntoIterator<Item: Into<Part>>, separator: &str) -> Node {
        let parts = items.into_iter().flat_map(|item| [separator.into(), item.into()]).skip(1);
        Node { role, parts: parts.collect() }
    }

    pub fn starts_with(&self, text: &str) -> bool {
        self.source().starts_with(text)
    }

    /// Changes the node's own text, and not that of its holes.
    pub fn replace_text(&mut self, old: &str, new: &str) {
        for part in &mut self.parts {
            if let Part::Text(text) = part {
                *text = text.replace(old, new);
            }
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::Hole(node) = part { Some(node) } else { None })
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let parts = self.parts.iter_mut();
        parts.filter_map(|part| if let Part::Hole(node) = part { Some(node) } else { None })
    }

    /// This node and all below it, outermost first.
    pub fn descendants(&self) -> Vec<&Node> {
        std::iter::once(self).chain(self.children().flat_map(Node::descendants)).collect()
    }

    pub fn declarations(&self) -> impl Iterator<Item = &str> {
        let parts = self.descendants().into_iter().flat_map(|node| &node.parts);
        parts.filter_map(|part| if let Part::Declares(name) = part { Some(&**name) } else { None })
    }

    fn source(&self) -> String {
        let mut source = String::new();
        for (position, part) in self.parts.iter().enumerate() {
            match part {
                Part::Text(text) | Part::Declares(text) => source += text,
                Part::Hole(node) => {
                    let inner = node.source();
                    let is_bare = !matches!(node.role, Role::Expression(_))
                        || is_tight(&inner)
                        || is_delimited(&source, self.parts.get(position + 1));
                    source += &if is_bare { inner } else { format!("({inner})") };
                }
            }
        }
        source
    }
}

/// Whether an expression binds as tightly as a method call.
fn is_tight(source: &str) -> bool {
    let mut depth = 0;
    let mut has_loose_space = false;
    for character in source.chars() {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        has_loose_space |= depth == 0 && character == ' ';
    }
    !has_loose_space && !source.starts_with(['-', '!', '*', '&'])
}

/// Whether any expression can stand between these with no parentheses.
fn is_delimited(before: &str, after: Option<&Part>) -> bool {
    let Some(Part::Text(after)) = after else { return false };
    ["(", "[", " = ", ", ", "{ ", "; "].iter().any(|end| before.ends_with(end))
        && [")", "]", ";", ",", " }"].iter().any(|start| after.starts_with(start))
}

impl From<Node> for Part {
    fn from(node: Node) -> Part {
        Part::Hole(node)
    }
}

impl<T: Display> From<T> for Part {
    fn from(text: T) -> Part {
        Part::Text(text.to_string())
    }
}

/// Prints a node as Rust. `Node` itself is not `Display`, so that it cannot lose its holes by
/// being formatted into another's text.
pub struct Source<'a>(pub &'a Node);

impl Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.source())
    }
}
