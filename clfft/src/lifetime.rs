//! Starting and ending: of the library, and of plans.

use crate::opencl::{Raw, ffi};
use crate::plan::{self, Handle};
use crate::pointers::{array, null, put};
use crate::settings::{Settings, rank};
use crate::status::{Result, guard};

/// Of the interface.
const VERSION: [u32; 3] = [2, 12, 2];

#[derive(Clone, Copy)]
#[repr(C)]
pub struct SetupData {
    version: [u32; 3],
    debug_flags: u64,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftInitSetupData(data: *mut SetupData) -> i32 {
    // SAFETY: the header's rules.
    guard(|| unsafe { put(data, SetupData { version: VERSION, debug_flags: 0 }) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetup(_data: *const SetupData) -> i32 {
    ffi::CL_SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftTeardown() -> i32 {
    guard(plan::unregister_all)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetVersion(major: *mut u32, minor: *mut u32, patch: *mut u32) -> i32 {
    // SAFETY: the header's rules.
    let put = |(place, part)| unsafe { put(place, part) };
    guard(|| [major, minor, patch].into_iter().zip(VERSION).try_for_each(put))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftCreateDefaultPlan(
    handle: *mut Handle,
    context: Raw,
    dimensions: i32,
    lengths: *const usize,
) -> i32 {
    // SAFETY: the header's rules.
    guard(|| unsafe {
        create(handle, context, Settings::new(array("lengths", lengths, rank(dimensions)?)?)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftCopyPlan(copy: *mut Handle, context: Raw, handle: Handle) -> i32 {
    // SAFETY: the header's rules.
    guard(|| unsafe { create(copy, context, plan::with(handle, |it| Ok(it.settings.clone()))?) })
}

/// # Safety
/// The header's rules.
unsafe fn create(handle: *mut Handle, context: Raw, settings: Settings) -> Result<()> {
    if handle.is_null() {
        return Err(null("the pointer to the handle"));
    }
    // SAFETY: the caller's promise.
    unsafe { put(handle, plan::register(context, settings)?) }
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftDestroyPlan(handle: Option<&mut Handle>) -> i32 {
    guard(|| {
        let handle = handle.ok_or_else(|| null("the pointer to the handle"))?;
        plan::unregister(*handle).map(|()| *handle = 0)
    })
}
