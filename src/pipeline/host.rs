//! Pipelines on host slices.

use super::Pipeline;
use super::run::Progress;
use crate::engine::{Span, Temporary};
use crate::error::Result;
use crate::plan::Format;
use crate::{Element, HostOptions, Scalar, host};

impl<T: Scalar> Pipeline<T> {
    /// As [`run`](Self::run) for slices, and returns when `output` is complete. The items are
    /// streamed, so together they can be larger than the device's memory.
    pub fn run_host<I: Element, O: Element>(&self, input: &[I], output: &mut [O]) -> Result<()> {
        self.run_host_with(input, output, HostOptions::new())
    }

    /// [`run_host`](Self::run_host) with a memory limit or a progress callback, which counts the
    /// items of the input.
    pub fn run_host_with<I: Element, O: Element>(
        &self,
        input: &[I],
        output: &mut [O],
        options: HostOptions<'_>,
    ) -> Result<()> {
        let program = &*self.program;
        program.input.check(Format::of::<I>(), 1)?;
        program.output.check(Format::of::<O>(), 1)?;
        let items = program.count_items(input.len())?;
        program.check_output_len(output.len(), items)?;
        self.values.check_items(items)?;

        let (from, to) = (&program.input.array, &program.output.array);
        // Slices of no items need not reach their offsets.
        let input = (input.get(from.layout.offset..).unwrap_or_default(), from.extent);
        let mut output = output.get_mut(to.layout.offset..).unwrap_or_default();
        let mut progress = Progress::default();
        let Some(reducer) = program.frames_per_row().and(program.reducer.as_ref()) else {
            let output = (output, to.extent);
            return host::transform(
                &self.queue,
                items,
                input,
                output,
                options,
                |chunk, from, to| {
                    let ends = [Span::from(&from).into(), Span::from(&to).into()];
                    // SAFETY: the views hold the chunk, the chunks come in order, and the steps'
                    // buffers reach the last.
                    unsafe { self.advance(&mut progress, ends, chunk.len()) }
                },
            );
        };
        host::consume(&self.queue, items, input, options, |chunk, from| {
            let len = reducer.rows_from(&progress.open_row, chunk.len()) * to.len();
            let rows = output.split_off_mut(..len).unwrap_or_default();
            self.download(rows, |to| {
                // SAFETY: as above, and `to` holds the rows that the chunk completes.
                unsafe {
                    self.advance(&mut progress, [Span::from(&from).into(), to.into()], chunk.len())
                }
            })
        })?;
        let len = if progress.open_row.frames() > 0 { to.len() } else { 0 };
        // SAFETY: `to` holds a row if one is open.
        self.download(&mut output[..len], |to| unsafe { self.close_row(&mut progress, to) })
    }

    /// Fills `output` with what `write` leaves in device memory of its size.
    pub(super) fn download<O: Element>(
        &self,
        output: &mut [O],
        write: impl FnOnce(Span<'_>) -> Result<()>,
    ) -> Result<()> {
        let temporary = Temporary::new(&self.queue, size_of_val(output))?;
        write(temporary.span())?;
        temporary.view(output.len()).read_into(output)
    }
}
