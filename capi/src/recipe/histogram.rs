//! Histograms with even bins.

use clspectra::bindings::Bins;
use clspectra::{Countable, Histogram, HistogramBuilder, Pixels};

use super::Recipe;
use crate::arrays::{Need, length, size};
use crate::constants::*;
use crate::status::{Failure, Result};

impl Recipe {
    /// For `batch` histograms of `len` samples each.
    pub fn histogram(
        element: i32,
        len: u64,
        bins: i32,
        range: [f64; 2],
        batch: usize,
    ) -> Result<Self> {
        let typed = match element {
            CLSPECTRA_U8 => histogram_of::<u8>,
            CLSPECTRA_I8 => histogram_of::<i8>,
            CLSPECTRA_U16 => histogram_of::<u16>,
            CLSPECTRA_I16 => histogram_of::<i16>,
            CLSPECTRA_U32 => histogram_of::<u32>,
            CLSPECTRA_I32 => histogram_of::<i32>,
            CLSPECTRA_F32 => histogram_of::<f32>,
            CLSPECTRA_F64 => histogram_of::<f64>,
            _ => {
                return Err(Failure::invalid(format!(
                    "element is {element}, but must be CLSPECTRA_U8, I8, U16, I16, U32, I32, F32 or F64"
                )));
            }
        };
        typed(len, bins, range, batch)
    }

    /// The same for the brightness of pixels whose channels have this `order`.
    pub fn brightness(element: i32, order: i32, len: u64, bins: i32, batch: usize) -> Result<Self> {
        let orders = [CLSPECTRA_RGB, CLSPECTRA_BGR, CLSPECTRA_RGBA, CLSPECTRA_BGRA];
        let format = orders.iter().position(|&known| known == order).ok_or_else(|| {
            Failure::invalid(format!(
                "order is {order}, but must be CLSPECTRA_RGB, BGR, RGBA or BGRA"
            ))
        })?;
        let narrow = [Pixels::Rgb8, Pixels::Bgr8, Pixels::Rgba8, Pixels::Bgra8][format];
        let wide = [Pixels::Rgb16, Pixels::Bgr16, Pixels::Rgba16, Pixels::Bgra16][format];
        match element {
            CLSPECTRA_U8 => recipe(Histogram::luma(narrow), narrow.channels(), len, bins, batch),
            CLSPECTRA_U16 => recipe(Histogram::luma(wide), wide.channels(), len, bins, batch),
            _ => Err(Failure::invalid(format!(
                "element is {element}, but must be CLSPECTRA_U8 or U16"
            ))),
        }
    }
}

fn histogram_of<T: Countable>(
    len: u64,
    bins: i32,
    [low, high]: [f64; 2],
    batch: usize,
) -> Result<Recipe> {
    recipe(Histogram::<T>::builder().range(low, high), 1, len, bins, batch)
}

fn recipe<T: Countable>(
    builder: HistogramBuilder<T>,
    channels: usize,
    len: u64,
    bins: i32,
    batch: usize,
) -> Result<Recipe> {
    let (len, bins) = (length("samples_len", len, size_of::<T>())?, size("bins", bins, 1)?);
    if len == 0 && batch > 1 {
        let message = "samples_len is 0, but must be at least 1 in a batch";
        return Err(Failure::wrong_length(message.into()));
    }
    if !len.is_multiple_of(channels) {
        let message =
            format!("samples_len is {len}, but whole pixels make a multiple of {channels}");
        return Err(Failure::wrong_length(message));
    }
    let needs = [
        Need::new("the input", &[len, batch], size_of::<T>())?,
        Need::new("the output", &[bins, batch], size_of::<u64>())?,
    ];
    let builder = builder.bins(bins);
    let builder = if batch > 1 { builder.image(len / channels, 1) } else { builder };
    Ok(Recipe::one_way(needs, move |device| Ok(Box::new(Bins::from(builder.build(device)?)))))
}
