//! Each kind of plan with steps on both sides, and each option at least once.

use fastrand::Rng;

use super::model::custom_step;
use super::random::operand;
use super::{Case, check_all, device, small_device};
use crate::{Complex, DctKind, Layout, Norm, Pipeline, PipelineBuilder, Window, f16};

fn builder(shape: &[usize]) -> PipelineBuilder<f32> {
    Pipeline::builder(shape)
}

#[test]
fn fused_agrees_with_unfused_in_each_kind_of_plan() {
    let (small, rng) = (small_device(8, 1 << 10), &mut Rng::with_seed(1));
    let mut filtered = |name: &str, len: usize, is_real: bool| {
        let (start, spectrum_len) = (builder(&[len]), if is_real { len / 2 + 1 } else { len });
        let filter = operand(rng, &small, spectrum_len, true);
        let steps = match is_real {
            true => start.input::<f32>().forward_real().multiply(filter).inverse_real(),
            false => start.forward().multiply(filter).inverse(),
        };
        Case { is_compared: true, ..Case::new(name, &small, steps) }
    };
    check_all([
        filtered("one pass", 16, false),
        filtered("several passes", 256, false),
        filtered("Rader", 37, false),
        filtered("Bluestein", 83, false),
        filtered("real", 16, true),
    ]);
}

#[test]
fn loads_convert_window_and_pad_and_stores_convert_and_shift() {
    let (device, hann) = (device(), Window::Hann);
    let radio = builder(&[20]).input::<Complex<u8>>().offset(-127.5).scale(1.0 / 127.5).hop(7);
    let sound = builder(&[11]).input::<i16>().window(Window::Blackman).lengths([16]);
    let padded =
        builder(&[3, 5]).input::<f16>().input_layout(Layout::strided([8, 1], 32).offset(1));
    let split = builder(&[9]).input::<i8>().split_input().split_output().window(Window::FlatTop);
    let gaps = Layout::strided([2], 21);
    let halves = builder(&[8]).input::<Complex<f16>>().output::<Complex<f16>>();
    check_all([
        Case::new("I/Q frames", &device, radio.window(hann).forward().shift().decibels(-3.0)),
        Case::new(
            "sound",
            &device,
            sound.forward_real().power().power_decibels(80.0).output::<f16>(),
        ),
        Case::new("NaN beyond the data", &device, padded.lengths([4, 8]).forward().magnitude()),
        Case::new("split", &device, split.inverse().shift().output_layout(gaps)),
        Case::new("halves", &device, halves.forward().conjugate()),
        Case::new("phase", &device, builder(&[6]).input::<Complex<u16>>().forward().phase()),
    ]);
}

#[test]
fn cosine_axes_share_passes_with_fourier_axes_and_other_steps() {
    let (device, rng) = (device(), &mut Rng::with_seed(3));
    let waves = builder(&[6, 8]).input::<i16>().axes([0]).forward_dct(DctKind::Dst2).axes([1]);
    let filtered = waves.forward_real().multiply(operand(rng, &device, 30, true)).inverse_real();
    let filtered = filtered.axes([0]).inverse_dct(DctKind::Dst2);
    assert_eq!(filtered.build(&device).unwrap().describe().passes(), 1);
    let frames = builder(&[11]).input::<f32>().hop(4).window(Window::Hann).lengths([16]);
    let frames = frames.norm(Norm::Ortho).forward_dct(DctKind::Dct2).offset(0.5);
    check_all([
        Case::new("walls", &device, filtered),
        Case::new("frames", &device, frames.forward_dct(DctKind::Dct4).magnitude().shift()),
    ]);
}

#[test]
fn a_half_spectrum_that_has_become_real_can_be_transformed_again() {
    let device = device();
    let levels = |shape| builder(shape).input::<f32>().forward_real().magnitude();
    check_all([
        Case::new("cosines", &device, levels(&[64]).forward_dct(DctKind::Dct1)),
        Case::new("padded", &device, levels(&[15]).lengths([12]).forward()),
        Case::new("cropped", &device, levels(&[64]).lengths([32]).forward_real().inverse_real()),
        Case::new("other axis", &device, levels(&[6, 8]).shift().axes([0]).forward_real()),
    ]);
}

#[test]
fn loops_keep_their_operands_and_saved_arrays_in_step() {
    let (small, rng) = (small_device(8, 1 << 10), &mut Rng::with_seed(2));
    let table = small.upload(&[1.0, -0.75, 0.5, 1.25_f32]).unwrap();
    let (transfer, screens) =
        (operand(rng, &small, 256, true), operand(rng, &small, 3 * 256, true));
    let propagation = builder(&[16, 16]).forward().multiply_conjugate(transfer).inverse();
    // SAFETY: the code reads the table's four elements.
    let propagation = unsafe { propagation.divide(screens).custom(custom_step(&table)) };
    let squares = builder(&[16]).norm(Norm::Ortho).save("x").forward().divide_conjugate("x");
    let mut squares =
        Case::new("saved", &small, squares.multiply("x").repeat(2).scratch_limit(256));
    squares.items = 5;
    check_all([
        Case { in_place: true, ..Case::new("propagation", &small, propagation.repeat(13)) },
        squares,
    ]);
}

#[test]
fn long_bands_can_end_a_pass_or_lead_to_a_transform() {
    let device = small_device(64, 16 << 10);
    let bands = || {
        let band = |n: usize| (0..33).map(move |k| f64::from((2 * n..=5 * n).contains(&k)) / 4.0);
        Vec::from_iter((0..6).map(|n| Vec::from_iter(band(n))))
    };
    let powers =
        || builder(&[64]).input::<f32>().forward_real().power().multiply_matrix(0, bands());
    let columns = builder(&[33, 4]).axes([1]).forward().multiply_matrix(0, bands());
    check_all([
        Case::new("mel", &device, powers().offset(1.0)),
        Case::new("cepstrum", &device, powers().forward_dct(DctKind::Dct2)),
        Case::new("columns", &device, columns.axes([0]).inverse()),
    ]);
}
