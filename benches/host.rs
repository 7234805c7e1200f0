//! Criterion benchmarks of transforms from host to host, from one item to a large batch.

use std::time::Duration;

use clspectra::{Complex32, Device, Fft, Result};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const LENGTH: usize = 1024;

fn host_to_host(criterion: &mut Criterion) {
    run(criterion).expect("the transforms run");
}

fn run(criterion: &mut Criterion) -> Result<()> {
    let device = Device::best()?;
    println!("{}", device.info());
    let fft = Fft::<f32>::builder([LENGTH]).build(&device)?;
    let mut group = criterion.benchmark_group("host");
    for items in [1, 64, 1024, 16384] {
        let len = items * LENGTH;
        let (input, mut output) = (vec![Complex32::ONE; len], vec![Complex32::ONE; len]);
        let (mut pinned_input, mut pinned_output) = (device.pinned(len)?, device.pinned(len)?);
        pinned_input.copy_from_slice(&input);
        let (mut signal, mut spectrum) = (device.zeros(len)?, device.zeros(len)?);
        let mut stream = fft.forward_stream(items, 3)?;

        group.throughput(Throughput::Bytes(2 * size_of_val(&*input) as u64));
        let mut time = |name, call: &mut dyn FnMut() -> Result<()>| {
            group.bench_function(BenchmarkId::new(name, items), |bencher| {
                bencher.iter(|| call().expect(name));
            });
        };
        time("plain", &mut || {
            signal.write(&input)?;
            fft.forward(&signal, &mut spectrum)?;
            spectrum.read_into(&mut output)
        });
        time("slices", &mut || fft.forward_host(&input, &mut output));
        time("pinned", &mut || fft.forward_host(&pinned_input, &mut pinned_output));
        time("stream", &mut || {
            if stream.is_full() {
                stream.wait()?;
            }
            stream.submit(&input)
        });
    }
    Ok(())
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = host_to_host
}
criterion_main!(benches);
