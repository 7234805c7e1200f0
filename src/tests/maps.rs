//! Each element is read and written where its request says.
//!
//! A request is computed straight from its definition, and its plan by following the maps. Memory
//! holds only the elements that the definition reads, so a stray load fails, and the two must
//! leave the same numbers in the same places.

use std::panic::catch_unwind;

use super::cases::Requests;
use super::interpreter::{self, Buffer, Grid, Memory, unary};
use super::{cases, dct, devices};
use crate::engine::parallel::map_in_parallel;
use crate::plan::budget::Budget;
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::pass::Source;
use crate::plan::ir::request::{
    Access, Along, Bands, Fusion, Operation, Pointwise, Request, SumAlong, Verb,
};
use crate::plan::schedule::Schedule;
use crate::plan::{Limits, Plan, schedules};

/// The element that `access` gives the one at `index` of an array of `lens`. Frames count as dense.
fn address(access: &Access, lens: &[usize], index: &[usize]) -> i64 {
    let (item, index, lens) = (index[0], &index[1..], &lens[1..]);
    let sum = |weights: &[usize], index: &[usize]| -> i64 {
        weights.iter().zip(index).map(|(weight, at)| (weight * at) as i64).sum()
    };
    let mut stored = index.to_vec();
    access.reversed.iter().for_each(|&axis| stored[axis] = lens[axis] - 1 - index[axis]);
    access
        .shifted
        .iter()
        .for_each(|&axis| stored[axis] = (index[axis] + lens[axis] / 2) % lens[axis]);
    access.offset + (item * access.distance) as i64 + sum(&access.strides, &stored)
}

/// Computes a request, and makes up each number that it reads from outside.
struct Definition {
    before: Memory,
    after: Memory,
    grid: Grid,
    noise: fastrand::Rng,
}

impl Definition {
    fn of(request: &Request) -> Self {
        let before = Memory { in_place: request.in_place, ..Memory::default() };
        let (grid, noise) = (Grid::zeros(&request.shape), fastrand::Rng::with_seed(1));
        let mut this = Self { after: before.clone(), before, grid, noise };
        this.access(Verb::Load, Buffer::Input, &request.input);
        let (body, count) = request.repeat.clone().map_or((0..0, 0), |r| (r.operations, r.count));
        let order = (0..body.start).chain((0..count).flat_map(|_| body.clone()));
        for number in order.chain(body.end..request.operations.len()) {
            this.operation(request, &request.operations[number]);
        }
        if request.in_place {
            this.after.numbers.retain(|(buffer, _), _| *buffer != Buffer::Output);
        }
        this.access(Verb::Store, Buffer::Output, &request.output);
        this
    }

    fn operation(&mut self, request: &Request, operation: &Operation) {
        let grid = &mut self.grid;
        let transform = |grid: &mut Grid, along: &Along, is_inverse| {
            grid.transform(1 + along.axis, along.len, is_inverse);
            if let Some(keep) = &along.keep {
                grid.each_line(1 + along.axis, |line| *line = line[keep.clone()].to_vec());
            }
        };
        match *operation {
            Operation::Forward(ref axes) => axes.iter().for_each(|a| transform(grid, a, false)),
            Operation::Inverse(ref axes) => axes.iter().for_each(|a| transform(grid, a, true)),
            Operation::ToHalfSpectrum(ref along) => {
                grid.each(|_, x| x.im = 0.0);
                transform(grid, along, false);
                grid.resize(1 + along.axis, along.len / 2 + 1);
            }
            Operation::FromHalfSpectrum(ref along) => {
                grid.mirror(1 + along.axis, along.len);
                transform(grid, along, true);
                grid.each(|_, x| x.im = 0.0);
            }
            Operation::Cosine(ref axes, Cosine { number, is_sine, is_orthogonal }) => {
                let definition = dct::Definition { number: number.into(), is_sine, is_orthogonal };
                for along in axes {
                    grid.resize(1 + along.axis, along.len);
                    grid.each_line(1 + along.axis, |line| {
                        let results = definition.apply(&Vec::from_iter(line.iter().map(|x| x.re)));
                        *line = results.into_iter().map(|y| (y / 2.0).into()).collect();
                    });
                }
            }
            Operation::SumAlong(ref sum) => self.sum(request, sum),
            Operation::Pointwise(Pointwise::Unary(function)) => {
                grid.each(|_, x| *x = unary(function, *x));
            }
            Operation::Pointwise(Pointwise::With(verb, number)) => {
                self.access(verb, Buffer::Operand(number), &request.operands[number]);
            }
            Operation::Pointwise(Pointwise::Custom(ref custom)) => {
                let unchanged = grid.clone();
                for &(_, number) in &custom.elements {
                    self.access(Verb::Load, Buffer::Operand(number), &request.operands[number]);
                }
                self.grid = unchanged;
            }
            Operation::Pointwise(Pointwise::Complex) => {}
        }
    }

    fn sum(&mut self, request: &Request, sum: &SumAlong) {
        let (axis, len) = (1 + sum.axis, self.grid.lens[1 + sum.axis]);
        let terms = Vec::from_iter((0..len).map(|term| self.grid.spread(axis, term, sum.len)));
        let moved = |operand: usize, offset: usize| Access {
            offset: offset as i64,
            ..request.operands[operand].clone()
        };
        let bands = sum.bands.map(|Bands { operand, most_terms, .. }| {
            for result in 0..sum.len {
                let (first, step) = (self.noise.usize(..len), self.noise.usize(1..3));
                let count = self.noise.usize(..=most_terms.min((len - first).div_ceil(step)));
                for (at, number) in (3 * result as i64..).zip([first, count, step]) {
                    let place = (Buffer::Operand(operand), at);
                    let number = *self.before.numbers.entry(place).or_insert(number as f64);
                    self.after.numbers.insert(place, number);
                }
            }
            [0, 1, 2].map(|field| {
                self.grid = terms[0].clone();
                self.access(Verb::Load, Buffer::Operand(operand), &moved(operand, field));
                self.grid.clone()
            })
        });
        let weighed = (0..sum.bands.map_or(len, |bands| bands.most_terms)).map(|n| {
            self.grid =
                bands.as_ref().map_or_else(|| terms[n].clone(), |it| Grid::of_band(&terms, it, n));
            self.access(
                Verb::Multiply,
                Buffer::Operand(sum.matrix),
                &moved(sum.matrix, n * sum.term_stride),
            );
            self.grid.clone()
        });
        self.grid = weighed.reduce(Grid::plus).unwrap();
    }

    fn access(&mut self, verb: Verb, buffer: Buffer, access: &Access) {
        let lens = self.grid.lens.clone();
        self.grid.each(|index, x| {
            let element = address(access, &lens, index);
            let parts = self.after.parts(buffer, access.format.is_complex, element);
            for &part in parts.iter().filter(|_| !verb.writes()) {
                self.after.numbers.entry(part).or_insert_with(|| {
                    *self.before.numbers.entry(part).or_insert(0.5 + self.noise.f64())
                });
            }
            self.after.apply(verb, &parts, x);
        });
    }
}

pub fn check(request: &Request, schedule: &Schedule) {
    let Definition { before, after, .. } = Definition::of(request);
    let mut memory = before.clone();
    interpreter::run(request, schedule, &mut memory);

    let largest = after.numbers.values().fold(0.0, |most, number| number.abs().max(most));
    for (place, expected) in &after.numbers {
        let error = (memory.numbers[place] - expected).abs();
        assert!(error <= 1e-10 * largest, "{place:?} is off by {error}");
    }
    for place in memory.numbers.keys().filter(|(buffer, _)| *buffer != Buffer::Scratch) {
        let is_ours = after.numbers.contains_key(place) || before.numbers.contains_key(place);
        assert!(is_ours, "{place:?} is no element of the request");
    }
    // The maps lead to a lattice's box, and from there the lattice's own map leads to the buffer.
    for (_, place) in schedule.passes.iter().flat_map(|pass| pass.places()) {
        match place.source {
            Source::Input => assert_eq!(place.lattice, request.input.lattice),
            Source::Output => assert_eq!(place.lattice, request.output.lattice),
            _ => assert_eq!(place.lattice, None),
        }
    }
    // Strides reach the terms of neither a lattice nor a frame.
    let mut sums = schedule.passes.iter().filter(|pass| pass.load.sum.is_some());
    assert!(sums.all(|pass| pass.load.place.lattice.is_none() && pass.load.place.frame.is_none()));
}

/// Checks the best schedules, among which the cost model or a measurement chooses.
fn check_all(
    limits: &Limits,
    schedules_each: usize,
    vary: impl Fn(Request) -> Option<Request> + Sync,
) {
    let failures = map_in_parallel(cases::small(), |(name, requests)| {
        let is_right = |request: Request| {
            let budget = Budget::new(&request, limits);
            let best = Vec::from_iter(schedules(&request, &budget).take(schedules_each));
            let passes = |schedule| catch_unwind(|| check(&request, schedule)).is_ok();
            !best.is_empty() && best.iter().all(passes)
        };
        (!requests.into_iter().filter_map(&vary).all(is_right)).then_some(name)
    });
    let failures = Vec::from_iter(failures.into_iter().flatten());
    assert!(failures.is_empty(), "{failures:#?}");
}

pub fn tiny() -> Limits {
    devices().into_iter().find(|(name, _)| *name == "tiny").unwrap().1
}

#[test]
fn plans_put_each_element_where_their_requests_say() {
    for (name, limits) in devices() {
        check_all(&limits, if name == "tiny" { 4 } else { 1 }, Some);
    }
}

#[test]
fn so_do_plans_in_place_and_unfused_plans() {
    check_all(&tiny(), 2, |request| {
        let Request { input, output, operands, .. } = &request;
        let is_possible = input == output && input.framing.is_none() && operands.len() < 2;
        is_possible.then_some(Request { in_place: true, ..request })
    });
    check_all(&tiny(), 1, |request| Some(Request { fusion: Fusion::None, ..request }));
}

/// On the tiny device the longer ones are split into digits.
#[test]
fn cosine_plans_meet_their_definitions_at_every_length() {
    let (nvidia, tiny) = (devices()[0].1.clone(), tiny());
    map_in_parallel(dct::KINDS.into(), |kind| {
        for len in (1..=128).filter(|&len| (kind, len) != (crate::DctKind::Dct1, 1)) {
            let builder = crate::Dct::<f32>::builder([len], kind).orthogonalize(len % 3 == 0);
            let request = builder.forward_only().requests().remove(0);
            for limits in [&nvidia, &tiny] {
                check(
                    &request,
                    &schedules(&request, &Budget::new(&request, limits)).next().unwrap(),
                );
            }
        }
    });
}

#[test]
fn so_do_drawn_pipelines_with_cosine_transforms() {
    map_in_parallel((0..60).collect(), |seed: usize| {
        let mut requests = cases::drawn_cosines(seed as u64).requests();
        let request = requests.remove(seed % requests.len());
        let in_place = seed.is_multiple_of(3) && request.input == request.output;
        let request = Request { in_place, has_few_items: seed % 5 < 2, ..request };
        let limits =
            if seed.is_multiple_of(4) { devices()[seed / 4 % 4].1.clone() } else { tiny() };
        let schedule = Plan::new(&request, &limits).unwrap().schedule;
        assert!(catch_unwind(|| check(&request, &schedule)).is_ok(), "seed {seed}");
    });
}

#[test]
fn a_wrong_map_is_noticed() {
    let request = crate::Fft::<f32>::builder([256]).requests().remove(0);
    let right = schedules(&request, &Budget::new(&request, &tiny())).next().unwrap();
    let faults: [fn(&mut Schedule); 4] = [
        |schedule| schedule.passes[0].load.place.map.form.origin += 1,
        |schedule| schedule.passes[0].load.place.map.form.strides.swap(1, 2),
        |schedule| schedule.passes.last_mut().unwrap().store.place.map.form.strides[1] = 0,
        |schedule| schedule.passes.last_mut().unwrap().store.place.map.form.strides[0] += 1,
    ];
    check(&request, &right);
    for fault in faults {
        let mut wrong = right.clone();
        fault(&mut wrong);
        assert!(catch_unwind(|| check(&request, &wrong)).is_err());
    }
}
