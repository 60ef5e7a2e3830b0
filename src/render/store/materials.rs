//! One model's material table. It is rebuilt when the style changes, and never for a pose or a slider.

use super::{
    heap::Heap,
    textures::{TextureCache, Textures},
};
use crate::{
    gpu::{Gpu, Result},
    model::{Model, MorphedProperty, Role},
    render::{
        abi,
        material::{Colors, StyledMaterial},
        pipelines::Named,
        prepare::Needs,
    },
    style::Style,
};
use glam::Vec4;
use std::{rc::Rc, sync::Arc};

pub struct MaterialTable {
    model: Arc<Model>,
    extent: f32,
    /// By material.
    colors: Vec<Colors>,
    pub styled: Vec<StyledMaterial>,
    /// Whether it has a face and hair, and whether any of that face shows through the hair.
    pub has_fringe: bool,
    pub shows_through_hair: bool,
    /// Whether morphs change the width of any edge, and whether they switch any item.
    pub edges_morph: bool,
    pub items_morph: bool,
    /// By material, what it binds.
    textures: Vec<Textures>,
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
            items_morph: model.morphs_switch_items(),
            textures: Vec::new(),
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
        let rows = self.styled.iter().zip(&self.model.materials).map(|(styled, material)| styled.row(material));
        self.rows.write(0, &Vec::from_iter(rows));
        Ok(())
    }

    pub fn textures(&self, material: usize) -> &[Named] {
        &self.textures[material].bindings
    }
}
