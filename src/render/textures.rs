//! The images and samplers that materials and styles use, uploaded when they are first wanted.

use crate::{
    gpu::{Attachments, Commands, Gpu, Image, ImageDesc, Result, Sampler, Use},
    model::{self, Wrap},
    style::Picture,
};
use ash::vk;
use std::{collections::HashMap, rc::Rc, sync::Arc};

/// Pixels to upload. It keeps them alive, so their address can stand for them.
#[derive(Clone)]
pub enum Source {
    White,
    /// A model's image: sRGB colours, or plain numbers.
    Image {
        image: model::Image,
        srgb: bool,
    },
    Map(Arc<Picture>),
    Ramp(Arc<Picture>),
}

impl Source {
    fn key(&self) -> (usize, u8) {
        match self {
            Self::White => (0, 0),
            Self::Image { image, srgb } => (Arc::as_ptr(&image.rgba).addr(), u8::from(*srgb)),
            Self::Map(picture) => (Arc::as_ptr(picture).addr(), 2),
            Self::Ramp(picture) => (Arc::as_ptr(picture).addr(), 3),
        }
    }

    fn upload(&self, commands: &mut Commands) -> Result<Image> {
        let (name, size, texels) = match self {
            Self::White => ("white", [1, 1], &[255; 4][..]),
            Self::Image { image, .. } => {
                (&*format!("the texture {}", image.name), [image.width, image.height], &image.rgba[..])
            }
            Self::Map(picture) => ("the curvature map", [picture.width, picture.height], &picture.rgba[..]),
            Self::Ramp(picture) => ("the ramp", [picture.width, 1], &picture.rgba[..4 * picture.width as usize]),
        };
        let format = if matches!(self, Self::Image { srgb: true, .. }) {
            vk::Format::R8G8B8A8_SRGB
        } else {
            vk::Format::R8G8B8A8_UNORM
        };
        let one_dimensional = matches!(self, Self::Ramp(_));
        let mip_levels = if one_dimensional { 1 } else { size[0].max(size[1]).max(1).ilog2() + 1 };
        let desc =
            ImageDesc { mip_levels, one_dimensional, ..ImageDesc::new(size, format, vk::ImageUsageFlags::SAMPLED) };
        commands.upload_image(name, desc, texels)
    }
}

/// A texture as a material wants it.
pub type Wanted = (Source, model::Sampler);

pub struct Textures {
    images: HashMap<(usize, u8), (Source, Image)>,
    samplers: HashMap<model::Sampler, Sampler>,
    /// Compares depths, and finds light everywhere outside the map.
    pub shadow_sampler: Sampler,
    /// Stands in for the shadow map where there is none.
    pub no_shadows: Image,
}

impl Textures {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let comparing = sampler_info(vk::Filter::LINEAR, [vk::SamplerAddressMode::CLAMP_TO_BORDER; 2])
            .border_color(vk::BorderColor::FLOAT_TRANSPARENT_BLACK)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let no_shadows = Image::new(
            gpu,
            "no shadows",
            ImageDesc::new(
                [1, 1],
                super::pipelines::DEPTH_FORMAT,
                vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            ),
        )?;
        Commands::run(gpu, "upload", |commands| -> Result<()> {
            commands.transition(&no_shadows, Use::ANY, Use::DEPTH_TARGET);
            commands.render(
                Attachments { depth: Some(&no_shadows), clear_depth: true, ..Attachments::default() },
                |_| Ok(()),
            )?;
            commands.transition(&no_shadows, Use::DEPTH_TARGET, Use::SAMPLED);
            Ok(())
        })?;
        Ok(Self {
            images: HashMap::new(),
            samplers: HashMap::new(),
            shadow_sampler: Sampler::new(gpu, "shadow", &comparing)?,
            no_shadows,
        })
    }

    /// Makes these textures the ones on the GPU.
    pub fn keep_only<'a>(&mut self, gpu: &Rc<Gpu>, wanted: impl Iterator<Item = &'a Wanted>) -> Result<()> {
        let mut sources = HashMap::new();
        for (source, sampler) in wanted {
            sources.insert(source.key(), source);
            if !self.samplers.contains_key(sampler) {
                self.samplers.insert(*sampler, sampler_for(gpu, *sampler)?);
            }
        }
        self.images.retain(|key, _| sources.contains_key(key));
        sources.retain(|key, _| !self.images.contains_key(key));
        for (key, source) in sources {
            // One at a time, so that only one staging copy is in memory.
            let image = Commands::run(gpu, "upload", |commands| source.upload(commands))?;
            self.images.insert(key, (source.clone(), image));
        }
        Ok(())
    }

    pub fn binding(&self, (source, sampler): &Wanted) -> crate::gpu::Binding<'_> {
        crate::gpu::Binding::Texture(&self.images[&source.key()].1, &self.samplers[sampler])
    }
}

pub fn sampler_for(gpu: &Rc<Gpu>, sampler: model::Sampler) -> Result<Sampler> {
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let filter = if sampler.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    Sampler::new(gpu, &format!("{sampler:?}"), &sampler_info(filter, wrap).mipmap_mode(vk::SamplerMipmapMode::LINEAR))
}

fn sampler_info(filter: vk::Filter, [u, v]: [vk::SamplerAddressMode; 2]) -> vk::SamplerCreateInfo<'static> {
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(v)
        .max_lod(vk::LOD_CLAMP_NONE)
}
