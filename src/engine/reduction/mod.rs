//! Work that is no pass, since it combines many elements or items. See `cl/reduction.cl` and
//! `cl/overlap.cl`.

mod across;
mod within;

use std::sync::Arc;

pub(crate) use across::{Joiner, Joining, LEAST_WEIGHT, OpenRows};
pub(crate) use within::{PeakAxis, Reducer, Reduction};

use super::text::{Text, cl_file, literal};
use crate::error::Result;
use crate::plan::Limits;
use crate::plan::ir::request::Precision;
use crate::runtime::{Arg, Kernel};
use crate::{Device, Queue};

const GROUP_SIZE: usize = 128;

fn count(number: usize) -> Arg<'static> {
    Arg::U64(number as u64)
}

/// What the kernels' totals are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Total {
    Sum,
    Max,
    /// The sum of the products of two elements, of so many parts each.
    Products(usize),
}

pub(super) fn source(limits: &Limits, precision: Precision, total: Total) -> String {
    Text::default()
        .flag("DOUBLE_PRECISION", precision == Precision::Double)
        .flag("MAXIMUM", total == Total::Max)
        .define("CROSSED_PARTS", if let Total::Products(parts) = total { parts } else { 0 })
        .append_unrolling(limits, 0)
        .append(&[cl_file!("common/complex.cl"), cl_file!("reduction.cl")])
        .finish()
}

/// Its sizes are constants, since dividing by them would take longer than the loads.
pub(super) fn overlap_source(
    limits: &Limits,
    precision: Precision,
    [len, hop, weight_pitch]: [usize; 3],
) -> String {
    Text::default()
        .flag("DOUBLE_PRECISION", precision == Precision::Double)
        .define("LEN", len)
        .define("HOP", hop)
        .define("WEIGHT_PITCH", weight_pitch)
        .define("LEAST_WEIGHT", literal(LEAST_WEIGHT, precision))
        .append_unrolling(limits, 4)
        .append(&[cl_file!("common/complex.cl"), cl_file!("overlap.cl")])
        .finish()
}

/// Some of one source's kernels, once they are compiled.
#[derive(Clone)]
struct Kernels {
    precision: Precision,
    compiled: Vec<Arc<Kernel>>,
}

impl Kernels {
    fn new(precision: Precision) -> Self {
        Self { precision, compiled: Vec::new() }
    }

    /// Gives their source.
    fn compile(&mut self, device: &Device, total: Total, names: &[&str]) -> Result<String> {
        self.compile_from(device, source(device.limits(), self.precision, total), names)
    }

    fn compile_from(&mut self, device: &Device, source: String, names: &[&str]) -> Result<String> {
        let kernels = names.iter().map(|name| Ok(device.kernel(&source, name)?.0));
        self.compiled = kernels.collect::<Result<_>>()?;
        Ok(source)
    }

    fn number_bytes(&self) -> usize {
        self.precision.real().size()
    }

    /// Each work-item reads about `numbers_each` numbers.
    ///
    /// # Safety
    /// With `args` and any of the work-items, the kernel stays within its buffers.
    unsafe fn launch(
        &self,
        queue: &Queue,
        kernel: usize,
        args: &[Arg<'_>],
        work_items: usize,
        numbers_each: usize,
    ) -> Result<()> {
        let sizes = (GROUP_SIZE, numbers_each * self.number_bytes());
        // SAFETY: the caller's promise.
        unsafe { queue.launch_over(&self.compiled[kernel], 0..work_items, sizes, args) }
    }
}
