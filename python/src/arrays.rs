//! Python's arrays as the library's slices and buffers.

use std::ffi::c_void;
use std::slice;

use clspectra::bindings::{aligned, copied};
use clspectra::interop::{self, Access};
use clspectra::{Buffer, Device, Element, ErrorKind};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::error::{Error, Result};

/// Evaluates `$body` with `$alias` as the type that NumPy calls `$name`, if that is listed.
macro_rules! with_type {
    ($name:expr, $alias:ident: $($numpy:literal => $type:ty),+; $body:expr) => {
        match $name {
            $($numpy => {
                type $alias = $type;
                $body
            })+
            other => Err($crate::error::Error::value(format!("{other} cannot be used here"))),
        }
    };
}

/// [`with_type`] for the types that histograms count, and any others that are given.
macro_rules! with_sample {
    ($name:expr, $alias:ident $(, $numpy:literal => $type:ty)*; $body:expr) => {
        $crate::arrays::with_type!($name, $alias: "uint8" => u8, "int8" => i8, "uint16" => u16,
            "int16" => i16, "uint32" => u32, "int32" => i32, "float32" => f32, "float64" => f64
            $(, $numpy => $type)*; $body)
    };
}

/// [`with_type`] for the types that pipelines read.
macro_rules! with_element {
    ($name:expr, $alias:ident; $body:expr) => {
        $crate::arrays::with_sample!($name, $alias, "float16" => clspectra::f16,
            "complex64" => clspectra::Complex32, "complex128" => clspectra::Complex64; $body)
    };
}

pub(crate) use {with_element, with_sample, with_type};

/// The memory of an array.
#[derive(FromPyObject)]
pub enum Memory {
    Device(Span),
    Host(Bytes),
}

impl Memory {
    /// A buffer to read: the array itself if it is on the device, and else a copy.
    pub fn on_device<E: Element>(&self, device: &Device) -> Result<Buffer<E>> {
        match self {
            Self::Device(span) => span.import(device, Access::ReadOnly),
            Self::Host(bytes) => Ok(device.upload(&aligned(bytes.as_slice()?)?)?),
        }
    }
}

/// A live `cl_mem` of pyopencl's, and the first and the end byte of an array in it.
#[derive(Clone, Copy, FromPyObject, PartialEq)]
pub struct Span(usize, usize, usize);

impl Span {
    pub fn import<E: Element>(self, device: &Device, access: Access) -> Result<Buffer<E>> {
        let (Self(handle, start, end), size) = (self, size_of::<E>());
        if !start.is_multiple_of(size) || !end.is_multiple_of(size) {
            return Err(Error::value(format!(
                "the array's offset of {start} bytes is no multiple of its elements' {size}: copy it"
            )));
        }
        let (handle, range) = (handle as *mut c_void, start / size..end / size);
        // SAFETY: the package passes the handle of a pyopencl buffer that it holds.
        let imported = unsafe { interop::import_raw_buffer(device, handle, range, access) };
        imported.map_err(|error| match error.kind() {
            ErrorKind::InvalidArgument => Error::value(format!(
                "an array cannot use bytes {start} to {end} of its buffer: {error}"
            )),
            _ => error.into(),
        })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 == other.0 && self.1.max(other.1) < self.2.min(other.2)
    }
}

/// Bytes on the host, which stay where they are while this lives.
#[derive(FromPyObject)]
pub struct Bytes(PyBuffer<u8>);

impl Bytes {
    pub fn as_slice(&self) -> Result<&[u8]> {
        let len = self.contiguous_len()?;
        // SAFETY: the buffer has so many bytes. As with NumPy's own functions, other threads must
        // not write an array that a call is using.
        Ok(if len == 0 { &[] } else { unsafe { slice::from_raw_parts(self.start(), len) } })
    }

    pub fn to_vec<E: Element>(&self) -> Result<Vec<E>> {
        Ok(copied(self.as_slice()?)?)
    }

    /// Waits for `buffer`, and copies it to these bytes, which are a new array of its size.
    pub fn read_from<E: Element>(&mut self, buffer: &Buffer<E>) -> Result<()> {
        let (start, len) = (self.start().cast::<E>(), self.contiguous_len()? / size_of::<E>());
        if self.0.readonly() || start.is_null() || !start.is_aligned() {
            return Err(Error::value("the output must be writable and aligned"));
        }
        // SAFETY: as in `as_slice`, and the bytes are writable, aligned, and no other array's.
        Ok(buffer.read_into(unsafe { slice::from_raw_parts_mut(start, len) })?)
    }

    /// The bytes of an input and of an output.
    pub fn pair<'a>(input: &'a Self, output: &'a mut Self) -> Result<(&'a [u8], &'a mut [u8])> {
        let (from, start, len) = (input.as_slice()?, output.start(), output.contiguous_len()?);
        if len == 0 {
            return Ok((from, &mut []));
        }
        let read = from.as_ptr_range();
        let overlaps = read.start.max(start) < read.end.min(start.wrapping_add(len));
        if output.0.readonly() || overlaps {
            return Err(Error::value("the output must be writable, and apart from the input"));
        }
        // SAFETY: as in `as_slice`, and the bytes are writable and not the input's.
        Ok((from, unsafe { slice::from_raw_parts_mut(start, len) }))
    }

    fn start(&self) -> *mut u8 {
        self.0.buf_ptr().cast()
    }

    fn contiguous_len(&self) -> Result<usize> {
        let len = self.0.is_c_contiguous().then(|| self.0.len_bytes());
        len.ok_or_else(|| Error::value("the array must be contiguous"))
    }
}
