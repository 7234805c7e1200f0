//! Cosine and sine transforms.
//!
//! Within a tile they go from real samples to real samples, paired in an order that makes them a
//! complex transform of half the length. Types II to IV of odd length have no half, and take one of
//! the whole length. `long_cosine.rs` has what is different on an axis of several digits.

use super::lengths::is_paired;
use super::walk::Walk;
use crate::plan::ir::cells::Sequence;
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::cosine::Domain::{self, Results, Samples};
use crate::plan::ir::pairs::{Order, Pairs, Run};
use crate::plan::ir::pass::{Action, Mirror, Phases, Step, Table};
use crate::plan::ir::request::{Along, Unary};

/// How the samples become the points of a Fourier transform.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// As so many points of two samples each.
    Paired(usize),
    /// As the real samples of a long axis, in Makhoul's order.
    Folded,
    /// As one point for each sample, in Makhoul's order.
    Reordered,
    /// As one point for each sample, and zeros to the end of the period.
    Padded,
}

impl Cosine {
    /// For a line of one digit.
    fn route(self, len: usize) -> Route {
        match self.number {
            1 if is_paired(self.period(len)) => Route::Paired(self.period(len) / 2),
            2..=4 if is_paired(len) => Route::Paired(len / 2),
            2..=4 if len > 1 => Route::Reordered,
            _ => Route::Padded,
        }
    }

    /// The length of the complex transform that a line of one digit takes.
    pub(crate) fn points_in_tile(self, len: usize) -> usize {
        match self.route(len) {
            Route::Paired(points) => points,
            Route::Folded | Route::Reordered => len,
            Route::Padded => self.period(len),
        }
    }

    /// The side that lies between whole positions, and can therefore be in Makhoul's order: the
    /// even positions upwards, and then the odd ones downwards. Its angles then grow evenly.
    pub(super) fn reordered_side(self) -> Domain {
        if self.number == 3 { Results } else { Samples }
    }
}

impl Walk<'_> {
    pub(super) fn cosine(&mut self, along: &Along, cosine: Cosine) {
        let (axis, len) = (along.axis, along.len);
        let digits = self.cells.axes[axis].digits.clone();
        let route = match self.request.reordering_along(axis) {
            _ if digits.len() == 1 => cosine.route(len),
            Some(_) if self.cells.folds_for(along, cosine) => Route::Folded,
            Some(_) => Route::Reordered,
            None => Route::Padded,
        };
        // With half the points, type III gives its end half the weight by itself.
        let is_halved = cosine.number == 3 && matches!(route, Route::Paired(_) | Route::Folded);
        self.weigh_ends(along, cosine, Samples, if is_halved { 2.0 } else { 1.0 });
        match route {
            Route::Paired(points) if cosine.number == 1 => self.type_one(along, cosine, points),
            Route::Paired(points) => self.in_half_the_length(along, cosine, points),
            Route::Folded if cosine.number == 2 => self.enter_fold(along, cosine),
            Route::Folded => self.leave_fold(along, cosine),
            Route::Reordered => self.reordered(along, cosine),
            Route::Padded => {
                let period = Along::new(axis, cosine.period(len));
                self.between_twiddles(along, cosine, [1, 1], |walk| walk.complex(&period));
            }
        }
        self.cells.set_live(axis, 0..len);
        self.cells.is_real = true;
        self.weigh_ends(along, cosine, Results, 1.0);
    }

    /// The real transform of the samples padded to the period. Its real parts are the cosine sums,
    /// and each point gives a result at either end of the line.
    fn type_one(&mut self, along: &Along, cosine: Cosine, points: usize) {
        let (len, digit) = (along.len, self.cells.axes[along.axis].digits.start);
        self.enter_digit(digit);
        self.pad(along.axis, 2 * points);
        self.push(Step::Pair(Pairs::of_neighbours(digit, 2 * points)));
        self.within_tile(digit, points);
        // Sines start one position later, and so do their frequencies.
        let start = usize::from(cosine.is_sine);
        let phases = Phases { first: 6 * points * start, step: 4 * start, period: 8 * points };
        self.push(Step::Mirror { digit, mirror: Mirror::ToBothEnds, points, phases });
        let upwards = Run { first: -(start as i64), step: 1, start, end: start + len.div_ceil(2) };
        let parts = [upwards, Run { end: start + len / 2, ..upwards.reversed(len) }];
        self.push(Step::Unpair(Pairs {
            digit,
            samples: len,
            order: Some(Order { points, parts }),
        }));
    }

    /// Types II to IV of an even length. A sine transform is the cosine transform with alternating
    /// signs on one side, and the other side reversed.
    fn in_half_the_length(&mut self, along: &Along, cosine: Cosine, points: usize) {
        let (len, digit) = (along.len, self.cells.axes[along.axis].digits.start);
        let run = |first: usize, step| Run::new(first as i64, step, points);
        let (makhoul, halves) = ([run(0, 4), run(2, 4)], [run(0, 1), run(points, 1)]);
        let from_both_ends = [run(0, 2), run(len - 1, -2)];
        let reversed =
            |parts: [Run; 2]| parts.map(|run| if cosine.is_sine { run.reversed(len) } else { run });
        let orders = match cosine.number {
            2 => [makhoul, reversed(halves)],
            3 => [reversed(halves), makhoul],
            _ => [from_both_ends, reversed(from_both_ends)],
        };
        let [taken, given] =
            orders.map(|parts| Pairs { digit, samples: len, order: Some(Order { points, parts }) });
        let phases = Phases { first: 0, step: 1, period: 4 * len };
        let mirror = |mirror| Step::Mirror { digit, mirror, points, phases };
        let twiddle = |walk: &mut Self, first, step| {
            let phases = Phases { first, step, period: 8 * len };
            walk.multiply_by(Table::Phases { phases, len: points }, walk.cells.digit(digit));
        };

        self.enter_digit(digit);
        self.pad(along.axis, len);
        self.alternate_if(cosine.is_sine && cosine.number != 3, along.axis);
        self.push(Step::Pair(taken));
        match cosine.number {
            2 => {
                self.within_tile(digit, points);
                self.push(mirror(Mirror::ToHalves));
            }
            3 => {
                self.push(mirror(Mirror::FromHalves));
                self.within_tile(digit, points);
                self.unary(Unary::Conjugate);
            }
            _ => {
                twiddle(self, 1, 4);
                self.within_tile(digit, points);
                twiddle(self, 0, 4);
                self.unary(Unary::Conjugate);
            }
        }
        self.push(Step::Unpair(given));
        self.alternate_if(cosine.is_sine && cosine.number == 3, along.axis);
    }

    /// Types II to IV by a transform of their own length. In Makhoul's order an odd position has
    /// the angle of its mirror image, which can change its sign.
    fn reordered(&mut self, along: &Along, cosine: Cosine) {
        let (axis, len, side) = (along.axis, along.len, cosine.reordered_side());
        let digits = self.cells.axes[axis].digits.clone();
        let steps = [Samples, Results].map(|domain| if domain == side { 2 } else { 1 });
        let alternates = (cosine.number == 4) != cosine.is_sine;
        self.alternate_if(alternates && side == Samples, axis);
        if digits.len() > 1 {
            self.between_twiddles(along, cosine, steps, |walk| walk.complex(along));
            self.cells.axes[axis].sequence =
                if side == Results { Sequence::Makhoul } else { Sequence::Natural };
        } else {
            let digit = digits.start;
            let [taken, given] = steps.map(|step| {
                let parts = [Run::new(0, step as i64, len), Run::new(0, 0, 0)];
                Pairs { digit, samples: len, order: Some(Order { points: len, parts }) }
            });
            self.enter_digit(digit);
            self.pad(axis, len);
            self.push(Step::Pair(taken));
            self.unary(Unary::RealPart);
            self.between_twiddles(along, cosine, steps, |walk| walk.within_tile(digit, len));
            self.push(Step::Unpair(given));
        }
        self.alternate_if(alternates && side == Results, axis);
    }

    /// The sum as the real part of a Fourier transform whose points j and k stand for the positions
    /// `steps[0] j` and `steps[1] k`. Of the four terms in the angle `(j + a) (k + b)`, the transform
    /// supplies one, and the twiddles before and after it the others.
    fn between_twiddles(
        &mut self,
        along: &Along,
        cosine: Cosine,
        steps: [usize; 2],
        transform: impl FnOnce(&mut Self),
    ) {
        let [a, b] = [Samples, Results].map(|domain| cosine.twice_offset(domain));
        let period = 4 * cosine.period(along.len);
        let twiddle = |walk: &mut Self, first, step| {
            if (first, step) != (0, 0) {
                let table =
                    Table::Phases { phases: Phases { first, step, period }, len: along.len };
                walk.multiply_by(table, walk.cells.position(along.axis));
            }
        };
        twiddle(self, 0, 2 * steps[0] * b);
        transform(self);
        let to_sine = if cosine.is_sine { period / 4 * 3 } else { 0 };
        twiddle(self, a * b + to_sine, 2 * steps[1] * a);
        self.unary(Unary::RealPart);
    }

    fn weigh_ends(&mut self, along: &Along, cosine: Cosine, domain: Domain, factor: f64) {
        let weight = factor * cosine.end_weight(domain);
        for at in cosine.ends(domain, along.len).filter(|_| weight != 1.0) {
            self.everywhere(Action::Weigh { index: self.cells.index(along.axis), at, weight });
        }
    }

    pub(super) fn alternate_if(&mut self, alternates: bool, axis: usize) {
        if alternates {
            self.everywhere(Action::Alternate { index: self.cells.index(axis) });
        }
    }
}
