//! Requests as each of the public builders writes them.

use crate::ConvolutionMode::{Circular, Same, Valid};
use crate::DctKind::{Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4};
use crate::error::Result;
use crate::plan::ir::request::Request;
use crate::program::Program;
use crate::{
    Complex, Complex32, Convolution, ConvolutionBuilder, CustomStep, Dct, Dodecahedron, Fft,
    FftBuilder, Hexagon, LatticeFftBuilder, Layout, Norm, Pipeline, PipelineBuilder, RealFft,
    Scalar, Window, f16,
};

pub type Case = (String, Vec<Request>);

fn requests(programs: Result<Vec<Program>>) -> Vec<Request> {
    programs.unwrap().iter().flat_map(Program::requests).collect()
}

/// What a builder's plan compiles.
pub trait Requests {
    fn requests(&self) -> Vec<Request>;
}

impl<P> Requests for FftBuilder<P> {
    fn requests(&self) -> Vec<Request> {
        requests(self.programs())
    }
}

impl<T: Scalar> Requests for LatticeFftBuilder<T> {
    fn requests(&self) -> Vec<Request> {
        self.of_box.requests()
    }
}

impl Requests for PipelineBuilder<f32> {
    fn requests(&self) -> Vec<Request> {
        self.program().unwrap().requests()
    }
}

/// The filters' spectra and the results, of a matrix, or else of one filter and then of three.
impl<E> Requests for ConvolutionBuilder<E> {
    fn requests(&self) -> Vec<Request> {
        let [one, several] = [1, 3].map(|filters| requests(self.spec.programs(filters)));
        let mut all = Vec::from([&one[1], &one[0], &several[0]].map(Request::clone));
        all.dedup();
        all
    }
}

/// Each case is named by its own code.
macro_rules! cases {
    ($($requests:expr),* $(,)?) => {
        vec![$((stringify!($requests).split_whitespace().collect(), $requests.requests())),*]
    };
}

fn plain(shapes: &[&[usize]]) -> impl Iterator<Item = Case> {
    shapes.iter().flat_map(|shape| {
        [
            (format!("complex {shape:?}"), Fft::<f32>::builder(shape).requests()),
            (format!("real {shape:?}"), RealFft::<f32>::builder(shape).requests()),
        ]
    })
}

fn steps(shape: &[usize]) -> PipelineBuilder<f32> {
    Pipeline::builder(shape)
}

fn filter(shape: &[usize]) -> PipelineBuilder<f32> {
    steps(shape).norm(Norm::Ortho).forward().window(Window::Hamming).inverse()
}

fn with_custom_code(builder: PipelineBuilder<f32>) -> PipelineBuilder<f32> {
    // SAFETY: the code reads no buffer.
    unsafe { builder.custom(CustomStep::new("x *= gain / (1 + power(x));").scalar("gain", 2.0)) }
}

/// Few enough elements for the host to follow each through a plan.
pub fn small() -> Vec<Case> {
    let shapes: [&[usize]; 13] = [
        &[1],
        &[2],
        &[15],
        &[37],
        &[64],
        &[94],
        &[256],
        &[263],
        &[675],
        &[2048],
        &[6, 1, 10],
        &[18, 200],
        &[5, 12, 9],
    ];
    let (gaps, transposed) = (Layout::strided([50, 2], 620), Layout::strided([1, 12], 240));
    let interleaved = Layout::strided([2], 1);
    let others = cases![
        Fft::<f64>::builder([360]).in_place(),
        Fft::<f32>::builder([20, 30]).in_place(),
        Fft::<f32>::builder([3, 200, 4]).axes([1]),
        Fft::<f32>::builder([12, 20]).input_layout(gaps.clone()).output_layout(transposed.clone()),
        Fft::<f32>::builder([300]).batch(2).output_layout(interleaved),
        RealFft::<f64>::builder([600]).in_place(),
        RealFft::<f32>::builder([10, 21]).in_place(),
        RealFft::<f32>::builder([300, 6]).axes([1, 0]),
        RealFft::<f32>::builder([12, 20]).sample_layout(gaps.clone()),
        RealFft::<f32>::builder([64]).sample_layout(Layout::strided([1], 16)).forward_only(),
        Fft::<f32>::on_lattice(Hexagon::new(12).unwrap()),
        Fft::<f64>::on_lattice(Hexagon::new(5).unwrap()).box_order(),
        Fft::<f32>::on_lattice(Dodecahedron::new(6).unwrap()).in_place(),
        steps(&[300]).input::<i16>().hop(70).window(Window::Hann).forward_real().decibels(-3.0),
        steps(&[20]).input::<Complex<u8>>().offset(-0.5).scale(0.1).forward().shift().power(),
        steps(&[9, 170]).input::<f16>().lengths([16, 360]).forward_real().shift().magnitude(),
        steps(&[12, 20]).input_layout(gaps).inverse().shift().output_layout(transposed),
        steps(&[288]).split_input().split_output().forward().conjugate(),
        steps(&[7, 151]).lengths([7, 301]).inverse_real().output::<f16>(),
        steps(&[512])
            .input::<f32>()
            .forward_real()
            .save("a")
            .multiply_conjugate("a")
            .inverse_real(),
        steps(&[16, 24]).save("a").axes([0]).forward().divide("a").axes([1]).inverse().load("a"),
        steps(&[400]).input::<f32>().forward_real().power_density(8.0).mean_every(4).decibels(0.0),
        steps(&[8, 8]).magnitude().peak(),
        filter(&[16, 16]).repeat(13),
        filter(&[300]).begin_repeat().forward().repeat(10).phase(),
        Dct::<f32>::builder([8, 8], Dct2).norm(Norm::Ortho),
        Dct::<f64>::builder([5, 74, 2], Dst3).in_place(),
        Dct::<f32>::builder([9, 95], Dct1).norm(Norm::Ortho).forward_only(),
        Dct::<f32>::builder([270, 3], Dst2).norm(Norm::Ortho),
        Dct::<f32>::builder([70, 67], Dst4).forward_only(),
        Dct::<f32>::builder([12, 20], Dst1)
            .input_layout(Layout::strided([1, 13], 300))
            .forward_only(),
        steps(&[10, 99]).input::<u8>().lengths([12, 100]).forward_dct(Dct4).magnitude().shift(),
        steps(&[90]).input::<f32>().forward_dct(Dst2).offset(1.0).forward_dct(Dct3).repeat(9),
        steps(&[6, 80]).input::<f32>().axes([0]).forward_dct(Dct2).axes([1]).forward_real(),
        steps(&[80, 4]).axes([1]).inverse_real().axes([0]).inverse_dct(Dst2).output::<f16>(),
        Convolution::<f32>::builder([200], [31]),
        Convolution::<f64>::builder([20, 33], [4, 5]).mode(Same).correlate(),
        Convolution::<Complex32>::builder([37], [9]).mode(Circular).correlate(),
        Convolution::<Complex32>::builder([5, 1, 40], [1, 3, 60]).axes([2]).mode(Valid),
        Convolution::<f32>::builder([4, 3], [1, 1]),
        Convolution::<f32>::builder([4500], [30]).mode(Same),
        Convolution::<f32>::builder([10, 13], [3, 4]).mode(Circular).matrix(2, 3),
        Convolution::<Complex32>::builder([4, 64], [4, 64]).mode(Circular).matrix(3, 3),
        Convolution::<Complex32>::builder([6], [1]).matrix(2, 40),
        super::sums::taps_and_bands(),
    ];
    plain(&shapes).chain(others).collect()
}

/// Sizes at which a real device needs several passes, relays or chains.
pub fn large() -> Vec<Case> {
    let shapes: [&[usize]; 9] = [
        &[1024],
        &[4099],
        &[16384],
        &[100_003],
        &[1 << 20],
        &[128, 128],
        &[512, 512],
        &[1080, 1920],
        &[256, 256, 256],
    ];
    let others = cases![
        Fft::<f64>::builder([1 << 16]).in_place(),
        RealFft::<f64>::builder([1000, 1000]).in_place(),
        Fft::<f64>::on_lattice(Hexagon::new(1024).unwrap()),
        Fft::<f32>::on_lattice(Dodecahedron::new(64).unwrap()).box_order(),
        steps(&[4096])
            .input::<i16>()
            .hop(1024)
            .window(Window::Hann)
            .forward_real()
            .power_spectrum(),
        steps(&[4, 1024]).hop(1).sum_along([0]).axes([1]).forward(),
        with_custom_code(filter(&[512, 512])).repeat(100),
        Dct::<f32>::builder([1024], Dct2),
        Dct::<f32>::builder([65536], Dct2),
        Dct::<f32>::builder([512, 512], Dct2),
        Dct::<f64>::builder([675, 675], Dct1).forward_only(),
        Convolution::<f32>::builder([1 << 20], [101]),
        Convolution::<f32>::builder([1080, 1920], [31, 31]).mode(Same),
        Convolution::<f32>::builder([128; 3], [128; 3]).mode(Circular).matrix(3, 3),
    ];
    let few = plain(&[&[65536], &[128, 128], &[1024, 1024]]).map(|(name, mut requests)| {
        requests.iter_mut().for_each(|request| request.has_few_items = true);
        (format!("few {name}"), requests)
    });
    plain(&shapes).chain(others).chain(few).collect()
}

/// Two transforms, most of them cosine transforms, with other steps and along any axes of a small array.
pub fn drawn_cosines(seed: u64) -> PipelineBuilder<f32> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| any_cosines(rng)).find(|steps| steps.check().is_ok()).unwrap()
}

fn any_cosines(rng: &mut fastrand::Rng) -> PipelineBuilder<f32> {
    let lens = [1, 2, 3, 4, 6, 9, 16, 37, 40, 66, 75, 94, 140];
    let mut shape = Vec::from_iter((0..rng.usize(1..=3)).map(|_| rng.choice(lens).unwrap()));
    while shape.iter().product::<usize>() > 1500 {
        shape.pop();
    }
    let mut steps =
        Pipeline::builder(&shape).input::<f32>().norm(Norm::Ortho).orthogonalize(rng.bool());
    for _ in 0..2 {
        let axes = Vec::from_iter((0..shape.len()).filter(|_| rng.u8(..3) > 0));
        steps = steps.axes(&axes);
        steps = match rng.u8(..8) {
            0 => steps.lengths(Vec::from_iter(axes.iter().map(|&axis| shape[axis] + 2))),
            1 => steps.offset(1.0),
            2 => steps.window(Window::Hamming),
            3 => steps.save("a").offset(1.0).load("a"),
            _ => steps,
        };
        steps = match rng.u8(..8) {
            0 => steps.forward_real().conjugate().inverse_real(),
            1 => steps.forward().magnitude(),
            2 => steps.shift(),
            _ => steps.forward_dct(rng.choice(super::dct::KINDS).unwrap()),
        };
    }
    if rng.u8(..8) == 0 { steps.repeat(11) } else { steps }
}
