use crate::{assert_refused, load, styled};

#[test]
fn a_preset_pasted_on_one_line_is_read_past_its_remarks() {
    let line = "static const float3 ShadowColorDark = float3(0.30, 0.22, 0.35); // violet \
        static const float3 ShadowColorLight = float3(0.90, 0.85, 0.80); // pale static\u{a0}const float \
        TOON_THRESHOLD_1 = 0.35; static const float TOON_THRESHOLD_2 = 0.60; static const float TOON_HARDNESS = 0.01; \
        static const float SPEC_POWER = 60.0; static const float SPEC_INTENSITY = 0.25; \
        static const float RimPower = 2.5; static const float OUTLINE_BASE = 0.018;";
    let style = load("preset.FX", format!("\u{feff}hlsl\r\n\r\n{line}\r\n")).unwrap();
    assert_eq!(style.settings(), styled("genshin", &[]).settings());
}

#[test]
fn comments_and_other_code_are_ignored() {
    let shader = "
        // static const float RimPower = 9; // narrow static const float SPEC_POWER = 9;
        /* static const float OUTLINE_BASE = 0.04;
           static const float TOON_HARDNESS = 0.09; */
        static const float PI = acos(-1);
        static const float SPEC_INTENSITY = .5f; // was: static const float SPEC_INTENSITY = 0.1;
        static const float4 LineColor =
            {1, 0, 0, 1}; // static const float RimPower = 8;
        float4 main() : COLOR { return LineColor; } // static const float RimPower = 7;";
    assert_eq!(load("toon.fx", shader).unwrap(), styled("xps", &["specular.intensity=0.5", "outline.color=#ff0000"]));
}

#[test]
fn errors_give_the_line_and_the_remedy() {
    for (line, hint) in [
        ("static const float SPEC_POWR = 9;", "`SPEC_POWER`"),
        ("static const float TOON_THRESHOLD_1 = 38;", "from 0 to 1"),
        ("static const float TOON_THRESHOLD_1 = 0,38;", "0,38"),
        ("static const float RimPower = 2 * 2;", "2 * 2"),
        ("static const float RimPower = 2\nstatic const float SPEC_POWER = 9;", "`;`"),
    ] {
        assert_refused(load("toon.fx", format!("\n{line}")), &["toon.fx:2:", hint]);
    }
    assert_refused(load("toon.fx", "float4 main();"), &["sets none"]);
}
