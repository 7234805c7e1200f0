//! Makes room for callbacks: for their names in a kernel's source, and for their local memory.

use std::collections::BTreeSet;

use super::listing::Listing;
use super::text::{Text, cl_file};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Limits;
use crate::plan::budget::LEAST_LOCAL_MEMORY;
use crate::plan::ir::callback::{Function, is_in_name};
use crate::plan::ir::request::{Precision, Request};

/// Callbacks that take local memory tend to index it by work-item, and to count on small groups.
const MOST_SHARING_WORK_ITEMS: usize = 64;

/// A callback needs these as they are: keywords, and the parts of vectors. We declare none of them.
const KEPT_WORDS: [&str; 13] =
    ["struct", "union", "enum", "x", "y", "z", "w", "s0", "s1", "lo", "hi", "even", "odd"];

/// What callbacks with local memory leave of the limits that a device reports, if there are any.
pub(super) fn limits_beside_callbacks(request: &Request, all: &Limits) -> Result<Option<Limits>> {
    let taken = request.local_bytes_of_callbacks();
    let most = all.local_memory.saturating_sub(2 * LEAST_LOCAL_MEMORY);
    if taken > most {
        let message =
            format!("the callbacks take {taken} bytes of local memory, but the limit is {most}");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let max_group_size = all.max_group_size.min(MOST_SHARING_WORK_ITEMS);
    let left = || Limits { local_memory: all.local_memory - taken, max_group_size, ..all.clone() };
    Ok((taken > 0).then(left))
}

impl Listing {
    /// The number and the bytes of each callback that takes local memory.
    pub(super) fn local_memory_of_callbacks(&self) -> impl Iterator<Item = (usize, usize)> {
        self.callbacks.iter().map(|it| it.local_bytes).enumerate().filter(|&(_, bytes)| bytes > 0)
    }
}

impl Text {
    /// Puts the callbacks before all else, so that they meet none of our names. Their own get a
    /// prefix, and their macros end with them. Gives the file that calls them.
    pub(super) fn prepend_callbacks(
        &mut self,
        functions: &[Function],
        precision: Precision,
    ) -> &'static str {
        if functions.is_empty() {
            return "";
        }
        let ours = self.finish();
        if precision == Precision::Double {
            self.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
        }
        for (number, Function { name, source, .. }) in functions.iter().enumerate() {
            let code = without_comments(source);
            let (macros, mut names) = declarations(&code);
            names.insert(name);
            // A driver's built-in function can be a macro, which has to come back.
            for name in names.union(&macros) {
                self.line(format_args!("#pragma push_macro(\"{name}\")"));
            }
            for name in names.difference(&macros) {
                self.define(name, format_args!("callback_{number}_{name}"));
            }
            self.line("#line 1 \"callback\"").line(source).line("").line("#line 1 \"clspectra\"");
            for name in names.union(&macros) {
                self.line(format_args!("#undef {name}\n#pragma pop_macro(\"{name}\")"));
            }
        }
        self.append(&[&ours]);
        cl_file!("common/callbacks.cl")
    }
}

/// Continued lines are joined too.
fn without_comments(source: &str) -> String {
    let source = source.replace("\\\r\n", "").replace("\\\n", "");
    let (mut code, mut rest) = (String::new(), &*source);
    while let Some(start) = ["//", "/*"].into_iter().filter_map(|mark| rest.find(mark)).min() {
        let (end, space) = if rest[start..].starts_with("//") { ("\n", "\n") } else { ("*/", " ") };
        code.extend([&rest[..start], space]);
        rest = rest[start + 2..].split_once(end).map_or("", |(_, after)| after);
    }
    code + rest
}

/// Names, numbers and single marks.
fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_inclusive(|c| !is_in_name(c)).flat_map(|piece| {
        <[_; 2]>::from(piece.split_at(piece.find(|c| !is_in_name(c)).unwrap_or(piece.len())))
    });
    pieces.filter(|token| !token.trim().is_empty())
}

/// The macros that `code` defines, and the names that it declares outside all brackets, with
/// the constants of its enums there.
fn declarations(code: &str) -> (BTreeSet<&str>, BTreeSet<&str>) {
    let (mut macros, mut names) = (BTreeSet::new(), BTreeSet::new());
    let (mut depth, mut is_in_value, mut is_in_enum, mut last) = (0, false, false, "");
    for line in code.lines() {
        if let Some(directive) = line.trim_start().strip_prefix('#') {
            let mut words = tokens(directive);
            macros.extend(words.next().filter(|&word| word == "define").and(words.next()));
            continue;
        }
        for token in tokens(line) {
            let is_name =
                last.starts_with(|c: char| c.is_ascii_alphabetic()) && !KEPT_WORDS.contains(&last);
            let declares = depth == 0 || (depth == 1 && is_in_enum);
            if declares && !is_in_value && is_name && "([{=,;}".contains(token) {
                names.insert(last);
            }
            if declares && "=,;}".contains(token) {
                is_in_value = token == "=";
            }
            if depth == 0 && ["enum", "(", "[", "=", ";"].contains(&token) {
                is_in_enum = token == "enum";
            }
            depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
            last = token;
        }
    }
    (macros, names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_source_declares_at_its_top_is_renamed() {
        let code = without_comments(
            "# define GAIN(x) \\\n sqrt(x);\n/* int gone; */ typedef struct { float a; } Point; // b;\n\
             constant float turn = M_PI_F, x = 1, table[2] = {1, 2}; enum { re = CHAR_BIT, im };\n\
             __attribute__((always_inline)) float2 mul(float2 a)\n{ float real; return sin(a); }",
        );
        let (macros, names) = declarations(&code);
        assert_eq!(Vec::from_iter(macros), ["GAIN"]);
        assert_eq!(Vec::from_iter(names), ["Point", "im", "mul", "re", "table", "turn"]);
    }
}
