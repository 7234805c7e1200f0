//! Values over two labelled axes, as colours in a PNG plot.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::colors::colormaps::ViridisRGB;

use super::canvas::{self, Canvas, FONT, Ruler};
use super::scale::{Scale, Shading, share};
use super::taller;

const KEY_WIDTH: u32 = 22;

/// A plot that is filled a few columns at a time, and keeps only a value for each pixel.
pub struct Heat<'a> {
    title: String,
    across: Scale,
    up: Scale,
    /// What the colours stand for.
    quantity: &'a str,
    /// What is shown of a value, and over which range.
    level: fn(f64) -> f64,
    shading: Shading,
    /// For each row of pixels from the bottom up, the value in each pixel that is farthest from 0,
    /// so that no click or tone is lost.
    peaks: Vec<Vec<f64>>,
}

impl<'a> Heat<'a> {
    /// For powers, which are shown in decibels.
    pub fn new(title: String, across: Scale, up: Scale, quantity: &'a str) -> Result<Self> {
        let (level, shading) = (|power: f64| 10.0 * power.log10(), Shading::Decibels);
        let mut heat = Self { title, across, up, quantity, level, shading, peaks: Vec::new() };
        // The labels decide how much room is left.
        let (_, (width, height)) =
            canvas::paint(|canvas| Ok(heat.draw_axes(canvas)?.0.dim_in_pixel()))?;
        heat.peaks = vec![vec![0.0; width as usize]; height as usize];
        Ok(heat)
    }

    /// Shows `level` of each value instead, over the whole range of the levels.
    pub fn showing(self, level: fn(f64) -> f64) -> Self {
        Self { level, shading: Shading::Stretched, ..self }
    }

    /// Takes in some points across. `powers` gives theirs for a point up.
    pub fn add<'b>(&mut self, points: Range<usize>, powers: impl Fn(usize) -> &'b [f64]) {
        let (width, height) = (self.peaks[0].len(), self.peaks.len());
        let inside = |point: usize| point.clamp(points.start, points.end) - points.start;
        let columns = (0..width).map(|x| self.across.points_in(x, width));
        let columns = columns.map(|column| inside(column.start)..inside(column.end)).enumerate();
        let columns = Vec::from_iter(columns.filter(|(_, column)| !column.is_empty()));
        for (y, peaks) in self.peaks.iter_mut().enumerate() {
            for powers in self.up.points_in(y, height).map(&powers) {
                for (x, column) in &columns {
                    peaks[*x] = powers[column.clone()].iter().copied().fold(peaks[*x], taller);
                }
            }
        }
    }

    pub fn write(&self, file: impl Write) -> Result<()> {
        canvas::write(file, |canvas| self.draw(canvas))
    }

    /// Gives the area inside the axes, and the one for the key.
    fn draw_axes<'b>(&self, canvas: &Canvas<'b>) -> Result<(Canvas<'b>, Canvas<'b>)> {
        let (left, right) = canvas.split_horizontally(canvas.dim_in_pixel().0 - 116);
        let [x, y] = [self.across, self.up].map(|scale| Ruler::new(scale.name, scale.range()));
        let area = canvas::chart(&left, &self.title, &x, &y)?.plotting_area().strip_coord_spec();
        Ok((area, right))
    }

    fn draw(&self, canvas: &Canvas) -> Result<()> {
        let (area, right) = self.draw_axes(canvas)?;
        let level = |value: &f64| (self.level)(*value);
        let range = self.shading.range(self.peaks.iter().flatten().map(level));
        for (y, peaks) in (0..).zip(self.peaks.iter().rev()) {
            for (x, level) in (0..).zip(peaks.iter().map(level)) {
                area.draw_pixel((x, y), &ViridisRGB::get_color(share(level, range)))?;
            }
        }
        self.draw_key(&right, area.get_base_pixel().1, area.dim_in_pixel().1, range)
    }

    fn draw_key(&self, canvas: &Canvas, top: i32, height: u32, range: (f64, f64)) -> Result<()> {
        let (axis, size) = (Ruler::new(self.quantity, range), canvas.dim_in_pixel());
        let mut key = ChartBuilder::on(canvas)
            .margin_top(top)
            .margin_bottom(size.1 as i32 - top - height as i32)
            .margin_right(12)
            .right_y_label_area_size(size.0 - KEY_WIDTH - 12)
            .build_cartesian_2d(0.0..1.0, axis.part_way(0, 1)..axis.part_way(1, 1))?;
        key.configure_mesh()
            .disable_mesh()
            .label_style((FONT, 16))
            .axis_desc_style((FONT, 18))
            .y_label_formatter(&|&position| axis.label(position))
            .y_desc(self.quantity)
            .draw()?;
        let steps = height as usize;
        key.draw_series((0..steps).map(|step| {
            let corners =
                [(0.0, axis.part_way(step, steps)), (1.0, axis.part_way(step + 1, steps))];
            Rectangle::new(corners, ViridisRGB::get_color(step as f64 / steps as f64).filled())
        }))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_of_many_points_keeps_a_negative_peak() {
        let mut values = vec![1.0; 5000];
        values[0] = -9.0;
        let [across, up] = [values.len(), 1].map(|len| Scale::samples(len, None));
        let mut heat = Heat::new(String::new(), across, up, "").unwrap();
        heat.add(0..values.len(), |_| &values);
        assert_eq!(heat.peaks[0][..2], [-9.0, 1.0]);
    }
}
