//! Lists a launch's steps, and fills the constant tables that they refer to by number.

use std::fmt::Display;

use super::frames::bits;
use super::text::{joined, literal};
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::frames::MOST_NARROW_INDEX;
use crate::plan::ir::map::{Bound, Form, Map};
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{
    Action, Gather, Mirror, Pass, Place, Side, Source, Step, Table, Terms,
};
use crate::plan::ir::request::{Custom, Request, Unary, Verb};
use crate::plan::kernel::banks::Grid;
use crate::plan::kernel::deals::{Arrangement, Deal, Exchange, Holding, LANES, Move};
use crate::plan::{Format, Number};

/// A buffer among a kernel's arguments.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Binding {
    pub(super) source: Source,
    pub(super) format: Format,
    /// From one item to the next.
    pub(super) distance: usize,
    pub(super) is_written: bool,
    /// That of its arrays, if its items are frames.
    pub(super) framed_rank: Option<usize>,
}

/// A form as the kernel sees it: by the axes of one pass.
pub(super) struct FormRow {
    pub(super) pass: usize,
    pub(super) form: Form,
    /// The digit along which each register holds two neighbours.
    pub(super) paired: Option<usize>,
}

pub(super) struct MapRow {
    pub(super) form: usize,
    pub(super) bends: usize,
    pub(super) limit: usize,
}

#[derive(Clone, PartialEq)]
pub(super) struct SiteRow {
    pub(super) deal: usize,
    pub(super) parts: usize,
    pub(super) checks_line: bool,
    pub(super) first_bound: usize,
    pub(super) bounds: usize,
    pub(super) order: Option<usize>,
}

/// The steps and tables of one kernel. Each kind of row has a struct of its name in `cl/`.
#[derive(Default)]
pub(super) struct Listing {
    /// For each pass, its steps as calls of the macros in `cl/`.
    pub(super) steps: Vec<Vec<String>>,
    /// Each with the number of its pass.
    pub(super) deals: Vec<(usize, Deal)>,
    /// Each with whether an earlier one of its pass used the slots.
    pub(super) exchanges: Vec<(Exchange, Grid, bool)>,
    pub(super) forms: Vec<FormRow>,
    pub(super) maps: Vec<MapRow>,
    pub(super) sites: Vec<SiteRow>,
    /// Each with its axis of the tile.
    pub(super) orders: Vec<(usize, Pairs)>,
    pub(super) buffers: Vec<Binding>,
    pub(super) tables: Vec<Table>,
    /// The numbers of the request's scalars that the kernel takes.
    pub(super) scalars: Vec<usize>,
    /// Each with the buffers that stand for its names.
    pub(super) customs: Vec<(Custom, Vec<usize>)>,
    /// The largest size of any index within one item.
    pub(super) largest_index: u64,
}

/// Up to here a scalar has the same name in every kernel of a plan. Of the later ones a kernel takes
/// only its own, since its arguments are limited.
const LEADING_SCALARS: usize = 32;

/// Plans share the tables that are longer than this, and make their own copies of the others.
const MOST_SHORT_TABLE: usize = 1 << 14;

/// A longer table of roots between two digits would take more than a megabyte or two.
const MOST_JOIN_SPAN: usize = 1 << 15;

/// What is fixed while one pass is listed.
pub(super) struct PassContext<'a> {
    pub(super) request: &'a Request,
    pub(super) pass: &'a Pass,
    pub(super) arrangement: &'a Arrangement,
    /// Whether some group has lanes without a line.
    pub(super) has_idle_lanes: bool,
    pub(super) in_vector_lanes: bool,
    pub(super) slot_bytes: usize,
    pub(super) most_slots: usize,
}

impl Listing {
    pub(super) fn add_pass(&mut self, context: &PassContext<'_>) {
        let (number, first_deal) = (self.steps.len(), self.deals.len());
        self.deals.extend(context.arrangement.deals.iter().map(|&deal| (number, deal)));
        let first_exchange = self.exchanges.len();
        let mut lister = Lister { listing: self, context, number, first_deal, first_exchange };
        let steps = context.arrangement.moves.iter().filter_map(|step| lister.list(step)).collect();
        self.steps.push(steps);
    }
}

struct Lister<'a> {
    listing: &'a mut Listing,
    context: &'a PassContext<'a>,
    number: usize,
    first_deal: usize,
    first_exchange: usize,
}

fn call(name: &str, arguments: &[&dyn Display]) -> String {
    format!("{name}(tile, {})", joined(arguments))
}

/// The position of `item` in `list`, which gains it if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// The digit along which each register holds two neighbours, if it does.
fn neighbours(holding: Holding) -> Option<usize> {
    holding.paired.filter(|pairs| pairs.order.is_none()).map(|pairs| pairs.digit)
}

impl Lister<'_> {
    fn list(&mut self, step: &Move) -> Option<String> {
        let pass = self.context.pass;
        Some(match *step {
            Move::Load(holding) => self.side(Verb::Load, &pass.load, holding),
            Move::Store(holding) => self.side(Verb::Store, &pass.store, holding),
            Move::Stage { deal, span } => self.stage(deal, span),
            Move::Exchange(exchange) => self.exchange(exchange)?,
            Move::Mirror(number, exchange) => {
                let exchange = self.add_exchange(exchange, self.grid(exchange));
                self.mirror("MIRROR", exchange, &pass.steps[number])?
            }
            Move::PairAnew { exchange, holdings, .. } => self.pair_anew(exchange, holdings),
            Move::Step(number, holding) => match &pass.steps[number] {
                Step::Sample(action, bounds) => self.action(action, bounds, holding),
                Step::JoinDigits { done, next, len } => self.join([done, next], *len, holding),
                Step::ConvolveWithRoots { digit, prime } => {
                    let (deal, table) = (
                        self.first_deal + holding.deal,
                        self.table(Table::RootSpectrum { prime: *prime }),
                    );
                    call("CONVOLVE_WITH_ROOTS", &[&deal, &pass.axis_of(*digit), &table])
                }
                step => self.mirror("MIRROR_IN_BUTTERFLY", self.first_deal + holding.deal, step)?,
            },
        })
    }

    fn stage(&mut self, deal: usize, span: usize) -> String {
        let (radix, deal) = (self.context.arrangement.deals[deal].radix, self.first_deal + deal);
        if span == 1 {
            return call("FIRST_STAGE", &[&deal]);
        }
        call("NEXT_STAGE", &[&deal, &span, &self.table(Table::Stage { span, radix })])
    }

    fn grid(&self, exchange: Exchange) -> Grid {
        let PassContext { arrangement, slot_bytes, most_slots, .. } = *self.context;
        let [from, to] = [exchange.from, exchange.to].map(|deal| &arrangement.deals[deal]);
        Grid::new(from, exchange.span, to, slot_bytes, most_slots)
    }

    /// Gives its number.
    fn add_exchange(&mut self, exchange: Exchange, grid: Grid) -> usize {
        let number = self.listing.exchanges.len();
        let [from, to] = [exchange.from, exchange.to].map(|deal| self.first_deal + deal);
        self.listing.exchanges.push((
            Exchange { from, to, ..exchange },
            grid,
            number > self.first_exchange,
        ));
        number
    }

    /// `place` is the number of the exchange, or of the deal if there is none.
    fn mirror(&mut self, name: &str, place: usize, step: &Step) -> Option<String> {
        let Step::Mirror { digit, mirror, points, phases } = *step else { return None };
        let join = match mirror {
            Mirror::ToBothEnds => "to_both_ends",
            Mirror::ToHalves => "to_halves",
            Mirror::FromHalves => "from_halves",
        };
        let table = self.table(Table::Mirror { phases, points });
        Some(call(name, &[&place, &self.context.pass.axis_of(digit), &points, &join, &table]))
    }

    fn pair_anew(&mut self, exchange: Exchange, holdings: [Holding; 2]) -> String {
        let PassContext { request, pass, arrangement, slot_bytes, most_slots, .. } = *self.context;
        let sample_bytes = request.precision.real().size();
        let per_slot = slot_bytes / sample_bytes;
        let most = most_slots * per_slot;
        let grid = Grid::of_samples(pass, &arrangement.deals, holdings, sample_bytes, most);
        let number =
            self.add_exchange(exchange, Grid { slots: grid.slots.div_ceil(per_slot), ..grid });
        let [from, to] = holdings.map(|holding| {
            let ordered =
                |pairs: Pairs| Pairs { order: Some(pairs.order_or_neighbours()), ..pairs };
            self.site(&[], false, Holding { paired: holding.paired.map(ordered), ..holding })
        });
        call("PAIR_ANEW", &[&number, &from, &to])
    }

    /// Where the exponent's growth within a butterfly depends on one form alone, the roots for it
    /// are those of a Stockham stage, and neighbouring lanes read neighbouring entries.
    fn join(&mut self, mut forms: [&Form; 2], len: usize, holding: Holding) -> String {
        let PassContext { pass, arrangement, in_vector_lanes, .. } = *self.context;
        let deal = &arrangement.deals[holding.deal];
        let digit = pass.axis_digits().nth(deal.axis).unwrap_or(BATCH);
        forms.sort_by_key(|form| form.strides[digit]);
        let period = forms[1].strides[digit] as usize * deal.lens[deal.axis];
        let has_stage = !in_vector_lanes && deal.radix > 1 && len.is_multiple_of(period);
        let span = has_stage.then(|| len / period).filter(|&span| span <= MOST_JOIN_SPAN);

        let [fixed, varying] = forms.map(|form| self.map(&form.clone().into(), 0, holding));
        let (table, bits) = (self.table(Table::TwoLevel { len }), Table::fine_bits(len));
        let stage = span.map(|span| self.table(Table::Stage { span, radix: deal.radix }));
        let (deal, stage) = (self.first_deal + holding.deal, stage.unwrap_or(table.clone()));
        call("JOIN_DIGITS", &[&deal, &fixed, &varying, &table, &bits, &stage, &span.unwrap_or(0)])
    }

    fn exchange(&mut self, exchange: Exchange) -> Option<String> {
        let number = self.add_exchange(exchange, self.grid(exchange));
        let Some((axis, gather)) = exchange.gather else {
            return Some(call("EXCHANGE", &[&number]));
        };
        Some(match gather {
            Gather::Untangle(half) => {
                call("UNTANGLE", &[&number, &axis, &half, &self.table(Table::HalfTurn { half })])
            }
            Gather::Tangle(half) => {
                call("TANGLE", &[&number, &axis, &half, &self.table(Table::HalfTurn { half })])
            }
            Gather::ToPowers(prime) => {
                call("TO_POWERS", &[&number, &axis, &self.table(Table::Powers { prime })])
            }
            Gather::FromPowers(prime) => {
                call("FROM_POWERS", &[&number, &axis, &self.table(Table::Powers { prime })])
            }
            Gather::Sum { step, .. } => {
                let Step::Sum { terms, bounds, .. } = &self.context.pass.steps[step] else {
                    return None;
                };
                let holding = Holding { deal: exchange.to, paired: None };
                let (site, first) = (self.site(bounds, true, holding), terms.positions.start);
                call("SUM", &[&number, &site, &axis, &first, &self.terms(terms, holding)])
            }
        })
    }

    /// The last arguments of a sum.
    fn terms(&mut self, terms: &Terms, holding: Holding) -> String {
        let (count, stride) = (terms.positions.len(), terms.weight_stride);
        self.reach(&terms.weights.map, count as u64 * stride as u64, holding);
        format!("{count}, {}, {stride}", self.place(Verb::Multiply, &terms.weights, holding))
    }

    fn side(&mut self, verb: Verb, side: &Side, holding: Holding) -> String {
        if let Some((terms, stride)) = &side.sum {
            let site = self.site(&side.bounds, true, holding);
            self.reach(
                &side.place.map,
                terms.positions.len() as u64 * stride.unsigned_abs(),
                holding,
            );
            let place = self.place(verb, &side.place, holding);
            return call("LOAD_SUM", &[&site, &place, stride, &self.terms(terms, holding)]);
        }
        let name = match (verb, self.moves_in_pairs(side, holding)) {
            (Verb::Load, _) if side.place.frame.is_some() => "LOAD_FRAME",
            _ if side.place.frame.is_some() => "STORE_FRAME",
            (Verb::Load, false) => "LOAD",
            (Verb::Load, true) => "LOAD_PAIRS",
            (_, false) => "STORE",
            (_, true) => "STORE_PAIRS",
        };
        self.with_place(name, verb, &side.place, &side.bounds, holding)
    }

    /// Whether a register's two samples are always neighbours at an even index, and both in bounds or both out.
    fn moves_in_pairs(&self, side: &Side, holding: Holding) -> bool {
        let (Some(paired), Map { form, bends }) = (neighbours(holding), &side.place.map) else {
            return false;
        };
        let lens = self.lens(holding);
        let keeps_pairs = |(digit, stride): (usize, &i64)| {
            if digit == paired {
                *stride == 1
            } else {
                stride % 2 == 0 || (digit != BATCH && lens[digit] == 1)
            }
        };
        let parts_pairs = |bound: &Bound| {
            !bound.always_holds(&lens) && bound.map.forms().any(|form| form.strides[paired] != 0)
        };
        side.place.format == self.context.request.precision.real()
            && bends.is_empty()
            && form.origin % 2 == 0
            && form.strides.iter().enumerate().all(keeps_pairs)
            && !side.bounds.iter().any(parts_pairs)
    }

    fn action(&mut self, action: &Action, bounds: &[Bound], holding: Holding) -> String {
        match action {
            Action::Unary(unary) => self.unary(*unary, holding),
            Action::ClearOutside => call("CLEAR_OUTSIDE", &[&self.site(bounds, false, holding)]),
            Action::RealEnds { frequency, len, weight } => {
                let frequency = self.map(&frequency.clone().into(), 0, holding);
                call("REAL_ENDS", &[&self.site(bounds, false, holding), &frequency, len, weight])
            }
            Action::Reflect { frequency, len } => {
                let frequency = self.map(&frequency.clone().into(), 0, holding);
                call("REFLECT", &[&self.site(bounds, false, holding), &frequency, len])
            }
            Action::Weigh { index, at, weight } => {
                let (index, precision) =
                    (self.map(index, 0, holding), self.context.request.precision);
                call(
                    "WEIGH",
                    &[&self.site(bounds, false, holding), &index, at, &literal(*weight, precision)],
                )
            }
            Action::Alternate { index } => {
                let index = self.map(index, 0, holding);
                call("ALTERNATE", &[&self.site(bounds, false, holding), &index])
            }
            Action::With(verb, place) => {
                let name = match (verb, place.format.is_complex) {
                    (Verb::Load, _) => "LOAD",
                    (Verb::Store, _) => "STORE",
                    (Verb::Multiply, true) => "MULTIPLY",
                    (Verb::Multiply, false) => "SCALE_BY",
                    (Verb::Divide, true) => "DIVIDE",
                    (Verb::Divide, false) => "SHRINK_BY",
                    (Verb::LoadImaginary, _) => "LOAD_IMAGINARY",
                    (Verb::StoreImaginary, _) => "STORE_IMAGINARY",
                };
                self.with_place(name, *verb, place, bounds, holding)
            }
            Action::Custom { custom, indices, iteration } => {
                let site = self.site(bounds, true, holding);
                let first_map = self.listing.maps.len();
                indices.iter().for_each(|index| _ = self.map(index, 0, holding));
                let function = self.custom(custom, *iteration);
                call("CUSTOM", &[&site, &first_map, &indices.len(), &"x", &"index", &function])
            }
        }
    }

    fn unary(&mut self, unary: Unary, holding: Holding) -> String {
        let site = self.site(&[], false, holding);
        let (name, first, count) = match unary {
            Unary::Conjugate => return call("CONJUGATE", &[&site]),
            Unary::RealPart => return call("REAL_PART", &[&site]),
            Unary::Magnitude => return call("MAGNITUDE", &[&site]),
            Unary::Power => return call("POWER", &[&site]),
            Unary::Phase => return call("PHASE", &[&site]),
            Unary::Gain(first) => ("GAIN", first, 2),
            Unary::Offset(first) => ("OFFSET", first, 2),
            Unary::Decibels(first) => ("DECIBELS", first, 1),
        };
        let scalars =
            (first..first + count).map(|number| format!("scalar_{}", self.scalar(number)));
        call(name, &[&site, &joined(scalars)])
    }

    /// The place among the kernel's scalars of the request's with this number.
    fn scalar(&mut self, number: usize) -> usize {
        if number < LEADING_SCALARS {
            (0..number).for_each(|earlier| _ = intern(&mut self.listing.scalars, earlier));
        }
        intern(&mut self.listing.scalars, number)
    }

    /// The call of the function that holds the caller's code.
    fn custom(&mut self, custom: &Custom, iteration: u64) -> String {
        let bind = |&(_, operand): &(String, usize)| {
            let format = self.context.request.operands[operand].format;
            let (source, distance, is_written, framed_rank) =
                (Source::Operand(operand), 0, false, None);
            intern(
                &mut self.listing.buffers,
                Binding { source, format, distance, is_written, framed_rank },
            )
        };
        let buffers: Vec<usize> = custom.buffers.iter().map(bind).collect();
        let named: String = buffers.iter().map(|n| format!(", buffer_{n}")).collect();
        custom.scalars.clone().for_each(|number| _ = self.scalar(number));
        let number = intern(&mut self.listing.customs, (custom.clone(), buffers));
        format!(
            "custom_{number}(x, first_item + index[0], &index[1], first_iteration + {iteration}, scalars{named})"
        )
    }

    fn with_place(
        &mut self,
        name: &str,
        verb: Verb,
        place: &Place,
        bounds: &[Bound],
        holding: Holding,
    ) -> String {
        let site = self.site(bounds, !matches!(place.source, Source::Table(_)), holding);
        call(name, &[&site, &self.place(verb, place, holding)])
    }

    /// The arguments that give a place: its format, its buffer, and the way to each element.
    fn place(&mut self, verb: Verb, place: &Place, holding: Holding) -> String {
        let Place { source, format, map, lattice, frame } = place;
        let binding = Binding {
            source: source.clone(),
            format: *format,
            distance: map.form.strides[BATCH] as usize,
            is_written: verb.writes(),
            framed_rank: frame.as_ref().map(|(_, positions)| positions.len()),
        };
        let buffer = if let Source::Table(table) = source {
            self.table(table.clone())
        } else {
            format!("buffer_{}", intern(&mut self.listing.buffers, binding))
        };
        let format = match (format.is_complex, format.number == Number::F16) {
            _ if lattice.is_some() => "LATTICE",
            (false, false) => "REAL",
            (false, true) => "HALF",
            (true, false) if format.number != self.context.request.precision.number() => {
                "CONVERTED"
            }
            (true, false) => "COMPLEX",
            (true, true) => "COMPLEX_HALF",
        };
        let Some((framing, positions)) = frame else {
            return format!("{format}, {buffer}, {}", self.map(map, 0, holding));
        };
        self.reach(map, if framing.is_wide { 2 * MOST_NARROW_INDEX as u64 } else { 0 }, holding);
        let item = Form::digit(BATCH, map.form.strides.len());
        let first_map = self.map(&item.into(), 0, holding);
        positions.iter().for_each(|position| _ = self.map(position, 0, holding));
        let (several, wraps) = (bits(&framing.has_several), bits(&framing.wraps));
        let sizes = buffer.replace("buffer", "sizes");
        format!("{format}, {buffer}, {first_map}, {sizes}, {several}, {wraps}")
    }

    /// Short tables share one argument, since each buffer adds to the host's time for a launch.
    fn table(&mut self, table: Table) -> String {
        let tables = &mut self.listing.tables;
        if table.len() > MOST_SHORT_TABLE {
            return format!("table_{}", intern(tables, table));
        }
        let shared = tables.iter().position(|it| matches!(it, Table::Several(_)));
        let shared = shared.unwrap_or_else(|| intern(tables, Table::Several(Vec::new())));
        let mut start = 0;
        if let Table::Several(parts) = &mut tables[shared] {
            let earlier = intern(parts, table);
            start = parts[..earlier].iter().map(Table::room).sum();
        }
        format!("(table_{shared} + {start})")
    }

    /// A site that checks only those bounds that some point of the deal is outside of.
    fn site(&mut self, bounds: &[Bound], needs_line: bool, holding: Holding) -> usize {
        let (lens, first) = (self.lens(holding), self.listing.maps.len());
        for bound in bounds.iter().filter(|bound| !bound.always_holds(&lens)) {
            self.map(&bound.map, bound.limit, holding);
        }
        let bounds = self.listing.maps.len() - first;
        let order = holding.paired.filter(|pairs| pairs.order.is_some()).map(|pairs| {
            intern(&mut self.listing.orders, (self.context.pass.axis_of(pairs.digit), pairs))
        });
        let site = SiteRow {
            deal: self.first_deal + holding.deal,
            parts: if holding.paired.is_some() { 2 } else { 1 },
            checks_line: needs_line && self.context.has_idle_lanes,
            first_bound: if bounds > 0 { first } else { 0 },
            bounds,
            order,
        };
        intern(&mut self.listing.sites, site)
    }

    /// Makes indices wide enough for the map's, and for a `further` one.
    fn reach(&mut self, map: &Map, further: u64, holding: Holding) {
        let (low, high) = map.range(&self.lens(holding));
        let sizes = [low, high, map.form.strides[BATCH]].map(i64::unsigned_abs);
        let largest = &mut self.listing.largest_index;
        *largest = sizes.into_iter().fold(further.max(*largest), u64::max);
    }

    fn map(&mut self, map: &Map, limit: usize, holding: Holding) -> usize {
        self.reach(map, limit as u64, holding);
        let listing = &mut *self.listing;
        listing.maps.push(MapRow { form: listing.forms.len(), bends: map.bends.len(), limit });
        let row = |form: &Form| FormRow {
            pass: self.number,
            form: form.clone(),
            paired: neighbours(holding),
        };
        listing.forms.extend(map.forms().map(row));
        listing.maps.len() - 1
    }

    /// How far each digit runs among the samples held.
    fn lens(&self, holding: Holding) -> Vec<usize> {
        let PassContext { pass, arrangement, .. } = *self.context;
        let mut lens = pass.store.lens.clone();
        for (axis, digit) in pass.axis_digits().enumerate().skip(LANES + 1) {
            let parts = if neighbours(holding) == Some(digit) { 2 } else { 1 };
            lens[digit] = arrangement.deals[holding.deal].lens[axis] * parts;
        }
        if let Some(pairs) = holding.paired.filter(|pairs| pairs.order.is_some()) {
            lens[pairs.digit] = pairs.samples;
        }
        lens
    }
}
