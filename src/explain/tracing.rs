//! From an episode to its [`Run`].

use super::column::{Column, Table};
use super::figures::decimals;
use super::run::{Run, Series};
use super::scenery::Scenery;
use super::tile::Tile;
use super::tracer::{Tracer, opinions};
use crate::{Episode, Error, Opinions, Runner, Side};
use foldhash::HashMap;
use retort_envs::{EnvSpec, Observation};
use retort_policies::{Atom, Gauge, Region};

impl Tracer<'_> {
    /// Traces at most `most` steps. `origin` is the episode's environment and seed, if they are known.
    pub fn run(
        &self,
        episode: &Episode,
        driver: Side,
        origin: Option<(&EnvSpec, u64)>,
        most: usize,
        runner: &Runner,
    ) -> Result<Run, Error> {
        let (steps, actions) = (episode.steps().min(most), self.spaces.action.labels().to_vec());
        let observations = || episode.observations.iter().take(steps + 1);
        let (mut tiles, mut known_tiles, mut views) = (Table::new(), HashMap::default(), Column::new());
        for observation in observations() {
            runner.go_on()?;
            views.push(self.view_of(observation, &mut tiles, &mut known_tiles));
        }
        let (mut program, mut reasons, mut memories) = (Vec::new(), Column::new(), Column::new());
        let mut known = HashMap::default();
        self.follow(episode, steps, runner, |step, decision, memory| {
            program.push(decision.choice);
            memories.push(self.recollection(episode, step, decision.mode, memory));
            // Lisp's calls name what the cells hold, so they also depend on the view.
            let (view, observation) =
                (self.graph.as_ref().map(|_| views.at[step]), episode.observations.at(step));
            let reason = known
                .entry((decision.trace, view))
                .or_insert_with_key(|(trace, _)| reasons.table.number(self.reasoning(trace, observation)));
            reasons.at.push(*reason);
        })?;
        let scenery = origin.map(|origin| Scenery::replay(origin, episode, steps, &mut tiles, runner));
        let Opinions { mut best, mut scores } = opinions(episode, driver).cloned().unwrap_or_default();
        best.truncate(steps);
        scores.truncate(steps * actions.len());
        Ok(Run {
            driver,
            ending: ending(episode),
            length: episode.steps(),
            actions,
            taken: episode.actions[..steps].to_vec(),
            program,
            oracle: best,
            scores,
            reasons,
            memories,
            scenery: scenery.transpose()?.flatten(),
            tiles,
            view_size: self.view.map_or(0, |(_, view)| view.size),
            views,
            looks_back: self
                .atoms
                .iter()
                .any(|atom| matches!(atom, Atom::Previously(_)) && !atom.regions().is_empty()),
            has_clock: self
                .atoms
                .iter()
                .any(|atom| matches!(atom, Atom::StepAbove(_) | Atom::StepMod { .. })),
            series: self.gauges.iter().map(|gauge| self.series(gauge, observations())).collect(),
        })
    }

    fn view_of<'o>(
        &self,
        observation: Observation<'o>,
        tiles: &mut Table<Tile>,
        known: &mut HashMap<&'o [u8], usize>,
    ) -> Vec<usize> {
        let Some((field, view)) = self.view else { return Vec::new() };
        let mut numbers: Vec<usize> = Region::view(view.size)
            .offsets(view)
            .map(|offset| &observation.bytes(field)[offset..][..view.channels.len()])
            .map(|bytes| *known.entry(bytes).or_insert_with(|| tiles.number(Tile::seen(view, bytes))))
            .collect();
        // A region runs from its nearest row, and pictures from the farthest.
        numbers.reverse();
        numbers.chunks_mut(view.size).for_each(<[usize]>::reverse);
        numbers
    }

    fn series<'o>(&self, gauge: &Gauge, observations: impl Iterator<Item = Observation<'o>>) -> Series {
        let values: Vec<f32> = observations.map(|observation| gauge.read(observation) as f32).collect();
        let all = values.iter().map(|&value| f64::from(value)).chain(gauge.thresholds.iter().copied());
        let range = all.filter(|value| value.is_finite()).map(|value| [value; 2]);
        let [low, high] = range.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        Series {
            name: gauge.name.clone(),
            labels: gauge.labels.clone(),
            thresholds: gauge.thresholds.clone(),
            values,
            range: if low < high { [low, high] } else { [low - 1.0, high + 1.0] },
            is_tested: !gauge.atoms.is_empty(),
            is_plotted: gauge.labels.is_empty() || self.view.is_none(),
        }
    }
}

fn ending(episode: &Episode) -> String {
    let steps = match episode.steps() {
        1 => "1 step".into(),
        steps => format!("{steps} steps"),
    };
    let how = match episode.solved {
        Some(true) => "solved in ",
        None if episode.rewards.iter().all(|&reward| reward == 0.0) => return steps,
        Some(false) => "failed after ",
        None => "",
    };
    let total = episode.total_reward();
    format!("{how}{steps}, return {total:.*}", decimals(total))
}
