//! What a caller wants computed, as plain data. `program::Builder` writes and checks it.

use std::ops::Range;
use std::sync::Arc;

use super::callback::Callback;
use super::cosine::Cosine;
use super::frames::Framing;
use super::lattice::LatticeMap;
use super::number::{Format, Number};

/// The precision of the arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Precision {
    Single,
    Double,
}

impl Precision {
    pub(crate) fn number(self) -> Number {
        match self {
            Self::Single => Number::F32,
            Self::Double => Number::F64,
        }
    }

    /// The format of the points in registers, tables and scratch.
    pub(crate) fn complex(self) -> Format {
        Format { number: self.number(), is_complex: true }
    }

    pub(crate) fn real(self) -> Format {
        Format { number: self.number(), is_complex: false }
    }

    pub(crate) fn point_bytes(self) -> usize {
        self.complex().size()
    }
}

/// Operations on every item of a batch, whose size is known only at the call.
///
/// The planner trusts its author: axes exist, no size is zero, no index overflows, the output does
/// not overlap itself, and all transforms along one axis have the same length. If one of those is a
/// cosine transform then all are, with the same period, and they meet real data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub(crate) precision: Precision,
    /// One item of the input.
    pub(crate) shape: Vec<usize>,
    pub(crate) input: Access,
    /// Its axes are the input's, with the lengths that the operations leave.
    pub(crate) output: Access,
    /// Further buffers, each indexed like the data at the point where it is used.
    pub(crate) operands: Vec<Access>,
    pub(crate) operations: Vec<Operation>,
    pub(crate) repeat: Option<Repeat>,
    /// The input and the output start at the same address. Their strides then agree in bytes,
    /// except that a half spectrum and its samples both have stride 1 on the halved axis.
    pub(crate) in_place: bool,
    pub(crate) fusion: Fusion,
    /// Whether a call has too few items to fill the device, so that each should be spread over it.
    pub(crate) has_few_items: bool,
    /// The bytes of scratch that one item's plan should keep within, if the caller has set a limit.
    pub(crate) scratch_limit: Option<usize>,
    /// Whether each prime takes the algorithm that version 0.1 gave it, which its records rest on.
    pub(crate) is_as_in_first_release: bool,
}

impl Request {
    /// A request to be run once, out of place, without operands.
    pub(crate) fn new(
        precision: Precision,
        shape: Vec<usize>,
        input: Access,
        operations: Vec<Operation>,
        output: Access,
    ) -> Self {
        Self {
            precision,
            shape,
            input,
            output,
            operands: Vec::new(),
            operations,
            repeat: None,
            in_place: false,
            fusion: Fusion::Full,
            has_few_items: false,
            scratch_limit: None,
            is_as_in_first_release: false,
        }
    }

    /// The elements from one item of the input to the next, if those overlap and have no gaps.
    pub(crate) fn hop(&self) -> Option<usize> {
        let reaches =
            self.shape.iter().zip(&self.input.strides).map(|(len, stride)| (len - 1) * stride);
        let (span, len) = (1 + reaches.sum::<usize>(), self.shape.iter().product());
        Some(self.input.distance).filter(|hop| span == len && (1..len).contains(hop))
    }

    pub(crate) fn allows_scratch(&self, points: usize) -> bool {
        self.scratch_limit.is_none_or(|bytes| points <= bytes / self.precision.point_bytes())
    }

    /// The transforms that touch `axis`, each with its operation.
    pub(crate) fn transforms_along(
        &self,
        axis: usize,
    ) -> impl Iterator<Item = (&Along, &Operation)> {
        let transforms = self
            .operations
            .iter()
            .flat_map(|operation| operation.axes().iter().map(move |along| (along, operation)));
        transforms.filter(move |(along, _)| along.axis == axis)
    }

    pub(crate) fn sums_along(&self, axis: usize) -> bool {
        self.operations.iter().any(|it| matches!(it, Operation::SumAlong(sum) if sum.axis == axis))
    }
}

/// A stretch of the operations that runs `count` times, at least once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Repeat {
    pub(crate) operations: Range<usize>,
    pub(crate) count: u64,
}

/// How far operations may share a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fusion {
    Full,
    WithinIterations,
    /// A pass for each step: the reference that fusion is tested against.
    #[cfg_attr(not(test), allow(dead_code))]
    None,
}

/// Where the elements of an array lie in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) format: Format,
    pub(crate) offset: i64,
    /// From one item to the next. Zero shares one item among the batch.
    pub(crate) distance: usize,
    pub(crate) strides: Vec<usize>,
    /// Axes stored with index 0 in the middle, as `fftshift` leaves them.
    pub(crate) shifted: Vec<usize>,
    /// Axes stored from their last element to their first. None is also shifted.
    pub(crate) reversed: Vec<usize>,
    /// Of a dense input or output in the precision of the arithmetic: each item is a lattice, and
    /// the strides are those of its box.
    pub(crate) lattice: Option<LatticeMap>,
    /// Of an input or output: each item is a frame, and the strides are those of dense frames.
    pub(crate) framing: Option<Framing>,
    /// Of a plain transform's input or output. The strides then give the offsets that it is called with.
    pub(crate) callback: Option<Arc<Callback>>,
}

impl Access {
    pub(crate) fn strided(format: Format, strides: Vec<usize>, distance: usize) -> Self {
        let (shifted, reversed, lattice, framing, callback) = Default::default();
        Self { format, offset: 0, distance, strides, shifted, reversed, lattice, framing, callback }
    }

    /// Row-major items, one straight after another.
    pub(crate) fn dense(format: Format, shape: &[usize]) -> Self {
        let strides = (1..=shape.len()).map(|inner| shape[inner..].iter().product()).collect();
        Self::strided(format, strides, shape.iter().product())
    }
}

/// Transforms are unscaled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// Along each of these axes, in the order that the planner finds best.
    Forward(Vec<Along>),
    Inverse(Vec<Along>),
    /// From real samples to the first `len / 2 + 1` frequencies.
    ToHalfSpectrum(Along),
    FromHalfSpectrum(Along),
    /// From real data to real data.
    Cosine(Vec<Along>, Cosine),
    SumAlong(SumAlong),
    Pointwise(Pointwise),
}

impl Operation {
    /// Those that it transforms.
    pub(crate) fn axes(&self) -> &[Along] {
        match self {
            Self::Forward(axes) | Self::Inverse(axes) | Self::Cosine(axes, _) => axes,
            Self::ToHalfSpectrum(along) | Self::FromHalfSpectrum(along) => {
                std::slice::from_ref(along)
            }
            Self::SumAlong(_) | Self::Pointwise(_) => &[],
        }
    }

    /// The operands that it uses if it is pointwise, each with whether it writes.
    pub(crate) fn pointwise_operands(&self) -> Vec<(usize, bool)> {
        match self {
            Self::Pointwise(Pointwise::With(verb, operand)) => vec![(*operand, verb.writes())],
            Self::Pointwise(Pointwise::Custom(Custom { buffers, elements, .. })) => {
                buffers.iter().chain(elements).map(|&(_, operand)| (operand, false)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The pipeline's step that does the same. The names of tuning records hold these too.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Forward(_) => "forward",
            Self::Inverse(_) => "inverse",
            Self::ToHalfSpectrum(_) => "forward_real",
            Self::FromHalfSpectrum(_) => "inverse_real",
            Self::Cosine(_, cosine) => cosine.name(),
            Self::SumAlong(_) => "sum_along",
            Self::Pointwise(Pointwise::Unary(unary)) => match unary {
                Unary::Conjugate => "conjugate",
                Unary::RealPart => "real_part",
                Unary::Magnitude => "magnitude",
                Unary::Power => "power",
                Unary::Phase => "phase",
                Unary::Gain(_) => "scale",
                Unary::Offset(_) => "offset",
                Unary::Decibels(_) => "decibels",
                Unary::Clamp(_) => "clamp",
                Unary::Threshold(_) => "threshold",
                Unary::UnitPhase => "unit_phase",
            },
            Self::Pointwise(Pointwise::With(verb, _)) => match verb {
                Verb::Load => "load",
                Verb::Store => "save",
                Verb::Multiply => "multiply",
                Verb::Divide => "divide",
                Verb::Add(_) => "add",
                Verb::LookUp(_) => "look_up",
                Verb::LoadImaginary => "split_input",
                Verb::StoreImaginary => "split_output",
            },
            Self::Pointwise(Pointwise::Custom(_)) => "custom",
            Self::Pointwise(Pointwise::Complex) => "complex",
        }
    }
}

/// A transform of length `len`. A shorter axis is padded with zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Along {
    pub(crate) axis: usize,
    pub(crate) len: usize,
    /// The results to keep, if not all. Only an axis's last transform may crop it, and not to a
    /// part of a half spectrum.
    pub(crate) keep: Option<Range<usize>>,
}

impl Along {
    pub(crate) fn new(axis: usize, len: usize) -> Self {
        Self { axis, len, keep: None }
    }
}

/// Replaces the elements along `axis` with `len` weighted sums of them. That axis is never split.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SumAlong {
    pub(crate) axis: usize,
    pub(crate) len: usize,
    /// The operand that holds the weights, in the precision of the arithmetic. It is indexed like
    /// the results, and gives each the weight of its first term.
    pub(crate) matrix: usize,
    /// From the weight of one term to that of the next.
    pub(crate) term_stride: usize,
    /// Without them each sum has all elements of the axis for its terms.
    pub(crate) bands: Option<Bands>,
}

/// Says which evenly spaced elements each sum along an axis takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bands {
    /// It is indexed like the results, and gives each three `u32` in a row: the position of its
    /// first term, the number of terms, and the step from one to the next.
    pub(crate) operand: usize,
    pub(crate) most_terms: usize,
    /// Whether any has a step above 1.
    pub(crate) have_gaps: bool,
}

/// An operation on each sample alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pointwise {
    Unary(Unary),
    /// With the matching element of the operand that has this number.
    With(Verb, usize),
    Custom(Custom),
    /// From here on the data counts as complex.
    Complex,
}

/// A function of one sample. The numbers say where its parameters start among the run's scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Conjugate,
    RealPart,
    Magnitude,
    Power,
    Phase,
    /// Multiplies the real part by one scalar and the imaginary part by the next.
    Gain(usize),
    /// Adds one scalar to the real part and the next to the imaginary part.
    Offset(usize),
    /// 20 log10 of the magnitude, and no less than the scalar.
    Decibels(usize),
    /// The real part, but no less than one scalar and no more than the next.
    Clamp(usize),
    /// Zero where the magnitude is less than the scalar.
    Threshold(usize),
    /// Divided by its magnitude, unless that is zero.
    UnitPhase,
}

impl Unary {
    pub(crate) fn gives_real(self) -> bool {
        self.mixes_parts() && !matches!(self, Self::Threshold(_) | Self::UnitPhase)
    }

    /// Whether one part of the result can depend on the other part of the sample.
    pub(crate) fn mixes_parts(self) -> bool {
        !matches!(self, Self::Conjugate | Self::Gain(_) | Self::Offset(_))
    }
}

/// What a sample does with an element of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verb {
    Load,
    Store,
    Multiply,
    Divide,
    /// Adds it, times the scalar with this number.
    Add(usize),
    /// Takes its real part for a position among so many elements from that one on, and interpolates.
    LookUp(usize),
    LoadImaginary,
    StoreImaginary,
}

impl Verb {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Store | Self::StoreImaginary)
    }

    /// Whether the sample is real afterwards.
    pub(crate) fn leaves_real(self, was_real: bool, operand: Format) -> bool {
        match self {
            Self::Load | Self::LookUp(_) => !operand.is_complex,
            Self::Multiply | Self::Divide | Self::Add(_) => was_real && !operand.is_complex,
            Self::LoadImaginary => false,
            Self::Store | Self::StoreImaginary => was_real,
        }
    }
}

/// The caller's OpenCL C: statements that change `cx x`, and may read `item`, `index[axis]`,
/// `iteration`, `scalars[n]` and the named operands. Real data stays real.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Custom {
    pub(crate) code: String,
    /// Definitions that the code can use.
    pub(crate) functions: String,
    /// Names for operands, which the code indexes as it likes within the item's own array.
    pub(crate) buffers: Vec<(String, usize)>,
    /// Names for the matching elements of operands.
    pub(crate) elements: Vec<(String, usize)>,
    /// Those of the run's scalars that the code may read.
    pub(crate) scalars: Range<usize>,
}
