//! Runs independent jobs, such as compiles, on the host's cores.

use std::sync::{Mutex, mpsc};
use std::thread;

use crate::room::has_room_for_thread;
use crate::runtime::interrupt::Team;
use crate::runtime::{COMPILER_STACK, lock};

/// The results in the order of the jobs. The calling thread works too, so one job starts no thread.
pub(crate) fn map_in_parallel<J: Send, R: Send>(
    jobs: Vec<J>,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let helpers = match jobs.len() {
        0 | 1 => 0,
        count => count.min(thread::available_parallelism().map_or(1, usize::from)) - 1,
    };
    let (pending, done) = (Mutex::new(jobs.into_iter().enumerate()), Mutex::new(Vec::new()));
    let next = || lock(&pending).next();
    let drain = || {
        while let Some((number, job)) = next() {
            let result = work(job);
            lock(&done).push((number, result));
        }
    };
    let (team, (at_work, helping)) = (Team::new(), mpsc::channel());
    thread::scope(|scope| {
        for _ in (0..helpers).take_while(|_| has_room_for_thread()) {
            let (team, at_work) = (&team, at_work.clone());
            // If no thread can be had, the others do its share.
            let _ =
                thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, move || {
                    team.iter().for_each(Team::enter);
                    drain();
                    drop(at_work);
                });
        }
        drop(at_work);
        drain();
        team.iter().for_each(|team| team.watch_over(&helping));
    });
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|(number, _)| *number);
    done.into_iter().map(|(_, result)| result).collect()
}
