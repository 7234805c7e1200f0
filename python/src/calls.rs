//! Calls of the library, which run without the GIL, stop at Ctrl-C, and end before the process does.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use clspectra::bindings::Watch;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::Result;
use crate::fork::{claim_drivers, is_forked};

/// How often a long call takes the GIL to look for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(200);
/// A call may wait for an event that will never come.
const LONGEST_WAIT_AT_EXIT: Duration = Duration::from_secs(30);

/// The interrupted call holds its buffers and locks, so another could tear them or never end.
const REENTERED: &str = "a signal's handler cannot call clspectra while it has interrupted \
                         another call: set a flag there, or raise an exception";

static CALLS: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_MAIN_THREAD: Cell<Option<bool>> = const { Cell::new(None) };
    static IS_IN_HANDLER: Cell<bool> = const { Cell::new(false) };
    static LAST_LOOK: Cell<Instant> = Cell::new(Instant::now());
    /// What a signal's handler raised during this call.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Runs `work` without the GIL, unless the drivers are a parent's. Every call of the library does.
pub fn with_drivers<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    watched(py, true, work)
}

/// As [`with_drivers`]. Unless `work` `waits` for the device anyway, it is not made to.
pub fn watched<T: Send>(
    py: Python<'_>,
    waits: bool,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    claim_drivers()?;
    if IS_IN_HANDLER.get() {
        return Err(PyRuntimeError::new_err(REENTERED).into());
    }
    if IS_MAIN_THREAD.get().is_none() {
        let threading = py.import("threading")?;
        let main = threading.call_method0("main_thread")?.getattr("ident")?;
        IS_MAIN_THREAD.set(Some(main.eq(threading.call_method0("get_ident")?)?));
    }
    LAST_LOOK.set(Instant::now());
    let call = Call::begin();
    let outcome = py.detach(move || {
        let _ends_before_the_gil_is_taken = call;
        Watch { is_interrupted, waits }.over(work)
    });
    RAISED.take().map_or(outcome, |error| Err(error.into()))
}

/// Only the main thread gets signals. Any other would hang if it asked for the GIL during the exit.
fn is_interrupted() -> bool {
    if IS_MAIN_THREAD.get() != Some(true) {
        return IS_EXITING.load(SeqCst);
    }
    let has_raised = || RAISED.with_borrow(Option::is_some);
    if LAST_LOOK.get().elapsed() >= SIGNAL_INTERVAL && !has_raised() {
        IS_IN_HANDLER.set(true);
        RAISED.set(Python::try_attach(|py| py.check_signals()).and_then(PyResult::err));
        IS_IN_HANDLER.set(false);
        LAST_LOOK.set(Instant::now());
    }
    has_raised()
}

struct Call;

impl Call {
    fn begin() -> Self {
        CALLS.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}

/// For the end of the interpreter, after which no call can start. A driver crashes if the process
/// takes it down under a daemon thread's call, or under the compile that Ctrl-C left behind.
pub extern "C" fn end_calls() {
    IS_EXITING.store(true, SeqCst);
    let start = Instant::now();
    let is_busy = || CALLS.load(SeqCst) > 0 || Watch::has_work_left();
    while is_busy() && !is_forked() && start.elapsed() < LONGEST_WAIT_AT_EXIT {
        sleep(Duration::from_millis(1));
    }
}
