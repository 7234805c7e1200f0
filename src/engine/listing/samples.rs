//! Lists the steps on single samples: loads, stores and arithmetic.

use super::{Binding, Lister, call, intern, neighbours};
use crate::engine::text::{joined, literal};
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::map::{Bound, Map};
use crate::plan::ir::pass::{Action, Place, Side, Source};
use crate::plan::ir::request::{Access, Custom, Unary, Verb};
use crate::plan::kernel::deals::Holding;

/// Up to here a scalar has the same name in every kernel of a plan. Of the later ones a kernel takes
/// only its own, since its arguments are limited.
const LEADING_SCALARS: usize = 32;

impl Lister<'_> {
    pub(super) fn side(&mut self, verb: Verb, side: &Side, holding: Holding) -> String {
        if let Some(callback) = self.context.request.callback_at(&side.place.source) {
            return self.by_callback(verb, side, callback, holding);
        }
        if let Some((terms, stride)) = &side.sum {
            let site = self.site(&side.bounds, true, holding);
            self.reach(
                &side.place.map,
                terms.positions.len() as u64 * stride.unsigned_abs(),
                holding,
            );
            let place = self.place(verb, &side.place, holding);
            return call("LOAD_SUM", &[&site, &place, stride, &self.terms(terms, holding)]);
        }
        let name = match (verb, self.moves_in_pairs(side, holding)) {
            (Verb::Load, _) if side.place.frame.is_some() => "LOAD_FRAME",
            _ if side.place.frame.is_some() => "STORE_FRAME",
            (Verb::Load, false) => "LOAD",
            (Verb::Load, true) => "LOAD_PAIRS",
            (_, false) => "STORE",
            (_, true) => "STORE_PAIRS",
        };
        self.with_place(name, verb, &side.place, &side.bounds, holding)
    }

    /// Whether a register's two samples are always neighbours at an even index, and both in bounds or both out.
    fn moves_in_pairs(&self, side: &Side, holding: Holding) -> bool {
        let (Some(paired), Map { form, bends }) = (neighbours(holding), &side.place.map) else {
            return false;
        };
        let lens = self.lens(holding);
        let keeps_pairs = |(digit, stride): (usize, &i64)| {
            if digit == paired {
                *stride == 1
            } else {
                stride % 2 == 0 || (digit != BATCH && lens[digit] == 1)
            }
        };
        let parts_pairs = |bound: &Bound| {
            !bound.always_holds(&lens) && bound.map.forms().any(|form| form.strides[paired] != 0)
        };
        side.place.format == self.context.request.precision.real()
            && bends.is_empty()
            && form.origin % 2 == 0
            && form.strides.iter().enumerate().all(keeps_pairs)
            && !side.bounds.iter().any(parts_pairs)
    }

    pub(super) fn action(&mut self, action: &Action, bounds: &[Bound], holding: Holding) -> String {
        match action {
            Action::Unary(unary) => self.unary(*unary, holding),
            Action::ClearOutside => call("CLEAR_OUTSIDE", &[&self.site(bounds, false, holding)]),
            Action::RealEnds { frequency, len, weight } => {
                let frequency = self.map(&frequency.clone().into(), 0, holding);
                call("REAL_ENDS", &[&self.site(bounds, false, holding), &frequency, len, weight])
            }
            Action::Reflect { frequency, len } => {
                let frequency = self.map(&frequency.clone().into(), 0, holding);
                call("REFLECT", &[&self.site(bounds, false, holding), &frequency, len])
            }
            Action::Weigh { index, at, weight } => {
                let (index, precision) =
                    (self.map(index, 0, holding), self.context.request.precision);
                call(
                    "WEIGH",
                    &[&self.site(bounds, false, holding), &index, at, &literal(*weight, precision)],
                )
            }
            Action::Alternate { index } => {
                let index = self.map(index, 0, holding);
                call("ALTERNATE", &[&self.site(bounds, false, holding), &index])
            }
            Action::With(verb, place) => {
                let name = match (verb, place.format.is_complex) {
                    (Verb::Load, _) => "LOAD",
                    (Verb::Store, _) => "STORE",
                    (Verb::Multiply, true) => "MULTIPLY",
                    (Verb::Multiply, false) => "SCALE_BY",
                    (Verb::Divide, true) => "DIVIDE",
                    (Verb::Divide, false) => "SHRINK_BY",
                    (Verb::Add(_), _) => "ADD",
                    (Verb::LookUp(_), _) => "LOOK_UP",
                    (Verb::LoadImaginary, _) => "LOAD_IMAGINARY",
                    (Verb::StoreImaginary, _) => "STORE_IMAGINARY",
                };
                self.with_place(name, *verb, place, bounds, holding)
            }
            Action::Custom { custom, indices, elements, iteration } => {
                let site = self.site(bounds, true, holding);
                let first_map = self.listing.maps.len();
                indices.iter().for_each(|index| _ = self.map(index, 0, holding));
                let read = |it| format!(", READ({}, point)", self.place(Verb::Load, it, holding));
                let elements: String = elements.iter().map(read).collect();
                let function = self.custom(custom, *iteration, &elements);
                call("CUSTOM", &[&site, &first_map, &indices.len(), &"x", &"index", &function])
            }
        }
    }

    fn unary(&mut self, unary: Unary, holding: Holding) -> String {
        let site = self.site(&[], false, holding);
        let (name, first, count) = match unary {
            Unary::Conjugate => return call("CONJUGATE", &[&site]),
            Unary::RealPart => return call("REAL_PART", &[&site]),
            Unary::Magnitude => return call("MAGNITUDE", &[&site]),
            Unary::Power => return call("POWER", &[&site]),
            Unary::Phase => return call("PHASE", &[&site]),
            Unary::UnitPhase => return call("UNIT_PHASE", &[&site]),
            Unary::Gain(first) => ("GAIN", first, 2),
            Unary::Offset(first) => ("OFFSET", first, 2),
            Unary::Decibels(first) => ("DECIBELS", first, 1),
            Unary::Clamp(first) => ("CLAMP", first, 2),
            Unary::Threshold(first) => ("THRESHOLD", first, 1),
        };
        let scalars =
            (first..first + count).map(|number| format!("scalar_{}", self.scalar(number)));
        call(name, &[&site, &joined(scalars)])
    }

    /// The place among the kernel's scalars of the request's with this number.
    fn scalar(&mut self, number: usize) -> usize {
        if number < LEADING_SCALARS {
            (0..number).for_each(|earlier| _ = intern(&mut self.listing.scalars, earlier));
        }
        intern(&mut self.listing.scalars, number)
    }

    /// The call of the function that holds the caller's code, which ends with these `elements`.
    fn custom(&mut self, custom: &Custom, iteration: u64, elements: &str) -> String {
        let (mut buffers, mut pointers) = (Vec::new(), String::new());
        for &(_, operand) in &custom.buffers {
            let Access { format, distance, .. } = self.context.request.operands[operand];
            let (source, is_written, framed_rank) = (Source::Operand(operand), false, None);
            let binding = Binding { source, format, distance, is_written, framed_rank };
            let buffer = intern(&mut self.listing.buffers, binding);
            pointers += &format!(", buffer_{buffer} + index[0] * {distance}");
            buffers.push(buffer);
        }
        custom.scalars.clone().for_each(|number| _ = self.scalar(number));
        let number = intern(&mut self.listing.customs, (custom.clone(), buffers));
        format!(
            "custom_{number}(x, first_item + index[0], &index[1], first_iteration + {iteration}, scalars{pointers}{elements})"
        )
    }

    fn with_place(
        &mut self,
        name: &str,
        verb: Verb,
        place: &Place,
        bounds: &[Bound],
        holding: Holding,
    ) -> String {
        let site = self.site(bounds, !matches!(place.source, Source::Table(_)), holding);
        let place = self.place(verb, place, holding);
        match verb {
            Verb::Add(factor) => {
                call(name, &[&site, &place, &format_args!("scalar_{}", self.scalar(factor))])
            }
            Verb::LookUp(entries) => call(name, &[&site, &place, &(entries - 1)]),
            _ => call(name, &[&site, &place]),
        }
    }
}
