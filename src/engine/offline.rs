//! Writes the kernels that AMD's and Intel's GPUs would get, for `scripts/vendor-compilers`.

use std::path::PathBuf;
use std::{env, fs};

use super::histogram;
use super::source::KernelSource;
use crate::plan::request::{Precision, Request};
use crate::plan::{Limits, Plan, Vendor};

/// What the drivers report for an Instinct MI210, a Radeon RX 6800, an Iris Xe and an Arc A770, by
/// the names that their compilers know them by.
fn profiles() -> [(&'static str, Limits); 4] {
    let gpu = |vendor, max_group_size, compute_units, gibibytes: u64| Limits {
        vendor,
        is_gpu: true,
        max_group_size,
        local_memory: 64 << 10,
        local_memory_cap: None,
        max_allocation: 4 << 30,
        global_memory: gibibytes << 30,
        compute_units,
        fp64: vendor == Vendor::Amd,
        portable: false,
        has_deep_stacks: false,
        nvidia_compute_capability: None,
    };
    [
        ("gfx90a", gpu(Vendor::Amd, 256, 104, 64)),
        ("gfx1030", gpu(Vendor::Amd, 256, 30, 16)),
        ("tgllp", gpu(Vendor::Intel, 512, 96, 12)),
        ("dg2", gpu(Vendor::Intel, 1024, 512, 16)),
    ]
}

/// From a name such as `c32:1024` or `r64:8x8`.
fn requests(name: &str) -> Vec<Request> {
    let (kind, shape) = name.split_once(':').unwrap();
    let shape: Vec<usize> = shape.split('x').map(|len| len.parse().unwrap()).collect();
    let precision = if kind.ends_with("64") { Precision::Double } else { Precision::Single };
    crate::fft::spec::default_requests(&shape, precision, kind.starts_with('r'))
}

fn sources(name: &str, limits: &Limits) -> Vec<String> {
    if let Some(kind) = name.strip_prefix("histogram:") {
        return histogram::offline::sources(kind, limits);
    }
    let supported = |request: &Request| limits.check_supports(request.precision.number()).is_ok();
    let of_request = |request: Request| -> Vec<String> {
        let plan = Plan::new(&request, limits).unwrap();
        KernelSource::of_each_launch(&request, &plan)
            .into_iter()
            .map(|source| source.text)
            .collect()
    };
    requests(name).into_iter().filter(supported).flat_map(of_request).collect()
}

#[test]
#[ignore = "scripts/vendor-compilers runs it, with CASES and FOLDER set"]
fn write_sources() {
    let (cases, folder) = (env::var("CASES").unwrap(), PathBuf::from(env::var("FOLDER").unwrap()));
    for (chip, limits) in profiles() {
        for name in cases.split_whitespace() {
            let sources = sources(name, &limits);
            assert!(!sources.is_empty() || !limits.fp64, "{name} has no kernel");
            for (number, source) in sources.iter().enumerate() {
                fs::write(folder.join(format!("{chip} {name} {}.cl", number + 1)), source).unwrap();
            }
        }
    }
}
