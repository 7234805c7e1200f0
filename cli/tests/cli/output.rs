//! What happens to output files and streams.

use std::fs;

use crate::support::{Folder, npy};

fn folder() -> Folder {
    Folder::with("in.npy", npy("<f4", &[4], &[1_f32, 2.0, 3.0, 4.0]))
}

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let folder = folder();
    folder.write("out.npy", "precious");
    for failure in ["fft missing.npy", "fft in.npy --axes 5", "histogram in.npy --device no-such"] {
        assert!(
            !folder.command(&format!("{failure} -o out.npy")).output().unwrap().status.success()
        );
        assert_eq!(folder.text("out.npy"), "precious");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
    }
}

#[test]
fn an_impossible_output_is_refused_before_the_input_is_read() {
    let folder = folder();
    folder.refuses("fft missing.npy -o out.txt", "must end in .npy");
    folder.refuses("histogram missing.npy -o out", ".npy or .csv or .png");
    folder.refuses("fft missing.npy -o nowhere/out.npy", "no folder nowhere");
    fs::create_dir(folder.path("folder.npy")).unwrap();
    folder.refuses("fft missing.npy -o folder.npy", "not an ordinary file");
}

#[test]
#[cfg(unix)]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    folder.run("fft in.npy -o NEW.NPY");
    assert_eq!(mode("NEW.NPY"), mode("in.npy"));

    folder.write("old.npy", "old");
    fs::set_permissions(folder.path("old.npy"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("old.npy", folder.path("link.npy")).unwrap();
    folder.run("fft in.npy -o link.npy");
    assert_eq!(
        fs::read(folder.path("old.npy")).unwrap(),
        fs::read(folder.path("NEW.NPY")).unwrap()
    );
    assert_eq!(mode("old.npy"), 0o640);
}

#[test]
fn a_closed_pipe_is_no_error() {
    for arguments in ["devices", "devices --json", "histogram in.npy"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let folder = folder();
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
#[cfg(unix)]
fn input_can_come_through_a_pipe() {
    use std::io::Write;
    let folder = folder();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&fs::read(folder.path("in.npy")).unwrap()).unwrap();
    drop(writer);
    assert!(
        folder.command("fft /dev/stdin -o piped.npy").stdin(reader).status().unwrap().success()
    );
    folder.run("fft in.npy -o out.npy");
    assert_eq!(
        fs::read(folder.path("piped.npy")).unwrap(),
        fs::read(folder.path("out.npy")).unwrap()
    );
}
