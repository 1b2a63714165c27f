//! A kernel's parameters, and the driver that makes its arguments.

use super::list;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// Source for the type of one element.
    pub element: String,
    pub passing: Passing,
    pub home: Home,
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
    Atomics(String),
}

/// How a parameter reaches the kernel. The body sees the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Direct,
    /// As a field of the struct `Bundle`.
    Field,
    /// Likewise, and if it is a slice, the field owns the elements.
    Vec,
    Box,
}

impl Parameter {
    fn is_mutable(&self) -> bool {
        matches!(self.passing, Passing::Mutable | Passing::MutableSlice(_))
    }

    fn is_owned(&self) -> bool {
        matches!(self.home, Home::Vec | Home::Box)
            && matches!(self.passing, Passing::Slice(_) | Passing::MutableSlice(_))
    }

    fn declaration(&self) -> String {
        let Parameter { name, element, .. } = self;
        let lent = if self.home == Home::Direct { "&" } else { "&'a " };
        match self.passing {
            _ if self.is_owned() && self.home == Home::Vec => format!("{name}: Vec<{element}>"),
            _ if self.is_owned() => format!("{name}: Box<[{element}]>"),
            Passing::Value => format!("{name}: {element}"),
            Passing::Mutable => format!("{name}: {lent}mut {element}"),
            Passing::Slice(_) | Passing::Atomics(_) => format!("{name}: {lent}[{element}]"),
            Passing::MutableSlice(_) => format!("{name}: {lent}mut [{element}]"),
        }
    }

    fn argument(&self) -> String {
        let Parameter { name, draw, .. } = self;
        match &self.passing {
            Passing::Value => format!("t.value({name:?}, |s, t| {draw})"),
            Passing::Mutable => format!("&mut t.slice({name:?}, 1, |s, t| {draw})[0]"),
            Passing::Slice(len) | Passing::MutableSlice(len) | Passing::Atomics(len) => {
                let copy = if self.is_owned() { ".to_vec().into()" } else { "" };
                format!("t.slice({name:?}, {len}, |s, t| {draw}){copy}")
            }
        }
    }
}

/// The parameters that a kernel's body needs.
pub struct Signature<'a> {
    pub parameters: Vec<&'a Parameter>,
    /// Whether the bundle is `self`.
    pub is_method: bool,
}

impl Signature<'_> {
    fn fields(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().copied().filter(|parameter| parameter.home != Home::Direct)
    }

    fn direct(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().copied().filter(|parameter| parameter.home == Home::Direct)
    }

    fn has_bundle(&self) -> bool {
        self.is_method || self.fields().next().is_some()
    }

    /// The definition of the struct, if there is one.
    pub fn bundle(&self) -> Option<String> {
        let fields: String =
            self.fields().map(|field| format!("pub {}, ", field.declaration())).collect();
        let source = format!(
            "pub struct Bundle<'a> {{ {fields}pub life: std::marker::PhantomData<&'a u8> }}"
        );
        self.has_bundle().then_some(source)
    }

    pub fn declarations(&self) -> String {
        let lent = if self.fields().any(Parameter::is_mutable) { "&mut " } else { "&" };
        let bundle = self.has_bundle().then(|| match self.is_method {
            true => format!("{lent}self"),
            false => format!("bundle: {lent}Bundle<'_>"),
        });
        list(bundle.into_iter().chain(self.direct().map(Parameter::declaration)))
    }

    pub fn names(&self) -> String {
        let bundle = self.has_bundle().then_some("bundle");
        list(bundle.into_iter().chain(self.direct().map(|parameter| &*parameter.name)))
    }

    /// Statements that give each field of the bundle its own name.
    pub fn unpacking(&self) -> String {
        let bundle = if self.is_method { "self" } else { "bundle" };
        let unpack = |field: &Parameter| {
            let lent = match field.passing {
                Passing::Value => "",
                _ if field.is_mutable() => "&mut *",
                _ => "&*",
            };
            format!("let {0} = {lent}{bundle}.{0};\n", field.name)
        };
        self.fields().map(unpack).collect()
    }

    /// The function that the rig calls.
    pub fn driver(&self, callee: &str) -> String {
        let mut source = "pub fn drive(t: &spmd_rig::Trial) {\n".to_owned();
        for parameter in &self.parameters {
            source += &format!("    let {} = {};\n", parameter.name, parameter.argument());
        }
        if self.has_bundle() {
            let fields: String = self.fields().map(|field| format!("{}, ", field.name)).collect();
            source +=
                &format!("    let bundle = &mut Bundle {{ {fields}life: Default::default() }};\n");
        }
        source += &format!("    t.show(\"result\", &{callee}({}));\n", self.names());
        for parameter @ Parameter { name, passing, home, .. } in &self.parameters {
            if parameter.is_mutable() || matches!(passing, Passing::Atomics(_)) {
                let owner = if *home == Home::Direct { "" } else { "bundle." };
                source += &format!("    t.show({name:?}, &{owner}{name});\n");
            }
        }
        source + "}\n"
    }
}
