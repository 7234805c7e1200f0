//! Pipelines, whose element types are known only at run time.

mod steps;

use clspectra::bindings::{Runner, runner_of};
use pyo3::prelude::*;
use steps::{Step, Value};

use crate::arrays::{with_element, with_type};
use crate::calls::with_drivers;
use crate::device::Device;
use crate::error::Result;
use crate::fork::Owned;
use crate::plan::Plan;

/// A compiled pipeline, which gives a plan for any values of its named steps.
#[pyclass(frozen, module = "clspectra._native")]
pub struct Pipeline {
    work: Owned<(clspectra::Device, Runner)>,
    /// Of an item at each step that takes an array, by the step's number.
    #[pyo3(get)]
    operand_shapes: Vec<(usize, Vec<usize>)>,
    /// The output's type as Rust names it, and the shape of an item.
    #[pyo3(get)]
    output: (String, Vec<usize>),
}

#[pymethods]
impl Pipeline {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        precision: &str,
        dtype: &str,
        shape: Vec<usize>,
        steps: Vec<Step>,
    ) -> Result<Self> {
        let (device, mut operand_shapes) = (&*device.0, Vec::new());
        let runner = with_drivers(py, || {
            with_type!(precision, T: "float32" => f32, "float64" => f64; {
                let start = clspectra::Pipeline::<T>::builder(&shape);
                let mut builder = with_element!(dtype, I; Ok(start.input::<I>()))?;
                for (number, step) in steps.iter().enumerate() {
                    if step.takes_array() {
                        operand_shapes.push((number, builder.output_shape()?));
                    }
                    builder = step.add_to(builder, device)?;
                }
                Ok(runner_of(builder.build(device)?))
            })
        })?;
        Ok(Self { output: runner.output(), work: (device.clone(), runner).into(), operand_shapes })
    }

    /// How many elements an input of so many gives.
    fn output_len(&self, input_len: usize) -> Result<usize> {
        Ok(self.work.1.output_len(input_len)?)
    }

    fn plan(&self, py: Python<'_>, values: Vec<(String, Value)>) -> Result<Plan> {
        let (device, runner) = &*self.work;
        let with = |runner: Runner, (name, value): &(String, Value)| match value {
            Value::Number(number) => Ok(runner.with_scalar(name, *number)?),
            Value::Array(dtype, memory) => {
                with_element!(&**dtype, E; Ok(runner.with_buffer(name, &memory.on_device::<E>(device)?)?))
            }
        };
        with_drivers(py, || Ok(Plan::new(device, values.iter().try_fold(runner.clone(), with)?)))
    }
}
