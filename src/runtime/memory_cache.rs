//! A bounded cache of shared values, with keys and values of any type.

use std::any::Any;
use std::hash::Hash;
use std::hash::Hasher;
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3Default;

use super::lock;
use crate::error::Result;

/// What can name a cached value.
pub(crate) trait Key: Hash + Eq + Send + Sync + 'static {}
impl<K: Hash + Eq + Send + Sync + 'static> Key for K {}

/// Forgets the least recently used values first; whoever holds one keeps it.
pub(super) struct MemoryCache {
    most_entries: u64,
    most_bytes: u64,
    /// The most recently used is last.
    entries: Mutex<Vec<Entry>>,
}

struct Entry {
    hash: u64,
    bytes: u64,
    slot: Arc<dyn Any + Send + Sync>,
}

struct Slot<K, V> {
    key: K,
    value: Mutex<Option<Arc<V>>>,
}

impl MemoryCache {
    pub fn new(most_entries: u64, most_bytes: u64) -> Self {
        Self { most_entries, most_bytes, entries: Mutex::default() }
    }

    /// The value for `key`, made if need be by `make`, which also gives its size in bytes.
    /// Only threads that ask for the same key wait for `make`. A failure is not remembered.
    pub fn get_or_make<K: Key, V: Send + Sync + 'static>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<(V, u64)>,
    ) -> Result<Arc<V>> {
        let slot = self.slot::<K, V>(key);
        let mut held = lock(&slot.value);
        if let Some(value) = &*held {
            return Ok(value.clone());
        }
        let made = make();
        self.settle(Arc::as_ptr(&slot).cast(), made.as_ref().ok().map(|(_, bytes)| *bytes));
        Ok(held.insert(Arc::new(made?.0)).clone())
    }

    /// The value for `key`, if it is there and no thread is busy with it.
    pub fn get<K: Key, V: Send + Sync + 'static>(&self, key: &K) -> Option<Arc<V>> {
        let slot = find::<K, V>(&mut lock(&self.entries), hash_of(key), key)?;
        slot.value.try_lock().ok()?.clone()
    }

    pub fn clear(&self) {
        let _dropped_after_unlocking = std::mem::take(&mut *lock(&self.entries));
    }

    fn slot<K: Key, V: Send + Sync + 'static>(&self, key: K) -> Arc<Slot<K, V>> {
        let hash = hash_of(&key);
        let mut entries = lock(&self.entries);
        if let Some(slot) = find(&mut entries, hash, &key) {
            return slot;
        }
        let slot = Arc::new(Slot { key, value: Mutex::new(None) });
        entries.push(Entry { hash, bytes: 0, slot: slot.clone() });
        slot
    }

    /// Records the size of a new value, or with `None` that there is none, and makes room.
    fn settle(&self, slot: *const (), bytes: Option<u64>) {
        let mut forgotten = Vec::new();
        let mut entries = lock(&self.entries);
        let at = entries.iter().position(|entry| std::ptr::addr_eq(Arc::as_ptr(&entry.slot), slot));
        match (at, bytes) {
            (Some(at), Some(bytes)) if bytes <= self.most_bytes => entries[at].bytes = bytes,
            (Some(at), _) => forgotten.push(entries.remove(at)),
            (None, _) => {}
        }
        while entries.len() as u64 > self.most_entries
            || entries.iter().map(|entry| entry.bytes).sum::<u64>() > self.most_bytes
        {
            forgotten.push(entries.remove(0));
        }
    }
}

fn hash_of(key: &impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    key.hash(&mut hasher);
    hasher.finish()
}

/// The slot of `key`, which becomes the most recently used.
fn find<K: Key, V: Send + Sync + 'static>(
    entries: &mut [Entry],
    hash: u64,
    key: &K,
) -> Option<Arc<Slot<K, V>>> {
    let same_hash = entries.iter().enumerate().filter(|(_, entry)| entry.hash == hash);
    let (at, slot) = same_hash
        .filter_map(|(at, entry)| Some((at, entry.slot.clone().downcast::<Slot<K, V>>().ok()?)))
        .find(|(_, slot)| slot.key == *key)?;
    entries[at..].rotate_left(1);
    Some(slot)
}
