//! The commands of a call, worked out once for all calls like it.

use std::sync::Arc;

use super::kernel::Command;
use super::{Bindings, Executable};
use crate::Queue;
use crate::error::Result;

/// It names no memory of a call's, so it keeps none alive and serves on any queue.
pub(crate) struct Recording {
    executable: Arc<Executable>,
    /// Those of each kernel.
    commands: Vec<Vec<Command>>,
    scratch_bytes: usize,
}

impl Recording {
    /// `None` if the call has a loop or several chunks, and so any number of commands.
    pub(crate) fn new(
        executable: &Arc<Executable>,
        bindings: &Bindings<'_>,
    ) -> Result<Option<Self>> {
        let (Executable { plan, kernels, .. }, items) = (&**executable, bindings.items);
        if items == 0 || plan.schedule.cycle.is_some() || executable.chunk_items(bindings)? < items
        {
            return Ok(None);
        }
        let commands = kernels.iter().map(|kernel| kernel.commands(bindings, 0..items, (0, 1)));
        Ok(Some(Self {
            executable: executable.clone(),
            commands: commands.collect::<Result<_>>()?,
            scratch_bytes: plan.scratch_bytes_for(items),
        }))
    }

    /// # Safety
    /// As for [`Executable::run`], and `bindings` differ from the recorded ones in their
    /// allocations at most.
    pub(crate) unsafe fn run(&self, queue: &Queue, bindings: &Bindings<'_>) -> Result<()> {
        let scratch = (self.scratch_bytes > 0).then(|| queue.scratch(self.scratch_bytes));
        let scratch = scratch.transpose()?;
        for (kernel, commands) in self.executable.kernels.iter().zip(&self.commands) {
            for command in commands {
                // SAFETY: the caller's promise, and the scratch holds all the items.
                unsafe { kernel.enqueue(queue, command, bindings, scratch.as_deref()) }?;
            }
        }
        Ok(())
    }
}
