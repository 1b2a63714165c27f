//! Kernels have debug information when rustc gives the crate around them any.

use std::path::Path;

/// The folder that rustc's own debug information says the crate was compiled in, if it makes any.
pub fn source_folder(arguments: &[String], current: &Path) -> Option<String> {
    let (mut is_wanted, mut folder) = (false, current.to_owned());
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        let mut value_of = |option: &str| match argument.strip_prefix(option)? {
            "" => arguments.next(),
            joined => Some(joined.strip_prefix('=').unwrap_or(joined)),
        };
        if let Some(setting) = value_of("-C").or_else(|| value_of("--codegen")) {
            let level = setting.strip_prefix("debuginfo=");
            is_wanted = level.map_or(is_wanted, |level| !matches!(level, "0" | "none"));
        } else if let Some(mapping) = value_of("--remap-path-prefix")
            && let Some((from, to)) = mapping.rsplit_once('=')
            && let Ok(rest) = current.strip_prefix(from)
        {
            folder = Path::new(to).components().chain(rest.components()).collect();
        }
        is_wanted |= argument == "-g";
    }
    is_wanted.then(|| folder.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_setting_counts_however_it_is_spelled() {
        let cases = [
            ("-C opt-level=3 main.rs", None),
            ("-C debuginfo=2", Some("/home/me/app")),
            ("-g", Some("/home/me/app")),
            ("-C debuginfo=2 -Cdebuginfo=0", None),
            ("-Cdebuginfo=none --codegen=debuginfo=line-tables-only", Some("/home/me/app")),
            ("-g --remap-path-prefix /home/me=/a --remap-path-prefix=/home/m=/b", Some("/a/app")),
            ("-g --remap-path-prefix=/home=/a --remap-path-prefix /home/me/app=.", Some(".")),
            ("-g --remap-path-prefix=/home/me/app=", Some("")),
        ];
        for (line, expected) in cases {
            let arguments: Vec<_> = line.split(' ').map(str::to_owned).collect();
            let folder = super::source_folder(&arguments, "/home/me/app".as_ref());
            let folder = folder.map(|folder| folder.replace('\\', "/"));
            assert_eq!(folder.as_deref(), expected, "{line}");
        }
    }
}
