//! The options of a plain transform, and the programs that compute it.

use super::lattice::LatticeSides;
use crate::array::{Direction, Layout, Norm, checked_axes};
use crate::error::{Error, Result};
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::request::{Along, Precision, Unary};
use crate::program::{Builder, End, Options, Plain, Program};

#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub(super) options: Options,
    is_real: bool,
    shape: Vec<usize>,
    pub(super) axes: Option<Vec<usize>>,
    pub(super) norm: Norm,
    /// The layouts of the input and the output, or of a real transform's samples and spectrum.
    pub(super) layouts: [Option<Layout>; 2],
    pub(crate) only: Option<Direction>,
    /// For a lattice, the shape is its box, all axes are transformed, and there are no layouts.
    pub(crate) lattice: Option<LatticeSides>,
    /// A real transform is this one, if there is one, and otherwise Fourier's.
    pub(crate) cosine: Option<Cosine>,
    pub(crate) orthogonalize: Option<bool>,
}

impl Spec {
    pub(crate) fn new(shape: &[usize], precision: Precision, is_real: bool) -> Self {
        let options = Options { adapts_to_calls: true, ..Options::new(precision) };
        let shape = shape.to_vec();
        let (axes, norm, layouts, only, lattice, cosine, orthogonalize) = Default::default();
        Self { options, is_real, shape, axes, norm, layouts, only, lattice, cosine, orthogonalize }
    }

    /// Whether the input is like the output, so that one set of kernels serves both directions.
    pub(super) fn is_symmetric(&self) -> bool {
        !self.is_real && !self.lattice.is_some_and(|lattice| lattice.is_box_order)
    }

    /// A program for each direction that needs kernels of its own.
    pub(super) fn programs(&self) -> Result<Vec<Program>> {
        let only = self.only.or(self.is_symmetric().then_some(Direction::Forward));
        let directions = only.map_or(vec![Direction::Forward, Direction::Inverse], |it| vec![it]);
        directions.into_iter().map(|direction| self.program(direction)).collect()
    }

    pub(super) fn program(&self, direction: Direction) -> Result<Program> {
        let axes = checked_axes(self.axes.as_deref(), self.shape.len())?;
        let program = match self.cosine {
            Some(cosine) => self.cosine_program(direction, &axes, cosine)?,
            None => self.fourier_program(direction, axes)?,
        };
        if self.options.in_place {
            program.check_in_place()?;
        }
        Ok(program)
    }

    fn cosine_program(
        &self,
        direction: Direction,
        axes: &[usize],
        cosine: Cosine,
    ) -> Result<Program> {
        let ([from, to], format) = (self.layouts.clone(), self.options.precision.real());
        let mut builder =
            Builder::new(self.options, End::new("the input", format, &self.shape, from)?)?;
        let axes = axes.iter().map(|&axis| Along::new(axis, self.shape[axis])).collect();
        builder.cosine(direction, cosine, axes, self.norm, self.orthogonalize)?;
        builder.finish(End::new("the output", format, &self.shape, to)?)
    }

    fn fourier_program(&self, direction: Direction, axes: Vec<usize>) -> Result<Program> {
        let plain = Plain {
            kind: self.lattice.map_or("fft", LatticeSides::kind),
            shape: self.shape.clone(),
            halved: axes.last().copied().filter(|_| self.is_real),
            is_inverse: direction == Direction::Inverse && !self.is_symmetric(),
            axes,
        };
        let [input, output] = self.ends(plain.halved, direction)?;
        let axes = plain.axes.iter().map(|&axis| Along::new(axis, self.shape[axis])).collect();
        let mut builder = Builder::new(self.options, input)?;
        builder.values.add_scalars(&self.gains(direction, &plain));
        if self.is_real {
            builder.transform(direction, true, axes)?;
        } else {
            builder.unary(Unary::Gain(2));
            builder.transform(Direction::Forward, false, axes)?;
        }
        builder.unary(Unary::Gain(0));
        let mut program = builder.finish(output)?;
        program.plain = Some(plain);
        Ok(program)
    }

    /// The factors for the real and the imaginary parts, first as they are stored and then as they
    /// are loaded. A complex inverse conjugates both times.
    pub(super) fn gains(&self, direction: Direction, plain: &Plain) -> [f64; 4] {
        let scale = self.norm.scale(direction, plain.points());
        let sign = if self.is_real || direction == Direction::Forward { 1.0 } else { -1.0 };
        [scale, scale * sign, 1.0, sign]
    }

    /// Describes the input and the output of the transform in this direction.
    fn ends(&self, halved: Option<usize>, direction: Direction) -> Result<[End; 2]> {
        let ([mut first, second], precision) = (self.layouts.clone(), self.options.precision);
        if !self.is_real {
            let [from, to] = self.lattice.map_or([None; 2], |sides| sides.maps(direction));
            let end = |name, layout| End::new(name, precision.complex(), &self.shape, layout);
            let input = End { lattice: from, ..end("the input", first)? };
            return Ok([input, End { lattice: to, ..end("the output", second)? }]);
        }
        let halved = halved.ok_or_else(|| Error::invalid("a real transform needs an axis"))?;
        let mut half = self.shape.clone();
        half[halved] = half[halved] / 2 + 1;
        if self.options.in_place && first.is_none() {
            let mut padded = half.clone();
            padded[halved] = padded[halved].saturating_mul(2);
            first = Some(Layout::dense(&padded));
        }
        let samples = End::new("the array of samples", precision.real(), &self.shape, first)?;
        let spectrum = End::new("the spectrum", precision.complex(), &half, second)?;
        Ok(if direction == Direction::Forward { [samples, spectrum] } else { [spectrum, samples] })
    }
}
