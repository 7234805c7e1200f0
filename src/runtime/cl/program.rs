//! Programs and their kernels.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use super::{Context, DeviceId, Kernel, Program, check, create, ffi};
use super::{query_list, query_text, query_value};
use crate::error::{Error, Result};

impl Program {
    pub fn from_source(context: &Context, source: &str) -> Result<Self> {
        let source = c_string(source)?;
        // SAFETY: one string, which ends in a zero byte.
        create("clCreateProgramWithSource", |status| unsafe {
            ffi::clCreateProgramWithSource(context.0, 1, &source.as_ptr(), null_mut(), status)
        })
        .map(Self)
    }

    /// # Safety
    /// `binary` is exactly what [`Self::binary`] gave for this device and driver: drivers crash
    /// on anything else.
    pub unsafe fn from_binary(context: &Context, device: DeviceId, binary: &[u8]) -> Result<Self> {
        let (device, len, bytes) = (device.raw(), binary.len(), binary.as_ptr());
        // SAFETY: one device and one binary, for which the caller vouches.
        create("clCreateProgramWithBinary", |status| unsafe {
            ffi::clCreateProgramWithBinary(context.0, 1, &device, &len, &bytes, null_mut(), status)
        })
        .map(Self)
    }

    pub fn build(&self, device: DeviceId, options: &CStr) -> Result<()> {
        // SAFETY: one device; with no callback the call returns when the build is over.
        check("clBuildProgram", unsafe {
            ffi::clBuildProgram(self.0, 1, &device.raw(), options.as_ptr(), None, null_mut())
        })
    }

    pub fn build_log(&self, device: DeviceId) -> String {
        // SAFETY: the handles are live, and the driver writes at most `size` bytes.
        query_text("clGetProgramBuildInfo", |size, value, written| unsafe {
            let log = ffi::CL_PROGRAM_BUILD_LOG;
            ffi::clGetProgramBuildInfo(self.0, device.raw(), log, size, value, written)
        })
        .unwrap_or_default()
    }

    /// The built program for `device`, empty if the driver gives none.
    pub fn binary(&self, device: DeviceId) -> Result<Vec<u8>> {
        let list = |property| {
            // SAFETY: the program is live, and the driver writes at most `size` bytes.
            query_list::<usize>("clGetProgramInfo", |size, value, written| unsafe {
                ffi::clGetProgramInfo(self.0, property, size, value, written)
            })
        };
        // Someone else's context can have several devices, each with a binary.
        let devices = list(ffi::CL_PROGRAM_DEVICES)?;
        let sizes = list(ffi::CL_PROGRAM_BINARY_SIZES)?;
        let mut binaries: Vec<Vec<u8>> = sizes.into_iter().map(|size| vec![0; size]).collect();
        let mut pointers: Vec<*mut u8> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
        let (size, value) = (size_of_val(pointers.as_slice()), pointers.as_mut_ptr().cast());
        // SAFETY: each pointer has room for the size that the driver gave.
        check("clGetProgramInfo", unsafe {
            ffi::clGetProgramInfo(self.0, ffi::CL_PROGRAM_BINARIES, size, value, null_mut())
        })?;
        let ours = devices.into_iter().zip(binaries).find(|(id, _)| *id == device.raw() as usize);
        Ok(ours.map(|(_, binary)| binary).unwrap_or_default())
    }

    /// Fails unless the program was built, whatever `build` said.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        // SAFETY: the name ends in a zero byte.
        create("clCreateKernel", |status| unsafe {
            ffi::clCreateKernel(self.0, name.as_ptr(), status)
        })
        .map(Kernel)
    }
}

impl Kernel {
    pub fn group_info<T: bytemuck::Pod>(&self, device: DeviceId, property: u32) -> Result<T> {
        // SAFETY: the handles are live, and the driver writes at most `size` bytes.
        query_value("clGetKernelWorkGroupInfo", |size, value, written| unsafe {
            ffi::clGetKernelWorkGroupInfo(self.0, device.raw(), property, size, value, written)
        })
    }

    /// # Safety
    /// If the parameter is a pointer, `value` holds the handle of a live buffer.
    pub unsafe fn set_arg(&mut self, index: u32, value: &[u8]) -> Result<()> {
        // SAFETY: the driver copies `value`; `&mut` keeps other threads off the kernel.
        check("clSetKernelArg", unsafe {
            ffi::clSetKernelArg(self.0, index, value.len(), value.as_ptr().cast())
        })
    }

    pub fn set_local_arg(&mut self, index: u32, bytes: usize) -> Result<()> {
        // SAFETY: there is no value to read; `&mut` keeps other threads off the kernel.
        check("clSetKernelArg", unsafe {
            ffi::clSetKernelArg(self.0, index, bytes, std::ptr::null())
        })
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid("OpenCL C cannot contain a zero byte"))
}
