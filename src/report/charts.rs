//! The page's charts, as SVG.

use super::{Report, Run, Series, Summary, pass_names};
use html_escape::encode_safe as escape;
use std::collections::BTreeMap;

const WIDTH: f64 = 900.0;
const GRID: &str = "#dde1ea";
/// Okabe and Ito's colours, which colour-blind readers can tell apart, two greys, and three of Tol's.
const COLORS: [&str; 12] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555", "#aaaaaa", "#332288",
    "#882255", "#999933",
];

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

fn line(points: impl Iterator<Item = [f64; 2]>, color: &str, width: f64) -> String {
    let points: String = points.map(|[x, y]| format!("{x:.1},{y:.1} ")).collect();
    format!(
        r#"<polyline points="{points}" fill="none" stroke="{color}" stroke-width="{width}" stroke-linejoin="round"/>"#
    )
}

/// An axis from 0 to `most` or a little more, with its round times and their labels.
fn time_axis(most: f64) -> (f64, Vec<(f64, String)>) {
    let most = most.max(1e-3);
    let decade = (most / 5.0).log10().floor();
    let steps = [1.0, 2.0, 5.0, 10.0].map(|step| step * 10_f64.powf(decade));
    let step = steps.into_iter().find(|step| most / step <= 6.0).unwrap_or(most);
    let (count, decimals) = ((most / step).ceil(), (-step.log10()).ceil() as usize);
    let ticks = (0..=count as u32).map(|tick| step * f64::from(tick)).map(|ms| (ms, format!("{ms:.decimals$} ms")));
    (count * step, ticks.collect())
}

/// What the length of a bar shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Time,
    /// For runs that differ a thousandfold, where the quick ones' passes cannot be seen otherwise.
    Share,
}

/// A bar for each named run, with its total beside it.
pub(super) fn time_by_pass(runs: &[(String, &Run)], scale: Scale) -> String {
    const ROW: f64 = 24.0;
    let names = pass_names(runs.iter().map(|run| run.1));
    let longest = runs.iter().map(|run| run.0.chars().count()).max().unwrap_or(0);
    let left = (7.0 * longest as f64 + 20.0).min(WIDTH / 2.0);
    let (width, bottom) = (WIDTH - left - 90.0, ROW * runs.len() as f64);
    let total = |run: &Run| run.passes.values().map(|pass| pass.mean).sum::<f64>();
    let (most, ticks) = time_axis(runs.iter().map(|run| total(run.1)).fold(0.0, f64::max));
    let mut shapes = String::new();
    for (ms, label) in ticks.iter().filter(|_| scale == Scale::Time) {
        let x = left + width * ms / most;
        shapes += &(bar([x, 0.0, 1.0, bottom], GRID, "") + &text(x, bottom + 16.0, "middle", label));
    }
    for ((label, run), y) in runs.iter().zip((0..).map(|row| ROW * f64::from(row))) {
        let (whole, mut x) = (if scale == Scale::Time { most } else { total(run).max(1e-9) }, left);
        for (index, name) in names.iter().enumerate() {
            let ms = run.passes.get(*name).map_or(0.0, |pass| pass.mean);
            shapes += &bar([x, y + 2.0, width * ms / whole, ROW - 4.0], color(index), &format!("{name}: {ms:.3} ms"));
            x += width * ms / whole;
        }
        let total = run.gpu_ms.map_or("not timed".into(), |_| format!("{:.3} ms", total(run)));
        shapes += &(text(left - 8.0, y + 16.0, "end", label) + &text(WIDTH, y + 16.0, "end", &total));
    }
    legend(names) + &svg(bottom + ROW, "The GPU's mean time in each pass", &shapes)
}

/// Named series, frame by frame. Each repeat gets the same width, so that two runs' like frames line up.
pub(super) fn timeline(lines: &[(&str, &Run, Series)]) -> String {
    const HEIGHT: f64 = 200.0;
    const LEFT: f64 = 70.0;
    let samples = || lines.iter().map(|line| &line.1.samples);
    let repeats = samples().map(|samples| samples.repeats().count()).fold(1, usize::max);
    let frames = samples().flat_map(|samples| samples.repeats()).map(<[_]>::len).fold(1, usize::max);
    let (most, ticks) = time_axis(lines.iter().map(|line| line.1.samples.summary(line.2).max).fold(0.0, f64::max));
    let slot = (WIDTH - LEFT - 10.0) / repeats as f64;
    let x = |repeat: usize, frame: usize| LEFT + slot * (repeat as f64 + frame as f64 / (frames - 1).max(1) as f64);
    let y = |ms: f64| 10.0 + (HEIGHT - 35.0) * (1.0 - ms / most);

    let caption =
        if repeats == 1 { format!("{frames} frames") } else { format!("{repeats} repeats of {frames} frames") };
    let mut shapes = text((LEFT + WIDTH) / 2.0, HEIGHT - 6.0, "middle", &caption);
    for (ms, label) in ticks {
        shapes += &bar([LEFT, y(ms), slot * repeats as f64, 1.0], GRID, "");
        shapes += &text(LEFT - 8.0, y(ms) + 4.0, "end", &label);
    }
    for repeat in 0..=repeats {
        shapes += &bar([x(repeat, 0), y(most), 1.0, y(0.0) - y(most)], GRID, "");
    }
    // Frames that share a pixel show their least and their most, so no hitch is lost.
    let together = (frames as f64 / slot).ceil() as usize;
    for (index, (_, run, series)) in lines.iter().enumerate().rev() {
        for (repeat, own) in run.samples.repeats().enumerate() {
            let points = own.chunks(together).enumerate().flat_map(|(column, frames)| {
                let Summary { min, max, .. } = Summary::of(frames.iter().map(|frame| series.of(frame)));
                [min, max].map(|ms| [x(repeat, column * together), y(ms)])
            });
            shapes += &format!(r#"<g opacity=".8">{}</g>"#, line(points, color(index), 1.3));
        }
    }
    legend(lines.iter().map(|line| line.0)) + &svg(HEIGHT, "The time of each frame, in order", &shapes)
}

/// Frame time against the crowd's size, on logarithmic axes; none unless the sweep varies the crowd.
pub(super) fn scaling(report: &Report) -> Option<String> {
    const HEIGHT: f64 = 340.0;
    let mut lines: BTreeMap<String, Vec<[f64; 2]>> = BTreeMap::new();
    for run in &report.runs {
        let others = run.swept_besides(&["count"]);
        lines
            .entry(if others.is_empty() { "frame".into() } else { others.join(" ") })
            .or_default()
            .push([run.count() as f64, run.frame_ms.median].map(|value| value.max(1e-3).log10()));
    }
    let decades = |axis: usize| {
        let all = Summary::of(lines.values().flatten().map(|point| point[axis]));
        (all.min.floor(), all.max.ceil().max(all.min.floor() + 1.0))
    };
    report.runs.iter().find(|run| run.count() != report.runs[0].count())?;
    let ((left, right), (bottom, top)) = (decades(0), decades(1));
    let x = |value: f64| 80.0 + (WIDTH - 120.0) * (value - left) / (right - left);
    let y = |value: f64| 15.0 + (HEIGHT - 60.0) * (top - value) / (top - bottom);

    let mut shapes = text(WIDTH / 2.0, HEIGHT - 4.0, "middle", "characters");
    for decade in left as i32..=right as i32 {
        shapes += &bar([x(decade.into()), y(top), 1.0, y(bottom) - y(top)], GRID, "");
        shapes += &text(x(decade.into()), y(bottom) + 18.0, "middle", &10_f64.powi(decade).to_string());
    }
    for decade in bottom as i32..=top as i32 {
        shapes += &bar([x(left), y(decade.into()), x(right) - x(left), 1.0], GRID, "");
        shapes += &text(x(left) - 8.0, y(decade.into()) + 4.0, "end", &format!("{} ms", 10_f64.powi(decade)));
    }
    for (index, points) in lines.values_mut().enumerate() {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        shapes += &line(points.iter().map(|&[count, ms]| [x(count), y(ms)]), color(index), 2.0);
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
    let mut shapes = bar([40.0, HEIGHT - 25.0, WIDTH - 80.0, 1.0], GRID, "");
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
