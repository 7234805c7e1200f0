//! Fourier transforms, their magnitudes, and cosine and sine transforms.

use clspectra::bindings::Direction::{self, Forward, Inverse};
use clspectra::bindings::{Program, Untyped, program_of};
use clspectra::{Dct, DctKind, Device, Fft, Layout, Norm, Pipeline, RealFft, Scalar};

use super::{Recipe, Variant};
use crate::arrays::{Need, size};
use crate::constants::*;
use crate::status::{Failure, Result};

/// cuFFT's `embed`, `stride` and `dist` of one side, as the caller gave them.
pub(crate) struct Embedding {
    /// Of the three parameters.
    pub names: [&'static str; 3],
    pub embed: Vec<i64>,
    pub stride: i64,
    pub distance: i64,
}

impl Embedding {
    fn layout(&self, shape: &[usize]) -> Result<Layout> {
        let ([name, stride, distance], mut embed) = (self.names, shape.to_vec());
        // The outermost length places nothing, and programs often leave it 0.
        for axis in 1..shape.len() {
            embed[axis] = size(format_args!("{name}[{axis}]"), self.embed[axis], shape[axis])?;
        }
        Ok(Layout::embedded(
            embed,
            size(stride, self.stride, 1)?,
            size(distance, self.distance, 0)?,
        ))
    }
}

struct Transform<'a> {
    shape: &'a [usize],
    batch: usize,
    /// The direction of a real transform.
    real: Option<Direction>,
    is_magnitude: bool,
    /// In place of a Fourier transform.
    cosine: Option<(DctKind, Norm)>,
}

impl Recipe {
    /// Without embeddings for the input and the output, the layout is cuFFT's basic one.
    pub fn transform(
        code: i32,
        shape: &[usize],
        embeddings: Option<[Embedding; 2]>,
        batch: usize,
    ) -> Result<Self> {
        let is_magnitude = code & CLSPECTRA_MAGNITUDE != 0;
        let cosine = cosine(code);
        let (real, is_double) = match code & !CLSPECTRA_MAGNITUDE {
            _ if cosine.is_some() => (None, code & CLSPECTRA_DOUBLE != 0),
            CLSPECTRA_C2C => (None, false),
            CLSPECTRA_Z2Z => (None, true),
            CLSPECTRA_R2C => (Some(Forward), false),
            CLSPECTRA_D2Z => (Some(Forward), true),
            CLSPECTRA_C2R if !is_magnitude => (Some(Inverse), false),
            CLSPECTRA_Z2D if !is_magnitude => (Some(Inverse), true),
            _ => {
                return Err(Failure::invalid(format!(
                    "type is {code:#x}, but must be CLSPECTRA_C2C, R2C, Z2Z or D2Z, with or \
                     without CLSPECTRA_MAGNITUDE, or C2R or Z2D, or one of DCT1 to DST4, with or \
                     without CLSPECTRA_DOUBLE and CLSPECTRA_ORTHO"
                )));
            }
        };
        let transform = Transform { shape, batch, real, is_magnitude, cosine };
        let programs =
            if is_double { Transform::programs::<f64> } else { Transform::programs::<f32> };
        let (mut usual, mut padded) = (programs(&transform, None, false)?, None);
        if let Some([input, output]) = embeddings {
            let [(from, ..), (to, ..)] = usual[0].sizes(batch);
            usual = programs(&transform, Some([input.layout(from)?, output.layout(to)?]), false)?;
        } else if real.is_some() && !is_magnitude {
            padded = Some(variant(programs(&transform, None, true)?, batch)?);
        }
        let only = real.or(is_magnitude.then_some(Forward));
        Ok(Self { only, runs_in_place: !is_magnitude, usual: variant(usual, batch)?, padded })
    }
}

fn cosine(code: i32) -> Option<(DctKind, Norm)> {
    let kind = match code & !(CLSPECTRA_DOUBLE | CLSPECTRA_ORTHO) {
        CLSPECTRA_DCT1 => DctKind::Dct1,
        CLSPECTRA_DCT2 => DctKind::Dct2,
        CLSPECTRA_DCT3 => DctKind::Dct3,
        CLSPECTRA_DCT4 => DctKind::Dct4,
        CLSPECTRA_DST1 => DctKind::Dst1,
        CLSPECTRA_DST2 => DctKind::Dst2,
        CLSPECTRA_DST3 => DctKind::Dst3,
        CLSPECTRA_DST4 => DctKind::Dst4,
        _ => return None,
    };
    Some((kind, if code & CLSPECTRA_ORTHO == 0 { Norm::None } else { Norm::Ortho }))
}

fn variant(programs: Vec<Program>, batch: usize) -> Result<Variant> {
    let [(_, from, from_bytes), (_, to, to_bytes)] = programs[0].sizes(batch);
    let needs =
        [Need::new("the input", &[from], from_bytes)?, Need::new("the output", &[to], to_bytes)?];
    let build = move |device: &Device| {
        let load =
            |program: &Program| Ok(Box::new(program.clone().load(device)?) as Box<dyn Untyped>);
        programs.iter().map(load).collect()
    };
    Ok(Variant { needs, build: Box::new(build) })
}

impl Transform<'_> {
    /// One for each direction. The layouts are those of the input and the output.
    fn programs<T: Scalar>(
        &self,
        layouts: Option<[Layout; 2]>,
        is_padded: bool,
    ) -> Result<Vec<Program>> {
        let Self { shape, batch, real, is_magnitude, cosine } = *self;
        if let Some((kind, norm)) = cosine {
            let mut dct = Dct::<T>::builder(shape, kind).norm(norm).batch(batch);
            if let Some([from, to]) = layouts {
                dct = dct.input_layout(from).output_layout(to);
            }
            return Ok(vec![dct.program(Forward)?, dct.program(Inverse)?]);
        }
        if is_magnitude {
            let mut steps = Pipeline::<T>::builder(shape).norm(Norm::None).batch(batch);
            if let Some([from, to]) = layouts {
                steps = steps.input_layout(from).output_layout(to);
            }
            let steps =
                if real.is_some() { steps.input::<T>().forward_real() } else { steps.forward() };
            return Ok(vec![program_of(&steps.magnitude())?]);
        }
        let Some(direction) = real else {
            let mut fft = Fft::<T>::builder(shape).norm(Norm::None).batch(batch);
            if let Some([from, to]) = layouts {
                fft = fft.input_layout(from).output_layout(to);
            }
            return Ok(vec![fft.program(Forward)?, fft.program(Inverse)?]);
        };
        let fft = RealFft::<T>::builder(shape).norm(Norm::None).batch(batch);
        let fft = match (layouts, direction) {
            (Some([samples, spectrum]), Forward) | (Some([spectrum, samples]), Inverse) => {
                fft.sample_layout(samples).spectrum_layout(spectrum)
            }
            (None, _) if is_padded => fft.in_place(),
            (None, _) => fft,
        };
        Ok(vec![fft.program(direction)?])
    }
}
