//! Gives the steps their arguments, and adds the rows and buffers that those stand for.

use super::{Binding, FormRow, Lister, MapRow, PassContext, SiteRow, intern, neighbours};
use crate::engine::frames::bits;
use crate::plan::Number;
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::frames::MOST_NARROW_INDEX;
use crate::plan::ir::map::{Bound, Form, Map};
use crate::plan::ir::pass::{Place, Source, Table};
use crate::plan::ir::request::Verb;
use crate::plan::kernel::deals::{Holding, LANES};

/// Plans share the tables that are longer than this, and make their own copies of the others.
const MOST_SHORT_TABLE: usize = 1 << 14;

impl Lister<'_> {
    /// The arguments that give a place: its format, its buffer, and the way to each element.
    pub(super) fn place(&mut self, verb: Verb, place: &Place, holding: Holding) -> String {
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
        // A relay in place has equal places, of which only the outer two are transient.
        let is_transient = self.context.transient_places.iter().any(|it| std::ptr::eq(*it, place));
        let is_rounded = verb.writes() && format.number.is_integer();
        let format = match (format.is_complex, format.number == Number::F16) {
            _ if lattice.is_some() => "LATTICE",
            (true, _) if is_rounded => "COMPLEX_INTEGER",
            (false, _) if is_rounded => "INTEGER",
            (true, _) if is_transient => "TRANSIENT",
            (false, _) if is_transient => "TRANSIENT_REAL",
            (false, false) => "REAL",
            (false, true) => "HALF",
            (true, false) if format.number != self.context.request.precision.number() => {
                "CONVERTED"
            }
            (true, false) => "COMPLEX",
            (true, true) => "COMPLEX_HALF",
        };
        if self.is_in_ring(place) {
            let mut within_item = map.clone();
            let distance = std::mem::take(&mut within_item.form.strides[BATCH]);
            let item = format!("({buffer} + tile->place_in_ring * {distance})");
            return format!("{format}, {item}, {}", self.map(&within_item, 0, holding));
        }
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
    pub(super) fn table(&mut self, table: Table) -> String {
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
    pub(super) fn site(&mut self, bounds: &[Bound], needs_line: bool, holding: Holding) -> usize {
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
    pub(super) fn reach(&mut self, map: &Map, further: u64, holding: Holding) {
        let (low, high) = map.range(&self.lens(holding));
        let sizes = [low, high, map.form.strides[BATCH]].map(i64::unsigned_abs);
        let largest = &mut self.listing.largest_index;
        *largest = sizes.into_iter().fold(further.max(*largest), u64::max);
    }

    pub(super) fn map(&mut self, map: &Map, limit: usize, holding: Holding) -> usize {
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
    pub(super) fn lens(&self, holding: Holding) -> Vec<usize> {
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
