//! The crate's one error type.

use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: a [kind](Error::kind) to match on, and a message with the cause and remedy.
#[derive(Clone)]
pub struct Error {
    details: Box<Details>,
}

/// Boxed, so that the many results on the way to a launch travel in registers.
#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    custom: Option<Arc<Custom>>,
}

/// A caller's own error. It is only read, so a panic cannot leave it half changed.
type Custom = AssertUnwindSafe<Box<dyn StdError + Send + Sync>>;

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
    /// A callback stopped the work, or failed with [an error of its own](Error::custom).
    Cancelled,
}

impl Error {
    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.details.kind
    }

    /// Wraps your own error, so that a callback can return it. The call then fails with it, and
    /// [`downcast`](Self::downcast) gives it back. Its kind is [`ErrorKind::Cancelled`], and its
    /// message and source are those of `error`.
    ///
    /// ```
    /// use std::num::ParseIntError;
    ///
    /// let error = "x".parse::<u8>().map_err(clspectra::Error::custom).unwrap_err();
    /// assert!(error.downcast::<ParseIntError>().is_ok());
    /// ```
    pub fn custom(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let error = error.into();
        let (message, custom) = (error.to_string(), Some(AssertUnwindSafe(error).into()));
        Self { details: Box::new(Details { kind: ErrorKind::Cancelled, message, custom }) }
    }

    /// The error that was given to [`custom`](Self::custom), if it is an `E`.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.details.custom.as_ref()?.downcast_ref()
    }

    /// Takes out the error that was given to [`custom`](Self::custom). Gives `self` back if that is
    /// no `E`, or if a clone of `self` still shares it.
    pub fn downcast<E: StdError + 'static>(mut self) -> Result<E, Self> {
        let Some(shared) = self.details.custom.take() else { return Err(self) };
        let kept = match Arc::try_unwrap(shared).map(|only| only.0.downcast()) {
            Ok(Ok(error)) => return Ok(*error),
            Ok(Err(other)) => AssertUnwindSafe(other).into(),
            Err(shared) => shared,
        };
        self.details.custom = Some(kept);
        Err(self)
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { details: Box::new(Details { kind, message: message.into(), custom: None }) }
    }

    /// The same error, with a message that starts by saying where it happened.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.details.message = format!("{place}: {self}");
        self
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

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, message, custom } = &*self.details;
        let mut fields = f.debug_struct("Error");
        fields.field("kind", kind).field("message", message).field("custom", custom).finish()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.details.message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.details.custom.as_ref()?.source()
    }
}
