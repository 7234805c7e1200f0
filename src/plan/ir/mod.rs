//! What all stages of planning speak of, as plain data: a request going in, and passes coming out.

pub(crate) mod callback;
pub(crate) mod cells;
pub(crate) mod cosine;
pub(crate) mod frames;
pub(crate) mod lattice;
pub(crate) mod map;
pub(crate) mod number;
pub(crate) mod pairs;
pub(crate) mod pass;
pub(crate) mod request;
