//! One request of a pipeline, with the places that its operands come from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::values::Values;
use crate::engine::{Bindings, Executable, Span, Temporary};
use crate::error::{Error, Result};
use crate::plan::request::{Access, Request};
use crate::{Device, Queue};

/// Each saved array starts at a multiple of this many bytes.
const SAVED_ALIGNMENT: usize = 256;

pub(super) struct Stage {
    pub(super) request: Request,
    /// Of each operand.
    sources: Vec<Source>,
    /// Out of place and in place, each from its first use.
    executables: [OnceLock<Arc<Executable>>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// The one with this number among the pipeline's values.
    Buffer(usize),
    Saved,
    ImaginaryInput,
    ImaginaryOutput,
}

/// An input or an output, from its first item on.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub(super) first: Span<'a>,
    pub(super) imaginary: Option<Span<'a>>,
}

impl<'a> From<Span<'a>> for Parts<'a> {
    fn from(first: Span<'a>) -> Self {
        Self { first, imaginary: None }
    }
}

impl Parts<'_> {
    pub(super) fn skip(self, elements: usize) -> Self {
        let imaginary = self.imaginary.map(|span| span.skip(elements));
        Self { first: self.first.skip(elements), imaginary }
    }
}

/// What a stage is run with.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) queue: &'a Queue,
    pub(super) values: &'a Values,
    pub(super) scratch_limit: Option<usize>,
    pub(super) first_iteration: u64,
}

impl Stage {
    pub(super) fn new(request: Request) -> Self {
        Self { request, sources: Vec::new(), executables: Default::default() }
    }

    pub(super) fn add_operand(&mut self, access: Access, source: Source) -> usize {
        self.request.operands.push(access);
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// The same stage, with its loop running `count` times.
    pub(super) fn repeated(&self, count: u64) -> Self {
        let mut request = self.request.clone();
        request.repeat.iter_mut().for_each(|repeat| repeat.count = count);
        Self { sources: self.sources.clone(), ..Self::new(request) }
    }

    fn executable(&self, device: &Device, in_place: bool) -> Result<&Executable> {
        let slot = &self.executables[usize::from(in_place)];
        if let Some(executable) = slot.get() {
            return Ok(executable);
        }
        let request = Request { in_place, ..self.request.clone() };
        let (executable, _) = Executable::prepare(device, &request)?;
        Ok(slot.get_or_init(|| executable))
    }

    /// Enqueues `items`, which count from the start of the run.
    ///
    /// # Safety
    /// `input` and `output` start at the first of `items`, have the request's formats and hold
    /// them all, as do the values' buffers from item 0. Nothing overlaps the output, except that
    /// the input is the same memory if `in_place`.
    pub(super) unsafe fn enqueue(
        &self,
        context: Context<'_>,
        [input, output]: [Parts<'_>; 2],
        items: Range<usize>,
        in_place: bool,
    ) -> Result<()> {
        let Context { queue, values, scratch_limit, first_iteration } = context;
        let executable = self.executable(&queue.device(), in_place)?;
        let operands = || self.request.operands.iter().zip(&self.sources);
        let saved = || operands().filter(|(_, source)| **source == Source::Saved);
        let item_bytes = |access: &Access| access.distance.saturating_mul(access.format.size());
        let saved_bytes =
            saved().map(|(access, _)| item_bytes(access)).fold(0, usize::saturating_add);
        let at_once = Temporary::items_within(queue, scratch_limit, saved_bytes, items.len());
        let room = |access: &Access| {
            (at_once * item_bytes(access)).div_ceil(SAVED_ALIGNMENT).saturating_mul(SAVED_ALIGNMENT)
        };
        let bytes = saved().map(|(access, _)| room(access)).fold(0, usize::saturating_add);
        let temporary = (bytes > 0).then(|| Temporary::new(queue, bytes)).transpose()?;

        for first in items.clone().step_by(at_once) {
            let input = input.skip((first - items.start) * self.request.input.distance);
            let output = output.skip((first - items.start) * self.request.output.distance);
            let mut saved_end = 0;
            let span = |(access, source): (&Access, &Source)| match *source {
                Source::Buffer(number) => {
                    Some(values.buffers[number].0.span().skip(first * access.distance))
                }
                Source::Saved => {
                    let start = saved_end / access.format.size();
                    saved_end += room(access);
                    temporary.as_ref().map(|temporary| temporary.span().skip(start))
                }
                Source::ImaginaryInput => input.imaginary,
                Source::ImaginaryOutput => output.imaginary,
            };
            let spans: Option<Vec<Span<'_>>> = operands().map(span).collect();
            let bindings = Bindings {
                operands: &spans
                    .ok_or_else(|| Error::invalid("the imaginary parts are missing"))?,
                scalars: &values.scalars,
                first_item: first as u64,
                first_iteration,
                scratch_limit,
                ..Bindings::new(input.first, output.first, at_once.min(items.end - first))
            };
            // SAFETY: the caller's promise, and the temporary memory holds the saved arrays of
            // these items. Whoever added custom code vouched for it.
            unsafe { executable.run(queue, &bindings) }?;
        }
        Ok(())
    }
}
