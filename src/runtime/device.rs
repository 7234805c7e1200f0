//! An open device.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::allocation::Allocation;
use super::builder::{Choice, DeviceBuilder};
use super::context::Context;
use super::disk_cache::DiskCache;
use super::interrupt;
use super::memory_cache::Key;
use super::{Buffer, DeviceInfo, Queue, cl};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Limits;

/// An open OpenCL device with a default [`Queue`]. Clones are cheap, and share that queue.
///
/// Opening a device that is already open gives a new default queue, and shares the context, the
/// compiled programs and the tables; buffers work with both.
///
/// ```
/// let device = clspectra::Device::best()?;
/// let buffer = device.upload(&[1.0f32, 2.0, 3.0])?;
/// assert_eq!(buffer.view(1..)?.to_vec()?, [2.0, 3.0]);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    queue: Queue,
}

/// A context and the options that it was opened with.
pub(super) struct Settings {
    pub context: Arc<Context>,
    pub limits: Limits,
    pub disk: DiskCache,
}

impl Device {
    /// The devices of every installed driver. Fails if there is none.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        DeviceInfo::list()
    }

    /// Opens the device that `CLSPECTRA_DEVICE` names, or else the best one: a discrete GPU before
    /// an integrated one, and that before a CPU.
    pub fn best() -> Result<Self> {
        Self::builder().open()
    }

    /// Opens the device at this position in [`Device::list`].
    pub fn by_index(index: usize) -> Result<Self> {
        Self::builder().choose(Choice::Index(index)).open()
    }

    /// Opens the best device whose name, vendor or platform contains `part`, ignoring case.
    pub fn by_name(part: &str) -> Result<Self> {
        Self::builder().choose(Choice::Name(part.to_owned())).open()
    }

    /// Options for opening a device.
    pub fn builder() -> DeviceBuilder {
        DeviceBuilder::default()
    }

    /// What the driver says about the device.
    pub fn info(&self) -> &DeviceInfo {
        &self.settings().context.info
    }

    /// Where compiled programs and measured plans are kept, or `None` if the disk cache is off.
    pub fn cache_folder(&self) -> Option<&Path> {
        self.settings().disk.folder()
    }

    /// The default queue, on which plans and buffers work.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// A further queue, whose work can overlap with that of the others.
    pub fn new_queue(&self) -> Result<Queue> {
        Queue::new(self.queue.settings().clone(), None)
    }

    /// Blocks until the work on the default queue is done. Fails if any of that work failed.
    pub fn finish(&self) -> Result<()> {
        self.queue.finish()
    }

    /// A new buffer with a copy of `data`.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// A new buffer of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(len)?;
        buffer.fill(T::zeroed())?;
        Ok(buffer)
    }

    /// A new buffer of stale memory, which must be written before a user sees it.
    pub(crate) fn uninitialized<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let allocation = self.allocate(len.saturating_mul(size_of::<T>()))?;
        Ok(Buffer::new(allocation, self.queue.clone(), 0, len))
    }

    /// Device memory with unspecified contents.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Arc<Allocation>> {
        self.settings().allocate(bytes).map(Arc::new)
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.settings().limits
    }

    /// Fails unless this device's kernels can run on `queue`.
    pub(crate) fn check_queue(&self, queue: &Queue) -> Result<()> {
        if Arc::ptr_eq(&self.settings().context, &queue.settings().context) {
            return Ok(());
        }
        Err(self.queue.wrong_device("the queue"))
    }

    /// Read-only device memory with a copy of `values`. Unlike an upload, it waits for no queue.
    pub(crate) fn constants<T: bytemuck::Pod>(&self, values: &[T]) -> Result<Allocation> {
        let data: &[u8] = bytemuck::cast_slice(values);
        Ok(self.settings().allocate_with(data.len(), |raw| raw.allocate_copy(data))?.read_only())
    }

    /// Read-only device memory with what `make` gives, shared by all who ask with this key.
    pub(crate) fn table<T: bytemuck::Pod>(
        &self,
        key: impl Key,
        make: impl FnOnce() -> Result<Vec<T>>,
    ) -> Result<Arc<Allocation>> {
        let context = &self.settings().context;
        let table = context.tables.get_or_make((key, std::any::TypeId::of::<T>()), || {
            let values = make()?;
            Ok((self.constants(&values)?, size_of_val(&*values) as u64))
        })?;
        context.table_bytes_served.fetch_add(table.bytes() as u64, Relaxed);
        Ok(table)
    }

    /// What `make` gives, shared by all who ask with this key and these limits.
    ///
    /// The device owns the value, so it may hold kernels and tables, but no [`Device`], [`Queue`]
    /// or [`Buffer`]: they would keep each other alive.
    pub(crate) fn memo<V: Send + Sync + 'static>(
        &self,
        key: impl Key,
        make: impl FnOnce() -> Result<V>,
    ) -> Result<Arc<V>> {
        let context = &self.settings().context;
        context.memos.get_or_make((key, self.limits().clone()), || {
            // Tables that other threads take meanwhile count too, which only makes room sooner.
            let before = context.table_bytes_served.load(Relaxed);
            // An interruption can pass for a failure, and leave a poorer value.
            let value = make()?;
            interrupt::check()?;
            Ok((value, context.table_bytes_served.load(Relaxed) - before))
        })
    }

    /// What [`Self::store_record`] kept under `name` for this device and driver.
    pub(crate) fn load_record(&self, name: &str) -> Option<Vec<u8>> {
        self.settings().disk.load(&["record", name])
    }

    /// Keeps a small record in the disk cache, if there is one.
    pub(crate) fn store_record(&self, name: &str, record: &[u8]) {
        self.settings().disk.store(&["record", name], record);
    }

    pub(super) fn with_new_queue(settings: Settings) -> Result<Self> {
        Queue::new(Arc::new(settings), None).map(Self::with_queue)
    }

    pub(super) fn with_queue(queue: Queue) -> Self {
        Self { queue }
    }

    pub(super) fn settings(&self) -> &Settings {
        self.queue.settings()
    }
}

#[cfg(test)]
impl Device {
    /// The same device, which plans and launches as if it had `limits`.
    pub(crate) fn with_limits(&self, limits: Limits) -> Self {
        let (context, disk) = (self.settings().context.clone(), DiskCache::new(None, &[]));
        Self::with_new_queue(Settings { context, limits, disk }).unwrap()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.info().name()).finish()
    }
}

impl Settings {
    /// Device memory with unspecified contents.
    pub fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let is_at_once = self.limits.allocates_too_late();
        let flags = if is_at_once { cl::ffi::CL_MEM_ALLOC_HOST_PTR } else { 0 };
        self.allocate_with(bytes, |context| context.allocate(flags, bytes))
    }

    pub fn allocate_with(
        &self,
        bytes: usize,
        create: impl Fn(&cl::Context) -> Result<cl::Memory>,
    ) -> Result<Allocation> {
        let (context, most) = (&self.context, self.limits.max_allocation);
        if bytes as u64 > most {
            let message = format!(
                "a buffer of {bytes} bytes is more than the {most} that {} allows: work on less \
                 data at a time, or pass host slices, which are streamed",
                context.info.name()
            );
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let memory = create(&context.raw).or_else(|_| {
            // Tables that no plan uses any more may be in the way.
            context.memos.clear();
            context.tables.clear();
            create(&context.raw)
        })?;
        Ok(Allocation::new(memory, bytes, context.id()))
    }
}
