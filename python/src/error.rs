//! The library's errors as Python's ordinary exceptions.

use clspectra::ErrorKind;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyNotImplementedError, PyRuntimeError, PyValueError};

pyo3::create_exception!(
    clspectra,
    NoDriverError,
    PyRuntimeError,
    "OpenCL is not installed, or no driver has a device."
);

pub type Result<T> = std::result::Result<T, Error>;

/// An exception. Making one needs no GIL.
pub struct Error(PyErr);

impl Error {
    pub fn value(message: impl Into<String>) -> Self {
        Self(PyValueError::new_err(message.into()))
    }
}

impl From<clspectra::Error> for Error {
    fn from(error: clspectra::Error) -> Self {
        use ErrorKind::*;
        let message = error.to_string();
        Self(match error.kind() {
            NoDriver => NoDriverError::new_err(message),
            NoSuchDevice | InvalidArgument | WrongLength | WrongDevice => {
                PyValueError::new_err(message)
            }
            Unsupported => PyNotImplementedError::new_err(message),
            OutOfMemory => PyMemoryError::new_err(message),
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}
