//! Lets the crate link where only the OpenCL loader is installed.
//!
//! `ocl` links `libOpenCL.so`, which Linux distributions keep in a development package. A linker
//! script of that name stands in for it and names the loader itself. A missing loader is no error
//! here, so the crate can be checked and documented with no OpenCL at all.
//!
//! With `dynamic-loading` the script still names a loader that is there, for a program that calls
//! OpenCL itself. Rust links with `--as-needed`, so any other program does not depend on it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const LOADER: &str = "libOpenCL.so.1";

/// Linkers print the name of a file that they cannot find, which makes it the one place where
/// advice reaches someone who builds a dependent crate: Cargo hides a dependency's warnings.
const ADVICE: &str = "the OpenCL loader that clspectra needs - install ocl-icd-libopencl1 \
                      on Debian or Ubuntu or ocl-icd on Fedora or Arch";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return Ok(());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let script = if linker_finds_loader(&out) {
        format!("INPUT(-l:{LOADER})")
    } else if let Some(loader) = loader_at_run_time() {
        format!("INPUT(\"{}\")", loader.display())
    } else if variable("CARGO_ENCODED_RUSTFLAGS").contains("-L") {
        // The caller's own folders may hold it.
        format!("INPUT(-l:{LOADER})")
    } else if cfg!(feature = "dynamic-loading") {
        // Installing a loader renews this file.
        println!("cargo::rerun-if-changed=/etc/ld.so.cache");
        format!("/* There is no {LOADER}, which is loaded at run time. */")
    } else {
        println!("cargo::warning=cannot find {ADVICE}");
        // A path that does not exist makes Cargo look again at every build.
        println!("cargo::rerun-if-changed={}", out.join("loader-is-missing").display());
        format!("INPUT(\"{ADVICE}\")")
    };
    fs::write(out.join("libOpenCL.so"), script)?;
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Tries a link. A cross linker, or one that cannot be started, is given the benefit of the doubt.
fn linker_finds_loader(out: &Path) -> bool {
    if variable("HOST") != variable("TARGET") {
        return true;
    }
    Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()))
        .args(["-shared", &format!("-l:{LOADER}"), "-o"])
        .arg(out.join("trial.so"))
        .output()
        .map_or(true, |link| link.status.success())
}

/// A loader in a folder that only the dynamic linker searches, such as a vendor's toolkit.
fn loader_at_run_time() -> Option<PathBuf> {
    let folders = variable("LD_LIBRARY_PATH");
    let listing = Command::new("/sbin/ldconfig").arg("-p").output().map(|output| output.stdout);
    let listing = String::from_utf8(listing.unwrap_or_default()).unwrap_or_default();
    let cached = listing.lines().filter_map(|line| Some(line.split_once(" => ")?.1.into()));
    env::split_paths(&folders)
        .map(|folder| folder.join(LOADER))
        .chain(cached)
        .find(|path| path.ends_with(LOADER) && path.is_absolute() && path.is_file())
}
