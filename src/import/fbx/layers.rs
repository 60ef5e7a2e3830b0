//! One property through the layers of a take, blended as `ufbx` blends it.

use super::{
    convert::{color, vector},
    curves::{Curve, Shape},
    samples::Samples,
};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use ufbx::{AnimStack, AnimValue, Element, ElementType, RotationOrder};

pub(super) const TRANSLATION: &str = "Lcl Translation";
pub(super) const ROTATION: &str = "Lcl Rotation";
pub(super) const SCALING: &str = "Lcl Scaling";
pub(super) const VISIBILITY: &str = "Visibility";
pub(super) const MORPH_WEIGHT: &str = "DeformPercent";

/// A curve, or else a value.
type Number<'a> = Result<&'a Curve, f32>;

/// What one layer does to a property.
#[derive(Clone, Copy)]
struct Layer<'a> {
    numbers: [Number<'a>; 3],
    /// In percent.
    weight: Number<'a>,
    /// Whether it is added to what lies under it, or else takes its place.
    adds: bool,
    /// Whether its angles count as one turn, or its scales as factors.
    composes: bool,
}

#[derive(Clone)]
pub(super) struct Property<'a> {
    /// From the bottom up. The first counts whole.
    layers: Vec<Layer<'a>>,
    /// Whether a line in one of its curves is a line in a track.
    is_linear: bool,
}

/// The properties that a take has keys for, by their element's number and their name.
pub(super) struct Keyed<'a>(FxHashMap<(u32, &'a str), Property<'a>>);

impl<'a> Keyed<'a> {
    pub fn new(stack: &'a AnimStack, curves: &'a [Option<Curve>]) -> Self {
        let numbers = |value: &AnimValue| {
            let curve = |axis: usize| curves[value.curves[axis].as_ref()?.element.typed_id as usize].as_ref();
            [0, 1, 2].map(|axis| curve(axis).ok_or(vector(value.default_value)[axis]))
        };
        let mut keyed = FxHashMap::default();
        for (place, layer) in stack.layers.iter().enumerate() {
            let own = layer.anim_props.iter().find(|prop| prop.element.element_id == layer.element.element_id);
            let weight = own.filter(|_| layer.weight_is_animated).map(|prop| numbers(&prop.anim_value)[0]);
            let weight = weight.unwrap_or(Err(100.0 * layer.weight as f32));
            let key = |prop: &'a ufbx::AnimProp| (prop.element.element_id, &*prop.prop_name);
            // Of several sets of keys for one property, the first counts.
            let props: Vec<_> = layer.anim_props.iter().collect();
            for prop in props.chunk_by(|a, b| key(a) == key(b)).map(|same| same[0]) {
                let (name, numbers) = (&*prop.prop_name, numbers(&prop.anim_value));
                let Property { layers, .. } =
                    keyed.entry(key(prop)).or_insert_with(|| Property::still(&prop.element, name));
                if layer.blended && place > 0 {
                    let composes = name == ROTATION && layer.compose_rotation || name == SCALING && layer.compose_scale;
                    layers.push(Layer { numbers, weight, adds: layer.additive, composes });
                } else {
                    *layers = vec![Layer::whole(numbers)];
                }
            }
        }
        Self(keyed)
    }

    /// The elements' numbers and the properties' names, in no order.
    pub fn names(&self) -> impl Iterator<Item = (u32, &'a str)> {
        self.0.keys().copied()
    }

    pub fn has(&self, element: &Element, name: &'a str) -> bool {
        self.0.contains_key(&(element.element_id, name))
    }

    /// With the element's own value if it has no keys.
    pub fn property(&self, element: &Element, name: &'a str) -> Property<'a> {
        self.0.get(&(element.element_id, name)).cloned().unwrap_or_else(|| Property::still(element, name))
    }
}

impl<'a> Property<'a> {
    fn still(element: &Element, name: &str) -> Self {
        Self {
            layers: vec![Layer::whole(own_value(element, name).to_array().map(Err))],
            is_linear: name == TRANSLATION || element.type_ != ElementType::Node,
        }
    }

    pub fn layers(&self) -> usize {
        self.layers.len()
    }

    /// Each of its curves that changes, and whether that makes a track bend between keys.
    pub fn curves(&self) -> impl Iterator<Item = (&'a Curve, bool)> {
        let straight = if self.is_linear { Shape::Lines } else { Shape::Frames };
        let of_layer = move |layer: &Layer<'a>| {
            layer.numbers.map(|number| (number, straight)).into_iter().chain([(layer.weight, Shape::Frames)])
        };
        self.layers.iter().flat_map(of_layer).filter_map(|(number, straight)| {
            number.ok().filter(|curve| curve.shape != Shape::Constant).map(|curve| (curve, curve.shape > straight))
        })
    }

    /// Those of [`Curve::jumps`], in all its layers.
    pub fn jumps(&self, times: &[f64]) -> BTreeMap<usize, [f64; 2]> {
        let (curves, mut jumps) = (self.layers.iter().flat_map(|layer| layer.numbers).flatten(), BTreeMap::new());
        curves.for_each(|curve| jumps.extend(curve.jumps(times)));
        jumps
    }

    pub fn vectors(&self, times: &[f64]) -> Samples<Vec3> {
        let power = |scale: Vec3, share: f32| match share {
            0.0 => Vec3::ONE,
            1.0 => scale,
            _ => scale.abs().powf(share).copysign(scale),
        };
        blend(self.layers[0].sample(times), &self.layers[1..], times, |layer, under, own, share, _| {
            match layer.composes {
                true => power(under, layer.kept(share)) * power(own, share),
                false => under * layer.kept(share) + own * share,
            }
        })
    }

    /// The same for angles in degrees. Layers compose in the `orders`, even where those are not `in_use` for the result.
    pub fn turns(&self, times: &[f64], orders: &Samples<RotationOrder>, in_use: bool) -> Samples<Quat> {
        let compose = |layer: &Layer, under: Quat, own: Vec3, share: f32, at: usize| {
            let own = turn(own, orders[at]);
            let towards = |from: Quat| if share == 1.0 { own } else { from.slerp(own, share) };
            if layer.adds { under * towards(Quat::IDENTITY) } else { towards(under) }
        };
        // The layers on top need not go back to angles.
        let on_top = self.layers.iter().rev().take_while(|layer| layer.composes && in_use).count();
        let (lower, upper) = self.layers.split_at(self.layers.len() - on_top);
        let mut first = lower[0].sample(times);
        first.0.resize(first.len().max(orders.len()), first[0]);
        let angles = blend(first, &lower[1..], times, |layer, under, own, share, at| {
            if !layer.composes {
                return under * layer.kept(share) + own * share;
            }
            let [x, y, z, w] = compose(layer, turn(under, orders[at]), own, share, at).to_array().map(f64::from);
            vector(ufbx::quat_to_euler(ufbx::Quat { x, y, z, w }, orders[at]))
        });
        let turns =
            Samples::of([angles.len()], |at| turn(angles[at], if in_use { orders[at] } else { RotationOrder::Xyz }));
        blend(turns, upper, times, compose)
    }
}

impl<'a> Layer<'a> {
    fn whole(numbers: [Number<'a>; 3]) -> Self {
        Self { numbers, weight: Err(100.0), adds: false, composes: false }
    }

    fn sample(&self, times: &[f64]) -> Samples<Vec3> {
        let [x, y, z] = self.numbers.map(|number| sample(number, times));
        Samples::of([x.len(), y.len(), z.len()], |at| Vec3::new(x[at], y[at], z[at]))
    }

    /// How much of what lies under it stays.
    fn kept(&self, share: f32) -> f32 {
        if self.adds { 1.0 } else { 1.0 - share }
    }
}

/// What a property is without keys.
pub(super) fn own_value(element: &Element, name: &str) -> Vec3 {
    element.props.find_prop(name).map_or(Vec3::splat(f32::from(name == SCALING)), |prop| color(prop.value_vec4))
}

fn sample(number: Number, times: &[f64]) -> Samples<f32> {
    number.map_or_else(|value| Samples(vec![value]), |curve| curve.sample(times))
}

/// `lay` takes a layer, what lies under it, its own value and share, and the index of the time.
fn blend<T: Copy>(
    bottom: Samples<T>,
    layers: &[Layer],
    times: &[f64],
    lay: impl Fn(&Layer, T, Vec3, f32, usize) -> T,
) -> Samples<T> {
    layers.iter().fold(bottom, |under, layer| {
        let (own, weight) = (layer.sample(times), sample(layer.weight, times));
        let share = |at: usize| (weight[at] / 100.0).clamp(0.0, 1.0);
        Samples::of([under.len(), own.len(), weight.len()], |at| lay(layer, under[at], own[at], share(at), at))
    })
}

pub(super) fn turn(degrees: Vec3, order: RotationOrder) -> Quat {
    let Vec3 { x, y, z } = degrees.map(f32::to_radians);
    let (x, y, z) = (Quat::from_rotation_x(x), Quat::from_rotation_y(y), Quat::from_rotation_z(z));
    match order {
        RotationOrder::Xyz => z * y * x,
        RotationOrder::Xzy => y * z * x,
        RotationOrder::Yzx => x * z * y,
        RotationOrder::Yxz => z * x * y,
        RotationOrder::Zxy => y * x * z,
        RotationOrder::Zyx => x * y * z,
        RotationOrder::Spheric => Quat::IDENTITY,
    }
}
