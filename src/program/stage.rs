//! One request of a program, with the places that its operands come from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Options;
use super::values::Values;
use crate::Queue;
use crate::engine::{Bindings, Executable, Span, Temporary};
use crate::error::Result;
use crate::plan::Limits;
use crate::plan::ir::frames::FramedArray;
use crate::plan::ir::request::{Access, Request};
use crate::runtime::Allocation;

/// Each saved array starts at a multiple of this many bytes.
const SAVED_ALIGNMENT: usize = 256;

#[derive(Clone)]
pub(crate) struct Stage {
    pub(crate) request: Request,
    pub(super) options: Options,
    /// For the input and the output, if the request's items are their frames.
    pub(super) framed: [Option<FramedArray>; 2],
    /// Of each operand.
    sources: Vec<Source>,
    /// For each variant, from its first use.
    executables: [[OnceLock<Arc<Executable>>; 2]; 2],
    /// Calls on up to this many items have a variant of their own.
    most_few_items: usize,
}

/// A kind of call that has kernels of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Variant {
    pub(super) in_place: bool,
    pub(super) has_few_items: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// The one with this number among the program's values.
    Slot(usize),
    Saved,
    ImaginaryInput,
    ImaginaryOutput,
}

/// An input or an output, from its first item on. Unless it is planar, both parts are the same.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub(super) first: Span<'a>,
    pub(super) imaginary: Span<'a>,
}

impl<'a> From<Span<'a>> for Parts<'a> {
    fn from(first: Span<'a>) -> Self {
        Self { first, imaginary: first }
    }
}

impl<'a> Parts<'a> {
    pub(super) fn allocations(self) -> [&'a Allocation; 2] {
        [self.first.allocation, self.imaginary.allocation]
    }

    pub(super) fn skip(self, elements: usize) -> Self {
        Self { first: self.first.skip(elements), imaginary: self.imaginary.skip(elements) }
    }
}

/// What a stage is run with.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) queue: &'a Queue,
    pub(super) executable: &'a Executable,
    pub(super) values: &'a Values,
    pub(super) first_iteration: u64,
}

impl Stage {
    /// With no steps, and an output that is yet to be set.
    pub(super) fn new(options: Options, shape: Vec<usize>, input: Access) -> Self {
        let request = Request::new(options.precision, shape, input.clone(), Vec::new(), input);
        let request =
            Request { fusion: options.fusion, scratch_limit: options.scratch_limit, ..request };
        Self {
            request,
            options,
            framed: Default::default(),
            sources: Vec::new(),
            executables: Default::default(),
            most_few_items: 0,
        }
    }

    /// Gives calls on few items a variant, where that is faster on this device.
    pub(super) fn spread_few_items(&mut self, limits: &Limits) {
        self.most_few_items = self.request.most_few_items(limits);
    }

    /// For a call that is known to be all of `items`, or else for any.
    pub(super) fn variant(&self, in_place: bool, items: Option<usize>) -> Variant {
        let is_few = |items| (1..=self.most_few_items).contains(&items);
        Variant { in_place, has_few_items: self.options.batch.or(items).is_some_and(is_few) }
    }

    pub(super) fn executable(&self, variant: Variant) -> &OnceLock<Arc<Executable>> {
        &self.executables[usize::from(variant.in_place)][usize::from(variant.has_few_items)]
    }

    pub(super) fn add_operand(&mut self, access: Access, source: Source) -> usize {
        self.request.operands.push(access);
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// The same stage, with its loop running `count` times.
    pub(super) fn repeated(&self, count: u64) -> Self {
        let mut stage = Self { executables: Default::default(), ..self.clone() };
        stage.request.repeat.iter_mut().for_each(|repeat| repeat.count = count);
        stage.options.measures = false;
        stage
    }

    pub(super) fn request(&self, in_place: bool) -> Request {
        let mut request = Request { in_place, ..self.request.clone() };
        // In place the planner needs distances that agree, which those of a lone item need not.
        if in_place && item_bytes(&request.input) != item_bytes(&request.output) {
            (request.input.distance, request.output.distance) = (0, 0);
        }
        request
    }

    /// How many items of the request one of the caller's makes.
    pub(super) fn frames(&self) -> usize {
        self.framed[0].as_ref().map_or(1, FramedArray::frames)
    }

    /// How many of `items` run at once, and the bytes that their saved arrays then take.
    pub(super) fn saved_room(&self, limits: &Limits, items: usize) -> (usize, usize) {
        let operands = self.request.operands.iter().zip(&self.sources);
        let saved =
            operands.filter(|(_, source)| **source == Source::Saved).map(|(access, _)| access);
        if saved.clone().next().is_none() {
            return (items.max(1), 0);
        }
        let each = saved.clone().map(item_bytes).fold(0, usize::saturating_add);
        let at_once = Temporary::items_within(limits, self.options.scratch_limit, each, items);
        (at_once, saved.map(|access| room(access, at_once)).fold(0, usize::saturating_add))
    }

    /// Enqueues `items`, which count from the start of the run.
    ///
    /// # Safety
    /// The executable is this stage's. `input` and `output` start at the first of `items`, have the
    /// request's formats and hold them all, as do the values' buffers from item 0. Nothing overlaps
    /// the output, except that the input is the same memory if the executable is in place.
    pub(super) unsafe fn enqueue(
        &self,
        context: Context<'_>,
        [input, output]: [Parts<'_>; 2],
        items: Range<usize>,
    ) -> Result<()> {
        let Context { queue, executable, values, first_iteration } = context;
        let _claim = values.claim(output.allocations());
        let (at_once, bytes) = self.saved_room(executable.limits(), items.len());
        let temporary = (bytes > 0).then(|| Temporary::new(queue, bytes)).transpose()?;
        for first in items.clone().step_by(at_once) {
            let input = input.skip((first - items.start) * self.request.input.distance);
            let output = output.skip((first - items.start) * self.request.output.distance);
            let (mut operands, mut saved_end) = (Vec::new(), 0);
            for (access, source) in self.request.operands.iter().zip(&self.sources) {
                operands.extend(match *source {
                    Source::Slot(number) => {
                        Some(values.slots[number].buffer()?.span().skip(first * access.distance))
                    }
                    Source::Saved => {
                        let start = saved_end / access.format.size();
                        saved_end += room(access, at_once);
                        temporary.as_ref().map(|temporary| temporary.span().skip(start))
                    }
                    Source::ImaginaryInput => Some(input.imaginary),
                    Source::ImaginaryOutput => Some(output.imaginary),
                });
            }
            let bindings = Bindings {
                input: input.first,
                output: output.first,
                framed: &self.framed,
                operands: &operands,
                scalars: &values.scalars,
                items: at_once.min(items.end - first) * self.frames(),
                first_item: first as u64,
                first_iteration,
                scratch_limit: self.options.scratch_limit,
            };
            // SAFETY: the caller's promise, and the temporary memory holds the saved arrays of
            // these items. Whoever added custom code vouched for it.
            unsafe { executable.run(queue, &bindings) }?;
        }
        Ok(())
    }
}

fn item_bytes(access: &Access) -> usize {
    access.distance.saturating_mul(access.format.size())
}

fn room(access: &Access, items: usize) -> usize {
    (items * item_bytes(access)).div_ceil(SAVED_ALIGNMENT).saturating_mul(SAVED_ALIGNMENT)
}
