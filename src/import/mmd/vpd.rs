//! VPD: one pose as text, which is read as a VMD of one frame.

use super::{
    bytes,
    vmd::{BoneKey, Vmd},
};
use crate::{
    import::error::{At, Fault, Result, ensure},
    model::{Rigid, limits},
};
use encoding_rs::SHIFT_JIS;

pub(super) fn read(bytes: &[u8]) -> Result<Vmd> {
    // An editor may have saved it again in another encoding.
    let text = std::str::from_utf8(bytes).map_or_else(|_| SHIFT_JIS.decode(bytes).0, Into::into);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    ensure!(text.starts_with("Vocaloid Pose Data"), "it is not a VPD pose");
    let lines = text.split(['\n', '\r']).map(|line| line.split("//").next().unwrap_or_default());
    let text = lines.fold(String::new(), |text, line| text + line + "\n");
    let mut pose = Vmd::default();
    for (index, block) in text.split_inclusive('}').enumerate() {
        let Some((before, block)) = block.split_once('{') else { continue };
        limits::NODES.check(index).at("its blocks")?;
        let (name, numbers) = block.split_once('\n').unwrap_or((block, ""));
        let is_morph = before.split_whitespace().last().is_some_and(|kind| kind.starts_with("Morph"));
        add(&mut pose, name.trim(), numbers, is_morph).at(format_args!("\"{:.40}\"", name.trim()))?;
    }
    Ok(pose)
}

fn add(pose: &mut Vmd, name: &str, numbers: &str, is_morph: bool) -> Result<()> {
    let numbers = numbers.strip_suffix('}').ok_or_else(|| Fault("the file is cut short".into()))?;
    let number = |word: &str| {
        let finite = word.parse().ok().filter(|number: &f32| number.is_finite());
        finite.ok_or_else(|| Fault(format!("\"{word:.40}\" is not a finite number")))
    };
    let words = numbers.split([',', ';']).map(str::trim).filter(|word| !word.is_empty());
    let name = SHIFT_JIS.encode(name).0.into_owned();
    match (is_morph, &words.take(8).map(number).collect::<Result<Vec<_>>>()?[..]) {
        (true, &[weight]) => _ = pose.morphs.insert(name, vec![(0, weight)]),
        (false, &[x, y, z, a, b, c, w]) => {
            let offset = Rigid { turn: bytes::rotation([a, b, c, w]), shift: bytes::point([x, y, z]).into() };
            pose.bones.insert(name, vec![(0, BoneKey { offset, curves: Default::default() })]);
        }
        _ => return Err(Fault("a bone needs seven numbers, and a morph one".into())),
    }
    Ok(())
}
