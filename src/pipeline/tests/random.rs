//! Seeded pipelines in which the features meet.

use fastrand::Rng;
use rayon::prelude::*;

use super::memory::upload;
use super::model::custom_step;
use super::{Case, check_all, device, small_device};
use crate::pipeline::compose::Composer;
use crate::pipeline::operand::{Operand, Origin};
use crate::plan::ir::request::{Fusion, Precision, Request};
use crate::plan::{Format, Number, Plan};
use crate::{Complex64, Device, Layout, Norm, Pipeline, PipelineBuilder, Window};

type Builder = PipelineBuilder<f32>;

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Numbers of about size 1, which are safe to divide by.
pub fn operand(rng: &mut Rng, device: &Device, len: usize, is_complex: bool) -> Operand {
    let value = |_| {
        let angle = if is_complex { 7.0 * rng.f64() } else { pick(rng, &[0.0, 3.0]) };
        Complex64::from_polar(0.75 + rng.f64() / 2.0, angle)
    };
    let values: Vec<Complex64> = (0..len).map(value).collect();
    let format = Format { number: pick(rng, &[Number::F32, Number::F32, Number::F16]), is_complex };
    Operand(Origin::Buffer(upload(device, format, &values), None))
}

fn random_len(rng: &mut Rng, most: usize) -> usize {
    let len = rng.usize(1..=most);
    match rng.u8(..3) {
        0 => len,
        1 => 1 << len.ilog2(),
        _ => crate::next_fast_len(len).unwrap(),
    }
}

/// Nests the axes in a random order, with gaps.
pub fn random_layout(rng: &mut Rng, shape: &[usize]) -> Layout {
    let (mut order, mut strides) = (Vec::from_iter(0..shape.len()), vec![0; shape.len()]);
    rng.shuffle(&mut order);
    let mut stride = pick(rng, &[1, 1, 2]);
    for axis in order {
        strides[axis] = stride;
        stride = stride * shape[axis] + pick(rng, &[0, 0, 1, 4]);
    }
    Layout::strided(strides, stride).offset(rng.usize(..3))
}

/// Draws steps, and keeps those that the checks of a pipeline allow.
struct Drawing {
    rng: Rng,
    device: Device,
    builder: Builder,
    items: usize,
    /// A product with a saved array doubles the relative error, so loops with one stay short.
    has_product: bool,
}

impl Drawing {
    /// The data's shape, and whether it is real.
    fn state(&self, builder: &Builder) -> Option<(Vec<usize>, bool)> {
        let builder = Composer::run(&builder.recipe).ok()?.builder;
        Some((builder.axes().shape.clone(), !builder.format().is_complex))
    }

    fn attempt(&mut self, steps: impl FnOnce(&mut Self, Builder) -> Builder) -> bool {
        let longer = steps(self, self.builder.clone());
        self.state(&longer).map(|_| self.builder = longer).is_some()
    }

    fn pointwise(&mut self, builder: Builder) -> Builder {
        let Some((shape, is_real)) = self.state(&builder) else { return builder };
        let Self { rng, device, items, .. } = self;
        let len = shape.iter().product::<usize>() * pick(rng, &[1, *items]);
        let is_complex = rng.u8(..4) >= if is_real { 3 } else { 1 };
        match rng.u8(..14) {
            0 | 1 => builder.multiply(operand(rng, device, len, is_complex)),
            2 => builder.multiply_conjugate(operand(rng, device, len, is_complex)),
            3 => builder.divide(operand(rng, device, len, is_complex)),
            4 => builder.divide_conjugate(operand(rng, device, len, is_complex)),
            5 => builder.window(Window::Hamming).scale(1.5),
            6 => builder.offset(0.25).conjugate(),
            7 => builder.magnitude(),
            8 | 9 => builder.save("a"),
            10 | 11 if !std::mem::replace(&mut self.has_product, true) => builder.multiply("a"),
            12 => builder.save("b").load(operand(rng, device, len, is_complex)).multiply("b"),
            _ => {
                let table = device.upload(&[1.0, -0.75, 0.5, 1.25_f32]).unwrap();
                // SAFETY: the code reads the table's four elements.
                unsafe { builder.custom(custom_step(&table)) }
            }
        }
    }

    fn some_pointwise(&mut self) {
        for _ in 0..self.rng.u8(..3) {
            self.attempt(Self::pointwise);
        }
    }

    /// A transform, or two that undo each other, along some of the axes.
    fn transforms(&mut self, keeps_shape: bool) {
        let (shape, is_real) = self.state(&self.builder).unwrap();
        let mut axes = Vec::from_iter(0..shape.len());
        self.rng.shuffle(&mut axes);
        if self.rng.u8(..3) == 0 {
            axes.truncate(self.rng.usize(1..=shape.len()));
        }
        if !keeps_shape && self.rng.u8(..8) == 0 {
            let mut lens: Vec<usize> = axes.iter().map(|&axis| shape[axis]).collect();
            lens.last_mut().into_iter().for_each(|len| *len = 2 * *len - self.rng.usize(1..=2));
            self.attempt(|_, builder| builder.axes(&axes).lengths(lens).inverse_real());
            return;
        }
        let pads = !keeps_shape && self.rng.bool();
        let lens = axes.iter().map(|&axis| shape[axis] + self.rng.usize(..=shape[axis]));
        let lens: Vec<usize> = lens.collect();
        let halves = is_real && self.rng.u8(..4) > 0;
        let went = self.attempt(|_, builder| {
            let builder =
                if pads { builder.axes(&axes).lengths(lens) } else { builder.axes(&axes) };
            if halves { builder.forward_real() } else { builder.forward() }
        });
        self.some_pointwise();
        if went && (self.rng.u8(..4) > 0 || (halves && keeps_shape)) {
            self.attempt(
                |_, builder| if halves { builder.inverse_real() } else { builder.inverse() },
            );
            self.some_pointwise();
        }
    }

    fn repeat(&mut self) {
        let (_, is_real) = self.state(&self.builder).unwrap();
        let before = self.builder.clone();
        self.builder = before.clone().begin_repeat();
        self.some_pointwise();
        (0..self.rng.u8(1..=2)).for_each(|_| self.transforms(true));
        let count = if self.has_product { 2 } else { pick(&mut self.rng, &[1, 2, 3, 10, 11, 14]) };
        let body = |builder: Builder| if is_real { builder.real_part() } else { builder };
        if !self.attempt(|_, builder| body(builder).repeat(count)) {
            self.builder = before;
        }
    }

    fn ends(&mut self, input: Format) -> bool {
        let (shape, is_real) = self.state(&self.builder).unwrap();
        let (rng, recipe) = (&mut self.rng, &mut self.builder.recipe);
        let output = Format { number: recipe.options.precision.number(), is_complex: !is_real };
        let can_be_in_place = input == output && shape == recipe.shape && !recipe.input.is_planar;
        let in_place = can_be_in_place && rng.u8(..4) > 0;
        recipe.input.layout = (rng.u8(..3) == 0).then(|| random_layout(rng, &recipe.shape));
        if in_place {
            recipe.output.layout = recipe.input.layout.clone();
        } else {
            recipe.output.layout = (rng.u8(..3) == 0).then(|| random_layout(rng, &shape));
            recipe.output.is_planar = rng.u8(..6) == 0;
            recipe.hop = (recipe.input.layout.is_none() && rng.u8(..4) == 0)
                .then(|| rng.usize(1..=recipe.shape[0] + 1));
        }
        in_place
    }
}

fn random_case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed).fork();
    let (rank, points) =
        (pick(&mut rng, &[1, 1, 2, 2, 3]), pick(&mut rng, &[50.0, 700.0, 4000.0_f64]));
    let most = (1.5 * points.powf(1.0 / f64::from(rank))) as usize;
    let shape: Vec<usize> = (0..rank).map(|_| random_len(&mut rng, most)).collect();
    let device = match rng.u8(..3) {
        0 => device(),
        _ => small_device(pick(&mut rng, &[1, 4, 32, 64]), pick(&mut rng, &[1 << 10, 4 << 10])),
    };
    let mut builder = Pipeline::<f32>::builder(shape).norm(Norm::Ortho);
    if rng.u8(..4) == 0 && device.info().supports_f64() {
        builder.recipe.options.precision = Precision::Double;
    }
    let own = builder.recipe.options.precision.number();
    let number = pick(&mut rng, &[own, own, own, own, own, Number::F16, Number::I8, Number::I16]);
    let input = Format { number, is_complex: rng.bool() };
    builder.recipe.input.format = Some(input);
    builder.recipe.input.is_planar = !input.is_complex && rng.u8(..6) == 0;

    let items = rng.usize(2..6);
    let mut drawing = Drawing { rng, device, builder, items, has_product: false };
    drawing.some_pointwise();
    let loops = drawing.rng.u8(..3) == 0;
    (0..drawing.rng.u8(..2) + u8::from(!loops)).for_each(|_| drawing.transforms(false));
    if loops {
        drawing.repeat();
        drawing.some_pointwise();
    }
    if drawing.rng.u8(..4) == 0 {
        drawing.attempt(|_, builder| builder.shift());
    }
    let in_place = drawing.ends(input);
    // On a GPU, a small batch gets kernels that spread each item.
    drawing.builder.recipe.options.batch = drawing.rng.bool().then_some(items);
    let case = Case::new(&format!("seed {seed}"), &drawing.device, drawing.builder);
    Case { items, in_place, ..case }
}

/// Needs no kernels, so it can try many.
#[test]
fn every_pipeline_gets_a_plan() {
    (0..300).into_par_iter().for_each(|seed| {
        let Case { device, recipe, in_place, .. } = random_case(seed);
        let requests = Composer::run(&recipe).and_then(Composer::finish).unwrap().requests();
        let in_place = in_place && requests.len() == 1;
        for (fusion, has_few_items) in
            [(Fusion::Full, false), (Fusion::Full, true), (Fusion::None, false)]
        {
            for request in &requests {
                let request = Request { fusion, in_place, has_few_items, ..request.clone() };
                assert!(Plan::new(&request, device.limits()).is_ok(), "seed {seed}: {request:?}");
            }
        }
    });
}

#[test]
fn features_combine() {
    // Intel's CPU runtime once miscompiled the conjugations of case 8.
    let case = |seed: u64| Case { is_compared: seed < 3, ..random_case(seed) };
    check_all([1, 2, 3, 8].into_par_iter().map(case));
}

#[test]
#[ignore = "compiles thousands of kernels"]
fn many_features_combine_fused_and_unfused() {
    let case = |seed: u64| Case { is_compared: seed.is_multiple_of(4), ..random_case(seed) };
    check_all(seeds().map(case));
}

#[test]
#[ignore = "compiles hundreds of kernels"]
fn cosine_transforms_combine_with_other_steps() {
    let devices = [super::device(), small_device(64, 4 << 10), small_device(8, 1 << 10)];
    let case = |seed: u64| {
        Case::new(
            &format!("seed {seed}"),
            &devices[seed as usize % 3],
            crate::tests::drawn_cosines(seed),
        )
    };
    check_all(seeds().map(case));
}

/// `CLSPECTRA_TEST_SEEDS=100..120` chooses other cases.
pub fn seeds() -> impl ParallelIterator<Item = u64> {
    let seeds = std::env::var("CLSPECTRA_TEST_SEEDS").unwrap_or_else(|_| "0..300".into());
    let (first, end) = seeds.split_once("..").unwrap();
    (first.parse::<u32>().unwrap()..end.parse().unwrap())
        .into_par_iter()
        .with_max_len(1)
        .map(u64::from)
}
