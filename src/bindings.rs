//! What the C libraries and the Python package share. It is no part of the API, and changes with them.
//!
//! Their callers choose types at run time, so here plans work on bytes.

use std::borrow::Cow;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

pub use crate::array::Direction;
use crate::error::{Error, ErrorKind, Result};
use crate::interop::Access;
use crate::plan::Format;
pub use crate::plan::ir::callback::Function;
use crate::program::Borrowed;
pub use crate::program::unchecked::Side;
pub use crate::program::{Program, Runner};
pub use crate::runtime::cl::ffi;
pub use crate::runtime::interrupt::Watch;
use crate::runtime::{cl, lock};
use crate::{
    Buffer, Countable, Description, Device, DeviceCounts, Element, FrameStream, Histogram,
    HostOptions, Pipeline, PipelineBuilder, Scalar, View, ViewMut, interop,
};

/// Asking for the process's number instead would be a system call in every call of a plan.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Whether this process was forked from one that had started the drivers.
pub fn is_forked() -> bool {
    IS_FORKED.load(Relaxed)
}

/// Takes note that the drivers run in this process. Fails if they ran in its parent: a child lacks
/// their threads, and would hang.
pub fn claim_drivers() -> Result<()> {
    #[cfg(unix)]
    {
        extern "C" fn note_fork() {
            IS_FORKED.store(true, Relaxed);
        }
        // Not `Once`, which a fork could leave locked.
        static IS_CLAIMED: AtomicBool = AtomicBool::new(false);
        if !IS_CLAIMED.load(Relaxed) && !IS_CLAIMED.swap(true, Relaxed) {
            // SAFETY: the handler only stores a flag, and both bindings stay loaded for good.
            unsafe { libc::pthread_atfork(None, None, Some(note_fork)) };
        }
    }
    if is_forked() {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "OpenCL does not survive a fork: fork before it is first used, or start a new program, \
             as exec and Python's method \"spawn\" do",
        ));
    }
    Ok(())
}

/// A device with one queue. All plans on a caller's queue share one, and so its scratch.
pub struct SharedQueue {
    /// Its default queue is that one.
    pub device: Device,
    turn: Mutex<()>,
}

impl SharedQueue {
    /// For a device that the library opened itself.
    pub fn new(device: Device) -> Arc<Self> {
        Arc::new(Self { device, turn: Mutex::new(()) })
    }

    /// # Safety
    /// `queue` is a live command queue, or null.
    pub unsafe fn of_caller(queue: *mut c_void) -> Result<Arc<Self>> {
        /// They retain their queues, so no handle here can have come to mean another queue.
        static CALLERS: Mutex<Vec<Weak<SharedQueue>>> = Mutex::new(Vec::new());
        let mut all = lock(&CALLERS);
        all.retain(|shared| shared.strong_count() > 0);
        let known = all.iter().filter_map(Weak::upgrade).find(|shared| shared.raw_queue() == queue);
        if let Some(shared) = known {
            return Ok(shared);
        }
        // SAFETY: the caller's promise.
        let shared = Self::new(unsafe { interop::open_raw(Device::builder(), queue) }?);
        all.push(Arc::downgrade(&shared));
        Ok(shared)
    }

    /// The queue's handle.
    pub fn raw_queue(&self) -> *mut c_void {
        interop::raw_queue(self.device.queue())
    }

    /// Keeps other threads' commands from coming between those of one call.
    pub fn take_turn(&self) -> MutexGuard<'_, ()> {
        lock(&self.turn)
    }
}

/// A buffer of the caller's, and the part of its memory that a call uses.
pub struct Adopted {
    /// All of it.
    pub buffer: Buffer<u8>,
    /// A number for the memory that it is a part of.
    pub memory: usize,
    /// In that memory. At first it is the whole buffer's.
    pub bytes: Range<usize>,
}

impl Adopted {
    /// For work on the device's default queue. Its flags must allow the `access`, if one is given.
    ///
    /// # Safety
    /// `raw` is a live memory object. Nothing keeps the result from overlapping another buffer.
    pub unsafe fn new(device: &Device, raw: *mut c_void, access: Option<Access>) -> Result<Self> {
        let is_written = access.map(|access| access == Access::ReadWrite);
        // SAFETY: the caller's promise.
        let (buffer, (memory, start)) =
            device.adopt_buffer(unsafe { cl::Memory::retain(raw) }?, is_written)?;
        Ok(Self { memory, bytes: start..start + buffer.len(), buffer })
    }

    /// Whether the two have a byte in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.memory == other.memory
            && self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end)
    }
}

/// `bytes` as elements, copied if they are not aligned as Rust wants.
pub fn aligned<T: bytemuck::Pod>(bytes: &[u8]) -> Result<Cow<'_, [T]>> {
    bytemuck::try_cast_slice(bytes).map(Cow::Borrowed).or_else(|_| copied(bytes).map(Cow::Owned))
}

/// Fails where a plain allocation would end the process.
pub fn copied<T: bytemuck::Pod>(bytes: &[u8]) -> Result<Vec<T>> {
    let mut copy = crate::room::host_zeros(bytes.len() / size_of::<T>())?;
    let target: &mut [u8] = bytemuck::cast_slice_mut(&mut copy);
    target.copy_from_slice(&bytes[..target.len()]);
    Ok(copy)
}

/// One direction of a plan, on the bytes of its arrays.
pub trait Untyped: Send + Sync {
    /// Returns when the output is complete.
    fn on_host(&self, input: &[u8], output: &mut [u8]) -> Result<()>;

    /// Returns once the work is enqueued.
    fn on_device(&self, input: View<'_, u8>, output: ViewMut<'_, u8>) -> Result<()>;

    /// Gives false, with nothing enqueued, if the plan cannot run in place.
    fn in_place(&self, _data: ViewMut<'_, u8>) -> Result<bool> {
        Ok(false)
    }

    /// What it does.
    fn description(&self) -> Description;
}

/// What `steps` would build.
pub fn program_of<T: Scalar>(steps: &PipelineBuilder<T>) -> Result<Program> {
    steps.program()
}

/// What `pipeline` runs.
pub fn runner_of<T>(pipeline: Pipeline<T>) -> Runner {
    pipeline.runner
}

impl Program {
    /// The shape of an item, the elements that `items` take, and an element's bytes: of the input,
    /// and of an output with an item for each.
    pub fn sizes(&self, items: usize) -> [(&[usize], usize, usize); 2] {
        [&self.input, &self.output]
            .map(|end| (&*end.array.shape, end.array.len_of(items), end.format.size()))
    }

    /// Compiles it for calls out of place.
    pub fn load(mut self, device: &Device) -> Result<Runner> {
        self.options.in_place = false;
        Runner::new(device, self)
    }
}

impl Runner {
    /// The same program with another buffer under `name`.
    pub fn with_buffer<E: Element>(&self, name: &str, buffer: &Buffer<E>) -> Result<Self> {
        self.with_held(name, &View::from(buffer).into())
    }

    /// The output's type as Rust names it, and the shape of an item.
    pub fn output(&self) -> (String, Vec<usize>) {
        (self.program.output.format.to_string(), self.program.output.array.shape.clone())
    }

    /// How many elements the output needs for an input of `input_len`.
    pub fn output_len(&self, input_len: usize) -> Result<usize> {
        self.program.output_len(input_len)
    }
}

fn cast<'a>(bytes: impl Into<Borrowed<'a>>, format: Format) -> Result<Borrowed<'a>> {
    bytes.into().cast(format)
}

impl Untyped for Runner {
    fn on_host(&self, input: &[u8], output: &mut [u8]) -> Result<()> {
        self.run_bytes(input, output, HostOptions::new())
    }

    fn on_device(&self, input: View<'_, u8>, output: ViewMut<'_, u8>) -> Result<()> {
        self.run(
            &[cast(input, self.program.input.format)?],
            &[cast(output, self.program.output.format)?],
        )
    }

    fn in_place(&self, data: ViewMut<'_, u8>) -> Result<bool> {
        let is_possible = self.program.check_in_place().is_ok();
        if is_possible { self.run_in_place(data.into()).map(|()| true) } else { Ok(false) }
    }

    fn description(&self) -> Description {
        Description::clone(&self.description)
    }
}

/// A stream of blocks whose results are bytes.
pub struct Stream {
    /// Only the runner knows the precision, so any serves here.
    frames: FrameStream<f32>,
    output: Format,
}

impl Stream {
    /// As [`Pipeline::stream`].
    pub fn new(runner: Runner) -> Result<Self> {
        let output = runner.program.output.format;
        Ok(Self { frames: Pipeline { runner, scalar: PhantomData }.stream()?, output })
    }

    /// How many elements a block of so many gives, or a flush if there is no block.
    pub fn output_len(&self, block_len: Option<usize>) -> usize {
        block_len.map_or_else(|| self.frames.flush_len(), |len| self.frames.output_len(len))
    }

    /// As [`FrameStream::push`].
    pub fn push<I: Element>(
        &mut self,
        block: &Buffer<I>,
        output: &mut Buffer<u8>,
    ) -> Result<usize> {
        self.frames.push_into(block.into(), cast(ViewMut::from(output), self.output)?)
    }

    /// As [`FrameStream::flush`].
    pub fn flush(&mut self, output: &mut Buffer<u8>) -> Result<usize> {
        self.frames.flush_into(cast(ViewMut::from(output), self.output)?)
    }
}

/// Copies the counts of the bins alone. Each histogram has one more before them and two after.
pub fn copy_bins(counts: &DeviceCounts, mut rows: ViewMut<'_, u64>) -> Result<()> {
    let bins = counts.bins();
    let len = counts.view().len() / (bins + 3) * bins;
    if rows.len() != len {
        return Err(Error::wrong_length("the output", len, rows.len()));
    }
    rows.copy_rows(counts.view().view(1..)?, bins, bins + 3)
}

/// A histogram whose output is a row of `u64` for each image, with the counts of its bins alone.
pub struct Bins<T> {
    histogram: Histogram<T>,
    /// Kept, so that a loop of calls on buffers allocates nothing.
    counts: Mutex<Option<DeviceCounts>>,
}

impl<T> From<Histogram<T>> for Bins<T> {
    fn from(histogram: Histogram<T>) -> Self {
        Self { histogram, counts: Mutex::new(None) }
    }
}

impl<T: Countable> Untyped for Bins<T> {
    fn on_host(&self, input: &[u8], output: &mut [u8]) -> Result<()> {
        let counts = self.histogram.count_host(&aligned(input)?)?;
        let rows = output.chunks_exact_mut(size_of_val(self.histogram.edges()) - size_of::<u64>());
        rows.zip(counts).for_each(|(row, it)| row.copy_from_slice(bytemuck::cast_slice(it.bins())));
        Ok(())
    }

    fn on_device(&self, input: View<'_, u8>, output: ViewMut<'_, u8>) -> Result<()> {
        let (from, to) = (cast(input, Format::of::<T>())?, cast(output, Format::of::<u64>())?);
        let (queue, bins) = (&self.histogram.queue, self.histogram.edges().len() - 1);
        let mut kept = lock(&self.counts);
        let counts = kept.take().map_or_else(|| self.histogram.zeros(to.len / bins), Ok)?;
        let counts = kept.insert(counts);
        self.histogram
            .count_into(View::new(from.allocation, queue, from.offset, from.len), counts)?;
        copy_bins(
            counts,
            ViewMut::assume_exclusive(View::new(to.allocation, queue, to.offset, to.len)),
        )
    }

    fn description(&self) -> Description {
        self.histogram.describe()
    }
}
