//! Whole programs on one long signal: a short-time filter, mel bands and a polyphase filter bank.

pub mod reference;

use clspectra::{Buffer, Complex32, Device, Fft, Pipeline, Result};
use rayon::prelude::*;

use crate::bench::pipelines::{checked, error, widened};
use crate::bench::rates::Effort;
use crate::bench::report::Record;
use crate::bench::timer::CALLS;
use crate::bench::{Bench, random};
use reference::{Bank, Frames, transformed};

pub const SECTION: &str = "signals";

const ROWS: [(Work, &str); 5] = [
    (Work::Filter, "stft:r32:1024"),
    (Work::Power, "power:r32:1024"),
    (Work::Mel, "mel:r32:1024"),
    (Work::Plain, "fft:c32:1024"),
    (Work::Bank, "bank:c32:1024"),
];
const FRAMES: Frames = Frames { len: 1024, hop: 256 };
const BANDS: usize = 80;
const BANK: Bank = Bank { taps: 4, channels: 1024 };
/// The results of so many numbers are checked at each end of the signal, whose length is a multiple.
const CHECKED: usize = 1 << 14;

#[derive(Clone, Copy)]
enum Work {
    Filter,
    Power,
    Mel,
    Plain,
    Bank,
}

enum Plan {
    Real(Pipeline<f32>),
    Complex(Pipeline<f32>),
    Plain(Fft<f32>),
}

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let device = bench.device.clone();
    let rows = if bench.options.quick { &ROWS[..1] } else { &ROWS };
    bench.report.expect(rows.len());
    let plans: Vec<_> = rows.par_iter().map(|(work, _)| work.plan(&device)).collect();
    // The frames hold each sample four times, and so come to the size of other sections' rows.
    let len = bench.options.bytes() / size_of::<f32>() / (FRAMES.len / FRAMES.hop);
    let len = len.next_multiple_of(CHECKED);
    let values = random::values(len, |rng| random::centred(rng, 24) as f32);
    let input = device.upload(&values)?;
    for (&(work, name), plan) in rows.iter().zip(plans) {
        let bytes = Some(size_of_val(&values[..]));
        let record = Record { bytes, calls: Some(CALLS), ..Record::new(SECTION, name) };
        let measured =
            plan.and_then(|plan| work.measure(bench, &plan, &values, &input, record.clone()));
        bench.report.add(measured.unwrap_or_else(|error| record.failed(error)))?;
    }
    Ok(())
}

fn gain(bin: usize) -> f32 {
    1.0 / (1 + bin % 3) as f32
}

impl Work {
    fn plan(self, device: &Device) -> Result<Plan> {
        Ok(match self {
            Self::Filter => {
                let gains = device.upload(&Vec::from_iter((0..FRAMES.bins()).map(gain)))?;
                let frames = Pipeline::builder([FRAMES.len]).input::<f32>().hop(FRAMES.hop);
                let spectra = frames.window(Frames::WINDOW).forward_real();
                let filtered = spectra.multiply(&gains).inverse_real();
                Plan::Real(filtered.weighted_overlap_add(Frames::WINDOW, FRAMES.hop).build(device)?)
            }
            Self::Power => Plan::Real(FRAMES.spectrogram().build(device)?),
            Self::Mel => {
                let mels = FRAMES.spectrogram().multiply_matrix(0, FRAMES.mel_bands(BANDS));
                Plan::Real(mels.build(device)?)
            }
            Self::Plain => Plan::Plain(Fft::builder([BANK.channels]).build(device)?),
            Self::Bank => {
                let frames = Pipeline::builder([BANK.taps, BANK.channels]).hop(1);
                let folded = frames.multiply(&device.upload(&BANK.prototype())?).sum_along([0]);
                Plan::Complex(folded.axes([1]).forward().build(device)?)
            }
        })
    }

    /// What the plan makes of a signal. A complex value is two numbers, in both.
    fn on_the_host(self, signal: &[f32]) -> Vec<f64> {
        let complex = bytemuck::cast_slice::<_, Complex32>(signal).iter().copied().map(widened);
        match self {
            Self::Filter => FRAMES.filtered(signal, |bin, _| gain(bin).into()),
            Self::Power => FRAMES.powers(signal),
            Self::Mel => FRAMES.band_powers(signal, &FRAMES.mel_bands(BANDS)),
            Self::Plain => bytemuck::cast_slice(&transformed(complex, BANK.channels)).to_vec(),
            Self::Bank => bytemuck::cast_slice(&BANK.spectra(&Vec::from_iter(complex))).to_vec(),
        }
    }

    fn measure(
        self,
        bench: &Bench,
        plan: &Plan,
        values: &[f32],
        input: &Buffer<f32>,
        record: Record,
    ) -> Result<Record> {
        let (description, len) = match plan {
            Plan::Real(plan) => (plan.describe(), plan.output_len(values.len())?),
            Plan::Complex(plan) => (plan.describe(), 2 * plan.output_len(values.len() / 2)?),
            Plan::Plain(plan) => (plan.describe(), values.len()),
        };
        let mut output = bench.device.zeros::<f32>(len)?;
        output.fill(f32::NAN)?;
        let seconds = bench.time(CALLS, || match plan {
            Plan::Real(plan) => plan.run(input, &mut output),
            Plan::Complex(plan) => plan.run(input.as_complex()?, output.as_complex_mut()?),
            Plan::Plain(plan) => plan.forward(input.as_complex()?, output.as_complex_mut()?),
        })?;

        // Where the host's part is cut from the signal, its samples lack some of their frames.
        let cut = if matches!(self, Self::Filter) { FRAMES.len - FRAMES.hop } else { 0 };
        let [first, last] =
            [0, values.len() - CHECKED].map(|start| self.on_the_host(&values[start..][..CHECKED]));
        let kept = first.len() - cut;
        let expected = [(0..kept, first[..kept].to_vec()), (len - kept..len, last[cut..].to_vec())];
        let effort = Effort { output_bytes: Some(len * size_of::<f32>()), ..Effort::default() };
        let record = Record { effort, ..record };
        Ok(checked(record, description, seconds, error(&output, &expected)?, 1))
    }
}
