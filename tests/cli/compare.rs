//! `inkhull compare`, and the statistics behind it.

use crate::Desk;
use fastrand::Rng;
use inkhull::report::{self, Report, Run, Sample, Samples, Summary, Verdict};

/// 300 frames of about `ms`, each off by up to `jitter` of that, and every 30 together by up to `drift`.
fn report(rng: &mut Rng, ms: f64, jitter: f64, drift: f64) -> Report {
    let drifts: Vec<f64> = (0..10).map(|_| drift * (2.0 * rng.f64() - 1.0)).collect();
    let frame = |index: usize| {
        let time = ms * (1.0 + drifts[index / 30] + jitter * (2.0 * rng.f64() - 1.0));
        Sample { frame_ms: time, cpu_ms: 0.1, pass_ms: vec![0.5, time - 0.5], ..Sample::default() }
    };
    let samples = Samples { passes: vec!["pose".into(), "toon".into()], frames: (0..300).map(frame).collect() };
    Report { runs: vec![Run::default().with_samples(samples)] }
}

fn verdicts(old: &Report, new: &Report) -> Vec<Verdict> {
    report::compare(old, new).unwrap().pairs[0].changes.iter().map(|change| change.verdict).collect()
}

#[test]
fn a_real_change_is_found_and_noise_is_not() {
    use Verdict::*;
    for seed in 0..50 {
        let rng = &mut Rng::with_seed(seed);
        let quiet = [2.0, 2.0, 2.1, 1.9].map(|ms| report(rng, ms, 0.02, 0.003));
        // In the order frame, cpu, gpu, pose, toon.
        assert_eq!(verdicts(&quiet[0], &quiet[1]), [Same; 5]);
        assert_eq!(verdicts(&quiet[0], &quiet[2]), [Slower, Same, Slower, Same, Slower]);
        assert_eq!(verdicts(&quiet[0], &quiet[3])[0], Faster);
        let noisy = [2.0, 2.0].map(|ms| report(rng, ms, 0.3, 0.3));
        assert_eq!(verdicts(&noisy[0], &noisy[1])[0], CannotTell, "seed {seed}");
    }
}

#[test]
fn sweeps_pair_like_with_like_and_name_the_rest() {
    let sweep = |cases: &[(u32, &str, f64)]| {
        let run = |&(count, pipeline, ms): &(u32, &str, f64)| Run {
            swept: vec![("count".into(), count.to_string()), ("pipeline".into(), pipeline.into())],
            workload: [("count".into(), count.into())].into(),
            pipeline: pipeline.into(),
            ..report(&mut Rng::with_seed(0), ms, 0.01, 0.0).runs.remove(0)
        };
        Report { runs: cases.iter().map(run).collect() }
    };
    let old = sweep(&[(1, "culled", 1.0), (300, "culled", 2.0)]);
    let found =
        report::compare(&old, &sweep(&[(300, "vertex", 9.0), (300, "culled", 2.0), (900, "culled", 5.0)])).unwrap();
    assert!(found.pairs.len() == 1 && !found.pairs[0].is_regression());
    assert_eq!(
        found.unpaired,
        [vec!["count=1 pipeline=culled"], vec!["count=300 pipeline=vertex", "count=900 pipeline=culled"]]
    );
}

#[test]
fn summaries_go_by_nearest_rank() {
    let Summary { min, median, mean, p95, p99, max, spread } = Summary::of((1..=200).rev().map(f64::from));
    assert_eq!([min, median, mean, p95, p99, max], [1.0, 100.0, 100.5, 190.0, 198.0, 200.0]);
    assert!((spread - 57.879).abs() < 1e-3);
}

#[test]
fn a_regression_is_status_4_however_the_file_was_saved() {
    let desk = Desk::new();
    for (name, ms) in [("old.json", 2.0), ("new.json", 2.2)] {
        report(&mut Rng::with_seed(1), ms, 0.01, 0.0)
            .write_json(std::fs::File::create(desk.path(name)).unwrap())
            .unwrap();
    }
    let as_utf16: Vec<u8> = format!("\u{feff}{:#}", desk.json("old.json"))
        .replace('\n', "\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    desk.write("resaved.json", as_utf16);
    for old in ["old.json", "resaved.json"] {
        let ran = desk.run(&format!("compare {old} new.json"));
        assert!(ran.status == Some(4) && ran.out.contains("+10.0%"), "{}", ran.out);
    }
    assert!(desk.ok("compare new.json old.json").contains("The frame is faster"));

    desk.write("later.json", r#"{"format_version": 2}"#);
    desk.write("cut.json", &desk.text("old.json")[..500]);
    desk.run("compare later.json new.json").assert_fails_with(&["later.json", "format_version"]);
    desk.run("compare old.json cut.json").assert_fails_with(&["cut.json"]);
}

#[test]
fn unlike_workloads_are_refused_but_pipelines_compare() {
    let desk = Desk::new().with_cube("cube.glb").with_cube("renamed.glb");
    let bench = |name: &str, flags: &str| {
        desk.draw(&format!("bench --size 32x32 --frames 2 --warmup 0 --json {name}.json {flags}"))
    };
    bench("old", "cube.glb --pipeline compute");
    bench("like", "renamed.glb --pipeline vertex");
    assert!(desk.ok("compare old.json like.json").contains("Cannot tell"));
    for (flags, reason) in
        [("cube.glb --count 2", "count"), ("", "sha256"), ("cube.glb --set rim.power=3", "rim.power")]
    {
        bench("new", flags);
        desk.run("compare old.json new.json").assert_fails_with(&["new.json", reason]);
    }
}

/// It was written by the first release, and must never be changed.
#[test]
fn a_report_of_format_1_opens_whole() {
    let text = include_str!("report-format-1.json");
    let report = Report::from_json(text).unwrap();
    let mut written = Vec::new();
    report.write_json(&mut written).unwrap();
    assert_eq!(Report::from_json(&String::from_utf8(written).unwrap()).unwrap(), report);
    let run = &report.runs[0];
    assert_eq!((run.samples.frames.len(), run.pipeline.as_str(), run.triangles.source), (2, "compute", 28_012));
}
