//! Plain transforms for a caller who answers for the buffers, as it must if they have callbacks:
//! those may reach any memory, in any format.

use std::sync::Arc;

use super::leg::{Parts, Source};
use super::region::Held;
use super::route::Node;
use super::values::{Reach, Slot};
use super::{Program, Runner};
use crate::engine::Span;
use crate::error::{Error, Result};
use crate::plan::ir::callback::{Callback, Function, is_c_name};
use crate::plan::ir::request::Access;
use crate::{Buffer, Device, Queue, View};

/// One of the two ends of a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    /// What it loads.
    Input,
    /// What it stores.
    Output,
}

impl Program {
    /// Multiplies the results of a plain transform.
    pub fn scale(&mut self, factor: f64) {
        self.values.scalars.iter_mut().take(2).for_each(|gain| *gain *= factor);
    }

    /// Leaves each element of one side of a plain transform to `function`.
    ///
    /// # Safety
    /// The program is run only by [`Runner::run_unchecked`], and `user_data` starts its memory.
    pub unsafe fn call_back(
        &mut self,
        side: Side,
        function: Function,
        is_planar: bool,
        user_data: Option<&Buffer<u8>>,
    ) -> Result<()> {
        let name = &function.name;
        if !is_c_name(name) {
            return Err(Error::invalid(format!("{name:?} is not the name of a C function")));
        }
        let format = self.options.precision.real();
        let [Node::Leg(leg)] = &mut self.first.nodes[..] else {
            return Err(Error::invalid("only a plain transform can have callbacks"));
        };
        let unindexed = Access::strided(format, vec![0; leg.request.shape.len()], 0);
        let plane =
            if side == Side::Input { Source::ImaginaryInput } else { Source::ImaginaryOutput };
        let imaginary = is_planar.then(|| leg.operand(unindexed.clone(), plane));
        let user_data = user_data.map(|buffer| {
            let held = Held::whole(View::from(buffer).allocation().clone(), format);
            self.values.slots.push(Slot::holding(&held, Reach::Unknown));
            leg.operand(unindexed, Source::Slot(self.values.slots.len() - 1))
        });
        let request = &mut leg.request;
        let access = if side == Side::Input { &mut request.input } else { &mut request.output };
        access.callback = Some(Arc::new(Callback { function, imaginary, user_data }));
        Ok(())
    }

    /// Whether its layouts allow calls in place.
    pub fn allows_in_place(&self) -> bool {
        self.check_in_place().is_ok()
    }
}

impl Runner {
    /// Compiles `program` for calls in place or out of place. The others compile at their first use.
    pub fn compile(device: &Device, mut program: Program, in_place: bool) -> Result<Self> {
        program.options.in_place = in_place;
        Self::new(device, program)
    }

    /// The bytes of scratch that are enough for a call on its batch. This compiles for such calls.
    pub fn scratch_bytes(&self, in_place: bool) -> Result<usize> {
        let (leg, items) =
            (self.program.first.first_leg(), self.program.options.batch.unwrap_or(0));
        let plan = &self.executable(leg, in_place, Some(items))?.plan;
        Ok(plan.scratch_bytes_for(plan.items_within(self.program.options.scratch_limit, items)?))
    }

    /// Enqueues the batch of a plain transform on `queue`. Each side has a buffer of real parts and
    /// one of imaginary parts, or else the same buffer twice. `scratch` serves if it is large enough.
    ///
    /// # Safety
    /// The program is a plain transform.
    /// Each buffer starts its memory, and holds all that its layout or its callback reaches. No two
    /// overlap, except that `in_place`, which the program allows, the sides are the same memory.
    /// Nothing else uses `queue` meanwhile.
    pub unsafe fn run_unchecked(
        &self,
        queue: &Queue,
        sides: [[&Buffer<u8>; 2]; 2],
        in_place: bool,
        scratch: Option<&Buffer<u8>>,
    ) -> Result<()> {
        let (leg, items) =
            (self.program.first.first_leg(), self.program.options.batch.unwrap_or(0));
        let ends = sides.map(|planes| {
            let [first, imaginary] = planes.map(|plane| Span::from(&View::from(plane)));
            Parts { first, imaginary }
        });
        // SAFETY: the caller's promise.
        let run = || unsafe { self.enqueue_lone_leg(leg, queue, in_place, ends, items) };
        match scratch {
            Some(lent) if lent.len() >= self.scratch_bytes(in_place)? => {
                queue.with_scratch(View::from(lent).allocation().clone(), run)
            }
            _ => run(),
        }
    }
}
