//! The buffers and numbers of a program, which can change from run to run.

use std::ops::Range;
use std::sync::Arc;

use super::region::{Borrowed, Held};
use crate::Device;
use crate::engine::table_of;
use crate::error::{Error, Result};
use crate::plan::Format;
use crate::runtime::{Access, Allocation, Claim};

#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    pub(crate) slots: Vec<Slot>,
    pub(crate) scalars: Vec<f64>,
    names: Vec<(String, Named)>,
}

/// The place of a buffer that steps read.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub(super) format: Format,
    pub(super) len: usize,
    pub(crate) reach: Reach,
    pub(super) content: Content,
    /// What errors call it.
    pub(crate) name: Arc<str>,
}

/// How much of a buffer the kernels read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    Whole,
    /// So many elements for each item.
    PerItem(usize),
    /// Custom code indexes it, or it holds indices. Either way its values matter.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Buffer(Held),
    /// Real numbers, which become a buffer when the program meets its device.
    Table(Vec<f64>),
    /// A buffer that is given by name before a run.
    Later,
}

#[derive(Clone, Debug)]
pub(crate) enum Named {
    Slot(usize),
    /// Each of these scalars is the value times `factor`.
    Scalars {
        numbers: Range<usize>,
        factor: f64,
    },
}

impl Slot {
    pub(super) fn new(format: Format, len: usize, reach: Reach, content: Content) -> Self {
        Self { format, len, reach, content, name: "the buffer of a step".into() }
    }

    pub(super) fn holding(buffer: &Held, reach: Reach) -> Self {
        Self::new(buffer.format, buffer.len, reach, Content::Buffer(buffer.clone()))
    }

    /// Takes another buffer of its format.
    pub(super) fn replace(&mut self, buffer: &Held) {
        (self.len, self.content) = (buffer.len, Content::Buffer(buffer.clone()));
    }

    pub(super) fn buffer(&self) -> Result<Borrowed<'_>> {
        match &self.content {
            Content::Buffer(held) => Ok(held.borrowed()),
            _ => Err(Error::invalid("a buffer that the plan needs has not been given")),
        }
    }
}

impl Values {
    /// Returns the number of the first.
    pub(crate) fn add_scalars(&mut self, scalars: &[f64]) -> usize {
        self.scalars.extend(scalars);
        self.scalars.len() - scalars.len()
    }

    pub(crate) fn name(&mut self, name: &str, named: Named) {
        self.names.push((name.to_owned(), named));
    }

    /// Puts the tables on `device`, and checks that it can read the buffers.
    pub(super) fn load(&mut self, device: &Device) -> Result<()> {
        for Slot { format, content, name, .. } in &mut self.slots {
            device.limits().check_supports(format.number)?;
            if let Content::Table(values) = content {
                let table = table_of(device, format.number, values)?;
                *content = Content::Buffer(Held::whole(table, *format));
            } else if let Content::Buffer(buffer) = content {
                device.queue().check_owns(&buffer.allocation, name)?;
            }
        }
        Ok(())
    }

    /// Sets every number called `name`.
    pub(super) fn set_scalar(&mut self, name: &str, value: f64) -> Result<()> {
        for named in self.called(name, false)? {
            if let Named::Scalars { numbers, factor } = named {
                self.scalars[numbers].fill(value * factor);
            }
        }
        Ok(())
    }

    /// Replaces every buffer called `name`.
    pub(super) fn set_buffer(&mut self, name: &str, new: &Held) -> Result<()> {
        for named in self.called(name, true)? {
            let Named::Slot(number) = named else { continue };
            let (old, what) = (&mut self.slots[number], || format!("the buffer {name:?}"));
            if new.format != old.format {
                let (what, new, old) = (what(), new.format, old.format);
                return Err(Error::invalid(format!("{what} holds {new}, but was built as {old}")));
            }
            // A buffer with an array for each item is checked by the run, which knows their number.
            if !matches!(old.reach, Reach::PerItem(_)) && new.len != old.len {
                return Err(Error::wrong_length(&what(), old.len, new.len));
            }
            old.replace(new);
        }
        Ok(())
    }

    /// Fails unless each buffer with an array for each item has `items` of them.
    pub(super) fn check_items(&self, items: usize) -> Result<()> {
        for slot in &self.slots {
            if let Reach::PerItem(len) = slot.reach
                && items > 0
                && items.checked_mul(len) != Some(slot.len)
            {
                let expected = format_args!("{len} for each of {items} items");
                return Err(Error::wrong_length(&slot.name, expected, slot.len));
            }
        }
        Ok(())
    }

    /// For a call that reads these buffers and writes `outputs`.
    pub(crate) fn claim<'a>(
        &'a self,
        outputs: impl IntoIterator<Item = &'a Allocation>,
    ) -> Option<Claim> {
        let read = self.slots.iter().flat_map(Slot::buffer).map(|buffer| &**buffer.allocation);
        let written = outputs.into_iter().map(|output| (output, Access::Write));
        Claim::new(read.map(|buffer| (buffer, Access::Read)).chain(written))
    }

    pub(crate) fn check_apart_from(&self, output: Borrowed<'_>) -> Result<()> {
        let overlaps = |slot: &&Slot| slot.buffer().is_ok_and(|buffer| buffer.overlaps(output));
        self.slots.iter().find(overlaps).map_or(Ok(()), |Slot { name, .. }| {
            Err(Error::invalid(format!(
                "the output overlaps {name}: give the step a copy, or use `save`"
            )))
        })
    }

    /// All that has this name, of which something must be a buffer, or else a number.
    fn called(&self, name: &str, is_buffer: bool) -> Result<Vec<Named>> {
        let matches = self.names.iter().filter(|(other, _)| other == name);
        let found: Vec<Named> = matches.map(|(_, named)| named.clone()).collect();
        if found.iter().any(|named| matches!(named, Named::Slot(_)) == is_buffer) {
            return Ok(found);
        }
        let names: Vec<&String> = self.names.iter().map(|(name, _)| name).collect();
        Err(Error::invalid(match (found.is_empty(), is_buffer) {
            (true, _) => {
                format!("nothing in the pipeline is called {name:?}; its names are {names:?}")
            }
            (_, true) => format!("{name:?} is a number, not a buffer"),
            (_, false) => format!("{name:?} is a buffer, not a number"),
        }))
    }
}
