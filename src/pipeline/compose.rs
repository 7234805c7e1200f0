//! Gives a pipeline's steps to the program's builder, with the axes and lengths chosen for them.

use super::operand::{CustomStep, Origin};
use super::spectral::Spectral;
use super::step::{Recipe, Step};
use crate::DctKind;
use crate::array::{Direction, Layout, checked_axes};
use crate::error::{Error, Result};
use crate::plan::ir::request::{Along, Unary};
use crate::plan::{Format, Number};
use crate::program::{Builder, End, Named, POSITION, Program};

/// Of the steps that do work of their own. So many take minutes to compile.
const MOST_STEPS: usize = 4096;

pub(super) struct Composer<'a> {
    recipe: &'a Recipe,
    pub(super) builder: Builder,
    pub(super) spectral: Spectral,
    selected: Vec<usize>,
    /// Whether the selection has yet to be used.
    is_selection_new: bool,
    /// What `lengths` has asked of each axis.
    lens: Vec<Option<usize>>,
}

impl<'a> Composer<'a> {
    /// Takes all the recipe's steps.
    pub(super) fn run(recipe: &'a Recipe) -> Result<Self> {
        let rank = recipe.shape.len();
        let mut composer = Self {
            recipe,
            builder: Builder::new(recipe.options, input_end(recipe)?)?,
            spectral: Spectral::new(rank),
            selected: (0..rank).collect(),
            is_selection_new: false,
            lens: vec![None; rank],
        };
        let (mut nameable, mut working_steps) = (None, 0);
        for (number, step) in recipe.steps.iter().enumerate() {
            let is_named = matches!(recipe.steps.get(number + 1), Some(Step::Named(_)));
            let operations = composer.builder.operations();
            nameable = composer.step(step, is_named, nameable)?;
            working_steps += usize::from(composer.builder.operations() > operations);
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
        self.check_all_used()?;
        let output = self.output_end()?;
        self.builder.finish(output)
    }

    pub(super) fn selected(&mut self) -> Vec<usize> {
        self.is_selection_new = false;
        self.selected.clone()
    }

    /// Adds one step. Returns the buffer or number that a following `named` would refer to;
    /// `before` is what the previous step returned.
    fn step(
        &mut self,
        step: &Step,
        is_named: bool,
        before: Option<Named>,
    ) -> Result<Option<Named>> {
        let (is_complex, mut nameable) = (self.builder.format().is_complex, None);
        match *step {
            Step::Axes(ref axes) => {
                self.selected = checked_axes(Some(axes), self.lens.len())?;
                self.is_selection_new = true;
            }
            Step::Lengths(ref lens) => self.set_lens(lens)?,
            Step::Transform { direction, is_real } => self.transform(direction, is_real)?,
            Step::Cosine(direction, kind) => self.cosine(direction, kind)?,
            Step::Window(ref window) => self.window(window)?,
            Step::Shift => {
                let axes = self.selected();
                self.builder.shift(axes)?;
            }
            Step::Unary(Unary::Conjugate | Unary::RealPart) if !is_complex => {}
            Step::Unary(unary) => self.builder.unary(unary),
            Step::Complex => self.builder.make_complex(),
            Step::Scale(factor) if is_named => nameable = self.by(Unary::Gain, factor, 2, 1.0),
            Step::Scale(factor) => self.builder.gain(factor),
            Step::Offset(by) => {
                nameable = self.by(Unary::Offset, by, 1 + usize::from(is_complex), 1.0)
            }
            Step::Decibels { floor, of_power } => {
                nameable = self.by(Unary::Decibels, floor, 1, if of_power { 2.0 } else { 1.0 });
                if of_power {
                    self.builder.gain(0.5);
                }
            }
            Step::ScaledPower { sample_rate } => self.scaled_power(sample_rate)?,
            Step::With { verb, ref operand, conjugated } => {
                let number;
                (number, nameable) = match &operand.0 {
                    Origin::Buffer(buffer) => {
                        self.builder.buffer(buffer).map(|(n, slot)| (n, Some(slot)))?
                    }
                    Origin::Saved(name) => (self.builder.saved(name)?, None),
                };
                self.builder.with(verb, number, conjugated)?;
            }
            Step::Save(ref name) => self.builder.save(name)?,
            Step::Custom(CustomStep { ref code, ref scalars, ref buffers }) => {
                self.builder.custom(code, scalars, buffers)?;
            }
            Step::Named(ref name) => {
                let refusal = "`named` must follow a step that takes a buffer, or `scale`, `offset` or a floor";
                self.builder.values.name(name, before.ok_or_else(|| Error::invalid(refusal))?);
            }
            Step::BeginRepeat => self.builder.begin_repeat()?,
            Step::Repeat(count) => self.builder.repeat(count)?,
            Step::Reduce(reduction) => {
                if reduction.frames().is_none() {
                    self.check_all_used()?;
                    (self.selected, self.lens, self.spectral) =
                        (vec![0], vec![None], Spectral::new(1));
                }
                self.builder.reduce(reduction)?;
            }
        }
        Ok(nameable)
    }

    /// A step whose first `count` scalars are `value` times `factor`.
    fn by(
        &mut self,
        unary: fn(usize) -> Unary,
        value: f64,
        count: usize,
        factor: f64,
    ) -> Option<Named> {
        let first = self.builder.values.add_scalars(&[0.0; 2]);
        self.builder.values.scalars[first..first + count].fill(value * factor);
        self.builder.unary(unary(first));
        Some(Named::Scalars { numbers: first..first + count, factor })
    }

    fn set_lens(&mut self, lens: &[usize]) -> Result<()> {
        let axes = &self.selected;
        if lens.len() != axes.len() {
            return Err(Error::invalid(format!(
                "the lengths {lens:?} are not one for each of the axes {axes:?}"
            )));
        }
        axes.iter().zip(lens).for_each(|(&axis, &len)| self.lens[axis] = Some(len));
        Ok(())
    }

    fn transform(&mut self, direction: Direction, is_real: bool) -> Result<()> {
        let (selected, before) = (self.selected(), self.builder.axes().clone());
        let restored = selected.last().filter(|_| is_real && direction == Direction::Inverse);
        let along = |&axis: &usize| {
            let present = before.shape[axis];
            let usual = if restored == Some(&axis) { 2 * (present - 1) } else { present };
            Along::new(axis, self.lens[axis].or(before.lens[axis]).unwrap_or(usual))
        };
        let axes = Vec::from_iter(selected.iter().map(along));
        self.builder.transform(direction, is_real, axes.clone())?;
        let scale = self.recipe.norm.scale(direction, axes.iter().map(|along| along.len).product());
        if scale != 1.0 {
            self.builder.gain(scale);
        }
        self.spectral.note_transform(direction, &selected, &before.shape, scale);
        Ok(())
    }

    fn cosine(&mut self, direction: Direction, kind: DctKind) -> Result<()> {
        let (selected, shape) = (self.selected(), &self.builder.axes().shape);
        let along = |&axis: &usize| Along::new(axis, self.lens[axis].unwrap_or(shape[axis]));
        let (axes, Recipe { norm, orthogonalize, .. }) =
            (selected.iter().map(along).collect(), self.recipe);
        self.spectral = Spectral::new(shape.len());
        self.builder.cosine(direction, kind.into(), axes, *norm, *orthogonalize)
    }

    /// Fails if axes or lengths were given that no step took up.
    fn check_all_used(&self) -> Result<()> {
        let mut lens = self.lens.iter().zip(&self.builder.axes().lens);
        if self.is_selection_new || lens.any(|(asked, used)| asked.is_some() && asked != used) {
            return Err(Error::invalid(
                "`axes` and `lengths` apply to the steps after them: put them before the transform",
            ));
        }
        Ok(())
    }

    fn output_end(&self) -> Result<End> {
        let (side, options) = (&self.recipe.output, self.recipe.options);
        let is_reduced = self.builder.reduction().is_some();
        if is_reduced && (side.is_planar || side.layout.is_some()) {
            return Err(Error::invalid(
                "a reduction's output is one array with no gaps: give it no layout",
            ));
        }
        let usual = if side.is_planar { options.precision.real() } else { self.builder.format() };
        let format = side.format.unwrap_or(usual);
        let is_half = format.number == Number::F16;
        if format != usual && (usual == POSITION || (format.number != usual.number && !is_half)) {
            return Err(Error::invalid(format!(
                "the output cannot hold {format}: it is {usual}, and floating-point numbers can also be stored as f16"
            )));
        }
        if usual.is_complex && !format.is_complex {
            return Err(Error::invalid(format!(
                "the steps leave complex data, which {format} cannot hold: end with `real_part` or `magnitude`"
            )));
        }
        let end = End::new("the output", format, &self.builder.axes().shape, side.layout.clone())?;
        Ok(End {
            is_planar: side.is_planar,
            ..alone_if(options.batch == Some(1) && !is_reduced, end)
        })
    }
}

fn input_end(recipe: &Recipe) -> Result<End> {
    let Recipe { input: side, shape, options, .. } = recipe;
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
    let usual = Format { number: options.precision.number(), is_complex: !side.is_planar };
    let end = End::new("the input", side.format.unwrap_or(usual), shape, layout)?;
    let (is_planar, ignores_rest) = (side.is_planar, recipe.hop.is_some());
    Ok(End { is_planar, ignores_rest, ..alone_if(options.batch == Some(1), end) })
}

/// With only one item, the distance between items is unused, so it is kept out of the kernels.
fn alone_if(is_alone: bool, mut end: End) -> End {
    end.array.layout.distance *= usize::from(!is_alone);
    end
}
