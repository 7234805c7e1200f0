//! The library's builder, in either precision.

use clspectra::bindings::runner_of;
use clspectra::{PipelineBuilder, Scalar};
use pyo3::prelude::*;

use super::Pipeline;
use super::steps::Step;
use crate::arrays::{with_element, with_type};
use crate::calls::with_drivers;
use crate::device::Device;
use crate::error::Result;
use crate::fork::Owned;

/// The steps so far, which can tell the shape that a next step meets.
#[pyclass(frozen, module = "clspectra._native")]
pub struct Builder(Owned<Box<dyn Steps>>);

trait Steps: Send + Sync {
    fn followed_by(&self, steps: &[Step]) -> Result<Builder>;
    fn shape(&self) -> Result<Vec<usize>>;
    fn build(&self) -> Result<Pipeline>;
}

impl<T: Scalar> Steps for (clspectra::Device, PipelineBuilder<T>) {
    fn followed_by(&self, steps: &[Step]) -> Result<Builder> {
        let (device, builder) = self.clone();
        let builder =
            steps.iter().try_fold(builder, |so_far, step| step.add_to(so_far, &device))?;
        Ok(Builder::of((device, builder)))
    }

    fn shape(&self) -> Result<Vec<usize>> {
        Ok(self.1.output_shape()?)
    }

    fn build(&self) -> Result<Pipeline> {
        Ok(Pipeline((self.0.clone(), runner_of(self.1.build(&self.0)?)).into()))
    }
}

impl Builder {
    fn of(steps: impl Steps + 'static) -> Self {
        Self(Owned::from(Box::new(steps) as Box<dyn Steps>))
    }
}

#[pymethods]
impl Builder {
    #[new]
    fn new(device: &Device, precision: &str, dtype: &str, shape: Vec<usize>) -> Result<Self> {
        with_type!(precision, T: "float32" => f32, "float64" => f64; {
            let start = clspectra::Pipeline::<T>::builder(&shape);
            let builder = with_element!(dtype, I; Ok(start.input::<I>()))?;
            Ok(Self::of((clspectra::Device::clone(&device.0), builder)))
        })
    }

    fn followed_by(&self, py: Python<'_>, steps: Vec<Step>) -> Result<Self> {
        with_drivers(py, || self.0.followed_by(&steps))
    }

    /// Of an item after the steps.
    fn shape(&self, py: Python<'_>) -> Result<Vec<usize>> {
        with_drivers(py, || self.0.shape())
    }

    fn build(&self, py: Python<'_>) -> Result<Pipeline> {
        with_drivers(py, || self.0.build())
    }
}
