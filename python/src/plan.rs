//! One class for every kind of plan, whatever its element types.

use std::sync::atomic::{AtomicU64, Ordering};

use clspectra::Device;
use clspectra::bindings::Untyped;
use clspectra::interop::Access::{ReadOnly, ReadWrite};
use pyo3::prelude::*;

use crate::arrays::{Bytes, Memory, Span};
use crate::calls::watched;
use crate::error::{Error, Result};
use crate::fork::Owned;

static RUNS: AtomicU64 = AtomicU64::new(0);

/// How many calls have run on a device, for the tests.
#[pyfunction]
pub fn runs() -> u64 {
    RUNS.load(Ordering::Relaxed)
}

pub fn count_run() {
    RUNS.fetch_add(1, Ordering::Relaxed);
}

/// A compiled plan on its device's queue.
#[pyclass(frozen, module = "clspectra._native")]
pub struct Plan(Owned<(Device, Box<dyn Untyped>)>);

impl Plan {
    pub fn new(device: &Device, plan: impl Untyped + 'static) -> Self {
        Self((device.clone(), Box::new(plan) as _).into())
    }

    fn run_on_host(&self, input: &Bytes, output: &mut Bytes) -> Result<()> {
        let (input, output) = Bytes::pair(input, output)?;
        Ok(self.0.1.on_host(input, output)?)
    }

    fn run_on_device(&self, input: Span, output: Span) -> Result<()> {
        let (device, plan) = &*self.0;
        if !input.overlaps(output) {
            let (input, mut output) =
                (input.import(device, ReadOnly)?, output.import(device, ReadWrite)?);
            return Ok(plan.on_device((&input).into(), (&mut output).into())?);
        }
        if input == output && plan.in_place((&mut output.import(device, ReadWrite)?).into())? {
            return Ok(());
        }
        Err(Error::value(
            "`out` overlaps the input, and this call cannot run in place: give it another array",
        ))
    }
}

#[pymethods]
impl Plan {
    #[getter]
    fn description(&self) -> String {
        self.0.1.description().to_string()
    }

    /// The OpenCL C of its kernels.
    fn sources(&self) -> Vec<String> {
        self.0.1.description().sources()
    }

    /// Returns when the output is complete on the host, or once it is enqueued on the device.
    fn run(&self, py: Python<'_>, input: Memory, mut output: Memory) -> Result<()> {
        watched(py, matches!(input, Memory::Host(_)), || match (&input, &mut output) {
            (Memory::Host(input), Memory::Host(output)) => self.run_on_host(input, output),
            (Memory::Device(from), Memory::Device(to)) => self.run_on_device(*from, *to),
            _ => {
                Err(Error::value("the input and the output must both be on the device, or neither"))
            }
        })?;
        count_run();
        Ok(())
    }
}
