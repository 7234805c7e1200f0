//! Program binaries and small records on disk.
//!
//! An entry is one file, named by a hash of the device, the driver and the entry's key. It holds a
//! checksum of that hash and the payload, then the payload. Nothing here fails: an entry that
//! cannot be read or trusted is a miss, and one that cannot be written is lost.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3Default;

/// Part of every name and checksum, so that another format's entries are never read.
const FORMAT: &str = "clspectra cache 1";
const EXTENSION: &str = ".clspectra";
const CHECKSUM_BYTES: usize = 16;
const MOST_BYTES: u64 = 256 << 20;
/// Small files count as this much, which bounds their number too.
const LEAST_ENTRY_BYTES: u64 = 64 << 10;

pub(super) struct DiskCache {
    folder: Option<PathBuf>,
    device: u128,
    most_bytes: u64,
}

impl DiskCache {
    /// A cache for the device and driver that `identity` describes; without a folder it is off.
    pub fn new(folder: Option<PathBuf>, identity: &[&str]) -> Self {
        let device = hash(0, [FORMAT].iter().chain(identity));
        Self { folder, device, most_bytes: MOST_BYTES }
    }

    pub fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn load(&self, key: &[&str]) -> Option<Vec<u8>> {
        let id = hash(self.device, key);
        let path = self.folder.as_ref()?.join(file_name(id));
        self.read(&path, id)
            .inspect_err(|error| log::debug!("cache miss at {}: {error}", path.display()))
            .ok()
    }

    pub fn store(&self, key: &[&str], payload: &[u8]) {
        let Some(folder) = &self.folder else { return };
        let stored = write(folder, hash(self.device, key), payload);
        if let Err(error) = stored.and_then(|()| self.trim(folder)) {
            log::info!("cannot write to the cache in {}: {error}", folder.display());
        }
    }

    fn read(&self, path: &Path, id: u128) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() || metadata.len() > self.most_bytes {
            return Err(io::Error::other("not a cache entry"));
        }
        let mut file = File::open(path)?;
        let (mut checksum, mut payload) = ([0; CHECKSUM_BYTES], Vec::new());
        file.read_exact(&mut checksum)?;
        file.read_to_end(&mut payload)?;
        if checksum != hash(id, [&payload]).to_le_bytes() {
            return Err(io::Error::other("the checksum is wrong"));
        }
        // Marks the entry as used. In a read-only cache nothing is trimmed either.
        let _ = file.set_modified(SystemTime::now());
        Ok(payload)
    }

    /// Removes the least recently used of our files, half-written ones included, and no others.
    fn trim(&self, folder: &Path) -> io::Result<()> {
        let mut files: Vec<(SystemTime, u64, PathBuf)> = fs::read_dir(folder)?
            .flatten()
            .filter(|file| file.file_name().to_str().is_some_and(is_ours))
            .filter_map(|file| {
                let metadata = file.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), file.path()))
            })
            .collect();
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            total += bytes.max(LEAST_ENTRY_BYTES);
            if total > self.most_bytes {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Writes beside the entry and renames, so that readers see all of it or none.
fn write(folder: &Path, id: u128, payload: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let name = file_name(id);
    let mut file = tempfile::Builder::new().prefix(&name).tempfile_in(folder)?;
    file.write_all(&hash(id, [payload]).to_le_bytes())?;
    file.write_all(payload)?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn file_name(id: u128) -> String {
    format!("{id:032x}{EXTENSION}")
}

fn is_ours(name: &str) -> bool {
    name.split_once(EXTENSION)
        .is_some_and(|(id, _)| id.len() == 32 && id.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn hash(seed: u128, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> u128 {
    let mut hasher = Xxh3Default::new();
    hasher.update(&seed.to_le_bytes());
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part.as_ref());
    }
    hasher.digest128()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache_in(folder: &Path, driver: &str) -> DiskCache {
        DiskCache::new(Some(folder.to_owned()), &["device", driver])
    }

    fn path_of(cache: &DiskCache, key: &str) -> PathBuf {
        cache.folder.as_ref().unwrap().join(file_name(hash(cache.device, [key])))
    }

    #[test]
    fn an_entry_of_another_driver_or_key_is_a_miss_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (cache_in(folder.path(), "1.0"), cache_in(folder.path(), "2.0"));
        old.store(&["key"], b"binary");
        fs::copy(path_of(&old, "key"), path_of(&new, "key")).unwrap();
        fs::copy(path_of(&old, "key"), path_of(&old, "other")).unwrap();
        assert_eq!(old.load(&["key"]).unwrap(), b"binary");
        assert_eq!(old.load(&["k", "ey"]), None);
        assert_eq!(old.load(&["other"]), None);
        assert_eq!(new.load(&["key"]), None);
    }

    #[test]
    fn the_least_recently_used_entries_go_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache { most_bytes: 3 * LEAST_ENTRY_BYTES, ..cache_in(folder.path(), "") };
        let bystander = folder.path().join("notes.clspectra");
        let abandoned = folder.path().join(file_name(7) + "Xy12ab");
        fs::write(&bystander, vec![0; 1 << 20]).unwrap();
        fs::write(&abandoned, "half").unwrap();
        let age = |path: &Path, hours: u64| {
            let file = File::options().write(true).open(path).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(3600 * hours)).unwrap();
        };
        age(&bystander, 9);
        age(&abandoned, 9);
        for (key, hours) in [("a", 3), ("b", 2), ("c", 1)] {
            cache.store(&[key], b"");
            age(&path_of(&cache, key), hours);
        }
        cache.load(&["a"]).unwrap();
        cache.store(&["d"], b"");
        let kept = ["a", "b", "c", "d"].map(|key| cache.load(&[key]).is_some());
        assert_eq!(kept, [true, false, true, true]);
        assert!(bystander.exists() && !abandoned.exists());
    }
}
