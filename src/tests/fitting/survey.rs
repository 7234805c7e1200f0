//! Times single launches with many geometries.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Sample, rows, surveyed_passes};
use crate::engine::{Bindings, Executable, proven_limits};
use crate::plan::budget::Budget;
use crate::plan::launch::{Launch, launch_options};
use crate::plan::{Plan, schedules};
use crate::{Buffer, Device, View};

const INPUT_BYTES: usize = 512 << 20;

struct Bench {
    device: Device,
    /// The input, the output, and every operand. Each has an eighth to spare, for half spectra.
    buffers: [Buffer<f32>; 3],
    /// Locked by the process that is timing.
    turn: File,
}

impl Bench {
    fn new(is_portable: bool, folder: &Path) -> Self {
        let mut builder = Device::builder().portable(is_portable);
        if is_portable {
            builder = builder.max_group_size(rows::PORTABLE_GROUP_SIZE);
        }
        let device = builder.open().unwrap();
        let input_bytes = INPUT_BYTES.min(device.limits().global_memory as usize / 128);
        let mut random = fastrand::Rng::with_seed(1);
        // Read as f64 too, these are ordinary numbers.
        let noise = Vec::from_iter((0..input_bytes / 4 / 64).map(|_| 1.0 + random.f32()));
        let noise = device.upload(&noise).unwrap();
        let buffers = [(); 3].map(|()| {
            let mut buffer = device.zeros(72 * noise.len()).unwrap();
            for start in (0..buffer.len()).step_by(noise.len()) {
                buffer.view_mut(start..start + noise.len()).unwrap().copy_from(&noise).unwrap();
            }
            buffer
        });
        Self { device, buffers, turn: File::create(folder.join("turn")).unwrap() }
    }

    /// In the unit of a [`Sample`].
    fn time(&self, executable: &Executable) -> f64 {
        let (request, queue) = (&executable.request, self.device.queue());
        let [input, output, operand] = self.buffers.each_ref().map(|it| (&View::from(it)).into());
        let [item_in, item_out] =
            [&request.input, &request.output].map(|side| side.distance * side.format.size());
        let room = 4 * self.buffers[0].len();
        let most = (room / 9 * 8 / item_in).min(room / item_out);
        let Plan { budget, schedule, .. } = &*executable.plan;
        let turns = schedule.cycle.as_ref().map_or(1, |cycle| cycle.turns as usize);
        let items = if budget.is_latency_bound { most.min(1) } else { most };
        let calls = if request.has_few_items { 100 } else { 3 };
        assert!(items > 0, "an item of {:?} is too large for this device", request.shape);
        let bindings = Bindings {
            input,
            output,
            framed: &[None, None],
            operands: &[operand; 4],
            scalars: &[0.01; 8],
            items,
            first_item: 0,
            first_iteration: 0,
            scratch_limit: None,
        };
        let seconds = |calls: u32| {
            let start = Instant::now();
            // SAFETY: each buffer holds so many items, and the rows have no custom code.
            (0..calls).for_each(|_| unsafe { executable.run(queue, &bindings) }.unwrap());
            queue.finish().unwrap();
            start.elapsed().as_secs_f64() / f64::from(calls)
        };
        // SAFETY: the file is open.
        let lock = |operation| unsafe { libc::flock(self.turn.as_raw_fd(), operation) };
        lock(libc::LOCK_EX);
        seconds(1);
        let best = (0..3).map(|_| seconds(calls)).fold(f64::INFINITY, f64::min);
        lock(libc::LOCK_UN);
        1e12 * best / (items * item_in * turns) as f64
    }

    /// Tries so many launches of one pass, and of two, at each place in the schedule of this rank.
    fn survey(&self, row: &str, rank: usize, counts: [usize; 2]) {
        let request = rows::request(row);
        let budget = Budget::new(&request, &proven_limits(&self.device));
        let modelled = (rank == 0).then(|| Plan::new(&request, &budget.limits).unwrap().schedule);
        let Some(schedule) = modelled.or_else(|| schedules(&request, &budget).nth(rank - 1)) else {
            return;
        };
        for options in &launch_options(&request, &schedule, &budget)[surveyed_passes(&schedule)] {
            let drawn = [1, 2].into_iter().flat_map(|passes| {
                let launches = options.iter().map(|(_, launch)| launch);
                draw(launches.filter(|it| it.geometries.len() == passes), counts[passes - 1])
            });
            for launch in drawn {
                let launches = vec![launch.clone()];
                let plan = Plan { budget: budget.clone(), schedule: schedule.clone(), launches };
                let (first_pass, record) = (launch.first_pass, plan.record());
                if let Some(built) =
                    Executable::if_it_fits(&self.device, &request, plan, &mut false)
                {
                    let (device, time) = (self.device.info().name().into(), self.time(&built));
                    println!("{}", Sample { device, row: row.into(), first_pass, time, record });
                }
            }
        }
    }
}

/// Half are the model's favourites, and the rest are drawn with a leaning to those.
fn draw<'a>(ranked: impl Iterator<Item = &'a Launch>, count: usize) -> Vec<&'a Launch> {
    let mut kinds = HashSet::new();
    let mut ranked = Vec::from_iter(ranked.filter(|launch| {
        let kind =
            launch.geometries.iter().map(|it| (it.lanes, it.group_size, it.dealing.most_radix));
        kinds.insert(Vec::from_iter(kind))
    }));
    let mut random = fastrand::Rng::with_seed(ranked.len() as u64);
    let next = |drawn| {
        let reach = if 2 * drawn < count { 0 } else { ranked.len().min(6 * count) };
        (!ranked.is_empty()).then(|| ranked.remove((reach as f64 * random.f64().powi(2)) as usize))
    };
    (0..count).map_while(next).collect()
}

/// Each line of the file `jobs` has a row, the rank of a schedule (0 for the planner's choice), and
/// two counts. NVIDIA's driver compiles one program at a time, so several processes share them.
#[test]
#[ignore = "scripts/fit-model runs it, with FOLDER set"]
fn time_launches() {
    let folder = PathBuf::from(std::env::var_os("FOLDER").unwrap());
    let mut benches = [None, None];
    for (number, job) in fs::read_to_string(folder.join("jobs")).unwrap().lines().enumerate() {
        if File::create_new(folder.join(format!("claim-{number}"))).is_ok() {
            let words = Vec::from_iter(job.split_whitespace());
            let [rank, alone, pairs] = [1, 2, 3].map(|at| words[at].parse().unwrap());
            let is_portable = rows::is_portable(words[0]);
            let bench = &mut benches[usize::from(is_portable)];
            let bench = bench.get_or_insert_with(|| Bench::new(is_portable, &folder));
            bench.survey(words[0], rank, [alone, pairs]);
        }
    }
}
