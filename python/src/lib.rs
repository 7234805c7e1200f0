//! `clspectra._native`, the private core of the Python package.
//!
//! The package checks its users' arguments and orders work on pyopencl's arrays. This module builds
//! plans and runs them on bytes, always without the GIL.

mod arrays;
mod calls;
mod convolution;
mod device;
mod error;
mod fft;
mod fork;
mod histogram;
mod pipeline;
mod plan;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        convolution::{ConvolutionOptions, convolution},
        device::{Device, devices},
        error::NoDriverError,
        fft::fft,
        fork::{claim_drivers, is_forked},
        histogram::{finite_range, histogram},
        pipeline::{Builder, Pipeline, Stream},
        plan::{Plan, runs},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        // SAFETY: the function calls nothing of Python's, which never unloads this module.
        unsafe { pyo3::ffi::Py_AtExit(Some(crate::calls::end_calls)) };
        Ok(())
    }
}
