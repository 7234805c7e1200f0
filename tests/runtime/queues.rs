use clspectra::Device;

const LEN: usize = 4 << 20;

/// Each opening of a device has a default queue of its own, on which its buffers work.
fn two_queues() -> (Device, Device) {
    (Device::best().unwrap(), Device::best().unwrap())
}

#[test]
fn a_read_waits_for_a_write_and_a_write_for_a_read_on_another_queue() {
    let (first, second) = two_queues();
    let mut source = first.zeros::<u32>(LEN).unwrap();
    let mut copies = [(); 6].map(|()| second.zeros::<u32>(LEN).unwrap());
    for (value, copy) in (1..).zip(&mut copies) {
        source.fill(value).unwrap();
        copy.copy_from(&source).unwrap();
    }
    drop((source, first));
    for (value, copy) in (1..).zip(&copies) {
        assert!(copy.to_vec().unwrap().iter().all(|&element| element == value));
    }
}

#[test]
fn an_event_handed_on_holds_up_the_other_queue() {
    let (first, second) = two_queues();
    let mut buffer = first.zeros::<u32>(LEN).unwrap();
    (0..20).try_for_each(|value| buffer.fill(value)).unwrap();
    let filled = first.queue().record().unwrap();
    second.queue().wait_for(&filled).unwrap();
    second.finish().unwrap();
    assert!(filled.is_complete().unwrap());
}

#[test]
fn an_event_outlives_its_queue_and_device() {
    let event = Device::best().unwrap().new_queue().unwrap().record().unwrap();
    event.wait().unwrap();
    assert!(event.is_complete().unwrap());
}

#[test]
fn enqueueing_far_ahead_waits_for_the_device() {
    let device = Device::best().unwrap();
    let mut buffer = device.zeros::<u32>(1).unwrap();
    let start = device.queue().record().unwrap();
    (1..=10_000).try_for_each(|value| buffer.fill(value)).unwrap();
    assert!(start.is_complete().unwrap());
    assert_eq!(buffer.to_vec().unwrap(), [10_000]);
}
