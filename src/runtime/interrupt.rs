//! Lets the program around the library stop a long call, as Python does for Ctrl-C.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use super::timeline::MOST_IN_FLIGHT;
use super::{COMPILER_STACK, Event, Queue};
use crate::error::{Error, ErrorKind, Result};
use crate::room::has_room_for_thread;

/// A stretch of launches doubles until it takes this long.
const STRETCH_TIME: Duration = Duration::from_millis(50);

/// How often a call that waits for another thread asks whether it should stop.
const LOOK_INTERVAL: Duration = Duration::from_millis(20);

/// The threads of [`leaving_behind`] that still use a driver.
static DETACHED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
    /// On a thread that helps a watched call.
    static TEAM: OnceCell<Team> = const { OnceCell::new() };
}

/// How a call learns that it should stop.
#[derive(Clone, Copy)]
pub struct Watch {
    /// It is asked often, on the calling thread, which may hold locks: it must not call the library.
    /// Once true, it stays so for the rest of the call.
    pub is_interrupted: fn() -> bool,
    /// Whether the call waits for the device in any case.
    pub waits: bool,
}

impl Watch {
    /// Runs `call`, which fails as cancelled soon after an interruption.
    #[cfg(any(test, feature = "bindings"))]
    pub fn over<R>(self, call: impl FnOnce() -> R) -> R {
        let outer = WATCH.replace(Some(self));
        let result = call();
        WATCH.set(outer);
        result
    }

    /// Whether a compile goes on whose call has returned. The process must not end during one.
    #[cfg(any(test, feature = "bindings"))]
    pub fn has_work_left() -> bool {
        DETACHED.load(SeqCst) > 0
    }
}

/// Fails if this thread's call should stop.
pub(crate) fn check() -> Result<()> {
    let is_team_stopped = TEAM.with(|team| team.get().is_some_and(|team| team.0.load(SeqCst)));
    if is_team_stopped || WATCH.get().is_some_and(|watch| (watch.is_interrupted)()) {
        return Err(Error::new(ErrorKind::Cancelled, "the call was interrupted"));
    }
    Ok(())
}

/// Whether this thread's call is watched, and waits for the device in any case.
pub(super) fn may_wait() -> bool {
    WATCH.get().is_some_and(|watch| watch.waits)
}

fn is_watched() -> bool {
    WATCH.get().is_some() || TEAM.with(|team| team.get().is_some())
}

/// What `sender` sends, or `None` once it is dropped. Fails if this thread's call should stop.
fn receive<T>(sender: &Receiver<T>) -> Result<Option<T>> {
    loop {
        match sender.recv_timeout(LOOK_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => check()?,
            outcome => return Ok(outcome.ok()),
        }
    }
}

/// Runs `compile`, which nothing can stop. A watched call gives it a thread of its own, and on an
/// interruption leaves it to finish into the caches.
pub(super) fn leaving_behind<R: Send + 'static>(
    compile: impl FnOnce() -> Result<R> + Clone + Send + 'static,
) -> Result<R> {
    if !is_watched() || !has_room_for_thread() {
        return compile();
    }
    check()?;
    let ((sender, outcome), apart) = (mpsc::channel(), compile.clone());
    DETACHED.fetch_add(1, SeqCst);
    let started = thread::Builder::new().stack_size(COMPILER_STACK).spawn(move || {
        // An outcome that nobody takes is dropped here, which may call the driver too.
        drop(sender.send(panic::catch_unwind(panic::AssertUnwindSafe(apart))));
        drop(sender);
        DETACHED.fetch_sub(1, SeqCst);
    });
    if started.is_err() {
        DETACHED.fetch_sub(1, SeqCst);
    }
    match receive(&outcome)? {
        Some(outcome) => outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)),
        None => compile(),
    }
}

/// Passes a watched call's interruption on to the threads that help it.
#[derive(Clone)]
pub(crate) struct Team(Arc<AtomicBool>);

impl Team {
    /// `None` if this thread's call is not watched.
    pub fn new() -> Option<Self> {
        is_watched().then(|| Self(Arc::default()))
    }

    /// For a new thread, which then stops with the call.
    pub fn enter(&self) {
        TEAM.with(|team| drop(team.set(self.clone())));
    }

    /// For the call's own thread. Returns when the helpers have dropped their senders, or have been
    /// told to stop.
    pub fn watch_over(&self, helpers: &Receiver<()>) {
        self.0.store(receive(helpers).is_err(), SeqCst);
    }
}

/// Keeps a watched loop at most two stretches ahead of the device, since what is enqueued cannot be
/// taken back.
pub(crate) struct Pacer<'a> {
    queue: &'a Queue,
    stretch: u64,
    launches_left: u64,
    started: Instant,
    last_end: Option<Event>,
}

impl<'a> Pacer<'a> {
    /// `None` if the call is not watched, or would return without waiting for its `launches`.
    pub fn new(queue: &'a Queue, launches: u64) -> Option<Self> {
        WATCH.get().filter(|watch| watch.waits || launches > MOST_IN_FLIGHT)?;
        Some(Self { queue, stretch: 2, launches_left: 2, started: Instant::now(), last_end: None })
    }

    pub fn after_launch(&mut self) -> Result<()> {
        self.launches_left -= 1;
        if self.launches_left > 0 {
            return Ok(());
        }
        if let Some(earlier) = self.last_end.replace(self.queue.record()?) {
            earlier.wait()?;
            if self.started.elapsed() < STRETCH_TIME {
                self.stretch *= 2;
            }
        }
        (self.launches_left, self.started) = (self.stretch, Instant::now());
        check()
    }
}
