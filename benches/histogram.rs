//! Criterion benchmarks of histograms, for following one change. `clspectra bench`
//! checks its results and feeds the comparison with CUB.

use std::time::{Duration, Instant};

use clspectra::{Countable, Device, Histogram, HistogramBuilder, Pixels};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

/// More than a GPU's cache holds, and whole pixels of every kind.
const INPUT_BYTES: usize = 96 << 20;

fn histograms(criterion: &mut Criterion) {
    let device = Device::best().expect("an OpenCL device");
    println!("{}", device.info());
    let mut suite = Suite { criterion, device };

    let mut rng = fastrand::Rng::with_seed(1);
    let words: Vec<u16> = (0..INPUT_BYTES / 2).map(|_| rng.u16(..)).collect();
    let floats: Vec<f32> = (0..INPUT_BYTES / 4).map(|_| rng.f32()).collect();
    let bytes: &[u8] = bytemuck::cast_slice(&words);
    let squares: Vec<f64> = (0..=256).map(|i| f64::from(i * i) / 65536.0).collect();

    suite.time("u8", Histogram::builder(), bytes);
    suite.time("u8 constant", Histogram::builder(), &vec![7u8; INPUT_BYTES]);
    suite.time("rgb8 per channel", Histogram::per_channel(Pixels::Rgb8), bytes);
    suite.time("rgb8 luma", Histogram::luma(Pixels::Rgb8), bytes);
    let region = Histogram::luma(Pixels::Rgb8).image(1024, 1024).region(11, 12, 1000, 1000);
    suite.time("rgb8 luma, regions of a batch", region, bytes);
    suite.time("u16 4096 bins", Histogram::builder().bins(4096), &words);
    suite.time("u16 65536 bins", Histogram::builder().bins(65536), &words);
    suite.time("f32 2048 bins", Histogram::builder().bins(2048), &floats);
    suite.time("f32 2^20 bins", Histogram::builder().bins(1 << 20), &floats);
    suite.time("f32 uneven edges", Histogram::builder().edges(squares), &floats);
}

struct Suite<'a> {
    criterion: &'a mut Criterion,
    device: Device,
}

impl Suite<'_> {
    fn time<T: Countable>(&mut self, name: &str, builder: HistogramBuilder<T>, samples: &[T]) {
        let plan = builder.build(&self.device).expect("a plan");
        let input = self.device.upload(samples).expect("room on the device");
        let mut counts = plan.count(&input).expect("room for the counts");
        let mut group = self.criterion.benchmark_group("histogram");
        group.throughput(Throughput::Bytes(size_of_val(samples) as u64));
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let start = Instant::now();
                for _ in 0..calls {
                    plan.count_into(&input, &mut counts).expect("the call is enqueued");
                }
                self.device.finish().expect("the device finishes");
                start.elapsed()
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = histograms
}
criterion_main!(benches);
