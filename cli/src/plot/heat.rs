//! Decibels over two labelled axes, as colours in a PNG plot.

use std::io::Write;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::colors::colormaps::ViridisRGB;

use super::canvas::{self, Axis, Canvas, FONT};
use super::scale::{Scale, Shading, share};

const KEY_WIDTH: u32 = 22;

pub struct Heat<'a> {
    pub title: String,
    pub across: Scale,
    pub up: Scale,
    /// What the colours stand for.
    pub quantity: &'a str,
    /// By point across and point up. It is shown in decibels.
    pub power: &'a dyn Fn(usize, usize) -> f64,
}

impl Heat<'_> {
    pub fn write(&self, file: impl Write) -> Result<()> {
        canvas::write(file, |canvas| self.draw(canvas))
    }

    fn draw(&self, canvas: &Canvas) -> Result<()> {
        let (left, right) = canvas.split_horizontally(canvas.dim_in_pixel().0 - 116);
        let [x, y] = [self.across, self.up].map(|scale| Axis::new(scale.name, scale.range()));
        let area = canvas::chart(&left, &self.title, &x, &y)?.plotting_area().strip_coord_spec();

        let (width, height) = area.dim_in_pixel();
        let pixels = (0..width as usize).flat_map(|x| (0..height as usize).map(move |y| (x, y)));
        // A pixel's greatest, so that no click or tone is lost.
        let decibels = |(x, y): (usize, usize)| {
            let rows = self.up.points_in(height as usize - 1 - y, height as usize);
            let columns = self.across.points_in(x, width as usize);
            let powers = columns.flat_map(|i| rows.clone().map(move |j| (self.power)(i, j)));
            10.0 * powers.fold(0.0, f64::max).log10()
        };
        let levels: Vec<f64> = pixels.clone().map(decibels).collect();
        let range = Shading::Decibels.range(levels.iter().copied());
        for ((x, y), level) in pixels.zip(levels) {
            area.draw_pixel((x as i32, y as i32), &ViridisRGB::get_color(share(level, range)))?;
        }
        self.draw_key(&right, area.get_base_pixel().1, height, range)
    }

    fn draw_key(&self, canvas: &Canvas, top: i32, height: u32, range: (f64, f64)) -> Result<()> {
        let (axis, size) = (Axis::new(self.quantity, range), canvas.dim_in_pixel());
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
