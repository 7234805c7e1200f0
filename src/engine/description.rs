//! A plan's account of itself.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::executable::{Executable, Preparation};
use super::source::KernelSource;
use crate::plan::Plan;
use crate::plan::ir::pass::{Pass, Source};
use crate::plan::ir::request::Request;
use crate::plan::kernel::cpu::VectorTile;
use crate::plan::kernel::deals::Move;
use crate::plan::kernel::geometry::Geometry;
use crate::runtime::{Build, Kernel, Origin};

const EXTENDED_LOCAL_MEMORY: &str = "extended local memory";

/// What a plan does, and what it took to build. `Display` gives a line for each pass, with the
/// steps that it holds. Its wording may change.
#[derive(Clone)]
pub struct Description {
    /// The text is written only when it is asked for.
    plans: Vec<(Arc<Request>, Arc<Plan>)>,
    /// The passes are those of the first so many.
    listed: usize,
    /// The pass of a kernel that has no plan, and the sources of such kernels.
    other_pass: Option<String>,
    other_sources: Arc<[String]>,
    private_memory: usize,
    capabilities: Vec<&'static str>,
    compile_time: Duration,
    cache_hit: bool,
}

impl Description {
    /// The passes of the first executables, and the needs of all. They were prepared at the same time.
    pub(crate) fn new(
        prepared: &[(Arc<Executable>, Preparation)],
        listed: usize,
        other_sources: Vec<String>,
    ) -> Self {
        let executables = || prepared.iter().map(|(executable, _)| executable);
        let launches = || executables().flat_map(|executable| &executable.plan.launches);
        let kernels = || executables().flat_map(|executable| &executable.kernels);
        let used = [
            (EXTENDED_LOCAL_MEMORY, kernels().any(|kernel| kernel.uses_extended_local_memory)),
            ("relay", executables().any(|e| e.plan.has_relay())),
            ("chain", launches().any(|launch| launch.is_chain())),
            ("cache hints", executables().any(|e| e.plan.has_cache_hints(&e.request))),
            ("register limit", kernels().any(|kernel| kernel.has_register_limit)),
            ("load limit", executables().any(|e| e.plan.limits_loads())),
            ("vector lanes", executables().any(|e| e.plan.uses_vector_lanes())),
        ];
        Self {
            plans: executables().map(|e| (e.request.clone(), e.plan.clone())).collect(),
            listed,
            other_pass: None,
            other_sources: other_sources.into(),
            private_memory: kernels().map(|kernel| kernel.private_memory()).max().unwrap_or(0),
            capabilities: used
                .iter()
                .filter(|(_, is_used)| *is_used)
                .map(|(name, _)| *name)
                .collect(),
            compile_time: prepared.iter().map(|(_, it)| it.time).max().unwrap_or_default(),
            cache_hit: prepared.iter().all(|(_, preparation)| !preparation.compiled),
        }
    }

    /// Of one pass that needs no scratch.
    pub(super) fn of_one_kernel(
        kernel: &Kernel,
        pass: String,
        source: String,
        extends_local_memory: bool,
        build: Build,
    ) -> Self {
        Self {
            plans: Vec::new(),
            listed: 0,
            other_pass: Some(pass),
            other_sources: [source].into(),
            private_memory: kernel.private_memory(),
            capabilities: Vec::from_iter(extends_local_memory.then_some(EXTENDED_LOCAL_MEMORY)),
            compile_time: build.time,
            cache_hit: build.origin != Origin::Compiled,
        }
    }

    /// How many times the data is loaded and stored. The passes that a loop repeats count once.
    pub fn passes(&self) -> usize {
        self.count(|plan| plan.schedule.passes.len())
    }

    /// How many kernels a batch takes. It is less than the passes where two share a launch.
    pub fn launches(&self) -> usize {
        self.count(|plan| plan.launches.len())
    }

    fn count(&self, of_plan: impl Fn(&Plan) -> usize) -> usize {
        let planned: usize = self.plans[..self.listed].iter().map(|(_, plan)| of_plan(plan)).sum();
        planned + self.other_pass.iter().len()
    }

    /// The exact OpenCL C of each program that building the plan gave to the compiler, or found in
    /// the cache. The first are those of the [`launches`](Self::launches), in their order.
    ///
    /// ```
    /// use clspectra::{Device, Fft};
    ///
    /// let fft = Fft::<f32>::builder([4]).build(&Device::best()?)?;
    /// assert!(fft.describe().sources()[0].contains("kernel"));
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn sources(&self) -> Vec<String> {
        let planned = self.plans.iter().flat_map(|(request, plan)| sources(request, plan));
        planned.chain(self.other_sources.iter().cloned()).collect()
    }

    /// Scratch for each item that is being worked on.
    pub fn scratch_bytes(&self) -> usize {
        self.plans.iter().map(|(_, plan)| plan.scratch_bytes()).max().unwrap_or(0)
    }

    /// The most private memory that the driver reports for a pass's kernel, in bytes. On a GPU this
    /// is what the compiler could not keep in registers, and a fast kernel has little or none.
    /// Drivers differ in whether they count a work-item or a hardware thread, and on a CPU the figure
    /// means nothing.
    pub fn private_memory(&self) -> usize {
        self.private_memory
    }

    /// The names of the vendor capabilities in use.
    pub fn capabilities(&self) -> &[&'static str] {
        &self.capabilities
    }

    /// The time taken to plan, to compile or load the kernels, and to make the tables.
    pub fn compile_time(&self) -> Duration {
        self.compile_time
    }

    /// Whether every kernel came from the cache in memory or on disk.
    pub fn cache_hit(&self) -> bool {
        self.cache_hit
    }
}

/// The OpenCL C of each launch.
pub(crate) fn sources(request: &Request, plan: &Plan) -> Vec<String> {
    KernelSource::of_each_launch(request, plan).into_iter().map(|source| source.text).collect()
}

fn summary(request: &Request, plan: &Plan, pass: &Pass, geometry: &Geometry) -> String {
    let arrangement = geometry.arrange(pass);
    let mut transforms: Vec<String> = Vec::new();
    for step in &arrangement.moves {
        let Move::Stage { deal, span } = *step else { continue };
        let radix = arrangement.deals[deal].radix;
        match transforms.last_mut().filter(|_| span > 1) {
            Some(radices) => radices.push_str(&format!("x{radix}")),
            None => transforms.push(radix.to_string()),
        }
    }
    let [from, to] = [&pass.load, &pass.store].map(|side| match side.place.source {
        Source::Input => "input",
        Source::Output => "output",
        _ => "scratch",
    });
    let steps = Vec::from_iter(pass.operations.iter().map(|&at| request.operations[at].name()));
    let route = format!(
        "{from} to {to}, steps [{}], radices [{}]",
        steps.join(", "),
        transforms.join(", ")
    );
    if let Some(tile) = VectorTile::of(pass, &plan.budget) {
        return format!("{route}, {} lines in a vector", tile.lanes);
    }
    format!(
        "{route}, {} lines on {} work-items, {} exchanges{}",
        geometry.lanes,
        geometry.group_size,
        arrangement.exchanges().count(),
        if geometry.in_parts { " in parts" } else { "" },
    )
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut passes = Vec::from_iter(self.other_pass.clone());
        for (request, plan) in &self.plans[..self.listed] {
            for launch in &plan.launches {
                let joint = match launch.blocks {
                    Some(_) if plan.has_relay() => ", in a relay",
                    Some(_) => ", staggered",
                    None if launch.is_chain() => ", in a chain",
                    None => "",
                };
                let each = plan.schedule.passes[launch.passes()].iter().zip(&launch.geometries);
                passes.extend(
                    each.map(|(pass, geometry)| summary(request, plan, pass, geometry) + joint),
                );
            }
        }
        for (number, pass) in (1..).zip(passes) {
            writeln!(f, "pass {number}: {pass}")?;
        }
        let (scratch, time) = (self.scratch_bytes(), self.compile_time);
        let origin = if self.cache_hit { "from the cache" } else { "compiled" };
        write!(f, "{scratch} bytes of scratch per item; {origin} in {time:.1?}")
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Description").field(&self.to_string()).field(&self.capabilities).finish()
    }
}
