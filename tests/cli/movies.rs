//! Moving pictures.

use crate::Desk;
use std::{fs::File, io::BufReader};

const TURN: &str = "render --size 48x48 --turntable --frames 4 --fps 5 --clip walk";

#[test]
fn a_range_of_frames_is_the_same_as_in_the_whole_run() {
    let desk = Desk::new();
    desk.draw(&format!("{TURN} -o all.png"));
    desk.draw(&format!("{TURN} -o part_##.png --range 2..3"));
    assert!(
        desk.picture("part_02.png") == desk.picture("all-0002.png")
            && desk.picture("part_03.png") == desk.picture("all-0003.png")
    );
    assert!(desk.picture("all-0000.png") != desk.picture("all-0002.png"));
    assert!(!desk.path("part_01.png").exists() && !desk.path("all-0004.png").exists());

    desk.draw(&format!("{TURN} -o turn.apng"));
    let mut apng = png::Decoder::new(BufReader::new(File::open(desk.path("turn.apng")).unwrap())).read_info().unwrap();
    assert_eq!(apng.info().animation_control.unwrap().num_frames, 4);
    for number in 0..4 {
        let mut pixels = vec![0; 48 * 48 * 4];
        apng.next_frame(&mut pixels).unwrap();
        assert!(pixels == *desk.picture(&format!("all-000{number}.png")));
    }
}

#[test]
fn a_gif_plays_one_loop_of_the_clip_in_its_own_time() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.draw("render cube.glb --size 32x32 --fps 3 -o rise.gif");
    let decoder = gif::DecodeOptions::new().read_info(File::open(desk.path("rise.gif")).unwrap()).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (6, 200));
    assert!(frames[0].buffer != frames[5].buffer);
}
