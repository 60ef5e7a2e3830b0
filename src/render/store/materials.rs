//! One model's material table. It is rebuilt when the style changes, and never for a pose or a slider.

use super::{
    heap::Heap,
    textures::{TextureCache, Textures},
};
use crate::{
    gpu::{Gpu, Result},
    model::{Material, Model, MorphedProperty, Role},
    render::{
        abi::{self, end},
        material::{Colors, StyledMaterial},
        pipelines::Named,
        prepare::Needs,
    },
    style::Style,
};
use glam::Vec4;
use std::{collections::BTreeMap, rc::Rc, sync::Arc};

/// The model's own materials come first. Each appearance that changes any has a copy of all.
pub struct MaterialTable {
    model: Arc<Model>,
    extent: f32,
    /// By material.
    colors: Vec<Colors>,
    pub styled: Vec<StyledMaterial>,
    /// Whether it has a face and hair, and whether any of that face shows through the hair.
    pub has_fringe: bool,
    pub shows_through_hair: bool,
    /// Whether morphs change the width of any edge.
    pub edges_morph: bool,
    /// By material, what it binds.
    textures: Vec<Textures>,
    /// By their first row.
    copies: BTreeMap<u32, Vec<Material>>,
    /// What the style needs of the model's geometry.
    pub needs: Needs,
    pub rows: Heap<abi::Material>,
}

impl MaterialTable {
    pub fn new(
        gpu: &Rc<Gpu>,
        model: &Arc<Model>,
        extent: f32,
        style: &Style,
        cache: &mut TextureCache,
    ) -> Result<Self> {
        let mut colors = vec![Colors::default(); model.materials.len()];
        for part in &model.parts {
            let Colors { colored, painted } = &mut colors[part.material];
            for vertex in &model.vertices[part.vertices.start as usize..part.vertices.end as usize] {
                (*colored, *painted) = (*colored || vertex.color != Vec4::ONE, *painted || vertex.paint.is_some());
            }
        }
        let mut rows = Heap::new(gpu, "the material table")?;
        rows.insert(&vec![abi::Material::default(); colors.len()])?;
        let mut table = Self {
            model: model.clone(),
            extent,
            colors,
            styled: Vec::new(),
            has_fringe: false,
            shows_through_hair: false,
            edges_morph: model.materials.iter().any(|material| material.morphs.change(&[MorphedProperty::EdgeWidth])),
            textures: Vec::new(),
            copies: BTreeMap::new(),
            needs: Needs::default(),
            rows,
        };
        table.restyle(style, cache)?;
        Ok(table)
    }

    pub fn restyle(&mut self, style: &Style, cache: &mut TextureCache) -> Result<()> {
        let style_one = |(index, &colors)| StyledMaterial::new(&self.model, index, style, self.extent, colors);
        let styled: Vec<_> = self.colors.iter().enumerate().map(style_one).collect();
        let textures = self
            .model
            .materials
            .iter()
            .zip(&styled)
            .map(|(material, styled)| cache.for_material(&self.model, material, styled, style));
        (self.textures, self.styled) = (textures.collect::<Result<_>>()?, styled);
        let has = |role| self.styled.iter().any(|styled| styled.role == role);
        self.has_fringe = self.model.head.is_some() && has(Role::Face) && has(Role::Hair);
        self.shows_through_hair = self.has_fringe && self.styled.iter().any(|styled| styled.shown_through_hair() > 0.0);
        self.needs = Needs::of(&self.model, style, &Default::default());
        for (&first, materials) in [(&0, &self.model.materials)].into_iter().chain(&self.copies) {
            self.rows.write(first, &rows_of(&self.styled, materials));
        }
        Ok(())
    }

    /// Adds a changed copy of the model's materials, and returns its first row.
    pub fn insert(&mut self, materials: Vec<Material>) -> Result<u32> {
        let first = self.rows.insert(&rows_of(&self.styled, &materials))?.start;
        self.copies.insert(first, materials);
        Ok(first)
    }

    pub fn remove(&mut self, first: u32) {
        self.copies.remove(&first);
        self.rows.remove(first..first + end(&self.styled));
    }

    pub fn has_copies(&self) -> bool {
        !self.copies.is_empty()
    }

    pub fn textures(&self, material: usize) -> &[Named] {
        &self.textures[material].bindings
    }
}

fn rows_of(styled: &[StyledMaterial], materials: &[Material]) -> Vec<abi::Material> {
    styled.iter().zip(materials).map(|(styled, material)| styled.row(material)).collect()
}
