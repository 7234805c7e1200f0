//! The data between two steps, seen as cells that are numbered by digits.
//!
//! An axis too long for one tile is split into digits, and a pass transforms one digit. A transform
//! reverses the digits' weights, and nothing is moved until a store asks for a place: that is how
//! the four-step algorithm's transposition rides on its passes. Digit 0 is the batch.

use std::ops::Range;

use super::map::{Bend, Bound, Form, Map};
use super::request::Access;

pub(crate) const BATCH: usize = 0;

/// A half spectrum on an axis of several digits. Only the lower half of the lightest digit is
/// there, but all of the others: a cell past frequency `len / 2` stands for its mirror image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fold {
    pub(crate) digit: usize,
    /// That digit's full length.
    pub(crate) radix: usize,
    pub(crate) len: usize,
}

/// Which element each position of an axis holds. Only a long cosine transform changes that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sequence {
    Natural,
    Reversed,
    /// The even elements upwards, and then the odd ones downwards.
    Makhoul,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis {
    pub(crate) digits: Range<usize>,
    /// The positions that hold elements. The rest are padding, or have been cropped.
    pub(crate) live: Range<usize>,
    pub(crate) fold: Option<Fold>,
    pub(crate) sequence: Sequence,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cells {
    pub(crate) axes: Vec<Axis>,
    /// Of each digit. The batch counts as one item.
    pub(crate) lens: Vec<usize>,
    pub(crate) weights: Vec<usize>,
    pub(crate) is_real: bool,
}

impl Cells {
    /// Cells in natural order, with each axis split into the digits given.
    pub(crate) fn new(shape: &[usize], splits: &[Vec<usize>], is_real: bool) -> Self {
        let mut cells = Self { axes: Vec::new(), lens: vec![1], weights: vec![1], is_real };
        for (axis, (&len, split)) in shape.iter().zip(splits).enumerate() {
            let digits = cells.lens.len()..cells.lens.len() + split.len();
            cells.lens.extend(split);
            cells
                .weights
                .extend((1..=split.len()).map(|inner| split[inner..].iter().product::<usize>()));
            cells.axes.push(Axis { digits, live: 0..0, fold: None, sequence: Sequence::Natural });
            cells.set_live(axis, 0..len);
        }
        cells
    }

    /// An axis of one digit shrinks and grows with its elements, so that no pass loops over padding.
    pub(crate) fn set_live(&mut self, axis: usize, live: Range<usize>) {
        let axis = &mut self.axes[axis];
        if axis.digits.len() == 1 {
            self.lens[axis.digits.start] = live.end;
        }
        axis.live = live;
    }

    /// The digits of `axis` in the order in which a transform takes them.
    pub(crate) fn heaviest_first(&self, axis: usize) -> Vec<usize> {
        let mut digits: Vec<usize> = self.axes[axis].digits.clone().collect();
        digits.sort_by_key(|&digit| std::cmp::Reverse(self.weights[digit]));
        digits
    }

    pub(crate) fn constant(&self, value: i64) -> Form {
        Form { origin: value, strides: vec![0; self.lens.len()] }
    }

    /// The value of one digit.
    pub(crate) fn digit(&self, digit: usize) -> Form {
        Form::digit(digit, self.lens.len())
    }

    /// A cell's place along `axis`, counted from the first live one.
    pub(crate) fn position(&self, axis: usize) -> Form {
        let axis = &self.axes[axis];
        let mut form = self.constant(-(axis.live.start as i64));
        axis.digits.clone().for_each(|digit| form.strides[digit] = self.weights[digit] as i64);
        form
    }

    /// The index along `axis` of the element that a cell holds.
    pub(crate) fn index(&self, axis: usize) -> Map {
        let mut map = Map::from(self.position(axis));
        if let Some(fold) = self.axes[axis].fold {
            let add = map.form.clone().times(-2).plus(fold.len as i64);
            map.bends.push(Bend { when: self.upper_half(axis, fold), add });
        }
        let len = self.axes[axis].live.len() as i64;
        match self.axes[axis].sequence {
            Sequence::Natural => map,
            Sequence::Reversed => {
                let mut reversed = Map::from(self.constant(len - 1));
                reversed.add(&map, -1);
                reversed
            }
            Sequence::Makhoul => {
                let form = map.form.times(2);
                let (when, add) =
                    (form.clone().plus(-len), form.clone().times(-2).plus(2 * len - 1));
                Map { form, bends: vec![Bend { when, add }] }
            }
        }
    }

    /// As `past_middle`, but perhaps with the middle itself, which is its own mirror image. The
    /// heaviest digit can then tell alone, and the compiler knows the answer for each register.
    fn upper_half(&self, axis: usize, fold: Fold) -> Form {
        let digit = self.heaviest_first(axis)[0];
        let (len, start) = (self.lens[digit], self.axes[axis].live.start);
        if len.is_multiple_of(2) && len * self.weights[digit] == fold.len && start == 0 {
            self.digit(digit).plus(-(len as i64 / 2))
        } else {
            self.past_middle(axis, fold)
        }
    }

    fn past_middle(&self, axis: usize, fold: Fold) -> Form {
        self.position(axis).plus(-(fold.len as i64 / 2 + 1))
    }

    fn weighted_sum(&self, offset: i64, weights: &[usize]) -> Map {
        let mut map = Map::from(self.constant(offset));
        for (axis, &weight) in weights.iter().enumerate() {
            map.add(&self.index(axis), weight as i64);
        }
        map
    }

    /// Where each cell's element lies in a buffer.
    pub(crate) fn address(&self, access: &Access) -> Map {
        let mut map = self.weighted_sum(access.offset, &access.strides);
        map.form.strides[BATCH] = access.distance as i64;
        for &axis in &access.reversed {
            let stride = access.strides[axis] as i64;
            map.add(&self.index(axis), -2 * stride);
            map.form.origin += (self.axes[axis].live.len() as i64 - 1) * stride;
        }
        for &axis in &access.shifted {
            let (len, stride) = (self.axes[axis].live.len() as i64, access.strides[axis] as i64);
            map.form.origin += len / 2 * stride;
            let when = self.position(axis).plus(len / 2 - len);
            map.bends.push(Bend { when, add: self.constant(-len * stride) });
        }
        map
    }

    /// How far along each axis of a buffer each cell's element lies.
    pub(crate) fn positions_in(&self, access: &Access) -> Vec<Map> {
        let along = |axis: usize| {
            let mut strides = vec![0; access.strides.len()];
            strides[axis] = access.strides[axis].min(1);
            self.address(&Access { offset: 0, distance: 0, strides, ..access.clone() })
        };
        (0..access.strides.len()).map(along).collect()
    }

    /// The cells that hold elements.
    pub(crate) fn bounds(&self) -> Vec<Bound> {
        let bound = |(number, axis): (usize, &Axis)| match axis.fold {
            // A cosine transform has no element in the very middle.
            Some(fold) if 2 * axis.live.len() == fold.len => {
                Bound::new(self.index(number), axis.live.len())
            }
            Some(fold) => Bound::new(self.digit(fold.digit), self.lens[fold.digit]),
            None => Bound::new(self.position(number), axis.live.len()),
        };
        self.axes.iter().enumerate().map(bound).collect()
    }

    /// The cells that read from a buffer or, if `writing`, the one cell that writes each element.
    pub(crate) fn bounds_in(&self, writing: bool) -> Vec<Bound> {
        let mut bounds = self.bounds();
        for (axis, fold) in self.folds().filter(|_| writing) {
            // Where the folded digit d is 0 or half its radix, a mirror image has a cell of its
            // own. So past the middle only cells with 0 <= 2 d - 1 < radix - 1 write.
            let add = self.digit(fold.digit).times(2).plus(-1);
            let bends = vec![Bend { when: self.past_middle(axis, fold), add }];
            bounds.push(Bound::new(Map { form: self.constant(0), bends }, fold.radix - 1));
        }
        bounds
    }

    pub(crate) fn folds(&self) -> impl Iterator<Item = (usize, Fold)> {
        self.axes.iter().enumerate().filter_map(|(number, axis)| Some((number, axis.fold?)))
    }

    /// Whether each live cell of `self` is live in `other` too, and has an element to itself there.
    pub(crate) fn fits_in(&self, other: &Self) -> bool {
        self.axes.iter().zip(&other.axes).all(|(axis, other_axis)| {
            let digits = || axis.digits.clone();
            let is_full = axis.live == (0..self.lens[digits()].iter().product());
            axis == other_axis
                && axis.fold.is_none()
                && self.lens[digits()] == other.lens[digits()]
                && (is_full || self.weights[digits()] == other.weights[digits()])
        })
    }
}
