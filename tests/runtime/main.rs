//! Devices, buffers and queues through the public API.

mod awaiting;
mod buffers;
mod callbacks;
mod devices;
mod host;
#[cfg(feature = "interop")]
mod interop;
mod multi_device;
#[cfg(feature = "ndarray")]
mod ndarrays;
mod queues;

use std::fmt::Debug;

use clspectra::{ErrorKind, Result};

/// Checks the kind of an error, and that its message holds each of `words`.
#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
}
