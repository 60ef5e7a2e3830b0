//! What an instance can play on top of its clip: layers, and turns of single joints.

use super::handles::{ClipId, MaskId, ModelId, stamp_of, stamped};
use crate::render::abi::{ClipLayer, IS_ADDITIVE, LOOP_SLACK, MASK_BITS, MAX_LAYERS, PLAYS_ONCE};
use glam::{Quat, Vec3};

/// Set by a number that a layer cannot hold, and reported when the layer is handed to a renderer.
const IS_FAULTY: u32 = 1 << 31;
/// Set while the stamp on its clip holds those of two masks, and not of one.
const HAS_TWO_STAMPS: u32 = 1 << 30;
const FULL_WEIGHT: f32 = u16::MAX as f32;

/// A clip with a clock and a weight of its own. An instance's layers lie on its clip in order, and each blends
/// what is below it toward its own clip, by its weight.
///
/// Times are those of [`Frame::time`](crate::Frame::time). The GPU runs the clock and the fade, so a layer needs
/// setting only when it is to do something else.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
#[must_use]
pub struct Layer(ClipLayer);

impl Layer {
    /// The most that an instance can have.
    pub const MAX: usize = MAX_LAYERS as usize;
    /// The longest fade, in seconds.
    pub const LONGEST_FADE: f32 = 30.0;

    /// Loops `clip` on the whole body at full weight, and is at its beginning at `start`.
    #[inline]
    pub fn new(clip: ClipId, start: f64) -> Self {
        let (duration, clip) = (clip.duration(), clip.stamped());
        Self(ClipLayer { clip, speed: 1.0, duration, weights: u32::MAX, ..ClipLayer::default() }).with_time(0.0, start)
    }

    /// Plays the clip once, and then holds its last pose.
    #[inline]
    pub fn once(self) -> Self {
        Self(ClipLayer { mask: self.0.mask | PLAYS_ONCE, ..self.0 })
    }

    /// Adds how far the clip has moved from its first pose to what is below, and does not replace that.
    #[inline]
    pub fn additive(self) -> Self {
        Self(ClipLayer { mask: self.0.mask | IS_ADDITIVE, ..self.0 })
    }

    /// Moves only the joints of `mask`, and of the morphs only those that the clip moves.
    #[inline]
    pub fn masked(self, mask: MaskId) -> Self {
        // A layer has no room for a second stamp, so the mask's is added to the clip's. That of a mask that is
        // replaced is not known, and cannot be taken out: later ones are added and subtracted in turn.
        let (stamp, had) = (stamp_of(mask.model), self.mask_stamps());
        let clip = if had == 2 { self.0.clip.wrapping_sub(stamp) } else { self.0.clip.wrapping_add(stamp) };
        let flags = self.0.mask & !(MASK_BITS | HAS_TWO_STAMPS) | if had == 1 { HAS_TWO_STAMPS } else { 0 };
        Self(ClipLayer { clip, mask: flags | mask.record, ..self.0 })
    }

    /// Has this weight, from 0 to 1, and no fade.
    #[inline]
    pub fn with_weight(self, weight: f32) -> Self {
        Self(ClipLayer { weights: quantised(weight) * 0x1_0001, fade: 0, ..self.0 }).faulty_if(weight.is_nan())
    }

    /// Eases from the weight that it has at `now` to `weight`, in up to [`Layer::LONGEST_FADE`] `seconds`.
    #[inline]
    pub fn fading_to(self, weight: f32, now: f64, seconds: f32) -> Self {
        let weights = quantised(self.weight(now)) | quantised(weight) << 16;
        let time = if self.loops() { self.wrapped_if_beyond(now) } else { self.elapsed(now) as f32 };
        let Self(layer) = self.with_time(time, now);
        let fade = milliseconds(now - f64::from(layer.anchor)) | milliseconds(seconds.into()) << 16;
        Self(ClipLayer { weights, fade, ..layer })
            .faulty_if(weight.is_nan() || !(0.0..=Self::LONGEST_FADE).contains(&seconds))
    }

    /// Goes on from where it is at `now`, at this many times the clip's own speed. At 0 it stands still, and below
    /// that it plays backward.
    #[inline]
    pub fn with_speed(self, speed: f32, now: f64) -> Self {
        let time = if self.loops() { self.wrapped_if_beyond(now) } else { self.time(now) };
        Self(ClipLayer { speed, ..self.0 }).with_time(time, now)
    }

    /// Is this many `seconds` into its clip at `now`.
    #[inline]
    pub fn with_time(self, seconds: f32, now: f64) -> Self {
        let anchor = (now as i32).saturating_sub((now < 0.0).into());
        let time = seconds - self.0.speed * (now - f64::from(anchor)) as f32;
        // A fade that is too far off to be held is over, or has not begun, either way.
        let start = i64::from(self.0.fade as i16) + 1000 * (i64::from(self.0.anchor) - i64::from(anchor));
        let start = start.clamp(i16::MIN.into(), i16::MAX.into()) as u16;
        Self(ClipLayer { anchor, time, fade: self.0.fade & !0xFFFF | u32::from(start), ..self.0 })
            .faulty_if(!(-1e9..1e9).contains(&now))
    }

    /// Whether this is its clip.
    #[inline]
    pub fn plays(&self, clip: ClipId) -> bool {
        self.slot() == clip.slot && self.is_of(clip.model, clip.generation)
    }

    /// How many times the clip's own speed it has.
    #[inline]
    pub fn speed(&self) -> f32 {
        self.0.speed
    }

    /// Its weight at `now`.
    #[inline]
    pub fn weight(&self, now: f64) -> f32 {
        let [from, to] = [self.0.weights & 0xFFFF, self.0.weights >> 16].map(|weight| weight as f32 / FULL_WEIGHT);
        let done = self.faded(now);
        if done >= 1.0 { to } else { from + (to - from) * done * done * (3.0 - 2.0 * done) }
    }

    /// How many seconds into its clip it is at `now`.
    pub fn time(&self, now: f64) -> f32 {
        let (elapsed, duration, slack) = (self.elapsed(now), f64::from(self.0.duration), f64::from(LOOP_SLACK));
        match self.loops() {
            true => (((elapsed / duration + slack).rem_euclid(1.0) - slack).max(0.0) * duration) as f32,
            false => elapsed.clamp(0.0, duration) as f32,
        }
    }

    /// Whether it plays once, and has come to its end by `now`.
    pub fn has_ended(&self, now: f64) -> bool {
        !self.loops() && self.time(now) == if self.0.speed < 0.0 { 0.0 } else { self.0.duration }
    }

    /// Seconds into its clip, neither wrapped nor held.
    #[inline]
    pub(super) fn elapsed(&self, now: f64) -> f64 {
        f64::from(self.0.time) + f64::from(self.0.speed) * (now - f64::from(self.0.anchor))
    }

    /// The very end stays the end, for a layer that is then told to play once.
    #[inline]
    fn wrapped_if_beyond(&self, now: f64) -> f32 {
        let elapsed = self.elapsed(now) as f32;
        if (0.0..=self.0.duration * (1.0 + LOOP_SLACK)).contains(&elapsed) { elapsed } else { self.time(now) }
    }

    /// The share of its fade that is done.
    #[inline]
    fn faded(&self, now: f64) -> f32 {
        let since = 1000.0 * (now - f64::from(self.0.anchor)) - f64::from(self.0.fade as i16);
        if self.0.fade >> 16 == 0 { 1.0 } else { (since as f32 / (self.0.fade >> 16) as f32).clamp(0.0, 1.0) }
    }

    /// Whether it has this weight from `now` on.
    pub(super) fn stays_at(&self, weight: f32, now: f64) -> bool {
        self.weight(now) == weight && (self.faded(now) >= 1.0 || self.0.weights & 0xFFFF == self.0.weights >> 16)
    }

    /// Its weight once its fade is over.
    fn last_weight(&self) -> f32 {
        self.weight(f64::INFINITY)
    }

    #[inline]
    pub(super) fn loops(&self) -> bool {
        self.0.mask & PLAYS_ONCE == 0 && self.0.duration > 0.0
    }

    #[inline]
    pub(super) fn is_additive(&self) -> bool {
        self.0.mask & IS_ADDITIVE != 0
    }

    /// Whether it blends the whole body toward its clip.
    pub(super) fn is_whole(&self) -> bool {
        !self.is_additive() && self.mask().is_none()
    }

    #[inline]
    pub(super) fn mask(&self) -> Option<u32> {
        Some(self.0.mask & MASK_BITS).filter(|&mask| mask != 0)
    }

    /// How many masks' stamps have been added to its clip's.
    #[inline]
    fn mask_stamps(&self) -> u32 {
        u32::from(self.mask().is_some()) + u32::from(self.0.mask & HAS_TWO_STAMPS != 0)
    }

    /// Whether its clip and its mask are of this model, in which the clip's slot is of this generation.
    #[inline]
    pub(super) fn is_of(&self, model: ModelId, generation: u32) -> bool {
        let of_masks = stamp_of(model).wrapping_mul(self.mask_stamps());
        self.0.clip == stamped(model, self.slot(), generation).wrapping_add(of_masks)
    }

    #[inline]
    pub(super) fn slot(&self) -> u32 {
        self.0.clip & 0xFFFF
    }

    /// Whether it has the clip, the mask and the manner of `other`.
    #[inline]
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.0.clip, self.0.mask) == (other.0.clip, other.0.mask)
    }

    /// What is wrong with its numbers, if anything.
    #[inline]
    pub(super) fn fault(&self) -> Option<&'static str> {
        let is_sound = self.0.mask & IS_FAULTY == 0 && self.0.speed.abs() <= 1e6 && self.0.time.is_finite();
        (!is_sound).then_some("has a weight, a time or a speed that is not a number, or a fade of over 30 seconds")
    }

    #[inline]
    fn faulty_if(self, is_faulty: bool) -> Self {
        Self(ClipLayer { mask: self.0.mask | if is_faulty { IS_FAULTY } else { 0 }, ..self.0 })
    }
}

impl std::fmt::Debug for Layer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let now = f64::from(self.0.anchor);
        (f.debug_struct("Layer").field("clip", &self.slot()).field("at", &now))
            .field("time", &self.time(now))
            .field("weight", &self.weight(now))
            .field("speed", &self.speed())
            .finish_non_exhaustive()
    }
}

#[inline]
fn quantised(weight: f32) -> u32 {
    u32::from((weight * FULL_WEIGHT + 0.5) as u16)
}

#[inline]
fn milliseconds(seconds: f64) -> u32 {
    u32::from((1000.0 * seconds + 0.5) as u16)
}

/// The `layers` after a cross-fade to `new`, which goes above those of the whole body and below the others.
/// Those that will never show again are left out.
pub fn cross_faded(layers: &[Layer], new: Layer, now: f64, seconds: f32) -> Vec<Layer> {
    let mut layers = layers.to_vec();
    let above_whole = layers.iter().rposition(Layer::is_whole).map_or(0, |last| last + 1);
    let place = if new.is_whole() { above_whole } else { layers.len() };
    layers.insert(place, new.with_weight(0.0).fading_to(new.last_weight(), now, seconds));
    let hidden = layers.iter().rposition(|layer| layer.is_whole() && layer.stays_at(1.0, now)).unwrap_or(0);
    layers.drain(..hidden);
    // What a mask's later layer has replaced still shows where the mask is soft, and in its morphs, so it eases out.
    for index in 0..layers.len() {
        let layer = layers[index];
        let replaces = |above: &Layer| above.mask() == layer.mask() && !above.is_additive() && above.stays_at(1.0, now);
        if layer.last_weight() > 0.0 && layers[index + 1..].iter().any(replaces) {
            layers[index] = layer.fading_to(0.0, now, seconds);
        }
    }
    layers.retain(|layer| layer.fault().is_some() || !layer.stays_at(0.0, now));
    if layers.len() > Layer::MAX {
        make_room(&mut layers);
    }
    layers
}

/// Drops one of the layers of the whole body, or one of the others, whichever are more: the oldest that is fading out,
/// or else the oldest.
fn make_room(layers: &mut Vec<Layer>) {
    let whole = 2 * layers.iter().filter(|layer| layer.is_whole()).count() > layers.len();
    let of_kind = layers.iter().enumerate().filter(|(_, layer)| layer.is_whole() == whole && layer.fault().is_none());
    let Some((index, _)) = of_kind.min_by_key(|(_, layer)| layer.last_weight() > 0.0) else { return };
    let dropped = layers.remove(index);
    // The fade that was taking the place of the lowest ends at once.
    if whole && index == 0 && dropped.last_weight() > 0.0 && layers[0].is_whole() {
        layers[0] = layers[0].with_weight(layers[0].last_weight());
    }
}

/// A turn of one joint, on top of all that its instance plays. Joints are indices into
/// [`Model::nodes`](crate::Model::nodes).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Turn {
    pub(super) joint: usize,
    pub(super) weight: f32,
    pub(super) kind: TurnKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TurnKind {
    By(Quat),
    Toward { target: Vec3, limit: f32 },
}

impl Turn {
    /// The most that an instance can have.
    pub const MAX: usize = 64;

    /// Turns a joint about the model's axes, whatever its own are.
    pub fn by(joint: usize, rotation: Quat) -> Self {
        Self { joint, weight: 1.0, kind: TurnKind::By(rotation) }
    }

    /// Turns the side of a joint that is ahead at rest toward a point in the world, by at most `limit` radians.
    /// It stays on that point as the instance moves.
    pub fn looking_at(joint: usize, target: Vec3, limit: f32) -> Self {
        Self { joint, weight: 1.0, kind: TurnKind::Toward { target, limit } }
    }

    /// Makes only this share of the turn, from 0 to 1.
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight: weight.clamp(0.0, 1.0), ..self }
    }

    pub(super) fn is_sound(&self) -> bool {
        !self.weight.is_nan()
            && match self.kind {
                TurnKind::By(rotation) => rotation.is_normalized(),
                TurnKind::Toward { target, limit } => target.is_finite() && limit >= 0.0,
            }
    }
}
