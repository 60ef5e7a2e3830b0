//! Timestamps and pipeline statistics.
//!
//! A frame writes one chain of stamps, one at its start and one after each pass, so the passes add up
//! to the whole. Each frame in flight has pools of its own, read only after it is done, so that
//! measuring never makes the CPU wait.

use super::{Gpu, Result, owned::Owned};
use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use std::rc::Rc;

/// In bit order, which is the order in which Vulkan returns them.
const STATISTICS: [(Statistic, &str); 5] = [
    (Statistic::INPUT_ASSEMBLY_PRIMITIVES, "triangles_assembled"),
    (Statistic::VERTEX_SHADER_INVOCATIONS, "vertex_invocations"),
    (Statistic::CLIPPING_PRIMITIVES, "triangles_after_clipping"),
    (Statistic::FRAGMENT_SHADER_INVOCATIONS, "fragment_invocations"),
    (Statistic::COMPUTE_SHADER_INVOCATIONS, "compute_invocations"),
];

/// What a frame's queries found.
#[derive(Default)]
pub(crate) struct Measurements {
    /// The first stamp.
    pub clock_ms: f64,
    /// Milliseconds by pass, in the order of first appearance; none on a device without timestamps.
    pub passes: Vec<(&'static str, f64)>,
    /// Counts over all passes, by name.
    pub statistics: Vec<(&'static str, u64)>,
}

const POOL_SIZE: usize = 64;

/// As many queries of one kind as a frame turns out to need.
#[derive(Default)]
struct Pools {
    pools: Vec<Owned<vk::QueryPool>>,
    used: usize,
}

impl Pools {
    fn next(&mut self, gpu: &Rc<Gpu>, name: &str, info: vk::QueryPoolCreateInfo) -> Result<(vk::QueryPool, u32)> {
        if self.used == self.pools.len() * POOL_SIZE {
            // SAFETY: the caller has checked that the device has this kind of query; the new pool is idle.
            unsafe {
                let created = gpu.device.create_query_pool(&info.query_count(POOL_SIZE as u32), None);
                let pool = Owned::new(gpu, name, created, ash::Device::destroy_query_pool)?;
                gpu.device.reset_query_pool(pool.handle, 0, POOL_SIZE as u32);
                self.pools.push(pool);
            }
        }
        self.used += 1;
        Ok(self.last())
    }

    fn last(&self) -> (vk::QueryPool, u32) {
        (self.pools[(self.used - 1) / POOL_SIZE].handle, ((self.used - 1) % POOL_SIZE) as u32)
    }

    fn read<const N: usize>(&self, gpu: &Gpu) -> Result<Vec<[u64; N]>> {
        let mut results = vec![[0; N]; self.used];
        for (pool, results) in self.pools.iter().zip(results.chunks_mut(POOL_SIZE)) {
            // SAFETY: these queries were written by a submission that is done, with `N` values each.
            unsafe { gpu.device.get_query_pool_results(pool.handle, 0, results, vk::QueryResultFlags::TYPE_64) }?;
        }
        Ok(results)
    }

    fn forget_results(&self) {
        for pool in &self.pools[..self.used.div_ceil(POOL_SIZE)] {
            // SAFETY: the caller has waited for the commands that used the pool.
            unsafe { pool.gpu.device.reset_query_pool(pool.handle, 0, POOL_SIZE as u32) };
        }
    }
}

/// What lies between two stamps.
enum Span {
    Pass(Option<&'static str>),
    /// The replay with this index, which has stamps of its own.
    Replay(usize),
}

#[derive(Default)]
pub(super) struct Queries {
    stamps: Pools,
    counters: Pools,
    /// What ends at each stamp after the first.
    spans: Vec<Span>,
    timing: bool,
    counting: bool,
}

impl Queries {
    pub fn reset(&mut self) {
        self.forget_results();
        self.spans.clear();
        (self.stamps.used, self.counters.used, self.timing, self.counting) = (0, 0, false, false);
    }

    /// Lets the same commands write them again.
    pub fn forget_results(&self) {
        self.stamps.forget_results();
        self.counters.forget_results();
    }

    /// What [`Self::start`] was given, if it has started anything.
    pub fn measured(&self) -> Option<bool> {
        (self.timing || self.counting).then_some(self.counting)
    }

    pub fn start(&mut self, gpu: &Rc<Gpu>, commands: vk::CommandBuffer, statistics: bool) -> Result<()> {
        self.timing = gpu.info().timestamps;
        self.counting = statistics && gpu.adapter.features.pipeline_statistics_query != 0;
        self.begin_counting(gpu, commands)?;
        self.stamp(gpu, commands)
    }

    /// A query cannot outlast its command buffer, so each has its own.
    pub fn begin_counting(&mut self, gpu: &Rc<Gpu>, commands: vk::CommandBuffer) -> Result<()> {
        if self.counting {
            let wanted = STATISTICS.iter().fold(Statistic::empty(), |all, (one, _)| all | *one);
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::PIPELINE_STATISTICS)
                .pipeline_statistics(wanted);
            let (pool, query) = self.counters.next(gpu, "pipeline statistics", info)?;
            // SAFETY: the command buffer is recording, and the query has been reset.
            unsafe { gpu.device.cmd_begin_query(commands, pool, query, vk::QueryControlFlags::empty()) };
        }
        Ok(())
    }

    pub fn end_counting(&mut self, gpu: &Gpu, commands: vk::CommandBuffer) {
        if self.counting {
            let (pool, query) = self.counters.last();
            // SAFETY: this is the query that `begin_counting` began.
            unsafe { gpu.device.cmd_end_query(commands, pool, query) };
        }
    }

    pub fn end_pass(&mut self, gpu: &Rc<Gpu>, commands: vk::CommandBuffer, name: Option<&'static str>) -> Result<()> {
        self.spans.push(Span::Pass(name));
        self.stamp(gpu, commands)
    }

    pub fn end_replay(&mut self, gpu: &Rc<Gpu>, commands: vk::CommandBuffer, index: usize) -> Result<()> {
        self.spans.push(Span::Replay(index));
        self.stamp(gpu, commands)
    }

    fn stamp(&mut self, gpu: &Rc<Gpu>, commands: vk::CommandBuffer) -> Result<()> {
        if self.timing {
            let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
            let (pool, query) = self.stamps.next(gpu, "timestamps", info)?;
            // SAFETY: the command buffer is recording, and the query has been reset.
            unsafe { gpu.device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query) };
        }
        Ok(())
    }

    pub fn read(&self, gpu: &Gpu, replays: &[Measurements]) -> Result<Measurements> {
        let stamps = self.stamps.read::<1>(gpu)?;
        let clock_ms =
            stamps.first().map_or(0.0, |&[ticks]| ticks as f64 * f64::from(gpu.limits().timestamp_period) * 1e-6);
        let mut found = Measurements { clock_ms, ..Measurements::default() };
        let mut add = |&(name, ms): &(&'static str, f64)| match found.passes.iter_mut().find(|pass| pass.0 == name) {
            Some(pass) => pass.1 += ms,
            None => found.passes.push((name, ms)),
        };
        for (span, pair) in self.spans.iter().zip(stamps.windows(2)) {
            let ms = elapsed_ms(pair[0][0], pair[1][0], gpu.adapter.timestamp_bits, gpu.limits().timestamp_period);
            match *span {
                Span::Pass(name) => name.into_iter().for_each(|name| add(&(name, ms))),
                Span::Replay(index) => {
                    let passes = &replays[index].passes;
                    passes.iter().for_each(&mut add);
                    // What lies outside its own stamps counts as its last pass.
                    let rest = (ms - passes.iter().map(|pass| pass.1).sum::<f64>()).max(0.0);
                    passes.last().into_iter().for_each(|&(name, _)| add(&(name, rest)));
                }
            }
        }
        if self.counting {
            let counts = self.counters.read::<{ STATISTICS.len() }>(gpu)?;
            let total = |index: usize| {
                let replayed = replays.iter().map(|replay| replay.statistics[index].1);
                (STATISTICS[index].1, counts.iter().map(|part| part[index]).chain(replayed).sum())
            };
            found.statistics = (0..STATISTICS.len()).map(total).collect();
        }
        Ok(found)
    }
}

/// The counter wraps at `valid_bits`. A stamp that comes out before the one ahead of it, as a software
/// device's can, counts as no time rather than as a whole turn of the counter.
fn elapsed_ms(from: u64, to: u64, valid_bits: u32, nanoseconds_per_tick: f32) -> f64 {
    let mask = u64::MAX >> (64 - valid_bits);
    let ticks = to.wrapping_sub(from) & mask;
    if ticks > mask / 2 { 0.0 } else { ticks as f64 * f64::from(nanoseconds_per_tick) * 1e-6 }
}

#[cfg(test)]
mod tests {
    use super::elapsed_ms;

    #[test]
    fn stamps_wrap_at_their_valid_bits() {
        assert_eq!(elapsed_ms((1 << 36) - 400_000, 100_000, 36, 2.0), 1.0);
        assert_eq!(elapsed_ms(u64::MAX - 999_999, 1_000_000, 64, 1.0), 2.0);
        assert_eq!(elapsed_ms(0xAB << 40, (0xCD << 40) + 500_000, 36, 1.0), 0.5);
        assert_eq!(elapsed_ms(1000, 999, 64, 1.0), 0.0);
    }
}
