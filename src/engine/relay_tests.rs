//! Relays and chains under stress. They need a device that has those capabilities.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::runtime::Arg;
use crate::{Buffer, Complex32, CustomStep, Description, Device, Fft, Pipeline, RealFft, Result};

const RUNS: usize = 10_000;
/// Twice an H100's cache.
const RELAY_POINTS: usize = 12 << 20;

const COUNT_DIFFERENCES: &str = "
kernel void count(global const uint2 *a, global const uint2 *b, ulong len, global uint *differing) {
    const size_t i = get_global_id(0);
    if (i < len && any(a[i] != b[i])) atomic_inc(differing);
}";

type Run = Box<dyn Fn(&Buffer<Complex32>, &mut Buffer<Complex32>) -> Result<()>>;

#[derive(Clone, Copy, Debug)]
enum Work {
    Complex,
    /// One item, on the kernels for a few.
    Alone,
    InPlace,
    Real,
    /// So many iterations on so many items, in place or not.
    Loop {
        count: u64,
        items: usize,
        in_place: bool,
    },
}

fn noise(len: usize, seed: u64) -> Vec<Complex32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| Complex32::new(random.f32() - 0.5, random.f32() - 0.5)).collect()
}

/// Works in the output, on a copy of the input.
fn on_a_copy(work: impl Fn(&mut Buffer<Complex32>) -> Result<()> + 'static) -> Run {
    Box::new(move |input, output| output.copy_from(input).and_then(|()| work(output)))
}

fn plan(device: &Device, shape: &[usize], work: Work) -> Result<(Description, Run)> {
    let points = shape.iter().product::<usize>();
    let items = RELAY_POINTS / points;
    Ok(match work {
        Work::Complex | Work::Alone => {
            let items = if matches!(work, Work::Alone) { 1 } else { items };
            let fft = Fft::<f32>::builder(shape).batch(items).build(device)?;
            (fft.describe(), Box::new(move |input, output| fft.forward(input, output)))
        }
        Work::InPlace => {
            let fft = Fft::<f32>::builder(shape).batch(items).in_place().build(device)?;
            (fft.describe(), on_a_copy(move |data| fft.forward_in_place(data)))
        }
        Work::Real => {
            let builder = RealFft::<f32>::builder(shape).batch(items * 19 / 10);
            let fft = builder.forward_only().build(device)?;
            (fft.describe(), Box::new(move |input, output| fft.forward(input.as_real(), output)))
        }
        Work::Loop { count, in_place, .. } => {
            // Each turn spreads every point over the whole item, and no two turns are alike.
            let phases = noise(points, 3).into_iter().map(|z| Complex32::cis(7.0 * z.re));
            let transfer = device.upload(&Vec::from_iter(phases))?;
            let step = Pipeline::<f32>::builder(shape).forward().multiply(&transfer).inverse();
            let flip = CustomStep::new("if ((index[0] + iteration) % 7 == 0) x = -x;");
            // SAFETY: the code has no buffers.
            let pipeline = unsafe { step.custom(flip) }.repeat(count).build(device)?;
            let description = pipeline.describe();
            match in_place {
                true => (description, on_a_copy(move |data| pipeline.run_in_place(data))),
                false => (description, Box::new(move |input, output| pipeline.run(input, output))),
            }
        }
    })
}

fn relative_error(actual: &[Complex32], expected: &[Complex32]) -> f64 {
    let energy = |z: Complex32| f64::from(z.norm_sqr());
    let difference: f64 = actual.iter().zip(expected).map(|(a, b)| energy(a - b)).sum();
    (difference / expected.iter().copied().map(energy).sum::<f64>()).sqrt()
}

/// Two inputs take turns, so that whatever is left of the last run is wrong for this one.
fn soak(device: &Device, shape: &[usize], work: Work) -> Result<()> {
    let points = shape.iter().product::<usize>();
    let (capability, len, transforms) = match work {
        Work::Loop { count, items, .. } => ("chain", items * points, 2 * count),
        Work::Alone => ("relay", points, 1),
        _ => ("relay", RELAY_POINTS, 1),
    };
    let (joined_plan, joined) = plan(device, shape, work)?;
    let (plain_plan, plain) = plan(&Device::builder().portable(true).open()?, shape, work)?;
    let uses_it = [joined_plan, plain_plan].map(|plan| plan.capabilities().contains(&capability));
    assert_eq!(uses_it, [true, false], "{shape:?} is no {capability} on {}", device.info());

    let inputs = [device.upload(&noise(len, 1))?, device.upload(&noise(len, 2))?];
    let (mut output, mut expected) = (device.zeros(len)?, [device.zeros(len)?, device.zeros(len)?]);
    for (input, expected) in inputs.iter().zip(&mut expected) {
        joined(input, expected)?;
        plain(input, &mut output)?;
        let error = relative_error(&expected.to_vec()?, &output.to_vec()?);
        let bound = f64::from(f32::EPSILON) * (transforms as f64 * (points as f64).log2()).sqrt();
        assert!(error <= bound, "{shape:?}, {work:?} differs from separate launches by {error:e}");
    }
    let ((count, _), differing) =
        (device.kernel(COUNT_DIFFERENCES, "count")?, device.zeros::<u32>(1)?);
    for run in 0..RUNS {
        joined(&inputs[run % 2], &mut output)?;
        let (a, b, total) = (output.view(..)?, expected[run % 2].view(..)?, differing.view(..)?);
        let args = [
            Arg::Read(a.allocation()),
            Arg::Read(b.allocation()),
            Arg::U64(len as u64),
            Arg::Write(total.allocation()),
        ];
        // SAFETY: the arguments are the kernel's, and both buffers have `len` elements.
        unsafe { device.queue().launch(&count, len.div_ceil(256), 256, &args) }?;
    }
    assert_eq!(differing.to_vec()?, [0], "{shape:?}, {work:?} changed between runs");
    Ok(())
}

/// Soaks each case while another queue keeps the device busy.
fn soak_beside_other_work(cases: &[(&[usize], Work)]) -> Result<()> {
    let (device, other, is_done) = (Device::best()?, Device::best()?, AtomicBool::new(false));
    let busy = || -> Result<()> {
        let (relay, rows) = (
            Fft::<f32>::builder([256, 256]).build(&other)?,
            Fft::<f32>::builder([16384]).build(&other)?,
        );
        let mut data = other.zeros(1 << 21)?;
        while !is_done.load(Relaxed) {
            relay.forward_in_place(&mut data)?;
            rows.forward_in_place(&mut data)?;
            other.finish()?;
        }
        Ok(())
    };
    let soak_all = || cases.iter().try_for_each(|&(shape, work)| soak(&device, shape, work));
    std::thread::scope(|scope| {
        let busy = scope.spawn(busy);
        let soaked = scope.spawn(soak_all).join();
        is_done.store(true, Relaxed);
        soaked.unwrap().and(busy.join().unwrap())
    })
}

#[test]
#[ignore = "needs a device that runs relays"]
fn relays_repeat_bit_for_bit_beside_other_work() -> Result<()> {
    soak_beside_other_work(&[
        (&[512, 512], Work::Complex),
        (&[256, 256], Work::InPlace),
        (&[48_000], Work::Complex),
        (&[32, 32, 32], Work::Complex),
        (&[256, 512], Work::Real),
        (&[128, 128], Work::Alone),
    ])
}

#[test]
#[ignore = "needs a device that runs relays"]
fn rings_repeat_bit_for_bit_beside_other_work() -> Result<()> {
    // The last has few and large blocks, and cache hints.
    let cases: [(&[usize], _); 3] =
        [(&[65_536], Work::InPlace), (&[65_536], Work::Real), (&[1 << 19], Work::Real)];
    for (shape, work) in cases {
        let (description, _) = plan(&Device::best()?, shape, work)?;
        assert!(description.sources()[0].contains("enter_ring(tile);"), "{shape:?} has no ring");
    }
    soak_beside_other_work(&cases)
}

#[test]
#[ignore = "needs a device that runs chains"]
fn chains_repeat_bit_for_bit_beside_other_work() -> Result<()> {
    let chain = |count, items, in_place| Work::Loop { count, items, in_place };
    soak_beside_other_work(&[
        (&[512, 512], chain(20, 1, true)),
        // Passes with different numbers of tasks.
        (&[300, 500], chain(13, 3, false)),
        // More groups than the device holds at once.
        (&[1024, 1024], chain(12, 3, true)),
    ])
}
