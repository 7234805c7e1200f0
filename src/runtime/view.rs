//! Borrowed parts of buffers, and the copies between them and the host.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::allocation::{Access, Allocation};
use super::{Claim, Event, Queue};
use crate::element::{Element, sealed::Real};
use crate::error::{Error, ErrorKind, Result};

/// Fills and copies go in pieces of this size, as some drivers count their bytes in 32 bits.
const PIECE_BYTES: usize = 1 << 30;

/// A part of a [`Buffer`](crate::Buffer) to read.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T> {
    allocation: &'a Arc<Allocation>,
    queue: &'a Queue,
    offset: usize,
    len: usize,
    element: PhantomData<T>,
}

/// A part of a [`Buffer`](crate::Buffer) to write. Pass `&mut view` to use it again afterwards.
#[derive(Debug)]
pub struct ViewMut<'a, T>(View<'a, T>);

impl<'a, T: Element> View<'a, T> {
    /// `len` elements of `allocation`, whose own commands go to `queue`.
    pub(crate) fn new(
        allocation: &'a Arc<Allocation>,
        queue: &'a Queue,
        offset: usize,
        len: usize,
    ) -> Self {
        debug_assert!((offset + len) * size_of::<T>() <= allocation.bytes());
        Self { allocation, queue, offset, len, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A part of this view.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            let len = self.len;
            return Err(Error::invalid(format!("{start}..{end} is not a range of {len} elements")));
        }
        Ok(Self { offset: self.offset + start, len: end - start, ..*self })
    }

    /// Waits for the elements and copies them into a slice of the same length.
    pub fn read_into(&self, data: &mut [T]) -> Result<()> {
        self.check_len("the slice", data.len())?;
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: `data` is borrowed until the wait is over.
        unsafe { self.start_read(cast_slice_mut(data)) }?.wait()
    }

    /// Waits for the elements and copies them into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::allocation::try_zeroed_vec(self.len).map_err(|()| {
            let message = format!("the host has no room for {} elements", self.len);
            Error::new(ErrorKind::OutOfMemory, format!("{message}: read a view at a time"))
        })?;
        self.read_into(&mut data)?;
        Ok(data)
    }

    pub(crate) fn allocation(&self) -> &'a Arc<Allocation> {
        self.allocation
    }

    /// Where the view starts in its allocation, in elements.
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    /// The same view, with its own commands going to `queue`.
    pub(crate) fn on(self, queue: &'a Queue) -> Self {
        Self { queue, ..self }
    }

    /// Enqueues a copy to the host.
    ///
    /// # Safety
    /// `data` is as large as the view, and stays valid and otherwise unused until the event.
    pub(crate) unsafe fn start_read(&self, data: *mut [u8]) -> Result<Event> {
        // OpenCL refuses to copy nothing.
        if self.is_empty() {
            return self.queue.record();
        }
        self.queue.enqueue_with_event((self.allocation, Access::Read), |queue| {
            // SAFETY: the caller's promise.
            unsafe { queue.read(self.allocation.memory(), self.start_byte(), data) }
        })
    }

    fn start_byte(&self) -> usize {
        self.offset * size_of::<T>()
    }

    /// The start and size in bytes of each piece, counted from the start of the view.
    fn pieces(&self) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let bytes = self.len * size_of::<T>();
        (0..bytes).step_by(PIECE_BYTES).map(move |at| (at, PIECE_BYTES.min(bytes - at)))
    }

    fn check_len(&self, what: &str, len: usize) -> Result<()> {
        if len == self.len { Ok(()) } else { Err(Error::wrong_length(what, self.len, len)) }
    }
}

impl<'a, T: Real> View<'a, T> {
    /// The same memory as pairs of real and imaginary parts. Fails unless the view starts at an
    /// even element of its buffer and has an even length.
    pub fn as_complex(&self) -> Result<View<'a, Complex<T>>> {
        let Self { allocation, queue, offset, len, .. } = *self;
        if offset % 2 != 0 || len % 2 != 0 {
            return Err(Error::invalid(format!(
                "a complex view needs an even start and length, not {offset} and {len}"
            )));
        }
        Ok(View::new(allocation, queue, offset / 2, len / 2))
    }
}

impl<'a, T: Real> View<'a, Complex<T>> {
    /// The same memory as twice as many real numbers.
    pub fn as_real(&self) -> View<'a, T> {
        View::new(self.allocation, self.queue, 2 * self.offset, 2 * self.len)
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// Fills this view with rows of `len` elements, which are `pitch` apart in `from`.
    #[cfg(feature = "bindings")]
    pub(crate) fn copy_rows(&mut self, from: View<'_, T>, len: usize, pitch: usize) -> Result<()> {
        let (to, size) = (self.0, size_of::<T>());
        if to.len == len {
            return self.copy_from(from.view(..len)?);
        }
        let buffers = [(&**from.allocation, Access::Read), (&**to.allocation, Access::Write)];
        let sides = [(from, pitch), (to, len)]
            .map(|(view, pitch)| (view.allocation.memory(), view.start_byte(), pitch * size));
        to.queue.enqueue(buffers, |queue| queue.copy_rows(sides, len * size, to.len / len))
    }

    /// For a view of memory that nothing else borrows meanwhile.
    pub(crate) fn assume_exclusive(view: View<'a, T>) -> Self {
        Self(view)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Borrows a range of this view's elements for reading.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.0.view(range)
    }

    /// Borrows a range of this view's elements for writing.
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.0.view(range).map(ViewMut)
    }

    /// Sets every element to `value`. Returns once that is enqueued.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let View { allocation, queue, .. } = self.0;
        let _claim = Claim::new([(&**allocation, Access::Write)]);
        self.0.pieces().try_for_each(|(at, bytes)| {
            let start = self.0.start_byte() + at;
            queue.fill(allocation, start..start + bytes, bytes_of(&value))
        })
    }

    /// Copies a buffer or view of the same length. Returns once that is enqueued.
    pub fn copy_from<'s>(&mut self, source: impl Into<View<'s, T>>) -> Result<()> {
        let (from, to) = (source.into(), self.0);
        to.check_len("the source", from.len)?;
        let buffers = [(&**from.allocation, Access::Read), (&**to.allocation, Access::Write)];
        let _claim = Claim::new(buffers);
        to.pieces().try_for_each(|(at, bytes)| {
            let place = |view: &View<'_, T>| view.start_byte() + at;
            let source = (from.allocation.memory(), place(&from));
            let target = (to.allocation.memory(), place(&to));
            to.queue.enqueue(buffers, |queue| queue.copy(source, target, bytes))
        })
    }

    /// Copies a slice of the same length to the device, and waits for that.
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        self.0.check_len("the slice", data.len())?;
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: `data` is borrowed until the wait is over.
        unsafe { self.start_write(cast_slice(data)) }?.wait()
    }

    /// Waits for the elements and copies them into a slice of the same length.
    pub fn read_into(&self, data: &mut [T]) -> Result<()> {
        self.0.read_into(data)
    }

    /// Waits for the elements and copies them into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.0.to_vec()
    }

    pub(crate) fn allocation(&self) -> &'a Arc<Allocation> {
        self.0.allocation
    }

    /// Where the view starts in its allocation, in elements.
    pub(crate) fn offset(&self) -> usize {
        self.0.offset
    }

    /// The same view, with its own commands going to `queue`.
    pub(crate) fn on(self, queue: &'a Queue) -> Self {
        Self(self.0.on(queue))
    }

    /// Enqueues a copy from the host.
    ///
    /// # Safety
    /// `data` is as large as the view, and stays valid and unchanged until the event.
    pub(crate) unsafe fn start_write(&mut self, data: *const [u8]) -> Result<Event> {
        let View { allocation, queue, .. } = self.0;
        if self.is_empty() {
            return queue.record();
        }
        queue.enqueue_with_event((allocation, Access::Write), |queue| {
            // SAFETY: the caller's promise.
            unsafe { queue.write(allocation.memory(), self.0.start_byte(), data) }
        })
    }
}

impl<'a, T: Real> ViewMut<'a, T> {
    /// As [`View::as_complex`], to write.
    pub fn into_complex(self) -> Result<ViewMut<'a, Complex<T>>> {
        self.0.as_complex().map(ViewMut)
    }
}

impl<'a, T: Real> ViewMut<'a, Complex<T>> {
    /// As [`View::as_real`], to write.
    pub fn into_real(self) -> ViewMut<'a, T> {
        ViewMut(self.0.as_real())
    }
}

impl<'a, T: Element> From<&View<'a, T>> for View<'a, T> {
    fn from(view: &View<'a, T>) -> Self {
        *view
    }
}

impl<'a, T: Element> From<&'a ViewMut<'_, T>> for View<'a, T> {
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        view.0
    }
}

impl<'a, T: Element> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        ViewMut(view.0)
    }
}
