//! Turns edges into the cheapest exact way for a kernel to find a sample's bin.
//!
//! Each edge becomes a threshold, the first key at or past it, and a sample's slot is the number of
//! thresholds that it has reached. `cl/histogram/binning.cl` is the other half.

use bytemuck::{Pod, Zeroable};

use super::{EXTRA_SLOTS, Edges, Grid};
use crate::error::Result;
use crate::plan::Number;
use crate::room::{host_room, host_vec};

/// Samples of one byte are always counted by value, whatever the bins.
const BYTE_VALUES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// An integer's cell is `key >> shift`, and a table has each cell's slot. That is not needed
    /// for cells `in_order`, each of which has the slot after that of the one before.
    Cell { shift: u32, clamped: bool, in_order: bool },
    /// An estimate leaves at most one threshold in doubt.
    NearestEdge,
    /// A binary search among the thresholds that an estimate leaves in doubt.
    Search,
}

/// The kernel's `Axis`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Parameters {
    first: u32,
    last: u32,
    origin: u32,
    scale: f32,
    bias: f32,
    doubt: f32,
}

/// How a kernel finds the slot of a point.
#[derive(Debug)]
pub(crate) struct Binning {
    pub axes: Vec<Axis>,
    pub slots: usize,
    /// A group's counters for each channel, if it counts cells and not slots.
    pub cells: Option<usize>,
    /// The 32-bit words in an entry of a table.
    entry_words: usize,
}

/// How it finds the slot of a sample along one axis.
#[derive(Debug)]
pub(crate) struct Axis {
    pub method: Method,
    pub parameters: Parameters,
    pub bins: usize,
    /// Each cell's slot, or the thresholds: 32-bit words, two to a key of 64 bits.
    table: Vec<u32>,
    /// The entries that the table may have. Ranges that fill less of it share the kernel.
    room: usize,
}

impl Binning {
    pub fn new(sample: Number, grid: &Grid) -> Result<Self> {
        let axes = grid.iter().map(|edges| Axis::new(sample, edges)).collect::<Result<_>>()?;
        let entry_words = sample.bits().div_ceil(32) as usize;
        Ok(Self { axes, slots: grid.slots(), cells: None, entry_words })
    }

    /// For a kernel that only counts, and so can count the cells of a lone axis.
    pub fn counting(mut self) -> Self {
        if let [Axis { method: Method::Cell { in_order, .. }, room, .. }] = &mut *self.axes {
            (self.cells, *in_order) = (Some(*room), false);
        }
        self
    }

    /// A group's counters for each channel.
    pub fn counters(&self) -> usize {
        self.cells.unwrap_or(self.slots)
    }

    /// Whether each sample needs the table.
    pub fn looks_up_samples(&self) -> bool {
        let is_in_order = |axis: &Axis| matches!(axis.method, Method::Cell { in_order: true, .. });
        self.cells.is_none() && !self.axes.iter().all(is_in_order)
    }

    /// The entries in the table before those of `axis`, which may be one past the last.
    pub fn table_start(&self, axis: usize) -> usize {
        self.axes[..axis].iter().map(|axis| axis.room).sum()
    }

    pub fn table_words(&self) -> usize {
        self.table_start(self.axes.len()) * self.entry_words
    }

    /// The tables of all axes, one after the other.
    pub fn table(&self) -> Result<Vec<u32>> {
        let mut table = host_room(self.table_words())?;
        for (before, axis) in self.axes.iter().enumerate() {
            table.extend(&axis.table);
            table.resize(self.table_start(before + 1) * self.entry_words, 0);
        }
        Ok(table)
    }
}

impl Axis {
    fn new(sample: Number, edges: &Edges) -> Result<Self> {
        let bins = edges.bins();
        // The last bin includes its top.
        let starts = edges[..bins].iter().copied().chain([edges[bins].next_up()]);
        let thresholds = host_vec(starts.map_while(|edge| sample.threshold(edge)))?;
        let slots = bins + EXTRA_SLOTS;
        Self::by_cell(sample, &thresholds, slots)
            .unwrap_or_else(|| Self::by_estimate(sample, edges, &thresholds, slots))
    }

    /// Possible when cells of 2^k integers, none astride a threshold, are no more than the slots.
    fn by_cell(sample: Number, thresholds: &[u64], slots: usize) -> Option<Result<Self>> {
        if sample.is_float() {
            return None;
        }
        let dividing = &thresholds[thresholds.partition_point(|&key| key == 0)..];
        let common_zeros = dividing.iter().map(|key| key.trailing_zeros()).min();
        let shift = if sample.bits() == 8 { 0 } else { common_zeros.unwrap_or(sample.bits() - 1) };

        let room = slots.max(BYTE_VALUES);
        let top_cell = sample.max_key() >> shift;
        let clamped = top_cell >= room as u64;
        let (first, last) = match clamped {
            true => ((dividing.first()? >> shift) - 1, dividing.last()? >> shift),
            false => (0, top_cell),
        };
        if last - first >= room as u64 {
            return None;
        }

        let mut reached = 0;
        let slot_of = |cell: u64| {
            reached +=
                thresholds[reached..].iter().take_while(|&&key| key <= cell << shift).count();
            reached as u32
        };
        Some(host_vec((first..=last).map(slot_of)).map(|table| Self {
            method: Method::Cell {
                shift,
                clamped,
                in_order: table.is_sorted_by(|a, b| a + 1 == *b),
            },
            parameters: Parameters {
                first: first as u32,
                last: last as u32,
                origin: table[0],
                ..Default::default()
            },
            bins: slots - EXTRA_SLOTS,
            room: if clamped { room } else { table.len() },
            table,
        }))
    }

    fn by_estimate(
        sample: Number,
        edges: &Edges,
        thresholds: &[u64],
        slots: usize,
    ) -> Result<Self> {
        let (low, high) = (edges[0], edges[edges.bins()]);
        let scale = edges.bins() as f64 / (high - low);
        let (origin, origin_value) = if sample.is_float() {
            ((low as f32).to_bits(), f64::from(low as f32))
        } else {
            let key = thresholds[0].saturating_sub(1);
            (key as u32, sample.value(key))
        };
        let mut parameters = Parameters {
            last: thresholds.len() as u32 - 1,
            origin,
            scale: scale as f32,
            bias: ((origin_value - low) * scale) as f32,
            ..Default::default()
        };
        parameters.doubt = parameters.measure_doubt(sample, thresholds);

        let table = match sample.bits() {
            64 => host_vec(bytemuck::cast_slice(thresholds).iter().copied())?,
            _ => host_vec(thresholds.iter().map(|&key| key as u32))?,
        };
        let method = if parameters.doubt < 0.49 { Method::NearestEdge } else { Method::Search };
        Ok(Self { method, parameters, bins: edges.bins(), table, room: slots })
    }
}

impl Parameters {
    /// The kernel's `estimate`.
    fn estimate(&self, sample: Number, key: u64) -> f64 {
        let offset = match sample {
            Number::F32 => sample.value(key) as f32 - f32::from_bits(self.origin),
            Number::F64 => roughly(sample.value(key)) - f32::from_bits(self.origin),
            _ => (key as u32).saturating_sub(self.origin) as f32,
        };
        (offset * self.scale + self.bias).clamp(0.0, self.last as f32).into()
    }

    /// How far a sample's estimate can lie on the wrong side of a threshold. The estimate never
    /// falls as the key rises, so the two samples at each threshold are the worst.
    fn measure_doubt(&self, sample: Number, thresholds: &[u64]) -> f32 {
        // Twice the table's length, which no rounding brings back inside it.
        let everything = 2.0 * thresholds.len() as f32;
        if !self.scale.is_normal() || !self.bias.is_finite() {
            return everything;
        }
        let wrong_side = |(i, &key): (usize, &u64)| {
            let before = key.checked_sub(1).map_or(0.0, |key| self.estimate(sample, key));
            f64::max(i as f64 - self.estimate(sample, key), before - i as f64)
        };
        let measured = thresholds.iter().enumerate().map(wrong_side).fold(0.0, f64::max) as f32;
        // A device may fuse the multiply and the add, and flush denormals.
        let rounding = 4.0 * f32::EPSILON * (thresholds.len() as f32 + self.bias.abs());
        let flushing = 4.0 * f32::MIN_POSITIVE * self.scale;
        (measured + rounding + flushing).min(everything)
    }
}

/// The kernel's `roughly`: drops low bits, and saturates at both ends of the exponent.
fn roughly(value: f64) -> f32 {
    let magnitude = (value.abs().to_bits() >> 29).saturating_sub((1023 - 127) << 23);
    f32::from_bits(magnitude.min(f32::MAX.to_bits().into()) as u32).copysign(value.signum() as f32)
}

#[cfg(test)]
mod tests {
    use super::{Number::*, *};

    fn method(sample: Number, bins: usize, low: f64, high: f64) -> Method {
        Axis::new(sample, &Edges::even(bins, low, high).unwrap()).unwrap().method
    }

    #[test]
    fn common_bins_get_the_cheap_methods() {
        let cell = |shift, clamped, in_order| Method::Cell { shift, clamped, in_order };
        assert_eq!(method(U8, 7, 0.3, 200.0), cell(0, false, false));
        assert_eq!(method(U16, 4096, 0.0, 65536.0), cell(4, false, true));
        assert_eq!(method(I16, 65536, -32768.0, 32768.0), cell(0, false, true));
        assert_eq!(method(U16, 4096, 0.0, 4096.0), cell(0, true, false));
        assert_eq!(method(I32, 1000, -0.5, 999.5), cell(0, true, true));
        assert_eq!(method(U16, 1000, 17.0, 60001.0), Method::NearestEdge);
        assert_eq!(method(I32, 1000, 2e9, 2e9 + 12345.0), Method::NearestEdge);
        assert_eq!(method(F32, 2048, -3.3, 7.1), Method::NearestEdge);
        assert_eq!(method(F64, 65536, -1.0, 1.0), Method::NearestEdge);
    }

    #[test]
    fn a_poor_estimate_falls_back_on_a_search() {
        assert_eq!(method(F64, 256, 1e9, 1e9 + 1.0), Method::Search);
        assert_eq!(method(F64, 256, 0.0, 1e-300), Method::Search);
        assert_eq!(method(F32, 256, -1e300, 1e300), Method::Search);
    }
}
