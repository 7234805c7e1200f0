//! The plans and the kernels' source, as they were when last reviewed.
//!
//! `UPDATE_EXPECT=1 scripts/test --lib snapshots` writes the files in `snapshots/` anew.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use expect_test::expect_file;
use xxhash_rust::xxh3::xxh3_64;

use super::{cases, devices};
use crate::engine::parallel::map_in_parallel;
use crate::engine::sources;
use crate::plan::Plan;
use crate::plan::ir::map::Map;
use crate::plan::ir::pass::{Action, Pass, Place, Side, Step, Terms};
use crate::plan::ir::request::Request;

type Planned = Vec<(String, Request, Plan)>;

static PLANS: LazyLock<Vec<(&str, Planned)>> = LazyLock::new(|| {
    map_in_parallel(devices().into(), |(device, limits)| {
        let large = if device == "tiny" { Vec::new() } else { cases::large() };
        let mut planned = Vec::new();
        for (name, requests) in cases::small().into_iter().chain(large) {
            for (number, request) in (1..).zip(requests) {
                let plan = Plan::new(&request, &limits).unwrap();
                planned.push((format!("{name} #{number}"), request, plan));
            }
        }
        (device, planned)
    })
});

#[test]
fn plans_are_as_recorded() {
    for (device, planned) in &*PLANS {
        let texts = planned.iter().map(|(name, _, plan)| format!("{name}\n{}", plan_text(plan)));
        expect_file![format!("snapshots/plans-{device}.txt")].assert_eq(&texts.collect::<String>());
    }
}

/// Each request has a hash of the part that the host writes, and one of the whole source.
#[test]
fn sources_are_as_recorded() {
    let mut files = kernel_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cl"));
    files.sort_by_key(|file| std::cmp::Reverse(file.len()));
    let hash = |text: &str| xxh3_64(text.as_bytes()) as u32;
    for (device, planned) in &*PLANS {
        let mut text = String::new();
        for (name, request, plan) in planned {
            let whole = sources(request, plan).concat();
            let written = files.iter().fold(whole.clone(), |rest, file| rest.replace(file, ""));
            writeln!(text, "{:08x} {:08x} {name}", hash(&written), hash(&whole)).unwrap();
        }
        expect_file![format!("snapshots/sources-{device}.txt")].assert_eq(&text);
    }
}

fn kernel_files(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| match path.is_dir() {
        true => kernel_files(&path),
        false => vec![fs::read_to_string(path).unwrap()],
    };
    paths.flat_map(read).collect()
}

/// The digits and the geometries are written as in a tuning record; see docs/tuning.md.
fn plan_text(plan: &Plan) -> String {
    let (record, schedule) = (plan.record(), &plan.schedule);
    let lines = |word| record.lines().filter(move |line| line.starts_with(word));
    let axes = Vec::from_iter(lines("axis")).join(", ");
    let mut text = format!("  {axes}, scratch {}", schedule.scratch_points);
    if let Some(cycle) = &schedule.cycle {
        write!(text, ", {} turns of passes {:?}", cycle.turns, cycle.passes).unwrap();
    }
    for (launch, geometry) in plan.launches.iter().zip(lines("launch")) {
        write!(text, "\n  {geometry}").unwrap();
        if let Some(blocks) = &launch.blocks {
            write!(text, ", a relay of {} blocks", blocks.per_item()).unwrap();
        }
        if let Some(ring) = launch.ring() {
            write!(text, ", through a ring of {ring}").unwrap();
        }
        for pass in &schedule.passes[launch.passes()] {
            write!(text, "\n    {}", pass_text(pass)).unwrap();
        }
    }
    text + "\n"
}

fn pass_text(pass: &Pass) -> String {
    let side = |side: &Side| {
        // The stride of a digit of length 1 means nothing, unless it is the batch's.
        let mut place = side.place.clone();
        let digits = place.map.form.strides.iter_mut().zip(&side.lens).skip(1);
        digits.filter(|(_, len)| **len == 1).for_each(|(stride, _)| *stride = 0);
        place_text(&place)
            + &side.sum.as_ref().map_or(String::new(), |(it, _)| format!(" as a {}", sum_text(it)))
    };
    let steps = pass.steps.iter().map(step_text);
    let route =
        Vec::from_iter([side(&pass.load)].into_iter().chain(steps).chain([side(&pass.store)]));
    format!("tile {:?} loops {:?}: {}", pass.tile, pass.loops, route.join(" > "))
}

fn place_text(place: &Place) -> String {
    let Map { form, bends } = &place.map;
    let origin = if form.origin == 0 { String::new() } else { format!("{:+}", form.origin) };
    let lattice = if place.lattice.is_some() { " on a lattice" } else { "" };
    let frames = if place.frame.is_some() { " in frames" } else { "" };
    format!(
        "{:?} {:?}{origin}{}{lattice}{frames}",
        place.source,
        form.strides,
        " bent".repeat(bends.len())
    )
}

fn sum_text(terms: &Terms) -> String {
    format!("sum of {} on {} by {}", terms.most, terms.digit, place_text(&terms.weights))
}

fn step_text(step: &Step) -> String {
    match step {
        Step::Transform { digit, lens } => format!("transform {} on {digit}", lens[*digit]),
        Step::JoinDigits { len, .. } => format!("twiddle {len}"),
        Step::Pair(_) => "pair".into(),
        Step::Unpair(_) => "unpair".into(),
        Step::Mirror { mirror, .. } => format!("{mirror:?}"),
        Step::Gather { gather, .. } => format!("{gather:?}"),
        Step::ConvolveWithRoots { .. } => "roots".into(),
        Step::Sum { terms, .. } => sum_text(terms),
        Step::Sample(action, _) => match action {
            Action::Unary(unary) => format!("{unary:?}"),
            Action::With(verb, place) => format!("{verb:?} {}", place_text(place)),
            Action::ClearOutside => "clear".into(),
            Action::RealEnds { .. } => "real ends".into(),
            Action::Reflect { .. } => "reflect".into(),
            Action::Weigh { at, .. } => format!("weigh {at}"),
            Action::Alternate { .. } => "alternate".into(),
            Action::Custom { .. } => "custom".into(),
        },
    }
}
