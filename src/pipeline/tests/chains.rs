//! Seeded chains of any steps, among them those that change the shape or join items.

use std::marker::PhantomData;

use bytemuck::{cast_slice, pod_collect_to_vec};
use fastrand::Rng;
use rayon::prelude::*;

use super::memory::upload;
use super::model::{custom_reader, custom_step};
use super::random::{operand, pick, random_layout, seeds};
use super::{Case, check_all, device, error, gathered, small_device};
use crate::pipeline::compose::Composer;
use crate::pipeline::operand::{Operand, Origin};
use crate::plan::ir::request::{Precision, Request};
use crate::plan::{Format, Number, Plan};
use crate::tests::{dct::KINDS, devices, maps};
use crate::{Complex32, Device, Element, Norm, Pipeline, PipelineBuilder, Window};

type Builder = PipelineBuilder<f32>;

const MOST_ELEMENTS: usize = 1500;
const LENS: [usize; 14] = [1, 2, 3, 4, 5, 8, 12, 15, 37, 40, 66, 128, 200, 263];

struct Chain {
    rng: Rng,
    device: Device,
    builder: Builder,
    /// Those for which a buffer may have an array each.
    items: usize,
}

impl Chain {
    fn shape(&self) -> Vec<usize> {
        self.builder.output_shape().unwrap()
    }

    /// Keeps the steps if they are allowed, and leave the data small.
    fn attempt(&mut self, steps: impl FnOnce(&mut Self, Builder) -> Builder) -> bool {
        let longer = steps(self, self.builder.clone());
        let is_small = |shape: &Vec<usize>| {
            shape.len() <= 4 && shape.iter().product::<usize>() <= MOST_ELEMENTS
        };
        longer.output_shape().ok().filter(is_small).map(|_| self.builder = longer).is_some()
    }

    fn some_axes(&mut self) -> Vec<usize> {
        let mut axes = Vec::from_iter(0..self.shape().len());
        self.rng.shuffle(&mut axes);
        axes.truncate(self.rng.usize(1..=axes.len()));
        axes
    }

    fn name(&mut self) -> &'static str {
        pick(&mut self.rng, &["a", "a", "b"])
    }

    /// A saved array, or a buffer that broadcasts in one of the ways.
    fn operand(&mut self) -> Operand {
        if self.rng.bool() {
            return self.name().into();
        }
        let (mut shape, Self { rng, device, items, .. }) = (self.shape(), self);
        let is_shaped = rng.bool();
        for len in shape.iter_mut().filter(|_| is_shaped) {
            *len = pick(rng, &[1, if *len == 1 { 3 } else { *len }]);
        }
        if rng.u8(..3) == 0 {
            shape.insert(0, *items);
        } else {
            shape.drain(..rng.usize(..shape.len()));
        }
        let is_complex = rng.u8(..3) == 0;
        match operand(rng, device, shape.iter().product(), is_complex).0 {
            Origin::Buffer(buffer, _) => {
                Operand(Origin::Buffer(buffer, is_shaped.then_some(shape)))
            }
            saved => Operand(saved),
        }
    }

    fn on_elements(&mut self, builder: Builder) -> Builder {
        match self.rng.u8(..14) {
            0 | 1 => builder.multiply(self.operand()),
            2 => builder.add(self.operand()),
            3 => builder.add_scaled(self.operand(), -0.5),
            4 => builder.load(self.operand()),
            5 => builder.real_part().clamp(-0.25, 0.5),
            6 => builder.threshold(0.3),
            7 => builder.unit_phase(),
            8 => {
                let (format, len) = (
                    Format { number: Number::F32, is_complex: self.rng.bool() },
                    self.rng.usize(1..5),
                );
                let table =
                    Vec::from_iter((0..len).map(|_| crate::Complex64::new(self.rng.f64(), 0.5)));
                builder
                    .magnitude()
                    .step("look_up", super::Step::LookUp(upload(&self.device, format, &table)))
            }
            // SAFETY: the code reads the first element of a saved array.
            9 => unsafe { builder.custom(custom_reader(self.operand(), self.name())) },
            10 => {
                let table = self.device.upload(&[1.0, -0.75, 0.5, 1.25_f32]).unwrap();
                // SAFETY: the code reads the table's four elements.
                unsafe { builder.custom(custom_step(&table)) }
            }
            _ => builder.save(self.name()),
        }
    }

    fn transform(&mut self, builder: Builder) -> Builder {
        let axes = self.some_axes();
        let lens = Vec::from_iter(axes.iter().map(|_| pick(&mut self.rng, &LENS)));
        let builder = builder.axes(&axes);
        match self.rng.u8(..12) {
            0 => builder.lengths(lens).forward(),
            1 => builder.forward().resample_spectrum(lens).inverse(),
            2 => builder.real_part().forward_real().resample_spectrum(lens).inverse_real(),
            3 => builder.real_part().forward_real().lengths(lens).inverse_real(),
            4 | 5 => builder.real_part().forward_real(),
            6 | 7 => builder.inverse_real(),
            8 => builder.real_part().forward_dct(pick(&mut self.rng, &KINDS)),
            9 => builder.shift(),
            10 => builder.window(Window::Hamming),
            _ => builder.inverse(),
        }
    }

    fn reshaping(&mut self, builder: Builder) -> Builder {
        let (shape, axes) = (self.shape(), self.some_axes());
        let (axis, len) = (axes[0], shape[axes[0]]);
        match self.rng.u8(..12) {
            0..=2 => {
                let start = self.rng.usize(..len);
                builder.crop(axis, start..self.rng.usize(start + 1..=len))
            }
            3 => builder.append(axis, self.name()),
            4 | 5 => {
                let rng = &mut self.rng;
                let rows = pick(rng, &[1, 3, 10, len]);
                let row = |_| {
                    let (band, step) = (rng.usize(..len)..rng.usize(..=len), rng.usize(1..3));
                    let is_term = |at: usize| band.contains(&at) && at.is_multiple_of(step);
                    Vec::from_iter((0..len).map(|at| {
                        if is_term(at) { rng.f64() / (band.len() as f64).sqrt() } else { 0.0 }
                    }))
                };
                builder.multiply_matrix(axis, Vec::from_iter((0..rows).map(row)))
            }
            6 => builder.cross_products(axis),
            7 => builder.multiply(self.operand()).sum_along([axis]),
            8 => builder.sum_along(axes),
            9 => builder.mean_along(axes),
            10 => builder.real_part().max_along(axes),
            _ => builder.sum(),
        }
    }

    fn steps(&mut self, most: u8) {
        for _ in 0..self.rng.u8(..=most) {
            let kind = pick(
                &mut self.rng,
                &[Self::on_elements, Self::on_elements, Self::transform, Self::reshaping],
            );
            (0..4).any(|_| self.attempt(kind));
        }
    }

    /// The saved array brings back the shape, if the steps have changed it.
    fn repeat(&mut self) {
        let before = self.builder.clone();
        self.builder = before.clone().complex().save("start").begin_repeat().scale(0.75);
        self.steps(4);
        let (count, axes) =
            (pick(&mut self.rng, &[2, 2, 3, 9]), Vec::from_iter(0..self.shape().len()));
        let went = self.attempt(|_, builder| builder.repeat(count))
            || self.attempt(|_, builder| {
                builder.mean_along(axes).save("end").load("start").add("end").repeat(count)
            });
        if !went {
            self.builder = before;
        }
    }

    fn join(&mut self, builder: Builder) -> Builder {
        let hop = self.rng.usize(1..=builder.output_shape().unwrap()[0]);
        match self.rng.u8(..6) {
            0 => builder.mean_every(self.rng.usize(1..5)),
            3 => builder.cross_products(self.some_axes()[0]).mean_every(self.rng.usize(1..5)),
            1 => builder.real_part().max_every(self.rng.usize(1..5)),
            2 => builder.weighted_overlap_add(Window::Hamming, hop),
            _ => builder.overlap_add(hop),
        }
    }
}

fn draw(rng: &mut Rng, device: &Device, is_streamed: bool) -> Case {
    let mut shape = Vec::from_iter((0..pick(rng, &[1, 1, 2, 2, 3])).map(|_| pick(rng, &LENS)));
    while shape.iter().product::<usize>() > MOST_ELEMENTS {
        shape.pop();
    }
    let mut builder = Pipeline::<f32>::builder(&shape).norm(Norm::Ortho);
    builder = if rng.bool() { builder.input::<f32>() } else { builder };
    if is_streamed {
        builder = builder.hop(rng.usize(1..=shape[0] + 1));
    } else if rng.u8(..4) == 0 {
        builder = builder.input_layout(random_layout(rng, &shape));
    } else if rng.u8(..3) == 0 && device.info().supports_f64() {
        builder.recipe.options.precision = Precision::Double;
    }
    let items = rng.usize(2..9);
    let mut chain = Chain {
        rng: rng.fork(),
        device: device.clone(),
        builder,
        items: if is_streamed { 1 } else { items },
    };
    chain.steps(5);
    if chain.rng.u8(..4) == 0 {
        chain.repeat();
    }
    if chain.rng.u8(..4) < if is_streamed { 3 } else { 1 } {
        chain.attempt(Chain::join);
    }
    chain.steps(3);
    let program = chain.builder.program().ok();
    let in_place = !is_streamed && program.is_some_and(|program| program.check_in_place().is_ok());
    Case { items, in_place, ..Case::new("", device, chain.builder) }
}

/// Whether it can be built, and rounding cannot take its results far: a difference of near equals
/// would, or an element at a threshold.
fn is_telling(case: &Case) -> bool {
    let Ok(program) = Composer::run(&case.recipe).and_then(Composer::finish) else { return false };
    let (input, sources) = case.input(&program.input);
    let given = gathered(&input, &sources);
    let [exact, rounded] =
        [0.0, 4.0 * case.epsilon()].map(|it| case.modelled(&program.input, &given, it));
    let largest = exact.iter().map(|x| x.norm()).fold(0.0, f64::max);
    case.recipe.steps.len() > 3
        && (1e-6..1e6).contains(&largest)
        && error(&rounded, &exact) < case.bound() / 2.0
}

fn case(seed: u64, is_streamed: bool) -> Case {
    let rng = &mut Rng::with_seed(seed).fork();
    let device = match rng.u8(..3) {
        0 => device(),
        _ => small_device(pick(rng, &[4, 32, 64]), pick(rng, &[1 << 10, 4 << 10])),
    };
    let case = std::iter::repeat_with(|| draw(rng, &device, is_streamed)).find(is_telling).unwrap();
    Case { name: format!("seed {seed}"), ..case }
}

/// Pushes the signal in blocks that end at random places.
fn streamed<I: Element, O: Element>(
    pipeline: &Pipeline<f32>,
    signal: &[f32],
    rng: &mut Rng,
) -> [Vec<u32>; 2] {
    let (mut rest, mut stream): (&[I], _) = (cast_slice(signal), pipeline.stream().unwrap());
    let mut whole = vec![O::zeroed(); pipeline.output_len(rest.len()).unwrap()];
    pipeline.run_host(rest, &mut whole).unwrap();
    let (mut results, longest) = (Vec::<O>::new(), 1 + rest.len() / pick(rng, &[1, 4, 30]));
    while !rest.is_empty() {
        let block = rest.split_off(..rng.usize(..=longest).min(rest.len())).unwrap();
        results.extend(stream.push_host::<I, O>(block).unwrap());
    }
    results.extend(stream.flush_host::<O>().unwrap());
    [whole, results].map(|numbers| pod_collect_to_vec(&numbers))
}

fn check_streams(seeds: impl ParallelIterator<Item = u64>) {
    let cases: Vec<Case> = seeds.map(|seed| case(seed, true)).collect();
    check_all(cases.clone());
    cases.into_par_iter().for_each(|Case { name, device, recipe, .. }| {
        let pipeline = Builder { recipe, scalar: PhantomData }.build(&device).unwrap();
        let (rng, program) = (&mut Rng::with_seed(2), &pipeline.runner.program);
        let signal =
            Vec::from_iter((0..2 * program.input.array.len_of(20)).map(|_| rng.f32() - 0.5));
        let [whole, results] =
            match (program.input.format.is_complex, program.output.format.is_complex) {
                (false, false) => streamed::<f32, f32>(&pipeline, &signal, rng),
                (false, true) => streamed::<f32, Complex32>(&pipeline, &signal, rng),
                (true, false) => streamed::<Complex32, f32>(&pipeline, &signal, rng),
                (true, true) => streamed::<Complex32, Complex32>(&pipeline, &signal, rng),
            };
        assert!(!whole.is_empty() && whole == results, "{name}");
    });
}

/// Needs no kernels, so it can try many.
fn check_maps(seeds: impl ParallelIterator<Item = u64>) {
    let device = device();
    seeds.for_each(|seed| {
        let rng = &mut Rng::with_seed(seed).fork();
        let limits = if seed.is_multiple_of(4) {
            devices()[seed as usize / 4 % 4].1.clone()
        } else {
            maps::tiny()
        };
        let Case { mut recipe, in_place, .. } = draw(rng, &device, false);
        let plans = [false, true].into_iter().find_map(|sums_apart| {
            recipe.options.sums_apart = sums_apart;
            let Ok(program) = Composer::run(&recipe).and_then(Composer::finish) else {
                return Some(Vec::new());
            };
            let in_place = in_place && program.requests().len() == 1;
            let requests = program.requests().into_iter().map(|it| Request { in_place, ..it });
            requests.map(|it| Some((Plan::new(&it, &limits).ok()?, it))).collect()
        });
        for (plan, request) in plans.unwrap_or_else(|| panic!("seed {seed} has no plan")) {
            let outcome = std::panic::catch_unwind(|| maps::check(&request, &plan.schedule));
            assert!(outcome.is_ok(), "seed {seed}: {request:?}");
        }
    });
}

#[test]
fn their_plans_put_each_element_where_their_requests_say() {
    check_maps((0..200).into_par_iter());
}

#[test]
fn they_give_what_the_model_does() {
    check_all((0..4).into_par_iter().map(|seed| case(seed, false)));
}

#[test]
fn a_stream_gives_the_bits_of_one_run_wherever_it_is_cut() {
    check_streams((0..4).into_par_iter());
}

#[test]
#[ignore = "follows thousands of plans"]
fn many_plans_of_chains_are_right() {
    check_maps(seeds().flat_map(|seed| 10 * seed..10 * seed + 10));
}

#[test]
#[ignore = "compiles thousands of kernels"]
fn many_chains_give_what_the_model_does() {
    check_all(seeds().map(|seed| case(seed, false)));
}

#[test]
#[ignore = "compiles thousands of kernels"]
fn many_streams_give_the_bits_of_one_run() {
    check_streams(seeds());
}
