//! The caller's pointers. By the header's rules each is null, or valid for as long as the call.

use std::ffi::{CStr, c_char};

use crate::opencl::ffi::CL_INVALID_HOST_PTR;
use crate::status::{Failure, Result};

pub(crate) fn null(name: &str) -> Failure {
    Failure::new(CL_INVALID_HOST_PTR, format_args!("{name} is null"))
}

/// # Safety
/// `place` is null, or has room for `value`.
pub(crate) unsafe fn put<T: Copy>(place: *mut T, value: T) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { put_all(place, &[value]) }
}

/// # Safety
/// `first` is null, or has room for `values`.
pub(crate) unsafe fn put_all<T: Copy>(first: *mut T, values: &[T]) -> Result<()> {
    if first.is_null() {
        return Err(null("the pointer for a result"));
    }
    // SAFETY: the caller's promise.
    unsafe { first.copy_from(values.as_ptr(), values.len()) };
    Ok(())
}

/// # Safety
/// `first` is null, or holds `len` values.
pub(crate) unsafe fn array<'a, T>(name: &str, first: *const T, len: usize) -> Result<&'a [T]> {
    if first.is_null() {
        return Err(null(name));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(first, len) })
}

/// # Safety
/// `first` is null, or starts a string that ends in a zero.
pub(crate) unsafe fn text(name: &str, first: *const c_char) -> Result<String> {
    if first.is_null() {
        return Err(Failure::invalid(format_args!("{name} is null")));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { CStr::from_ptr(first) }.to_string_lossy().into_owned())
}
