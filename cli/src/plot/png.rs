//! Plots with labelled axes, in a font that is built into the program.

use std::io::Write;

use anyhow::{Result, anyhow};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::register_font;

use super::{Bars, label};

const SIZE: (u32, u32) = (960, 540);
const FONT: &str = "sans-serif";

/// Red, green and blue come first, for the channels of an image.
const COLOURS: [RGBColor; 6] = [
    RGBColor(204, 51, 51),
    RGBColor(34, 136, 51),
    RGBColor(51, 102, 204),
    RGBColor(119, 119, 119),
    RGBColor(221, 153, 0),
    RGBColor(153, 68, 170),
];
const LONE_COLOUR: RGBColor = RGBColor(51, 85, 136);

type Canvas<'a> = DrawingArea<BitMapBackend<'a>, Shift>;

/// Writes what `draw` puts on a white canvas.
fn write(file: impl Write, draw: impl FnOnce(&Canvas) -> Result<()>) -> Result<()> {
    register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the built-in font is damaged"))?;
    let (width, height) = SIZE;
    let mut pixels = vec![u8::MAX; 3 * width as usize * height as usize];
    draw(&BitMapBackend::with_buffer(&mut pixels, SIZE).into_drawing_area())?;
    Ok(PngEncoder::new(file).write_image(&pixels, width, height, ExtendedColorType::Rgb8)?)
}

pub fn write_bars(file: impl Write, bars: &Bars) -> Result<()> {
    write(file, |canvas| draw_bars(canvas, bars))
}

fn draw_bars(canvas: &Canvas, bars: &Bars) -> Result<()> {
    let peak = bars.series.iter().flat_map(|series| series.counts).copied().max().unwrap_or(0);
    let axis = Axis::new(bars.range());
    let mut chart = ChartBuilder::on(canvas)
        .caption(&bars.title, (FONT, 22))
        .margin(16)
        .margin_right(48)
        .x_label_area_size(52)
        .y_label_area_size(44 + 9 * peak.to_string().len() as u32)
        .build_cartesian_2d(axis.start..axis.end, 0..peak + peak / 20 + 1)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.08))
        .label_style((FONT, 16))
        .axis_desc_style((FONT, 18))
        .x_labels(9)
        .x_label_formatter(&|&x| axis.label(x))
        .x_desc(bars.quantity)
        .y_desc(bars.unit)
        .draw()?;

    let width = chart.plotting_area().dim_in_pixel().0 as usize;
    let x = |column: usize| axis.start + (axis.end - axis.start) * column as f64 / width as f64;
    let is_alone = bars.series.len() == 1;
    for (series, &colour) in bars.series.iter().zip(COLOURS.iter().cycle()) {
        let (colour, opacity) = if is_alone { (LONE_COLOUR, 0.6) } else { (colour, 0.15) };
        let columns = bars.columns(series, width).into_iter().enumerate();
        let steps = columns.flat_map(|(i, height)| [(x(i), height), (x(i + 1), height)]);
        chart
            .draw_series(AreaSeries::new(steps, 0, colour.mix(opacity)).border_style(colour))?
            .label(&series.name)
            .legend(move |(x, y)| Rectangle::new([(x, y - 5), (x + 16, y + 5)], colour.filled()));
    }
    // Once colours repeat, a legend would tell nothing apart.
    if (2..=COLOURS.len()).contains(&bars.series.len()) {
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font((FONT, 16))
            .background_style(WHITE.mix(0.8))
            .border_style(BLACK.mix(0.3))
            .draw()?;
    }
    Ok(())
}

/// A range moved and scaled by round numbers to lie near 1, where `plotters` can always find ticks.
struct Axis {
    origin: f64,
    unit: f64,
    start: f64,
    end: f64,
}

impl Axis {
    fn new((low, high): (f64, f64)) -> Self {
        let unit = 10_f64.powf((high - low).log10().floor().clamp(-300.0, 300.0));
        let origin = (low / unit / 10.0).trunc() * 10.0;
        let start = low / unit - origin;
        Self { origin, unit, start, end: (high / unit - origin).max(start + 1.0) }
    }

    fn label(&self, position: f64) -> String {
        label((self.origin + position) * self.unit, (self.end - self.start) * self.unit)
    }
}
