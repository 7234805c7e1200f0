//! A signal that arrives in blocks on the host, with no wait for the device.

use super::Pipeline;
use crate::error::Result;
use crate::host::Extent;
use crate::{Element, HostStream, Scalar, View, ViewMut};

impl<T: Scalar> Pipeline<T> {
    /// A live stream, with up to `depth` blocks in flight. A full block has `block_items` items, or
    /// as many hops.
    ///
    /// The blocks are one signal, cut anywhere, as for [`stream`](Self::stream), whose limits apply.
    /// Each gives one result with the output that it completes, which can be empty. At the end,
    /// [`HostStream::flush`] gives that of an unfinished mean, maximum or overlap-add.
    ///
    /// ```
    /// use clspectra::{Device, Pipeline};
    ///
    /// let sums = Pipeline::<f32>::builder([4]).input::<f32>().hop(2).sum();
    /// let mut stream = sums.build(&Device::best()?)?.host_stream::<f32, f32>(2, 3)?;
    /// stream.submit(&[1.0, 2.0, 3.0, 4.0])?;
    /// stream.submit(&[5.0, 6.0, 7.0, 8.0])?;
    /// assert_eq!(stream.wait()?, Some(&[10.0][..]));
    /// assert_eq!(stream.wait()?, Some(&[18.0, 26.0][..]));
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn host_stream<I: Element, O: Element>(
        &self,
        block_items: usize,
        depth: usize,
    ) -> Result<HostStream<I, O>> {
        let mut frames = self.stream()?;
        self.runner.check_types::<I, O>()?;
        let from = &self.runner.program.input.array;
        let block_len = block_items.saturating_mul(from.layout.distance);
        // Whatever was carried over, a block completes at most `block_items` frames, and a flush gives no more than one does.
        let output_len = self.output_len(from.len_of(block_items))?;
        let work = move |len, block: View<'_, I>, output: ViewMut<'_, O>| match len {
            0 => frames.flush(output),
            _ => frames.push(block, output),
        };
        let ends = (Extent::dense(1), output_len);
        HostStream::with_work(&self.runner.queue, ends, block_len, depth, Box::new(work))
    }
}
