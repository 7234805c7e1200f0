//! `ocl::ffi`, with the functions that we call replaced by ones that are found at run time.
//!
//! The replacements have Rust's mangled names, so they hide no OpenCL function from other code. The
//! types and constants come from `cl-sys`, which is `ocl::ffi` without the rest of `ocl`. A function
//! that is missing from the list below is linked, which `scripts/test-loading` notices.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "the functions are OpenCL's")]
#![cfg_attr(not(feature = "bindings"), allow(dead_code, reason = "some serve only that feature"))]

use std::sync::OnceLock;

pub use cl_sys::*;

use super::loader::Loader;
use crate::error::Result;

static FUNCTIONS: OnceLock<Functions> = OnceLock::new();

/// Finds the functions, unless that is done. After a failure the next call looks again.
pub(super) fn load() -> Result<()> {
    functions().map(drop)
}

#[inline]
fn functions() -> Result<&'static Functions> {
    match FUNCTIONS.get() {
        Some(functions) => Ok(functions),
        // Outside the lock: a thread that waits for it may hold that of the dynamic linker.
        None => Functions::find().map(|found| FUNCTIONS.get_or_init(|| found)),
    }
}

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        struct Functions {
            $($name: unsafe extern "system" fn($($type),*) -> $result,)*
        }

        // The compiler compares each signature with `ocl`'s, and emits nothing.
        const _: Functions = Functions { $($name: cl_sys::$name,)* };

        impl Functions {
            #[cold]
            fn find() -> Result<Self> {
                let loader = Loader::open(&[$(stringify!($name)),*]);
                // SAFETY: each field has the type of the function of its name.
                unsafe { Ok(Self { $($name: loader.function(stringify!($name))?,)* }) }
            }
        }

        $(
            /// # Safety
            /// As for OpenCL's function of this name, which the process must have.
            #[inline]
            pub unsafe fn $name($($argument: $type),*) -> $result {
                let functions = functions().expect("listing and importing check for OpenCL");
                // SAFETY: the caller's promise.
                unsafe { (functions.$name)($($argument),*) }
            }
        )*
    };
}

type Handle = *mut c_void;
type ContextCallback = Option<extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;
type EventCallback = Option<extern "C" fn(Handle, i32, *mut c_void)>;
type BuildCallback = Option<extern "C" fn(Handle, *mut c_void)>;

functions! {
    clGetPlatformIDs(capacity: u32, platforms: *mut Handle, count: *mut u32) -> i32;
    clGetPlatformInfo(platform: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;
    clGetDeviceIDs(platform: Handle, kind: u64, capacity: u32, devices: *mut Handle,
        count: *mut u32) -> i32;
    clGetDeviceInfo(device: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;

    clCreateContext(properties: *const isize, count: u32, devices: *const Handle,
        callback: ContextCallback, data: *mut c_void, status: *mut i32) -> Handle;
    clRetainContext(context: Handle) -> i32;
    clReleaseContext(context: Handle) -> i32;
    clGetContextInfo(context: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;

    clCreateCommandQueue(context: Handle, device: Handle, properties: u64,
        status: *mut i32) -> Handle;
    clRetainCommandQueue(queue: Handle) -> i32;
    clReleaseCommandQueue(queue: Handle) -> i32;
    clGetCommandQueueInfo(queue: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;
    clFlush(queue: Handle) -> i32;
    clFinish(queue: Handle) -> i32;

    clCreateBuffer(context: Handle, flags: u64, size: usize, host: *mut c_void,
        status: *mut i32) -> Handle;
    clRetainMemObject(memory: Handle) -> i32;
    clReleaseMemObject(memory: Handle) -> i32;
    clGetMemObjectInfo(memory: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;

    clCreateProgramWithSource(context: Handle, count: u32, texts: *const *const c_char,
        sizes: *const usize, status: *mut i32) -> Handle;
    clCreateProgramWithBinary(context: Handle, count: u32, devices: *const Handle,
        sizes: *const usize, binaries: *const *const u8, statuses: *mut i32,
        status: *mut i32) -> Handle;
    clRetainProgram(program: Handle) -> i32;
    clReleaseProgram(program: Handle) -> i32;
    clGetProgramInfo(program: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;
    clBuildProgram(program: Handle, count: u32, devices: *const Handle, options: *const c_char,
        callback: BuildCallback, data: *mut c_void) -> i32;
    clGetProgramBuildInfo(program: Handle, device: Handle, property: u32, size: usize,
        value: *mut c_void, written: *mut usize) -> i32;

    clCreateKernel(program: Handle, name: *const c_char, status: *mut i32) -> Handle;
    clRetainKernel(kernel: Handle) -> i32;
    clReleaseKernel(kernel: Handle) -> i32;
    clGetKernelInfo(kernel: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;
    clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, property: u32, size: usize,
        value: *mut c_void, written: *mut usize) -> i32;
    clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const c_void) -> i32;

    clRetainEvent(event: Handle) -> i32;
    clReleaseEvent(event: Handle) -> i32;
    clGetEventInfo(event: Handle, property: u32, size: usize, value: *mut c_void,
        written: *mut usize) -> i32;
    clSetEventCallback(event: Handle, at: i32, callback: EventCallback, data: *mut c_void) -> i32;
    clWaitForEvents(count: u32, events: *const Handle) -> i32;

    clEnqueueNDRangeKernel(queue: Handle, kernel: Handle, rank: u32, offset: *const usize,
        global: *const usize, local: *const usize, waits: u32, wait_list: *const Handle,
        event: *mut Handle) -> i32;
    clEnqueueReadBuffer(queue: Handle, memory: Handle, blocks: u32, at: usize, size: usize,
        host: *mut c_void, waits: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
    clEnqueueWriteBuffer(queue: Handle, memory: Handle, blocks: u32, at: usize, size: usize,
        host: *const c_void, waits: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
    clEnqueueFillBuffer(queue: Handle, memory: Handle, value: *const c_void, value_size: usize,
        at: usize, size: usize, waits: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
    clEnqueueCopyBuffer(queue: Handle, from: Handle, to: Handle, from_at: usize, to_at: usize,
        size: usize, waits: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
    clEnqueueCopyBufferRect(queue: Handle, from: Handle, to: Handle, from_at: *const usize,
        to_at: *const usize, region: *const usize, from_row: usize, from_slice: usize,
        to_row: usize, to_slice: usize, waits: u32, wait_list: *const Handle,
        event: *mut Handle) -> i32;
    clEnqueueMapBuffer(queue: Handle, memory: Handle, blocks: u32, flags: u64, at: usize,
        size: usize, waits: u32, wait_list: *const Handle, event: *mut Handle,
        status: *mut i32) -> *mut c_void;
    clEnqueueUnmapMemObject(queue: Handle, memory: Handle, host: *mut c_void, waits: u32,
        wait_list: *const Handle, event: *mut Handle) -> i32;
    clEnqueueMarkerWithWaitList(queue: Handle, waits: u32, wait_list: *const Handle,
        event: *mut Handle) -> i32;
    clEnqueueBarrierWithWaitList(queue: Handle, waits: u32, wait_list: *const Handle,
        event: *mut Handle) -> i32;
}
