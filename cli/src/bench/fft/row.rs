//! A transform to time, and its name: `c32:1024`, `r64:256x256:inverse`, `c32:1000:in-place`,
//! `r32:8x8:dct2`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

#[derive(Clone, PartialEq)]
pub struct Row {
    /// Between real data and half a spectrum.
    pub real: bool,
    /// Of a real row: between real data and its cosine transform of this type, instead.
    pub cosine: Option<usize>,
    /// In f64.
    pub double: bool,
    pub shape: Vec<usize>,
    pub inverse: bool,
    pub in_place: bool,
}

impl Row {
    pub fn points(&self) -> usize {
        self.shape.iter().product()
    }

    /// The length of the Fourier transform that the row's transform along `length` points stands for.
    pub fn period(&self, length: usize) -> usize {
        match self.cosine {
            None => length,
            Some(1) => 2 * length - 2,
            Some(_) => 2 * length,
        }
    }

    /// The length of the spectrum's last axis.
    pub fn spectrum_width(&self) -> usize {
        let width = self.shape[self.shape.len() - 1];
        if self.real { width / 2 + 1 } else { width }
    }

    /// The real numbers in one item's input and in its output.
    pub fn scalars(&self) -> (usize, usize) {
        let lines = self.points() / self.shape[self.shape.len() - 1];
        let (signal, spectrum) = (self.signal_scalars(), 2 * lines * self.spectrum_width());
        let spectrum = if self.cosine.is_some() { signal } else { spectrum };
        if self.inverse { (spectrum, signal) } else { (signal, spectrum) }
    }

    /// The size of one item before the forward transform.
    pub fn item_bytes(&self) -> usize {
        self.signal_scalars() * if self.double { size_of::<f64>() } else { size_of::<f32>() }
    }

    /// The most calls that can feed on their own output. Each multiplies the values by about the
    /// root of the points, and 2^110 leaves some room below f32's infinity.
    pub fn most_repeats(&self) -> usize {
        // The peers' real inverses overwrite their input too, and all must be timed alike.
        let feeds_itself = self.in_place || (self.real && self.inverse);
        if feeds_itself { (220.0 / self.log_points()) as usize } else { usize::MAX }
    }

    /// The relative L2 error that the library promises.
    pub fn error_bound(&self) -> f64 {
        // In f64 the reference errs as much as the result.
        let epsilon = if self.double { 2.0 * f64::EPSILON } else { f32::EPSILON.into() };
        let allowance = if self.periods().all(|period| is_smooth(period, 13)) { 1.0 } else { 2.0 };
        allowance * epsilon * self.log_points().sqrt()
    }

    fn signal_scalars(&self) -> usize {
        self.points() * if self.real { 1 } else { 2 }
    }

    fn periods(&self) -> impl Iterator<Item = usize> {
        self.shape.iter().map(|&length| self.period(length))
    }

    fn log_points(&self) -> f64 {
        self.periods().map(|period| period as f64).product::<f64>().log2().max(1.0)
    }

    fn parse(name: &str) -> Result<Self> {
        let mut parts = name.split(':');
        let (real, double) = match parts.next() {
            Some("c32") => (false, false),
            Some("c64") => (false, true),
            Some("r32") => (true, false),
            Some("r64") => (true, true),
            _ => bail!("the type must be c32, c64, r32 or r64"),
        };
        let lengths = parts.next().unwrap_or_default().split('x').map(str::parse);
        let shape: Vec<usize> =
            lengths.collect::<Result<_, _>>().context("the shape must look like 1024 or 32x48")?;
        let points: f64 = shape.iter().map(|&length| length as f64).product();
        ensure!((1.0..=u32::MAX.into()).contains(&points), "it must have 1 to 2^32 - 1 points");

        let mut row = Self { real, cosine: None, double, shape, inverse: false, in_place: false };
        for modifier in parts {
            match modifier {
                "inverse" => row.inverse = true,
                "in-place" if real => bail!("only complex rows are timed in place"),
                "in-place" => row.in_place = true,
                "dct1" | "dct2" | "dct3" | "dct4" if real => {
                    row.cosine = modifier[3..].parse().ok()
                }
                _ => {
                    bail!("the modifiers are inverse and in-place, and dct1 to dct4 for real rows")
                }
            }
        }
        ensure!(row.cosine.is_none() || !row.inverse, "the inverse of dct2 is timed as dct3");
        ensure!(row.cosine != Some(1) || !row.shape.contains(&1), "dct1 needs at least 2 points");
        Ok(row)
    }
}

/// Whether `number` has no prime factor above `largest`.
pub fn is_smooth(mut number: usize, largest: usize) -> bool {
    for factor in 2..=largest {
        while number.is_multiple_of(factor) {
            number /= factor;
        }
    }
    number == 1
}

impl FromStr for Row {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::parse(name).with_context(|| format!("{name:?} is not a row"))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.real { 'r' } else { 'c' };
        let bits = if self.double { 64 } else { 32 };
        let shape: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        let inverse = if self.inverse { ":inverse" } else { "" };
        let in_place = if self.in_place { ":in-place" } else { "" };
        let cosine = self.cosine.map_or(String::new(), |number| format!(":dct{number}"));
        write!(f, "{kind}{bits}:{}{cosine}{inverse}{in_place}", shape.join("x"))
    }
}
