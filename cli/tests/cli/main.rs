//! Runs the `clspectra` command on files that the tests make.

mod arrays;
mod bench;
mod check;
mod convolve;
mod dct;
mod devices;
mod fft;
mod histogram;
mod images;
mod lattice;
mod made;
mod output;
mod radio;
mod recordings;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod resources;
mod spectrogram;
mod support;
mod tiffs;
mod tune;
