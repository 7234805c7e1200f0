//! Walks through a request's operations and writes out their steps, in bundles that each transform
//! at most one digit. Passes are then cut between bundles.

use crate::plan::budget::Budget;
use crate::plan::ir::cells::{BATCH, Cells};
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Action, Place, Source, Step};
use crate::plan::ir::request::{Access, Along, Fusion, Operation, Pointwise, Request, Unary, Verb};

/// Steps that must share a pass.
#[derive(Clone, Debug)]
pub(crate) struct Bundle {
    pub(crate) before: Cells,
    pub(crate) steps: Vec<Step>,
    pub(crate) digit: Option<usize>,
    /// The most points along that digit that a tile has to hold.
    pub(crate) held: usize,
    pub(crate) operation: usize,
    pub(crate) iteration: u64,
    pub(crate) starts_pass: bool,
}

impl Bundle {
    /// Whether, in one pass after `earlier`, it would race with them for an operand's elements. A
    /// transform deals those to other work-items, and perhaps to other groups.
    pub(crate) fn races_with(&self, earlier: &[Self]) -> bool {
        let before_transform =
            earlier.iter().rposition(|bundle| bundle.digit.is_some()).unwrap_or(0);
        let others = || earlier[..before_transform].iter().flat_map(Self::operands);
        self.operands().any(|(operand, writes)| {
            others().any(|(other, other_writes)| operand == other && (writes || other_writes))
        })
    }

    /// How it wants its real samples paired, if it does.
    pub(crate) fn takes_pairs(&self) -> Option<Pairs> {
        self.steps.iter().find_map(|step| if let Step::Pair(it) = step { Some(*it) } else { None })
    }

    pub(crate) fn leaves_pairs(&self) -> Option<Pairs> {
        self.steps
            .iter()
            .find_map(|step| if let Step::Unpair(it) = step { Some(*it) } else { None })
    }

    /// The operands that it uses, each with whether it writes.
    fn operands(&self) -> impl Iterator<Item = (usize, bool)> {
        self.steps.iter().flat_map(Step::places).filter_map(|(verb, place)| match place.source {
            Source::Operand(number) => Some((number, verb.writes())),
            _ => None,
        })
    }
}

pub(crate) struct Walk<'a> {
    pub(crate) request: &'a Request,
    pub(crate) budget: &'a Budget,
    pub(crate) cells: Cells,
    done: Vec<Bundle>,
    pub(crate) bundle: Bundle,
    /// Axes, the last one transformed first.
    recent: Vec<usize>,
}

/// A request's bundles, and the cells that they leave.
pub(crate) struct Walked {
    pub(crate) bundles: Vec<Bundle>,
    pub(crate) end: Cells,
    /// Whether the loop had no steps, as with transforms of one point. All its iterations are then done.
    pub(crate) has_idle_loop: bool,
}

impl Walked {
    pub(crate) fn cells_before(&self, bundle: usize) -> &Cells {
        self.bundles.get(bundle).map_or(&self.end, |bundle| &bundle.before)
    }
}

/// Writes `request` out, with its repeated stretch `iterations` times.
pub(crate) fn walk(
    request: &Request,
    splits: &[Vec<usize>],
    budget: &Budget,
    iterations: u64,
) -> Walked {
    let mut walk = Walk::new(request, splits, budget);
    let all = request.operations.len();
    let body = request.repeat.as_ref().map_or(0..all, |repeat| repeat.operations.clone());
    (0..body.start).for_each(|number| walk.operation(number, 0));
    let mut has_idle_loop = false;
    for iteration in 0..iterations {
        if request.fusion != Fusion::Full && iteration > 0 {
            walk.recent = innermost_first(request);
            walk.end_pass();
        }
        walk.next_bundle();
        let before = walk.done.len();
        body.clone().for_each(|number| walk.operation(number, iteration));
        has_idle_loop = walk.done.len() == before && walk.bundle.steps.is_empty();
    }
    let idle = request.repeat.as_ref().filter(|_| has_idle_loop);
    let last_iteration = idle.map_or(iterations, |repeat| repeat.count) - 1;
    (body.end..all).for_each(|number| walk.operation(number, last_iteration));
    if !walk.bundle.steps.is_empty() || walk.done.is_empty() {
        walk.done.push(walk.bundle);
    }
    Walked { bundles: walk.done, end: walk.cells, has_idle_loop }
}

fn innermost_first(request: &Request) -> Vec<usize> {
    let mut axes: Vec<usize> = (0..request.shape.len()).rev().collect();
    axes.sort_by_key(|&axis| request.input.strides[axis]);
    axes
}

impl<'a> Walk<'a> {
    fn new(request: &'a Request, splits: &[Vec<usize>], budget: &'a Budget) -> Self {
        let mut cells = Cells::new(&request.shape, splits, !request.input.format.is_complex);
        for (number, operation) in request.operations.iter().enumerate() {
            let Operation::FromHalfSpectrum(along) = operation else { continue };
            let halves = |earlier: &Operation| matches!(earlier, Operation::ToHalfSpectrum(_));
            if !request.operations[..number].iter().any(halves) {
                cells.start_as_half_spectrum(along);
            }
        }
        cells.start_for_cosines(request);
        let bundle = Bundle {
            before: cells.clone(),
            steps: Vec::new(),
            digit: None,
            held: 1,
            operation: 0,
            iteration: 0,
            starts_pass: false,
        };
        let mut recent = innermost_first(request);
        // A lattice's rows start anywhere in a sector, so the last pass should write long runs of
        // them. But the digits of a split row change places in the first pass, which must hold one.
        if request.output.lattice.is_some() && splits[recent[0]].len() == 1 {
            recent.rotate_left(1);
        }
        Self { request, budget, cells, done: Vec::new(), bundle, recent }
    }

    fn operation(&mut self, number: usize, iteration: u64) {
        self.next_bundle();
        (self.bundle.operation, self.bundle.iteration) = (number, iteration);
        match &self.request.operations[number] {
            Operation::Forward(axes) => self.each_axis(axes, Self::complex),
            Operation::Inverse(axes) => self.each_axis(axes, |walk, along| {
                walk.unary(Unary::Conjugate);
                walk.complex(along);
                walk.unary(Unary::Conjugate);
            }),
            Operation::ToHalfSpectrum(along) => {
                self.each_axis(std::slice::from_ref(along), Self::real_forward);
            }
            Operation::FromHalfSpectrum(along) => {
                self.each_axis(std::slice::from_ref(along), Self::real_inverse);
            }
            Operation::Cosine(axes, cosine) => {
                self.each_axis(axes, |walk, along| walk.cosine(along, *cosine));
            }
            Operation::SumAlong(sum) => {
                let Access { lattice, framing, .. } = &self.request.input;
                // A load can sum only what its strides reach, so this input may need a pass of its own.
                if self.done.is_empty() && (lattice.is_some() || framing.is_some()) {
                    self.done.push(self.bundle.clone());
                }
                self.sum_along(sum);
            }
            Operation::Pointwise(pointwise) => self.pointwise(pointwise),
        }
    }

    /// Starts with the axis that the last transform ended on, so that the two can share a pass.
    fn each_axis(&mut self, axes: &[Along], transform: impl Fn(&mut Self, &Along)) {
        for axis in self.recent.clone() {
            let Some(along) = axes.iter().find(|along| along.axis == axis) else { continue };
            self.next_bundle();
            transform(self, along);
            if let Some(keep) = &along.keep {
                self.cells.set_live(axis, keep.clone());
            }
            self.recent.retain(|&other| other != axis);
            self.recent.insert(0, axis);
        }
    }

    fn pointwise(&mut self, pointwise: &Pointwise) {
        match pointwise {
            Pointwise::Unary(unary) => self.unary(*unary),
            Pointwise::With(verb, operand) => self.with_operand(*verb, *operand),
            Pointwise::Complex => self.cells.is_real = false,
            Pointwise::Custom(custom) => {
                let axes = (0..self.cells.axes.len()).map(|axis| self.cells.index(axis));
                let indices = std::iter::once(self.cells.digit(BATCH).into()).chain(axes).collect();
                let elements = custom.elements.iter().map(|&(_, it)| self.operand(it)).collect();
                let (custom, iteration) = (custom.clone(), self.bundle.iteration);
                self.push(Step::Sample(
                    Action::Custom { custom, indices, elements, iteration },
                    self.cells.bounds(),
                ));
                if self.cells.is_real {
                    self.unary(Unary::RealPart);
                }
            }
        }
    }

    fn with_operand(&mut self, verb: Verb, operand: usize) {
        // Two cells of a fold can stand for one element, and only one of them writes it.
        let stands_alone = verb.writes() && self.cells.folds().next().is_some();
        self.bundle.starts_pass |= stands_alone;
        let (place, bounds) = (self.operand(operand), self.cells.bounds_in(verb.writes()));
        self.cells.is_real = verb.leaves_real(self.cells.is_real, place.format);
        self.push(Step::Sample(Action::With(verb, place), bounds));
        if stands_alone {
            self.end_pass();
        }
    }

    /// Where each cell's element of the operand with this number lies.
    pub(super) fn operand(&self, number: usize) -> Place {
        let access = &self.request.operands[number];
        Place::new(Source::Operand(number), access.format, self.cells.address(access))
    }

    pub(crate) fn unary(&mut self, unary: Unary) {
        self.everywhere(Action::Unary(unary));
        self.cells.is_real |= unary.gives_real();
    }

    /// An action that is harmless on cells that hold no element.
    pub(crate) fn everywhere(&mut self, action: Action) {
        self.push(Step::Sample(action, Vec::new()));
    }

    pub(crate) fn push(&mut self, step: Step) {
        self.bundle.steps.push(step);
    }

    /// Makes sure that the current bundle is free to transform `digit`.
    pub(crate) fn enter_digit(&mut self, digit: usize) {
        if self.bundle.digit.is_some() {
            self.next_bundle();
        }
        self.bundle.digit = Some(digit);
    }

    fn next_bundle(&mut self) {
        if self.bundle.steps.is_empty() {
            return;
        }
        let (before, steps) = (self.cells.clone(), Vec::new());
        let starts_pass = self.request.fusion == Fusion::None;
        let next = Bundle { before, steps, digit: None, held: 1, starts_pass, ..self.bundle };
        self.done.push(std::mem::replace(&mut self.bundle, next));
    }

    fn end_pass(&mut self) {
        self.next_bundle();
        self.bundle.starts_pass = true;
    }
}
