//! A pipeline on a signal that arrives in blocks.

use std::sync::{Mutex, PoisonError};

use clspectra::bindings::{self, Runner};
use clspectra::interop::Access::ReadWrite;
use clspectra::{Buffer, Device};
use pyo3::prelude::*;

use crate::arrays::{Memory, with_element};
use crate::calls::watched;
use crate::error::Result;
use crate::fork::Owned;
use crate::plan::count_run;

/// Its calls return when an output on the host is complete, or one on the device is enqueued.
#[pyclass(frozen, module = "clspectra._native")]
pub struct Stream(Owned<(Device, Mutex<bindings::Stream>)>);

impl Stream {
    pub fn new(device: &Device, runner: Runner) -> Result<Self> {
        Ok(Self((device.clone(), Mutex::new(bindings::Stream::new(runner)?)).into()))
    }

    fn locked<T>(&self, work: impl FnOnce(&mut bindings::Stream) -> T) -> T {
        work(&mut self.0.1.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn write(
        &self,
        py: Python<'_>,
        mut output: Memory,
        work: impl FnOnce(&mut bindings::Stream, &mut Buffer<u8>) -> Result<usize> + Send,
    ) -> Result<()> {
        let device = &self.0.0;
        let fill = |buffer: &mut Buffer<u8>| self.locked(|stream| work(stream, buffer));
        watched(py, matches!(output, Memory::Host(_)), || match &mut output {
            Memory::Device(span) => fill(&mut span.import(device, ReadWrite)?).map(drop),
            Memory::Host(bytes) => {
                let mut buffer = device.zeros(bytes.as_slice()?.len())?;
                fill(&mut buffer)?;
                bytes.read_from(&buffer)
            }
        })?;
        count_run();
        Ok(())
    }
}

#[pymethods]
impl Stream {
    /// How many elements a block of so many gives, or a flush if there is no block.
    fn output_len(&self, py: Python<'_>, block_len: Option<usize>) -> Result<usize> {
        watched(py, false, || Ok(self.locked(|stream| stream.output_len(block_len))))
    }

    fn push(&self, py: Python<'_>, dtype: &str, block: Memory, output: Memory) -> Result<()> {
        self.write(py, output, |stream, output| {
            with_element!(dtype, I; Ok(stream.push(&block.on_device::<I>(&self.0.0)?, output)?))
        })
    }

    fn flush(&self, py: Python<'_>, output: Memory) -> Result<()> {
        self.write(py, output, |stream, output| Ok(stream.flush(output)?))
    }
}
