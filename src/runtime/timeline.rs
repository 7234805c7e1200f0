//! The order of commands on one queue, and events.
//!
//! An OpenCL event for each launch would cost as much as the launch. So commands are only
//! numbered, and a marker is enqueued when someone has to wait for one.

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::context::ContextId;
use super::{cl, lock, stacks};
use crate::error::{Error, Result};
use crate::plan::Limits;

/// A marker is enqueued after at most this many commands, to tell how far the device is behind.
const MARKER_INTERVAL: u64 = 512;
/// Enqueueing blocks while the device is about this many commands behind.
pub(super) const MOST_IN_FLIGHT: u64 = 4096;
/// How often a thread that cannot wait in the driver asks it instead.
const POLL_INTERVAL: Duration = Duration::from_micros(50);

/// An in-order queue whose commands are numbered from 1.
pub(super) struct Timeline {
    raw: cl::Queue,
    context: ContextId,
    /// Whether the driver holds commands back until it is told to start them.
    needs_flush: bool,
    stack_to_wait: Option<usize>,
    state: Mutex<State>,
    /// Commands up to this one are known to be complete.
    completed: AtomicU64,
    /// The first failure of enqueued work, which every later wait reports.
    failure: OnceLock<Error>,
}

#[derive(Default)]
struct State {
    enqueued: u64,
    last_marker: u64,
    /// Markers that are not known to be complete, oldest first.
    markers: VecDeque<Marker>,
    /// Others' unfinished events that this queue waits for, directly or through another queue.
    /// Intel's runtime carries on when one fails, so we look for ourselves.
    gates: Vec<Arc<cl::Event>>,
}

#[derive(Clone)]
struct Marker {
    number: u64,
    raw: Arc<cl::Event>,
}

/// A command on some queue.
#[derive(Clone)]
pub(super) struct Moment {
    pub timeline: Arc<Timeline>,
    pub number: u64,
}

impl Moment {
    pub fn is_known_complete(&self) -> bool {
        self.number <= self.timeline.completed.load(Ordering::Acquire)
    }

    /// The earliest event that covers this command.
    pub fn event(&self) -> Result<Event> {
        let Self { timeline, number } = self;
        let mut state = lock(&timeline.state);
        let marker = match state.markers.iter().find(|marker| marker.number >= *number) {
            Some(marker) => marker.clone(),
            None => timeline.mark(&mut state, None)?,
        };
        Ok(timeline.event(marker))
    }
}

impl Timeline {
    pub fn new(raw: cl::Queue, context: ContextId, limits: &Limits) -> Arc<Self> {
        Arc::new(Self {
            raw,
            context,
            needs_flush: limits.needs_flush(),
            stack_to_wait: limits.stack_to_wait(),
            state: Mutex::default(),
            completed: AtomicU64::new(0),
            failure: OnceLock::new(),
        })
    }

    #[cfg(feature = "bindings")]
    pub fn raw(&self) -> &cl::Queue {
        &self.raw
    }

    /// Enqueues `command`, and gives its number. An error means that it was not enqueued.
    pub fn submit<R>(&self, command: impl FnOnce(&cl::Queue) -> Result<R>) -> Result<(R, u64)> {
        let mut state = lock(&self.state);
        if state.enqueued - state.last_marker >= MARKER_INTERVAL {
            self.mark(&mut state, None)?;
        }
        while let Some(oldest) = state.markers.front()
            && state.enqueued - oldest.number >= MOST_IN_FLIGHT
        {
            let oldest = oldest.clone();
            drop(state);
            self.wait(&oldest)?;
            state = lock(&self.state);
        }
        let result = command(&self.raw)?;
        state.enqueued += 1;
        if self.needs_flush {
            self.flush();
        }
        Ok((result, state.enqueued))
    }

    /// An event for all commands so far. Later commands also wait for `after`.
    pub fn record(self: &Arc<Self>, after: Option<&Event>) -> Result<Event> {
        // Not every driver passes on a failure that came before the wait was enqueued.
        let gates = after.map_or(Ok(Vec::new()), Event::gates)?;
        let mut state = lock(&self.state);
        let marker = self.mark(&mut state, after.map(Event::raw))?;
        for gate in gates {
            if !state.gates.contains(&gate) {
                state.gates.push(gate);
            }
        }
        Ok(self.event(marker))
    }

    /// The event of the command with this number.
    pub fn event_of(self: &Arc<Self>, raw: cl::Event, number: u64) -> Event {
        self.flush();
        let marker = Marker { number, raw: Arc::new(raw) };
        let mut state = lock(&self.state);
        if number > state.last_marker {
            state.last_marker = number;
            state.markers.push_back(marker.clone());
        }
        self.event(marker)
    }

    pub fn finish(&self) -> Result<()> {
        let marker = self.mark(&mut lock(&self.state), None)?;
        self.wait(&marker)
    }

    /// Waits for our commands where an error has nowhere to go.
    pub fn finish_quietly(&self) {
        let enqueued = lock(&self.state).enqueued;
        if enqueued > self.completed.load(Ordering::Acquire)
            && let Err(error) = self.finish()
        {
            log::warn!("enqueued work failed: {error}");
            // The failure may have been the marker's, with the work still running.
            let _ = self.raw.finish();
        }
    }

    fn event(self: &Arc<Self>, marker: Marker) -> Event {
        Event { marker, context: self.context, timeline: Some(self.clone()) }
    }

    fn mark(&self, state: &mut State, after: Option<&cl::Event>) -> Result<Marker> {
        // A caller who only ever records must not pile up markers.
        if state.markers.len() as u64 > MARKER_INTERVAL {
            self.retire_ended(state);
        }
        let raw = Arc::new(self.raw.marker(after)?);
        state.enqueued += 1;
        state.last_marker = state.enqueued;
        let marker = Marker { number: state.enqueued, raw };
        state.markers.push_back(marker.clone());
        self.flush();
        Ok(marker)
    }

    fn flush(&self) {
        if let Err(error) = self.raw.flush() {
            self.failure.get_or_init(|| error);
        }
    }

    fn wait(&self, marker: &Marker) -> Result<()> {
        let is_short = |needed| stacks::of_this_thread().is_some_and(|bytes| bytes < needed);
        if !self.stack_to_wait.is_some_and(is_short) {
            return self.settle(marker.number, marker.raw.wait());
        }
        loop {
            match marker.raw.is_complete() {
                Ok(false) => std::thread::sleep(POLL_INTERVAL),
                outcome => return self.settle(marker.number, outcome.map(drop)),
            }
        }
    }

    /// Takes note that the commands up to `number` have ended, with this outcome.
    fn settle(&self, number: u64, outcome: Result<()>) -> Result<()> {
        let mut state = lock(&self.state);
        self.retire_ended(&mut state);
        self.note_end(number, outcome);
        let ended = state.markers.partition_point(|marker| marker.number <= number);
        state.markers.drain(..ended);
        self.failure()
    }

    /// See [`Event::gates`].
    fn gates(&self) -> Result<Vec<Arc<cl::Event>>> {
        let mut state = lock(&self.state);
        self.retire_ended(&mut state);
        self.failure().map(|()| state.gates.clone())
    }

    /// Looks at every marker, as not every driver passes a failure on to later commands.
    fn retire_ended(&self, state: &mut State) {
        let (mut ended, mut outcome) = (0, Ok(()));
        let mut has_ended = |event: &cl::Event| {
            event.is_complete().unwrap_or_else(|error| {
                outcome = Err(error);
                true
            })
        };
        while let Some(oldest) = state.markers.front().filter(|marker| has_ended(&marker.raw)) {
            ended = oldest.number;
            state.markers.pop_front();
        }
        state.gates.retain(|gate| !has_ended(gate));
        self.note_end(ended, outcome);
    }

    fn note_end(&self, number: u64, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.failure.get_or_init(|| error);
        }
        // After a failure nothing counts as complete, so other queues come to ask.
        if self.failure.get().is_none() {
            self.completed.fetch_max(number, Ordering::AcqRel);
        }
    }

    fn failure(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

/// A point in a [`Queue`](crate::Queue)'s work, to wait for, to await under any executor, or to
/// hand to another queue.
#[derive(Clone)]
pub struct Event {
    marker: Marker,
    pub(super) context: ContextId,
    /// `None` for an event that someone else made.
    timeline: Option<Arc<Timeline>>,
}

impl Event {
    /// Blocks until the work before this event is done. Fails if that work failed.
    pub fn wait(&self) -> Result<()> {
        self.timeline.as_ref().map_or_else(|| self.raw().wait(), |own| own.wait(&self.marker))
    }

    /// Whether the work before this event is done, without blocking. Fails if that work failed.
    pub fn is_complete(&self) -> Result<bool> {
        match self.raw().is_complete() {
            Ok(false) => Ok(false),
            outcome => self.settle(outcome.map(drop)).map(|()| true),
        }
    }

    #[cfg(feature = "bindings")]
    pub(super) fn foreign(raw: cl::Event, context: ContextId) -> Self {
        Self { marker: Marker { number: 0, raw: Arc::new(raw) }, context, timeline: None }
    }

    pub(crate) fn raw(&self) -> &cl::Event {
        &self.marker.raw
    }

    /// Others' unfinished events that this one may depend on. Fails if the work before this event
    /// is already seen to have failed.
    fn gates(&self) -> Result<Vec<Arc<cl::Event>>> {
        match &self.timeline {
            Some(timeline) => timeline.gates(),
            None if self.raw().is_complete()? => Ok(Vec::new()),
            None => Ok(vec![self.marker.raw.clone()]),
        }
    }

    fn settle(&self, outcome: Result<()>) -> Result<()> {
        match &self.timeline {
            Some(timeline) => timeline.settle(self.marker.number, outcome),
            None => outcome,
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
