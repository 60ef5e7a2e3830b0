//! Uploads the rows of the instance tables, clips, appearances and materials that have changed.

use crate::{
    gpu::Use,
    render::{
        abi::{UPLOAD_THREADS, UploadConstants, end},
        encoder::Encoder,
        error::Result,
        pipelines::Program,
        plan::FramePlan,
        store::Changes,
    },
};

pub fn record(encoder: &mut Encoder, plan: &FramePlan) -> Result<()> {
    let changes = plan.models.iter().flat_map(|model| model.changes());
    let changes: Vec<_> = changes.filter(|(_, changes)| !matches!(changes, Changes::None)).collect();
    if changes.is_empty() {
        return Ok(());
    }
    encoder.pass("upload", |encoder| {
        for (table, changes) in changes {
            match changes {
                Changes::None => {}
                Changes::All(bytes) => {
                    let staged = encoder.stage(bytes)?;
                    encoder.copy_staged(staged, table);
                }
                Changes::Some(words, places) => {
                    let bindings = [
                        ("places", encoder.stage(places)?.binding()),
                        ("changed", encoder.stage(&words)?.binding()),
                        ("table", table.binding()),
                    ];
                    let constants = UploadConstants { row_count: end(places), row_words: end(&words) / end(places) };
                    encoder.bind(Program::compute("upload.comp"), &[&bindings], &constants)?;
                    encoder.dispatch(end(&words).div_ceil(UPLOAD_THREADS));
                }
            }
        }
        encoder.barrier(Use::COPY_TO | Use::COMPUTE, Use::COMPUTE | Use::DRAW);
        Ok(())
    })
}
