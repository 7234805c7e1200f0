//! Lets the crate link where only the OpenCL loader is installed.
//!
//! `ocl` links `libOpenCL.so`, which Linux distributions keep in a development package. A linker
//! script of that name stands in for it and names the loader itself. Nothing here fails, so the
//! crate can be checked and documented with no OpenCL at all.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const LOADER: &str = "libOpenCL.so.1";

/// Linkers print the name of a library that they cannot find, which makes it the one place where
/// advice reaches someone who builds a dependent crate: Cargo hides a dependency's warnings.
const ADVICE: &str = "clspectra needs the OpenCL loader - install ocl-icd-libopencl1 \
                      on Debian or Ubuntu or ocl-icd on Fedora or Arch";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LIBRARY_PATH");
    println!("cargo::rerun-if-env-changed=LD_LIBRARY_PATH");
    if target("OS") != "linux" {
        return Ok(());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let script = match find_loader() {
        Some(loader) => format!("INPUT(\"{}\")\n", loader.display()),
        // A cross linker has folders of its own.
        None if env::var_os("HOST") != env::var_os("TARGET") => format!("INPUT(-l:{LOADER})\n"),
        None => {
            println!("cargo::warning={ADVICE}");
            // A path that does not exist makes Cargo look again at every build.
            println!("cargo::rerun-if-changed={}", out.join("loader-is-missing").display());
            format!("INPUT(-l:{LOADER})\nINPUT(\"{ADVICE}\")\n")
        }
    };
    fs::write(out.join("libOpenCL.so"), script)?;
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}

fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default()
}

/// The loader of the machine that builds, if that is also the target.
fn find_loader() -> Option<PathBuf> {
    if env::var_os("HOST") != env::var_os("TARGET") {
        return None;
    }
    let from_environment = ["LIBRARY_PATH", "LD_LIBRARY_PATH"]
        .into_iter()
        .filter_map(env::var_os)
        .flat_map(|folders| env::split_paths(&folders).collect::<Vec<_>>());
    let multiarch = Path::new("/usr/lib").join(format!("{}-linux-gnu", target("ARCH")));
    let usual = ["/usr/lib64", "/usr/lib", "/usr/local/lib", "/lib64", "/lib"].map(PathBuf::from);
    from_environment
        .chain([multiarch])
        .chain(usual)
        .map(|folder| folder.join(LOADER))
        .chain(known_to_dynamic_linker())
        .find(|loader| loader.is_absolute() && loader.is_file())
}

/// Loaders in other folders, such as a vendor's toolkit.
fn known_to_dynamic_linker() -> Vec<PathBuf> {
    let Ok(listing) = std::process::Command::new("/sbin/ldconfig").arg("-p").output() else {
        return Vec::new();
    };
    String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter_map(|line| line.split_once(" => "))
        .map(|(_, path)| PathBuf::from(path))
        .filter(|path| path.ends_with(LOADER))
        .collect()
}
