//! Which bones are each other's mirror images: by the humanoid, else by their names, else by their places.

use crate::model::{Bone, Model, Side};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

const SIDE_WORDS: [[&str; 2]; 6] =
    [["left", "right"], ["Left", "Right"], ["LEFT", "RIGHT"], ["左", "右"], ["L", "R"], ["l", "r"]];
/// Bounds the work on a node with very many children, or a very long name.
const MOST_CANDIDATES: usize = 256;

/// A plane of symmetry.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// The unit direction to the figure's left.
    pub left: Vec3,
    point: Vec3,
    /// How far the pairs that it was fitted to are from being mirror images, as a share of their span.
    pub lopsided: f32,
}

impl Plane {
    /// The one between left and right points. Figures are built along an axis, so a near one is taken.
    fn between(pairs: &[[Vec3; 2]]) -> Option<Self> {
        let across = pairs.iter().map(|[left, right]| left - right).sum::<Vec3>().try_normalize()?;
        let point = pairs.iter().map(|[left, right]| left.midpoint(*right)).sum::<Vec3>() / pairs.len() as f32;
        let fitted = |left: Vec3| {
            let plane = Self { left, point, lopsided: 0.0 };
            let sum = |of: &dyn Fn(&[Vec3; 2]) -> f32| pairs.iter().map(of).sum::<f32>();
            Self { lopsided: sum(&|[a, b]| plane.reflect(*a).distance(*b)) / sum(&|[a, b]| a.distance(*b)), ..plane }
        };
        let axis = across.abs().max_position();
        let (own, square) = (fitted(across), fitted(Vec3::AXES[axis] * across[axis].signum()));
        Some(if own.is_true() && !square.is_true() { own } else { square })
    }

    /// Whether both sides are alike.
    pub fn is_true(&self) -> bool {
        self.lopsided < 0.01
    }

    pub fn reflect(&self, point: Vec3) -> Vec3 {
        self.point + (point - self.point).reflect(self.left)
    }
}

pub(super) struct Twins {
    /// By node. One in the middle is its own twin, and one that only one side has, has none.
    pub of: Vec<Option<usize>>,
    pub sides: Vec<Option<Side>>,
    pub at_rest: Plane,
    /// That of the pose in which the skin was modelled.
    pub as_bound: Option<Plane>,
}

impl Twins {
    /// Each node has its place at `rest`, and may have one where the skin is `bound`.
    pub fn find(model: &Model, rest: &[Affine3A], bound: &[Option<Affine3A>]) -> Self {
        let count = model.nodes.len();
        let at_rest = Plane { left: Vec3::X, point: Vec3::ZERO, lopsided: 0.0 };
        let mut twins = Self { of: vec![None; count], sides: vec![None; count], at_rest, as_bound: None };
        twins.by_humanoid(model);
        let mut pairs = twins.pairs();
        twins.by_names(model);
        // Hair and clothes need not be alike on both sides, so a body decides alone.
        if pairs.is_empty() {
            pairs = twins.pairs();
        }
        let plane = |matrix: &dyn Fn(usize) -> Option<Affine3A>| {
            let at = |node| matrix(node).map(|matrix| Vec3::from(matrix.translation));
            Plane::between(&Vec::from_iter(pairs.iter().filter_map(|&[left, right]| Some([at(left)?, at(right)?]))))
        };
        twins.at_rest = plane(&|node| Some(rest[node])).unwrap_or(at_rest);
        twins.as_bound = plane(&|node| bound[node]).filter(Plane::is_true);
        twins.by_children(model);
        if !twins.at_rest.is_true() {
            // A figure that rests in mid-stride is mirrored about its trunk.
            let hips = model.node_of(Bone::Hips);
            let trunk = hips.or_else(|| model.lineage(pairs.first()?[0]).find(|&node| twins.of[node] == Some(node)));
            twins.at_rest.point = trunk.map_or(twins.at_rest.point, |node| rest[node].translation.into());
        }
        if let Some(plane) = twins.as_bound {
            twins.by_places(model, plane, bound);
        }
        twins.by_places(model, twins.at_rest, &Vec::from_iter(rest.iter().copied().map(Some)));
        twins
    }

    /// Left, then right.
    fn pairs(&self) -> Vec<[usize; 2]> {
        let lefts = (0..self.of.len()).filter(|&node| self.sides[node] == Some(Side::Left));
        lefts.filter_map(|left| Some([left, self.of[left]?])).collect()
    }

    fn join(&mut self, left: usize, right: usize) {
        if self.of[left].is_none() && self.of[right].is_none() {
            (self.of[left], self.of[right]) = (Some(right), Some(left));
            if left != right {
                (self.sides[left], self.sides[right]) = (Some(Side::Left), Some(Side::Right));
            }
        }
    }

    fn by_humanoid(&mut self, model: &Model) {
        let Some(humanoid) = &model.humanoid else { return };
        for (bone, &node) in &humanoid.bones {
            let name = bone.to_string();
            let other = name.replace("left", "right").parse().ok().and_then(|other| humanoid.bones.get(&other));
            other.filter(|_| !name.starts_with("right")).into_iter().for_each(|&other| self.join(node, other));
        }
    }

    fn by_names(&mut self, model: &Model) {
        let named: FxHashMap<&str, usize> = model.nodes.iter().map(|node| &*node.name).zip(0..).collect();
        for (node, name) in model.nodes.iter().map(|node| &node.name).enumerate() {
            let mut swaps = SIDE_WORDS.iter().flat_map(|[left, right]| {
                let swap = move |(at, _)| [&name[..at], right, &name[at + left.len()..]].concat();
                name.match_indices(left).map(swap).take(MOST_CANDIDATES / 16)
            });
            if let Some(&other) = swaps.find_map(|swapped| named.get(&*swapped)) {
                self.join(node, other);
            }
        }
    }

    /// The parents of twins are twins, or one node in the middle.
    fn by_children(&mut self, model: &Model) {
        let depths = model.depths();
        for node in (0..self.of.len()).rev() {
            if let Some(twin) = self.of[node].filter(|&twin| depths[twin] == depths[node])
                && let Some((own, other)) = model.nodes[node].parent.zip(model.nodes[twin].parent)
            {
                let [left, right] = if self.sides[node] == Some(Side::Right) { [other, own] } else { [own, other] };
                self.join(left, right);
            }
        }
    }

    /// A node's twin hangs from its parent's twin, where the mirror shows it.
    fn by_places(&mut self, model: &Model, plane: Plane, places: &[Option<Affine3A>]) {
        let mut children: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
        model.nodes.iter().enumerate().for_each(|(index, node)| children.entry(node.parent).or_default().push(index));
        let at = |node: usize| places[node].map(|matrix| Vec3::from(matrix.translation));
        let offset = |node: usize| Some(at(node)? - model.nodes[node].parent.map_or(Some(plane.point), at)?);
        let size = (0..places.len()).filter_map(at).map(|at| at.distance(plane.point)).fold(0.0, f32::max);
        for (node, own) in model.nodes.iter().enumerate() {
            let parent = own.parent.map(|parent| self.of[parent]);
            let Some(image) = offset(node).map(|offset| offset.reflect(plane.left)) else { continue };
            if self.of[node].is_some() || parent == Some(None) {
                continue;
            }
            let is_near = |offset: Vec3| offset.distance(image) <= 0.15 * image.length() + 1e-3 * size;
            let fits = |&other: &usize| self.of[other].is_none() && offset(other).is_some_and(is_near);
            let start = |node: usize| model.nodes[node].name.chars().take(64).collect::<String>();
            let others = children.get(&parent.flatten()).into_iter().flatten().copied().take(MOST_CANDIDATES);
            // Helpers often share a joint, and then only their names tell them apart.
            let twin = others.filter(fits).min_by_key(|&other| strsim::levenshtein(&start(node), &start(other)));
            let side = own.parent.and_then(|parent| self.sides[parent]);
            let is_left = side.map_or(image.dot(plane.left) < 0.0, |side| side == Side::Left);
            twin.into_iter().for_each(|twin| if is_left { self.join(node, twin) } else { self.join(twin, node) });
        }
    }
}
