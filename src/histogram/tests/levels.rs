//! Running sums and equalisation.

use super::*;

#[test]
fn running_sums_of_any_number_of_bins() {
    for bins in [1, 2, 101, 4096] {
        let plan = build(Histogram::<u16>::builder().bins(bins).channels(3), Target::ThisDevice);
        let mut counts = plan.zeros(1).unwrap();
        counts.totals.start_from(u32::MAX.into()).unwrap();
        plan.add_host(&noise(6000), &mut counts).unwrap();
        let mut running = DEVICE.zeros::<u64>(1 + 3 * bins).unwrap();
        counts.cumulative_into(running.view_mut(1..).unwrap()).unwrap();
        let expected = counts.read().unwrap().into_iter().flat_map(|counts| counts.cumulative());
        assert_eq!(running.to_vec().unwrap(), Vec::from_iter([0].into_iter().chain(expected)));
    }
}

#[test]
fn each_channel_of_each_image_is_equalised_by_its_own_counts() {
    let (width, height, pitch) = (37, 9, 2 * 37 + 3);
    let samples =
        Vec::from_iter(noise::<u16>(2 * height * pitch).iter().map(|x| x / 3 + x % 7 * 4000));
    let (input, mask) = (DEVICE.upload(&samples).unwrap(), noise::<u8>(width * height));
    let mask = Vec::from_iter(mask.iter().map(|byte| byte % 4));
    let builder = Histogram::builder().bins(100).range(2000.0, 40000.0).channels(2);
    let builder = builder.image(width, height).pitch(pitch).region(1, 2, 30, 6);
    for target in targets() {
        let plan =
            build(builder.clone(), target).with_mask(&DEVICE.upload(&mask).unwrap()).unwrap();
        let counts = plan.count(&input).unwrap();
        let mut output = DEVICE.upload(&vec![7u8; 1 + 4 * width * height]).unwrap();
        plan.equalize(&input, &counts, output.view_mut(1..).unwrap()).unwrap();

        let counts = counts.read().unwrap();
        for (at, &level) in output.to_vec().unwrap()[1..].iter().enumerate() {
            let (row, x, channel) = (at / 2 / width, at / 2 % width, at % 2);
            let (counts, y) = (&counts[row / height * 2 + channel], row % height);
            let slot = host_slot(samples[row * pitch + 2 * x + channel].into(), counts.edges());
            let share =
                counts.bins().iter().take(slot).sum::<u64>() as f64 * 255.0 / counts.total() as f64;
            let is_written =
                (1..31).contains(&x) && (2..8).contains(&y) && mask[y * width + x] != 0;
            assert_eq!(level, if is_written { share.round() as u8 } else { 7 }, "{target:?}, {at}");
        }
    }
}

#[test]
fn levels_of_floats_and_of_huge_counts() {
    let plan = build(Histogram::<f32>::builder().bins(4), Target::ThisDevice);
    let samples = vec![-1.0, 0.1, 0.6, 0.3, 1.0, 2.0, f32::NAN];
    let mut counts = plan.zeros(1).unwrap();
    counts.totals.start_from(1 << 60).unwrap();
    let (mut floats, mut words) =
        (DEVICE.zeros::<f32>(7).unwrap(), DEVICE.zeros::<u16>(7).unwrap());
    plan.equalize(&samples, &counts, &mut floats).unwrap();
    plan.equalize(&samples, &counts, &mut words).unwrap();
    assert_eq!(
        format!("{:.6?}", floats.to_vec().unwrap()),
        format!("{:.6?}", [0.0, 0.25, 0.75, 0.5, 1.0, 1.0, f32::NAN])
    );
    assert_eq!(words.to_vec().unwrap(), [0, 16384, 49151, 32768, 65535, 65535, 0]);
}

#[test]
fn no_samples_and_no_images_have_no_levels() {
    let (samples, mut levels) = (DEVICE.zeros::<u8>(0).unwrap(), DEVICE.zeros::<u8>(0).unwrap());
    for (builder, images) in [(Histogram::builder(), 1), (Histogram::builder().image(2, 2), 0)] {
        let plan = build(builder, Target::ThisDevice);
        let counts = plan.count(&samples).unwrap();
        plan.equalize(&samples, &counts, &mut levels).unwrap();
        let mut running = DEVICE.upload(&vec![7u64; 256 * images]).unwrap();
        counts.cumulative_into(&mut running).unwrap();
        assert_eq!(running.to_vec().unwrap(), vec![0; 256 * images]);
    }
}
