//! Frames that carry over between blocks, and host slices.

use clspectra::{Complex32, ErrorKind, HostOptions, Pipeline, Window};
use fastrand::Rng;

use crate::{assert_close, assert_refused, device, noise, run};

#[test]
fn blocks_of_any_length_give_the_results_of_the_whole_signal() {
    let (device, signal, mut rng) = (device(), noise(700, 1), Rng::with_seed(1));
    let overlapping = Pipeline::<f32>::builder([16]).input::<f32>().hop(8).window(Window::Hann);
    let overlapping = overlapping.forward_real().power_density(50.0);
    let with_gaps = Pipeline::<f32>::builder([5]).input::<f32>().hop(13);
    for builder in
        [overlapping.clone(), overlapping.mean_every(37).power_decibels(-99.0), with_gaps]
    {
        let (whole, pipeline) = (run::<_, f32>(&builder, &signal), builder.build(&device).unwrap());
        for longest in [2, 20, 300] {
            let mut streams = [(); 2].map(|()| pipeline.stream().unwrap());
            let (mut rest, mut from_host) = (&signal[..], Vec::<f32>::new());
            let (mut output, mut written) = (device.zeros::<f32>(whole.len()).unwrap(), 0);
            while !rest.is_empty() {
                let block = rest.split_off(..rng.usize(..=longest).min(rest.len())).unwrap();
                from_host.extend(streams[0].push_host::<_, f32>(block).unwrap());
                let room = output.view_mut(written..).unwrap();
                written += streams[1].push(&device.upload(block).unwrap(), room).unwrap();
            }
            from_host.extend(streams[0].flush_host::<f32>().unwrap());
            written += streams[1].flush(output.view_mut(written..).unwrap()).unwrap();
            assert_eq!(written, whole.len());
            assert!(from_host == whole && output.to_vec().unwrap() == whole);
            assert_eq!(streams[0].flush_host::<f32>().unwrap(), []);
        }
    }
}

#[test]
fn a_host_stream_gives_the_results_of_the_whole_signal() {
    let (device, signal, mut rng) = (device(), noise(704, 1), Rng::with_seed(2));
    let items = Pipeline::<f32>::builder([16]).input::<f32>();
    let overlapping = items.clone().hop(8).window(Window::Hann).forward_real().power_density(50.0);
    let means = overlapping.clone().mean_every(37).power_decibels(-99.0);
    let with_gaps = Pipeline::<f32>::builder([5]).input::<f32>().hop(13);
    let rebuilt = items.clone().hop(4).weighted_overlap_add(Window::Hann, 4);
    let bank = Pipeline::<f32>::builder([4, 8]).input::<f32>().hop(1).sum_along([0]);
    for builder in [items.sum(), overlapping, means, with_gaps, rebuilt, bank] {
        let (whole, pipeline) = (run::<_, f32>(&builder, &signal), builder.build(&device).unwrap());
        for (block_items, depth) in [(1, 1), (3, 3), (40, 2)] {
            let mut stream = pipeline.host_stream::<f32, f32>(block_items, depth).unwrap();
            let (mut rest, mut results, full) =
                (&signal[..], Vec::<f32>::new(), stream.block_len());
            while !rest.is_empty() {
                let len = if rng.bool() { full } else { rng.usize(1..=full) };
                stream.submit(rest.split_off(..len.min(rest.len())).unwrap()).unwrap();
                if stream.is_full() {
                    results.extend(stream.wait().unwrap().unwrap());
                }
            }
            stream.flush().unwrap();
            while let Some(result) = stream.wait().unwrap() {
                results.extend(result);
            }
            assert_eq!(results, whole);
        }
    }
}

#[test]
fn host_streams_that_are_refused() {
    let (device, builder) = (device(), Pipeline::<f32>::builder([5]).input::<f32>());
    let (pipeline, invalid) = (builder.build(&device).unwrap(), ErrorKind::InvalidArgument);
    assert_refused(pipeline.host_stream::<u8, f32>(2, 2), invalid, "holds u8");
    assert_refused(pipeline.host_stream::<f32, f32>(0, 2), invalid, "2 empty blocks");
    assert_refused(pipeline.host_stream::<f32, f32>(2, 0), invalid, "not 0 blocks");
    assert!(pipeline.host_stream::<f32, f32>(usize::MAX, 2).is_err());
    let long = pipeline.host_stream::<f32, f32>(2, 2).unwrap().submit(&[0.0; 11]);
    assert_refused(long, ErrorKind::WrongLength, "to 10 elements");
    let each = builder.multiply(&device.zeros::<f32>(10).unwrap()).build(&device).unwrap();
    assert_refused(each.host_stream::<f32, f32>(2, 2), invalid, "an array for each item");
}

#[test]
fn a_block_that_is_refused_is_not_taken() {
    let (device, builder) = (device(), Pipeline::<f32>::builder([5]).input::<f32>());
    let mut stream = builder.build(&device).unwrap().stream().unwrap();
    assert_eq!(stream.push_host::<f32, f32>(&[1.0, 2.0, 3.0]).unwrap(), []);
    let (block, mut short) =
        (device.upload(&[4.0_f32, 5.0]).unwrap(), device.zeros::<f32>(4).unwrap());
    assert_refused(stream.push(&block, &mut short), ErrorKind::WrongLength, "at least 5");
    assert_refused(stream.push_host::<u8, f32>(&[9, 9]), ErrorKind::InvalidArgument, "holds u8");
    assert_eq!(stream.push_host::<f32, f32>(&[4.0, 5.0]).unwrap(), [1.0, 2.0, 3.0, 4.0, 5.0]);
    let batch = builder.batch(2).build(&device).unwrap();
    assert_refused(batch.stream(), ErrorKind::InvalidArgument, "no batch");
}

#[test]
fn each_chunk_of_a_slice_meets_its_own_part_of_a_buffer() {
    let (device, items, factors) = (device(), noise(6 * 100, 2), noise(6 * 100, 3));
    let builder = Pipeline::<f32>::builder([6]).input::<f32>().output::<Complex32>();
    let pipeline = builder.multiply(&device.upload(&factors).unwrap()).build(&device).unwrap();
    let mut output = vec![Complex32::I; items.len()];
    pipeline.run_host_with(&items, &mut output, HostOptions::new().memory_limit(1000)).unwrap();
    let expected: Vec<f32> = items.iter().zip(&factors).flat_map(|(x, y)| [x * y, 0.0]).collect();
    assert_close(bytemuck::cast_slice::<_, f32>(&output), &expected, 0.0);
    let fewer = pipeline.run_host(&items[6..], &mut output[6..]);
    assert_refused(
        fewer,
        ErrorKind::WrongLength,
        "step 1 (`multiply`) has 600 elements, expected 6 for each of 99 items",
    );
}
