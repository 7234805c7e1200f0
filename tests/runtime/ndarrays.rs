//! A view of any strides gives what its row-major copy gives as a slice.

use clspectra::ndarray::{Array, Array1, Array2, Array3, ArrayD, ArrayViewD, Axis, s};
use clspectra::{
    Complex32, Dct, DctKind, Device, Element, ErrorKind, Fft, Layout, Pipeline, RealFft,
};

use crate::assert_fails;
use crate::host::{GAP, noise};

fn complex(shape: &[usize]) -> ArrayD<Complex32> {
    Array::from_shape_vec(shape, noise(shape.iter().product())).unwrap()
}

fn real(shape: &[usize]) -> ArrayD<f32> {
    complex(shape).mapv(|z| z.re)
}

fn listed<T: Element>(array: &ArrayViewD<'_, T>) -> Vec<T> {
    array.iter().copied().collect()
}

#[test]
fn inputs_and_outputs_of_any_strides() {
    let device = Device::best().unwrap();
    let fft = Fft::<f32>::builder([4, 6]).build(&device).unwrap();
    let [dense, other, large, row] = [&[3, 4, 6][..], &[6, 4, 3], &[4, 9, 13], &[6]].map(complex);
    let inputs = [
        dense.view(),
        other.t(),
        dense.slice(s![..;-1, ..;-1, ..;-1]).into_dyn(),
        large.slice(s![1.., 1..;2, ..12;-2]).into_dyn(),
        row.broadcast((3, 4, 6)).unwrap().into_dyn(),
    ];
    for input in inputs {
        let mut spectra = vec![GAP; input.len()];
        fft.forward_host(&listed(&input), &mut spectra).unwrap();
        let spectra = Array::from_shape_vec((3, 4, 6), spectra).unwrap();
        let mut output = Array3::from_elem((3, 4, 6), GAP);
        fft.forward_array(&input, &mut output).unwrap();
        assert_eq!(output, spectra);

        let (part, mut whole) = (s![1..;-2, 1..5, ..3], Array3::from_elem((13, 5, 4), GAP));
        let mut expected = whole.clone();
        expected.slice_mut(part).reversed_axes().assign(&spectra);
        fft.forward_array(&input, &mut whole.slice_mut(part).reversed_axes()).unwrap();
        assert_eq!(whole, expected);

        let mut buffer = device.upload_array(&input).unwrap();
        assert_eq!(buffer.to_vec().unwrap(), listed(&input));
        buffer.write_array(&spectra).unwrap();
        whole.fill(GAP);
        buffer.read_into_array(&mut whole.slice_mut(part).reversed_axes()).unwrap();
        assert_eq!(whole, expected);
    }
}

#[test]
fn real_and_cosine_transforms_of_columns_come_back() {
    let (device, samples) = (Device::best().unwrap(), real(&[16, 3, 2]));
    let assert_back =
        |back: &ArrayD<f32>| assert!((back - &samples).iter().all(|d| d.abs() < 1e-6));
    let fft = RealFft::<f32>::builder([16]).build(&device).unwrap();
    let (mut spectra, mut back) = (complex(&[2, 3, 9]), ArrayD::zeros(samples.shape()));
    fft.forward_array(&samples.t(), &mut spectra).unwrap();
    let sums = spectra.index_axis(Axis(2), 0).mapv(|z| z.re) - samples.sum_axis(Axis(0)).t();
    assert!(sums.iter().all(|d| d.abs() < 1e-5));
    fft.inverse_array(&spectra, &mut back.view_mut().reversed_axes()).unwrap();
    assert_back(&back);

    let dct = Dct::<f32>::builder([16], DctKind::Dct2).build(&device).unwrap();
    let mut cosines = real(&[2, 3, 16]);
    back.fill(0.0);
    dct.forward_array(&samples.t(), &mut cosines).unwrap();
    dct.inverse_array(&cosines, &mut back.view_mut().reversed_axes()).unwrap();
    assert_back(&back);
}

#[test]
fn frames_of_one_channel_and_their_means() {
    let device = Device::best().unwrap();
    let stereo = Array2::from_shape_fn((9, 2), |(time, channel)| (time + 100 * channel) as f32);
    let frames = Pipeline::<f32>::builder([3]).input::<f32>().hop(2);
    let means = frames.clone().mean_every(2).build(&device).unwrap();
    let frames = frames.build(&device).unwrap();
    let mut output = Array2::<f32>::zeros((4, 3));
    frames.run_array(&stereo.column(1), &mut output).unwrap();
    assert_eq!(output, Array2::from_shape_fn((4, 3), |(frame, at)| (100 + 2 * frame + at) as f32));
    means.run_array(&stereo.column(0), &mut output.slice_mut(s![..2, ..])).unwrap();
    assert_eq!(output.column(0).to_vec(), [1.0, 5.0, 104.0, 106.0]);
    let both = frames.run_array(&stereo.t(), &mut output);
    assert_fails(both, ErrorKind::WrongLength, &["[2, 9]", "one signal"]);
}

#[test]
fn an_overlap_add_gives_a_signal() {
    let stereo = Array2::from_shape_fn((5, 2), |(time, channel)| (time + 100 * channel) as f32);
    let frames = Pipeline::<f32>::builder([3, 2]).input::<f32>().hop(2);
    let (pipeline, mut sums) =
        (frames.overlap_add(2).build(&Device::best().unwrap()), Array2::<f32>::zeros((5, 2)));
    pipeline.unwrap().run_array(&stereo, &mut sums).unwrap();
    assert_eq!(sums.column(1).to_vec(), [100.0, 101.0, 204.0, 103.0, 104.0]);
}

#[test]
fn shapes_are_checked_and_not_only_lengths() {
    let (device, builder) = (Device::best().unwrap(), Fft::<f32>::builder([4, 6]));
    let run = |fft: &Fft<f32>, from: &[usize], to: &[usize]| {
        fft.forward_array(&complex(from), &mut complex(to))
    };
    let fft = builder.build(&device).unwrap();
    run(&fft, &[0, 4, 6], &[0, 4, 6]).unwrap();
    assert_fails(run(&fft, &[6, 4], &[4, 6]), ErrorKind::WrongLength, &["input", "ends in [4, 6]"]);
    assert_fails(
        run(&fft, &[4, 6], &[6, 4]),
        ErrorKind::WrongLength,
        &["output", "expected [4, 6]"],
    );
    assert_fails(
        run(&fft, &[2, 3, 4, 6], &[3, 2, 4, 6]),
        ErrorKind::WrongLength,
        &["[2, 3, 4, 6]"],
    );
    let two = builder.clone().batch(2).build(&device).unwrap();
    run(&two, &[2, 4, 6], &[2, 4, 6]).unwrap();
    assert_fails(run(&two, &[3, 4, 6], &[3, 4, 6]), ErrorKind::WrongLength, &["batch of 2"]);
    assert_fails(run(&two, &[4, 6], &[4, 6]), ErrorKind::WrongLength, &["at least 48"]);
    let laid_out = builder.input_layout(Layout::strided([1, 4], 24)).build(&device).unwrap();
    assert_fails(run(&laid_out, &[4, 6], &[4, 6]), ErrorKind::InvalidArgument, &["layout"]);

    let (one, mut buffer) = (Array1::<u8>::zeros(1), device.zeros::<u8>(2).unwrap());
    assert_fails(buffer.write_array(&one), ErrorKind::WrongLength, &["the array", "expected 2"]);
    let vast = device.upload_array(&one.broadcast(isize::MAX as usize).unwrap());
    assert_fails(vast, ErrorKind::OutOfMemory, &[]);
}
