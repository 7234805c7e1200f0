//! Cosine transforms, against RustFFT in f64. Sine transforms have the same kernels but for signs.

use clspectra::{Complex64, Dct, DctKind, Device, Result, Scalar};

use super::transforms::{batch, bound, real_noise, real_parts};
use super::{Case, Outcome, Verdict};
use crate::bench::cosine_reference;

pub fn cases() -> Vec<Case> {
    vec![
        case::<f32>(&[8, 8], 2),
        case::<f32>(&[15, 200], 3),
        case::<f32>(&[129], 1),
        case::<f64>(&[40], 4),
    ]
}

fn case<T: Scalar>(shape: &'static [usize], number: usize) -> Case {
    let lens: Vec<String> = shape.iter().map(usize::to_string).collect();
    let name = format!("r{} {} type {number}", 8 * size_of::<T>(), lens.join("x"));
    let run = move |device: &Device| compare::<T>(device, shape, number);
    Case { needs_f64: size_of::<T>() == 8, ..Case::new("cosine", name, run) }
}

fn compare<T: Scalar>(device: &Device, shape: &[usize], number: usize) -> Result<Outcome> {
    let points = shape.iter().product();
    let samples = real_noise(batch(device, points) * points, 1);
    let dct = Dct::<T>::builder(shape, DctKind::cosine(number)?)
        .in_place()
        .forward_only()
        .build(device)?;
    let mut data = device.upload(&real_parts::<T>(&samples))?;
    dct.forward_in_place(&mut data)?;
    let found = data.to_vec()?.into_iter().map(|x| x.to_f64().unwrap_or(f64::NAN)).collect();
    let expected = cosine_reference(shape, number, real_parts(&samples));
    let [found, expected] =
        [found, expected].map(|it| Vec::from_iter(it.into_iter().map(Complex64::from)));
    Ok(Verdict::within(bound::<T>(points, 1), &found, &expected).on(&dct.describe()))
}
