//! Checks a pipeline's steps one by one, and writes them as the operations of requests.

use super::axes::Axes;
use super::spectral::Spectral;
use super::stage::{Source, Stage};
use super::step::{Recipe, Step};
use super::values::{Named, Values};
use crate::Device;
use crate::engine::reduction::{OverFrames, Reduction, WithinItem};
use crate::error::{Error, Result};
use crate::fft::norm::Direction;
use crate::plan::Format;
use crate::plan::request::{Access, Operation, Pointwise, Repeat, Request, Unary, Verb};

pub(super) struct Composer<'a> {
    pub(super) device: &'a Device,
    pub(super) recipe: &'a Recipe,
    pub(super) axes: Axes,
    pub(super) is_real: bool,
    pub(super) values: Values,
    pub(super) spectral: Spectral,
    /// The stage being written. Its output is set at its end.
    pub(super) stage: Stage,
    /// The reduction, with the stage that it ended.
    pub(super) reduced: Option<(Stage, Reduction)>,
    /// The names of saved arrays, with their operands and shapes.
    pub(super) saved: Vec<(String, usize, Vec<usize>)>,
    /// What `named` would name.
    pub(super) nameable: Option<Named>,
    /// The first scalar of the last operation, if that is a gain that others can join.
    open_gain: Option<usize>,
    loop_start: LoopStart,
}

struct LoopStart {
    operation: usize,
    axes: Axes,
    is_real: bool,
    is_explicit: bool,
}

impl<'a> Composer<'a> {
    /// Takes all the recipe's steps.
    pub(super) fn run(device: &'a Device, recipe: &'a Recipe, input: Access) -> Result<Self> {
        let (axes, is_split) = (Axes::new(&recipe.shape), recipe.input.is_split);
        let is_real = !input.format.is_complex && !is_split;
        let operation = usize::from(is_split);
        let mut composer = Self {
            device,
            recipe,
            loop_start: LoopStart { operation, axes: axes.clone(), is_real, is_explicit: false },
            axes,
            is_real,
            values: Values::default(),
            spectral: Spectral::new(recipe.shape.len()),
            stage: empty_stage(recipe, &recipe.shape, input.clone()),
            reduced: None,
            saved: Vec::new(),
            nameable: None,
            open_gain: None,
        };
        if is_split {
            composer.with_new(Verb::LoadImaginary, input, Source::ImaginaryInput);
        }
        for (number, step) in recipe.steps.iter().enumerate() {
            composer.check_order(step)?;
            composer.step(step, matches!(recipe.steps.get(number + 1), Some(Step::Named(_))))?;
        }
        composer.axes.check_all_used()?;
        if composer.loop_start.is_explicit {
            return Err(Error::invalid("`begin_repeat` needs a `repeat` after it"));
        }
        Ok(composer)
    }

    /// The format that holds the data as it is now.
    pub(super) fn format(&self) -> Format {
        Format { number: self.recipe.precision.number(), is_complex: !self.is_real }
    }

    fn check_order(&self, step: &Step) -> Result<()> {
        let is_loop = matches!(step, Step::BeginRepeat | Step::Repeat(_));
        let is_transform = matches!(step, Step::Transform { .. });
        let is_indexed = matches!(
            step,
            Step::Window(_) | Step::With { .. } | Step::Save(_) | Step::Custom(_) | Step::Shift
        );
        let refusal = match self.reduced {
            Some((_, Reduction::Item(WithinItem::Peak))) => "no step can follow `peak`",
            Some(_) if is_loop || is_transform || matches!(step, Step::Reduce(_)) => {
                "only steps on each element and `shift` can follow a reduction: use a second pipeline"
            }
            _ if !self.axes.shifted.is_empty() && (is_loop || is_transform || is_indexed) => {
                "`shift` is done as the data is stored: put it after transforms, windows, buffers, custom code and loops"
            }
            _ if is_loop && self.stage.request.repeat.is_some() => {
                "a pipeline has at most one loop: use a second pipeline"
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(refusal))
    }

    fn step(&mut self, step: &Step, is_named: bool) -> Result<()> {
        let nameable = self.nameable.take();
        match step {
            Step::Axes(axes) => self.axes.select(axes)?,
            Step::Lengths(lens) => self.axes.set_lens(lens)?,
            &Step::Transform { direction, is_real } => self.transform(direction, is_real)?,
            Step::Window(window) => self.window(window)?,
            Step::Shift => self.axes.shift(),
            &Step::Unary(unary) => self.unary(unary),
            Step::Complex => self.make_complex(),
            &Step::Scale(factor) if is_named => self.with_scalars(Unary::Gain, factor, 2, 1.0),
            &Step::Scale(factor) => self.gain(factor),
            &Step::Offset(offset) => {
                self.with_scalars(Unary::Offset, offset, if self.is_real { 1 } else { 2 }, 1.0);
            }
            &Step::Decibels { floor, of_power } => {
                self.with_scalars(Unary::Decibels, floor, 1, if of_power { 2.0 } else { 1.0 });
                if of_power {
                    self.gain(0.5);
                }
            }
            &Step::ScaledPower { sample_rate } => self.scaled_power(sample_rate)?,
            Step::With { verb, operand, conjugated } => self.with(*verb, operand, *conjugated)?,
            Step::Save(name) => self.save(name)?,
            Step::Custom(custom) => self.custom(custom)?,
            Step::Named(name) => {
                let refusal = "`named` must follow a step that takes a buffer, or `scale`, `offset` or a floor";
                let named = nameable.ok_or_else(|| Error::invalid(refusal))?;
                self.values.names.push((name.clone(), named));
            }
            Step::BeginRepeat => self.begin_repeat(),
            &Step::Repeat(count) => self.repeat(count)?,
            &Step::Reduce(reduction) => self.reduce(reduction)?,
        }
        Ok(())
    }

    pub(super) fn push(&mut self, pointwise: Pointwise) {
        self.open_gain = None;
        self.stage.request.operations.push(Operation::Pointwise(pointwise));
    }

    pub(super) fn unary(&mut self, unary: Unary) {
        if !(self.is_real && matches!(unary, Unary::Conjugate | Unary::RealPart)) {
            // Earlier steps can leave -0 or NaN in the imaginary part that real data does not have.
            if self.is_real && unary.gives_real() {
                self.push(Pointwise::Unary(Unary::RealPart));
            }
            self.push(Pointwise::Unary(unary));
            self.is_real |= unary.gives_real();
        }
    }

    fn make_complex(&mut self) {
        if std::mem::take(&mut self.is_real) {
            self.push(Pointwise::Complex);
        }
    }

    /// A step whose first `count` scalars are `value` times `factor`.
    fn with_scalars(&mut self, unary: fn(usize) -> Unary, value: f64, count: usize, factor: f64) {
        let first = self.values.add_scalars(&[0.0; 2]);
        self.values.scalars[first..first + count].fill(value * factor);
        self.unary(unary(first));
        self.nameable = Some(Named::Scalars { numbers: first..first + count, factor });
    }

    /// Multiplies by a constant, together with the operation before if that does the same.
    pub(super) fn gain(&mut self, factor: f64) {
        let stays_in_range =
            |&first: &usize| ((self.values.scalars[first] * factor) as f32).is_normal();
        let first = self.open_gain.filter(stays_in_range).unwrap_or_else(|| {
            let first = self.values.add_scalars(&[1.0; 2]);
            self.unary(Unary::Gain(first));
            first
        });
        self.values.scalars[first..first + 2].iter_mut().for_each(|gain| *gain *= factor);
        self.open_gain = Some(first);
    }

    fn transform(&mut self, direction: Direction, is_real: bool) -> Result<()> {
        if is_real && direction == Direction::Forward && !self.is_real {
            return Err(Error::invalid(
                "`forward_real` needs real data: choose a real type with `input`, or take `real_part` first",
            ));
        }
        let before = self.axes.shape.clone();
        let (operations, points) = self.axes.transform(direction, is_real)?;
        self.stage.request.operations.extend(operations);
        (self.is_real, self.open_gain) = (is_real && direction == Direction::Inverse, None);
        if self.axes.selected().is_empty() {
            self.push(Pointwise::Complex);
        }
        let scale = self.recipe.norm.scale(direction, points);
        if scale != 1.0 {
            self.gain(scale);
        }
        self.spectral.note_transform(direction, &self.axes.selected(), &before, scale);
        Ok(())
    }

    fn begin_repeat(&mut self) {
        let (operation, axes) = (self.stage.request.operations.len(), self.axes.clone());
        self.loop_start = LoopStart { operation, axes, is_real: self.is_real, is_explicit: true };
        self.open_gain = None;
    }

    fn repeat(&mut self, count: u64) -> Result<()> {
        let LoopStart { operation, axes, is_real, .. } = &self.loop_start;
        let (first, (from, to)) = (*operation, (&axes.shape, &self.axes.shape));
        if count == 0 {
            return Err(Error::invalid("a loop runs at least once, not 0 times"));
        }
        if from != to {
            return Err(Error::invalid(format!(
                "a loop must keep its shape, but this one turns {from:?} into {to:?}"
            )));
        }
        self.axes.check_can_repeat(axes, &self.stage.request.operations[first..])?;
        if *is_real && !self.is_real {
            return Err(Error::invalid(
                "a loop that starts with real data must end with it: end it with `real_part`, \
                 or put `complex` and `begin_repeat` before it",
            ));
        }
        if !is_real {
            self.make_complex();
        }
        let operations = first..self.stage.request.operations.len();
        // Repeating no step changes nothing.
        self.stage.request.repeat = Some(Repeat {
            count: if operations.is_empty() { count.min(1) } else { count },
            operations,
        });
        (self.loop_start.is_explicit, self.open_gain) = (false, None);
        Ok(())
    }

    fn reduce(&mut self, reduction: Reduction) -> Result<()> {
        match reduction {
            Reduction::Frames(_, 0) => {
                return Err(Error::invalid("a mean or maximum needs at least 1 frame, not 0"));
            }
            Reduction::Frames(OverFrames::Max, _) | Reduction::Item(WithinItem::Peak)
                if !self.is_real =>
            {
                return Err(Error::invalid(
                    "complex numbers have no greatest: take `magnitude` or `power` first",
                ));
            }
            _ => {}
        }
        let shifted = std::mem::take(&mut self.axes.shifted);
        self.stage.request.output =
            Access { shifted, ..Access::dense(self.format(), &self.axes.shape) };
        if matches!(reduction, Reduction::Item(_)) {
            self.axes.check_all_used()?;
            (self.axes, self.spectral) = (Axes::new(&[1]), Spectral::new(1));
        }
        let input = Access::dense(self.format(), &self.axes.shape);
        let next = empty_stage(self.recipe, &self.axes.shape, input);
        self.reduced = Some((std::mem::replace(&mut self.stage, next), reduction));
        self.saved.clear();
        self.open_gain = None;
        Ok(())
    }
}

fn empty_stage(recipe: &Recipe, shape: &[usize], input: Access) -> Stage {
    let request = Request::new(recipe.precision, shape.to_vec(), input.clone(), Vec::new(), input);
    Stage::new(Request { fusion: recipe.fusion, ..request })
}
