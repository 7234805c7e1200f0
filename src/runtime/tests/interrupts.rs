//! Calls that the program around the library stops.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use crate::engine::parallel::map_in_parallel;
use crate::runtime::Origin;
use crate::runtime::interrupt::{self, Watch};
use crate::{Device, ErrorKind, Pipeline};

thread_local! {
    static LOOKS: Cell<usize> = const { Cell::new(0) };
}

#[test]
fn a_loop_without_end_stops_when_it_is_interrupted() {
    let device = Device::builder().no_disk_cache().open().unwrap();
    let counting = Pipeline::<f32>::builder([4]).input::<f32>().offset(1.0);
    let [endless, finite] =
        [1 << 60, 100].map(|n| counting.clone().repeat(n).build(&device).unwrap());
    let mut output = [0_f32; 4];

    let never = Watch { is_interrupted: || false, waits: true };
    never.over(|| finite.run_host(&[0_f32; 4], &mut output)).unwrap();
    assert_eq!(output, [100.0; 4]);

    let soon = Watch { is_interrupted: || LOOKS.replace(LOOKS.get() + 1) >= 4, waits: true };
    let stopped = soon.over(|| endless.run_host(&[0_f32; 4], &mut output));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn compiles_are_left_behind_by_the_caller_and_its_helpers() {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    static MAY_END: AtomicBool = AtomicBool::new(false);
    let endless = || {
        STARTED.fetch_add(1, SeqCst);
        while !MAY_END.load(SeqCst) {
            thread::yield_now();
        }
        Ok(())
    };
    let watch = Watch { is_interrupted: || STARTED.load(SeqCst) > 0, waits: true };
    let outcomes =
        watch.over(|| map_in_parallel(vec![(); 64], |()| interrupt::leaving_behind(endless)));
    assert!(Watch::has_work_left());
    MAY_END.store(true, SeqCst);
    assert!(outcomes.into_iter().all(|it| it.unwrap_err().kind() == ErrorKind::Cancelled));
}

#[test]
fn a_compile_that_was_left_behind_ends_in_the_cache() {
    let device = Device::builder().no_disk_cache().open().unwrap();
    // No driver's own cache knows this text.
    let source = format!("kernel void left(global ulong *x) {{ *x = {}; }}", fastrand::u32(..));
    let watch = Watch { is_interrupted: || LOOKS.replace(1) > 0, waits: true };
    // A driver that is quick enough is not interrupted, and the kernel is cached all the same.
    let outcome = watch.over(|| device.kernel(&source, "left"));
    assert!(outcome.err().is_none_or(|error| error.kind() == ErrorKind::Cancelled));
    assert_eq!(device.kernel(&source, "left").unwrap().1.origin, Origin::Memory);
}
