//! Random input, the same in every run.

use fastrand::Rng;
use rayon::prelude::*;

/// `len` values from `draw`, made on all cores.
pub fn values<T: Clone + Default + Send>(
    len: usize,
    draw: impl Fn(&mut Rng) -> T + Sync,
) -> Vec<T> {
    let mut values = vec![T::default(); len];
    values.par_chunks_mut(1 << 18).enumerate().for_each(|(index, chunk)| {
        let mut rng = Rng::with_seed(index as u64).fork();
        chunk.fill_with(|| draw(&mut rng));
    });
    values
}

/// A value in [-0.5, 0.5) with `bits` random bits. NumPy, which feeds the peers, draws as many as
/// the mantissa holds; fewer would make our first additions exact and flatter our errors.
pub fn centred(rng: &mut Rng, bits: u32) -> f64 {
    (rng.u64(..) >> (64 - bits)) as f64 / (1u64 << bits) as f64 - 0.5
}
