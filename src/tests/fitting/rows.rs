//! The work to survey, named much as in the benchmark: `r32:1080x1920:inverse:portable`.

use crate::DctKind::{Dct1, Dct2, Dct3, Dct4};
use crate::plan::ir::request::{Repeat, Request};
use crate::tests::Requests;
use crate::{
    Complex, Convolution, ConvolutionMode, Convolvable, Dct, Fft, Hexagon, RealFft, Scalar,
};

/// What NVIDIA's driver promises to a portable plan, and the most that AMD's allow.
pub const PORTABLE_GROUP_SIZE: usize = 256;

pub fn is_portable(row: &str) -> bool {
    row.ends_with(":portable")
}

pub fn request(row: &str) -> Request {
    let words = Vec::from_iter(row.split(':'));
    if words[0].ends_with("64") { request_in::<f64>(&words) } else { request_in::<f32>(&words) }
}

fn request_in<T: Scalar>(words: &[&str]) -> Request
where
    Complex<T>: Convolvable,
{
    let shape = Vec::from_iter(words[1].split('x').map(|len| len.parse::<usize>().unwrap()));
    let has = |word| words.contains(&word);
    let mut requests = if let Some(number) = words[0].strip_prefix("dct") {
        let kind = [Dct1, Dct2, Dct3, Dct4][number.parse::<usize>().unwrap() - 1];
        Dct::<T>::builder(shape, kind).requests()
    } else if words[0].starts_with('r') {
        RealFft::<T>::builder(shape).requests()
    } else if has("hexagon") {
        Fft::<T>::on_lattice(Hexagon::new(shape[0]).unwrap()).requests()
    } else if has("convolve") || has("loop") {
        // The first request is for the filter's spectrum.
        let builder = Convolution::<Complex<T>>::builder(&shape, &shape);
        builder.mode(ConvolutionMode::Circular).requests().split_off(1)
    } else {
        Fft::<T>::builder(shape).requests()
    };
    let request = requests.swap_remove(has("inverse").into());
    let repeat =
        has("loop").then_some(Repeat { operations: 0..request.operations.len(), count: 100 });
    Request { has_few_items: has("single"), repeat, ..request }
}
