//! Runs the library's plans on the caller's memory.

use std::sync::{Arc, Mutex};

use clspectra::bindings::{Direction, SharedQueue, Untyped};
use clspectra::{Buffer, Event};

use crate::buffers::DeviceArray;
use crate::lock;
use crate::recipe::{Plans, Variant};
use crate::status::Result;

/// A recipe, built for one queue. The arrays that it is given have exactly the lengths that it needs.
pub(crate) struct Work {
    plans: Plans,
    /// It is held so that other plans on its queue find it.
    queue: Arc<SharedQueue>,
    /// For calls in place whose layouts do not allow that.
    input_copy: Mutex<Option<Buffer<u8>>>,
}

impl Work {
    pub fn new(variant: &Variant, queue: &Arc<SharedQueue>) -> Result<Arc<Self>> {
        let plans = (variant.build)(&queue.device)?;
        Ok(Arc::new(Self { plans, queue: queue.clone(), input_copy: Mutex::new(None) }))
    }

    pub fn run(&self, direction: Direction, input: &[u8], output: &mut [u8]) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        Ok(self.plan(direction).on_host(input, output)?)
    }

    /// The arrays start at the same place if `in_place`, and lie apart if not.
    pub fn enqueue(
        &self,
        direction: Direction,
        [input, output]: [DeviceArray; 2],
        in_place: bool,
        after: &[Event],
    ) -> Result<()> {
        let (plan, device) = (self.plan(direction), &self.queue.device);
        after.iter().try_for_each(|event| device.queue().wait_for(event))?;
        if output.bytes.is_empty() {
            return Ok(());
        }
        let (source, mut target) = (input.adopted.buffer, output.adopted.buffer);
        if !in_place {
            return Ok(plan.on_device(source.view(input.bytes)?, target.view_mut(output.bytes)?)?);
        }
        let both = input.bytes.start..input.bytes.end.max(output.bytes.end);
        if plan.in_place(target.view_mut(both)?)? {
            return Ok(());
        }
        let mut kept = lock(&self.input_copy);
        let copy = kept.take().map_or_else(|| device.zeros(input.bytes.len()), Ok)?;
        let copy = kept.insert(copy);
        copy.copy_from(source.view(input.bytes)?)?;
        Ok(plan.on_device((&*copy).into(), target.view_mut(output.bytes)?)?)
    }

    fn plan(&self, direction: Direction) -> &dyn Untyped {
        &*self.plans[if direction == Direction::Forward { 0 } else { self.plans.len() - 1 }]
    }
}
