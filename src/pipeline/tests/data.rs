//! An item of the model, and the work on it that NumPy would do.

use rustfft::{FftDirection, FftPlannerScalar};

use crate::Complex64;
use crate::array::Direction;
use crate::tests::lines;

#[derive(Clone, Debug)]
pub struct Data {
    pub shape: Vec<usize>,
    pub values: Vec<Complex64>,
    pub is_real: bool,
    pub halved: Option<usize>,
    /// For each axis, those of the last half spectrum that it has held.
    pub samples: Vec<Option<usize>>,
}

impl Data {
    pub fn new(shape: Vec<usize>, values: Vec<Complex64>, is_real: bool) -> Self {
        Self { samples: vec![None; shape.len()], shape, values, is_real, halved: None }
    }

    /// Real data stays real.
    pub fn map(&mut self, mut change: impl FnMut(usize, Complex64) -> Complex64) {
        for (at, x) in self.values.iter_mut().enumerate() {
            *x = if self.is_real { change(at, *x).re.into() } else { change(at, *x) };
        }
    }

    pub fn map_to_real(&mut self, change: impl Fn(Complex64) -> f64) {
        self.is_real = true;
        self.map(|_, x| change(x).into());
    }

    pub fn each_line(&mut self, axis: usize, change: impl FnMut(&mut Vec<Complex64>)) {
        lines::change_each(&mut self.shape, &mut self.values, axis, change);
    }

    /// The new lines are no half spectrum.
    pub fn replace_lines(
        &mut self,
        axis: usize,
        mut new: impl FnMut(&[Complex64]) -> Vec<Complex64>,
    ) {
        self.halved.take_if(|halved| *halved == axis);
        self.each_line(axis, |line| *line = new(line));
    }

    pub fn insert(&mut self, axis: usize) {
        self.shape.insert(axis, 1);
        self.samples.insert(axis, None);
        self.halved = self.halved.map(|halved| halved + usize::from(halved >= axis));
    }

    /// Both broadcast.
    pub fn combine(&mut self, other: &Self, operation: impl Fn(Complex64, Complex64) -> Complex64) {
        let mut other = other.clone();
        self.spread_over(&other.shape);
        other.spread_over(&self.shape);
        self.is_real &= other.is_real;
        self.map(|at, x| operation(x, other.values[at]));
    }

    fn spread_over(&mut self, shape: &[usize]) {
        (self.shape.len()..shape.len()).for_each(|_| self.insert(0));
        for (axis, &len) in (self.shape.len() - shape.len()..).zip(shape) {
            if self.shape[axis] < len {
                self.replace_lines(axis, |line| vec![line[0]; len]);
            }
        }
    }

    pub fn append(&mut self, axis: usize, other: &Self) {
        let mut others = Vec::new();
        other.clone().each_line(axis, |line| others.push(line.clone()));
        let mut others = others.into_iter();
        self.is_real &= other.is_real;
        self.replace_lines(axis, |line| [line, &others.next().unwrap()].concat());
    }

    /// Along these axes, each with its length if one was asked for. Returns the number of points.
    pub fn transform(
        &mut self,
        axes: &[(usize, Option<usize>)],
        direction: Direction,
        is_real: bool,
    ) -> usize {
        let is_inverse = direction == Direction::Inverse;
        let way = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
        let (mut order, mut planner, mut points) = (axes.to_vec(), FftPlannerScalar::new(), 1);
        let real_axis = axes.last().map(|&(axis, _)| axis).filter(|_| is_real);
        if !is_inverse {
            order.reverse();
        }
        for (axis, asked) in order {
            let (is_half, present) = (real_axis == Some(axis), self.shape[axis]);
            let is_restored = is_half && is_inverse;
            self.halved.take_if(|halved| is_restored || *halved == axis);
            let samples = self.samples[axis].filter(|len| len / 2 + 1 == present);
            let usual = if is_restored { samples.unwrap_or(2 * (present - 1)) } else { present };
            let len = asked.unwrap_or(usual);
            self.each_line(axis, |line| {
                line.resize(len, Complex64::ZERO);
                for k in (len / 2 + 1..len).filter(|_| is_half && is_inverse) {
                    line[k] = line[len - k].conj();
                }
                planner.plan_fft(len, way).process(line);
                line.truncate(if is_half && !is_inverse { len / 2 + 1 } else { len });
            });
            if is_half && !is_inverse {
                (self.halved, self.samples[axis]) = (Some(axis), Some(len));
            }
            points *= len;
        }
        self.is_real = is_real && is_inverse;
        points
    }

    /// Unscaled. Returns the old number of samples.
    pub fn resample(&mut self, axis: usize, len: usize) -> usize {
        let is_half = self.halved == Some(axis);
        let old = if is_half { self.samples[axis].replace(len).unwrap() } else { self.shape[axis] };
        self.each_line(axis, |line| {
            let mut new = vec![Complex64::ZERO; len];
            for k in -(old.min(len) as isize / 2)..=old.min(len) as isize / 2 {
                let from = if is_half { k.abs() } else { k.rem_euclid(old as isize) };
                let share = if 2 * k.unsigned_abs() == old { 0.5 } else { 1.0 };
                new[k.rem_euclid(len as isize) as usize] += line[from as usize] * share;
            }
            new.truncate(if is_half { len / 2 + 1 } else { len });
            *line = new;
        });
        old
    }

    pub fn mean(frames: &[Self]) -> Self {
        let mut mean = frames[0].clone();
        mean.map(|at, _| {
            frames.iter().map(|frame| frame.values[at]).sum::<Complex64>() / frames.len() as f64
        });
        mean
    }

    pub fn max(frames: &[Self]) -> Self {
        let mut max = frames[0].clone();
        max.map(|at, _| {
            frames.iter().map(|frame| frame.values[at].re).fold(f64::MIN, f64::max).into()
        });
        max
    }

    /// An item for each sample.
    pub fn overlap(frames: &[Self], hop: usize, window: Option<&[f64]>) -> Vec<Self> {
        let Self { shape, values, is_real, .. } = &frames[0];
        let (len, inner) = (shape[0], values.len() / shape[0]);
        let sample = |at: usize| {
            let met =
                (0..frames.len()).filter(|frame| (frame * hop..frame * hop + len).contains(&at));
            let weight = |frame: usize| window.map_or(1.0, |window| window[at - frame * hop]);
            let weights: f64 = met.clone().map(|frame| weight(frame).powi(2)).sum();
            let divisor = if window.is_some() && weights > 1e-10 { weights } else { 1.0 };
            let part = |frame: usize, i: usize| {
                frames[frame].values[(at - frame * hop) * inner + i] * weight(frame)
            };
            let sums = (0..inner)
                .map(|i| met.clone().map(|frame| part(frame, i)).sum::<Complex64>() / divisor);
            Self::new(
                if shape.len() > 1 { shape[1..].to_vec() } else { vec![1] },
                sums.collect(),
                *is_real,
            )
        };
        (0..(frames.len() - 1) * hop + len).map(sample).collect()
    }
}
