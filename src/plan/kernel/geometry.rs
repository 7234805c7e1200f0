//! The shape of a pass's kernel.

use super::deals::{Arrangement, Dealing};
use crate::plan::ir::pass::Pass;

/// Everything about a kernel that changes its speed but not its results' meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub(crate) dealing: Dealing,
    /// Lines in a tile.
    pub(crate) lanes: usize,
    pub(crate) group_size: usize,
    /// Whether real and imaginary parts are exchanged in turn.
    pub(crate) in_parts: bool,
}

impl Geometry {
    pub(crate) fn arrange(&self, pass: &Pass) -> Arrangement {
        Arrangement::new(pass, self.dealing, self.lanes)
    }

    /// Drops the spare work-items if that gives all others the same work, which then needs no guards.
    pub(crate) fn without_idle_items(self, pass: &Pass) -> Self {
        let deals = self.arrange(pass).deals;
        let needed = deals
            .iter()
            .map(|deal| deal.butterflies().div_ceil(deal.rounds(self.group_size)))
            .max();
        let is_even =
            |size: &usize| deals.iter().all(|deal| deal.butterflies().is_multiple_of(*size));
        Self { group_size: needed.filter(is_even).unwrap_or(self.group_size), ..self }
    }
}
