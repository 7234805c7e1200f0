//! What is done to each item on its own: legs and reducers, with arrays between them.

use std::ops::Range;

use super::leg::{Context, Leg, Parts};
use super::rooms::Rooms;
use super::runner::Runner;
use crate::engine::reduction::Reducer;
use crate::engine::{Span, Temporary};
use crate::error::Result;
use crate::plan::Format;
use crate::runtime::interrupt::Pacer;

/// Where the data lies before or after a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    /// The program's input or output.
    Caller,
    /// The joiner's frames or rows, which are dense.
    Joiner,
    /// The route's array with this number.
    Array(usize),
}

#[derive(Clone)]
pub(super) enum Node {
    Leg(Box<Leg>),
    Reducer(Reducer, [Home; 2]),
}

/// Its first node is a leg and alone reads its input, and its last alone writes its output.
#[derive(Clone, Default)]
pub(crate) struct Route {
    pub(super) nodes: Vec<Node>,
    /// The format of each, and its elements for each item.
    pub(super) arrays: Vec<(Format, usize)>,
    /// Nodes that run so many times.
    pub(super) repeat: Option<(Range<usize>, u64)>,
    pub(super) rooms: Rooms,
    /// From one item of its output to the next.
    output_distance: usize,
}

/// How a route is called.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    pub(super) in_place: bool,
    /// Whether the items are all those of a call.
    pub(super) is_whole_call: bool,
    pub(super) first_iteration: u64,
}

impl Node {
    fn homes(&self) -> [Home; 2] {
        match self {
            Self::Leg(leg) => leg.homes,
            Self::Reducer(_, homes) => *homes,
        }
    }

    /// Those that it reads or writes.
    fn arrays(&self) -> Vec<usize> {
        let homes = self.homes().into_iter();
        let homes =
            homes.filter_map(|home| if let Home::Array(it) = home { Some(it) } else { None });
        let leg = if let Self::Leg(leg) = self { Some(leg) } else { None };
        homes.chain(leg.into_iter().flat_map(|leg| leg.operand_arrays())).collect()
    }
}

impl Route {
    pub(super) fn finished(mut self, output_distance: usize) -> Self {
        let mut lives: Vec<Option<Range<usize>>> = vec![None; self.arrays.len()];
        for (number, node) in self.nodes.iter().enumerate() {
            for array in node.arrays() {
                let life = lives[array].get_or_insert(number..number);
                // The next iteration needs what was written before the loop again.
                let repeated = self.repeat.as_ref().map(|(nodes, _)| nodes);
                let repeated = repeated.filter(|it| life.start < it.start && it.contains(&number));
                life.end = repeated.map_or(number + 1, |nodes| nodes.end);
            }
        }
        let bytes = self.arrays.iter().map(|(format, len)| len.saturating_mul(format.size()));
        self.rooms = Rooms::new(bytes.zip(lives.into_iter().map(Option::unwrap_or_default)));
        Self { output_distance, ..self }
    }

    pub(crate) fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.nodes
            .iter()
            .filter_map(|node| if let Node::Leg(it) = node { Some(&**it) } else { None })
    }

    pub(crate) fn first_leg(&self) -> &Leg {
        self.legs().next().expect("a route starts with a leg")
    }

    /// Its only node, if that needs no arrays and is not repeated.
    pub(super) fn lone_leg(&self) -> Option<&Leg> {
        match (&self.nodes[..], &self.arrays[..], &self.repeat) {
            ([Node::Leg(leg)], [], None) => Some(leg),
            _ => None,
        }
    }

    /// Between two nodes the data is in neither the input nor the output, so those can be one.
    pub(super) fn has_kernels_in_place(&self) -> bool {
        self.nodes.len() == 1
    }

    /// The count of a loop that holds all its steps.
    pub(super) fn whole_loop(&self) -> Option<u64> {
        let is_copy = |node: &Node| matches!(node, Node::Leg(leg) if leg.steps_beside_loop() == 0);
        let (count, beside) = match &self.repeat {
            Some((nodes, count)) => {
                (*count, [&self.nodes[..nodes.start], &self.nodes[nodes.end..]])
            }
            None => (self.first_leg().request.repeat.as_ref()?.count, [&self.nodes[..], &[]]),
        };
        beside.iter().all(|nodes| nodes.len() <= 1 && nodes.iter().all(is_copy)).then_some(count)
    }

    /// The same route, with its loop running `count` times.
    pub(super) fn repeated(&self, count: u64) -> Self {
        let mut route = self.clone();
        match (&mut route.repeat, &mut route.nodes[0]) {
            (Some((_, own)), _) => *own = count,
            (None, Node::Leg(leg)) => **leg = leg.repeated(count),
            _ => {}
        }
        route
    }

    /// The nodes in the order in which they run, each with the iterations done before it.
    fn sequence(&self) -> impl Iterator<Item = (&Node, u64)> {
        let (nodes, count) = self.repeat.clone().unwrap_or_default();
        let (before, after) = (&self.nodes[..nodes.start], &self.nodes[nodes.end..]);
        let body = &self.nodes[nodes];
        let turns = (0..count).flat_map(move |turn| body.iter().map(move |node| (node, turn)));
        before.iter().map(|node| (node, 0)).chain(turns).chain(after.iter().map(|node| (node, 0)))
    }
}

impl Runner {
    /// Enqueues `items`, which count from the start of the run, in chunks whose arrays fit.
    ///
    /// # Safety
    /// The route is this program's. `input` and `output` start at the first of `items`, have the
    /// route's formats and hold them all, as do the values' buffers from item 0. Nothing overlaps the
    /// output, except that in place the input is the same memory in a layout that agrees.
    pub(super) unsafe fn enqueue(
        &self,
        route: &Route,
        manner: Manner,
        [input, output]: [Parts<'_>; 2],
        items: Range<usize>,
    ) -> Result<()> {
        let Self { queue, values, program, .. } = self;
        let limit = program.options.scratch_limit;
        let (at_once, sizes, places) = route.rooms.lay_out(queue.limits(), limit, items.len());
        let _claim = values.claim(output.allocations());
        let held = sizes.into_iter().map(|bytes| Temporary::new(queue, bytes));
        let held = held.collect::<Result<Vec<_>>>()?;
        let span = |(&(number, start), (format, _)): (&(usize, usize), &(Format, usize))| {
            held[number].span().skip(start / format.size())
        };
        let arrays: Vec<Span<'_>> = places.iter().zip(&route.arrays).map(span).collect();
        let in_place = manner.in_place && route.has_kernels_in_place();
        let all = manner.is_whole_call.then_some(items.len());
        let mut pacer = route.repeat.as_ref().and_then(|(nodes, count)| {
            Pacer::new(
                queue,
                count.saturating_mul((nodes.len() * items.len().div_ceil(at_once)) as u64),
            )
        });
        for first in items.clone().step_by(at_once) {
            let (done, chunk) = (first - items.start, first..items.end.min(first + at_once));
            let input = input.skip(done * route.first_leg().request.input.distance);
            let output = output.skip(done * route.output_distance);
            for (node, turn) in route.sequence() {
                let at =
                    |home, end| if let Home::Array(it) = home { arrays[it].into() } else { end };
                let ends: [Parts<'_>; 2] =
                    [at(node.homes()[0], input), at(node.homes()[1], output)];
                // SAFETY: the caller's promise. The arrays hold the chunk, and those of one node
                // have rooms of their own. Whoever added custom code vouched for it.
                unsafe {
                    match node {
                        Node::Leg(leg) => {
                            let executable = self.executable(leg, in_place, all)?;
                            let first_iteration = manner.first_iteration + turn;
                            let context = Context { values, arrays: &arrays, first_iteration };
                            leg.bind(context, ends, chunk.clone(), |it| executable.run(queue, it))
                        }
                        Node::Reducer(reducer, _) => {
                            reducer.run(queue, ends.map(|end| end.first), chunk.len())
                        }
                    }
                }?;
                pacer.as_mut().map(Pacer::after_launch).transpose()?;
            }
        }
        Ok(())
    }
}
