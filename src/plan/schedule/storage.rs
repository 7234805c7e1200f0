//! Gives the data between passes a home, and so completes the passes.
//!
//! Between passes a cell lies where it will lie in the end: in the output if that can hold it,
//! and otherwise in scratch laid out in the same order. So all passes but the first run in place.
//! A pass that loads sums cannot, so scratch has a second half for those to move the data to.

use super::cuts::{Segment, innermost_first};
use super::rough_cost::SECTOR;
use crate::plan::ir::cells::{BATCH, Cells};
use crate::plan::ir::map::{Bound, Form};
use crate::plan::ir::pass::{Action, Pass, Place, Side, Source, Step, Terms};
use crate::plan::ir::request::{Access, Request};
use crate::plan::lower::walk::Walked;

/// Rows of scratch are padded to whole sectors once they have so many.
const LEAST_PADDED_SECTORS: usize = 8;

pub(crate) struct Storage<'a> {
    pub(crate) request: &'a Request,
    pub(crate) walked: &'a Walked,
    /// Whether rows of scratch may take more room so as to fill whole sectors.
    pub(crate) pads_rows: bool,
}

impl Storage<'_> {
    /// The passes, and the points of scratch that they need for each item.
    pub(crate) fn passes(&self, segments: &[Segment]) -> (Vec<Pass>, usize) {
        let mut segments = segments.to_vec();
        if let [only] = &segments[..]
            && !self.is_safe(&Source::Input, &Source::Output, only)
        {
            let nothing = self.walked.bundles.len()..self.walked.bundles.len();
            segments.push(Segment { bundles: nothing, tile: Vec::new(), cost: 1.0 });
        }
        let homes = self.homes(&segments);
        let boundaries =
            segments.iter().map(|segment| segment.bundles.start).chain([self.walked.bundles.len()]);
        let states: Vec<&Cells> =
            boundaries.map(|bundle| self.walked.cells_before(bundle)).collect();
        let half_at = |boundary: usize| {
            segments[..boundary].iter().filter_map(|segment| self.loaded_sum(segment)).count() % 2
        };
        let halves = Vec::from_iter((0..states.len()).map(half_at));
        let scratch = self.scratch_layouts([0, 1].map(|half| {
            let is_there = |&at: &usize| homes[at] == Source::Scratch && halves[at] == half;
            (0..states.len()).filter(is_there).map(|at| states[at]).collect()
        }));

        let side = |boundary: usize, writing: bool| {
            let cells = states[boundary];
            let (place, bounds) = match self.caller_buffer(&homes[boundary]) {
                Some((place, access, _)) => {
                    (place, cells.bounds_in(writing || access.callback.is_some()))
                }
                None => {
                    let format = self.request.precision.complex();
                    let layout = scratch[halves[boundary]].clone();
                    (Place::new(Source::Scratch, format, layout), cells.bounds())
                }
            };
            let elements = cells
                .axes
                .iter()
                .map(|axis| axis.live.len())
                .product::<usize>()
                .min(cells.lens.iter().product());
            let fetched = self.request.hop().filter(|_| boundary == 0).unwrap_or(elements);
            Side { place, bounds, lens: cells.lens.clone(), elements, fetched, sum: None }
        };
        let pass = |(number, segment)| {
            let mut pass = self.pass(segment, side(number, false), side(number + 1, true));
            // A store to part of a sector is slow, so each tile's lanes start where a sector does.
            let (lanes, store) = (pass.lane_digit(), &mut pass.store);
            if store.place.source == Source::Scratch && store.place.map.form.strides[lanes] == 1 {
                store.lens[lanes] = self.padded_len(states[number + 1], lanes);
            }
            pass
        };
        let scratch_points = scratch[0].strides[BATCH] as usize;
        (segments.into_iter().enumerate().map(pass).collect(), scratch_points)
    }

    /// The input or the output: its place, its access, and the cells for which it is laid out.
    fn caller_buffer(&self, source: &Source) -> Option<(Place, &Access, &Cells)> {
        let (access, cells) = match source {
            Source::Input => (&self.request.input, self.walked.cells_before(0)),
            Source::Output => (&self.request.output, &self.walked.end),
            _ => return None,
        };
        let place = Place::new(source.clone(), access.format, cells.address(access));
        let frame = access.framing.clone().map(|framing| (framing, cells.positions_in(access)));
        Some((Place { lattice: access.lattice, frame, ..place }, access, cells))
    }

    fn loaded_sum(&self, segment: &Segment) -> Option<&Terms> {
        self.walked.bundles[segment.bundles.clone()].first()?.sum()
    }

    /// Where the data lies before each pass and after the last.
    fn homes(&self, segments: &[Segment]) -> Vec<Source> {
        let mut homes = vec![Source::Input];
        for (number, pair) in segments.windows(2).enumerate() {
            let is_last = number + 2 == segments.len();
            let serves = |home: &Source| {
                self.can_hold(home, self.walked.cells_before(pair[1].bundles.start))
                    && self.is_safe(&homes[number], home, &pair[0])
                    && (!is_last || self.is_safe(home, &Source::Output, &pair[1]))
            };
            homes.push(
                [Source::Output, Source::Input].into_iter().find(serves).unwrap_or(Source::Scratch),
            );
        }
        homes.push(Source::Output);
        homes
    }

    fn can_hold(&self, home: &Source, cells: &Cells) -> bool {
        self.caller_buffer(home).is_some_and(|(_, access, laid_out_for)| {
            // An input can serve several cells with one element.
            (*home == Source::Output || (self.request.in_place && !access.strides.contains(&0)))
                && !self.request.leaves_to_callback(home)
                && access.format.number == self.request.precision.number()
                && (access.format.is_complex || cells.is_real)
                && access.framing.is_none()
                && access.shifted.is_empty()
                && access.reversed.is_empty()
                && access.lattice.is_none()
                && cells.fits_in(laid_out_for)
        })
    }

    /// Whether no work-group of the pass can overwrite what another has yet to read.
    fn is_safe(&self, from: &Source, to: &Source, segment: &Segment) -> bool {
        let (Some((from, ..)), Some((to, ..))) = (self.caller_buffer(from), self.caller_buffer(to))
        else {
            return true;
        };
        if from.source != to.source && !self.request.in_place {
            return true;
        }
        if self.loaded_sum(segment).is_some() {
            return false;
        }
        let lens = [segment.bundles.start, segment.bundles.end]
            .map(|bundle| &self.walked.cells_before(bundle).lens);
        let keeps_place = |digit: usize| {
            let both_dense = from.map.form.strides[digit] == 1 && to.map.form.strides[digit] == 1;
            from.stride_bytes(digit) == to.stride_bytes(digit)
                || (both_dense && segment.tile.contains(&digit))
                || (digit != BATCH && lens[0][digit] == 1 && lens[1][digit] == 1)
        };
        let is_plain = |place: &Place| {
            place.map.bends.is_empty() && place.map.form.origin == 0 && place.frame.is_none()
        };
        // A lattice moves elements anywhere within their item.
        let is_held = |digit: usize| segment.tile.contains(&digit) || lens[0][digit] == 1;
        let stays_in_tile =
            from.lattice.or(to.lattice).is_none() || (0..lens[0].len()).all(is_held);
        is_plain(&from) && is_plain(&to) && stays_in_tile && (0..lens[0].len()).all(keeps_place)
    }

    /// For each half of scratch, one layout with room for all its cells, so that passes within it
    /// run in place.
    fn scratch_layouts(&self, halves: [Vec<&Cells>; 2]) -> [Form; 2] {
        let order = innermost_first(&self.walked.end.address(&self.request.output).form.strides);
        let mut total = 0;
        let mut layouts = halves.map(|states| {
            let (mut form, mut size) = (self.walked.end.constant(total), 1);
            for &digit in &order {
                form.strides[digit] = size;
                let len = |cells: &&Cells| {
                    if size == 1 { self.padded_len(cells, digit) } else { cells.lens[digit] }
                };
                size *= states.iter().map(len).max().unwrap_or(0) as i64;
            }
            total += size;
            form
        });
        layouts.iter_mut().for_each(|form| form.strides[BATCH] = total);
        layouts
    }

    /// A digit's length in whole sectors, if the cells' bounds leave out what that adds.
    fn padded_len(&self, cells: &Cells, digit: usize) -> usize {
        let (len, sector) =
            (cells.lens[digit], SECTOR as usize / self.request.precision.point_bytes());
        let is_bounded = cells.bounds().contains(&Bound::new(cells.digit(digit), len));
        let gains = self.pads_rows && len >= LEAST_PADDED_SECTORS * sector;
        if is_bounded && gains { len.next_multiple_of(sector) } else { len }
    }

    fn pass(&self, segment: Segment, mut load: Side, store: Side) -> Pass {
        let loads_sum = self.loaded_sum(&segment).is_some();
        let bundles = &self.walked.bundles[segment.bundles];
        let iteration = bundles.first().map_or(0, |bundle| bundle.iteration);
        let mut steps: Vec<Step> =
            bundles.iter().flat_map(|bundle| bundle.steps.iter().cloned()).collect();
        if loads_sum && let Step::Sum { terms, bounds, lens } = steps.remove(0) {
            let form = &mut load.place.map.form;
            let stride = std::mem::take(&mut form.strides[terms.digit]);
            form.origin += terms.positions.start as i64 * stride;
            load = Side { bounds, lens, sum: Some((terms, stride)), ..load };
        }
        for step in &mut steps {
            if let Step::Sample(Action::Custom { iteration: own, .. }, _) = step {
                *own -= iteration;
            }
        }
        // Lanes go along the innermost digit of whichever side the tile does not already cover.
        let orders = [&load, &store].map(|side| {
            let mut order = innermost_first(&side.place.map.form.strides);
            order.retain(|&digit| store.lens[digit] > 1);
            order
        });
        let covers_load = orders[0].first().is_some_and(|digit| segment.tile.contains(digit));
        let order = orders[usize::from(covers_load)].iter().copied();
        let loops = order.filter(|digit| !segment.tile.contains(digit)).chain([BATCH]).collect();
        let mut operations: Vec<usize> = bundles
            .iter()
            .filter(|bundle| !bundle.steps.is_empty())
            .map(|bundle| bundle.operation)
            .collect();
        operations.dedup();
        Pass { tile: segment.tile, loops, load, steps, store, operations, iteration }
    }
}
