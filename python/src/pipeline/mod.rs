//! Pipelines, whose element types are known only at run time.

mod builder;
mod steps;
mod stream;

pub use builder::Builder;
use clspectra::bindings::Runner;
use pyo3::prelude::*;
use steps::Value;
pub use stream::Stream;

use crate::arrays::with_element;
use crate::calls::with_drivers;
use crate::error::Result;
use crate::fork::Owned;
use crate::plan::Plan;

/// A compiled pipeline, which gives a plan or a stream for any values of its named steps.
#[pyclass(frozen, module = "clspectra._native")]
pub struct Pipeline(Owned<(clspectra::Device, Runner)>);

impl Pipeline {
    fn with(&self, values: &[(String, Value)]) -> Result<Runner> {
        let (device, runner) = &*self.0;
        values.iter().try_fold(runner.clone(), |runner, (name, value)| match value {
            Value::Number(number) => Ok(runner.with_scalar(name, *number)?),
            Value::Array(dtype, memory) => {
                with_element!(&**dtype, E; Ok(runner.with_buffer(name, &memory.on_device::<E>(device)?)?))
            }
        })
    }
}

#[pymethods]
impl Pipeline {
    /// The output's type as Rust names it, and the shape of an item.
    #[getter]
    fn output(&self) -> (String, Vec<usize>) {
        self.0.1.output()
    }

    /// How many elements an input of so many gives.
    fn output_len(&self, input_len: usize) -> Result<usize> {
        Ok(self.0.1.output_len(input_len)?)
    }

    fn plan(&self, py: Python<'_>, values: Vec<(String, Value)>) -> Result<Plan> {
        with_drivers(py, || Ok(Plan::new(&self.0.0, self.with(&values)?)))
    }

    fn stream(&self, py: Python<'_>, values: Vec<(String, Value)>) -> Result<Stream> {
        with_drivers(py, || Stream::new(&self.0.0, self.with(&values)?))
    }
}
