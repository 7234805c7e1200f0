//! A launch's parameters, as its kernel declares them and as the host fills them.
//!
//! A driver takes time for each argument, so all numbers travel together in vectors of `ulong`.
//! Those come first, which leaves no gaps, and then the buffers, the tables and local memory.

use bytemuck::{NoUninit, bytes_of};

use super::frames::count_sizes;
use super::functions::element_type;
use super::listing::Listing;
use super::text::{Text, joined};
use crate::plan::ir::request::Precision;
use crate::runtime::Arg;

const WORD_BYTES: usize = 8;
const LONGEST_VECTOR: usize = 8;

/// The numbers of one launch: the kernel's own two, its first item and iteration, and [`number_list`].
#[derive(Clone)]
pub(super) struct Numbers(Vec<u8>);

impl Numbers {
    pub(super) fn new(first_item: u64, first_iteration: u64) -> Self {
        let mut numbers = Self(Vec::with_capacity(2 * LONGEST_VECTOR * WORD_BYTES));
        numbers.push([0, 0, first_item, first_iteration]);
        numbers
    }

    pub(super) fn push<N: NoUninit>(&mut self, number: N) {
        self.0.resize(self.0.len().next_multiple_of(size_of::<N>()), 0);
        self.0.extend_from_slice(bytes_of(&number));
    }

    /// Completes them with the kernel's `own` two.
    pub(super) fn with(mut self, own: [usize; 2]) -> Self {
        self.0[..2 * WORD_BYTES].copy_from_slice(bytes_of(&own.map(|number| number as u64)));
        self.0.resize(words_for(self.0.len()) * WORD_BYTES, 0);
        self
    }

    /// The arguments that carry them all, once they are complete.
    pub(super) fn arguments(&self) -> impl Iterator<Item = Arg<'_>> {
        let bytes = &self.0;
        vectors(bytes.len() / WORD_BYTES)
            .map(|(first, len)| Arg::Bytes(&bytes[first * WORD_BYTES..][..len * WORD_BYTES]))
    }
}

fn words_for(bytes: usize) -> usize {
    bytes.div_ceil(WORD_BYTES).max(LONGEST_VECTOR)
}

/// The first word and the length of each vector.
fn vectors(words: usize) -> impl Iterator<Item = (usize, usize)> {
    let from = move |first: usize| {
        Some((first, LONGEST_VECTOR.min(1 << (words - first).checked_ilog2()?)))
    };
    std::iter::successors(from(0), move |(first, len)| from(first + len))
}

/// Each with its type, its name and its bytes. They follow the four that every launch has.
fn number_list(
    listing: &Listing,
    precision: Precision,
    is_wide: bool,
) -> Vec<(&'static str, String, usize)> {
    let mut list = Vec::new();
    for (n, buffer) in listing.buffers.iter().enumerate() {
        list.push(("ulong", format!("offset_{n}"), 8));
        let (kind, bytes) = if is_wide { ("long", 8) } else { ("int", 4) };
        let sizes = 0..buffer.framed_rank.map_or(0, count_sizes);
        list.extend(sizes.map(|k| (kind, format!("size_{n}_{k}"), bytes)));
    }
    let real = precision.number();
    let scalar = |n| (real.cl_name(), format!("scalar_{n}"), real.size());
    list.extend((0..listing.scalars.len()).map(scalar));
    list
}

/// Each with its type and its name.
fn pointer_list(listing: &Listing) -> Vec<(String, String)> {
    let buffers = listing.buffers.iter().enumerate().map(|(n, buffer)| {
        let access = if buffer.is_written { "" } else { "const " };
        (format!("global {access}{} *", element_type(buffer.format).0), format!("buffer_{n}"))
    });
    let table = |n| ("global const cx *restrict ".into(), format!("table_{n}"));
    let local = |(n, _)| ("local float4 *".into(), format!("callback_local_{n}"));
    let tables = (0..listing.tables.len()).map(table);
    buffers.chain(tables).chain(listing.local_memory_of_callbacks().map(local)).collect()
}

impl Text {
    /// Gives their bytes.
    pub(super) fn define_parameters(
        &mut self,
        listing: &Listing,
        precision: Precision,
        is_wide: bool,
    ) -> usize {
        let (numbers, pointers) = (number_list(listing, precision, is_wide), pointer_list(listing));
        let mut end = 4 * WORD_BYTES;
        let starts = Vec::from_iter(numbers.iter().map(|&(_, _, bytes)| {
            end = usize::next_multiple_of(end, bytes) + bytes;
            end - bytes
        }));
        let (mut declared, mut words) = (Vec::new(), Vec::new());
        for (first, len) in vectors(words_for(end)) {
            let name = format!("words_{first}");
            declared.push(if len > 1 {
                format!("ulong{len} {name}")
            } else {
                format!("ulong {name}")
            });
            words.extend(
                (0..len).map(|at| if len > 1 { format!("{name}.s{at}") } else { name.clone() }),
            );
        }
        let unpacked = numbers.iter().zip(starts).map(|((kind, name, bytes), start)| {
            let word = &words[start / WORD_BYTES];
            match bytes {
                8 => format!(" const {kind} {name} = as_{kind}({word});"),
                _ => format!(" const {kind} {name} = as_{kind}2({word}).s{};", start / 4 % 2),
            }
        });
        let common = "const type a = words_0.s0, b = words_0.s1; \
            const ulong first_item = words_0.s2, first_iteration = words_0.s3;";
        self.define(
            "UNPACK_NUMBERS(type, a, b)",
            format_args!("{common}{}", String::from_iter(unpacked)),
        );
        declared.extend(pointers.iter().map(|(kind, name)| format!("{kind}{name}")));
        self.define("KERNEL_PARAMETERS", joined(declared));

        let pointer_bytes = 8 * pointers.len();
        let of_passes = numbers.into_iter().map(|(kind, name, _)| (format!("{kind} "), name));
        let of_passes = Vec::from_iter(pointers.into_iter().chain(of_passes));
        let declared = joined(of_passes.iter().map(|(kind, name)| format!("{kind}{name}")));
        // Inlining a function with `restrict` parameters leaves a call that Oclgrind does not know.
        self.define("PLAIN_PARAMETERS", declared.replace("restrict ", ""));
        self.define("PASS_PARAMETERS", declared);
        self.define("PASS_ARGUMENTS", joined(of_passes.iter().map(|(_, name)| name)));
        words.len() * WORD_BYTES + pointer_bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_hold_the_words_exactly_and_each_is_aligned() {
        assert_eq!(Vec::from_iter(vectors(words_for(40))), [(0, 8)]);
        assert_eq!(Vec::from_iter(vectors(23)), [(0, 8), (8, 8), (16, 4), (20, 2), (22, 1)]);
    }
}
