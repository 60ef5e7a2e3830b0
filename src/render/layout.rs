//! The structs that the shaders read. The GLSL files say what each field means, and a test holds every
//! offset against the compiled SPIR-V.

use glam::{Affine3A, IVec2, Mat4, Quat, Vec2, Vec3, Vec4};

pub const NONE: u32 = u32::MAX;

/// Declares plain-data structs, and lists their fields for the test. Padding starts with `_`.
macro_rules! shared_structs {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name { $(pub $field: $type),* }
        )*

        /// Each struct's name and size, and its fields' names and offsets.
        #[cfg(test)]
        const LAYOUTS: &[(&str, usize, &[(&str, usize)])] =
            &[$((stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field))),*])),*];
    };
}

shared_structs! {
    // view.glsl
    View {
        clip_from_world: [Vec4; 3], shadow_from_world: [Vec4; 3], sides: [Vec4; 4],
        eye: Vec3, near: f32, right: Vec3, pixel_size: f32, down: Vec3, shadow_texel: f32,
        forward: Vec3, last_is_nearer: u32, ndc_per_subpixel: Vec2, size: IVec2,
    }

    // geometry.glsl
    Vertex {
        position: Vec3, outline_width: f32, normal: Vec3, morph_index: u32,
        outline_normal: Vec3, round_normal: u32, weights: Vec4, joints: [u16; 4], uv: Vec2,
    }
    Detail { color: Vec4, curvatures: Vec3, cluster: u32, second_uv: Vec2, _pad: [u32; 2] }
    Cluster { first_triangle: u32, triangle_count: u32, first_point: u32, point_count: u32, first_corner: u32 }
    Run {
        first_group: u32, first_instance: u32, instance_count: u32, first_vertex: u32, vertex_count: u32,
        first_cluster: u32, cluster_count: u32, first_output: u32, flags: u32, round_normals: f32,
        hull_width: f32, hull_pixels: f32, hull_max_pixels: f32, hull_depth_offset: f32, bind_size: f32,
    }
    Push {
        thickness: f32, shadow_brightness: f32, shadow_tint: f32, softness: f32,
        first_run: u32, run_count: u32, group_count: u32, capacity: u32, first_vertex: u32, vertex_count: u32,
        cutoff: f32, first_survivor: u32, rows: IVec2, instances_per_group: u32, max_span: i32, sample_error: i32,
    }

    // look.glsl
    Light { direction: Vec3, shadow_depth: f32, color: Vec3, intensity: f32 }
    Mapping { u: Vec4, v: Vec4 }
    Look {
        base_color: Vec4, encoded_color: Vec3, midtone: f32, emissive: Vec3, hardness: f32, lights: [Light; 2],
        shadow_dark: Vec3, threshold1: f32, shadow_light: Vec3, threshold2: f32,
        tint_color: Vec3, specular_power: f32, rim_color: Vec3, rim_power: f32,
        steps_light: Vec3, specular_intensity: f32, ink: Vec3, ink_mix: f32,
        ramp_scale_and_bias: Vec2, contour_lit: f32, contour_unlit: f32,
        ink_darken: f32, contour_source: u32, shift: f32, shift_texture_scale: f32,
        shade_color: Vec3, toony: f32, matcap_color: Vec3, rim_lift: f32,
        uv_scroll: Vec2, uv_rotation: f32, rim_lighting_mix: f32, mappings: [Mapping; 8],
    }

    // rig.glsl
    Trs { translation: Vec3, _pad: u32, rotation: Quat, scale: Vec3, _end: u32 }
    Node {
        rest: Trs, constraint_axis: Vec3, constraint_weight: f32,
        parent: u32, constraint: u32, constraint_source: u32, swing: u32,
    }
    Joint { node_from_bind: [Vec4; 3], bounds: Vec4, node: u32, _pad: [u32; 3] }
    Track { first_time: u32, first_value: u32, key_count: u32, interpolation: u32 }
    Morph { weight: f32, fixed_weight: u32, reach: f32, table: u32, first_block: u32, block_count: u32 }
    Swing {
        tail: Vec3, hit_radius: f32, gravity: Vec3, stiffness: f32,
        drag: f32, center: u32, first_collider: u32, collider_count: u32,
    }
    Collider { from: Vec3, radius: f32, to: Vec3, shape: u32, node: u32, _pad: [u32; 3] }
    Instance { rotation: Quat, translation: Vec3, scale: f32, time_offset: f32, pose: u32, first_tail: u32, _pad: u32 }
    Posed { matrix: [Vec4; 3], rotation: Quat }
    Tail { now: Vec3, _pad: u32, before: Vec3, _more: u32, turn: Quat }
    Troupe {
        rest_center: Vec3, time: f32, duration: f32, first_track: u32, first_instance: u32, instance_count: u32,
        node_count: u32, level_count: u32, joint_count: u32, morph_count: u32,
        springs: u32, step_seconds: f32,
    }

    // clear.glsl, ground.glsl and overlay.vert
    Clear { color: Vec4 }
    Ground { center: Vec3, radius: f32, lit_color: Vec3, _pad: u32, shadow_color: Vec3 }
    Overlay { scale: Vec2, offset: Vec2 }
    OverlayVertex { x: f32, y: f32, u: f32, v: f32, color: u32 }
}

impl Run {
    pub const BODY: u32 = 1;
    pub const HULL: u32 = 2;
    pub const TWO_SIDED: u32 = 4;
    pub const SURFACE: u32 = 8;
    pub const SLIDER_WIDTH: u32 = 16;
    pub const HULL_BY_SHADING_NORMAL: u32 = 32;
    pub const SHOW_OUTLINE_NORMAL: u32 = 64;
    pub const OPEN: u32 = 128;
    pub const INSIDE_OUT: u32 = 256;
}

impl From<crate::model::Transform> for Trs {
    fn from(crate::model::Transform { translation, rotation, scale }: crate::model::Transform) -> Self {
        Self { translation, rotation, scale, ..Self::default() }
    }
}

/// An affine transform as the shaders keep it.
pub fn rows(transform: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row))
}

/// The index that the next element of `list` will have.
pub fn end<T>(list: &[T]) -> u32 {
    list.len() as u32
}

/// One struct in a uniform buffer of many, padded to an offset that every device can bind.
pub struct Uniforms<T> {
    pub bytes: Vec<u8>,
    kind: std::marker::PhantomData<T>,
}

impl<T: bytemuck::Pod> Uniforms<T> {
    const STRIDE: usize = size_of::<T>().next_multiple_of(256);

    pub fn new(values: impl IntoIterator<Item = T>) -> Self {
        let mut bytes = Vec::new();
        for value in values {
            bytes.extend(bytemuck::bytes_of(&value));
            bytes.resize(bytes.len().next_multiple_of(Self::STRIDE), 0);
        }
        Self { bytes, kind: std::marker::PhantomData }
    }

    pub fn binding(buffer: &crate::gpu::Buffer, index: usize) -> crate::gpu::Binding<'_> {
        crate::gpu::Binding::Uniform(buffer, (index * Self::STRIDE) as u64, size_of::<T>() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::LAYOUTS;
    use spirq::{ReflectConfig, prelude::Type};
    use std::collections::BTreeSet;

    /// Checks `kind` and all within it, and notes the names of the host structs that it met.
    fn check(kind: &Type, stride: Option<usize>, met: &mut BTreeSet<&'static str>) {
        match kind {
            Type::Array(array) => check(&array.element_ty, array.stride, met),
            Type::Struct(shader) => {
                shader.members.iter().for_each(|member| check(&member.ty, None, met));
                let Some(&(name, size, fields)) = LAYOUTS.iter().find(|host| Some(host.0) == shader.name.as_deref())
                else {
                    assert_eq!(shader.members.len(), 1, "{:?} has no host struct", shader.name);
                    return;
                };
                let in_shader: Vec<_> = shader
                    .members
                    .iter()
                    .map(|member| (member.name.as_deref().unwrap(), member.offset.unwrap()))
                    .collect();
                let on_host: Vec<_> = fields.iter().copied().filter(|field| !field.0.starts_with('_')).collect();
                assert_eq!(on_host, in_shader, "{name}");
                assert_eq!(stride.unwrap_or(size), size, "the stride of {name}");
                met.insert(name);
            }
            _ => {}
        }
    }

    /// spirq cannot evaluate them all, and no layout depends on one.
    fn without_constant_operations(code: &[u32]) -> Vec<u32> {
        const OP_SPEC_CONSTANT_OP: u32 = 52;
        let (mut kept, mut rest) = (code[..5].to_vec(), &code[5..]);
        while let Some(instruction) = rest.first().and_then(|&first| rest.split_off(..(first >> 16) as usize)) {
            kept.extend(instruction.iter().filter(|_| instruction[0] & 0xFFFF != OP_SPEC_CONSTANT_OP));
        }
        kept
    }

    #[test]
    fn every_field_is_where_the_shaders_read_it() {
        let mut met = BTreeSet::new();
        for code in super::super::Shaders::default().all() {
            for entry in
                ReflectConfig::new().spv(without_constant_operations(code)).ref_all_rscs(true).reflect().unwrap()
            {
                entry.vars.iter().for_each(|variable| check(variable.ty(), None, &mut met));
            }
        }
        assert_eq!(met, LAYOUTS.iter().map(|host| host.0).collect());
    }
}
