//! What a work-group keeps in local memory.

use super::{Binning, Pixel, Summing};
use crate::plan::Limits;
use crate::plan::hardware::{BANKS, HistogramTuning};

/// Left free for what compilers put in local memory themselves.
const RESERVED_WORDS: usize = 64;
/// Each window reads all the data; more than this many cost more than global atomics do.
const MAX_WINDOWS: usize = 10;
const MAX_CACHE_LINES: usize = 4096;
const MAX_WAITING_SLOTS: usize = 1024;
/// Each copy of a sum is handed in by itself, so many cost more than they save.
const MAX_LINE_COPIES: usize = 4;
/// The fewest and the most digits that a line has on either side of those of its first term.
const LINE_MARGINS: [usize; 2] = [1, 3];

/// How a group keeps its counters in local memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Store {
    /// Copies of a window of the counters, which is all of them if `windows` is 1. Samples outside
    /// the window go to `spare` places past its end.
    Window { window: usize, windows: usize, spare: usize, copies: usize, padded: bool },
    /// A cache of the first counters to be met. The others go straight to the totals.
    Cache { lines: usize },
    /// None: the group alone adds to its part of the totals, and lists up to `waiting` slots first.
    Owned { waiting: usize },
    /// For weights: a cache whose lines each hold a tag and a few digits of one sum. Unless it
    /// `holds_all`, sums share lines, and the first to come keeps one.
    Digits { lines: usize, line_digits: usize, copies: usize, holds_all: bool },
}

/// What a counting kernel keeps in local memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counters {
    pub store: Store,
    /// The size of the binning's table if it is copied there, or else 0.
    pub table_words: usize,
}

impl Counters {
    /// `image_pixels` is how many pixels each image has to count, where that is known.
    pub fn new(
        limits: &Limits,
        pixel: &Pixel,
        binning: &Binning,
        image_pixels: Option<usize>,
    ) -> Self {
        let tuning = HistogramTuning::of(limits);
        let (table_words, words) = share_local_memory(limits, binning);
        let counters = pixel.histograms() * binning.counters();
        let padded = limits.is_gpu;
        let spare = if limits.merges_increments() { 1 } else { BANKS };
        let plain = |windows| Store::Window {
            window: counters.div_ceil(windows),
            windows,
            spare,
            copies: 1,
            padded,
        };
        // On a CPU, owning totals takes each core one reading of the data.
        let is_alone = limits.counts_alone();
        let most_windows =
            if is_alone { MAX_WINDOWS.min(limits.compute_units) } else { MAX_WINDOWS };
        let Some(mut store) = (1..=most_windows).map(plain).find(|store| store.words() <= words)
        else {
            let store = match is_alone {
                true => Store::Owned { waiting: words.clamp(1, MAX_WAITING_SLOTS) },
                false => Store::Cache { lines: 1 << (words / 2).clamp(2, MAX_CACHE_LINES).ilog2() },
            };
            return Self { store, table_words };
        };

        // Clearing and adding up more words than there are samples would be the larger cost.
        let samples = image_pixels.map_or(usize::MAX, |n| n.saturating_mul(pixel.histograms()));
        let room = words.min(tuning.copies_bytes / 4).min(samples);
        for copies in (1..=tuning.max_copies.ilog2()).map(|bits| 1 << bits) {
            let padded = padded && copies < BANKS / 4;
            let copied = Store::Window { window: counters, windows: 1, spare, copies, padded };
            if copied.words() <= room {
                store = copied;
            }
        }
        Self { store, table_words }
    }

    /// For a kernel that adds up weights.
    pub fn of_sums(
        limits: &Limits,
        pixel: &Pixel,
        binning: &Binning,
        summing: Summing,
        image_pixels: Option<usize>,
    ) -> Self {
        let (table_words, words) = share_local_memory(limits, binning);
        let sums = pixel.histograms() * binning.slots * summing.sums();
        let tuning = HistogramTuning::of(limits);
        // Room to spare goes to longer lines first, and then to copies.
        let ample = words.min(tuning.copies_bytes / 4).min(image_pixels.unwrap_or(usize::MAX));
        let [least, most] = LINE_MARGINS.map(|margin| summing.term_digits() + 2 * margin);
        let line_digits = (ample / sums).saturating_sub(1).clamp(least, most);
        let most_copies = if limits.counts_alone() { 1 } else { tuning.max_copies };
        let copies = ample / (sums * (1 + line_digits));
        let copies = 1 << copies.clamp(1, most_copies.min(MAX_LINE_COPIES)).ilog2();
        let room = (words / (1 + line_digits)).max(1);
        let (lines, holds_all) = (room.min(sums * copies), sums <= room);
        Self { store: Store::Digits { lines, line_digits, copies, holds_all }, table_words }
    }
}

/// The words of local memory for the binning's table, and those that are left.
fn share_local_memory(limits: &Limits, binning: &Binning) -> (usize, usize) {
    let words = (limits.local_memory / 4).saturating_sub(RESERVED_WORDS);
    let is_local =
        limits.is_gpu && binning.looks_up_samples() && binning.table_words() <= words / 3;
    let table_words = if is_local { binning.table_words() } else { 0 };
    (table_words, words - table_words)
}

impl Store {
    pub fn words(self) -> usize {
        match self {
            Self::Window { window, windows, spare, copies, padded } => {
                let places = if windows > 1 { window + spare } else { window };
                copies * if padded { places + places / BANKS } else { places }
            }
            Self::Cache { lines } => 2 * lines,
            Self::Owned { waiting } => waiting,
            Self::Digits { lines, line_digits, .. } => lines * (1 + line_digits),
        }
    }

    pub fn windows(self) -> usize {
        match self {
            Self::Window { windows, .. } => windows,
            _ => 1,
        }
    }
}
