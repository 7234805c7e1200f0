//! The device memory that programs take.

use std::collections::HashSet;

use super::Program;
use super::route::Node;
use super::values::Content;
use crate::Device;
use crate::engine::{claimed_limits, tables_of};
use crate::error::Result;
use crate::plan::Plan;

/// The most bytes that the programs of one plan take, each run in turn on so many items, beside the
/// caller's buffers. Nothing is allocated or compiled.
pub(crate) fn peak_memory<'a>(
    device: &Device,
    runs: impl IntoIterator<Item = (&'a Program, usize)>,
) -> Result<usize> {
    let (limits, mut tables) = (device.limits(), HashSet::new());
    // A queue has one scratch, which grows to the largest need, and keeps its temporary memory.
    let (mut scratch, mut parts) = (0, Vec::new());
    for (program, items) in runs {
        let mut program = program.clone();
        program.spread_few_items(limits);
        let Program { options, values, joiner, .. } = &program;
        let own = values.slots.iter().filter(|slot| matches!(slot.content, Content::Table(_)));
        parts.extend(own.map(|slot| slot.len.saturating_mul(slot.format.size())));
        let mut counts = [items; 2];
        if let Some(joiner) = joiner.as_ref().filter(|_| items > 0) {
            let at_once = joiner.frames_at_once(limits, options.scratch_limit, items);
            counts = [at_once, program.output_items(at_once)];
            parts.extend([at_once * joiner.frame_bytes(), joiner.working_bytes(limits, at_once)]);
            parts.extend(program.last.as_ref().map(|_| counts[1] * joiner.row_bytes()));
        }
        let mut legs = Vec::new();
        for (route, items) in program.routes().zip(counts) {
            let (at_once, arrays, _) = route.rooms.lay_out(limits, options.scratch_limit, items);
            let at_once = at_once.min(items);
            let working = |node: &Node| match node {
                Node::Reducer(reducer, _) => reducer.working_bytes(at_once),
                Node::Leg(_) => 0,
            };
            parts.extend(arrays.into_iter().filter(|_| items > 0));
            parts.extend(route.nodes.iter().map(working).max());
            legs.extend(route.legs().map(|leg| (leg, items, at_once)));
        }
        for (leg, items, at_once) in legs {
            let mut variants =
                Vec::from([None, Some(items)].map(|items| leg.variant(options.in_place, items)));
            variants.dedup();
            for variant in variants {
                let (request, stored) = program.request_and_stored_plan(device, leg, variant);
                let plan =
                    stored.map_or_else(|| Plan::new(&request, &claimed_limits(device)), Ok)?;
                tables.extend(
                    tables_of(&request, &plan).map(|table| (table, plan.budget.point_bytes)),
                );
                let frames = at_once.saturating_mul(leg.frames());
                let together = plan.items_within(options.scratch_limit, frames)?;
                scratch = scratch.max(plan.scratch_bytes_for(together));
            }
        }
    }
    let tables = tables.iter().map(|(table, size)| table.len().saturating_mul(*size));
    Ok(tables.chain(parts).fold(scratch, usize::saturating_add))
}
