//! `devices`, and choosing one.

use serde_json::Value;

use crate::support::{Folder, npy};

fn selected(folder: &Folder, flags: &str) -> Value {
    let listing: Value = folder.run(&format!("devices --json {flags}")).0.parse().unwrap();
    assert_eq!(listing["format_version"], 1);
    let mut devices = listing["devices"].as_array().unwrap().clone();
    devices.retain(|device| device["selected"] == true);
    assert_eq!(devices.len(), 1);
    devices.remove(0)
}

#[test]
fn the_list_marks_the_device_that_the_library_would_choose() {
    let (folder, best) = (Folder::new(), clspectra::Device::best().unwrap());
    assert_eq!(selected(&folder, "")["name"], best.info().name());
    let line = format!("* {}: {}", best.info().index(), best.info().name());
    assert!(folder.run("devices").0.lines().any(|listed| listed.starts_with(&line)));
    assert_eq!(selected(&folder, "--device 0")["index"], 0);
}

#[test]
fn every_command_takes_a_device_and_lists_them_if_it_is_not_there() {
    let folder = Folder::with("in.npy", npy("|u1", &[4], &[0_u8; 4]));
    let name = selected(&folder, "")["name"].as_str().unwrap().to_owned();
    for arguments in ["devices", "fft in.npy -o out.npy", "histogram in.npy"] {
        let output = folder.command(arguments).args(["--device", "abacus"]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(message.contains("abacus") && message.contains(&name), "{message}");
    }
}

#[test]
fn the_flag_wins_over_the_environment() {
    let folder = Folder::new();
    let succeeds = |arguments| {
        folder
            .command(arguments)
            .env("CLSPECTRA_DEVICE", "abacus")
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(!succeeds("devices"));
    assert!(succeeds("devices --device 0"));
}
