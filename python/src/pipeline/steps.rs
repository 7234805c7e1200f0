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
    /// A window's or a matrix's values, as `f64`.
    table: Option<Bytes>,
    operands: Vec<(String, Other)>,
    functions: String,
    saved: Vec<String>,
}

/// An operand: a saved array's name, or an array's dtype, memory and shape.
#[derive(FromPyObject)]
enum Other {
    Saved(String),
    Array(String, Memory, Vec<usize>),
}

/// A number, or an array and its dtype.
#[derive(FromPyObject)]
pub enum Value {
    Array(String, Memory),
    Number(f64),
}

impl Other {
    fn operand(&self, device: &Device) -> Result<Operand> {
        match self {
            Self::Saved(name) => Ok(Operand::from(&**name)),
            Self::Array(dtype, memory, shape) => {
                with_element!(&**dtype, E; Ok(Operand::shaped(&memory.on_device::<E>(device)?, shape)))
            }
        }
    }
}

impl Step {
    pub fn add_to<T: Scalar>(
        &self,
        builder: PipelineBuilder<T>,
        device: &Device,
    ) -> Result<PipelineBuilder<T>> {
        let layout = |sizes: &[usize], distance| Layout::strided(sizes, distance);
        Ok(match (&*self.method, &self.numbers[..], &self.sizes[..]) {
            ("input_layout", _, [strides @ .., n]) => builder.input_layout(layout(strides, *n)),
            ("output_layout", _, [strides @ .., n]) => builder.output_layout(layout(strides, *n)),
            ("output", ..) => with_element!(&*self.text, O; Ok(builder.output::<O>()))?,
            ("batch", _, &[items]) => builder.batch(items),
            ("hop", _, &[hop]) => builder.hop(hop),
            ("norm", ..) => builder.norm(norm_named(&self.text)?),
            ("orthogonalize", _, &[flag]) => builder.orthogonalize(flag != 0),
            ("axes", _, axes) => builder.axes(axes),
            ("lengths", _, lengths) => builder.lengths(lengths),
            ("window", ..) => builder.window(self.window()?),
            ("forward", ..) => builder.forward(),
            ("inverse", ..) => builder.inverse(),
            ("forward_real", ..) => builder.forward_real(),
            ("inverse_real", ..) => builder.inverse_real(),
            ("forward_dct", _, &[number]) => builder.forward_dct(DctKind::cosine(number)?),
            ("inverse_dct", _, &[number]) => builder.inverse_dct(DctKind::cosine(number)?),
            ("forward_dst", _, &[number]) => builder.forward_dct(DctKind::sine(number)?),
            ("inverse_dst", _, &[number]) => builder.inverse_dct(DctKind::sine(number)?),
            ("resample_spectrum", _, samples) => builder.resample_spectrum(samples),
            ("shift", ..) => builder.shift(),
            ("crop", _, &[axis, start, end]) => builder.crop(axis, start..end),
            ("append", _, &[axis]) => builder.append(axis, &self.text),
            ("multiply_matrix", _, &[axis, columns @ 1..=usize::MAX]) => {
                builder.multiply_matrix(axis, Vec::from_iter(self.table()?.chunks(columns)))
            }
            ("cross_products", _, &[axis]) => builder.cross_products(axis),
            ("scale", &[factor], _) => builder.scale(factor),
            ("offset", &[offset], _) => builder.offset(offset),
            ("conjugate", ..) => builder.conjugate(),
            ("real_part", ..) => builder.real_part(),
            ("complex", ..) => builder.complex(),
            ("magnitude", ..) => builder.magnitude(),
            ("power", ..) => builder.power(),
            ("phase", ..) => builder.phase(),
            ("unit_phase", ..) => builder.unit_phase(),
            ("clamp", &[least, most], _) => builder.clamp(least, most),
            ("threshold", &[level], _) => builder.threshold(level),
            ("look_up", ..) => {
                let [(_, Value::Array(dtype, table))] = &self.values[..] else {
                    return Err(self.lacks("a table"));
                };
                with_element!(&**dtype, E; Ok(builder.look_up(&table.on_device::<E>(device)?)))?
            }
            ("decibels", &[floor], _) => builder.decibels(floor),
            ("power_decibels", &[floor], _) => builder.power_decibels(floor),
            ("power_spectrum", ..) => builder.power_spectrum(),
            ("power_density", &[rate], _) => builder.power_density(rate),
            ("add", ..) => builder.add(self.operand(device)?),
            ("subtract", ..) => builder.subtract(self.operand(device)?),
            ("add_scaled", &[factor], _) => builder.add_scaled(self.operand(device)?, factor),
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
            ("sum_along", _, axes) => builder.sum_along(axes),
            ("mean_along", _, axes) => builder.mean_along(axes),
            ("max_along", _, axes) => builder.max_along(axes),
            ("peak", ..) => builder.peak(),
            ("refined_peak", _, axes) => builder.refined_peak(axes),
            ("overlap_add", _, &[hop]) => builder.overlap_add(hop),
            ("weighted_overlap_add", _, &[hop]) => {
                builder.weighted_overlap_add(self.window()?, hop)
            }
            (method, ..) => return Err(Error::value(format!("there is no such step as {method}"))),
        })
    }

    fn table(&self) -> Result<Vec<f64>> {
        self.table.as_ref().ok_or_else(|| self.lacks("values"))?.to_vec()
    }

    fn window(&self) -> Result<Window> {
        Ok(if self.table.is_some() { Window::Values(self.table()?) } else { self.text.parse()? })
    }

    fn operand(&self, device: &Device) -> Result<Operand> {
        self.operands.first().ok_or_else(|| self.lacks("an operand"))?.1.operand(device)
    }

    fn custom(&self, device: &Device) -> Result<CustomStep> {
        let mut step = CustomStep::new(&self.text);
        if !self.functions.is_empty() {
            step = step.functions(&self.functions);
        }
        step = self.saved.iter().fold(step, |step, name| step.saved(name));
        for (name, other) in &self.operands {
            step = step.operand(name, other.operand(device)?);
        }
        self.values.iter().try_fold(step, |step, (name, value)| match value {
            Value::Number(number) => Ok(step.scalar(name, *number)),
            Value::Array(dtype, memory) => {
                with_element!(&**dtype, E; Ok(step.buffer(name, &memory.on_device::<E>(device)?)))
            }
        })
    }

    fn lacks(&self, what: &str) -> Error {
        Error::value(format!("`{}` needs {what}", self.method))
    }
}
