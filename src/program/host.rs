//! Programs on host slices, and live streams. Slices travel as bytes, whatever their types.

use bytemuck::{cast_slice, cast_slice_mut};

use super::progress::Progress;
use super::runner::Runner;
use super::{End, Program};
use crate::engine::{Span, Temporary};
use crate::error::{Error, Result};
use crate::host::{Call, Places};
use crate::plan::Format;
use crate::{Element, HostOptions, HostStream, View, ViewMut};

impl Runner {
    pub(crate) fn run_host<I: Element, O: Element>(
        &self,
        input: &[I],
        output: &mut [O],
        options: HostOptions<'_>,
    ) -> Result<()> {
        self.check_types::<I, O>()?;
        self.run_bytes(cast_slice(input), cast_slice_mut(output), options)
    }

    /// A call that several devices can share, on the bytes of these slices.
    pub(crate) fn host_call<I: Element, O: Element>(
        &self,
        input: &[I],
        output: &[O],
    ) -> Result<Call<'_, u8, u8>> {
        if self.program.joins_items() {
            return Err(Error::invalid(
                "a reduction across frames, or an overlap-add, needs them in order, so devices cannot \
                 share it: use one device",
            ));
        }
        self.check_types::<I, O>()?;
        Ok(self.call(self.places(size_of_val(input), size_of_val(output))?))
    }

    pub(crate) fn run_bytes(
        &self,
        input: &[u8],
        mut output: &mut [u8],
        options: HostOptions<'_>,
    ) -> Result<()> {
        let places = self.places(input.len(), output.len())?;
        // A callback may write a buffer, or wait for a thread that does. Chunks then claim their own.
        let _claim = (!options.has_callback()).then(|| self.values.claim([]));
        if !self.program.joins_items() {
            return self.call(places).run(input, output, options);
        }
        // A joiner's output has no layout, so its rows start at once.
        let (size, mut progress) = (self.program.output.format.size(), Progress::default());
        let call = Call::reading(&self.queue, places.items, places.input, |chunk, from| {
            let rows = output.split_off_mut(..self.completed_len(&progress, chunk.len()) * size);
            // SAFETY: the view holds the chunk from the start of its allocation, the chunks come in
            // order, the steps' buffers reach the last, and `to` holds the rows that it completes.
            self.download(rows.unwrap_or_default(), |to| unsafe {
                self.advance(&mut progress, [Span::from(&from).into(), to.into()], chunk.len())
            })
        });
        call.run(input, &mut [], options)?;
        let row = &mut output[..self.open_len(&progress) * size];
        // SAFETY: `to` holds the rows that are open.
        self.download(row, |to| unsafe { self.close_rows(&mut progress, to) })
    }

    /// For a program that gives an item for each item, and has no buffer with an array for each.
    pub(crate) fn stream<I: Element, O: Element>(
        &self,
        block_items: usize,
        depth: usize,
    ) -> Result<HostStream<I, O>> {
        self.check_types::<I, O>()?;
        let Program { input: End { array: from, .. }, output: End { array: to, .. }, .. } =
            &*self.program;
        if from.layout.offset != 0 || to.layout.offset != 0 {
            return Err(Error::invalid(
                "a stream's blocks start with their first item: build the plan without offsets",
            ));
        }
        if let Some(batch) = self.program.options.batch.filter(|&batch| block_items > batch) {
            return Err(Error::invalid(format!(
                "a block of {block_items} items is more than the plan's batch of {batch}"
            )));
        }
        // Any compiling comes before the first block.
        self.executable(self.program.first.first_leg(), false, None)?;
        let runner = self.clone();
        let work = move |items, input: View<'_, I>, output: ViewMut<'_, O>| {
            let ends = [Span::from(&input).into(), Span::from(&output).into()];
            // SAFETY: the views hold the block, which is no more than the batch.
            unsafe { runner.advance(&mut Progress::default(), ends, items) }
        };
        HostStream::new(&self.queue, (from.extent, to.extent), block_items, depth, work)
    }

    /// Fills `output` with what `write` leaves in device memory of its size.
    pub(crate) fn download<O: Element>(
        &self,
        output: &mut [O],
        write: impl FnOnce(Span<'_>) -> Result<()>,
    ) -> Result<()> {
        let temporary = Temporary::new(&self.queue, size_of_val(output))?;
        write(temporary.span())?;
        temporary.view(output.len()).read_into(output)
    }

    fn call(&self, places: Places) -> Call<'_, u8, u8> {
        Call::new(&self.queue, places, |chunk, from, to| {
            let mut progress =
                Progress { items: chunk.start, rows: chunk.start, ..Progress::default() };
            let ends = [Span::from(&from).into(), Span::from(&to).into()];
            // SAFETY: the views hold the chunk from the start of their allocations, and the steps'
            // buffers reach the last.
            unsafe { self.advance(&mut progress, ends, chunk.len()) }
        })
    }

    pub(crate) fn check_types<I: Element, O: Element>(&self) -> Result<()> {
        self.program.input.check(Format::of::<I>(), 1)?;
        self.program.output.check(Format::of::<O>(), 1)
    }

    /// Where the items lie in slices of so many bytes.
    pub(crate) fn places(&self, input_bytes: usize, output_bytes: usize) -> Result<Places> {
        let Program { input, output, .. } = &*self.program;
        let (from, to) = (input.format.size(), output.format.size());
        let items = self.check_lens(input_bytes / from, output_bytes / to)?;
        Ok(Places { items, input: input.array.in_bytes(from), output: output.array.in_bytes(to) })
    }
}
