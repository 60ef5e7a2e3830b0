//! A timeline for Perfetto and `chrome://tracing`: a process for each run, with a CPU and a GPU track.

use super::Report;
use serde_json::{Value, json};
use std::io;

const CPU: u32 = 1;
const GPU: u32 = 2;

impl Report {
    /// Writes every frame in the Chrome trace format. A pass that runs in several batches shows as one slice.
    pub fn write_trace(&self, writer: impl io::Write) -> io::Result<()> {
        let mut events = Vec::new();
        for (run, pid) in self.runs.iter().zip(1..) {
            let name = |kind: &str, tid: u32, name: &str| json!({ "name": kind, "ph": "M", "pid": pid, "tid": tid, "args": { "name": name } });
            let process = format!("{} ({})", run.describe(), run.label());
            events.extend([
                name("process_name", CPU, &process),
                name("thread_name", CPU, "CPU"),
                name("thread_name", GPU, "GPU"),
            ]);
            let slice = |name: &str, tid: u32, start_ms: f64, ms: f64, frame: usize| -> Value {
                json!({ "name": name, "ph": "X", "pid": pid, "tid": tid, "ts": 1e3 * start_ms, "dur": 1e3 * ms, "args": { "frame": frame } })
            };
            for (frame, sample) in run.samples.frames.iter().enumerate() {
                events.push(slice("record and submit", CPU, sample.cpu_start_ms, sample.cpu_ms, frame));
                let mut start = sample.gpu_start_ms;
                for (pass, &ms) in run.samples.passes.iter().zip(&sample.pass_ms) {
                    events.push(slice(pass, GPU, start, ms, frame));
                    start += ms;
                }
            }
        }
        Ok(serde_json::to_writer(writer, &json!({ "displayTimeUnit": "ms", "traceEvents": Value::Array(events) }))?)
    }
}
