//! The arrays of one call, on the host or on the device, and how they reach the kernels.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Countable, Histogram};
use crate::engine::histogram::{Input, Part};
use crate::host::{Call, Extent, HostOptions};
use crate::plan::histogram::{Batch, MAX_AXES, Stream, Strides};
use crate::runtime::Allocation;
use crate::{Buffer, Element, Error, Queue, Result, View, ViewMut};

/// An image on the host that is larger than this goes to the device in parts.
const HOST_ITEM_BYTES: u64 = 64 << 20;

/// The samples or the weights for a call of a [`Histogram`] or a
/// [`WeightedHistogram`](crate::WeightedHistogram).
///
/// Pass a `&Buffer<T>`, a [`View`], a `&[T]` or a `&Vec<T>`, or else an array of them with one for
/// each axis, such as `[&x, &y]`. Those on the host may be larger than the device's memory, and the
/// call then waits until they have been read.
#[derive(Clone, Debug)]
pub struct Arrays<'a, T> {
    arrays: Vec<Array<'a>>,
    element: PhantomData<T>,
}

#[derive(Clone, Copy, Debug)]
struct Array<'a> {
    memory: Memory<'a>,
    len: usize,
    element_bytes: usize,
    is_weights: bool,
}

#[derive(Clone, Copy, Debug)]
enum Memory<'a> {
    /// With the offset of the first element.
    Device(&'a Allocation, usize),
    Host(&'a [u8]),
}

impl<'a, T> Arrays<'a, T> {
    fn one(memory: Memory<'a>, len: usize) -> Self {
        let array = Array { memory, len, element_bytes: size_of::<T>(), is_weights: false };
        Self { arrays: vec![array], element: PhantomData }
    }
}

impl<'a, T: Element> From<View<'a, T>> for Arrays<'a, T> {
    fn from(view: View<'a, T>) -> Self {
        Self::one(Memory::Device(view.allocation(), view.offset()), view.len())
    }
}

impl<'a, T: Element> From<&'a Buffer<T>> for Arrays<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        View::from(buffer).into()
    }
}

impl<'a, T: Element> From<&'a [T]> for Arrays<'a, T> {
    fn from(slice: &'a [T]) -> Self {
        Self::one(Memory::Host(bytemuck::cast_slice(slice)), slice.len())
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for Arrays<'a, T> {
    fn from(vector: &'a Vec<T>) -> Self {
        vector.as_slice().into()
    }
}

impl<'a, T, A: Into<Arrays<'a, T>>, const N: usize> From<[A; N]> for Arrays<'a, T> {
    fn from(arrays: [A; N]) -> Self {
        arrays.into_iter().collect()
    }
}

/// For a number of axes that is known only at run time.
impl<'a, T, A: Into<Arrays<'a, T>>> FromIterator<A> for Arrays<'a, T> {
    fn from_iter<I: IntoIterator<Item = A>>(arrays: I) -> Self {
        let arrays = arrays.into_iter().flat_map(|more| more.into().arrays).collect();
        Self { arrays, element: PhantomData }
    }
}

impl<'a> Array<'a> {
    fn strides(&self, batch: &Batch) -> Strides {
        if self.is_weights { batch.places } else { batch.samples }
    }

    /// The bytes that a batch reaches over.
    fn bytes_of(&self, batch: &Batch) -> Range<usize> {
        let Range { start, end } = batch.span(self.strides(batch));
        start * self.element_bytes..end * self.element_bytes
    }

    /// As memory that starts with the first element of `batch`.
    fn part<'b>(&self, batch: &Batch, allocation: &'b Allocation) -> Part<'b> {
        Part { allocation, offset: -(self.strides(batch).start as isize) }
    }

    fn on_host(&self) -> Option<&'a [u8]> {
        match self.memory {
            Memory::Host(bytes) => Some(bytes),
            Memory::Device(..) => None,
        }
    }
}

/// The checked arrays of a call: those of the samples, and then any weights.
pub(super) struct Data<'a> {
    arrays: Vec<Array<'a>>,
    batch: Batch,
}

/// A stream of pixels, with the array on the host whose items are farthest apart. That one sets the
/// size of the chunks, and takes the fast route to the device. Each chunk fetches the others' parts.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    stream: Stream,
    leader: usize,
    pub bytes: &'a [u8],
}

impl<'a> Data<'a> {
    pub fn images(&self) -> usize {
        self.batch.images
    }

    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    pub fn is_on_host(&self) -> bool {
        self.arrays.iter().all(|array| array.on_host().is_some())
    }

    /// The size of the largest array on the host.
    pub fn host_bytes(&self) -> usize {
        self.arrays.iter().filter_map(Array::on_host).map(<[u8]>::len).max().unwrap_or(0)
    }

    /// The routes on which no item takes more than `budget` bytes of an array on the host.
    pub fn routes(&self, budget: usize) -> Vec<Route<'a>> {
        let on_host = || {
            let arrays = self.arrays.iter().enumerate();
            arrays.filter_map(|(number, array)| Some((number, array, array.on_host()?)))
        };
        let fits =
            |item: &Batch| on_host().all(|(_, array, _)| array.bytes_of(item).len() <= budget);
        let route = |stream: Stream| {
            let (leader, _, bytes) = on_host().max_by_key(|(_, array, bytes)| {
                (stream.distance(array.strides(&self.batch)) * array.element_bytes, bytes.len())
            })?;
            Some(Route { stream, leader, bytes })
        };
        self.batch.streams(fits).into_iter().filter_map(route).collect()
    }
}

/// The latest part of an array on the host, copied to the device.
#[derive(Default)]
struct Fetched {
    buffer: Option<Buffer<u8>>,
    bytes: Range<usize>,
}

impl Fetched {
    /// Samples that serve every image are copied only once.
    fn fetch(&mut self, queue: &Queue, array: &[u8], bytes: Range<usize>) -> Result<&Allocation> {
        let roomy = self.buffer.take().filter(|buffer| buffer.len() >= bytes.len());
        let buffer = roomy.map_or_else(|| queue.device().uninitialized(bytes.len()), Ok)?;
        let buffer = self.buffer.insert(buffer);
        if self.bytes != bytes {
            buffer.view_mut(..bytes.len())?.on(queue).write(&array[bytes.clone()])?;
            self.bytes = bytes;
        }
        Ok(ViewMut::from(buffer).allocation())
    }
}

impl<T: Countable> Histogram<T> {
    /// Fails unless `samples` are whole images that this plan can reach.
    pub(super) fn data<'a>(&self, samples: Arrays<'a, T>) -> Result<Data<'a>> {
        let (layout, arrays) = (&self.plan.task.layout, samples.arrays);
        let (wanted, given) = (layout.pixel.arrays(), arrays.len());
        if given != wanted {
            return Err(Error::invalid(match wanted {
                1 => format!("the plan takes one array of samples, not {given}"),
                _ => format!(
                    "the plan takes an array of samples for each of its {wanted} axes, not {given}: \
                     use the calls named `joint`, or channels({wanted}) for interleaved samples"
                ),
            }));
        }
        for (axis, array) in arrays.iter().enumerate() {
            self.check_reaches(array, "the input")?;
            if array.len != arrays[0].len {
                let expected = format!("{}, as for axis 0", arrays[0].len);
                return Err(Error::wrong_length(
                    &format!("the array for axis {axis}"),
                    expected,
                    array.len,
                ));
            }
        }
        Ok(Data { batch: layout.batch(arrays[0].len)?, arrays })
    }

    /// Fails unless there is also a weight for each pixel.
    pub(super) fn weighted_data<'a, W>(
        &self,
        samples: Arrays<'a, T>,
        weights: Arrays<'a, W>,
    ) -> Result<Data<'a>> {
        let mut arrays = self.data(samples)?.arrays;
        let [weights] = weights.arrays[..] else {
            let message = format!("the weights are one array, not {}", weights.arrays.len());
            return Err(Error::invalid(message));
        };
        self.check_reaches(&weights, "the array of weights")?;
        let batch = self.plan.task.layout.weighted_batch(arrays[0].len, weights.len)?;
        arrays.push(Array { is_weights: true, ..weights });
        Ok(Data { arrays, batch })
    }

    fn check_reaches(&self, array: &Array<'_>, what: &str) -> Result<()> {
        match array.memory {
            Memory::Device(allocation, _) => self.queue.check_owns(allocation, what),
            Memory::Host(_) => Ok(()),
        }
    }

    /// The most bytes on the host that go to the device as one item.
    pub(super) fn host_item_bytes(&self) -> usize {
        HOST_ITEM_BYTES.min(self.plan.task.limits.max_allocation) as usize
    }

    /// Calls `work` on all of `data`: at once if it is on the device, else chunk by chunk.
    ///
    /// The data is this plan's, and `work` gives it only to this plan's kernels.
    pub(super) fn for_each_input(
        &self,
        data: &Data<'_>,
        mut work: impl FnMut(&Input<'_>) -> Result<()> + Send,
    ) -> Result<()> {
        if data.host_bytes() == 0 && !data.batch.is_empty() {
            return self.with_input(data, data.batch, None, &mut Default::default(), &mut work);
        }
        data.routes(self.host_item_bytes()).into_iter().try_for_each(|route| {
            self.call(data, route, &mut work).run(route.bytes, &mut [], HostOptions::new())
        })
    }

    /// The call that gives each chunk on one of the routes of `data` to `work`.
    pub(super) fn call<'a>(
        &'a self,
        data: &'a Data<'a>,
        Route { stream, leader, .. }: Route<'_>,
        mut work: impl FnMut(&Input<'_>) -> Result<()> + Send + 'a,
    ) -> Call<'a, u8, u8> {
        let array = &data.arrays[leader];
        let first = array.bytes_of(&stream.within(0..1));
        let distance = stream.distance(array.strides(&data.batch)) * array.element_bytes;
        let place = (first.start, Extent::new(first.len(), first.len(), distance));
        let mut fetched = Default::default();
        Call::reading(&self.queue, stream.items(), place, move |items, view| {
            let chunk = Some((leader, &**view.allocation()));
            self.with_input(data, stream.within(items), chunk, &mut fetched, &mut work)
        })
    }

    /// Calls `work` on a part of the data's batch. `chunk` holds that part of one array already.
    fn with_input(
        &self,
        data: &Data<'_>,
        batch: Batch,
        chunk: Option<(usize, &Allocation)>,
        fetched: &mut [Fetched; MAX_AXES + 1],
        work: &mut dyn FnMut(&Input<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut parts = Vec::new();
        for (number, (array, fetched)) in data.arrays.iter().zip(fetched).enumerate() {
            parts.push(match (array.memory, chunk) {
                (Memory::Device(allocation, offset), _) => {
                    Part { allocation, offset: offset as isize }
                }
                (_, Some((leader, chunk))) if leader == number => array.part(&batch, chunk),
                (Memory::Host(bytes), _) => {
                    array.part(&batch, fetched.fetch(&self.queue, bytes, array.bytes_of(&batch))?)
                }
            });
        }
        let (samples, weights) = parts.split_at(self.plan.task.layout.pixel.arrays());
        // SAFETY: this plan's layout made the batch for arrays of these lengths, and each part
        // holds all that the batch reaches. `with_mask` checked the mask's length.
        work(&unsafe { Input::new(samples, weights.first().copied(), self.mask.as_ref(), batch) })
    }
}
