//! The pictures that materials name, and the toon ramps that come with MMD.

use super::file::{self, File};
use crate::{
    import::{
        error::Result,
        folder::{Folder, last_name},
        images,
    },
    model::Image,
};
use std::sync::Arc;

/// The shared ramps' dark ends.
const SHADES: [u32; 10] = [0xcdcdcd, 0xf5e1e1, 0x9a9a9a, 0xf8efeb, 0xfee8df, 0xc3ac03, !0, !0, !0, !0];

/// By the file's numbers. Those that no material uses are not read.
pub(super) fn read(file: &File, folder: &Folder, warnings: &mut Vec<String>) -> Result<Vec<Option<Image>>> {
    file.textures.iter().for_each(|path| folder.note(path));
    let shown = file.materials.iter().filter(|material| material.corners > 0);
    let used = shown.flat_map(|material| [material.texture, material.sphere.map(|(image, _)| image), material.toon]);
    let mut used = Vec::from_iter(used.flatten());
    used.sort_unstable();
    used.dedup();

    let mut all = vec![None; file.textures.len()];
    let mut wanted = Vec::new();
    for index in used {
        let path = file.textures[index].trim();
        let (name, found) = (last_name(path), folder.find(path).or_else(|| folder.find_by_name(path)));
        let shared = (0..).zip(SHADES).find(|&(number, _)| name.eq_ignore_ascii_case(&file::shared_toon(number)));
        match (found, shared) {
            (None, Some((_, shade))) => all[index] = Some(ramp(name, shade)),
            // MMD's own names for no picture.
            (None, None) if name.is_empty() || name.eq_ignore_ascii_case("toon0.bmp") => {}
            (found, _) => wanted.push((index, name, folder.read(found))),
        }
    }
    let pictures = Vec::from_iter(wanted.iter().map(|(_, name, bytes)| (*name, images::borrow(bytes))));
    for (mut image, (index, _, bytes)) in images::decode_all(&pictures, warnings)?.into_iter().zip(&wanted) {
        image.iter_mut().zip(bytes).for_each(|(image, bytes)| _ = take_bmp_alpha(image, bytes));
        all[*index] = image;
    }
    Ok(all)
}

/// White above, and `shade` below.
fn ramp(name: &str, shade: u32) -> Image {
    const HEIGHT: u32 = 32;
    let [_, red, green, blue] = shade.to_be_bytes();
    let row = |row| if row < HEIGHT / 2 { [u8::MAX; 4] } else { [red, green, blue, u8::MAX] };
    Image { name: name.into(), width: 1, height: HEIGHT, rgba: Arc::new((0..HEIGHT).flat_map(row).collect()) }
}

/// The fourth byte of a plain 32-bit BMP is padding by the format's rules, but alpha to MMD, unless it is 0 throughout.
fn take_bmp_alpha(image: &mut Image, bytes: &[u8]) -> Option<()> {
    let word = |at: usize| Some(i32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let is_plain = bytes.starts_with(b"BM") && word(26)? >> 16 == 32 && word(30)? == 0;
    let texels = bytes.get(word(10)?.try_into().ok()?..)?.get(..image.rgba.len()).filter(|_| is_plain)?;
    texels.iter().skip(3).step_by(4).find(|&&alpha| alpha != 0)?;
    let mut rows = Vec::from_iter(texels.chunks(4 * image.width as usize));
    if word(22)? > 0 {
        rows.reverse();
    }
    let own = Arc::make_mut(&mut image.rgba).iter_mut();
    own.zip(rows.into_iter().flatten()).skip(3).step_by(4).for_each(|(own, alpha)| *own = *alpha);
    Some(())
}
