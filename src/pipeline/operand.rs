//! What steps work with, beside the data.

use crate::program::{CustomCode, Held};
use crate::{Buffer, Element, View};

/// The other array of a step: a `&Buffer`, a [`View`], or the name given to an earlier
/// [`save`](crate::PipelineBuilder::save).
///
/// A buffer is real or complex, of any element type, and row-major. It has the shape that the data
/// has at that step, or only the last axes of that shape, and then serves all items. Or it has a whole
/// array for each item of a run. For other shapes there is [`shaped`](Self::shaped). The pipeline keeps
/// the buffer alive, and each run sees the values that it has then.
///
/// The operand and the data broadcast as in NumPy: along an axis where one of them has length 1, that
/// element serves all those of the other.
#[derive(Clone, Debug)]
pub struct Operand(pub(super) Origin);

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Buffer(Held, Option<Vec<usize>>),
    Saved(String),
}

impl Operand {
    /// A buffer of this shape. If that has one axis more than the data, the first counts the items.
    ///
    /// ```
    /// use clspectra::{Device, Operand, Pipeline};
    ///
    /// let device = Device::best()?;
    /// let column = device.upload(&[10.0_f32, 20.0])?;
    /// let rows = Pipeline::<f32>::builder([2, 3]).input::<u8>();
    /// let mut sums = [0.0_f32; 6];
    /// let pipeline = rows.add(Operand::shaped(&column, [2, 1])).build(&device)?;
    /// pipeline.run_host(&[1_u8, 2, 3, 4, 5, 6], &mut sums)?;
    /// assert_eq!(sums, [11.0, 12.0, 13.0, 24.0, 25.0, 26.0]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn shaped<'a, E: Element>(
        buffer: impl Into<View<'a, E>>,
        shape: impl AsRef<[usize]>,
    ) -> Self {
        Self(Origin::Buffer(buffer.into().into(), Some(shape.as_ref().to_vec())))
    }
}

impl<E: Element> From<View<'_, E>> for Operand {
    fn from(view: View<'_, E>) -> Self {
        Self(Origin::Buffer(view.into(), None))
    }
}

impl<E: Element> From<&Buffer<E>> for Operand {
    fn from(buffer: &Buffer<E>) -> Self {
        View::from(buffer).into()
    }
}

impl From<&str> for Operand {
    fn from(name: &str) -> Self {
        Self(Origin::Saved(name.to_owned()))
    }
}

/// A step in OpenCL C, for [`PipelineBuilder::custom`](crate::PipelineBuilder::custom).
///
/// The code is a list of statements that change `x`, one element of the data, whose parts are `x.x`
/// and `x.y`. Real data stays real. The code can also use:
///
/// | Name | Meaning |
/// |---|---|
/// | `real`, `cx` | the pipeline's precision, and a vector of two of them, which is the type of `x` |
/// | `index[axis]` | the element's index along an axis, as a `long` |
/// | `item`, `iteration` | the numbers of the item and of the loop's iteration, as `ulong`s from 0 |
/// | `mul(a, b)`, `divide(a, b)`, `conjugate(a)`, `magnitude(a)`, `power(a)` | complex arithmetic |
#[derive(Clone, Debug)]
#[must_use]
pub struct CustomStep {
    pub(super) code: CustomCode,
    pub(super) operands: Vec<(String, Operand)>,
}

impl CustomStep {
    /// A step of these statements.
    pub fn new(code: impl Into<String>) -> Self {
        let code = CustomCode { statements: code.into(), ..CustomCode::default() };
        Self { code, operands: Vec::new() }
    }

    /// Adds functions and other definitions for the code to use. Steps can share a kernel, so two
    /// of them must either have the same text here, or define different names. Give those a
    /// prefix, since the kernel has short names of its own.
    pub fn functions(mut self, definitions: &str) -> Self {
        self.code.functions += definitions;
        self.code.functions.push('\n');
        self
    }

    /// Gives the code a `cx` called `name`, which is the matching element of a buffer or a saved
    /// array, as [`multiply`](crate::PipelineBuilder::multiply) would take it.
    pub fn operand(mut self, name: &str, operand: impl Into<Operand>) -> Self {
        self.operands.push((name.to_owned(), operand.into()));
        self
    }

    /// Gives the code a pointer called `name` to this item's row-major array that is saved under
    /// that name. It points to `real` if the data was real when first saved, and else to `cx`. The
    /// array must be complete before the code runs, which can take one more trip through memory.
    pub fn saved(mut self, name: &str) -> Self {
        self.code.saved.push(name.to_owned());
        self
    }

    /// Gives the code a `real` called `name`, which [`with_scalar`](crate::Pipeline::with_scalar)
    /// can change.
    pub fn scalar(mut self, name: &str, value: f64) -> Self {
        self.code.scalars.push((name.to_owned(), value));
        self
    }

    /// Gives the code a pointer called `name` to read from, which
    /// [`with_buffer`](crate::Pipeline::with_buffer) can change. Complex elements are vectors of
    /// two; halves are read with `vload_half`.
    pub fn buffer<'a, E: Element>(mut self, name: &str, buffer: impl Into<View<'a, E>>) -> Self {
        self.code.buffers.push((name.to_owned(), buffer.into().into()));
        self
    }
}
