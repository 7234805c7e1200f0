//! A pass loads a tile, runs steps on it in registers, and stores it.

use std::ops::Range;

use super::cells::BATCH;
use super::frames::Framing;
use super::lattice::LatticeMap;
use super::map::{Bound, Form, Map};
use super::number::Format;
use super::pairs::Pairs;
use super::request::{Custom, Unary, Verb};

/// The most digits that one tile transforms.
pub(crate) const MOST_TILE_DIGITS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pass {
    /// The digits that a work-group holds whole.
    pub(crate) tile: Vec<usize>,
    /// The digits that the groups share out, innermost first. The batch is the last.
    pub(crate) loops: Vec<usize>,
    pub(crate) load: Side,
    pub(crate) steps: Vec<Step>,
    pub(crate) store: Side,
    /// The numbers of the request's operations that its steps belong to, in their order.
    pub(crate) operations: Vec<usize>,
    /// Of a repeated stretch: the iteration in which the pass begins.
    pub(crate) iteration: u64,
}

/// So many values of a digit, `step` apart, along which a kernel numbers its lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loop {
    pub(crate) digit: usize,
    pub(crate) count: usize,
    pub(crate) step: usize,
}

impl Loop {
    /// What each of its steps adds to `form`.
    pub(crate) fn stride(&self, form: &Form) -> i64 {
        form.strides[self.digit] * self.step as i64
    }
}

/// The load or the store of a pass.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Side {
    pub(crate) place: Place,
    pub(crate) bounds: Vec<Bound>,
    /// Of every digit.
    pub(crate) lens: Vec<usize>,
    /// Of one item, without padding.
    pub(crate) elements: usize,
    /// Those of them that the item before has not brought into the cache.
    pub(crate) fetched: usize,
    /// Of a load that sums: the terms, and the stride between them. `place` gives each first term.
    pub(crate) sum: Option<(Terms, i64)>,
}

impl Side {
    /// Of one item.
    pub(crate) fn bytes(&self) -> f64 {
        self.fetched as f64 * self.place.format.size() as f64
    }
}

impl Pass {
    /// The digit along each axis of the tile.
    pub(crate) fn axis_digits(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.lane_digit()).chain(self.tile.iter().copied())
    }

    /// The axis of the tile along which `digit` runs. Axis 0 counts the lanes.
    pub(crate) fn axis_of(&self, digit: usize) -> usize {
        self.tile.iter().position(|&tile_digit| tile_digit == digit).map_or(0, |at| at + 1)
    }

    /// Whether the two differ at most in their iteration.
    pub(crate) fn does_the_same_as(&self, other: &Self) -> bool {
        (&self.tile, &self.load, &self.steps, &self.store)
            == (&other.tile, &other.load, &other.steps, &other.store)
    }

    pub(crate) fn loop_len(&self, digit: usize) -> usize {
        self.store.lens[digit]
    }

    pub(crate) fn lines_per_item(&self) -> usize {
        self.loops.iter().map(|&digit| self.loop_len(digit)).product()
    }

    /// Whether it transforms some digit again, as a convolution does.
    pub(crate) fn transforms_twice(&self) -> bool {
        let is_transform = |step: &&Step| matches!(step, Step::Transform { .. });
        self.steps.iter().filter(is_transform).count() > self.tile.len()
    }

    /// The mean of the bytes loaded and stored for one item.
    pub(crate) fn moved_bytes(&self) -> f64 {
        (self.load.bytes() + self.store.bytes()) / 2.0
    }

    /// The digit along which the lanes of a tile lie.
    pub(crate) fn lane_digit(&self) -> usize {
        self.loops.first().copied().unwrap_or(BATCH)
    }

    /// The most terms that go into one point, in all its sums together.
    pub(crate) fn most_terms(&self) -> usize {
        let of_step = |step: &Step| if let Step::Sum { terms, .. } = step { terms.most } else { 0 };
        let loaded = self.load.sum.as_ref().map_or(0, |(terms, _)| terms.most);
        loaded + self.steps.iter().map(of_step).sum::<usize>()
    }

    /// Every place in memory that the pass touches, with what it does there.
    pub(crate) fn places(&self) -> impl Iterator<Item = (Verb, &Place)> {
        let sums = self.load.sum.iter().flat_map(|(terms, _)| terms.places());
        [(Verb::Load, &self.load.place), (Verb::Store, &self.store.place)]
            .into_iter()
            .chain(sums)
            .chain(self.steps.iter().flat_map(Step::places))
    }
}

/// One element of a buffer for each cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) source: Source,
    pub(crate) format: Format,
    pub(crate) map: Map,
    /// Takes the map's index, which is then one in a batch of boxes, to the element.
    pub(crate) lattice: Option<LatticeMap>,
    /// If the items are frames, the elements are found from these positions along each axis, and
    /// `map` only tells the planner roughly how they lie.
    pub(crate) frame: Option<(Framing, Vec<Map>)>,
}

impl Place {
    pub(crate) fn new(source: Source, format: Format, map: impl Into<Map>) -> Self {
        Self { source, format, map: map.into(), lattice: None, frame: None }
    }

    /// Whether its strides say where each element lies.
    pub(crate) fn is_linear(&self) -> bool {
        self.map.bends.is_empty() && self.lattice.is_none() && self.frame.is_none()
    }

    pub(crate) fn stride_bytes(&self, digit: usize) -> usize {
        self.map.form.strides[digit].unsigned_abs() as usize * self.format.size()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Input,
    Output,
    Scratch,
    Operand(usize),
    Table(Table),
}

/// Constants that the host computes. `w(n)` is `exp(-2 pi i / n)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Table {
    /// For a Stockham stage: `w(span radix)^(j r)` for `r` = 1, 2, 4, ... and each `j` below `span`.
    Stage { span: usize, radix: usize },
    /// `w(2 half)^k` for `k` up to and including `half`.
    HalfTurn { half: usize },
    /// Two tables of about `sqrt(len)` entries, whose products are all the powers of `w(len)`.
    TwoLevel { len: usize },
    /// Bluestein's `w(2 len)^(k k)`.
    Chirp { len: usize },
    /// The spectrum of the conjugate chirp, padded to the product of `digits` and divided by it, in
    /// the order in which a transform by those digits leaves it.
    ChirpSpectrum { len: usize, digits: Vec<usize> },
    /// As the two parts of entry `k`: a generator's power `k` modulo `prime`, and `k`'s logarithm.
    Powers { prime: usize },
    /// The spectrum of `w(prime)` to that generator's inverse powers, divided by their number.
    RootSpectrum { prime: usize },
    /// Short tables one after the other, each with its [`Table::room`].
    Several(Vec<Table>),
    /// The first `len` of these.
    Phases { phases: Phases, len: usize },
    /// For a mirror step: phase `k` times `(1 - i w(2 points)^k) / 2` for each `k` below `points`, and
    /// then the same with a plus.
    Mirror { phases: Phases, points: usize },
}

/// Phase `k` is `w(period)` to the power of `first + step k`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Phases {
    pub(crate) first: usize,
    pub(crate) step: usize,
    pub(crate) period: usize,
}

impl Table {
    /// How many bits of an exponent the fine level of a two-level table covers.
    pub(crate) fn fine_bits(len: usize) -> u32 {
        len.ilog2().div_ceil(2)
    }

    /// Its length among several, so that the next starts a cache line.
    pub(crate) fn room(&self) -> usize {
        self.len().next_multiple_of(16)
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Stage { span, radix } => span * radix.next_power_of_two().ilog2() as usize,
            Self::HalfTurn { half } => half + 1,
            Self::TwoLevel { len } => {
                let fine = 1 << Self::fine_bits(*len);
                fine + len.div_ceil(fine)
            }
            Self::Chirp { len } | Self::Powers { prime: len } | Self::Phases { len, .. } => *len,
            Self::Mirror { points, .. } => 2 * points,
            Self::Several(parts) => parts.iter().map(Self::room).sum(),
            Self::RootSpectrum { prime } => prime - 1,
            Self::ChirpSpectrum { digits, .. } => digits.iter().product(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    /// A forward transform along `digit`, with the digits at these lengths. Missing points are zero.
    Transform { digit: usize, lens: Vec<usize> },
    /// Multiplies by `w(len)` to the power of `done` times `next`: the four-step twiddle.
    JoinDigits { done: Form, next: Form, len: usize },
    /// Up to here each register held two real samples, which are now the parts of one point.
    Pair(Pairs),
    /// From here on it holds two real samples.
    Unpair(Pairs),
    /// Makes each of so many points along `digit` from itself and its mirror image.
    Mirror { digit: usize, mirror: Mirror, points: usize, phases: Phases },
    /// An exchange in which each point along `digit` is made from others. It leaves these lengths.
    Gather { digit: usize, gather: Gather, lens: Vec<usize> },
    /// Rader's product along `digit`, between the two transforms for this prime.
    ConvolveWithRoots { digit: usize, prime: usize },
    /// An exchange that gives each cell within the bounds a sum. It leaves these lengths.
    Sum { terms: Terms, bounds: Vec<Bound>, lens: Vec<usize> },
    /// Acts on each sample within the bounds.
    Sample(Action, Vec<Bound>),
}

impl Step {
    /// Those in memory that it touches, with what it does there.
    pub(crate) fn places(&self) -> Vec<(Verb, &Place)> {
        match self {
            Self::Sample(Action::With(verb, place), _) => vec![(*verb, place)],
            Self::Sample(Action::Custom { elements, .. }, _) => {
                elements.iter().map(|place| (Verb::Load, place)).collect()
            }
            Self::Sum { terms, .. } => terms.places().collect(),
            _ => Vec::new(),
        }
    }
}

/// Those of a weighted sum along a digit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Terms {
    pub(crate) digit: usize,
    pub(crate) positions: Range<usize>,
    /// For each result, the weight of its first term.
    pub(crate) weights: Place,
    pub(crate) weight_stride: usize,
    /// For each result, which of the positions it takes, if not all.
    pub(crate) bands: Option<Box<Place>>,
    /// The most that a result takes.
    pub(crate) most: usize,
    /// Whether those of some result are not neighbours.
    pub(crate) have_gaps: bool,
    pub(crate) are_real: bool,
}

impl Terms {
    /// Whether its results can differ in their terms by more than an exchange costs.
    pub(crate) fn has_long_bands(&self) -> bool {
        self.bands.is_some() && self.most >= 8
    }

    /// How many weights a result fetches together. More would outgrow the registers, and in a band
    /// would often lie beyond its end.
    pub(crate) fn at_once(&self) -> usize {
        let for_registers = 64 / self.weights.format.size().max(8);
        self.most.clamp(1, if self.bands.is_some() { 6 } else { for_registers })
    }

    /// A guess at how many a result takes on average.
    pub(crate) fn usual(&self) -> usize {
        if self.has_long_bands() { self.most / 2 } else { self.most }
    }

    fn places(&self) -> impl Iterator<Item = (Verb, &Place)> {
        let bands = self.bands.iter().map(|bands| (Verb::Load, &**bands));
        std::iter::once((Verb::Multiply, &self.weights)).chain(bands)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gather {
    /// From the spectrum of so many pairs to their half spectrum.
    Untangle(usize),
    /// From a half spectrum to so many points, whose transform gives its pairs.
    Tangle(usize),
    /// Sets point 0 aside, and puts the others in the order of a generator's powers modulo this prime.
    ToPowers(usize),
    FromPowers(usize),
    /// Stands for the pass's [`Step::Sum`] with this number, which has `len` results.
    Sum {
        step: usize,
        len: usize,
    },
}

/// What a cosine transform does between the spectrum of m pairs and its real numbers. With V for
/// the spectrum of the pairs' 2 m samples, result `k` is the real part of phase `k` times `V[k]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mirror {
    /// Point `k` gives results `k` and `m - k`.
    ToBothEnds,
    /// Point `k` gives results `k` and `m + k`.
    ToHalves,
    /// The transpose of that, but conjugated and with half the weight on number 0.
    FromHalves,
}

impl Gather {
    /// The points that it leaves.
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Untangle(half) => half + 1,
            Self::ToPowers(prime) => prime - 1,
            Self::Tangle(len) | Self::FromPowers(len) | Self::Sum { len, .. } => len,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Unary(Unary),
    With(Verb, Place),
    /// Zeroes the samples that are outside the bounds.
    ClearOutside,
    /// Drops the imaginary parts at frequencies 0 and `len / 2`, and multiplies the others by `weight`.
    RealEnds {
        frequency: Form,
        len: usize,
        weight: u8,
    },
    /// Conjugates past frequency `len / 2`.
    Reflect {
        frequency: Form,
        len: usize,
    },
    /// Multiplies by `weight` where the index is `at`.
    Weigh {
        index: Map,
        at: usize,
        weight: f64,
    },
    /// Negates where the index is odd.
    Alternate {
        index: Map,
    },
    /// `indices` are the item's and then each axis's. `iteration` counts from the pass's own.
    Custom {
        custom: Custom,
        indices: Vec<Map>,
        elements: Vec<Place>,
        iteration: u64,
    },
}
