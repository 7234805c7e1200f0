//! Replays the steps that Python recorded on the library's builder.

use clspectra::{CustomStep, DctKind, Device, Layout, Operand, PipelineBuilder, Scalar, Window};
use pyo3::prelude::*;

use crate::arrays::{Bytes, Memory, with_element};
use crate::error::{Error, Result};
use crate::fft::norm_named;

/// A method of [`PipelineBuilder`], with its arguments sorted by type.
#[derive(FromPyObject)]
pub struct Step {
    method: String,
    text: String,
    numbers: Vec<f64>,
    sizes: Vec<usize>,
    values: Vec<(String, Value)>,
    /// A window's values, as `f64`.
    taper: Option<Bytes>,
}

/// A number, or an array and its dtype.
#[derive(FromPyObject)]
pub enum Value {
    Array(String, Memory),
    Number(f64),
}

impl Step {
    pub fn takes_array(&self) -> bool {
        !self.values.is_empty() && self.method != "custom"
    }

    pub fn add_to<T: Scalar>(
        &self,
        builder: PipelineBuilder<T>,
        device: &Device,
    ) -> Result<PipelineBuilder<T>> {
        let layout = |sizes: &[usize], distance| Layout::strided(sizes, distance);
        Ok(match (&*self.method, &self.numbers[..], &self.sizes[..]) {
            ("input_layout", _, [strides @ .., n]) => builder.input_layout(layout(strides, *n)),
            ("output_layout", _, [strides @ .., n]) => builder.output_layout(layout(strides, *n)),
            ("batch", _, &[items]) => builder.batch(items),
            ("hop", _, &[hop]) => builder.hop(hop),
            ("norm", ..) => builder.norm(norm_named(&self.text)?),
            ("orthogonalize", _, &[flag]) => builder.orthogonalize(flag != 0),
            ("axes", _, axes) => builder.axes(axes),
            ("lengths", _, lengths) => builder.lengths(lengths),
            ("window", ..) => builder.window(match &self.taper {
                Some(values) => Window::Values(values.to_vec()?),
                None => self.text.parse()?,
            }),
            ("forward", ..) => builder.forward(),
            ("inverse", ..) => builder.inverse(),
            ("forward_real", ..) => builder.forward_real(),
            ("inverse_real", ..) => builder.inverse_real(),
            ("forward_dct", _, &[number]) => builder.forward_dct(DctKind::cosine(number)?),
            ("inverse_dct", _, &[number]) => builder.inverse_dct(DctKind::cosine(number)?),
            ("forward_dst", _, &[number]) => builder.forward_dct(DctKind::sine(number)?),
            ("inverse_dst", _, &[number]) => builder.inverse_dct(DctKind::sine(number)?),
            ("shift", ..) => builder.shift(),
            ("scale", &[factor], _) => builder.scale(factor),
            ("offset", &[offset], _) => builder.offset(offset),
            ("conjugate", ..) => builder.conjugate(),
            ("real_part", ..) => builder.real_part(),
            ("complex", ..) => builder.complex(),
            ("magnitude", ..) => builder.magnitude(),
            ("power", ..) => builder.power(),
            ("phase", ..) => builder.phase(),
            ("decibels", &[floor], _) => builder.decibels(floor),
            ("power_decibels", &[floor], _) => builder.power_decibels(floor),
            ("power_spectrum", ..) => builder.power_spectrum(),
            ("power_density", &[rate], _) => builder.power_density(rate),
            ("multiply", ..) => builder.multiply(self.operand(device)?),
            ("multiply_conjugate", ..) => builder.multiply_conjugate(self.operand(device)?),
            ("divide", ..) => builder.divide(self.operand(device)?),
            ("divide_conjugate", ..) => builder.divide_conjugate(self.operand(device)?),
            ("load", ..) => builder.load(self.operand(device)?),
            ("save", ..) => builder.save(&self.text),
            // SAFETY: the code is the user's, and `Pipeline.custom` passes the conditions on.
            ("custom", ..) => unsafe { builder.custom(self.custom(device)?) },
            ("named", ..) => builder.named(&self.text),
            ("begin_repeat", ..) => builder.begin_repeat(),
            ("repeat", _, &[count]) => builder.repeat(count as u64),
            ("mean_every", _, &[frames]) => builder.mean_every(frames),
            ("max_every", _, &[frames]) => builder.max_every(frames),
            ("sum", ..) => builder.sum(),
            ("peak", ..) => builder.peak(),
            (method, ..) => return Err(Error::value(format!("there is no such step as {method}"))),
        })
    }

    fn operand(&self, device: &Device) -> Result<Operand> {
        match &self.values[..] {
            [(_, Value::Array(dtype, memory))] => {
                with_element!(&**dtype, E; Ok(Operand::from(&memory.on_device::<E>(device)?)))
            }
            _ => Ok(Operand::from(&*self.text)),
        }
    }

    fn custom(&self, device: &Device) -> Result<CustomStep> {
        self.values.iter().try_fold(CustomStep::new(&self.text), |step, (name, value)| match value {
            Value::Number(number) => Ok(step.scalar(name, *number)),
            Value::Array(dtype, memory) => {
                with_element!(&**dtype, E; Ok(step.buffer(name, &memory.on_device::<E>(device)?)))
            }
        })
    }
}
