//! Events as futures.
//!
//! A driver's callback must not block or call OpenCL. A waker can do both, since it may run or drop
//! its task. So the callback only sends word to one thread of ours, which calls the wakers. That
//! thread holds nothing of a driver's, and so the process can end at any time.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::{Event, lock};
use crate::error::{Error, ErrorKind, Result};

/// How often a task looks at its event unprompted, as some drivers do not call back on a failure.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// What a future shares with the waking thread.
#[derive(Default)]
struct Signal {
    has_ended: bool,
    waker: Option<Waker>,
}

/// What the waking thread is told.
enum Word {
    Awaited(Weak<Mutex<Signal>>),
    Ended(Weak<Mutex<Signal>>),
}

/// Awaits what [`Event::wait`] blocks for. Dropping the future does not stop the work, nor wait.
///
/// ```
/// # async fn example(queue: clspectra::Queue) -> clspectra::Result<()> {
/// queue.record()?.await?;
/// # Ok(()) }
/// ```
impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<()>> + Send + Sync>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            if self.is_complete()? {
                return Ok(());
            }
            // An imported event's queue may never have been flushed.
            self.raw().flush()?;
            let signal = Arc::<Mutex<Signal>>::default();
            let (thread, shared) = (waking_thread()?, Arc::downgrade(&signal));
            drop(thread.send(Word::Awaited(shared.clone())));
            self.raw().on_end(move || drop(thread.send(Word::Ended(shared))))?;
            poll_fn(|context| {
                let waker = Some(context.waker().clone());
                let _dropped_outside_the_lock = mem::replace(&mut lock(&signal).waker, waker);
                if !lock(&signal).has_ended && !self.is_complete()? {
                    return Poll::Pending;
                }
                // A driver may call back a moment before the event's status changes.
                Poll::Ready(self.wait())
            })
            .await
        })
    }
}

/// The first call starts the thread.
fn waking_thread() -> Result<Sender<Word>> {
    static SENDER: Mutex<Option<Sender<Word>>> = Mutex::new(None);
    let mut kept = lock(&SENDER);
    if let Some(sender) = &*kept {
        return Ok(sender.clone());
    }
    let (sender, words) = mpsc::channel();
    let thread = thread::Builder::new().name("clspectra-wake".into());
    thread.spawn(move || wake_tasks(&words)).map_err(|error| {
        let message = format!("no thread could be started to await events ({error}): use `wait`");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    Ok(kept.insert(sender).clone())
}

fn wake_tasks(words: &Receiver<Word>) {
    let mut looks = VecDeque::<(Instant, _)>::new();
    loop {
        let word = match looks.front().map(|(due, _)| due.checked_duration_since(Instant::now())) {
            None => words.recv().ok(),
            Some(Some(left)) => words.recv_timeout(left).ok(),
            // A look is due. If its future is still there, it is awaited anew.
            Some(None) => {
                looks.pop_front().map(|(_, it)| it).filter(|it| wake(it, false)).map(Word::Awaited)
            }
        };
        match word {
            Some(Word::Awaited(signal)) => {
                looks.push_back((Instant::now() + LOOK_INTERVAL, signal))
            }
            Some(Word::Ended(signal)) => _ = wake(&signal, true),
            None => {}
        }
    }
}

/// Gives false if the future is gone.
fn wake(signal: &Weak<Mutex<Signal>>, has_ended: bool) -> bool {
    let Some(signal) = signal.upgrade() else { return false };
    lock(&signal).has_ended |= has_ended;
    let waker = lock(&signal).waker.take();
    // One executor's panic must not leave every other task asleep.
    drop(catch_unwind(AssertUnwindSafe(|| waker.map(Waker::wake))));
    true
}
