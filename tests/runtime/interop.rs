//! The other program here is written with `ocl`. Its user events also hold up and fail our queues.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{ptr, thread};

use clspectra::interop::ocl::flags::{CommandQueueProperties, MemFlags};
use clspectra::interop::{self, Access, ocl};
use clspectra::{Buffer, Complex32, Device, ErrorKind, Fft, MultiDevice, Result};

use crate::assert_fails;

/// Another program's objects, and our device on them.
pub struct Guest {
    pub context: ocl::Context,
    queue: ocl::Queue,
    pub device: Device,
}

impl Guest {
    pub fn new() -> Self {
        let (ours, id) = interop::export_context(&Device::best().unwrap()).unwrap();
        let platform = ours.platform().unwrap().unwrap();
        let context = ocl::Context::builder().platform(platform).devices(id).build().unwrap();
        let queue = ocl::Queue::new(&context, id, None).unwrap();
        let device = interop::open(Device::builder(), &queue).unwrap();
        Self { context, queue, device }
    }

    fn buffer(&self, flags: MemFlags, values: &[f32]) -> ocl::Buffer<f32> {
        let builder = ocl::Buffer::builder().queue(self.queue.clone()).flags(flags);
        builder.len(values.len()).copy_host_slice(values).build().unwrap()
    }

    fn import(&self, buffer: &ocl::Buffer<f32>, access: Access) -> Result<Buffer<f32>> {
        interop::import_buffer(&self.device, buffer, .., access)
    }

    /// The same device and context, with another default queue.
    fn other(&self) -> Device {
        let queue = ocl::Queue::new(&self.context, self.queue.device(), None).unwrap();
        interop::open(Device::builder(), &queue).unwrap()
    }

    /// Holds up the default queue until the event is set.
    pub fn hold(&self) -> ocl::Event {
        let gate = ocl::Event::user(&self.context).unwrap();
        self.device.queue().wait_for(&interop::import_event(&self.device, &gate).unwrap()).unwrap();
        gate
    }
}

#[test]
fn imports_are_the_same_memory_and_outlive_their_owners() {
    let guest = Guest::new();
    let theirs = guest.buffer(MemFlags::READ_WRITE, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let mut ours = interop::import_buffer(&guest.device, &theirs, 1..2, Access::ReadWrite).unwrap();
    assert_eq!(interop::raw_buffer(&ours), (theirs.as_ptr(), 1));
    assert_eq!(interop::raw_queue(guest.device.queue()), guest.queue.as_ptr());
    assert_eq!(interop::raw_context(&guest.device).0, guest.context.as_ptr());

    ours.fill(Complex32::I).unwrap();
    let mut values = vec![0.0; 6];
    theirs.read(&mut values).enq().unwrap();
    assert_eq!(values, [1.0, 2.0, 0.0, 1.0, 5.0, 6.0]);
    drop((theirs, guest));
    assert_eq!(ours.to_vec().unwrap(), [Complex32::I]);
}

#[test]
fn objects_of_another_context_and_null_handles_are_refused() {
    let (guest, device) = (Guest::new(), Device::best().unwrap());
    let buffer = guest.buffer(MemFlags::READ_WRITE, &[0.0]);
    let event = interop::export_event(&guest.device.queue().record().unwrap()).unwrap();
    let imported = interop::import_buffer::<f32>(&device, &buffer, .., Access::ReadOnly);
    assert_fails(imported, ErrorKind::WrongDevice, &["the buffer"]);
    assert_fails(interop::import_queue(&device, &guest.queue), ErrorKind::WrongDevice, &["queue"]);
    assert_fails(interop::import_event(&device, &event), ErrorKind::WrongDevice, &["event"]);

    // SAFETY: null is allowed.
    let opened = unsafe { interop::open_raw(Device::builder(), ptr::null_mut()) };
    assert_fails(opened, ErrorKind::InvalidArgument, &["null"]);
    let empty = interop::import_event(&device, &ocl::Event::empty());
    assert_fails(empty, ErrorKind::InvalidArgument, &["null"]);
}

#[test]
fn an_out_of_order_queue_is_refused() {
    let Guest { context, queue, device } = Guest::new();
    let out_of_order = Some(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE);
    match ocl::Queue::new(&context, queue.device(), out_of_order) {
        Ok(queue) => {
            let words = ["in-order"];
            assert_fails(interop::open(Device::builder(), &queue), ErrorKind::Unsupported, &words);
            assert_fails(interop::import_queue(&device, &queue), ErrorKind::Unsupported, &words);
        }
        Err(none_here) => assert!(none_here.to_string().contains("CL_INVALID_QUEUE_PROPERTIES")),
    }
}

#[test]
fn size_and_flags_are_checked() {
    let (guest, invalid) = (Guest::new(), ErrorKind::InvalidArgument);
    let constant = guest.buffer(MemFlags::READ_ONLY, &[1.0; 3]);
    let too_long = interop::import_buffer::<f64>(&guest.device, &constant, ..2, Access::ReadOnly);
    assert_fails(too_long, invalid, &["0..2", "1 elements"]);
    assert_fails(guest.import(&constant, Access::ReadWrite), invalid, &["READ_ONLY"]);
    let mut imported = guest.import(&constant, Access::ReadOnly).unwrap();
    assert_fails(imported.fill(0.0), invalid, &["read-only"]);
    assert_eq!(imported.to_vec().unwrap(), [1.0; 3]);

    let write_only = guest.buffer(MemFlags::WRITE_ONLY, &[0.0]);
    assert_fails(guest.import(&write_only, Access::ReadWrite), invalid, &["READ_WRITE"]);
}

#[test]
fn writable_imports_cannot_overlap_even_through_a_sub_buffer() {
    let guest = Guest::new();
    let whole = guest.buffer(MemFlags::READ_WRITE, &[0.0; 4096]);
    let second_half = whole.create_sub_buffer(None, 2048, 2048).unwrap();
    let first = |len| interop::import_buffer::<f32>(&guest.device, &whole, ..len, Access::ReadOnly);

    let written = guest.import(&second_half, Access::ReadWrite).unwrap();
    first(2048).unwrap();
    assert_fails(first(2049), ErrorKind::InvalidArgument, &["overlaps"]);
    drop(written);
    let _both_read = (first(4096).unwrap(), guest.import(&second_half, Access::ReadOnly).unwrap());
    assert_fails(guest.import(&whole, Access::ReadWrite), ErrorKind::InvalidArgument, &[]);
}

#[test]
fn a_queue_waits_for_a_shared_buffer_and_for_nothing_else() {
    let guest = Guest::new();
    let other = guest.other();
    let mut shared = guest.device.upload(&[1]).unwrap();
    let mut copy = other.upload(&[0]).unwrap();

    let gate = guest.hold();
    shared.fill(2).unwrap();
    assert_eq!(copy.to_vec().unwrap(), [0]);
    copy.copy_from(&shared).unwrap();
    let copied = other.queue().record().unwrap();
    thread::sleep(Duration::from_millis(50));
    assert!(!copied.is_complete().unwrap());
    gate.set_complete().unwrap();
    interop::export_event(&copied).unwrap().wait_for().unwrap();
    assert_eq!(copy.to_vec().unwrap(), [2]);
}

#[test]
fn a_queue_that_is_held_up_takes_a_bounded_number_of_commands() {
    let guest = Guest::new();
    let mut buffer = guest.device.zeros(1).unwrap();
    let (gate, enqueued) = (guest.hold(), AtomicUsize::new(0));
    let while_held = thread::scope(|scope| {
        scope.spawn(|| {
            for value in 1..=6000 {
                buffer.fill(value).unwrap();
                enqueued.fetch_add(1, Relaxed);
            }
        });
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, enqueued.load(Relaxed)) != before {
            thread::sleep(Duration::from_millis(300));
        }
        gate.set_complete().unwrap();
        before
    });
    assert!(while_held < 5000, "{while_held}");
    assert_eq!(buffer.to_vec().unwrap(), [6000]);
}

/// Only markers may be waiting: PoCL 3.1 aborts on failing a command whose event nobody holds.
pub fn fail(gate: &ocl::Event) {
    // SAFETY: a live user event, whose status is set once.
    assert_eq!(unsafe { ocl::ffi::clSetUserEventStatus(*gate.as_ptr_ref(), -5) }, 0);
}

#[test]
fn work_that_fails_is_an_error_at_every_later_wait() {
    let guest = Guest::new();
    let buffer = guest.device.upload(&[1]).unwrap();
    let gate = guest.hold();
    let after = guest.device.queue().record().unwrap();
    fail(&gate);
    assert_fails(buffer.to_vec(), ErrorKind::DeviceFailed, &["failed"]);
    assert_fails(after.wait(), ErrorKind::DeviceFailed, &[]);
    assert_fails(after.is_complete(), ErrorKind::DeviceFailed, &[]);
    assert_fails(guest.device.finish(), ErrorKind::DeviceFailed, &[]);
}

#[test]
fn a_failed_device_fails_a_shared_call() {
    let guest = Guest::new();
    let devices = [Device::best().unwrap(), guest.device.clone()];
    let fft = MultiDevice::new(&devices, |device| Fft::<f32>::builder([16]).build(device)).unwrap();
    let gate = guest.hold();
    let after = guest.device.queue().record().unwrap();
    fail(&gate);
    after.wait().unwrap_err();
    let (input, mut output) = (vec![Complex32::ONE; 1 << 20], vec![Complex32::ZERO; 1 << 20]);
    assert_fails(fft.forward_host(&input, &mut output), ErrorKind::DeviceFailed, &["devices[1]"]);
}

#[test]
fn a_failure_reaches_a_queue_that_was_waiting() {
    let guest = Guest::new();
    let (other, gate) = (guest.other(), guest.hold());
    other.queue().wait_for(&guest.device.queue().record().unwrap()).unwrap();
    fail(&gate);
    assert_fails(other.finish(), ErrorKind::DeviceFailed, &[]);
}

#[test]
fn what_a_failed_queue_wrote_is_not_read_on_another() {
    let guest = Guest::new();
    let (mut buffer, mut copy) =
        (guest.device.upload(&[1]).unwrap(), guest.other().upload(&[0]).unwrap());
    fail(&guest.hold());
    let copied = buffer.fill(2).and_then(|()| copy.copy_from(&buffer));
    assert_fails(copied.and_then(|()| copy.to_vec()), ErrorKind::DeviceFailed, &[]);
}

#[test]
fn an_event_that_has_already_failed_is_not_waited_for() {
    let guest = Guest::new();
    let gate = ocl::Event::user(&guest.context).unwrap();
    fail(&gate);
    let event = interop::import_event(&guest.device, &gate).unwrap();
    assert_fails(guest.device.queue().wait_for(&event), ErrorKind::DeviceFailed, &[]);
    guest.device.finish().unwrap();
}
