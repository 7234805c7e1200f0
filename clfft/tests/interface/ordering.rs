//! Wait lists, events, queues and threads.

use std::time::Duration;

use ocl::{CommandQueueProperties, Event};

use crate::habits::{SIGNAL, SPECTRUM};
use crate::library::*;

#[test]
fn a_call_returns_at_once_and_waits_for_its_events_on_either_kind_of_queue() {
    let reader = new_queue();
    let (context, device) = (reader.context(), reader.device());
    for properties in [None, Some(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE)] {
        let plan = OURS.plan(&Queue::new(&context, device, properties).unwrap(), &[2]);
        let (data, gate) = (upload(&reader, &[0.0; 4]), Event::user(&context).unwrap());
        let (mut done, waits) = (std::ptr::null_mut(), &[raw_event(&gate)]);
        let call = Call { direction: FORWARD, inputs: &[raw(&data)], waits, ..Call::default() };
        assert_eq!(plan.enqueue(Call { event: out(&mut done), ..call }), 0);
        drop(plan);
        // SAFETY: the call gave us this reference.
        let done = Event::from(unsafe { ocl::core::Event::from_raw_create_ptr(done) });
        std::thread::sleep(Duration::from_millis(100));
        assert!(!done.is_complete().unwrap());
        data.write(&SIGNAL[..]).enq().unwrap();
        gate.set_complete().unwrap();
        done.wait_for().unwrap();
        assert_close(&download(&data), &SPECTRUM);
    }
}

#[test]
fn threads_share_a_plan_and_an_input_on_queues_of_their_own() {
    let plan = OURS.plan(&new_queue(), &[2]);
    let (handle, input) =
        (plan.set("ResultLocation", &[OUT_OF_PLACE]).handle, upload(&plan.queue, &SIGNAL));
    let inputs = [raw(&input)];
    let work = || {
        let mut shared = Plan { library: &OURS, handle, queue: new_queue() };
        let output = upload(&shared.queue, &[0.0; 4]);
        (0..20).for_each(|_| assert_eq!(shared.forward(&inputs, &[raw(&output)]), 0));
        assert_close(&download(&output), &SPECTRUM);
        shared.handle = 0;
    };
    // More than a plan remembers.
    std::thread::scope(|scope| (0..20).for_each(|_| _ = scope.spawn(work)));
}
