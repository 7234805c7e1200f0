//! Finding devices and asking about them.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Mutex;

use super::{Query, check, ffi, query_list, query_text, query_value};
use crate::error::Result;
use crate::runtime::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DeviceId(*mut c_void);

// SAFETY: a device handle is only passed to thread-safe OpenCL calls.
unsafe impl Send for DeviceId {}
// SAFETY: as above.
unsafe impl Sync for DeviceId {}

/// The devices of every platform. A platform that does not answer is left out.
pub(crate) fn devices() -> Result<Vec<DeviceId>> {
    #[cfg(feature = "dynamic-loading")]
    ffi::load()?;
    // Some drivers report no devices to one thread while another is starting them up.
    static START_UP: Mutex<()> = Mutex::new(());
    let _alone = lock(&START_UP);
    #[cfg(test)]
    std::sync::LazyLock::force(&crate::runtime::tests::ENVIRONMENT);

    // SAFETY: the driver writes at most `capacity` handles.
    let platforms = list("clGetPlatformIDs", |capacity, handles, count| unsafe {
        ffi::clGetPlatformIDs(capacity, handles, count)
    });
    let devices_of = |platform| {
        // SAFETY: as above.
        list("clGetDeviceIDs", |capacity, handles, count| unsafe {
            ffi::clGetDeviceIDs(platform, ffi::CL_DEVICE_TYPE_ALL, capacity, handles, count)
        })
    };
    Ok(platforms.into_iter().flat_map(devices_of).map(DeviceId).collect())
}

fn list(call: &str, ask: impl Fn(u32, *mut *mut c_void, *mut u32) -> i32) -> Vec<*mut c_void> {
    let attempt = || -> Result<_> {
        let mut count = 0;
        check(call, ask(0, null_mut(), &raw mut count))?;
        let mut handles = vec![null_mut(); count as usize];
        check(call, ask(count, handles.as_mut_ptr(), null_mut()))?;
        Ok(handles)
    };
    attempt().inspect_err(|error| log::debug!("listing devices: {error}")).unwrap_or_default()
}

impl DeviceId {
    /// # Safety
    /// `raw` is a device that outlives the result.
    #[cfg(feature = "bindings")]
    pub unsafe fn from_raw(raw: *mut c_void) -> Self {
        Self(raw)
    }

    pub fn raw(self) -> *mut c_void {
        self.0
    }

    pub fn info<T: bytemuck::Pod>(self, property: u32) -> Result<T> {
        query_value("clGetDeviceInfo", self.query(property))
    }

    pub fn info_list<T: bytemuck::Pod>(self, property: u32) -> Result<Vec<T>> {
        query_list("clGetDeviceInfo", self.query(property))
    }

    pub fn text(self, property: u32) -> Result<String> {
        query_text("clGetDeviceInfo", self.query(property))
    }

    pub fn platform_text(self, property: u32) -> Result<String> {
        let platform = self.info::<usize>(ffi::CL_DEVICE_PLATFORM)? as *mut c_void;
        // SAFETY: platforms live as long as the process; the driver writes at most `size` bytes.
        query_text("clGetPlatformInfo", |size, value, written| unsafe {
            ffi::clGetPlatformInfo(platform, property, size, value, written)
        })
    }

    fn query(self, property: u32) -> impl Query {
        // SAFETY: the device is live, and the driver writes at most `size` bytes.
        move |size, value, written| unsafe {
            ffi::clGetDeviceInfo(self.0, property, size, value, written)
        }
    }
}
