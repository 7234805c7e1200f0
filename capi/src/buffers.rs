//! The caller's buffers.

use std::ffi::c_void;
use std::ops::Range;

use clspectra::Device;
use clspectra::bindings::{Adopted, ffi};
use clspectra::interop::Access;

use crate::arrays::{Need, length, not_null};
use crate::constants::CLSPECTRA_DEVICE_FAILED;
use crate::status::{Failure, Result};

/// The part of a caller's `cl_mem` that a call uses.
pub(crate) struct DeviceArray {
    pub adopted: Adopted,
    /// In its buffer.
    pub bytes: Range<usize>,
}

impl DeviceArray {
    /// # Safety
    /// `raw` is null, or a live memory object.
    pub unsafe fn new(
        device: &Device,
        (name, access): (&str, Access),
        (raw, offset, len): (*mut c_void, u64, u64),
        need: Need,
    ) -> Result<Self> {
        not_null(name, raw)?;
        let element = need.element_bytes;
        let start = length(format_args!("{name}_offset"), offset, element)? * element;
        let end = start + need.check(name, len)?;
        let access = (need.bytes() > 0).then_some(access);
        // SAFETY: the caller's promise, and `clspectra_enqueue` looks for overlaps.
        let mut adopted = unsafe { Adopted::new(device, raw, access) }
            .map_err(|error| Failure::of_import(name, error))?;
        if end > adopted.buffer.len() {
            return Err(Failure::wrong_length(format!(
                "{name}_offset is {offset} and {name}_len is {len}, but the buffer has {} elements \
                 of {element} bytes each (offsets and lengths count elements, not bytes)",
                adopted.buffer.len() / element
            )));
        }
        let (bytes, origin) = (start..start + need.bytes(), adopted.bytes.start);
        adopted.bytes = origin + bytes.start..origin + bytes.end;
        Ok(Self { adopted, bytes })
    }
}

pub(crate) fn check_status(function: &str, status: i32) -> Result<()> {
    if status == ffi::CL_SUCCESS {
        return Ok(());
    }
    let message = format!("{function} failed with the OpenCL status {status}");
    Err(Failure::new(CLSPECTRA_DEVICE_FAILED, message))
}
