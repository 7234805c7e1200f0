//! What programs count on, whether clFFT's manual promises it or not.

use ocl::MemFlags;

use crate::library::*;

pub const SIGNAL: [f32; 4] = [1.0, 2.0, 3.0, 5.0];
pub const SPECTRUM: [f32; 4] = [4.0, 7.0, -2.0, -3.0];

/// The lengths, and then the strides of the input and of the output.
fn lists(plan: &Plan<'_>) -> [Vec<usize>; 3] {
    let mut rank = 0_u32;
    assert_eq!(plan.call("GetPlanDim", &[out(&mut 0_i32), out(&mut rank)]), 0);
    ["GetPlanLength", "GetPlanInStride", "GetPlanOutStride"].map(|getter| {
        let mut values = [0_usize; 3];
        assert_eq!(plan.call(getter, &[rank as usize, out(&mut values)]), 0);
        values[..rank as usize].to_vec()
    })
}

fn is_baked(plan: &Plan<'_>) -> bool {
    plan.call("GetTmpBufSize", &[out(&mut 0_usize)]) != -59
}

#[test]
fn setters_recompute_nothing() {
    let plan = OURS.plan(&new_queue(), &[8, 4]);
    plan.set("PlanLength", &[2, at(&[5_usize, 3])])
        .set("Layout", &[REAL, HERMITIAN])
        .set("PlanDim", &[3]);
    assert_eq!(lists(&plan), [[5, 3, 0], [1, 8, 0], [1, 8, 0]]);
    let (mut distances, mut scale) = ([0_usize; 2], 0_f32);
    plan.call("GetPlanDistance", &distances.each_mut().map(out));
    plan.call("GetPlanScale", &[BACKWARD as usize, out(&mut scale)]);
    assert_eq!((distances, scale), ([32; 2], 1.0 / 32.0));
    assert_eq!(plan.bake(), -50);
}

#[test]
fn baking_drops_axes_of_length_1_and_lasts_until_a_setter() {
    let plan = OURS.plan(&new_queue(), &[1, 2, 1]);
    assert!(!is_baked(&plan) && plan.bake() == 0 && is_baked(&plan));
    assert_eq!(lists(&plan), [[2], [1], [1]]);
    let mut copy = Plan { handle: 0, queue: plan.queue.clone(), ..plan };
    let context = plan.queue.context().as_ptr().addr();
    assert_eq!(OURS.call("CopyPlan", &[out(&mut copy.handle), context, plan.handle]), 0);
    assert!(lists(&copy) == lists(&plan) && !is_baked(&copy));
    assert!(!is_baked(plan.set("PlanBatchSize", &[1])));
}

#[test]
fn a_baked_plan_can_change_and_run_again() {
    let queue = new_queue();
    let (plan, data) = (OURS.plan(&queue, &[2]), upload(&queue, &[SIGNAL; 2].concat()));
    assert_eq!(plan.set("PlanDistance", &[0, 0]).forward(&[raw(&data)], &[]), 0);
    assert_eq!(plan.set("PlanBatchSize", &[0]).forward(&[raw(&data)], &[]), 0);
    plan.set("PlanDistance", &[2, 2]).set("PlanBatchSize", &[2]);
    assert_eq!(plan.forward(&[raw(&data)], &[]), 0);
    assert_close(&download(&data), &[SIGNAL.map(|x| 2.0 * x), SPECTRUM].concat());
}

#[test]
fn the_location_need_not_match_the_buffers() {
    let queue = new_queue();
    let (plan, data, unused) =
        (OURS.plan(&queue, &[2]), upload(&queue, &SIGNAL), upload(&queue, &[9.0]));
    let (direction, queues, inputs) = (FORWARD as usize, [queue.as_ptr()], [raw(&data)]);
    let no_queues = [direction, 0, at(&queues), 0, 0, 0, at(&inputs), at(&raw(&unused))];
    assert_eq!(plan.call("EnqueueTransform", &no_queues), 0);
    assert_close(&[download(&data), download(&unused)].concat(), &[4.0, 7.0, -2.0, -3.0, 9.0]);
    plan.set("ResultLocation", &[OUT_OF_PLACE]);
    let call = Call { direction: BACKWARD, inputs: &inputs, outputs: &inputs, ..Call::default() };
    assert_eq!(plan.enqueue(call), 0);
    assert_close(&download(&data), &SIGNAL);
}

#[test]
fn buffers_can_overlap_and_have_any_flags() {
    let queue = new_queue();
    let plan = OURS.plan(&queue, &[2]);
    plan.set("ResultLocation", &[OUT_OF_PLACE]).set("PlanBatchSize", &[512]);
    let whole = upload(&queue, &[SIGNAL; 768].concat());
    let input = whole.create_sub_buffer(Some(MemFlags::READ_ONLY), 256, 2048).unwrap();
    let output = whole.create_sub_buffer(Some(MemFlags::WRITE_ONLY), 512, 2048).unwrap();
    assert_eq!(plan.forward(&[raw(&input)], &[raw(&output)]), 0);
    assert_close(&download(&output), &[SPECTRUM; 512].concat());
}

#[test]
fn a_temporary_buffer_is_used_if_it_is_large_enough() {
    let (queue, len, mut bytes) = (new_queue(), 1 << 17, 0_usize);
    let plan = OURS.plan(&queue, &[len]);
    assert_eq!([plan.bake(), plan.call("GetTmpBufSize", &[out(&mut bytes)])], [0; 2]);
    for (bytes, is_used) in [(bytes, true), (bytes - 1, false)] {
        let (data, temporary) =
            (upload(&queue, &vec![1.0_f32; 2 * len]), upload(&queue, &vec![0_u8; bytes]));
        let call = Call { direction: BACKWARD, inputs: &[raw(&data)], ..Call::default() };
        assert_eq!(plan.enqueue(Call { temporary: raw(&temporary), ..call }), 0);
        assert_close(&download(&data)[..4], &[1.0, 1.0, 0.0, 0.0]);
        assert_eq!(download(&temporary).iter().any(|&byte| byte != 0), is_used);
    }
}
