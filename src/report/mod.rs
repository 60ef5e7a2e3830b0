//! What a benchmark measured, as plain data, and the forms that it is written in.
//! docs/benchmarking.md describes the file format.

mod advice;
mod change;
mod charts;
mod compare;
mod csv;
mod html;
mod noise;
mod pairing;
mod picture;
mod summary;
mod table;
mod trace;
mod verdicts;

pub use change::{Change, Verdict};
pub use compare::{Comparison, Comparisons, Finding, Rules, compare};
pub use noise::Statistic;
pub use picture::{Likeness, Picture};
pub use summary::Summary;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// The version of the JSON format.
pub const FORMAT_VERSION: u32 = 1;

/// Why a report could not be read or compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not a report.
    #[error("it is not a benchmark report: {0}")]
    Malformed(String),
    /// A later inkhull wrote it.
    #[error("its format_version is {0}, and this inkhull reads up to {FORMAT_VERSION}; use a newer one")]
    TooNew(u64),
    /// Two reports are of different work.
    #[error("the workloads differ, so their times cannot be compared: {0}")]
    Unlike(String),
}

/// One benchmark, or the runs of a sweep.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// In the order in which they ran.
    pub runs: Vec<Run>,
}

/// The times of one workload on one device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// What sets it apart from the other runs of its sweep: names and values.
    pub swept: Vec<(String, String)>,
    /// What it ran on.
    pub device: Device,
    /// What ran.
    pub build: Build,
    /// Of the compiled shaders; none in an older report.
    pub shaders_sha256: Option<String>,
    /// The first, untimed frame, which runs of any length share; none in an older report.
    pub picture: Option<Picture>,
    /// Reasons not to take it for the speed of a GPU.
    pub marks: Vec<Mark>,
    /// All that decides the pictures, with defaults resolved.
    pub workload: BTreeMap<String, Value>,
    /// The pipeline that drew; never `auto`.
    pub pipeline: String,
    /// Untimed frames before each repeat.
    pub warmup: u32,
    /// Wall-clock time between finished frames.
    pub frame_ms: Summary,
    /// The sum of the passes; none on a device without timestamps.
    pub gpu_ms: Option<Summary>,
    /// Recording and submitting.
    pub cpu_ms: Summary,
    /// GPU time by pass.
    pub passes: BTreeMap<String, Summary>,
    /// Seconds from the start of the process, or in a sweep from that of the run, to the first finished frame.
    pub first_frame_s: f64,
    /// Memory taken from the driver.
    pub gpu_memory_mib: f64,
    /// Triangles in a frame.
    pub triangles: Triangles,
    /// Vertices skinned in a second of wall-clock time.
    pub vertices_skinned_per_s: f64,
    /// Pipeline statistics of one untimed frame.
    pub statistics: BTreeMap<String, u64>,
    /// Every timed frame.
    pub samples: Samples,
}

/// A device and its driver.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// Its name.
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `software` or `other`.
    pub kind: String,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version.
    pub vulkan: String,
}

/// A build of inkhull.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// Its version.
    pub version: String,
    /// `release` or `debug`.
    pub profile: String,
    /// The processor and the operating system.
    pub platform: String,
}

/// A reason not to take a run for the speed of a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// The device draws on the CPU.
    Software,
    /// The validation layer was on.
    Validation,
    /// The display set the pace.
    Vsync,
    /// The build was not optimised.
    DebugBuild,
    /// The user stopped it early.
    Interrupted,
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Software => "software device: these are a CPU's times, and its passes are not split truthfully",
            Self::Validation => "validation was on, which slows every frame",
            Self::Vsync => "vsync was on, so frames waited for the display",
            Self::DebugBuild => "debug build: CPU times are far too high",
            Self::Interrupted => "interrupted: only the frames so far are counted",
        })
    }
}

/// Triangles in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Triangles {
    /// Those of all instances at full detail, each once.
    pub source: u64,
    /// The mean number that the draws took in, of bodies and of hulls.
    pub drawn: u64,
}

/// Every timed frame of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// The passes, in the order in which a frame first runs each.
    pub passes: Vec<String>,
    /// The frames, one repeat after another.
    pub frames: Vec<Sample>,
}

/// One timed frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Which repeat it is in, from 0.
    pub repeat: u32,
    /// When the CPU began on it, from the start of the run.
    pub cpu_start_ms: f64,
    /// When the GPU did. Its clock is lined up with the CPU's at the start of each repeat.
    pub gpu_start_ms: f64,
    /// Wall-clock time since the frame before was finished.
    pub frame_ms: f64,
    /// Recording and submitting.
    pub cpu_ms: f64,
    /// GPU time for each of [`Samples::passes`].
    pub pass_ms: Vec<f64>,
    /// The triangles that its draws took in.
    pub triangles_drawn: u64,
}

impl Sample {
    fn gpu_ms(&self) -> f64 {
        self.pass_ms.iter().sum()
    }
}

/// One of the things that are timed in each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Series {
    Frame,
    Gpu,
    Cpu,
    Pass(usize),
}

impl Series {
    fn of(self, sample: &Sample) -> f64 {
        match self {
            Self::Frame => sample.frame_ms,
            Self::Gpu => sample.gpu_ms(),
            Self::Cpu => sample.cpu_ms,
            Self::Pass(index) => sample.pass_ms[index],
        }
    }
}

impl Samples {
    /// All that was timed, by name.
    fn series(&self) -> Vec<(&str, Series)> {
        let gpu = (!self.passes.is_empty()).then_some(("gpu", Series::Gpu));
        let passes = self.passes.iter().enumerate().map(|(index, name)| (name.as_str(), Series::Pass(index)));
        [("frame", Series::Frame), ("cpu", Series::Cpu)].into_iter().chain(gpu).chain(passes).collect()
    }

    fn repeats(&self) -> impl Iterator<Item = &[Sample]> {
        self.frames.chunk_by(|a, b| a.repeat == b.repeat)
    }

    fn summary(&self, series: Series) -> Summary {
        Summary::of(self.frames.iter().map(|sample| series.of(sample)))
    }
}

impl Run {
    /// Fills in all that follows from `samples`.
    pub fn with_samples(self, samples: Samples) -> Self {
        let pass = |(index, name): (usize, &String)| (name.clone(), samples.summary(Series::Pass(index)));
        let drawn = samples.frames.iter().map(|sample| sample.triangles_drawn).sum::<u64>()
            / samples.frames.len().max(1) as u64;
        Self {
            frame_ms: samples.summary(Series::Frame),
            gpu_ms: (!samples.passes.is_empty()).then(|| samples.summary(Series::Gpu)),
            cpu_ms: samples.summary(Series::Cpu),
            passes: samples.passes.iter().enumerate().map(pass).collect(),
            triangles: Triangles { drawn, ..self.triangles },
            samples,
            ..self
        }
    }

    /// Its swept values, or else its pipeline.
    pub fn label(&self) -> String {
        if self.swept.is_empty() { self.pipeline.clone() } else { self.swept_besides(&[]).join(" ") }
    }

    /// Its swept values other than those of `names`.
    fn swept_besides(&self, names: &[&str]) -> Vec<String> {
        let others = self.swept.iter().filter(|(name, _)| !names.contains(&name.as_str()));
        others.map(|(name, value)| format!("{name}={value}")).collect()
    }

    fn count(&self) -> u64 {
        self.workload.get("count").and_then(Value::as_u64).unwrap_or(1)
    }

    /// The models' names, the crowd and the picture, in a line.
    fn describe(&self) -> String {
        let field = |name: &str| self.workload.get(name).unwrap_or(&Value::Null);
        let models: Vec<_> =
            field("models").as_array().into_iter().flatten().filter_map(|model| model["name"].as_str()).collect();
        format!(
            "{} x {}, {}x{}, MSAA {}",
            models.join(" + "),
            self.count(),
            field("size")[0],
            field("size")[1],
            field("msaa")
        )
    }
}

/// A single run stands at the top of its file; those of a sweep are in a list.
#[derive(Serialize)]
struct Stored<'a> {
    format_version: u32,
    #[serde(flatten)]
    single: Option<&'a Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    runs: Option<&'a [Run]>,
}

impl Report {
    /// Writes it as JSON.
    pub fn write_json(&self, writer: impl std::io::Write) -> std::io::Result<()> {
        let single = self.runs.first().filter(|run| self.runs.len() == 1 && run.swept.is_empty());
        let stored = Stored { format_version: FORMAT_VERSION, single, runs: single.is_none().then_some(&self.runs) };
        Ok(serde_json::to_writer(writer, &stored)?)
    }

    /// Reads what [`Report::write_json`] wrote.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head<R> {
            format_version: u64,
            runs: Option<R>,
        }
        let malformed = |cause: serde_json::Error| Error::Malformed(cause.to_string());
        let head: Head<serde::de::IgnoredAny> = serde_json::from_str(text).map_err(malformed)?;
        let runs = match head {
            Head { format_version, .. } if format_version > FORMAT_VERSION.into() => {
                return Err(Error::TooNew(format_version));
            }
            Head { runs: Some(_), .. } => {
                serde_json::from_str::<Head<Vec<Run>>>(text).map_err(malformed)?.runs.unwrap_or_default()
            }
            Head { runs: None, .. } => vec![serde_json::from_str(text).map_err(malformed)?],
        };
        let whole = |Samples { passes, frames }: &Samples| {
            !frames.is_empty() && frames.iter().all(|frame| frame.pass_ms.len() == passes.len())
        };
        if runs.is_empty() || !runs.iter().all(|run| whole(&run.samples)) {
            return Err(Error::Malformed("samples are missing".into()));
        }
        Ok(Self { runs })
    }

    /// The marks of all runs, each once.
    fn marks(&self) -> Vec<Mark> {
        let mut marks: Vec<Mark> = self.runs.iter().flat_map(|run| run.marks.clone()).collect();
        marks.sort_by_key(|&mark| mark as u8);
        marks.dedup();
        marks
    }
}

/// The passes of all `runs`, each once.
fn pass_names<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<&'a str> {
    let mut names: Vec<&str> = Vec::new();
    for run in runs {
        let mut next = 0;
        for name in &run.samples.passes {
            next = 1 + names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.insert(next, name);
                next
            });
        }
    }
    names
}
