//! The C interface of clspectra. The comments on its public items become `clspectra.h`.
//!
//! Every exported function checks its arguments inside [`status::guard`]. The planning functions
//! turn them into a [`recipe`], a [`plan`] builds that for each queue that it meets, and [`work`]
//! runs what was built.

#![allow(clippy::missing_safety_doc, reason = "the header's first comment speaks for all")]

mod arrays;
mod buffers;
mod constants;
mod plan;
mod recent;
mod recipe;
mod residence;
mod status;
mod work;

// The exported functions, in the order of the header.
mod one_call;

mod histograms;

mod planning;

mod running;

mod devices;

mod messages;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The library's version, as 10000 * major + 100 * minor + patch.
#[unsafe(no_mangle)]
pub extern "C" fn clspectra_version() -> i32 {
    let parts = env!("CARGO_PKG_VERSION").split(['.', '-']).take(3);
    parts.fold(0, |version, part| 100 * version + part.parse().unwrap_or(0))
}

/// No lock here guards a change of several steps, so a panic under one leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
