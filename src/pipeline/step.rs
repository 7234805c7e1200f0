//! A pipeline as its builder records it, not yet checked.

use std::ops::Range;

use super::operand::{CustomStep, Operand};
use super::window::Window;
use crate::array::Direction;
use crate::engine::reduction::{Joining, Reduction};
use crate::plan::Format;
use crate::plan::ir::request::{Precision, Unary, Verb};
use crate::program::{Held, Options};
use crate::{DctKind, Error, ErrorKind, Layout, Norm};

#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub(super) options: Options,
    pub(super) shape: Vec<usize>,
    pub(super) input: Side,
    pub(super) output: Side,
    pub(super) hop: Option<usize>,
    pub(super) norm: Norm,
    pub(super) orthogonalize: Option<bool>,
    pub(super) steps: Vec<Step>,
    /// Of the method that made each step.
    pub(super) names: Vec<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Side {
    pub(super) format: Option<Format>,
    pub(super) layout: Option<Layout>,
    /// Whether the real and the imaginary parts are two arrays.
    pub(super) is_planar: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Axes(Vec<usize>),
    Lengths(Vec<usize>),
    Transform {
        direction: Direction,
        is_real: bool,
    },
    Cosine(Direction, DctKind),
    Window(Window),
    Resample(Vec<usize>),
    Shift,
    Crop(usize, Range<usize>),
    Append(usize, String),
    Matrix(usize, Vec<Vec<f64>>),
    CrossProducts(usize),
    /// A step on each element that has no parameters.
    Unary(Unary),
    Complex,
    Scale(f64),
    Offset(f64),
    Clamp([f64; 2]),
    Threshold(f64),
    LookUp(Held),
    Decibels {
        floor: f64,
        of_power: bool,
    },
    ScaledPower {
        sample_rate: Option<f64>,
    },
    With {
        verb: Verb,
        operand: Operand,
        conjugated: bool,
    },
    Add {
        operand: Operand,
        factor: f64,
        /// Whether the factor is the caller's, and so can be named.
        has_number: bool,
    },
    Save(String),
    Custom(CustomStep),
    Named(String),
    BeginRepeat,
    Repeat(u64),
    ReduceItem(Reduction),
    ReduceAlong(Reduction, Vec<usize>),
    MeanAlong(Vec<usize>),
    RefinedPeak(Vec<usize>),
    Join(Joining),
    WeightedOverlap(Window, usize),
}

impl Recipe {
    pub(super) fn new(precision: Precision, shape: &[usize]) -> Self {
        let (input, output, hop, norm, orthogonalize, steps, names) = Default::default();
        Self {
            options: Options::new(precision),
            shape: shape.to_vec(),
            input,
            output,
            hop,
            norm,
            orthogonalize,
            steps,
            names,
        }
    }

    /// A kernel holds many steps, so a compiler's message can name only a line of one of them.
    pub(super) fn blame_custom_code(&self, error: Error) -> Error {
        let is_custom = |&number: &usize| matches!(self.steps[number], Step::Custom(_));
        let labels =
            Vec::from_iter((0..self.steps.len()).filter(is_custom).map(|it| self.label(it)));
        if error.kind() != ErrorKind::BuildFailed || labels.is_empty() {
            return error;
        }
        error.at(labels.join(" or "))
    }

    /// What errors call the step with this number.
    pub(super) fn label(&self, number: usize) -> String {
        format!("step {} (`{}`)", number + 1, self.names[number])
    }
}
