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
