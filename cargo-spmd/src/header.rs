//! `cargo spmd header`.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use spmd_runtime::private::Status;

use crate::record::Record;

const STATUSES: [(Status, &str, &str); 6] = [
    (Status::Ok, "OK", "The kernel has run, and its results are written."),
    (Status::Panic, "PANIC", "It panicked. Mutable buffers may be partly written."),
    (Status::Null, "NULL", "A pointer is null, and not that of an empty slice."),
    (Status::Misaligned, "MISALIGNED", "A pointer is not aligned for its element."),
    (Status::Overlap, "OVERLAP", "A mutable buffer or a result overlaps another."),
    (Status::TooLong, "TOO_LONG", "A slice is longer than any can be."),
];

pub fn write(records: &[Record], path: Option<&Path>, out: &mut dyn Write) -> Result<()> {
    let text = header(records)?;
    match path {
        None => Ok(out.write_all(text.as_bytes())?),
        // A new time on the file would have `make` compile all that includes it.
        Some(path) if fs::read(path).is_ok_and(|old| old == text.as_bytes()) => Ok(()),
        Some(path) => {
            fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
        }
    }
}

fn header(records: &[Record]) -> Result<String> {
    let (mut crates, mut defined) = (BTreeSet::new(), HashMap::new());
    let (mut structs, mut prototypes) = (String::new(), String::new());
    for (record, export) in records.iter().filter_map(|it| Some((it, it.export.as_ref()?))) {
        crates.insert(record.crate_name.as_str());
        for (name, definition) in &export.structs {
            let (known, user) = *defined.entry(name).or_insert_with(|| {
                structs += &format!("{definition}\n");
                (definition, record)
            });
            ensure!(
                known == definition,
                "`{}` and `{}` use different structs that C would both call `{name}`\n\
                 help: rename one of the structs",
                user.name(),
                record.name()
            );
        }
        prototypes += &format!("{}\n", export.prototype);
    }
    ensure!(
        !crates.is_empty(),
        "no kernel is exported\nhelp: write `#[spmd::kernel(export)]`, or choose another package with `-p`"
    );
    let crates = Vec::from_iter(crates);
    let (guard, crates) = (crates.join("_").to_uppercase(), crates.join(", "));
    let statuses = STATUSES.map(|(status, name, meaning)| {
        format!("    {:20} /* {meaning} */\n", format!("SPMD_{name} = {},", status as i32))
    });
    let statuses = statuses.concat();
    Ok(format!(
        "\
/* The exported kernels of {crates}. `cargo spmd header` writes this file. */

#ifndef SPMD_{guard}_H
#define SPMD_{guard}_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {{
#else
#include <stdbool.h>
#endif

#ifndef SPMD_STATUS_DEFINED
#define SPMD_STATUS_DEFINED
typedef int32_t spmd_status;
enum {{
{statuses}}};
#ifdef __cplusplus
#define SPMD_ALIGNAS(bytes) alignas(bytes)
#else
#define SPMD_ALIGNAS(bytes) _Alignas(bytes)
#endif
#endif

{structs}{prototypes}#ifdef __cplusplus
}}
#endif

#endif
"
    ))
}
