//! Benchmark reports, read, compared and written in every form.
#![no_main]

use inkhull::report::{Report, compare};
use std::io::sink;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(report) = Report::from_json(&String::from_utf8_lossy(bytes)) {
        compare(&report, &report).iter().flat_map(|found| &found.pairs).for_each(|comparison| _ = comparison.to_text());
        _ = (report.to_text(), report.advice(), report.write_html(sink(), None));
        _ = (report.write_json(sink()), report.write_csv(sink()), report.write_trace(sink()));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    inkhull_fuzz::mutate_json(data, size, max_size, seed)
});
