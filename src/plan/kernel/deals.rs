//! Arranges a pass: which deal of points to registers each step sees, and the exchanges between.

use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Gather, MOST_TILE_DIGITS, Pass, Place, Step, Terms};
use crate::plan::lower::lengths::fewest_factors;

/// A tile's axes: the lanes, then the pass's tile digits.
pub(crate) const TILE_AXES: usize = MOST_TILE_DIGITS + 1;
pub(crate) const LANES: usize = 0;
pub(crate) type PerAxis = [usize; TILE_AXES];

/// One way to share out a tile: as butterflies of `radix` points along `axis`, numbered along the
/// axes in `order`. With radix 1, neighbouring work-items simply hold neighbouring points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Deal {
    pub(crate) radix: usize,
    pub(crate) axis: usize,
    pub(crate) lens: PerAxis,
    pub(crate) order: PerAxis,
}

impl Deal {
    pub(crate) fn points(&self) -> usize {
        self.lens.iter().product()
    }

    pub(crate) fn butterflies(&self) -> usize {
        self.points() / self.radix
    }

    /// Of butterflies along each axis.
    pub(crate) fn counts(&self) -> PerAxis {
        let mut counts = self.lens;
        counts[self.axis] /= self.radix;
        counts
    }

    /// What one step along each axis adds to a butterfly's number.
    pub(crate) fn pitches(&self) -> PerAxis {
        let (counts, mut pitches, mut pitch) = (self.counts(), [1; TILE_AXES], 1);
        for axis in self.order {
            pitches[axis] = pitch;
            pitch *= counts[axis];
        }
        pitches
    }

    /// Those that take a butterfly's number apart, if they are by other than a power of two.
    pub(crate) fn divisions(&self) -> usize {
        let each = self.counts().into_iter().zip(self.pitches());
        each.filter(|&(count, pitch)| count > 1 && !pitch.is_power_of_two()).count()
    }

    pub(crate) fn rounds(&self, group_size: usize) -> usize {
        self.butterflies().div_ceil(group_size)
    }
}

/// The points as a step finds them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holding {
    pub(crate) deal: usize,
    /// Which two real samples each register holds, if it does.
    pub(crate) paired: Option<Pairs>,
}

impl Holding {
    /// How far the samples reach along each axis of the tile.
    pub(crate) fn sample_lens(&self, pass: &Pass, deals: &[Deal]) -> PerAxis {
        let mut lens = deals[self.deal].lens;
        if let Some(pairs) = self.paired {
            lens[pass.axis_of(pairs.digit)] = pairs.samples;
        }
        lens
    }
}

/// A trip through local memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exchange {
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// The distance between the results of one butterfly of `from`.
    pub(crate) span: usize,
    /// What it does along which axis, if it is more than a move.
    pub(crate) gather: Option<(usize, Gather)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Move {
    Load(Holding),
    /// The pass's step with this number, which leaves the points where they are.
    Step(usize, Holding),
    /// A Stockham stage after stages whose radices multiply to `span`.
    Stage {
        deal: usize,
        span: usize,
    },
    Exchange(Exchange),
    /// The mirror step with this number, whose exchange leaves the points in their deal.
    Mirror(usize, Exchange),
    /// An exchange of so many single samples for each lane, from one holding's pairs to another's.
    PairAnew {
        exchange: Exchange,
        holdings: [Holding; 2],
        samples: usize,
    },
    Store(Holding),
}

/// The choices that decide a pass's deals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dealing {
    pub(crate) most_radix: usize,
    /// Whether the smallest radix comes first.
    pub(crate) ascending: bool,
    /// Whether neighbouring work-items load, or store, neighbouring points, at the cost of an exchange.
    pub(crate) staged: [bool; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Arrangement {
    pub(crate) deals: Vec<Deal>,
    pub(crate) moves: Vec<Move>,
}

impl Arrangement {
    pub(crate) fn new(pass: &Pass, dealing: Dealing, lanes: usize) -> Self {
        let arrangement = Self { deals: Vec::new(), moves: Vec::new() };
        let order = order_in(pass, &pass.load.place);
        let mut dealer = Dealer {
            pass,
            dealing,
            order,
            arrangement,
            span: 1,
            paired: None,
            is_ascending: [dealing.ascending; TILE_AXES],
        };
        dealer.deal_out();
        dealer.arrangement.set_lanes(lanes);
        dealer.arrangement
    }

    pub(crate) fn set_lanes(&mut self, lanes: usize) {
        self.deals.iter_mut().for_each(|deal| deal.lens[LANES] = lanes);
    }

    pub(crate) fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.moves.iter().filter_map(|step| match step {
            Move::Exchange(exchange)
            | Move::Mirror(_, exchange)
            | Move::PairAnew { exchange, .. } => Some(exchange),
            _ => None,
        })
    }

    /// The most points that a work-item holds.
    pub(crate) fn registers(&self, group_size: usize) -> usize {
        self.deals.iter().map(|deal| deal.rounds(group_size) * deal.radix).max().unwrap_or(1)
    }

    /// The lines in a tile for which Rader's algorithm sets a point aside.
    pub(crate) fn first_points(&self) -> usize {
        let lines = |exchange: &Exchange| match exchange.gather {
            Some((_, Gather::ToPowers(prime))) => self.deals[exchange.to].points() / (prime - 1),
            _ => 0,
        };
        self.exchanges().map(lines).max().unwrap_or(0)
    }

    /// Without padding.
    pub(crate) fn local_bytes(&self, point_bytes: usize, in_parts: bool) -> usize {
        let parts = |step: &Move| match *step {
            Move::Exchange(exchange) | Move::Mirror(_, exchange) => {
                self.deals[exchange.from].points() * if in_parts { 1 } else { 2 }
            }
            Move::PairAnew { samples, .. } => samples * self.deals[0].lens[LANES],
            _ => 0,
        };
        let exchanged = self.moves.iter().map(parts).max().unwrap_or(0);
        exchanged * point_bytes / 2 + self.first_points() * point_bytes
    }

    /// The points as they are loaded, and as they are stored.
    pub(crate) fn ends(&self) -> [Holding; 2] {
        [self.moves.first(), self.moves.last()].map(|end| match end {
            Some(Move::Load(holding) | Move::Store(holding)) => *holding,
            _ => Holding { deal: 0, paired: None },
        })
    }
}

/// The tile's axes by their strides in `place`.
fn order_in(pass: &Pass, place: &Place) -> PerAxis {
    let mut strides = [usize::MAX; TILE_AXES];
    for (axis, digit) in pass.axis_digits().enumerate() {
        strides[axis] = place.stride_bytes(digit).wrapping_sub(1);
    }
    let mut order: PerAxis = std::array::from_fn(|axis| (axis + 1) % TILE_AXES);
    order.sort_by_key(|&axis| strides[axis]);
    order
}

struct Dealer<'a> {
    pass: &'a Pass,
    dealing: Dealing,
    order: PerAxis,
    arrangement: Arrangement,
    /// Of the last stage.
    span: usize,
    paired: Option<Pairs>,
    /// For each axis, of its next transform. One that starts with the radix on which the last one
    /// ended needs no exchange.
    is_ascending: [bool; TILE_AXES],
}

impl Dealer<'_> {
    fn deal_out(&mut self) {
        let steps = &self.pass.steps;
        self.load();
        for (number, step) in steps.iter().enumerate() {
            match step {
                Step::Transform { digit, lens } => self.transform(*digit, lens),
                Step::Pair(pairs) => self.pair(*pairs, &steps[number + 1..]),
                Step::Unpair(pairs) => self.paired = Some(*pairs),
                Step::Mirror { points, .. } => self.mirror(number, *points),
                Step::Gather { digit, gather, lens } => self.gather(number, *digit, *gather, lens),
                Step::Sum { terms, lens, .. } => self.sum(number, terms, lens),
                _ => self.push(Move::Step(number, self.holding())),
            }
        }
        self.store();
    }

    fn gather(&mut self, step: usize, digit: usize, gather: Gather, lens: &[usize]) {
        // Between Rader's reorderings, neighbouring work-items take neighbouring lines.
        match gather {
            Gather::ToPowers(_) => self.order.sort_by_key(|&axis| axis != LANES),
            Gather::FromPowers(_) => self.order = order_in(self.pass, &self.pass.load.place),
            _ => {}
        }
        let deal = self.first_stage_of(&self.pass.steps[step + 1..]);
        let deal = deal.unwrap_or_else(|| self.flat(lens));
        self.exchange_to(deal, Some((self.pass.axis_of(digit), gather)));
    }

    /// A wave takes as long as its longest band, so it gets the same few bands of every lane.
    fn sum(&mut self, step: usize, terms: &Terms, lens: &[usize]) {
        let gather = Gather::Sum { step, len: lens[terms.digit] };
        if !terms.has_long_bands() {
            return self.gather(step, terms.digit, gather, lens);
        }
        let mut deal = self.flat(lens);
        deal.order.sort_by_key(|&axis| axis != LANES);
        self.exchange_to(deal, Some((self.pass.axis_of(terms.digit), gather)));
        if self.pass.steps[step + 1..].iter().all(|step| matches!(step, Step::Sample(..))) {
            self.exchange_to(self.flat(lens), None);
        }
    }

    /// The deal of the first stage among `steps`, unless something else moves their points before.
    fn first_stage_of(&self, steps: &[Step]) -> Option<Deal> {
        let next = steps.iter().find(|step| {
            matches!(
                step,
                Step::Transform { .. } | Step::Gather { .. } | Step::Sum { .. } | Step::Unpair(_)
            )
        });
        let Some(Step::Transform { digit, lens }) = next else { return None };
        Some(self.stage_deal(*digit, lens, self.radices(*digit, lens)[0]))
    }

    fn load(&mut self) {
        let steps = &self.pass.steps;
        if let Some(Step::Pair(pairs)) = steps.iter().find(|step| !matches!(step, Step::Sample(..)))
        {
            let reorders = self.dealing.staged[0] && pairs.order.is_some();
            self.paired =
                Some(if reorders { self.neighbours(&self.pass.load.lens) } else { *pairs });
        }
        let direct = self.first_stage_of(steps).filter(|_| !self.dealing.staged[0]);
        let deal = direct.unwrap_or_else(|| self.flat(&self.pass.load.lens));
        self.span = deal.counts()[deal.axis];
        self.arrangement.deals.push(deal);
        self.push(Move::Load(self.holding()));
    }

    fn store(&mut self) {
        self.order = order_in(self.pass, &self.pass.store.place);
        let last = self.holding().deal;
        if self.dealing.staged[1] && self.paired.is_some_and(|pairs| pairs.order.is_some()) {
            let lens = &self.pass.store.lens;
            self.pair_anew(self.neighbours(lens), |dealer| dealer.flat(lens));
        } else if self.dealing.staged[1] && self.arrangement.deals[last].radix > 1 {
            self.exchange_to(self.flat(&self.pass.store.lens), None);
        } else if last > 0 {
            self.arrangement.deals[last].order = self.order;
        }
        self.push(Move::Store(self.holding()));
    }

    /// Pairs of neighbours along the tile's innermost digit.
    fn neighbours(&self, lens: &[usize]) -> Pairs {
        let tile = &self.pass.tile;
        let innermost = self.order.into_iter().find(|axis| (1..=tile.len()).contains(axis));
        let digit = tile[innermost.map_or(0, |axis| axis - 1)];
        Pairs::of_neighbours(digit, lens[digit])
    }

    /// Makes these pairs the points of the transform that starts the `later` steps.
    fn pair(&mut self, pairs: Pairs, later: &[Step]) {
        let lens = later.iter().find_map(|step| match step {
            Step::Transform { lens, .. } | Step::Gather { lens, .. } => Some(lens),
            _ => None,
        });
        if let Some(mut lens) = lens.filter(|_| self.paired != Some(pairs)).cloned() {
            lens[pairs.digit] = pairs.samples;
            self.pair_anew(pairs, |it| it.first_stage_of(later).unwrap_or_else(|| it.flat(&lens)));
        }
        self.paired = None;
    }

    fn pair_anew(&mut self, pairs: Pairs, deal: impl FnOnce(&Self) -> Deal) {
        let from = self.holding();
        let samples = from.sample_lens(self.pass, &self.arrangement.deals).iter().product();
        self.paired = Some(pairs);
        let exchange = self.enter(deal(self), None);
        self.push(Move::PairAnew { exchange, holdings: [from, self.holding()], samples });
    }

    fn mirror(&mut self, number: usize, points: usize) {
        let holding = self.holding();
        let Holding { deal, .. } = holding;
        self.push(if self.arrangement.deals[deal].radix == points {
            Move::Step(number, holding)
        } else {
            Move::Mirror(number, Exchange { from: deal, to: deal, span: self.span, gather: None })
        });
    }

    fn transform(&mut self, digit: usize, lens: &[usize]) {
        let mut span = 1;
        for radix in self.radices(digit, lens) {
            let deal = self.stage_deal(digit, lens, radix);
            if span > 1 || self.arrangement.deals.last() != Some(&deal) {
                self.exchange_to(deal, None);
            }
            self.push(Move::Stage { deal: self.holding().deal, span });
            self.span = span;
            span *= radix;
        }
        self.is_ascending[self.pass.axis_of(digit)] ^= true;
    }

    fn radices(&self, digit: usize, lens: &[usize]) -> Vec<usize> {
        let mut radices = fewest_factors(lens[digit], self.dealing.most_radix);
        if self.is_ascending[self.pass.axis_of(digit)] {
            radices.reverse();
        }
        radices
    }

    fn exchange_to(&mut self, deal: Deal, gather: Option<(usize, Gather)>) {
        let exchange = self.enter(deal, gather);
        self.push(Move::Exchange(exchange));
    }

    /// Makes `deal` the present one, and gives the exchange that leads to it.
    fn enter(&mut self, deal: Deal, gather: Option<(usize, Gather)>) -> Exchange {
        let from = self.holding().deal;
        self.arrangement.deals.push(deal);
        let span = std::mem::replace(&mut self.span, deal.counts()[deal.axis]);
        Exchange { from, to: from + 1, span, gather }
    }

    fn stage_deal(&self, digit: usize, digit_lens: &[usize], radix: usize) -> Deal {
        let mut lens = [1; TILE_AXES];
        for (len, &tile_digit) in lens[1..].iter_mut().zip(&self.pass.tile) {
            *len = digit_lens[tile_digit];
        }
        Deal { radix, axis: self.pass.axis_of(digit), lens, order: self.order }
    }

    fn flat(&self, digit_lens: &[usize]) -> Deal {
        let mut deal = self.stage_deal(self.pass.lane_digit(), digit_lens, 1);
        if let Some(pairs) = self.paired {
            let len = &mut deal.lens[self.pass.axis_of(pairs.digit)];
            *len = pairs.order.map_or(len.div_ceil(2), |order| order.points);
        }
        deal
    }

    fn holding(&self) -> Holding {
        Holding { deal: self.arrangement.deals.len() - 1, paired: self.paired }
    }

    fn push(&mut self, step: Move) {
        self.arrangement.moves.push(step);
    }
}
