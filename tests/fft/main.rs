//! Transforms on a device, against RustFFT in f64.

mod case;
mod errors;
mod known_faults;
mod lengths;
mod limits;
mod random;
mod reference;
mod resources;
mod sweep;
mod vector_lanes;
