//! Failures, and the boundary at which they become statuses.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clspectra::ErrorKind;

use crate::opencl::ffi;

// The other statuses are OpenCL's.
pub(crate) const BUGCHECK: i32 = 4096;
pub(crate) const NOTIMPLEMENTED: i32 = 4097;
pub(crate) const TRANSPOSED_NOTIMPLEMENTED: i32 = 4098;
pub(crate) const INVALID_PLAN: i32 = 4102;
pub(crate) const DEVICE_NO_DOUBLE: i32 = 4103;
pub(crate) const DEVICE_MISMATCH: i32 = 4104;

/// clFFT's interface has no place for a message, so with this variable set it is printed.
const EXPLAIN: &str = "CLSPECTRA_CLFFT_EXPLAIN";

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) struct Failure {
    status: i32,
    cause: String,
}

impl Failure {
    #[cold]
    pub fn new(status: i32, cause: impl ToString) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub fn invalid(cause: impl ToString) -> Self {
        Self::new(ffi::CL_INVALID_ARG_VALUE, cause)
    }
}

impl From<clspectra::Error> for Failure {
    fn from(error: clspectra::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidArgument => INVALID_PLAN,
            ErrorKind::WrongDevice => ffi::CL_INVALID_CONTEXT,
            ErrorKind::NoDriver | ErrorKind::NoSuchDevice => ffi::CL_DEVICE_NOT_FOUND,
            ErrorKind::Unsupported => NOTIMPLEMENTED,
            ErrorKind::OutOfMemory => ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE,
            ErrorKind::BuildFailed => ffi::CL_BUILD_PROGRAM_FAILURE,
            ErrorKind::DeviceFailed => ffi::CL_OUT_OF_RESOURCES,
            _ => BUGCHECK,
        };
        Self::new(status, error)
    }
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> i32 {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        Err(Failure::new(BUGCHECK, "a fault in clspectra, which is worth reporting"))
    });
    let Err(Failure { status, cause }) = outcome else { return ffi::CL_SUCCESS };
    if std::env::var_os(EXPLAIN).is_some() {
        let _ = writeln!(std::io::stderr(), "clspectra's clFFT gives status {status}: {cause}");
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("lost")), BUGCHECK);
    }
}
