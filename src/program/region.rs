//! Views of device memory, with their element types as plain data.

use std::sync::Arc;

use crate::engine::Span;
use crate::error::{Error, Result};
use crate::plan::Format;
use crate::runtime::Allocation;
use crate::{Element, View, ViewMut};

/// `len` elements from `offset` on, in an allocation that is borrowed or held.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<A> {
    pub(crate) allocation: A,
    pub(crate) offset: usize,
    pub(crate) len: usize,
    pub(crate) format: Format,
}

pub(crate) type Borrowed<'a> = Region<&'a Arc<Allocation>>;
/// It keeps its memory alive.
pub(crate) type Held = Region<Arc<Allocation>>;

impl<'a, E: Element> From<View<'a, E>> for Borrowed<'a> {
    fn from(view: View<'a, E>) -> Self {
        let (allocation, format) = (view.allocation(), Format::of::<E>());
        Self { allocation, offset: view.offset(), len: view.len(), format }
    }
}

impl<'a, E: Element> From<ViewMut<'a, E>> for Borrowed<'a> {
    fn from(view: ViewMut<'a, E>) -> Self {
        let (allocation, format) = (view.allocation(), Format::of::<E>());
        Self { allocation, offset: view.offset(), len: view.len(), format }
    }
}

impl<E: Element> From<View<'_, E>> for Held {
    fn from(view: View<'_, E>) -> Self {
        let Region { allocation, offset, len, format } = Borrowed::from(view);
        Self { allocation: allocation.hold(), offset, len, format }
    }
}

impl Held {
    /// All of `allocation`.
    pub(crate) fn whole(allocation: Arc<Allocation>, format: Format) -> Self {
        Self { offset: 0, len: allocation.bytes() / format.size(), allocation, format }
    }

    pub(crate) fn borrowed(&self) -> Borrowed<'_> {
        let Self { ref allocation, offset, len, format } = *self;
        Region { allocation, offset, len, format }
    }
}

impl<'a> Borrowed<'a> {
    pub(crate) fn span(self) -> Span<'a> {
        Span { allocation: self.allocation, offset: self.offset }
    }

    /// The same bytes as elements of `format`.
    pub(crate) fn cast(self, format: Format) -> Result<Self> {
        if format == self.format {
            return Ok(self);
        }
        let ([start, end], size) = (self.bytes(), format.size());
        if !start.is_multiple_of(size) || !end.is_multiple_of(size) {
            return Err(Error::invalid(format!(
                "an array of {format} needs an offset and a length that are multiples of {size} \
                 bytes, not an offset of {start} bytes and a length of {}: copy it",
                end - start
            )));
        }
        Ok(Self { offset: start / size, len: (end - start) / size, format, ..self })
    }

    pub(super) fn overlaps(self, other: Borrowed<'_>) -> bool {
        let ([start, end], [other_start, other_end]) = (self.bytes(), other.bytes());
        Arc::ptr_eq(self.allocation, other.allocation)
            && start.max(other_start) < end.min(other_end)
    }

    fn bytes(self) -> [usize; 2] {
        [self.offset, self.offset + self.len].map(|elements| elements * self.format.size())
    }
}
