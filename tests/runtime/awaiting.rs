//! Awaited events, and uploads that do not block.

use std::sync::Arc;

use clspectra::{Device, ErrorKind};

use crate::assert_fails;

type Task = std::pin::Pin<Box<dyn Future<Output = ()> + Send>>;

/// One parks its thread, and the other schedules a spawned task.
const EXECUTORS: [fn(Task); 2] = [pollster::block_on, |task| {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(runtime.spawn(task)).unwrap();
}];

#[test]
fn events_and_uploads_are_awaited_on_an_executors_thread() {
    for block_on in EXECUTORS {
        block_on(Box::pin(async {
            let device = Device::best().unwrap();
            let (mut buffer, mut data) = (device.zeros(1 << 16).unwrap(), vec![0; 1 << 16]);
            for value in 0..300 {
                data.fill(value);
                data = device.queue().start_upload(data, &mut buffer).unwrap().await.unwrap();
                assert_eq!(buffer.to_vec().unwrap(), data);
                buffer.fill(-1).unwrap();
                let filled = device.queue().record().unwrap();
                filled.clone().await.unwrap();
                assert!(filled.is_complete().unwrap());
            }
        }));
    }
}

#[test]
fn any_owner_of_a_slice_is_uploaded_and_given_back() {
    let device = Device::best().unwrap();
    let (queue, mut buffer) = (device.new_queue().unwrap(), device.zeros::<u8>(4).unwrap());
    let (mut pinned, shared) = (device.pinned(2).unwrap(), Arc::<[u8]>::from([9]));
    pinned.copy_from_slice(&[1, 2]);
    let first = queue.start_upload(pinned, buffer.view_mut(1..3).unwrap()).unwrap();
    drop(queue.start_upload(shared.clone(), buffer.view_mut(3..).unwrap()).unwrap());
    let empty = queue.start_upload(Vec::new(), buffer.view_mut(..0).unwrap()).unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [0, 1, 2, 9]);
    assert_eq!((&*first.wait().unwrap(), empty.wait().unwrap()), (&[1, 2][..], vec![]));
    assert_eq!(Arc::strong_count(&shared), 1);
    let short = queue.start_upload(vec![1], &mut buffer);
    assert_fails(short, ErrorKind::WrongLength, &["1 elements, expected 4"]);
}

/// The queue waits for a user event, so the work is certain to be unfinished.
#[cfg(feature = "interop")]
mod held {
    use std::future::poll_fn;
    use std::sync::mpsc::{self, Sender};
    use std::task::{Context, Wake, Waker};
    use std::time::{Duration, Instant};
    use std::{mem, thread};

    use clspectra::interop::{self, ocl};
    use clspectra::{Event, Result};

    use super::*;
    use crate::interop::{Guest, fail};

    const PAUSE: Duration = Duration::from_millis(100);
    const PATIENCE: Duration = Duration::from_secs(60);

    /// Awaits `event`, and calls `release` a while after the first poll.
    async fn asleep(event: Event, release: impl FnOnce() + Send + 'static) -> Result<()> {
        let (mut future, mut release, mut polls) = (event.into_future(), Some(release), 0);
        let start = Instant::now();
        let outcome = poll_fn(|context| {
            let state = future.as_mut().poll(context);
            polls += 1;
            if let Some(release) = release.take() {
                thread::spawn(|| (thread::sleep(PAUSE), release()));
            }
            state
        });
        let outcome = outcome.await;
        // pollster polls twice before it sleeps, and a task looks for a failure once a second.
        assert!((2..=3 + start.elapsed().as_secs()).contains(&polls), "{polls} polls");
        assert!(outcome.is_err() || start.elapsed().as_secs() == 0, "no callback woke the task");
        outcome
    }

    #[test]
    fn a_task_sleeps_until_the_work_ends_or_fails() {
        for block_on in EXECUTORS {
            block_on(Box::pin(async {
                for (is_imported, fails) in
                    [(false, false), (false, true), (true, false), (true, true)]
                {
                    let guest = Guest::new();
                    let gate = guest.hold();
                    let event = match is_imported {
                        true => interop::import_event(&guest.device, &gate).unwrap(),
                        false => guest.device.queue().record().unwrap(),
                    };
                    if fails {
                        let outcome = asleep(event.clone(), move || fail(&gate)).await;
                        assert_fails(outcome, ErrorKind::DeviceFailed, &[]);
                        assert_fails(event.await, ErrorKind::DeviceFailed, &[]);
                    } else {
                        let complete = move || gate.set_complete().unwrap();
                        asleep(event, complete).await.unwrap();
                    }
                }
            }));
        }
    }

    #[test]
    fn another_programs_event_needs_no_flush() {
        let guest = Guest::new();
        let queue = ocl::Queue::new(&guest.context, guest.context.devices()[0], None).unwrap();
        let gate = ocl::Event::user(&guest.context).unwrap();
        let marker = queue.enqueue_marker(Some(&gate)).unwrap();
        let event = interop::import_event(&guest.device, &marker).unwrap();
        pollster::block_on(asleep(event, move || gate.set_complete().unwrap())).unwrap();
    }

    /// Waits for the device when it is woken, as a driver's own thread could not.
    struct Waiting(Device, Sender<&'static str>, &'static str);

    impl Wake for Waiting {
        fn wake(self: Arc<Self>) {
            self.0.finish().unwrap();
            self.1.send(self.2).unwrap();
        }
    }

    #[test]
    fn only_the_latest_waker_of_a_live_future_is_woken() {
        let (guest, (sender, woken)) = (Guest::new(), mpsc::channel());
        let gate = guest.hold();
        let event = guest.device.queue().record().unwrap();
        let mut futures = [event.clone(), event].map(Event::into_future);
        for (index, name) in [(0, "dropped"), (1, "replaced"), (1, "latest")] {
            let waker = Waker::from(Arc::new(Waiting(guest.device.clone(), sender.clone(), name)));
            assert!(futures[index].as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
        }
        let [dropped, live] = futures;
        drop((dropped, sender));
        gate.set_complete().unwrap();
        assert_eq!(woken.recv_timeout(PATIENCE), Ok("latest"));
        assert_eq!(woken.recv_timeout(PATIENCE), Err(mpsc::RecvTimeoutError::Disconnected));
        pollster::block_on(live).unwrap();
    }

    #[test]
    fn a_leaked_upload_keeps_its_data() {
        let guest = Guest::new();
        let (mut buffer, data) = (guest.device.zeros(1000).unwrap(), Arc::<[u8]>::from([7; 1000]));
        let (gate, watched) = (guest.hold(), Arc::downgrade(&data));
        let upload = guest.device.queue().start_upload(data, &mut buffer).unwrap();
        assert!(!upload.is_complete().unwrap());
        mem::forget(upload);
        gate.set_complete().unwrap();
        assert_eq!((buffer.to_vec().unwrap(), watched.strong_count()), (vec![7; 1000], 1));
    }

    #[test]
    fn a_dropped_upload_keeps_its_data_until_the_copy_is_done() {
        let guest = Guest::new();
        let (mut buffer, data) = (guest.device.zeros(1000).unwrap(), Arc::<[u8]>::from([7; 1000]));
        let (gate, watched) = (guest.hold(), Arc::downgrade(&data));
        let upload = guest.device.queue().start_upload(data, &mut buffer).unwrap();
        let dropping = thread::spawn(|| drop(upload.into_future()));
        thread::sleep(PAUSE);
        let owners_while_held = watched.strong_count();
        gate.set_complete().unwrap();
        dropping.join().unwrap();
        assert_eq!((owners_while_held, watched.strong_count()), (1, 0));
        assert_eq!(buffer.to_vec().unwrap(), [7; 1000]);
    }
}
