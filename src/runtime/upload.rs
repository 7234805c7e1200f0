//! Uploads that do not block.

use std::fmt;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::Arc;

use bytemuck::cast_slice;

use super::{Event, Queue, ViewMut};
use crate::element::Element;
use crate::error::{Error, Result};

/// A copy to the device that is under way, from [`Queue::start_upload`].
///
/// It owns the data, and gives it back when it is waited for or awaited. Dropping it waits for the
/// copy. Leaking it leaks the data, which the device can thus go on reading.
#[must_use = "dropping an upload waits for it"]
pub struct Upload<D> {
    copying: Copying,
    /// Never shared. Unlike a `Box`, an `Arc` can move while its contents are borrowed.
    data: Arc<D>,
}

/// Waits when it is dropped, which is before the data is.
struct Copying(Event);

impl Queue {
    /// Starts to copy `data` to a buffer or view of the same length, and returns at once. Later
    /// work on that buffer, on any queue, waits for the copy.
    ///
    /// `data` is a `Vec`, a [`PinnedBuffer`](crate::PinnedBuffer), an `Arc<[T]>` or another owner of
    /// a slice. It is dropped if the upload fails.
    ///
    /// ```
    /// let device = clspectra::Device::best()?;
    /// let mut buffer = device.zeros::<u8>(3)?;
    /// let upload = device.queue().start_upload(vec![1, 2, 3], &mut buffer)?;
    /// assert_eq!(buffer.to_vec()?, upload.wait()?);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn start_upload<'a, T: Element, D: Deref<Target = [T]> + 'static>(
        &self,
        data: D,
        target: impl Into<ViewMut<'a, T>>,
    ) -> Result<Upload<D>> {
        let (data, mut target) = (Arc::new(data), target.into().on(self));
        let elements: &[T] = &data;
        if elements.len() != target.len() {
            return Err(Error::wrong_length("the data", target.len(), elements.len()));
        }
        // SAFETY: the lengths agree. The slice is borrowed from a value that borrows nothing, and
        // which is not moved, used or dropped before the event has been waited for.
        let event = unsafe { target.start_write(cast_slice(elements)) }?;
        Ok(Upload { copying: Copying(event), data })
    }
}

impl<D> Upload<D> {
    /// Whether the copy is done, without blocking. Fails if it failed.
    pub fn is_complete(&self) -> Result<bool> {
        self.copying.0.is_complete()
    }

    /// Blocks until the copy is done, and gives the data back.
    pub fn wait(self) -> Result<D> {
        self.copying.0.wait()?;
        Ok(Arc::into_inner(self.data).expect("the data has one owner"))
    }
}

/// Awaits what [`Upload::wait`] blocks for. Dropping the future waits for the copy.
impl<D: Send + Sync + 'static> IntoFuture for Upload<D> {
    type Output = Result<D>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<D>> + Send + Sync>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            self.copying.0.clone().await?;
            self.wait()
        })
    }
}

impl Drop for Copying {
    fn drop(&mut self) {
        // Only the end of the copy matters here. Its queue remembers a failure.
        let _ = self.0.wait();
    }
}

impl<D> fmt::Debug for Upload<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Upload").finish_non_exhaustive()
    }
}
