//! Plain transforms of row-major items.

use clspectra::bindings::Direction::{Forward, Inverse};
use clspectra::bindings::Program;
use clspectra::{Dct, DctKind, Fft, FftBuilder, Norm, RealFft};
use pyo3::prelude::*;

use crate::arrays::with_type;
use crate::calls::with_drivers;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::plan::Plan;

/// `function` is `fft`, `rfft`, `dct` or `dst`, or one of those after an `i`, and `shape` that of the samples.
#[derive(FromPyObject)]
pub struct Spec {
    function: String,
    precision: String,
    shape: Vec<usize>,
    axes: Vec<usize>,
    norm: String,
    measure: bool,
    r#type: usize,
    orthogonalize: bool,
}

pub fn norm_named(name: &str) -> Result<Norm> {
    match name {
        "backward" => Ok(Norm::Backward),
        "ortho" => Ok(Norm::Ortho),
        "forward" => Ok(Norm::Forward),
        _ => Err(Error::value(format!("no norm is called {name:?}"))),
    }
}

/// Plans a transform.
#[pyfunction]
pub fn fft(py: Python<'_>, device: &Device, spec: Spec) -> Result<Plan> {
    let program = with_type!(&*spec.precision, T: "float32" => f32, "float64" => f64;
        {
            let cosines = |kind| Dct::<T>::builder(&spec.shape, kind).orthogonalize(spec.orthogonalize);
            match spec.function.trim_start_matches('i') {
                "dct" => spec.program(cosines(DctKind::cosine(spec.r#type)?)),
                "dst" => spec.program(cosines(DctKind::sine(spec.r#type)?)),
                "rfft" => spec.program(RealFft::<T>::builder(&spec.shape)),
                _ => spec.program(Fft::<T>::builder(&spec.shape)),
            }
        }
    )?;
    with_drivers(py, || Ok(Plan::new(&device.0, program.load(&device.0)?)))
}

impl Spec {
    fn program<P>(&self, builder: FftBuilder<P>) -> Result<Program> {
        let builder = builder.axes(&self.axes).norm(norm_named(&self.norm)?);
        let builder = if self.measure { builder.measure() } else { builder };
        Ok(builder.program(if self.function.starts_with('i') { Inverse } else { Forward })?)
    }
}
