//! `check`

use crate::support::Folder;

#[test]
fn every_family_passes_and_the_page_names_the_device_and_ends_with_timings() {
    let (table, _) = Folder::new().run("check");
    assert!(table.contains(&clspectra::Device::best().unwrap().info().to_string()), "{table}");
    for family in [
        "Stockham",
        "long axis",
        "prime",
        "several axes",
        "real",
        "cosine",
        "lattice",
        "pipeline",
        "loop",
        "convolution",
        "reduction",
        "signal",
        "histogram",
    ] {
        let passes = |row: &str| row.starts_with(family) && row.matches("  ok ").count() == 2;
        assert!(table.lines().any(passes), "no {family} in\n{table}");
    }

    let (_, timings) = table.split_once("\nSpeed on ").expect(&table);
    let figures = |name: &str| -> Vec<f64> {
        let row = timings.lines().find(|row| row.starts_with(name)).expect(name);
        row[32..].split_whitespace().map(|figure| figure.parse().expect(row)).collect()
    };
    let copy = figures("copy")[0];
    for name in ["c32 1024", "c32 256x256", "r32 1000", "convolution", "magnitude", "histogram"] {
        let [ms, copies, passes] = figures(name)[..] else { panic!("{name} in\n{timings}") };
        // The times are rounded to a microsecond, and the copies to a tenth.
        let rounding = 0.0005 * (copies + 1.1) + 0.05 * copy;
        assert!((copies * copy - ms).abs() <= rounding && passes >= 1.0, "{name} in\n{timings}");
    }
}
