//! A camera that is keyed at a few times.

use super::Camera;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// Where the camera is at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraKey {
    pub time: f64,
    pub eye: Vec3,
    pub target: Vec3,
    #[serde(default = "usual_fov")]
    pub fov: f32,
    /// Degrees by which its top leans to its right.
    #[serde(default)]
    pub roll: f32,
}

fn usual_fov() -> f32 {
    Camera::DEFAULT_FOV
}

/// What moves evenly between keys. The eye goes round the target, and so never through what it looks at.
type Channels = [f32; 8];
const YAW: usize = 0;

impl CameraKey {
    #[allow(dead_code, reason = "only the window sets keys")]
    pub fn of(time: f64, Camera { eye, target, fov }: Camera) -> Self {
        Self { time, eye, target, fov, roll: 0.0 }
    }

    pub fn camera(&self) -> Camera {
        Camera { eye: self.eye, target: self.target, fov: self.fov }
    }

    /// The camera at `time`, by `keys` that are in order. It eases out of the first and into the last, which hold, and
    /// passes the others without a jolt and without overshooting (Fritsch and Butland 1984).
    pub fn at(keys: &[Self], time: f64) -> Option<Self> {
        let next = keys.partition_point(|key| key.time <= time);
        let from = keys.get(next.saturating_sub(1))?;
        let Some(to) = keys.get(next).filter(|_| from.time < time) else { return Some(Self { time, ..*from }) };
        let slope_at = |index: usize| match index.checked_sub(1).and_then(|before| keys.get(before..=index + 1)) {
            Some([before, key, after]) => {
                let (into, out) = (before.slopes_to(key), key.slopes_to(after));
                let mean = |a: f32, b: f32| if a * b > 0.0 { 2.0 / (a.recip() + b.recip()) } else { 0.0 };
                std::array::from_fn(|channel| mean(into[channel], out[channel]))
            }
            _ => Channels::default(),
        };
        let (start, even, leaving, arriving) =
            (from.channels(), from.slopes_to(to), slope_at(next - 1), slope_at(next));
        let (seconds, t) = ((to.time - from.time) as f32, ((time - from.time) / (to.time - from.time)) as f32);
        let [yaw, pitch, distance, x, y, z, fov, roll] = std::array::from_fn(|channel| {
            let bend = (1.0 - t) * ((1.0 - t) * leaving[channel] - t * arriving[channel]);
            start[channel] + seconds * t * (even[channel] * t * (3.0 - 2.0 * t) + bend)
        });
        let (target, away) =
            (Vec3::new(x, y, z), Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()));
        Some(Self { time, eye: target + away * distance.exp(), target, fov, roll })
    }

    fn channels(&self) -> Channels {
        let (away, Vec3 { x, y, z }) = (self.eye - self.target, self.target);
        let pitch = away.y.atan2(away.x.hypot(away.z));
        [away.x.atan2(away.z), pitch, away.length().ln(), x, y, z, self.fov, self.roll]
    }

    /// The mean speed of each channel on the way to a later key. It turns the shorter way round.
    fn slopes_to(&self, later: &Self) -> Channels {
        let (from, mut to) = (self.channels(), later.channels());
        to[YAW] -= TAU * ((to[YAW] - from[YAW]) / TAU).round();
        std::array::from_fn(|channel| (to[channel] - from[channel]) / ((later.time - self.time) as f32).max(1e-6))
    }
}

#[test]
fn a_keyed_camera_meets_its_keys_smoothly_and_holds_between_equal_ones() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..100 {
        let mut point = || Vec3::from([(); 3].map(|()| 4.0 * random.f32() - 2.0));
        let mut keys = [0.0, 1.0, 3.0, 4.0, 5.5].map(|time| {
            let target = point();
            CameraKey::of(time, Camera { eye: target + 5.0 * point().normalize(), target, fov: 30.0 + target.x })
        });
        keys[3] = CameraKey { time: 4.0, ..keys[2] };
        let eye = |time| CameraKey::at(&keys, time).unwrap().eye;
        for key in &keys {
            assert_eq!(CameraKey::at(&keys, key.time), Some(*key));
            let bend = eye(key.time - 1e-3) + eye(key.time + 1e-3) - 2.0 * key.eye;
            assert!(bend.length() < 4e-4, "the speed jumps by {} at {}", 1e3 * bend.length(), key.time);
        }
        assert!(eye(3.5).abs_diff_eq(keys[2].eye, 1e-4) && eye(-1.0) == keys[0].eye && eye(9.0) == keys[4].eye);
        assert!((CameraKey::at(&keys, 0.5).unwrap().camera().distance() - 5.0).abs() < 1e-3);
    }
}
