//! Lists a launch's steps, and fills the constant tables that they refer to by number.

mod callbacks;
mod rows;
mod samples;
mod transforms;

use std::fmt::Display;

use super::text::joined;
use crate::plan::Format;
use crate::plan::ir::callback::Function;
use crate::plan::ir::map::Form;
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Pass, Place, Source, Step, Table};
use crate::plan::ir::request::{Custom, Request, Verb};
use crate::plan::kernel::banks::Grid;
use crate::plan::kernel::deals::{Arrangement, Deal, Exchange, Holding, Move};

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
    pub(super) callbacks: Vec<Function>,
    /// The largest size of any index within one item.
    pub(super) largest_index: u64,
}

/// What is fixed while one pass is listed.
pub(super) struct PassContext<'a> {
    pub(super) request: &'a Request,
    pub(super) pass: &'a Pass,
    pub(super) arrangement: &'a Arrangement,
    /// Whether some group has lanes without a line.
    pub(super) has_idle_lanes: bool,
    pub(super) in_vector_lanes: bool,
    /// Whether its scratch is a relay's ring.
    pub(super) has_ring: bool,
    pub(super) transient_places: &'a [&'a Place],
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
    fn is_in_ring(&self, place: &Place) -> bool {
        self.context.has_ring && place.source == Source::Scratch
    }

    fn list(&mut self, step: &Move) -> Option<String> {
        let pass = self.context.pass;
        Some(match *step {
            Move::Load(holding) if self.is_in_ring(&pass.load.place) => {
                format!("{} leave_ring(tile);", self.side(Verb::Load, &pass.load, holding))
            }
            Move::Store(holding) if self.is_in_ring(&pass.store.place) => {
                format!("enter_ring(tile); {}", self.side(Verb::Store, &pass.store, holding))
            }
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
}
