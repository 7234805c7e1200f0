//! `bench` and `report`

use clspectra::Device;
use serde_json::{Value, json};

use crate::support::Folder;

fn results(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.text(name)).unwrap()
}

#[test]
fn a_shape_is_timed_and_checked_beside_the_copy_and_rustfft() {
    let (folder, device) = (Folder::new(), Device::best().unwrap());
    let (table, _) = folder.run("bench --shape 4x6 --size 96K --portable --json a.json");
    assert!(table.contains(device.info().name()) && table.contains("c32:4x6"), "{table}");

    let file = results(&folder, "a.json");
    assert_eq!((&file["format_version"], &file["portable"]), (&json!(1), &json!(true)));
    assert_eq!(file["driver"], device.info().driver());
    let [copy, row] = &file["records"].as_array().unwrap()[..] else { panic!("{file}") };
    assert_eq!((&row["status"], &row["batch"]), (&json!("ok"), &json!(512)));
    assert_eq!(row["capabilities"], json!([]));
    let number = |value: &Value| value.as_f64().unwrap();
    assert!((1e-9..3e-7).contains(&number(&row["error"])));
    let (seconds, rates) = (number(&row["seconds"]["median"]), &row["rates"]);
    for (name, expected) in [
        ("gb_per_second", 2.0 * 98304.0 / seconds / 1e9),
        ("gflop_per_second", 512.0 * 5.0 * 24.0 * 24_f64.log2() / seconds / 1e9),
        ("copies", seconds / number(&copy["seconds"]["median"])),
    ] {
        assert!((number(&rates[name]) / expected - 1.0).abs() < 1e-9, "{name}");
    }
    assert!(number(&rates["times_rustfft"]) > 0.0);

    folder.run("report a.json -o page.html");
    let page = folder.text("page.html");
    assert!(page.contains(&format!(">{:.4}<", seconds * 1e3)), "{page}");
    assert_eq!(page.matches("<circle").count(), 2);
}

#[test]
fn the_signals_are_a_quarter_of_the_size_and_each_is_checked() {
    let folder = Folder::new();
    folder.run("bench signals --size 512K --json a.json");
    let file = results(&folder, "a.json");
    let records = file["records"].as_array().unwrap();
    // The targets of `scripts/compare` find the rows by these names.
    assert_eq!(
        Vec::from_iter(records.iter().map(|row| &row["name"])),
        ["stft:r32:1024", "power:r32:1024", "mel:r32:1024", "fft:c32:1024", "bank:c32:1024"]
    );
    for row in records {
        assert_eq!((&row["status"], &row["bytes"]), (&json!("ok"), &json!(128 << 10)));
        assert!((1e-9..5e-7).contains(&row["error"].as_f64().unwrap()), "{row}");
    }
}

#[test]
fn all_writes_a_file_for_each_device() {
    let folder = Folder::new();
    folder.run("bench copy --all --size 64KiB --json a.json");
    for device in Device::list().unwrap() {
        assert_eq!(
            results(&folder, &format!("a-{}.json", device.index()))["device"],
            device.name()
        );
    }
}

#[test]
fn impossible_runs_are_refused_and_leave_the_old_results() {
    let folder = Folder::with("a.json", "precious");
    folder.refuses("bench --shape 8xx8 --json a.json", "1024 or 32x48");
    folder.refuses("bench --size 1000T --json a.json", "lower --size");
    folder.refuses("bench --all --device 0 --json a.json", "not both");
    folder.refuses("bench --json nowhere/a.json", "no folder nowhere");
    for misuse in ["--size 0", "--size much", "--quick --shape 8"] {
        let output = folder.command(&format!("bench --json a.json {misuse}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{misuse}");
    }
    assert_eq!(folder.text("a.json"), "precious");
}

fn run_of(words: &str, records: &[Value]) -> String {
    let setup = ["version", "device", "vendor", "platform", "driver", "rustfft"];
    let mut file = Value::from_iter(setup.map(|field| (field, words)));
    let rest = json!({ "format_version": 1, "portable": false, "bytes": 1 << 20, "seed": 1, "records": records });
    file.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    file.to_string()
}

fn record(name: &str, status: &str, bytes: usize) -> Value {
    json!({
        "section": name, "name": name, "library": "clspectra", "status": status, "bytes": bytes,
        "seconds": { "median": 1.0, "min": 1.0, "max": 1.0 }, "rates": { "gb_per_second": 3.0 },
        "capabilities": [name], "failure": name,
    })
}

#[test]
fn the_page_marks_rows_that_cannot_be_compared() {
    let first = ["same", "larger", "wide", "wrong", "lone"].map(|name| record(name, "ok", 8));
    let second =
        [("same", "ok", 8), ("larger", "ok", 16), ("wide", "skipped", 16), ("wrong", "failed", 8)];
    let folder = Folder::with("a.json", run_of("x", &first));
    folder.write("b.json", run_of("x", &second.map(|(name, how, size)| record(name, how, size))));
    folder.run("report a.json b.json -o page.html");
    let page = folder.text("page.html");
    let marks = ["not like for like: size", "skipped: wide", "failed: wrong", "not run"];
    let found = page.split("<h2>").skip(1).map(|section| {
        (marks.iter().position(|mark| section.contains(mark)), section.matches("<circle").count())
    });
    assert_eq!(
        Vec::from_iter(found),
        [(None, 2), (Some(0), 2), (Some(1), 1), (Some(2), 1), (Some(3), 1)]
    );
}

#[test]
fn text_from_the_results_stays_text() {
    let words = "<b>R&D</b>";
    let folder = Folder::with("a.json", run_of(words, &[record(words, "ok", 8)]));
    folder.write("b.json", run_of(words, &[record(words, "failed", 8)]));
    folder.run("report a.json b.json -o page.html");
    let page = folder.text("page.html");
    assert!(page.contains("&lt;b&gt;R&amp;D&lt;/b&gt;") && !page.contains("<b>"), "{page}");
}

#[test]
fn files_that_are_not_results_are_refused() {
    for (contents, cause) in [
        ("{\"format_version\": 2}", "format version 2"),
        ("{\"format_version\": 1, \"devices\": []}", "clspectra bench"),
        ("{\"format_", "clspectra bench"),
    ] {
        Folder::with("a.json", contents).refuses("report a.json -o page.html", cause);
    }
}
