//! What the standard library has and ours lacks, and what to write instead.

use crate::front::ast::{Path, Root};
use crate::front::error::Errors;
use crate::front::primitive::Primitive;
use crate::front::types::Head;

const FLOAT: &str = "classify abs_sub to_int_unchecked to_string";
const INT: &str = "from_str_radix min_value max_value to_string checked_signed_diff carrying_mul_add \
    strict_div strict_rem strict_neg strict_abs strict_pow strict_shl strict_shr strict_div_euclid \
    strict_rem_euclid strict_add_signed strict_sub_signed strict_add_unsigned strict_sub_unsigned \
    unchecked_neg unchecked_shl unchecked_shr escape_ascii";
const CHAR: &str = "is_alphabetic is_alphanumeric is_numeric is_lowercase is_uppercase is_whitespace \
    is_control to_lowercase to_uppercase encode_utf8 encode_utf16 from_u32_unchecked to_string \
    escape_debug escape_default escape_unicode";
const ALLOCATING: &str = "to_vec to_owned concat join repeat collect push pop insert remove clear truncate \
    resize extend extend_from_slice append drain retain dedup swap_remove reserve capacity with_capacity \
    new into_boxed_slice into_vec split_off set_len unzip partition";
const SLICE: &str = "sort sort_by sort_by_key sort_by_cached_key sort_unstable sort_unstable_by \
    sort_unstable_by_key select_nth_unstable swap_with_slice is_sorted \
    is_sorted_by is_sorted_by_key split split_mut splitn rsplit rsplitn split_inclusive chunk_by \
    split_at_mut_checked split_at_unchecked first_chunk_mut last_chunk_mut \
    split_last_chunk as_rchunks align_to as_ptr_range \
    get_disjoint_mut array_windows as_array as_mut_array each_mut is_ascii as_mut";
const OPTION: &str = "inspect inspect_err iter_mut as_deref_mut as_slice transpose unzip \
    take_if get_or_insert_default expect_err";
const ITERATOR: &str = "fuse cycle inspect rposition rfind rfold next_back nth_back size_hint is_sorted \
    as_slice as_mut_slice into_slice remainder into_remainder";
const POINTER: &str = "cast byte_add byte_offset offset_from wrapping_sub wrapping_offset as_ref as_mut addr \
    copy_to copy_from read_volatile write_volatile replace swap";
const ATOMIC: &str = "new from default get_mut into_inner as_ptr from_ptr fetch_not";
const STRING: &str = "len is_empty as_bytes bytes chars char_indices lines split split_whitespace contains \
    starts_with ends_with find trim parse to_string to_owned";
const HALF: &str =
    "from_f64 from_f64_const clamp signum is_normal classify total_cmp to_le_bytes from_le_bytes";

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
        (Some(Primitive::F32 | Primitive::F64), ..) => &[(FLOAT, by_hand)],
        (Some(Primitive::Char), ..) => &[(CHAR, by_hand)],
        (Some(_), ..) => &[(INT, by_hand)],
        (_, Head::Array | Head::Slice, _) | (_, _, "Vec" | "Box") => {
            &[(ALLOCATING, no_heap), (SLICE, by_hand)]
        }
        (_, Head::Str, _) => &[(STRING, "strings are only for messages: take text as a `&[u8]`")],
        (_, Head::Pointer(_), _) => &[(POINTER, by_hand)],
        (_, _, "Option" | "Result") => &[(OPTION, "use `match`")],
        (_, _, "Atomic" | "AtomicBool") => &[(
            ATOMIC,
            "they reach an atomic only through a `&` parameter, and by its atomic operations",
        )],
        (_, _, "f16" | "bf16") => &[(HALF, "go through `f32`")],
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
