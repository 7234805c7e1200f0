//! From a request's operations to steps on digits, with a file for each algorithm.
//!
//! Every transform here has the forward sign. An inverse is one between two conjugations.

mod bluestein;
mod complex;
mod cosine;
mod four_step;
pub(crate) mod lengths;
mod long_cosine;
mod rader;
mod real;
mod sum;
pub(crate) mod walk;
