//! Two passes in one launch take their blocks in any order, so no block may touch what another writes.

use std::collections::HashMap;

use fastrand::Rng;

use super::cases::Requests;
use super::interpreter::{Grid, is_within};
use crate::engine::parallel::map_in_parallel;
use crate::plan::budget::Budget;
use crate::plan::hardware::{Profile, known};
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::pass::{Loop, Pass, Side, Source};
use crate::plan::ir::request::Request;
use crate::plan::launch::blocks::Blocks;
use crate::plan::{Limits, schedules};
use crate::{Convolution, ConvolutionMode, Dct, Fft, Layout, RealFft};

/// Nests the axes in any order, with gaps.
fn any_layout(rng: &mut Rng, shape: &[usize]) -> Layout {
    let (mut order, mut strides) = (Vec::from_iter(0..shape.len()), vec![0; shape.len()]);
    rng.shuffle(&mut order);
    let mut stride = 1;
    for axis in order {
        strides[axis] = stride;
        stride = stride * shape[axis] + rng.usize(..2);
    }
    Layout::strided(strides, stride)
}

/// Its items have room for a few blocks.
fn any_request(rng: &mut Rng) -> Request {
    let lens = [2, 3, 4, 6, 16, 25, 32, 37, 64, 66, 128, 130, 263, 1024, 4096, 9000, 16384];
    let draw = || Vec::from_iter((0..rng.usize(1..=4)).map(|_| rng.choice(lens).unwrap()));
    let has_room = |shape: &Vec<usize>| (12_000..30_000).contains(&shape.iter().product::<usize>());
    let shape = std::iter::repeat_with(draw).find(has_room).unwrap();
    let is_taken = |&axis: &usize| axis + 1 == shape.len() || rng.u8(..4) > 0;
    let axes = Vec::from_iter((0..shape.len()).filter(is_taken));
    let (layout, other) = (any_layout(rng, &shape), any_layout(rng, &shape));
    let complex = Fft::<f64>::builder(&shape).axes(&axes).input_layout(layout.clone());
    let real = RealFft::<f64>::builder(&shape).axes(&axes);
    let cosine = Dct::<f64>::builder(&shape, rng.choice(super::dct::KINDS).unwrap()).axes(&axes);
    let filter = Convolution::<f64>::builder(&shape, &shape).mode(ConvolutionMode::Circular);
    let requests = match rng.u8(..8) {
        0 => complex.output_layout(other).requests(),
        1 | 2 => complex.output_layout(layout).in_place().requests(),
        3 => real.sample_layout(layout).requests(),
        4 => real.in_place().requests(),
        5 => cosine.in_place().requests(),
        6 => filter.requests(),
        _ => filter.matrix(2, 2).requests(),
    };
    rng.choice(requests).unwrap()
}

/// Visits the block, and each real number in memory, of every cell that `side` moves.
fn each_number(pass: &Pass, side: &Side, blocks: &Blocks, mut visit: impl FnMut(usize, i64)) {
    let (loops, mut lens) = (blocks.loops(pass), side.lens.clone());
    pass.loops.iter().for_each(|&digit| lens[digit] = pass.loop_len(digit));
    let (terms, stride) = side.sum.as_ref().map_or((1, 0), |(it, by)| (it.positions.len(), *by));
    let parts = 1 + i64::from(side.place.format.is_complex);
    Grid::zeros(&lens[1..]).each(|cell, _| {
        let line = loops.iter().rev().fold(0, |line, &Loop { digit, count, step }| {
            if digit == BATCH { cell[BATCH] } else { line * count + cell[digit] / step % count }
        });
        for term in (0..terms as i64).filter(|_| is_within(&side.bounds, cell)) {
            let first = parts * (side.place.map.at(cell) + term * stride);
            (first..first + parts).for_each(|number| visit(line / blocks.lines(pass), number));
        }
    });
}

fn blocks_keep_apart(request: &Request, passes: [&Pass; 2], blocks: &Blocks) -> bool {
    let buffer = |side: &Side| match side.place.source {
        Source::Input if request.in_place => Source::Output,
        ref source => source.clone(),
    };
    let [stores, loads] = [passes.map(|it| (it, &it.store)), passes.map(|it| (it, &it.load))];
    let mut is_apart = true;
    for (pass, store) in stores {
        let mut writers = HashMap::new();
        each_number(pass, store, blocks, |block, number| _ = writers.insert(number, block));
        for (pass, side) in stores.iter().chain(&loads).filter(|it| buffer(it.1) == buffer(store)) {
            each_number(pass, side, blocks, |block, number| {
                is_apart &= writers.get(&number).is_none_or(|&writer| writer == block);
            });
        }
    }
    is_apart
}

#[test]
fn no_block_touches_what_another_writes() {
    let gpu = Limits::of(&known::rocm_mi210());
    let divided = map_in_parallel((0..20).collect(), |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (request, local_memory) = (any_request(rng), 1 << rng.u8(10..14));
        let profile = Profile { cache_bytes: 1 << 20, ..gpu.profile };
        let budget = Budget::new(&request, &Limits { local_memory, profile, ..gpu.clone() });
        let mut divided = 0;
        for schedule in schedules(&request, &budget).take(2) {
            for pair in schedule.passes.windows(2).map(|pair| [&pair[0], &pair[1]]) {
                let blocks = Blocks::of(&request, pair, &budget).filter(|it| it.per_item() > 1);
                if let Some(blocks) = blocks {
                    assert!(blocks_keep_apart(&request, pair, &blocks), "seed {seed}");
                    divided += 1;
                }
            }
        }
        divided
    });
    assert!(divided.iter().sum::<usize>() >= 20);
}
