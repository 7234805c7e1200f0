//! Compiled kernels, their arguments, and launches.

use std::ffi::CString;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytemuck::bytes_of;

use super::allocation::{Access, Allocation};
use super::cl::{self, ffi};
use super::context::ContextId;
use super::device::{Device, Settings};
use super::stacks::with_deep_stack;
use super::{Queue, interrupt, lock};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::hardware::MOST_LAUNCH_ITEMS;
use crate::room::check_host_room;

/// No fast-math flags: they cost up to three digits.
const STANDARD: &str = "-cl-std=CL1.2";

/// PoCL 5 fails a build without naming an error if another process builds the same source meanwhile.
const MOST_ATTEMPTS: usize = 3;

/// The host memory that a compiler should find free when it starts, and for each kernel after that.
/// PoCL's takes 130 MB to start. Compilers end the process when they run out.
const ROOM_TO_START: usize = 160 << 20;
const ROOM_FOR_KERNEL: usize = 32 << 20;

/// A kernel that any thread can launch on any queue of its device.
pub(crate) struct Kernel {
    /// Arguments are state of the kernel, so setting them and enqueueing share one lock. Beside it
    /// are those that were set last, which need not be set again.
    raw: Mutex<(cl::Kernel, Vec<Option<u64>>)>,
    context: ContextId,
    name: String,
    max_group_size: usize,
    local_memory: usize,
    private_memory: usize,
    /// Some drivers finish compiling at the first launch.
    was_launched: AtomicBool,
}

/// All that a kernel is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    source: String,
    name: String,
    /// Build options beside the standard.
    options: Option<String>,
}

impl Recipe {
    fn build(&self, program: &cl::Program, device: cl::DeviceId, more: Option<&str>) -> Result<()> {
        let options =
            Vec::from_iter([Some(STANDARD), self.options.as_deref(), more].into_iter().flatten());
        program.build(device, &CString::new(options.join(" ")).unwrap_or_default())
    }

    fn binary_key(&self) -> [&str; 4] {
        ["program", STANDARD, self.options.as_deref().unwrap_or_default(), &self.source]
    }
}

/// How a kernel was obtained.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Build {
    pub time: Duration,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Compiled,
    DiskCache,
    Memory,
}

/// An argument of a kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arg<'a> {
    /// A buffer that the kernel only reads.
    Read(&'a Allocation),
    /// A buffer that the kernel writes, and may read.
    Write(&'a Allocation),
    U32(u32),
    U64(u64),
    F32(f32),
    /// A vector or structure, by value.
    Bytes(&'a [u8]),
    /// So many bytes of local memory.
    Local(usize),
}

impl Arg<'_> {
    /// What tells it from other values of the same parameter, if anything short does.
    fn bits(&self) -> Option<u64> {
        match *self {
            Self::U32(value) => Some(value.into()),
            Self::U64(value) => Some(value),
            Self::F32(value) => Some(value.to_bits().into()),
            Self::Read(allocation) | Self::Write(allocation) => Some(allocation.serial),
            Self::Bytes(_) | Self::Local(_) => None,
        }
    }
}

impl Kernel {
    /// The largest group that the driver promises to run.
    pub fn max_group_size(&self) -> usize {
        self.max_group_size
    }

    /// Bytes of local memory that a group uses.
    pub fn local_memory(&self) -> usize {
        self.local_memory
    }

    /// Bytes that a work-item keeps outside its registers, or 0 if the driver does not say.
    pub fn private_memory(&self) -> usize {
        self.private_memory
    }

    fn new(settings: &Settings, program: &cl::Program, name: &str) -> Result<Self> {
        let (raw, device) = (program.kernel(name)?, settings.context.info.id);
        Ok(Self {
            context: settings.context.id(),
            name: name.to_owned(),
            max_group_size: raw.group_info(device, ffi::CL_KERNEL_WORK_GROUP_SIZE)?,
            local_memory: raw.group_info::<u64>(device, ffi::CL_KERNEL_LOCAL_MEM_SIZE)? as usize,
            private_memory: (raw.group_info::<u64>(device, ffi::CL_KERNEL_PRIVATE_MEM_SIZE))
                .map_or(0, |bytes| bytes as usize),
            raw: Mutex::new((raw, Vec::new())),
            was_launched: AtomicBool::new(false),
        })
    }

    fn obtain(settings: &Settings, recipe: &Recipe) -> Result<(Arc<Self>, Origin)> {
        let mut origin = Origin::Memory;
        let kernel = settings.context.kernels.get_or_make(recipe.clone(), || {
            origin = Origin::DiskCache;
            check_room_to_compile(ROOM_FOR_KERNEL)?;
            if let Some(kernel) = with_deep_stack(|| Self::load(settings, recipe)) {
                return Ok((kernel, 0));
            }
            origin = Origin::Compiled;
            let has_compiled = &settings.context.has_compiled;
            if !has_compiled.load(Relaxed) {
                check_room_to_compile(ROOM_TO_START)?;
            }
            let kernel = with_deep_stack(|| Self::compile(settings, recipe))?;
            has_compiled.store(true, Relaxed);
            Ok((kernel, 0))
        })?;
        Ok((kernel, origin))
    }

    fn load(settings: &Settings, recipe: &Recipe) -> Option<Self> {
        let (binary, name) = (settings.disk.load(&recipe.binary_key())?, &recipe.name);
        let (context, device) = (&settings.context.raw, settings.context.info.id);
        let attempt = || {
            // SAFETY: the checksum covers the binary, its source, the device and the driver.
            let program = unsafe { cl::Program::from_binary(context, device, &binary) }?;
            recipe.build(&program, device, None)?;
            Self::new(settings, &program, name)
        };
        attempt().inspect_err(|error| log::debug!("cached binary of {name} refused: {error}")).ok()
    }

    fn compile(settings: &Settings, recipe: &Recipe) -> Result<Self> {
        let (info, Recipe { source, name, .. }) = (&settings.context.info, recipe);
        let verbose =
            info.limits.verbose_build_option().filter(|_| log::log_enabled!(log::Level::Debug));
        let mut attempts = 1..MOST_ATTEMPTS;
        let (program, built, log) = loop {
            let program = cl::Program::from_source(&settings.context.raw, source)?;
            let built = recipe.build(&program, info.id, verbose);
            let log = program.build_log(info.id);
            if built.is_ok() || log.contains("error") || attempts.next().is_none() {
                break (program, built, log);
            }
        };
        let kernel = built.and_then(|()| Self::new(settings, &program, name)).map_err(|error| {
            if error.kind() == ErrorKind::OutOfMemory {
                return error;
            }
            let cause = if log.is_empty() { &error.to_string() } else { &log };
            let message = format!("kernel {name} did not build on {}:\n{cause}", info.name());
            Error::new(ErrorKind::BuildFailed, message)
        })?;
        if !log.is_empty() {
            log::debug!("build log of {name}:\n{log}");
        }
        // Some drivers finish the binary only once a kernel exists.
        if settings.disk.is_on() && check_host_room::<u8>(info.limits.room_for_binary()).is_ok() {
            match program.binary(info.id) {
                Ok(binary) if !binary.is_empty() => {
                    settings.disk.store(&recipe.binary_key(), &binary)
                }
                _ => log::debug!("the driver gave no binary of {name}"),
            }
        }
        Ok(kernel)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name)
    }
}

fn check_room_to_compile(bytes: usize) -> Result<()> {
    check_host_room::<u8>(bytes).map_err(|_| {
        let message = format!(
            "the host has too little memory for the driver's compiler, which needs about {} MiB: \
             free some, or work on less at a time",
            bytes >> 20
        );
        Error::new(ErrorKind::OutOfMemory, message)
    })
}

impl Device {
    /// The kernel `name` of `source`: from memory, from disk, or compiled. Threads compile
    /// different sources at the same time.
    pub(crate) fn kernel(&self, source: &str, name: &str) -> Result<(Arc<Kernel>, Build)> {
        self.kernel_with(source, name, None)
    }

    /// The same with further build `options`.
    pub(crate) fn kernel_with(
        &self,
        source: &str,
        name: &str,
        options: Option<String>,
    ) -> Result<(Arc<Kernel>, Build)> {
        let (recipe, start) =
            (Recipe { source: source.into(), name: name.into(), options }, Instant::now());
        let (kernel, origin) = match self.settings().context.kernels.get(&recipe) {
            Some(kernel) => (kernel, Origin::Memory),
            None => {
                let settings = self.queue().settings().clone();
                interrupt::leaving_behind(move || Kernel::obtain(&settings, &recipe))?
            }
        };
        let build = Build { time: start.elapsed(), origin };
        log::debug!("kernel {name}: {origin:?} in {:?}", build.time);
        Ok((kernel, build))
    }
}

impl Queue {
    /// Up to `wanted` work-items for a kernel that runs in groups of any size.
    pub(crate) fn group_size_for(&self, kernel: &Kernel, wanted: usize) -> usize {
        kernel.max_group_size.min(self.limits().max_group_size).clamp(1, wanted)
    }

    /// Enqueues a work-item for each of `ids`, in as many launches as the device needs if each
    /// work-item handles `item_bytes`. After `args`, the kernel takes the first id of its launch
    /// and the end.
    ///
    /// # Safety
    /// As for [`Self::launch`], for any of these ids.
    pub(crate) unsafe fn launch_over(
        &self,
        kernel: &Kernel,
        ids: Range<usize>,
        (wanted_group_size, item_bytes): (usize, usize),
        args: &[Arg<'_>],
    ) -> Result<()> {
        let group_size = self.group_size_for(kernel, wanted_group_size);
        let at_once = self.limits().launch_elements(item_bytes).min(MOST_LAUNCH_ITEMS / 2 + 1);
        for first in ids.clone().step_by(at_once) {
            let count = at_once.min(ids.end - first);
            let args = [args, &[first, first + count].map(|id| Arg::U64(id as u64))].concat();
            // SAFETY: the caller's promise.
            unsafe { self.launch(kernel, count.div_ceil(group_size), group_size, &args) }?;
        }
        Ok(())
    }

    /// Enqueues `groups` groups of `group_size` work-items, after the work on other queues that
    /// the buffers among `args` must wait for.
    ///
    /// # Safety
    /// `args` match the kernel's parameters, and with them it stays inside its buffers and writes
    /// only those passed as [`Arg::Write`].
    pub(crate) unsafe fn launch(
        &self,
        kernel: &Kernel,
        groups: usize,
        group_size: usize,
        args: &[Arg<'_>],
    ) -> Result<()> {
        self.check_context(kernel.context, "the plan")?;
        let items = groups
            .checked_mul(group_size)
            .filter(|&items| items as u64 <= MOST_LAUNCH_ITEMS as u64);
        let items = items.ok_or_else(|| Error::invalid("too many work-items for one launch"))?;
        if items == 0 {
            return Ok(());
        }
        if !kernel.was_launched.load(Relaxed) {
            // One such compile at a time is all that an interrupted call must then wait for. In
            // someone else's context, earlier work may be waiting for an event of theirs.
            if interrupt::may_wait() && !self.settings().context.is_foreign {
                self.finish().and_then(|()| interrupt::check())?;
            }
            check_room_to_compile(ROOM_FOR_KERNEL)?;
            kernel.was_launched.store(true, Relaxed);
        }
        let buffers = args.iter().filter_map(|arg| match *arg {
            Arg::Read(allocation) => Some((allocation, Access::Read)),
            Arg::Write(allocation) => Some((allocation, Access::Write)),
            _ => None,
        });
        self.enqueue(buffers, |queue| {
            let (raw, set) = &mut *lock(&kernel.raw);
            set.resize(args.len(), None);
            for ((index, arg), last) in (0..).zip(args).zip(set) {
                if last.is_some() && *last == arg.bits() {
                    continue;
                }
                let handle;
                let value = match arg {
                    Arg::Read(allocation) | Arg::Write(allocation) => {
                        handle = allocation.memory().raw() as usize;
                        bytes_of(&handle)
                    }
                    Arg::U32(value) => bytes_of(value),
                    Arg::U64(value) => bytes_of(value),
                    Arg::F32(value) => bytes_of(value),
                    Arg::Bytes(bytes) => bytes,
                    Arg::Local(bytes) => {
                        raw.set_local_arg(index, *bytes)?;
                        continue;
                    }
                };
                // SAFETY: the arguments match the parameters, and the allocations are live.
                unsafe { raw.set_arg(index, value) }?;
                *last = arg.bits();
            }
            // SAFETY: the caller's promise.
            unsafe { queue.launch(raw, items, group_size) }
        })
    }
}
