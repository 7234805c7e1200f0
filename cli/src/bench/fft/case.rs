//! A row with its batch: prepared on any thread, then timed and checked.

use std::ops::Range;

use clspectra::{Buffer, Result};
use rayon::prelude::*;

use super::plan::{Plan, Real};
use super::reference;
use super::row::Row;
use crate::bench::Bench;
use crate::bench::rates::{Effort, transform_flops};
use crate::bench::report::Record;

/// Short transforms are checked over this many points at each end of the batch.
const CHECKED_POINTS: usize = 1 << 16;

pub struct Case {
    pub section: &'static str,
    pub row: Row,
    pub batch: usize,
    pub calls: usize,
}

/// The output that the items at one end of the batch should have.
pub struct Expected {
    /// Its place in the whole output.
    scalars: Range<usize>,
    values: Vec<f64>,
}

impl Case {
    /// The real numbers in the whole input and in the whole output.
    pub fn scalars(&self) -> (usize, usize) {
        let (input, output) = self.row.scalars();
        (self.batch * input, self.batch * output)
    }

    pub fn record(&self) -> Record {
        Record {
            bytes: Some(self.batch * self.row.item_bytes()),
            batch: Some(self.batch),
            calls: Some(self.calls),
            effort: Effort {
                flops: Some(self.batch as f64 * transform_flops(self.row.points(), self.row.real)),
                ..Effort::default()
            },
            ..Record::new(self.section, &self.row)
        }
    }

    pub fn expected<T: Real>(&self, input: &[T]) -> Vec<Expected> {
        let count = (CHECKED_POINTS / self.row.points()).clamp(1, self.batch);
        let (input_len, output_len) = self.row.scalars();
        let ends = [0..count, (self.batch - count).max(count)..self.batch];
        let expect = |items: Range<usize>| Expected {
            scalars: items.start * output_len..items.end * output_len,
            values: reference::transform(
                &self.row,
                &input[items.start * input_len..items.end * input_len],
            ),
        };
        ends.into_par_iter().filter(|items| !items.is_empty()).map(expect).collect()
    }

    pub fn measure<T: Real>(
        &self,
        bench: &Bench,
        plan: &Plan<T>,
        expected: &[Expected],
        input: &Buffer<T>,
        output: &mut Buffer<T>,
    ) -> Result<Record> {
        let (input_len, output_len) = self.scalars();
        let input = input.view(..input_len)?;
        let call = |output: &mut Buffer<T>| plan.run(input, output.view_mut(..output_len)?);
        let seconds = if self.row.in_place {
            let reset = |output: &mut Buffer<T>| output.view_mut(..input_len)?.copy_from(input);
            let seconds = bench.time_with_reset(self.calls, output, reset, call)?;
            reset(output)?;
            call(output)?;
            seconds
        } else {
            output.fill(T::rounded(f64::NAN))?;
            bench.time(self.calls, || call(output))?
        };

        let error = relative_error(output, expected)?;
        let record = self.record().timed(seconds).described(&plan.description());
        Ok(record.with_error(error, self.row.error_bound()))
    }
}

fn relative_error<T: Real>(output: &Buffer<T>, expected: &[Expected]) -> Result<f64> {
    let (mut difference, mut size) = (0.0, 0.0);
    for end in expected {
        let actual = output.view(end.scalars.clone())?.to_vec()?;
        let norms = reference::squared_norms(&actual, &end.values);
        difference += norms[0];
        size += norms[1];
    }
    Ok((difference / size).sqrt())
}
