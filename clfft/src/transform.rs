//! A baked plan: its kernels, and the checks of a call's buffers.

use std::sync::Arc;

use clspectra::Device;
use clspectra::bindings::{Adopted, Direction, Function, Runner, SharedQueue, Side};

use crate::opencl::{Event, Memory, Raw, ffi};
use crate::pointers::array;
use crate::queues::{Turn, UsedQueue};
use crate::settings::{Location, Precision, Settings};
use crate::status::{DEVICE_NO_DOUBLE, Failure, NOTIMPLEMENTED, Result};

pub(crate) struct Callback {
    pub function: Function,
    pub user_data: Option<Memory>,
}

pub(crate) struct Transform {
    /// The queue that it was baked for.
    pub home: Arc<SharedQueue>,
    /// For each direction that the plan has, the forward one first.
    runners: Vec<Runner>,
    needs: [Need; 2],
    allows_in_place: bool,
    location: Location,
}

/// What the input or the output must be.
#[derive(Clone, Copy)]
struct Need {
    name: &'static str,
    buffers: usize,
    /// Of each buffer: its elements, and the bytes of one. Only a caller's callback knows its own.
    size: Option<(usize, usize)>,
}

/// The caller's arguments for them.
pub(crate) struct Buffers {
    pub inputs: *const Raw,
    pub outputs: *const Raw,
    pub temporary: Raw,
}

impl Transform {
    pub fn new(
        settings: &Settings,
        callbacks: &[Option<Callback>; 2],
        home: Arc<SharedQueue>,
    ) -> Result<Self> {
        let (mut programs, device) = (settings.programs()?, &home.device);
        if settings.precision == Precision::Double && !device.info().supports_f64() {
            return Err(Failure::new(DEVICE_NO_DOUBLE, "the device has no double precision"));
        }
        let mut needs =
            ["the input", "the output"].map(|name| Need { name, buffers: 1, size: None });
        for side in [Side::Input, Side::Output] {
            let (need, callback) = (&mut needs[side as usize], &callbacks[side as usize]);
            let (_, len, element_bytes) = programs[0].sizes(settings.batch)[side as usize];
            let is_planar = settings.layouts[side as usize].is_planar();
            need.buffers += usize::from(is_planar);
            need.size = callback.is_none().then_some((len, element_bytes / need.buffers));
            let (function, user_data) = match callback {
                None if is_planar => (settings.planes(side), None),
                None => continue,
                Some(_) if len as u64 > 1 << 32 => {
                    let cause =
                        format!("{} has more elements than a callback can count", need.name);
                    return Err(Failure::new(NOTIMPLEMENTED, cause));
                }
                Some(Callback { function, user_data }) => {
                    // SAFETY: the buffer is retained.
                    let whole = |it: &Memory| unsafe { adopt(device, it.raw(), "the user data") };
                    (function.clone(), user_data.as_ref().map(whole).transpose()?)
                }
            };
            for program in &mut programs {
                let user_data = user_data.as_ref().map(|it| &it.buffer);
                // SAFETY: `enqueue` alone runs the program, and the buffer is whole.
                unsafe { program.call_back(side, function.clone(), is_planar, user_data) }?;
            }
        }
        let (allows_in_place, location) = (programs[0].allows_in_place(), settings.location);
        let in_place = allows_in_place && location == Location::InPlace;
        let runners = programs.into_iter().map(|it| Runner::compile(device, it, in_place));
        let runners = runners.collect::<Result<_, _>>()?;
        Ok(Self { home, runners, needs, allows_in_place, location })
    }

    pub fn scratch_bytes(&self) -> Result<usize> {
        let in_place = self.allows_in_place && self.location == Location::InPlace;
        Ok(self.runners[0].scratch_bytes(in_place)?)
    }

    /// All is checked first, so that a refused call leaves the queue waiting for nothing.
    ///
    /// # Safety
    /// The header's rules, and `queue` does the work of the turn's queue, on the plan's device.
    pub unsafe fn enqueue(
        &self,
        direction: Direction,
        buffers: &Buffers,
        queue: &mut UsedQueue,
        turn: &Turn<'_>,
    ) -> Result<Option<Event>> {
        let (device, copies) = (&queue.shared.device, &mut queue.input_copies);
        let runner = &self.runners[(direction as usize).min(self.runners.len() - 1)];
        let outputs =
            if self.location == Location::InPlace { buffers.inputs } else { buffers.outputs };
        // SAFETY: the caller's promise.
        let (inputs, outputs, temporary) = unsafe {
            let given = Some(buffers.temporary).filter(|raw| !raw.is_null());
            (
                self.needs[0].check(device, buffers.inputs)?,
                self.needs[1].check(device, outputs)?,
                given.map(|raw| adopt(device, raw, "the temporary buffer")).transpose()?,
            )
        };
        if let ([real, imaginary], Some(_)) = (&outputs[..], self.needs[1].size)
            && real.overlaps(imaginary)
        {
            return Err(Failure::new(
                ffi::CL_INVALID_MEM_OBJECT,
                "the output's two buffers overlap",
            ));
        }
        let is_apart = |it: &&Adopted| !inputs.iter().chain(&outputs).any(|side| side.overlaps(it));
        let scratch = temporary.as_ref().filter(is_apart).map(|it| &it.buffer);

        let shares = inputs.iter().any(|input| outputs.iter().any(|it| it.overlaps(input)));
        let start = |it: &Adopted| (it.memory, it.bytes.start);
        let starts_alike = inputs.iter().map(start).eq(outputs.iter().map(start));
        let in_place = shares && starts_alike && self.allows_in_place;
        let copied = if shares && !in_place { &inputs[..] } else { &[] };
        for (input, copy) in copied.iter().zip(copies.iter_mut()) {
            let kept = copy.take().filter(|copy| copy.len() == input.bytes.len());
            *copy = Some(kept.map_or_else(|| device.zeros(input.bytes.len()), Ok)?);
        }
        let enqueue = || {
            let mut sides = [&inputs, &outputs].map(|it| [&it[0].buffer, &it[it.len() - 1].buffer]);
            for (plane, (input, copy)) in copied.iter().zip(copies.iter_mut().flatten()).enumerate()
            {
                copy.copy_from(input.buffer.view(..input.bytes.len())?)?;
                sides[0][plane..].fill(copy);
            }
            // SAFETY: the buffers are whole, and were found long enough, unless the caller's callback
            // answers for them. They are apart, or else the same and in place. The turn is ours.
            Ok(unsafe { runner.run_unchecked(device.queue(), sides, in_place, scratch) }?)
        };
        // SAFETY: the caller's promise.
        unsafe { turn.take(&queue.shared, enqueue) }
    }
}

impl Need {
    /// # Safety
    /// `list` is null, or holds a handle for each buffer, which is live or null.
    unsafe fn check(self, device: &Device, list: *const Raw) -> Result<Vec<Adopted>> {
        let Self { name, buffers, size } = self;
        let check = |&raw: &Raw| {
            // SAFETY: the caller's promise.
            let whole = unsafe { adopt(device, raw, name) }?;
            let Some((len, element_bytes)) = size else { return Ok(whole) };
            let (start, bytes) = (whole.bytes.start, len.saturating_mul(element_bytes));
            if bytes > whole.bytes.len() {
                let cause = format!("{name} has {} bytes, but needs {bytes}", whole.bytes.len());
                Err(Failure::new(ffi::CL_INVALID_BUFFER_SIZE, cause))
            } else if !start.is_multiple_of(element_bytes) {
                let cause =
                    format!("the host memory of {name} is not aligned to {element_bytes} bytes");
                Err(Failure::new(ffi::CL_INVALID_MEM_OBJECT, cause))
            } else {
                Ok(Adopted { bytes: start..start + bytes, ..whole })
            }
        };
        // SAFETY: the caller's promise.
        unsafe { array(name, list, buffers) }?.iter().map(check).collect()
    }
}

/// # Safety
/// `raw` is a live memory object, or null.
unsafe fn adopt(device: &Device, raw: Raw, name: &str) -> Result<Adopted> {
    let refusal = |cause| Failure::new(ffi::CL_INVALID_MEM_OBJECT, format!("{name}: {cause}"));
    if raw.is_null() {
        return Err(refusal("the buffer is null".to_owned()));
    }
    // SAFETY: the caller's promise, and `enqueue` looks for overlaps.
    unsafe { Adopted::new(device, raw, None) }.map_err(|error| refusal(error.to_string()))
}
