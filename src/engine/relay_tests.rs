//! Relays under stress. They need a device that has the capability.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::runtime::Arg;
use crate::{Buffer, Complex32, Device, Fft, RealFft, Result};

const RUNS: usize = 10_000;
/// Twice an H100's cache.
const POINTS: usize = 12 << 20;

const COUNT_DIFFERENCES: &str = "
kernel void count(global const uint2 *a, global const uint2 *b, ulong len, global uint *differing) {
    const size_t i = get_global_id(0);
    if (i < len && any(a[i] != b[i])) atomic_inc(differing);
}";

type Run<'a> = Box<dyn Fn(&Buffer<Complex32>, &mut Buffer<Complex32>) -> Result<()> + 'a>;

/// A forward transform of as many items as fit, and whether it is a relay.
fn transform(
    device: &Device,
    shape: &[usize],
    is_real: bool,
    in_place: bool,
) -> Result<(Run<'static>, bool)> {
    let items = POINTS / shape.iter().product::<usize>();
    let (description, run): (_, Run<'_>) = if is_real {
        let fft =
            RealFft::<f32>::builder(shape).batch(items * 19 / 10).forward_only().build(device)?;
        (fft.describe(), Box::new(move |input, output| fft.forward(input.as_real(), output)))
    } else if in_place {
        let fft = Fft::<f32>::builder(shape).batch(items).in_place().build(device)?;
        (
            fft.describe(),
            Box::new(move |input, output| {
                output.copy_from(input).and_then(|()| fft.forward_in_place(output))
            }),
        )
    } else {
        let fft = Fft::<f32>::builder(shape).batch(items).build(device)?;
        (fft.describe(), Box::new(move |input, output| fft.forward(input, output)))
    };
    Ok((run, description.capabilities().contains(&"relay")))
}

/// Two inputs take turns, so that whatever is left of the last run is wrong for this one.
fn soak(
    device: &Device,
    inputs: &[Buffer<Complex32>; 2],
    shape: &[usize],
    is_real: bool,
    in_place: bool,
) -> Result<()> {
    let (relay, is_relay) = transform(device, shape, is_real, in_place)?;
    let (plain, plain_is_relay) =
        transform(&Device::builder().portable(true).open()?, shape, is_real, in_place)?;
    assert!(is_relay && !plain_is_relay, "{shape:?} is no relay on {}", device.info());
    let (mut output, mut expected) =
        (device.zeros(POINTS)?, [device.zeros(POINTS)?, device.zeros(POINTS)?]);
    for (input, expected) in inputs.iter().zip(&mut expected) {
        relay(input, expected)?;
        plain(input, &mut output)?;
        let (actual, separate) = (expected.to_vec()?, output.to_vec()?);
        let energy = |values: &mut dyn Iterator<Item = Complex32>| {
            values.map(|z| f64::from(z.norm_sqr())).sum::<f64>()
        };
        let error = (energy(&mut actual.iter().zip(&separate).map(|(a, b)| a - b))
            / energy(&mut separate.iter().copied()))
        .sqrt();
        let bound =
            f64::from(f32::EPSILON) * (shape.iter().product::<usize>() as f64).log2().sqrt();
        assert!(error <= bound, "{shape:?} differs from separate launches by {error:e}");
    }
    let ((count, _), differing) =
        (device.kernel(COUNT_DIFFERENCES, "count")?, device.zeros::<u32>(1)?);
    for run in 0..RUNS {
        relay(&inputs[run % 2], &mut output)?;
        let (a, b, total) = (output.view(..)?, expected[run % 2].view(..)?, differing.view(..)?);
        let args = [
            Arg::Read(a.allocation()),
            Arg::Read(b.allocation()),
            Arg::U64(POINTS as u64),
            Arg::Write(total.allocation()),
        ];
        // SAFETY: the arguments are the kernel's, and both buffers have `POINTS` elements.
        unsafe { device.queue().launch(&count, POINTS.div_ceil(256), 256, &args) }?;
    }
    assert_eq!(differing.to_vec()?, [0], "{shape:?} changed between runs");
    Ok(())
}

#[test]
#[ignore = "needs a device that runs relays"]
fn relays_repeat_bit_for_bit_beside_other_work() -> Result<()> {
    let (device, other, is_done) = (Device::best()?, Device::best()?, AtomicBool::new(false));
    let noise = |seed: u32| {
        let hash = move |i: u32| {
            ((i ^ (i >> 13)).wrapping_mul(seed).rotate_left(15).wrapping_mul(seed) >> 8) as f32
                / (1 << 24) as f32
                - 0.5
        };
        device.upload(
            &(0..POINTS as u32)
                .map(|i| Complex32::new(hash(2 * i), hash(2 * i + 1)))
                .collect::<Vec<_>>(),
        )
    };
    let inputs = [noise(0x9e37_79b1)?, noise(0x85eb_ca6b)?];
    let busy = || -> Result<()> {
        let (relay, rows) = (
            Fft::<f32>::builder([256, 256]).build(&other)?,
            Fft::<f32>::builder([16384]).build(&other)?,
        );
        let mut data = other.zeros(1 << 21)?;
        while !is_done.load(Relaxed) {
            relay
                .forward_in_place(&mut data)
                .and_then(|()| rows.forward_in_place(&mut data))
                .and_then(|()| other.finish())?;
        }
        Ok(())
    };
    let cases: [(&[usize], bool, bool); 6] = [
        (&[512, 512], false, false),
        (&[256, 256], false, true),
        (&[48_000], false, false),
        (&[65_536], false, true),
        (&[32, 32, 32], false, false),
        (&[256, 512], true, false),
    ];
    std::thread::scope(|scope| {
        let busy = scope.spawn(busy);
        let soaked = scope
            .spawn(|| {
                cases.iter().try_for_each(|&(shape, is_real, in_place)| {
                    soak(&device, &inputs, shape, is_real, in_place)
                })
            })
            .join();
        is_done.store(true, Relaxed);
        soaked.unwrap().and(busy.join().unwrap())
    })
}
