//! The functions that the host writes: one that lists each pass's steps, and the caller's own code.

use super::diagnostics::{CUSTOM_START, FUNCTIONS_START, OWN_START};
use super::frames::count_sizes;
use super::listing::Listing;
use super::text::Text;
use crate::plan::{Format, Number};

/// The type that a kernel indexes, and how many of those make an element.
pub(super) fn element_type(format: Format) -> (String, usize) {
    let name = format.number.cl_name();
    match (format.is_complex, format.number == Number::F16) {
        (true, false) => (format!("{name}2"), 1),
        (true, true) => (name.to_owned(), 2),
        (false, _) => (name.to_owned(), 1),
    }
}

impl Text {
    pub(super) fn append_functions(&mut self, listing: &Listing) {
        self.line("\n// ---- from the host");
        for buffer in
            listing.buffers.iter().filter(|it| it.is_written && it.format.number.is_integer())
        {
            self.define(
                "ROUNDED",
                format_args!("convert_{}_sat_rte", element_type(buffer.format).0),
            );
        }
        self.append_custom_code(listing);
        for (number, steps) in listing.steps.iter().enumerate() {
            self.line(format_args!(
                "INLINE void pass_{number}(Tile *tile, PLAIN_PARAMETERS, ulong first_item, ulong first_iteration) {{"
            ));
            for (n, buffer) in listing.buffers.iter().enumerate() {
                self.line(format_args!(
                    "    buffer_{n} += offset_{n} * {};",
                    element_type(buffer.format).1
                ));
                if let Some(count) = buffer.framed_rank.map(count_sizes) {
                    let fill = |k| format!(" sizes_{n}[{k}] = size_{n}_{k};");
                    let filled: String = (0..count).map(fill).collect();
                    self.line(format_args!("    index_t sizes_{n}[{count}];{filled}"));
                }
            }
            if !listing.customs.is_empty() {
                // C has no empty arrays, and with an initialiser Mesa would keep this one in memory.
                let last = listing.scalars.iter().max().unwrap_or(&0);
                self.line(format_args!("    real scalars[{}];", last + 1));
                for (n, number) in listing.scalars.iter().enumerate() {
                    self.line(format_args!("    scalars[{number}] = scalar_{n};"));
                }
            }
            for step in steps {
                self.line(format_args!("    {step}"));
            }
            self.line("}");
        }
    }

    /// Each piece keeps the caller's own line numbers, and knows its buffers by the caller's names.
    fn append_custom_code(&mut self, listing: &Listing) {
        let mut defined = vec![""];
        for (number, (custom, buffers)) in listing.customs.iter().enumerate() {
            if !defined.contains(&&*custom.functions) {
                defined.push(&custom.functions);
                self.line(FUNCTIONS_START).line(&custom.functions).line("").line(OWN_START);
            }
            let parameter = |((name, _), &buffer): (&(String, usize), &usize)| {
                format!(", global const {} *{name}", element_type(listing.buffers[buffer].format).0)
            };
            let buffers = custom.buffers.iter().zip(buffers).map(parameter);
            let elements = custom.elements.iter().map(|(name, _)| format!(", const cx {name}"));
            let operands: String = buffers.chain(elements).collect();
            self.line(format_args!(
                "INLINE cx custom_{number}(cx x, const ulong item, const long *index, \
                 const ulong iteration, const real *scalars{operands}) {{"
            ));
            self.line(CUSTOM_START)
                .line(&custom.code)
                .line("")
                .line("; return x; }")
                .line(OWN_START);
        }
    }
}
