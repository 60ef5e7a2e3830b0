//! The images and samplers that materials and styles use. Each image is uploaded once, and goes with the last
//! material that uses it.

use crate::{
    gpu::{Binding, Commands, Gpu, Image, ImageDesc, Result, Sampler},
    model::{self, Material, Minify, Model, Texture, Wrap},
    render::{
        material::{StyledMaterial, texture_slots},
        pipelines::Named,
        prepare::mips::{self, Cutout, Mipmaps},
    },
    style::{Picture, RampFilter, Style},
};
use ash::vk;
use std::{
    collections::{HashMap, VecDeque},
    rc::{Rc, Weak},
    sync::Arc,
};

/// Uploads wait for the GPU after this many bytes, so that their staging copies do not pile up.
const MOST_STAGED: usize = 128 << 20;
/// A frame that does not wait stages no more once it has this many, which take about 10 ms.
const STAGED_A_FRAME: usize = 32 << 20;

/// Pixels to upload. It keeps them alive, so their address can stand for them.
enum Source {
    White,
    /// A model's image: sRGB colours, or plain numbers.
    Image {
        image: model::Image,
        srgb: bool,
    },
    /// A model's colours, with an alpha that counts.
    Cutout(model::Image, Cutout),
    Map(Arc<Picture>),
    Ramp(Arc<Picture>),
}

impl Source {
    fn key(&self) -> (usize, u16) {
        match self {
            Self::White => (0, 0),
            Self::Image { image, srgb } => (Arc::as_ptr(&image.rgba).addr(), u16::from(*srgb)),
            Self::Cutout(image, Cutout::Blended) => (Arc::as_ptr(&image.rgba).addr(), 4),
            Self::Cutout(image, Cutout::Masked(least)) => (Arc::as_ptr(&image.rgba).addr(), 5 + u16::from(*least)),
            Self::Map(picture) => (Arc::as_ptr(picture).addr(), 2),
            Self::Ramp(picture) => (Arc::as_ptr(picture).addr(), 3),
        }
    }

    /// Its name, size and largest level.
    fn picture(&self) -> (&str, [u32; 2], &[u8]) {
        match self {
            Self::White => ("in white", [1, 1], &[255; 4][..]),
            Self::Image { image, .. } | Self::Cutout(image, _) => {
                (&image.name, [image.width, image.height], &image.rgba[..])
            }
            Self::Map(picture) => ("of a style", [picture.width, picture.height], &picture.rgba[..]),
            Self::Ramp(picture) => ("of the ramp", [picture.width, 1], &picture.rgba[..4 * picture.width as usize]),
        }
    }

    /// An image for it, which holds nothing yet.
    fn image(&self, gpu: &Rc<Gpu>) -> Result<Image> {
        let (name, size, _) = self.picture();
        let srgb = matches!(self, Self::Image { srgb: true, .. } | Self::Cutout(..));
        let format = if srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
        let one_dimensional = matches!(self, Self::Ramp(_));
        let mip_levels = if one_dimensional { 1 } else { size[0].max(size[1]).max(1).ilog2() + 1 };
        let desc = ImageDesc { mip_levels, one_dimensional, ..ImageDesc::texture(size, format) };
        Image::new(gpu, &format!("the texture {name}"), desc)
    }

    /// `made` are its levels, if they have been made ahead.
    fn upload(&self, gpu: &Rc<Gpu>, image: &Image, made: &mut Levels) -> Result<()> {
        if let Self::Cutout(image, cutout) = self
            && made.is_empty()
        {
            *made = mips::levels(image, *cutout);
        }
        let levels = if made.is_empty() {
            vec![self.picture().2]
        } else {
            made.iter().map(|level| level.as_flattened()).collect()
        };
        Commands::once(gpu, "upload", |commands| commands.upload_levels(image, &levels))
    }
}

type Levels = Vec<Vec<[u8; 4]>>;
type Uploaded = (Image, Source);

/// One material's textures.
pub struct Textures {
    pub bindings: Vec<Named>,
    /// What those point at.
    _images: Vec<Rc<Uploaded>>,
}

pub struct TextureCache {
    gpu: Rc<Gpu>,
    images: HashMap<(usize, u16), Weak<Uploaded>>,
    samplers: HashMap<(model::Sampler, Minify), Sampler>,
    staged_bytes: usize,
    /// The images that hold nothing yet.
    empty: VecDeque<(Weak<Uploaded>, Levels)>,
    white: Rc<Uploaded>,
    white_sampler: Sampler,
    background: Option<(Rc<Uploaded>, Binding)>,
}

impl TextureCache {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let white = Rc::new((Source::White.image(gpu)?, Source::White));
        Ok(Self {
            gpu: gpu.clone(),
            images: HashMap::from([(Source::White.key(), Rc::downgrade(&white))]),
            samplers: HashMap::new(),
            staged_bytes: 0,
            empty: VecDeque::from([(Rc::downgrade(&white), Vec::new())]),
            white,
            background: None,
            white_sampler: Sampler::clamped(gpu, vk::Filter::LINEAR)?,
        })
    }

    /// Notes that a frame has been submitted: waiting for its slot will free all that has been staged.
    pub fn mark_uploaded(&mut self) {
        self.staged_bytes = 0;
    }

    /// A stand-in for a texture that is never read.
    pub fn blank(&self) -> Binding {
        self.white.0.sampled(&self.white_sampler)
    }

    pub fn background(&self) -> Option<Binding> {
        self.background.as_ref().map(|&(_, binding)| binding)
    }

    pub fn set_background(&mut self, picture: Option<&Arc<Picture>>) -> Result<()> {
        let clamped = (model::Sampler { wrap: [Wrap::Clamp; 2], nearest: false }, Minify::Mipmaps);
        self.background = picture.map(|picture| self.sampled(Source::Map(picture.clone()), clamped)).transpose()?;
        Ok(())
    }

    fn sampled(&mut self, source: Source, sampler: (model::Sampler, Minify)) -> Result<(Rc<Uploaded>, Binding)> {
        if !self.samplers.contains_key(&sampler) {
            self.samplers.insert(sampler, sampler_for(&self.gpu, sampler)?);
        }
        let image = self.image(source, Vec::new())?;
        let binding = image.0.sampled(&self.samplers[&sampler]);
        Ok((image, binding))
    }

    pub fn for_material(
        &mut self,
        model: &Model,
        material: &Material,
        styled: &StyledMaterial,
        style: &Style,
    ) -> Result<Textures> {
        let mut wanted = Vec::from(texture_slots(material).map(|(name, texture, srgb)| match texture {
            Some(texture) => (name, source_of(model, material, texture, srgb), (texture.sampler, texture.minify)),
            None => (name, Source::White, Default::default()),
        }));
        let picture = |name| style.picture(name).expect("a style holds the pictures that it names").clone();
        styled.pictures().for_each(|(slot, name)| wanted[slot as usize].1 = Source::Map(picture(name)));
        let ramp = &styled.settings.ramp;
        let clamped = model::Sampler { wrap: [Wrap::Clamp; 2], nearest: ramp.filter == RampFilter::Nearest };
        wanted.push((
            "ramp_texture",
            Source::Ramp(picture(&ramp.image)),
            (clamped, if clamped.nearest { Minify::Nearest } else { Minify::Linear }),
        ));

        let (mut bindings, mut images) = (Vec::new(), Vec::new());
        for (name, source, sampler) in wanted {
            let (image, binding) = self.sampled(source, sampler)?;
            bindings.push((name, binding));
            images.push(image);
        }
        Ok(Textures { bindings, _images: images })
    }

    /// Makes a model's prepared images. Its materials find them for as long as the result is kept.
    pub fn offer(&mut self, mipmaps: Vec<Mipmaps>) -> Result<Textures> {
        let make = |Mipmaps { image, cutout, levels }| self.image(Source::Cutout(image, cutout), levels);
        Ok(Textures { bindings: Vec::new(), _images: mipmaps.into_iter().map(make).collect::<Result<_>>()? })
    }

    fn image(&mut self, source: Source, levels: Levels) -> Result<Rc<Uploaded>> {
        if let Some(image) = self.images.get(&source.key()).and_then(Weak::upgrade) {
            return Ok(image);
        }
        let image = Rc::new((source.image(&self.gpu)?, source));
        self.images.retain(|_, image| image.strong_count() > 0);
        self.images.insert(image.1.key(), Rc::downgrade(&image));
        self.empty.push_back((Rc::downgrade(&image), levels));
        Ok(image)
    }

    /// Fills the images that hold nothing yet: all if it `waits`, and else a frame's share. Says whether that was all.
    pub fn upload(&mut self, waits: bool) -> Result<bool> {
        let mut share = 0;
        while let Some((image, levels)) = self.empty.front_mut().filter(|_| waits || share < STAGED_A_FRAME) {
            if let Some((image, source)) = image.upgrade().as_deref() {
                if waits && self.staged_bytes > MOST_STAGED {
                    self.gpu.wait_for_all()?;
                    self.staged_bytes = 0;
                }
                source.upload(&self.gpu, image, levels)?;
                share += source.picture().2.len();
                self.staged_bytes += source.picture().2.len();
            }
            self.empty.pop_front();
        }
        Ok(self.empty.is_empty())
    }
}

fn source_of(model: &Model, material: &Material, texture: Texture, srgb: bool) -> Source {
    let image = model.images[texture.image].clone();
    let is_base = srgb && material.base_texture.is_some_and(|base| base.image == texture.image);
    match Cutout::of(material).filter(|_| is_base) {
        Some(cutout) => Source::Cutout(image, cutout),
        None => Source::Image { image, srgb },
    }
}

fn sampler_for(gpu: &Rc<Gpu>, (sampler, minify): (model::Sampler, Minify)) -> Result<Sampler> {
    let wrap = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let filter = if sampler.nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let info = Sampler::info(filter, wrap);
    // Vulkan's way to say "no mipmaps" that still tells enlarging from shrinking.
    let top_only = info.max_lod(0.25);
    let info = match minify {
        Minify::Mipmaps => info.mipmap_mode(vk::SamplerMipmapMode::LINEAR),
        Minify::Linear => top_only.min_filter(vk::Filter::LINEAR),
        Minify::Nearest => top_only.min_filter(vk::Filter::NEAREST),
    };
    Sampler::new(gpu, &format!("{sampler:?}"), &info)
}
