#![doc = include_str!("../README.md")]

// One use of `ocl` would let the linker take in its code, and some linkers then tie the program to
// the loader. So this takes the name away.
#[cfg(all(feature = "dynamic-loading", not(feature = "interop")))]
extern crate cl_sys as ocl;

mod array;
#[cfg(feature = "bindings")]
#[doc(hidden)]
pub mod bindings;
mod convolution;
mod cosine;
#[cfg(feature = "mpi")]
pub mod distributed;
mod element;
mod engine;
mod error;
mod fft;
mod histogram;
mod host;
#[cfg(feature = "bindings")]
pub mod interop;
mod lattice;
mod multi_device;
#[cfg(feature = "ndarray")]
mod ndarrays;
mod pipeline;
mod plan;
mod program;
mod room;
mod runtime;
#[cfg(test)]
mod tests;

pub use half::{self, f16};
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use num_complex::{self, Complex, Complex32, Complex64};
pub use num_traits;

pub use array::{Layout, Norm};
pub use convolution::{Convolution, ConvolutionBuilder, ConvolutionMode, Convolvable};
pub use cosine::{Dct, DctKind};
pub use element::{Element, Scalar};
pub use engine::Description;
pub use error::{Error, ErrorKind, Result};
pub use fft::{Fft, FftBuilder, RealFft};
pub use histogram::{
    Arrays, Countable, Counts, DeviceCounts, DeviceSums, Histogram, HistogramBuilder, Luma,
    Moments, Pixels, Sums, WeightedHistogram,
};
pub use host::{HostOptions, HostStream};
pub use lattice::{Dodecahedron, Hexagon, Lattice, LatticeFftBuilder};
pub use multi_device::MultiDevice;
pub use pipeline::{CustomStep, FrameStream, Operand, Pipeline, PipelineBuilder, Window};
pub use plan::lower::lengths::next_fast_len;
pub use runtime::{
    Buffer, Device, DeviceBuilder, DeviceInfo, DeviceKind, DeviceProfile, Event, PinnedBuffer,
    Queue, Upload, View, ViewMut,
};
