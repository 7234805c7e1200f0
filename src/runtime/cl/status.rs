//! OpenCL's status codes as errors.

use super::ffi;
use crate::error::{Error, ErrorKind, Result};

macro_rules! named {
    ($($status:ident)*) => { &[$((ffi::$status, stringify!($status))),*] };
}

/// The statuses that our calls can give. `ocl` names them too, but `dynamic-loading` must not use it.
const NAMES: &[(i32, &str)] = named! {
    CL_DEVICE_NOT_FOUND CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE
    CL_MEM_OBJECT_ALLOCATION_FAILURE CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY CL_MEM_COPY_OVERLAP
    CL_BUILD_PROGRAM_FAILURE CL_MAP_FAILURE CL_MISALIGNED_SUB_BUFFER_OFFSET
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST CL_INVALID_VALUE CL_INVALID_DEVICE_TYPE
    CL_INVALID_PLATFORM CL_INVALID_DEVICE CL_INVALID_CONTEXT CL_INVALID_QUEUE_PROPERTIES
    CL_INVALID_COMMAND_QUEUE CL_INVALID_HOST_PTR CL_INVALID_MEM_OBJECT CL_INVALID_BINARY
    CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_KERNEL_NAME
    CL_INVALID_KERNEL_DEFINITION CL_INVALID_KERNEL CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE
    CL_INVALID_ARG_SIZE CL_INVALID_KERNEL_ARGS CL_INVALID_WORK_DIMENSION CL_INVALID_WORK_GROUP_SIZE
    CL_INVALID_WORK_ITEM_SIZE CL_INVALID_GLOBAL_OFFSET CL_INVALID_EVENT_WAIT_LIST CL_INVALID_EVENT
    CL_INVALID_OPERATION CL_INVALID_BUFFER_SIZE CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_PROPERTY
    CL_PLATFORM_NOT_FOUND_KHR
};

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
    let named = NAMES.iter().find(|(code, _)| *code == status);
    let name = named.map_or(format!("status {status}"), |(_, name)| name.to_string());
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
