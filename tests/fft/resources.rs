//! Threads, queues, caches and memory.

use clspectra::{Complex32, Device, Fft};

use crate::case::{Case, device, small_device};
use crate::reference::Random;

fn noise(len: usize, seed: u64) -> Vec<Complex32> {
    let mut random = Random(seed);
    (0..len).map(|_| Complex32::new(random.sample() as f32, random.sample() as f32)).collect()
}

fn transformed(fft: &Fft<f32>, device: &Device, input: &[Complex32]) -> Vec<Complex32> {
    let mut data = device.upload(input).unwrap();
    fft.forward_in_place(&mut data).unwrap();
    data.to_vec().unwrap()
}

#[test]
fn threads_that_plan_and_run_at_once_agree_with_one() {
    let (device, input) = (small_device(16, 2048), noise(7 * 1440, 1));
    let run =
        || transformed(&Fft::builder([1440]).in_place().build(&device).unwrap(), &device, &input);
    let results = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(run)).map(|thread| thread.join().unwrap())
    });
    let alone = run();
    assert!(results.iter().all(|result| *result == alone));
}

#[test]
fn one_plan_with_scratch_runs_on_many_threads_and_queues() {
    let device = small_device(16, 2048);
    let fft = Fft::<f32>::builder([1440]).in_place().build(&device).unwrap();
    assert!(fft.describe().scratch_bytes() > 0);
    std::thread::scope(|scope| {
        for thread in 0..6 {
            let input = noise((thread + 1) * 1440, thread as u64);
            let expected = transformed(&fft, &device, &input);
            let fft = if thread % 2 == 0 {
                fft.clone()
            } else {
                fft.on(&device.new_queue().unwrap()).unwrap()
            };
            let device = &device;
            scope.spawn(move || {
                (0..30).for_each(|_| assert!(transformed(&fft, device, &input) == expected))
            });
        }
    });
}

#[test]
fn a_call_takes_nothing_over_from_the_one_before() {
    const LEN: usize = 1440;
    let device = small_device(16, 2048);
    let builder = Fft::<f32>::builder([LEN]).in_place();
    let used = builder.build(&device).unwrap();
    // In place or not, the items, and where the input and the output start. Neighbours differ in one.
    let calls = [(false, 1, 0, 0), (false, 2, 0, 0), (false, 2, 5, 0), (false, 2, 5, 5)];
    let calls = calls.into_iter().chain([(true, 2, 5, 5), (true, 1, 5, 5), (false, 1, 5, 5)]);
    for (seed, (in_place, items, from, to)) in (0..).zip(calls.flat_map(|call| [call; 2])) {
        let result = |fft: &Fft<f32>| {
            let [input, mut output] =
                [0, 99].map(|it| device.upload(&noise(3 * LEN, seed + it)).unwrap());
            let target = output.view_mut(to..to + items * LEN).unwrap();
            let source = input.view(from..from + items * LEN).unwrap();
            if in_place { fft.forward_in_place(target) } else { fft.forward(source, target) }
                .unwrap();
            output.to_vec().unwrap()
        };
        assert!(result(&used) == result(&builder.build(&device).unwrap()), "call {seed}");
    }
}

#[test]
fn plans_and_inputs_can_be_dropped_with_work_in_flight() {
    let (device, input) = (device(), noise(100 * 4000, 2));
    let mut output = device.zeros(input.len()).unwrap();
    let build = || Fft::<f32>::builder([100]).build(&device).unwrap();
    build()
        .on(&device.new_queue().unwrap())
        .unwrap()
        .forward(&device.upload(&input).unwrap(), &mut output)
        .unwrap();
    assert!(output.to_vec().unwrap() == transformed(&build(), &device, &input));
}

#[test]
fn a_batch_runs_in_chunks_under_the_scratch_limit() {
    let (device, item_bytes) = (small_device(16, 2048), 1440 * size_of::<Complex32>());
    let case =
        Case { items: 11, scratch_limit: Some(3 * item_bytes), ..Case::named("c32 1440 in-place") };
    assert_eq!(case.check(&device).scratch_bytes(), item_bytes);

    // On a GPU, a plan for few items has tables of its own.
    let builder = Fft::<f32>::builder([1440]).in_place().batch(11);
    let tables = builder.peak_memory(&device, 0).unwrap();
    assert!(tables < item_bytes / 2);
    assert_eq!(builder.peak_memory(&device, 11).unwrap(), tables + 11 * item_bytes);
    assert_eq!(
        builder.scratch_limit(3 * item_bytes).peak_memory(&device, 11).unwrap(),
        tables + 3 * item_bytes
    );
}

#[test]
fn a_plan_says_whether_it_was_compiled() {
    let device = Device::builder().no_disk_cache().open().unwrap();
    // No other test plans this shape.
    let builder = Fft::<f32>::builder([3, 1, 7]).axes([0]);
    let (first, second) = (
        builder.build(&device).unwrap().describe(),
        builder.batch(1).build(&device).unwrap().describe(),
    );
    assert!(!first.cache_hit() && second.cache_hit());
    assert!(first.to_string().contains("pass 1"));
}

#[test]
fn a_measured_plan_is_right_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let device =
        Device::builder().cache_folder(folder.path()).max_allocation(1 << 20).open().unwrap();
    let passes = |fft: Fft<f32>| fft.describe().to_string().lines().next().unwrap().to_owned();
    let builder = Fft::<f32>::builder([12]);
    let measured = builder.clone().measure().build(&device).unwrap();
    assert!(!measured.describe().cache_hit());
    assert!(builder.clone().measure().build(&device).unwrap().describe().cache_hit());
    assert_eq!(passes(builder.build(&device).unwrap()), passes(measured));
    Case::named("c32 12").check(&device);
}
