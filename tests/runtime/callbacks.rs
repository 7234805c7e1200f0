//! A callback's own error comes back with its type.

use std::error::Error as _;
use std::{fmt, io};

use clspectra::{Complex32, Device, Error, ErrorKind, Fft, HostOptions, MultiDevice, Pipeline};

use crate::host::{N, limit, noise};

#[derive(Debug, PartialEq)]
struct Mine(usize);

impl fmt::Display for Mine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mine at {}", self.0)
    }
}

impl std::error::Error for Mine {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&fmt::Error)
    }
}

fn plan(device: &Device) -> clspectra::Result<Fft<f32>> {
    Fft::<f32>::builder([N]).build(device)
}

fn failing_midway() -> HostOptions<'static> {
    limit(4096).try_progress(|done, _| if done == 0 { Ok(()) } else { Err(Error::custom(Mine(1))) })
}

#[test]
fn an_error_is_taken_out_only_by_its_type_and_its_last_owner() {
    let error = Error::custom(Mine(3));
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::Cancelled, "mine at 3".into()));
    assert!(error.source().unwrap().is::<fmt::Error>());
    let error = error.downcast::<io::Error>().unwrap_err();
    assert_eq!(error.clone().downcast::<Mine>().unwrap_err().downcast_ref(), Some(&Mine(3)));
    assert_eq!(error.downcast::<Mine>().unwrap(), Mine(3));
    let ours = Fft::<f32>::builder([0]).check().unwrap_err();
    assert_eq!(ours.downcast::<Mine>().unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn progress_and_watched_loops_return_it() {
    let (device, input, mut output) = (Device::best().unwrap(), noise(99 * N), noise(99 * N));
    let stopped = plan(&device).unwrap().forward_host_with(&input, &mut output, failing_midway());
    assert_eq!(stopped.unwrap_err().downcast::<Mine>().unwrap(), Mine(1));

    let pipeline = Pipeline::<f32>::builder([N]).conjugate().repeat(9).build(&device).unwrap();
    let mut data = device.upload(&input).unwrap();
    let stopped = pipeline.run_watched(&mut data, 2, |done, _| Err(Error::custom(Mine(done as _))));
    assert_eq!(stopped.unwrap_err().downcast::<Mine>().unwrap(), Mine(2));
}

#[test]
fn multi_device_calls_return_it() {
    let devices = [Device::best().unwrap(), Device::best().unwrap()];
    let (fft, input) = (MultiDevice::new(&devices, plan).unwrap(), noise(99 * N));
    let stopped = fft.forward_host_with(&input, &mut input.clone(), failing_midway());
    assert_eq!(stopped.unwrap_err().downcast::<Mine>().unwrap(), Mine(1));

    let error = MultiDevice::<()>::new(&devices, |_| Err(Error::custom(Mine(4)))).unwrap_err();
    assert!(error.to_string().starts_with("on devices[0]"), "{error}");
    assert_eq!(error.downcast::<Mine>().unwrap(), Mine(4));
}

#[test]
fn a_stream_takes_no_block_whose_filling_failed() {
    let mut stream = plan(&Device::best().unwrap()).unwrap().forward_stream(1, 2).unwrap();
    let stopped = stream.try_submit_with(|_| Err(Error::custom(Mine(5))));
    assert_eq!(
        (stopped.unwrap_err().downcast::<Mine>().unwrap(), stream.in_flight()),
        (Mine(5), 0)
    );
    stream.submit_with(|input| input.fill(Complex32::ONE)).unwrap();
    stream.flush().unwrap();
    assert_eq!(stream.wait().unwrap().unwrap()[0].re, N as f32);
    assert_eq!(stream.wait().unwrap(), Some(&[][..]));
}
