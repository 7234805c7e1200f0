//! What drivers answer about some well-known devices, for planning without them.
//!
//! The answers of radeonsi, llvmpipe and PoCL for a CPU were read from those drivers. The others
//! follow each driver's source or documentation, and the maker's figures for the card.

use super::Answers;

/// A GPU with memory of its own, and double precision.
fn gpu(platform: &str, (vendor, vendor_id): (&str, u32), name: &str, gibibytes: u64) -> Answers {
    Answers {
        platform: platform.into(),
        name: name.into(),
        vendor: vendor.into(),
        vendor_id,
        version: "OpenCL 3.0".into(),
        extensions: "cl_khr_fp64".into(),
        is_gpu: true,
        is_available: true,
        has_compiler: true,
        has_ieee_floats: true,
        compute_units: 1,
        max_group_size: 1024,
        local_memory: 64 << 10,
        max_allocation: 4 << 30,
        global_memory: gibibytes << 30,
        max_parameter_bytes: 1024,
        ..Answers::default()
    }
}

fn without_f64(answers: Answers) -> Answers {
    Answers { extensions: answers.extensions.replace("cl_khr_fp64", ""), ..answers }
}

fn nvidia(name: &str, compute_units: usize, gibibytes: u64, version: (u32, u32)) -> Answers {
    Answers {
        compute_units,
        local_memory: 48 << 10,
        max_parameter_bytes: 4352,
        nvidia_compute_capability: Some(version),
        ..gpu("NVIDIA CUDA", ("NVIDIA Corporation", 0x10de), name, gibibytes)
    }
}

pub(crate) fn h100() -> Answers {
    Answers { clock_mhz: 1980, ..nvidia("NVIDIA H100 80GB HBM3", 132, 80, (9, 0)) }
}

pub(crate) fn h200() -> Answers {
    Answers { name: "NVIDIA H200".into(), global_memory: 140 << 30, ..h100() }
}

pub(crate) fn rtx_3060() -> Answers {
    Answers { clock_mhz: 1777, ..nvidia("NVIDIA GeForce RTX 3060", 28, 12, (8, 6)) }
}

fn rocm(chip: &str, board: &str, compute_units: usize, gibibytes: u64, wave: usize) -> Answers {
    let vendor = ("Advanced Micro Devices, Inc.", 0x1002);
    Answers {
        version: "OpenCL 2.0".into(),
        compute_units,
        max_group_size: 256,
        amd_board_name: Some(board.into()),
        amd_wave: Some(wave),
        ..gpu("AMD Accelerated Parallel Processing", vendor, chip, gibibytes)
    }
}

pub(crate) fn rocm_mi210() -> Answers {
    Answers { clock_mhz: 1700, ..rocm("gfx90a:sramecc+:xnack-", "AMD Instinct MI210", 104, 64, 64) }
}

pub(crate) fn rocm_rx_6800() -> Answers {
    let answers = rocm("gfx1030", "AMD Radeon RX 6800", 30, 16, 32);
    Answers { clock_mhz: 2105, global_cache: 16 << 10, ..answers }
}

/// The GPU in a Ryzen 5700G, which ROCm 6.0 does not report as sharing the host's memory.
pub(crate) fn rocm_apu() -> Answers {
    rocm("gfx90c:xnack-", "AMD Radeon Graphics", 8, 16, 64)
}

fn neo(name: &str, compute_units: usize, gibibytes: u64) -> Answers {
    let vendor = ("Intel(R) Corporation", 0x8086);
    without_f64(Answers {
        compute_units,
        max_parameter_bytes: 2048,
        intel_units_per_subslice: Some(16),
        ..gpu("Intel(R) OpenCL Graphics", vendor, name, gibibytes)
    })
}

pub(crate) fn neo_iris_xe() -> Answers {
    let answers = neo("Intel(R) Iris(R) Xe Graphics", 96, 12);
    Answers { has_unified_memory: true, max_group_size: 512, ..answers }
}

pub(crate) fn neo_arc_a770() -> Answers {
    let answers = neo("Intel(R) Arc(TM) A770 Graphics", 512, 16);
    Answers { clock_mhz: 2400, global_cache: 16 << 20, ..answers }
}

/// With `RUSTICL_FEATURES=fp64`.
fn rusticl(vendor: (&str, u32), name: &str, compute_units: usize, gibibytes: u64) -> Answers {
    Answers {
        compute_units,
        max_allocation: (1 << 31) - 1,
        max_parameter_bytes: 4096,
        ..gpu("rusticl", vendor, name, gibibytes)
    }
}

fn radeonsi(name: &str, compute_units: usize, gibibytes: u64, sub_groups: usize) -> Answers {
    Answers {
        extensions: "cl_khr_fp64 cles_khr_int64".into(),
        is_embedded_profile: true,
        max_sub_groups: Some(sub_groups),
        ..rusticl(("AMD", 0x1002), name, compute_units, gibibytes)
    }
}

pub(crate) fn rusticl_rx_7900() -> Answers {
    radeonsi("AMD Radeon RX 7900 XTX (radeonsi, navi31, ACO, DRM 3.54)", 96, 24, 32)
}

pub(crate) fn rusticl_vega() -> Answers {
    radeonsi("AMD Radeon RX Vega (radeonsi, vega10, ACO, DRM 3.54)", 64, 8, 16)
}

pub(crate) fn rusticl_iris_xe() -> Answers {
    let answers = rusticl(("Intel", 0x8086), "Mesa Intel(R) Xe Graphics (TGL GT2)", 6, 12);
    without_f64(Answers { has_unified_memory: true, ..answers })
}

pub(crate) fn rusticl_llvmpipe() -> Answers {
    let answers = rusticl(("Mesa", 0), "llvmpipe (LLVM 19.1.7, 256 bits)", 8, 24);
    Answers { local_memory: 32 << 10, ..as_cpu(answers) }
}

/// Loaded as a software driver, which makes it call itself a CPU.
pub(crate) fn zink_h100() -> Answers {
    let name = "zink Vulkan 1.4(NVIDIA H100 80GB HBM3 (NVIDIA_PROPRIETARY))";
    let answers = rusticl(("NVIDIA", 0x10de), name, 1, 80);
    Answers { is_gpu: false, is_cpu: true, local_memory: 48 << 10, ..answers }
}

pub(crate) fn zink_llvmpipe() -> Answers {
    let name = "zink Vulkan 1.4(llvmpipe (LLVM 19.1.7, 256 bits) (MESA_LLVMPIPE))";
    Answers { local_memory: 32 << 10, ..rusticl(("Mesa", 0x10005), name, 1, 24) }
}

pub(crate) fn clover_rx_580() -> Answers {
    let name = "AMD Radeon RX 580 Series (polaris10, LLVM 15.0.6, DRM 3.49)";
    Answers {
        version: "OpenCL 1.1 Mesa 22.3.6".into(),
        compute_units: 36,
        max_group_size: 256,
        ..gpu("Clover", ("AMD", 0x1002), name, 8)
    }
}

/// With more memory than the card's own driver reports, since the two ask in different ways.
pub(crate) fn direct3d_rtx_3060() -> Answers {
    let answers = gpu("OpenCLOn12", ("Microsoft", 0x10de), "NVIDIA GeForce RTX 3060", 13);
    without_f64(Answers { local_memory: 32 << 10, max_allocation: 1 << 30, ..answers })
}

pub(crate) fn apple_m2() -> Answers {
    without_f64(Answers {
        version: "OpenCL 1.2".into(),
        has_unified_memory: true,
        compute_units: 10,
        max_group_size: 256,
        local_memory: 32 << 10,
        max_allocation: 2 << 30,
        max_parameter_bytes: 4096,
        ..gpu("Apple", ("Apple", 0x0102_7f00), "Apple M2", 10)
    })
}

const POCL: &str = "Portable Computing Language";

pub(crate) fn pocl_cpu() -> Answers {
    let answers = gpu(POCL, ("AuthenticAMD", 0x8086), "pthread-haswell-AMD EPYC", 16);
    Answers { compute_units: 16, max_group_size: 4096, local_memory: 512 << 10, ..as_cpu(answers) }
}

pub(crate) fn pocl_h100() -> Answers {
    Answers { platform: POCL.into(), ..h100() }
}

fn as_cpu(answers: Answers) -> Answers {
    let thread_stack = Some(8 << 20);
    Answers { is_gpu: false, is_cpu: true, has_unified_memory: true, thread_stack, ..answers }
}
