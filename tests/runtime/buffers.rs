use clspectra::{Complex, Complex32, Complex64, Device, Element, ErrorKind, Scalar, f16};

use crate::assert_fails;

fn fill_the_middle<T: Element>(device: &Device, value: T) {
    let mut buffer = device.zeros(5).unwrap();
    buffer.view_mut(1..=3).unwrap().fill(value).unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [T::default(), value, value, value, T::default()]);
}

#[test]
fn elements_of_every_size_fill_at_an_odd_offset() {
    let device = Device::best().unwrap();
    fill_the_middle(&device, 200u8);
    fill_the_middle(&device, Complex::new(-1i8, 2));
    fill_the_middle(&device, f16::PI);
    fill_the_middle(&device, -7i32);
    fill_the_middle(&device, u64::MAX - 1);
    fill_the_middle(&device, Complex64::new(0.1, -0.2));
}

#[test]
fn views_of_views_copy_write_and_read_their_own_part() {
    let device = Device::best().unwrap();
    let source = device.upload(&[0u16, 1, 2, 3, 4, 5]).unwrap();
    let mut target = device.zeros(7).unwrap();
    let mut inner = target.view_mut(1..).unwrap();
    let part = source.view(2..).unwrap().view(1..3).unwrap();
    inner.view_mut(..2).unwrap().copy_from(part).unwrap();
    inner.view_mut(4..5).unwrap().write(&[9]).unwrap();
    let mut last = [1; 3];
    inner.view(3..).unwrap().read_into(&mut last).unwrap();
    assert_eq!(last, [0, 9, 0]);
    assert_eq!(target.to_vec().unwrap(), [0, 3, 4, 0, 0, 9, 0]);
}

#[test]
fn real_and_complex_views_share_memory_in_generic_code() {
    fn check<T: Scalar>(device: &Device) {
        let [zero, one] = [T::zero(), T::one()];
        let mut complex = device.zeros::<Complex<T>>(2).unwrap();
        complex.as_real_mut().view_mut(1..3).unwrap().fill(one).unwrap();
        assert_eq!(complex.to_vec().unwrap(), [Complex::new(zero, one), Complex::new(one, zero)]);
        assert_eq!(complex.view(1..).unwrap().as_real().to_vec().unwrap(), [one, zero]);
    }
    let device = Device::best().unwrap();
    check::<f32>(&device);
    check::<f64>(&device);

    let mut real = device.upload(&[1f32, 2.0, 3.0, 4.0]).unwrap();
    real.view_mut(2..).unwrap().into_complex().unwrap().fill(Complex32::I).unwrap();
    assert_eq!(real.as_complex().unwrap().to_vec().unwrap(), [Complex::new(1.0, 2.0), Complex::I]);
    for odd in [1..3, 0..3] {
        assert_fails(real.view(odd).unwrap().as_complex(), ErrorKind::InvalidArgument, &["even"]);
    }
}

#[test]
fn empty_buffers_and_views_work() {
    let device = Device::best().unwrap();
    let mut empty = device.upload::<f32>(&[]).unwrap();
    empty.fill(1.0).unwrap();
    empty.copy_from(device.zeros(3).unwrap().view(3..).unwrap()).unwrap();
    assert!(empty.is_empty() && empty.to_vec().unwrap().is_empty());
    assert!(device.pinned::<Complex64>(0).unwrap().is_empty());
}

#[test]
fn new_memory_never_shows_what_was_there() {
    let device = Device::best().unwrap();
    for _ in 0..3 {
        let (mut buffer, mut pinned) = (device.zeros(5000).unwrap(), device.pinned(5000).unwrap());
        assert!(buffer.to_vec().unwrap() == [0u8; 5000] && *pinned == [0u8; 5000]);
        pinned.fill(255);
        buffer.write(&pinned).unwrap();
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn wrong_ranges_and_lengths_change_nothing() {
    let device = Device::best().unwrap();
    let mut buffer = device.upload(&[1, 2, 3]).unwrap();
    assert_fails(buffer.view(2..4), ErrorKind::InvalidArgument, &["2..4", "3 elements"]);
    assert_fails(buffer.view(2..1), ErrorKind::InvalidArgument, &["2..1"]);
    assert_fails(buffer.view_mut(..=usize::MAX), ErrorKind::InvalidArgument, &[]);
    let four_for_three = ["has 4", "expected 3"];
    assert_fails(buffer.write(&[0; 4]), ErrorKind::WrongLength, &four_for_three);
    assert_fails(buffer.read_into(&mut [0; 4]), ErrorKind::WrongLength, &four_for_three);
    let longer = device.zeros(4).unwrap();
    assert_fails(buffer.copy_from(&longer), ErrorKind::WrongLength, &four_for_three);
    assert_eq!(buffer.to_vec().unwrap(), [1, 2, 3]);
}

#[test]
fn too_large_a_buffer_is_out_of_memory() {
    let device = Device::builder().max_allocation(1000).open().unwrap();
    assert_eq!(device.zeros::<f32>(250).unwrap().len(), 250);
    assert_fails(device.zeros::<f32>(251), ErrorKind::OutOfMemory, &["1004", "1000"]);
    assert_fails(device.zeros::<Complex64>(usize::MAX / 8), ErrorKind::OutOfMemory, &[]);
    assert_fails(device.pinned::<f64>(usize::MAX), ErrorKind::OutOfMemory, &[]);
}

#[test]
#[ignore = "needs 9 GiB of device memory"]
#[cfg(target_pointer_width = "64")]
fn buffers_reach_past_4_gib() {
    const EDGE: usize = 1 << 32;
    let device = Device::best().unwrap();
    let mut first = device.zeros::<u8>(EDGE + 100).unwrap();
    first.view_mut(3..EDGE + 50).unwrap().fill(7).unwrap();
    first.view_mut(EDGE - 1..=EDGE + 1).unwrap().write(&[1, 2, 3]).unwrap();
    let mut second = device.zeros::<u8>(EDGE + 101).unwrap();
    second.view_mut(1..).unwrap().copy_from(&first).unwrap();
    let four_from = |at: usize| second.view(at..at + 4).unwrap().to_vec().unwrap();
    assert_eq!(four_from(2), [0, 0, 7, 7]);
    assert_eq!(four_from((1 << 31) - 2), [7; 4]);
    assert_eq!(four_from(EDGE), [1, 2, 3, 7]);
    assert_eq!(four_from(EDGE + 49), [7, 7, 0, 0]);
}
