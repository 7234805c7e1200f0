//! Arrays that keep the data for later steps. The planner sees that two steps of a leg meet in one
//! only if both index it alike, so any other use stands in a leg that does not write it.

use super::{Axes, Builder, Given};
use crate::error::{Error, Result};
use crate::plan::ir::request::{Access, Verb};
use crate::program::leg::Source;
use crate::program::route::Home;

pub(super) struct Saved {
    name: String,
    pub(super) array: usize,
    axes: Axes,
}

impl Builder {
    pub(crate) fn save(&mut self, name: &str) -> Result<()> {
        self.finish_shift(|_| true);
        let number = self.saved.iter().position(|saved| saved.name == name).unwrap_or_else(|| {
            let (array, axes) = (self.new_array(), self.axes.clone());
            self.saved.push(Saved { name: name.to_owned(), array, axes });
            self.saved.len() - 1
        });
        let (given, array, now) = (self.saved(name)?, self.saved[number].array, &self.axes.shape);
        if given.shape != *now {
            return Err(Error::invalid(format!(
                "{name:?} was first saved with the shape {:?}, but the data now has {now:?}: use another name",
                given.shape
            )));
        } else if !self.is_real && !given.format.is_complex {
            return Err(Error::invalid(format!(
                "{name:?} was first saved real, so it cannot take complex data: use another name, \
                 or put `complex` before the first `save`"
            )));
        }
        let access = given.access(now);
        if self.leg.uses_of(array).any(|(_, other)| other != Some(&access)) {
            self.move_to_new_array();
        }
        self.saved[number].axes = self.axes.clone();
        self.with_new(Verb::Store, access, given.source);
        Ok(())
    }

    pub(crate) fn saved(&self, name: &str) -> Result<Given> {
        let Saved { array, axes, .. } = self.find_saved(name)?;
        let (source, format) = (Source::Array(*array), self.route.arrays[*array].0);
        Ok(Given { source, format, shape: axes.shape.clone(), is_per_item: true })
    }

    /// Makes a saved array the data, whatever its shape.
    pub(crate) fn load(&mut self, name: &str) -> Result<()> {
        let axes = self.find_saved(name)?.axes.clone();
        self.finish_shift(|_| true);
        if self.axes.adopt(&axes) {
            return self.with(Verb::Load, &self.saved(name)?, false);
        }
        self.cut();
        self.begin_with(name)
    }

    /// Begins a leg whose input is a saved array.
    pub(super) fn begin_with(&mut self, name: &str) -> Result<()> {
        let Saved { array, axes, .. } = self.find_saved(name)?;
        let (array, is_complex) = (*array, self.route.arrays[*array].0.is_complex);
        (self.axes, self.is_real) = (axes.clone(), !is_complex);
        self.begin_leg(Home::Array(array));
        Ok(())
    }

    /// Ends the leg if it writes `source` in another way than a next step reads it.
    pub(super) fn finish_saving(&mut self, source: Source, read: &Access) {
        let Source::Array(array) = source else { return };
        if self.leg.uses_of(array).any(|(writes, access)| writes && access != Some(read)) {
            self.cut();
        }
    }

    pub(super) fn find_saved(&self, name: &str) -> Result<&Saved> {
        self.saved.iter().find(|saved| saved.name == name).ok_or_else(|| {
            let since = if self.joins_items() { " since the items were joined" } else { "" };
            let names = Vec::from_iter(self.saved.iter().map(|saved| &saved.name));
            let others = if names.is_empty() {
                String::new()
            } else {
                format!(", or take one of {names:?}")
            };
            Error::invalid(format!("no array is saved as {name:?}{since}: `save` it first{others}"))
        })
    }
}
