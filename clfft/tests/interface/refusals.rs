//! Each mistake gives its status.

use crate::habits::SIGNAL;
use crate::library::*;

#[test]
fn an_unknown_handle_is_refused_by_every_function() {
    let sides =
        ["Layout", "ResultLocation", "PlanPrecision", "PlanScale", "PlanBatchSize", "PlanDim"]
            .into_iter()
            .chain([
                "PlanLength",
                "PlanInStride",
                "PlanOutStride",
                "PlanDistance",
                "PlanTransposeResult",
            ]);
    let accessors = sides.flat_map(|name| [format!("Get{name}"), format!("Set{name}")]);
    let others = [
        "BakePlan",
        "EnqueueTransform",
        "GetPlanContext",
        "GetTmpBufSize",
        "SetPlanCallback",
        "LocalMemSize",
    ];
    for name in accessors.chain(others.map(String::from)) {
        assert_eq!([0, usize::MAX].map(|handle| OURS.call(&name, &[handle])), [4102; 2], "{name}");
    }
    assert_eq!(OURS.call("CopyPlan", &[out(&mut 0_usize)]), 4102);
    assert_eq!(OURS.call("DestroyPlan", &[out(&mut 0_usize)]), 4102);
}

#[test]
fn bad_arguments_are_refused() {
    let queue = new_queue();
    let (plan, context) = (OURS.plan(&queue, &[8, 4]), queue.context().as_ptr().addr());
    let (mut room, lengths, queues) = ([0_usize; 4], [2_usize, 0, 2, 2], [queue.as_ptr(); 2]);
    let (room, huge, text) = (out(&mut room), [usize::MAX; 2], at(c"f"));
    for (arguments, status) in [
        ([room, context, 4, at(&lengths)], 4097),
        ([room, context, 2, at(&lengths)], -50),
        ([room, context, 2, at(&huge)], -50),
        ([room, context, 1, 0], -37),
        ([0, context, 1, at(&lengths)], -37),
        ([room, 0, 1, at(&lengths)], -34),
    ] {
        assert_eq!(OURS.call("CreateDefaultPlan", &arguments), status, "{arguments:?}");
    }
    for (name, arguments, status) in [
        ("GetPlanLength", &[3, room][..], -49),
        ("GetPlanBatchSize", &[0], -37),
        ("SetPlanInStride", &[2, 0], -37),
        ("SetPlanPrecision", &[3], 4097),
        ("SetResultLocation", &[3], -50),
        ("SetLayout", &[REAL, REAL], 4097),
        ("SetLayout", &[INTERLEAVED, 6], -50),
        ("SetPlanCallback", &[0, text], -50),
        ("SetPlanCallback", &[text, text, 0, 2], -50),
        ("SetPlanCallback", &[text, text, 0, PRE, room, 2], 4097),
        ("BakePlan", &[2, at(&queues)], 4097),
        ("BakePlan", &[1, at(&queues), 0, room], 4097),
        ("BakePlan", &[1, 0], -37),
        ("BakePlan", &[1, at(&0_usize)], -36),
    ] {
        assert_eq!(plan.call(name, arguments), status, "{name} {arguments:?}");
    }
}

#[test]
fn impossible_plans_do_not_bake() {
    let (queue, lengths) = (new_queue(), [8_usize, 4, 2]);
    let (overlapping, endless) = ([1_usize, 1], [usize::MAX; 2]);
    type Setters<'a> = &'a [(&'a str, &'a [usize])];
    let apart = ("ResultLocation", &[OUT_OF_PLACE][..]);
    let cases: [(Setters<'_>, i32); 9] = [
        (&[("Layout", &[REAL, HERMITIAN_PLANAR])], 4102),
        (&[("Layout", &[INTERLEAVED, PLANAR])], 4102),
        (&[("PlanDistance", &[32, 64])], 4102),
        (&[("PlanLength", &[3, at(&lengths)])], 4102),
        (&[apart, ("PlanOutStride", &[2, at(&overlapping)])], 4102),
        (&[apart, ("PlanInStride", &[2, at(&endless)])], 4102),
        (&[("PlanBatchSize", &[2]), ("PlanDistance", &[0, 0])], 4102),
        (&[("PlanTransposeResult", &[2]), ("PlanDim", &[1])], 4098),
        (&[("PlanTransposeResult", &[2]), ("Layout", &[REAL, HERMITIAN])], 4098),
    ];
    for (setters, status) in cases {
        let plan = OURS.plan(&queue, &lengths[..2]);
        setters.iter().for_each(|(name, arguments)| _ = plan.set(name, arguments));
        assert_eq!(plan.bake(), status, "{setters:?}");
    }
}

#[test]
fn a_refused_call_changes_nothing_and_holds_nothing_up() {
    let queue = new_queue();
    let context = ocl::Context::builder()
        .platform(queue.context().platform().unwrap().unwrap())
        .devices(queue.device())
        .build();
    let strange_queue = Queue::new(&context.unwrap(), queue.device(), None).unwrap();
    let (data, short) = (upload(&queue, &SIGNAL), upload(&queue, &SIGNAL[..1]));
    let (stranger, gate) =
        (upload(&strange_queue, &SIGNAL), ocl::Event::user(&queue.context()).unwrap());
    let mut plan = OURS.plan(&queue, &[2]);
    plan.set("ResultLocation", &[OUT_OF_PLACE]).set("Layout", &[INTERLEAVED, PLANAR]);
    let (inputs, waits) = (&[raw(&data)], &[raw_event(&gate)]);
    for (outputs, status) in [
        (&[][..], -37),
        (&[raw(&data), 0], -38),
        (&[raw(&data), raw(&data)], -38),
        (&[raw(&data), raw(&stranger)], -38),
        (&[raw(&data), raw(&short)], -61),
    ] {
        assert_eq!(
            plan.enqueue(Call { direction: FORWARD, inputs, outputs, waits, ..Call::default() }),
            status
        );
    }
    plan.set("Layout", &[INTERLEAVED; 2]);
    let call = || Call { direction: FORWARD, inputs, outputs: inputs, ..Call::default() };
    assert_eq!(plan.enqueue(Call { direction: 0, ..call() }), -50);
    assert_eq!(plan.enqueue(Call { waits: &[0], ..call() }), -57);
    assert_eq!(plan.set("PlanBatchSize", &[1 << 40]).enqueue(call()), -61);
    plan.queue = strange_queue;
    assert_eq!(plan.enqueue(call()), -34);
    assert_eq!(download(&data), SIGNAL);
    gate.set_complete().unwrap();
}
