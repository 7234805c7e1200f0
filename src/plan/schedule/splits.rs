//! Chooses how each axis is split into digits.

use super::cuts::{Cutter, Segment};
use crate::plan::budget::Budget;
use crate::plan::ir::cells::{Axis, Cells};
use crate::plan::ir::request::{Along, Operation, Request};
use crate::plan::lower::lengths::is_paired;
use crate::plan::lower::lengths::{
    Method, balanced, bluestein_len, divisors, fewest_factors, has_butterflies,
};
use crate::plan::lower::walk::walk;

/// For each axis, the lengths of its digits, the outermost first.
pub(crate) type Splits = Vec<Vec<usize>>;

/// How many ways to split an axis in two, or in three, are tried at most.
const MOST_TRIES: usize = 28;

/// Of real f32 columns.
const LINES_IN_A_SECTOR: usize = 8;

/// Ways to split the axes, the most promising first. Each differs from a better one in one axis.
pub(crate) fn ranked_splits(request: &Request, budget: &Budget) -> Vec<Splits> {
    let rate = |splits: Splits| {
        let iterations = request.repeat.as_ref().map_or(1, |repeat| repeat.count.min(3));
        let walked = walk(request, &splits, budget, iterations);
        let segments = Cutter::new(request, budget, &walked).segments();
        // A digit more means a twiddle more, and perhaps scratch.
        let digits = splits.iter().map(Vec::len).sum::<usize>() as f64;
        let cost = segments.iter().map(|segment| segment.cost).sum::<f64>()
            + budget.digit_cost() * digits
            + if splits_in_vain(&walked.end, &segments) { 1.0 } else { 0.0 };
        (cost, segments.len(), splits)
    };
    let choices: Vec<Splits> =
        (0..request.shape.len()).map(|axis| axis_splits(request, axis, budget)).collect();
    let mut rated = vec![rate(choices.iter().map(|axis| axis[0].clone()).collect())];
    if rated[0].1 > 1 || request.has_few_items || !rated[0].0.is_finite() {
        // A later axis's split can make an earlier one's needless, so all but the last are tried again.
        let axes = 0..choices.len();
        for axis in axes.clone().chain(axes.rev().skip(1)) {
            let best = rated[0].2.clone();
            for choice in &choices[axis] {
                let mut splits = best.clone();
                splits[axis].clone_from(choice);
                if rated.iter().all(|(.., other)| *other != splits) {
                    rated.push(rate(splits));
                }
            }
            rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    rated.into_iter().filter(|(cost, ..)| cost.is_finite()).map(|(.., splits)| splits).collect()
}

/// Whether some pass holds two digits of one axis, which would do better as one.
fn splits_in_vain(cells: &Cells, segments: &[Segment]) -> bool {
    let holds_two = |tile: &[usize], axis: &Axis| {
        tile.iter().filter(|digit| axis.digits.contains(digit)).count() > 1
    };
    segments.iter().any(|segment| cells.axes.iter().any(|axis| holds_two(&segment.tile, axis)))
}

/// Whether digits from elsewhere make up the transforms along `axis`.
pub(crate) fn is_valid_split(request: &Request, axis: usize, digits: &[usize]) -> bool {
    let product = digits.iter().try_fold(1_usize, |product, &digit| product.checked_mul(digit));
    match (request.transforms_along(axis).next().zip(request.len_when_split(axis)), digits) {
        (None, _) => digits == [request.shape[axis]],
        (Some(((along, _), _)), [only]) => *only == along.len,
        (Some((_, len)), _) => {
            let convolves =
                |total| !has_butterflies(len) && (2 * len - 2..4 * len).contains(&total);
            digits.len() > 1
                && !request.sums_along(axis)
                && digits.iter().all(|&digit| digit > 1 && has_butterflies(digit))
                && product.is_some_and(|total| total == len || convolves(total))
        }
    }
}

/// The splits of one axis whose digits each fit a tile, starting with the plainest.
fn axis_splits(request: &Request, axis: usize, budget: &Budget) -> Splits {
    let (Some((along, operation)), Some(len)) =
        (request.transforms_along(axis).next(), request.len_when_split(axis))
    else {
        return vec![vec![request.shape[axis]]];
    };
    if request.sums_along(axis) {
        return vec![vec![along.len]];
    }
    let in_tile = |len| Method::of(len, request, budget).held(len);
    let held = |(along, operation): (&Along, &Operation)| match operation {
        Operation::Cosine(_, cosine) => in_tile(cosine.points_in_tile(along.len)),
        Operation::ToHalfSpectrum(_) | Operation::FromHalfSpectrum(_) if is_paired(len) => {
            in_tile(len / 2).max(len / 2 + 1)
        }
        _ => in_tile(len),
    };
    let mut splits = Vec::new();
    let most_held = request.transforms_along(axis).map(held).max().unwrap_or(1);
    if most_held <= budget.tile_points {
        splits.push(vec![along.len]);
        // Split, a cosine transform needs scratch, which pays only if a tile holds few whole lines.
        let is_cosine = matches!(operation, Operation::Cosine(..));
        let stays_whole = is_cosine && most_held * LINES_IN_A_SECTOR <= budget.tile_points;
        if stays_whole
            || !has_butterflies(len)
            || (budget.is_latency_bound && !request.has_few_items)
        {
            return splits;
        }
    }
    let total = if has_butterflies(len) { len } else { bluestein_len(len, budget.most_radix) };
    let fewest = fewest_factors(total, budget.tile_points);
    let mut in_two: Vec<usize> = divisors(total);
    in_two.retain(|&digit| {
        digit > 1 && digit < total && digit.max(total / digit) <= budget.tile_points
    });
    in_two.sort_by_key(|&digit| (total / digit).abs_diff(digit));
    in_two.sort_by_key(|&digit| !digit.is_multiple_of(2) && total.is_multiple_of(4));
    in_two.truncate(MOST_TRIES);
    splits.extend(in_two.into_iter().map(|digit| vec![digit, total / digit]));
    // Two short digits make blocks that fit the cache, and the long one has the last pass to itself.
    let is_long = |&last: &usize| {
        last <= budget.tile_points && (1..=64).contains(&(last * last / (total / last)))
    };
    let in_three = divisors(total)
        .into_iter()
        .filter(is_long)
        .map(|last| [balanced(total / last, 2), vec![last]].concat());
    splits.extend(
        in_three
            .filter(|digits| digits.len() == 3 && total > 64 * budget.tile_points)
            .take(MOST_TRIES),
    );
    for count in fewest.len().max(3)..=fewest.len() + 2 {
        let digits = balanced(total, count);
        if digits.len() == count {
            splits.push(digits);
        }
    }
    splits
}
