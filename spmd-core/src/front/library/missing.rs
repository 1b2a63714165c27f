//! What the standard library has and ours lacks, and what to write instead.

use crate::front::ast::{Path, Root};
use crate::front::error::Errors;
use crate::front::primitive::Primitive;
use crate::front::types::Head;

const NUMBER: &str = "from_str_radix to_string escape_ascii format_into";
const CHAR: &str = "is_alphabetic is_alphanumeric is_numeric is_lowercase is_uppercase to_lowercase \
    to_uppercase encode_utf8 encode_utf16 decode_utf16 to_string escape_debug escape_default \
    escape_unicode UNICODE_VERSION";
const ALLOCATING: &str = "to_vec to_owned concat join repeat collect push pop insert remove clear truncate \
    resize extend extend_from_slice append drain retain dedup swap_remove reserve capacity with_capacity \
    new into_boxed_slice into_vec split_off set_len unzip partition";
const SLICE: &str = "sort sort_by sort_by_key sort_by_cached_key sort_unstable sort_unstable_by \
    sort_unstable_by_key select_nth_unstable select_nth_unstable_by select_nth_unstable_by_key split \
    split_mut splitn splitn_mut rsplit rsplit_mut rsplitn rsplitn_mut split_inclusive \
    split_inclusive_mut chunk_by chunk_by_mut split_off_mut split_off_first split_off_first_mut \
    split_off_last split_off_last_mut as_chunks_unchecked as_chunks_unchecked_mut align_to \
    align_to_mut as_ptr_range as_mut_ptr_range get_disjoint_mut get_disjoint_unchecked_mut as_mut \
    element_offset subslice_range";
const OPTION: &str = "as_slice as_mut_slice";
const RESULT: &str = "iter iter_mut as_deref as_deref_mut copied cloned unwrap_unchecked \
    unwrap_err_unchecked";
/// Some iterators do have the first three.
const ITERATOR: &str = "next_back rfind rposition nth_back rfold try_rfold cycle size_hint \
    as_slice as_mut_slice into_slice remainder into_remainder next_if_map next_if_map_mut";
const POINTER: &str = "cast byte_add byte_offset offset_from wrapping_sub wrapping_offset as_ref as_mut addr \
    copy_to copy_from read_volatile write_volatile replace swap as_ref_unchecked as_mut_unchecked";
const ATOMIC: &str = "new from default get_mut into_inner as_ptr from_ptr from_mut fetch_not";
const STRING: &str = "len is_empty as_bytes bytes chars char_indices lines split split_whitespace contains \
    starts_with ends_with find trim parse to_string to_owned";

/// The help for a member that a standard type has only outside kernels. For a literal's type,
/// `primitive` is any that it may become.
pub fn missing_member(
    head: Head,
    primitive: Option<Primitive>,
    library_type: &str,
    name: &str,
) -> Option<&'static str> {
    let by_hand = "write it out in a `#[spmd::function]`, or do it outside the kernel";
    let no_heap = "kernels do not allocate: use an array, or write into a `&mut [T]` parameter";
    let lists: &[(&str, &str)] = match (primitive, head, library_type) {
        (Some(Primitive::Char), ..) => &[(CHAR, by_hand)],
        (Some(_), ..) => &[(NUMBER, by_hand)],
        (_, Head::Array | Head::Slice, _) | (_, _, "Vec" | "Box") => {
            &[(ALLOCATING, no_heap), (SLICE, by_hand)]
        }
        (_, Head::Str, _) => &[(STRING, "strings are only for messages: take text as a `&[u8]`")],
        (_, Head::Pointer(_), _) => &[(POINTER, by_hand)],
        (_, _, "Option") => &[(OPTION, "use `match`")],
        (_, _, "Result") => &[(RESULT, "use `match`")],
        (_, _, "Atomic" | "AtomicBool") => &[(
            ATOMIC,
            "they reach an atomic only through a `&` parameter, and by its atomic operations",
        )],
        (_, _, "f16") => {
            &[("from_f64", "how it rounds depends on the CPU: write `f16::from_f32(x as f32)`")]
        }
        (_, _, "ForeachUnique") => {
            return Some("`foreach_unique(..)` goes straight after `in`: move this into the body");
        }
        _ if super::schedule_of(library_type).is_some() => {
            return Some(
                "`foreach(..)` or `launch(..)` goes straight after `in`: move this inside it, or into the body",
            );
        }
        (_, _, "") => &[],
        _ => &[("collect unzip partition", no_heap), (ITERATOR, "write a `for` loop")],
    };
    lists
        .iter()
        .find(|(names, _)| names.split(' ').any(|known| known == name))
        .map(|(_, help)| *help)
}

/// The error for a path whose root we cannot see.
pub fn unknown_item(path: &Path) -> Errors {
    let (Root::Import(written) | Root::Library(written) | Root::Own(written)) = &path.root else {
        return Errors::doubt(path.span, "expected an item");
    };
    let name = written.rsplit("::").next().unwrap_or(written);
    let (message, help) = match (name, &path.root) {
        ("String" | "str" | "Rc" | "Arc" | "HashMap" | "BTreeMap" | "VecDeque", _) => (
            format!("kernels cannot use `{name}`"),
            "they do not allocate: use numbers, arrays and slices".to_owned(),
        ),
        ("Cell" | "RefCell" | "Mutex" | "AtomicPtr", _) => (
            format!("kernels cannot use `{name}`"),
            "accumulate in a variable, or through a `&mut` parameter".to_owned(),
        ),
        (_, Root::Import(_)) => {
            let attribute = if name.starts_with(char::is_uppercase) { "data" } else { "function" };
            let help = format!(
                "put `#[spmd::{attribute}]` on its definition, or move it into a `#[spmd::module]`"
            );
            (format!("kernels cannot see `{written}`"), help)
        }
        _ => (
            format!("kernels cannot use `{written}`"),
            "they see only part of the standard library: write it out in a `#[spmd::function]`"
                .to_owned(),
        ),
    };
    Errors::refusal(path.span, message, help)
}
