//! One call for every kind of row.

use clspectra::{
    Dct, DctKind, Description, Device, Fft, Norm, RealFft, Result, Scalar, View, ViewMut,
};

use super::row::Row;

/// A precision that is timed.
pub trait Real: Scalar + rustfft::FftNum + Default + Into<f64> {
    const MANTISSA_BITS: u32;

    fn rounded(value: f64) -> Self;
}

impl Real for f32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS;

    fn rounded(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS;

    fn rounded(value: f64) -> Self {
        value
    }
}

/// A row's plan. Like the peers' plans, it scales nothing.
pub struct Plan<T: Real> {
    transform: Transform<T>,
    inverse: bool,
    in_place: bool,
}

enum Transform<T: Real> {
    Complex(Fft<T>),
    Real(RealFft<T>),
    Cosine(Dct<T>),
}

impl<T: Real> Plan<T> {
    pub fn new(row: &Row, device: &Device) -> Result<Self> {
        // Each builder is told what will run, so that it compiles nothing else.
        let transform = if let Some(number) = row.cosine {
            let both = Dct::builder(&row.shape, DctKind::cosine(number)?).norm(Norm::None);
            Transform::Cosine(both.forward_only().build(device)?)
        } else if row.real {
            let both = RealFft::builder(&row.shape).norm(Norm::None);
            let builder = if row.inverse { both.inverse_only() } else { both.forward_only() };
            Transform::Real(builder.build(device)?)
        } else {
            let plain = Fft::builder(&row.shape).norm(Norm::None);
            let builder = if row.in_place { plain.in_place() } else { plain };
            Transform::Complex(builder.build(device)?)
        };
        Ok(Self { transform, inverse: row.inverse, in_place: row.in_place })
    }

    pub fn description(&self) -> Description {
        match &self.transform {
            Transform::Complex(fft) => fft.describe(),
            Transform::Real(fft) => fft.describe(),
            Transform::Cosine(dct) => dct.describe(),
        }
    }

    /// Enqueues the transform. In place, it works on `output` alone.
    pub fn run(&self, input: View<T>, output: ViewMut<T>) -> Result<()> {
        match &self.transform {
            Transform::Cosine(dct) => dct.forward(input, output),
            Transform::Real(fft) if self.inverse => fft.inverse(input.as_complex()?, output),
            Transform::Real(fft) => fft.forward(input, output.into_complex()?),
            Transform::Complex(fft) => match (self.inverse, self.in_place) {
                (false, false) => fft.forward(input.as_complex()?, output.into_complex()?),
                (true, false) => fft.inverse(input.as_complex()?, output.into_complex()?),
                (false, true) => fft.forward_in_place(output.into_complex()?),
                (true, true) => fft.inverse_in_place(output.into_complex()?),
            },
        }
    }
}
