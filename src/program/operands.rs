//! Writes the steps that use other arrays: buffers, saved arrays, tables and custom code.

use super::builder::Builder;
use super::region::Held;
use super::stage::Source;
use super::values::{Content, Named, Reach, Slot};
use crate::array::Array;
use crate::error::{Error, Result};
use crate::plan::Format;
use crate::plan::ir::request::{Access, Custom, Operation, Pointwise, SumAlong, Unary, Verb};

/// What custom code is given, whatever it asks for.
const RESERVED_NAMES: [&str; 7] = ["x", "index", "item", "iteration", "scalars", "real", "cx"];

const MOST_CUSTOM_VALUES: usize = 4096;

/// An array that steps can use, by its number among the stage's operands.
#[derive(Clone, Copy)]
pub(crate) struct OperandId(usize);

impl Builder {
    /// Loads, multiplies or divides by an operand, or by its conjugate.
    pub(crate) fn with(&mut self, verb: Verb, operand: OperandId, conjugated: bool) -> Result<()> {
        self.check_unshifted()?;
        let is_complex = self.stage.request.operands[operand.0].format.is_complex;
        let conjugate = |builder: &mut Self| {
            if conjugated && is_complex && !builder.is_real {
                builder.unary(Unary::Conjugate);
            }
        };
        conjugate(self);
        self.push(Pointwise::With(verb, operand.0));
        self.is_real = !is_complex && (self.is_real || verb == Verb::Load);
        conjugate(self);
        Ok(())
    }

    /// A buffer with one array of the data's shape for all items, or one for each.
    pub(crate) fn buffer(&mut self, buffer: &Held) -> Result<(OperandId, Named)> {
        let (shape, is_unreduced) = (&self.axes.shape, self.reduction().is_none());
        let access = Access::dense(buffer.format, shape);
        let len = access.distance;
        let (reach, distance) = if buffer.len == len {
            (Reach::Whole, 0)
        } else if buffer.len > 0 && buffer.len.is_multiple_of(len) && is_unreduced {
            (Reach::PerItem(len), len)
        } else {
            let several = if is_unreduced { ", or as many for each item" } else { "" };
            let expected = format_args!("{len} for the shape {shape:?}{several}");
            return Err(Error::wrong_length("the buffer of a step", expected, buffer.len));
        };
        Ok(self.add_slot(Slot::holding(buffer, reach), Access { distance, ..access }))
    }

    /// One dense array for all items. Along an axis of length 1, it serves every index.
    pub(crate) fn broadcast(
        &mut self,
        format: Format,
        shape: &[usize],
        content: Content,
    ) -> Result<(OperandId, Named)> {
        let access = self.broadcast_access(format, shape)?;
        let slot = Slot { format, len: access.distance, reach: Reach::Whole, content };
        Ok(self.add_slot(slot, Access { distance: 0, ..access }))
    }

    /// Replaces the elements along `axis` with `len` weighted sums of them. The matrix is an array
    /// of weights for each sum, one after another, whose `shape` broadcasts to the data's.
    pub(crate) fn sum_along(
        &mut self,
        (axis, len): (usize, usize),
        is_complex: bool,
        shape: &[usize],
        content: Content,
    ) -> Result<Named> {
        self.check_unreduced()?;
        self.check_unshifted()?;
        let format = Format { is_complex, ..self.options.precision.real() };
        let mut access = self.broadcast_access(format, shape)?;
        let matrix = Array::new("the matrix", &[&[len], shape].concat(), None)?;
        self.axes.sum(axis, len)?;
        let distance = std::mem::take(&mut access.distance);
        let term_stride = std::mem::replace(&mut access.strides[axis], distance);
        let slot = Slot { format, len: matrix.len(), reach: Reach::Whole, content };
        let (OperandId(matrix), named) = self.add_slot(slot, access);
        self.push_operation(Operation::SumAlong(SumAlong { axis, len, matrix, term_stride }));
        self.is_real &= !is_complex;
        Ok(named)
    }

    fn broadcast_access(&self, format: Format, shape: &[usize]) -> Result<Access> {
        let (data, mut access) = (&self.axes.shape, Access::dense(format, shape));
        if shape.len() != data.len() || shape.iter().zip(data).any(|(&n, &m)| n != m && n != 1) {
            return Err(Error::invalid(format!(
                "the shape {shape:?} does not broadcast to {data:?}"
            )));
        }
        let strides = access.strides.iter_mut().zip(shape);
        strides.filter(|(_, len)| **len == 1).for_each(|(stride, _)| *stride = 0);
        Ok(access)
    }

    /// Multiplies by one factor for each index along `axis`. Other axes may be shifted by now.
    pub(crate) fn multiply_along(&mut self, axis: usize, factors: Vec<f64>) -> Result<()> {
        if self.axes.shifted.contains(&axis) {
            self.check_unshifted()?;
        }
        let mut shape = vec![1; self.axes.shape.len()];
        shape[axis] = factors.len();
        let (table, _) =
            self.broadcast(self.options.precision.real(), &shape, Content::Table(factors))?;
        self.push(Pointwise::With(Verb::Multiply, table.0));
        Ok(())
    }

    pub(crate) fn save(&mut self, name: &str) -> Result<()> {
        self.check_unshifted()?;
        if self.saved.iter().all(|(other, ..)| other != name) {
            let number = self.stage.add_operand(self.dense(), Source::Saved);
            self.saved.push((name.to_owned(), number, self.axes.shape.clone()));
        }
        let OperandId(number) = self.saved(name)?;
        if !self.is_real && !self.stage.request.operands[number].format.is_complex {
            return Err(Error::invalid(format!(
                "{name:?} was first saved real, so it cannot take complex data: use another name"
            )));
        }
        self.push(Pointwise::With(Verb::Store, number));
        Ok(())
    }

    pub(crate) fn saved(&self, name: &str) -> Result<OperandId> {
        let now = &self.axes.shape;
        Err(Error::invalid(match self.saved.iter().find(|(other, ..)| other == name) {
            Some((_, number, shape)) if shape == now => return Ok(OperandId(*number)),
            Some((_, _, shape)) => {
                format!("{name:?} was saved with the shape {shape:?}, but the data now has {now:?}")
            }
            None => format!("no array is saved as {name:?} at this step: `save` it first"),
        }))
    }

    /// The caller's own OpenCL C, which knows these scalars and buffers by their names.
    pub(crate) fn custom(
        &mut self,
        statements: &str,
        scalars: &[(String, f64)],
        held: &[(String, Held)],
    ) -> Result<()> {
        self.check_unshifted()?;
        let count = scalars.len() + held.len();
        if count > MOST_CUSTOM_VALUES {
            return Err(Error::invalid(format!(
                "custom code has {count} scalars and buffers, but the limit is {MOST_CUSTOM_VALUES}: \
                 put the scalars in a buffer"
            )));
        }
        check_names(scalars.iter().map(|(name, _)| name).chain(held.iter().map(|(name, _)| name)))?;
        let (mut code, mut buffers) = (String::new(), Vec::new());
        let first_scalar = self.values.scalars.len();
        for (name, value) in scalars {
            let number = self.values.add_scalars(&[*value]);
            self.values.name(name, Named::Scalars { numbers: number..number + 1, factor: 1.0 });
            code += &format!("const real {name} = scalars[{number}];\n");
        }
        for (name, buffer) in held {
            let access = Access::strided(buffer.format, vec![0; self.axes.shape.len()], 0);
            let (operand, named) = self.add_slot(Slot::holding(buffer, Reach::Unknown), access);
            self.values.name(name, named);
            buffers.push((name.clone(), operand.0));
        }
        code += &format!("#line 1 \"custom code\"\n{statements}");
        let scalars = first_scalar..self.values.scalars.len();
        self.push(Pointwise::Custom(Custom { code, buffers, scalars }));
        Ok(())
    }

    pub(super) fn with_new(&mut self, verb: Verb, access: Access, source: Source) {
        let number = self.stage.add_operand(access, source);
        self.push(Pointwise::With(verb, number));
    }

    fn add_slot(&mut self, slot: Slot, access: Access) -> (OperandId, Named) {
        let number = self.values.slots.len();
        self.values.slots.push(slot);
        (OperandId(self.stage.add_operand(access, Source::Slot(number))), Named::Slot(number))
    }
}

fn check_names<'a>(names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut taken = RESERVED_NAMES.to_vec();
    for name in names {
        let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_identifier || taken.contains(&name.as_str()) {
            return Err(Error::invalid(format!(
                "custom code cannot have a scalar or buffer called {name:?}: each needs a C name of \
                 its own, other than {RESERVED_NAMES:?}"
            )));
        }
        taken.push(name);
    }
    Ok(())
}
