//! What needs a process of its own: the environment, and a cache shared between processes.
//!
//! Each test starts copies of itself, and takes its first branch in those.

use std::ffi::{OsStr, OsString};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::tempdir;

use super::{files_in, run_add};
use crate::error::ErrorKind;
use crate::runtime::{Device, Origin};

const ROLE: &str = "CLSPECTRA_TEST_ROLE";

/// From before the first call to OpenCL: Khronos's loader cuts `OCL_ICD_FILENAMES` short in place.
pub(in crate::runtime) static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

pub(super) fn role() -> Option<String> {
    env::var(ROLE).ok()
}

/// Starts the current test again, in `role` and with these variables.
fn start(role: &str, variables: &[(&str, &OsStr)]) -> Child {
    start_as(Command::new(env::current_exe().unwrap()), role, variables)
}

/// Runs the current test again, under the limit that these options of `ulimit` set.
#[cfg(target_os = "linux")]
pub(super) fn run_limited(limit: &str) {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"])
        .arg(env::current_exe().unwrap());
    assert_passes(start_as(shell, "limited", &[]));
}

fn start_as(mut program: Command, role: &str, variables: &[(&str, &OsStr)]) -> Child {
    program
        .args(["--exact", thread::current().name().unwrap()])
        .envs(ENVIRONMENT.iter().cloned())
        .env(ROLE, role)
        .envs(variables.iter().copied())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn assert_passes(child: Child) {
    let output = child.wait_with_output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{}\n{report}", output.status);
}

#[test]
fn without_a_driver_the_error_comes_at_once_and_says_what_to_install() {
    if role().is_some() {
        let start = Instant::now();
        for error in [Device::list().unwrap_err(), Device::best().unwrap_err()] {
            assert_eq!(error.kind(), ErrorKind::NoDriver);
            assert!(error.to_string().contains("pocl-opencl-icd"), "{error}");
            assert!(error.to_string().contains("too little memory"), "{error}");
        }
        // `ocl` would sleep for 10 s in each.
        return assert!(start.elapsed() < Duration::from_secs(9));
    }
    let empty = tempdir().unwrap();
    let nothing =
        [("OCL_ICD_VENDORS", empty.path().as_os_str()), ("OCL_ICD_FILENAMES", "".as_ref())];
    assert_passes(start("child", &nothing));
}

#[test]
fn the_environment_chooses_the_device_unless_code_does() {
    if role().is_some() {
        let error = Device::best().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoSuchDevice);
        assert!(error.to_string().contains("\"abacus\" (from CLSPECTRA_DEVICE)"), "{error}");
        Device::by_index(0).unwrap();
        Device::builder().ignore_environment().open().unwrap();
        return;
    }
    let wrong = "abacus".as_ref();
    assert_passes(start(
        "child",
        &[("CLSPECTRA_DEVICE", wrong), ("OCL_DEFAULT_DEVICE_TYPE", wrong)],
    ));
}

#[test]
fn the_environment_switches_the_cache_off() {
    if role().is_some() {
        let is_on = |options: crate::DeviceBuilder| options.open().unwrap().settings().disk.is_on();
        assert!(!is_on(Device::builder()));
        return assert!(is_on(Device::builder().cache_folder("never written")));
    }
    assert_passes(start("child", &[("CLSPECTRA_CACHE", "off".as_ref())]));
}

#[test]
fn the_environment_asks_for_portable_plans_unless_code_does_not() {
    if let Some(role) = role() {
        let is_portable = |options: crate::DeviceBuilder| options.open().unwrap().limits().portable;
        assert_eq!(is_portable(Device::builder()), role == "1");
        return assert!(!is_portable(Device::builder().portable(false)));
    }
    for value in ["0", "1"] {
        assert_passes(start(value, &[("CLSPECTRA_PORTABLE", value.as_ref())]));
    }
}

#[test]
fn many_processes_share_one_cache() {
    if let Some(role) = role() {
        let device = Device::best().unwrap();
        let origin = run_add(&device);
        assert!(role == "racing" || origin == Origin::DiskCache);
        for size in (0..50).map(|round| 1000 * round + std::process::id() as usize % 200) {
            device.store_record("contested", &vec![size as u8; size]);
            let record = device.load_record("contested").unwrap();
            assert!(record.iter().all(|&byte| byte == record.len() as u8));
        }
        return;
    }
    let folder = tempdir().unwrap();
    let cache = [("CLSPECTRA_CACHE", folder.path().as_os_str())];
    [(); 4].map(|()| start("racing", &cache)).into_iter().for_each(assert_passes);
    assert_passes(start("later", &cache));
    assert_eq!(files_in(folder.path()).len(), 2);
}

#[test]
fn many_threads_can_be_the_first_to_open_a_device() {
    if role().is_some() {
        let openings = [(); 8].map(|()| thread::spawn(|| Device::best().unwrap()));
        let devices = openings.map(|opening| opening.join().unwrap());
        return devices.iter().for_each(|device| devices[0].check_queue(device.queue()).unwrap());
    }
    assert_passes(start("child", &[]));
}
