//! What the name of a material, a mesh or a texture says of its role.

use crate::model::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hint {
    Is(Role),
    /// A face, unless it is a robot's or a helmet.
    Head,
    /// Skin, clothes, or the whole character.
    Body,
}

impl Hint {
    /// For a mesh, or the only material of a person: there a "skin" is all that lies on the bones.
    pub fn of_whole(self) -> Self {
        if self == Self::Is(Role::Skin) { Self::Body } else { self }
    }
}

/// The first row with a match wins, so `FaceBrow` is a brow and `hair ribbon` no hair. A Latin word must be whole, but
/// for a plural's `s` and where it has a `*`. Other scripts have no spaces, and match anywhere.
const WORDS: [(Hint, &str); 11] = [
    (
        Hint::Is(Role::Cloth),
        "cloth accessor* acc acce ribbon* *ornament *band hairpin hairclip hairtie pin clip *glasses *eyepatch facemask \
         goggle visor *helmet hat headphone headset headgear headdress earring eyewear \
         飾 饰 リボン 眼鏡 眼镜 メガネ めがね 眼帯 眼罩 帽 ヘアピン ヘアバンド カチューシャ 髪留 髪ゴム 发带 发夹 发卡 发绳 \
         アクセ ヘッドセット ヘッドホン 袖 襟 仮面 面具 안경 모자 리본 장식 머리띠",
    ),
    (Hint::Is(Role::Face), "hairshadow eyelid 髪影 髪の影 发影"),
    (
        Hint::Is(Role::Brows),
        "brow *eyebrow* facebrow lash lashes *eyelash* *eyeline* mayu* matsuge matuge \
         眉 睫 まゆ マユ まつげ まつ毛 マツゲ アイライン 二重 目線 眼线 눈썹 아이라인",
    ),
    (
        Hint::Is(Role::Eyes),
        "eye* *eye iris irises pupil cornea sclera hitomi shirome 目 眼 瞳 虹彩 ひとみ 눈 동공 홍채 흰자",
    ),
    (
        Hint::Is(Role::Hair),
        "*hair* bang ahoge *ponytail *twintail *pigtail braid wig kami maegami \
         髪 髮 发 ヘア アホ毛 あほ毛 呆毛 ツインテ ポニテ もみあげ おさげ 刘海 马尾 辫 머리카락 헤어 앞머리 뒷머리 옆머리",
    ),
    (
        Hint::Is(Role::Face),
        "face* *mouth* lip teeth tooth tongue gum blush* cheek kao \
         顔 颜 顏 脸 臉 面部 表情 口 嘴 唇 歯 齿 牙 舌 頬 照れ 青ざめ チーク 腮红 얼굴 입술 입안 이빨 치아 혀 홍조",
    ),
    (Hint::Is(Role::Skin), "*skin hada 肌 皮膚 皮肤 はだ 素体 피부"),
    (
        Hint::Is(Role::Cloth),
        "cloth* *shirt *skirt dress pant trouser short *coat jacket cape cloak hood* scarf *suit uniform outfit costume \
         armor armour glove *shoe boot sock stocking belt cap weapon sword 服 衣 裙 裤 靴 鞋 袜 手袋 手套 スカート ズボン 옷 의상 치마",
    ),
    // In MMD's models a highlight is the eyes', unless it says whose it is.
    (Hint::Is(Role::Eyes), "ハイライト"),
    (Hint::Head, "head 頭 头 머리"),
    (Hint::Body, "*body 体 體 ボディ 몸 바디"),
];

/// Words that only look like one of those.
const LOOKALIKES: [&str; 12] =
    ["chair", "facet", "eyelet", "发光", "发射", "沙发", "颜色", "顏色", "項目", "项目", "縫い目", "口袋"];

pub(super) fn hint(name: &str) -> Option<Hint> {
    let text = LOOKALIKES.iter().fold(in_words(name), |text, word| text.replace(word, " "));
    let words = || text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let matches = |pattern: &str| {
        if !pattern.is_ascii() {
            return text.contains(pattern);
        }
        let stem = pattern.trim_matches('*');
        let forms = words().flat_map(|word| [word, word.strip_suffix('s').unwrap_or(word)]);
        forms.into_iter().any(|word| match (pattern.starts_with('*'), pattern.ends_with('*')) {
            (true, true) => word.contains(stem),
            (true, false) => word.ends_with(stem),
            (false, true) => word.starts_with(stem),
            (false, false) => word == stem,
        })
    };
    WORDS.iter().find(|(_, patterns)| patterns.split_whitespace().any(matches)).map(|row| row.0)
}

/// In lower case, with a space at each hump of `camelCase` and `MCamelCase`.
fn in_words(name: &str) -> String {
    const LONGEST: usize = 256;
    let letters = Vec::from_iter(name.chars().take(LONGEST));
    let is_lower = |index: usize| letters.get(index).is_some_and(char::is_ascii_lowercase);
    let mut text = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if letter.is_ascii_uppercase() && (is_lower(index.wrapping_sub(1)) || is_lower(index + 1)) {
            text.push(' ');
        }
        text.push(letter.to_ascii_lowercase());
    }
    // These are written either way.
    ["line", "lash", "brow", "lid", "patch"].iter().fold(text, |text, end| {
        [" ", "_"].iter().fold(text, |text, gap| text.replace(&format!("eye{gap}{end}"), &format!("eye{end}")))
    })
}

/// The length of what all of three or more names start with, up to a separator: the character's own name, which may
/// be Iris.
pub(super) fn shared_prefix<'a>(names: impl Iterator<Item = &'a str> + Clone) -> usize {
    let Some(first) = names.clone().next().filter(|_| names.clone().count() >= 3) else { return 0 };
    let end = first.find(['_', ' ', '.', '-']).map_or(0, |at| at + 1);
    if names.into_iter().all(|name| name.starts_with(&first[..end])) { end } else { 0 }
}
