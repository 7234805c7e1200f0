//! Options of calls on host slices.

use std::fmt;
use std::ops::ControlFlow;

use crate::error::{Error, ErrorKind, Result};
use crate::runtime::interrupt;

/// A memory limit and a progress callback, for the calls whose names end in `_host_with`.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let options = clspectra::HostOptions::new().memory_limit(64 << 20).progress(|done, total| {
///     println!("{done} of {total}");
///     ControlFlow::Continue(())
/// });
/// ```
#[derive(Default)]
#[must_use]
pub struct HostOptions<'a> {
    pub(super) memory_limit: Option<usize>,
    progress: Option<Box<Progress<'a>>>,
}

type Progress<'a> = dyn FnMut(usize, usize) -> Result<()> + 'a;

impl<'a> HostOptions<'a> {
    /// No limit and no callback.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps at most `bytes` of input and output on the device at a time. A plan's tables and
    /// scratch come on top. The call fails if one item needs more.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Calls `callback(done, total)` on the calling thread, with counts of items: at the start,
    /// as chunks are finished, and at the end.
    ///
    /// If it returns `Break`, the call fails with [`ErrorKind::Cancelled`]. The first `done` items
    /// of the output are then complete, and later ones may have been written.
    pub fn progress(self, mut callback: impl FnMut(usize, usize) -> ControlFlow<()> + 'a) -> Self {
        self.try_progress(move |done, total| {
            if callback(done, total).is_break() {
                let message = format!("cancelled after {done} of {total} items");
                return Err(Error::new(ErrorKind::Cancelled, message));
            }
            Ok(())
        })
    }

    /// As [`progress`](Self::progress), which it replaces, for a callback that stops the call by
    /// failing. The call returns that error, which can be [your own](Error::custom).
    pub fn try_progress(self, callback: impl FnMut(usize, usize) -> Result<()> + 'a) -> Self {
        Self { progress: Some(Box::new(callback)), ..self }
    }

    pub(crate) fn has_callback(&self) -> bool {
        self.progress.is_some()
    }

    pub(super) fn report(&mut self, done: usize, total: usize) -> Result<()> {
        interrupt::check()?;
        self.progress.as_mut().map_or(Ok(()), |callback| callback(done, total))
    }
}

impl fmt::Debug for HostOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostOptions")
            .field("memory_limit", &self.memory_limit)
            .field("progress", &self.progress.is_some())
            .finish()
    }
}
