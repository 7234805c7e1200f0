//! From a plan's settings to the programs that `Fft` and `RealFft` would run for them.

use clspectra::bindings::Direction::{self, Forward, Inverse};
use clspectra::bindings::{Function, Program, Side};
use clspectra::{Fft, Norm, RealFft, Scalar};

use crate::settings::{Layout, Location, Order, Precision, Settings, check_lengths};
use crate::status::{Failure, INVALID_PLAN, Result, TRANSPOSED_NOTIMPLEMENTED};

impl Settings {
    /// A scaled program for each direction that the plan has, the forward one first.
    pub fn programs(&self) -> Result<Vec<Program>> {
        check_lengths(&self.lengths)?;
        self.check_location()?;
        let directions = self.real_direction().map_or(vec![Forward, Inverse], |only| vec![only]);
        let program = |direction| {
            let mut program = match self.precision {
                Precision::Double => self.unscaled::<f64>(direction),
                _ => self.unscaled::<f32>(direction),
            }?;
            program.scale(self.scales[direction as usize]);
            Ok(program)
        };
        directions.into_iter().map(program).collect()
    }

    /// What joins the two buffers of a planar side. As a callback, it leaves the planner a complex
    /// array, which can be transformed in place.
    pub fn planes(&self, side: Side) -> Function {
        let part = if self.precision == Precision::Double { "double" } else { "float" };
        let source =
            format!("#define PART {part}\n#define PAIR {part}2\n{}", include_str!("planes.cl"));
        let name = if side == Side::Input { "load" } else { "store" };
        Function { name: name.into(), source, local_bytes: 0 }
    }

    fn unscaled<T: Scalar>(&self, direction: Direction) -> Result<Program> {
        let (shape, [from, to]) = (reversed(&self.lengths), self.places()?);
        if self.real_direction().is_none() {
            let fft = Fft::<T>::builder(shape).norm(Norm::None).batch(self.batch);
            return Ok(fft.input_layout(from).output_layout(to).program(direction)?);
        }
        let fft = RealFft::<T>::builder(shape).norm(Norm::None).batch(self.batch);
        let [samples, spectrum] = if direction == Forward { [from, to] } else { [to, from] };
        Ok(fft.sample_layout(samples).spectrum_layout(spectrum).program(direction)?)
    }

    /// Where the elements of the input and the output lie.
    fn places(&self) -> Result<[clspectra::Layout; 2]> {
        let [from, mut to] = [self.strides_of(Side::Input)?, self.strides_of(Side::Output)?];
        let swapped;
        if self.order == Order::Transposed {
            swapped = self.transposed(to)?;
            to = &swapped;
        }
        let place = |side: Side, strides| {
            let distance = match self.batch {
                1 => self.distance_when_alone(self.layouts[side as usize], strides),
                _ => self.distances[side as usize],
            };
            clspectra::Layout::strided(reversed(strides), distance)
        };
        Ok([place(Side::Input, from), place(Side::Output, to)])
    }

    fn strides_of(&self, side: Side) -> Result<&[usize]> {
        let (strides, lengths) = (&self.strides[side as usize], &self.lengths);
        let too_few = || format!("the strides {strides:?} are too few for the lengths {lengths:?}");
        strides.get(..lengths.len()).ok_or_else(|| Failure::new(INVALID_PLAN, too_few()))
    }

    /// The distance of a batch of 1 places nothing, and programs leave it at anything. With the one
    /// that our other interfaces would have, the plan is theirs, and so are its tuning records.
    fn distance_when_alone(&self, layout: Layout, strides: &[usize]) -> usize {
        let (mut lengths, half) = (self.lengths.clone(), self.lengths[0] / 2 + 1);
        lengths[0] = match (layout, self.location) {
            (Layout::HermitianInterleaved | Layout::HermitianPlanar, _) => half,
            (Layout::Real, Location::InPlace) => half.saturating_mul(2),
            _ => lengths[0],
        };
        lengths
            .iter()
            .zip(strides)
            .map(|(len, &stride)| len.saturating_mul(stride))
            .fold(1, usize::max)
    }

    fn transposed(&self, strides: &[usize]) -> Result<[usize; 2]> {
        match self.lengths[..] {
            [inner, outer] if self.real_direction().is_none() && strides == [1, inner] => {
                Ok([outer, 1])
            }
            _ => Err(Failure::new(
                TRANSPOSED_NOTIMPLEMENTED,
                "only a complex plan of two dimensions, with the default output strides, can transpose",
            )),
        }
    }

    fn check_location(&self) -> Result<()> {
        let refusal = if self.location == Location::OutOfPlace {
            return Ok(());
        } else if self.layouts[0].is_planar() != self.layouts[1].is_planar() {
            "in place, both sides are planar or neither is"
        } else if self.real_direction().is_none()
            && (self.distances[0] != self.distances[1]
                || self.strides_of(Side::Input)? != self.strides_of(Side::Output)?)
        {
            "in place, the two sides of a complex plan need the same strides and distance"
        } else {
            return Ok(());
        };
        Err(Failure::new(INVALID_PLAN, refusal))
    }
}

/// Our axes are outermost first, so the one that a real transform halves is the last.
fn reversed(values: &[usize]) -> Vec<usize> {
    values.iter().rev().copied().collect()
}
