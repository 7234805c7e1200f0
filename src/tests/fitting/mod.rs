//! Fits the cost model's coefficients to times measured on GPUs. `scripts/fit-model` runs it, and
//! docs/tuning.md has the method.

mod fit;
mod rows;
mod survey;

use std::fmt;
use std::ops::Range;

use crate::plan::schedule::Schedule;

/// Of a loop, only the passes that recur count.
fn surveyed_passes(schedule: &Schedule) -> Range<usize> {
    schedule.cycle.as_ref().map_or(0..schedule.passes.len(), |cycle| cycle.passes.clone())
}

/// The time of one launch, as a line of a survey.
struct Sample {
    /// The device's name.
    device: String,
    row: String,
    first_pass: usize,
    /// For each byte of the input, and each turn of a loop, in picoseconds.
    time: f64,
    /// Of a plan that has only this launch.
    record: String,
}

impl Sample {
    fn parse(line: &str) -> Option<Self> {
        let fields = Vec::from_iter(line.split_once("sample\t")?.1.split('\t'));
        let [device, row, first_pass, time, record] = fields[..] else { return None };
        Some(Self {
            device: device.into(),
            row: row.into(),
            first_pass: first_pass.parse().ok()?,
            time: time.parse().ok()?,
            record: record.replace(';', "\n"),
        })
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, row, first_pass, time, record } = self;
        write!(f, "sample\t{device}\t{row}\t{first_pass}\t{time:.4}\t{}", record.replace('\n', ";"))
    }
}
