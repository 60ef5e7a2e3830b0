//! A box that holds a model however some clips are blended, masked, added and turned.
//!
//! A blend of two poses can lie outside both their boxes. But each node's rotation stays in any cone that holds those
//! of the clips, and its translation and scale in any box. Down a chain of nodes the cones' angles add up, and each bone
//! reaches along an axis as far as its cone lets it.

use crate::{
    model::{Bounds, Clip, Interpolation, Model, Target, Track, Transform},
    render::prepare::Skeleton,
};
use glam::{Quat, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, PI};

/// Values looked at between two keys of a curve.
const CURVE_STEPS: usize = 8;
/// Beyond this a box is of no use, and its sums could overflow.
const FARTHEST: f32 = 1e9;
/// The room that is made around a given rotation that lies outside its cone, in radians.
const ROTATION_STEP: f32 = 1.0 / 16.0;
/// The same for a translation or a scale, as a share of its box.
const BOX_STEP: f32 = 0.25;
/// Rounding errors are below this angle, and the envelope's margin is above it.
const ROUNDING: f32 = 1e-5;

/// The rotations within an angle of one.
#[derive(Clone, Copy)]
struct Cone {
    center: Quat,
    angle: f32,
    /// Under a right angle, a box around their Rodrigues vectors from the centre: each a quaternion's xyz over its w.
    /// Blends are straight lines in that space.
    spread: Bounds,
}

/// Unlike an arc cosine, this is exact for small angles.
pub fn angle_of(rotation: Quat) -> f32 {
    2.0 * rotation.xyz().length().atan2(rotation.w.abs())
}

impl Cone {
    fn around(center: Quat, angle: f32) -> Self {
        Self { center, angle, spread: point(Vec3::ZERO).grown(Vec3::splat((angle.min(FRAC_PI_2) / 2.0).tan())) }
    }

    fn union(self, other: Self) -> Self {
        let apart = angle_of(self.center.conjugate() * other.center);
        let center = if apart + other.angle <= self.angle {
            self.center
        } else if apart + self.angle <= other.angle {
            other.center
        } else {
            let share = (apart + other.angle - self.angle) / (2.0 * apart);
            self.center.slerp(other.center, share.clamp(0.0, 1.0)).normalize()
        };
        let [a, b] = [self, other].map(|cone| cone.about(center));
        Self { center, angle: a.angle.max(b.angle), spread: a.spread.union(b.spread) }
    }

    /// One that holds it, with another centre.
    fn about(self, center: Quat) -> Self {
        if center == self.center {
            return self;
        }
        let shift = center.conjugate() * self.center;
        let angle = self.angle + angle_of(shift);
        let whole = Self::around(center, angle);
        let corners = self.spread.corners().map(|corner| shift * Quat::from_vec4(corner.extend(1.0)));
        if corners.iter().any(|corner| corner.w * shift.w < 0.1) {
            return whole;
        }
        let Bounds { min, max } = corners.into_iter().map(|corner| corner.xyz() / corner.w).collect();
        Self { spread: Bounds { min: min.max(whole.spread.min), max: max.min(whole.spread.max) }, ..whole }
    }

    fn holds(self, rotation: Quat) -> bool {
        let turn = self.center.conjugate() * rotation;
        let is_in_spread = || holds(self.spread.grown(Vec3::splat(ROUNDING)), turn.xyz() / turn.w);
        angle_of(turn) <= self.angle + ROUNDING && (self.angle >= FRAC_PI_2 || is_in_spread())
    }

    /// A cone of under a right angle holds the shorter arc between any two of its rotations. A wider one need not.
    fn blended_angle(self) -> f32 {
        if self.angle < FRAC_PI_2 { self.angle } else { PI }
    }

    /// The widest angle by which a blend swings a unit vector in the node's space. A turn about it counts for nothing.
    fn swing(self, direction: Vec3) -> f32 {
        let sine = self.spread.corners().map(|corner| corner.cross(direction).length()).into_iter().fold(0.0, f32::max);
        if self.angle < FRAC_PI_2 { self.angle.min(2.0 * sine.min(1.0).asin()) } else { PI }
    }
}

/// All that one node's transform can be.
#[derive(Clone, Copy)]
struct NodeRange {
    translations: Bounds,
    rotations: Cone,
    /// The angle by which additive layers can turn it beyond those.
    added: f32,
    scales: Bounds,
}

fn point(at: Vec3) -> Bounds {
    Bounds { min: at, max: at }
}

fn holds(bounds: Bounds, at: Vec3) -> bool {
    at.cmpge(bounds.min).all() && at.cmple(bounds.max).all()
}

impl NodeRange {
    fn of(Transform { translation, rotation, scale }: Transform) -> Self {
        let rotations = Cone::around(rotation.normalize(), 0.0);
        Self { translations: point(translation), rotations, added: 0.0, scales: point(scale) }
    }

    /// Returns whether it had to grow.
    fn make_room_for(&mut self, Transform { translation, rotation, scale }: Transform) -> bool {
        let mut grew = !self.rotations.holds(rotation);
        if grew {
            self.rotations = self.rotations.union(Cone::around(rotation.normalize(), ROTATION_STEP));
        }
        for (bounds, at) in [(&mut self.translations, translation), (&mut self.scales, scale)] {
            if !holds(*bounds, at) {
                *bounds = bounds.union(point(at).grown(BOX_STEP * bounds.union(point(at)).size()));
                grew = true;
            }
        }
        grew
    }

    fn include(&mut self, other: Self) {
        self.translations = self.translations.union(other.translations);
        self.rotations = self.rotations.union(other.rotations);
        self.scales = self.scales.union(other.scales);
    }
}

/// All that a model's nodes and morphs can be, each on its own.
#[derive(Clone)]
pub struct Ranges {
    nodes: Vec<NodeRange>,
    /// For each morph, the greatest size of its weight.
    morphs: Vec<f32>,
}

/// The values that a track takes, and how far it can stray from the nearest of them.
fn values(track: &Track) -> (Vec<Vec4>, f32) {
    let width = track.target.width();
    if track.interpolation != Interpolation::Cubic {
        let padded = |value: &[f32]| Vec4::from(std::array::from_fn(|index| value.get(index).copied().unwrap_or(0.0)));
        return (track.values.chunks(width).map(padded).collect(), 0.0);
    }
    let between = |keys: &[f32]| {
        let (start, gap) = (keys[0], keys[1] - keys[0]);
        // The last is just short of the next key, where the curve may jump.
        (0..=CURVE_STEPS).map(move |step| start + gap * 0.9999 * step as f32 / CURVE_STEPS as f32)
    };
    let times = track.times.windows(2).flat_map(between).chain(track.times.last().copied());
    let values: Vec<_> = times.map(|time| track.sample(time)).collect();
    let slack = values.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
    (values, slack)
}

impl Ranges {
    /// Through the whole of `clip`, or at rest.
    pub fn of(model: &Model, clip: Option<&Clip>) -> Self {
        let mut nodes: Vec<_> = model.nodes.iter().map(|node| NodeRange::of(node.rest)).collect();
        let mut morphs: Vec<_> = model.morphs.iter().map(|morph| morph.weight.abs()).collect();
        for track in clip.iter().flat_map(|clip| &clip.tracks) {
            let (values, slack) = values(track);
            let bounds = || values.iter().map(|value| value.truncate()).collect::<Bounds>().grown(Vec3::splat(slack));
            match track.target {
                Target::Translation(node) => nodes[node].translations = bounds(),
                Target::Scale(node) => nodes[node].scales = bounds(),
                Target::Morph(morph) => morphs[morph] = bounds().min.x.abs().max(bounds().max.x.abs()),
                Target::Rotation(node) => {
                    let cone = |value: &Vec4| Cone::around(Quat::from_vec4(value.normalize_or(Vec4::W)), 2.0 * slack);
                    nodes[node].rotations = values.iter().map(cone).reduce(Cone::union).expect("a track has a key");
                }
            }
        }
        Self { nodes, morphs }
    }

    pub fn include(&mut self, other: &Self) {
        self.nodes.iter_mut().zip(&other.nodes).for_each(|(own, &other)| own.include(other));
        self.morphs.iter_mut().zip(&other.morphs).for_each(|(own, &other)| *own = own.max(other));
    }

    /// Of one pose, by node.
    pub fn of_pose(model: &Model, pose: &[Transform]) -> Self {
        Self { nodes: pose.iter().copied().map(NodeRange::of).collect(), ..Self::of(model, None) }
    }

    /// Takes in a pose, and returns whether it had to grow. It grows in steps, so that a pose that moves does not make
    /// a new envelope in every frame.
    pub fn make_room_for(&mut self, pose: &[Transform]) -> bool {
        self.nodes.iter_mut().zip(pose).fold(false, |grew, (own, &transform)| own.make_room_for(transform) | grew)
    }

    /// Makes room for `count` additive layers of clips with these ranges.
    pub fn add(&mut self, additive: &[&Self], count: u32) {
        let count = count as f32;
        for (index, own) in self.nodes.iter_mut().enumerate() {
            let nodes = || additive.iter().map(|clip| clip.nodes[index]);
            let widest = |of: fn(NodeRange) -> Bounds| nodes().map(|node| of(node).size()).fold(Vec3::ZERO, Vec3::max);
            own.translations = own.translations.grown(count * widest(|node| node.translations));
            own.scales = own.scales.grown(count * widest(|node| node.scales));
            let turn = nodes().map(|node| 2.0 * node.rotations.blended_angle()).fold(0.0, f32::max);
            own.added = count * turn;
        }
        for (index, own) in self.morphs.iter_mut().enumerate() {
            *own += 2.0 * count * additive.iter().map(|clip| clip.morphs[index]).fold(0.0, f32::max);
        }
    }
}

/// A node's axes in the model: about as `rotation` has them, and from `least` to `most` times as long.
#[derive(Clone, Copy)]
struct Axes {
    rotation: Quat,
    /// For each of the model's axes, how far it can swing in the node's space. A walk twists far more than it leans.
    angles: Vec3,
    least: f32,
    most: f32,
}

impl Axes {
    const MODEL: Self = Self { rotation: Quat::IDENTITY, angles: Vec3::ZERO, least: 1.0, most: 1.0 };

    /// The box in the model around every vector to a point in the hull of `corners`.
    fn reach(self, corners: [Vec3; 8]) -> Bounds {
        let [sine, cosine] = [f32::sin, f32::cos].map(|of| self.angles.min(Vec3::splat(PI)).map(of));
        let along = |cosines: Vec3| {
            let nearest = cosines * cosine + (1.0 - cosines * cosines).max(Vec3::ZERO).map(f32::sqrt) * sine;
            let nearest = Vec3::select(cosines.cmpge(cosine), Vec3::ONE, nearest);
            (nearest * self.least).max(nearest * self.most)
        };
        let of_corner = |corner: Vec3| {
            let (direction, length) = (self.rotation * corner).normalize_and_length();
            Bounds { min: -along(-direction) * length, max: along(direction) * length }
        };
        corners.map(of_corner).into_iter().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Those of a child, which may be turned by `turn` after its blend.
    fn child(self, range: &NodeRange, turn: f32) -> Self {
        let (least, most) = (range.scales.min.min_element(), range.scales.max.max_element());
        // An uneven scale turns vectors too.
        let skew = if least > 0.0 { ((most - least) / (most + least)).asin() } else { PI };
        let rotation = self.rotation * range.rotations.center;
        let swings = Vec3::AXES.map(|axis| range.rotations.swing(rotation.conjugate() * axis));
        Self {
            rotation,
            angles: self.angles + Vec3::from(swings) + range.added + turn + skew,
            least: self.least * least.max(0.0),
            most: (self.most * most.max(-least)).min(FARTHEST),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Envelope {
    pub bounds: Bounds,
    /// Around the origins of the nodes that carry things. Culling has no need of it.
    pub sockets: Bounds,
    /// How many times its size at rest anything is, at most.
    pub stretch: f32,
}

impl Envelope {
    /// Each node may also be turned by its angle in `turns`, if that has one.
    pub fn of(skeleton: &Skeleton, ranges: &Ranges, turns: &[f32], sockets: &[usize]) -> Self {
        let (model, mut turns) = (&*skeleton.model, turns.to_vec());
        turns.resize(model.nodes.len(), 0.0);
        model.driven_nodes().for_each(|node| turns[node] = PI);
        let sum = |a: Bounds, b: Bounds| Bounds { min: a.min + b.min, max: a.max + b.max };

        let mut placed: Vec<(Bounds, Axes)> = Vec::with_capacity(model.nodes.len());
        for ((node, range), turn) in model.nodes.iter().zip(&ranges.nodes).zip(turns) {
            let (origins, axes) = node.parent.map_or((point(Vec3::ZERO), Axes::MODEL), |parent| placed[parent]);
            placed.push((sum(origins, axes.reach(range.translations.corners())), axes.child(range, turn)));
        }
        let morph_reach: f32 =
            ranges.morphs.iter().zip(&skeleton.morph_reaches).map(|(most, reach)| most * reach).sum();
        let joints = model.joints.iter().zip(&skeleton.joint_bounds).zip(&skeleton.joint_morphs);
        let boxes = joints.filter(|((_, bounds), _)| bounds.size().x >= 0.0).map(|((joint, bounds), &morphs)| {
            let corners = bounds.grown(Vec3::splat(if morphs { morph_reach } else { 0.0 })).corners();
            let (origins, axes) = placed[joint.node];
            sum(origins, axes.reach(corners.map(|corner| joint.node_from_bind.transform_point3(corner))))
        });
        let limited =
            |Bounds { min, max }| Bounds { min: min.max(Vec3::splat(-FARTHEST)), max: max.min(Vec3::splat(FARTHEST)) };
        Self {
            bounds: limited(boxes.fold(Bounds::EMPTY, Bounds::union).grown(Vec3::splat(2e-3 * skeleton.extent()))),
            sockets: limited(sockets.iter().map(|&node| placed[node].0).fold(Bounds::EMPTY, Bounds::union)),
            stretch: skeleton.stretch_through(&farthest_clip(ranges)),
        }
    }
}

/// A still with each node at its longest and largest.
fn farthest_clip(ranges: &Ranges) -> Clip {
    let track = |target, Bounds { min, max }| Track::linear(target, &[0.0], [max.max(-min).extend(0.0)].into_iter());
    let tracks = ranges.nodes.iter().enumerate().flat_map(|(node, range)| {
        [track(Target::Translation(node), range.translations), track(Target::Scale(node), range.scales)]
    });
    Clip { tracks: tracks.collect(), ..Clip::default() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        import,
        render::{
            abi::{CLIP_MAX, CLIP_MIN},
            prepare::PreparedClip,
        },
    };

    /// A loose envelope is safe, but hides nothing of a crowd.
    #[test]
    fn a_blend_of_idle_and_walk_has_a_box_not_much_larger_than_theirs() {
        let skeleton = Skeleton::of(import::mascot().into());
        let (model, [idle, walk]) = (&skeleton.model, [0, 1].map(|clip| Some(&skeleton.model.clips[clip])));
        let mut ranges = Ranges::of(model, idle);
        ranges.include(&Ranges::of(model, walk));
        let envelope = Envelope::of(&skeleton, &ranges, &[], &[]).bounds;
        let box_of = |clip: Option<&Clip>| {
            let record = PreparedClip::new(model, clip.unwrap().clone()).unwrap().record;
            [CLIP_MIN, CLIP_MAX]
                .map(|word| bytemuck::cast::<_, Vec4>(record[word as usize]).truncate())
                .into_iter()
                .collect()
        };
        let clips = Bounds::union(box_of(idle), box_of(walk));
        assert!(envelope.max.y < 1.15 * clips.max.y, "{envelope:?} {clips:?}");
        assert!(envelope.size().max_element() < 1.5 * clips.size().max_element(), "{envelope:?} {clips:?}");
    }

    /// Each time that it grows, the whole crowd is measured again.
    #[test]
    fn the_range_of_given_poses_grows_in_few_steps_and_then_stays() {
        let pose = |frame: u32| {
            let swing = (frame as f32 / 100.0).sin();
            let rotation = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.7 * swing);
            let moving = Transform { translation: Vec3::X * swing, rotation, scale: Vec3::splat(1.0 + 0.2 * swing) };
            [moving, Transform { rotation: Quat::from_scaled_axis(Vec3::ONE), ..Transform::IDENTITY }]
        };
        let mut ranges = Ranges::of_pose(&Model::default(), &pose(0));
        let grown = Vec::from_iter((0..2000).filter(|&frame| ranges.make_room_for(&pose(frame))));
        assert!((3..80).contains(&grown.len()) && grown.iter().all(|&frame| frame < 630), "{grown:?}");
        let [moving, still] = ranges.nodes[..] else { unreachable!() };
        assert!((0.7..0.85).contains(&moving.rotations.angle) && still.rotations.angle == 0.0);
        assert!((2.0..3.0).contains(&moving.translations.size().x));
    }

    #[test]
    fn a_cone_holds_every_blend_of_its_rotations() {
        let rng = &mut fastrand::Rng::with_seed(4);
        let signed = |rng: &mut fastrand::Rng| Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        for _ in 0..2000 {
            let (middle, size) = (Quat::from_scaled_axis(3.0 * signed(rng)), signed(rng).map(|x| x * x * x) * 1.5);
            let rotations =
                [0; 9].map(|_| middle * Quat::from_scaled_axis(size * signed(rng)) * [1.0, -1.0][rng.usize(..2)]);
            let of_clip = |keys: &[Quat]| keys.iter().map(|&key| Cone::around(key, 0.0)).reduce(Cone::union).unwrap();
            let cone = rotations.chunks(3).map(of_clip).reduce(Cone::union).unwrap();
            let (direction, mut blend) = (signed(rng).normalize(), rotations[0]);
            for rotation in rotations {
                blend = blend.lerp(rotation, (1.5 * rng.f32()).min(1.0));
                let turn = cone.center.conjugate() * blend;
                assert!(angle_of(turn) <= cone.blended_angle() + 1e-4);
                assert!((turn * direction).distance(direction) <= 2.0 * (cone.swing(direction) / 2.0).sin() + 1e-4);
            }
        }
    }
}
