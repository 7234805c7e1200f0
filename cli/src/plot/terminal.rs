//! Plots made of block characters.

use super::scale::share;
use super::{Bars, Scale, Series, label, taller};

const ROWS: usize = 10;
const MAX_COLUMNS: usize = 64;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];

/// The title, then a plot of each series.
pub fn draw(bars: &Bars) -> String {
    let screen = console::Term::stdout().size_checked().map_or(80, |(_, width)| usize::from(width));
    let mut lines = vec![bars.title.clone()];
    for series in bars.series {
        if bars.series.len() > 1 {
            lines.extend([String::new(), series.name.clone()]);
        }
        lines.extend(draw_series(bars, series, screen));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn draw_series(bars: &Bars, series: &Series, screen: usize) -> Vec<String> {
    let (floor, ceiling) = series.range();
    let [least, peak] = [floor, ceiling]
        .map(|end| if series.is_whole() { end.to_string() } else { label(end, ceiling - floor) });
    let margin = peak.len().max(least.len());
    let width = screen.saturating_sub(margin + 3).clamp(8, MAX_COLUMNS);
    // Rounded up, so that a bin with anything in it shows.
    let eighths = |height| (share(height, (floor, ceiling)) * (8 * ROWS) as f64).ceil() as usize;
    let heights: Vec<usize> = bars.columns(series, width).into_iter().map(eighths).collect();

    let row = |row: usize| {
        let cell = |height: &usize| EIGHTHS[height.saturating_sub(8 * row).min(8)];
        let axis = if row == ROWS - 1 {
            format!("{peak:>margin$} ┤")
        } else {
            format!("{:margin$} │", "")
        };
        axis + &String::from_iter(heights.iter().map(cell))
    };
    let mut lines: Vec<String> = (0..ROWS).rev().map(row).collect();

    let (low, high) = bars.range();
    let [low, high] = [low, high].map(|edge| label(edge, high - low));
    let between = width.saturating_sub(low.len() + high.len() + 2);
    lines.push(format!("{least:>margin$} └{}", "─".repeat(width)));
    lines.push(format!("{:margin$}  {low} {:^between$} {high}", "", bars.quantity));
    lines
}

/// The title, then a map of a histogram of two axes, with the first across and the second up.
/// A character shows the tallest of its bins, as the square root of its share of the peak.
pub fn draw_plane(title: &str, edges: [&[f64]; 2], series: &Series) -> String {
    let [across, up] = edges.map(|edges| Scale::samples(edges.len() - 1, None));
    let [[left, right], [bottom, top]] = edges.map(|edges| {
        let ends = [edges[0], edges[edges.len() - 1]];
        ends.map(|edge| label(edge, ends[1] - ends[0]))
    });
    let (peak, margin) =
        (<[f64; 2]>::from(series.range()).map(f64::abs), top.len().max(bottom.len()));
    let shade = |column: usize, row: usize| {
        let bins = across
            .points_in(column, MAX_COLUMNS)
            .flat_map(|x| up.points_in(row, 2 * ROWS).map(move |y| x * up.len + y));
        let tallest = bins.map(|bin| series.heights[bin]).fold(0.0, taller);
        SHADES[(share(tallest.abs(), (0.0, peak[0].max(peak[1]))).sqrt() * 4.0).ceil() as usize]
    };
    let mut lines = vec![title.to_owned()];
    for row in (0..2 * ROWS).rev() {
        let axis = if row == 2 * ROWS - 1 {
            format!("{top:>margin$} ┤")
        } else {
            format!("{:margin$} │", "")
        };
        lines.push(axis + &String::from_iter((0..MAX_COLUMNS).map(|column| shade(column, row))));
    }
    let rest = MAX_COLUMNS.saturating_sub(left.len() + 1);
    lines.push(format!("{bottom:>margin$} └{}", "─".repeat(MAX_COLUMNS)));
    lines.push(format!("{:margin$}  {left} {right:>rest$}", ""));
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
