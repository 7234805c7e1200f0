//! Histograms as comma-separated text.

use std::io::Write;

use anyhow::Result;

use crate::plot::Series;

/// A row for each bin: its two edges, exactly, then its count in each series.
pub fn write(mut file: impl Write, edges: &[f64], series: &[Series]) -> Result<()> {
    write!(file, "low,high")?;
    series.iter().try_for_each(|series| write!(file, ",{}", series.name))?;
    for (bin, ends) in edges.windows(2).enumerate() {
        write!(file, "\n{},{}", ends[0], ends[1])?;
        series.iter().try_for_each(|series| write!(file, ",{}", series.counts[bin]))?;
    }
    Ok(writeln!(file)?)
}
