//! What a bone's name says. Rigs differ in prefixes, suffixes, case and order, but share few enough words.

use crate::model::{Finger, Side};

/// A part of the body, as exactly as a name can tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Hips,
    Spine,
    Neck,
    /// XPS's `head neck`, which names both.
    HeadOrNeck,
    Head,
    /// A collar bone in some rigs, and an upper arm in others.
    Shoulder,
    UpperArm,
    /// Some bone of an arm.
    Arm,
    LowerArm,
    Hand,
    /// A bone between the wrist and a finger.
    Palm,
    Finger(Finger),
    /// A finger that goes by a number.
    Digit,
    UpperLeg,
    /// Some bone of a leg.
    Leg,
    LowerLeg,
    Foot,
    Toes,
    /// A bone that twists, steers or marks the end of another.
    Helper,
}

/// The first row that has one of a name's words counts, so XPS's `arm left elbow` is a lower arm. Two words in a row
/// also count as one.
const WORDS: &[(Part, &str)] = &[
    (
        Part::Helper,
        "twist roll ik ctrl ctr control pole target helper adj sec end nub tip top dummy share corrective mch tweak \
         socket slot adjust adjustment 捩 ＩＫ ダミー 調整 補助",
    ),
    (Part::Toes, "toe toes toebase ball つま先 足先"),
    (Part::Finger(Finger::Thumb), "thumb 親指"),
    (Part::Palm, "metacarpal carpal inhand palm"),
    (Part::Finger(Finger::Index), "index 人指 人差指"),
    (Part::Spine, "spine chest torso abdomen lowerback upperbody ribcage 上半身"),
    (Part::Neck, "necklower neckmiddle lowerneck"),
    (Part::Finger(Finger::Middle), "middle mid 中指"),
    (Part::Finger(Finger::Ring), "ring 薬指"),
    (Part::Finger(Finger::Little), "little pinky pinkie 小指"),
    (Part::Digit, "finger digit"),
    (Part::Hand, "hand wrist 手首"),
    (Part::Foot, "foot ankle 足首"),
    (Part::LowerArm, "forearm lowerarm lowarm loarm armlower elbow radius ひじ 肘"),
    (Part::LowerLeg, "calf shin knee lowerleg lowleg loleg leglower tibia ひざ 膝"),
    (Part::Shoulder, "shoulder clavicle clav collar 肩"),
    (Part::UpperArm, "upperarm uparm armupper humerus shldr 腕"),
    (Part::UpperLeg, "thigh upperleg upleg legupper femur 足"),
    (Part::Hips, "hips hip pelvis lowerbody 下半身"),
    (Part::HeadOrNeck, "headneck"),
    (Part::Head, "head 頭"),
    (Part::Neck, "neck 首"),
    (Part::Arm, "arm"),
    (Part::Leg, "leg"),
];

/// What a name says.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    pub side: Option<Side>,
    pub part: Option<Part>,
    /// How many other words it has: `LeftHand` is more likely the hand than `LeftHandWeapon`.
    pub extras: usize,
    /// The first digit after the word that names the part.
    pub digit: Option<u32>,
}

/// Tells names apart.
pub(super) struct Glossary(rustc_hash::FxHashMap<&'static str, usize>);

impl Glossary {
    pub fn new() -> Self {
        let rows = WORDS.iter().enumerate().flat_map(|(row, (_, words))| words.split(' ').map(move |word| (word, row)));
        Self(rows.collect())
    }

    pub fn label(&self, name: &str) -> Label {
        let mut label = Label::default();
        let mut words = split(without_namespace(name));
        words.retain_mut(|word| {
            let Some((side, rest)) = self.side_of(word) else { return true };
            (label.side, *word) = (Some(side), rest.into());
            !word.is_empty()
        });
        let singles = words.iter().enumerate().map(|(at, word)| (word.clone(), at, 1));
        let pairs = words.windows(2).enumerate().map(|(at, pair)| (pair.concat(), at + 1, 2));
        let known = singles.chain(pairs).filter_map(|(word, last, count)| Some((self.row(&word)?, last, count)));
        let Some((row, last, count)) = known.min() else { return label };
        label.part = Some(WORDS[row].0);
        label.extras = words.iter().filter(|word| word.starts_with(char::is_alphabetic)).count().saturating_sub(count);
        label.digit = words.get(last + 1).and_then(|word| word.chars().next()?.to_digit(10));
        label
    }

    fn row(&self, word: &str) -> Option<usize> {
        // Japanese has no spaces, so the longest word within counts, after any that marks a helper.
        let within = || self.0.iter().filter(|(known, _)| !known.is_ascii() && word.contains(**known));
        let best = || within().max_by_key(|&(known, &row)| (row == 0, known.len(), row)).map(|(_, &row)| row);
        if word.is_ascii() { self.0.get(word).copied() } else { best() }
    }

    /// The side that a word names, and what else is in it, as in `lfemur`.
    fn side_of<'a>(&self, word: &'a str) -> Option<(Side, &'a str)> {
        let marks = [(Side::Left, ["left", "lf", "lt", "l", "左"]), (Side::Right, ["right", "rg", "rt", "r", "右"])];
        let marks = marks.into_iter().flat_map(|(side, marks)| marks.map(|mark| (side, mark)));
        let rests = marks.flat_map(|(side, mark)| {
            [word.strip_prefix(mark), word.strip_suffix(mark)].map(|rest| Some((side, rest?)))
        });
        rests.flatten().find(|(_, rest)| rest.is_empty() || self.row(rest).is_some())
    }
}

/// A name without the likes of `mixamorig7:` or `Armature|`.
pub(in crate::import) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// The words and numbers of a name, in lower case: `LHipJoint_02` has `l`, `hip`, `joint` and `02`.
fn split(name: &str) -> Vec<String> {
    const LONGEST_NAME: usize = 96;
    let letters: Vec<char> = name.chars().take(LONGEST_NAME).collect();
    let mut words = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let (before, after) = (letters[at.saturating_sub(1)], letters.get(at + 1));
        let is_capital =
            letter.is_ascii_uppercase() && (before.is_lowercase() || after.is_some_and(char::is_ascii_lowercase));
        let changes_kind = letter.is_numeric() != before.is_numeric() || letter.is_ascii() != before.is_ascii();
        if is_capital || changes_kind || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.push(letter.to_ascii_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}
