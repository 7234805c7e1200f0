//! A thin layer over OpenCL's C interface: owned handles, and status codes as errors.
//!
//! It calls `ocl::ffi`, because `ocl`'s own wrappers sleep when there is no driver, read
//! environment variables, and panic on a failed release or an unknown status.

mod command;
#[cfg(feature = "dynamic-loading")]
pub mod ffi;
#[cfg(feature = "dynamic-loading")]
mod loader;
mod platform;
mod program;
mod status;

use std::ffi::c_void;
use std::ptr::{null, null_mut};

#[cfg(not(feature = "dynamic-loading"))]
pub use ocl::ffi;
pub(crate) use platform::{DeviceId, devices};
use status::check;

use crate::error::Result;

/// Declares owners of one reference to an OpenCL object.
macro_rules! handles {
    ($($name:ident: $retain:ident, $release:ident, $query:ident;)*) => {$(
        #[derive(Debug, PartialEq, Eq)]
        pub(crate) struct $name(*mut c_void);

        // SAFETY: OpenCL calls are thread-safe, but for setting a kernel's arguments, which
        // takes `&mut`.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        #[allow(dead_code, reason = "not every kind of object needs every method")]
        impl $name {
            /// Takes a new reference to someone else's object.
            ///
            /// # Safety
            /// `raw` is a live object of this kind.
            pub unsafe fn retain(raw: *mut c_void) -> Result<Self> {
                #[cfg(feature = "dynamic-loading")]
                ffi::load()?;
                // SAFETY: the caller's promise.
                check(stringify!($retain), unsafe { ffi::$retain(raw) })?;
                Ok(Self(raw))
            }

            pub fn raw(&self) -> *mut c_void {
                self.0
            }

            /// A property of fixed size. Handles are read as `usize`.
            pub fn info<T: bytemuck::Pod>(&self, property: u32) -> Result<T> {
                // SAFETY: the object is live, and the driver writes at most `size` bytes.
                query_value(stringify!($query), |size, value, written| unsafe {
                    ffi::$query(self.0, property, size, value, written)
                })
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this value owns one reference. OpenCL keeps the object for as long as
                // enqueued commands need it.
                let status = unsafe { ffi::$release(self.0) };
                if let Err(error) = check(stringify!($release), status) {
                    log::warn!("{error}");
                }
            }
        }
    )*};
}

handles! {
    Context: clRetainContext, clReleaseContext, clGetContextInfo;
    Queue: clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo;
    Memory: clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo;
    Program: clRetainProgram, clReleaseProgram, clGetProgramInfo;
    Kernel: clRetainKernel, clReleaseKernel, clGetKernelInfo;
    Event: clRetainEvent, clReleaseEvent, clGetEventInfo;
}

impl Context {
    pub fn new(device: DeviceId) -> Result<Self> {
        let platform = device.info::<usize>(ffi::CL_DEVICE_PLATFORM)?;
        let properties = [ffi::CL_CONTEXT_PLATFORM as isize, platform as isize, 0];
        // SAFETY: the properties end in zero, and there is one device.
        create("clCreateContext", |status| unsafe {
            ffi::clCreateContext(properties.as_ptr(), 1, &device.raw(), None, null_mut(), status)
        })
        .map(Self)
    }

    /// An in-order queue.
    pub fn new_queue(&self, device: DeviceId) -> Result<Queue> {
        // SAFETY: both handles are live.
        create("clCreateCommandQueue", |status| unsafe {
            ffi::clCreateCommandQueue(self.0, device.raw(), 0, status)
        })
        .map(Queue)
    }

    /// Device memory with unspecified contents.
    pub fn allocate(&self, flags: u64, bytes: usize) -> Result<Memory> {
        // SAFETY: no memory of ours is involved.
        unsafe { self.new_memory(ffi::CL_MEM_READ_WRITE | flags, bytes, null()) }
    }

    /// Device memory that holds a copy of `data`.
    pub fn allocate_copy(&self, data: &[u8]) -> Result<Memory> {
        if data.is_empty() {
            return self.allocate(0, 0);
        }
        let flags = ffi::CL_MEM_READ_ONLY | ffi::CL_MEM_COPY_HOST_PTR;
        // SAFETY: the driver reads `data` before it returns.
        unsafe { self.new_memory(flags, data.len(), data.as_ptr()) }
    }

    /// # Safety
    /// `host` is valid for `bytes` bytes for as long as `flags` need.
    pub unsafe fn new_memory(&self, flags: u64, bytes: usize, host: *const u8) -> Result<Memory> {
        // SAFETY: the caller's promise. OpenCL has no empty buffers, hence the one byte.
        create("clCreateBuffer", |status| unsafe {
            ffi::clCreateBuffer(self.0, flags, bytes.max(1), host.cast_mut().cast(), status)
        })
        .map(Memory)
    }
}

/// Runs a call that returns a pointer and reports its status through its last argument.
fn create(call: &str, run: impl FnOnce(&mut i32) -> *mut c_void) -> Result<*mut c_void> {
    let mut status = ffi::CL_SUCCESS;
    let pointer = run(&mut status);
    check(call, status)?;
    Ok(pointer)
}

/// The last three arguments of every `clGet...Info` call: capacity, value, and size written.
trait Query: Fn(usize, *mut c_void, *mut usize) -> i32 {}
impl<F: Fn(usize, *mut c_void, *mut usize) -> i32> Query for F {}

fn query_value<T: bytemuck::Pod>(call: &str, query: impl Query) -> Result<T> {
    let mut value = T::zeroed();
    check(call, query(size_of::<T>(), (&raw mut value).cast(), null_mut()))?;
    Ok(value)
}

fn query_list<T: bytemuck::Pod>(call: &str, query: impl Query) -> Result<Vec<T>> {
    let mut bytes = 0;
    check(call, query(0, null_mut(), &raw mut bytes))?;
    let mut list = vec![T::zeroed(); bytes.div_ceil(size_of::<T>())];
    if bytes > 0 {
        check(call, query(bytes, list.as_mut_ptr().cast(), null_mut()))?;
    }
    Ok(list)
}

fn query_text(call: &str, query: impl Query) -> Result<String> {
    let bytes = query_list::<u8>(call, query)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned())
}
