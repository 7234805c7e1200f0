//! One HTML page, with no script and no other file, that sets benchmark runs side by side.
//!
//! Results may come from anyone, so every string in them goes through `text`.

mod plot;

use std::collections::HashSet;

use html_escape::encode_text as text;

use crate::bench::rates::{HEADINGS, figures};
use crate::bench::report::{OURS, Record, Results, Status};

const COLOURS: [&str; 8] =
    ["#0b63b8", "#c2510a", "#1b7f3b", "#9340b5", "#b3204d", "#087f8c", "#7a6200", "#555"];

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n",
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n",
    "<meta http-equiv=Content-Security-Policy ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<title>clspectra benchmarks</title>\n<style>\n",
    include_str!("style.css"),
    "</style>\n<h1>clspectra benchmarks</h1>\n",
);

const KEY: &str = "<p>A time is the median for one call, and its spread is the slowest timing less \
    the fastest. GB/s counts the input and the output. <i>Copies</i> is the time over that of \
    copying the input on the same device. <i>x RustFFT</i> is the speed over RustFFT's on that \
    run's own host. The error is relative L2. Where a row is <span class=unlike>not like for \
    like</span>, its runs did different work, and its dots are hollow.</p>\n";

pub struct Run {
    pub file: String,
    pub results: Results,
}

impl Run {
    /// A comparison's file also holds other libraries' records.
    fn records(&self) -> impl Iterator<Item = &Record> {
        self.results.records.iter().filter(|record| record.library == OURS)
    }
}

/// One piece of work, with each run's record of it.
struct Row<'a> {
    name: &'a str,
    records: Vec<Option<&'a Record>>,
    /// What differs between the runs that timed it.
    differences: Vec<&'static str>,
}

impl<'a> Row<'a> {
    fn new(runs: &'a [Run], section: &str, name: &'a str) -> Self {
        let find = |run: &'a Run| run.records().find(|record| record.key() == (section, name));
        let records = Vec::from_iter(runs.iter().map(find));
        let timed = runs.iter().zip(&records).filter_map(|(run, record)| {
            let (setup, record) = (&run.results.setup, record.filter(|r| r.status == Status::Ok)?);
            Some((record.bytes, &setup.version, setup.portable))
        });
        let timed = Vec::from_iter(timed);
        let aspects = [
            ("size", timed.iter().any(|run| run.0 != timed[0].0)),
            ("version", timed.iter().any(|run| run.1 != timed[0].1)),
            ("portable mode", timed.iter().any(|run| run.2 != timed[0].2)),
        ];
        let differences = aspects.into_iter().filter(|aspect| aspect.1).map(|aspect| aspect.0);
        Self { name, records, differences: differences.collect() }
    }

    fn html(&self) -> String {
        let mark = match &self.differences[..] {
            [] => String::new(),
            aspects => format!("<div class=unlike>not like for like: {}</div>", aspects.join(", ")),
        };
        let mut heading = format!("<th rowspan={}>{}{mark}", self.records.len(), text(self.name));
        let lines = self.records.iter().enumerate().map(|(number, record)| {
            format!("<tr>{}<td>{}{}\n", std::mem::take(&mut heading), badge(number), cells(*record))
        });
        format!("<tbody>\n{}", String::from_iter(lines))
    }
}

pub fn html(runs: &[Run]) -> String {
    let records = || runs.iter().flat_map(Run::records);
    let mut page = [HEAD, &setups(runs), KEY].concat();
    for section in distinct(records().map(|record| &record.section[..])) {
        let names = records().filter(|r| r.section == section).map(|record| &record.name[..]);
        let rows = Vec::from_iter(distinct(names).map(|name| Row::new(runs, section, name)));
        let headings = HEADINGS.map(|heading| format!("<th class=figure>{heading}")).concat();
        page += &format!(
            "<h2>{}</h2>\n<div class=scroll>\n{}<table>\n\
             <thead><tr><th>row<th>run<th class=figure>batch{headings}<th>capabilities\n{}\
             </table></div>\n",
            text(section),
            plot::svg(&rows),
            String::from_iter(rows.iter().map(Row::html)),
        );
    }
    page
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    names.filter(move |name| seen.insert(*name))
}

fn colour(run: usize) -> &'static str {
    COLOURS[run % COLOURS.len()]
}

fn badge(run: usize) -> String {
    format!("<span class=run style='background: {}'>{}</span>", colour(run), run + 1)
}

fn setups(runs: &[Run]) -> String {
    let lines = runs.iter().enumerate().map(|(number, Run { file, results })| {
        let setup = &results.setup;
        let cells = [
            &setup.device[..],
            &format!("{}, {}", setup.platform, setup.driver),
            &format!("{}{}", setup.version, if setup.portable { ", portable" } else { "" }),
            &setup.size(),
            setup.rustfft.as_deref().unwrap_or("not timed"),
            file,
        ];
        let cells = cells.map(|cell| format!("<td>{}", text(cell))).concat();
        format!("<tbody><tr><td>{}{cells}\n", badge(number))
    });
    format!(
        "<div class=scroll><table>\n\
         <thead><tr><th>run<th>device<th>driver<th>clspectra<th>input<th>RustFFT<th>file\n{}\
         </table></div>\n",
        String::from_iter(lines)
    )
}

fn cells(record: Option<&Record>) -> String {
    let note = |class: &str, note: &str| {
        format!("<td colspan={} class={class}>{}", HEADINGS.len() + 2, text(note))
    };
    let Some(record) = record else { return note("absent", "not run") };
    let cause = record.failure.as_deref().unwrap_or_default();
    match record.status {
        Status::Pending | Status::Missing => note("absent", "not run"),
        Status::Skipped => note("absent", &format!("skipped: {cause}")),
        Status::Failed => note("failed", &format!("failed: {cause}")),
        Status::Ok => {
            let batch = record.batch.map(|batch| batch.to_string()).unwrap_or_default();
            let figures = figures(record).map(|figure| format!("<td class=figure>{figure}"));
            let capabilities = record.capabilities.iter().flatten().cloned();
            let capabilities = Vec::from_iter(capabilities).join(", ");
            format!("<td class=figure>{batch}{}<td>{}", figures.concat(), text(&capabilities))
        }
    }
}
