//! A plan as plain data, and a run of it on any library.

use clspectra::Complex64;
use rustfft::FftDirection;

use crate::library::*;
use crate::reference::{distance, half, transform};

/// What buffers hold between their elements.
const GAP: f64 = 77.0;

/// Of two values, the input's is the first.
#[derive(Clone, Debug)]
pub struct Case {
    pub lengths: Vec<usize>,
    pub batch: usize,
    pub layouts: [usize; 2],
    pub strides: [Vec<usize>; 2],
    pub distances: [usize; 2],
    pub direction: isize,
    pub scale: Option<f32>,
    pub is_double: bool,
    pub is_in_place: bool,
    pub is_transposed: bool,
    pub gives_temporary: bool,
    /// Whether the side has a callback that counts its calls for each offset.
    pub counts: [bool; 2],
}

impl Case {
    /// Dense, and out of place.
    pub fn new(lengths: &[usize], batch: usize, layouts: [usize; 2]) -> Self {
        let direction = if layouts[1] == REAL { BACKWARD } else { FORWARD };
        let (strides, distances, scale, counts, flag) = Default::default();
        let [is_double, is_in_place, is_transposed, gives_temporary] = [flag; 4];
        let lengths = lengths.to_vec();
        let mut case = Self {
            lengths,
            batch,
            layouts,
            strides,
            distances,
            direction,
            scale,
            is_double,
            is_in_place,
            is_transposed,
            gives_temporary,
            counts,
        };
        (0..2).for_each(|side| case.lay_out(side, &Vec::from_iter(0..case.lengths.len()), 1, || 0));
        case
    }

    /// Puts the axes of a side in this `order`, the fastest first, each with a `gap` after it.
    pub fn lay_out(
        &mut self,
        side: usize,
        order: &[usize],
        mut stride: usize,
        mut gap: impl FnMut() -> usize,
    ) {
        let shape = self.shape(side);
        self.strides[side] = vec![0; shape.len()];
        for &axis in order {
            self.strides[side][axis] = stride;
            stride = stride * shape[axis] + gap();
        }
        self.distances[side] = stride;
    }

    /// Lays the samples, or else the output, over the other side.
    pub fn in_place(mut self) -> Self {
        let (from, to) = if self.layouts[0] == REAL { (1, 0) } else { (0, 1) };
        let width = if self.layouts[to] == REAL { 2 } else { 1 };
        self.strides[to] = self.strides[from].iter().map(|stride| width * stride).collect();
        self.strides[to][0] = self.strides[from][0];
        self.distances[to] = width * self.distances[from];
        Self { is_in_place: true, ..self }
    }

    fn shape(&self, side: usize) -> Vec<usize> {
        let mut shape = self.lengths.clone();
        if [HERMITIAN, HERMITIAN_PLANAR].contains(&self.layouts[side]) {
            shape[0] = shape[0] / 2 + 1;
        }
        shape
    }

    /// The buffers of a side, and the numbers that an element has in each.
    fn form(&self, side: usize) -> (usize, usize) {
        match self.layouts[side] {
            PLANAR | HERMITIAN_PLANAR => (2, 1),
            REAL => (1, 1),
            _ => (1, 2),
        }
    }

    /// Of each element, in the order of a dense batch.
    fn offsets(&self, side: usize) -> Vec<usize> {
        let is_swapped = self.is_transposed && side == 1;
        let strides =
            if is_swapped { vec![self.lengths[1], 1] } else { self.strides[side].clone() };
        let axes =
            self.shape(side).into_iter().zip(strides).chain([(self.batch, self.distances[side])]);
        axes.fold(vec![0], |inner, (len, stride)| {
            (0..len).flat_map(|n| inner.iter().map(move |offset| offset + n * stride)).collect()
        })
    }

    /// The input, and the output that it should give.
    fn data(&self) -> [Vec<Complex64>; 2] {
        let (points, mut random) =
            (self.lengths.iter().product::<usize>(), fastrand::Rng::with_seed(1));
        let mut part = || f64::from(random.f32() - 0.5);
        let is_real = self.layouts.contains(&REAL);
        let sample = |_| Complex64::new(part(), if is_real { 0.0 } else { part() });
        let signal = Vec::from_iter((0..points * self.batch).map(sample));
        let mut spectrum = signal.clone();
        transform(&mut spectrum, &self.lengths, FftDirection::Forward);
        if is_real {
            spectrum = half(&spectrum, self.lengths[0]);
        }
        let (input, output, points) = match self.direction {
            FORWARD => (signal, spectrum, 1.0),
            _ => (spectrum, signal, points as f64),
        };
        let scale = self.scale.map_or(1.0, |scale| f64::from(scale) * points);
        [input, output.into_iter().map(|x| x * scale).collect()]
    }

    fn counting_callback(&self, side: usize) -> String {
        let (buffers, load, value, store) = match self.form(side) {
            (2, _) => (
                "global T *a, global T *b",
                "(T2)(a[at], b[at])",
                "T x, T y",
                "a[at] = x; b[at] = y",
            ),
            (_, 2) => ("global T2 *a", "a[at]", "T2 x", "a[at] = x"),
            _ => ("global T *a", "a[at]", "T x", "a[at] = x"),
        };
        let result = if self.layouts[side] == REAL { "T" } else { "T2" };
        let (parameters, count) =
            (format!("{buffers}, uint at, global uint *counts"), "atomic_inc(counts + at)");
        let source = match side {
            0 => format!("{result} f({parameters}) {{ {count}; return {load}; }}"),
            _ => format!("void f({parameters}, {value}) {{ {count}; {store}; }}"),
        };
        source.replace('T', if self.is_double { "double" } else { "float" })
    }

    fn plan<'a>(&self, library: &'a Library, queue: &Queue) -> Plan<'a> {
        let (plan, rank) = (library.plan(queue, &self.lengths), self.lengths.len());
        plan.set("Layout", &self.layouts)
            .set("PlanBatchSize", &[self.batch])
            .set("PlanInStride", &[rank, at(&*self.strides[0])])
            .set("PlanOutStride", &[rank, at(&*self.strides[1])])
            .set("PlanDistance", &self.distances)
            .set("PlanPrecision", &[1 + usize::from(self.is_double)])
            .set("ResultLocation", &[2 - usize::from(self.is_in_place)])
            .set("PlanTransposeResult", &[1 + usize::from(self.is_transposed)]);
        assert_eq!(self.scale.map_or(0, |scale| plan.set_scale(self.direction, scale)), 0);
        plan
    }

    fn bytes(&self, numbers: &[f64]) -> Vec<u8> {
        match self.is_double {
            true => numbers.iter().flat_map(|x| x.to_ne_bytes()).collect(),
            false => numbers.iter().flat_map(|&x| (x as f32).to_ne_bytes()).collect(),
        }
    }

    fn numbers(&self, buffer: &Buffer<u8>) -> Vec<f64> {
        let bytes = download(buffer);
        match self.is_double {
            true => bytes.chunks(8).map(bytemuck::pod_read_unaligned).collect(),
            false => {
                bytes.chunks(4).map(|it| bytemuck::pod_read_unaligned::<f32>(it).into()).collect()
            }
        }
    }

    /// The buffer and the index there of each part of the element at `offset`.
    fn parts(&self, side: usize, offset: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (buffers, width) = self.form(side);
        (0..buffers * width).map(move |part| (part / width, offset * width + part % width))
    }

    /// Gives the output. Fails if the library changes more than that, or miscounts.
    pub fn run(&self, library: &Library) -> Vec<Complex64> {
        let (queue, offsets) = (new_queue(), [0, 1].map(|side| self.offsets(side)));
        let (plan, ends) =
            (self.plan(library, &queue), offsets.each_ref().map(|it| it.iter().max().unwrap() + 1));
        let lens = [0, 1].map(|side| ends[side] * self.form(side).1);
        let lens = if self.is_in_place { [lens[0].max(lens[1]); 2] } else { lens };
        let mut host = [0, 1].map(|side| vec![vec![GAP; lens[side]]; self.form(side).0]);
        for (&offset, x) in offsets[0].iter().zip(&self.data()[0]) {
            self.parts(0, offset).zip([x.re, x.im]).for_each(|((n, at), x)| host[0][n][at] = x);
        }
        let upload_all = |side: &Vec<Vec<f64>>| {
            Vec::from_iter(side.iter().map(|it| upload(&queue, &self.bytes(it))))
        };
        let [inputs, outputs] = host.each_ref().map(upload_all);
        let counts = ends.map(|end| upload(&queue, &vec![0_u32; end]));
        for side in (0..2).filter(|&side| self.counts[side]) {
            plan.set_callback(side, &self.counting_callback(side), 0, raw(&counts[side]));
        }

        let mut temporary_bytes = 0_usize;
        assert_eq!(
            [plan.bake(), plan.call("GetTmpBufSize", &[out(&mut temporary_bytes)])],
            [0; 2],
            "{self:?}"
        );
        let temporary = (self.gives_temporary && temporary_bytes > 0)
            .then(|| upload(&queue, &vec![0_u8; temporary_bytes]));
        let handles = [&inputs, &outputs].map(|side| Vec::from_iter(side.iter().map(raw)));
        let call = Call {
            direction: self.direction,
            inputs: &handles[0],
            outputs: &handles[1],
            ..Call::default()
        };
        assert_eq!(
            plan.enqueue(Call { temporary: temporary.as_ref().map_or(0, raw), ..call }),
            0,
            "{self:?}"
        );

        let written = if self.is_in_place { &inputs } else { &outputs };
        let mut written = Vec::from_iter(written.iter().map(|it| self.numbers(it)));
        let take = |&offset: &usize| {
            let mut parts =
                self.parts(1, offset).map(|(n, at)| std::mem::replace(&mut written[n][at], GAP));
            Complex64::new(parts.next().unwrap(), parts.next().unwrap_or(0.0))
        };
        let output = offsets[1].iter().map(take).collect();
        if !self.is_in_place {
            let kept = inputs.iter().map(download).eq(host[0].iter().map(|it| self.bytes(it)));
            assert!(kept && written == host[1], "the input or a gap was written: {self:?}");
        }
        for side in (0..2).filter(|&side| self.counts[side]) {
            let mut once = vec![0; ends[side]];
            offsets[side].iter().for_each(|&offset| once[offset] = 1);
            assert!(download(&counts[side]) == once, "side {side} was miscounted: {self:?}");
        }
        output
    }

    /// What our other interfaces promise for any length, with RustFFT's own error in doubles.
    pub fn error_bound(&self) -> f64 {
        let epsilon = if self.is_double { 2.0 * f64::EPSILON } else { f32::EPSILON.into() };
        2.0 * epsilon * (self.lengths.iter().product::<usize>() as f64).log2().max(1.0).sqrt()
    }

    /// Compares our library with RustFFT, and gives its output.
    pub fn check(&self) -> Vec<Complex64> {
        let output = self.run(&OURS);
        let error = distance(&output, &self.data()[1]);
        assert!(error <= self.error_bound(), "the error is {error:e}: {self:?}");
        output
    }
}
