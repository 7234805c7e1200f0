//! clFFT's binary interface on clspectra. `include/clFFT.h` says what each function does.
//!
//! Every exported function runs inside [`status::guard`]. A [`plan`] is [`settings`] until it is
//! baked: then [`programs`] writes what they ask for, and a [`transform`] runs that on the caller's
//! [`queues`].

#![allow(clippy::missing_safety_doc, missing_docs, reason = "the header speaks for all")]
#![allow(non_snake_case, reason = "the names are clFFT's")]

mod opencl;
mod plan;
mod pointers;
mod programs;
mod queues;
mod settings;
mod status;
mod transform;

// The exported functions, in the order of the header.
mod lifetime;

mod accessors;

mod running;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards a change of several steps, so a panic under one leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
