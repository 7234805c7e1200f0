//! The sources of histogram kernels for a device that is not here.

use super::design::Design;
use super::source;
use crate::plan::histogram::{Binning, Edges, Grid, Layout, Pixel, Summing};
use crate::plan::{Limits, Number};

/// The kernels for a kind such as `u16:65536`, `f32:uneven`, `f32:64x64`, `luma:256` or `rgba:256`:
/// those that count and that find the range. A third part asks for others: `f32` or `f64` for sums
/// of such weights, `squares` for those of `f32` too, or `equalize`. Colour pixels have a mask.
pub(in crate::engine) fn sources(kind: &str, limits: &Limits) -> Vec<String> {
    let parts = Vec::from_iter(kind.split(':'));
    let (samples, shape) = (parts[0], parts[1]);
    let (sample, channels) = match samples {
        "u8" => (Number::U8, 1),
        "luma" => (Number::U8, 3),
        "rgba" => (Number::U8, 4),
        "i8" => (Number::I8, 1),
        "rgb16" => (Number::U16, 3),
        "u16" => (Number::U16, 1),
        "i32" => (Number::I32, 1),
        "f32" => (Number::F32, 1),
        "f64" => (Number::F64, 1),
        _ => panic!("no samples are called {samples}"),
    };
    let luma_weights = (samples == "luma").then(|| vec![19595, 38470, 7471]);
    let (low, high) = sample.default_range();
    let edges = |bins: &str| match bins.parse() {
        Ok(bins) => Edges::even(bins, low, high),
        Err(_) => Edges::given(Vec::from_iter((0..200).map(|k| f64::from(k * k))).into()),
    };
    let grid = Grid::new(shape.split('x').map(|bins| edges(bins).unwrap()).collect()).unwrap();
    let pixel = Pixel { luma_weights, axes: grid.len(), ..Pixel::new(sample, channels) };
    let (layout, binning) = (&Layout { pixel, image: None }, Binning::new(sample, &grid).unwrap());
    let masked = channels > 1;
    let sums = |weight, squares| {
        let summing = Summing { weight, squares };
        let design = Design::sum(limits, layout, &binning, masked, summing);
        vec![design.source, source::rounding(limits, summing, weight)]
    };
    match parts.get(2).copied() {
        Some("f32") => sums(Number::F32, false),
        Some("f64") => sums(Number::F64, true),
        Some("squares") => sums(Number::F32, true),
        Some("equalize") => vec![
            Design::equalize(limits, layout, &binning, masked, sample).source,
            source::cumulating(limits, sample),
            source::cumulating(limits, Number::U64),
        ],
        Some(other) => panic!("no kernel is called {other}"),
        None => vec![
            Design::count(limits, layout, &binning.counting(), masked).source,
            Design::extremes(limits, layout, masked).source,
        ],
    }
}
