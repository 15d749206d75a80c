//! Finds by experiment which axes hold the batch, and the batch sizes at which an episode gets the same bits.
//!
//! A file cannot be trusted on either: a free axis may be time, a size may be baked into a reshape, and a
//! runtime may round differently at another size.

use retort_envs::ObservationSpace;

use super::Runtime;
use super::binding::{Binding, Input, Role};
use super::description::OutputKind;
use super::graph::{Dim, Graph, Tuning};
use super::probe::{Episode, play};
use super::rung::{Recipe, Rung};
use super::tensor::MAX_ELEMENTS;
use crate::{OracleError, scores};

/// The sizes tried when the batch is free. The smaller serve the last episodes of a rollout.
/// Multiples of 12 fill the tiles of the x86 matrix kernels.
const SIZES: [usize; 3] = [192, 48, 12];
/// Each guess at the batch axes costs up to three loads of the graph.
const MAX_GUESSES: usize = 32;
/// The fewest episodes on which a rung is judged.
const MIN_PROBES: usize = 16;

/// For each input, the axis that holds the batch.
type Axes = Vec<Option<usize>>;

pub(super) struct Ladder<'a> {
    pub runtime: &'static Runtime,
    pub graph: &'a Graph,
    pub space: &'a ObservationSpace,
}

impl Ladder<'_> {
    /// The rungs, largest first. It also settles what the binding could only guess from names.
    pub fn build(&self, binding: &mut Binding) -> Result<Vec<Rung>, OracleError> {
        let rungs =
            if binding.batch > 1 { vec![self.fixed_rung(binding)?] } else { self.free_rungs(binding)? };
        let smallest = &rungs[rungs.len() - 1];
        let outputs = play(binding, smallest, self.space, &episodes(smallest))?;
        let mut rows = outputs.iter().flat_map(|steps| steps.chunks(binding.readout.width()));
        if binding.readout.is_guess && rows.all(|row| scores::check_distribution(row).is_ok()) {
            binding.readout.kind = OutputKind::Probabilities;
        }
        self.check_flags(binding, smallest)?;
        Ok(rungs)
    }

    fn recipes(&self, binding: &Binding) -> impl Iterator<Item = Recipe> {
        let tunings = self.graph.tunings(self.runtime);
        let tuned = move |axes: Axes| {
            tunings.clone().into_iter().map(move |tuning| Recipe { tuning, axes: axes.clone() })
        };
        guesses(binding).into_iter().flat_map(tuned)
    }

    fn rung(&self, binding: &Binding, recipe: &Recipe, size: usize) -> Result<Rung, OracleError> {
        Rung::new(self.runtime, self.graph, binding, recipe, size).map_err(|fault| binding.model_error(fault))
    }

    /// Falls back on one episode at a time, which needs no batch axis and so cannot be wrong about it.
    fn free_rungs(&self, binding: &Binding) -> Result<Vec<Rung>, OracleError> {
        let widest =
            binding.inputs.iter().map(|input| input.width).chain([self.space.words()]).max().unwrap_or(1);
        // An action hides a difference in rounding until the step on which it matters, so it gets one size.
        let sizes = if binding.readout.kind == OutputKind::Action { &SIZES[1..2] } else { &SIZES };
        let sizes: Vec<usize> =
            sizes.iter().copied().filter(|size| size * widest <= MAX_ELEMENTS / 16).collect();
        let batched = |recipe: Recipe| {
            let top = self.rung(binding, &recipe, *sizes.first()?).ok()?;
            let reference = play(binding, &top, self.space, &episodes(&top)).ok()?;
            let is_same = |rung: &Rung| self.repeats(binding, rung, &reference, 0.0).unwrap_or(false);
            let mut rungs = is_same(&top).then(|| vec![top])?;
            let smaller = sizes[1..].iter().filter_map(|&size| self.rung(binding, &recipe, size).ok());
            rungs.extend(smaller.filter(is_same));
            Some(rungs)
        };
        match self.recipes(binding).find_map(batched) {
            Some(rungs) => Ok(rungs),
            None => {
                let recipe =
                    Recipe { tuning: Tuning::plain(self.runtime), axes: vec![None; binding.inputs.len()] };
                Ok(vec![self.rung(binding, &recipe, 1)?])
            }
        }
    }

    fn fixed_rung(&self, binding: &Binding) -> Result<Rung, OracleError> {
        let mut rounding = None;
        let mut error = binding.model_error(format!(
            "its batch is fixed at {}, and an episode's answer depends on the others in it: export it in \
             evaluation mode, with a free batch or a batch of 1",
            binding.batch
        ));
        for recipe in self.recipes(binding) {
            let rung = self.rung(binding, &recipe, binding.batch)?;
            match play(binding, &rung, self.space, &episodes(&rung)) {
                Ok(reference) if self.repeats(binding, &rung, &reference, 0.0)? => return Ok(rung),
                Ok(reference) if self.repeats(binding, &rung, &reference, 1e-5)? => {
                    rounding = rounding.or(Some(rung))
                }
                Err(failure) if recipe.tuning == Tuning::plain(self.runtime) => error = failure,
                _ => {}
            }
        }
        // Rows that differ only in rounding are independent, so always using the first gives the same bits.
        let mut rung = rounding.ok_or(error)?;
        rung.capacity = 1;
        Ok(rung)
    }

    /// Whether the reference episodes give the same outputs on this rung, in other rows and other company.
    fn repeats(
        &self,
        binding: &Binding,
        rung: &Rung,
        reference: &[Vec<f32>],
        tolerance: f32,
    ) -> Result<bool, OracleError> {
        let count = episodes(rung).len();
        // Backwards, so that the first and last rows change places, with a stranger in every fifth row.
        let numbers = (0..count)
            .map(|row| if row % 5 == 2 { reference.len() + row } else { reference.len() - 1 - row });
        let numbers: Vec<usize> = numbers.collect();
        let moved: Vec<Episode> = numbers.iter().copied().map(Episode::numbered).collect();
        let is_same =
            |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (a - b).abs() < tolerance * (1.0 + a.abs());
        let outputs = play(binding, rung, self.space, &moved)?;
        let mut pairs =
            numbers.iter().zip(&outputs).filter_map(|(&number, own)| Some((reference.get(number)?, own)));
        Ok(pairs.all(|(expected, own)| expected.iter().zip(own).all(is_same)))
    }

    /// Refuses a flag bound by its name if it wipes the state at every step, and its opposite would not.
    fn check_flags(&self, binding: &Binding, rung: &Rung) -> Result<(), OracleError> {
        let remembers = |binding: &Binding| {
            let later = |shift| {
                let episodes: Vec<_> =
                    (0..MIN_PROBES as u64).map(|rest| Episode { opening: rest + shift, rest }).collect();
                let outputs = play(binding, rung, self.space, &episodes)?;
                Ok::<_, OracleError>(
                    outputs.iter().map(|steps| steps[binding.readout.width()..].to_vec()).collect::<Vec<_>>(),
                )
            };
            Ok::<_, OracleError>(later(0)? != later(1)?)
        };
        for (index, input) in binding.inputs.iter().enumerate() {
            let Role::EpisodeFlag { at_start, is_guess: true } = input.role else { continue };
            let mut flipped = binding.clone();
            flipped.inputs[index].role = Role::EpisodeFlag { at_start: !at_start, is_guess: true };
            if !remembers(binding)? && remembers(&flipped)? {
                let source = if at_start { "episode_mask" } else { "episode_start" };
                return Err(binding.model_error(format!(
                    "input {} means the opposite of what its name suggests, and would wipe the state \
                     at every step: describe it with `from = \"{source}\"`",
                    input.port
                )));
            }
        }
        Ok(())
    }
}

fn episodes(rung: &Rung) -> Vec<Episode> {
    (0..rung.capacity.max(MIN_PROBES)).map(Episode::numbered).collect()
}

/// The ways to choose a batch axis for every input, likeliest first. There are none if an input lacks one.
fn guesses(binding: &Binding) -> Vec<Axes> {
    let sharing = |dim: &Dim| binding.inputs.iter().filter(|input| input.port.dims().contains(dim)).count();
    let options = |input: &Input| {
        let mut axes = input.port.batch_axes(binding.batch);
        axes.sort_by_key(|&axis| std::cmp::Reverse(sharing(&input.port.dims()[axis])));
        let is_shared = axes.is_empty() && matches!(input.role, Role::Constant(_));
        if is_shared { vec![None] } else { axes.into_iter().map(Some).collect() }
    };
    let options: Vec<Axes> = binding.inputs.iter().map(options).collect();
    // Inputs mostly agree, so every input's first choice and every input's last come before the mixtures.
    let uniform: [Option<Axes>; 2] =
        [<[_]>::first, <[_]>::last].map(|end| options.iter().map(|axes| end(axes).copied()).collect());
    let mixtures = options.iter().fold(vec![Vec::new()], |starts: Vec<Axes>, axes| {
        let longer =
            starts.iter().flat_map(|start| axes.iter().map(move |&axis| [&start[..], &[axis]].concat()));
        longer.take(MAX_GUESSES).collect()
    });
    let mut guesses: Vec<Axes> = Vec::new();
    for guess in uniform.into_iter().flatten().chain(mixtures) {
        if !guesses.contains(&guess) {
            guesses.push(guess);
        }
    }
    guesses
}
