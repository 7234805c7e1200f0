//! Forward transforms of one hexagon and one dodecahedron.

mod reference;

use anyhow::Result;
use clspectra::{Complex, Fft, Lattice, Norm};

use crate::bench::fft::{Real, Row};
use crate::bench::rates::{Effort, transform_flops};
use crate::bench::report::Record;
use crate::bench::timer::CALLS;
use crate::bench::{Bench, random};
use reference::Spectrum;

pub const SECTION: &str = "lattice";

/// The sizes that the targets are for.
const HEXAGON: usize = 2048;
const DODECAHEDRON: usize = 128;
/// A comparison adds a hexagon of this many times the N. A survey cannot count on so much memory.
const LARGE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Route {
    OnDevice,
    BoxOrder,
    /// From pinned host memory and back.
    Pinned,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    use Route::*;
    let (bytes, is_survey) = (bench.options.bytes(), bench.options.is_survey());
    let doubles: &[_] = if bench.options.quick { &[] } else { &[OnDevice, BoxOrder, Pinned] };
    let (hexagon, dodecahedron) = (fitted::<2>(HEXAGON, bytes)?, fitted::<3>(DODECAHEDRON, bytes)?);
    bench.report.expect(2 * (doubles.len() + 1) + usize::from(!is_survey));
    rows::<f64, 2>(bench, hexagon, doubles)?;
    rows::<f32, 2>(bench, hexagon, &[OnDevice])?;
    rows::<f64, 3>(bench, dodecahedron, doubles)?;
    rows::<f32, 3>(bench, dodecahedron, &[OnDevice])?;
    if !is_survey {
        rows::<f64, 2>(bench, Lattice::new(LARGE * hexagon.n())?, &[OnDevice])?;
    }
    Ok(())
}

/// Halves `n` until the lattice takes no more than `bytes` in f64.
fn fitted<const D: usize>(n: usize, bytes: usize) -> clspectra::Result<Lattice<D>> {
    let lattice = Lattice::new(n)?;
    let fits = lattice.len() <= bytes / size_of::<Complex<f64>>();
    if fits { Ok(lattice) } else { fitted(n / 2, bytes) }
}

/// Times the routes, which share an input and its reference.
fn rows<T: Real, const D: usize>(
    bench: &mut Bench,
    lattice: Lattice<D>,
    routes: &[Route],
) -> Result<()> {
    let (bytes, mut data) = (lattice.len() * size_of::<Complex<T>>(), None);
    for &route in routes {
        let record = Record {
            bytes: Some(bytes),
            batch: Some(1),
            calls: Some(route.calls()),
            effort: Effort {
                flops: Some(transform_flops(lattice.len(), false)),
                ..Effort::default()
            },
            ..Record::new(SECTION, name::<T, D>(lattice, route))
        };
        let info = bench.device.info();
        // The input, the output and scratch, with room to spare.
        let has_room = bytes as u64 <= info.max_allocation().min(info.global_memory() / 4);
        let record = if size_of::<T>() == 8 && !info.supports_f64() {
            record.skipped("the device has no f64")
        } else if !has_room {
            record.skipped("the device has too little memory")
        } else {
            let data = data.get_or_insert_with(|| Data::<T, D>::new(lattice));
            data.measure(bench, route, record.clone()).unwrap_or_else(|cause| record.failed(cause))
        };
        bench.report.add(record)?;
    }
    Ok(())
}

fn name<T, const D: usize>(lattice: Lattice<D>, route: Route) -> String {
    let kind = if D == 2 { "hexagon" } else { "dodecahedron" };
    let way = match route {
        Route::OnDevice => "",
        Route::BoxOrder => ":box",
        Route::Pinned => ":pinned",
    };
    format!("c{}:{kind}:{}{way}", 8 * size_of::<T>(), lattice.n())
}

impl Route {
    fn calls(self) -> usize {
        if self == Self::Pinned { 1 } else { CALLS }
    }
}

struct Data<T, const D: usize> {
    lattice: Lattice<D>,
    input: Vec<Complex<T>>,
    expected: Spectrum<D>,
}

impl<T: Real, const D: usize> Data<T, D> {
    fn new(lattice: Lattice<D>) -> Self {
        let input = random::values(lattice.len(), |rng| {
            let [re, im] = [(); 2].map(|()| T::rounded(random::centred(rng, T::MANTISSA_BITS)));
            Complex::new(re, im)
        });
        Self { lattice, expected: Spectrum::of(lattice, &input), input }
    }

    fn measure(&self, bench: &Bench, route: Route, record: Record) -> clspectra::Result<Record> {
        let (device, len) = (&bench.device, self.input.len());
        let plain = Fft::<T>::on_lattice(self.lattice).norm(Norm::None);
        let is_box_order = route == Route::BoxOrder;
        let fft = if is_box_order { plain.box_order() } else { plain }.build(device)?;
        // Outputs start as zeros, so a value that is never written is an error.
        let (seconds, error) = if route == Route::Pinned {
            let (mut input, mut output) = (device.pinned(len)?, device.pinned(len)?);
            input.copy_from_slice(&self.input);
            let seconds = bench.time(route.calls(), || fft.forward_host(&input, &mut output))?;
            (seconds, self.expected.error_of(&output, is_box_order))
        } else {
            let (input, mut output) = (device.upload(&self.input)?, device.zeros(len)?);
            let seconds = bench.time(route.calls(), || fft.forward(&input, &mut output))?;
            (seconds, self.expected.error_of(&output.to_vec()?, is_box_order))
        };
        let (double, shape) = (size_of::<T>() == 8, self.lattice.box_shape().to_vec());
        let bound =
            Row { real: false, cosine: None, double, shape, inverse: false, in_place: false }
                .error_bound();
        Ok(record.timed(seconds).described(&fft.describe()).with_error(error, bound))
    }
}
