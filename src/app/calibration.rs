//! Measures the device for `auto`, on a thread and a Vulkan device of its own, so that the panels go on.

use super::{App, Job, Result};
use crate::{bench, gpu::Gpu, render::Pipeline};
use std::mem::replace;

/// Frames of the user's own scene, which come first.
const FRAMES_BEFORE: u32 = 4;

impl App {
    /// Takes the next step, between frames. Until the last, `auto` follows its fixed rule.
    pub(super) fn calibrate(&mut self) -> Result<()> {
        if self.calibration.has_begun || self.session.options.pipeline != Pipeline::Auto {
            return Ok(());
        } else if !replace(&mut self.calibration.has_looked, true) && bench::recall(&mut self.renderer)? {
            self.calibration.has_begun = true;
            return Ok(());
        }
        // Other work would slow the measurement.
        if self.running_job().is_some() || self.staging.unready_since.is_some() || self.session.exporting.is_some() {
            self.calibration.quiet_frames = 0;
            return Ok(());
        } else if self.calibration.quiet_frames >= FRAMES_BEFORE && !self.renderer.lacked_room() {
            let (options, measuring) = (self.exporter.gpu.clone(), self.calibration.measuring.clone());
            let mut job = Job::new("Measuring this device, only this once".into(), move || {
                let _alone = measuring.lock();
                let speeds = bench::measure_speeds(&Gpu::new(&options)?)?;
                Ok(move |app: &mut Self| Ok(app.renderer.set_speeds(speeds)?))
            });
            job.needs_the_gpu = true;
            (self.calibration.job, self.calibration.has_begun) = (Some(job), true);
        }
        self.pace.stir();
        Ok(())
    }
}
