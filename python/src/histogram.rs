//! Histograms of plain samples.

use std::borrow::Cow;

use clspectra::bindings::{aligned, copy_bins};
use clspectra::interop::Access::{ReadOnly, ReadWrite};
use clspectra::{Arrays, Buffer, Countable, Element, Histogram, Moments};
use pyo3::prelude::*;

use crate::arrays::{Bytes, Memory, with_sample, with_type};
use crate::calls::{watched, with_drivers};
use crate::device::Device;
use crate::error::Result;
use crate::plan::count_run;

/// A type's name, and the arrays of that type.
type Typed<M> = (String, M);

/// Writes a `u64` count for each bin, or with weights a float, their sum. Each axis has `f64`
/// edges, and an array of samples unless they are interleaved in one.
#[pyfunction]
pub fn histogram(
    py: Python<'_>,
    device: &Device,
    edges: Vec<Bytes>,
    samples: Typed<Vec<Memory>>,
    weights: Option<Typed<Memory>>,
    output: Typed<Memory>,
) -> Result<()> {
    let (device, (result_type, mut output)) = (&*device.0, output);
    watched(py, matches!(output, Memory::Host(_)), || {
        with_sample!(&*samples.0, T; {
            let plan = plan::<T>(device, &edges, samples.1.len())?;
            let bins = plan.axes().iter().map(|edges| edges.len() - 1).product();
            let held = Held::all(device, &samples.1)?;
            let samples = Arrays::from_iter(held.iter().map(Held::arrays));
            let Some((weight_type, weights)) = &weights else {
                let counts = plan.count_joint(samples)?;
                return write(device, &mut output, bins, |bins| copy_bins(&counts, bins.into()));
            };
            let sums = with_type!(&**weight_type, W: "float32" => f32, "float64" => f64; {
                let weights = Held::<W>::new(device, weights)?;
                Ok(plan.weighted(Moments::Sum)?.sum(samples, weights.arrays())?)
            })?;
            with_type!(&*result_type, R: "float32" => f32, "float64" => f64;
                write::<R>(device, &mut output, bins, |bins| sums.bins_into(bins)))
        })
    })?;
    count_run();
    Ok(())
}

fn plan<T: Countable>(
    device: &clspectra::Device,
    edges: &[Bytes],
    arrays: usize,
) -> Result<Histogram<T>> {
    let mut builder = Histogram::builder().channels(if arrays == 1 { edges.len() } else { 1 });
    for (axis, edges) in edges.iter().enumerate() {
        builder =
            if axis > 0 { builder.next_axis() } else { builder }.edges(edges.to_vec::<f64>()?);
    }
    Ok(builder.build(device)?)
}

/// An array in a form that the library can borrow.
enum Held<'a, E: Element> {
    Device(Buffer<E>),
    Host(Cow<'a, [E]>),
}

impl<'a, E: Element> Held<'a, E> {
    fn new(device: &clspectra::Device, memory: &'a Memory) -> Result<Self> {
        Ok(match memory {
            Memory::Device(span) => Self::Device(span.import(device, ReadOnly)?),
            Memory::Host(bytes) => Self::Host(aligned(bytes.as_slice()?)?),
        })
    }

    fn all(device: &clspectra::Device, memories: &'a [Memory]) -> Result<Vec<Self>> {
        memories.iter().map(|memory| Self::new(device, memory)).collect()
    }

    fn arrays(&self) -> Arrays<'_, E> {
        match self {
            Self::Device(buffer) => buffer.into(),
            Self::Host(slice) => Arrays::from(&**slice),
        }
    }
}

/// Has `fill` write the `len` elements of `output`, by way of the device if it is on the host.
fn write<E: Element>(
    device: &clspectra::Device,
    output: &mut Memory,
    len: usize,
    fill: impl FnOnce(&mut Buffer<E>) -> clspectra::Result<()>,
) -> Result<()> {
    match output {
        Memory::Device(span) => Ok(fill(&mut span.import(device, ReadWrite)?)?),
        Memory::Host(bytes) => {
            let mut results = device.zeros(len)?;
            fill(&mut results)?;
            bytes.read_from(&results)
        }
    }
}

/// The least and the greatest finite sample, each moved by 0.5 if they are equal.
#[pyfunction]
pub fn finite_range(
    py: Python<'_>,
    device: &Device,
    dtype: &str,
    samples: Memory,
) -> Result<(f64, f64)> {
    let device = &*device.0;
    with_drivers(py, || {
        with_sample!(dtype, T; {
            let plan = Histogram::<T>::builder().bins(1).build(device)?;
            let fitted = plan.fit(&samples.on_device(device)?)?;
            Ok((fitted.edges()[0], fitted.edges()[1]))
        })
    })
}
