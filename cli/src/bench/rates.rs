//! The figures that follow from a row's time.

use serde::{Deserialize, Serialize};

use super::report::{Record, Status};

/// What one call does, beyond reading its input.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    /// Where that is not the size of the input.
    pub output_bytes: Option<usize>,
    pub flops: Option<f64>,
    /// RustFFT's time for the same.
    pub rustfft_seconds: Option<f64>,
}

/// By the custom of FFT benchmarks: 5 N log2 N, or half that for real samples.
pub fn transform_flops(points: usize, is_real: bool) -> f64 {
    (if is_real { 2.5 } else { 5.0 }) * points as f64 * (points as f64).log2()
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rates {
    /// Of the input and the output together.
    pub gb_per_second: f64,
    pub gflop_per_second: Option<f64>,
    /// The time over that of copying the input on the same device.
    pub copies: Option<f64>,
    /// RustFFT's time over ours.
    pub times_rustfft: Option<f64>,
}

impl Rates {
    /// A wrong result has none.
    pub fn of(record: &Record, copy: Option<&Record>) -> Option<Self> {
        let measured = |record: &Record| {
            let is_right = record.status == Status::Ok;
            Some((record.bytes.filter(|_| is_right)? as f64, record.seconds?.median))
        };
        let (bytes, seconds) = measured(record).filter(|&(_, seconds)| seconds > 0.0)?;
        let Effort { output_bytes, flops, rustfft_seconds } = record.effort;
        Some(Self {
            gb_per_second: (bytes + output_bytes.map_or(bytes, |n| n as f64)) / seconds / 1e9,
            gflop_per_second: flops.map(|flops| flops / seconds / 1e9),
            copies: copy.and_then(measured).map(|(size, time)| seconds / (time * bytes / size)),
            times_rustfft: rustfft_seconds.map(|theirs| theirs / seconds),
        })
    }
}

/// The headings of [`figures`].
pub const HEADINGS: [&str; 7] = ["ms", "spread", "GB/s", "GFLOP/s", "copies", "x RustFFT", "error"];

/// A record's columns in the terminal and in the page. One that does not apply is empty.
pub fn figures(record: &Record) -> [String; 7] {
    let digits = |value: f64| {
        let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
        format!("{value:.decimals$}")
    };
    let (seconds, rates) = (record.seconds, record.rates);
    [
        seconds.map(|seconds| format!("{:.4}", seconds.median * 1e3)),
        seconds.map(|s| format!("{:.0}%", 100.0 * (s.max - s.min) / s.median)),
        rates.map(|rates| digits(rates.gb_per_second)),
        rates.and_then(|rates| rates.gflop_per_second).map(digits),
        rates.and_then(|rates| rates.copies).map(digits),
        rates.and_then(|rates| rates.times_rustfft).map(digits),
        record.error.map(|error| format!("{error:.1e}")),
    ]
    .map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::timer::Timing;

    #[test]
    fn rates_follow_from_the_time_and_a_wrong_result_has_none() {
        let timed = |bytes, seconds| {
            Record { bytes: Some(bytes), ..Record::new("", "") }.timed(Timing::of(vec![seconds]))
        };
        let flops = Some(transform_flops(1024, false));
        let effort = Effort { output_bytes: Some(4000), flops, rustfft_seconds: Some(1e-5) };
        let mut record = Record { effort, ..timed(8000, 2e-6) };
        record.rates = Rates::of(&record, Some(&timed(16000, 1e-6)));
        assert_eq!(figures(&record), ["0.0020", "0%", "6.00", "25.6", "4.00", "5.00", ""]);
        assert!(Rates::of(&record.failed("wrong"), None).is_none());
    }
}
