//! Checks of the caller's pointers, lengths and sizes, made before anything is read or written.

use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::ops::Range;

use clspectra::bindings::aligned;

use crate::status::{Failure, Result};

/// 32-bit Windows, and LabVIEW on it, align nothing further than this, doubles included.
const MOST_ALIGNMENT: usize = 4;
const MOST_AXES: i32 = 8;

/// The types in which callers give sizes.
pub(crate) trait Integer: bytemuck::Pod + Into<i64> {}
impl Integer for i32 {}
impl Integer for i64 {}

/// What a call needs of an array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Need {
    pub len: usize,
    pub element_bytes: usize,
}

impl Need {
    pub fn new(what: &str, shape: &[usize], element_bytes: usize) -> Result<Self> {
        let len = shape.iter().copied().try_fold(1, usize::checked_mul);
        let bytes = len.and_then(|len| len.checked_mul(element_bytes));
        match len.zip(bytes) {
            Some((len, bytes)) if isize::try_from(bytes).is_ok() => Ok(Self { len, element_bytes }),
            _ => Err(Failure::invalid(format!(
                "{what} would be larger than a {}-bit program can address",
                usize::BITS
            ))),
        }
    }

    pub fn of<T>(len: usize) -> Self {
        Self { len, element_bytes: size_of::<T>() }
    }

    pub fn bytes(self) -> usize {
        self.len * self.element_bytes
    }

    /// The bytes of the array `name`, if its `len` is enough.
    pub fn check(self, name: &str, len: u64) -> Result<usize> {
        let len = length(format_args!("{name}_len"), len, self.element_bytes)?;
        if len < self.len {
            return Err(Failure::wrong_length(format!(
                "{name}_len is {len}, but {} elements of {} bytes each are needed \
                 (lengths count elements, not bytes)",
                self.len, self.element_bytes
            )));
        }
        Ok(len * self.element_bytes)
    }
}

/// `len`, if an array can have so many elements.
pub(crate) fn length(name: impl Display, len: u64, element_bytes: usize) -> Result<usize> {
    let most = isize::MAX as usize / element_bytes;
    usize::try_from(len).ok().filter(|&len| len <= most).ok_or_else(|| {
        Failure::wrong_length(match len.cast_signed() {
            negative @ ..0 => format!("{name} is negative ({negative})"),
            _ => format!(
                "{name} is {len}, more than a {}-bit program can address: it must be passed as a \
                 64-bit integer",
                usize::BITS
            ),
        })
    })
}

/// `value`, if it is at least `least`, which is not negative.
pub(crate) fn size(name: impl Display, value: impl Integer, least: usize) -> Result<usize> {
    let value: i64 = value.into();
    if i128::from(value) < least as i128 {
        return Err(Failure::invalid(format!("{name} is {value}, but must be at least {least}")));
    }
    usize::try_from(value).map_err(|_| {
        let bits = usize::BITS;
        Failure::invalid(format!("{name} is {value}, more than a {bits}-bit program can address"))
    })
}

/// # Safety
/// `values` is null or holds `rank` numbers.
pub(crate) unsafe fn per_axis<T: Integer>(
    name: &str,
    values: *const T,
    rank: i32,
) -> Result<Vec<i64>> {
    if !(1..=MOST_AXES).contains(&rank) {
        return Err(Failure::invalid(format!("rank is {rank}, but must be 1 to {MOST_AXES}")));
    }
    let array = HostArray::new(name, values.cast(), rank as u64, Need::of::<T>(rank as usize))?;
    // SAFETY: the caller's promise.
    Ok(aligned::<T>(unsafe { array.bytes() })?.iter().map(|&value| value.into()).collect())
}

/// # Safety
/// As [`per_axis`].
pub(crate) unsafe fn shape(
    name: &str,
    lengths: *const impl Integer,
    rank: i32,
) -> Result<Vec<usize>> {
    // SAFETY: the caller's promise.
    let lengths = unsafe { per_axis(name, lengths, rank) }?.into_iter().enumerate();
    lengths.map(|(axis, len)| size(format_args!("{name}[{axis}]"), len, 1)).collect()
}

pub(crate) fn not_null<T>(name: &str, pointer: *const T) -> Result<()> {
    if pointer.is_null() { Err(Failure::invalid(format!("{name} is null"))) } else { Ok(()) }
}

fn check_pointer<T>(name: &str, pointer: *const T, element_bytes: usize) -> Result<()> {
    not_null(name, pointer)?;
    let alignment = element_bytes.min(MOST_ALIGNMENT);
    if !pointer.addr().is_multiple_of(alignment) {
        return Err(Failure::invalid(format!("{name} is not aligned to {alignment} bytes")));
    }
    Ok(())
}

/// The part of a caller's array that a call uses.
#[derive(Clone, Copy)]
pub(crate) struct HostArray<'a> {
    name: &'a str,
    start: *mut u8,
    bytes: usize,
}

impl<'a> HostArray<'a> {
    pub fn new(name: &'a str, start: *const c_void, len: u64, need: Need) -> Result<Self> {
        check_pointer(name, start, need.element_bytes)?;
        if start.addr().checked_add(need.check(name, len)?).is_none() {
            let message = format!("{name}_len is {len}, which reaches past the end of memory");
            return Err(Failure::wrong_length(message));
        }
        Ok(Self { name, start: start.cast_mut().cast(), bytes: need.bytes() })
    }

    pub fn check_apart(self, other: Self) -> Result<()> {
        let [ours, theirs] =
            [self, other].map(|array| array.start.addr()..array.start.addr() + array.bytes);
        check_apart([self.name, other.name], &ours, &theirs)
    }

    /// # Safety
    /// The array has the length that was given, and nothing writes it while the result lives.
    pub unsafe fn bytes(self) -> &'a [u8] {
        // SAFETY: the caller's promise; it is not null, and its size fits an `isize`.
        unsafe { std::slice::from_raw_parts(self.start, self.bytes) }
    }

    /// # Safety
    /// The array has the length that was given, and nothing else uses it while the result lives.
    pub unsafe fn bytes_mut(self) -> &'a mut [u8] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.bytes) }
    }
}

pub(crate) fn check_apart(names: [&str; 2], a: &Range<usize>, b: &Range<usize>) -> Result<()> {
    if a.start.max(b.start) < a.end.min(b.end) {
        return Err(Failure::invalid(format!(
            "{} and {} overlap: give each an array of its own, and count lengths in elements, \
             not bytes",
            names[0], names[1]
        )));
    }
    Ok(())
}

/// A checked place for one result, to be written once the call has succeeded.
pub(crate) struct Slot<T>(*mut T);

impl<T> Slot<T> {
    /// # Safety
    /// `place` is null, or can be written for as long as the result lives.
    pub unsafe fn new(name: &str, place: *mut T) -> Result<Self> {
        check_pointer(name, place, size_of::<T>()).map(|()| Self(place))
    }

    pub fn set(self, value: T) {
        // SAFETY: the promise made to `new`.
        unsafe { self.0.write_unaligned(value) }
    }
}

/// Copies as many whole characters of `text` as fit before a closing zero.
///
/// # Safety
/// `buffer` is null or holds `len` characters.
pub(crate) unsafe fn copy_text(text: &str, buffer: *mut c_char, len: u64) -> Result<()> {
    let room = Need::of::<u8>(1).check("buffer", len)? - 1;
    let end = (0..=room.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let buffer = HostArray::new("buffer", buffer.cast(), len, Need::of::<u8>(end + 1))?;
    // SAFETY: the caller's promise.
    let buffer = unsafe { buffer.bytes_mut() };
    buffer[..end].copy_from_slice(&text.as_bytes()[..end]);
    buffer[end] = 0;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters() {
        let mut buffer = [b'x'; 4];
        // SAFETY: the buffer holds 3 characters and more.
        unsafe { copy_text("aéb", buffer.as_mut_ptr().cast(), 3) }.unwrap();
        assert_eq!(&buffer, b"a\0xx");
    }
}
