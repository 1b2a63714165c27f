//! Changes the line numbers in a static library's DWARF, where they lie.
//!
//! Nothing moves, so no relocation changes. That takes numbers which have left enough room: one
//! below 2^20 fits wherever one of at least 2^16 was, if those differed by at least 2^14.
//!
//! This reads only what LLVM writes for `llvm::debug`. On anything else it gives `None`.

use std::ops::Range;

use object::read::archive::ArchiveFile;
use object::{File, Object, ObjectSection};
use rustc_hash::FxHashMap;

const VERSION: u64 = 4;

/// From each line that the library has to the one that it should have. Lines 0 and 1 have to stay.
pub type Renumbering<'a> = &'a dyn Fn(u64) -> Option<u64>;

pub fn renumber(library: &[u8], new_line: Renumbering) -> Option<Vec<u8>> {
    let mut patched = library.to_vec();
    for member in ArchiveFile::parse(library).ok()?.members() {
        let member = member.ok()?;
        let object = File::parse(member.data(library).ok()?).ok()?;
        let section = |name| {
            let (offset, size) = object.section_by_name(name)?.file_range()?;
            let start = (member.file_range().0 + offset) as usize;
            Some(start..start + size as usize)
        };
        let abbreviations = abbreviations(Cursor::new(&mut patched, section(".debug_abbrev")?)?)?;
        entries(Cursor::new(&mut patched, section(".debug_info")?)?, &abbreviations, new_line)?;
        line_program(Cursor::new(&mut patched, section(".debug_line")?)?, new_line)?;
    }
    Some(patched)
}

/// The attributes of each kind of entry, with their forms.
type Abbreviations = FxHashMap<u64, Vec<(u64, u64)>>;

fn abbreviations(mut section: Cursor) -> Option<Abbreviations> {
    let mut all = Abbreviations::default();
    while let code @ 1.. = section.unsigned()? {
        let (_tag, _has_children) = (section.unsigned()?, section.fixed(1)?);
        let attributes = all.entry(code).or_default();
        while let attribute @ (1.., _) = (section.unsigned()?, section.unsigned()?) {
            attributes.push(attribute);
        }
    }
    Some(all)
}

/// Patches where functions are defined, and where they were called.
fn entries(mut section: Cursor, kinds: &Abbreviations, new_line: Renumbering) -> Option<()> {
    const DECL_LINE: u64 = 0x3b;
    const CALL_LINE: u64 = 0x59;

    section.sole_unit()?;
    let (_abbreviations, address_size) = (section.fixed(4)?, section.fixed(1)?);
    while !section.is_empty() {
        let code @ 1.. = section.unsigned()? else { continue };
        for &(attribute, form) in kinds.get(&code)? {
            let value = section.attribute(form, address_size)?;
            if matches!(attribute, DECL_LINE | CALL_LINE) {
                let line = new_line(little_endian(value))?.to_le_bytes();
                let (kept, lost) = line.split_at_checked(value.len())?;
                (little_endian(lost) == 0).then(|| value.copy_from_slice(kept))?;
            }
        }
    }
    Some(())
}

/// Runs the program that makes the line table, and patches each step from one line to the next.
fn line_program(mut section: Cursor, new_line: Renumbering) -> Option<()> {
    const EXTENDED: u8 = 0;
    const END_SEQUENCE: u8 = 1;
    const ADVANCE_LINE: u8 = 3;
    const FIXED_ADVANCE_PC: u8 = 9;

    section.sole_unit()?;
    let header_length = section.fixed(4)?;
    let &mut [_, _, _, line_base, line_range, first_special, ref operand_counts @ ..] =
        section.take(header_length)?
    else {
        return None;
    };
    let (mut old, mut new) = (1_u64, 1_u64);
    while let Some(&mut [opcode]) = section.take(1) {
        match opcode {
            EXTENDED => {
                let length = section.unsigned()?;
                if section.take(length)? == [END_SEQUENCE] {
                    (old, new) = (1, 1);
                }
            }
            ADVANCE_LINE => {
                let step = section.leb128()?;
                old = old.checked_add_signed(signed(step))?;
                let next = new_line(old)?;
                write_signed(step, next.checked_signed_diff(new)?)?;
                new = next;
            }
            FIXED_ADVANCE_PC => _ = section.take(2)?,
            _ if opcode < first_special => {
                for _ in 0..*operand_counts.get(usize::from(opcode) - 1)? {
                    section.leb128()?;
                }
            }
            // The step is part of the opcode, so it has to be right as it is.
            _ => {
                let above_base = (opcode - first_special).checked_rem(line_range)?;
                let step = i64::from(line_base.cast_signed()) + i64::from(above_base);
                (old, new) = (old.checked_add_signed(step)?, new.checked_add_signed(step)?);
                (new_line(old)? == new).then_some(())?;
            }
        }
    }
    Some(())
}

/// What is left of a section.
struct Cursor<'a>(&'a mut [u8]);

impl<'a> Cursor<'a> {
    fn new(bytes: &'a mut [u8], section: Range<usize>) -> Option<Cursor<'a>> {
        bytes.get_mut(section).map(Cursor)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn take(&mut self, count: u64) -> Option<&'a mut [u8]> {
        self.0.split_off_mut(..usize::try_from(count).ok()?)
    }

    fn fixed(&mut self, count: u64) -> Option<u64> {
        self.take(count).map(|bytes| little_endian(bytes))
    }

    fn leb128(&mut self) -> Option<&'a mut [u8]> {
        let last = self.0.iter().take(9).position(|&byte| byte < 0x80)?;
        self.take(last as u64 + 1)
    }

    fn unsigned(&mut self) -> Option<u64> {
        self.leb128().map(|bytes| unsigned(bytes))
    }

    /// Passes the start of a unit that has the section to itself.
    fn sole_unit(&mut self) -> Option<()> {
        // RISC-V and LoongArch leave the length to the linker.
        let length = self.fixed(4)?;
        ([0, self.0.len() as u64].contains(&length) && self.fixed(2)? == VERSION).then_some(())
    }

    /// The bytes of an attribute's value.
    fn attribute(&mut self, form: u64, address_size: u64) -> Option<&'a mut [u8]> {
        const ADDRESS: u64 = 0x01;
        const DATA_2: u64 = 0x05;
        const DATA_4: u64 = 0x06;
        const DATA_1: u64 = 0x0b;
        const STRING_OFFSET: u64 = 0x0e;
        const REFERENCE: u64 = 0x13;
        const SECTION_OFFSET: u64 = 0x17;
        const EXPRESSION: u64 = 0x18;
        const PRESENT: u64 = 0x19;

        let size = match form {
            PRESENT => 0,
            DATA_1 => 1,
            DATA_2 => 2,
            DATA_4 | STRING_OFFSET | REFERENCE | SECTION_OFFSET => 4,
            ADDRESS => address_size,
            EXPRESSION => self.unsigned()?,
            _ => return None,
        };
        self.take(size)
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn unsigned(leb128: &[u8]) -> u64 {
    leb128.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
}

fn signed(leb128: &[u8]) -> i64 {
    let spare = 64 - 7 * leb128.len();
    (unsigned(leb128) << spare).cast_signed() >> spare
}

/// Fills all of `leb128`, which may be more than the number needs.
fn write_signed(leb128: &mut [u8], number: i64) -> Option<()> {
    let last = leb128.len() - 1;
    for (position, byte) in leb128.iter_mut().enumerate() {
        *byte = (number >> (7 * position)) as u8 & 0x7f | u8::from(position < last) << 7;
    }
    (signed(leb128) == number).then_some(())
}
