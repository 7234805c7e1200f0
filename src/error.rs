//! The crate's one error type.

use std::fmt::Display;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: a [kind](Error::kind) to match on, and a message with the cause and remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No OpenCL driver is installed, or none has a device.
    NoDriver,
    /// No device has the index or name asked for.
    NoSuchDevice,
    /// The device cannot do this, such as `f64` without double precision.
    Unsupported,
    /// An argument makes no sense.
    InvalidArgument,
    /// A buffer or slice has the wrong number of elements.
    WrongLength,
    /// A buffer, queue or event belongs to another device.
    WrongDevice,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// A kernel did not compile. The message holds the compiler's log.
    BuildFailed,
    /// The driver refused a command, or the device failed while running one.
    DeviceFailed,
    /// A progress callback stopped the work.
    Cancelled,
}

impl Error {
    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// Reads "`what` has `actual` elements, expected `expected`".
    pub(crate) fn wrong_length(what: &str, expected: impl Display, actual: usize) -> Self {
        let message = format!("{what} has {actual} elements, expected {expected}");
        Self::new(ErrorKind::WrongLength, message)
    }
}
