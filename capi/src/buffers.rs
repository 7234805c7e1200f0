//! The caller's buffers.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;

use clspectra::bindings::ffi;
use clspectra::interop::{self, Access};
use clspectra::{Buffer, Device};

use crate::arrays::{Need, length, not_null};
use crate::constants::CLSPECTRA_DEVICE_FAILED;
use crate::status::{Failure, Result};

/// The part of a caller's `cl_mem` that a call uses.
#[derive(Clone)]
pub(crate) struct DeviceArray<'a> {
    device: &'a Device,
    name: &'a str,
    raw: *mut c_void,
    pub bytes: Range<usize>,
}

impl<'a> DeviceArray<'a> {
    /// # Safety
    /// `raw` is null, or a memory object of the caller's that outlives the result.
    pub unsafe fn new(
        device: &'a Device,
        name: &'a str,
        (raw, offset, len): (*mut c_void, u64, u64),
        need: Need,
    ) -> Result<Self> {
        not_null(name, raw)?;
        let element = need.element_bytes;
        let start = length(format_args!("{name}_offset"), offset, element)? * element;
        let end = start + need.check(name, len)?;
        let mut size = 0_usize;
        // SAFETY: the caller's promise, and the driver writes one `size_t`.
        check_status("clGetMemObjectInfo", unsafe {
            let value = (&raw mut size).cast();
            ffi::clGetMemObjectInfo(raw, ffi::CL_MEM_SIZE, size_of::<usize>(), value, null_mut())
        })?;
        if end > size {
            return Err(Failure::wrong_length(format!(
                "{name}_offset is {offset} and {name}_len is {len}, but the buffer has {} elements \
                 of {element} bytes each (offsets and lengths count elements, not bytes)",
                size / element
            )));
        }
        Ok(Self { device, name, raw, bytes: start..start + need.bytes() })
    }

    /// From the start that the two share to the further of their ends.
    pub fn joined(&self, other: &Self) -> Self {
        Self { bytes: self.bytes.start..self.bytes.end.max(other.bytes.end), ..self.clone() }
    }

    pub fn import(&self, access: Access) -> Result<Buffer<u8>> {
        // SAFETY: the promise made to `new`.
        unsafe { interop::import_raw_buffer(self.device, self.raw, self.bytes.clone(), access) }
            .map_err(|error| Failure::of_import(self.name, error))
    }
}

pub(crate) fn check_status(function: &str, status: i32) -> Result<()> {
    if status == ffi::CL_SUCCESS {
        return Ok(());
    }
    let message = format!("{function} failed with the OpenCL status {status}");
    Err(Failure::new(CLSPECTRA_DEVICE_FAILED, message))
}
