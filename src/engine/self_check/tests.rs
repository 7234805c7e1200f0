use super::*;

/// A forward request, its kernels, and kernels that compute something else.
fn right_and_wrong(device: &Device) -> (Request, [Executable; 2]) {
    let axes = || vec![Along::new(0, STANDARD_LEN)];
    let requests = [Operation::Forward(axes()), Operation::Inverse(axes())].map(standard_request);
    let fit = |request| Executable::fit(device, request, &mut false).unwrap();
    (requests[0].clone(), requests.each_ref().map(fit))
}

/// A verdict is shared by the devices that have the same limits, so each test has its own.
fn open(folder: &tempfile::TempDir, distinction: u64) -> Device {
    let builder = Device::builder().cache_folder(folder.path());
    builder.max_allocation((1 << 20) + distinction).open().unwrap()
}

#[test]
fn complex_and_real_plans_serve_as_their_own_trial() {
    let device = Device::best().unwrap();
    for (shape, is_real) in [(&[6, 1, 10][..], false), (&[4, 15], true), (&[74], true)] {
        for request in crate::fft::spec::default_requests(shape, Precision::Single, is_real) {
            let own = Executable::fit(&device, &request, &mut false).unwrap();
            let (error, _) = Trial::of(&request).unwrap().run(&device, &own).unwrap();
            assert!(error < 10.0, "{error} epsilons in {request:?}");
        }
    }
}

#[test]
fn a_wrong_result_is_an_error_from_then_on() {
    let folder = tempfile::tempdir().unwrap();
    let device = open(&folder, 1);
    let (request, [right, wrong]) = right_and_wrong(&device);
    let error = ensure_passed(&device, &request, &wrong).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeviceFailed);
    assert!(error.to_string().contains("clspectra check"));
    assert!(crate::Fft::<f32>::builder([4]).build(&device).is_err());
    // A later process tries again.
    ensure_passed(&open(&folder, 2), &request, &right).unwrap();
}

#[test]
fn a_right_result_is_remembered_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let device = open(&folder, 3);
    let (request, [right, wrong]) = right_and_wrong(&device);
    ensure_passed(&device, &request, &right).unwrap();
    ensure_passed(&open(&folder, 4), &request, &wrong).unwrap();
}

#[test]
fn a_short_transform_does_not_vouch_for_the_device() {
    let folder = tempfile::tempdir().unwrap();
    let device = open(&folder, 5);
    crate::RealFft::<f32>::builder([3, 6]).in_place().build(&device).unwrap();
    let (request, [_, wrong]) = right_and_wrong(&device);
    assert!(ensure_passed(&device, &request, &wrong).is_err());
}

#[test]
fn other_requests_get_the_standard_trial() {
    let folder = tempfile::tempdir().unwrap();
    let device = open(&folder, 6);
    let (request, [_, wrong]) = right_and_wrong(&device);
    let power = standard_request(Operation::Pointwise(Pointwise::Unary(Unary::Power)));
    assert!(Trial::of(&power).is_none());
    ensure_passed(&device, &power, &wrong).unwrap();
    ensure_passed(&open(&folder, 7), &request, &wrong).unwrap();
}
