//! A checked and compiled pipeline, and the checks of a call.

use super::compose::Composer;
use super::stage::{Source, Stage};
use super::step::{Recipe, Side};
use super::values::Values;
use crate::engine::parallel::map_in_parallel;
use crate::engine::reduction::{Reducer, Reduction, WithinItem};
use crate::engine::{Description, Executable};
use crate::error::{Error, Result};
use crate::fft::layout::Array;
use crate::plan::request::{Access, Verb};
use crate::plan::{Format, Number};
use crate::{Device, Layout};

pub(super) struct Program {
    pub(super) input: End,
    pub(super) output: End,
    pub(super) first: Stage,
    pub(super) reducer: Option<Reducer>,
    /// The steps after the reduction, if it has any.
    pub(super) last: Option<Stage>,
    pub(super) batch: Option<usize>,
    is_framed: bool,
    pub(super) scratch_limit: Option<usize>,
    pub(super) description: Description,
}

/// The input or the output.
#[derive(Debug)]
pub(super) struct End {
    name: &'static str,
    pub(super) array: Array,
    format: Format,
    pub(super) is_split: bool,
}

impl End {
    fn new(name: &'static str, array: Array, format: Format, side: &Side) -> Result<Self> {
        if side.is_split && format.is_complex {
            return Err(Error::invalid(format!(
                "{name} is split into two real arrays, so its type cannot be {format}"
            )));
        }
        Ok(Self { name, array, format, is_split: side.is_split })
    }

    fn access(&self, batch: Option<usize>) -> Access {
        let Layout { strides, distance, .. } = &self.array.layout;
        Access::strided(self.format, strides.clone(), if batch == Some(1) { 0 } else { *distance })
    }

    /// Fails unless it is so many arrays of this format.
    pub(super) fn check(&self, format: Format, arrays: usize) -> Result<()> {
        let (name, expected) = (self.name, self.format);
        let refusal = match (self.is_split, arrays) {
            _ if format != expected => format!(
                "{name} holds {format}, but the pipeline was built for {expected}: \
                 choose the types with `input` and `output`"
            ),
            (true, 2) | (false, 1) => return Ok(()),
            (true, _) => format!("{name} is two arrays, not {arrays}: give both to `run_split`"),
            (false, _) => {
                format!("{name} is one array, not {arrays}: the pipeline does not split it")
            }
        };
        Err(Error::invalid(refusal))
    }
}

impl Program {
    pub(super) fn new(device: &Device, recipe: &Recipe) -> Result<(Self, Values)> {
        let input = input_end(recipe)?;
        device.limits().check_supports(input.format.number)?;
        let mut composer = Composer::run(device, recipe, input.access(recipe.batch))?;
        let output = output_end(recipe, &composer)?;
        let (reduced_format, shifted) = (composer.format(), composer.axes.shifted.clone());
        let batch = recipe.batch.filter(|_| composer.reduced.is_none());
        let access = Access { shifted, ..output.access(batch) };
        if output.is_split {
            composer.with_new(Verb::StoreImaginary, access.clone(), Source::ImaginaryOutput);
        }
        composer.stage.request.output = access;

        let Composer { stage, reduced, values, .. } = composer;
        let (first, reducer, last) = match reduced {
            None => (stage, None, None),
            Some((first, reduction)) => {
                let reducer = Reducer::new(device, reduction, &first.request)?;
                let request = &stage.request;
                let is_needed = !request.operations.is_empty()
                    || !request.output.shifted.is_empty()
                    || (output.format != reduced_format && output.format != PLACE);
                (first, Some(reducer), is_needed.then_some(stage))
            }
        };
        let requests = std::iter::once(&first).chain(&last).map(|stage| &stage.request).collect();
        let prepared = map_in_parallel(requests, |request| Executable::prepare(device, request));
        let prepared: Vec<_> = prepared.into_iter().collect::<Result<_>>()?;
        prepared[0].0.items_within(recipe.scratch_limit, 1)?;
        let program = Self {
            input,
            output,
            first,
            reducer,
            last,
            batch: recipe.batch,
            is_framed: recipe.hop.is_some(),
            scratch_limit: recipe.scratch_limit,
            description: Description::new(prepared.iter()),
        };
        Ok((program, values))
    }

    /// How many items an input of `len` elements gives.
    pub(super) fn count_items(&self, len: usize) -> Result<usize> {
        let (name, array) = (self.input.name, &self.input.array);
        match self.batch {
            Some(items) => array.check_len(name, len, items, false).map(|()| items),
            None if self.is_framed => Ok(array.extent.items_in(len)),
            None => array.count_items(name, len),
        }
    }

    /// How many items go into one of the output.
    pub(super) fn frames_per_row(&self) -> Option<usize> {
        match self.reducer.as_ref()?.reduction {
            Reduction::Frames(_, frames) => Some(frames),
            Reduction::Item(_) => None,
        }
    }

    pub(super) fn output_items(&self, items: usize) -> usize {
        items.div_ceil(self.frames_per_row().unwrap_or(1))
    }

    pub(super) fn check_output_len(&self, len: usize, items: usize) -> Result<()> {
        let End { name, array, .. } = &self.output;
        array.check_len(name, len, self.output_items(items), self.batch.is_none())
    }

    pub(super) fn check_in_place(&self) -> Result<()> {
        let (from, to) = (&self.input.array, &self.output.array);
        if self.reducer.is_some() || from.shape != to.shape || from.layout != to.layout {
            return Err(Error::invalid(
                "in place, the input and the output must have the same shape and layout, \
                 with no reduction between them",
            ));
        }
        Ok(())
    }
}

/// The format of a peak's position.
const PLACE: Format = Format { number: Number::U64, is_complex: false };

fn input_end(recipe: &Recipe) -> Result<End> {
    let (side, shape) = (&recipe.input, &recipe.shape);
    let layout = match (recipe.hop, &side.layout) {
        (Some(0), _) => return Err(Error::invalid("the hop must be at least 1")),
        (Some(_), Some(_)) => {
            return Err(Error::invalid(
                "give a hop or an input layout, not both: a layout's distance is its hop",
            ));
        }
        (Some(hop), None) => {
            let dense = Layout::dense(shape);
            let distance = dense.strides.first().map_or(0, |stride| stride.saturating_mul(hop));
            Some(Layout { distance, ..dense })
        }
        (None, layout) => layout.clone(),
    };
    let array = Array::new("the input", shape.clone(), layout)?;
    if array.layout.distance == 0 && recipe.batch.is_none() {
        return Err(Error::invalid(
            "with an input distance of 0, give the pipeline the number of items with `batch`",
        ));
    }
    let usual = Format { number: recipe.precision.number(), is_complex: !side.is_split };
    End::new("the input", array, side.format.unwrap_or(usual), side)
}

fn output_end(recipe: &Recipe, composer: &Composer<'_>) -> Result<End> {
    let (side, reduction) = (&recipe.output, composer.reduced.as_ref().map(|(_, kind)| *kind));
    if reduction.is_some() && (side.is_split || side.layout.is_some()) {
        return Err(Error::invalid(
            "a reduction's output is one array with no gaps: give it no layout",
        ));
    }
    let array = Array::new("the output", composer.axes.shape.clone(), side.layout.clone())?;
    array.check_writable("the output", recipe.batch)?;
    let usual = match reduction {
        Some(Reduction::Item(WithinItem::Peak)) => PLACE,
        _ if side.is_split => recipe.precision.real(),
        _ => composer.format(),
    };
    let format = side.format.unwrap_or(usual);
    let is_half = format.number == Number::F16;
    if format != usual && (usual == PLACE || (format.number != usual.number && !is_half)) {
        return Err(Error::invalid(format!(
            "the output cannot hold {format}: it is {usual}, and floating-point numbers can also be stored as f16"
        )));
    }
    if usual.is_complex && !format.is_complex {
        return Err(Error::invalid(format!(
            "the steps leave complex data, which {format} cannot hold: end with `real_part` or `magnitude`"
        )));
    }
    End::new("the output", array, format, side)
}
