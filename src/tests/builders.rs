//! What builders answer without a device, and the names under which their measurements are kept.

use std::collections::HashSet;

use super::cases::{self, Requests};
use super::devices;
use crate::array::Direction::Forward;
use crate::plan::Plan;
use crate::plan::ir::request::{Along, Precision};
use crate::program::{Builder, End, Indexing, Options, Program};
use crate::{Convolution, ConvolutionMode, Fft, Hexagon, Pipeline, RealFft, Result};

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("it should have been refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn builders_give_their_output_shapes() {
    assert_eq!(Fft::<f32>::builder([3, 5]).output_shape().unwrap(), [3, 5]);
    let real = RealFft::<f64>::builder([9, 4]).axes([1, 0]);
    assert_eq!(real.output_shape().unwrap(), [5, 4]);
    assert_eq!(real.inverse_only().output_shape().unwrap(), [5, 4]);

    let steps = Pipeline::<f32>::builder([6, 5]).axes([1]).lengths([9]).inverse_real();
    assert_eq!(steps.output_shape().unwrap(), [6, 9]);
    assert_eq!(steps.clone().sum().output_shape().unwrap(), [1]);
    let unfinished = steps.begin_repeat().forward_real();
    assert_eq!(unfinished.output_shape().unwrap(), [6, 5]);
    assert_refused(unfinished.check(), "needs a `repeat`");

    let convolution = Convolution::<f32>::builder([10, 1], [3, 4]).axes([0]);
    assert_eq!(convolution.output_shape().unwrap(), [12, 4]);
    assert_eq!(convolution.mode(ConvolutionMode::Valid).output_shape().unwrap(), [8, 4]);
}

#[test]
fn builders_find_mistakes() {
    Fft::<f32>::builder([4]).check().unwrap();
    Pipeline::<f32>::builder([4]).forward().check().unwrap();
    Convolution::<f32>::builder([4], [2]).check().unwrap();
    assert_refused(Fft::<f32>::builder([4]).axes([1]).check(), "no axis 1");
    assert_refused(Pipeline::<f32>::builder([4]).forward_real().check(), "needs real data");
    assert_refused(Convolution::<f32>::builder([4], [2, 2]).check(), "same number of axes");
}

/// No public builder makes these mistakes today, and the planner must not meet them tomorrow.
#[test]
fn the_one_builder_keeps_what_the_planner_trusts() {
    let precision = Precision::Single;
    let end = |len| End::new("the array", precision.complex(), &[len], None).unwrap();
    let start = || Builder::new(Options::new(precision), end(8)).unwrap();
    assert_refused(start().finish(end(7)), "leave the shape [8]");
    let frames = Indexing::Repeated(8);
    assert_refused(start().finish(End { indexings: vec![frames], ..end(1) }), "overlap");
    assert_refused(start().transform(Forward, false, vec![Along::new(1, 8)]), "no axis 1");

    let mut cropped = start();
    cropped
        .transform(Forward, false, vec![Along { keep: Some(2..6), ..Along::new(0, 8) }])
        .unwrap();
    cropped.transform(Forward, false, vec![Along::new(0, 8)]).unwrap();
    assert_eq!(cropped.finish(end(8)).unwrap().requests().len(), 2);
}

/// With two taps, the frames of the signal and of the results begin at the same places.
#[test]
fn overlapping_frames_do_not_run_in_place() {
    let builder = Convolution::<f32>::builder([9000], [2]).mode(ConvolutionMode::Same);
    let program = builder.spec.programs(1).unwrap().remove(0);
    assert_eq!(program.input.indexings, program.output.indexings);
    assert_refused(program.check_in_place(), "in place");
}

fn record_names(programs: Result<Vec<Program>>) -> Vec<String> {
    let limits = &devices()[0].1;
    programs.unwrap().iter().map(|it| it.record_name(limits, &it.requests()[0])).collect()
}

#[test]
fn measurements_keep_the_names_of_version_0_1() {
    let lattice = Fft::<f32>::on_lattice(Hexagon::new(2).unwrap());
    let names = [
        record_names(Fft::<f32>::builder([4, 1, 6]).axes([2, 0]).batch(1).programs()),
        record_names(RealFft::<f64>::builder([6]).in_place().programs()),
        record_names(lattice.of_box.programs()),
        record_names(lattice.box_order().of_box.programs()),
    ];
    let expected = [
        "fft [4, 1, 6] axes [2, 0] bytes [8, 8] strides [6, 1, 1] [6, 1, 1] distances 24 24 inverse false in-place false",
        "fft [6] axes [0] bytes [8, 16] strides [1] [1] distances 8 4 inverse false in-place true",
        "fft [6] axes [0] bytes [16, 8] strides [1] [1] distances 4 8 inverse true in-place true",
        "lattice [2, 6] axes [0, 1] bytes [8, 8] strides [6, 1] [6, 1] distances 12 12 inverse false in-place false",
        "lattice in box order [2, 6] axes [0, 1] bytes [8, 8] strides [6, 1] [6, 1] distances 12 12 inverse false in-place false",
        "lattice in box order [2, 6] axes [0, 1] bytes [8, 8] strides [6, 1] [6, 1] distances 12 12 inverse true in-place false",
    ];
    assert_eq!(names.concat(), expected.map(|name| format!("{name} limits 1024 232448 false")));
}

#[test]
fn other_steps_have_other_names() {
    let forward = || Pipeline::<f32>::builder([8]).forward();
    let pipelines = [forward(), forward().inverse(), forward().repeat(2), forward().conjugate()];
    let programs = pipelines.iter().map(|steps| steps.program().map(|program| vec![program]));
    let names: HashSet<_> =
        programs.chain([Fft::<f32>::builder([8]).programs()]).map(record_names).collect();
    assert_eq!(names.len(), 5);
}

#[test]
fn any_plan_can_be_kept_as_a_record() {
    let limits = &devices()[0].1;
    let chain = Pipeline::<f32>::builder([512, 512]).forward().inverse().repeat(100).requests();
    assert!(Plan::new(&chain[0], limits).unwrap().launches.iter().any(|launch| launch.is_chain()));
    let others =
        cases::small().into_iter().chain(cases::large()).flat_map(|(_, requests)| requests);
    for request in others.chain(chain) {
        let plan = Plan::new(&request, limits).unwrap();
        let kept = Plan::from_record(&request, limits, &plan.record());
        assert_eq!(kept.map(|kept| kept.launches), Some(plan.launches), "{request:?}");
    }
}
