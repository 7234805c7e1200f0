//! Runs kernels on made-up data, for the self-check and for measurements.

use bytemuck::{bytes_of, pod_read_unaligned};

use super::leg::{Context, Leg, Parts};
use super::region::Held;
use super::values::Values;
use crate::engine::Executable;
use crate::error::Result;
use crate::plan::{Format, Number};
use crate::room::host_zeros;
use crate::{Queue, View, ViewMut, f16};

/// Long enough to look like noise to any transform's tile, and a prime, so that no stride matches it.
const PERIOD: usize = 262_147;

/// An array on the host, seen as its real numbers.
pub(super) struct Numbers {
    format: Format,
    bytes: Vec<u8>,
}

impl Numbers {
    /// Device memory for `len` elements, with what `fill` makes of zeros.
    pub(super) fn upload(
        queue: &Queue,
        format: Format,
        len: usize,
        fill: impl FnOnce(&mut Self),
    ) -> Result<Held> {
        // The device refuses what is too large before the host is asked for as much.
        let mut buffer = queue.device().uninitialized(len.saturating_mul(format.size()))?;
        let mut numbers = Self { format, bytes: host_zeros(buffer.len())? };
        fill(&mut numbers);
        buffer.write(&numbers.bytes)?;
        Ok(Held::whole(View::from(&buffer).allocation().clone(), format))
    }

    /// Device memory for `len` elements, in which numbers from `next` recur. That spares the host
    /// from making and holding them all.
    pub(super) fn upload_repeating(
        queue: &Queue,
        format: Format,
        len: usize,
        mut next: impl FnMut() -> f64,
    ) -> Result<Held> {
        let mut buffer = queue.device().uninitialized(len.saturating_mul(format.size()))?;
        let mut period = Self { format, bytes: host_zeros(len.min(PERIOD) * format.size())? };
        (0..period.len()).for_each(|at| period.set(at, next()));
        for start in (0..buffer.len()).step_by(PERIOD * format.size()) {
            let bytes = period.bytes.len().min(buffer.len() - start);
            buffer.view_mut(start..start + bytes)?.write(&period.bytes[..bytes])?;
        }
        Ok(Held::whole(View::from(&buffer).allocation().clone(), format))
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len() / self.format.number.size()
    }

    /// Integers take 127 times the value.
    pub(super) fn set(&mut self, at: usize, value: f64) {
        let size = self.format.number.size();
        let place = &mut self.bytes[at * size..][..size];
        match self.format.number {
            Number::F16 => place.copy_from_slice(bytes_of(&f16::from_f64(value))),
            Number::F32 => place.copy_from_slice(bytes_of(&(value as f32))),
            Number::F64 => place.copy_from_slice(bytes_of(&value)),
            _ => place.copy_from_slice(&((127.0 * value) as i64).to_le_bytes()[..size]),
        }
    }

    pub(super) fn get(&self, at: usize) -> f64 {
        let size = self.format.number.size();
        let place = &self.bytes[at * size..][..size];
        match self.format.number {
            Number::U8 => place[0].into(),
            Number::I8 => pod_read_unaligned::<i8>(place).into(),
            Number::U16 => pod_read_unaligned::<u16>(place).into(),
            Number::I16 => pod_read_unaligned::<i16>(place).into(),
            Number::U32 => pod_read_unaligned::<u32>(place).into(),
            Number::I32 => pod_read_unaligned::<i32>(place).into(),
            Number::U64 => pod_read_unaligned::<u64>(place) as f64,
            Number::F16 => pod_read_unaligned::<f16>(place).into(),
            Number::F32 => pod_read_unaligned::<f32>(place).into(),
            Number::F64 => pod_read_unaligned(place),
        }
    }
}

/// Numbers from -1 to 1, the same in every process.
pub(super) fn noise(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        (state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
    }
}

/// The relative L2 distance of each pair's first number from its second.
pub(super) fn distance(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (difference, size) = pairs.fold((0.0, 0.0), |(difference, size), (found, expected)| {
        (difference + (found - expected).powi(2), size + expected * expected)
    });
    f64::sqrt(difference / size)
}

/// A leg with buffers and a queue of its own, so that it neither waits for the caller's work nor
/// disturbs it.
pub(super) struct Trial<'a> {
    pub(super) leg: &'a Leg,
    pub(super) queue: Queue,
    pub(super) values: Values,
    pub(super) items: usize,
    /// Each is twice as long as its side if that is planar. In place they are equally large.
    pub(super) input: Held,
    pub(super) output: Held,
    /// For each of the route's arrays, that which the leg uses, and what it holds at first.
    pub(super) arrays: Vec<[Held; 2]>,
    /// Where the imaginary parts start in the input and the output.
    pub(super) imaginary: [usize; 2],
}

impl Trial<'_> {
    /// The output of one run.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub(super) unsafe fn result(&self, executable: &Executable) -> Result<Numbers> {
        self.reset_output(executable.request.in_place)?;
        // SAFETY: the caller's promise.
        unsafe { self.run(executable, 1) }?;
        Ok(Numbers { format: self.output.format, bytes: self.bytes_of(&self.output).to_vec()? })
    }

    /// Gives the output a copy of the input for a run in place, or else zeros. The arrays start anew too.
    pub(super) fn reset_output(&self, in_place: bool) -> Result<()> {
        for [array, start] in &self.arrays {
            ViewMut::assume_exclusive(self.bytes_of(array)).copy_from(self.bytes_of(start))?;
        }
        let mut output = ViewMut::assume_exclusive(self.bytes_of(&self.output));
        if in_place { output.copy_from(self.bytes_of(&self.input)) } else { output.fill(0) }
    }

    fn bytes_of<'a>(&'a self, held: &'a Held) -> View<'a, u8> {
        View::new(&held.allocation, &self.queue, 0, held.allocation.bytes())
    }

    /// Runs it so many times, and waits.
    ///
    /// # Safety
    /// The executable is the leg's, and the trial's buffers and values hold its items.
    pub(super) unsafe fn run(&self, executable: &Executable, calls: usize) -> Result<()> {
        let input = if executable.request.in_place { &self.output } else { &self.input };
        let ends =
            [(input, self.imaginary[0]), (&self.output, self.imaginary[1])].map(|(held, at)| {
                let first = held.borrowed().span();
                Parts { first, imaginary: first.skip(at) }
            });
        let arrays = &Vec::from_iter(self.arrays.iter().map(|[array, _]| array.borrowed().span()));
        let context = Context { values: &self.values, arrays, first_iteration: 0 };
        self.leg.bind(context, ends, 0..self.items, |bindings| {
            // SAFETY: the caller's promise, and the output is the trial's own.
            (0..calls).try_for_each(|_| unsafe { executable.run(&self.queue, bindings) })
        })?;
        self.queue.finish()
    }
}
