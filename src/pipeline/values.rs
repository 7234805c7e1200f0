//! The buffers and numbers of a pipeline, which can change from run to run.

use std::ops::Range;

use super::operand::Held;
use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct Values {
    pub(super) buffers: Vec<(Held, Reach)>,
    pub(super) scalars: Vec<f64>,
    pub(super) names: Vec<(String, Named)>,
}

/// How much of a buffer the kernels read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Whole,
    /// So many elements for each item.
    PerItem(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Named {
    Buffer(usize),
    /// Each of these scalars is the value times `factor`.
    Scalars {
        numbers: Range<usize>,
        factor: f64,
    },
}

impl Values {
    pub(super) fn add_buffer(&mut self, buffer: Held, reach: Reach) -> usize {
        self.buffers.push((buffer, reach));
        self.buffers.len() - 1
    }

    /// Returns the number of the first.
    pub(super) fn add_scalars(&mut self, scalars: &[f64]) -> usize {
        self.scalars.extend(scalars);
        self.scalars.len() - scalars.len()
    }

    /// Sets every number called `name`.
    pub(super) fn set_scalar(&mut self, name: &str, value: f64) -> Result<()> {
        for named in self.called(name)? {
            let Named::Scalars { numbers, factor } = named else {
                return Err(Error::invalid(format!("{name:?} is a buffer, not a number")));
            };
            self.scalars[numbers].fill(value * factor);
        }
        Ok(())
    }

    /// Replaces every buffer called `name`.
    pub(super) fn set_buffer(&mut self, name: &str, new: &Held) -> Result<()> {
        for named in self.called(name)? {
            let Named::Buffer(number) = named else {
                return Err(Error::invalid(format!("{name:?} is a number, not a buffer")));
            };
            let ((old, reach), what) = (&mut self.buffers[number], format!("the buffer {name:?}"));
            if new.format != old.format {
                let (new, old) = (new.format, old.format);
                return Err(Error::invalid(format!("{what} holds {new}, but was built as {old}")));
            }
            // A buffer with an array for each item is checked by the run, which knows their number.
            if *reach == Reach::Whole && new.len != old.len {
                return Err(Error::wrong_length(&what, old.len, new.len));
            }
            old.clone_from(new);
        }
        Ok(())
    }

    /// Fails unless each buffer with an array for each item has `items` of them.
    pub(super) fn check_items(&self, items: usize) -> Result<()> {
        for (buffer, reach) in &self.buffers {
            if let Reach::PerItem(len) = *reach
                && items > 0
                && items.checked_mul(len) != Some(buffer.len)
            {
                let expected = format_args!("{len} for each of {items} items");
                return Err(Error::wrong_length("the buffer of a step", expected, buffer.len));
            }
        }
        Ok(())
    }

    pub(super) fn check_apart_from(&self, output: &Held) -> Result<()> {
        if self.buffers.iter().any(|(buffer, _)| buffer.overlaps(output)) {
            return Err(Error::invalid(
                "the output overlaps the buffer of a step: give the step a copy, or use `save`",
            ));
        }
        Ok(())
    }

    fn called(&self, name: &str) -> Result<Vec<Named>> {
        let matches = self.names.iter().filter(|(other, _)| other == name);
        let found: Vec<Named> = matches.map(|(_, named)| named.clone()).collect();
        if found.is_empty() {
            let names: Vec<&String> = self.names.iter().map(|(name, _)| name).collect();
            return Err(Error::invalid(format!(
                "nothing in the pipeline is called {name:?}; its names are {names:?}"
            )));
        }
        Ok(found)
    }
}
