use retort_rl::envs::{
    self, ActionSpace, BoxSpace, Discrete, Env, EnvError, EnvSpec, ObservationMut, ObservationSpace,
    RgbImage, Spaces, Step,
};
use retort_rl::policies::{Notation, PolicyFile, Vocabulary};

pub const FOLLOWER: &str =
    "if not wall right and last action forward -> right \n if not wall ahead -> forward \n otherwise -> left";
/// It never turns right, so it fails most mazes.
pub const LEFTIST: &str = "if wall ahead -> left \n if goal in view -> forward \n otherwise -> forward";
/// From Eberhardinger, Maucher and Maghsudi (NeSy 2023, CC BY 4.0).
pub const FIGURE_4: &str = "(lambda (lambda (#(lambda (lambda (#(lambda (lambda (if (not (eq-obj? $0 $1)) \
    forward-action left-action))) (#(lambda (get $0 2 1)) $0) (get $0 3 $1)))) 2 $1)))";

/// Text that would run, end an element or move the cursor if it were not kept as text.
pub const MARKUP: &str = "</script><img src=x onerror=window.hacked=1><!--<script>/* style */<!-- data -->";

pub fn maze() -> EnvSpec {
    envs::make("MultiGrid-PerfectMazeSmall-v0", &[]).unwrap()
}

/// An environment whose every episode is this drawing.
pub fn level(drawing: &str) -> EnvSpec {
    let level: envs::Level = drawing.parse().unwrap();
    EnvSpec::new("Drawn", move || envs::MiniGrid::from_level(&level)).unwrap()
}

pub fn policy(env: &EnvSpec, text: &str) -> PolicyFile {
    let notation = if text.starts_with('(') { Notation::Lisp } else { Notation::Rules };
    PolicyFile::parse(text, notation, &Vocabulary::of(env.spaces()).unwrap()).unwrap()
}

/// A user's own environment: a number to push up or down for 60 steps, with markup in every name.
struct Dial {
    spaces: Spaces,
    has_pictures: bool,
    value: f32,
    steps: u8,
}

pub fn dial(has_pictures: bool) -> EnvSpec {
    let make = move || {
        let observation = ObservationSpace::dict([
            ("numbers", BoxSpace::named([format!("x{MARKUP}"), "broken".into()]).into()),
            ("phase", Discrete::named(["even".into(), format!("odd{MARKUP}")]).into()),
        ])?;
        let action = ActionSpace::named([format!("up{MARKUP}"), "down\u{1b}[2J\u{9b}".into()]);
        Ok(Dial { spaces: Spaces { observation, action }, has_pictures, value: 0.0, steps: 0 })
    };
    EnvSpec::new(format!("Dial{MARKUP}"), make).unwrap()
}

/// Rules for the dial that push it toward `aim`.
pub fn dial_rules(aim: f64) -> String {
    format!(
        "# {MARKUP}
         let \"low{MARKUP}\" = \"x{MARKUP}\" < {aim}
         if \"low{MARKUP}\" or (phase is even and step > 50) -> \"up{MARKUP}\", set mode \"m{MARKUP}\"
         otherwise -> \"down\\u001b[2J\\u009b\""
    )
}

impl Env for Dial {
    fn observation_space(&self) -> &ObservationSpace {
        &self.spaces.observation
    }

    fn action_space(&self) -> &ActionSpace {
        &self.spaces.action
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        (self.value, self.steps) = ((seed % 5) as f32 - 10.0, 0);
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        (self.value, self.steps) = (self.value + [1.0, -3.0][action], self.steps + 1);
        Ok(Step { reward: -f64::from(self.value.abs()), terminated: false, truncated: self.steps == 60 })
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        let broken = [1.0, f32::NAN, f32::INFINITY, 2.0][usize::from(self.steps % 4)];
        out.values("numbers")?.copy_from_slice(&[self.value, broken]);
        out.set("phase", self.steps % 2)
    }

    /// It has more colours than a GIF's frame can.
    fn render(&self) -> Option<RgbImage> {
        let pixel = |x: u32, y: u32| [(x * 3) as u8, (y * 6) as u8, self.steps * 4].into();
        self.has_pictures.then(|| RgbImage::from_fn(80, 40, pixel))
    }
}
