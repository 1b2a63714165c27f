//! The flags of `cargo build` that choose what is built, and how. Cargo gets them as they are.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

/// The long name, the short one, the name of the value if it takes one, and the help.
type Flag = (&'static str, Option<char>, Option<&'static str>, &'static str);

const FLAGS: &[Flag] = &[
    ("package", Some('p'), Some("SPEC"), "This package"),
    ("workspace", None, None, "All packages of the workspace"),
    ("exclude", None, Some("SPEC"), "Not this package of the workspace"),
    ("lib", None, None, "The library"),
    ("bin", None, Some("NAME"), "This binary"),
    ("bins", None, None, "All binaries"),
    ("example", None, Some("NAME"), "This example"),
    ("examples", None, None, "All examples"),
    ("test", None, Some("NAME"), "This test"),
    ("tests", None, None, "All tests"),
    ("bench", None, Some("NAME"), "This benchmark"),
    ("benches", None, None, "All benchmarks"),
    ("all-targets", None, None, "The library, binaries, examples, tests and benchmarks"),
    ("features", Some('F'), Some("FEATURES"), "Turn on these features"),
    ("all-features", None, None, "Turn on all features"),
    ("no-default-features", None, None, "Leave the default features off"),
    ("release", Some('r'), None, "Use the release profile"),
    ("profile", None, Some("NAME"), "Use this profile"),
    ("target", None, Some("TRIPLE"), "Build for this platform"),
    ("target-dir", None, Some("FOLDER"), "Where cargo keeps what it builds"),
    ("manifest-path", None, Some("PATH"), "The Cargo.toml to start from"),
    ("config", None, Some("KEY=VALUE"), "Override one of cargo's settings"),
    ("locked", None, None, "Leave Cargo.lock as it is"),
    ("offline", None, None, "Do not use the network"),
    ("frozen", None, None, "Both --locked and --offline"),
    ("jobs", Some('j'), Some("N"), "How many crates to compile at once"),
    ("verbose", Some('v'), None, "Show the commands that cargo runs"),
    ("quiet", Some('q'), None, "Show no progress"),
];

pub struct CargoFlags(pub Vec<OsString>);

impl CargoFlags {
    pub fn is_quiet(&self) -> bool {
        self.0.iter().any(|flag| flag == "--quiet")
    }
}

impl Args for CargoFlags {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.iter().map(|&(long, short, value, help)| {
            let flag = Arg::new(long).long(long).short(short).help(help);
            let flag = flag.help_heading("What to build, as for `cargo build`");
            match value {
                Some(name) => flag
                    .value_name(name)
                    .value_parser(value_parser!(OsString))
                    .action(ArgAction::Append),
                None => flag.action(ArgAction::Count),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        CargoFlags::augment_args(command)
    }
}

impl FromArgMatches for CargoFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Vec::new();
        for &(long, _, value, _) in FLAGS {
            if value.is_none() {
                flags.extend((0..matches.get_count(long)).map(|_| format!("--{long}").into()));
                continue;
            }
            for value in matches.get_many::<OsString>(long).into_iter().flatten() {
                flags.push(OsString::from_iter([format!("--{long}=").as_ref(), value.as_os_str()]));
            }
        }
        Ok(CargoFlags(flags))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        CargoFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
