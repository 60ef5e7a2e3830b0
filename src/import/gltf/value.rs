//! Reading materials and extensions, where whatever is missing or malformed takes its default.

use serde_json::Value;

pub(super) trait Lenient {
    /// A finite number.
    fn number(&self) -> Option<f32>;
    /// A whole number from 0 up; -1 means none.
    fn index(&self) -> Option<usize>;
    /// The first `N` of a list of numbers.
    fn numbers<const N: usize>(&self) -> Option<[f32; N]>;
    fn list(&self) -> &[Value];
    fn members(&self) -> impl Iterator<Item = (&String, &Value)>;
    fn text(&self) -> &str;

    fn number_or(&self, default: f32) -> f32 {
        self.number().unwrap_or(default)
    }
}

impl Lenient for Value {
    fn number(&self) -> Option<f32> {
        // The bound keeps products of a few numbers finite.
        self.as_f64().filter(|number| number.abs() < 1e12).map(|number| number as f32)
    }

    fn index(&self) -> Option<usize> {
        self.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
    }

    fn numbers<const N: usize>(&self) -> Option<[f32; N]> {
        self.list().iter().take(N).map(Self::number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }
}

/// One of the extensions of an object that the gltf crate has typed; null where it is absent.
macro_rules! extension {
    ($object:expr, $name:expr) => {
        $object.extensions.as_ref().and_then(|all| all.others.get($name)).unwrap_or(&serde_json::Value::Null)
    };
}
pub(super) use extension;
