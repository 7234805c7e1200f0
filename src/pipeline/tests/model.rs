//! What a pipeline's steps should give, computed on the host in f64, one item at a time.

use std::collections::HashMap;

use rustfft::{FftDirection, FftPlannerScalar};

use super::memory::download;
use crate::array::Direction;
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

#[derive(Clone)]
pub struct Model {
    pub shape: Vec<usize>,
    pub values: Vec<Complex64>,
    pub is_real: bool,
    item: usize,
    axes: Vec<usize>,
    lens: HashMap<usize, usize>,
    halved: Option<usize>,
    saved: HashMap<String, (Vec<Complex64>, bool)>,
}

impl Model {
    pub fn run(recipe: &Recipe, item: usize, values: Vec<Complex64>, is_real: bool) -> Self {
        let (shape, axes) = (recipe.shape.clone(), (0..recipe.shape.len()).collect());
        let (lens, halved, saved) = Default::default();
        let mut model = Self { shape, values, is_real, item, axes, lens, halved, saved };
        let (mut start, mut first, mut last_iteration) = (model.clone(), 0, 0);
        for (number, step) in recipe.steps.iter().enumerate() {
            match step {
                Step::BeginRepeat => (start, first) = (model.clone(), number + 1),
                Step::Repeat(count) => {
                    for iteration in 1..*count as usize {
                        (model.axes, model.is_real) = (start.axes.clone(), start.is_real);
                        let body = &recipe.steps[first..number];
                        body.iter().for_each(|step| model.step(recipe, step, iteration));
                    }
                    model.is_real = start.is_real;
                    last_iteration = *count as usize - 1;
                }
                _ => model.step(recipe, step, last_iteration),
            }
        }
        model
    }

    fn step(&mut self, recipe: &Recipe, step: &Step, iteration: usize) {
        match step {
            Step::Axes(axes) => self.axes.clone_from(axes),
            Step::Lengths(lens) => self.lens.extend(self.axes.iter().copied().zip(lens.clone())),
            &Step::Transform { direction, is_real } => {
                let points = self.transform(direction, is_real);
                self.map(|_, x| x * recipe.norm.scale(direction, points));
            }
            &Step::Cosine(direction, kind) => {
                let cosine = Cosine::from(kind);
                let Cosine { number, is_sine, .. } =
                    if direction == Direction::Forward { cosine } else { cosine.inverse() };
                let is_orthogonal = recipe.orthogonalize.unwrap_or(recipe.norm == Norm::Ortho);
                let definition = Definition { number: number.into(), is_sine, is_orthogonal };
                let lens = self.lens.clone();
                self.each_line(self.axes.clone(), |axis, line| {
                    let mut samples = Vec::from_iter(line.iter().map(|x| x.re));
                    samples.resize(lens.get(&axis).copied().unwrap_or(line.len()), 0.0);
                    let scale = recipe.norm.scale(direction, cosine.period(samples.len()));
                    *line = definition
                        .apply(&samples)
                        .into_iter()
                        .map(|y| (y * scale).into())
                        .collect();
                });
            }
            Step::Window(window) => self.each_line(self.axes.clone(), |_, line| {
                let weights = window.values(line.len()).unwrap();
                line.iter_mut().zip(weights).for_each(|(x, weight)| *x *= weight);
            }),
            Step::Shift => {
                let axes = self.axes.iter().copied().filter(|&axis| Some(axis) != self.halved);
                self.each_line(axes.collect(), |_, line| {
                    let half = line.len() / 2;
                    line.rotate_right(half);
                });
            }
            Step::Unary(Unary::Conjugate) => self.map(|_, x| x.conj()),
            Step::Unary(Unary::RealPart) => self.map_to_real(|x| x.re),
            Step::Unary(Unary::Magnitude) => self.map_to_real(Complex64::norm),
            Step::Unary(Unary::Power) => self.map_to_real(|x| x.norm_sqr()),
            Step::Unary(Unary::Phase) => self.map_to_real(Complex64::arg),
            Step::Complex => self.is_real = false,
            Step::Scale(factor) => self.map(|_, x| x * factor),
            &Step::Offset(offset) => self.map(|_, x| x + Complex64::new(offset, offset)),
            &Step::Decibels { floor, of_power } => {
                let factor = if of_power { 10.0 } else { 20.0 };
                self.map_to_real(|x| (factor * x.norm().log10()).max(floor));
            }
            Step::With { verb, operand, conjugated } => self.with(*verb, operand, *conjugated),
            Step::Save(name) => {
                let is_real = self.saved.get(name).map_or(self.is_real, |saved| saved.1);
                self.saved.insert(name.clone(), (self.values.clone(), is_real));
            }
            Step::Custom(custom) => {
                let (table, lift) = (download(&custom.buffers[0].1), custom.scalars[0].1);
                let (inner, turn) =
                    (self.values.len() / self.shape[0], 5 * self.item + 7 * iteration);
                self.map(|at, x| {
                    x * table[(3 * (at / inner) + turn) % 4] + Complex64::new(lift, lift)
                });
            }
            Step::Named(_) => {}
            other => panic!("the model lacks {other:?}"),
        }
    }

    fn with(&mut self, verb: Verb, operand: &Operand, conjugated: bool) {
        let (others, is_real) = match &operand.0 {
            Origin::Saved(name) => self.saved[name].clone(),
            Origin::Buffer(buffer) => (download(buffer), !buffer.format.is_complex),
        };
        let start = self.item * self.values.len() % others.len();
        self.is_real = is_real && (self.is_real || verb == Verb::Load);
        self.map(|at, x| {
            let other = if conjugated { others[start + at].conj() } else { others[start + at] };
            match verb {
                Verb::Multiply => x * other,
                Verb::Divide => x / other,
                _ => other,
            }
        });
    }

    /// Returns the number of points.
    fn transform(&mut self, direction: Direction, is_real: bool) -> usize {
        let (mut axes, is_inverse) = (self.axes.clone(), direction == Direction::Inverse);
        let real_axis = axes.last().copied().filter(|_| is_real);
        for &axis in &axes {
            let is_half = is_inverse && real_axis == Some(axis);
            let usual = if is_half { 2 * (self.shape[axis] - 1) } else { self.shape[axis] };
            self.lens.entry(axis).or_insert(usual);
        }
        if !is_inverse {
            axes.reverse();
        }
        let way = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
        let (lens, mut planner) = (self.lens.clone(), FftPlannerScalar::new());
        self.each_line(axes.clone(), |axis, line| {
            let (len, is_half) = (lens[&axis], real_axis == Some(axis));
            for k in line.len()..len {
                line.push(if is_half && is_inverse { line[len - k].conj() } else { 0.0.into() });
            }
            planner.plan_fft(len, way).process(line);
            line.truncate(if is_half && !is_inverse { len / 2 + 1 } else { len });
        });
        self.is_real = is_real && is_inverse;
        if is_real {
            self.halved = real_axis.filter(|_| !is_inverse);
        }
        axes.iter().map(|axis| lens[axis]).product()
    }

    /// Real data stays real.
    fn map(&mut self, change: impl Fn(usize, Complex64) -> Complex64) {
        for (at, x) in self.values.iter_mut().enumerate() {
            *x = if self.is_real { change(at, *x).re.into() } else { change(at, *x) };
        }
    }

    fn map_to_real(&mut self, change: impl Fn(Complex64) -> f64) {
        self.is_real = true;
        self.map(|_, x| change(x).into());
    }

    fn each_line(&mut self, axes: Vec<usize>, mut change: impl FnMut(usize, &mut Vec<Complex64>)) {
        for axis in axes {
            let inner: usize = self.shape[axis + 1..].iter().product();
            let mut changed = Vec::new();
            for block in self.values.chunks(self.shape[axis] * inner) {
                let column = |first: usize| block[first..].iter().step_by(inner).copied().collect();
                let mut lines: Vec<Vec<Complex64>> = (0..inner).map(column).collect();
                lines.iter_mut().for_each(|line| change(axis, line));
                changed.extend((0..lines[0].len() * inner).map(|at| lines[at % inner][at / inner]));
            }
            self.shape[axis] = self.shape[axis] * changed.len() / self.values.len();
            self.values = changed;
        }
    }
}
