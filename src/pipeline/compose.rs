//! Gives a pipeline's steps to the program's builder.

use std::collections::HashMap;

use super::choice::Choice;
use super::ends::{input_end, output_end};
use super::operand::{CustomStep, Operand, Origin};
use super::spectral::Spectral;
use super::step::{Recipe, Step};
use crate::engine::reduction::{Joining, Reduction};
use crate::error::{Error, Result};
use crate::plan::ir::request::{Unary, Verb};
use crate::program::{Builder, Given, Named, POSITION, Program};

/// Of the steps that do work of their own. So many take minutes to compile.
const MOST_STEPS: usize = 4096;

pub(super) struct Composer<'a> {
    pub(super) recipe: &'a Recipe,
    pub(super) builder: Builder,
    pub(super) choice: Choice,
    pub(super) spectral: Spectral,
    /// As it was for each saved array.
    saved_spectral: HashMap<&'a str, Spectral>,
    /// The buffer and the number of the last step.
    nameable: Vec<Named>,
    loops_nodes: bool,
}

impl<'a> Composer<'a> {
    /// Takes all the recipe's steps.
    pub(super) fn run(recipe: &'a Recipe) -> Result<Self> {
        Self::with_loop(recipe, false)
    }

    /// Only a loop's last step shows whether it fits one leg. If not, this starts again.
    fn with_loop(recipe: &'a Recipe, loops_nodes: bool) -> Result<Self> {
        let rank = recipe.shape.len();
        let mut composer = Self {
            recipe,
            builder: Builder::new(recipe.options, input_end(recipe)?)?,
            choice: Choice::new(rank),
            spectral: Spectral::new(rank),
            saved_spectral: HashMap::new(),
            nameable: Vec::new(),
            loops_nodes,
        };
        let mut ends =
            recipe.steps.iter().filter(|it| matches!(it, Step::BeginRepeat | Step::Repeat(_)));
        if let Some(Step::Repeat(_)) = ends.next() {
            composer.builder.begin_repeat(loops_nodes)?;
        }
        let mut working_steps = 0;
        for (number, step) in recipe.steps.iter().enumerate() {
            if matches!(step, Step::Repeat(_)) && !composer.builder.fits_loop() {
                return Self::with_loop(recipe, true);
            }
            let (work, slots) = (composer.builder.work(), composer.builder.values.slots.len());
            composer.take(number).map_err(|error| error.at(recipe.label(number)))?;
            for slot in &mut composer.builder.values.slots[slots..] {
                slot.name = format!("the buffer of {}", recipe.label(number)).into();
            }
            working_steps += usize::from(composer.builder.work() > work);
            if working_steps > MOST_STEPS {
                return Err(Error::invalid(format!(
                    "the pipeline has more than the limit of {MOST_STEPS} steps: write those that \
                     recur once, with `repeat`, or use a second pipeline"
                )));
            }
        }
        Ok(composer)
    }

    pub(super) fn finish(self) -> Result<Program> {
        self.choice.check_all_used(self.recipe, &self.builder.axes().lens)?;
        let begin = self.recipe.steps.iter().rposition(|step| matches!(step, Step::BeginRepeat));
        if let Some(begin) = begin.filter(|_| self.builder.is_in_loop()) {
            return Err(Error::invalid(format!(
                "{} needs a `repeat` after it",
                self.recipe.label(begin)
            )));
        }
        let output = output_end(self.recipe, &self.builder)?;
        self.builder.finish(output)
    }

    /// Adds the step with this number, and follows what it does to the axes.
    fn take(&mut self, number: usize) -> Result<()> {
        if self.builder.format() == POSITION {
            return Err(Error::invalid(
                "no step can follow `peak`, whose result is an integer: use `refined_peak`",
            ));
        }
        let (step, before) = (&self.recipe.steps[number], self.builder.axes().clone());
        let earlier = std::mem::take(&mut self.nameable);
        self.step(number, &earlier)?;
        let after = self.builder.axes();
        let (old_rank, rank) = (before.shape.len(), after.shape.len());
        match step {
            Step::Transform { .. } | Step::Cosine(..) => return Ok(()),
            Step::With { verb: Verb::Load, operand: Operand(Origin::Saved(name)), .. } => {
                self.spectral = self.saved_spectral[&**name].clone();
            }
            _ => self
                .spectral
                .note_change([&before.shape, &after.shape], [&before.lens, &after.lens]),
        }
        let starts_anew = match step {
            Step::ReduceItem(_) | Step::RefinedPeak(_) | Step::WeightedOverlap(..) => true,
            Step::Join(joining) => matches!(joining, Joining::Overlap { .. }),
            Step::With { verb: Verb::Load, .. } => rank != old_rank,
            _ => false,
        };
        if starts_anew {
            std::mem::replace(&mut self.choice, Choice::new(rank))
                .check_all_used(self.recipe, &before.lens)
        } else {
            let crossed = if let &Step::CrossProducts(axis) = step {
                Some(axis)
            } else {
                self.crossed_axis(number)
            };
            let new = crossed.map_or(0, |axis| axis + 1);
            (old_rank..rank).for_each(|_| self.choice.insert(new));
            Ok(())
        }
    }

    /// `earlier` is what the step before has left to name.
    fn step(&mut self, number: usize, earlier: &[Named]) -> Result<()> {
        let (steps, is_complex) = (&self.recipe.steps, self.builder.format().is_complex);
        let is_named = matches!(steps.get(number + 1), Some(Step::Named(_)));
        match steps[number] {
            Step::Axes(ref axes) => self.choice.set_axes(axes, number)?,
            Step::Lengths(ref lens) => self.choice.set_lens(lens, number)?,
            Step::Transform { direction, is_real } => self.transform(direction, is_real)?,
            Step::Cosine(direction, kind) => self.cosine(direction, kind)?,
            Step::Window(ref window) => self.window(window)?,
            Step::Resample(ref lens) => self.resample(lens)?,
            Step::Shift => self.builder.shift(self.choice.take_axes()),
            Step::Crop(axis, ref kept) => self.builder.crop(axis, kept.clone())?,
            Step::Append(axis, ref name) => self.builder.append(axis, name)?,
            Step::Matrix(axis, ref rows) => self.multiply_matrix(axis, rows)?,
            Step::CrossProducts(axis) if self.crossed_axis(number + 1).is_some() => {
                self.builder.axes().clone().cross(axis)?;
            }
            Step::CrossProducts(axis) => self.builder.cross_products(axis)?,
            Step::Unary(Unary::Conjugate | Unary::RealPart) if !is_complex => {}
            Step::Unary(unary) => self.builder.unary(unary),
            Step::Complex => self.builder.make_complex(),
            Step::Scale(factor) if is_named => self.by(Unary::Gain, factor, 2, 1.0),
            Step::Scale(factor) => self.builder.gain(factor),
            Step::Offset(by) => self.by(Unary::Offset, by, 1 + usize::from(is_complex), 1.0),
            Step::Clamp(limits) => self.clamp(limits)?,
            Step::Threshold(level) => self.by(Unary::Threshold, level, 1, 1.0),
            Step::LookUp(ref table) => self.nameable.extend(self.builder.look_up(table)?.named()),
            Step::Decibels { floor, of_power } => {
                self.by(Unary::Decibels, floor, 1, if of_power { 2.0 } else { 1.0 });
                if of_power {
                    self.builder.gain(0.5);
                }
            }
            Step::ScaledPower { sample_rate } => self.scaled_power(sample_rate)?,
            Step::With { verb: Verb::Load, operand: Operand(Origin::Saved(ref name)), .. } => {
                self.builder.load(name)?;
            }
            Step::With { verb, ref operand, conjugated } => {
                let given = self.given(operand)?;
                self.nameable.extend(given.named());
                self.builder.with(verb, &given, conjugated)?;
            }
            Step::Add { ref operand, factor, has_number } => {
                let given = self.given(operand)?;
                let number = self.builder.add(&given, factor)?;
                self.nameable.extend(given.named().into_iter().chain(has_number.then_some(number)));
            }
            Step::Save(ref name) => {
                self.builder.save(name)?;
                self.saved_spectral.insert(name, self.spectral.clone());
            }
            Step::Custom(CustomStep { ref code, ref operands }) => {
                let given = operands.iter().map(|(name, operand)| Ok((name, self.given(operand)?)));
                let given = given.collect::<Result<Vec<_>>>()?;
                self.builder.custom(code, &given)?;
            }
            Step::Named(_) if earlier.is_empty() => {
                return Err(Error::invalid(
                    "it must follow a step that takes a buffer, or `scale`, `offset`, `add_scaled`, \
                     `threshold` or a floor",
                ));
            }
            Step::Named(ref name) => {
                earlier.iter().for_each(|named| self.builder.values.name(name, named.clone()));
            }
            Step::BeginRepeat => self.builder.begin_repeat(self.loops_nodes)?,
            Step::Repeat(count) => self.builder.repeat(count)?,
            Step::ReduceItem(ref reduction) => self.reduce_item(reduction)?,
            Step::ReduceAlong(ref reduction, ref axes) => {
                self.builder.reduce_along(reduction.clone(), axes)?;
            }
            Step::MeanAlong(ref axes) => {
                let elements = |builder: &Builder| builder.axes().shape.iter().product::<usize>();
                let before = elements(&self.builder);
                self.builder.reduce_along(Reduction::Sum, axes)?;
                self.builder.gain(((before / elements(&self.builder)) as f64).recip());
            }
            Step::RefinedPeak(ref axes) => self.builder.refined_peak(axes)?,
            Step::Join(ref joining) => {
                self.builder.join(joining.clone(), self.crossed_axis(number))?
            }
            Step::WeightedOverlap(ref window, hop) => self.weighted_overlap_add(window, hop)?,
        }
        Ok(())
    }

    /// If this step is a mean of cross products, it takes over the step before, which has this axis.
    fn crossed_axis(&self, number: usize) -> Option<usize> {
        match self.recipe.steps.get(number.checked_sub(1)?..=number)? {
            &[Step::CrossProducts(axis), Step::Join(Joining::Mean(_))] => Some(axis),
            _ => None,
        }
    }

    fn given(&mut self, operand: &Operand) -> Result<Given> {
        match &operand.0 {
            Origin::Buffer(buffer, shape) => self.builder.buffer(buffer, shape.as_deref()),
            Origin::Saved(name) => self.builder.saved(name),
        }
    }

    /// A step whose first `count` scalars are `value` times `factor`.
    fn by(&mut self, unary: fn(usize) -> Unary, value: f64, count: usize, factor: f64) {
        let scalars = [0, 1].map(|number| if number < count { value * factor } else { 0.0 });
        let first = self.builder.unary_with(unary, &scalars);
        self.nameable.push(Named::Scalars { numbers: first..first + count, factor });
    }

    fn clamp(&mut self, [least, most]: [f64; 2]) -> Result<()> {
        self.builder.check_ordered()?;
        if least.partial_cmp(&most).is_none_or(|order| order.is_gt()) {
            return Err(Error::invalid(format!("no number lies from {least} up to {most}")));
        }
        self.builder.unary_with(Unary::Clamp, &[least, most]);
        Ok(())
    }

    fn reduce_item(&mut self, reduction: &Reduction) -> Result<()> {
        if let Some((axes, step)) = self.choice.unused_axes() {
            let remedy = if *reduction == Reduction::Sum { "sum_along" } else { "refined_peak" };
            return Err(Error::invalid(format!(
                "it takes the whole item, and not the axes of {}: write `{remedy}({axes:?})` in place of both",
                self.recipe.label(step)
            )));
        }
        self.builder.reduce_item(reduction.clone())
    }
}
