//! The files that one build leaves for the next: the libraries of kernels, and what saves time.
//!
//! Anything here may be deleted or damaged between builds, and several builds may use it at once.
//! - A file counts only if it matches the checksum beside it.
//! - A file appears whole, by a rename. Two builds that write one name write the same bytes.
//! - Each process shares a lock until it ends, since rustc links a library long after the macro has
//!   returned. Old files are swept out only by a process that finds itself alone.

mod encoding;

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::{env, io};

pub use encoding::{Reader, Stored, Writer};
pub(crate) use encoding::{stored, stored_as_number};
use xxhash_rust::xxh3::xxh3_128;

const PREFIX: &str = "spmd_";
const LOCK: &str = "cache.lock";
const DEFAULT_MEGABYTES: f64 = 128.0;
/// What the least file takes on most disks.
const BLOCK_BYTES: u64 = 4096;

/// Tells builds of the compiler apart, where its version would not.
const COMPILER: &str = env!("SPMD_SOURCE_HASH");

/// A name for what this build of the compiler makes of `key`.
pub fn name_for(key: &[u8]) -> String {
    format!("{PREFIX}{:032x}", xxh3_128(&[COMPILER.as_bytes(), key].concat()))
}

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    used: Mutex<Vec<Stamp>>,
}

/// A file as it was when it was read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    file: String,
    checksum: String,
}

stored!(struct Stamp { file, checksum });

impl Cache {
    pub fn new(folder: PathBuf) -> Cache {
        Cache { folder, used: Mutex::default() }
    }

    /// The linker searches it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The contents of a file, if it is there and sound. It then stays until this process ends.
    pub fn read(&self, file: &str) -> Option<Vec<u8>> {
        let (bytes, stamp) = self.fetch(file)?;
        self.note(stamp);
        Some(bytes)
    }

    /// The name of the file has to start with `spmd_` or `libspmd_`, as one from [`name_for`] does.
    pub fn write(&self, file: &str, bytes: &[u8]) -> io::Result<()> {
        self.put(file, bytes).map(|stamp| self.note(stamp))
    }

    /// For what only saves time. It is not among the files that were used, and may fail to be kept.
    pub fn get_or_make<T: Stored>(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let file = name_for(key.as_bytes());
        if let Some((bytes, _)) = self.fetch(&file) {
            return T::read(&mut Reader::new(&bytes));
        }
        let (made, mut writer) = (make(), Writer::default());
        made.write(&mut writer);
        _ = self.put(&file, &writer.bytes);
        made
    }

    /// Whether a file is still as it was. It then stays until this process ends.
    pub fn holds(&self, stamp: &Stamp) -> bool {
        self.fetch(&stamp.file).is_some_and(|(_, now)| now == *stamp)
    }

    /// The files that were read or written since the last call.
    pub fn take_used(&self) -> Vec<Stamp> {
        std::mem::take(&mut self.used.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn note(&self, stamp: Stamp) {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).push(stamp);
    }

    fn fetch(&self, file: &str) -> Option<(Vec<u8>, Stamp)> {
        enter(&self.folder);
        let paths = self.paths(file);
        let (bytes, expected) = (fs::read(&paths[0]).ok()?, fs::read(&paths[1]).ok()?);
        let stamp = Stamp::of(file, &bytes);
        if stamp.checksum.as_bytes() != expected {
            return None;
        }
        for path in paths {
            // This only tells the sweep what is in use, and the folder may be read-only.
            _ = File::options().write(true).open(path).and_then(|file| touch(&file));
        }
        Some((bytes, stamp))
    }

    fn put(&self, file: &str, bytes: &[u8]) -> io::Result<Stamp> {
        debug_assert!(is_swept(file), "the sweep would miss {file}");
        fs::create_dir_all(&self.folder)?;
        enter(&self.folder);
        let ([path, checksum_path], stamp) = (self.paths(file), Stamp::of(file, bytes));
        replace(&path, bytes)?;
        replace(&checksum_path, stamp.checksum.as_bytes())?;
        Ok(stamp)
    }

    fn paths(&self, file: &str) -> [PathBuf; 2] {
        [self.folder.join(file), self.folder.join(format!("{file}.sum"))]
    }
}

impl Stamp {
    /// The checksum covers the name too, so one sound file cannot stand in for another.
    fn of(file: &str, bytes: &[u8]) -> Stamp {
        let checksum = format!("{:032x}", checksum(xxh3_128(file.as_bytes()), bytes));
        Stamp { file: file.to_owned(), checksum }
    }
}

/// Every rebuild checks every library, and unoptimised, a real hash takes a millisecond over one.
/// Each step here can be undone, so damage within one word always shows.
fn checksum(seed: u128, bytes: &[u8]) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let (words, rest) = bytes.as_chunks::<16>();
    let (mut sum, mut at) = (seed ^ bytes.len() as u128 ^ xxh3_128(rest), 0);
    while at < words.len() {
        sum = (sum ^ u128::from_le_bytes(words[at])).wrapping_mul(ODD);
        sum ^= sum >> 64;
        at += 1;
    }
    sum
}

/// The folder holds other files too.
fn is_swept(file: &str) -> bool {
    file.strip_prefix("lib").unwrap_or(file).starts_with(PREFIX)
}

fn touch(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Builds in two containers may have one process id.
    let temporary = path.with_extension(format!("{:x}.tmp", RandomState::new().hash_one(())));
    fs::write(&temporary, bytes).and_then(|()| fs::rename(&temporary, path)).or_else(|error| {
        _ = fs::remove_file(&temporary);
        // Windows does not replace a file that another build is linking.
        if fs::read(path).is_ok_and(|there| there == bytes) { Ok(()) } else { Err(error) }
    })
}

/// Takes this process's share of the lock, unless it has one, after a sweep if that is possible.
fn enter(folder: &Path) {
    static SHARES: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());
    let mut shares = SHARES.lock().unwrap_or_else(PoisonError::into_inner);
    if shares.iter().any(|(entered, _)| entered == folder) {
        return;
    }
    let mut options = File::options();
    let opened =
        options.read(true).write(true).create(true).truncate(false).open(folder.join(LOCK));
    let Ok(lock) = opened else { return };
    // Where a disk has no locks, what another build uses is at least the last to go.
    if !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        _ = sweep_if_changed(folder, &lock);
        _ = lock.unlock();
    }
    _ = lock.lock_shared();
    shares.push((folder.to_owned(), lock));
}

/// The time of the lock file is that of the last sweep.
fn sweep_if_changed(folder: &Path, lock: &File) -> io::Result<()> {
    let is_quiet = folder.metadata()?.modified()? < lock.metadata()?.modified()?;
    let chosen = env::var("SPMD_CACHE_MEGABYTES").ok().and_then(|text| text.trim().parse().ok());
    if is_quiet && chosen.is_none() {
        return Ok(());
    }
    sweep(folder, (chosen.unwrap_or(DEFAULT_MEGABYTES) * 1e6) as u64)?;
    touch(lock)
}

/// Keeps the files that were used last, as far as they fit.
fn sweep(folder: &Path, most_bytes: u64) -> io::Result<()> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if is_swept(&entry.file_name().to_string_lossy()) {
            let metadata = entry.metadata()?;
            let bytes = metadata.len().max(1).next_multiple_of(BLOCK_BYTES);
            files.push((metadata.modified()?, bytes, entry));
        }
    }
    let mut total: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
    if total <= most_bytes {
        return Ok(());
    }
    files.sort_unstable_by_key(|&(used, ..)| used);
    for (_, bytes, entry) in files {
        if total > most_bytes && fs::remove_file(entry.path()).is_ok() {
            total -= bytes;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tempfile::TempDir;

    use super::*;

    #[test]
    fn only_a_sound_file_is_read() {
        let folder = TempDir::new().unwrap();
        let cache = Cache::new(folder.path().join("not yet made"));
        let [a, b] = [b"a", b"b"].map(|key| name_for(key));
        let damages: [fn(&Path, &Path) -> io::Result<()>; 4] = [
            |path, _| fs::remove_file(path),
            |path, _| fs::write(path, ""),
            |path, _| fs::write(path, "firsu"),
            |path, other| fs::copy(other, path).map(drop),
        ];
        assert_eq!(cache.read(&a), None);
        cache.write(&b, b"second").unwrap();
        for damage in damages {
            for hit in [0..1, 1..2, 0..2] {
                cache.write(&a, b"first").unwrap();
                assert_eq!(cache.read(&a).unwrap(), b"first");
                hit.for_each(|at| damage(&cache.paths(&a)[at], &cache.paths(&b)[at]).unwrap());
                assert_eq!(cache.read(&a), None);
            }
        }
    }

    #[test]
    fn a_sweep_keeps_what_was_used_last_and_what_is_not_the_caches() {
        let folder = TempDir::new().unwrap();
        let (cache, other) = (Cache::new(folder.path().into()), folder.path().join("platform.rs"));
        let names = [b"a", b"b", b"c"].map(|key| name_for(key));
        fs::write(&other, "").unwrap();
        for (name, seconds) in names.iter().zip(1..) {
            cache.write(name, b"contents").unwrap();
            for path in cache.paths(name) {
                let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000 * seconds);
                File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
            }
        }
        cache.read(&names[0]).unwrap();
        sweep(folder.path(), 4 * BLOCK_BYTES).unwrap();
        assert_eq!(names.each_ref().map(|name| cache.read(name).is_some()), [true, false, true]);
        sweep(folder.path(), 0).unwrap();
        assert!(other.exists() && cache.read(&names[2]).is_none());
    }
}
