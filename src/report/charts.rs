//! The page's charts, as SVG.

use super::{Report, Run};
use html_escape::encode_safe as escape;
use std::collections::BTreeMap;

const WIDTH: f64 = 900.0;
/// Okabe and Ito's colours, which colour-blind readers can tell apart, and two greys.
const COLORS: [&str; 9] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555", "#aaaaaa"];

fn color(index: usize) -> &'static str {
    COLORS[index % COLORS.len()]
}

fn svg(height: f64, title: &str, shapes: &str) -> String {
    format!(
        r#"<svg role="img" aria-label="{title}" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}">{shapes}</svg>"#
    )
}

fn text(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escape(text))
}

fn bar([x, y, width, height]: [f64; 4], color: &str, tip: &str) -> String {
    format!(
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{color}"><title>{}</title></rect>"#,
        escape(tip)
    )
}

fn legend<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let key =
        |(index, name)| format!(r#"<span class="key" style="background:{}"></span>{}"#, color(index), escape(name));
    format!("<p>{}</p>", names.into_iter().enumerate().map(key).collect::<String>())
}

/// A bar for each run. Runs can differ a thousandfold, so each bar shows shares, with its total beside it.
pub(super) fn time_by_pass(report: &Report) -> String {
    const ROW: f64 = 24.0;
    let names = report.pass_names();
    let longest = report.runs.iter().map(|run| run.label().chars().count()).max().unwrap_or(0);
    let left = (7.0 * longest as f64 + 10.0).min(WIDTH / 2.0);
    let mut shapes = String::new();
    for (run, y) in report.runs.iter().zip((0..).map(|row| ROW * f64::from(row))) {
        let (total, mut x) = (run.passes.values().map(|pass| pass.mean).sum::<f64>(), left);
        for (index, name) in names.iter().enumerate() {
            let ms = run.passes.get(*name).map_or(0.0, |pass| pass.mean);
            let width = (WIDTH - left - 90.0) * ms / total.max(1e-9);
            shapes += &bar([x, y + 2.0, width, ROW - 4.0], color(index), &format!("{name}: {ms:.3} ms"));
            x += width;
        }
        shapes += &(text(left - 8.0, y + 16.0, "end", &run.label())
            + &text(WIDTH, y + 16.0, "end", &format!("{total:.3} ms")));
    }
    legend(names) + &svg(ROW * report.runs.len() as f64, "Each pass's share of the GPU's time", &shapes)
}

/// Frame time against the crowd's size, on logarithmic axes; none unless the sweep varies the crowd.
pub(super) fn scaling(report: &Report) -> Option<String> {
    const HEIGHT: f64 = 340.0;
    let mut lines: BTreeMap<String, Vec<[f64; 2]>> = BTreeMap::new();
    for run in &report.runs {
        let others = Run {
            swept: run.swept.iter().filter(|swept| swept.0 != "count").cloned().collect(),
            pipeline: "frame".into(),
            ..Run::default()
        };
        lines
            .entry(others.label())
            .or_default()
            .push([run.count() as f64, run.frame_ms.median].map(|value| value.max(1e-3).log10()));
    }
    let decades = |axis: usize| {
        let all = super::Summary::of(lines.values().flatten().map(|point| point[axis]));
        (all.min.floor(), all.max.ceil().max(all.min.floor() + 1.0))
    };
    report.runs.iter().find(|run| run.count() != report.runs[0].count())?;
    let ((left, right), (bottom, top)) = (decades(0), decades(1));
    let x = |value: f64| 80.0 + (WIDTH - 120.0) * (value - left) / (right - left);
    let y = |value: f64| 15.0 + (HEIGHT - 60.0) * (top - value) / (top - bottom);

    let mut shapes = text(WIDTH / 2.0, HEIGHT - 4.0, "middle", "characters");
    for decade in left as i32..=right as i32 {
        shapes += &bar([x(decade.into()), y(top), 1.0, y(bottom) - y(top)], "#dde1ea", "");
        shapes += &text(x(decade.into()), y(bottom) + 18.0, "middle", &10_f64.powi(decade).to_string());
    }
    for decade in bottom as i32..=top as i32 {
        shapes += &bar([x(left), y(decade.into()), x(right) - x(left), 1.0], "#dde1ea", "");
        shapes += &text(x(left) - 8.0, y(decade.into()) + 4.0, "end", &format!("{} ms", 10_f64.powi(decade)));
    }
    for (index, points) in lines.values_mut().enumerate() {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let path: String = points.iter().map(|&[count, ms]| format!("{:.1},{:.1} ", x(count), y(ms))).collect();
        shapes += &format!(r#"<polyline points="{path}" fill="none" stroke="{}" stroke-width="2"/>"#, color(index));
        for &[count, ms] in &*points {
            shapes +=
                &bar([x(count) - 3.5, y(ms) - 3.5, 7.0, 7.0], color(index), &format!("{:.3} ms", 10_f64.powf(ms)));
        }
    }
    Some(
        legend(lines.keys().map(String::as_str))
            + &svg(HEIGHT, "Median frame time against the size of the crowd", &shapes),
    )
}

/// How many frames took how long. The slowest 1% share the last bar.
pub(super) fn distribution(run: &Run) -> String {
    const BINS: usize = 60;
    const HEIGHT: f64 = 150.0;
    let (least, span) = (run.frame_ms.min, (run.frame_ms.p99 - run.frame_ms.min).max(1e-3));
    let mut bins = [0_u32; BINS];
    for sample in &run.samples.frames {
        bins[(((sample.frame_ms - least) / span * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    let (most, step) = (f64::from(bins.into_iter().fold(1, u32::max)), (WIDTH - 80.0) / BINS as f64);
    let mut shapes = bar([40.0, HEIGHT - 25.0, WIDTH - 80.0, 1.0], "#dde1ea", "");
    for (bin, count) in (0..).map(f64::from).zip(bins) {
        let height = (HEIGHT - 35.0) * f64::from(count) / most;
        shapes +=
            &bar([40.0 + bin * step, HEIGHT - 25.0 - height, step - 1.0, height], color(0), &format!("{count} frames"));
    }
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        shapes +=
            &text(40.0 + share * (WIDTH - 80.0), HEIGHT - 8.0, "middle", &format!("{:.3} ms", least + share * span));
    }
    svg(HEIGHT, "The distribution of frame times", &shapes)
}
