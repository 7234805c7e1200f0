//! The steps that take the matching elements of another array, which broadcasts as in NumPy.

use super::Builder;
use crate::array::Array;
use crate::error::{Error, Result};
use crate::plan::Format;
use crate::plan::ir::request::{Access, Pointwise, Unary, Verb};
use crate::program::leg::Source;
use crate::program::region::Held;
use crate::program::values::{Content, Named, Reach, Slot};

/// Beyond so many entries, an `f32` cannot name each.
const MOST_TABLE_ENTRIES: usize = 1 << 24;

/// A dense array that a step can use.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub(super) source: Source,
    pub(super) format: Format,
    /// Of one item's part.
    pub(super) shape: Vec<usize>,
    pub(super) is_per_item: bool,
}

impl Given {
    /// What a name for it refers to, unless it is a saved array.
    pub(crate) fn named(&self) -> Option<Named> {
        if let Source::Slot(number) = self.source { Some(Named::Slot(number)) } else { None }
    }

    /// Its length along an axis of data of this rank.
    fn len_along(&self, axis: usize, rank: usize) -> usize {
        (axis + self.shape.len()).checked_sub(rank).map_or(1, |own| self.shape[own])
    }

    /// Where the element for each of the data's lies.
    pub(super) fn access(&self, data: &[usize]) -> Access {
        let own = Vec::from_iter((0..data.len()).map(|axis| self.len_along(axis, data.len())));
        let mut access = Access::dense(self.format, &own);
        for (axis, stride) in access.strides.iter_mut().enumerate() {
            *stride *= usize::from(own[axis] == data[axis]);
        }
        Access { distance: access.distance * usize::from(self.is_per_item), ..access }
    }
}

impl Builder {
    /// Loads, multiplies or divides by an array, or by its conjugate.
    pub(crate) fn with(&mut self, verb: Verb, given: &Given, conjugated: bool) -> Result<()> {
        let operand = self.operands(&[given])?[0];
        let conjugate = |builder: &mut Self| {
            if conjugated && given.format.is_complex && !builder.is_real {
                builder.unary(Unary::Conjugate);
            }
        };
        conjugate(self);
        self.push_with(verb, operand);
        conjugate(self);
        Ok(())
    }

    /// Adds an array times `factor`, and gives what a name for that number refers to.
    pub(crate) fn add(&mut self, given: &Given, factor: f64) -> Result<Named> {
        let operand = self.operands(&[given])?[0];
        let (scalar, named) = self.scalar(factor);
        self.push_with(Verb::Add(scalar), operand);
        Ok(named)
    }

    /// Replaces each element by the table's value at that position.
    pub(crate) fn look_up(&mut self, table: &Held) -> Result<Given> {
        if !self.is_real {
            return Err(Error::invalid(
                "a position in a table is real: take `magnitude`, `power`, `phase` or `real_part` first",
            ));
        } else if !(1..=MOST_TABLE_ENTRIES).contains(&table.len) {
            let expected = format_args!("1 to the limit of {MOST_TABLE_ENTRIES}");
            return Err(Error::wrong_length("the table", expected, table.len));
        }
        let given = self.add_slot(Slot::holding(table, Reach::Whole), Vec::new());
        self.with(Verb::LookUp(table.len), &given, false).map(|()| given)
    }

    /// A buffer of this `shape`, in which an axis more than the data has counts the items. Without
    /// a shape it has the data's last axes, or an array of all its axes for each item.
    pub(crate) fn buffer(&mut self, buffer: &Held, shape: Option<&[usize]>) -> Result<Given> {
        let data = &self.axes.shape;
        let (len, each) = (buffer.len, data.iter().product::<usize>());
        let shape = match shape {
            Some(shape) => {
                let expected =
                    Array::new("the buffer", if shape.is_empty() { &[1] } else { shape }, None)?
                        .len();
                if expected != len {
                    let expected = format_args!("{expected} for the shape {shape:?}");
                    return Err(Error::wrong_length("the buffer", expected, len));
                }
                shape[usize::from(shape.len() > data.len())..].to_vec()
            }
            None if len > 0 && len.is_multiple_of(each) => data.clone(),
            None => {
                let mut last_axes = (1..=data.len()).map(|first| &data[first..]);
                let expected = format_args!(
                    "{each} for the shape {data:?}, as many for each item, or those of its last \
                     axes: give it any other shape with `Operand::shaped`"
                );
                let found = last_axes.find(|axes| axes.iter().product::<usize>() == len);
                found.ok_or_else(|| Error::wrong_length("the buffer", expected, len))?.to_vec()
            }
        };
        let own: usize = shape.iter().product();
        if shape.len() > data.len() {
            return Err(Error::invalid(format!(
                "the buffer has {} axes, but can have only the data's {} and one for the items",
                shape.len() + 1,
                data.len()
            )));
        } else if own < len && self.joins_items() {
            let expected = format_args!("{own}, since all items share it once they are joined");
            return Err(Error::wrong_length("the buffer", expected, len));
        }
        let reach = if own < len { Reach::PerItem(own) } else { Reach::Whole };
        Ok(self.add_slot(Slot::holding(buffer, reach), shape))
    }

    /// One dense array for all items.
    pub(crate) fn shared(&mut self, format: Format, shape: &[usize], content: Content) -> Given {
        let slot = Slot::new(format, shape.iter().product(), Reach::Whole, content);
        self.add_slot(slot, shape.to_vec())
    }

    /// Multiplies by one factor for each index along `axis`.
    pub(crate) fn multiply_along(&mut self, axis: usize, factors: Vec<f64>) -> Result<()> {
        let mut shape = vec![1; self.axes.shape.len()];
        shape[axis] = factors.len();
        let table = self.shared(self.options.precision.real(), &shape, Content::Table(factors));
        self.with(Verb::Multiply, &table, false)
    }

    /// Readies the leg for one step that reads all these arrays, and gives their numbers in it.
    pub(super) fn operands(&mut self, all: &[&Given]) -> Result<Vec<usize>> {
        all.iter().try_for_each(|given| self.spread_over(&given.shape))?;
        let (data, rank) = (self.axes.shape.clone(), self.axes.shape.len());
        self.finish_shift(|axis| all.iter().any(|given| given.len_along(axis, rank) > 1));
        all.iter().for_each(|given| self.finish_saving(given.source, &given.access(&data)));
        Ok(all.iter().map(|given| self.leg.operand(given.access(&data), given.source)).collect())
    }

    pub(super) fn with_new(&mut self, verb: Verb, access: Access, source: Source) {
        let operand = self.leg.operand(access, source);
        self.push(Pointwise::With(verb, operand));
    }

    pub(super) fn add_slot(&mut self, slot: Slot, shape: Vec<usize>) -> Given {
        let (source, format) = (Source::Slot(self.values.slots.len()), slot.format);
        let is_per_item = matches!(slot.reach, Reach::PerItem(_));
        self.values.slots.push(slot);
        Given { source, format, shape, is_per_item }
    }

    fn push_with(&mut self, verb: Verb, operand: usize) {
        self.push(Pointwise::With(verb, operand));
        self.is_real = verb.leaves_real(self.is_real, self.leg.request.operands[operand].format);
    }
}
