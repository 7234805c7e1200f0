//! One plan of each family on each usable profile, against the host's result.

use clspectra::{
    Complex32, Complex64, Convolution, Dct, DctKind, Device, Fft, Histogram, Lattice, Pipeline,
    RealFft, Result,
};

use crate::USABLE;
use crate::imitation::Imitation;
use crate::reference::{
    assert_close, check_transform, counts, error, noise, random_bytes, spectra, widen,
};

#[test]
fn every_family_is_right_on_every_profile() {
    for profile in USABLE {
        let machine = Imitation::of(profile);
        let device = machine.device();
        check_transform(&device, &[4096]);
        check_transform(&device, &[48000]);
        check_transform(&device, &[256, 256]);
        // By Rader's algorithm, and by Bluestein's.
        check_transform(&device, &[257]);
        check_transform(&device, &[167]);
        for family in [real, lattice, convolution, repeated, reduction, histograms] {
            family(&device).unwrap();
        }
    }
}

#[test]
fn one_image_is_spread_whether_or_not_its_batch_was_given() -> Result<()> {
    let (shape, machine) = ([128, 128], Imitation::of("rocm-rdna"));
    let (device, builder, signal) = (machine.device(), Fft::<f32>::builder(shape), noise(1 << 14));
    let plans = [builder.clone().build(&device)?, builder.batch(1).build(&device)?];
    assert_ne!(plans[0].describe().sources(), plans[1].describe().sources());
    let mut results = Vec::new();
    for fft in plans {
        let mut data = device.upload(&signal)?;
        fft.forward_in_place(&mut data)?;
        results.push(data.to_vec()?);
    }
    assert_close(&results[0], &spectra(&signal, &shape));
    assert_eq!(results[0], results[1]);
    Ok(())
}

#[test]
fn a_cosine_transform_of_one_image_is_spread_too() -> Result<()> {
    let (machine, image) = (Imitation::of("rocm-rdna"), real_noise(1 << 14));
    let (device, builder) = (machine.device(), Dct::<f32>::builder([128, 128], DctKind::Dct2));
    let plans = [builder.clone().build(&device)?, builder.batch(1).build(&device)?];
    assert_ne!(plans[0].describe().sources(), plans[1].describe().sources());
    let mut unspread = vec![0.0; image.len()];
    plans[0].forward_host(&image, &mut unspread)?;
    let unspread_group_size = machine.tally().group_size;
    let (input, mut results) = (device.upload(&image)?, Vec::new());
    for dct in plans {
        let mut output = device.zeros(image.len())?;
        dct.forward(&input, &mut output)?;
        results.push((output.to_vec()?, machine.tally().group_size));
    }
    assert_close(&as_complex(&results[0].0), &widen(&as_complex(&unspread)));
    assert_ne!(results[0].1, unspread_group_size);
    assert_eq!(results[0], results[1]);
    Ok(())
}

#[test]
fn a_pipeline_is_spread_by_its_batch_and_never_by_its_call() -> Result<()> {
    let (shape, machine) = ([128, 128], Imitation::of("rocm-rdna"));
    let (device, signal) = (machine.device(), noise(1 << 14));
    let builder = Pipeline::<f32>::builder(shape).forward();
    let plans = [builder.clone().build(&device)?, builder.batch(1).build(&device)?];
    assert_ne!(plans[0].describe().sources(), plans[1].describe().sources());
    for pipeline in plans {
        let (mut on_device, mut on_host) =
            (device.zeros::<Complex32>(signal.len())?, signal.clone());
        pipeline.run(&device.upload(&signal)?, &mut on_device)?;
        pipeline.run_host(&signal, &mut on_host)?;
        assert_close(&on_host, &spectra(&signal, &shape));
        assert_eq!(on_device.to_vec()?, on_host);
    }
    Ok(())
}

#[test]
fn f64_is_right_where_it_is_shown() -> Result<()> {
    let signal = noise(3 * 1000);
    for profile in ["rocm-cdna", "rocm-rdna", "geforce"] {
        let (machine, mut output) = (Imitation::of(profile), vec![Complex64::ZERO; signal.len()]);
        let fft = Fft::<f64>::builder([1000]).build(&machine.device())?;
        fft.forward_host(&widen(&signal), &mut output)?;
        assert!(error(&output, &spectra(&signal, &[1000])) < 2e-15);
    }
    Ok(())
}

fn real_noise(len: usize) -> Vec<f32> {
    noise(len).iter().map(|z| z.re).collect()
}

fn as_complex(values: &[f32]) -> Vec<Complex32> {
    values.iter().map(Complex32::from).collect()
}

fn real(device: &Device) -> Result<()> {
    let (signal, mut output) = (real_noise(3 * 1000), vec![Complex32::ZERO; 3 * 501]);
    RealFft::builder([1000]).forward_only().build(device)?.forward_host(&signal, &mut output)?;
    let whole = spectra(&as_complex(&signal), &[1000]);
    assert_close(&output, &Vec::from_iter(whole.chunks(1000).flat_map(|row| &row[..501]).copied()));
    Ok(())
}

fn lattice(device: &Device) -> Result<()> {
    let hexagon = Lattice::<2>::new(6)?;
    let (signal, mut output) = (noise(hexagon.len()), vec![Complex32::ZERO; hexagon.len()]);
    Fft::on_lattice(hexagon).build(device)?.forward_host(&signal, &mut output)?;
    let bin = |[kx, ky]: [f64; 2]| -> Complex64 {
        let waves = hexagon.points().map(|point| hexagon.position(point));
        let waves = waves.map(|[x, y]| Complex64::cis(-kx * x - ky * y));
        waves.zip(widen(&signal)).map(|(wave, value)| wave * value).sum()
    };
    assert_close(&output, &Vec::from_iter(hexagon.points().map(|at| bin(hexagon.frequency(at)))));
    Ok(())
}

fn convolution(device: &Device) -> Result<()> {
    let (signal, taps, mut output) = (noise(100), noise(29), [Complex32::ZERO; 128]);
    let plan = Convolution::builder([100], [29]).build(device, &device.upload(&taps)?)?;
    plan.run_host(&signal, &mut output)?;
    let mut expected = [Complex64::ZERO; 128];
    for (start, x) in widen(&signal).into_iter().enumerate() {
        expected[start..].iter_mut().zip(widen(&taps)).for_each(|(sum, tap)| *sum += x * tap);
    }
    assert_close(&output, &expected);
    Ok(())
}

/// Each of five steps moves the field by a quarter of its rows, through its spectrum.
fn repeated(device: &Device) -> Result<()> {
    let shape @ [rows, columns] = [128, 192];
    let shift = (0..rows * columns).map(|at| (-Complex32::I).powi((at / columns % 4) as i32));
    let shift = device.upload(&Vec::from_iter(shift))?;
    let step = Pipeline::<f32>::builder(shape).forward().multiply(&shift).inverse();
    let (mut field, mut output) = (noise(rows * columns), vec![Complex32::ZERO; rows * columns]);
    step.repeat(5).build(device)?.run_host(&field, &mut output)?;
    field.rotate_right(rows / 4 * columns);
    assert_close(&output, &widen(&field));
    Ok(())
}

fn reduction(device: &Device) -> Result<()> {
    let (signal, mut output) = (noise(5 * 64), [0_f32; 64]);
    let powers = Pipeline::<f32>::builder([64]).forward().power();
    powers.mean_every(5).build(device)?.run_host(&signal, &mut output)?;
    let each = spectra(&signal, &[64]);
    let mean = |bin: usize| each[bin..].iter().step_by(64).map(|z| z * z.conj() / 5.0).sum();
    assert_close(&as_complex(&output), &Vec::from_iter((0..64).map(mean)));
    Ok(())
}

/// The bins of the second are more than any local memory holds.
fn histograms(device: &Device) -> Result<()> {
    let bytes = random_bytes(100_000);
    let found = Histogram::builder().build(device)?.count_host(&bytes)?;
    assert_eq!(found[0].bins(), counts(256, bytes.iter().map(|&byte| byte.into())));

    let words: Vec<u16> = bytemuck::pod_collect_to_vec(&bytes);
    let found = Histogram::builder().bins(1 << 16).build(device)?.count_host(&words)?;
    assert!(found[0].bins() == counts(1 << 16, words.iter().map(|&word| word.into())));
    Ok(())
}
