//! One property through the layers of a take, blended as `ufbx` blends it.

use super::{
    convert::{rotation, vector},
    curves::Curve,
};
use glam::{Quat, Vec3};
use std::sync::Arc;
use ufbx::{AnimLayer, AnimValue, RotationOrder};

/// A curve, or else a value.
type Number<'a> = Result<&'a Curve, f32>;

/// What one layer does to a property.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    numbers: [Number<'a>; 3],
    /// In percent.
    weight: Number<'a>,
    /// Whether it is added to what lies under it, or else takes its place.
    adds: bool,
    /// Whether its angles count as one turn, or its scales as factors.
    composes: bool,
}

/// From the bottom up. The first layer counts whole.
pub(super) struct Property<'a>(Vec<Layer<'a>>);

fn numbers<'a>(value: &AnimValue, curves: &'a [Curve]) -> [Number<'a>; 3] {
    let curve = |axis: usize| value.curves[axis].as_ref().map(|curve| &curves[curve.element.typed_id as usize]);
    [0, 1, 2].map(|axis| curve(axis).ok_or(vector(value.default_value)[axis]))
}

fn at(number: Number, time: f64, hint: usize) -> f32 {
    number.map_or_else(|value| value, |curve| curve.at(time, hint))
}

pub(super) fn turn(degrees: Vec3, order: RotationOrder) -> Quat {
    let [x, y, z] = degrees.to_array().map(f64::from);
    rotation(ufbx::euler_to_quat(ufbx::Vec3 { x, y, z }, order))
}

impl<'a> Layer<'a> {
    /// What a layer does to every property. It has no weight if it hides all under it.
    pub fn weight_of(layer: &AnimLayer, is_first: bool, curves: &'a [Curve]) -> Option<Number<'a>> {
        let keyed = layer.anim_props.iter().find(|prop| prop.element.element_id == layer.element.element_id);
        let keyed = keyed.filter(|_| layer.weight_is_animated).map(|prop| numbers(&prop.anim_value, curves)[0]);
        (layer.blended && !is_first).then(|| keyed.unwrap_or(Err(100.0 * layer.weight as f32)))
    }

    fn values(&self, time: f64, hint: usize) -> Vec3 {
        self.numbers.map(|number| at(number, time, hint)).into()
    }

    fn share(&self, time: f64, hint: usize) -> f32 {
        (at(self.weight, time, hint) / 100.0).clamp(0.0, 1.0)
    }

    fn all_numbers(&self) -> impl Iterator<Item = &'a Curve> {
        self.numbers.into_iter().chain([self.weight]).flatten()
    }
}

impl<'a> Property<'a> {
    pub fn still(value: Vec3) -> Self {
        Self(vec![Layer { numbers: value.to_array().map(Err), weight: Err(100.0), adds: false, composes: false }])
    }

    /// Lays a layer's keys over it.
    pub fn add(&mut self, layer: &AnimLayer, weight: Option<Number<'a>>, prop: &ufbx::AnimProp, curves: &'a [Curve]) {
        let composes = match &*prop.prop_name {
            "Lcl Rotation" => layer.compose_rotation,
            "Lcl Scaling" => layer.compose_scale,
            _ => false,
        };
        if weight.is_none() {
            self.0.clear();
        }
        let numbers = numbers(&prop.anim_value, curves);
        self.0.push(Layer { numbers, weight: weight.unwrap_or(Err(100.0)), adds: layer.additive, composes });
    }

    pub fn layers(&self) -> usize {
        self.0.len()
    }

    /// Whether it can do without baking. Angles that have become a turn can no longer be added to.
    pub fn is_even(&self) -> bool {
        self.0[1..].is_sorted_by_key(|layer| layer.composes)
            && self.0.iter().flat_map(Layer::all_numbers).all(|curve| !matches!(curve, Curve::Uneven))
    }

    /// The times of each of its curves that changes.
    pub fn frames(&self) -> impl Iterator<Item = &'a Arc<[f64]>> {
        self.0.iter().flat_map(Layer::all_numbers).filter_map(Curve::frames)
    }

    /// `hint` is as for [`Curve::at`].
    pub fn vector(&self, time: f64, hint: usize) -> Vec3 {
        blended(&self.0, time, hint)
    }

    /// The same for angles in degrees.
    pub fn turn(&self, order: RotationOrder, time: f64, hint: usize) -> Quat {
        let (angles, turns) = self.0.split_at(1 + self.0[1..].partition_point(|layer| !layer.composes));
        turns.iter().fold(turn(blended(angles, time, hint), order), |under, layer| {
            let (own, share) = (turn(layer.values(time, hint), order), layer.share(time, hint));
            if layer.adds { under * Quat::IDENTITY.slerp(own, share) } else { under.slerp(own, share) }
        })
    }
}

fn blended(layers: &[Layer], time: f64, hint: usize) -> Vec3 {
    let power = |scale: Vec3, share: f32| match share {
        0.0 => Vec3::ONE,
        1.0 => scale,
        _ => scale.abs().powf(share).copysign(scale),
    };
    layers[1..].iter().fold(layers[0].values(time, hint), |under, layer| {
        let (own, share) = (layer.values(time, hint), layer.share(time, hint));
        let kept = if layer.adds { 1.0 } else { 1.0 - share };
        if layer.composes { power(under, kept) * power(own, share) } else { under * kept + own * share }
    })
}
