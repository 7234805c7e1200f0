//! A program with its kernels, and the checks of a call.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::Program;
use super::end::End;
use super::last_call::LastCall;
use super::leg::{Leg, Parts};
use super::progress::Progress;
use super::region::{Borrowed, Held};
use super::route::{Manner, Node};
use super::tuning::{Job, prepare_all};
use super::values::Values;
use crate::engine::Executable;
use crate::error::{Error, Result};
use crate::{Description, Device, Queue};

/// A program on a queue. Clones share its kernels, and can have other values.
#[derive(Clone)]
pub struct Runner {
    pub(crate) program: Arc<Program>,
    pub(crate) values: Arc<Values>,
    pub(crate) queue: Queue,
    pub(crate) description: Arc<Description>,
    pub(super) last_call: LastCall,
}

impl Runner {
    /// Compiles the programs of one plan side by side. The description lists the passes of the
    /// first, up to its joiner, and the needs of all.
    pub(crate) fn load(device: &Device, mut programs: Vec<Program>) -> Result<Vec<Self>> {
        let mut other_sources = Vec::new();
        for program in &mut programs {
            device.limits().check_supports(program.input.format.number)?;
            device.limits().check_supports(program.options.precision.number())?;
            program.values.load(device)?;
            program.spread_few_items(device.limits());
            for node in program.nodes_mut() {
                if let Node::Reducer(reducer, _) = node {
                    other_sources.push(reducer.compile(device)?);
                }
            }
            other_sources.extend(program.joiner.as_mut().map(|it| it.compile(device)).transpose()?);
        }
        let jobs = programs.iter().flat_map(|program| {
            program.legs().map(move |leg| {
                let variant = leg.variant(program.options.in_place, None);
                Job { program, leg, values: &program.values, variant }
            })
        });
        let prepared = prepare_all(device, &Vec::from_iter(jobs))?;
        let listed = programs.first().map_or(0, |program| program.first.legs().count());
        let description = Arc::new(Description::new(&prepared, listed, other_sources));
        let runner = |mut program: Program| Self {
            values: std::mem::take(&mut program.values).into(),
            program: program.into(),
            queue: device.queue().clone(),
            description: description.clone(),
            last_call: LastCall::default(),
        };
        Ok(programs.into_iter().map(runner).collect())
    }

    pub(crate) fn new(device: &Device, program: Program) -> Result<Self> {
        Ok(Self::load(device, vec![program])?.remove(0))
    }

    pub(crate) fn on(&self, queue: &Queue) -> Result<Self> {
        self.queue.device().check_queue(queue)?;
        Ok(Self { queue: queue.clone(), ..self.clone() })
    }

    pub(crate) fn with_held(&self, name: &str, buffer: &Held) -> Result<Self> {
        self.queue.check_owns(&buffer.allocation, "the buffer")?;
        let mut changed = self.clone();
        Arc::make_mut(&mut changed.values).set_buffer(name, buffer)?;
        Ok(changed)
    }

    /// The same program with another number under `name`.
    pub fn with_scalar(&self, name: &str, value: f64) -> Result<Self> {
        let mut changed = self.clone();
        Arc::make_mut(&mut changed.values).set_scalar(name, value)?;
        Ok(changed)
    }

    /// The same plain transform with other gains.
    pub(crate) fn with_gains(&self, gains: [f64; 4]) -> Self {
        let mut changed = self.clone();
        Arc::make_mut(&mut changed.values).scalars = gains.into();
        changed
    }

    /// Runs a whole call out of place, on one array for each side, or two if it is planar. Each
    /// output is borrowed exclusively, as a `ViewMut` is.
    pub(crate) fn run(&self, input: &[Borrowed<'_>], output: &[Borrowed<'_>]) -> Result<()> {
        let (items, ends) = self.check_call(input, output)?;
        // SAFETY: the lengths hold the items and their rows. The outputs share no memory with
        // another view, and were found apart from the steps' buffers.
        unsafe {
            if !self.program.joins_items() {
                return self.enqueue_call(false, ends, items);
            }
            let _claim = self.values.claim(ends[1].allocations());
            // Allocating the totals can take a driver longer than the work does.
            let open = self.queue.take_kept().unwrap_or_default();
            let mut progress = Progress { open, ..Progress::default() };
            self.advance(&mut progress, ends, items)?;
            let written = progress.rows * self.program.output.array.len();
            self.close_rows(&mut progress, ends[1].first.skip(written))?;
            self.queue.keep(progress.open);
            Ok(())
        }
    }

    /// Takes `data`, which is borrowed exclusively, in the format of each side.
    pub(crate) fn run_in_place(&self, data: Borrowed<'_>) -> Result<()> {
        let (items, ends) = self.check_call_in_place(data)?;
        // SAFETY: both ends are `data`, in layouts that start at one address. It holds the items,
        // and is apart from the steps' buffers.
        unsafe { self.enqueue_call(true, ends, items) }
    }

    /// # Safety
    /// As for [`Self::enqueue`], with all the items of a call.
    unsafe fn enqueue_call(
        &self,
        in_place: bool,
        ends: [Parts<'_>; 2],
        items: usize,
    ) -> Result<()> {
        let (route, manner) =
            (&self.program.first, Manner { in_place, is_whole_call: true, first_iteration: 0 });
        // SAFETY: the caller's promise.
        unsafe {
            match route.lone_leg().filter(|_| items > 0) {
                Some(leg) => self.enqueue_lone_leg(leg, &self.queue, in_place, ends, items),
                None => self.enqueue(route, manner, ends, 0..items),
            }
        }
    }

    /// Runs a loop in place, and calls `look` after each `every` iterations and after the last.
    pub(crate) fn run_watched(
        &self,
        data: Borrowed<'_>,
        every: u64,
        look: &mut dyn FnMut(u64) -> Result<ControlFlow<()>>,
    ) -> Result<u64> {
        let whole = &self.program.first;
        let Some(count) = whole.whole_loop().filter(|_| every > 0) else {
            return Err(Error::invalid(
                "a watched run needs all its steps within one `repeat`, and at least 1 iteration between looks",
            ));
        };
        if data.format.number.is_integer() {
            return Err(Error::invalid(
                "a watched run stores its data at each look, which would round it to integers: \
                 give the pipeline a floating-point input and output",
            ));
        }
        let (items, ends) = self.check_call_in_place(data)?;
        let (stretches, mut done) = ([every, count % every].map(|n| whole.repeated(n)), 0);
        while done < count {
            let stretch = &stretches[usize::from(count - done < every)];
            let manner = Manner { in_place: true, is_whole_call: false, first_iteration: done };
            // SAFETY: as in `run_in_place`.
            unsafe { self.enqueue(stretch, manner, ends, 0..items) }?;
            done += every.min(count - done);
            if look(done)?.is_break() {
                break;
            }
        }
        Ok(done)
    }

    /// Compiles the leg's kernels if this is their first use. `items` are those of a whole call.
    pub(super) fn executable<'a>(
        &self,
        leg: &'a Leg,
        in_place: bool,
        items: Option<usize>,
    ) -> Result<&'a Arc<Executable>> {
        let Self { program, values, queue, .. } = self;
        let variant = leg.variant(in_place, items);
        let slot = leg.executable(variant);
        if let Some(executable) = slot.get() {
            return Ok(executable);
        }
        let (executable, _) = program.prepare(&queue.device(), leg, values, variant)?;
        Ok(slot.get_or_init(|| executable))
    }

    /// How many items a call on arrays of these lengths has.
    pub(super) fn check_lens(&self, input_len: usize, output_len: usize) -> Result<usize> {
        let program = &*self.program;
        let items = program.count_items(input_len)?;
        let is_exact = program.options.batch.is_none();
        program.output.array.check_len(output_len, program.output_items(items), is_exact)?;
        self.values.check_items(items).map(|()| items)
    }

    /// Checks the types and the device of one side of a call.
    pub(crate) fn parts<'a>(&self, end: &End, arrays: &[Borrowed<'a>]) -> Result<Parts<'a>> {
        let (Some(first), Some(last)) = (arrays.first(), arrays.last()) else {
            return Err(Error::invalid("a run needs an input and an output"));
        };
        end.check(first.format, arrays.len())?;
        arrays.iter().try_for_each(|it| self.queue.check_owns(it.allocation, end.array.name))?;
        if last.len != first.len {
            return Err(Error::wrong_length("the imaginary array", first.len, last.len));
        }
        Ok(Parts { first: first.span(), imaginary: last.span() }.skip(end.array.layout.offset))
    }

    /// Gives the number of items, and where the first lies on each side.
    fn check_call<'a>(
        &self,
        input: &[Borrowed<'a>],
        output: &[Borrowed<'a>],
    ) -> Result<(usize, [Parts<'a>; 2])> {
        let ends =
            [self.parts(&self.program.input, input)?, self.parts(&self.program.output, output)?];
        let items = self.check_lens(input[0].len, output[0].len)?;
        output.iter().try_for_each(|&output| self.values.check_apart_from(output))?;
        Ok((items, ends))
    }

    fn check_call_in_place<'a>(&self, data: Borrowed<'a>) -> Result<(usize, [Parts<'a>; 2])> {
        let Program { input, output, .. } = &*self.program;
        self.program.check_in_place()?;
        self.check_call(&[data.cast(input.format)?], &[data.cast(output.format)?])
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Program { options, input, output, .. } = &*self.program;
        f.debug_tuple("Program").field(input).field(output).field(options).finish_non_exhaustive()
    }
}
