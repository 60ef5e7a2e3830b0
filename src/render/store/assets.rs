//! One model's geometry and rig on the GPU, which never change.

use crate::{
    gpu::{Buffer, Commands, Gpu, Result},
    render::{
        abi::Rig,
        pipelines::Named,
        prepare::{Geometry, Mesh, Needs, Rigging, Skeleton},
    },
};
use std::rc::Rc;

pub struct Assets {
    pub needs: Needs,
    /// By level of detail, and then by part.
    pub meshes: Vec<Mesh>,
    pub rig: Rig,
    pub indices: Buffer,
    /// The other buffers, by their names in the shaders.
    buffers: [(&'static str, Buffer); 12],
}

impl Assets {
    /// Starts the upload, and does not wait for it.
    pub fn new(gpu: &Rc<Gpu>, skeleton: &Skeleton, geometry: Geometry) -> Result<Self> {
        let rigging = Rigging::of(skeleton, &geometry.joint_levels);
        Commands::once(gpu, "upload", |commands| {
            let buffers = [
                ("vertices", commands.upload("the vertices", &geometry.vertices)?),
                ("details", commands.upload("the vertex details", &geometry.details)?),
                ("meshlets", commands.upload("the meshlets", &geometry.meshlets)?),
                ("joint_boxes", commands.upload("the meshlets' bounds", &geometry.joint_boxes)?),
                ("tables", commands.upload("the meshlet and morph tables", &geometry.tables)?),
                ("morphs", commands.upload("the morphs", &geometry.morphs)?),
                ("rig", commands.upload("the rig", &[rigging.rig])?),
                ("nodes", commands.upload("the nodes", &rigging.nodes)?),
                ("depth_ends", commands.upload("the nodes' depths", &skeleton.depth_ends)?),
                ("joints", commands.upload("the joints", &rigging.joints)?),
                ("swings", commands.upload("the spring joints", &rigging.swings)?),
                ("colliders", commands.upload("the colliders", &rigging.colliders)?),
            ];
            let indices = commands.upload("the indices", &geometry.triangles)?;
            Ok(Self { needs: geometry.needs, meshes: geometry.meshes, rig: rigging.rig, indices, buffers })
        })
    }

    pub fn bindings(&self) -> impl Iterator<Item = Named> {
        self.buffers.iter().map(|(name, buffer)| (*name, buffer.binding())).chain([("indices", self.indices.binding())])
    }
}
