//! The `clspectra` command.

fn main() {}
