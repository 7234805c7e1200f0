use clspectra::{Buffer, Device, Error, ErrorKind, Event, HostStream, PinnedBuffer, Queue};

use crate::assert_fails;

#[test]
fn a_device_opens_by_index_and_by_part_of_its_name() {
    let listed = Device::list().unwrap();
    assert!(listed.iter().enumerate().all(|(at, info)| info.index() == at));

    let best = Device::best().unwrap().info().clone();
    assert!(best.to_string().contains(best.name()) && best.global_memory() > 0);
    let selected = |choice: String| Device::builder().select(choice).open();
    let part = best.name()[1..].to_uppercase();
    let again = [
        Device::by_index(best.index()),
        Device::by_name(&part),
        selected(best.index().to_string()),
        selected(part),
    ];
    assert!(again.into_iter().all(|device| device.unwrap().info().name() == best.name()));
}

#[test]
fn an_unknown_device_is_answered_with_the_list() {
    let listed = Device::list().unwrap();
    let first = format!("0: {}", listed[0].name());
    assert_fails(Device::by_name("abacus"), ErrorKind::NoSuchDevice, &["abacus", &first]);
    assert_fails(Device::by_index(listed.len()), ErrorKind::NoSuchDevice, &[&first]);
    let past_the_end = Device::builder().select(listed.len().to_string()).open();
    assert_fails(past_the_end, ErrorKind::NoSuchDevice, &[&first]);
}

#[test]
fn limits_of_zero_are_refused() {
    let options = Device::builder().max_group_size(0);
    assert_fails(options.open(), ErrorKind::InvalidArgument, &["max_group_size"]);
}

#[test]
fn handles_and_errors_can_cross_threads() {
    fn crosses_threads<T: Send + Sync + 'static>() {}
    crosses_threads::<(Device, Queue, Event, Error)>();
    crosses_threads::<(Buffer<f32>, PinnedBuffer<f32>, HostStream<f32, f32>)>();
}
