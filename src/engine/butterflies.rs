//! Lists the butterflies that a kernel needs, for `cl/common/butterflies.cl` to define.

use std::collections::BTreeSet;

use super::listing::Listing;
use super::roots::root;
use super::text::{Text, braces, literal};
use crate::plan::ir::request::Precision;
use crate::plan::lower::lengths::small_factors;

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

impl Text {
    /// `BUTTERFLIES`, parts before wholes, with their roots.
    pub(super) fn define_butterflies(&mut self, listing: &Listing, precision: Precision) {
        let mut pending = Vec::from_iter(listing.deals.iter().map(|(_, deal)| deal.radix));
        self.define("MOST_RADIX", pending.iter().max().unwrap_or(&1));
        let (mut needed, mut entries) = (BTreeSet::new(), Vec::new());
        while let Some(radix) = pending.pop() {
            if radix > 2 && needed.insert(radix) {
                pending.extend(parts(radix).into_iter().flat_map(|(a, b, _)| [a, b]));
            }
        }
        for radix in needed {
            entries.push(match parts(radix) {
                None => format!("PRIME({radix}, {})", radix / 2),
                Some((a, b, false)) => format!("COMPOSITE({radix}, {a}, {b})"),
                Some((a, b, true)) => {
                    let step =
                        (0..radix).step_by(b).find(|multiple| multiple % a == 1).unwrap_or(1);
                    entries.push(format!("COPRIME({radix}, {a}, {b}, {step})"));
                    continue;
                }
            });
            let roots = (0..radix as u64).map(|k| {
                let root = root(k, radix as u64);
                format!("(cx)({}, {})", literal(root.re, precision), literal(root.im, precision))
            });
            self.define(format_args!("ROOTS_{radix}"), braces(roots));
        }
        self.define("BUTTERFLIES", entries.join(" "));
    }
}
