//! Finds the triangles of masked materials that are wholly solid or wholly clear, and so need no alpha test.

use crate::model::{Alpha, Image, Material, Model, MorphedProperty, Paint, Texture, Vertex, Wrap};
use glam::{DVec2, I64Vec2, Vec2};
use rayon::prelude::*;

/// The least alpha that counts as solid. Textures that have been compressed fall a little short of 1.
const SOLID: f32 = 250.0 / 255.0;
/// The squares of texels that a model's triangles may look at between them, which bounds the time.
const VISITS: usize = 1 << 28;
/// The finest level that a pyramid stores. Finer ones would cost more to build than they save.
const FIRST_LEVEL: u32 = 2;

/// How much of a triangle its alpha leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opacity {
    /// All of it.
    Solid,
    /// Some of it, or it is not known.
    Mixed,
    /// None of it.
    Clear,
}

/// A model's alpha, in a form that answers for a whole triangle at once.
pub struct AlphaMaps {
    rules: Vec<Rule>,
    /// By image; only those that masks use.
    pyramids: Vec<Option<Pyramid>>,
    /// By list of paints, the least and the most that it adds to texture coordinates, at weights from 0 to 1.
    slides: Vec<[Vec2; 2]>,
    visits_per_triangle: usize,
}

/// What decides a material's opacity.
enum Rule {
    Always(Opacity),
    Mask { cutoff: f32, alpha: f32, texture: Option<Texture> },
}

impl AlphaMaps {
    pub fn new(model: &Model) -> Self {
        let morphs =
            |material: &Material| material.alpha_morphs() || material.morphs.change(&[MorphedProperty::Coordinates]);
        let mut changes = Vec::from_iter(model.materials.iter().map(morphs));
        for part in model.parts.iter().filter(|_| !model.paints.is_empty()) {
            let mut paints = part.vertices.clone().flat_map(|vertex| model.paints_of(&model.vertices[vertex as usize]));
            changes[part.material] |= paints.any(|paint| paint.factor.w != 1.0 || paint.color.w != 0.0);
        }
        let mut masks = vec![false; model.images.len()];
        let rules = model.materials.iter().zip(changes).map(|(material, changes)| {
            let moves = material.mtoon.as_ref().is_some_and(|m| m.uv_scroll != Vec2::ZERO || m.uv_rotation != 0.0);
            let cutoff = match material.alpha {
                Alpha::Opaque => return Rule::Always(Opacity::Solid),
                _ if changes || moves => return Rule::Always(Opacity::Mixed),
                Alpha::Mask { cutoff } => cutoff,
                // MMD has no other mode, so most of such a material is solid.
                Alpha::Blend { .. } if model.linkage.is_some() => f32::MIN_POSITIVE,
                Alpha::Blend { .. } => return Rule::Always(Opacity::Mixed),
            };
            material.base_texture.iter().for_each(|texture| masks[texture.image] = true);
            Rule::Mask { cutoff, alpha: material.base_color.w, texture: material.base_texture }
        });
        let slide =
            |paints: &[Paint], side: fn(Vec2, Vec2) -> Vec2| paints.iter().map(|p| side(p.uv, Vec2::ZERO)).sum();
        Self {
            rules: rules.collect(),
            pyramids: model
                .images
                .par_iter()
                .zip(masks)
                .map(|(image, used)| used.then(|| Pyramid::new(image)))
                .collect(),
            slides: model.paints.iter().map(|paints| [Vec2::min, Vec2::max].map(|side| slide(paints, side))).collect(),
            visits_per_triangle: (VISITS / model.triangles.len().max(1)).clamp(16, 1 << 14),
        }
    }

    /// A triangle around all that morphs can slide this one over, if any slides it.
    fn swept(&self, corners: [&Vertex; 3]) -> Option<[Vertex; 3]> {
        let slides =
            corners.map(|corner| corner.paint.map_or([Vec2::ZERO; 2], |paint| self.slides[usize::from(paint)]));
        let ends = |end: usize| [0, 1, 2].map(|corner| corners[corner].uv[0] + slides[corner][end]).into_iter();
        (slides != [[Vec2::ZERO; 2]; 3]).then(|| {
            let (min, max) = (ends(0).fold(Vec2::MAX, Vec2::min), ends(1).fold(Vec2::MIN, Vec2::max));
            let uvs = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|axis| min + 2.0 * (max - min) * axis);
            [0, 1, 2].map(|corner| Vertex { uv: [uvs[corner], corners[corner].uv[1]], ..*corners[corner] })
        })
    }

    /// The opacity of a triangle of `material`, at the top mip level. In doubt, it is mixed.
    pub fn opacity(&self, material: usize, corners: [&Vertex; 3]) -> Opacity {
        let (cutoff, alpha, texture) = match self.rules[material] {
            Rule::Always(opacity) => return opacity,
            Rule::Mask { cutoff, alpha, texture } => (cutoff, alpha, texture),
        };
        let factors = glam::Vec3::from(corners.map(|corner| alpha * corner.color.w));
        let judge = |Span { min, max }| {
            let [low, high] = [min, max].map(|texel| factors * (f32::from(texel) / 255.0));
            if low.min(high).min_element() >= cutoff.max(SOLID) {
                Opacity::Solid
            } else if low.max(high).max_element() < cutoff {
                Opacity::Clear
            } else {
                Opacity::Mixed
            }
        };
        let Some(texture) = texture else { return judge(Span::of(u8::MAX)) };
        let pyramid = self.pyramids[texture.image].as_ref().expect("every mask's image has a pyramid");
        let swept = self.swept(corners);
        match Footprint::new(&texture, pyramid.size(), swept.as_ref().map_or(corners, <[_; 3]>::each_ref)) {
            Some(footprint) => {
                let judge_square = |square| judge(pyramid.under(square, texture.sampler.wrap));
                footprint.opacity(judge_square, self.visits_per_triangle)
            }
            None => judge(pyramid.within(I64Vec2::ZERO, pyramid.size() - 1)),
        }
    }
}

/// A square of texels, 2 to the power of `level` wide, on the endless plane that wrapping makes of a texture.
#[derive(Clone, Copy)]
struct Square {
    first: I64Vec2,
    level: u32,
}

impl Square {
    fn last(self) -> I64Vec2 {
        self.first + (1 << self.level) - 1
    }

    /// The squares of a level that cover the texels from `first` to `last`.
    fn covering(first: I64Vec2, last: I64Vec2, level: u32) -> impl Iterator<Item = Self> {
        let (first, last) = (first >> level, last >> level);
        let row = move |y| (first.x..=last.x).map(move |x| Self { first: I64Vec2::new(x, y) << level, level });
        (first.y..=last.y).flat_map(row)
    }
}

/// The lowest level at which two squares a side cover the texels from `first` to `last`.
fn level_for(first: I64Vec2, last: I64Vec2) -> u32 {
    ((last - first).max_element() as u64).next_power_of_two().ilog2()
}

/// The texels that filtering reads for some point of a triangle.
struct Footprint {
    first: I64Vec2,
    last: I64Vec2,
    /// Each edge's outward normal, and the most that its dot product with a texel of the footprint can be.
    edges: [(DVec2, f64); 3],
}

impl Footprint {
    /// There is none for coordinates so large that they tell no texels apart.
    fn new(texture: &Texture, size: I64Vec2, corners: [&Vertex; 3]) -> Option<Self> {
        let (transform, size) = (texture.transform.as_daffine2(), size.as_dvec2());
        let uvs = corners.map(|corner| corner.uv[texture.uv_set].as_dvec2());
        let largest = transform.matrix2.abs() * uvs[0].abs().max(uvs[1].abs()).max(uvs[2].abs());
        let largest = (largest + transform.translation.abs()) * size;
        if largest.max_element() > f64::from(u32::MAX) {
            return None;
        }
        // The GPU rounds both the coordinates and the filter's weights.
        let rounding = largest * 4.0 * f64::from(f32::EPSILON) + 1.0 / 256.0;
        let reach = rounding + if texture.sampler.nearest { 0.5 } else { 1.0 };
        let [a, b, c] = uvs.map(|uv| transform.transform_point2(uv) * size - 0.5);
        let winding = (b - a).perp_dot(c - a).signum();
        let edge = |along: DVec2| {
            let normal = -winding * along.perp();
            (normal, normal.dot(a).max(normal.dot(b)).max(normal.dot(c)) + normal.abs().dot(reach))
        };
        Some(Self {
            first: (a.min(b).min(c) - reach).ceil().as_i64vec2(),
            last: (a.max(b).max(c) + reach).floor().as_i64vec2(),
            edges: [b - a, c - b, a - c].map(edge),
        })
    }

    fn touches(&self, square: Square) -> bool {
        let (first, last) = (square.first.max(self.first).as_dvec2(), square.last().min(self.last).as_dvec2());
        self.edges.iter().all(|&(normal, limit)| (normal * first).min(normal * last).element_sum() <= limit)
    }

    /// Splits mixed squares, down to single texels, until all agree or two do not.
    fn opacity(&self, judge: impl Fn(Square) -> Opacity, visits: usize) -> Opacity {
        let mut squares = Vec::with_capacity(32);
        squares.extend(Square::covering(self.first, self.last, level_for(self.first, self.last)));
        let mut so_far = None;
        for _ in 0..visits {
            let Some(square) = squares.pop() else { return so_far.unwrap_or(Opacity::Mixed) };
            match self.touches(square).then(|| judge(square)) {
                None => {}
                Some(Opacity::Mixed) if square.level > 0 => {
                    let (first, last) = (square.first.max(self.first), square.last().min(self.last));
                    squares.extend(Square::covering(first, last, square.level - 1));
                }
                Some(opacity) if opacity != Opacity::Mixed && *so_far.get_or_insert(opacity) == opacity => {}
                Some(_) => break,
            }
        }
        Opacity::Mixed
    }
}

/// The least and the greatest alpha of some texels.
#[derive(Clone, Copy)]
struct Span {
    min: u8,
    max: u8,
}

impl Span {
    const EMPTY: Self = Self { min: u8::MAX, max: 0 };

    fn of(alpha: u8) -> Self {
        Self { min: alpha, max: alpha }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// A min-max pyramid of an image's alpha.
struct Pyramid {
    image: Image,
    /// From `FIRST_LEVEL` up to a single square.
    levels: Vec<Vec<Span>>,
}

impl Pyramid {
    fn new(image: &Image) -> Self {
        const SIDE: usize = 1 << FIRST_LEVEL;
        let mut width = image.width as usize;
        // Column by column first, which the compiler turns into vector instructions.
        let reduce_texels = |rows: &[[u8; 4]]| {
            let (mut mins, mut maxes) = (vec![u8::MAX; 4 * width], vec![0; 4 * width]);
            for row in rows.chunks(width) {
                for ((min, max), &byte) in mins.iter_mut().zip(&mut maxes).zip(row.as_flattened()) {
                    (*min, *max) = (byte.min(*min), byte.max(*max));
                }
            }
            let columns = |(mins, maxes): (&[[u8; 4]], &[[u8; 4]])| {
                mins.iter()
                    .zip(maxes)
                    .map(|(min, max)| Span { min: min[3], max: max[3] })
                    .fold(Span::EMPTY, Span::union)
            };
            mins.as_chunks().0.chunks(SIDE).zip(maxes.as_chunks().0.chunks(SIDE)).map(columns).collect::<Vec<_>>()
        };
        let mut levels =
            vec![image.rgba.as_chunks().0.chunks(SIDE * width).map(reduce_texels).collect::<Vec<_>>().concat()];
        width = width.div_ceil(SIDE);
        while let Some(finer) = levels.last().filter(|finer| finer.len() > 1) {
            let half = width.div_ceil(2);
            let mut level = vec![Span::EMPTY; half * (finer.len() / width).div_ceil(2)];
            for (y, row) in finer.chunks(width).enumerate() {
                for (span, pair) in level[y / 2 * half..].iter_mut().zip(row.chunks(2)) {
                    *span = pair.iter().copied().fold(*span, Span::union);
                }
            }
            levels.push(level);
            width = half;
        }
        Self { image: image.clone(), levels }
    }

    fn size(&self) -> I64Vec2 {
        I64Vec2::new(self.image.width.into(), self.image.height.into())
    }

    /// A span that holds the alpha of all of `square`, and is exact for a single texel.
    fn under(&self, square: Square, wrap: [Wrap; 2]) -> Span {
        let [x, y] = [0, 1].map(|axis| wrapped(square.first[axis], square.last()[axis], self.size()[axis], wrap[axis]));
        self.within(I64Vec2::new(x[0], y[0]), I64Vec2::new(x[1], y[1]))
    }

    /// The same for a rectangle of the image.
    fn within(&self, first: I64Vec2, last: I64Vec2) -> Span {
        let width = self.size().x;
        let level = level_for(first, last);
        let level = if level < FIRST_LEVEL { 0 } else { level.min(FIRST_LEVEL + self.levels.len() as u32 - 1) };
        let of_square = |square: Square| {
            let index = ((square.first.y >> level) * (((width - 1) >> level) + 1) + (square.first.x >> level)) as usize;
            match level {
                0 => Span::of(self.image.rgba[4 * index + 3]),
                _ => self.levels[(level - FIRST_LEVEL) as usize][index],
            }
        };
        Square::covering(first, last, level).map(of_square).fold(Span::EMPTY, Span::union)
    }
}

/// The ends of a run of an image's `size` texels that holds those which `first` to `last` wrap to.
fn wrapped(first: i64, last: i64, size: i64, wrap: Wrap) -> [i64; 2] {
    let tile = first.div_euclid(size);
    let (start, end) = (first - tile * size, last - tile * size);
    match wrap {
        Wrap::Clamp => [first, last].map(|texel| texel.clamp(0, size - 1)),
        _ if end >= size => [0, size - 1],
        Wrap::Mirror if tile & 1 == 1 => [size - 1 - end, size - 1 - start],
        _ => [start, end],
    }
}

#[cfg(test)]
mod tests {
    use super::{Opacity::*, *};
    use crate::model::{MToon, MaterialMorph};
    use glam::{Affine2, Vec3, Vec4};
    use std::sync::Arc;

    fn masked(width: u32, height: u32, alpha: impl Fn(u32, u32) -> u8) -> Model {
        let rgba = (0..width * height).flat_map(|index| [9, 9, 9, alpha(index % width, index / width)]).collect();
        let base_texture = Some(Texture::new(0));
        Model {
            images: vec![Image { name: String::new(), width, height, rgba: Arc::new(rgba) }],
            materials: vec![Material { alpha: Alpha::Mask { cutoff: 0.5 }, base_texture, ..Material::default() }],
            ..Model::default()
        }
    }

    fn corners(uvs: [[f32; 2]; 3]) -> [Vertex; 3] {
        uvs.map(|uv| Vertex { uv: [uv.into(), Vec2::ZERO], ..Vertex::default() })
    }

    fn opacity(model: &Model, uvs: [[f32; 2]; 3]) -> Opacity {
        AlphaMaps::new(model).opacity(0, corners(uvs).each_ref())
    }

    /// Bilinear filtering, as Vulkan specifies it.
    fn filtered(image: &Image, texture: &Texture, uv: Vec2) -> f32 {
        let size = [image.width as i32, image.height as i32];
        let at = texture.transform.transform_point2(uv) * glam::IVec2::from(size).as_vec2() - 0.5;
        let texel = |offset: Vec2| {
            let [x, y] = [0, 1].map(|axis| {
                let (index, size) = ((at.floor() + offset)[axis] as i32, size[axis]);
                match texture.sampler.wrap[axis] {
                    Wrap::Repeat => index.rem_euclid(size),
                    Wrap::Mirror => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
                    Wrap::Clamp => index.clamp(0, size - 1),
                }
            });
            let weight = (1.0 - (at.fract_gl() - offset).abs()).element_product();
            weight * f32::from(image.rgba[4 * (y * size[0] + x) as usize + 3]) / 255.0
        };
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(texel).iter().sum()
    }

    #[test]
    fn a_triangle_is_judged_by_its_footprint_and_not_its_box() {
        let model = masked(256, 256, |x, y| if x + y < 256 { 255 } else { 0 });
        assert_eq!(opacity(&model, [[0.01, 0.01], [0.98, 0.01], [0.01, 0.98]]), Solid);
        assert_eq!(opacity(&model, [[0.99, 0.99], [0.99, 0.03], [0.03, 0.99]]), Clear);
        assert_eq!(opacity(&model, [[0.01, 0.01], [0.99, 0.01], [0.01, 0.98]]), Mixed);
        // Filtering at the image's edge reads the far side.
        assert_eq!(opacity(&model, [[0.0, 0.2], [0.1, 0.2], [0.1, 0.3]]), Mixed);
    }

    #[test]
    fn no_point_of_a_random_triangle_belies_its_opacity() {
        let mut rng = fastrand::Rng::with_seed(15);
        let mut counts = [0; 3];
        for _ in 0..200 {
            let (patch, seed) = (rng.u32(4..30), rng.u64(..));
            let alpha = |x, y| fastrand::Rng::with_seed(seed + u64::from(x / patch + 99 * (y / patch))).usize(..5);
            let mut model = masked(rng.u32(1..80), rng.u32(1..80), |x, y| [0, 100, 200, 252, 255][alpha(x, y)]);
            let mut texture = Texture { uv_set: rng.usize(..2), ..Texture::new(0) };
            texture.sampler.wrap = [(); 2].map(|()| [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][rng.usize(..3)]);
            let mut random = || Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0;
            texture.transform = Affine2::from_cols(random(), random(), random());
            model.materials[0].base_texture = Some(texture);
            let maps = AlphaMaps::new(&model);
            for _ in 0..20 {
                let (center, size) = (3.0 * random(), random().x.powi(3));
                let uvs = [(); 3].map(|()| [random(), random()].map(|offset| center + size * offset));
                let opacity = maps.opacity(0, uvs.map(|uv| Vertex { uv, ..Vertex::default() }).each_ref());
                counts[opacity as usize] += 1;
                for (i, j) in (0..=12).flat_map(|i| (0..=12 - i).map(move |j| (i, j))) {
                    let weights = Vec3::new(i as f32, j as f32, (12 - i - j) as f32) / 12.0;
                    let uv = (0..3).map(|corner| weights[corner] * uvs[corner][texture.uv_set]).sum();
                    let alpha = filtered(&model.images[0], &texture, uv);
                    assert!(opacity != Solid || alpha >= SOLID, "{alpha} in a solid triangle");
                    assert!(opacity != Clear || alpha < 0.5, "{alpha} in a clear triangle");
                }
            }
        }
        assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
    }

    #[test]
    fn the_material_and_the_vertices_multiply_the_texture() {
        let mut model = masked(4, 4, |_, _| 255);
        let with_alphas = |model: &Model, alphas: [f32; 3]| {
            let corners = alphas.map(|alpha| Vertex { color: Vec4::splat(alpha), ..Vertex::default() });
            AlphaMaps::new(model).opacity(0, corners.each_ref())
        };
        assert_eq!(with_alphas(&model, [1.0, 1.0, 0.99]), Solid);
        assert_eq!(with_alphas(&model, [1.0, 1.0, 0.9]), Mixed);
        model.materials[0].base_color.w = 0.6;
        assert_eq!(with_alphas(&model, [1.0; 3]), Mixed);
        assert_eq!(with_alphas(&model, [0.8; 3]), Clear);
        model.materials[0].alpha = Alpha::Opaque;
        assert_eq!(with_alphas(&model, [0.0; 3]), Solid);
        model.materials[0].alpha = Alpha::BLEND;
        assert_eq!(with_alphas(&model, [0.0; 3]), Mixed);
    }

    #[test]
    fn alpha_that_can_change_is_mixed() {
        let uvs = [[0.1, 0.1], [0.2, 0.1], [0.1, 0.2]];
        let under = |property, value| {
            let mut model = masked(4, 4, |_, _| 255);
            model.materials[0].morphs.changes.push(MaterialMorph { property, value, ..MaterialMorph::default() });
            opacity(&model, uvs)
        };
        assert_eq!(under(MorphedProperty::Color, Vec4::X), Solid);
        assert_eq!(under(MorphedProperty::Color, Vec4::NEG_W), Mixed);
        assert_eq!(under(MorphedProperty::Coordinates, Vec4::Z), Mixed);
        let mut model = masked(4, 4, |_, _| 0);
        model.materials[0].mtoon = Some(MToon { uv_scroll: Vec2::X, ..MToon::default() });
        assert_eq!(opacity(&model, uvs), Mixed);
    }

    #[test]
    fn huge_coordinates_get_an_answer() {
        let (plain, holed) = (masked(64, 64, |_, _| 255), masked(64, 64, |x, _| if x == 40 { 0 } else { 255 }));
        for far in [1e5, 1e7, 1e20, f32::MAX] {
            assert_eq!(opacity(&plain, [[-far, 0.0], [far, 0.0], [0.0, far]]), Solid);
            assert_eq!(opacity(&holed, [[-far, 0.0], [far, 0.0], [0.0, far]]), Mixed);
            // It never meets the hole, but is too long to follow.
            assert_eq!(opacity(&holed, [[0.1, -far], [0.2, 0.0], [0.1, far]]), Mixed);
        }
    }
}
