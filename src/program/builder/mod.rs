//! The one writer of requests. It checks each step against the data that the steps before it leave,
//! so that the planner can trust what it is given. A step that cannot join the present request
//! starts another.

mod axes;
mod custom;
mod loops;
mod nodes;
mod operands;
mod reductions;
mod saved;
mod sums;
mod views;

use axes::Axes;
pub(crate) use custom::CustomCode;
use loops::OpenLoop;
pub(crate) use operands::Given;
use saved::Saved;

use super::end::End;
use super::leg::{Leg, Source};
use super::route::{Home, Node, Route};
use super::values::{Named, Values};
use super::{Options, Program};
use crate::array::{Direction, Norm};
use crate::engine::reduction::Joiner;
use crate::error::{Error, Result};
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::frames::FramedArray;
use crate::plan::ir::request::{Access, Along, Operation, Pointwise, Unary, Verb};
use crate::plan::{Format, Number};

/// The format of a peak's position.
pub(crate) const POSITION: Format = Format { number: Number::U64, is_complex: false };

pub(crate) struct Builder {
    options: Options,
    input: End,
    axes: Axes,
    is_real: bool,
    is_position: bool,
    pub(crate) values: Values,
    /// The leg being written. Its output is set at its end.
    leg: Leg,
    /// The nodes before it, back to the input or the joiner.
    route: Route,
    /// The joiner, with the route that it ended.
    joined: Option<(Route, Joiner)>,
    saved: Vec<Saved>,
    /// The first scalar of the last operation, if that is a gain that others can join.
    open_gain: Option<usize>,
    /// The leg's operations before this one lie beyond the start or the end of a loop.
    first_open: usize,
    open_loop: Option<OpenLoop>,
    has_loop: bool,
    /// The operations and nodes so far.
    work: usize,
}

impl Builder {
    pub(crate) fn new(options: Options, input: End) -> Result<Self> {
        if input.array.layout.distance == 0 && options.batch.is_none() {
            return Err(Error::invalid(
                "with an input distance of 0, give the plan the number of items with `batch`",
            ));
        }
        let ((shape, access), is_planar) = (input.access()?, input.is_planar);
        let mut builder = Self {
            leg: Leg::new(options, shape.clone(), access.clone()),
            options,
            is_real: !input.format.is_complex && !is_planar,
            input,
            axes: Axes::new(shape),
            is_position: false,
            values: Values::default(),
            route: Route::default(),
            joined: None,
            saved: Vec::new(),
            open_gain: None,
            first_open: 0,
            open_loop: None,
            has_loop: false,
            work: 0,
        };
        if is_planar {
            builder.with_new(Verb::LoadImaginary, access, Source::ImaginaryInput);
        }
        Ok(builder)
    }

    pub(crate) fn axes(&self) -> &Axes {
        &self.axes
    }

    /// It grows with each step that does something of its own.
    pub(crate) fn work(&self) -> usize {
        self.work
    }

    pub(crate) fn joins_items(&self) -> bool {
        self.joined.is_some()
    }

    /// The format that holds the data as it is now.
    pub(crate) fn format(&self) -> Format {
        let number = self.options.precision.number();
        if self.is_position { POSITION } else { Format { number, is_complex: !self.is_real } }
    }

    pub(crate) fn unary(&mut self, unary: Unary) {
        // Earlier steps can leave -0 or NaN in the imaginary part that real data does not have.
        if self.is_real && unary.mixes_parts() {
            self.push(Pointwise::Unary(Unary::RealPart));
        }
        self.push(Pointwise::Unary(unary));
        self.is_real |= unary.gives_real();
    }

    /// A function with these parameters. Gives the number of the first among the program's scalars.
    pub(crate) fn unary_with(&mut self, unary: fn(usize) -> Unary, scalars: &[f64]) -> usize {
        let first = self.values.add_scalars(scalars);
        self.unary(unary(first - self.leg.first_scalar));
        first
    }

    /// Adds a scalar, and gives its number in the leg.
    fn scalar(&mut self, value: f64) -> (usize, Named) {
        let number = self.values.add_scalars(&[value]);
        (
            number - self.leg.first_scalar,
            Named::Scalars { numbers: number..number + 1, factor: 1.0 },
        )
    }

    pub(crate) fn make_complex(&mut self) {
        if std::mem::take(&mut self.is_real) {
            self.push(Pointwise::Complex);
        }
    }

    /// For a step that compares elements.
    pub(crate) fn check_ordered(&self) -> Result<()> {
        let refusal = "complex numbers have no greatest or least: \
                       take `magnitude`, `power` or `real_part` first";
        if self.is_real { Ok(()) } else { Err(Error::invalid(refusal)) }
    }

    /// Multiplies by a constant, together with the operation before if that does the same.
    pub(crate) fn gain(&mut self, factor: f64) {
        let stays_in_range =
            |&first: &usize| ((self.values.scalars[first] * factor) as f32).is_normal();
        let first = self.open_gain.filter(stays_in_range);
        let first = first.unwrap_or_else(|| self.unary_with(Unary::Gain, &[1.0; 2]));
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
        if is_real && direction == Direction::Forward && !self.is_real {
            return Err(Error::invalid(
                "a real transform needs real data: choose a real type with `input`, or take `real_part` first",
            ));
        }
        self.axes.check_exist(&axes)?;
        let restores = is_real && direction == Direction::Inverse;
        let restored = axes.last().filter(|_| restores);
        if !axes.iter().all(|along| self.axes.leg_takes(along, None, self.options.sums_apart))
            || restored.is_some_and(|along| !self.axes.leg_restores(along.axis))
        {
            self.cut();
        }
        if axes.is_empty() {
            self.make_complex();
        }
        let operations = self.axes.transform(direction, is_real, axes)?;
        operations.into_iter().for_each(|operation| self.push_operation(operation));
        self.is_real = restores;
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
        if !self.is_real {
            return Err(Error::invalid(
                "a cosine or sine transform needs real data, not complex: choose a real type with \
                 `input`, or put it before the Fourier transforms",
            ));
        }
        let cosine = if direction == Direction::Forward { cosine } else { cosine.inverse() };
        let cosine =
            Cosine { is_orthogonal: orthogonalize.unwrap_or(norm == Norm::Ortho), ..cosine };
        self.axes.check_exist(&axes)?;
        if !axes.iter().all(|along| self.axes.leg_takes(along, Some(cosine), true)) {
            self.cut();
        }
        let operation = self.axes.cosine(cosine, axes)?;
        let factor = |along: &Along| 2.0 * norm.scale(direction, cosine.period(along.len));
        let scale = operation.axes().iter().map(factor).product();
        self.push_operation(operation);
        self.gain(scale);
        Ok(())
    }

    /// Stores these axes with frequency 0 in the middle, except for a halved one.
    pub(crate) fn shift(&mut self, mut axes: Vec<usize>) {
        axes.retain(|&axis| Some(axis) != self.axes.halved);
        self.finish_shift(|axis| axes.contains(&axis));
        axes.into_iter().for_each(|axis| self.axes.shift(axis));
    }

    /// Stores the data in `output`, which takes the real part if its format is real.
    pub(crate) fn finish(mut self, output: End) -> Result<Program> {
        let (shape, access) = output.access()?;
        output.check_writable(self.options.batch)?;
        if shape != self.axes.shape {
            let left = &self.axes.shape;
            return Err(Error::invalid(format!(
                "the steps leave the shape {left:?}, not {shape:?}"
            )));
        }
        let is_ready = self.lies_dense() && output.is_dense() && output.format == self.format();
        let distance = access.distance;
        match (self.leg.homes[0], self.route.nodes.last_mut()) {
            (Home::Joiner, _) if is_ready => {}
            (home, Some(Node::Reducer(_, [_, to]))) if is_ready && *to == home => {
                *to = Home::Caller;
            }
            _ => {
                if output.is_planar {
                    let access = Access { shifted: self.axes.shifted.clone(), ..access.clone() };
                    self.with_new(Verb::StoreImaginary, access, Source::ImaginaryOutput);
                }
                self.leg.framed = [self.input.framed(), output.framed()];
                self.check_frames()?;
                self.end_leg(Home::Caller, access);
            }
        }
        let Self { options, input, route, joined, values, .. } = self;
        let route = route.finished(distance);
        let (first, joiner, last) = match joined {
            None => (route, None, None),
            Some((first, joiner)) => {
                (first, Some(joiner), (!route.nodes.is_empty()).then_some(route))
            }
        };
        Ok(Program { options, input, output, first, joiner, last, values, plain: None })
    }

    fn push(&mut self, pointwise: Pointwise) {
        self.push_operation(Operation::Pointwise(pointwise));
    }

    fn push_operation(&mut self, operation: Operation) {
        (self.open_gain, self.work) = (None, self.work + 1);
        self.leg.request.operations.push(operation);
    }

    /// The operations that a next step may still change.
    fn open_operations(&mut self) -> &mut [Operation] {
        &mut self.leg.request.operations[self.first_open..]
    }

    /// The data as it is now, one item straight after another.
    fn dense(&self) -> Access {
        Access::dense(self.format(), &self.axes.shape)
    }

    /// Only the input and the output know which array a frame belongs to.
    fn check_frames(&self) -> Result<()> {
        let [from, to] = self.leg.framed.each_ref().map(|it| it.as_ref().map(FramedArray::frames));
        let has_more = self.leg.homes[0] != Home::Caller
            || self.leg.request.operands.iter().any(|operand| operand.distance > 0);
        if from.unwrap_or(1) != to.unwrap_or(1) || (from.or(to).is_some() && has_more) {
            return Err(Error::invalid(
                "each frame of the input must give one of the output, with no other array of its own",
            ));
        }
        Ok(())
    }
}
