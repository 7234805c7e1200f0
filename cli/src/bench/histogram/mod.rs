//! Histograms of much data, and of one image. Every call clears its counts first.

mod data;
mod pairs;

use std::hint::black_box;

use anyhow::{Result, ensure};
use clspectra::{Counts, Histogram, HistogramBuilder, Pixels};

use crate::bench::Bench;
use crate::bench::options::CPU;
use crate::bench::rates::Effort;
use crate::bench::report::Record;
use crate::bench::timer::CALLS;
use data::{Data, Level};

pub const SECTION: &str = "histogram";

const IMAGE_ROWS: usize = 3;
const IMAGE_PIXELS: usize = 1280 * 1024;
/// A call on one image takes microseconds, so the wait for the device is shared among many.
const IMAGE_CALLS: usize = 200;

pub fn run(bench: &mut Bench) -> Result<()> {
    let photo = bench.options.photo.as_deref().map(Data::photo).transpose()?;
    if bench.options.quick {
        bench.report.expect(1 + IMAGE_ROWS);
        large_row::<u8>(bench, "u8", 1, 256, &Data::Uniform)?;
        return image_rows(bench, &Data::Uniform);
    }
    bench.report.expect(6 * (2 + photo.iter().len()) + 2 * pairs::ROWS + IMAGE_ROWS);
    for data in [Data::Uniform, Data::Constant].iter().chain(&photo) {
        large_row::<u8>(bench, "u8", 1, 256, data)?;
        large_row::<u8>(bench, "rgb8", 3, 256, data)?;
        large_row::<u16>(bench, "u16", 1, 4096, data)?;
        large_row::<u16>(bench, "u16", 1, 65536, data)?;
        large_row::<f32>(bench, "f32", 1, 256, data)?;
        large_row::<f32>(bench, "f32", 1, 2048, data)?;
    }
    pairs::run(bench, &Data::Uniform)?;
    pairs::run(bench, &Data::Constant)?;
    image_rows(bench, &photo.unwrap_or(Data::Uniform))
}

fn large_row<T: Level>(
    bench: &mut Bench,
    kind: &str,
    channels: usize,
    bins: usize,
    data: &Data,
) -> Result<()> {
    let len = bench.options.bytes() / size_of::<T>() / channels * channels;
    let tile = data.tile::<T>(channels);
    let row = Row {
        name: format!("{kind}:{bins}:{}", data.name()),
        builder: Histogram::builder().channels(channels).bins(bins),
        samples: &data::repeated(&tile, len),
        expected: data::expected(&tile, len, channels, bins),
        calls: CALLS,
    };
    row.run(bench, SECTION)
}

fn image_rows(bench: &mut Bench, data: &Data) -> Result<()> {
    let grey = data::repeated(&Data::Uniform.tile::<u8>(1), IMAGE_PIXELS);
    let bytes = Row {
        name: "u8:256:uniform:1280x1024".into(),
        builder: Histogram::builder(),
        samples: &grey,
        expected: data::expected(&grey, IMAGE_PIXELS, 1, 256),
        calls: IMAGE_CALLS,
    };
    bytes.run(bench, SECTION)?;

    let colour = data::repeated(&data.tile::<u8>(3), 3 * IMAGE_PIXELS);
    let brightness = Row {
        name: "luma:1280x1024".into(),
        builder: Histogram::luma(Pixels::Rgb8),
        samples: &colour,
        expected: vec![brightness_on_one_thread(&colour).to_vec()],
        calls: IMAGE_CALLS,
    };
    brightness.run(bench, SECTION)?;

    plain_loop(bench, SECTION, "luma:1280x1024", || brightness_on_one_thread(black_box(&colour)))
}

/// The byte histogram, on the device and on one of the host's threads.
pub fn beside_a_plain_loop(bench: &mut Bench) -> Result<()> {
    for data in [Data::Uniform, Data::Constant] {
        let name = format!("u8:256:{}", data.name());
        let samples = &data::repeated(&data.tile::<u8>(1), bench.options.bytes());
        let expected = vec![bytes_on_one_thread(samples).to_vec()];
        let builder = Histogram::builder();
        Row { name: name.clone(), builder, samples, expected, calls: CALLS }.run(bench, CPU)?;
        plain_loop(bench, CPU, &name, || bytes_on_one_thread(black_box(samples)))?;
    }
    Ok(())
}

fn plain_loop(
    bench: &mut Bench,
    section: &str,
    name: &str,
    count: impl Fn() -> [u64; 256],
) -> Result<()> {
    let seconds = bench.time(CALLS, || {
        black_box(count());
        Ok(())
    })?;
    let library = "one CPU thread".into();
    bench
        .report
        .add(Record { library, ..Record::new(section, format!("{name}:host")) }.timed(seconds))
}

fn bytes_on_one_thread(samples: &[u8]) -> [u64; 256] {
    let mut counts = [0; 256];
    for &sample in samples {
        counts[usize::from(sample)] += 1;
    }
    counts
}

fn brightness_on_one_thread(samples: &[u8]) -> [u64; 256] {
    let mut counts = [0; 256];
    for &pixel in samples.as_chunks().0 {
        counts[usize::from((data::fine_brightness(pixel) >> 16) as u8)] += 1;
    }
    counts
}

struct Row<'a, T> {
    name: String,
    builder: HistogramBuilder<T>,
    samples: &'a [T],
    expected: Vec<Vec<u64>>,
    calls: usize,
}

impl<T: Level> Row<'_, T> {
    fn run(self, bench: &mut Bench, section: &str) -> Result<()> {
        let (bytes, calls) = (Some(size_of_val(self.samples)), Some(self.calls));
        let output_bytes = Some(self.expected.iter().map(|counts| size_of_val(&counts[..])).sum());
        let effort = Effort { output_bytes, ..Effort::default() };
        let record = Record { bytes, calls, effort, ..Record::new(section, &self.name) };
        let measure = || {
            let plan = self.builder.build(&bench.device)?;
            let input = bench.device.upload(self.samples)?;
            let mut counts = plan.count(&input)?;
            let seconds = bench.time(self.calls, || plan.count_into(&input, &mut counts))?;
            let is_right = counts.read()?.iter().map(Counts::bins).eq(&self.expected);
            ensure!(is_right, "the counts differ from the host's");
            Ok((seconds, plan.describe()))
        };
        let record = match measure() {
            Ok((seconds, plan)) => record.timed(seconds).described(&plan),
            Err(cause) => record.failed(cause),
        };
        bench.report.add(record)
    }
}
