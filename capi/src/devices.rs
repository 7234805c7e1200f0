//! The process's current device, and the plans cached on it.

use std::ffi::c_char;
use std::sync::{Arc, Mutex};

use clspectra::Device;
use clspectra::bindings::SharedQueue;

use crate::arrays::{Slot, copy_text};
use crate::constants::{CLSPECTRA_DEFAULT_DEVICE, CLSPECTRA_NO_DEVICE};
use crate::lock;
use crate::recent::Recent;
use crate::running::ClQueue;
use crate::status::{Failure, Result, guard};
use crate::work::Work;

const MOST_CACHED_PLANS: usize = 16;

/// The arguments that a one-call function's plan depends on.
#[derive(PartialEq)]
pub(crate) enum Key {
    Spectrum { code: i32, len: usize },
    Convolution { element: i32, mode: i32, len: usize, filter: Vec<u8> },
    Histogram { element: i32, len: usize, bins: i32, range: [f64; 2] },
    Brightness { element: i32, order: i32, len: usize, bins: i32 },
}

pub(crate) struct Current {
    pub shared: Arc<SharedQueue>,
    /// Those of the one-call functions.
    pub plans: Recent<Key, Arc<Work>>,
}

static CURRENT: Mutex<Option<Arc<Current>>> = Mutex::new(None);

impl Current {
    pub fn get() -> Result<Arc<Self>> {
        let mut current = lock(&CURRENT);
        let open = || Device::best().map(|device| Self::new(SharedQueue::new(device)));
        let opened = current.take().map_or_else(open, Ok)?;
        Ok(current.insert(opened).clone())
    }

    fn new(shared: Arc<SharedQueue>) -> Arc<Self> {
        Arc::new(Self { shared, plans: Recent::new(MOST_CACHED_PLANS) })
    }

    fn set(shared: Option<Arc<SharedQueue>>) {
        let _dropped_after_unlocking =
            std::mem::replace(&mut *lock(&CURRENT), shared.map(Self::new));
    }
}

/// Gives the number of devices of all OpenCL drivers. Having none is a failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_device_count(count: *mut i32) -> i32 {
    guard("clspectra_device_count", || {
        // SAFETY: the header's rules.
        unsafe { Slot::new("count", count) }?.set(Device::list()?.len() as i32);
        Ok(())
    })
}

/// Copies a line that describes a device: its name, kind, memory and driver. The text is UTF-8,
/// is cut to fit, and ends with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_device_name(
    index: i32,
    buffer: *mut c_char,
    buffer_len: u64,
) -> i32 {
    guard("clspectra_device_name", || {
        // SAFETY: the header's rules.
        unsafe { copy_text(&listed(index)?.to_string(), buffer, buffer_len) }
    })
}

/// Gives the index of the current device. A sub-device, set by its queue, has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_get_device(index: *mut i32) -> i32 {
    guard("clspectra_get_device", || {
        // SAFETY: the header's rules.
        let index = unsafe { Slot::new("index", index) }?;
        let current = Current::get()?.shared.device.info().index();
        if current >= Device::list()?.len() {
            let message = "the current device has no index: it is a sub-device, set by its queue";
            return Err(Failure::new(CLSPECTRA_NO_DEVICE, message));
        }
        index.set(current as i32);
        Ok(())
    })
}

/// Makes a device the current one, for all threads: that of the one-call functions and of new
/// plans. `index` counts from 0, or is CLSPECTRA_DEFAULT_DEVICE. Existing plans keep their device.
#[unsafe(no_mangle)]
pub extern "C" fn clspectra_set_device(index: i32) -> i32 {
    guard("clspectra_set_device", || {
        let device = match index {
            CLSPECTRA_DEFAULT_DEVICE => Device::best(),
            _ => Device::by_index(listed(index)?.index()),
        }?;
        Current::set(Some(SharedQueue::new(device)));
        Ok(())
    })
}

/// As clspectra_set_device, for the device and context of an in-order queue, which is retained and
/// takes the work on host arrays. The library then opens no context of its own, and plans are
/// compiled for this one when they are made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_set_device_from_queue(queue: *mut ClQueue) -> i32 {
    guard("clspectra_set_device_from_queue", || {
        // SAFETY: the header's rules.
        Current::set(Some(unsafe { SharedQueue::of_caller(queue.cast()) }?));
        Ok(())
    })
}

/// Lets go of the current device and of the one-call functions' plans, which frees all that no
/// live plan uses. The next call opens the default device. Calling this is never required.
#[unsafe(no_mangle)]
pub extern "C" fn clspectra_release_device() -> i32 {
    guard("clspectra_release_device", || {
        Current::set(None);
        Ok(())
    })
}

fn listed(index: i32) -> Result<clspectra::DeviceInfo> {
    let devices = Device::list()?;
    usize::try_from(index).ok().and_then(|index| devices.get(index)).cloned().ok_or_else(|| {
        let last = devices.len() - 1;
        let message = format!("no device has the index {index}: they count from 0 to {last}");
        Failure::new(CLSPECTRA_NO_DEVICE, message)
    })
}
