//! The axes that a command works along, as NumPy numbers them.

use anyhow::{Result, bail, ensure};

use crate::output;

/// The axes in the order given, or else the last `default_rank`. None is empty or repeated.
pub fn resolve(given: &[isize], default_rank: usize, shape: &[usize]) -> Result<Vec<usize>> {
    let rank = shape.len();
    ensure!(rank > 0, "the array is a single number, which has no axis to transform");
    let default = Vec::from_iter(-(default_rank as isize)..0);
    let mut axes = Vec::new();
    for &number in if given.is_empty() { &default } else { given } {
        let axis = if number < 0 { rank.checked_add_signed(number) } else { Some(number as usize) };
        let Some(axis) = axis.filter(|&axis| axis < rank) else {
            bail!(
                "an array of shape {shape:?} has no axis {number}; choose from -{rank} to {}",
                rank - 1
            );
        };
        ensure!(!axes.contains(&axis), "--axes names axis {axis} twice");
        ensure!(shape[axis] > 0, "axis {axis} is empty, so it has no transform");
        axes.push(axis);
    }
    Ok(axes)
}

/// One item of a batch: the shape and the axes without the leading axes that are not transformed.
pub fn item(shape: &[usize], axes: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let first = axes.iter().copied().min().unwrap_or(0);
    (shape[first..].to_vec(), axes.iter().map(|axis| axis - first).collect())
}

/// Warns if no axes were `given`, and the one `chosen` is probably not the one that was meant.
pub fn warn_of_columns(given: &[isize], chosen: &[usize], shape: &[usize]) {
    if let ([], [_], Some(axis)) = (given, chosen, long_column(shape)) {
        output::warn(&format!(
            "each transform has only the last axis of {shape:?}; for the long one, give --axes {axis}"
        ));
    }
}

/// The axis that was probably meant, if the last is so short that the samples must lie in columns.
pub fn long_column(shape: &[usize]) -> Option<usize> {
    let (&last, others) = shape.split_last()?;
    let (axis, &len) = others.iter().enumerate().max_by_key(|&(_, len)| len)?;
    (last == 1 && len > 1 || last <= 4 && len >= 16 * last).then_some(axis)
}
