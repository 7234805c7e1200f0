//! Runs a plan's passes on the host, one cell at a time, by evaluating their maps.

use std::collections::HashMap;
use std::f64::consts::TAU;

use rustfft::FftPlannerScalar;

use super::lines;
use crate::Complex64;
use crate::engine::table_values;
use crate::plan::ir::map::{Bound, Form, Map};
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Action, Gather, Mirror, Pass, Place, Source, Step, Table, Terms};
use crate::plan::ir::request::{Request, Unary, Verb};
use crate::plan::schedule::Schedule;

pub const ITEMS: usize = 2;

/// A row-major array, whose first axis counts the items.
#[derive(Clone)]
pub struct Grid {
    pub lens: Vec<usize>,
    values: Vec<Complex64>,
}

impl Grid {
    pub fn zeros(item: &[usize]) -> Self {
        let lens = [&[ITEMS], item].concat();
        Self { values: vec![Complex64::ZERO; lens.iter().product()], lens }
    }

    pub fn each(&mut self, mut visit: impl FnMut(&[usize], &mut Complex64)) {
        let mut index = vec![0; self.lens.len()];
        for value in &mut self.values {
            visit(&index, value);
            for (at, len) in index.iter_mut().zip(&self.lens).rev() {
                *at = (*at + 1) % len;
                if *at > 0 {
                    break;
                }
            }
        }
    }

    pub fn each_line(&mut self, axis: usize, change: impl FnMut(&mut Vec<Complex64>)) {
        lines::change_each(&mut self.lens, &mut self.values, axis, change);
    }

    /// Cuts the axis, or pads it with zeros.
    pub fn resize(&mut self, axis: usize, len: usize) {
        if len != self.lens[axis] {
            self.each_line(axis, |line| line.resize(len, Complex64::ZERO));
        }
    }

    /// With `len` copies of one position along the axis.
    pub fn spread(&self, axis: usize, position: usize, len: usize) -> Self {
        let mut copies = self.clone();
        copies.each_line(axis, |line| *line = vec![line[position]; len]);
        copies
    }

    /// Each cell's term number `n`, from a grid for each position and the three numbers of its band.
    pub fn of_band(terms: &[Self], bands: &[Self; 3], n: usize) -> Self {
        let pick = |cell: usize| {
            let [first, count, step] = bands.each_ref().map(|it| it.values[cell].re as usize);
            if n < count { terms[first + n * step].values[cell] } else { Complex64::ZERO }
        };
        Self { lens: terms[0].lens.clone(), values: (0..terms[0].values.len()).map(pick).collect() }
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.values.iter_mut().zip(other.values).for_each(|(sum, term)| *sum += term);
        self
    }

    /// With no scaling.
    pub fn transform(&mut self, axis: usize, len: usize, is_inverse: bool) {
        let mut planner = FftPlannerScalar::new();
        let fft =
            if is_inverse { planner.plan_fft_inverse(len) } else { planner.plan_fft_forward(len) };
        self.resize(axis, len);
        self.each_line(axis, |line| fft.process(line));
    }

    /// Completes a half spectrum to that of `len` real samples.
    pub fn mirror(&mut self, axis: usize, len: usize) {
        self.each_line(axis, |line| {
            *line = (0..len)
                .map(|k| if 2 * k <= len { line[k] } else { line[len - k].conj() })
                .collect();
        });
    }

    /// Parts without a sample hold whatever their registers held, and samples without a part are lost.
    fn pair(&mut self, pairs: Pairs) {
        self.resize(pairs.digit, pairs.samples);
        self.each_line(pairs.digit, |line| {
            let part = |j, part| pairs.position(j, part).map_or(f64::NAN, |at| line[at].re);
            let points = 0..pairs.order_or_neighbours().points;
            *line = points.map(|j| Complex64::new(part(j, 0), part(j, 1))).collect();
        });
    }

    fn unpair(&mut self, pairs: Pairs) {
        self.each_line(pairs.digit, |line| {
            let mut samples = vec![Complex64::from(f64::NAN); pairs.samples];
            for (j, z) in line.iter().enumerate() {
                for (part, value) in [z.re, z.im].into_iter().enumerate() {
                    pairs.position(j, part).into_iter().for_each(|at| samples[at] = value.into());
                }
            }
            *line = samples;
        });
    }

    /// The arithmetic of `cl/common/cosine.cl`.
    fn join_mirrors(&mut self, axis: usize, mirror: Mirror, table: &[Complex64]) {
        let (m, eighth) = (table.len() / 2, Complex64::cis(-TAU / 8.0));
        self.each_line(axis, |line| {
            let join = |k: usize| {
                let (x, y, a, b) = (line[k], line[(m - k) % m], table[k], table[m + k]);
                let [lower, upper] = [a * x + b * y.conj(), b * x + a * y.conj()];
                let y = if k == 0 { x.im.into() } else { y };
                match mirror {
                    Mirror::ToBothEnds => Complex64::new(lower.re, upper.re),
                    Mirror::ToHalves => Complex64::new(lower.re, (eighth * upper).re),
                    Mirror::FromHalves => {
                        a * Complex64::new(x.re, y.im) + b * (eighth * x.im + eighth.conj() * y.re)
                    }
                }
            };
            *line = (0..m).map(join).collect();
        });
    }

    fn undo_transform(&mut self, axis: usize, len: usize) {
        self.transform(axis, len, true);
        self.each(|_, x| *x /= len as f64);
    }
}

/// The buffers of a run, as real numbers. Reading what nothing has put there is a failure.
#[derive(Clone, Default)]
pub struct Memory {
    pub in_place: bool,
    pub numbers: HashMap<(Buffer, i64), f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    Input,
    Output,
    Scratch,
    Operand(usize),
}

impl Memory {
    /// Where the parts of an element lie.
    pub fn parts(&self, buffer: Buffer, is_complex: bool, element: i64) -> Vec<(Buffer, i64)> {
        let buffer = if self.in_place && buffer == Buffer::Input { Buffer::Output } else { buffer };
        let width = 1 + i64::from(is_complex);
        (0..width).map(|part| (buffer, width * element + part)).collect()
    }

    pub fn apply(&mut self, verb: Verb, parts: &[(Buffer, i64)], x: &mut Complex64) {
        let read = |part: usize| {
            let number = |at| *self.numbers.get(at).unwrap_or_else(|| panic!("{at:?} is not set"));
            parts.get(part).map_or(0.0, number)
        };
        match verb {
            Verb::Load => *x = Complex64::new(read(0), read(1)),
            Verb::LoadImaginary => x.im = read(0),
            Verb::Multiply => *x *= Complex64::new(read(0), read(1)),
            Verb::Divide => *x /= Complex64::new(read(0), read(1)),
            Verb::Add(factor) => *x += Complex64::new(read(0), read(1)) * scalar(factor),
            Verb::LookUp(_) => *x = Complex64::new(read(0), read(1)) * x.re,
            Verb::Store => self.numbers.extend(parts.iter().copied().zip([x.re, x.im])),
            Verb::StoreImaginary => self.numbers.extend([(parts[0], x.im)]),
        }
    }
}

fn scalar(number: usize) -> f64 {
    1.0 + 1.0 / (2 + number) as f64
}

/// Any function of one sample will do that tells the operations, and their scalars, apart.
pub fn unary(unary: Unary, x: Complex64) -> Complex64 {
    match unary {
        Unary::Conjugate => x.conj(),
        Unary::RealPart => x.re.into(),
        Unary::Magnitude => x.norm().into(),
        Unary::Power => x.norm_sqr().into(),
        Unary::Phase => (x.im - x.re).into(),
        Unary::Gain(first) => x * scalar(first),
        Unary::Offset(first) => x + scalar(first),
        Unary::Decibels(first) => (x.norm() + scalar(first)).ln().into(),
        Unary::Clamp(first) => (x.re - scalar(first)).into(),
        Unary::Threshold(first) => x / scalar(first),
        Unary::UnitPhase => x / (1.0 + x.norm()),
    }
}

pub fn run(request: &Request, schedule: &Schedule, memory: &mut Memory) {
    let (cycle, turns) = schedule.cycle.as_ref().map_or((0..0, 0), |c| (c.passes.clone(), c.turns));
    let order = (0..cycle.start).chain((0..turns).flat_map(|_| cycle.clone()));
    for number in order.chain(cycle.end..schedule.passes.len()) {
        let pass = &schedule.passes[number];
        let mut run = PassRun { pass, memory, users: HashMap::new() };
        run.all_steps();
        let scratch = 0..(2 * ITEMS * schedule.scratch_points) as i64;
        for &(buffer, at) in run.users.keys() {
            assert!(buffer != Buffer::Scratch || scratch.contains(&at), "{at} in {request:?}");
        }
    }
}

/// The digits that a pass's groups share out.
type Line = Vec<usize>;

struct PassRun<'a> {
    pass: &'a Pass,
    memory: &'a mut Memory,
    /// For each number in memory, the lines that have used it, each with whether it wrote.
    users: HashMap<(Buffer, i64), Vec<(Line, bool)>>,
}

impl PassRun<'_> {
    fn all_steps(&mut self) {
        let Pass { load, steps, store, .. } = self.pass;
        let mut grid = Grid::zeros(&load.lens[1..]);
        let resize = |grid: &mut Grid, lens: &[usize]| {
            (1..lens.len()).for_each(|digit| grid.resize(digit, lens[digit]));
        };
        if let Some((terms, stride)) = &load.sum {
            grid = self.sum(terms, &load.bounds, |run, term| {
                let (mut loaded, place) = (grid.clone(), moved(&load.place, term as i64 * stride));
                run.access(&mut loaded, Verb::Load, &place, &load.bounds);
                loaded
            });
        } else {
            self.access(&mut grid, Verb::Load, &load.place, &load.bounds);
        }
        let mut steps = steps.iter();
        while let Some(step) = steps.next() {
            match *step {
                Step::Transform { digit, ref lens } => {
                    assert!(self.pass.tile.contains(&digit));
                    resize(&mut grid, lens);
                    grid.transform(digit, lens[digit], false);
                }
                Step::JoinDigits { ref done, ref next, len } => grid.each(|cell, x| {
                    *x *=
                        Complex64::cis(-TAU * (done.at(cell) * next.at(cell)) as f64 / len as f64);
                }),
                Step::Pair(pairs) => grid.pair(pairs),
                Step::Unpair(pairs) => grid.unpair(pairs),
                Step::Mirror { digit, mirror, points, phases } => {
                    let table = table_values(&Table::Mirror { phases, points }).unwrap();
                    grid.join_mirrors(digit, mirror, &table);
                }
                Step::Gather { digit, gather: Gather::Untangle(half), .. } => {
                    grid.undo_transform(digit, half);
                    grid.unpair(Pairs::of_neighbours(digit, 2 * half));
                    grid.transform(digit, 2 * half, false);
                    grid.resize(digit, half + 1);
                }
                Step::Gather { digit, gather: Gather::Tangle(half), .. } => {
                    grid.mirror(digit, 2 * half);
                    grid.transform(digit, 2 * half, false);
                    grid.pair(Pairs::of_neighbours(digit, 2 * half));
                    grid.undo_transform(digit, half);
                }
                // Rader's five steps use no map, and together make one transform.
                Step::Gather { digit, gather: Gather::ToPowers(prime), .. } => {
                    let last = steps.nth(3);
                    assert!(matches!(
                        last,
                        Some(Step::Gather { gather: Gather::FromPowers(_), .. })
                    ));
                    grid.transform(digit, prime, false);
                }
                Step::Sum { ref terms, ref bounds, ref lens } => {
                    let (digit, first) = (terms.digit, terms.positions.start);
                    assert!(self.pass.tile.contains(&digit));
                    grid =
                        self.sum(terms, bounds, |_, k| grid.spread(digit, first + k, lens[digit]));
                }
                Step::Sample(ref action, ref bounds) => self.act(&mut grid, action, bounds),
                _ => panic!("{step:?} stands outside Rader's algorithm"),
            }
        }
        resize(&mut grid, &store.lens);
        self.access(&mut grid, Verb::Store, &store.place, &store.bounds);
    }

    fn sum(
        &mut self,
        terms: &Terms,
        bounds: &[Bound],
        term: impl Fn(&mut Self, usize) -> Grid,
    ) -> Grid {
        let all = Vec::from_iter((0..terms.positions.len()).map(|k| term(self, k)));
        let is_real =
            |grid: &Grid| grid.values.iter().all(|value| value.im == 0.0 || value.is_nan());
        assert!(!terms.are_real || all.iter().all(is_real));
        let bands = terms.bands.as_ref().map(|bands| {
            [0, 1, 2].map(|field| {
                let mut grid = Grid::zeros(&all[0].lens[1..]);
                self.access(&mut grid, Verb::Load, &moved(bands, field), bounds);
                grid
            })
        });
        let weighed = (0..terms.most).map(|n| {
            let mut grid =
                bands.as_ref().map_or_else(|| all[n].clone(), |it| Grid::of_band(&all, it, n));
            let weights = moved(&terms.weights, (n * terms.weight_stride) as i64);
            self.access(&mut grid, Verb::Multiply, &weights, bounds);
            grid
        });
        weighed.reduce(Grid::plus).unwrap()
    }

    fn act(&mut self, grid: &mut Grid, action: &Action, bounds: &[Bound]) {
        if let Action::With(verb, place) = action {
            return self.access(grid, *verb, place, bounds);
        } else if let Action::Custom { elements, .. } = action {
            elements.iter().for_each(|it| self.access(&mut grid.clone(), Verb::Load, it, bounds));
        }
        grid.each(|cell, x| match *action {
            Action::Unary(function) => *x = unary(function, *x),
            Action::ClearOutside if !is_within(bounds, cell) => *x = Complex64::ZERO,
            Action::RealEnds { ref frequency, len, weight } => {
                let is_end = [0, len as i64].contains(&(2 * frequency.at(cell)));
                *x = if is_end { x.re.into() } else { *x * f64::from(weight) };
            }
            Action::Reflect { ref frequency, len } if 2 * frequency.at(cell) > len as i64 => {
                *x = x.conj();
            }
            Action::Weigh { ref index, at, weight } if index.at(cell) == at as i64 => *x *= weight,
            Action::Alternate { ref index } if index.at(cell) % 2 != 0 => *x = -*x,
            _ => {}
        });
    }

    /// Fails if two cells store to one place, or if a line uses what another line stores: they
    /// can be in different work-groups, which run in any order.
    fn access(&mut self, grid: &mut Grid, verb: Verb, place: &Place, bounds: &[Bound]) {
        let buffer = match &place.source {
            Source::Input => Buffer::Input,
            Source::Output => Buffer::Output,
            Source::Scratch => Buffer::Scratch,
            Source::Operand(number) => Buffer::Operand(*number),
            Source::Table(table) => {
                let values = table_values(table).unwrap();
                return grid.each(|cell, x| {
                    if is_within(bounds, cell) {
                        *x *= values[place.map.at(cell) as usize];
                    }
                });
            }
        };
        let mut stored = std::collections::HashSet::new();
        grid.each(|cell, x| {
            if !is_within(bounds, cell) {
                return;
            }
            let parts = self.memory.parts(buffer, place.format.is_complex, place.map.at(cell));
            let line: Line = self.pass.loops.iter().map(|&digit| cell[digit]).collect();
            for &part in &parts {
                assert!(!verb.writes() || stored.insert(part), "{part:?} is stored twice");
                let users = self.users.entry(part).or_default();
                let races =
                    |(other, wrote): &(_, bool)| *other != line && (*wrote || verb.writes());
                assert!(!users.iter().any(races), "two lines race for {part:?}");
                users.push((line.clone(), verb.writes()));
            }
            self.memory.apply(verb, &parts, x);
        });
    }
}

fn moved(place: &Place, elements: i64) -> Place {
    let mut place = place.clone();
    place.map.form.origin += elements;
    place
}

pub fn is_within(bounds: &[Bound], cell: &[usize]) -> bool {
    bounds.iter().all(|bound| (0..bound.limit as i64).contains(&bound.map.at(cell)))
}

impl Form {
    fn at(&self, cell: &[usize]) -> i64 {
        self.strides
            .iter()
            .zip(cell)
            .fold(self.origin, |sum, (stride, &at)| sum + stride * at as i64)
    }
}

impl Map {
    pub(super) fn at(&self, cell: &[usize]) -> i64 {
        let bends = self.bends.iter().filter(|bend| bend.when.at(cell) >= 0);
        bends.fold(self.form.at(cell), |sum, bend| sum + bend.add.at(cell))
    }
}
