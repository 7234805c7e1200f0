//! Weighted sums along an axis, which the planner fuses with the steps around them.

use super::{Builder, Given};
use crate::array::Array;
use crate::error::{Error, Result};
use crate::plan::ir::request::{Access, Bands, Operation, Pointwise, SumAlong, Verb};
use crate::plan::{Format, Number};
use crate::program::leg::Source;
use crate::program::values::{Content, Reach, Slot};
use crate::room::host_zeros;

impl Builder {
    /// Replaces the elements along `axis` with `len` weighted sums of them. The matrix is an array
    /// of weights for each sum, one after another, whose `shape` broadcasts to the data's.
    pub(crate) fn sum_along(
        &mut self,
        (axis, len): (usize, usize),
        is_complex: bool,
        shape: &[usize],
        content: Content,
    ) -> Result<Given> {
        self.spread_over(shape)?;
        self.begin_sum(axis)?;
        let format = Format { is_complex, ..self.options.precision.real() };
        let all = Array::new("the matrix", &[&[len], shape].concat(), None)?.len();
        let given = self.add_slot(Slot::new(format, all, Reach::Whole, content), shape.to_vec());
        let mut access = given.access(&self.axes.shape);
        let term_stride = std::mem::replace(&mut access.strides[axis], all / len);
        let matrix = self.leg.operand(access, given.source);
        self.push_sum(SumAlong { axis, len, matrix, term_stride, bands: None }).map(|()| given)
    }

    /// Adds up the elements along `axis`. If the step before multiplied them, its factors become the
    /// weights, so that both can be part of a load.
    pub(super) fn add_up(&mut self, axis: usize) -> Result<()> {
        self.begin_sum(axis)?;
        let (mut access, source) = self.take_last_factors().unwrap_or_else(|| {
            let one = self.shared(self.options.precision.real(), &[], Content::Table(vec![1.0]));
            (one.access(&self.axes.shape), one.source)
        });
        let term_stride = std::mem::take(&mut access.strides[axis]);
        let matrix = self.leg.operand(access, source);
        self.push_sum(SumAlong { axis, len: 1, matrix, term_stride, bands: None })
    }

    /// Replaces the elements along `axis` with `len` sums. `terms_of` gives each one's positions,
    /// upwards and within the axis, with their weights.
    pub(crate) fn multiply_matrix<T: IntoIterator<Item = (usize, f64)>>(
        &mut self,
        axis: usize,
        len: usize,
        terms_of: impl Fn(usize) -> T,
    ) -> Result<()> {
        self.begin_sum(axis)?;
        if len.max(self.axes.shape[axis]) > i32::MAX as usize {
            return Err(Error::invalid(format!(
                "axis {axis} is longer than the limit of {} elements for this step",
                i32::MAX
            )));
        }
        let mut bands: Vec<f64> = host_zeros(3 * len)?;
        for (result, band) in bands.chunks_exact_mut(3).enumerate() {
            band.copy_from_slice(&band_of(terms_of(result)).map(|number| number as f64));
        }
        let most_terms = bands.chunks_exact(3).map(|band| band[1] as usize).fold(1, usize::max);
        let have_gaps = bands.chunks_exact(3).any(|band| band[2] > 1.0);
        let mut weights: Vec<f64> = host_zeros(most_terms.saturating_mul(len))?;
        for (result, band) in bands.chunks_exact(3).enumerate() {
            for (position, weight) in terms_of(result) {
                weights[(position - band[0] as usize) / band[2] as usize * len + result] = weight;
            }
        }
        let real = self.options.precision.real();
        let mut table = |format: Format, values: Vec<f64>, reach, stride| {
            let mut strides = vec![0; self.axes.shape.len()];
            strides[axis] = stride;
            let slot = Slot::new(format, values.len(), reach, Content::Table(values));
            let source = self.add_slot(slot, Vec::new()).source;
            self.leg.operand(Access::strided(format, strides, 0), source)
        };
        let positions = Format { number: Number::U32, is_complex: false };
        let bands = Some(Bands {
            operand: table(positions, bands, Reach::Unknown, 3),
            most_terms,
            have_gaps,
        });
        let matrix = table(real, weights, Reach::Whole, 1);
        self.push_sum(SumAlong { axis, len, matrix, term_stride: len, bands })
    }

    /// Turns the spectrum along `axis` into that of the same signal at `len` samples, but for its
    /// scale. Frequencies n / 2 and -n / 2 are one point of an even n, and each has half of it.
    pub(crate) fn resample(&mut self, axis: usize, len: usize) -> Result<()> {
        Array::new("the resampled data", &[len], None)?;
        self.axes.check_is_spectrum(axis, self.is_real)?;
        let (is_half, old) = (self.axes.halved == Some(axis), self.axes.samples(axis));
        if old == len {
            return Ok(());
        }
        let terms_of = |at: usize| {
            let frequency = at.min(len - at);
            let (up, down) = (frequency, old.wrapping_sub(frequency));
            let own = if at == frequency { up } else { down };
            let terms = match 2 * frequency {
                twice if twice > old => [None, None],
                twice if twice == old => [Some((own, 0.5)), None],
                twice if twice == len && is_half => [Some((up, 2.0)), None],
                twice if twice == len => [Some((up, 1.0)), Some((down, 1.0))],
                _ => [Some((own, 1.0)), None],
            };
            terms.into_iter().flatten()
        };
        self.multiply_matrix(axis, if is_half { len / 2 + 1 } else { len }, terms_of)?;
        self.axes.hold_spectrum(axis, len, is_half);
        Ok(())
    }

    fn begin_sum(&mut self, axis: usize) -> Result<()> {
        self.axes.check_has(&[axis])?;
        if !self.axes.leg_sums(axis, self.options.sums_apart) {
            self.cut();
        }
        Ok(())
    }

    fn push_sum(&mut self, sum: SumAlong) -> Result<()> {
        self.axes.sum(sum.axis, sum.len)?;
        self.is_real &= !self.leg.request.operands[sum.matrix].format.is_complex;
        self.push_operation(Operation::SumAlong(sum));
        Ok(())
    }

    /// Takes back the last operation, if that multiplies by a buffer that can serve as weights.
    fn take_last_factors(&mut self) -> Option<(Access, Source)> {
        let last = self.open_operations().last();
        let Some(&Operation::Pointwise(Pointwise::With(Verb::Multiply, operand))) = last else {
            return None;
        };
        let (access, source) =
            (self.leg.request.operands[operand].clone(), self.leg.sources[operand]);
        let serves = matches!(source, Source::Slot(_))
            && access.format.number == self.options.precision.number();
        serves.then(|| self.leg.request.operations.pop()).map(|_| (access, source))
    }
}

/// The first position, the count and the step of the fewest evenly spaced ones that hold all these.
fn band_of(terms: impl IntoIterator<Item = (usize, f64)>) -> [usize; 3] {
    let mut positions = terms.into_iter().map(|(position, _)| position);
    let Some(first) = positions.next() else { return [0, 0, 1] };
    let (mut reach, mut step) = (0, 0);
    for position in positions {
        reach = position - first;
        let mut other = reach;
        while other > 0 {
            (step, other) = (other, step % other);
        }
    }
    [first, reach / step.max(1) + 1, step.max(1)]
}
