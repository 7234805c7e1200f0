//! Lists the butterflies that a kernel needs, for `cl/butterflies.cl` to define.

use std::collections::BTreeSet;

use super::roots::root;
use crate::plan::lengths::small_factors;
use crate::plan::request::Precision;

/// The two smaller butterflies that make up a composite one, and whether they are coprime.
fn parts(radix: usize) -> Option<(usize, usize, bool)> {
    let primes = small_factors(radix).filter(|primes| primes.len() > 1)?;
    let power = primes[0].pow(primes.iter().filter(|&&prime| prime == primes[0]).count() as u32);
    if power < radix {
        return Some((power, radix / power, true));
    }
    let rows = primes[0].pow(primes.len() as u32 / 2);
    Some((radix / rows, rows, false))
}

/// The root tables as definitions, and the entries of `BUTTERFLIES`, parts before wholes.
pub(super) fn butterfly_list(
    radices: impl Iterator<Item = usize>,
    precision: Precision,
) -> (Vec<(String, String)>, Vec<String>) {
    let (mut needed, mut pending): (BTreeSet<usize>, Vec<usize>) =
        (BTreeSet::new(), radices.collect());
    while let Some(radix) = pending.pop() {
        if radix > 2 && needed.insert(radix) {
            pending.extend(parts(radix).into_iter().flat_map(|(a, b, _)| [a, b]));
        }
    }
    let (mut tables, mut entries) = (Vec::new(), Vec::new());
    for radix in needed {
        entries.push(match parts(radix) {
            None => format!("PRIME({radix}, ROOTS_{radix})"),
            Some((a, b, false)) => format!("COMPOSITE({radix}, {a}, {b}, ROOTS_{radix})"),
            Some((a, b, true)) => {
                let unit = (0..radix).step_by(b).find(|multiple| multiple % a == 1).unwrap_or(1);
                entries.push(format!("COPRIME({radix}, {a}, {b}, {unit})"));
                continue;
            }
        });
        let roots: Vec<String> =
            (0..radix as u64).map(|k| literal(k, radix as u64, precision)).collect();
        tables.push((format!("ROOTS_{radix}"), format!("{{{}}}", roots.join(", "))));
    }
    (tables, entries)
}

/// Single precision needs its suffix on devices without doubles.
fn literal(k: u64, n: u64, precision: Precision) -> String {
    let root = root(k, n);
    match precision {
        Precision::Single => format!("(cx)({:e}f, {:e}f)", root.re as f32, root.im as f32),
        Precision::Double => format!("(cx)({:e}, {:e})", root.re, root.im),
    }
}
