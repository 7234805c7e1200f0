//! Criterion benchmarks of the FFT, for following one change. `clspectra bench`
//! checks its results and feeds the comparison with other libraries.

use std::time::{Duration, Instant};

use clspectra::{Buffer, Device, Fft, RealFft, Result, Scalar};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

/// More than a GPU's cache holds, and little enough for a CPU.
const INPUT_BYTES: usize = 128 << 20;

fn transforms(criterion: &mut Criterion) {
    let device = Device::best().expect("an OpenCL device");
    println!("{}", device.info());
    let mut suite = Suite { criterion, device };
    suite.run().expect("the transforms run");
}

struct Suite<'a> {
    criterion: &'a mut Criterion,
    device: Device,
}

impl Suite<'_> {
    fn run(&mut self) -> Result<()> {
        for length in [64, 1000, 1009, 1024, 4096, 65536] {
            self.complex::<f32>("c32", &[length])?;
        }
        self.complex::<f32>("c32", &[512, 512])?;
        self.complex::<f32>("c32", &[64, 64, 64])?;
        self.real(&[1024])?;
        self.real(&[1024, 1280])?;
        if self.device.info().supports_f64() {
            self.complex::<f64>("c64", &[1024])?;
        }

        let plan = || Fft::<f32>::builder([1024]).build(&self.device).expect("a plan");
        self.criterion.bench_function("plan again", |bencher| bencher.iter(plan));
        Ok(())
    }

    fn complex<T: Scalar>(&mut self, kind: &str, shape: &[usize]) -> Result<()> {
        let fft = Fft::<T>::builder(shape).build(&self.device)?;
        let input = self.random_items::<T>(2 * fft.item_len())?;
        let mut output = self.device.zeros(input.len() / 2)?;
        self.time(kind, shape, &input, || fft.forward(input.as_complex()?, &mut output));
        Ok(())
    }

    fn real(&mut self, shape: &[usize]) -> Result<()> {
        let fft = RealFft::<f32>::builder(shape).build(&self.device)?;
        let input = self.random_items::<f32>(fft.sample_len())?;
        let mut output = self.device.zeros(input.len() / fft.sample_len() * fft.spectrum_len())?;
        self.time("r32", shape, &input, || fft.forward(&input, &mut output));
        Ok(())
    }

    fn random_items<T: Scalar>(&self, item_len: usize) -> Result<Buffer<T>> {
        let mut rng = fastrand::Rng::with_seed(1);
        let len = INPUT_BYTES / size_of::<T>() / item_len * item_len;
        let values = (0..len).map(|_| T::from_f64(rng.f64() - 0.5).unwrap_or_default());
        self.device.upload(&values.collect::<Vec<_>>())
    }

    /// Calls return once enqueued, so a sample is many calls and one wait.
    fn time<T: Scalar>(
        &mut self,
        kind: &str,
        shape: &[usize],
        input: &Buffer<T>,
        mut call: impl FnMut() -> Result<()>,
    ) {
        let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
        let mut group = self.criterion.benchmark_group("forward");
        group.throughput(Throughput::Bytes((input.len() * size_of::<T>()) as u64));
        group.bench_function(BenchmarkId::new(kind, lengths.join("x")), |bencher| {
            bencher.iter_custom(|calls| {
                let start = Instant::now();
                (0..calls).try_for_each(|_| call()).expect("the calls are enqueued");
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
    targets = transforms
}
criterion_main!(benches);
