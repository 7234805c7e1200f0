//! Writes the kernels that absent devices would get, for `scripts/vendor-compilers`.

use std::path::PathBuf;
use std::{env, fs};

use super::reduction::Total;
use super::{histogram, packer, probe, profiling, reduction};
use crate::ConvolutionMode::{Circular, Same};
use crate::plan::hardware::{Answers, known};
use crate::plan::ir::callback::{Callback, Function};
use crate::plan::ir::lattice::LatticeMap;
use crate::plan::ir::request::{Access, Operation, Pointwise, Precision, Request, Verb};
use crate::plan::slabs::Slabs;
use crate::plan::{Limits, Plan};
use crate::runtime::fill;
use crate::tests::Requests;
use crate::{
    Complex, Complex32, Convolution, CustomStep, Dct, DctKind, Dodecahedron, Fft, Hexagon, Norm,
    Pipeline, RealFft, Window, f16,
};

/// Of a chip, by the name that its compiler knows it by. A newer chip answers as an older one of
/// its family does, but for its size and its double precision.
fn limits_of(chip: &str) -> Limits {
    let newer =
        |older, compute_units| Answers { compute_units, extensions: "cl_khr_fp64".into(), ..older };
    let limits = Limits::of(&match chip {
        "gfx90a" => known::rocm_mi210(),
        "gfx942" => newer(known::rocm_mi210(), 304),
        "gfx1030" => known::rocm_rx_6800(),
        "gfx1100" => newer(known::rocm_rx_6800(), 48),
        "gfx1201" => newer(known::rocm_rx_6800(), 32),
        "mesa-navi31" => known::rusticl_rx_7900(),
        "mesa-gfx1201" => newer(known::rusticl_rx_7900(), 64),
        "tgllp" => known::neo_iris_xe(),
        "dg2" => known::neo_arc_a770(),
        "mtl" | "lnl" => newer(known::neo_arc_a770(), 128),
        "bmg" => newer(known::neo_arc_a770(), 320),
        "sm_90" => known::h100(),
        "x86-64-v3" => known::pocl_cpu(),
        _ => panic!("no chip is called {chip}"),
    });
    Limits { local_memory: limits.extended_local_memory().unwrap_or(limits.local_memory), ..limits }
}

/// From a name such as `c32:1024`, `r64:8x8` or `filter:4096`.
fn requests(kind: &str, shape: &[usize]) -> Vec<Request> {
    let steps = || Pipeline::<f32>::builder(shape);
    match kind {
        "c32" => Fft::<f32>::builder(shape).requests(),
        "c64" => Fft::<f64>::builder(shape).requests(),
        "r32" => RealFft::<f32>::builder(shape).requests(),
        "r64" => RealFft::<f64>::builder(shape).requests(),
        "few" => {
            let requests =
                [Fft::<f32>::builder(shape).requests(), RealFft::<f32>::builder(shape).requests()];
            requests.concat().into_iter().map(|it| Request { has_few_items: true, ..it }).collect()
        }
        "dct1" => Dct::<f32>::builder(shape, DctKind::Dct1).forward_only().requests(),
        "dct2" => Dct::<f32>::builder(shape, DctKind::Dct2).norm(Norm::Ortho).requests(),
        "dst2" => Dct::<f32>::builder(shape, DctKind::Dst2).requests(),
        "dct4" => Dct::<f32>::builder(shape, DctKind::Dct4).forward_only().requests(),
        "dct64" => Dct::<f64>::builder(shape, DctKind::Dct2).requests(),
        "hexagon" => Fft::<f32>::on_lattice(Hexagon::new(shape[0]).unwrap()).requests(),
        "dodecahedron" => Fft::<f32>::on_lattice(Dodecahedron::new(shape[0]).unwrap()).requests(),
        "filter" => Convolution::<Complex32>::builder(shape, shape).mode(Circular).requests(),
        "convolution" => {
            Convolution::<f32>::builder(shape, vec![31; shape.len()]).mode(Same).requests()
        }
        "periodic" => {
            Convolution::<f32>::builder(shape, vec![9; shape.len()]).mode(Circular).requests()
        }
        "matrix" => matrix::<f32>(shape),
        "matrix64" => matrix::<f64>(shape),
        "spectrogram" => {
            let frames = steps().input::<i16>().hop(shape[0] / 4).window(Window::Hann);
            frames.forward_real().decibels(-100.0).requests()
        }
        "halves" => [
            steps().input::<f16>().forward_real().output::<Complex<f16>>().requests(),
            steps().input::<Complex<f16>>().inverse().magnitude().output::<f16>().requests(),
        ]
        .concat(),
        "steps" => [
            steps().split_input().split_output().offset(0.5).forward().conjugate().requests(),
            steps().input::<Complex<u8>>().save("a").forward().divide("a").phase().requests(),
            steps().input::<f32>().forward_real().shift().power_density(1.0).requests(),
        ]
        .concat(),
        "callbacks" => with_callbacks(RealFft::<f32>::builder(shape).requests()),
        "gate" => gate(shape[0]),
        "mel" => {
            let bins = shape[0] / 2 + 1;
            let band = |top: usize| {
                Vec::from_iter((0..bins).map(|k| f64::from(k.abs_diff(top) < 2 + top / 20)))
            };
            let bands = Vec::from_iter((0..80).map(|number| band(number * number * bins / 6400)));
            let frames = steps().input::<f32>().hop(shape[0] / 4).window(Window::Hann);
            frames.forward_real().power().multiply_matrix(0, bands).requests()
        }
        "bank" => {
            let taps = steps().hop(1).axes([0]).window(Window::Hamming).sum_along([0]);
            taps.axes([1]).forward().cross_products(0).requests()
        }
        "resample" => {
            let spectrum = steps().input::<f32>().forward_real();
            spectrum.resample_spectrum([shape[0] * 3 / 4]).inverse_real().requests()
        }
        "loop" => {
            let code = CustomStep::new("x *= gain / (1 + power(x) + index[0] + iteration);");
            let filter = steps().forward().window(Window::Hann).inverse();
            // SAFETY: the code reads no buffer.
            unsafe { filter.custom(code.scalar("gain", 2.0)) }.repeat(100).requests()
        }
        _ => panic!("no case is called {kind}"),
    }
}

/// Gives each side a callback that does what its load or store would.
fn with_callbacks(mut requests: Vec<Request>) -> Vec<Request> {
    for Request { input, output, .. } in &mut requests {
        let load =
            "T f(global void *in, uint at, global void *data) { return ((global T *)in)[at]; }";
        let store = "void f(global void *out, uint at, global void *data, T x) { ((global T *)out)[at] = x; }";
        for (access, code) in [(input, load), (output, store)] {
            let source =
                code.replace('T', if access.format.is_complex { "float2" } else { "float" });
            let function = Function { name: "f".into(), source, local_bytes: 0 };
            access.callback = Some(Callback { function, imaginary: None, user_data: None }.into());
        }
    }
    requests
}

/// The steps on each element that no other case has. A table needs a device, so its step is added by hand.
fn gate(len: usize) -> Vec<Request> {
    let code = CustomStep::new("x += twice(own) * bins[0].x;").operand("own", "bins").saved("bins");
    let code = code.functions("cx twice(cx a) { return 2 * a; }");
    let bins = Pipeline::<f32>::builder([len]).input::<f32>().forward_real().save("bins");
    // SAFETY: the saved array has a first element.
    let gated = unsafe { bins.custom(code) }.threshold(1.0).unit_phase().add_scaled("bins", 0.5);
    let mut requests = gated.inverse_real().clamp(-1.0, 1.0).output::<i16>().requests();
    let last = requests.last_mut().unwrap();
    last.operands.push(Access::strided(last.precision.real(), vec![0], 0));
    let look_up = Pointwise::With(Verb::LookUp(5), last.operands.len() - 1);
    last.operations.push(Operation::Pointwise(look_up));
    requests
}

/// `shape` has the outputs, the inputs, and then the sides of a field.
fn matrix<T: crate::Scalar>(shape: &[usize]) -> Vec<Request> {
    let builder = Convolution::<T>::builder(&shape[2..], &shape[2..]).mode(Circular);
    builder.matrix(shape[0], shape[1]).requests()
}

/// Those of a `box`, a `hexagon` or a `dodecahedron` on three ranks.
fn slabs(domain: &str) -> Slabs {
    let lattice = match domain {
        "box" => None,
        "hexagon" => Some(crate::Lattice::<2>::new(1000).unwrap().rows()),
        "dodecahedron" => Some(crate::Lattice::<3>::new(100).unwrap().rows()),
        _ => panic!("no slabs are called {domain}"),
    };
    Slabs::new(
        &lattice.map_or(vec![100, 200, 300], LatticeMap::box_shape),
        lattice,
        (0, 3),
        1 << 20,
    )
}

/// The distinct sources of a case, which are none if the device lacks its precision.
fn sources(case: &str, limits: &Limits) -> Vec<String> {
    let (kind, detail) = case.split_once(':').unwrap();
    let precision = if kind.ends_with("64") { Precision::Double } else { Precision::Single };
    if limits.check_supports(precision.number()).is_err() {
        return Vec::new();
    }
    let numbers = || Vec::from_iter(detail.split('x').map(|number| number.parse().unwrap()));
    let mut sources = match kind {
        "histogram" => histogram::offline::sources(detail, limits),
        "reduction" | "reduction64" => {
            let total = match detail {
                "max" => Total::Max,
                "products" => Total::Products(2),
                _ => Total::Sum,
            };
            vec![reduction::source(limits, precision, total)]
        }
        "overlap" | "overlap64" => {
            vec![reduction::overlap_source(limits, precision, numbers().try_into().unwrap())]
        }
        "slabs" | "slabs64" => vec![packer::source(limits, &slabs(detail), precision)],
        "fill" => vec![fill::source(numbers()[0])],
        "profile" | "profile64" => vec![profiling::source(limits, precision)],
        "probe" => vec![probe::source(limits)],
        _ => (requests(kind, &numbers()).iter())
            .flat_map(|request| super::sources(request, &Plan::new(request, limits).unwrap()))
            .collect(),
    };
    assert!(!sources.is_empty(), "{case} has no kernel");
    let mut seen = std::collections::HashSet::new();
    sources.retain(|source| seen.insert(source.clone()));
    sources
}

#[test]
#[ignore = "scripts/vendor-compilers runs it, with FOLDER set, and a chip and a case on each line of JOBS"]
fn write_sources() {
    let folder = PathBuf::from(env::var("FOLDER").unwrap());
    for job in env::var("JOBS").unwrap().lines() {
        let (chip, case) = job.split_once(' ').unwrap();
        for (number, source) in sources(case, &limits_of(chip)).iter().enumerate() {
            fs::write(folder.join(format!("{job} {}.cl", number + 1)), source).unwrap();
        }
    }
}
