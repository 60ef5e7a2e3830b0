//! Benchmark reports, read, compared and written in every form.
#![no_main]

use inkhull::report::{Report, compare};
use std::io::sink;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(report) = Report::from_json(&String::from_utf8_lossy(bytes)) {
        // The first run meets the last, which in a sweep is another.
        let [old, new] =
            [report.runs.first(), report.runs.last()].map(|run| Report { runs: Vec::from_iter(run.cloned()) });
        for found in [compare(&report, &report), compare(&old, &new)].iter().flatten() {
            _ = (found.to_text(), found.write_json(sink()), found.write_html(sink()));
        }
        _ = (report.to_text(), report.advice(), report.write_html(sink(), None));
        _ = (report.write_json(sink()), report.write_csv(sink()), report.write_trace(sink()));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    inkhull_fuzz::mutate_json(data, size, max_size, seed)
});
