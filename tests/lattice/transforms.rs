//! Every kind of call against the definition.

use clspectra::{Complex, Complex32, Complex64, Device, ErrorKind, Fft, Hexagon};
use clspectra::{Lattice, LatticeFftBuilder, Norm, Scalar};

use crate::definition::{assert_close, device, forward, frequency, kernel, narrow, noise, widen};

/// Small lattices are compared at every frequency, and large ones at about so many.
const MOST_TERMS: usize = 4_000_000;
const LEAST_FREQUENCIES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Case {
    pub n: usize,
    pub items: usize,
    pub box_order: bool,
    pub in_place: bool,
    pub measures: bool,
    pub scratch_limit: Option<usize>,
}

fn case(n: usize) -> Case {
    Case { n, items: 3, ..Case::default() }
}

impl Case {
    fn builder<T: Scalar, const D: usize>(self) -> LatticeFftBuilder<T> {
        let builder = Fft::on_lattice(Lattice::<D>::new(self.n).unwrap());
        let builder = if self.box_order { builder.box_order() } else { builder };
        let builder = if self.measures { builder.measure() } else { builder };
        let builder =
            self.scratch_limit.into_iter().fold(builder, LatticeFftBuilder::scratch_limit);
        if self.in_place { builder.in_place() } else { builder }
    }

    /// There and back, in the middle of buffers whose ends must keep their values.
    pub fn check<T: Scalar, const D: usize>(self, device: &Device) {
        let (lattice, what) = (Lattice::<D>::new(self.n).unwrap(), format!("{D}-D {self:?}"));
        let (fft, len) = (self.builder::<T, D>().build(device).unwrap(), lattice.len());
        let (all, middle) = (noise(self.items * len + 2, self.n as u64), 1..=self.items * len);
        let run = |input: &[Complex64], is_inverse: bool| {
            let [input, mut output] = [input; 2].map(|x| device.upload(&narrow::<T>(x)).unwrap());
            let (from, to) = (input.view(middle.clone()), output.view_mut(middle.clone()));
            match (is_inverse, self.in_place) {
                (false, false) => fft.forward(from.unwrap(), to.unwrap()),
                (true, false) => fft.inverse(from.unwrap(), to.unwrap()),
                (false, true) => fft.forward_in_place(to.unwrap()),
                (true, true) => fft.inverse_in_place(to.unwrap()),
            }
            .unwrap();
            widen(&output.to_vec().unwrap())
        };
        let spectra = run(&all, false);
        assert_eq!([spectra[0], spectra[all.len() - 1]], [all[0], all[all.len() - 1]], "{what}");
        assert_close::<T>(&run(&spectra, true), &all, (len, 2), &what);

        let count = (MOST_TERMS / (len * self.items)).max(LEAST_FREQUENCIES).min(len);
        let (mut actual, mut expected) = (Vec::new(), Vec::new());
        for (x, spectrum) in all[1..].chunks_exact(len).zip(spectra[1..].chunks_exact(len)) {
            for index in fastrand::Rng::with_seed(1).choose_multiple(0..len, count) {
                let v = lattice.coordinates(index).unwrap();
                actual.push(spectrum[if self.box_order { lattice.box_index(v) } else { index }]);
                expected.push(frequency(lattice, x, v));
            }
        }
        assert_close::<T>(&actual, &expected, (len, 1), &what);
        if count < len && !self.box_order {
            check_shift(&fft, lattice, &all[1..=len], &spectra[1..=len], &what);
        }
    }
}

/// Each frequency has its own phase under shifts along the axes, which shows any that is out of place.
fn check_shift<T: Scalar, const D: usize>(
    fft: &Fft<T>,
    lattice: Lattice<D>,
    x: &[Complex64],
    spectrum: &[Complex64],
    what: &str,
) {
    for axis in 0..D {
        let t = std::array::from_fn(|a| i64::from(a == axis));
        let before = |u: [i64; D]| x[lattice.index(std::array::from_fn(|a| u[a] - t[a]))];
        let shifted: Vec<_> = lattice.points().map(before).collect();
        let turn = |(v, z): (_, &Complex64)| z * kernel(lattice, t, v);
        let turned: Vec<_> = lattice.points().zip(spectrum).map(turn).collect();
        assert_close::<T>(&forward(fft, &shifted), &turned, (lattice.len(), 2), what);
    }
}

#[test]
fn small_lattices_agree_with_the_definition() {
    for n in [1, 2, 5, 6] {
        case(n).check::<f32, 2>(&device());
    }
    for n in [1, 2, 3, 4] {
        case(n).check::<f32, 3>(&device());
    }
}

#[test]
fn double_precision_agrees_with_the_definition() {
    if !device().info().supports_f64() {
        let refusal = case(7).builder::<f64, 2>().build(&device()).unwrap_err();
        return assert_eq!(refusal.kind(), ErrorKind::Unsupported);
    }
    case(7).check::<f64, 2>(&device());
    case(5).check::<f64, 3>(&device());
}

#[test]
fn box_order_and_calls_in_place_agree_with_the_definition() {
    Case { box_order: true, ..case(4) }.check::<f32, 2>(&device());
    Case { box_order: true, in_place: true, ..case(3) }.check::<f32, 3>(&device());
    Case { in_place: true, ..case(5) }.check::<f32, 2>(&device());
}

fn small_device() -> Device {
    Device::builder().portable(true).max_group_size(32).max_local_memory(2048).open().unwrap()
}

#[test]
fn several_passes_agree_with_the_definition() {
    case(8).check::<f32, 3>(&small_device());
    case(160).check::<f32, 2>(&device());
}

#[test]
fn a_scratch_limit_splits_a_batch_in_place() {
    let (small, item_bytes) = (small_device(), 8 * Hexagon::new(14).unwrap().len());
    let within = |bytes| Case { in_place: true, scratch_limit: Some(bytes), ..case(14) };
    within(2 * item_bytes).check::<f32, 2>(&small);
    // A GPU may pad the scratch, and has tables of its own for few items.
    let builder = within(2 * item_bytes).builder::<f32, 2>();
    let scratch = builder.build(&small).unwrap().describe().scratch_bytes();
    let peak = |items| builder.peak_memory(&small, items).unwrap();
    assert_eq!(peak(1 << 20) - peak(0), 2 * item_bytes / scratch * scratch);
    let error = within(item_bytes - 1).builder::<f32, 2>().build(&small).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
}

#[test]
fn the_norm_counts_the_points() {
    let builder = Fft::<f32>::on_lattice(Hexagon::new(2).unwrap()).norm(Norm::Forward);
    let spectrum = forward(&builder.build(&device()).unwrap(), &[Complex::ONE; 12]);
    assert_eq!(spectrum[8], Complex::ONE);
}

#[test]
fn part_of_an_item_is_refused() {
    let fft = Fft::<f32>::on_lattice(Hexagon::new(2).unwrap()).build(&device()).unwrap();
    let error = fft.forward_host(&[Complex32::ONE; 13], &mut [Complex32::ZERO; 13]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongLength);
    fft.forward_host(&[], &mut []).unwrap();
}
