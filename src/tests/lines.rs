//! The lines of a row-major array on the host.

use crate::Complex64;

/// Changes each line along `axis`. All must come to the same length, which may be a new one.
pub fn change_each(
    lens: &mut [usize],
    values: &mut Vec<Complex64>,
    axis: usize,
    mut change: impl FnMut(&mut Vec<Complex64>),
) {
    let inner: usize = lens[axis + 1..].iter().product();
    let mut changed = Vec::new();
    for block in values.chunks(lens[axis] * inner) {
        let line = |first: usize| block[first..].iter().step_by(inner).copied().collect();
        let mut lines: Vec<Vec<Complex64>> = (0..inner).map(line).collect();
        lines.iter_mut().for_each(&mut change);
        changed.extend((0..lines[0].len() * inner).map(|at| lines[at % inner][at / inner]));
    }
    lens[axis] = lens[axis] * changed.len() / values.len();
    *values = changed;
}
