//! What complex and real plans share: their kernels, and the checks of a call.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::norm::Direction;
use super::spec::Spec;
use super::tuned;
use crate::engine::parallel::map_in_parallel;
use crate::engine::{Bindings, Description, Executable, Span, peak_memory};
use crate::error::{Error, Result};
use crate::{Device, Element, Queue, View, ViewMut};

#[derive(Clone)]
pub(super) struct Transform {
    shared: Arc<Shared>,
    pub(super) queue: Queue,
}

struct Shared {
    spec: Spec,
    device: Device,
    description: Description,
    /// By direction, then out of place and in place. Those not planned for come at their first use.
    executables: [[OnceLock<Arc<Executable>>; 2]; 2],
}

impl Transform {
    pub(super) fn new(device: &Device, spec: Spec) -> Result<Self> {
        let in_place = spec.is_planned_in_place;
        let prepare =
            |direction| Ok((direction, tuned::prepare(device, &spec, direction, in_place)?));
        let directions = spec.distinct_directions().to_vec();
        // Two measurements at once would time each other.
        let prepared: Vec<Result<_>> = if spec.measures {
            directions.into_iter().map(prepare).collect()
        } else {
            map_in_parallel(directions, prepare)
        };
        let prepared: Vec<_> = prepared.into_iter().collect::<Result<_>>()?;
        let description = Description::new(prepared.iter().map(|(_, prepared)| prepared));
        let executables: [[OnceLock<_>; 2]; 2] = Default::default();
        for (direction, (executable, _)) in prepared {
            executable.items_within(spec.scratch_limit, 1)?;
            executables[direction as usize][usize::from(in_place)].get_or_init(|| executable);
        }
        let shared = Shared { spec, device: device.clone(), description, executables };
        Ok(Self { shared: Arc::new(shared), queue: device.queue().clone() })
    }

    pub(super) fn peak_memory(device: &Device, spec: &Spec, items: usize) -> Result<usize> {
        let planned = |&direction| {
            let request = spec.request(direction, spec.is_planned_in_place);
            let stored = tuned::stored_plan(device, spec, direction, &request);
            (request, stored)
        };
        peak_memory(
            device,
            spec.distinct_directions().iter().map(planned).collect(),
            spec.scratch_limit,
            items,
        )
    }

    pub(super) fn spec(&self) -> &Spec {
        &self.shared.spec
    }

    pub(super) fn description(&self) -> &Description {
        &self.shared.description
    }

    pub(super) fn on(&self, queue: &Queue) -> Result<Self> {
        self.shared.device.check_queue(queue)?;
        Ok(Self { shared: self.shared.clone(), queue: queue.clone() })
    }

    /// `I` and `O` are the element types of the spec's sides in this direction.
    pub(super) fn out_of_place<I: Element, O: Element>(
        &self,
        direction: Direction,
        input: View<'_, I>,
        output: ViewMut<'_, O>,
    ) -> Result<()> {
        let items = self.spec().count_items(direction, input.len(), output.len())?;
        let offsets = self.spec().sides(direction).map(|array| array.layout.offset);
        // SAFETY: the lengths hold the items, and a `ViewMut` shares no memory with another view.
        unsafe {
            self.enqueue(
                direction,
                false,
                [Span::from(&input).skip(offsets[0]), Span::from(&output).skip(offsets[1])],
                items,
            )
        }
    }

    /// `input` and `output` view the same memory, with the element types of the spec's sides.
    pub(super) fn in_place<I: Element, O: Element>(
        &self,
        direction: Direction,
        input: View<'_, I>,
        output: View<'_, O>,
    ) -> Result<()> {
        self.spec().check_in_place()?;
        let items = self.spec().count_items(direction, input.len(), output.len())?;
        let offsets = self.spec().sides(direction).map(|array| array.layout.offset);
        // SAFETY: the lengths hold the items, and the layouts were found to start at one address.
        unsafe {
            self.enqueue(
                direction,
                true,
                [Span::from(&input).skip(offsets[0]), Span::from(&output).skip(offsets[1])],
                items,
            )
        }
    }

    /// # Safety
    /// The spans start at the first item, have the element types of the spec's sides, and hold
    /// `items`. They are the same memory if `in_place`, and apart if not.
    pub(super) unsafe fn enqueue(
        &self,
        direction: Direction,
        in_place: bool,
        [input, output]: [Span<'_>; 2],
        items: usize,
    ) -> Result<()> {
        self.queue.check_owns(input.allocation, "the input")?;
        self.queue.check_owns(output.allocation, "the output")?;
        let (scalars, scratch_limit) = (self.spec().scalars(direction), self.spec().scratch_limit);
        let bindings =
            Bindings { scalars: &scalars, scratch_limit, ..Bindings::new(input, output, items) };
        // SAFETY: the caller's promise.
        unsafe { self.executable(direction, in_place)?.run(&self.queue, &bindings) }
    }

    pub(super) fn executable(&self, direction: Direction, in_place: bool) -> Result<&Executable> {
        let Shared { spec, device, executables, .. } = &*self.shared;
        if !spec.directions.contains(&direction) {
            return Err(Error::invalid("this plan was built for the other direction only"));
        }
        let direction = spec.kernel_direction(direction);
        let slot = &executables[direction as usize][usize::from(in_place)];
        if let Some(executable) = slot.get() {
            return Ok(executable);
        }
        let (executable, _) = tuned::prepare(device, spec, direction, in_place)?;
        Ok(slot.get_or_init(|| executable))
    }
}

impl fmt::Debug for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shared.spec.fmt(f)
    }
}
