//! Writes a listing's rows as the constant tables of `cl/common/tile.cl` and `maps.cl`.

use std::fmt::Display;

use super::listing::{FormRow, Listing};
use super::text::{Text, braces, joined};
use crate::plan::ir::pairs::Run;
use crate::plan::ir::pass::{Loop, Pass};
use crate::plan::launch::Launch;

/// A loop axis of a kernel: neighbouring loops that every form treats as one.
struct LoopAxis {
    innermost: Loop,
    count: usize,
    pitch: usize,
}

/// The loop axes of pass `number`, the outermost first.
fn loop_axes(listing: &Listing, number: usize, loops: Vec<Loop>) -> Vec<LoopAxis> {
    let (mut axes, mut pitch): (Vec<LoopAxis>, usize) = (Vec::new(), 1);
    for next in loops {
        let continues = |inner: &&mut LoopAxis| {
            let mut forms = listing.forms.iter().filter(|row| row.pass == number);
            forms.all(|FormRow { form, .. }| {
                next.stride(form) == inner.innermost.stride(form) * inner.count as i64
            })
        };
        match axes.last_mut().filter(continues) {
            Some(inner) => inner.count *= next.count,
            None => axes.push(LoopAxis { innermost: next, count: next.count, pitch }),
        }
        pitch *= next.count;
    }
    // The batch has no end that the kernel knows of.
    axes.last_mut().into_iter().for_each(|outermost| outermost.count = 0);
    axes.reverse();
    axes
}

/// `len` values in braces: the items, and then `filler`.
fn array<T: Display + Clone>(items: impl IntoIterator<Item = T>, filler: T, len: usize) -> String {
    braces(items.into_iter().chain(std::iter::repeat(filler)).take(len))
}

impl Text {
    /// `STEM_0`, `STEM_1` and so on.
    fn define_each(&mut self, stem: &str, values: impl Iterator<Item = usize>) {
        for (row, value) in values.enumerate() {
            self.define(format_args!("{stem}_{row}"), value);
        }
    }

    /// C has no empty arrays, so an empty table gets a row of zeros.
    fn define_table(&mut self, name: &str, rows: impl Iterator<Item = String>) {
        let rows: Vec<String> = rows.map(|row| format!("{{{row}}}")).collect();
        self.define(name, if rows.is_empty() { "{{0}}".to_owned() } else { braces(rows) });
    }

    /// Gives the largest of the counts that they define for `EACH`, apart from those of registers.
    pub(super) fn define_tables(
        &mut self,
        listing: &Listing,
        passes: &[Pass],
        launch: &Launch,
    ) -> usize {
        let group_size = launch.geometries[0].group_size;
        let loops: Vec<_> = passes
            .iter()
            .enumerate()
            .map(|(number, pass)| loop_axes(listing, number, launch.loops(pass)))
            .collect();
        let loop_rank = loops.iter().map(Vec::len).max().unwrap_or(1);
        let tile_rank = 1 + passes.iter().map(|pass| pass.tile.len()).max().unwrap_or(0);
        self.define("LOOP_AXES", loop_rank);
        self.define("TILE_AXES", tile_rank);
        let most_bends = listing.maps.iter().map(|map| map.bends).max().unwrap_or(0);
        let most_bounds = listing.sites.iter().map(|site| site.bounds).max().unwrap_or(0);
        self.define("MOST_BENDS", most_bends).define("MOST_BOUNDS", most_bounds);

        let deals = listing.deals.iter().map(|(pass, deal)| {
            let (radix, axis, butterflies) = (deal.radix, deal.axis, deal.butterflies());
            let [count, pitch] =
                [deal.counts(), deal.pitches()].map(|values| array(values, 1, tile_rank));
            let loop_count = array(loops[*pass].iter().map(|axis| axis.count), 1, loop_rank);
            let loop_pitch = array(loops[*pass].iter().map(|axis| axis.pitch), 1, loop_rank);
            format!(
                "{radix}, {axis}, {butterflies}, 0, {count}, {pitch}, {loop_count}, {loop_pitch}"
            )
        });
        self.define_table("DEALS", deals);
        self.define_each("ROUNDS", listing.deals.iter().map(|(_, deal)| deal.rounds(group_size)));
        self.define_each("RADIX", listing.deals.iter().map(|(_, deal)| deal.radix));
        let forms = listing.forms.iter().map(|FormRow { pass, form, paired }| {
            let stride =
                |&digit: &usize| form.strides[digit] * if *paired == Some(digit) { 2 } else { 1 };
            let tile = array(
                std::iter::once(0).chain(passes[*pass].tile.iter().map(stride)),
                0,
                tile_rank,
            );
            let loops =
                array(loops[*pass].iter().map(|axis| axis.innermost.stride(form)), 0, loop_rank);
            format!(
                "{}, {}, {tile}, {loops}",
                form.origin,
                paired.map_or(0, |digit| form.strides[digit])
            )
        });
        self.define_table("FORMS", forms);
        self.define_table(
            "MAPS",
            listing.maps.iter().map(|map| format!("{}, {}, {}", map.form, map.bends, map.limit)),
        );
        let sites = listing.sites.iter().map(|site| {
            let order = site.order.map_or(-1, |order| order as i64);
            format!("{}, {order}", joined([site.checks_line.into(), site.first_bound, site.bounds]))
        });
        let orders = listing.orders.iter().map(|(axis, pairs)| {
            let run = |run: Run| braces([run.first, run.step, run.start as i64, run.end as i64]);
            let parts = braces(pairs.order_or_neighbours().parts.map(run));
            format!("{axis}, {}, {parts}", pairs.samples)
        });
        self.flag("HAS_ORDERS", !listing.orders.is_empty()).define_table("ORDERS", orders);
        self.define_table("SITES", sites);
        self.define_each("DEAL", listing.sites.iter().map(|site| site.deal));
        self.define_each("PARTS", listing.sites.iter().map(|site| site.parts));
        let exchanges = listing.exchanges.iter().map(|(exchange, grid, reuses_slots)| {
            let (from, to, span, axis) = (exchange.from, exchange.to, exchange.span, grid.axis);
            let mut filled = grid.lens;
            if let Some((axis, gather)) = exchange.gather {
                filled[axis] = gather.len();
            }
            let [filled, pitches] =
                [filled, grid.pitches].map(|values| array(values, 0, tile_rank));
            format!(
                "{from}, {to}, {span}, {filled}, {pitches}, {axis}, {}, {}, {}",
                grid.period,
                grid.pad,
                u8::from(*reuses_slots)
            )
        });
        self.define_table("EXCHANGES", exchanges);
        self.define_each("FROM", listing.exchanges.iter().map(|(exchange, ..)| exchange.from));
        self.define_each("TO", listing.exchanges.iter().map(|(exchange, ..)| exchange.to));
        loop_rank.max(tile_rank).max(most_bends).max(most_bounds)
    }
}
