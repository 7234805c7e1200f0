//! Taking in someone else's OpenCL objects, checked, and handing out ours.

use std::ffi::c_void;
use std::ops::{Range, RangeBounds};
use std::sync::{Arc, Mutex, Weak};

use super::cl::{self, DeviceId, ffi};
use super::context::{Context, ContextId};
use super::{
    Allocation, Buffer, Device, DeviceBuilder, DeviceInfo, Event, Lent, Queue, View, lock,
};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};

/// The imported memory of a context. Borrows keep a [`Buffer`] from being read while it is
/// written, which holds only if no other `Buffer` has the same memory.
#[derive(Default)]
pub(super) struct Imports(Mutex<Vec<Import>>);

struct Import {
    /// The outermost buffer's handle, or 0 for buffers that lie in host memory.
    space: usize,
    bytes: Range<usize>,
    is_writable: bool,
    allocation: Weak<Allocation>,
}

/// The [`Import::space`] of a buffer, and the byte at which it starts there.
type Place = (usize, usize);

impl Imports {
    fn add(&self, new: Import) -> Result<()> {
        let mut imports = lock(&self.0);
        imports.retain(|import| import.allocation.strong_count() > 0);
        let conflicts = |old: &Import| {
            old.space == new.space
                && (old.is_writable || new.is_writable)
                && old.bytes.start.max(new.bytes.start) < old.bytes.end.min(new.bytes.end)
        };
        if imports.iter().any(conflicts) {
            return Err(Error::invalid(
                "this memory overlaps another buffer in use, and one of the two can be written: \
                 keep them apart, or use just one of them for a call in place",
            ));
        }
        imports.push(new);
        Ok(())
    }
}

impl DeviceBuilder {
    /// The device of `queue`, in its context, with `queue` as the default.
    pub(crate) fn open_on(self, queue: cl::Queue) -> Result<Device> {
        check_in_order(&queue)?;
        let (context, id) = (queue.context()?, queue.device()?);
        // The queue may come from another loader, which knows of drivers that ours does not.
        let listed = DeviceInfo::list().unwrap_or_default();
        let unlisted = || DeviceInfo::query(id, listed.len());
        let info = listed.iter().find(|info| info.id == id).cloned().map_or_else(unlisted, Ok)?;
        let settings = self.settings(Context::share(&info, Some(context))?)?;
        Queue::new(Arc::new(settings), Some(queue)).map(Device::with_queue)
    }
}

impl Device {
    pub(crate) fn import_queue(&self, queue: cl::Queue) -> Result<Queue> {
        self.queue().check_context(ContextId(queue.info(ffi::CL_QUEUE_CONTEXT)?), "the queue")?;
        if queue.device()? != self.info().id {
            return Err(self.queue().wrong_device("the queue"));
        }
        check_in_order(&queue)?;
        Queue::new(self.queue().settings().clone(), Some(queue))
    }

    pub(crate) fn import_event(&self, event: cl::Event) -> Result<Event> {
        let context = ContextId(event.info(ffi::CL_EVENT_CONTEXT)?);
        self.queue().check_context(context, "the event")?;
        Ok(Event::foreign(event, context))
    }

    pub(crate) fn import_buffer<T: Element>(
        &self,
        memory: cl::Memory,
        range: impl RangeBounds<usize>,
        is_writable: bool,
    ) -> Result<Buffer<T>> {
        let (allocation, (space, origin)) = self.examine(memory, Some(is_writable))?;
        let bytes = allocation.bytes();
        let allocation = Arc::new(if is_writable { allocation } else { allocation.read_only() });
        let whole = View::<T>::new(&allocation, self.queue(), 0, bytes / size_of::<T>());
        let (offset, len) = whole.view(range).map(|part| (part.offset(), part.len()))?;
        let address = |element: usize| origin + element * size_of::<T>();
        self.settings().context.imports.add(Import {
            space,
            bytes: address(offset)..address(offset + len),
            is_writable,
            allocation: Arc::downgrade(&allocation),
        })?;
        Ok(Buffer::new(allocation, self.queue().clone(), offset, len))
    }

    /// All of `memory`, whatever it overlaps, for work on the default queue alone.
    pub(crate) fn adopt_buffer(
        &self,
        memory: cl::Memory,
        is_written: Option<bool>,
    ) -> Result<(Buffer<u8>, Place)> {
        let (allocation, place) = self.examine(memory, is_written)?;
        let (bytes, allocation) = (allocation.bytes(), Arc::new(allocation.unordered()));
        Ok((Buffer::new(allocation, self.queue().clone(), 0, bytes), place))
    }

    /// Checks that it is a buffer of this context. Its flags count only if `is_written` is known.
    fn examine(&self, memory: cl::Memory, is_written: Option<bool>) -> Result<(Allocation, Place)> {
        let context = ContextId(memory.info(ffi::CL_MEM_CONTEXT)?);
        self.queue().check_context(context, "the buffer")?;
        if memory.info::<u32>(ffi::CL_MEM_TYPE)? != ffi::CL_MEM_OBJECT_BUFFER {
            return Err(Error::invalid("only buffers can be imported, not images"));
        }
        let flags = memory.info::<u64>(ffi::CL_MEM_FLAGS)?;
        let (place, bytes) = (place_of(&memory, flags)?, memory.info(ffi::CL_MEM_SIZE)?);
        is_written.map_or(Ok(()), |is_written| check_flags(flags, place.1, is_written))?;
        Ok((Allocation::new(memory, bytes, context), place))
    }

    pub(crate) fn raw_context_and_device(&self) -> (*mut c_void, *mut c_void) {
        (self.settings().context.raw.raw(), self.info().id.raw())
    }
}

impl cl::Queue {
    fn context(&self) -> Result<cl::Context> {
        // SAFETY: a live queue keeps its context alive.
        unsafe { cl::Context::retain(self.info::<usize>(ffi::CL_QUEUE_CONTEXT)? as *mut c_void) }
    }

    fn device(&self) -> Result<DeviceId> {
        // SAFETY: and its device, as does the context that is kept beside the result.
        Ok(unsafe { DeviceId::from_raw(self.info::<usize>(ffi::CL_QUEUE_DEVICE)? as *mut c_void) })
    }
}

fn check_in_order(queue: &cl::Queue) -> Result<()> {
    let properties = queue.info::<u64>(ffi::CL_QUEUE_PROPERTIES)?;
    if properties & ffi::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Unsupported,
        "an out-of-order queue cannot run a plan: make an in-order queue in the same context, \
         and join the two with events",
    ))
}

fn check_flags(flags: u64, origin: usize, is_written: bool) -> Result<()> {
    let refusal = if flags & ffi::CL_MEM_WRITE_ONLY != 0 {
        "plans read back what they write: create the buffer with CL_MEM_READ_WRITE"
    } else if flags & ffi::CL_MEM_READ_ONLY != 0 && is_written {
        "a CL_MEM_READ_ONLY buffer can only be read: create it with CL_MEM_READ_WRITE"
    } else if flags & ffi::CL_MEM_USE_HOST_PTR != 0 && !origin.is_multiple_of(Lent::ALIGNMENT) {
        "the host memory behind a CL_MEM_USE_HOST_PTR buffer must be aligned to 16 bytes"
    } else {
        return Ok(());
    };
    Err(Error::invalid(refusal))
}

fn place_of(memory: &cl::Memory, flags: u64) -> Result<Place> {
    if flags & ffi::CL_MEM_USE_HOST_PTR != 0 {
        return Ok((0, memory.info(ffi::CL_MEM_HOST_PTR)?));
    }
    match memory.info(ffi::CL_MEM_ASSOCIATED_MEMOBJECT)? {
        0 => Ok((memory.raw() as usize, 0)),
        parent => Ok((parent, memory.info(ffi::CL_MEM_OFFSET)?)),
    }
}
