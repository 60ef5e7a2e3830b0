//! Stands attached instances on their parents' joints, before anything is culled or posed.

use super::pose::Troops;
use crate::{
    gpu::Use,
    render::{
        abi::{self, AttachConstants, end},
        encoder::Encoder,
        error::Result,
        inputs,
        pipelines::Program,
        plan::FramePlan,
    },
};

pub fn record(encoder: &mut Encoder, plan: &FramePlan) -> Result<()> {
    let children = || plan.models.iter().filter_map(|model| Some((*model, model.links.placed.as_ref()?)));
    let groups = children().flat_map(|child| child.0.links.groups.iter().map(move |group| (child, group)));
    let mut groups: Vec<_> = groups.collect();
    if groups.is_empty() {
        return Ok(());
    }
    groups.sort_by_key(|(_, ((depth, _), _))| *depth);
    encoder.pass("attach", |encoder| {
        encoder.barrier(Use::COPY_TO | Use::COMPUTE, Use::COPY_FROM | Use::COPY_TO);
        for (model, placed) in children() {
            let bytes = u64::from(model.instances.row_count()) * size_of::<abi::Instance>() as u64;
            encoder.copy(model.instances.table.buffer(), placed, bytes);
        }
        for ((child, placed), (&(_, parent), links)) in groups {
            let index = plan.models.iter().position(|model| model.id == parent).expect("a parent is on stage");
            let (parent, link_count) = (plan.models[index], end(links.rows()));
            let troops = Troops::new(encoder, index, parent, link_count)?;
            encoder.barrier(Use::COPY_TO | Use::COMPUTE, Use::COPY_TO);
            let bindings = [
                ("clocks", inputs::clocks(encoder, index, parent, plan.time)?),
                ("links", links.buffer().binding()),
                ("carried", child.instances.table.buffer().binding()),
                ("placed", placed.binding()),
                troops.scratch,
            ];
            encoder.barrier(Use::COPY_TO | Use::COMPUTE, Use::COMPUTE);
            let constants = AttachConstants { link_count, troop_bits: troops.bits, sockets: parent.sockets.record };
            let program = Program::compute("attach.comp").with(parent.posing());
            encoder.bind(program, &[&bindings, &Vec::from_iter(parent.bindings())], &constants)?;
            encoder.dispatch(troops.groups);
        }
        encoder.barrier(Use::COMPUTE, Use::COMPUTE | Use::DRAW);
        Ok(())
    })
}
