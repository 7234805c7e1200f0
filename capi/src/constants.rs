//! The header's numbers. Compiled programs hold them, so none may ever change.

/// Status: the call did its work.
pub const CLSPECTRA_SUCCESS: i32 = 0;
/// Status: a null or misaligned pointer, a negative size, arrays that overlap, an unknown constant.
pub const CLSPECTRA_INVALID_ARGUMENT: i32 = 1;
/// Status: an array is too short, or its length cannot be right.
pub const CLSPECTRA_WRONG_LENGTH: i32 = 2;
/// Status: the plan was destroyed, or never made.
pub const CLSPECTRA_INVALID_PLAN: i32 = 3;
/// Status: there is no OpenCL driver, or no such device.
pub const CLSPECTRA_NO_DEVICE: i32 = 4;
/// Status: the device or queue cannot do this, such as doubles without double precision.
pub const CLSPECTRA_UNSUPPORTED: i32 = 5;
/// Status: the device or the host has too little memory.
pub const CLSPECTRA_OUT_OF_MEMORY: i32 = 6;
/// Status: the driver refused a kernel or a command, or failed while running it.
pub const CLSPECTRA_DEVICE_FAILED: i32 = 7;
/// Status: a fault in this library.
pub const CLSPECTRA_INTERNAL_ERROR: i32 = 8;

/// Transform: complex to complex, in floats. Transforms and directions have cuFFT's values.
pub const CLSPECTRA_C2C: i32 = 0x29;
/// Transform: real to half spectrum, in floats.
pub const CLSPECTRA_R2C: i32 = 0x2a;
/// Transform: half spectrum to real, in floats.
pub const CLSPECTRA_C2R: i32 = 0x2c;
/// Transform: complex to complex, in doubles.
pub const CLSPECTRA_Z2Z: i32 = 0x69;
/// Transform: real to half spectrum, in doubles.
pub const CLSPECTRA_D2Z: i32 = 0x6a;
/// Transform: half spectrum to real, in doubles.
pub const CLSPECTRA_Z2D: i32 = 0x6c;
/// Joined by `|` to C2C, R2C, Z2Z or D2Z: the output is real, the forward transform's magnitudes.
pub const CLSPECTRA_MAGNITUDE: i32 = 0x100;

/// Transform: the cosine transform of type I, real to real, in floats. With CLSPECTRA_INVERSE, each
/// of these eight is the type that undoes it, but for the scale: II and III change places.
pub const CLSPECTRA_DCT1: i32 = 0x200;
/// Transform: the cosine transform of type II, which is called "the DCT".
pub const CLSPECTRA_DCT2: i32 = 0x201;
/// Transform: the cosine transform of type III.
pub const CLSPECTRA_DCT3: i32 = 0x202;
/// Transform: the cosine transform of type IV.
pub const CLSPECTRA_DCT4: i32 = 0x203;
/// Transform: the sine transform of type I.
pub const CLSPECTRA_DST1: i32 = 0x204;
/// Transform: the sine transform of type II.
pub const CLSPECTRA_DST2: i32 = 0x205;
/// Transform: the sine transform of type III.
pub const CLSPECTRA_DST3: i32 = 0x206;
/// Transform: the sine transform of type IV.
pub const CLSPECTRA_DST4: i32 = 0x207;
/// Joined by `|` to a cosine or sine transform: in doubles.
pub const CLSPECTRA_DOUBLE: i32 = 0x40;
/// Joined by `|` to a cosine or sine transform: scaled to an orthogonal one in both directions, as
/// by SciPy's norm="ortho".
pub const CLSPECTRA_ORTHO: i32 = 0x400;

/// Direction: the sign -1 in the exponent. Also that of convolutions and histograms.
pub const CLSPECTRA_FORWARD: i32 = -1;
/// Direction: the sign +1 in the exponent, with no scaling.
pub const CLSPECTRA_INVERSE: i32 = 1;

/// Mode: all n + m - 1 results of a signal of n and a filter of m.
pub const CLSPECTRA_FULL: i32 = 0;
/// Mode: n results, from number (m - 1) / 2 of the full ones.
pub const CLSPECTRA_SAME: i32 = 1;
/// Mode: the |n - m| + 1 results that need no zeros beyond either array.
pub const CLSPECTRA_VALID: i32 = 2;
/// Mode: the n results of a signal that wraps around. m is at most n.
pub const CLSPECTRA_CIRCULAR: i32 = 3;
/// Joined by `|` to a mode: correlates, so the filter is reversed and conjugated.
pub const CLSPECTRA_CORRELATE: i32 = 0x100;

/// Element: uint8_t.
pub const CLSPECTRA_U8: i32 = 1;
/// Element: int8_t.
pub const CLSPECTRA_I8: i32 = 2;
/// Element: uint16_t.
pub const CLSPECTRA_U16: i32 = 3;
/// Element: int16_t.
pub const CLSPECTRA_I16: i32 = 4;
/// Element: uint32_t.
pub const CLSPECTRA_U32: i32 = 5;
/// Element: int32_t.
pub const CLSPECTRA_I32: i32 = 6;
/// Element: float.
pub const CLSPECTRA_F32: i32 = 7;
/// Element: double.
pub const CLSPECTRA_F64: i32 = 8;
/// Element: two floats, the real part and then the imaginary part.
pub const CLSPECTRA_COMPLEX_F32: i32 = 9;
/// Element: two doubles, the real part and then the imaginary part.
pub const CLSPECTRA_COMPLEX_F64: i32 = 10;

/// Order of a pixel's channels: red, green, blue.
pub const CLSPECTRA_RGB: i32 = 1;
/// Order: blue, green, red.
pub const CLSPECTRA_BGR: i32 = 2;
/// Order: red, green, blue, and alpha, which is ignored.
pub const CLSPECTRA_RGBA: i32 = 3;
/// Order: blue, green, red, and alpha, which is ignored.
pub const CLSPECTRA_BGRA: i32 = 4;

/// Device: the one that the environment variable CLSPECTRA_DEVICE names, or else the best.
pub const CLSPECTRA_DEFAULT_DEVICE: i32 = -1;
