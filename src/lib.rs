//! Batched FFTs and histograms on any OpenCL device.
