//! The caller's functions that stand in for the load of the input or the store of the output.

use super::pass::Source;
use super::request::Request;

/// A function in OpenCL C that loads or stores one element. `cl/common/callbacks.cl` has its forms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// What it is called in `source`.
    pub name: String,
    /// Its definition, with whatever that needs.
    pub source: String,
    /// Unless this is 0, it also takes so much local memory, which a work-group shares.
    pub local_bytes: usize,
}

/// The only way to the elements of an input or output. It is called once for each of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Callback {
    pub(crate) function: Function,
    /// The operand that holds the imaginary parts, if they have a buffer of their own.
    pub(crate) imaginary: Option<usize>,
    pub(crate) user_data: Option<usize>,
}

/// Whether OpenCL C can have a function or a variable of this name, unless the name is taken.
pub(crate) fn is_c_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_in_name)
}

pub(crate) fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl Request {
    pub(crate) fn callback_at(&self, source: &Source) -> Option<&Callback> {
        match source {
            Source::Input => self.input.callback.as_deref(),
            Source::Output => self.output.callback.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn callbacks(&self) -> impl Iterator<Item = &Callback> {
        [&self.input, &self.output].into_iter().filter_map(|access| access.callback.as_deref())
    }

    /// Whether a callback has the memory of `source`, which may then hold anything in any way.
    pub(crate) fn leaves_to_callback(&self, source: &Source) -> bool {
        self.callback_at(source).is_some() || (self.in_place && self.callbacks().next().is_some())
    }

    pub(crate) fn local_bytes_of_callbacks(&self) -> usize {
        self.callbacks().map(|it| it.function.local_bytes).fold(0, usize::saturating_add)
    }
}
