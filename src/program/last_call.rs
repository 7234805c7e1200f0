//! Repeats a runner's last call. A small transform takes no longer than working out its commands.

use std::sync::Mutex;

use super::leg::{Context, Leg, Parts};
use super::runner::Runner;
use crate::Queue;
use crate::engine::{Bindings, Recording};
use crate::error::Result;

#[derive(Default)]
pub(super) struct LastCall(Mutex<Option<(Call, Option<Recording>)>>);

/// All that decides a call's commands, beside the runner's program and values.
#[derive(PartialEq)]
struct Call {
    in_place: bool,
    items: usize,
    offsets: [[usize; 2]; 2],
}

/// The clone of a runner starts afresh, since it may get other values.
impl Clone for LastCall {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Runner {
    /// Enqueues a whole call.
    ///
    /// # Safety
    /// As for [`Self::enqueue`], from item 0. The program is nothing but `leg`.
    pub(super) unsafe fn enqueue_lone_leg(
        &self,
        leg: &Leg,
        queue: &Queue,
        in_place: bool,
        ends: [Parts<'_>; 2],
        items: usize,
    ) -> Result<()> {
        let offsets = ends.map(|end| [end.first.offset, end.imaginary.offset]);
        let call = Call { in_place, items, offsets };
        let executable = self.executable(leg, in_place, Some(items))?;
        let _claim = self.values.claim(ends[1].allocations());
        let run = |bindings: &Bindings<'_>| {
            // A thread does not wait for another, whose queue may be full.
            let mut last = self.last_call.0.try_lock().ok();
            if let Some(last) = &mut last
                && last.as_ref().is_none_or(|(last, _)| *last != call)
            {
                **last = Some((call, Recording::new(executable, bindings)?));
            }
            // SAFETY: the caller's promise, and a recording is of a call like this one. Whoever
            // added custom code vouched for it.
            unsafe {
                match last.as_deref() {
                    Some(Some((_, Some(recording)))) => recording.run(queue, bindings),
                    _ => executable.run(queue, bindings),
                }
            }
        };
        let context = Context { values: &self.values, arrays: &[], first_iteration: 0 };
        leg.bind(context, ends, 0..items, run)
    }
}
