//! Transforms on the device. Everything is compiled, and every reference computed, before the
//! first timing, so that nothing else runs beside one.

mod case;
pub mod compile;
mod plan;
pub mod reference;
pub mod rival;
mod row;
mod shapes;

use anyhow::{Context, Result};
use clspectra::{Buffer, Device};
use rayon::prelude::*;

use crate::bench::options::{CPU, NAMED_ROWS, Options};
use crate::bench::timer::CALLS;
use crate::bench::{Bench, random};
use case::{Case, Expected};
use plan::Plan;
pub use plan::Real;
pub use row::Row;

pub const SUITE: &str = "suite";
const RANDOM: &str = "random";
const SINGLE: &str = "single";
const PROGRAMS: &str = "programs";
const COSINES: &str = "cosines";
pub const SECTIONS: &[&str] = &[NAMED_ROWS, SUITE, RANDOM, PROGRAMS, SINGLE, COSINES, CPU];

/// One transform takes microseconds, so it needs many calls to hide the wait after the last.
const SINGLE_CALLS: usize = 200;
/// On a CPU a call takes milliseconds, and the peers' many more.
const CPU_CALLS: usize = 4;

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut cases = cases(&bench.options)?;
    cases.retain(|case| !bench.report.has_tried(&case.record()));
    cases.iter().try_for_each(|case| bench.report.store(case.record()))?;
    cases.retain(|case| !bench.options.untimed.iter().any(|section| section == case.section));
    bench.report.expect(cases.len());
    let mut possible = Vec::new();
    for case in cases {
        match obstacle(bench, &case) {
            Some(cause) if case.section == SUITE => {
                bench.report.add(case.record().skipped(cause))?
            }
            Some(cause) => bench.report.add(case.record().failed(cause))?,
            None => possible.push(case),
        }
    }
    let cases = possible;

    let rows: Vec<_> = cases.iter().map(|case| &case.row).collect();
    let (doubles, singles): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.row.double);
    let (singles, doubles) = compile::ahead(&rows, &bench.options, || {
        rayon::join(|| Prepared::<f32>::new(singles), || Prepared::<f64>::new(doubles))
    })?;
    singles.time(bench)?;
    doubles.time(bench)
}

/// What keeps a survey from trying a row.
fn obstacle(bench: &Bench, case: &Case) -> Option<String> {
    let (device, bytes) = (bench.device.info(), case.row.item_bytes());
    let needs = format!("one item takes {:.1} MiB", bytes as f64 / f64::from(1 << 20));
    if !bench.options.is_survey() {
        None
    } else if case.row.double && !device.supports_f64() {
        Some("the device has no f64".into())
    } else if bytes as u64 > device.max_allocation() {
        Some(format!("{needs}, more than the device allocates"))
    } else {
        let is_too_large = case.section == SUITE && bytes > bench.options.bytes();
        is_too_large.then(|| format!("{needs}, more than --size"))
    }
}

/// Refuses a misspelt row before any time is spent.
pub fn check_rows(options: &Options) -> Result<()> {
    parse(options.rows()).map(drop)
}

fn cases(options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for &section in SECTIONS.iter().filter(|section| options.wants(section)) {
        let rows = match section {
            SUITE if options.quick => parse(shapes::QUICK.split_whitespace())?,
            SUITE => parse(shapes::SUITE.split_whitespace())?,
            PROGRAMS => parse(shapes::PROGRAMS.split_whitespace())?,
            SINGLE => parse(shapes::SINGLE.split_whitespace())?,
            COSINES => parse(shapes::COSINES.split_whitespace())?,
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
                Ok(mut record) => {
                    record.effort.rustfft_seconds = rival::seconds(bench, case, &self.input)?;
                    bench.report.add(record)?;
                }
                Err(error) => {
                    bench.report.add(case.record().failed(&error))?;
                    let probe = output.fill(T::default()).and_then(|()| device.finish());
                    probe.context("the device is lost")?;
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
