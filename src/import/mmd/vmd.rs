//! VMD: keys of bones, morphs and a camera, by frame.

use super::bytes::{self, Bytes};
use crate::{
    import::error::{At, Result, ensure},
    model::{
        Rigid,
        limits::{self, Limit},
    },
};
use glam::{Vec2, Vec3};
use std::collections::BTreeMap;

pub(super) const FRAMES_PER_SECOND: f32 = 30.0;
/// How many bytes of a name a key has room for, and a switch of IK.
pub(super) const KEY_NAME: usize = 15;
pub(super) const SWITCH_NAME: usize = 20;
const NAMES: Limit = Limit { max: 1 << 16, what: "names of bones or morphs" };

pub(in crate::import) fn is_vmd(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Vocaloid Motion Data")
}

/// By rising frame; never empty.
pub(super) type Keys<T> = Vec<(u32, T)>;
/// By names in Shift-JIS, which may be cut inside a letter.
pub(super) type Named<T> = BTreeMap<Vec<u8>, Keys<T>>;

#[derive(Default)]
pub(super) struct Vmd {
    pub bones: Named<BoneKey>,
    pub morphs: Named<f32>,
    /// Whether each IK bone is on.
    pub switches: Named<bool>,
    /// Whether the model is shown. This and the next may be empty.
    pub shown: Keys<bool>,
    pub camera: Keys<CameraKey>,
    /// How many keys of bones and morphs were left out, as they are not finite.
    pub dropped: usize,
}

#[derive(Clone, Copy)]
pub(super) struct BoneKey {
    pub offset: Rigid,
    /// How X, Y, Z and the rotation arrive at it.
    pub curves: [Curve; 4],
}

#[derive(Clone, Copy)]
pub(super) struct CameraKey {
    pub target: Vec3,
    pub angles: Vec3,
    /// From the target forward to the eye, and so mostly negative.
    pub distance: f32,
    pub fov: f32,
    pub orthographic: bool,
    /// How X, Y, Z, the angles, the distance and the angle of view arrive at it.
    pub curves: [Curve; 6],
}

/// A cubic Bézier curve from (0, 0) to (1, 1), by its two other points in 127ths.
#[derive(Clone, Copy, Default)]
pub(super) struct Curve([[u8; 2]; 2]);

impl Curve {
    pub fn is_straight(self) -> bool {
        self.0.iter().all(|[x, y]| x == y)
    }

    /// How far a value has come when this share of the time has passed.
    pub fn at(self, elapsed: f32) -> f32 {
        if self.is_straight() {
            return elapsed;
        }
        let [a, b] = self.0.map(|point| Vec2::from(point.map(f32::from)).min(Vec2::splat(127.0)) / 127.0);
        let [first, second, third] = [3.0 * a, 3.0 * b - 6.0 * a, 1.0 + 3.0 * (a - b)];
        let point = |t: f32| ((third * t + second) * t + first) * t;
        // Newton's method, held inside a shrinking range for curves that stand upright.
        let (mut t, mut low, mut high) = (elapsed, 0.0_f32, 1.0_f32);
        for _ in 0..24 {
            let excess = point(t).x - elapsed;
            if excess.abs() < 1e-6 {
                break;
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = t;
            let next = t - excess / ((3.0 * third.x * t + 2.0 * second.x) * t + first.x);
            t = if low < next && next < high { next } else { low.midpoint(high) };
        }
        point(t).y
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<Vmd> {
    ensure!(is_vmd(bytes), "it is not a VMD motion");
    let mut vmd = Vmd::default();
    let bytes = &mut Bytes::new(bytes);
    let is_old = bytes.take(30).at("its header")?.starts_with(b"Vocaloid Motion Data file");
    bytes.take(if is_old { 10 } else { 20 }).at("its header")?;
    bytes.list::<u32, _>("bone key", limits::KEYS, |bytes| {
        let (name, frame, numbers): (_, _, [f32; 7]) = (bytes.take(KEY_NAME)?, bytes.get()?, bytes.get()?);
        let rows: [[u8; 16]; 4] = bytes.get()?;
        if !numbers.iter().all(|number| number.is_finite()) {
            vmd.dropped += 1;
            return Ok(());
        }
        let [x, y, z, turn @ ..] = numbers;
        let (turn, shift) = (bytes::rotation(turn), bytes::point([x, y, z]).into());
        // The first row seems to hold all four curves, but newer files put a switch over part of it.
        let curves = rows.map(|row| Curve([[row[0], row[4]], [row[8], row[12]]]));
        add(&mut vmd.bones, name, (frame, BoneKey { offset: Rigid { turn, shift }, curves }))
    })?;
    bytes.later_list::<u32, _>("morph key", limits::KEYS, |bytes| {
        let (name, frame, weight) = (bytes.take(KEY_NAME)?, bytes.get()?, bytes.get::<f32>()?);
        if !weight.is_finite() {
            vmd.dropped += 1;
            return Ok(());
        }
        add(&mut vmd.morphs, name, (frame, weight))
    })?;
    // Converters leave all kinds of ends on a dance, which MMD does not mind.
    let rest = read_the_rest(bytes, &mut vmd);
    if vmd.bones.is_empty() && vmd.morphs.is_empty() && vmd.camera.is_empty() {
        rest?;
    }
    vmd.bones.values_mut().for_each(sort);
    vmd.morphs.values_mut().for_each(sort);
    vmd.switches.values_mut().for_each(sort);
    sort(&mut vmd.shown);
    sort(&mut vmd.camera);
    Ok(vmd)
}

fn read_the_rest(bytes: &mut Bytes, vmd: &mut Vmd) -> Result<()> {
    vmd.camera = bytes.later_list::<u32, _>("camera key", limits::KEYS, |bytes| {
        let (frame, [distance], target, angles) = (bytes.get()?, bytes.finite()?, bytes.point()?, bytes.finite()?);
        let (curves, fov, projection): ([[u8; 4]; 6], u32, u8) = (bytes.get()?, bytes.get()?, bytes.get()?);
        let curves = curves.map(|[x1, x2, y1, y2]| Curve([[x1, y1], [x2, y2]]));
        let (angles, distance) = (-bytes::angles(angles), distance * bytes::UNIT);
        Ok((frame, CameraKey { target, angles, distance, fov: fov as f32, orthographic: projection != 0, curves }))
    })?;
    bytes.later_list::<u32, _>("light key", limits::KEYS, |bytes| bytes.take(28).map(drop))?;
    bytes.later_list::<u32, _>("shadow key", limits::KEYS, |bytes| bytes.take(9).map(drop))?;
    let switches = |bytes: &mut Bytes| {
        let (frame, is_shown): (u32, u8) = (bytes.get()?, bytes.get()?);
        vmd.shown.push((frame, is_shown != 0));
        let switch = |bytes: &mut Bytes| {
            let (name, is_on) = (bytes.take(SWITCH_NAME)?, bytes.get::<u8>()? != 0);
            add(&mut vmd.switches, name, (frame, is_on))
        };
        bytes.list::<u32, _>("switch", NAMES, switch).map(drop)
    };
    bytes.later_list::<u32, _>("key of switches", limits::KEYS, switches).map(drop)
}

fn add<T>(named: &mut Named<T>, name: &[u8], key: (u32, T)) -> Result<()> {
    let name = bytes::until_null(name);
    match named.get_mut(name) {
        Some(keys) => keys.push(key),
        None => _ = named.insert(name.into(), vec![key]),
    }
    Ok(NAMES.check(named.len())?)
}

/// Of several keys in one frame, the last counts.
fn sort<T>(keys: &mut Keys<T>) {
    keys.reverse();
    keys.sort_by_key(|key| key.0);
    keys.dedup_by_key(|key| key.0);
}
