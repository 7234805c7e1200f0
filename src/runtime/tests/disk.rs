//! Whatever is wrong with the disk cache costs a recompile and nothing else.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::{device_apart, files_in, run_add};
use crate::runtime::{Device, Origin};

/// As a new process would.
fn run_with_cache(folder: &Path) -> Origin {
    run_add(&device_apart(Device::builder().cache_folder(folder)))
}

#[test]
fn a_binary_is_reused_also_after_its_folder_moves() {
    let root = tempdir().unwrap();
    let (first, second) = (root.path().join("not/yet/there"), root.path().join("moved"));
    assert_eq!(run_with_cache(&first), Origin::Compiled);
    fs::rename(&first, &second).unwrap();
    assert_eq!(run_with_cache(&second), Origin::DiskCache);
}

#[test]
fn a_damaged_binary_is_replaced() {
    let folder = tempdir().unwrap();
    run_with_cache(folder.path());
    let [entry] = &files_in(folder.path())[..] else { panic!("expected one entry") };
    let good = fs::read(entry).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    let extended = [&good[..], b"more"].concat();
    for damaged in [&[][..], &good[..9], &good[..good.len() / 2], &flipped, &extended] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(run_with_cache(folder.path()), Origin::Compiled);
    }
    assert_eq!(run_with_cache(folder.path()), Origin::DiskCache);

    fs::remove_file(entry).unwrap();
    fs::create_dir(entry).unwrap();
    assert_eq!(run_with_cache(folder.path()), Origin::Compiled);
    assert_eq!(files_in(folder.path()).len(), 1, "a half-written file was left behind");
}

#[test]
fn a_cache_that_cannot_be_written_is_no_error() {
    let root = tempdir().unwrap();
    let file = root.path().join("file");
    fs::write(&file, "mine").unwrap();
    assert_eq!(run_with_cache(&file), Origin::Compiled);
    assert_eq!(fs::read(file).unwrap(), b"mine");
}

#[test]
fn a_read_only_cache_is_read() {
    let folder = tempdir().unwrap();
    run_with_cache(folder.path());
    let writable = fs::metadata(folder.path()).unwrap().permissions();
    for path in files_in(folder.path()).into_iter().chain([folder.path().to_owned()]) {
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
    }
    assert_eq!(run_with_cache(folder.path()), Origin::DiskCache);
    fs::set_permissions(folder.path(), writable).unwrap();
}

#[test]
fn records_outlast_the_device_unless_the_cache_is_off() {
    let folder = tempdir().unwrap();
    let cached = || Device::builder().cache_folder(folder.path());
    cached().open().unwrap().store_record("tuning", b"radix 8");
    assert_eq!(cached().open().unwrap().load_record("tuning").unwrap(), b"radix 8");
    assert_eq!(cached().open().unwrap().load_record("other"), None);
    assert_eq!(cached().no_disk_cache().open().unwrap().load_record("tuning"), None);
}
