//! One page that needs no other file, no script and no network.

use super::{Report, charts, table::Table};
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
img, svg { max-width: 100%; height: auto }
svg text { font-size: 12px; fill: #444b60 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 13px }
th, td { padding: .15em .4em; text-align: right; border-bottom: 1px solid #dde1ea; white-space: pre }
th:first-child, td:first-child { text-align: left }
.mark { background: #fff3d0; padding: .3em .7em; border-radius: 4px }
.key { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 1em }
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

impl Report {
    /// Writes it as a web page. `png` is a picture of the last frame.
    pub fn write_html(&self, mut page: impl io::Write, png: Option<&[u8]>) -> io::Result<()> {
        writeln!(page, "{HEAD}<h1>inkhull benchmark</h1><p>{}</p>", escape(&self.device_line()))?;
        for mark in self.marks() {
            writeln!(page, "<p class=mark>{}</p>", escape(&mark.to_string()))?;
        }
        writeln!(page, "{}{}", table(&self.overview()), list(&self.advice()))?;
        writeln!(
            page,
            "<h2>Time by pass</h2><p>Each pass's share of the GPU's time.</p>{}",
            charts::time_by_pass(self)
        )?;
        if let Some(chart) = charts::scaling(self) {
            writeln!(page, "<h2>Scaling with the crowd</h2>{chart}")?;
        }
        writeln!(page, "<h2>Frame times</h2>")?;
        for (index, run) in self.runs.iter().enumerate() {
            let open = if index + 1 == self.runs.len() { " open" } else { "" };
            writeln!(page, "<details{open}><summary>{} ({})</summary>", escape(&run.describe()), escape(&run.label()))?;
            writeln!(page, "{}{}{}</details>", charts::distribution(run), table(&run.times()), list(&run.facts()))?;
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
