//! Mistakes get an error that names them.

use clspectra::ErrorKind::{InvalidArgument, OutOfMemory, WrongLength};
use clspectra::{Complex32, CustomStep, DctKind, Layout, Operand, Pipeline, Window};

use crate::{assert_refused, device};

#[test]
fn steps_that_make_no_sense_are_refused() {
    let device = device();
    let complex = || Pipeline::<f32>::builder([4, 6]);
    let real = || complex().input::<f32>();
    // SAFETY: the code is empty.
    let custom = |name: &str| unsafe { real().custom(CustomStep::new("").scalar(name, 0.0)) };
    for (builder, words) in [
        (Pipeline::builder([4, 0]), "length 0"),
        (complex().axes([2]).forward(), "step 1 (`axes`): there is no axis 2"),
        (complex().forward().axes([0]), "step 2 (`axes`) has no effect: put it before a window"),
        (complex().lengths([8, 8]), "step 1 (`lengths`) has no effect: put it before a transform"),
        (complex().axes([1]).sum(), "step 2 (`sum`): it takes the whole item"),
        (complex().axes([1]).sum(), "write `sum_along([1])`"),
        (real().axes([1]).overlap_add(2).forward(), "step 1 (`axes`) has no effect"),
        (complex().lengths([8]).forward(), "one for each of the axes"),
        (complex().lengths([8, 0]).forward(), "at least 1"),
        (complex().lengths([1 << 31, usize::MAX]).forward(), "overflows"),
        (complex().forward().resample_spectrum([4, usize::MAX]), "overflows"),
        (
            complex().scale(2.0).forward_real(),
            "step 2 (`forward_real`): a real transform needs real",
        ),
        (real().resample_spectrum([8, 8]), "axis 0 holds no Fourier spectrum"),
        (complex().forward().shift().resample_spectrum([8, 8]), "before any `shift`"),
        (complex().inverse().resample_spectrum([8, 8]), "holds no Fourier spectrum"),
        (
            real().forward_dct(DctKind::Dct2).complex().resample_spectrum([8, 8]),
            "no Fourier spectrum",
        ),
        (
            Pipeline::builder([1 << 30]).cross_products(0).mean_every(2),
            "step 1 (`cross_products`): the size",
        ),
        (real().axes([]).forward_real(), "needs an axis"),
        (real().forward_real().inverse(), "holds a half spectrum"),
        (real().forward_real().forward(), "a step that makes it real"),
        (real().forward_real().power().inverse(), "use `inverse_real`"),
        (real().forward_real().axes([0]).inverse_real(), "needs a half spectrum"),
        (complex().forward().inverse_real(), "needs a half spectrum"),
        (complex().crop(1, 0..1).inverse_real(), "give their number with `lengths`"),
        (complex().crop(1, 2..7), "step 1 (`crop`): 2..7 must be some of the 6 elements"),
        (complex().crop(1, 3..3), "must be some of"),
        (complex().crop(2, 0..1), "no axis 2"),
        (complex().cross_products(2), "no axis 2"),
        (complex().sum_along([1, 1]), "listed twice"),
        (real().max_along([]), "needs an axis"),
        (complex().max_along([0]), "no greatest"),
        (complex().refined_peak([0]), "no greatest"),
        (complex().clamp(0.0, 1.0), "step 1 (`clamp`): complex numbers have no greatest"),
        (real().clamp(1.0, 0.0), "no number lies from 1 up to 0"),
        (real().clamp(f64::NAN, 0.0), "no number lies"),
        (complex().multiply_matrix::<[f64; 6]>(1, []), "needs a row"),
        (complex().save("x").crop(0, 0..2).append(1, "x"), "can differ only along axis 1"),
        (complex().multiply("later").save("later"), "`save` it first"),
        (real().save("x").mean_every(2).add("x"), "since the items were joined"),
        (real().save("x").forward_real().multiply("x"), "[4, 6] does not broadcast"),
        (real().save("x").forward_real().save("x"), "first saved with the shape"),
        (real().save("x").forward().save("x"), "first saved real"),
        (complex().forward().named("x"), "step 2 (`named`): it must follow"),
        (complex().overlap_add(0), "from 1 to the frame's 4 elements"),
        (complex().weighted_overlap_add(Window::Hamming, 0), "from 1 to the frame's 4 elements"),
        (complex().overlap_add(5), "not 5"),
        (complex().weighted_overlap_add(Window::Hann, 4), "use a smaller hop"),
        (complex().overlap_add(2).mean_every(2), "joins items only once"),
        (
            complex().mean_every(2).repeat(2),
            "step 1 (`mean_every`): a loop works on each item alone",
        ),
        (
            complex().window(Window::Hann).crop(1, 0..3).forward().power_spectrum(),
            "scale is unknown",
        ),
        (real().forward_real().crop(1, 0..3).power_spectrum(), "scale is unknown"),
        (complex().repeat(0), "at least once"),
        (complex().repeat(2).repeat(2), "at most one loop"),
        (complex().begin_repeat().forward(), "needs a `repeat`"),
        (real().forward_real().repeat(2), "keep its shape"),
        (real().forward().repeat(2), "starts with real data"),
        (Pipeline::builder([2]).input::<f32>().forward_real().magnitude().repeat(2), "must undo"),
        (complex().peak(), "no greatest"),
        (complex().mean_every(0), "at least 1 frame"),
        (real().peak().scale(2.0), "no step can follow"),
        (real().mean_every(2).split_output(), "one array"),
        (real().peak().output::<u32>(), "cannot hold u32"),
        (real().power_spectrum(), "forward transform first"),
        (real().forward().power_density(0.0), "must be positive"),
        (complex().hop(0), "at least 1"),
        (complex().hop(1).input_layout(Layout::strided([6, 1], 6)), "not both"),
        (complex().input_layout(Layout::strided([6, 1], 0)), "distance of 0"),
        (complex().output_layout(Layout::strided([1, 1], 24)), "overlaps itself"),
        (complex().output::<f32>(), "leave complex data"),
        (real().output::<f64>(), "cannot hold f64"),
        (complex().split_input().input::<Complex32>(), "two real arrays"),
        (custom("x"), "a C name"),
        (custom("a b"), "a C name"),
    ] {
        assert_refused(builder.build(&device), InvalidArgument, words);
    }
    let short = device.zeros::<f32>(23).unwrap();
    assert_refused(real().multiply(&short).build(&device), WrongLength, "24 for the shape [4, 6]");
    let shaped =
        |shape: &[usize]| real().add(Operand::shaped(short.view(..4).unwrap(), shape)).check();
    assert_refused(shaped(&[4, 6]), WrongLength, "step 1 (`add`): the buffer has 4 elements");
    assert_refused(shaped(&[4]), InvalidArgument, "[4] does not broadcast with the data's, [4, 6]");
    assert_refused(shaped(&[1, 1, 4, 1]), InvalidArgument, "one for the items");
    let per_item = real().mean_every(2).add(Operand::shaped(&short, [23, 1, 1]));
    assert_refused(per_item.check(), WrongLength, "all items share it");
    let ragged = real().multiply_matrix(0, [vec![1.0; 4], vec![1.0; 3]]);
    assert_refused(ragged.check(), WrongLength, "row 1 of the matrix has 3 elements, expected 4");
    let window = real().window(Window::Values(vec![1.0; 4]));
    assert_refused(window.build(&device), WrongLength, "expected 6");
    let huge = Pipeline::<f32>::builder([usize::MAX >> 18]).window(Window::Hann);
    assert_refused(huge.build(&device), OutOfMemory, "no memory for a table");
    assert_refused("kaiser".parse::<Window>(), InvalidArgument, "choose rectangular, hann");
}

#[test]
fn a_run_checks_its_types_and_lengths_and_writes_nothing() {
    let device = device();
    let pipeline = Pipeline::<f32>::builder([5]).input::<f32>().build(&device).unwrap();
    let (input, mut output) =
        (device.upload(&[1.0_f32; 10]).unwrap(), device.zeros::<f32>(10).unwrap());
    let mut bytes = device.zeros::<u8>(10).unwrap();
    assert_refused(pipeline.run(&bytes, &mut output), InvalidArgument, "the input holds u8");
    assert_refused(pipeline.run(&input, &mut bytes), InvalidArgument, "the output holds u8");
    assert_refused(pipeline.run_host(&[0_u8; 5], &mut [0.0_f32; 5]), InvalidArgument, "holds u8");
    assert_refused(
        pipeline.run(input.view(1..).unwrap(), &mut output),
        WrongLength,
        "multiple of 5",
    );
    assert_refused(pipeline.run(&input, output.view_mut(1..).unwrap()), WrongLength, "expected 10");
    assert_refused(
        pipeline.run_split([&input, &input], [&mut output]),
        InvalidArgument,
        "one array",
    );
    pipeline.run(input.view(..0).unwrap(), output.view_mut(..0).unwrap()).unwrap();

    let framed = Pipeline::<f32>::builder([5]).input::<f32>().hop(13).build(&device).unwrap();
    assert_refused(framed.run_in_place(&mut output), InvalidArgument, "same shape and layout");
    let split = Pipeline::<f32>::builder([5]).split_input().power().build(&device).unwrap();
    assert_refused(split.run(&input, &mut output), InvalidArgument, "`run_split`");
    let unequal = [input.view(..).unwrap(), input.view(5..).unwrap()];
    assert_refused(split.run_split(unequal, [&mut output]), WrongLength, "imaginary array");
    assert_eq!(output.to_vec().unwrap(), [0.0; 10]);
    split.run_split([&input, &input], [&mut output]).unwrap();
    assert_eq!(output.to_vec().unwrap(), [2.0; 10]);
}
