//! One request of a program, with the places that its operands come from.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Options;
use super::route::Home;
use super::values::Values;
use crate::engine::{Bindings, Executable, Span};
use crate::error::Result;
use crate::plan::Limits;
use crate::plan::ir::frames::FramedArray;
use crate::plan::ir::request::{Access, Operation, Request};
use crate::runtime::Allocation;

#[derive(Clone)]
pub(crate) struct Leg {
    pub(crate) request: Request,
    pub(super) options: Options,
    /// For the input and the output, if the request's items are their frames.
    pub(super) framed: [Option<FramedArray>; 2],
    pub(super) homes: [Home; 2],
    /// Of each operand.
    pub(super) sources: Vec<Source>,
    /// The request numbers the program's scalars from this one on, so that like legs share kernels.
    pub(super) first_scalar: usize,
    /// After a loop, custom code is told of its last iteration.
    pub(super) first_iteration: u64,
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
    /// The one with this number among the route's arrays.
    Array(usize),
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

/// What a leg is run with.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) values: &'a Values,
    pub(super) arrays: &'a [Span<'a>],
    pub(super) first_iteration: u64,
}

impl Leg {
    /// With no steps, and an output that is yet to be set.
    pub(super) fn new(options: Options, shape: Vec<usize>, input: Access) -> Self {
        let request = Request::new(options.precision, shape, input.clone(), Vec::new(), input);
        let request =
            Request { fusion: options.fusion, scratch_limit: options.scratch_limit, ..request };
        Self {
            request,
            options,
            framed: Default::default(),
            homes: [Home::Caller; 2],
            sources: Vec::new(),
            first_scalar: 0,
            first_iteration: 0,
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
        let items = items.filter(|_| self.options.adapts_to_calls);
        Variant { in_place, has_few_items: self.options.batch.or(items).is_some_and(is_few) }
    }

    pub(super) fn executable(&self, variant: Variant) -> &OnceLock<Arc<Executable>> {
        &self.executables[usize::from(variant.in_place)][usize::from(variant.has_few_items)]
    }

    /// The number of this operand, which is added if it is new.
    pub(super) fn operand(&mut self, access: Access, source: Source) -> usize {
        let mut known = self.sources.iter().zip(&self.request.operands);
        known.position(|other| other == (&source, &access)).unwrap_or_else(|| {
            self.request.operands.push(access);
            self.sources.push(source);
            self.sources.len() - 1
        })
    }

    /// Those of the route's arrays that are its operands.
    pub(super) fn operand_arrays(&self) -> impl Iterator<Item = usize> {
        self.sources
            .iter()
            .filter_map(|it| if let Source::Array(it) = it { Some(*it) } else { None })
    }

    /// For each use of an array, whether it writes, and its access unless it is the leg's load.
    pub(super) fn uses_of(&self, array: usize) -> impl Iterator<Item = (bool, Option<&Access>)> {
        let uses = self.request.operations.iter().flat_map(Operation::pointwise_operands);
        let uses = uses.filter(move |&(operand, _)| self.sources[operand] == Source::Array(array));
        let load = (self.homes[0] == Home::Array(array)).then_some((false, None));
        uses.map(|(operand, writes)| (writes, Some(&self.request.operands[operand]))).chain(load)
    }

    /// A shift counts as one.
    pub(super) fn steps_beside_loop(&self) -> usize {
        let Request { operations, repeat, output, .. } = &self.request;
        let repeated = repeat.as_ref().map_or(0, |repeat| repeat.operations.len());
        operations.len() - repeated + usize::from(!output.shifted.is_empty())
    }

    pub(super) fn last_iteration(&self) -> u64 {
        self.first_iteration + self.request.repeat.as_ref().map_or(0, |repeat| repeat.count - 1)
    }

    /// The same leg, with its loop running `count` times.
    pub(super) fn repeated(&self, count: u64) -> Self {
        let mut leg = Self { executables: Default::default(), ..self.clone() };
        leg.request.repeat.iter_mut().for_each(|repeat| repeat.count = count);
        leg.options.measures = false;
        leg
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

    /// Gives `run` the bindings of `items`, which count from the start of the run. `input`,
    /// `output` and the arrays start at the first of them, and the values' buffers at item 0.
    pub(super) fn bind(
        &self,
        context: Context<'_>,
        [input, output]: [Parts<'_>; 2],
        items: Range<usize>,
        run: impl FnOnce(&Bindings<'_>) -> Result<()>,
    ) -> Result<()> {
        let Context { values, arrays, first_iteration } = context;
        let span = |(access, source): (&Access, &Source)| {
            Ok(match *source {
                Source::Slot(number) => {
                    values.slots[number].buffer()?.span().skip(items.start * access.distance)
                }
                Source::Array(number) => arrays[number],
                Source::ImaginaryInput => input.imaginary,
                Source::ImaginaryOutput => output.imaginary,
            })
        };
        let operands = self.request.operands.iter().zip(&self.sources).map(span);
        run(&Bindings {
            input: input.first,
            output: output.first,
            framed: &self.framed,
            operands: &operands.collect::<Result<Vec<_>>>()?,
            scalars: &values.scalars[self.first_scalar..],
            items: items.len() * self.frames(),
            first_item: items.start as u64,
            first_iteration: first_iteration.wrapping_add(self.first_iteration),
            scratch_limit: self.options.scratch_limit,
        })
    }
}

fn item_bytes(access: &Access) -> usize {
    access.distance.saturating_mul(access.format.size())
}
