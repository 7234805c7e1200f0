//! The layer under every plan of transforms.
//!
//! A public builder gives its steps to the [`Builder`], which checks them and writes a [`Program`]:
//! a [`Route`] that each item takes, or two with a joiner between them. None of that needs a device. A [`Runner`] is
//! a program with its kernels, on a queue: it checks each call and enqueues it.

mod builder;
mod candidates;
mod end;
mod host;
mod last_call;
mod leg;
mod measure;
mod memory;
mod progress;
mod region;
mod rooms;
mod route;
mod runner;
mod self_check;
mod trial;
mod tuning;
#[cfg(feature = "bindings")]
pub(crate) mod unchecked;
mod values;

pub(crate) use builder::{Builder, CustomCode, Given, POSITION};
pub(crate) use end::{End, Indexing};
use leg::Leg;
pub(crate) use memory::peak_memory;
pub(crate) use progress::Progress;
pub(crate) use region::{Borrowed, Held};
use route::{Node, Route};
pub use runner::Runner;
use values::Values;
pub(crate) use values::{Content, Named, Reach};

use crate::engine::reduction::Joiner;
use crate::error::{Error, Result};
use crate::plan::Limits;
use crate::plan::ir::request::{Fusion, Precision};

/// Checked steps from an input to an output, for any device.
#[derive(Clone)]
pub struct Program {
    pub(crate) options: Options,
    pub(crate) input: End,
    pub(crate) output: End,
    pub(crate) first: Route,
    joiner: Option<Joiner>,
    /// The steps after the joiner, if it has any.
    last: Option<Route>,
    /// Its runner takes them over.
    values: Values,
    pub(crate) plain: Option<Plain>,
}

/// What every kind of plan can be told.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub(crate) precision: Precision,
    pub(crate) batch: Option<usize>,
    /// Whether the kernels for calls in place are compiled first.
    pub(crate) in_place: bool,
    pub(crate) scratch_limit: Option<usize>,
    pub(crate) measures: bool,
    pub(crate) fusion: Fusion,
    /// Whether a sum stays out of the leg of a transform along its axis, which can then be split.
    pub(crate) sums_apart: bool,
    /// Whether the size of a call may choose its kernels, and so how it rounds. Pipelines promise the
    /// same bits however their input is cut, so only their `batch` chooses.
    pub(crate) adapts_to_calls: bool,
}

impl Options {
    pub(crate) fn new(precision: Precision) -> Self {
        let (batch, in_place, scratch_limit, measures, sums_apart) = Default::default();
        let (fusion, adapts_to_calls) = (Fusion::Full, false);
        Self {
            precision,
            batch,
            in_place,
            scratch_limit,
            measures,
            fusion,
            sums_apart,
            adapts_to_calls,
        }
    }
}

/// A program that is one whole transform, and whose scalars are only gains.
#[derive(Clone, Debug)]
pub(crate) struct Plain {
    /// The first words of its tuning record's name.
    pub(crate) kind: &'static str,
    /// Of the samples.
    pub(crate) shape: Vec<usize>,
    pub(crate) axes: Vec<usize>,
    pub(crate) halved: Option<usize>,
    /// Whether its kernels serve only the inverse.
    pub(crate) is_inverse: bool,
}

impl Plain {
    /// Of one transform.
    pub(crate) fn points(&self) -> usize {
        self.axes.iter().map(|&axis| self.shape[axis]).product()
    }
}

impl Program {
    fn routes(&self) -> impl Iterator<Item = &Route> {
        std::iter::once(&self.first).chain(&self.last)
    }

    fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.routes().flat_map(Route::legs)
    }

    fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        std::iter::once(&mut self.first).chain(&mut self.last).flat_map(|route| &mut route.nodes)
    }

    fn spread_few_items(&mut self, limits: &Limits) {
        for node in self.nodes_mut() {
            if let Node::Leg(leg) = node {
                leg.spread_few_items(limits);
            }
        }
    }

    /// What a plan for many items compiles when it is built.
    #[cfg(test)]
    pub(crate) fn requests(&self) -> Vec<crate::plan::ir::request::Request> {
        self.legs().map(|leg| leg.request(self.options.in_place)).collect()
    }

    /// How many items an input of `len` elements gives.
    fn count_items(&self, len: usize) -> Result<usize> {
        let array = &self.input.array;
        match self.options.batch {
            Some(items) => array.check_len(len, items, false).map(|()| items),
            None if self.input.ignores_rest => Ok(array.extent.items_in(len)),
            None => array.count_items(len),
        }
    }

    /// Whether an item of the output depends on several of the input.
    pub(crate) fn joins_items(&self) -> bool {
        self.joiner.is_some()
    }

    pub(crate) fn output_items(&self, items: usize) -> usize {
        self.joiner.as_ref().map_or(items, |joiner| joiner.rows_of(items))
    }

    /// How many elements the output needs for an input of `input_len`.
    pub(crate) fn output_len(&self, input_len: usize) -> Result<usize> {
        Ok(self.output.array.len_of(self.output_items(self.count_items(input_len)?)))
    }

    /// In place, each line of the output must lie on its own line of the input.
    pub(crate) fn check_in_place(&self) -> Result<()> {
        let (from, to) = (&self.input, &self.output);
        let Some(halved) = self.plain.as_ref().and_then(|plain| plain.halved) else {
            let is_alike = (from.format, &from.array.shape, &from.array.layout, &from.indexings)
                == (to.format, &to.array.shape, &to.array.layout, &to.indexings);
            let remedy = "in place, the input and the output must have the same shape and layout, \
                          and the same type, with no step that joins items";
            // A frame can read what the one before it has overwritten.
            return if is_alike && !self.joins_items() && from.framed().is_none() {
                Ok(())
            } else {
                Err(Error::invalid(remedy))
            };
        };
        let [samples, spectrum] = if from.format.is_complex { [to, from] } else { [from, to] };
        let (real, complex) = (&samples.array.layout, &spectrum.array.layout);
        let agrees = |axis: usize| match (real.strides[axis], complex.strides[axis]) {
            (real, complex) if axis == halved => real == 1 && complex == 1,
            (real, complex) => real == 2 * complex || samples.array.shape[axis] == 1,
        };
        let is_alone = self.options.batch.is_some_and(|batch| batch <= 1);
        if (0..real.strides.len()).all(agrees)
            && real.offset == 2 * complex.offset
            && (is_alone || real.distance == 2 * complex.distance)
        {
            return spectrum.check_writable(self.options.batch);
        }
        Err(Error::invalid(
            "a real transform in place needs its halved axis innermost, with stride 1, and each row of n samples padded to \
             2 (n / 2 + 1) to make room for its spectrum: with `in_place`, the default layout has that padding",
        ))
    }
}
