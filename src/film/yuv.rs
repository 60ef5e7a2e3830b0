//! Pictures as video encoders take them: planes of BT.709 luma and chroma, in the limited range, with chroma
//! at half the size.
//!
//! ffmpeg could do this, but on one thread, from nearly three times the bytes through the pipe.

/// BT.709's shares of red, green and blue in luma.
const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// Fills `planes` with Y, Cb, Cr and, if asked, alpha, for a picture of `padded` size. The last column and row of
/// `rgba`, which has `size`, are repeated to fill that.
pub fn convert(rgba: &[[u8; 4]], size: [u32; 2], padded: [u32; 2], has_alpha: bool, planes: &mut Vec<u8>) {
    let ([width, height], [padded_width, padded_height]) = (size.map(|n| n as usize), padded.map(|n| n as usize));
    let row = |y: usize| &rgba[y.min(height - 1) * width..][..width];
    let (full, half_width) = (padded_width * padded_height, width.div_ceil(2));
    let half = half_width * height.div_ceil(2);
    planes.resize(full + 2 * half + if has_alpha { full } else { 0 }, 0);
    let (lumas, rest) = planes.split_at_mut(full);
    let (blues, rest) = rest.split_at_mut(half);
    let (reds, alphas) = rest.split_at_mut(half);
    fill(lumas, padded_width, row, luma);
    fill(alphas, padded_width, row, |pixel| pixel[3]);

    // Each pair of rows, premultiplied and summed, so that clear pixels lend their neighbours no colour.
    let mut sums = vec![[0; 4]; width + 2];
    let rows = blues.chunks_mut(half_width).zip(reds.chunks_mut(half_width));
    for (y, (blues, reds)) in (0..).step_by(2).zip(rows) {
        for (sum, (upper, lower)) in sums[1..].iter_mut().zip(row(y).iter().zip(row(y + 1))) {
            let (upper, lower) = (weighted(*upper), weighted(*lower));
            *sum = std::array::from_fn(|i| upper[i] + lower[i]);
        }
        (sums[0], sums[width + 1]) = (sums[1], sums[width]);
        // Players take a chroma sample to lie on the left of its two columns.
        for ((blue, red), near) in blues.iter_mut().zip(reds).zip(sums.windows(3).step_by(2)) {
            [*blue, *red] = chroma(std::array::from_fn(|i| (near[0][i] + 2 * near[1][i] + near[2][i]) as f32));
        }
    }
}

fn fill<'a>(plane: &mut [u8], width: usize, row: impl Fn(usize) -> &'a [[u8; 4]], value: impl Fn([u8; 4]) -> u8) {
    for (y, values) in plane.chunks_mut(width).enumerate() {
        let pixels = row(y);
        values.iter_mut().zip(pixels).for_each(|(to, &pixel)| *to = value(pixel));
        values[width - 1] = values[pixels.len() - 1];
    }
}

fn luma(pixel: [u8; 4]) -> u8 {
    let [red, green, blue] = LUMA.map(|share| (share * 219.0 / 255.0 * 65536.0 + 0.5) as u32);
    let word = u32::from_le_bytes(pixel);
    ((red * (word & 255) + green * (word >> 8 & 255) + blue * (word >> 16 & 255) + (33 << 15)) >> 16) as u8
}

fn weighted([red, green, blue, alpha]: [u8; 4]) -> [i32; 4] {
    [red, green, blue, 1].map(|channel| (u16::from(channel) * u16::from(alpha)).into())
}

fn chroma([red, green, blue, weight]: [f32; 4]) -> [u8; 2] {
    let (luma, scale) = (LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue, 112.0 / 255.0 / weight.max(1.0));
    [(blue - luma) * (1.0 / (1.0 - LUMA[2])), (red - luma) * (1.0 / (1.0 - LUMA[0]))]
        .map(|it| (it * scale + 128.5) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planes(rgba: &[[u8; 4]], size: [u32; 2], padded: [u32; 2], has_alpha: bool) -> Vec<u8> {
        let mut planes = vec![7; 5];
        convert(rgba, size, padded, has_alpha, &mut planes);
        planes
    }

    #[test]
    fn the_colour_bars_have_the_values_of_the_standard() {
        for ([red, green, blue], expected) in [
            ([0, 0, 0], [16, 128, 128]),
            ([255, 255, 255], [235, 128, 128]),
            ([255, 0, 0], [63, 102, 240]),
            ([0, 255, 0], [173, 42, 26]),
            ([0, 0, 255], [32, 240, 118]),
        ] {
            assert_eq!(planes(&[[red, green, blue, 255]], [1, 1], [1, 1], false), expected);
        }
    }

    #[test]
    fn clear_pixels_lend_no_colour_and_edges_are_repeated() {
        let row = [[0, 255, 0, 0], [255, 0, 0, 40], [255, 0, 0, 255]];
        let expected = [&[173, 63, 63, 63].repeat(2)[..], &[102, 102, 240, 240], &[0, 40, 255, 255].repeat(2)].concat();
        assert_eq!(planes(&row, [3, 1], [4, 2], true), expected);
    }
}
