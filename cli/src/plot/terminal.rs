//! Plots made of block characters.

use super::{Bars, Series, label};

const ROWS: usize = 10;
const MAX_COLUMNS: usize = 64;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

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
    let peak = series.counts.iter().copied().max().unwrap_or(0).max(1);
    let margin = peak.to_string().len();
    let width = screen.saturating_sub(margin + 3).clamp(8, MAX_COLUMNS);
    // Rounded up, so that a bin with anything in it shows.
    let eighths = |count: u64| (count as f64 / peak as f64 * (8 * ROWS) as f64).ceil() as usize;
    let heights: Vec<usize> = bars.columns(series, width).into_iter().map(eighths).collect();

    let row = |row: usize| {
        let cell = |height: &usize| EIGHTHS[height.saturating_sub(8 * row).min(8)];
        let axis =
            if row == ROWS - 1 { format!("{peak} ┤") } else { format!("{:margin$} │", "") };
        axis + &String::from_iter(heights.iter().map(cell))
    };
    let mut lines: Vec<String> = (0..ROWS).rev().map(row).collect();

    let (low, high) = bars.range();
    let [low, high] = [low, high].map(|edge| label(edge, high - low));
    let between = width.saturating_sub(low.len() + high.len() + 2);
    lines.push(format!("{:>margin$} └{}", 0, "─".repeat(width)));
    lines.push(format!("{:margin$}  {low} {:^between$} {high}", "", bars.quantity));
    lines
}
