//! `inkhull compare`, and the statistics behind it.

use crate::Desk;
use fastrand::Rng;
use inkhull::report::{
    self, Finding, Likeness, Mark, Picture, Report, Rules, Run, Sample, Samples, Statistic, Summary, Verdict,
};

const STRICT: Rules = Rules { threshold_percent: 2.0, strict: true };

/// `times` gives the GPU's and the CPU's milliseconds in a frame of a repeat. The slower sets the pace.
fn report_of([repeats, frames]: [u32; 2], mut times: impl FnMut(u32, u32) -> [f64; 2]) -> Report {
    let sample = |index: u32| {
        let (repeat, [gpu, cpu_ms]) = (index / frames, times(index / frames, index % frames));
        Sample { repeat, frame_ms: gpu.max(cpu_ms), cpu_ms, pass_ms: vec![0.1, gpu - 0.1], ..Sample::default() }
    };
    let frames = (0..repeats * frames).map(sample).collect();
    Report { runs: vec![Run::default().with_samples(Samples { passes: vec!["pose".into(), "toon".into()], frames })] }
}

/// A factor that is off 1 by up to `most`.
fn about(rng: &mut Rng, most: f64) -> f64 {
    1.0 + most * (2.0 * rng.f64() - 1.0)
}

/// 300 frames of about `ms`, each off by up to `jitter` of that, and every 30 together by up to `drift`.
fn report(rng: &mut Rng, ms: f64, jitter: f64, drift: f64) -> Report {
    let drifts: Vec<f64> = (0..10).map(|_| about(rng, drift)).collect();
    report_of([1, 300], |_, frame| [ms * drifts[frame as usize / 30] * about(rng, jitter), 0.1])
}

/// `times` as a process on a quiet GPU measures them: steady, but for the CPU and a stray slow frame.
fn measured(rng: &mut Rng, [repeats, frames]: [u32; 2], times: impl Fn(u32, u32) -> [f64; 2]) -> Report {
    let (clock, core, caches) = (about(rng, 0.005), about(rng, 0.2), 0.1 * rng.f64());
    let (stray, stall) = (rng.u32(..2 * repeats * frames), 30.0 * rng.f64());
    report_of([repeats, frames], |repeat, frame| {
        let [gpu, cpu] = times(repeat, frame);
        let mut times = [gpu * clock * about(rng, 0.01), (cpu * core + caches) * about(rng, 0.05)];
        times[rng.usize(..2)] += if repeat * frames + frame == stray { stall } else { 0.0 };
        times
    })
}

fn findings(old: &Report, new: &Report) -> Vec<Finding> {
    report::compare(old, new).unwrap().findings()
}

#[test]
fn like_runs_raise_no_alarm_even_when_strict() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (gpu, cpu) = (0.15 * 100_f64.powf(rng.f64()), 0.05 + 0.3 * rng.f64());
        let [old, new] = [(); 2].map(|()| {
            let shape = [rng.u32(1..=4), rng.u32(100..400)];
            measured(rng, shape, |_, _| [gpu, cpu])
        });
        let found = STRICT.compare(&old, &new).unwrap();
        assert_eq!(found.findings(), [], "seed {seed}\n{}", found.to_text());
    }
}

#[test]
fn every_kind_of_regression_is_found() {
    type Times = fn(u32, u32) -> [f64; 2];
    let kinds: [(&str, Times); 8] = [
        ("a part of the run", |_, frame| [if (90..180).contains(&frame) { 40.0 } else { 4.0 }, 0.1]),
        ("all frames", |_, _| [4.2, 0.1]),
        ("every fifth frame", |_, frame| [if frame % 5 == 0 { 40.0 } else { 4.0 }, 0.1]),
        ("every ninetieth frame", |_, frame| [if frame % 90 == 0 { 40.0 } else { 4.0 }, 0.1]),
        ("slow frames alone", |_, frame| [if frame % 10 == 0 { 4.9 } else { 3.9 }, 0.1]),
        ("uneven repeats", |repeat, _| [[6.0, 6.0, 12.0][repeat as usize], 0.1]),
        ("the CPU", |_, _| [4.0, 3.5]),
        ("the CPU now and then", |_, frame| [4.0, if frame % 4 == 0 { 3.0 } else { 0.1 }]),
    ];
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        for (kind, times) in kinds {
            let shapes = [(); 2].map(|()| [rng.u32(1..=3), rng.u32(300..500)]);
            let (old, new) = (measured(rng, shapes[0], |_, _| [4.0, 0.1]), measured(rng, shapes[1], times));
            assert_eq!(findings(&old, &new), [Finding::Regression], "{kind}, seed {seed}");
        }
    }
}

#[test]
fn noise_hides_no_change_that_every_repeat_shows() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let repeats = rng.u32(2..6);
        let old = report_of([repeats, 60], |_, frame| [4.0 + f64::from(frame % 30) / 10.0, 0.1]);
        let factors: Vec<f64> = (0..repeats).map(|_| 1.03 + 5.0 * rng.f64().powi(3)).collect();
        let new = report_of([repeats, 60], |repeat, frame| {
            [(4.0 + f64::from(frame / 2) / 10.0) * factors[repeat as usize], 0.1]
        });
        assert_eq!(findings(&old, &new), [Finding::Regression], "seed {seed}");
        assert_eq!(STRICT.compare(&new, &old).unwrap().failure(), None, "seed {seed}");
    }
}

#[test]
fn runs_that_were_made_in_unlike_ways_prove_nothing() {
    let plain = report_of([1, 300], |_, _| [4.0, 0.1]);
    let changes: [fn(&mut Run); 4] = [
        |run| run.marks.push(Mark::Interrupted),
        |run| run.marks.push(Mark::Validation),
        |run| run.marks.push(Mark::DebugBuild),
        |run| run.warmup += 1,
    ];
    for change in changes {
        let mut other = plain.clone();
        change(&mut other.runs[0]);
        assert_eq!(STRICT.compare(&other, &plain).unwrap().failure(), Some(Finding::CannotTell));
    }
}

#[test]
fn skinning_methods_compare_but_physics_is_part_of_the_workload() {
    let desk = Desk::new();
    for (name, flags) in [("a", ""), ("b", "--set skinning.method=dual-quaternion"), ("c", "--no-physics")] {
        desk.draw(&format!("bench --size 64x48 --pipeline compute --warmup 0 --frames 1 --json {name}.json {flags}"));
    }
    let [a, b, c] = ["a", "b", "c"]
        .map(|name| Report::from_json(&std::fs::read_to_string(desk.path(&format!("{name}.json"))).unwrap()).unwrap());
    assert!(report::compare(&a, &b).unwrap().to_text().contains("The skinning methods differ."));
    assert!(report::compare(&a, &c).unwrap_err().to_string().contains("no_physics"));
}

#[test]
fn one_slow_frame_counts_only_if_every_repeat_has_it() {
    let hitching = |repeats, hitches| {
        report_of([repeats, 300], |repeat, frame| [if frame == 7 && repeat < hitches { 200.0 } else { 4.0 }, 0.1])
    };
    for old_repeats in [1, 3] {
        assert_eq!(findings(&hitching(old_repeats, 0), &hitching(3, 2)), []);
        assert_eq!(findings(&hitching(old_repeats, 0), &hitching(3, 3)), [Finding::Regression]);
        assert_eq!(findings(&hitching(old_repeats, 3), &hitching(3, 3)), []);
    }
}

#[test]
fn a_scene_that_gets_heavier_is_neither_noise_nor_a_change() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let [old, longer, slower] = [(300, 1.0), (600, 1.0), (280, 1.06)].map(|(frames, factor)| {
            measured(rng, [1, frames], |_, frame| [factor * (4.0 + f64::from(frame) / 50.0), 0.1])
        });
        assert_eq!(findings(&old, &longer), [], "seed {seed}");
        assert_eq!(findings(&old, &slower), [Finding::Regression], "seed {seed}");
    }
}

#[test]
fn a_change_is_traced_to_its_pass_and_drift_is_doubt() {
    use Verdict::*;
    let medians = |old: &Report, new: &Report| -> Vec<Verdict> {
        let changes = report::compare(old, new).unwrap().pairs.remove(0).changes;
        changes.iter().filter(|change| change.statistic == Statistic::Median).map(|change| change.verdict).collect()
    };
    for seed in 0..50 {
        let rng = &mut Rng::with_seed(seed);
        let quiet = [2.0, 2.0, 2.1, 1.9].map(|ms| report(rng, ms, 0.02, 0.003));
        // In the order frame, cpu, gpu, pose, toon.
        assert_eq!(medians(&quiet[0], &quiet[1]), [Same; 5]);
        assert_eq!(medians(&quiet[0], &quiet[2]), [Slower, Same, Slower, Same, Slower]);
        assert_eq!(medians(&quiet[0], &quiet[3])[0], Faster);
        let noisy = [2.0, 2.0].map(|ms| report(rng, ms, 0.3, 0.3));
        assert_eq!(findings(&noisy[0], &noisy[1])[0], Finding::CannotTell, "seed {seed}");
    }
}

#[test]
fn few_frames_and_software_devices_show_only_large_changes() {
    let steady = |frames, ms, marks: &[Mark]| Report {
        runs: vec![Run { marks: marks.into(), ..report_of([1, frames], |_, _| [ms, 0.1]).runs.remove(0) }],
    };
    for (frames, marks, doubtful, plain) in [(2, &[][..], 8.0, 2000.0), (50, &[Mark::Software], 5.0, 6.0)] {
        let old = steady(50, 4.0, marks);
        assert_eq!(findings(&old, &steady(frames, doubtful, marks)), [Finding::CannotTell]);
        assert_eq!(findings(&old, &steady(frames, plain, marks)), [Finding::Regression]);
    }
}

#[test]
fn pictures_may_differ_as_devices_do_and_no_more() {
    // A square of `side` pixels and some shade, on a ground, in a frame of 480 by 270.
    let picture = |rng: &mut Rng, side: u32, shade: u8| {
        let pixel = |index: u32| match (index % 480, index / 480) {
            (x, y) if x.wrapping_sub(200) < side && y.wrapping_sub(50) < side => [shade + rng.u8(..4), 90, 90, 255],
            (_, 250..) => [150 + rng.u8(..4), 150, 150, 255],
            _ => [223, 230, 238, 255],
        };
        Picture::of([480, 270], &Vec::from_iter((0..480 * 270).map(pixel)))
    };
    let run =
        |picture, ms| Report { runs: vec![Run { picture, ..report_of([1, 9], |_, _| [ms, 0.1]).runs.remove(0) }] };
    let rng = &mut Rng::with_seed(0);
    for side in [20, 60, 180] {
        let old = run(picture(rng, side, 100), 4.0);
        for (new, likeness, finding) in [
            (picture(rng, side, 103), Likeness::Alike, Finding::Faster),
            (picture(rng, side, 120), Likeness::Different, Finding::PicturesDiffer),
            (picture(rng, 0, 0), Likeness::Different, Finding::PicturesDiffer),
            (Picture::of([480, 270], &vec![[9; 4]; 480 * 270]), Likeness::Blank, Finding::PicturesDiffer),
            (None, Likeness::Unknown, Finding::Faster),
        ] {
            let new = run(new, 1.0);
            let found = STRICT.compare(&old, &new).unwrap();
            assert_eq!((found.pairs[0].pictures, found.findings()), (likeness, vec![finding]), "side {side}");
            assert_eq!([found.failure().is_some(), !found.to_text().contains("faster")], [likeness.is_wrong(); 2]);
        }
    }
}

#[test]
fn advice_compares_pipelines_only_where_all_else_is_the_same() {
    let run = |(batch, pipeline, ms): (&str, &str, f64)| Run {
        swept: vec![("batch-mib".into(), batch.into()), ("pipeline".into(), pipeline.into())],
        pipeline: pipeline.into(),
        ..report_of([1, 9], |_, _| [ms, 0.1]).runs.remove(0)
    };
    let cases = [("1", "vertex", 2.0), ("1", "compute", 6.0), ("64", "vertex", 2.0), ("64", "compute", 1.0)];
    let advice = Report { runs: cases.map(run).into() }.advice();
    assert!(advice[0].ends_with("batch-mib=1: use vertex, which is 3.00 times as fast as compute"), "{advice:?}");
    assert!(advice[1].ends_with("batch-mib=64: use compute, which is 2.00 times as fast as vertex"), "{advice:?}");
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
    let new = sweep(&[(300, "vertex", 9.0), (300, "culled", 2.0), (900, "culled", 5.0)]);
    let found = report::compare(&old, &new).unwrap();
    assert_eq!([found.failure(), STRICT.compare(&old, &new).unwrap().failure()], [None, Some(Finding::MissingRuns)]);
    assert!(found.pairs.len() == 1 && !found.pairs[0].is_regression());
    assert_eq!(
        found.unpaired,
        [vec!["count=1 pipeline=culled"], vec!["count=300 pipeline=vertex", "count=900 pipeline=culled"]]
    );
}

#[test]
fn spacings_may_differ_as_versions_do_and_no_more() {
    let spaced = |key: &str, value: serde_json::Value| Report {
        runs: vec![Run {
            workload: [(key.into(), value)].into(),
            ..report_of([1, 9], |_, _| [4.0, 0.1]).runs.remove(0)
        }],
    };
    for (new, pairs) in [(0.8896, true), (0.8888, true), (0.892, false), (0.0, false)] {
        let grids = [0.8892, new].map(|spacing| spaced("spacing", spacing.into()));
        let walks = [0.8892, new].map(|spacing| spaced("crowd", serde_json::json!({ "wander": spacing })));
        assert_eq!([grids, walks].map(|[old, new]| report::compare(&old, &new).is_ok()), [pairs; 2], "{new}");
    }
}

#[test]
fn advice_goes_by_the_frames_that_all_pipelines_drew() {
    let run = |(pipeline, frames, ms): (&str, u32, f64)| Run {
        pipeline: pipeline.into(),
        ..report_of([1, frames], |_, frame| [if frame < 10 { ms } else { 9.0 }, 0.1]).runs.remove(0)
    };
    let advice = Report { runs: [("compute", 10, 4.0), ("culled", 40, 2.0)].map(run).into() }.advice();
    assert!(advice[0].ends_with("use culled, which is 2.00 times as fast as compute"), "{advice:?}");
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
fn the_flags_set_the_rules_and_name_the_outputs() {
    let desk = Desk::new();
    let rng = &mut Rng::with_seed(1);
    for (name, ms, drift) in [("old.json", 2.0, 0.0), ("new.json", 2.2, 0.0), ("noisy.json", 2.0, 0.3)] {
        let mut report = report(rng, ms, 0.01, drift);
        report.runs[0].device.name = "<img>".into();
        report.write_json(std::fs::File::create(desk.path(name)).unwrap()).unwrap();
    }
    for (rest, status) in [
        ("new.json --threshold 8", 4),
        ("new.json --threshold 12% --strict", 0),
        ("new.json --threshold nan", 2),
        ("noisy.json", 0),
        ("noisy.json --strict", 5),
        ("new.json --html page.txt", 2),
    ] {
        assert_eq!(desk.run(&format!("compare old.json {rest}")).status, Some(status), "{rest}");
    }
    desk.run("compare old.json new.json --json old.json").assert_fails_with(&["old.json", "input"]);

    let ran = desk.run("compare old.json new.json --json - --html both.html");
    let json: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert!(ran.status == Some(4) && ran.err.contains("Regression"), "{}", ran.err);
    assert_eq!((&json["passed"], &json["findings"][0]), (&false.into(), &"regression".into()));
    let mean = &json["pairs"][0]["changes"][1];
    assert_eq!([&mean["name"], &mean["statistic"], &mean["verdict"]], ["frame", "mean", "slower"]);
    let page = desk.text("both.html");
    assert!(page.matches("<polyline").count() == 4 && page.contains("&lt;img&gt;") && !page.contains("<img>"));

    let mut damaged = desk.json("new.json");
    damaged["picture"] = "AAAA".into();
    desk.write("damaged.json", damaged.to_string());
    desk.run("compare old.json damaged.json").assert_fails_with(&["damaged.json", "picture"]);
}

#[test]
fn a_page_has_bars_on_one_scale_and_loses_no_hitch() {
    let runs = [1.1, 4.1].map(|ms| report_of([1, 20_000], |_, _| [ms, 0.1]).runs.remove(0));
    let page_of = |runs: &[Run]| {
        let mut page = Vec::new();
        Report { runs: runs.into() }.write_html(&mut page, None).unwrap();
        String::from_utf8(page).unwrap()
    };
    let page = page_of(&runs);
    let width = |tip: &str| -> f64 {
        let (before, _) = page.split_once(tip).unwrap();
        before.rsplit_once("width=\"").unwrap().1.split('"').next().unwrap().parse().unwrap()
    };
    assert!((width("toon: 4.000 ms") / width("toon: 1.000 ms") - 4.0).abs() < 0.01);
    // The hitch is as high as the axis, whose top is at y = 10.
    let page = page_of(&report_of([1, 20_000], |_, frame| [if frame == 777 { 50.0 } else { 1.0 }, 0.1]).runs);
    assert!(page.contains(",10.0 ") && page.len() < 200_000);
}

#[cfg(feature = "app")]
#[test]
fn a_shader_that_draws_nothing_is_found_out() {
    let (desk, _) = crate::shaders::changed("toon.frag", "void main() {", "void main() { discard;");
    let bench =
        |name: &str, flags: &str| desk.draw(&format!("bench --size 128x96 --warmup 0 --json {name}.json {flags}"));
    bench("old", "--frames 1 --pipeline vertex");
    bench("like", "--frames 4 --pipeline culled");
    bench("empty", "--frames 1 --pipeline vertex --shaders glsl");
    let like = desk.run("compare old.json like.json --json like-found.json");
    assert_eq!(desk.json("like-found.json")["pairs"][0]["pictures"], "alike");
    let ran = desk.run("compare old.json empty.json --strict");
    assert!(ran.status != Some(0) && ran.out.contains("nothing was drawn"), "{}", ran.out);
    assert!(ran.out.contains("The shaders differ") && !like.out.contains("The shaders differ"), "{}", ran.out);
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
    for (flags, reason) in [
        ("cube.glb --count 2", "count"),
        ("", "sha256"),
        ("cube.glb --set rim.power=3", "rim.power"),
        ("cube.glb --eye 0,1,30", "camera.eye"),
    ] {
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

#[test]
fn a_report_of_format_1_compares_with_a_new_one() {
    let desk = Desk::new();
    desk.draw("bench --size 32x32 --frames 2 --warmup 0 --json new.json");
    let mut old: serde_json::Value = serde_json::from_str(include_str!("report-format-1.json")).unwrap();
    // It is of another built-in character, in another default style.
    for place in ["/workload/models/0/sha256", "/workload/style/settings"] {
        *old.pointer_mut(place).unwrap() = desk.json("new.json").pointer(place).unwrap().clone();
    }
    desk.write("old.json", old.to_string());
    assert!(desk.ok("compare old.json new.json").contains("A report has no picture"));
}
