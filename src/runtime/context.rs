//! What all handles on one device share.

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};

use super::info::DeviceInfo;
use super::memory_cache::MemoryCache;
use super::pinned::PinnedRanges;
use super::{cl, lock};
use crate::error::Result;

const MOST_KERNELS: u64 = 256;
const MOST_TABLES: u64 = 512;
const MOST_MEMOS: u64 = 128;
const MOST_TABLE_BYTES: u64 = 256 << 20;

/// An OpenCL context and the caches of its objects. It ends with the last handle that uses it.
pub(super) struct Context {
    pub kernels: MemoryCache,
    pub tables: MemoryCache,
    pub memos: MemoryCache,
    /// Bytes of tables handed out so far, from which a memo learns how much it holds.
    pub table_bytes_served: AtomicU64,
    pub has_compiled: AtomicBool,
    pub pinned: PinnedRanges,
    #[cfg(feature = "bindings")]
    pub imports: super::foreign::Imports,
    /// Where queues would race in the driver, the one that stands behind all of ours.
    only_queue: Mutex<Option<cl::Queue>>,
    pub info: DeviceInfo,
    pub raw: cl::Context,
    pub is_foreign: bool,
}

static OPEN: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());

impl Context {
    /// Our context on this device.
    pub fn open(info: &DeviceInfo) -> Result<Arc<Self>> {
        Self::share(info, None)
    }

    /// The caches for this device in `foreign`, or in our own context.
    pub fn share(info: &DeviceInfo, foreign: Option<cl::Context>) -> Result<Arc<Self>> {
        info.check_usable()?;
        let mut open = lock(&OPEN);
        open.retain(|context| context.strong_count() > 0);
        let is_wanted = |context: &Arc<Self>| {
            context.info.id == info.id
                && foreign.as_ref().map_or(!context.is_foreign, |raw| *raw == context.raw)
        };
        if let Some(context) = open.iter().filter_map(Weak::upgrade).find(is_wanted) {
            return Ok(context);
        }
        let table_bytes = MOST_TABLE_BYTES.min(info.global_memory() / 16);
        let context = Arc::new(Self {
            kernels: MemoryCache::new(MOST_KERNELS, u64::MAX),
            tables: MemoryCache::new(MOST_TABLES, table_bytes),
            memos: MemoryCache::new(MOST_MEMOS, table_bytes),
            table_bytes_served: AtomicU64::new(0),
            has_compiled: AtomicBool::new(false),
            pinned: PinnedRanges::default(),
            #[cfg(feature = "bindings")]
            imports: Default::default(),
            only_queue: Mutex::default(),
            info: info.clone(),
            is_foreign: foreign.is_some(),
            raw: foreign.map_or_else(|| cl::Context::new(info.id), Ok)?,
        });
        open.push(Arc::downgrade(&context));
        Ok(context)
    }

    /// Work in one queue keeps every order that it would have in several. In someone else's
    /// context it could wait there for an event of theirs that never comes.
    pub fn new_queue(&self) -> Result<cl::Queue> {
        if self.is_foreign || !self.info.limits.queues_race() {
            return self.raw.new_queue(self.info.id);
        }
        let mut only = lock(&self.only_queue);
        let queue = only.take().map_or_else(|| self.raw.new_queue(self.info.id), Ok)?;
        // SAFETY: the context holds a reference to the queue.
        unsafe { cl::Queue::retain(only.insert(queue).raw()) }
    }

    pub fn id(&self) -> ContextId {
        ContextId(self.raw.raw() as usize)
    }
}

/// Tells contexts apart without keeping their caches alive. An OpenCL object keeps its context
/// alive in the driver, so the id is not reused while the object exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ContextId(pub usize);
