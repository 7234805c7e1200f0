//! Modules use only those below them, so they form no cycle.

use std::fs;
use std::path::{Path, PathBuf};

/// The crate's modules, the lowest first.
const CRATE: &str = "error room plan element runtime engine host array program fft cosine lattice pipeline \
                     convolution multi_device histogram ndarrays interop bindings distributed";
/// Likewise, those of the planner.
const PLANNER: &str = "ir hardware coefficients budget lower schedule kernel launch choice record transient histogram slabs";

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The code of a module and of those within it, less comments and tests.
fn code_of(module: &Path) -> String {
    let name = module.file_stem().unwrap().to_str().unwrap();
    if name.ends_with("tests") || name == "offline" {
        return String::new();
    }
    if module.is_dir() {
        return fs::read_dir(module)
            .unwrap()
            .map(|entry| code_of(&entry.unwrap().path()))
            .collect();
    }
    let text = fs::read_to_string(module.with_extension("rs")).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ")
}

/// The first name of each path that follows `prefix`, which may open a list in braces.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let first_name = |path: &'a str| {
        path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    };
    let paths = |rest: &'a str| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    };
    code.split(prefix).skip(1).flat_map(paths).map(first_name).collect()
}

/// `root` is the file that declares the `layers`, and `prefix` the path by which they are reached.
fn assert_layered(root: &Path, prefix: &str, layers: &str) {
    let (layers, root_code) = (Vec::from_iter(layers.split_whitespace()), code_of(root));
    for module in names_after("mod ", &root_code) {
        assert!(module == "tests" || layers.contains(&module), "{module} has no place");
    }
    let exports = |layer: &str, name: &str| {
        let uses = root_code.split(';').filter(|item| item.contains(&format!("use {layer}::")));
        uses.flat_map(|item| item.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .any(|word| word == name)
    };
    let mut upward = Vec::new();
    for (height, layer) in layers.iter().enumerate() {
        let code = code_of(&root.with_file_name(layer));
        for name in names_after(prefix, &code) {
            let home = layers.iter().position(|other| *other == name);
            if home.or_else(|| layers.iter().position(|other| exports(other, name))) > Some(height)
            {
                upward.push(format!("{layer} uses {name}"));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_crate_has_layers() {
    assert_layered(&source_folder().join("lib.rs"), "crate::", CRATE);
}

#[test]
fn the_planner_has_stages() {
    assert_layered(&source_folder().join("plan/mod.rs"), "crate::plan::", PLANNER);
}
