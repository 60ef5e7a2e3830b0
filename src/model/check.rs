//! The rules that keep shaders inside their buffers.

use super::{
    Alpha, Avatar, ColliderShape, ConstraintKind, Expression, InBetween, Interpolation, MToonOutline, Material, Model,
    Morph, Part, Spring, Target, Track, Transform, Vertex, limits,
};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// A model that breaks one of its type's rules.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidModel(pub String);

/// `Err` says which rule is broken.
type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Judges every item, and names the first that fails.
fn each<T: Sync>(what: &str, items: &[T], judge: impl Fn(usize, &T) -> Verdict + Sync) -> Result<(), InvalidModel> {
    let broken = |(index, item)| judge(index, item).err().map(|rule| format!("{what} {index}: {rule}"));
    let first = if items.len() < 4096 {
        items.iter().enumerate().find_map(broken)
    } else {
        items.par_iter().enumerate().find_map_first(broken)
    };
    first.map_or(Ok(()), |message| Err(InvalidModel(message)))
}

fn is_unit(vector: Vec3) -> bool {
    (vector.length_squared() - 1.0).abs() < 1e-2
}

fn is_share(number: f32) -> bool {
    (0.0..=1.0).contains(&number)
}

fn are_finite(numbers: &[f32]) -> bool {
    // With no early end, the compiler checks many at once.
    numbers.iter().fold(true, |all, number| all & number.is_finite())
}

fn check_transform(transform: &Transform) -> Verdict {
    require(transform.translation.is_finite() && transform.scale.is_finite(), "a number is not finite")?;
    require((transform.rotation.length_squared() - 1.0).abs() < 1e-2, "its rotation is not a unit quaternion")
}

impl Model {
    /// Checks every index, range and limit. The renderer takes no model that fails.
    pub fn check(&self) -> Result<(), InvalidModel> {
        self.check_rig()?;
        self.check_surfaces()?;
        each("morph", &self.morphs, |_, morph| self.check_morph(morph))?;
        self.materials.iter().try_for_each(|material| limits::MATERIAL_MORPHS.check(material.morphs.changes.len()))?;
        limits::PAINTS.check_sum(self.paints.iter().map(|paints| 1 + paints.len()))?;
        each("paint", &self.paints, |_, paints| {
            require(paints.iter().all(|paint| paint.morph < self.morphs.len()), "a morph does not exist")?;
            require(
                paints.iter().all(|paint| paint.uv.is_finite() && paint.color.is_finite() && paint.factor.is_finite()),
                "a number is not finite",
            )
        })?;
        self.items.iter().try_for_each(|item| limits::SWITCHES.check(item.shown_by.len()))?;
        each("item", &self.items, |_, item| {
            require(item.shown_by.iter().all(|&morph| morph < self.morphs.len()), "a morph does not exist")
        })?;
        self.check_springs()?;
        self.check_constraints()?;
        each("linkage", self.linkage.as_slice(), |_, linkage| {
            let [nodes, morphs] = linkage.counts;
            require(nodes <= self.nodes.len() && morphs <= self.morphs.len(), "a node or a morph does not exist")
        })?;
        self.avatar.iter().try_for_each(|avatar| self.check_avatar(avatar))
    }

    /// The part of [`Model::check`] that makes it safe to play the clips, and needs no meshes.
    pub(crate) fn check_rig(&self) -> Result<(), InvalidModel> {
        self.check_limits()?;
        self.check_skeleton()?;
        each("clip", &self.clips, |_, clip| self.check_clip(clip))
    }

    fn check_avatar(&self, avatar: &Avatar) -> Result<(), InvalidModel> {
        limits::EXPRESSIONS.check(avatar.expressions.len())?;
        limits::EXPRESSION_BINDS.check_sum(avatar.expressions.iter().map(|e| e.morphs.len()))?;
        if let Some((bone, _)) = avatar.humanoid.iter().find(|&(_, &node)| node >= self.nodes.len()) {
            return Err(InvalidModel(format!("the node of the bone {bone:?} does not exist")));
        }
        each("expression", &avatar.expressions, |_, Expression { morphs, .. }| {
            require(morphs.iter().all(|&(morph, _)| morph < self.morphs.len()), "a morph does not exist")?;
            require(morphs.iter().all(|(_, weight)| weight.is_finite()), "a number is not finite")
        })
    }

    fn check_limits(&self) -> Result<(), InvalidModel> {
        let tracks = || self.clips.iter().flat_map(|clip| &clip.tracks);
        limits::TRIANGLES.check(self.triangles.len())?;
        limits::VERTICES.check(self.vertices.len())?;
        limits::MESHES.check(self.parts.len())?;
        limits::MATERIALS.check(self.materials.len())?;
        limits::JOINTS.check(self.joints.len())?;
        limits::NODES.check(self.nodes.len())?;
        limits::IMAGE_BYTES.check_sum(self.images.iter().map(|image| image.rgba.len()))?;
        self.images.iter().try_for_each(|i| limits::IMAGE_SIDE.check(i.width.max(i.height) as usize))?;
        limits::MORPHS.check(self.morphs.len())?;
        limits::MORPH_DELTAS.check_sum(self.morphs.iter().map(|morph| morph.deltas.len()))?;
        let span = |deltas: &[super::MorphDelta]| {
            deltas.last().map_or(0, |last| last.vertex.abs_diff(deltas[0].vertex) as usize)
        };
        limits::MORPH_SPANS.check_sum(self.morphs.iter().map(|morph| span(&morph.deltas)))?;
        limits::CLIPS.check(self.clips.len())?;
        limits::TRACKS.check(tracks().count())?;
        limits::KEYS.check_sum(tracks().map(|track| track.times.len()))?;
        limits::CONSTRAINTS.check(self.constraints.len())?;
        limits::SPRING_JOINTS.check_sum(self.springs.iter().map(|spring| spring.joints.len().max(1)))?;
        limits::COLLIDERS.check(self.colliders.len())?;
        self.springs.iter().try_for_each(|spring| limits::COLLIDERS.check(spring.colliders.len()))
    }

    /// The part of [`Model::check`] that makes it safe to pose the nodes and joints.
    pub(crate) fn check_skeleton(&self) -> Result<(), InvalidModel> {
        each("node", &self.nodes, |index, node| {
            require(node.parent.is_none_or(|parent| parent < index), "its parent does not come before it")?;
            check_transform(&node.rest)
        })?;
        limits::NODE_DEPTH.check(self.depths().into_iter().max().map_or(0, |deepest| deepest + 1))?;
        each("joint", &self.joints, |_, joint| {
            require(joint.node < self.nodes.len(), "its node does not exist")?;
            require(joint.node_from_bind.is_finite(), "its bind matrix is not finite")
        })?;
        each("humanoid", self.humanoid.as_slice(), |_, humanoid| {
            require(humanoid.bones.values().all(|&node| node < self.nodes.len()), "a node does not exist")?;
            require(is_unit(humanoid.forward), "its forward direction is not a unit vector")
        })?;
        each("pose", self.pose.as_slice(), |_, pose| {
            require(pose.keys().all(|&node| node < self.nodes.len()), "a node does not exist")?;
            pose.values().try_for_each(check_transform)
        })
    }

    fn check_surfaces(&self) -> Result<(), InvalidModel> {
        let Some(last) = self.parts.last() else {
            return Err(InvalidModel("it has no triangles".into()));
        };
        if (last.vertices.end as usize, last.triangles.end as usize) != (self.vertices.len(), self.triangles.len()) {
            return Err(InvalidModel("its parts do not cover its vertices and triangles".into()));
        }
        if self.line_size.is_some_and(|size| !size.is_finite() || size <= 0.0) {
            return Err(InvalidModel("its line size is not a finite number above 0".into()));
        }
        each("part", &self.parts, |index, part| self.check_part(self.parts[..index].last(), part))?;
        each("vertex", &self.vertices, |_, vertex| self.check_vertex(vertex))?;
        each("vertex", &self.extra_weights, |index, _| self.check_extra_weights(index))?;
        each("head", self.head.as_slice(), |_, head| {
            require(head.joint < self.joints.len(), "its joint does not exist")?;
            require(head.is_valid(), "it has no size, or its directions are not unit vectors")
        })?;
        each("material", &self.materials, |_, material| self.check_material(material))?;
        each("image", &self.images, |_, image| {
            let texels = image.width as usize * image.height as usize;
            require(texels > 0 && image.rgba.len() == 4 * texels, "its bytes do not match its size")
        })
    }

    fn check_part(&self, before: Option<&Part>, part: &Part) -> Verdict {
        let start = before.map_or((0, 0), |before| (before.vertices.end, before.triangles.end));
        require((part.vertices.start, part.triangles.start) == start, "it does not follow the part before")?;
        require(part.material < self.materials.len(), "its material does not exist")?;
        require(part.item.is_none_or(|item| item < self.items.len()), "its item does not exist")?;
        let triangles = self.triangles.get(part.triangles.start as usize..part.triangles.end as usize);
        let corners = triangles.unwrap_or_default().as_flattened();
        require(!corners.is_empty(), "it has no triangles")?;
        require(corners.iter().all(|corner| part.vertices.contains(corner)), "it uses a vertex outside itself")
    }

    fn check_vertex(&self, vertex: &Vertex) -> Verdict {
        let Vertex { position, uv, color, weights, .. } = *vertex;
        require(position.is_finite() && uv[0].is_finite() && uv[1].is_finite(), "a number is not finite")?;
        let normals = [vertex.normal, vertex.outline_normal, vertex.round_normal];
        require(normals.into_iter().all(is_unit), "a normal is not a unit vector")?;
        let colored = color.cmpge(Vec4::ZERO).all() && color.cmple(Vec4::ONE).all();
        let shares = colored && is_share(vertex.outline_width) && is_share(vertex.thinness);
        require(shares, "its colour, outline width or thinness is outside 0 to 1")?;
        require(vertex.joints.iter().all(|&j| usize::from(j) < self.joints.len()), "a joint does not exist")?;
        require(vertex.paint.is_none_or(|paint| usize::from(paint) < self.paints.len()), "its paint does not exist")?;
        let falling = weights.cmpge(Vec4::new(weights.y, weights.z, weights.w, 0.0)).all();
        require(falling && (weights.element_sum() - 1.0).abs() < 1e-3, "its weights do not fall and add up to 1")
    }

    fn check_extra_weights(&self, vertex: usize) -> Verdict {
        require(vertex < self.vertices.len(), "it has extra weights, but does not exist")?;
        let super::Skin { joints, weights } = self.skin(vertex);
        require(joints.iter().all(|&joint| usize::from(joint) < self.joints.len()), "a joint does not exist")?;
        let falling = weights.is_sorted_by(|a, b| *b >= 0.0 && *b <= a * 1.001);
        require(falling, "its extra weights do not fall from its own")
    }

    fn check_material(&self, material: &Material) -> Verdict {
        for texture in material.textures() {
            require(texture.image < self.images.len(), "an image does not exist")?;
            require(texture.uv_set < 2, "a set of texture coordinates does not exist")?;
            require(texture.transform.is_finite(), "a texture's transform is not finite")?;
        }
        let threshold = match material.alpha {
            Alpha::Opaque => 0.0,
            Alpha::Mask { cutoff } => cutoff,
            Alpha::Blend { solid_from, .. } => solid_from,
        };
        let finite = material.base_color.is_finite()
            && material.emissive.is_finite()
            && are_finite(&[threshold, material.normal_scale]);
        let mtoon_finite = material.mtoon.as_ref().is_none_or(|m| {
            let width = match m.outline {
                MToonOutline::None => 0.0,
                MToonOutline::World(width) | MToonOutline::Screen(width) => width,
            };
            [m.shade_color, m.matcap_color, m.rim_color, m.outline_color].iter().all(|color| color.is_finite())
                && are_finite(&[m.shift, m.shift_texture_scale, m.toony, width, m.outline_lighting_mix])
                && are_finite(&[m.rim_lighting_mix, m.rim_power, m.rim_lift, m.uv_rotation])
                && m.uv_scroll.is_finite()
                && m.mmd.is_none_or(|mmd| mmd.specular.extend(mmd.specular_power).is_finite())
        });
        let morphs = &material.morphs;
        require(morphs.changes.iter().all(|change| change.morph < self.morphs.len()), "a morph does not exist")?;
        let morphs_finite =
            morphs.edge_width.is_finite() && morphs.changes.iter().all(|change| change.value.is_finite());
        require(finite && mtoon_finite && morphs_finite, "a number is not finite")
    }

    fn check_morph(&self, morph: &Morph) -> Verdict {
        let is_sound =
            |between: InBetween| between.of < self.morphs.len() && between.weights.is_sorted_by(|a, b| a < b);
        require(morph.in_between.is_none_or(is_sound), "it lies between no rising weights of a morph")?;
        let deltas = &morph.deltas;
        require(deltas.is_sorted_by(|a, b| a.vertex < b.vertex), "its vertices are not in rising order")?;
        let within = deltas.last().is_none_or(|last| (last.vertex as usize) < self.vertices.len());
        require(within, "a vertex does not exist")?;
        let finite = deltas.iter().all(|delta| delta.position.is_finite() && delta.normal.is_finite());
        require(finite && morph.weight.is_finite(), "a number is not finite")
    }

    pub(crate) fn check_clip(&self, clip: &super::Clip) -> Verdict {
        require(clip.duration.is_finite() && clip.duration >= 0.0, "its duration is not a length of time")?;
        clip.tracks.iter().try_for_each(|track| self.check_track(track))
    }

    fn check_track(&self, track: &Track) -> Verdict {
        let exists = match track.target {
            Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) => node < self.nodes.len(),
            Target::Morph(morph) => morph < self.morphs.len(),
        };
        require(exists, "a track's target does not exist")?;
        let per_key = track.target.width() * if track.interpolation == Interpolation::Cubic { 3 } else { 1 };
        require(!track.times.is_empty(), "a track has no keys")?;
        require(track.values.len() == track.times.len() * per_key, "a track's values do not match its keys")?;
        require(are_finite(&track.times) && are_finite(&track.values), "a number is not finite")?;
        require(track.times.is_sorted(), "a track's times fall")
    }

    fn check_constraints(&self) -> Result<(), InvalidModel> {
        each("constraint", &self.constraints, |index, constraint| {
            require(constraint.node.max(constraint.source) < self.nodes.len(), "a node does not exist")?;
            let first = self.constraints[..index].iter().all(|other| other.node != constraint.node);
            require(first, "its node has another constraint")?;
            require(is_share(constraint.weight.abs()), "its weight is outside -1 to 1")?;
            match constraint.kind {
                ConstraintKind::Rotation => Ok(()),
                ConstraintKind::Roll(axis) | ConstraintKind::Aim(axis) => {
                    require(is_unit(axis), "its axis is not a unit vector")
                }
            }
        })?;
        let circular = self.circular_constraints();
        each("constraint", &circular, |_, &circular| require(!circular, "it depends on itself"))?;
        let swings = self.swinging_nodes();
        if self.colliders.iter().any(|collider| swings[collider.node]) && self.node_levels().contains(&None) {
            return Err(InvalidModel("a spring waits for a collider that it swings".into()));
        }
        Ok(())
    }

    fn check_springs(&self) -> Result<(), InvalidModel> {
        each("collider", &self.colliders, |_, collider| {
            require(collider.node < self.nodes.len(), "its node does not exist")?;
            let sound = match collider.shape {
                ColliderShape::Capsule { from, to, radius, .. } => (from + to + radius).is_finite(),
                ColliderShape::Plane { point, normal } => point.is_finite() && is_unit(normal),
            };
            require(sound, "its shape is impossible")
        })?;
        let mut nodes = Vec::from_iter(self.spring_nodes());
        nodes.sort_unstable();
        if !nodes.is_sorted_by(|a, b| a < b) || nodes.last().is_some_and(|&last| last >= self.nodes.len()) {
            return Err(InvalidModel("a spring joint's node does not exist, or is used twice".into()));
        }
        let swings = self.swinging_nodes();
        each("spring", &self.springs, |_, spring| self.check_spring(spring, &swings))
    }

    fn check_spring(&self, spring: &Spring, swings: &[bool]) -> Verdict {
        let steady = |node: usize| swings.get(node) == Some(&false);
        require(spring.center.is_none_or(steady), "its centre swings or does not exist")?;
        require(spring.colliders.iter().all(|&index| index < self.colliders.len()), "a collider does not exist")?;
        spring.joints.iter().try_for_each(|joint| {
            require(joint.tail.try_normalize().is_some(), "a joint's tail has no length")?;
            require(is_share(joint.drag), "a joint's drag is outside 0 to 1")?;
            let is_sound = |limit: super::SwingLimit| {
                is_unit(limit.axis) && limit.min.cmple(limit.max).all() && limit.half_width.is_finite()
            };
            require(joint.limit.is_none_or(is_sound), "a joint's limit is impossible")?;
            let finite = joint.gravity.is_finite() && are_finite(&[joint.hit_radius, joint.stiffness]);
            require(finite, "a number is not finite")
        })
    }
}
