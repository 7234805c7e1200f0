//! The one writer of requests. It checks each step against the data that the steps before it leave,
//! so that the planner can trust what it is given.

use super::axes::Axes;
use super::end::End;
use super::stage::{Source, Stage};
use super::values::Values;
use super::{Options, Program};
use crate::array::{Direction, Norm};
use crate::engine::reduction::{Reducer, Reduction};
use crate::error::{Error, Result};
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::frames::FramedArray;
use crate::plan::ir::request::{Access, Along, Operation, Pointwise, Repeat, Unary, Verb};
use crate::plan::{Format, Number};

/// The format of a peak's position.
pub(crate) const POSITION: Format = Format { number: Number::U64, is_complex: false };

pub(crate) struct Builder {
    pub(super) options: Options,
    input: End,
    pub(super) axes: Axes,
    pub(super) is_real: bool,
    pub(crate) values: Values,
    /// The stage being written. Its output is set at its end.
    pub(super) stage: Stage,
    /// The reduction, with the stage that it ended.
    reduced: Option<(Stage, Reduction)>,
    /// The names of saved arrays, with their operands and shapes.
    pub(super) saved: Vec<(String, usize, Vec<usize>)>,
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

impl Builder {
    pub(crate) fn new(options: Options, input: End) -> Result<Self> {
        if input.array.layout.distance == 0 && options.batch.is_none() {
            return Err(Error::invalid(
                "with an input distance of 0, give the plan the number of items with `batch`",
            ));
        }
        let ((shape, access), is_planar) = (input.access()?, input.is_planar);
        let (axes, is_real) = (Axes::new(shape), !input.format.is_complex && !is_planar);
        let operation = usize::from(is_planar);
        let mut builder = Self {
            stage: Stage::new(options, axes.shape.clone(), access.clone()),
            loop_start: LoopStart { operation, axes: axes.clone(), is_real, is_explicit: false },
            options,
            input,
            axes,
            is_real,
            values: Values::default(),
            reduced: None,
            saved: Vec::new(),
            open_gain: None,
        };
        if is_planar {
            builder.with_new(Verb::LoadImaginary, access, Source::ImaginaryInput);
        }
        Ok(builder)
    }

    pub(crate) fn axes(&self) -> &Axes {
        &self.axes
    }

    /// How many operations the steps so far have made.
    pub(crate) fn operations(&self) -> usize {
        let stages = self.reduced.iter().map(|(first, _)| first).chain([&self.stage]);
        stages.map(|stage| stage.request.operations.len()).sum()
    }

    pub(crate) fn reduction(&self) -> Option<Reduction> {
        self.reduced.as_ref().map(|(_, reduction)| *reduction)
    }

    /// The format that holds the data as it is now.
    pub(crate) fn format(&self) -> Format {
        let is_peak = self.reduction() == Some(Reduction::Peak);
        let number = self.options.precision.number();
        if is_peak { POSITION } else { Format { number, is_complex: !self.is_real } }
    }

    pub(crate) fn unary(&mut self, unary: Unary) {
        // Earlier steps can leave -0 or NaN in the imaginary part that real data does not have.
        if self.is_real && unary.gives_real() {
            self.push(Pointwise::Unary(Unary::RealPart));
        }
        self.push(Pointwise::Unary(unary));
        self.is_real |= unary.gives_real();
    }

    pub(crate) fn make_complex(&mut self) {
        if std::mem::take(&mut self.is_real) {
            self.push(Pointwise::Complex);
        }
    }

    /// Multiplies by a constant, together with the operation before if that does the same.
    pub(crate) fn gain(&mut self, factor: f64) {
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

    /// An unscaled transform. A real one halves or restores the last of its axes.
    pub(crate) fn transform(
        &mut self,
        direction: Direction,
        is_real: bool,
        axes: Vec<Along>,
    ) -> Result<()> {
        self.check_unreduced()?;
        self.check_unshifted()?;
        if is_real && direction == Direction::Forward && !self.is_real {
            return Err(Error::invalid(
                "`forward_real` needs real data: choose a real type with `input`, or take `real_part` first",
            ));
        }
        if axes.is_empty() {
            self.make_complex();
        }
        self.stage.request.operations.extend(self.axes.transform(direction, is_real, axes)?);
        (self.is_real, self.open_gain) = (is_real && direction == Direction::Inverse, None);
        Ok(())
    }

    /// A cosine or sine transform, scaled as in SciPy.
    pub(crate) fn cosine(
        &mut self,
        direction: Direction,
        cosine: Cosine,
        axes: Vec<Along>,
        norm: Norm,
        orthogonalize: Option<bool>,
    ) -> Result<()> {
        self.check_unreduced()?;
        self.check_unshifted()?;
        if !self.is_real {
            return Err(Error::invalid(
                "a cosine or sine transform needs real data, not complex: choose a real type with \
                 `input`, or put it before the Fourier transforms",
            ));
        }
        let cosine = if direction == Direction::Forward { cosine } else { cosine.inverse() };
        let cosine =
            Cosine { is_orthogonal: orthogonalize.unwrap_or(norm == Norm::Ortho), ..cosine };
        let operation = self.axes.cosine(cosine, axes)?;
        let factor = |along: &Along| 2.0 * norm.scale(direction, cosine.period(along.len));
        let scale = operation.axes().iter().map(factor).product();
        self.stage.request.operations.push(operation);
        self.open_gain = None;
        self.gain(scale);
        Ok(())
    }

    /// Stores these axes with frequency 0 in the middle, except for a halved one.
    pub(crate) fn shift(&mut self, mut axes: Vec<usize>) -> Result<()> {
        self.check_unshifted()?;
        axes.retain(|&axis| Some(axis) != self.axes.halved);
        self.axes.shifted = axes;
        Ok(())
    }

    pub(crate) fn begin_repeat(&mut self) -> Result<()> {
        self.check_can_loop()?;
        let (operation, axes) = (self.stage.request.operations.len(), self.axes.clone());
        self.loop_start = LoopStart { operation, axes, is_real: self.is_real, is_explicit: true };
        self.open_gain = None;
        Ok(())
    }

    pub(crate) fn repeat(&mut self, count: u64) -> Result<()> {
        self.check_can_loop()?;
        let &LoopStart { operation: first, ref axes, is_real, .. } = &self.loop_start;
        if count == 0 {
            return Err(Error::invalid("a loop runs at least once, not 0 times"));
        }
        self.axes.check_can_repeat(axes, &self.stage.request.operations[first..])?;
        if is_real && !self.is_real {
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
        let count = if operations.is_empty() { 1 } else { count };
        self.stage.request.repeat = Some(Repeat { count, operations });
        (self.loop_start.is_explicit, self.open_gain) = (false, None);
        Ok(())
    }

    /// Ends the first stage, which leaves its items dense for the reduction.
    pub(crate) fn reduce(&mut self, reduction: Reduction) -> Result<()> {
        self.check_unreduced()?;
        if reduction.frames() == Some(0) {
            return Err(Error::invalid("a mean or maximum needs at least 1 frame, not 0"));
        }
        if matches!(reduction, Reduction::Max(_) | Reduction::Peak) && !self.is_real {
            return Err(Error::invalid(
                "complex numbers have no greatest: take `magnitude` or `power` first",
            ));
        }
        let shifted = std::mem::take(&mut self.axes.shifted);
        self.stage.request.output = Access { shifted, ..self.dense() };
        if reduction.frames().is_none() {
            self.axes = Axes::new(vec![1]);
        }
        let next = Stage::new(self.options, self.axes.shape.clone(), self.dense());
        self.reduced = Some((std::mem::replace(&mut self.stage, next), reduction));
        (self.saved, self.open_gain) = (Vec::new(), None);
        Ok(())
    }

    /// Stores the data in `output`, which takes the real part if its format is real.
    pub(crate) fn finish(mut self, output: End) -> Result<Program> {
        let ((shape, access), format) = (output.access()?, self.format());
        output.check_writable(self.options.batch)?;
        let has_steps = !self.stage.request.operations.is_empty() || !self.axes.shifted.is_empty();
        if self.loop_start.is_explicit {
            return Err(Error::invalid("`begin_repeat` needs a `repeat` after it"));
        } else if format == POSITION && has_steps {
            return Err(Error::invalid("no step can follow `peak`"));
        } else if shape != self.axes.shape {
            let left = &self.axes.shape;
            return Err(Error::invalid(format!(
                "the steps leave the shape {left:?}, not {shape:?}"
            )));
        }
        let access = Access { shifted: self.axes.shifted.clone(), ..access };
        if output.is_planar {
            self.with_new(Verb::StoreImaginary, access.clone(), Source::ImaginaryOutput);
        }
        self.stage.request.output = access;
        self.stage.framed = [self.input.framed(), output.framed()];
        self.check_frames()?;

        let Self { options, input, stage, reduced, values, .. } = self;
        let (first, reducer, last) = match reduced {
            None => (stage, None, None),
            Some((first, reduction)) => {
                let reducer = Reducer::new(reduction, &first.request);
                (first, Some(reducer), (has_steps || output.format != format).then_some(stage))
            }
        };
        Ok(Program { options, input, output, first, reducer, last, values, plain: None })
    }

    pub(super) fn push(&mut self, pointwise: Pointwise) {
        self.push_operation(Operation::Pointwise(pointwise));
    }

    pub(super) fn push_operation(&mut self, operation: Operation) {
        self.open_gain = None;
        self.stage.request.operations.push(operation);
    }

    /// The data as it is now, one item straight after another.
    pub(super) fn dense(&self) -> Access {
        Access::dense(self.format(), &self.axes.shape)
    }

    /// For a step that depends on where its elements lie.
    pub(super) fn check_unshifted(&self) -> Result<()> {
        let refusal = "`shift` is done as the data is stored: put it after transforms, windows, \
                       buffers, custom code and loops";
        if self.axes.shifted.is_empty() { Ok(()) } else { Err(Error::invalid(refusal)) }
    }

    /// Only the input and the output know which array a frame belongs to.
    fn check_frames(&self) -> Result<()> {
        let [from, to] =
            self.stage.framed.each_ref().map(|it| it.as_ref().map(FramedArray::frames));
        let has_more = self.reduced.is_some()
            || self.stage.request.operands.iter().any(|operand| operand.distance > 0);
        if from.unwrap_or(1) != to.unwrap_or(1) || (from.or(to).is_some() && has_more) {
            return Err(Error::invalid(
                "each frame of the input must give one of the output, with no other array of its own",
            ));
        }
        Ok(())
    }

    pub(super) fn check_unreduced(&self) -> Result<()> {
        let refusal =
            "only steps on each element and `shift` can follow a reduction: use a second pipeline";
        if self.reduced.is_none() { Ok(()) } else { Err(Error::invalid(refusal)) }
    }

    fn check_can_loop(&self) -> Result<()> {
        if self.stage.request.repeat.is_some() {
            return Err(Error::invalid("a pipeline has at most one loop: use a second pipeline"));
        }
        self.check_unreduced().and_then(|()| self.check_unshifted())
    }
}
