//! Frames that are put together again.

use clspectra::{Complex32, HostOptions, Pipeline, Window};

use crate::{assert_close, device, noise, real, run};

#[test]
fn frames_are_added_where_they_overlap() {
    let frames = [1.0_f32, 2.0, 3.0, 10.0, 20.0, 30.0, 100.0, 200.0, 300.0];
    let added = |hop| run::<_, f32>(&real([3]).overlap_add(hop), &frames);
    assert_eq!(added(1), [1.0, 12.0, 123.0, 230.0, 300.0]);
    assert_eq!(added(2), [1.0, 2.0, 13.0, 20.0, 130.0, 200.0, 300.0]);
    assert_eq!(added(3), frames);
    assert_eq!(run::<f32, f32>(&real([3]).overlap_add(1), &[]), []);

    let stereo = Pipeline::builder([2, 2]).overlap_add(1);
    assert_eq!(stereo.output_shape().unwrap(), [2]);
    let [frames, sums] =
        [&[1.0, 2.0, 3.0, 4.0, 10.0, 20.0, 30.0, 40.0][..], &[1.0, 2.0, 13.0, 24.0, 30.0, 40.0]]
            .map(|values| Vec::from_iter(values.iter().map(|&x| Complex32::new(x, -x))));
    assert_eq!(run::<_, Complex32>(&stereo, &frames), sums);
}

#[test]
fn an_empty_run_leaves_the_small_totals_of_an_earlier_one_alone() {
    let device = device();
    let means = real([2]).mean_every(2).build(&device).unwrap();
    let added = real([1 << 24]).overlap_add(1).build(&device).unwrap();
    let (input, mut output) =
        (device.upload(&[1.0_f32, 2.0, 3.0, 6.0]).unwrap(), device.zeros::<f32>(2).unwrap());
    means.run(&input, &mut output).unwrap();
    added.run(input.view(..0).unwrap(), output.view_mut(..0).unwrap()).unwrap();
    assert_eq!(output.to_vec().unwrap(), [2.0, 4.0]);
}

#[test]
fn a_short_time_transform_and_its_inverse_give_the_signal_back() {
    let device = device();
    for (channels, hop) in [(1, 12), (2, 5), (1, 48)] {
        let signal = noise((48 + 40 * hop) * channels, 1);
        let frames = real([48, channels]).hop(hop).axes([0]).window(Window::Hamming);
        let steps = frames.forward_real().inverse_real().weighted_overlap_add(Window::Hamming, hop);
        let whole: Vec<f32> = run(&steps, &signal);
        assert_close(&whole, &signal, 1e-6);

        assert_eq!(run::<_, f32>(&steps.clone().scratch_limit(1200), &signal), whole);
        let (mut streamed, limit) = (vec![0.0; whole.len()], HostOptions::new().memory_limit(900));
        steps.build(&device).unwrap().run_host_with(&signal, &mut streamed, limit).unwrap();
        assert_eq!(streamed, whole);
    }
}

#[test]
fn a_sample_that_no_window_meets_stays_zero() {
    let steps = real([4]).hop(2).window(Window::Hann).weighted_overlap_add(Window::Hann, 2);
    let signal: Vec<f32> = run(&steps, &[9.0_f32, 1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_close(&signal, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], 2e-7);
}

#[test]
fn a_flush_gives_the_last_frames_end_and_starts_a_new_signal() {
    let device = device();
    let mut stream = real([3]).overlap_add(1).build(&device).unwrap().stream().unwrap();
    for _ in 0..2 {
        assert_eq!(stream.flush_len(), 0);
        assert_eq!(stream.push_host::<f32, f32>(&[1.0, 2.0, 3.0, 10.0]).unwrap(), [1.0]);
        assert_eq!(stream.push_host::<f32, f32>(&[20.0, 30.0]).unwrap(), [12.0]);
        assert_eq!(stream.flush_len(), 2);
        assert_eq!(stream.flush_host::<f32>().unwrap(), [23.0, 30.0]);
    }
}
