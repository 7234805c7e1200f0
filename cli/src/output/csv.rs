//! Histograms as comma-separated text.

use std::io::Write;

use anyhow::Result;

use crate::plot::Series;

/// A row for each bin: its two edges along each of one or two axes, exactly, then its height in
/// each series.
pub fn write(mut file: impl Write, axes: &[&[f64]], series: &[Series]) -> Result<()> {
    write!(file, "{}", if axes.len() == 1 { "low,high" } else { "low,high,joint_low,joint_high" })?;
    series.iter().try_for_each(|series| write!(file, ",{}", series.name))?;
    let columns = axes.get(1).map_or(1, |edges| edges.len() - 1);
    for bin in 0..(axes[0].len() - 1) * columns {
        write!(file, "\n{},{}", axes[0][bin / columns], axes[0][bin / columns + 1])?;
        if let Some(edges) = axes.get(1) {
            write!(file, ",{},{}", edges[bin % columns], edges[bin % columns + 1])?;
        }
        series.iter().try_for_each(|series| write!(file, ",{}", series.heights[bin]))?;
    }
    Ok(writeln!(file)?)
}
