//! Lists the steps that mix points: stages, exchanges and sums.

use super::{Lister, PassContext, call};
use crate::engine::text::joined;
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::map::Form;
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Gather, Mirror, Step, Table, Terms};
use crate::plan::ir::request::Verb;
use crate::plan::kernel::banks::Grid;
use crate::plan::kernel::deals::{Exchange, Holding};

/// A longer table of roots between two digits would take more than a megabyte or two.
const MOST_JOIN_SPAN: usize = 1 << 15;

impl Lister<'_> {
    pub(super) fn stage(&mut self, deal: usize, span: usize) -> String {
        let (radix, deal) = (self.context.arrangement.deals[deal].radix, self.first_deal + deal);
        if span == 1 {
            return call("FIRST_STAGE", &[&deal]);
        }
        call("NEXT_STAGE", &[&deal, &span, &self.table(Table::Stage { span, radix })])
    }

    pub(super) fn grid(&self, exchange: Exchange) -> Grid {
        let PassContext { arrangement, slot_bytes, most_slots, .. } = *self.context;
        let [from, to] = [exchange.from, exchange.to].map(|deal| &arrangement.deals[deal]);
        Grid::new(from, exchange.span, to, slot_bytes, most_slots)
    }

    /// Gives its number.
    pub(super) fn add_exchange(&mut self, exchange: Exchange, grid: Grid) -> usize {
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
    pub(super) fn mirror(&mut self, name: &str, place: usize, step: &Step) -> Option<String> {
        let Step::Mirror { digit, mirror, points, phases } = *step else { return None };
        let join = match mirror {
            Mirror::ToBothEnds => "to_both_ends",
            Mirror::ToHalves => "to_halves",
            Mirror::FromHalves => "from_halves",
        };
        let table = self.table(Table::Mirror { phases, points });
        Some(call(name, &[&place, &self.context.pass.axis_of(digit), &points, &join, &table]))
    }

    pub(super) fn pair_anew(&mut self, exchange: Exchange, holdings: [Holding; 2]) -> String {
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
    pub(super) fn join(&mut self, mut forms: [&Form; 2], len: usize, holding: Holding) -> String {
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

    pub(super) fn exchange(&mut self, exchange: Exchange) -> Option<String> {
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
                let kind = if terms.are_real { "REAL" } else { "COMPLEX" };
                call("SUM", &[&number, &site, &kind, &axis, &first, &self.terms(terms, holding)])
            }
        })
    }

    /// The last arguments of a sum.
    pub(super) fn terms(&mut self, terms: &Terms, holding: Holding) -> String {
        let stride = terms.weight_stride;
        self.reach(&terms.weights.map, terms.most as u64 * stride as u64, holding);
        let band = match &terms.bands {
            None => format!("0, {}, 1", terms.most),
            Some(bands) => {
                let place = self.place(Verb::Load, bands, holding);
                let field = |number: usize| format!("BAND({place}, point, {number})");
                joined([field(0), field(1), if terms.have_gaps { field(2) } else { "1".into() }])
            }
        };
        let weights = self.place(Verb::Multiply, &terms.weights, holding);
        format!("{band}, {}, {weights}, {stride}", terms.at_once())
    }
}
