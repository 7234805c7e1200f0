//! The histogram kernels' source: a plan's constants, then the files in `cl/histogram`.

use crate::engine::text::{Text, cl_file, joined};
use crate::plan::histogram::{Binning, Counters, Method, Pixel, Schedule, Store, Summing};
use crate::plan::{Limits, Number};

const BINNING: &str = cl_file!("histogram/binning.cl");
const DIGITS: &str = cl_file!("histogram/digits.cl");
/// No `EACH` counts further than this: over copies, channels, or the pixels or vectors of a chunk.
const MOST_REPEATS: usize = 32;

/// The source of a kernel that scans pixels.
pub(super) struct Source<'a> {
    text: Text,
    limits: &'a Limits,
}

impl<'a> Source<'a> {
    pub fn new(limits: &'a Limits, pixel: &Pixel, schedule: &Schedule, masked: bool) -> Self {
        let mut text = Text::default();
        let [array_vectors, weight_vectors] = pixel.array_vectors();
        let calls = (0..pixel.arrays()).map(|array| format!("f({array})"));
        text.define("SAMPLE_BITS", pixel.sample.bits())
            .flag("IS_SIGNED", pixel.sample.is_signed_integer())
            .flag("IS_FLOAT", pixel.sample.is_float())
            .define("CHANNELS", pixel.channels)
            .define("AXES", pixel.axes)
            .define("HISTOGRAMS", pixel.histograms())
            .define("ARRAYS", pixel.arrays())
            .define("FOR_ARRAYS(f)", Vec::from_iter(calls).join(" "))
            .define("WEIGHT_BITS", pixel.weight.map_or(0, Number::bits))
            .define("CHUNK_PIXELS", pixel.chunk_pixels())
            .define("ARRAY_VECTORS", array_vectors)
            .define("WEIGHT_VECTORS", weight_vectors)
            .define("GROUP", schedule.group)
            .define("LOADS", schedule.loads)
            .flag("MASKED", masked);
        if let Some(weights) = &pixel.luma_weights {
            text.define("LUMA_WEIGHTS", joined(weights));
        }
        Self { text, limits }
    }

    pub fn extremes(self) -> String {
        self.ending_in(&[cl_file!("histogram/extremes.cl")])
    }

    /// The kernel that fills this store of counters.
    pub fn count(mut self, binning: &Binning, counters: &Counters) -> String {
        self.define_binning(binning, counters.table_words > 0)
            .define("COUNTERS", binning.counters())
            .define("LOCAL_WORDS", counters.store.words())
            .define("WINDOWS", counters.store.windows());
        if let Store::Window { window, spare, copies, padded, .. } = counters.store {
            self.text
                .define("WINDOW", window)
                .define("SPARE_PLACES", spare)
                .define("COPIES", copies)
                .flag("PADDED", padded);
        } else if let Store::Cache { lines } = counters.store {
            self.text.define("CACHE_BITS", lines.ilog2());
        } else {
            return self.ending_in(&[BINNING, cl_file!("histogram/own.cl")]);
        }
        self.ending_in(&[
            BINNING,
            cl_file!("histogram/counters.cl"),
            cl_file!("histogram/count.cl"),
        ])
    }

    pub fn sum(mut self, binning: &Binning, counters: &Counters, summing: Summing) -> String {
        define_digits(self.define_binning(binning, counters.table_words > 0), summing);
        if let Store::Digits { lines, line_digits, copies, .. } = counters.store {
            self.text
                .define("LINES", lines)
                .define("LINE_DIGITS", line_digits)
                .define("COPIES", copies);
        }
        self.text.define("SUMS", summing.sums());
        self.ending_in(&[BINNING, DIGITS, cl_file!("histogram/sum.cl")])
    }

    pub fn equalize(mut self, binning: &Binning, level: Number) -> String {
        self.define_binning(binning, false).define("RESULT", level.cl_name());
        self.ending_in(&[BINNING, cl_file!("histogram/equalize.cl")])
    }

    fn define_binning(&mut self, binning: &Binning, local_table: bool) -> &mut Text {
        let axes = binning.axes.len();
        let mut by_axis = |name: &str, value: &dyn Fn(usize) -> String| {
            let earlier = (0..axes - 1).map(|axis| format!("axis == {axis} ? {} : ", value(axis)));
            let choice = format!("({}{})", String::from_iter(earlier), value(axes - 1));
            self.text.define(format_args!("{name}(axis)"), choice);
        };
        let method = |axis: usize| match binning.axes[axis].method {
            Method::Cell { shift, clamped, in_order: false } => ("BY_CELL", shift, clamped),
            Method::Cell { shift, clamped, in_order: true } => ("BY_CELL_IN_ORDER", shift, clamped),
            Method::NearestEdge => ("BY_NEAREST_EDGE", 0, false),
            Method::Search => ("BY_SEARCH", 0, false),
        };
        by_axis("METHOD", &|axis| method(axis).0.into());
        by_axis("CELL_SHIFT", &|axis| method(axis).1.to_string());
        by_axis("CELLS_CLAMPED", &|axis| method(axis).2.to_string());
        by_axis("BINS", &|axis| binning.axes[axis].bins.to_string());
        by_axis("TABLE_START", &|axis| binning.table_start(axis).to_string());
        self.text
            .define("SLOTS", binning.slots)
            .define("TABLE_LEN", binning.table_start(axes))
            .flag("LOCAL_TABLE", local_table)
            .flag("COUNTS_CELLS", binning.cells.is_some())
    }

    fn ending_in(mut self, files: &[&str]) -> String {
        let scan = [cl_file!("histogram/sample.cl"), cl_file!("histogram/scan.cl")];
        self.text.append_unrolling(self.limits, MOST_REPEATS).append(&scan).append(files).finish()
    }
}

fn define_digits(text: &mut Text, summing: Summing) -> &mut Text {
    let [sum, square] = summing.digits();
    text.define("SUM_DIGITS", sum.len)
        .define("SUM_UNIT", sum.unit)
        .define("SQUARE_DIGITS", square.len)
        .define("SQUARE_UNIT", square.unit)
}

/// The kernel that rounds sums to floats of the type `result`.
pub(super) fn rounding(limits: &Limits, summing: Summing, result: Number) -> String {
    define_digits(&mut Text::default(), summing)
        .define("RESULT_BITS", result.bits())
        .append_unrolling(limits, 0)
        .append(&[DIGITS, cl_file!("histogram/round.cl")])
        .finish()
}

/// The kernel that gives running sums if `result` is `U64`, and else levels.
pub(super) fn cumulating(limits: &Limits, result: Number) -> String {
    let mut text = Text::default();
    if result != Number::U64 {
        text.define("TOP_LEVEL", if result.is_float() { 1 } else { result.max_key() });
    }
    text.define("RESULT", result.cl_name())
        .append_unrolling(limits, 0)
        .append(&[cl_file!("histogram/cumulative.cl")])
        .finish()
}
