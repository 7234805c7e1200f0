//! Histograms as PNG plots.

use std::io::Write;

use anyhow::Result;
use plotters::prelude::*;

use super::canvas::{self, Canvas, Ruler};
use super::{Bars, Series};

impl Bars<'_> {
    pub fn write_png(&self, file: impl Write) -> Result<()> {
        canvas::write(file, |canvas| self.draw(canvas))
    }

    fn draw(&self, canvas: &Canvas) -> Result<()> {
        let ranges = self.series.iter().map(Series::range);
        let (low, high) =
            ranges.fold((0.0, 0.0), |(low, high), it| (it.0.min(low), it.1.max(high)));
        let x = Ruler::new(self.quantity, self.range());
        let y = match self.series.iter().all(Series::is_whole) {
            true => Ruler::of_counts(self.unit, (high * 1.05) as u64 + 1),
            false => {
                Ruler::new(self.unit, ((low * 1.05).max(f64::MIN), (high * 1.05).min(f64::MAX)))
            }
        };
        let mut chart = canvas::chart(canvas, &self.title, &x, &y)?;

        let width = chart.plotting_area().dim_in_pixel().0 as usize;
        let opacity = if self.series.len() == 1 { 0.6 } else { 0.15 };
        for (number, series) in self.series.iter().enumerate() {
            let colour = canvas::colour(number, self.series.len());
            let columns = self.columns(series, width).into_iter().enumerate();
            let steps = columns.flat_map(|(i, height)| {
                [i, i + 1].map(|side| (x.part_way(side, width), y.place(height)))
            });
            chart
                .draw_series(
                    AreaSeries::new(steps, y.place(0.0), colour.mix(opacity)).border_style(colour),
                )?
                .label(&series.name)
                .legend(canvas::swatch(colour));
        }
        canvas::draw_legend(&mut chart, self.series.len())
    }
}
