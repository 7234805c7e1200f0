//! Gives the shared library clFFT's name, and keeps it loaded: the drivers' threads outlive a `dlclose`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libclFFT.so.2,-z,nodelete");
    }
}
