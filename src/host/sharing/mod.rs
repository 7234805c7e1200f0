//! One call shared among devices. A thread drives each, and the calling thread reports progress.

mod dealer;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use super::feed::Feed;
use super::{Call, HostOptions, Job, staged};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::{Device, Lent, lock};
use dealer::{Dealer, LEAST_BYTES, Pace};

/// Drivers may compile at a kernel's first launch, and compilers recurse deeply.
const STACK_BYTES: usize = 16 << 20;

/// Some devices, and how fast each has been.
#[derive(Debug)]
pub(crate) struct Team {
    names: Vec<String>,
    paces: Mutex<Vec<Pace>>,
}

impl Team {
    pub fn new(devices: &[Device]) -> Self {
        let names = devices.iter().map(|device| device.info().name().to_owned()).collect();
        Self { names, paces: Mutex::new(vec![Pace::default(); devices.len()]) }
    }

    /// The same error, saying where it happened.
    fn blame(&self, device: usize, error: &Error) -> Error {
        error.clone().at(format_args!("on devices[{device}], {}", self.names[device]))
    }

    /// Each device's value, or the first error.
    pub fn all<V>(&self, results: impl IntoIterator<Item = Result<V>>) -> Result<Vec<V>> {
        let named = |(device, it): (_, Result<V>)| it.map_err(|error| self.blame(device, &error));
        results.into_iter().enumerate().map(named).collect()
    }

    /// The error for a plan that does not do what the first one does.
    pub fn odd_one_out(&self, device: usize) -> Error {
        let cause = "its plan differs from the first device's: build the same one for every device";
        self.blame(device, &Error::invalid(cause))
    }

    /// Carries out one call, which `calls` describes once for each device.
    pub fn share<I: Element, O: Element>(
        &self,
        calls: Vec<Call<'_, I, O>>,
        input: &[I],
        output: &mut [O],
        mut options: HostOptions<'_>,
    ) -> Result<()> {
        let places = calls[0].places;
        if let Some(device) = calls.iter().position(|call| call.places != places) {
            return Err(self.odd_one_out(device));
        }
        let job = Job::new(calls[0].queue, places, input, output, options.memory_limit)?;
        let items = places.items;
        if items > 1 && job.to.interleaves() {
            return Err(Error::invalid(
                "the items of the output interleave, so devices cannot write them apart: \
                 give the output a layout with one item after the other, or use one device",
            ));
        }
        options.report(0, items)?;
        if items == 0 {
            return Ok(());
        }
        let rooms = self.all(calls.iter().map(|call| staged::per_chunk(&job.on(call.queue))))?;
        let room = rooms.into_iter().fold(items, usize::min);
        let table = Table::new(&job, room, &lock(&self.paces));
        thread::scope(|scope| {
            let _also_if_the_callback_panics = Closing(&table);
            for (device, Call { queue, work, .. }) in calls.into_iter().enumerate() {
                let (job, mut seat) = (job.on(queue), Seat { table: &table, device });
                let drive = move || {
                    // SAFETY: each item is dealt once, and the items' outputs do not interleave.
                    if let Err(error) = without_panic(|| unsafe { job.run(&mut seat, work) }) {
                        seat.table.close(Some(self.blame(device, &error)));
                    }
                };
                let builder = thread::Builder::new().name("clspectra-device".to_owned());
                builder.stack_size(STACK_BYTES).spawn_scoped(scope, drive).map_err(|cause| {
                    let message = format!("no thread could be started: {cause}");
                    self.blame(device, &Error::new(ErrorKind::OutOfMemory, message))
                })?;
            }
            table.watch(items, &mut options)
        })?;
        let mut state = lock(&table.state);
        if let Some(paces) = state.dealer.paces(table.now()) {
            *lock(&self.paces) = paces;
        }
        state.failure.take().map_or(Ok(()), Err)
    }
}

fn without_panic(body: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message = format!("its thread panicked, which is a fault in clspectra: {text}");
        Err(Error::new(ErrorKind::DeviceFailed, message))
    })
}

/// What the threads of a call share.
struct Table {
    state: Mutex<State>,
    changed: Condvar,
    start: Instant,
    grain: usize,
    devices: usize,
}

struct State {
    dealer: Dealer,
    /// No more chunks are dealt.
    is_closed: bool,
    /// The first error of any device.
    failure: Option<Error>,
}

impl Table {
    /// Every device holds `room` items.
    fn new(job: &Job<'_>, room: usize, paces: &[Pace]) -> Self {
        let item_bytes = job.from.item_len().saturating_add(job.to.item_len()).max(1);
        // Devices that borrow the slices need aligned chunks, but not at the price of large ones.
        let is_fine = room.min(LEAST_BYTES / item_bytes) >= Lent::ALIGNMENT;
        let grain = if is_fine { Lent::ALIGNMENT } else { 1 };
        let dealer = Dealer::new(job.items, item_bytes, grain, room, paces);
        let state = Mutex::new(State { dealer, is_closed: false, failure: None });
        Self { state, changed: Condvar::new(), start: Instant::now(), grain, devices: paces.len() }
    }

    fn now(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// Waits for `is_due` to hold, or for the table to be closed.
    fn wait_until(&self, is_due: impl Fn(&Dealer) -> bool) -> MutexGuard<'_, State> {
        let goes_on = |state: &mut State| !state.is_closed && !is_due(&state.dealer);
        self.changed.wait_while(lock(&self.state), goes_on).unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self, failure: Option<Error>) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.failure = state.failure.take().or(failure);
        self.changed.notify_all();
    }

    /// Reports progress until all is done or a device has failed.
    fn watch(&self, items: usize, options: &mut HostOptions<'_>) -> Result<()> {
        let mut done = 0;
        while done < items {
            let state = self.wait_until(|dealer| dealer.done() > done);
            state.failure.clone().map_or(Ok(()), Err)?;
            done = state.dealer.done();
            drop(state);
            options.report(done, items)?;
        }
        Ok(())
    }
}

/// Closes the table when it is dropped, so that the devices' threads end.
struct Closing<'a>(&'a Table);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.close(None);
    }
}

/// One device's access to the shared [`Table`], from which it takes its chunks.
struct Seat<'a> {
    table: &'a Table,
    device: usize,
}

impl Feed for Seat<'_> {
    fn take(&mut self, most: usize) -> Option<Range<usize>> {
        let mut state = Some(lock(&self.table.state)).filter(|state| !state.is_closed)?;
        let chunk = state.dealer.take(self.device, most, self.table.now())?;
        self.table.changed.notify_all();
        Some(chunk)
    }

    fn done_below(&mut self, end: usize) -> Result<()> {
        if lock(&self.table.state).dealer.done_below(self.device, end, self.table.now()) {
            self.table.changed.notify_all();
        }
        Ok(())
    }

    fn wait(&mut self) -> bool {
        let has_chunk = |dealer: &Dealer| dealer.has_chunk_for(self.device, self.table.now());
        let state = self.table.wait_until(|dealer| has_chunk(dealer) || !dealer.has_items());
        !state.is_closed && (state.dealer.has_items() || has_chunk(&state.dealer))
    }

    fn grain(&self, _most: usize) -> usize {
        self.table.grain
    }

    fn devices(&self) -> usize {
        self.table.devices
    }
}
