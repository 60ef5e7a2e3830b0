//! The levels of a texture whose alpha counts. A plain mean would darken its edges with the colour of clear texels,
//! which is often black, and would sink thin strands under a mask's cutoff.

use crate::model::{
    Alpha, Image, Material, Model,
    color::{linear_from_srgb, srgb_from_linear},
};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::{hash::BuildHasher, sync::LazyLock};

/// The side of the squares in each of which a mask keeps its cover.
const TILE: usize = 16;
/// Where strands have blurred into an even grey, this much noise decides which texels stand for them.
const NOISE: f32 = 0.2;
/// The rows that are worth handing to another thread.
const ROWS: usize = 32;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| linear_from_srgb(level as f32 / 255.0)));
static ENCODED: LazyLock<[u8; 4096]> =
    LazyLock::new(|| std::array::from_fn(|step| (srgb_from_linear(step as f32 / 4095.0) * 255.0).round() as u8));

/// What a texture's alpha is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cutout {
    Blended,
    /// With the least alpha that is drawn.
    Masked(u8),
}

impl Cutout {
    /// `None` where clear texels show too.
    pub fn of(material: &Material) -> Option<Self> {
        match material.alpha {
            Alpha::Mask { cutoff } if cutoff > 0.0 => {
                Some(Self::Masked((255.0 * cutoff / material.base_color.w).ceil() as u8))
            }
            Alpha::Blend { .. } => Some(Self::Blended),
            _ => None,
        }
    }
}

/// The levels of one of a model's images.
pub struct Mipmaps {
    pub image: Image,
    pub cutout: Cutout,
    pub levels: Vec<Vec<[u8; 4]>>,
}

impl Mipmaps {
    pub fn of_cutouts(model: &Model) -> Vec<Self> {
        let of_material = |material: &Material| Some((material.base_texture?.image, Cutout::of(material)?));
        let of_image = |(image, cutout): (usize, Cutout)| {
            let image = &model.images[image];
            Self { image: image.clone(), cutout, levels: levels(image, cutout) }
        };
        FxHashSet::from_iter(model.materials.iter().filter_map(of_material)).into_par_iter().map(of_image).collect()
    }
}

struct Level {
    width: usize,
    texels: Vec<[u8; 4]>,
}

/// All levels of an sRGB `image`, from the largest. Whatever shows in that one stays as it is.
pub fn levels(image: &Image, cutout: Cutout) -> Vec<Vec<[u8; 4]>> {
    let mut levels = vec![Level { width: image.width as usize, texels: image.rgba.as_chunks().0.to_vec() }];
    while let Some(finer) = levels.last().filter(|finer| finer.texels.len() > 1) {
        // Below the top, a mask's alpha is the share of the top's texels that are drawn.
        let alphas = std::array::from_fn(|alpha| match cutout {
            Cutout::Masked(least) if levels.len() == 1 => {
                if alpha >= least.into() {
                    255.0
                } else {
                    0.0
                }
            }
            _ => alpha as f32,
        });
        levels.push(finer.halved(&alphas));
    }
    for index in (1..levels.len()).rev() {
        let (finer, coarser) = levels.split_at_mut(index);
        finer[index - 1].color_clear_texels(&coarser[0]);
        if let Cutout::Masked(least) = cutout {
            coarser[0].keep_cover(index, least);
        }
    }
    levels.into_iter().map(|level| level.texels).collect()
}

/// From -1 to 1.
fn noise(level: usize, x: usize, y: usize) -> f32 {
    let hash = FxBuildHasher.hash_one((level, x, y));
    f32::from(FxBuildHasher.hash_one(hash ^ hash >> 29) as u8) / 127.5 - 1.0
}

fn weighed(texel: [u8; 4], linear: &[f32; 256], weight: f32) -> Vec4 {
    Vec4::new(linear[usize::from(texel[0])], linear[usize::from(texel[1])], linear[usize::from(texel[2])], 1.0) * weight
}

fn mean(sum: Vec4, encoded: &[u8; 4096], alpha: u8) -> [u8; 4] {
    let steps = (Vec3A::from_vec4(sum) * (4095.0 / sum.w) + 0.5).as_uvec3();
    let [red, green, blue] = steps.to_array().map(|step| encoded[step.min(4095) as usize]);
    [red, green, blue, alpha]
}

impl Level {
    fn height(&self) -> usize {
        self.texels.len() / self.width
    }

    fn row(&self, y: usize) -> &[[u8; 4]] {
        &self.texels[y * self.width..][..self.width]
    }

    /// Colours count by their `alphas`, in linear light. The last of an odd number of texels joins its neighbours.
    fn halved(&self, alphas: &[f32; 256]) -> Self {
        let (width, height) = ((self.width / 2).max(1), (self.height() / 2).max(1));
        let under = |at: usize, count: usize, finer: usize| 2 * at..if at + 1 == count { finer } else { 2 * at + 2 };
        let mut texels = vec![[0; 4]; width * height];
        texels.par_chunks_mut(width).enumerate().with_min_len(ROWS).for_each(|(y, row)| {
            let (linear, encoded) = (&*LINEAR, &*ENCODED);
            let rows = Vec::from_iter(under(y, height, self.height()).map(|y| self.row(y)));
            for (x, texel) in row.iter_mut().enumerate() {
                let (columns, mut sum) = (under(x, width, self.width), Vec4::ZERO);
                for row in &rows {
                    for &finer in row[columns.clone()].iter().filter(|finer| finer[3] > 0) {
                        sum += weighed(finer, linear, alphas[usize::from(finer[3])]);
                    }
                }
                if sum.w > 0.0 {
                    *texel = mean(sum, encoded, (sum.w / (rows.len() * columns.len()) as f32 + 0.5) as u8);
                }
            }
        });
        Self { width, texels }
    }

    /// Filters mix them in, so they take their neighbours' colour, or else that of the `coarser` level.
    fn color_clear_texels(&mut self, coarser: &Self) {
        let (width, height) = (self.width, self.height());
        let around = |at: usize, count: usize| {
            [at.checked_sub(1).unwrap_or(count - 1), at, if at + 1 == count { 0 } else { at + 1 }]
        };
        let mut texels = self.texels.clone();
        texels.par_chunks_mut(width).enumerate().with_min_len(ROWS).for_each(|(y, row)| {
            let (linear, encoded) = (&*LINEAR, &*ENCODED);
            let (rows, above) =
                (around(y, height).map(|y| self.row(y)), coarser.row((y / 2).min(coarser.height() - 1)));
            let shows = Vec::from_iter(rows[0].iter().zip(rows[1]).zip(rows[2]).map(|((a, b), c)| a[3] | b[3] | c[3]));
            for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel[3] == 0) {
                let columns = around(x, width);
                if shows[columns[0]] | shows[x] | shows[columns[2]] == 0 {
                    let [red, green, blue, _] = above[(x / 2).min(coarser.width - 1)];
                    *texel = [red, green, blue, 0];
                } else {
                    let near = rows.iter().flat_map(|row| columns.map(|x| weighed(row[x], linear, row[x][3].into())));
                    *texel = mean(near.sum(), encoded, 0);
                }
            }
        });
        self.texels = texels;
    }

    /// Turns shares into alphas, of which as many reach `least` as the shares add up to (after Castaño, "Computing alpha
    /// mipmaps", 2010). Tile by tile, or a solid lock would make up for a wisp that has gone.
    fn keep_cover(&mut self, level: usize, least: u8) {
        let (width, cutoff) = (self.width, f32::from(least) - 0.5);
        self.texels.par_chunks_mut(TILE * width).enumerate().for_each(|(band, texels)| {
            let (mut shares, mut filtered) = (Vec::new(), Vec::new());
            for left in (0..width).step_by(TILE) {
                let (across, down) = (TILE.min(width - left), texels.len() / width);
                let places = (0..down).flat_map(|y| (0..across).map(move |x| y * width + left + x));
                let total: usize = places.clone().map(|at| usize::from(texels[at][3])).sum();
                if total == 0 || total == 255 * across * down {
                    continue;
                }
                shares.clear();
                shares.extend(places.clone().map(|at| {
                    let share = f32::from(texels[at][3]) / 255.0;
                    // Half of it is the next level's too, or blending the two would even it out.
                    let (x, y) = (at % width, band * TILE + at / width);
                    share + NOISE * share.min(1.0 - share) * (noise(level, x, y) + noise(level + 1, x / 2, y / 2))
                }));
                // What counts is what the filter makes of them, a quarter of a texel from their centres.
                filtered.clear();
                filtered.extend((0..down).flat_map(|y| (0..across).map(move |x| (x, y))).map(|(x, y)| {
                    let (beside, below) = ((x ^ 1).min(across - 1), (y ^ 1).min(down - 1));
                    let row = |y: usize| 0.75 * shares[y * across + x] + 0.25 * shares[y * across + beside];
                    0.75 * row(y) + 0.25 * row(below)
                }));
                let hidden = filtered.len() - (total + 127) / 255;
                let threshold = if hidden == 0 || hidden == filtered.len() {
                    0.5
                } else {
                    let (lower, first, _) = filtered.select_nth_unstable_by(hidden, f32::total_cmp);
                    first.midpoint(lower.iter().copied().fold(0.0, f32::max)).clamp(0.01, 0.99)
                };
                // One slope on both sides, so that filtering favours neither.
                let slope = (cutoff / threshold).max((255.0 - cutoff) / (1.0 - threshold));
                places
                    .zip(&shares)
                    .for_each(|(at, share)| texels[at][3] = (cutoff + slope * (share - threshold)).round() as u8);
            }
        });
    }
}
