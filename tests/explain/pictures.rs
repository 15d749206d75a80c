//! Strips and animations, decoded again.

use retort_rl::{Explain, Runner};

use crate::support::*;

const YELLOW: [u8; 3] = [255, 214, 10];
const BLUE: [u8; 3] = [37, 99, 235];
/// The side of a cell of a 5x5 view.
const CELL: usize = 34;

/// The yellow cells of the view in a picture, as distances ahead and to the right of the blue one.
fn yellow_cells(pixels: &[[u8; 3]], width: usize) -> Vec<(i8, i8)> {
    // The top edge of a blue square of that side.
    let is_edge = |run: &[[u8; 3]]| {
        run.iter().enumerate().all(|(x, pixel)| (*pixel == BLUE) == (1..=CELL).contains(&x))
    };
    let corner = 1 + pixels.windows(CELL + 2).position(is_edge).unwrap();
    let cells = (0..5).flat_map(|ahead| (-2..=2).map(move |right| (ahead, right)));
    let rim = |(ahead, right): (i8, i8)| {
        (corner + 2 * width + 2 - ahead as usize * CELL * width)
            .wrapping_add_signed(isize::from(right) * CELL as isize)
    };
    cells.filter(|&cell| pixels[rim(cell)] == YELLOW).collect()
}

/// Each frame of a GIF as it is shown, and their width.
fn frames(bytes: &[u8]) -> (Vec<Vec<[u8; 3]>>, usize) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(bytes).unwrap();
    let (width, height) = (usize::from(decoder.width()), usize::from(decoder.height()));
    let (mut screen, mut frames) = (vec![[0; 3]; width * height], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (at, new) in frame.buffer.chunks(4).enumerate().filter(|(_, new)| new[3] > 0) {
            let [left, top, columns] = [frame.left, frame.top, frame.width].map(usize::from);
            screen[(top + at / columns) * width + left + at % columns].copy_from_slice(&new[..3]);
        }
        frames.push(screen.clone());
    }
    (frames, width)
}

#[test]
fn a_strip_is_yellow_exactly_where_the_program_read() {
    let (env, runner) = (level(">.#\n#.#\n#G#"), Runner::new());
    for (text, step, expected) in
        [(FOLLOWER, 0, &[(0, 1), (1, 0)][..]), (FOLLOWER, 1, &[(0, 1)]), (FIGURE_4, 0, &[(1, 0), (2, 1)])]
    {
        let walkthrough =
            Explain::new(&policy(&env, text), &env).steps(step, Some(1)).walkthrough(&runner).unwrap();
        let picture = lodepng::decode24(walkthrough.to_png(&runner).unwrap()).unwrap();
        let pixels: Vec<_> = picture.buffer.iter().map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
        assert_eq!(yellow_cells(&pixels, picture.width), expected);
    }
}

#[test]
fn an_animation_has_a_frame_for_each_step_and_one_for_the_end() {
    let (env, runner) = (level(">.#\n#.#\n#G#"), Runner::new());
    let walkthrough = Explain::new(&policy(&env, FOLLOWER), &env).walkthrough(&runner).unwrap();
    let (frames, width) = frames(&walkthrough.to_gif(&runner).unwrap());
    let mut expected: Vec<_> = walkthrough.steps().map(|step| step.cells_read.to_vec()).collect();
    expected.push(Vec::new());
    assert_eq!(frames.iter().map(|frame| yellow_cells(frame, width)).collect::<Vec<_>>(), expected);
}

#[test]
fn an_environment_without_a_level_is_drawn_with_its_own_pictures_if_it_has_any() {
    let runner = Runner::new();
    for has_pictures in [false, true] {
        let env = dial(has_pictures);
        let walkthrough = Explain::new(&policy(&env, &dial_rules(0.0)), &env)
            .steps(5, Some(2))
            .walkthrough(&runner)
            .unwrap();
        let strip = lodepng::decode24(walkthrough.to_png(&runner).unwrap()).unwrap();
        for step in [5, 6] {
            assert_eq!(strip.buffer.contains(&[237, 234, 4 * step].into()), has_pictures);
        }
        let (frames, _) = frames(&walkthrough.to_gif(&runner).unwrap());
        let is_orange = |pixel: &[u8; 3]| pixel[0] > 190 && (100..140).contains(&pixel[1]) && pixel[2] < 40;
        assert_eq!((frames.len(), frames[1].iter().any(is_orange)), (2, has_pictures));
    }
}
