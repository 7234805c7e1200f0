//! Host memory whose size a caller controls. It fails where a plain allocation ends the process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

use crate::error::{Error, ErrorKind, Result};

pub(crate) fn host_zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| no_room::<T>(len))
}

/// Collects `values`, which know an upper bound of their number.
pub(crate) fn host_vec<T>(values: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = host_room(values.size_hint().1.unwrap_or(usize::MAX))?;
    collected.extend(values);
    Ok(collected)
}

/// An empty vector with room for `len` elements.
pub(crate) fn host_room<T>(len: usize) -> Result<Vec<T>> {
    let mut room = Vec::new();
    room.try_reserve_exact(len).map_err(|_| no_room::<T>(len))?;
    Ok(room)
}

/// Looks ahead for other people's code that would end the process without room for `len` elements.
/// The memory is not touched, so this costs little.
pub(crate) fn check_host_room<T>(len: usize) -> Result<()> {
    let layout = Layout::array::<T>(len).map_err(|_| no_room::<T>(len))?;
    if layout.size() == 0 {
        return Ok(());
    }
    // SAFETY: the layout is not empty, and the memory goes back with the same one. The system is
    // asked directly, since a program's own allocator may end the process on any failure.
    unsafe {
        let room = black_box(System.alloc(layout));
        if room.is_null() {
            return Err(no_room::<T>(len));
        }
        System.dealloc(room, layout);
    }
    Ok(())
}

fn no_room<T>(len: usize) -> Error {
    let bytes = len.saturating_mul(size_of::<T>());
    let message = format!(
        "the host has no room for {bytes} more bytes: free some memory, or work on less at a time"
    );
    Error::new(ErrorKind::OutOfMemory, message)
}

/// With less host memory than this to spare, compiles stay on the calling thread, and take turns.
pub(crate) fn has_room_for_thread() -> bool {
    check_host_room::<u8>(512 << 20).is_ok()
}
