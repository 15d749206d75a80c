//! Level files, and levels made in code.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retort_envs::{Cell, Colour, Env, Kind, Level, MiniGrid, make};

use crate::{assert_fails, observe, started};

const SAMPLE: &str = "\
// A key, a door and a goal.
max_steps = 40
r = red key
R = locked red door

#######
#v.R.G#
#r.#L.#
#######
";

fn parse(text: &str) -> Level {
    text.parse().unwrap()
}

#[test]
fn a_file_plays_as_drawn_and_keywords_override_its_settings() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, SAMPLE).unwrap();
    for (args, limit) in [(vec![], 40.0), (vec![("max_steps".into(), "20".into())], 20.0)] {
        let mut env = make(file.path().to_str().unwrap(), &args).unwrap().make().unwrap();
        env.reset(0).unwrap();
        let steps = [3, 0, 2, 5, 2, 2, 2].map(|action| env.step(action).unwrap());
        assert_eq!(steps[6].reward, 1.0 - 0.9 * (7.0 / limit));
    }
}

#[test]
fn the_stored_level_opens_and_another_version_does_not() {
    let sample = include_str!("samples/level.txt").replace('\r', "");
    let level = parse(&sample);
    assert_eq!((level.width(), level.height(), level.start(), level.direction()), (8, 4, (1, 1), 1));
    let settings = level.settings;
    assert_eq!((settings.agent_view_size, settings.max_steps, settings.see_through_walls), (7, 40, false));
    assert_eq!(level.goal_sites(), [(5, 2), (6, 2)]);
    let row = |y| Vec::from_iter((1..7).map(|x| level.get((x, y)).unwrap()));
    let (red, yellow) = (|kind| Cell::new(kind, Colour::Red), |kind| Cell::new(kind, Colour::Yellow));
    let (key, door) = (Kind::Key, Kind::LockedDoor);
    assert_eq!(row(1), [Cell::EMPTY, red(key), red(door), yellow(key), yellow(door), Cell::GOAL]);
    assert_eq!(row(2)[..4], [Cell::EMPTY, Cell::WALL, Cell::LAVA, Cell::new(Kind::Ball, Colour::Blue)]);
    assert!(level.to_string().starts_with("format = 1\n"));
    assert_fails(sample.replace("format = 1", "format = 2").parse::<Level>(), "format version 2");
}

#[test]
fn the_way_that_a_file_was_typed_and_saved_changes_nothing() {
    for variant in [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        format!("\u{feff}{SAMPLE}"),
        SAMPLE.replace('\n', " \t\u{a0}\n"),
        SAMPLE.replace('\n', "\n\n    "),
        SAMPLE.trim_end().into(),
        SAMPLE.replace("#v.R.G#", "#V.R.g# // The way out.").replace("#L", "#l"),
        SAMPLE.replace("max_steps = ", "MAX_STEPS=").replace("locked red door", "Red  Locked Door"),
    ] {
        assert_eq!(parse(&variant), parse(SAMPLE), "{variant:?}");
    }
}

#[test]
fn a_drawing_without_a_border_gets_one() {
    assert_eq!(parse("...\n.#.\n>#G"), parse("#####\n#...#\n#.#.#\n#>#G#\n#####"));
    assert_eq!(parse("####\n#>G.\n####").width(), 6);
}

#[test]
fn errors_name_the_place() {
    let (wide, tall) = (format!(">{}", ".".repeat(300)), format!(">{}", "\n.".repeat(300)));
    for (text, expected) in [
        ("####\n\n#>G\n####", "line 3, column 4: this row has 3 cells, but the first has 4"),
        ("\n..G", "line 2, column 1: the level has no start"),
        ("", "line 1, column 1: the level has no start"),
        (">..\n..<", "line 2, column 3: a second start; the first is on line 1"),
        ("  >.é", "line 1, column 5: unknown character 'é'"),
        ("> G", "line 1, column 2: a space inside the drawing"),
        (">\0.\0G\0", "line 1, column 2: this is not UTF-8 text"),
        (
            ">G\nmax_step = 3",
            "line 2, column 1: keyword `max_step` is unknown; a level accepts agent_view_size",
        ),
        ("agent_view_size = 4\n>G", "line 1, column 1: keyword `agent_view_size` must be an odd number"),
        ("b = pink ball\n>b", "line 1, column 5: `pink ball` is not a colour"),
        ("b = lava\nb = wall\n>b", "line 2, column 1: 'b' has a meaning already"),
        (&wide, "line 1, column 256: a level has at most 255x255 cells"),
        (&tall, "line 256, column 1: a level has at most 255x255 cells"),
        (&wide[..254], "256x3 is not between 3x3 and 255x255, once it has a border"),
    ] {
        assert_fails(text.parse::<Level>(), expected);
    }
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.txt");
    for (text, expected) in [(">x".into(), "level.txt, line 1, column 2"), ("#".repeat(2 << 20), "1 MiB")] {
        std::fs::write::<_, String>(&path, text).unwrap();
        assert_fails(Level::load(&path), expected);
    }
    assert_fails(Level::load(folder.path()), "cannot read the level");
}

#[test]
fn a_saved_start_replays_as_the_episode_that_it_came_from() {
    for text in ["MultiGrid-PerfectMazeSmall-v0 size=9", "MiniGrid-DoorKey-6x6-v0", "MiniGrid-Playground-v0"]
    {
        let mut original = started(text, 5);
        let mut replay = MiniGrid::from_level(&parse(&original.level().unwrap().to_string())).unwrap();
        replay.reset(0).unwrap();
        for action in (0..300).map(|step| step * step % 11 % 7) {
            assert_eq!(replay.step(action).unwrap(), original.step(action).unwrap());
            assert_eq!(observe(&replay).at(0).words(), observe(original.as_ref()).at(0).words());
        }
    }
}

#[test]
fn an_edited_level_can_be_loaded_for_one_episode() {
    let mut env = MiniGrid::new("MiniGrid-Dynamic-Obstacles-5x5-v0", &[]).unwrap();
    env.reset(0).unwrap();
    let key = env.state_key();
    let mut level = Level::room(5, 5).unwrap();
    level.set((2, 3), Cell::GOAL).unwrap();
    level.set_start((2, 2), 1).unwrap();
    env.reset_to(&level, 0).unwrap();
    assert_eq!(env.step(2).unwrap().reward, 1.0 - 0.9 / 100.0);
    env.reset(0).unwrap();
    assert_eq!(env.state_key(), key);

    assert_fails(env.reset_to(&Level::room(6, 5).unwrap(), 0), "it is 6x5, and the environment 5x5");
    assert_fails(level.set((2, 2), Cell::WALL), "cannot start on the grey wall at (2, 2)");
    assert_fails(level.set_start((0, 0), 0), "cannot start");
    assert_fails(level.set((5, 0), Cell::WALL), "outside");
    level.settings.agent_view_size = usize::MAX;
    assert_fails(MiniGrid::from_level(&level), "odd size from 3 to 31");
}

#[test]
fn a_picture_has_a_tile_for_each_cell() {
    let picture = parse(">G").render(10);
    assert_eq!(picture.dimensions(), (40, 30));
    assert_eq!([5, 14, 25].map(|x| picture[(x, 15)].0), [[100, 100, 100], [255, 0, 0], [0, 255, 0]]);
    assert_eq!(started("MiniGrid-Empty-5x5-v0", 0).render().unwrap().dimensions(), (160, 160));
}

#[test]
fn a_level_with_every_sort_of_cell_survives_as_text() {
    let mut level = parse(&format!(">??{}", ".".repeat(72)));
    let cells = Kind::ALL.into_iter().flat_map(|kind| Colour::ALL.map(|colour| Cell::new(kind, colour)));
    (4..).zip(cells).for_each(|(x, cell)| level.set((x, 1), cell).unwrap());
    assert_eq!(level.goal_sites(), [(2, 1), (3, 1)]);
    assert_eq!(parse(&level.to_string()), level);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_refused_at_a_place_or_survives_a_round_trip(
        text in "(b ?= ?(blue ball|é)?\n)?([#.GLKD?b]{3}\n){0,2}[#.>v =é]{3}\n([#.G]{2,3}\n){0,2}",
    ) {
        match text.parse::<Level>() {
            Ok(level) => prop_assert_eq!(parse(&level.to_string()), level),
            Err(error) => prop_assert!(error.to_string().starts_with("line ")),
        }
    }
}
