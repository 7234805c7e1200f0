//! How a device's work-groups share out the pixels.

use bytemuck::{Pod, Zeroable};

use super::{Batch, MAX_AXES, Pixel, Store};
use crate::plan::Limits;
use crate::plan::hardware::{HistogramTuning, MOST_LAUNCH_ITEMS};

/// Each owner of totals finds the bin of every sample, so more than this many gain nothing.
const MAX_OWNERS: usize = 8;
/// Fewer pixels than this are not worth another group.
const LEAST_GROUP_PIXELS: usize = 1024;
/// A group's share may come out at twice its plan, and must fit its 32-bit counters.
const MAX_GROUP_PIXELS: usize = 1 << 29;
/// A work-item's samples where loops are cut short. It allows for a search of 25 turns for each,
/// and for rows so narrow that most of a team is idle.
const SHORT_LOOP_SAMPLES: usize = 96;
/// The spare totals that it may zero as well.
const SHORT_LOOP_SLOTS: usize = 4096;

/// The shape of a kernel's scan over the pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    /// Work-items in a group: a power of two.
    pub group: usize,
    /// Chunks that a work-item loads at a time; 0 if it takes single pixels.
    pub loads: usize,
    chunk_pixels: usize,
    channels: usize,
    /// Groups that keep the device busy.
    device_groups: usize,
    compute_units: usize,
    max_group_pixels: usize,
    max_launch_pixels: usize,
    /// How many spare totals a group can zero on its way.
    pub max_group_zeros: usize,
}

/// The kernel's `Scan`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Scan {
    starts: [u64; MAX_AXES],
    image_stride: u64,
    row_stride: u64,
    first_place: u64,
    image_places: u64,
    row_places: u64,
    mask_start: u64,
    weights_start: u64,
    width: u64,
    rows: u32,
    runs_per_row: u32,
    run_pixels: u32,
    team: u32,
    groups_per_image: u32,
    readers: u32,
}

/// One launch's part of a batch.
pub(crate) struct Launch {
    pub scan: Scan,
    pub groups: usize,
    /// Whose histograms its first image adds to.
    pub first_image: usize,
}

impl Scan {
    /// For inputs whose first elements lie at these offsets in their memory. An offset is negative
    /// if the memory holds only a later part.
    pub fn offset_by(
        mut self,
        samples: impl Iterator<Item = isize>,
        weights: isize,
        mask: usize,
    ) -> Self {
        for (start, offset) in
            self.starts.iter_mut().zip(samples).chain([(&mut self.weights_start, weights)])
        {
            *start = start.wrapping_add_signed(offset as i64);
        }
        self.mask_start += mask as u64;
        self
    }
}

impl Schedule {
    /// For a kernel that keeps `local_words` in local memory.
    pub fn new(
        limits: &Limits,
        pixel: &Pixel,
        image_pixels: Option<usize>,
        local_words: usize,
    ) -> Self {
        let two_fit = 2 * 4 * local_words < limits.local_memory && pixel.chunk_vectors() == 1;
        let tuning = if two_fit {
            HistogramTuning::of_small_kernel(limits)
        } else {
            HistogramTuning::of(limits)
        };
        let chunk_pixels = pixel.chunk_pixels();
        // Small images leave most of a large group idle.
        let useful = image_pixels.map_or(usize::MAX, |n| (n / chunk_pixels).max(128));
        // The largest groups have too few registers for a large chunk and the sums beside it.
        let most =
            if pixel.weight.is_some() && pixel.chunk_vectors() > 4 { 512 } else { usize::MAX };
        let group =
            1 << tuning.group.min(most).min(useful).min(limits.max_group_size).max(1).ilog2();
        Self {
            group,
            loads: (tuning.vectors_in_flight / pixel.chunk_vectors()).max(1),
            chunk_pixels,
            channels: pixel.channels,
            device_groups: (limits.compute_units * tuning.unit_items).div_ceil(tuning.group)
                * (tuning.group / group).min(4),
            compute_units: limits.compute_units,
            max_group_pixels: match limits.cuts_loops_short() {
                true => group * SHORT_LOOP_SAMPLES / (pixel.channels * pixel.arrays()),
                false => MAX_GROUP_PIXELS,
            },
            max_launch_pixels: limits.launch_elements(pixel.bytes()),
            max_group_zeros: if limits.cuts_loops_short() {
                group * SHORT_LOOP_SLOTS
            } else {
                usize::MAX
            },
        }
    }

    /// Shares out a batch that is not empty, among launches of groups that keep `store`, if they
    /// keep any. Only a batch that is too much for the device takes more than one.
    pub fn launches(&self, batch: Batch, store: Option<Store>) -> impl Iterator<Item = Launch> {
        let launch = move |batch: Batch| {
            let scan = self.scan(&batch, store);
            let per_image = scan.groups_per_image as usize * scan.readers as usize;
            Launch {
                scan,
                groups: batch.images.saturating_mul(per_image),
                first_image: batch.first_image,
            }
        };
        let fits = |part: &Batch| {
            part.images * part.image_pixels() <= self.max_launch_pixels
                && launch(*part).groups <= MOST_LAUNCH_ITEMS / self.group
        };
        batch.parts_that(&fits).into_iter().map(launch)
    }

    fn scan(&self, batch: &Batch, store: Option<Store>) -> Scan {
        let (groups, readers) = match store {
            Some(Store::Owned { .. }) => (1, self.owners(batch)),
            _ => (self.groups_per_image(batch, store), store.map_or(1, Store::windows)),
        };
        let row_steps = batch.width.div_ceil((self.chunk_pixels * self.loads).max(1));
        let team = row_steps.next_power_of_two().max(8).min(self.group);
        let runs = (groups * (self.group / team)).div_ceil(batch.rows);
        let runs = runs.max(batch.width.div_ceil(MAX_GROUP_PIXELS));
        let run_pixels = batch.width.div_ceil(runs).next_multiple_of(team * self.chunk_pixels);
        let runs_per_row = batch.width.div_ceil(run_pixels);
        let Batch { samples, places, .. } = batch;
        Scan {
            starts: [samples.start as u64; MAX_AXES],
            image_stride: samples.image as u64,
            row_stride: samples.row as u64,
            first_place: places.start as u64,
            image_places: places.image as u64,
            row_places: places.row as u64,
            mask_start: (places.start - batch.first_image * places.image) as u64,
            weights_start: places.start as u64,
            width: batch.width as u64,
            rows: batch.rows as u32,
            runs_per_row: runs_per_row as u32,
            run_pixels: run_pixels as u32,
            team: team as u32,
            groups_per_image: groups.min(batch.rows * runs_per_row) as u32,
            readers: readers as u32,
        }
    }

    /// Among how many groups an image's totals are dealt out: a power of two.
    fn owners(&self, batch: &Batch) -> usize {
        let useful =
            (self.compute_units / batch.images).min(batch.image_pixels() / LEAST_GROUP_PIXELS);
        1 << useful.clamp(1, MAX_OWNERS).ilog2()
    }

    fn groups_per_image(&self, batch: &Batch, store: Option<Store>) -> usize {
        let (words, windows) = store.map_or((0, 1), |store| (store.words(), store.windows()));
        // One image takes one even wave of groups. Several take a few, so the last wastes little.
        let waves = if batch.images > 1 { 4 } else { 1 };
        let to_fill = (waves * self.device_groups / windows).div_ceil(batch.images);
        let least_pixels =
            (self.group * self.chunk_pixels).max(words / self.channels).max(LEAST_GROUP_PIXELS);
        let most_pixels = match store {
            // Short lives keep the cache filled with what is common in this part of the data.
            Some(Store::Cache { .. } | Store::Digits { holds_all: false, .. }) => {
                self.max_group_pixels.min(1 << 16)
            }
            _ => self.max_group_pixels,
        };
        let pixels = batch.image_pixels();
        to_fill.min(pixels / least_pixels).max(pixels.div_ceil(most_pixels))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Number;
    use crate::plan::hardware::known;
    use crate::plan::histogram::{Binning, Counters, Edges, Grid};

    #[test]
    fn a_cpu_never_counts_with_atomics() {
        let pixel = Pixel::new(Number::U32, 1);
        let cpu = Limits::of(&known::pocl_cpu());
        for bins in [1 << 8, 1 << 13, 1 << 16, 1 << 21] {
            let grid = Grid::new(vec![Edges::even(bins, 0.0, bins as f64).unwrap()]).unwrap();
            let binning = Binning::new(pixel.sample, &grid).unwrap().counting();
            for (local_memory, compute_units) in [(16 << 10, 1), (32 << 10, 64), (512 << 10, 6)] {
                let limits = Limits { local_memory, compute_units, ..cpu.clone() };
                let store = Counters::new(&limits, &pixel, &binning, None).store;
                assert!(!matches!(store, Store::Cache { .. }) && 4 * store.words() <= local_memory);
                assert_eq!(Schedule::new(&limits, &pixel, None, store.words()).group, 1);
            }
        }
    }

    #[test]
    fn launches_stay_within_the_watchdog_and_within_32_bits() {
        let pixel = Pixel::new(Number::U8, 1);
        let launches = |answers, images: usize, width: usize| {
            let schedule = Schedule::new(&Limits::of(&answers), &pixel, Some(width), 256);
            let batch = Batch { images, rows: 1, width, ..Batch::default() };
            let work_items =
                schedule.launches(batch, None).map(|launch| launch.groups * schedule.group);
            work_items.inspect(|&items| assert!(u32::try_from(items).is_ok())).count()
        };
        assert_eq!(launches(known::h100(), 1, 1 << 31), 1);
        assert_eq!(launches(known::neo_iris_xe(), 1, 1 << 31), 16);
        assert_eq!(launches(known::rocm_mi210(), 1 << 25, 16), 2);
    }
}
