//! Batched FFTs and histograms on any OpenCL device.

mod element;
mod engine;
mod error;
mod histogram;
mod plan;
mod runtime;

pub use half::{self, f16};
pub use num_complex::{self, Complex, Complex32, Complex64};
pub use num_traits;

pub use element::{Element, Scalar};
pub use error::{Error, ErrorKind, Result};
pub use histogram::{Countable, Counts, DeviceCounts, Histogram, HistogramBuilder, Luma, Pixels};
pub use runtime::{
    Buffer, Device, DeviceBuilder, DeviceInfo, DeviceKind, Event, Queue, View, ViewMut,
};
