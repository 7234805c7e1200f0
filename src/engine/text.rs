//! The text of a program, as the host puts it together.

use std::fmt::{Display, Write};

use crate::plan::Limits;
use crate::plan::ir::lattice::LatticeMap;
use crate::plan::ir::request::Precision;

/// The text of a file of `cl/`, under a line that names it.
macro_rules! cl_file {
    ($path:literal) => {
        concat!(
            "\n// ---- cl/",
            $path,
            "\n",
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cl/", $path))
        )
    };
}
pub(super) use cl_file;

#[derive(Default)]
pub(super) struct Text(String);

pub(super) fn joined<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

pub(super) fn braces<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("{{{}}}", joined(items))
}

/// Single precision needs its suffix on devices without doubles.
pub(super) fn literal(value: f64, precision: Precision) -> String {
    match precision {
        Precision::Single => format!("{:e}f", value as f32),
        Precision::Double => format!("{value:e}"),
    }
}

impl Text {
    pub(super) fn line(&mut self, line: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{line}");
        self
    }

    pub(super) fn define(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        self.line(format_args!("#define {name} {value}"))
    }

    pub(super) fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.define(name, u8::from(value))
    }

    pub(super) fn append(&mut self, files: &[&str]) -> &mut Self {
        self.0.extend(files.iter().copied());
        self
    }

    /// Ends the host's definitions with what `EACH` needs for counts up to `most`.
    pub(super) fn append_unrolling(&mut self, limits: &Limits, most: usize) -> &mut Self {
        self.flag("OPTIMISES_SOURCE", limits.optimises_source);
        self.flag("UNROLLS_LOOPS", limits.unrolls_loops());
        if !limits.unrolls_loops() {
            self.define("REPEAT_0(i, body)", "");
            for last in 0..most {
                self.define(
                    format_args!("REPEAT_{}(i, body)", last + 1),
                    format_args!("REPEAT_{last}(i, body) {{ const int i = {last}; body; }}"),
                );
            }
        }
        self.append(&[cl_file!("common/unrolling.cl")])
    }

    /// Gives the file that these maps of one lattice need, if there are any.
    pub(super) fn define_lattice(&mut self, maps: &[LatticeMap]) -> &'static str {
        let Some(first) = maps.first() else { return "" };
        let matrix = |map: &LatticeMap| braces(map.matrix().into_iter().map(braces));
        self.define("LATTICE_RANK", first.rank)
            .define("LATTICE_N", first.n)
            .define("LATTICE_MAPS", braces(maps.iter().map(matrix)))
            .define("LAST_LATTICE_MAP", maps.len() - 1);
        cl_file!("common/lattice.cl")
    }

    pub(super) fn finish(&mut self) -> String {
        std::mem::take(&mut self.0)
    }
}
