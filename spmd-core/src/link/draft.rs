//! Keeps line numbers out of what LLVM compiles, so that the cache survives an edit above a kernel.
//!
//! LLVM is given a stand-in for each line, which depends only on the order in which the IR first
//! uses it. The library that is linked is a copy of that *draft*, with the true lines put in.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{dwarf, symbol_hash};
use crate::cache::name_for;
use crate::ir::Module;
use crate::options::Platform;
use crate::source::{Lines, Span};
use crate::system::{Format, Machine};

/// Stand-ins are as large and as far apart as [`dwarf`] needs.
const FIRST: u64 = 1 << 16;
const STEP: u64 = 1 << 14;

#[derive(Clone)]
pub struct Draft {
    pub name: String,
    pub lines: Lines,
    /// What each stand-in is for, in their order.
    true_lines: Vec<u32>,
}

/// Gives the name of a library, and its draft if it can have one. `key` covers its machine code.
pub fn plan(key: &str, module: &Module, platform: &Platform) -> (String, Option<Draft>) {
    let Some(folder) = &platform.source_folder else { return (name_for(key.as_bytes()), None) };
    let Layout { files, true_lines, uses } = Layout::new(module);
    let positions: Vec<_> = uses.iter().map(|(_, position)| position).collect();
    let draft_name = name_for(format!("{key} {folder:?} {files:?} {positions:?}").as_bytes());
    let name = name_for(format!("{draft_name} {true_lines:?}").as_bytes());

    let has_dwarf = |it: &Machine| matches!(it.format, Format::Elf | Format::MachO | Format::MinGw);
    // A dump is for people to read.
    if platform.debug.dump || !platform.system.machine.as_ref().is_ok_and(has_dwarf) {
        return (name, None);
    }
    let stand_in = |position| u32::try_from(FIRST + STEP * position as u64).ok();
    let stand_ins = uses.into_iter().map(|(span, position)| Some((span, stand_in(position)?)));
    let draft = stand_ins.collect::<Option<_>>().map(|stand_ins| {
        let lines = Lines { stand_ins: Some(stand_ins), ..Lines::exact(folder) };
        Draft { name: draft_name, lines, true_lines }
    });
    (name, draft)
}

/// The lines that a module uses, each once.
#[derive(Default)]
struct Layout {
    files: Vec<Arc<str>>,
    true_lines: Vec<u32>,
    /// Each span of the module in turn, with the position of its line.
    uses: Vec<(Span, usize)>,
}

impl Layout {
    fn new(module: &Module) -> Layout {
        let (mut layout, mut positions) = (Layout::default(), FxHashMap::default());
        for span in module.spans() {
            let place = &module.sources[span];
            let position = *positions.entry((&place.file, place.line)).or_insert_with(|| {
                layout.files.push(place.file.clone());
                layout.true_lines.push(place.line);
                layout.files.len() - 1
            });
            layout.uses.push((span, position));
        }
        layout
    }
}

impl Draft {
    /// Makes the library of this `name` from the bytes of its draft, if they are as expected.
    pub fn finish(&self, bytes: &[u8], name: &str) -> Option<Vec<u8>> {
        let mut library = dwarf::renumber(bytes, &|line| match line.checked_sub(FIRST) {
            Some(above) => self.true_lines.get((above / STEP) as usize).map(|&line| line.into()),
            None => Some(line),
        })?;
        // Two copies of one kernel have one draft, and a program may link both.
        let (old, new) = (symbol_hash(&self.name), symbol_hash(name));
        for start in memchr::memmem::find_iter(bytes, old) {
            library[start..][..old.len()].copy_from_slice(new.as_bytes());
        }
        Some(library)
    }
}
