//! `inkhull bench`, and the files that it writes.

use crate::Desk;
use inkhull::report::{Mark, Report};

const QUICK: &str = "--size 48x32 --msaa 1 --frames 6 --warmup 2";

#[test]
fn a_report_has_its_keys_and_its_numbers_agree() {
    let desk = Desk::new().with_cube("cube.glb");
    let flags = "--count 4 --pipeline compute --repeats 2 --stats --json r.json --csv r.csv --trace t.json --screenshot last.png";
    let table = desk.draw(&format!("bench cube.glb {QUICK} {flags}"));
    assert!(["median", "outline", "validation was on"].iter().all(|word| table.contains(word)), "{table}");

    let json = desk.json("r.json");
    let mean = |value: &serde_json::Value| value["mean"].as_f64().unwrap();
    let passes: f64 = json["passes"].as_object().unwrap().values().map(mean).sum();
    assert!(
        (passes - mean(&json["gpu_ms"])).abs() < 1e-9 && mean(&json["frame_ms"]) > 0.0 && mean(&json["cpu_ms"]) > 0.0
    );
    assert!(["pose", "skin", "toon", "outline"].iter().all(|pass| json["passes"][pass]["p99"].is_number()));
    assert_eq!((&json["format_version"], &json["triangles"]["source"]), (&1.into(), &48.into()));
    assert!(
        json["device"]["name"].is_string()
            && json["first_frame_s"].is_number()
            && json["gpu_memory_mib"].as_f64() > Some(0.0)
    );
    assert!(json["statistics"]["triangles_assembled"].as_u64() > Some(0));
    assert_eq!(json["workload"]["style"]["settings"]["outline.thickness"], 1.0);

    let run = &Report::from_json(&desk.text("r.json")).unwrap().runs[0];
    let drawn: Vec<_> = run.samples.frames.iter().map(|sample| sample.triangles_drawn).collect();
    assert!(drawn.len() == 12 && drawn[..6] == drawn[6..] && run.marks.contains(&Mark::Validation));
    let csv = desk.text("r.csv");
    assert!(csv.lines().count() == 13 && csv.lines().next().unwrap().contains("frame_ms,cpu_ms,gpu_ms,"), "{csv}");
    assert!(csv.contains(",pose_ms,"), "{csv}");
    let trace = desk.json("t.json");
    let slices = |name: &str| {
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| event["name"] == name && event["ph"] == "X")
            .count()
    };
    assert_eq!([slices("toon"), slices("record and submit")], [12, 12]);

    desk.draw(&format!("render cube.glb --size 48x32 --msaa 1 --count 4 --time {} -o still.png", 7.0 / 60.0));
    assert!(desk.picture("last.png") == desk.picture("still.png"));
}

#[test]
fn sweeps_multiply_over_flags_and_settings() {
    let desk = Desk::new().with_cube("cube.glb");
    let sweeps = "--sweep count=1,9 --sweep light1.direction=[1,0,0],[0,1,0] --sweep pipeline=vertex,compute";
    let table = desk.draw(&format!("bench cube.glb {QUICK} {sweeps} --json r.json --html r.html"));
    let report = Report::from_json(&desk.text("r.json")).unwrap();
    let last = &report.runs[7];
    assert_eq!((report.runs.len(), last.label().as_str()), (8, "count=9 light1.direction=[0,1,0] pipeline=compute"));
    assert_eq!(
        (last.triangles.source, last.workload["style"]["settings"]["light1.direction"].to_string().as_str()),
        (108, "[0.0,1.0,0.0]")
    );
    assert!(report.advice().len() == 4 && table.contains(&report.advice()[0]));
    assert!(
        ["Time by pass", "Scaling with the crowd", "Frame times", "data:image/png"]
            .iter()
            .all(|part| desk.text("r.html").contains(part))
    );
    assert!(desk.ok("compare r.json r.json").contains("verdict"));
}

#[test]
fn a_sweep_changes_the_flags_that_it_names_and_keeps_the_rest() {
    let desk = Desk::new().with_cube("cube.glb");
    let sweeps = "--sweep actor=2:clip=none,2:clip=0 --sweep shadow.tint=1 --sweep repeats=2 --sweep batch-mib=7";
    desk.draw(&format!("bench cube.glb cube.glb {QUICK} --clip none --set rim.power=7 {sweeps} --json r.json"));
    for (run, plays) in Report::from_json(&desk.text("r.json")).unwrap().runs.iter().zip([false, true]) {
        let (models, settings) = (&run.workload["models"], &run.workload["style"]["settings"]);
        assert_eq!([0, 1].map(|model| models[model]["clip"].is_string()), [false, plays]);
        assert!(settings["rim.power"] == 7.0 && settings["shadow.tint"] == 1.0 && run.workload["batch_mib"] == 7);
        assert_eq!(run.samples.frames.len(), 12);
    }
}

#[test]
fn a_changed_motion_or_batch_size_is_another_workload() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("poses")).unwrap();
    for (name, turn, flags) in [("a", 10, ""), ("b", 20, ""), ("c", 10, "--batch-mib 9")] {
        desk.write("poses/1.pose", format!("head: {turn} 0 0"));
        let picture = "--size 16x16 --frames 1 --warmup 0 --eye 0,1,5 --target 0,1,0";
        desk.draw(&format!("bench {picture} --animation poses {flags} --json {name}.json"));
    }
    desk.run("compare a.json b.json").assert_fails_with(&["motions"]);
    desk.run("compare a.json c.json").assert_fails_with(&["batch_mib was 192 and is 9"]);
}

#[test]
fn the_suite_tries_every_pipeline_and_advises() {
    let desk = Desk::new().with_cube("cube.glb");
    let table = desk.draw(&format!("bench cube.glb --suite {QUICK} --json r.json"));
    let report = Report::from_json(&desk.text("r.json")).unwrap();
    assert_eq!(report.runs[..3].iter().map(|run| &run.pipeline).collect::<Vec<_>>(), ["vertex", "compute", "culled"]);
    assert!(table.contains("cube x 10, 48x32, MSAA 1: "), "{table}");
    assert_eq!(report.runs[0].label(), "count=1 pipeline=vertex");
    assert!(table.contains("scene=town") && !table.contains("scene=hair"), "{table}");
}

#[test]
fn names_from_files_stay_text() {
    let name = "=1+<img>&\"x\",y";
    let desk = Desk::new().with_cube(&format!("{name}.glb"));
    desk.draw(&format!("bench {name}.glb {QUICK} --json r.json --csv r.csv --trace t.json --html r.html"));
    assert_eq!(desk.json("r.json")["workload"]["models"][0]["name"], name);
    assert!(desk.json("t.json")["traceEvents"][0]["args"]["name"].as_str().unwrap().starts_with(name));
    let page = desk.text("r.html");
    assert!(page.contains("=1+&lt;img&gt;&amp;") && !page.contains("<img>"));
    let row = csv::Reader::from_path(desk.path("r.csv")).unwrap().into_records().next().unwrap().unwrap();
    assert!(row[1].starts_with(&format!("'{name}")), "{row:?}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_has_been_measured() {
    let desk = Desk::new().with_cube("cube.glb");
    // How long the first frame takes depends on the machine, so a signal that came too early is tried later.
    let kept = [1, 4, 16].into_iter().any(|seconds| {
        let mut child = desk
            .command("bench cube.glb --size 32x32 --warmup 0 --seconds 600 --json r.json --validate")
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_secs(seconds));
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        child.wait().unwrap().success()
    });
    assert!(kept && Report::from_json(&desk.text("r.json")).unwrap().runs[0].marks.contains(&Mark::Interrupted));
}
