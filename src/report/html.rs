//! One page that needs no other file, no script and no network.

use super::{
    Comparison, Comparisons, Report, Run, Series,
    charts::{self, Scale},
    table::Table,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_safe as escape;
use std::io;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>inkhull benchmark</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1040px; margin: 2em auto; padding: 0 1em; color: #1d2233; background: #fff }
h2 { margin-top: 1.8em; font-size: 1.15em }
h3 { margin: 1.4em 0 0; font-size: 1em }
img, svg { max-width: 100%; height: auto }
svg text { font-size: 12px; fill: #444b60 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 13px }
th, td { padding: .15em .4em; text-align: right; border-bottom: 1px solid #dde1ea; white-space: pre }
th:first-child, td:first-child { text-align: left }
.mark { background: #fff3d0; padding: .3em .7em; border-radius: 4px }
.key { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 1em }
.failed { background: #fde0dc }
figure { display: inline-block; margin: .5em 1em .5em 0 }
figure img { width: 288px; height: 216px; object-fit: contain; background: #f4f5f8; display: block }
summary { cursor: pointer }
</style>
"#;

fn table(rows: &Table) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
        )
    };
    format!("<div class=table><table>{}</table></div>", rows.iter().enumerate().map(row).collect::<String>())
}

fn list(lines: &[String]) -> String {
    format!("<ul>{}</ul>", lines.iter().map(|line| format!("<li>{}</li>", escape(line))).collect::<String>())
}

/// Nothing for a run that has no picture.
fn figure(run: &Run, caption: &str) -> String {
    run.picture.as_ref().map_or(String::new(), |picture| {
        let source = format!("data:image/png;base64,{}", picture.base64());
        format!(r#"<figure><img alt="{caption}" src="{source}"><figcaption>{caption}</figcaption></figure>"#)
    })
}

impl Report {
    /// Writes it as a web page. `png` is a picture of the last frame.
    pub fn write_html(&self, mut page: impl io::Write, png: Option<&[u8]>) -> io::Result<()> {
        writeln!(page, "{HEAD}<h1>inkhull benchmark</h1><p>{}</p>", escape(&self.device_line()))?;
        for mark in self.marks() {
            writeln!(page, "<p class=mark>{}</p>", escape(&mark.to_string()))?;
        }
        writeln!(page, "{}{}", table(&self.overview()), list(&self.advice()))?;
        let runs: Vec<_> = self.runs.iter().map(|run| (run.label(), run)).collect();
        writeln!(page, "<h2>Time by pass</h2>{}", charts::time_by_pass(&runs, Scale::Time))?;
        if runs.len() > 1 {
            let shares = charts::time_by_pass(&runs, Scale::Share);
            writeln!(page, "<details><summary>As shares of each run</summary>{shares}</details>")?;
        }
        if let Some(chart) = charts::scaling(self) {
            writeln!(page, "<h2>Scaling with the crowd</h2>{chart}")?;
        }
        writeln!(page, "<h2>Frame times</h2>")?;
        for (index, run) in self.runs.iter().enumerate() {
            let open = if index + 1 == self.runs.len() { " open" } else { "" };
            writeln!(page, "<details{open}><summary>{} ({})</summary>", escape(&run.describe()), escape(&run.label()))?;
            let wholes = run.samples.series().into_iter().filter(|series| !matches!(series.1, Series::Pass(_)));
            let lines: Vec<_> = wholes.map(|(name, series)| (name, run, series)).collect();
            writeln!(page, "{}{}{}", charts::timeline(&lines), charts::distribution(run), table(&run.times()))?;
            writeln!(page, "{}{}</details>", list(&run.facts()), figure(run, "The first frame"))?;
        }
        if let Some(png) = png {
            writeln!(
                page,
                "<h2>The last frame</h2><img alt=\"The last timed frame\" src=\"data:image/png;base64,{}\">",
                BASE64_STANDARD.encode(png)
            )?;
        }
        writeln!(page, "</html>")
    }
}

impl Comparisons<'_> {
    /// Writes it as a web page that shows each old and new run together.
    pub fn write_html(&self, mut page: impl io::Write) -> io::Result<()> {
        writeln!(page, "{HEAD}<h1>inkhull comparison</h1>")?;
        let class = if self.failure().is_some() { "mark failed" } else { "mark" };
        for line in self.conclusions() {
            writeln!(page, r#"<p class="{class}">{}</p>"#, escape(&line))?;
        }
        self.pairs.iter().try_for_each(|pair| pair.write_html(&mut page))?;
        writeln!(page, "</html>")
    }
}

impl Comparison<'_> {
    fn write_html(&self, page: &mut impl io::Write) -> io::Result<()> {
        let [old, new] = self.runs;
        writeln!(page, "<h2>{}</h2>{}", escape(&self.title()), list(&[self.sides().into(), self.notes()].concat()))?;
        writeln!(page, "{}{}{}", figure(old, "old"), figure(new, "new"), table(&self.table()))?;
        for (heading, series) in [("Frame times", Series::Frame), ("CPU times", Series::Cpu)] {
            writeln!(page, "<h3>{heading}</h3>{}", charts::timeline(&[("old", old, series), ("new", new, series)]))?;
        }
        let bars = charts::time_by_pass(&[("old".into(), old), ("new".into(), new)], Scale::Time);
        writeln!(page, "<h3>Time by pass</h3>{bars}")
    }
}
