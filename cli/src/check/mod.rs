//! A case for every family of kernels, each compared with the host's result.

mod cosines;
mod histograms;
mod lattices;
mod pipelines;
pub mod private_memory;
mod signals;
pub mod speed;
mod transforms;

use std::fmt;

use clspectra::{Complex64, Description, Device, DeviceInfo, DeviceKind, Error, ErrorKind, Result};

type Comparison = dyn Fn(&Device) -> Result<Outcome> + Sync;

pub struct Case {
    pub family: &'static str,
    pub name: String,
    needs_f64: bool,
    run: Box<Comparison>,
}

pub struct Outcome {
    pub verdict: Verdict,
    /// The private memory of the case's plan, if it ran.
    pub private_memory: Option<usize>,
}

pub enum Verdict {
    /// A relative L2 error, and the most that rounding explains.
    Rounded {
        error: f64,
        bound: f64,
    },
    Exact,
    Unequal,
    /// The device lacks double precision, and the library said so.
    Refused,
    Failed(Error),
}

pub fn cases() -> Vec<Case> {
    [
        transforms::cases(),
        cosines::cases(),
        lattices::cases(),
        pipelines::cases(),
        signals::cases(),
        histograms::cases(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

impl Case {
    fn new(
        family: &'static str,
        name: impl Into<String>,
        run: impl Fn(&Device) -> Result<Outcome> + Sync + 'static,
    ) -> Self {
        Self { family, name: name.into(), needs_f64: false, run: Box::new(run) }
    }

    pub fn judge(&self, device: &Device) -> Outcome {
        let lacks_f64 = self.needs_f64 && !device.info().supports_f64();
        (self.run)(device).unwrap_or_else(|error| {
            let verdict = match error.kind() {
                ErrorKind::Unsupported if lacks_f64 => Verdict::Refused,
                _ => Verdict::Failed(error),
            };
            Outcome { verdict, private_memory: None }
        })
    }
}

impl Verdict {
    fn within(bound: f64, found: &[Complex64], expected: &[Complex64]) -> Self {
        if found.len() != expected.len() {
            return Self::Unequal;
        }
        let difference: f64 = found.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
        let size: f64 = expected.iter().map(Complex64::norm_sqr).sum();
        Self::Rounded { error: (difference / size).sqrt(), bound }
    }

    fn equal<T: PartialEq>(found: T, expected: T) -> Self {
        if found == expected { Self::Exact } else { Self::Unequal }
    }

    fn on(self, plan: &Description) -> Outcome {
        Outcome { verdict: self, private_memory: Some(plan.private_memory()) }
    }

    pub fn is_failure(&self) -> bool {
        match self {
            Self::Rounded { error, bound } => error.is_nan() || error > bound,
            Self::Exact | Self::Refused => false,
            Self::Unequal | Self::Failed(_) => true,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rounded { error, .. } if self.is_failure() => write!(f, "WRONG {error:.1e}"),
            Self::Rounded { error, .. } => write!(f, "ok {error:.1e}"),
            Self::Exact => f.write_str("ok exact"),
            Self::Unequal => f.write_str("WRONG"),
            Self::Refused => f.write_str("no f64"),
            Self::Failed(_) => f.write_str("FAILED"),
        }
    }
}

pub fn is_gpu(device: &DeviceInfo) -> bool {
    matches!(device.kind(), DeviceKind::DiscreteGpu | DeviceKind::IntegratedGpu)
}

/// The same on every run: uniform in [-0.5, 0.5), and exact in f32.
fn noise(len: usize, seed: u64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| f64::from(random.u32(..1 << 24)) / f64::from(1 << 24) - 0.5).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_above_the_bound_nan_and_missing_values_are_failures() {
        let expected = [Complex64::ONE, Complex64::I];
        let judged = |first: f64| Verdict::within(1e-6, &[first.into(), Complex64::I], &expected);
        assert_eq!(judged(1.0 + 1e-6).to_string(), "ok 7.1e-7");
        assert_eq!(judged(1.0 + 2e-6).to_string(), "WRONG 1.4e-6");
        assert!(judged(f64::NAN).is_failure());
        assert!(Verdict::within(1e-6, &expected[..1], &expected).is_failure());
    }
}
