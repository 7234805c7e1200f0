//! Loads the shared library as a program would, and calls it by clFFT's names.
//!
//! `../lifetime.c` has the tests that end all plans. `scripts/test-clfft` runs both.

mod callbacks;
mod case;
mod habits;
mod library;
mod ordering;
mod reference;
mod refusals;
mod results;
