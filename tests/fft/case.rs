//! Runs one transform on a device and checks every element of its buffers.

use clspectra::{
    Complex64, Dct, Description, Device, DeviceBuilder, DeviceKind, Error, ErrorKind, Fft,
    FftBuilder, Layout, Norm, RealFft, Result, Scalar,
};
use rustfft::FftDirection;

use crate::dct::{Definition, KINDS};
use crate::options;
use crate::reference::{Array, Random, error};

/// Fills the gaps of the output. Those of the input hold NaN, which spoils whatever reads it.
const GUARD: f64 = -77.0;

#[derive(Clone, Debug)]
pub struct Placing {
    pub strides: Vec<usize>,
    pub distance: usize,
    pub offset: usize,
}

impl Placing {
    pub fn dense(shape: &[usize]) -> Self {
        let strides = (1..=shape.len()).map(|inner| shape[inner..].iter().product()).collect();
        Self { strides, distance: shape.iter().product(), offset: 0 }
    }

    fn layout(&self) -> Layout {
        Layout::strided(&self.strides, self.distance).offset(self.offset)
    }

    /// Where each element starts, in a buffer of scalars that has `width` of them to an element.
    fn addresses(&self, items: usize, shape: &[usize], width: usize) -> Vec<usize> {
        let axes = [(&items, &self.distance)].into_iter().chain(shape.iter().zip(&self.strides));
        axes.fold(vec![self.offset * width], |outer, (&len, &stride)| {
            outer
                .iter()
                .flat_map(|start| (0..len).map(move |i| start + i * stride * width))
                .collect()
        })
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub shape: Vec<usize>,
    pub axes: Vec<usize>,
    pub double: bool,
    pub real: bool,
    /// Of real arrays, in place of a Fourier transform.
    pub cosine: Option<Definition>,
    pub inverse: bool,
    pub in_place: bool,
    pub norm: Norm,
    pub items: usize,
    /// The input's and the output's, or the samples' and the spectrum's.
    pub placings: Option<[Placing; 2]>,
    pub scratch_limit: Option<usize>,
}

impl Case {
    /// A forward complex f32 transform of every axis, with an odd batch of at least 4096 values.
    pub fn new(shape: &[usize]) -> Self {
        Self {
            shape: shape.to_vec(),
            axes: (0..shape.len()).collect(),
            double: false,
            real: false,
            cosine: None,
            inverse: false,
            in_place: false,
            norm: Norm::Backward,
            items: 4096_usize.div_ceil(shape.iter().product()) | 1,
            placings: None,
            scratch_limit: None,
        }
    }

    /// Parses `c32`, `c64`, `r32` or `r64`, then a shape such as `4x34`, then any of `inverse` and `in-place`.
    /// A cosine transform is `f32` or `f64` and a shape, and then a word from `dct1` to `dst4`, and perhaps `orthogonal`.
    pub fn named(name: &str) -> Self {
        let words: Vec<&str> = name.split(' ').collect();
        let shape: Vec<usize> = words[1].split('x').map(|len| len.parse().unwrap()).collect();
        let (double, real) = (words[0].ends_with("64"), words[0].starts_with('r'));
        let (inverse, in_place) = (words.contains(&"inverse"), words.contains(&"in-place"));
        let cosine = words.get(2).filter(|_| words[0].starts_with('f')).map(|kind| Definition {
            number: kind[3..].parse().unwrap(),
            is_sine: kind.starts_with("dst"),
            is_orthogonal: words.contains(&"orthogonal"),
        });
        Self { double, real, cosine, inverse, in_place, ..Self::new(&shape) }
    }

    pub fn spectrum_shape(&self) -> Vec<usize> {
        let mut shape = self.shape.clone();
        if let Some(&halved) = self.axes.last().filter(|_| self.real) {
            shape[halved] = shape[halved] / 2 + 1;
        }
        shape
    }

    fn points(&self) -> usize {
        self.axes.iter().map(|&axis| self.period(self.shape[axis])).product()
    }

    /// The length of the Fourier transform that one along `len` elements stands for.
    fn period(&self, len: usize) -> usize {
        match self.cosine {
            None => len,
            Some(Definition { number: 1, is_sine, .. }) => {
                2 * if is_sine { len + 1 } else { len - 1 }
            }
            Some(_) => 2 * len,
        }
    }

    /// eps sqrt(log2 N); twice that in f64, where the reference errs as much, and twice again for a
    /// prime factor above 13.
    pub fn error_bound(&self) -> f64 {
        let rough_part = (2..=13).fold(self.points(), |mut rest, prime| {
            while rest % prime == 0 {
                rest /= prime;
            }
            rest
        });
        let eps = if self.double { 2.0 * f64::EPSILON } else { f32::EPSILON.into() };
        eps * (self.points() as f64).log2().sqrt() * if rough_part > 1 { 2.0 } else { 1.0 }
    }

    fn expected(&self, input: Array) -> Array {
        let axes: Vec<usize> = self.axes.iter().map(|axis| axis + 1).collect();
        let mut output = match (self.real, self.inverse) {
            (_, inverse) if self.cosine.is_some() => {
                let it = self.cosine.unwrap();
                let number = if inverse { [1, 3, 2, 4][it.number - 1] } else { it.number };
                input.cosines(&axes, Definition { number, ..it })
            }
            (false, false) => input.transform(&axes, FftDirection::Forward),
            (false, true) => input.transform(&axes, FftDirection::Inverse),
            (true, false) => input.half_spectrum(&axes),
            (true, true) => input.samples(&axes, self.shape[self.axes[axes.len() - 1]]),
        };
        let divisor = match (self.norm, self.inverse) {
            (Norm::Backward, true) | (Norm::Forward, false) => self.points() as f64,
            (Norm::Ortho, _) => (self.points() as f64).sqrt(),
            _ => 1.0,
        };
        output.values.iter_mut().for_each(|value| *value /= divisor);
        output
    }

    /// Where a CPU runs kernels of its own, this checks those that GPUs run as well. A GPU has
    /// kernels for a few large items, so it gets a larger batch too.
    #[track_caller]
    pub fn check(&self, device: &Device) -> Description {
        let description = self.check_only(device);
        if description.capabilities().contains(&"vector lanes") {
            let general = self.check_only(&like_a_gpu().open().unwrap());
            assert_eq!(general.capabilities(), [""; 0]);
        }
        let points = self.shape.iter().product::<usize>();
        let is_few = (1 << 14..=1 << 21).contains(&points) && self.items <= (1 << 17) / points + 1;
        if is_few && self.placings.is_none() && device.info().kind() != DeviceKind::Cpu {
            Self { items: (1 << 17) / points + 3, ..self.clone() }.check_only(device);
        }
        description
    }

    /// A device without f64 must refuse a case in f64, and then pass it in f32.
    #[track_caller]
    pub fn check_only(&self, device: &Device) -> Description {
        if self.double && !device.info().supports_f64() {
            assert_lacks_f64(self.check_in::<f64>(device).unwrap_err());
            return Self { double: false, ..self.clone() }.check_only(device);
        }
        let outcome =
            if self.double { self.check_in::<f64>(device) } else { self.check_in::<f32>(device) };
        outcome.unwrap_or_else(|error| panic!("{self:?} on {}: {error}", device.info()))
    }

    fn check_in<T: Scalar>(&self, device: &Device) -> Result<Description> {
        let spectrum_shape = self.spectrum_shape();
        let [first, second] = self.placings.clone().unwrap_or_else(|| {
            let mut stored = self.shape.clone();
            if let Some(&halved) = self.axes.last().filter(|_| self.real && self.in_place) {
                stored[halved] = 2 * spectrum_shape[halved];
            }
            [Placing::dense(&stored), Placing::dense(&spectrum_shape)]
        });
        let width = if self.cosine.is_some() { 1 } else { 2 };
        let mut sides = [
            (first, &self.shape, if self.real { 1 } else { width }),
            (second, &spectrum_shape, width),
        ];
        if self.real && self.inverse {
            sides.reverse();
        }
        let [(from, from_width), (to, to_width)] = sides
            .each_ref()
            .map(|(placing, shape, width)| (placing.addresses(self.items, shape, *width), *width));
        let end = |addresses: &[usize], width| addresses.iter().max().unwrap() + width;
        let (mut from_len, mut to_len) = (end(&from, from_width), end(&to, to_width));
        if self.in_place {
            from_len = from_len.max(to_len).next_multiple_of(width);
            to_len = from_len;
        }

        let mut random = Random(self.points() as u64);
        let mut source = vec![if self.in_place { GUARD } else { f64::NAN }; from_len];
        from.iter().for_each(|&at| source[at..at + from_width].fill_with(|| random.sample()));
        let gather = |scalars: &[f64], addresses: &[usize], width| -> Vec<Complex64> {
            addresses
                .iter()
                .map(|&at| {
                    Complex64::new(scalars[at], if width == 2 { scalars[at + 1] } else { 0.0 })
                })
                .collect()
        };
        let shape = [&[self.items], &sides[0].1[..]].concat();
        let expected = self.expected(Array { shape, values: gather(&source, &from, from_width) });

        let (mut result, description) = self.run::<T>(device, &source, to_len)?;
        let (error, bound) =
            (error(&gather(&result, &to, to_width), &expected.values), self.error_bound());
        assert!(
            error <= bound,
            "error {error:e} above {bound:e} in {self:?} on {}\n{description}",
            device.info()
        );
        to.iter().for_each(|&at| result[at..at + to_width].fill(GUARD));
        if self.in_place {
            from.iter().for_each(|&at| result[at..at + from_width].fill(GUARD));
        }
        assert!(
            result.iter().all(|&value| value == GUARD),
            "a gap was written in {self:?}\n{description}"
        );
        Ok(description)
    }

    /// Runs on views that have guards before and after them, and checks those and the input.
    fn run<T: Scalar>(
        &self,
        device: &Device,
        source: &[f64],
        output_len: usize,
    ) -> Result<(Vec<f64>, Description)> {
        const MARGIN: usize = 6;
        let guarded = |values: &[f64]| -> Vec<T> {
            [&[GUARD; MARGIN], values, &[GUARD; MARGIN]]
                .concat()
                .into_iter()
                .map(|value| T::from(value).unwrap())
                .collect()
        };
        let before = guarded(source);
        let input = device.upload(&before)?;
        let mut output = device.upload(&if self.in_place {
            before.clone()
        } else {
            guarded(&vec![GUARD; output_len])
        })?;
        let (from, to) = (
            input.view(MARGIN..MARGIN + source.len())?,
            output.view_mut(MARGIN..MARGIN + output_len)?,
        );
        let description = if let Some(Definition { number, is_sine, is_orthogonal }) = self.cosine {
            let builder =
                Dct::<T>::builder(&self.shape, KINDS[4 * usize::from(is_sine) + number - 1]);
            let mut builder = self.options(builder).orthogonalize(is_orthogonal);
            if let Some([input, output]) = &self.placings {
                builder = builder.input_layout(input.layout()).output_layout(output.layout());
            }
            let dct = if self.inverse { builder.inverse_only() } else { builder.forward_only() }
                .build(device)?;
            match (self.inverse, self.in_place) {
                (false, false) => dct.forward(from, to),
                (true, false) => dct.inverse(from, to),
                (false, true) => dct.forward_in_place(to),
                (true, true) => dct.inverse_in_place(to),
            }?;
            dct.describe()
        } else if self.real {
            let mut builder = self.options(RealFft::<T>::builder(&self.shape));
            if let Some([samples, spectrum]) = &self.placings {
                builder =
                    builder.sample_layout(samples.layout()).spectrum_layout(spectrum.layout());
            }
            let fft = if self.inverse { builder.inverse_only() } else { builder.forward_only() }
                .build(device)?;
            match (self.inverse, self.in_place) {
                (false, false) => fft.forward(from, to.into_complex()?),
                (true, false) => fft.inverse(from.as_complex()?, to),
                (false, true) => fft.forward_in_place(to),
                (true, true) => fft.inverse_in_place(to),
            }?;
            fft.describe()
        } else {
            let mut builder = self.options(Fft::<T>::builder(&self.shape));
            if let Some([input, output]) = &self.placings {
                builder = builder.input_layout(input.layout()).output_layout(output.layout());
            }
            let (fft, from, to) = (builder.build(device)?, from.as_complex()?, to.into_complex()?);
            match (self.inverse, self.in_place) {
                (false, false) => fft.forward(from, to),
                (true, false) => fft.inverse(from, to),
                (false, true) => fft.forward_in_place(to),
                (true, true) => fft.inverse_in_place(to),
            }?;
            fft.describe()
        };
        let kept =
            input.to_vec()?.iter().zip(&before).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()));
        assert!(kept, "the input changed in {self:?}");
        let result: Vec<f64> =
            output.to_vec()?.iter().map(|value| value.to_f64().unwrap()).collect();
        let (inside, margins) = (
            &result[MARGIN..MARGIN + output_len],
            [&result[..MARGIN], &result[MARGIN + output_len..]],
        );
        assert_eq!(margins, [[GUARD; MARGIN]; 2], "{self:?} wrote outside its view");
        Ok((inside.to_vec(), description))
    }

    fn options<P>(&self, builder: FftBuilder<P>) -> FftBuilder<P> {
        let mut builder = builder.axes(&self.axes).norm(self.norm);
        if self.placings.is_some() {
            builder = builder.batch(self.items);
        }
        if let Some(bytes) = self.scratch_limit {
            builder = builder.scratch_limit(bytes);
        }
        if self.in_place { builder.in_place() } else { builder }
    }
}

#[track_caller]
pub fn assert_lacks_f64(refusal: Error) {
    assert_eq!(refusal.kind(), ErrorKind::Unsupported, "{refusal}");
    assert!(refusal.to_string().contains("use f32"), "{refusal}");
}

pub fn device() -> Device {
    options().open().expect("the tests need an OpenCL device")
}

/// Opens the device so that it runs the kernels that GPUs run, even if it is a CPU.
pub fn like_a_gpu() -> DeviceBuilder {
    options().portable(device().info().kind() == DeviceKind::Cpu)
}

/// Limits so low that small sizes take the routes of large ones.
pub fn small_device(group_size: usize, local_memory: usize) -> Device {
    like_a_gpu().max_group_size(group_size).max_local_memory(local_memory).open().unwrap()
}

/// Checks the cases on all cores, since most of the time goes into compiling.
pub fn check_all(cases: &[(Device, Case)]) {
    let next = std::sync::atomic::AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((device, case)) =
                    cases.get(next.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
                {
                    case.check_only(device);
                }
            });
        }
    });
}
