//! A plain copy on the device: the least that one trip through its memory can cost.

use anyhow::Result;

use crate::bench::report::Record;
use crate::bench::timer::CALLS;
use crate::bench::{Bench, random};

pub const SECTION: &str = "copy";

pub fn run(bench: &mut Bench) -> Result<()> {
    let bytes = bench.options.bytes();
    let input = random::values(bytes / size_of::<f32>(), |rng| random::centred(rng, 24) as f32);
    let source = bench.device.upload(&input)?;
    let mut target = bench.device.zeros::<f32>(input.len())?;
    let seconds = bench.time(CALLS, || target.copy_from(&source))?;

    let record = Record { bytes: Some(bytes), calls: Some(CALLS), ..Record::new(SECTION, "copy") };
    let record = record.timed(seconds);
    let same = target.to_vec()? == input;
    bench.report.add(if same { record } else { record.failed("the copy differs from its source") })
}
