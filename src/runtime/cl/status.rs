//! OpenCL's status codes as errors.

use num_traits::FromPrimitive;
use ocl::core::Status;

use super::ffi;
use crate::error::{Error, ErrorKind, Result};

/// Turns the `status` that `call` gave into a result.
#[inline]
pub(super) fn check(call: &str, status: i32) -> Result<()> {
    if status == ffi::CL_SUCCESS { Ok(()) } else { Err(failure(call, status)) }
}

#[cold]
fn failure(call: &str, status: i32) -> Error {
    let (kind, meaning) = match status {
        ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE | ffi::CL_INVALID_BUFFER_SIZE => (
            ErrorKind::OutOfMemory,
            "the device is out of memory: drop buffers or plans, or work on less data at a time",
        ),
        ffi::CL_OUT_OF_HOST_MEMORY => (
            ErrorKind::OutOfMemory,
            "the driver is out of host memory: free some, or work on less data at a time",
        ),
        ffi::CL_DEVICE_NOT_AVAILABLE => (
            ErrorKind::DeviceFailed,
            "the device is not available: see whether another program holds it",
        ),
        _ => (
            ErrorKind::DeviceFailed,
            "the device failed or refused a command: if this lasts, drop all that uses the \
             device and open it again, or choose another",
        ),
    };
    let name = Status::from_i32(status).map_or(format!("status {status}"), |s| format!("{s:?}"));
    Error::new(kind, format!("{meaning} ({call} gave {name})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_and_unknown_codes_become_errors() {
        let full = failure("clCreateBuffer", ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE);
        assert_eq!(full.kind(), ErrorKind::OutOfMemory);
        assert!(full.to_string().contains("CL_MEM_OBJECT_ALLOCATION_FAILURE"));

        let unknown = failure("clFinish", -12345);
        assert_eq!(unknown.kind(), ErrorKind::DeviceFailed);
        assert!(unknown.to_string().contains("clFinish gave status -12345"));
    }
}
