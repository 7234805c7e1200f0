//! Number types as plain data.

/// The type of a real element, or of each part of a complex one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    F16,
    F32,
    F64,
}

impl Number {
    /// The size in bytes.
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        !matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Of a float: the gap between 1 and the next number.
    pub(crate) fn epsilon(self) -> f64 {
        match self {
            Self::F16 => half::f16::EPSILON.into(),
            Self::F32 => f32::EPSILON.into(),
            _ => f64::EPSILON,
        }
    }

    /// The type's name in OpenCL C.
    pub(crate) const fn cl_name(self) -> &'static str {
        match self {
            Self::U8 => "uchar",
            Self::I8 => "char",
            Self::U16 => "ushort",
            Self::I16 => "short",
            Self::U32 => "uint",
            Self::I32 => "int",
            Self::U64 => "ulong",
            Self::F16 => "half",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }
}

/// The type of a buffer's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Format {
    pub(crate) number: Number,
    pub(crate) is_complex: bool,
}

impl Format {
    /// The size in bytes.
    pub(crate) const fn size(self) -> usize {
        self.number.size() * if self.is_complex { 2 } else { 1 }
    }
}

/// The type's name in Rust.
impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let number = format!("{:?}", self.number).to_lowercase();
        if self.is_complex { write!(f, "Complex<{number}>") } else { f.write_str(&number) }
    }
}
