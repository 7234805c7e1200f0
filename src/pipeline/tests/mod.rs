//! Fused pipelines against unfused ones, and both against a model on the host.

mod chains;
mod chosen;
mod data;
mod memory;
mod model;
mod random;

use std::marker::PhantomData;

use fastrand::Rng;
use rayon::prelude::*;

use super::PipelineBuilder;
use super::step::{Recipe, Step};
use crate::plan::ir::request::Fusion;
use crate::plan::{Format, Number};
use crate::program::{End, Held, Options};
use crate::{Complex64, Device};
use data::Data;
use memory::{download, upload};
use model::Model;

/// Fills the gaps of the output. Those of the input hold NaN, which spoils whatever reads it.
const GUARD: f64 = -77.0;

/// Without the disk cache, for which PoCL compiles every kernel a second time.
fn device() -> Device {
    Device::builder().no_disk_cache().open().expect("the tests need an OpenCL device")
}

/// Limits so low that small sizes take the routes of large ones.
fn small_device(group_size: usize, local_memory: usize) -> Device {
    // Here a CPU runs the kernels that GPUs run, and not its own.
    let builder = Device::builder().no_disk_cache().portable(device().limits().stack.is_some());
    builder.max_group_size(group_size).max_local_memory(local_memory).open().unwrap()
}

#[derive(Clone, Debug)]
struct Case {
    name: String,
    device: Device,
    recipe: Recipe,
    items: usize,
    in_place: bool,
    /// Whether to run it unfused too, which compiles a kernel for each step.
    is_compared: bool,
}

impl Case {
    fn new<T>(name: &str, device: &Device, builder: PipelineBuilder<T>) -> Self {
        let (name, device, recipe) = (name.to_owned(), device.clone(), builder.recipe);
        Self { name, device, recipe, items: 3, in_place: false, is_compared: false }
    }

    fn check(&self) {
        let fused = self.run(Fusion::Full);
        if self.is_compared {
            self.assert_close("fused against unfused", &fused, &self.run(Fusion::None));
        }
    }

    /// Checks every element of the output against the model, and returns them.
    fn run(&self, fusion: Fusion) -> Vec<Complex64> {
        let recipe =
            Recipe { options: Options { fusion, ..self.recipe.options }, ..self.recipe.clone() };
        let pipeline = PipelineBuilder::<f32> { recipe: recipe.clone(), scalar: PhantomData }
            .build(&self.device);
        let runner = pipeline.unwrap_or_else(|error| panic!("{self:?}: {error}")).runner;
        let (from, to) = (&runner.program.input, &runner.program.output);
        let targets = addresses(to, runner.program.output_items(self.items));
        let (input, sources) = self.input(from);
        let given = gathered(&input, &sources);
        let output = if self.in_place {
            runner.run_in_place(input[0].borrowed()).unwrap();
            input
        } else {
            let output =
                self.arrays(to.format, recipe.output.is_planar, &targets, GUARD, || f64::NAN);
            let [from, to] =
                [&input, &output].map(|it| Vec::from_iter(it.iter().map(Held::borrowed)));
            runner.run(&from, &to).unwrap();
            assert!(gathered(&input, &sources) == given, "{self:?}: the input changed");
            for array in &output {
                let guards = download(array).iter().filter(|value| value.re == GUARD).count();
                assert!(guards >= array.len - targets.len(), "{self:?}: a gap was written");
            }
            output
        };

        let expected = self.modelled(from, &given, 0.0);
        let actual = gathered(&output, &targets);
        let what = format!("{fusion:?} against the model\n{}\n", runner.description);
        self.assert_close(&what, &actual, &expected);
        actual
    }

    /// The input's arrays, and where each item's elements lie in them.
    fn input(&self, end: &End) -> (Vec<Held>, Vec<usize>) {
        let (sources, rng) = (addresses(end, self.items), &mut Rng::with_seed(1));
        (
            self.arrays(end.format, end.is_planar, &sources, f64::NAN, || sample(rng, end.format)),
            sources,
        )
    }

    /// The output for these elements of the input, if each step errs by about `rounding`.
    fn modelled(&self, end: &End, given: &[Complex64], rounding: f64) -> Vec<Complex64> {
        let is_real = !end.format.is_complex && !end.is_planar;
        let item =
            |values: &[Complex64]| Data::new(self.recipe.shape.clone(), values.to_vec(), is_real);
        let items =
            Model::run(&self.recipe, given.chunks(end.array.len()).map(item).collect(), rounding);
        items.into_iter().flat_map(|item| item.values).collect()
    }

    /// One array or two, with `number`s at `addresses` and `gap` elsewhere.
    fn arrays(
        &self,
        format: Format,
        is_planar: bool,
        addresses: &[usize],
        gap: f64,
        mut number: impl FnMut() -> f64,
    ) -> Vec<Held> {
        let array = |_| {
            let mut values = vec![Complex64::new(gap, gap); addresses.iter().max().unwrap() + 1];
            addresses.iter().for_each(|&at| values[at] = Complex64::new(number(), number()));
            upload(&self.device, format, &values)
        };
        (0..=u8::from(is_planar)).map(array).collect()
    }

    fn epsilon(&self) -> f64 {
        self.recipe.options.precision.number().epsilon()
    }

    /// Allows each step a few roundings.
    fn bound(&self) -> f64 {
        let steps = self.recipe.steps.iter().fold(1, |steps, step| match step {
            Step::Repeat(count) => steps * count,
            _ => steps + 1,
        });
        let is_half = self.recipe.output.format.is_some_and(|format| format.number == Number::F16);
        3.0 * steps as f64 * self.epsilon()
            + if is_half { Number::F16.epsilon() / 2.0 } else { 0.0 }
    }

    fn assert_close(&self, what: &str, actual: &[Complex64], expected: &[Complex64]) {
        let (error, bound) = (error(actual, expected), self.bound());
        assert!(error <= bound, "{}, {what}: {error:.1e} > {bound:.1e} in {self:?}", self.name);
    }
}

/// The relative L2 error.
fn error(actual: &[Complex64], expected: &[Complex64]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let difference: f64 = actual.iter().zip(expected).map(|(a, b)| (a - b).norm_sqr()).sum();
    let size: f64 = expected.iter().map(Complex64::norm_sqr).sum();
    (difference / size.max(f64::MIN_POSITIVE)).sqrt()
}

fn addresses(end: &End, items: usize) -> Vec<usize> {
    let (shape, layout) = (&end.array.shape, &end.array.layout);
    let axes = [(&items, &layout.distance)].into_iter().chain(shape.iter().zip(&layout.strides));
    axes.fold(vec![layout.offset], |outer, (&len, &stride)| {
        outer.iter().flat_map(|start| (0..len).map(move |i| start + i * stride)).collect()
    })
}

/// Integers take their whole range, and the others lie between -1 and 1.
fn sample(rng: &mut Rng, format: Format) -> f64 {
    match format.number {
        Number::U8 => rng.u8(..).into(),
        Number::I8 => rng.i8(..).into(),
        Number::U16 => rng.u16(..).into(),
        Number::I16 => rng.i16(..).into(),
        _ => 2.0 * rng.f64() - 1.0,
    }
}

fn gathered(arrays: &[Held], addresses: &[usize]) -> Vec<Complex64> {
    let parts: Vec<_> = arrays.iter().map(download).collect();
    let value = |&at: &usize| match &parts[..] {
        [re, im] => Complex64::new(re[at].re, im[at].re),
        _ => parts[0][at],
    };
    addresses.iter().map(value).collect()
}

/// Checks on all cores, since most of the time goes into compiling, and names every failure.
fn check_all(cases: impl IntoParallelIterator<Item = Case>) {
    let fails = |case: &Case| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case.check())).is_err()
    };
    let failed: Vec<String> = cases.into_par_iter().filter(fails).map(|case| case.name).collect();
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
}
