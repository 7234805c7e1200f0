//! The edges of a histogram's bins.

use std::ops::Deref;
use std::sync::Arc;

use crate::room::host_vec;
use crate::{Error, Result};

pub(super) const MAX_BINS: usize = 1 << 24;

/// Finite, strictly increasing edges of 1 to [`MAX_BINS`] bins.
#[derive(Clone, Debug)]
pub(crate) struct Edges(Arc<Vec<f64>>);

impl Edges {
    /// NumPy's `linspace(low, high, bins + 1)`, with an empty range widened as NumPy widens it.
    pub fn even(bins: usize, low: f64, high: f64) -> Result<Self> {
        check_bins(bins)?;
        let refuse =
            |why: &str| Err(Error::invalid(format!("the range {low:?} to {high:?} {why}")));
        if !low.is_finite() || !high.is_finite() {
            return refuse("is not finite");
        }
        if low > high {
            return refuse("is reversed: give the lower end first");
        }
        let (low, high) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
        let step = (high - low) / bins as f64;
        if !step.is_finite() {
            return refuse("is wider than an f64 can hold: give the edges themselves");
        }
        let edges = host_vec((0..bins).map(|i| i as f64 * step + low).chain([high]))?;
        if first_out_of_order(&edges).is_some() {
            return refuse(&format!(
                "is too narrow for {bins} bins with distinct edges: widen it, or use fewer bins"
            ));
        }
        Ok(Self(Arc::new(edges)))
    }

    pub fn given(edges: Arc<Vec<f64>>) -> Result<Self> {
        if edges.len() < 2 {
            let given = edges.len();
            return Err(Error::invalid(format!("no bins: one bin takes 2 edges, and got {given}")));
        }
        check_bins(edges.len() - 1)?;
        if let Some(i) = edges.iter().position(|edge| !edge.is_finite()) {
            return Err(Error::invalid(format!("edge {i} is {}, which is not finite", edges[i])));
        }
        if let Some(i) = first_out_of_order(&edges) {
            let (edge, before) = (edges[i], edges[i - 1]);
            return Err(Error::invalid(format!(
                "the edges are not increasing: edge {i} is {edge:?}, after {before:?}"
            )));
        }
        Ok(Self(edges))
    }

    pub fn bins(&self) -> usize {
        self.len() - 1
    }
}

impl Deref for Edges {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl PartialEq for Edges {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

fn check_bins(bins: usize) -> Result<()> {
    match bins {
        0 => Err(Error::invalid("no bins: a histogram needs at least one")),
        1..=MAX_BINS => Ok(()),
        _ => Err(Error::invalid(format!("{bins} bins are too many: the most is {MAX_BINS}"))),
    }
}

fn first_out_of_order(edges: &[f64]) -> Option<usize> {
    edges.windows(2).position(|pair| pair[0] >= pair[1]).map(|i| i + 1)
}
