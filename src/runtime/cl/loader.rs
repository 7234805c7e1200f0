//! Finds OpenCL's functions at run time, where the dynamic linker would have found them.

use std::error::Error as _;
use std::mem::ManuallyDrop;

use libloading::Library;

use crate::error::{Error, ErrorKind, Result};

const FILE: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_vendor = "apple") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else if cfg!(target_os = "android") {
    "libOpenCL.so"
} else {
    "libOpenCL.so.1"
};

const ADVICE: &str = if cfg!(target_os = "linux") {
    "install it (ocl-icd-libopencl1 on Debian and Ubuntu, ocl-icd on Fedora and Arch) and your \
     GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU"
} else {
    "it comes with the graphics driver, so install or update that"
};

/// The places to look for a function, in order.
pub(super) struct Loader {
    /// The program and its global libraries, such as those of `LD_PRELOAD`, if they have OpenCL.
    program: Option<Library>,
    /// It is never closed, since drivers leave threads running.
    file: Result<ManuallyDrop<Library>, libloading::Error>,
}

impl Loader {
    /// `names` are the functions that will be asked for.
    #[cfg(unix)]
    pub fn open(names: &[&str]) -> Self {
        use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL};

        let program = Some(Library::from(unix::Library::this())).filter(|program| {
            // SAFETY: the address is not used.
            names.iter().any(|name| unsafe { program.get::<*const ()>(name.as_bytes()) }.is_ok())
        });
        // A preloaded tracer seeks the functions that it wraps among the global ones. Without one,
        // the loader must not be there: it would take the calls of a plug-in that brings its own.
        let scope = if program.is_some() { RTLD_GLOBAL } else { RTLD_LOCAL };
        // SAFETY: this runs the initialisers that linking to the loader would have run.
        let file = unsafe { unix::Library::open(Some(FILE), RTLD_LAZY | scope) };
        Self { program, file: file.map(|file| ManuallyDrop::new(file.into())) }
    }

    #[cfg(not(unix))]
    pub fn open(_names: &[&str]) -> Self {
        // SAFETY: this runs the initialisers that linking to the loader would have run.
        Self { program: None, file: unsafe { Library::new(FILE) }.map(ManuallyDrop::new) }
    }

    /// # Safety
    /// `F` is a pointer to a function with the signature of `name`.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        let mut places = self.program.iter().chain(self.file.as_deref());
        // SAFETY: the caller's promise.
        let found = places.find_map(|place| unsafe { place.get::<F>(name.as_bytes()) }.ok());
        found.map(|function| *function).ok_or_else(|| {
            let cause = match &self.file {
                Ok(_) => format!("{FILE} lacks {name}, which is part of OpenCL 1.2"),
                Err(error) => {
                    error.source().map_or(error.to_string(), |os| format!("{FILE}: {os}"))
                }
            };
            let bits = usize::BITS;
            let message = format!("no {bits}-bit OpenCL loader could be used: {ADVICE} ({cause})");
            Error::new(ErrorKind::NoDriver, message)
        })
    }
}
