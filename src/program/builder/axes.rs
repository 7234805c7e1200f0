//! Follows the length and the kind of each axis through a program's steps.

use crate::array::{Array, Direction, checked_axes};
use crate::error::{Error, Result};
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::request::{Along, Operation};

#[derive(Clone, Debug)]
pub(crate) struct Axes {
    pub(crate) shape: Vec<usize>,
    /// Of the last transform along each axis, for as long as the axis holds all its results.
    pub(crate) lens: Vec<Option<usize>>,
    /// The axis that holds a half spectrum.
    pub(crate) halved: Option<usize>,
    /// Those that are to be stored with frequency 0 in the middle.
    pub(super) shifted: Vec<usize>,
    holds: Vec<Holds>,
    /// For each axis, the samples of the last half spectrum that it has held.
    half_samples: Vec<Option<usize>>,
    /// These two are of the present leg.
    uses: Vec<Use>,
    has_real_transform: bool,
}

/// What is known of the elements along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Holds {
    Anything,
    /// The results of a forward Fourier transform, in their order.
    Spectrum,
    /// Any other results of a Fourier transform.
    Period,
    Cosines,
}

/// What a leg has done along an axis. It splits the axis for one kind and length of transform,
/// and for a sum it leaves it whole.
#[derive(Clone, Copy, Debug, Default)]
struct Use {
    transform: Option<Kind>,
    is_summed: bool,
    is_cropped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Kind {
    len: usize,
    /// If it is a cosine or sine transform.
    period: Option<usize>,
}

impl Kind {
    fn of(along: &Along, cosine: Option<Cosine>) -> Self {
        Self { len: along.len, period: cosine.map(|cosine| cosine.period(along.len)) }
    }
}

impl Axes {
    pub(super) fn new(shape: Vec<usize>) -> Self {
        let (rank, (halved, shifted, has_real_transform)) = (shape.len(), Default::default());
        let (lens, half_samples) = (vec![None; rank], vec![None; rank]);
        let (holds, uses) = (vec![Holds::Anything; rank], vec![Use::default(); rank]);
        Self { shape, lens, halved, shifted, holds, half_samples, uses, has_real_transform }
    }

    pub(super) fn begin_leg(&mut self) {
        self.uses.fill(Use::default());
        self.has_real_transform = false;
    }

    /// Whether the leg can go on with this transform. With sums `apart` it has none on its axes.
    pub(super) fn leg_takes(&self, along: &Along, cosine: Option<Cosine>, apart: bool) -> bool {
        let Use { transform, is_summed, is_cropped } = self.uses[along.axis];
        let is_alike = transform.is_none_or(|earlier| earlier == Kind::of(along, cosine));
        !is_cropped
            && !self.shifted.contains(&along.axis)
            && if is_summed { !apart } else { is_alike }
    }

    /// Whether the leg made the half spectrum on `axis`, or can take its input for one.
    pub(super) fn leg_restores(&self, axis: usize) -> bool {
        match self.has_real_transform {
            true => self.halved == Some(axis),
            false => self.uses[axis].transform.is_none(),
        }
    }

    /// Whether it can go on with a sum along `axis`.
    pub(super) fn leg_sums(&self, axis: usize, apart: bool) -> bool {
        let stays_whole = |kind: Kind| kind.period.is_none() && !apart;
        self.uses[axis].transform.is_none_or(stays_whole) && !self.shifted.contains(&axis)
    }

    /// Those whose spectrum `axis` holds.
    pub(crate) fn samples(&self, axis: usize) -> usize {
        self.lens[axis].unwrap_or(self.shape[axis])
    }

    /// Those of a half spectrum along `axis`. Its points alone leave open whether they are odd.
    pub(crate) fn samples_of_half(&self, axis: usize) -> usize {
        let points = self.shape[axis];
        self.half_samples[axis].filter(|len| len / 2 + 1 == points).unwrap_or(2 * (points - 1))
    }

    /// Fails unless `axis` holds a spectrum in its order, or may.
    pub(super) fn check_is_spectrum(&self, axis: usize, is_real: bool) -> Result<()> {
        if self.holds[axis] == Holds::Spectrum || (self.holds[axis] == Holds::Anything && !is_real)
        {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "axis {axis} holds no Fourier spectrum in its order: put this step after `forward` or \
             `forward_real`, and before any `shift`"
        )))
    }

    pub(super) fn shift(&mut self, axis: usize) {
        self.shifted.push(axis);
        if self.holds[axis] == Holds::Spectrum {
            self.holds[axis] = Holds::Period;
        }
    }

    /// Takes on what is known of `other`, if a leg can go on with such data. An axis of which nothing
    /// is known there can stay a half spectrum.
    pub(super) fn adopt(&mut self, other: &Self) -> bool {
        let half = |axes: &Self| axes.halved.map(|axis| (axis, axes.lens[axis]));
        let is_open = other.halved.is_none()
            && self.halved.is_none_or(|it| other.lens.get(it) == Some(&None));
        let can = self.shape == other.shape && (is_open || half(self) == half(other));
        for axis in (0..self.shape.len()).filter(|&axis| can && Some(axis) != self.halved) {
            (self.lens[axis], self.holds[axis]) = (other.lens[axis], other.holds[axis]);
            self.half_samples[axis] = other.half_samples[axis];
        }
        can
    }

    /// Whether the last element along `axis` is a neighbour of the first.
    pub(super) fn wraps(&self, axis: usize) -> bool {
        matches!(self.holds[axis], Holds::Spectrum | Holds::Period) && self.halved != Some(axis)
    }

    /// Fails unless the steps that led here from `start` can run again. If they are one leg's
    /// `body`, equal shapes do not show that: a half spectrum of 1 or 2 samples has as many points.
    pub(super) fn check_can_repeat(&self, start: &Self, body: Option<&[Operation]>) -> Result<()> {
        let (from, to) = (&start.shape, &self.shape);
        if from != to {
            return Err(Error::invalid(format!(
                "a loop must keep its shape, but this one turns {from:?} into {to:?}"
            )));
        }
        let Some(body) = body else { return Ok(()) };
        let first_real = body.iter().find_map(|operation| match operation {
            Operation::ToHalfSpectrum(_) => Some(None),
            Operation::FromHalfSpectrum(along) => Some(Some(along.axis)),
            _ => None,
        });
        if first_real.is_some_and(|halved| halved != self.halved) {
            return Err(Error::invalid(
                "a loop must undo each `forward_real` with an `inverse_real`",
            ));
        }
        Ok(())
    }

    /// The operations of a transform. A real one halves or restores the last of its axes.
    pub(super) fn transform(
        &mut self,
        direction: Direction,
        is_real: bool,
        mut complex: Vec<Along>,
    ) -> Result<Vec<Operation>> {
        let real = complex.pop_if(|_| is_real);
        complex.iter().try_for_each(|along| self.pad(along, None))?;
        let forward = complex.iter().chain(&real).filter(|_| direction == Direction::Forward);
        let spectra = Vec::from_iter(forward.map(|along| along.axis));
        let operations = match (real, direction) {
            (None, _) if is_real => return Err(Error::invalid("a real transform needs an axis")),
            (None, Direction::Forward) => vec![Operation::Forward(complex)],
            (None, Direction::Inverse) => vec![Operation::Inverse(complex)],
            (Some(real), Direction::Forward) => {
                self.halve(&real)?;
                vec![Operation::ToHalfSpectrum(real), Operation::Forward(complex)]
            }
            (Some(real), Direction::Inverse) => {
                self.restore(&real)?;
                vec![Operation::Inverse(complex), Operation::FromHalfSpectrum(real)]
            }
        };
        spectra.into_iter().for_each(|axis| self.holds[axis] = Holds::Spectrum);
        self.has_real_transform |= is_real;
        self.check_size().map(|()| operations)
    }

    pub(super) fn cosine(&mut self, cosine: Cosine, axes: Vec<Along>) -> Result<Operation> {
        for along in &axes {
            if (cosine.number, cosine.is_sine, along.len) == (1, false, 1) {
                return Err(Error::invalid(format!(
                    "a cosine transform of type I needs at least 2 points, but axis {} of an \
                     item of shape {:?} has 1",
                    along.axis, self.shape
                )));
            }
            self.pad(along, Some(cosine))?;
        }
        self.check_size().map(|()| Operation::Cosine(axes, cosine))
    }

    /// Leaves `len` sums along `axis`.
    pub(super) fn sum(&mut self, axis: usize, len: usize) -> Result<()> {
        self.uses[axis].is_summed = true;
        self.resize(axis, len)
    }

    /// The last transform along `axis` keeps only `len` of its results.
    pub(super) fn keep(&mut self, axis: usize, len: usize) -> Result<()> {
        self.uses[axis].is_cropped = true;
        self.resize(axis, len)
    }

    /// Leaves `len` elements along `axis`, of which nothing more is known.
    pub(super) fn resize(&mut self, axis: usize, len: usize) -> Result<()> {
        self.halved.take_if(|halved| *halved == axis);
        (self.shape[axis], self.lens[axis], self.holds[axis]) = (len, None, Holds::Anything);
        self.check_size()
    }

    /// Takes `axis` for the spectrum of `len` samples.
    pub(super) fn hold_spectrum(&mut self, axis: usize, len: usize, is_half: bool) {
        (self.lens[axis], self.holds[axis]) = (Some(len), Holds::Spectrum);
        if is_half {
            (self.halved, self.half_samples[axis]) = (Some(axis), Some(len));
        }
    }

    /// Adds an axis of length 1, while no shift is pending.
    pub(super) fn insert(&mut self, axis: usize) -> Result<()> {
        self.shape.insert(axis, 1);
        self.lens.insert(axis, None);
        self.holds.insert(axis, Holds::Anything);
        self.half_samples.insert(axis, None);
        self.uses.insert(axis, Use::default());
        self.halved = self.halved.map(|halved| halved + usize::from(halved >= axis));
        self.check_size()
    }

    /// Adds an axis as long as this one after it.
    pub(crate) fn cross(&mut self, axis: usize) -> Result<()> {
        let len = self.len_of(axis)?;
        self.insert(axis + 1).and_then(|()| self.resize(axis + 1, len))
    }

    /// Fails if there is no such axis.
    pub(crate) fn len_of(&self, axis: usize) -> Result<usize> {
        self.check_has(&[axis]).map(|()| self.shape[axis])
    }

    pub(super) fn check_has(&self, axes: &[usize]) -> Result<()> {
        checked_axes(Some(axes), self.shape.len()).map(drop)
    }

    /// Fails unless the axes exist, and each length is one that an array can have.
    pub(super) fn check_exist(&self, axes: &[Along]) -> Result<()> {
        self.check_has(&Vec::from_iter(axes.iter().map(|along| along.axis)))?;
        axes.iter()
            .try_for_each(|along| Array::new("the padded data", &[along.len], None).map(drop))
    }

    fn check_size(&self) -> Result<()> {
        let whole = |(used, &now): (&Use, &usize)| used.transform.map_or(now, |it| it.len.max(now));
        let whole = Vec::from_iter(self.uses.iter().zip(&self.shape).map(whole));
        Array::new("the data", &whole, None).map(drop)
    }

    fn pad(&mut self, along: &Along, cosine: Option<Cosine>) -> Result<()> {
        let (&Along { axis, len, .. }, present) = (along, self.shape[along.axis]);
        if self.halved == Some(axis) {
            return Err(Error::invalid(format!(
                "axis {axis} holds a half spectrum: use `inverse_real`, with that axis last. After a \
                 step that makes it real, such as `power`, a forward or cosine transform works too"
            )));
        }
        if len < present {
            return Err(Error::invalid(format!(
                "axis {axis} has {present} elements, more than the transform's length of {len}"
            )));
        }
        self.settle(along, cosine);
        Ok(())
    }

    fn halve(&mut self, along: &Along) -> Result<()> {
        debug_assert!(self.halved.is_none(), "a real half spectrum is forgotten first");
        self.pad(along, None)?;
        self.shape[along.axis] = along.len / 2 + 1;
        self.hold_spectrum(along.axis, along.len, true);
        Ok(())
    }

    /// Fails unless `axis` holds a half spectrum, or may.
    pub(crate) fn check_is_half(&self, axis: usize) -> Result<()> {
        if self.halved.map_or(self.lens[axis].is_some(), |halved| halved != axis) {
            return Err(Error::invalid(format!(
                "an inverse real transform needs a half spectrum on axis {axis}, from `forward_real` or \
                 straight from the input, with any `lengths`: for a whole one, use `inverse` and `real_part`"
            )));
        }
        Ok(())
    }

    fn restore(&mut self, along: &Along) -> Result<()> {
        let (&Along { axis, len, .. }, points) = (along, self.shape[along.axis]);
        self.check_is_half(axis)?;
        if len / 2 + 1 != points {
            return Err(Error::invalid(format!(
                "a half spectrum of {points} points is not that of {len} samples"
            )));
        }
        self.halved = None;
        self.settle(along, None);
        Ok(())
    }

    fn settle(&mut self, along: &Along, cosine: Option<Cosine>) {
        let &Along { axis, len, ref keep } = along;
        self.shape[axis] = keep.as_ref().map_or(len, |keep| (keep.start..keep.end.min(len)).len());
        let is_whole = self.shape[axis] == len;
        self.lens[axis] = is_whole.then_some(len);
        let whole = if cosine.is_some() { Holds::Cosines } else { Holds::Period };
        self.holds[axis] = if is_whole { whole } else { Holds::Anything };
        self.uses[axis].transform = Some(Kind::of(along, cosine));
        self.uses[axis].is_cropped = keep.is_some();
    }
}
