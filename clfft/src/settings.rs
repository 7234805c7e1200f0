//! What the setters say of a plan. None of them changes what another has said.

use clspectra::bindings::Direction;

use crate::status::{Failure, NOTIMPLEMENTED, Result};

/// Declares the header's enums that count from 1.
macro_rules! enums {
    ($($name:ident { $first:ident, $($other:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum $name { $first = 1, $($other),* }

        impl TryFrom<i32> for $name {
            type Error = Failure;

            fn try_from(code: i32) -> Result<Self> {
                let unknown = || Failure::invalid(format_args!("{code} is no {}", stringify!($name)));
                [Self::$first, $(Self::$other),*].into_iter().find(|&it| it as i32 == code).ok_or_else(unknown)
            }
        }
    )*};
}

enums! {
    Layout { ComplexInterleaved, ComplexPlanar, HermitianInterleaved, HermitianPlanar, Real }
    Precision { Single, Double, SingleFast, DoubleFast }
    Location { InPlace, OutOfPlace }
    Order { Natural, Transposed }
}

impl Layout {
    /// Whether the real and the imaginary parts have a buffer each.
    pub fn is_planar(self) -> bool {
        matches!(self, Self::ComplexPlanar | Self::HermitianPlanar)
    }

    pub fn can_become(self, output: Self) -> bool {
        use Layout::*;
        matches!(
            (self, output),
            (ComplexInterleaved | ComplexPlanar, ComplexInterleaved | ComplexPlanar)
                | (Real, HermitianInterleaved | HermitianPlanar)
                | (HermitianInterleaved | HermitianPlanar, Real)
        )
    }
}

pub(crate) fn direction(code: i32) -> Result<Direction> {
    match code {
        -1 => Ok(Direction::Forward),
        1 => Ok(Direction::Inverse),
        _ => Err(Failure::invalid(format_args!("the direction is {code}, but must be -1 or 1"))),
    }
}

pub(crate) fn rank(dimensions: i32) -> Result<usize> {
    let refusal = || format!("a plan has 1 to 3 dimensions, not {dimensions}");
    let known = (1..=3).contains(&dimensions).then_some(dimensions as usize);
    known.ok_or_else(|| Failure::new(NOTIMPLEMENTED, refusal()))
}

pub(crate) fn check_lengths(lengths: &[usize]) -> Result<()> {
    if lengths.contains(&0) {
        return Err(Failure::invalid(format_args!("one of the lengths {lengths:?} is 0")));
    }
    Ok(())
}

/// Lengths and strides are innermost first. Of two values, the input's is the first.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub lengths: Vec<usize>,
    /// There can be more or fewer of them than there are lengths.
    pub strides: [Vec<usize>; 2],
    pub distances: [usize; 2],
    pub batch: usize,
    pub layouts: [Layout; 2],
    pub precision: Precision,
    pub location: Location,
    pub order: Order,
    /// For each [`Direction`].
    pub scales: [f64; 2],
}

impl Settings {
    pub fn new(lengths: &[usize]) -> Result<Self> {
        check_lengths(lengths)?;
        let points = lengths.iter().try_fold(1_usize, |points, &len| points.checked_mul(len));
        let too_large = || Failure::invalid(format_args!("the lengths {lengths:?} are too large"));
        let points = points.ok_or_else(too_large)?;
        let strides = Vec::from_iter((0..lengths.len()).map(|n| lengths[..n].iter().product()));
        Ok(Self {
            lengths: lengths.to_vec(),
            strides: [strides.clone(), strides],
            distances: [points; 2],
            batch: 1,
            layouts: [Layout::ComplexInterleaved; 2],
            precision: Precision::Single,
            location: Location::InPlace,
            order: Order::Natural,
            scales: [1.0, 1.0 / points as f64],
        })
    }

    /// The one direction that the layouts of a real transform leave it.
    pub fn real_direction(&self) -> Option<Direction> {
        match self.layouts {
            [Layout::Real, _] => Some(Direction::Forward),
            [_, Layout::Real] => Some(Direction::Inverse),
            _ => None,
        }
    }

    /// As baking leaves them: a complex plan loses its axes of length 1, but keeps one axis.
    pub fn baked(&self) -> Self {
        let mut baked = self.clone();
        for axis in (0..self.lengths.len()).rev() {
            if self.lengths[axis] == 1 && baked.lengths.len() > 1 && self.real_direction().is_none()
            {
                let lists = baked.strides.iter_mut().chain([&mut baked.lengths]);
                lists.filter(|list| axis < list.len()).for_each(|list| _ = list.remove(axis));
            }
        }
        baked
    }
}
