//! Plots for the terminal and for PNG files.

mod bars;
mod canvas;
mod curves;
pub mod heat;
pub mod portrait;
mod scale;
pub mod terminal;

pub use scale::{Scale, Shading};

/// Histograms that share their bins.
pub struct Bars<'a> {
    pub title: String,
    /// What the edges measure.
    pub quantity: &'a str,
    /// What is counted, in the plural.
    pub unit: &'a str,
    /// One more than each series has heights.
    pub edges: &'a [f64],
    pub series: &'a [Series],
}

/// One histogram.
pub struct Series {
    pub name: String,
    pub heights: Vec<f64>,
}

impl Series {
    pub fn of_counts(name: String, counts: &[u64]) -> Self {
        Self { name, heights: counts.iter().map(|&count| count as f64).collect() }
    }

    /// From the least finite height to the greatest, with 0 between them. It is never empty.
    fn range(&self) -> (f64, f64) {
        Shading::Stretched.range(self.heights.iter().copied().chain([0.0]))
    }

    fn is_whole(&self) -> bool {
        self.heights.iter().all(|height| height.fract() == 0.0 && (0.0..1e15).contains(height))
    }
}

/// The one that is farther from 0. NaN is never.
fn taller(height: f64, other: f64) -> f64 {
    if other.abs() > height.abs() { other } else { height }
}

impl Bars<'_> {
    fn range(&self) -> (f64, f64) {
        (self.edges[0], self.edges[self.edges.len() - 1])
    }

    /// The height of the tallest bar in each of `width` equal columns, so that no peak is lost.
    fn columns(&self, series: &Series, width: usize) -> Vec<f64> {
        let (low, high) = self.range();
        // Halves, since the range itself may overflow.
        let column = |edge: f64| (edge / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) * width as f64;
        let mut columns = vec![0.0; width];
        for (bin, &bar) in self.edges.windows(2).zip(&series.heights) {
            let first = (column(bin[0]).round() as usize).min(width - 1);
            let end = (column(bin[1]).round() as usize).clamp(first + 1, width);
            columns[first..end].iter_mut().for_each(|height| *height = taller(*height, bar));
        }
        columns
    }
}

/// A number for an axis of length `span`, in as few characters as tell it from its neighbours.
fn label(value: f64, span: f64) -> String {
    let magnitude = |x: f64| x.abs().log10().floor().clamp(-324.0, 308.0) as i32;
    let last_digit = magnitude(span) - 3;
    let trim = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    if value == 0.0 || magnitude(value) < last_digit {
        "0".to_owned()
    } else if (-8..=5).contains(&last_digit) {
        trim(&format!("{value:.*}", (-last_digit).max(0) as usize))
    } else {
        let text = format!("{value:.*e}", (magnitude(value) - last_digit).min(16) as usize);
        text.split_once('e')
            .map_or(text.clone(), |(digits, power)| format!("{}e{power}", trim(digits)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_short_and_distinct() {
        assert_eq!(label(256.0, 256.0), "256");
        assert_eq!(label(0.1 + 0.2, 1.0), "0.3");
        assert_eq!(label(-1e-17, 1.0), "0");
        assert_eq!(label(1_000_000.25, 0.5), "1000000.25");
        assert_eq!(label(-2.5e30, 5e30), "-2.5e30");
        assert_eq!(label(1.5e-12, 1e-11), "1.5e-12");
    }

    #[test]
    fn columns_keep_peaks_and_follow_uneven_edges() {
        let series = [Series { name: String::new(), heights: vec![3.0, -9.0, 1.0] }];
        let edges = [0.0, 1.0, 1.01, 4.0];
        let bars =
            Bars { title: String::new(), quantity: "", unit: "", edges: &edges, series: &series };
        assert_eq!(bars.columns(&series[0], 4), [3.0, -9.0, 1.0, 1.0]);
    }
}
