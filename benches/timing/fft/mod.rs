//! Transforms on the device. Everything is compiled, and every reference computed, before the
//! first timing, so that nothing else runs beside one.

mod case;
pub mod compile;
mod plan;
mod reference;
mod row;
mod shapes;

use anyhow::{Context, Result};
use clspectra::{Buffer, Device};
use rayon::prelude::*;

use crate::options::{CPU, NAMED_ROWS, Options};
use crate::timer::CALLS;
use crate::{Bench, random};
use case::{Case, Expected};
use plan::{Plan, Real};
use row::Row;

const SUITE: &str = "suite";
const RANDOM: &str = "random";
const SINGLE: &str = "single";
pub const SECTIONS: &[&str] = &[NAMED_ROWS, SUITE, RANDOM, SINGLE, CPU];

/// One transform takes microseconds, so it needs many calls to hide the wait after the last.
const SINGLE_CALLS: usize = 200;
/// On a CPU a call takes milliseconds, and the peers' many more.
const CPU_CALLS: usize = 4;

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut cases = cases(&bench.options)?;
    cases.retain(|case| !bench.report.has_tried(&case.record()));
    cases.iter().try_for_each(|case| bench.report.store(case.record()))?;

    let rows: Vec<_> = cases.iter().map(|case| &case.row).collect();
    let (doubles, singles): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.row.double);
    let (singles, doubles) = compile::ahead(&rows, &bench.options, || {
        rayon::join(|| Prepared::<f32>::new(singles), || Prepared::<f64>::new(doubles))
    })?;
    singles.time(bench)?;
    doubles.time(bench)
}

/// Refuses a misspelt row before any time is spent.
pub fn check_rows(options: &Options) -> Result<()> {
    parse(options.rows()).map(drop)
}

fn cases(options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for &section in SECTIONS.iter().filter(|section| options.wants(section)) {
        let rows = match section {
            SUITE => parse(shapes::SUITE.split_whitespace())?,
            SINGLE => parse(shapes::SINGLE.split_whitespace())?,
            CPU => parse(shapes::CPU.split_whitespace())?,
            RANDOM => shapes::drawn(options.seed),
            _ => parse(options.rows())?,
        };
        cases.extend(rows.into_iter().map(|row| {
            let items = (options.bytes() / row.item_bytes()).max(1);
            let (batch, calls) = match section {
                SINGLE => (1, SINGLE_CALLS),
                CPU => (items, CPU_CALLS),
                _ => (items, CALLS),
            };
            Case { section, batch, calls: calls.min(row.most_repeats()), row }
        }));
    }
    Ok(cases)
}

fn parse<'a>(names: impl Iterator<Item = &'a str>) -> Result<Vec<Row>> {
    names.map(str::parse).collect()
}

/// The cases of one precision, with the input that they share and the output that each should give.
struct Prepared<'a, T> {
    input: Vec<T>,
    cases: Vec<(&'a Case, Vec<Expected>)>,
}

impl<'a, T: Real> Prepared<'a, T> {
    fn new(cases: Vec<&'a Case>) -> Self {
        let len = cases.iter().map(|case| case.scalars().0).max().unwrap_or(0);
        let input = random::values(len, |rng| T::rounded(random::centred(rng, T::MANTISSA_BITS)));
        let cases = cases.into_par_iter().with_max_len(1);
        Self { cases: cases.map(|case| (case, case.expected(&input))).collect(), input }
    }

    fn time(self, bench: &mut Bench) -> Result<()> {
        if self.cases.is_empty() {
            return Ok(());
        }
        let device = bench.device.clone();
        let cases = self.cases.par_iter().with_max_len(1);
        let plans: Vec<_> = cases.map(|(case, _)| Plan::<T>::new(&case.row, &device)).collect();
        let (input, mut output) = match self.buffers(&device) {
            Ok(buffers) => buffers,
            Err(error) => {
                let mut records = self.cases.iter().map(|(case, _)| case.record().failed(&error));
                return records.try_for_each(|record| bench.report.add(record));
            }
        };
        for ((case, expected), plan) in self.cases.iter().zip(plans) {
            // This stays in the file if the driver takes the process down.
            bench.report.store(case.record().failed("the program ended during this row"))?;
            match plan.and_then(|plan| case.measure(bench, &plan, expected, &input, &mut output)) {
                Ok(record) => bench.report.add(record)?,
                Err(error) => {
                    bench.report.add(case.record().failed(&error))?;
                    let probe = output.fill(T::default()).and_then(|()| device.finish());
                    probe.context("the device is lost; --resume times the remaining rows")?;
                }
            }
        }
        Ok(())
    }

    fn buffers(&self, device: &Device) -> clspectra::Result<(Buffer<T>, Buffer<T>)> {
        let output_len = self.cases.iter().map(|(case, _)| case.scalars().1).max().unwrap_or(0);
        Ok((device.upload(&self.input)?, device.zeros(output_len)?))
    }
}
