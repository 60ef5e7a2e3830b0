//! Debugging a changed copy of the shaders.

use crate::Desk;
use std::{fs, path::Path};

const RENDER: &str = "render cube.glb -o a.png --size 32x32 --msaa 1 --shaders glsl";

/// With a copy of the shaders in `glsl`, in which the first `old` in `file` has become `new`; and the line of that.
pub fn changed(file: &str, old: &str, new: &str) -> (Desk, usize) {
    let (desk, shaders) = (Desk::new().with_cube("cube.glb"), Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"));
    fs::create_dir_all(desk.path("glsl/lib")).unwrap();
    let files = ["", "lib"].into_iter().flat_map(|folder| fs::read_dir(shaders.join(folder)).unwrap());
    for path in files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        fs::copy(&path, desk.path("glsl").join(path.strip_prefix(&shaders).unwrap())).unwrap();
    }
    let text = desk.text(&format!("glsl/{file}"));
    desk.write(&format!("glsl/{file}"), text.replacen(old, new, 1));
    (desk, text[..text.find(old).unwrap()].matches('\n').count() + 1)
}

#[test]
fn what_does_not_match_the_host_is_refused_with_its_place() {
    let extra = "buffer Extra { uint extra; };\nvoid main() { extra = 1u;";
    let cases = [
        // In a pass that this picture does not even need.
        ("freeze.comp", "void main() {", extra, "`extra`"),
        ("upload.comp", "uint places[]; }", "int places[]; }", "`places`"),
        ("lib/view.glsl", "uniform Views", "readonly buffer Views", "`view`"),
        ("lib/tally.glsl", "buffer Tallies", "layout(set = 1) buffer Tallies", "`tally`"),
        ("lib/geometry.glsl", "HOST struct Meshlet {", "HOST struct Meshlet { vec4 more;", "the host shares"),
    ];
    for (file, old, new, cause) in cases {
        let (desk, line) = changed(file, old, new);
        desk.run(RENDER).assert_fails_with(&[&format!("{file}:{line}:"), cause]);
    }
}

#[test]
fn shaders_can_print() {
    let printing = "#extension GL_EXT_debug_printf : require\nvoid main() {
        if (gl_GlobalInvocationID.x == 0u) debugPrintfEXT(\"%u joint\", rig.joint_count);";
    let (desk, _) = changed("pose.comp", "void main() {", printing);
    let ran = desk.run(&format!("{RENDER} --validate=printf"));
    assert_eq!((ran.status, ran.err.as_str()), (Some(0), "1 joint\n"));
    assert_eq!(desk.run(RENDER).err, "");
}

#[test]
fn a_read_out_of_bounds_in_an_included_file_is_named() {
    let old = "mat3x4 sum = mat3x4(0.0);";
    let (desk, line) = changed("lib/skinning.glsl", old, "mat3x4 sum = mat3x4(float(tables[tables.length()]));");
    let ran = desk.run(&format!("{RENDER} --validate=gpu"));
    let at = [format!("lib/skinning.glsl at line {line}"), format!("lib/skinning.glsl:{line}")];
    assert!(ran.status == Some(3) && at.iter().any(|at| ran.err.contains(at)), "{}", ran.err);
}

#[test]
fn the_nan_view_marks_positions_and_colours() {
    let nan = "uintBitsToFloat(0x7FC00000u)";
    let cases = [
        (
            "lib/skinning.glsl",
            "return Skinned(position, hull,",
            format!("return Skinned(position + {nan}, hull + {nan},"),
            [0, 255, 255, 255],
        ),
        ("lib/shading.glsl", "* diffuse + shine", format!("* diffuse + {nan} + shine"), [255, 0, 255, 255]),
    ];
    for (file, old, new, mark) in cases {
        let (desk, _) = changed(file, old, &new);
        for pipeline in ["compute", "vertex"] {
            desk.draw(&format!("{RENDER} --debug-view nan --pipeline {pipeline}"));
            assert_eq!(desk.picture("a.png").get_pixel(16, 20).0, mark, "{file} in {pipeline}");
        }
        desk.draw("render cube.glb -o a.png --size 32x32 --debug-view nan");
        assert!(desk.picture("a.png").pixels().all(|pixel| pixel.0 != mark));
    }
}

#[test]
fn a_fault_that_cannot_be_made_or_caught_is_an_error() {
    let desk = Desk::new().with_cube("cube.glb");
    for (line, cause) in [
        ("render -o a.png --validate --inject out-of-bounds", "--validate=gpu"),
        ("render -o a.png --validate=core --inject skin-barrier", "--validate=sync"),
        ("render -o a.png --validate=sync --inject image-layout", "--validate=core"),
        ("render -o a.png --validate --inject skin-barrier --pipeline vertex", "`compute` has"),
        ("export -o a.obj --validate --inject image-layout", "went unreported"),
    ] {
        desk.run(&format!("{line} cube.glb")).assert_fails_with(&[cause]);
    }
}
