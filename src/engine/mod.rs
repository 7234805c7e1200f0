//! Turns plans into kernels, and enqueues them.

pub(crate) mod histogram;
