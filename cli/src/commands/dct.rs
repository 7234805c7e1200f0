//! `clspectra dct`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use clspectra::{Dct, DctKind, HostOptions};

use super::DeviceChoice;
use super::fft::Scaling;
use crate::array::{Array, Real, Values, zeros};
use crate::input::InputFile;
use crate::output::{Output, npy};
use crate::{axes, progress};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: InputFile,
    /// Where to write the result
    #[arg(short = 'o', value_name = "OUT.npy")]
    destination: PathBuf,
    /// The transform's type, as in SciPy
    #[arg(long = "type", value_name = "1..4", default_value_t = 2, value_parser = value_parser!(u8).range(1..=4))]
    number: u8,
    /// The sine transform of that type, not the cosine transform
    #[arg(long)]
    sine: bool,
    /// Undo the transform of that type
    #[arg(long)]
    inverse: bool,
    /// The axes to transform, -1 being the last; the others are the batch
    /// [default: an array's last, both of an image, a recording's time]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    axes: Vec<isize>,
    /// Which direction is scaled, with n for the period, about twice the length; ortho makes the transform orthogonal
    #[arg(long, value_enum, default_value_t = Scaling::Backward)]
    norm: Scaling,
}

impl Options {
    pub fn run(self, device: &DeviceChoice) -> Result<()> {
        let (output, ()) = Output::prepare(&self.destination, &[("npy", ())])?;
        let signal = self.input.read()?.into_signal()?;
        let axes = axes::resolve(&self.axes, signal.default_rank, &signal.array.shape)?;
        axes::warn_of_columns(&self.axes, &axes, &signal.array.shape);
        let result = match device.uses_f64(signal.precision)? {
            true => self.transform::<f64>(signal.array, &axes, device)?,
            false => self.transform::<f32>(signal.array, &axes, device)?,
        };
        output.write(|file| npy::write(file, &result))
    }

    fn transform<T: Real>(
        &self,
        array: Array,
        axes: &[usize],
        device: &DeviceChoice,
    ) -> Result<Array>
    where
        Values: From<Vec<T>>,
    {
        let Array { shape, values } = array;
        let samples = values.into_reals::<T>().context(
            "the input is complex, and cosine and sine transforms take real values; transform each part",
        )?;
        let kind = if self.sine { DctKind::sine } else { DctKind::cosine }(self.number.into())?;
        let (item, axes) = axes::item(&shape, axes);
        let both = Dct::<T>::builder(item, kind).axes(axes).norm(self.norm.into());
        let mut result = zeros(&shape)?;
        progress::track("transforming", |report| {
            let (device, options) = (device.open()?, HostOptions::new().progress(report));
            if result.is_empty() {
                Ok(())
            } else if self.inverse {
                both.inverse_only().build(&device)?.inverse_host_with(
                    &samples,
                    &mut result,
                    options,
                )
            } else {
                both.forward_only().build(&device)?.forward_host_with(
                    &samples,
                    &mut result,
                    options,
                )
            }
        })?;
        Ok(Array::new(shape, result))
    }
}
