//! A dot for each run's GB/s on each row. The scale is logarithmic, as devices lie far apart.

use super::{Row, colour, text};
use crate::bench::report::Status;

const WIDTH: f64 = 960.0;
const LEFT: f64 = 240.0;
const RIGHT: f64 = WIDTH - 40.0;
const LINE_HEIGHT: usize = 20;

/// Each run that has a speed, with that speed.
fn speeds<'a>(row: &'a Row) -> impl Iterator<Item = (usize, f64)> + 'a {
    row.records.iter().enumerate().filter_map(|(run, record)| {
        let speed = record.filter(|record| record.status == Status::Ok)?.rates?.gb_per_second;
        (speed > 0.0).then_some((run, speed))
    })
}

/// Empty if no row has a speed.
pub(super) fn svg(rows: &[Row]) -> String {
    let powers = || rows.iter().flat_map(speeds).map(|(_, speed)| speed.log10().floor() as i32);
    let (Some(low), Some(high)) = (powers().min(), powers().max().map(|power| power + 1)) else {
        return String::new();
    };
    let x = |power: f64| LEFT + (RIGHT - LEFT) * (power - f64::from(low)) / f64::from(high - low);
    let (top, bottom) = (LINE_HEIGHT + 4, LINE_HEIGHT * (rows.len() + 2));
    let label = |x: f64, y: usize, anchor: &str, words: &str| {
        format!("<text x='{x:.1}' y='{}' text-anchor='{anchor}'>{}</text>\n", y + 4, text(words))
    };

    let mut parts = vec![label(LEFT - 40.0, 12, "end", "GB/s")];
    let multiples: &[u8] = if high - low > 3 { &[1] } else { &[1, 2, 5] };
    let ticks = (low..high).flat_map(|power| multiples.iter().map(move |&times| (times, power)));
    for (times, power) in ticks.chain([(1, high)]) {
        let speed = f64::from(times) * 10_f64.powi(power);
        let (x, decimals) = (x(speed.log10()), (-power).max(0) as usize);
        parts.push(format!("<line x1='{x:.1}' x2='{x:.1}' y1='{top}' y2='{bottom}'/>\n"));
        parts.push(label(x, 12, "middle", &format!("{speed:.decimals$}")));
    }
    for (row, y) in rows.iter().zip((2 * LINE_HEIGHT..).step_by(LINE_HEIGHT)) {
        parts.push(label(LEFT - 12.0, y, "end", row.name));
        parts.push(format!("<line x1='{LEFT}' x2='{RIGHT}' y1='{y}' y2='{y}'/>\n"));
        parts.extend(speeds(row).map(|(run, speed)| {
            let fill = if row.differences.is_empty() { colour(run) } else { "none" };
            format!(
                "<circle cx='{:.1}' cy='{y}' r='5' fill='{fill}' stroke='{}' stroke-width='2'>\
                 <title>run {}: {speed:.2} GB/s</title></circle>\n",
                x(speed.log10()),
                colour(run),
                run + 1,
            )
        }));
    }
    let parts = parts.concat();
    format!("<svg viewBox='0 0 {WIDTH} {bottom}' role='img' aria-label='GB/s'>\n{parts}</svg>\n")
}
