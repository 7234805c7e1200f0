//! NumPy's `.npy` files.

use std::io::Write;

use anyhow::Result;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use crate::array::{Array, Values, with_numbers};

pub fn write(file: impl Write, array: &Array) -> Result<()> {
    let shape: Vec<u64> = array.shape.iter().map(|&len| len as u64).collect();
    with_numbers!(&array.values, numbers => write_numbers(file, &shape, numbers))
}

fn write_numbers<T: AutoSerialize>(file: impl Write, shape: &[u64], numbers: &[T]) -> Result<()> {
    let mut writer =
        WriteOptions::<T>::new().default_dtype().shape(shape).writer(file).begin_nd()?;
    numbers.iter().try_for_each(|number| writer.push(number))?;
    Ok(writer.finish()?)
}
