//! The arrays of `ndarray`. They count in row-major order, and one that lies otherwise is copied.

use std::borrow::Cow;

use ndarray::{ArrayRef, ArrayView, ArrayViewMut, Dimension};

use crate::array::Array;
use crate::array::Direction::{Forward, Inverse};
use crate::error::{Error, ErrorKind, Result};
use crate::program::{End, Runner};
use crate::room::host_zeros;
use crate::{
    Buffer, Complex, Dct, Device, Element, Fft, HostOptions, Pipeline, RealFft, Scalar, View,
    ViewMut,
};

/// The calls of a plan whose forward transform takes `$from` to `$to`.
macro_rules! transforms {
    ($($plan:ident: $from:ty => $to:ty;)*) => {$(
        impl<T: Scalar> $plan<T> {
            /// As [`forward_host`](Self::forward_host) for arrays or views with any strides. The last
            /// axes are an item, and any before them are the batch. The plan must have no layouts.
            pub fn forward_array(
                &self,
                input: &ArrayRef<$from, impl Dimension>,
                output: &mut ArrayRef<$to, impl Dimension>,
            ) -> Result<()> {
                run(self.directions.get(Forward)?, input, output)
            }

            /// The inverse of [`forward_array`](Self::forward_array).
            pub fn inverse_array(
                &self,
                input: &ArrayRef<$to, impl Dimension>,
                output: &mut ArrayRef<$from, impl Dimension>,
            ) -> Result<()> {
                run(self.directions.get(Inverse)?, input, output)
            }
        }
    )*};
}

transforms! {
    Fft: Complex<T> => Complex<T>;
    RealFft: T => Complex<T>;
    Dct: T => T;
}

impl<T: Scalar> Pipeline<T> {
    /// As [`Fft::forward_array`]. With a `hop`, the input is one signal along axis 0. Then, and
    /// after a reduction across items, the output has one axis before those of an item.
    ///
    /// ```
    /// use clspectra::ndarray::{Array1, array};
    /// use clspectra::{Device, Pipeline};
    ///
    /// let sum = Pipeline::<f32>::builder([2]).input::<u8>().sum().build(&Device::best()?)?;
    /// let mut of_columns = Array1::<f32>::zeros(3);
    /// sum.run_array(&array![[1_u8, 2, 3], [10, 20, 30]].t(), &mut of_columns)?;
    /// assert_eq!(of_columns, array![11.0, 22.0, 33.0]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn run_array<I: Element, O: Element>(
        &self,
        input: &ArrayRef<I, impl Dimension>,
        output: &mut ArrayRef<O, impl Dimension>,
    ) -> Result<()> {
        run(&self.runner, input, output)
    }
}

impl Device {
    /// A new buffer with the elements of `array` in row-major order, whatever its strides.
    pub fn upload_array<T: Element>(
        &self,
        array: &ArrayRef<T, impl Dimension>,
    ) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(array.len())?;
        buffer.write_array(array).map(|()| buffer)
    }
}

impl<T: Element> Buffer<T> {
    /// As [`write`](Self::write) for an array with any strides, in row-major order.
    pub fn write_array(&mut self, array: &ArrayRef<T, impl Dimension>) -> Result<()> {
        ViewMut::from(self).write_array(array)
    }

    /// As [`read_into`](Self::read_into) for an array with any strides, in row-major order.
    pub fn read_into_array(&self, array: &mut ArrayRef<T, impl Dimension>) -> Result<()> {
        View::from(self).read_into_array(array)
    }
}

impl<T: Element> ViewMut<'_, T> {
    /// As [`Buffer::write_array`].
    pub fn write_array(&mut self, array: &ArrayRef<T, impl Dimension>) -> Result<()> {
        check_len(array.len(), self.len())?;
        self.write(&row_major(array)?)
    }
}

impl<T: Element> View<'_, T> {
    /// As [`Buffer::read_into_array`].
    pub fn read_into_array(&self, array: &mut ArrayRef<T, impl Dimension>) -> Result<()> {
        check_len(array.len(), self.len())?;
        write_row_major(array, |elements| self.read_into(elements))
    }
}

fn check_len(len: usize, expected: usize) -> Result<()> {
    if len == expected { Ok(()) } else { Err(Error::wrong_length("the array", expected, len)) }
}

fn run<I: Element, O: Element>(
    runner: &Runner,
    input: &ArrayRef<I, impl Dimension>,
    output: &mut ArrayRef<O, impl Dimension>,
) -> Result<()> {
    runner.check_types::<I, O>()?;
    check_shapes(runner, input.shape(), output.shape())?;
    let input = row_major(input)?;
    write_row_major(output, |output| runner.run_host(&input, output, HostOptions::new()))
}

fn row_major<T: Element>(array: &ArrayRef<T, impl Dimension>) -> Result<Cow<'_, [T]>> {
    if let Some(elements) = array.as_slice() {
        return Ok(elements.into());
    }
    let mut copy = host_zeros(array.len())?;
    ArrayViewMut::from_shape(array.raw_dim(), &mut copy).expect("the lengths agree").assign(array);
    Ok(copy.into())
}

/// Gives `array` the elements that `write` leaves in a slice.
fn write_row_major<T: Element>(
    array: &mut ArrayRef<T, impl Dimension>,
    write: impl FnOnce(&mut [T]) -> Result<()>,
) -> Result<()> {
    if let Some(elements) = array.as_slice_mut() {
        return write(elements);
    }
    let mut copy = host_zeros(array.len())?;
    write(&mut copy)?;
    array.assign(&ArrayView::from_shape(array.raw_dim(), &copy).expect("the lengths agree"));
    Ok(())
}

/// A slice's length cannot tell 48x64 from 64x48, but an array's shape can.
fn check_shapes(runner: &Runner, input: &[usize], output: &[usize]) -> Result<()> {
    let program = &*runner.program;
    check_row_major(&program.input)?;
    check_row_major(&program.output)?;
    let batch = batch_of(&program.input, input)?;
    let (input_len, item) = (input.iter().product(), &program.output.array.shape[..]);
    if let Some(items) = program.options.batch
        && input_len >= program.input.array.len_of(items.saturating_add(1))
    {
        return Err(wrong_shape(&program.input, input, format!("the plan's batch of {items}")));
    }

    // The results lie in the input's batch, or one after the other along a new axis or their first.
    let len = program.output_len(input_len)?;
    let in_a_row = |inner: &[usize]| [&[len / inner.iter().product::<usize>()], inner].concat();
    let shapes = [[batch, item].concat(), in_a_row(item), in_a_row(&item[1..])];
    let has_len =
        |shape: &[usize]| shape.iter().try_fold(1, |n, &axis| axis.checked_mul(n)) == Some(len);
    let shapes = Vec::from_iter(shapes.iter().filter(|shape| has_len(shape)));
    if shapes.iter().any(|shape| long_axes(shape).eq(long_axes(output))) {
        return Ok(());
    }
    let expected = shapes.first().map_or(format!("{len} elements"), |shape| format!("{shape:?}"));
    Err(wrong_shape(&program.output, output, expected))
}

/// The axes of `shape` before those of an item. A signal has none.
fn batch_of<'a>(input: &End, shape: &'a [usize]) -> Result<&'a [usize]> {
    let item = &input.array.shape[..];
    if !input.ignores_rest {
        let expected = || format!("one that ends in {item:?}");
        return shape.strip_suffix(item).ok_or_else(|| wrong_shape(input, shape, expected()));
    }
    if shape.get(1..) == Some(&item[1..]) {
        return Ok(&[]);
    }
    Err(wrong_shape(input, shape, format!("one signal: {item:?} with any length along axis 0")))
}

fn long_axes(shape: &[usize]) -> impl Iterator<Item = &usize> {
    shape.iter().filter(|&&len| len != 1)
}

fn check_row_major(end: &End) -> Result<()> {
    let Array { name, shape, layout, .. } = &end.array;
    let mut dense = Array::new(name, shape, None)?.layout;
    if end.ignores_rest {
        dense.distance = layout.distance;
    }
    if *layout == dense {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "the plan has a layout for {name}, but an array brings its own strides: \
         build it with no layouts, and if it is real without `in_place`"
    )))
}

fn wrong_shape(end: &End, shape: &[usize], expected: String) -> Error {
    let message = format!("the shape of {} is {shape:?}, expected {expected}", end.array.name);
    Error::new(ErrorKind::WrongLength, message)
}
