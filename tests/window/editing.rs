use crate::desktop::{Desktop, at, count, ink};
use inkhull::{
    import,
    style::{ShadingModel, Style},
};

#[test]
fn a_dragged_slider_changes_the_picture_and_is_undone_saved_and_reopened() {
    let desktop = Desktop::new();
    let mut app = desktop.open("ball.glb --style xps");
    let thin = app.picture();
    app.drag([220, at::THICKNESS], [at::RIGHT + 30, at::THICKNESS]);
    let thick = app.picture();
    assert!(ink(&thin) > 1000 && ink(&thick) > ink(&thin) * 3 / 2, "{} and {}", ink(&thin), ink(&thick));
    assert_eq!(app.title(), "ball | xps* - inkhull");

    app.send("key ctrl+z");
    assert!(app.picture() == thin);
    assert_eq!(app.title(), "ball | xps - inkhull");
    app.send("key ctrl+shift+z");
    assert!(app.picture() == thick);

    // The window manager's close is asked about, and Escape takes it back.
    app.act("key alt+F4");
    app.send("key Escape");
    assert!(app.picture() == thick);
    app.act("key ctrl+q");
    app.act("key Return");
    app.choose("fat");
    app.hear("Saved fat.toml");
    app.ends();
    assert_eq!(desktop.home.read("fat.toml"), "version = 1\nbase = \"xps\"\n\n[outline]\nthickness = 2.0\n");

    let app = desktop.open("ball.glb --style fat.toml");
    assert!(app.picture() == thick);
    app.quit();
}

#[test]
fn the_copied_command_line_renders_the_screenshot() {
    let desktop = Desktop::new();
    desktop.home.write("inkhull-001.png", "mine");
    let mut app = desktop.open("cube.glb");
    let front = app.picture();
    app.drag(at::VIEW, [700, 440]);
    let orbited = app.picture();
    app.send("keydown ctrl");
    app.drag(at::VIEW, [760, 400]);
    app.send("keyup ctrl");
    assert!(orbited != front && app.picture() != orbited && app.title().contains('*'));
    app.click([at::LEFT + 25, at::CROWD]);

    let line = app.command_line_of_screenshot("inkhull-002.png");
    assert!(line.contains("--count=") && line.contains("light1.direction="), "{line}");
    assert_eq!(desktop.home.read("inkhull-001.png"), "mine");
    // The crowd, and the light.
    app.act("key ctrl+z ctrl+z");
    app.quit();
}

#[test]
fn the_copied_command_line_keeps_what_each_model_has_of_its_own() {
    let desktop = Desktop::new();
    desktop.home.write("cat.glb", import::mascot_glb());
    desktop.home.write("nod.pose", "head: 20 0 0");
    let shaders = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");
    let own = "--actor=1:clip=wave --actor=1:morph=smile=1 --actor=2:clip=none --actor=2:pose=./nod.pose";
    let mut app = desktop.open_moving(&format!("cat.glb cat.glb {own} --size 400x200 --shaders {shaders}"));
    app.hear("Compiled");
    app.send("key ctrl+shift+c");
    let said = app.hear("Copied");
    let line = said.lines().last().unwrap().replace('\'', "");
    assert!(line.contains(own) && line.contains("--shaders="), "{line}");
    app.quit();
}

#[test]
fn a_switch_sets_the_crowd_walking_as_render_would_show_it() {
    let desktop = Desktop::new();
    let mut app = desktop.open("cube.glb --count 4 --time 3");
    app.act("key space");
    let grid = app.picture();
    app.click(at::CAMERA_AND_CROWD);
    app.click([220, 569]);
    app.click([220, 620]);
    assert!(app.picture() != grid);

    let line = app.command_line_of_screenshot("inkhull-001.png");
    assert!(line.contains("--crowd=wander") && line.contains("--time=3"), "{line}");
    app.quit();
}

#[test]
fn an_edited_ramp_shows_and_is_saved_as_a_picture() {
    let desktop = Desktop::new();
    let mut app = desktop.open("ball.glb --style xps");
    app.click(at::RAMP_EDITOR);
    let lit = |picture| count(&picture, |color| color == [255; 3]);
    // The last stop of `three-tone` goes from 0.56 to 0.9.
    app.drag([186, 420], [288, 420]);
    let narrow = lit(app.picture());
    app.drag([288, 420], [130, 420]);
    let edited = app.picture();
    assert!(lit(edited.clone()) > narrow * 2, "{narrow}");

    app.act("key ctrl+q");
    for name in ["mine", "look"] {
        app.act("key Return");
        app.choose(name);
        app.hear("Saved");
        app.rest();
    }
    app.ends();
    let style = Style::open(&desktop.home.path("look.toml")).unwrap();
    assert_eq!(style.settings().shading.model, ShadingModel::Ramp);
    assert!(desktop.home.read("look.toml").contains("image = \"mine.png\""));
    assert!(desktop.open("ball.glb --style look.toml").picture() == edited);
}
