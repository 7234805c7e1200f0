//! Failures, and the boundary at which they become status codes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use clspectra::ErrorKind;
use clspectra::bindings::claim_drivers;

use crate::constants::*;
use crate::{lock, residence};

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) struct Failure {
    pub status: i32,
    pub message: String,
}

impl Failure {
    #[cold]
    pub fn new(status: i32, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(CLSPECTRA_INVALID_ARGUMENT, message)
    }

    pub fn wrong_length(message: String) -> Self {
        Self::new(CLSPECTRA_WRONG_LENGTH, message)
    }

    /// The library's refusal of the caller's OpenCL object, which is the parameter `name`.
    pub fn of_import(name: &str, error: clspectra::Error) -> Self {
        if error.kind() == ErrorKind::WrongDevice {
            return Self::invalid(format!("{name} belongs to another context than the queue"));
        }
        let Self { status, message } = error.into();
        Self::new(status, format!("{name}: {message}"))
    }
}

impl From<clspectra::Error> for Failure {
    fn from(error: clspectra::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidArgument | ErrorKind::WrongDevice => CLSPECTRA_INVALID_ARGUMENT,
            ErrorKind::WrongLength => CLSPECTRA_WRONG_LENGTH,
            ErrorKind::NoDriver | ErrorKind::NoSuchDevice => CLSPECTRA_NO_DEVICE,
            ErrorKind::Unsupported => CLSPECTRA_UNSUPPORTED,
            ErrorKind::OutOfMemory => CLSPECTRA_OUT_OF_MEMORY,
            ErrorKind::BuildFailed | ErrorKind::DeviceFailed => CLSPECTRA_DEVICE_FAILED,
            _ => CLSPECTRA_INTERNAL_ERROR,
        };
        Self::new(status, error.to_string())
    }
}

thread_local! {
    static LAST_ON_THREAD: RefCell<String> = const { RefCell::new(String::new()) };
}

static LAST_BY_STATUS: Mutex<BTreeMap<i32, String>> = Mutex::new(BTreeMap::new());

/// Runs the body of the exported `function`, and keeps the message of its failure.
pub(crate) fn guard(function: &str, body: impl FnOnce() -> Result<()>) -> i32 {
    let outcome = contain(|| claim_drivers().map_err(Failure::from).and_then(|()| body()));
    let Err(Failure { status, message }) = outcome else { return CLSPECTRA_SUCCESS };
    let message = format!("{function}: {message}");
    // A thread that is ending may have lost its variables already.
    let _ = LAST_ON_THREAD.try_with(|last| last.replace(message.clone()));
    lock(&LAST_BY_STATUS).insert(status, message);
    status
}

/// Turns a panic into a failure.
pub(crate) fn contain(body: impl FnOnce() -> Result<()>) -> Result<()> {
    residence::keep_loaded();
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown");
        let message = format!("a fault in clspectra, which is worth reporting: {text}");
        Err(Failure::new(CLSPECTRA_INTERNAL_ERROR, message))
    })
}

pub(crate) fn last_on_thread() -> String {
    LAST_ON_THREAD.try_with(|last| last.borrow().clone()).unwrap_or_default()
}

pub(crate) fn last_with(status: i32) -> Option<String> {
    lock(&LAST_BY_STATUS).get(&status).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard("f", || panic!("lost {}", line!())), CLSPECTRA_INTERNAL_ERROR);
        assert!(last_on_thread().contains("lost"));
        assert_eq!(guard("f", || Ok(())), CLSPECTRA_SUCCESS);
    }
}
