//! How each format is encoded and written.

use super::{
    apng::Apng,
    error::{Error, Result},
    ffmpeg::Video,
    output::{Format, numbered},
    progress::Progress,
    take::{Summary, Take},
    yuv,
};
use crate::{files::Gate, render::Pixels};
use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

/// Draws the take and writes its output, which [`Output::admit`](super::Output::admit) has shown to `gate`.
/// If that fails or is cancelled, an earlier file stays as it was. Numbered frames that are whole stay too.
pub fn film(mut take: Take, gate: &Gate, progress: &Progress) -> Result<Summary> {
    let (output, size) = (take.output, take.first.options.size);
    match output.format {
        Format::Still | Format::Numbered => {
            let is_numbered = output.format == Format::Numbered;
            if is_numbered {
                output.admit_numbered(gate, take.range.clone())?;
            }
            let png = |number, rgba: &mut [_], (): &mut ()| {
                let path = if is_numbered { numbered(&output.path, number) } else { output.path.clone() };
                progress.go_on()?;
                Ok(gate.save(&path, |file| Ok(Pixels::write_png_of(size, rgba, file)?))?)
            };
            take.shoot(progress, png, |()| Ok(()))?;
        }
        Format::Apng => save(gate, &output.path, |file| apng(&mut take, file, progress))?,
        Format::Gif => save(gate, &output.path, |file| gif(&mut take, file, progress))?,
        Format::Mp4 | Format::WebM => save(gate, &output.path, |file| video(&mut take, file, progress))?,
    }
    Ok(take.summary())
}

/// Only a failure of the file itself is told as the file's.
fn save(gate: &Gate, path: &Path, fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let mut other = None;
    let saved = gate.save(path, |file| match fill(file) {
        Ok(()) => Ok(()),
        Err(Error::Write(cause)) => Err(cause.into()),
        Err(cause @ (Error::Png(_) | Error::Gif(_))) => Err(cause.into()),
        Err(cause) => Err(other.insert(cause).to_string().into()),
    });
    other.map_or(saved.map_err(Error::from), Err)
}

fn apng(take: &mut Take, file: impl Write + Send, progress: &Progress) -> Result<()> {
    let size = take.first.options.size;
    let mut apng = Apng::new(file, size, take.range.len() as u32, take.output.fps)?;
    let compress = |_, rgba: &mut [_], png: &mut Vec<u8>| {
        png.clear();
        Ok(Pixels::write_png_of(size, rgba, png)?)
    };
    take.shoot(progress, compress, |png| apng.add(png))?;
    apng.finish()
}

fn gif(take: &mut Take, file: impl Write + Send, progress: &Progress) -> Result<()> {
    let ([width, height], fps) = (take.first.options.size.map(|side| side as u16), take.output.fps);
    let mut encoder = gif::Encoder::new(file, width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let quantize = |number, rgba: &mut [[u8; 4]], frame: &mut gif::Frame<'static>| {
        // A GIF's pixels are either there or not.
        rgba.iter_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| *pixel = [0; 4]);
        *frame = gif::Frame::from_rgba_speed(width, height, rgba.as_flattened_mut(), 10);
        // Delays are in hundredths of a second, so they vary a little to keep time.
        let starts_at = |number: u32| 100 * number / u32::from(fps);
        frame.delay = (starts_at(number + 1) - starts_at(number)) as u16;
        frame.dispose = gif::DisposalMethod::Background;
        frame.make_lzw_pre_encoded();
        Ok(())
    };
    take.shoot(progress, quantize, |frame| Ok(encoder.write_lzw_pre_encoded_frame(frame)?))?;
    encoder.into_inner()?;
    Ok(())
}

/// ffmpeg goes back in its file to finish it, so it writes one of its own, which is then copied.
fn video(take: &mut Take, mut file: impl Write, progress: &Progress) -> Result<()> {
    let (output, options) = (take.output, take.first.options);
    let video = Video {
        output,
        size: output.format.padded(options.size),
        has_alpha: options.background.is_none(),
        seconds: take.time_of(take.range.start)..take.time_of(take.range.end),
    };
    let scratch = Gate::scratch_for(&output.path)?;
    let convert = |_, rgba: &mut [_], planes: &mut Vec<u8>| {
        yuv::convert(rgba, options.size, video.size, video.has_alpha, planes);
        Ok(())
    };
    let encoded = scratch.file("video");
    video.encode(&encoded, progress, |mut pipe| take.shoot(progress, convert, |planes| Ok(pipe.write_all(planes)?)))?;
    io::copy(&mut File::open(encoded)?, &mut file)?;
    progress.go_on()
}
