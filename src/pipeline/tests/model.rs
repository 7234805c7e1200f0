//! What a pipeline's steps should give, computed on the host in f64.

use std::collections::HashMap;

use fastrand::Rng;

use super::data::Data;
use super::memory::download;
use crate::array::Direction;
use crate::engine::reduction::{Joining, Reduction};
use crate::pipeline::operand::{Operand, Origin};
use crate::pipeline::step::{Recipe, Step};
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::request::{Unary, Verb};
use crate::tests::dct::Definition;
use crate::{Complex64, CustomStep, Norm};

/// The one custom step that the model knows. It uses all that custom code is given.
pub fn custom_step(table: &crate::Buffer<f32>) -> CustomStep {
    let code = "const long turn = 3 * index[0] + (long)(5 * item + 7 * iteration);\n\
                x = x * table[turn % 4] + (cx)(lift, lift);";
    CustomStep::new(code).scalar("lift", 0.125).buffer("table", table)
}

/// Likewise, one that reads other arrays: its own element of `operand`, and the first of that `saved`.
pub fn custom_reader(operand: Operand, saved: &str) -> CustomStep {
    let functions = "cx with_first(cx a, cx first) { return a + (cx)(first.x / 2, 0); }";
    CustomStep::new(format!("x = with_first(x - own, (cx)({saved}[0]));"))
        .functions(functions)
        .operand("own", operand)
        .saved(saved)
}

/// One item.
#[derive(Clone)]
pub struct Model {
    pub data: Data,
    item: usize,
    /// All, unless some were chosen.
    axes: Option<Vec<usize>>,
    asked_lens: HashMap<usize, usize>,
    saved: HashMap<String, Data>,
    /// It stands for rounding, by which it disturbs the data after each step.
    rounding: Option<(f64, Rng)>,
}

impl Model {
    /// The output's items, for those of the input. Each step errs by about `rounding`.
    pub fn run(recipe: &Recipe, items: Vec<Data>, rounding: f64) -> Vec<Data> {
        let start = |(item, data)| {
            let ((axes, asked_lens, saved), rng) =
                (Default::default(), Rng::with_seed(item as u64));
            Self {
                data,
                item,
                axes,
                asked_lens,
                saved,
                rounding: (rounding > 0.0).then_some((rounding, rng)),
            }
        };
        let mut models = Vec::from_iter(items.into_iter().enumerate().map(start));
        let joins = |step: &Step| matches!(step, Step::Join(_) | Step::WeightedOverlap(..));
        for steps in recipe.steps.split_inclusive(joins) {
            let join = steps.last().filter(|step| joins(step));
            models
                .iter_mut()
                .for_each(|model| model.steps(recipe, &steps[..steps.len() - join.iter().len()]));
            let Some(join) = join else { break };
            let frames = Vec::from_iter(models.iter().map(|model| model.data.clone()));
            let (rows, axes) = match *join {
                Step::Join(Joining::Mean(every)) => {
                    (frames.chunks(every).map(Data::mean).collect(), true)
                }
                Step::Join(Joining::Max(every)) => {
                    (frames.chunks(every).map(Data::max).collect(), true)
                }
                Step::Join(Joining::Overlap { hop, .. }) => {
                    (Data::overlap(&frames, hop, None), false)
                }
                Step::WeightedOverlap(ref window, hop) => {
                    let window = window.values(frames[0].shape[0]).unwrap();
                    (Data::overlap(&frames, hop, Some(&window)), false)
                }
                _ => unreachable!(),
            };
            let Self { axes, asked_lens, .. } =
                if axes { models[0].clone() } else { start((0, frames[0].clone())) };
            let resume =
                |row| Self { axes: axes.clone(), asked_lens: asked_lens.clone(), ..start(row) };
            models = rows.into_iter().enumerate().map(resume).collect();
        }
        models.into_iter().map(|model| model.data).collect()
    }

    /// Every iteration of a loop takes the same steps, whatever the one before has chosen or made.
    fn steps(&mut self, recipe: &Recipe, steps: &[Step]) {
        let (mut start, mut first, mut last_iteration) = (self.clone(), 0, 0);
        for (number, step) in steps.iter().enumerate() {
            match step {
                Step::BeginRepeat => (start, first) = (self.clone(), number + 1),
                Step::Repeat(count) => {
                    for iteration in 1..*count as usize {
                        (self.axes, self.asked_lens) =
                            (start.axes.clone(), start.asked_lens.clone());
                        self.data = Data { values: self.data.values.clone(), ..start.data.clone() };
                        let body = &steps[first..number];
                        body.iter().for_each(|step| self.rounded_step(recipe, step, iteration));
                    }
                    self.data.is_real = start.data.is_real;
                    last_iteration = *count as usize - 1;
                }
                _ => self.rounded_step(recipe, step, last_iteration),
            }
        }
    }

    fn rounded_step(&mut self, recipe: &Recipe, step: &Step, iteration: usize) {
        let size = |data: &Data| {
            (data.values.iter().map(|x| x.norm_sqr()).sum::<f64>() / data.values.len() as f64)
                .sqrt()
        };
        let before = size(&self.data);
        self.step(recipe, step, iteration);
        if let Some((rounding, rng)) = &mut self.rounding {
            let error = *rounding * before.max(size(&self.data));
            self.data.map(|_, x| x + error * Complex64::new(rng.f64() - 0.5, rng.f64() - 0.5));
        }
    }

    fn axes(&self) -> Vec<usize> {
        self.axes.clone().unwrap_or_else(|| (0..self.data.shape.len()).collect())
    }

    fn step(&mut self, recipe: &Recipe, step: &Step, iteration: usize) {
        let (axes, rank) = (self.axes(), self.data.shape.len());
        let data = &mut self.data;
        match step {
            Step::Axes(axes) => self.axes = Some(axes.clone()),
            Step::Lengths(lens) => self.asked_lens.extend(axes.into_iter().zip(lens.clone())),
            &Step::Transform { direction, is_real } => {
                let asked = Vec::from_iter(
                    axes.into_iter().map(|axis| (axis, self.asked_lens.remove(&axis))),
                );
                let points = data.transform(&asked, direction, is_real);
                data.map(|_, x| x * recipe.norm.scale(direction, points));
            }
            &Step::Cosine(direction, kind) => {
                let cosine = Cosine::from(kind);
                let Cosine { number, is_sine, .. } =
                    if direction == Direction::Forward { cosine } else { cosine.inverse() };
                let is_orthogonal = recipe.orthogonalize.unwrap_or(recipe.norm == Norm::Ortho);
                let definition = Definition { number: number.into(), is_sine, is_orthogonal };
                for axis in axes {
                    let len = self.asked_lens.remove(&axis).unwrap_or(data.shape[axis]);
                    let scale = recipe.norm.scale(direction, cosine.period(len));
                    data.replace_lines(axis, |line| {
                        let mut samples = Vec::from_iter(line.iter().map(|x| x.re));
                        samples.resize(len, 0.0);
                        definition.apply(&samples).into_iter().map(|y| (y * scale).into()).collect()
                    });
                }
            }
            Step::Window(window) => axes.into_iter().for_each(|axis| {
                let weights = window.values(data.shape[axis]).unwrap();
                data.each_line(axis, |line| {
                    line.iter_mut().zip(&weights).for_each(|(x, weight)| *x *= weight)
                });
            }),
            Step::Resample(lens) => axes.into_iter().zip(lens).for_each(|(axis, &len)| {
                let size = |len: usize| len as f64 * recipe.norm.scale(Direction::Forward, len);
                let old = data.resample(axis, len);
                data.map(|_, x| x * size(len) / size(old));
            }),
            Step::Shift => axes.into_iter().for_each(|axis| {
                let half = if data.halved == Some(axis) { 0 } else { data.shape[axis] / 2 };
                data.each_line(axis, |line| line.rotate_right(half));
            }),
            Step::Crop(axis, kept) if kept.len() == data.shape[*axis] => {}
            Step::Crop(axis, kept) => data.replace_lines(*axis, |line| line[kept.clone()].to_vec()),
            Step::Append(axis, name) => data.append(*axis, &self.saved[name]),
            Step::Matrix(axis, rows) => data.replace_lines(*axis, |line| {
                rows.iter()
                    .map(|row| row.iter().zip(line).map(|(weight, x)| x * weight).sum())
                    .collect()
            }),
            &Step::CrossProducts(axis) => {
                let mut other = data.clone();
                other.insert(axis);
                data.insert(axis + 1);
                data.combine(&other, |x, y| x * y.conj());
                self.insert(axis + 1);
                return;
            }
            Step::Unary(Unary::Conjugate) => data.map(|_, x| x.conj()),
            Step::Unary(Unary::RealPart) => data.map_to_real(|x| x.re),
            Step::Unary(Unary::Magnitude) => data.map_to_real(Complex64::norm),
            Step::Unary(Unary::Power) => data.map_to_real(|x| x.norm_sqr()),
            Step::Unary(Unary::Phase) => data.map_to_real(Complex64::arg),
            Step::Unary(Unary::UnitPhase) => data.map(|_, x| x / x.norm().max(f64::MIN_POSITIVE)),
            Step::Complex => data.is_real = false,
            Step::Scale(factor) => data.map(|_, x| x * factor),
            &Step::Offset(offset) => data.map(|_, x| x + Complex64::new(offset, offset)),
            &Step::Clamp([least, most]) => data.map_to_real(|x| x.re.clamp(least, most)),
            &Step::Threshold(level) => {
                data.map(|_, x| if x.norm() < level { 0.0.into() } else { x })
            }
            Step::LookUp(table) => {
                let (entries, last) = (download(table), table.len - 1);
                data.is_real = !table.format.is_complex;
                data.map(|_, x| {
                    let at = x.re.clamp(0.0, last as f64);
                    let [below, above] = [at.floor(), at.ceil()].map(|at| entries[at as usize]);
                    below + (above - below) * at.fract()
                });
            }
            &Step::Decibels { floor, of_power } => {
                let factor = if of_power { 10.0 } else { 20.0 };
                data.map_to_real(|x| (factor * x.norm().log10()).max(floor));
            }
            Step::With { verb: Verb::Load, operand: Operand(Origin::Saved(name)), .. } => {
                let saved = self.saved[name].clone();
                if saved.shape.len() != rank {
                    self.axes = None;
                }
                let half =
                    data.halved.filter(|_| saved.shape == data.shape && saved.halved.is_none());
                let half = half.map(|axis| (axis, data.samples[axis]));
                *data = saved;
                if let Some((axis, samples)) = half {
                    (data.halved, data.samples[axis]) = (Some(axis), samples);
                }
                return;
            }
            Step::With { verb, operand, conjugated } => {
                let other = self.operand(operand);
                self.data.is_real |= *verb == Verb::Load;
                self.data.combine(&other, |x, y| {
                    match (verb, if *conjugated { y.conj() } else { y }) {
                        (Verb::Multiply, y) => x * y,
                        (Verb::Divide, y) => x / y,
                        (_, y) => y,
                    }
                });
            }
            Step::Add { operand, factor, .. } => {
                let other = self.operand(operand);
                self.data.combine(&other, |x, y| x + y * factor);
            }
            Step::Save(name) => {
                let is_real = self.saved.get(name).map_or(data.is_real, |saved| saved.is_real);
                self.saved.insert(name.clone(), Data { is_real, ..data.clone() });
            }
            Step::Custom(CustomStep { code, operands }) if operands.is_empty() => {
                let (table, lift) = (download(&code.buffers[0].1), code.scalars[0].1);
                let (inner, turn) =
                    (data.values.len() / data.shape[0], 5 * self.item + 7 * iteration);
                data.map(|at, x| {
                    x * table[(3 * (at / inner) + turn) % 4] + Complex64::new(lift, lift)
                });
            }
            Step::Custom(CustomStep { code, operands }) => {
                let own = Data { is_real: true, ..self.operand(&operands[0].1) };
                let first = self.saved[&code.saved[0]].values[0].re;
                self.data.combine(&own, |x, y| x - y + first / 2.0);
            }
            Step::ReduceItem(Reduction::Sum) => {
                *data = Data::new(vec![1], vec![data.values.iter().sum()], data.is_real);
                self.axes = None;
            }
            Step::ReduceAlong(Reduction::Max, axes) => axes.iter().for_each(|&axis| {
                data.replace_lines(axis, |line| {
                    vec![line.iter().map(|x| x.re).fold(f64::MIN, f64::max).into()]
                });
            }),
            Step::ReduceAlong(Reduction::Sum, axes) | Step::MeanAlong(axes) => {
                for &axis in axes {
                    let count = if let Step::MeanAlong(_) = step { data.shape[axis] } else { 1 };
                    data.replace_lines(axis, |line| {
                        vec![line.iter().sum::<Complex64>() / count as f64]
                    });
                }
            }
            Step::Named(_) => {}
            other => panic!("the model lacks {other:?}"),
        }
        (rank..self.data.shape.len()).for_each(|_| self.insert(0));
    }

    /// Keeps the chosen axes when the data has gained one.
    fn insert(&mut self, new: usize) {
        self.axes.iter_mut().flatten().for_each(|axis| *axis += usize::from(*axis >= new));
    }

    fn operand(&self, operand: &Operand) -> Data {
        let (buffer, shape, data) = match &operand.0 {
            Origin::Saved(name) => return self.saved[name].clone(),
            Origin::Buffer(buffer, shape) => (buffer, shape, &self.data.shape),
        };
        let mut last_axes = (0..=data.len()).map(|first| &data[first..]);
        let shape = match shape {
            Some(shape) => &shape[shape.len().saturating_sub(data.len())..],
            None => last_axes.find(|axes| axes.iter().product::<usize>() <= buffer.len).unwrap(),
        };
        let len: usize = shape.iter().product();
        let values = download(buffer)[self.item * len % buffer.len..][..len].to_vec();
        Data::new(shape.to_vec(), values, !buffer.format.is_complex)
    }
}
