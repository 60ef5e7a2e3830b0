//! Writes moving pictures: numbered PNGs, APNG and GIF.

use super::{Failure, usage};
use crate::{files::Gate, render::Pixels};
use rayon::prelude::*;
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy)]
pub enum Format {
    Numbered,
    Apng,
    Gif,
}

impl Format {
    /// The format that the file's name asks for, or none for a still. `moves` says that a flag has asked
    /// for motion.
    pub fn of(path: &Path, moves: bool) -> Result<Option<Self>, Failure> {
        let marked = path.file_name().is_some_and(|name| name.to_string_lossy().contains("##"));
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("gif") => Ok(Some(Self::Gif)),
            Some("apng") => Ok(Some(Self::Apng)),
            _ if Gate::is_stream(path) => Ok(moves.then_some(Self::Apng)),
            Some("png") | None => Ok((moves || marked).then_some(Self::Numbered)),
            Some(other) => Err(usage(format!("pictures are written as .png, .apng or .gif, not as .{other}"))),
        }
    }
}

/// The frame's number goes in place of the last run of `##`, or else before the extension.
fn numbered(path: &Path, number: u32) -> PathBuf {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = match name.rfind("##") {
        Some(at) => {
            let (before, after) = (name[..at].trim_end_matches('#'), &name[at + 2..]);
            format!("{before}{number:0width$}{after}.png", width = at + 2 - before.len())
        }
        None => format!("{name}-{number:04}.png"),
    };
    path.with_file_name(name)
}

/// Makes the frames' folder, and shows the gate all that they would replace, before the first is drawn.
fn admit_numbered(gate: &Gate, path: &Path, numbers: Range<u32>) -> Result<(), Failure> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    }
    let mut names = numbers.map(|number| numbered(path, number));
    // The first stands for all that are new.
    let mut telling = names.next().into_iter().chain(names.filter(|name| name.symlink_metadata().is_ok()));
    Ok(telling.try_for_each(|name| gate.admit(&name, &["png"]))?)
}

type Frames = Vec<(u32, Pixels)>;

/// Draws a few frames at a time, so that they can be encoded side by side.
fn in_handfuls(
    numbers: Range<u32>,
    mut draw: impl FnMut(u32) -> Result<Pixels, Failure>,
    mut take: impl FnMut(Frames) -> Result<(), Failure>,
) -> Result<(), Failure> {
    const PIXELS_IN_MEMORY: usize = 64 << 20;
    let mut frames = Frames::new();
    for number in numbers.clone() {
        frames.push((number, draw(number)?));
        if frames.len() == rayon::current_num_threads()
            || frames.len() * frames[0].1.rgba.len() >= PIXELS_IN_MEMORY
            || number + 1 == numbers.end
        {
            take(std::mem::take(&mut frames))?;
        }
    }
    Ok(())
}

pub fn write(
    gate: &Gate,
    format: Format,
    path: &Path,
    numbers: Range<u32>,
    fps: u16,
    mut draw: impl FnMut(u32) -> Result<Pixels, Failure>,
) -> Result<(), Failure> {
    match format {
        Format::Numbered => {
            admit_numbered(gate, path, numbers.clone())?;
            let save = |(number, pixels): (u32, Pixels)| {
                gate.save(&numbered(path, number), |file| Ok(pixels.write_png(file)?))
            };
            in_handfuls(numbers, draw, |frames| Ok(frames.into_par_iter().try_for_each(save)?))?;
        }
        Format::Apng => gate.save(path, |file| {
            let first = draw(numbers.start)?;
            let mut encoder = Pixels::png_encoder(first.size, file);
            encoder.set_animated(numbers.len() as u32, 0)?;
            encoder.set_frame_delay(1, fps)?;
            let mut writer = encoder.write_header()?;
            writer.write_image_data(first.rgba.as_flattened())?;
            for number in numbers.skip(1) {
                writer.write_image_data(draw(number)?.rgba.as_flattened())?;
            }
            Ok(writer.finish()?)
        })?,
        Format::Gif if fps > 50 => return Err(usage("a GIF plays at 50 frames a second at most")),
        Format::Gif => gate.save(path, |file| {
            let first = gif_frame(numbers.start, draw(numbers.start)?, fps);
            let mut encoder = gif::Encoder::new(file, first.width, first.height, &[])?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            encoder.write_lzw_pre_encoded_frame(&first)?;
            in_handfuls(numbers.start + 1..numbers.end, draw, |frames| {
                let encoded: Vec<_> =
                    frames.into_par_iter().map(|(number, pixels)| gif_frame(number, pixels, fps)).collect();
                Ok(encoded.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?)
            })?;
            encoder.into_inner()?;
            Ok(())
        })?,
    }
    Ok(())
}

fn gif_frame(number: u32, mut pixels: Pixels, fps: u16) -> gif::Frame<'static> {
    // A GIF's pixels are either there or not.
    pixels.rgba.iter_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| *pixel = [0; 4]);
    let [width, height] = pixels.size.map(|side| side as u16);
    let mut frame = gif::Frame::from_rgba_speed(width, height, pixels.rgba.as_flattened_mut(), 10);
    // Delays are in hundredths of a second, so they vary a little to keep time.
    let starts_at = |number: u32| 100 * number / u32::from(fps);
    frame.delay = (starts_at(number + 1) - starts_at(number)) as u16;
    frame.dispose = gif::DisposalMethod::Background;
    frame.make_lzw_pre_encoded();
    frame
}
