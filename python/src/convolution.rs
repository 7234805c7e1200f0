//! Convolution with one filter, or with a matrix of them.

use clspectra::{
    Complex32, Complex64, Convolution, ConvolutionBuilder, ConvolutionMode, Convolvable,
};
use pyo3::prelude::*;

use crate::arrays::{Memory, with_type};
use crate::calls::with_drivers;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::plan::Plan;

/// What a convolution's builder is told.
#[pyclass(frozen, module = "clspectra._native")]
pub struct ConvolutionOptions {
    mode: ConvolutionMode,
    axes: Option<Vec<usize>>,
    matrix: Option<[usize; 2]>,
    correlate: bool,
    tight: bool,
    measure: bool,
}

#[pymethods]
impl ConvolutionOptions {
    #[new]
    #[pyo3(signature = (mode, *, axes=None, matrix=None, correlate=false, tight=false, measure=false))]
    fn new(
        mode: &str,
        axes: Option<Vec<usize>>,
        matrix: Option<[usize; 2]>,
        correlate: bool,
        tight: bool,
        measure: bool,
    ) -> Result<Self> {
        let mode = match mode {
            "full" => ConvolutionMode::Full,
            "same" => ConvolutionMode::Same,
            "valid" => ConvolutionMode::Valid,
            "circular" => ConvolutionMode::Circular,
            _ => {
                let modes = "'full', 'same', 'valid' or 'circular'";
                return Err(Error::value(format!("mode must be {modes}, not {mode:?}")));
            }
        };
        Ok(Self { mode, axes, matrix, correlate, tight, measure })
    }
}

impl ConvolutionOptions {
    fn builder<E: Convolvable>(&self, [signal, filter]: &[Vec<usize>; 2]) -> ConvolutionBuilder<E> {
        let mut builder = Convolution::builder(signal, filter).mode(self.mode);
        if let Some(axes) = &self.axes {
            builder = builder.axes(axes);
        }
        if let Some([outputs, inputs]) = self.matrix {
            builder = builder.matrix(outputs, inputs);
        }
        let builder = if self.correlate { builder.correlate() } else { builder };
        let builder = if self.tight { builder.tight() } else { builder };
        if self.measure { builder.measure() } else { builder }
    }
}

/// Plans a convolution of signals and filters of these shapes, and computes the filters' spectra.
/// Also gives the shape of one signal's result.
#[pyfunction]
pub fn convolution(
    py: Python<'_>,
    device: &Device,
    dtype: &str,
    shapes: [Vec<usize>; 2],
    options: &ConvolutionOptions,
    filters: Memory,
) -> Result<(Plan, Vec<usize>)> {
    let device = &*device.0;
    with_drivers(py, || {
        with_type!(dtype, E: "float32" => f32, "float64" => f64, "complex64" => Complex32,
        "complex128" => Complex64; {
            let builder = options.builder::<E>(&shapes);
            let plan = builder.build(device, &filters.on_device(device)?)?;
            Ok((Plan::new(device, plan.into_runner()), builder.output_shape()?))
        })
    })
}
