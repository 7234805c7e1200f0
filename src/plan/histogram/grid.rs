//! The bins of all axes together.

use std::ops::Deref;
use std::sync::Arc;

use super::edges::MAX_BINS;
use super::{EXTRA_SLOTS, Edges};
use crate::{Error, Result};

pub(crate) const MAX_AXES: usize = 4;

/// The edges of 1 to [`MAX_AXES`] axes, with up to [`MAX_BINS`] bins between them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grid(Arc<[Edges]>);

impl Grid {
    pub fn new(axes: Vec<Edges>) -> Result<Self> {
        if !(1..=MAX_AXES).contains(&axes.len()) {
            let message = format!("a histogram has 1 to {MAX_AXES} axes, not {}", axes.len());
            return Err(Error::invalid(message));
        }
        if axes.iter().map(Edges::bins).fold(1, usize::saturating_mul) > MAX_BINS {
            let shape = Vec::from_iter(axes.iter().map(|axis| axis.bins().to_string())).join("x");
            let message = format!("{shape} bins are too many: the most is {MAX_BINS} in all");
            return Err(Error::invalid(message));
        }
        Ok(Self(axes.into()))
    }

    pub fn bins(&self) -> usize {
        self.iter().map(Edges::bins).product()
    }

    pub fn slots(&self) -> usize {
        self.bins() + EXTRA_SLOTS
    }
}

impl Deref for Grid {
    type Target = [Edges];

    fn deref(&self) -> &[Edges] {
        &self.0
    }
}
