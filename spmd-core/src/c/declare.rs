//! Writes a function and its structs in C.

use super::{Declaration, Function, Names, Param, Struct, Type, Way};
use crate::front::primitive::Primitive;

/// A longer prototype has each parameter on a line of its own.
const WIDTH: usize = 100;

impl Function {
    /// `params` has the name of each parameter that has one. C has no namespaces, so the name of
    /// each struct starts with `prefix`.
    pub fn declare(
        &self,
        symbol: &str,
        params: &[Option<String>],
        prefix: &str,
        documentation: &[String],
    ) -> Declaration {
        let mut taken = Names::default();
        let name = |Struct { name, .. }: &Struct| {
            let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            taken.take(&format!("{prefix}_{}", words.join("_")))
        };
        let writer = Writer { structs: self.structs.iter().map(name).collect() };
        let definitions = writer.structs.iter().zip(&self.structs);
        let definitions = definitions.map(|(name, ty)| (name.clone(), writer.definition(name, ty)));
        let prototype = comment(documentation) + &writer.prototype(symbol, params, self);
        Declaration { structs: definitions.collect(), prototype }
    }
}

struct Writer {
    /// The name of each.
    structs: Vec<String>,
}

impl Writer {
    fn definition(&self, name: &str, Struct { fields, align, .. }: &Struct) -> String {
        let mut names = Names::default();
        let mut align = align.map(|bytes| format!("SPMD_ALIGNAS({bytes}) "));
        let fields = fields.iter().map(|(field, ty)| {
            let start = if field.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            let field = self.variable(ty, &names.take(&format!("{start}{field}")));
            format!("    {}{field};\n", align.take().unwrap_or_default())
        });
        format!("typedef struct {name} {{\n{}}} {name};\n", fields.collect::<String>())
    }

    fn prototype(&self, symbol: &str, own: &[Option<String>], function: &Function) -> String {
        // The user's own names are taken first, so that those which we make up give way.
        let mut names = Names::default();
        let own: Vec<_> = own.iter().map(|name| Some(names.take(name.as_ref()?))).collect();
        let mut params = Vec::new();
        for (position, (Param { way, ty }, own)) in function.params.iter().zip(own).enumerate() {
            let name = own.unwrap_or_else(|| names.take(&format!("argument_{position}")));
            let constant = |is_mutable| if is_mutable { "" } else { "const " };
            match *way {
                Way::Value => params.push(self.variable(ty, &name)),
                Way::Copied => params.push(format!("const {}", self.pointer_to_one(ty, &name))),
                Way::Reference { is_mutable } => {
                    params.push(constant(is_mutable).to_owned() + &self.pointer_to_one(ty, &name))
                }
                Way::Slice { is_mutable } => params.extend([
                    constant(is_mutable).to_owned() + &self.pointer(ty, &name),
                    format!(
                        "size_t {}",
                        names.take(&format!("{}_len", name.trim_end_matches('_')))
                    ),
                ]),
            }
        }
        for (position, ty) in function.results.iter().enumerate() {
            let suffix =
                if function.returns_tuple { format!("_{position}") } else { String::new() };
            params.push(self.pointer_to_one(ty, &names.take(&format!("result{suffix}"))));
        }
        let list = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        match format!("spmd_status {symbol}({list});\n") {
            line if line.len() <= WIDTH => line,
            _ => format!("spmd_status {symbol}(\n    {});\n", params.join(",\n    ")),
        }
    }

    /// An array as a parameter is a pointer already.
    fn pointer_to_one(&self, ty: &Type, name: &str) -> String {
        if let Type::Array(..) = ty { self.variable(ty, name) } else { self.pointer(ty, name) }
    }

    fn pointer(&self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Array(..) => self.variable(ty, &format!("(*{name})")),
            _ => self.variable(ty, &format!("*{name}")),
        }
    }

    fn variable(&self, ty: &Type, declarator: &str) -> String {
        match ty {
            Type::Number(number) => format!("{} {declarator}", number_type(*number)),
            Type::Array(element, length) => {
                self.variable(element, &format!("{declarator}[{length}]"))
            }
            Type::Struct(position) => format!("{} {declarator}", self.structs[*position]),
        }
    }
}

fn number_type(number: Primitive) -> &'static str {
    match number {
        Primitive::Bool => "bool",
        Primitive::I8 => "int8_t",
        Primitive::I16 => "int16_t",
        Primitive::I32 => "int32_t",
        Primitive::I64 => "int64_t",
        Primitive::Isize => "ptrdiff_t",
        Primitive::U8 => "uint8_t",
        Primitive::U16 => "uint16_t",
        Primitive::U32 | Primitive::Char => "uint32_t",
        Primitive::U64 => "uint64_t",
        Primitive::Usize => "size_t",
        Primitive::F32 => "float",
        Primitive::F64 => "double",
    }
}

/// Text of any kind stays a comment: nothing in it may end one, start one, or join two lines.
fn comment(documentation: &[String]) -> String {
    if documentation.is_empty() {
        return String::new();
    }
    let lines = documentation.iter().flat_map(|text| text.split(['\n', '\r'])).map(|line| {
        let line = line.replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /");
        let line = format!(" * {}", line.strip_prefix(' ').unwrap_or(&line));
        format!("{}\n", line.trim_end())
    });
    format!("/**\n{} */\n", lines.collect::<String>())
}
