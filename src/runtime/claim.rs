//! Keeps a call that writes a buffer apart from the calls of other threads that read it.
//!
//! Borrows see to that, except for a buffer that a plan holds: its owner can still write it. So a
//! call claims such buffers until all its commands are enqueued, and the device then runs whole
//! calls one after the other. A call claims all of its buffers at once, and claims are granted in
//! the order of their arrival, so there is no deadlock and no starvation.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::{Condvar, Mutex, PoisonError};

use super::allocation::{Access, Allocation};
use super::lock;

static LINE: Mutex<Line> = Mutex::new(Line { wishes: Vec::new(), next_ticket: 0, waiting: 0 });
static RELEASED: Condvar = Condvar::new();

thread_local! {
    static HAS_CLAIM: Cell<bool> = const { Cell::new(false) };
}

/// The claims that are granted or waiting.
struct Line {
    wishes: Vec<Wish>,
    next_ticket: u64,
    waiting: usize,
}

/// One buffer of a claim.
struct Wish {
    ticket: u64,
    address: usize,
    access: Access,
}

/// A claim of this thread, until it is dropped. None of the caller's code that calls the library
/// may run under it.
#[must_use]
pub(crate) struct Claim {
    ticket: u64,
    thread: PhantomData<*const ()>,
}

impl Claim {
    /// Waits for earlier claims that conflict. Gives `None` if no plan has held any of `buffers`,
    /// or within another claim, which must cover them.
    pub fn new<'a>(buffers: impl IntoIterator<Item = (&'a Allocation, Access)>) -> Option<Self> {
        let mut held = buffers.into_iter().filter(|(buffer, _)| buffer.is_held()).peekable();
        if held.peek().is_none() || HAS_CLAIM.replace(true) {
            return None;
        }
        let mut line = lock(&LINE);
        let ticket = line.next_ticket;
        line.next_ticket += 1;
        let address = |buffer: &Allocation| std::ptr::from_ref(buffer).addr();
        let wish = |(buffer, access)| Wish { ticket, address: address(buffer), access };
        line.wishes.extend(held.map(wish));
        line.waiting += 1;
        let granted = RELEASED.wait_while(line, |line| line.holds_up(ticket));
        granted.unwrap_or_else(PoisonError::into_inner).waiting -= 1;
        Some(Self { ticket, thread: PhantomData })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        HAS_CLAIM.set(false);
        let mut line = lock(&LINE);
        line.wishes.retain(|wish| wish.ticket != self.ticket);
        // A notification is a system call.
        if line.waiting > 0 {
            RELEASED.notify_all();
        }
    }
}

impl Line {
    fn holds_up(&self, ticket: u64) -> bool {
        let earlier = || self.wishes.iter().take_while(|wish| wish.ticket < ticket);
        self.wishes.iter().filter(|own| own.ticket == ticket).any(|own| {
            earlier().any(|other| {
                other.address == own.address && [own.access, other.access].contains(&Access::Write)
            })
        })
    }
}
