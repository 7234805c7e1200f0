//! Pre- and post-callbacks.

use crate::case::Case;
use crate::library::*;

/// These take several passes, between which the output must hold nothing. A long half spectrum
/// has elements that stand for their mirror images too.
#[test]
fn long_transforms_call_back_once_for_each_element() {
    for (lengths, layouts) in [
        (&[1 << 17][..], [HERMITIAN, REAL]),
        (&[3_usize.pow(11), 2], [HERMITIAN_PLANAR, REAL]),
        (&[1 << 17], [REAL, HERMITIAN]),
        (&[65_539], [INTERLEAVED; 2]),
    ] {
        Case { counts: [true; 2], gives_temporary: true, ..Case::new(lengths, 2, layouts) }.check();
    }
}

#[test]
fn callbacks_can_convert_and_have_local_memory_and_any_names() {
    let queue = new_queue();
    let plan = OURS.plan(&queue, &[4]);
    plan.set("Layout", &[REAL, HERMITIAN]).set("ResultLocation", &[OUT_OF_PLACE]);
    let pre = "#define LARGE 2
        #ifndef min
        #define min(a, b) ((a) < (b) ? (a) : (b))
        #endif
        enum { cx, Tile };
        float mul(float real) { return LARGE * real; }
        float f(global void *in, uint at, global void *none, local void *memory) {
            volatile local float *own = (local float *)memory + get_local_id(0);
            *own = ((global short *)in)[at];
            return mul(*own);
        }";
    // As in gpyfft's tests, it is declared to give a value and gives none.
    let post = "float mul(float2 cx) { return dot(cx, cx); }
        float2 f(global void *out, uint at, global void *weights, float2 x, local void *memory) {
            ((global float *)out)[at] = mul(x) * ((global float *)weights)[at];
        }";
    let (samples, powers) = (upload(&queue, &[2_i16, 3, -1, 4]), upload(&queue, &[0.0; 3]));
    plan.set_callback(PRE, pre, 256, 0);
    plan.set_callback(POST, post, 4, raw(&upload(&queue, &[1.0, 0.5, 0.25_f32])));
    assert_eq!(plan.set_scale(FORWARD, 0.5), 0);
    assert_eq!(plan.forward(&[raw(&samples)], &[raw(&powers)]), 0);
    assert_close(&download(&powers), &[64.0, 5.0, 9.0]);
}

#[test]
fn a_bad_callback_is_refused_and_can_be_replaced_even_after_baking() {
    let queue = new_queue();
    let (plan, data) = (OURS.plan(&queue, &[2]), upload(&queue, &[0.0; 4]));
    let constant =
        |x| format!("float2 f(global void *in, uint at, global void *none) {{ return {x}; }}");
    for source in [&constant("nothing"), "", "/*"] {
        plan.set_callback(PRE, source, 0, 0);
        assert_eq!([plan.bake(), plan.forward(&[raw(&data)], &[])], [-11; 2], "{source}");
    }
    plan.set_callback(PRE, &constant("1"), i32::MAX as usize, 0);
    assert_eq!(plan.bake(), 4097);
    plan.set("PlanCallback", &[at(c"two words"), at(c""), 0, PRE]);
    assert_eq!(plan.bake(), 4102);
    for (x, sum) in [("1", 2.0), ("4", 8.0)] {
        plan.set_callback(PRE, &constant(x), 0, 0);
        assert_eq!(plan.forward(&[raw(&data)], &[]), 0);
        assert_close(&download(&data), &[sum, sum, 0.0, 0.0]);
    }
}
