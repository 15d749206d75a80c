//! Distils a closure in an environment of its own, with no grid: `cargo run --release --example greenhouse`.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_rl::envs::{
    ActionSpace, BoxSpace, Discrete, Env, EnvError, EnvSpec, Observation, ObservationMut, ObservationSpace,
    Step,
};
use retort_rl::oracles::from_fn;
use retort_rl::policies::Program;
use retort_rl::{Check, Distill, Error, OutputFile, Report, Runner};

const HEAT: usize = 0;
const VENT: usize = 1;
const WAIT: usize = 2;
const HOURS: u32 = 100;

/// Plants earn a point for each hour between 16 and 26 degrees.
struct Greenhouse {
    observations: ObservationSpace,
    actions: ActionSpace,
    rng: Xoshiro256PlusPlus,
    temperature: f32,
    humidity: f32,
    weather: u8,
    hour: u32,
}

impl Greenhouse {
    fn new() -> Result<Self, EnvError> {
        let observations = ObservationSpace::dict([
            ("air", BoxSpace::named(["temperature", "humidity"]).into()),
            ("weather", Discrete::named(["frost", "cloud", "sun"]).into()),
        ])?;
        let (actions, rng) =
            (ActionSpace::named(["heat", "vent", "wait"]), Xoshiro256PlusPlus::seed_from_u64(0));
        Ok(Self { observations, actions, rng, temperature: 0.0, humidity: 0.0, weather: 0, hour: 0 })
    }
}

impl Env for Greenhouse {
    fn observation_space(&self) -> &ObservationSpace {
        &self.observations
    }

    fn action_space(&self) -> &ActionSpace {
        &self.actions
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        (self.temperature, self.humidity) = (self.rng.random_range(10.0..30.0), self.rng.random());
        (self.weather, self.hour) = (self.rng.random_range(0..3), 0);
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        let control = [3.0, -3.0, 0.0].get(action).ok_or(EnvError::InvalidAction { action, count: 3 })?;
        self.temperature +=
            control + 2.0 * (f32::from(self.weather) - 1.0) + self.rng.random_range(-1.0..1.0);
        self.humidity = self.rng.random();
        if self.rng.random_bool(0.1) {
            self.weather = self.rng.random_range(0..3);
        }
        self.hour += 1;
        let reward = f64::from((16.0..26.0).contains(&self.temperature));
        Ok(Step { reward, terminated: false, truncated: self.hour == HOURS })
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        out.set("temperature", self.temperature)?;
        out.set("humidity", self.humidity)?;
        out.set("weather", self.weather)
    }
}

/// The black box. It acts on a forecast, which the program has no word for.
fn gardener(seen: Observation<'_>) -> Result<usize, EnvError> {
    let forecast = seen.number("temperature")? + if seen.label("weather")? == "frost" { -3.0 } else { 0.0 };
    Ok(match forecast {
        ..=18.0 => HEAT,
        ..=24.0 => WAIT,
        _ => VENT,
    })
}

fn distil_and_check() -> Result<(Program, Report), Error> {
    let (env, oracle, runner) =
        (EnvSpec::new("Greenhouse", Greenhouse::new)?, from_fn("gardener", gardener), Runner::new());
    let program = Distill::new(&env, &oracle).effort(0.1).run(&runner)?.program;
    let report = Check::new(&env, &oracle).seed(5000).run(&program, &runner)?;
    Ok((program, report))
}

fn main() -> Result<(), Error> {
    let (program, report) = distil_and_check()?;
    let exported = OutputFile::beside_others("greenhouse.py")?.write(program.to_python().as_bytes())?;
    println!("{program}\n\n{report}\n\nExported to {}", exported.display());
    Ok(())
}

#[test]
fn the_gardener_is_recovered() {
    let (program, report) = distil_and_check().unwrap();
    assert!(report.least_agreement() > 0.999 && report.tests <= 6, "{program}\n{report}");
    assert!(!program.to_string().contains("humidity") && report.oracle.solved.is_none());
    assert!(program.to_python().contains("\"weather\""));
}
