//! Chooses how each axis is split into digits.

use super::cuts::Cutter;
use crate::plan::budget::Budget;
use crate::plan::ir::request::{Along, Operation, Request};
use crate::plan::lower::lengths::is_paired;
use crate::plan::lower::lengths::{
    Method, balanced, bluestein_len, divisors, fewest_factors, has_butterflies,
};
use crate::plan::lower::walk::walk;

/// For each axis, the lengths of its digits, the outermost first.
pub(crate) type Splits = Vec<Vec<usize>>;

/// How many ways to split an axis in two are tried at most.
const TWO_DIGIT_TRIES: usize = 14;

/// Of real f32 columns.
const LINES_IN_A_SECTOR: usize = 8;

/// Ways to split the axes, the most promising first. Each differs from a better one in one axis.
pub(crate) fn ranked_splits(request: &Request, budget: &Budget) -> Vec<Splits> {
    let rate = |splits: Splits| {
        let iterations = request.repeat.as_ref().map_or(1, |repeat| repeat.count.min(3));
        let walked = walk(request, &splits, budget.most_radix, iterations);
        let segments = Cutter::new(request, budget, &walked).segments();
        // A digit more means a twiddle more, and perhaps scratch.
        let digits = splits.iter().map(Vec::len).sum::<usize>() as f64;
        let cost =
            segments.iter().map(|segment| segment.cost).sum::<f64>() + budget.digit_cost() * digits;
        (cost, segments.len(), splits)
    };
    let choices: Vec<Splits> =
        (0..request.shape.len()).map(|axis| axis_splits(request, axis, budget)).collect();
    let mut rated = vec![rate(choices.iter().map(|axis| axis[0].clone()).collect())];
    if rated[0].1 > 1 || request.has_few_items || !rated[0].0.is_finite() {
        for (axis, choices) in choices.iter().enumerate() {
            let best = rated[0].2.clone();
            rated.extend(choices[1..].iter().map(|choice| {
                let mut splits = best.clone();
                splits[axis].clone_from(choice);
                rate(splits)
            }));
            rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    rated.into_iter().filter(|(cost, ..)| cost.is_finite()).map(|(.., splits)| splits).collect()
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
    let in_tile = |len| Method::of(len, budget.most_radix, request.precision).held(len);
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
    let (even, uneven) = in_two.split_at(in_two.len().min(TWO_DIGIT_TRIES / 2));
    let small = uneven.iter().filter(|&&digit| digit.min(total / digit).is_power_of_two());
    splits.extend(
        even.iter().chain(small.take(TWO_DIGIT_TRIES)).map(|&digit| vec![digit, total / digit]),
    );
    for count in fewest.len().max(3)..=fewest.len() + 2 {
        let digits = balanced(total, count);
        if digits.len() == count {
            splits.push(digits);
        }
    }
    splits
}
