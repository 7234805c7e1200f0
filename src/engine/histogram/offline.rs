//! The sources of histogram kernels for a device that is not here.

use super::source::Source;
use super::{Counters, MAX_EXTREMES_GROUP};
use crate::plan::Limits;
use crate::plan::histogram::{Binning, Edges, Pixel, SampleType, Schedule};

/// The kernels that count and that find the range, for a kind such as `u16:65536`, `f32:uneven`,
/// `luma:256` or `rgba:256`. Colour pixels have a mask.
pub(in crate::engine) fn sources(kind: &str, limits: &Limits) -> Vec<String> {
    let (samples, bins) = kind.split_once(':').unwrap();
    let (sample, channels) = match samples {
        "u8" => (SampleType::Unsigned(8), 1),
        "luma" => (SampleType::Unsigned(8), 3),
        "rgba" => (SampleType::Unsigned(8), 4),
        "u16" => (SampleType::Unsigned(16), 1),
        "i32" => (SampleType::Signed(32), 1),
        "f32" => (SampleType::F32, 1),
        "f64" => (SampleType::F64, 1),
        _ => panic!("no samples are called {samples}"),
    };
    let luma_weights = (samples == "luma").then(|| vec![19595, 38470, 7471]);
    let pixel = Pixel { sample, channels, luma_weights };
    let (low, high) = sample.default_range();
    let edges = match bins.parse() {
        Ok(bins) => Edges::even(bins, low, high),
        Err(_) => Edges::given((0..200).map(|k| f64::from(k * k)).collect()),
    };
    let binning = Binning::new(sample, &edges.unwrap());
    let counters = Counters::new(limits, &pixel, &binning, None);
    let walk =
        |words| Source::new(&pixel, &Schedule::new(limits, &pixel, None, words), channels > 1);
    let counting = walk(counters.store.words() + counters.table_words);
    vec![counting.count(&pixel, &binning, &counters), walk(4 * MAX_EXTREMES_GROUP).extremes()]
}
