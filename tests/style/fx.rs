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

#[test]
fn constants_are_read_whatever_their_qualifiers() {
    let expected = styled("xps", &["rim.power=4"]);
    for shader in [
        "const static float RimPower = 4;",
        "uniform const half RimPower=4.0h;",
        "static\nconst\nfloat\nRimPower\n= 4;",
        "float RimPower : POWER : register(c3) = 4;",
        "float RimPower < string Help = \"a > b; // c\"; float UIMax = 9; > = 4;",
        "static const float3 Own = float3(1, PI, 3), RimPower = 4, Other = 9;",
        "#define RimPower (4)",
        "static const uint RimPower = 4;",
        "static const min16float1x1 RimPower = 4;",
        "float UserParameter1; float UserParameter5 = 1; float RimPower = 4;",
        "float RimPower = 4; float f(float SPEC_POWER = 9) { float RimPower = 9; }",
    ] {
        assert_eq!(load("toon.fx", shader).unwrap(), expected, "{shader}");
    }
}

#[test]
fn only_the_branches_that_are_compiled_count() {
    let expected = styled("xps", &["rim.power=4"]);
    for lines in [
        "YES|#if 0|NO|#endif",
        "YES|#define SPEC_POWER 9|#undef SPEC_POWER",
        "YES|#define LONG \\|NO",
        "#define ON (1)|#if ON|YES|#endif",
        "#if 1 // on|YES|#else|NO|#endif",
        "YES|# if 0|#if 1|NO|#else|NO|#endif|NO|#endif",
        "#define LOOK 2|#if LOOK == 1|NO|#elif (LOOK >= 2 || SOFT) && !defined(HARD)|YES|#else|NO|#endif",
        "#define SOFT|#ifdef SOFT|YES|#endif|#ifndef SOFT|NO|#endif|#undef SOFT|#ifdef SOFT|NO|#endif",
        "YES|#if 0|#define SOFT|#endif|#if defined SOFT|NO|#endif",
        "#if VERSION(1) + 2|float4 main();|#endif|YES",
    ] {
        let shader = lines.replace("||", "or").replace('|', "\n").replace(" or ", " || ");
        let shader = shader.replace("YES", "float RimPower = 4;").replace("NO", "static const float RimPower = 9;");
        assert_eq!(load("toon.fx", shader).unwrap(), expected, "{lines}");
    }
    assert_refused(load("toon.fx", "#if VERSION(1)\nfloat RimPower = 4;\n#endif"), &["toon.fx:2:", "`#if`"]);
}

#[test]
fn any_soup_of_tokens_is_read_or_refused_by_name() {
    let tokens: Vec<_> =
        "#if |#elif |#else|#endif|#define |defined|static |const |float |RimPower|ü|4|\n|\n|//|/*|*/| "
            .split('|')
            .chain("= ; , ( ) { } < > ! && \"".split(' '))
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let shader: String = (0..40).flat_map(|_| random.choice(&tokens).copied()).collect();
        if let Err(error) = load("toon.fx", format!("float RimPower = 4;\n{shader}")) {
            assert!(error.to_string().contains("toon.fx:"), "{shader}");
        }
    }
}
