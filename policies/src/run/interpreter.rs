use retort_envs::{Observation, Spaces};

use super::{Binding, Moves, Probe, Recent, Trail, clock_holds};
use crate::{Answer, Atom, Basis, Decision, PolicyError, Program, Region};

/// A program tied to an environment's spaces, run by walking its rules. This defines the language's meaning.
#[derive(Clone, Debug)]
pub struct Interpreter {
    /// Each question, after its number in reading order.
    rules: Decision<(usize, Question)>,
    /// The tests of the `ever` atoms, which are put to every observation.
    latches: Vec<Probe>,
    /// The environment's index for each action that the program uses.
    actions: Vec<Option<usize>>,
    motion: Option<(Moves, Vec<Probe>)>,
    looks_back: bool,
}

#[derive(Clone, Debug)]
enum Question {
    Now(Probe),
    Previously(Probe),
    Latch(usize),
    Recall(Atom),
}

/// What a program remembers of one episode.
#[derive(Clone, Debug)]
pub struct Memory {
    recent: Recent,
    steps: u32,
    previous: Vec<u64>,
    latched: Vec<bool>,
    trail: Trail,
    way_is_clear: bool,
}

impl Memory {
    /// The mode that the program is in, as an index into [`Program::modes`].
    #[inline]
    pub fn mode(&self) -> u8 {
        self.recent.byte(Recent::MODE_BYTE)
    }

    /// For each `ever` atom, in reading order, whether its test has held.
    pub fn latches(&self) -> &[bool] {
        &self.latched
    }

    /// Whether the agent has stood in the region. Only a program that asks this keeps track.
    #[inline]
    pub fn has_visited(&self, region: Region) -> bool {
        self.trail.visited(region)
    }
}

impl Interpreter {
    /// Ties a program to spaces that offer every test and action that it uses.
    pub fn new(program: &Program, spaces: &Spaces) -> Result<Self, PolicyError> {
        let binding = Binding { vocabulary: program.vocabulary(), spaces };
        let (mut latches, mut numbers) = (Vec::new(), 0..);
        let mut question = |atom: &Atom| match atom {
            Atom::Now(test) => binding.probe(test).map(Question::Now),
            Atom::Previously(test) => binding.probe(test).map(Question::Previously),
            Atom::Ever(test) => binding.probe(test).map(|probe| {
                latches.push(probe);
                Question::Latch(latches.len() - 1)
            }),
            _ => Ok(Question::Recall(atom.clone())),
        };
        let rules = program
            .rules()
            .try_map(&mut |atom| question(atom).map(|asked| (numbers.next().unwrap_or_default(), asked)))?;
        let atoms = program.rules().atoms();
        let recalled = atoms
            .iter()
            .filter_map(|atom| if let Atom::Acted { action, .. } = atom { Some(*action) } else { None });
        let mut actions = vec![None; program.vocabulary().actions().len()];
        for action in program.rules().outcomes().iter().map(|outcome| outcome.action).chain(recalled) {
            actions[usize::from(action)] = Some(binding.action(action)?);
        }
        let motion = atoms
            .iter()
            .any(|atom| matches!(atom, Atom::Visited(_)))
            .then(|| binding.motion())
            .transpose()?;
        let looks_back = atoms.iter().any(|atom| matches!(atom, Atom::Previously(_)));
        Ok(Self { rules, latches, actions, motion, looks_back })
    }

    /// The memory with which an episode starts.
    pub fn memory(&self) -> Memory {
        Memory {
            recent: Recent::START,
            steps: 0,
            previous: Vec::new(),
            latched: vec![false; self.latches.len()],
            trail: Trail::default(),
            way_is_clear: false,
        }
    }

    /// Chooses the action for an observation of the spaces given to [`new`](Self::new).
    ///
    /// Follow each call with one of [`record`](Self::record).
    pub fn decide(&self, observation: Observation<'_>, memory: &mut Memory) -> usize {
        self.decide_aloud(observation, memory, |_, _, _| ())
    }

    /// As [`decide`](Self::decide), and also gives the atoms that were asked, in order, with their answers.
    ///
    /// ```
    /// use retort_envs::{ActionSpace, BoxSpace, ObservationSpace, Observations, Spaces};
    /// use retort_policies::{Interpreter, Notation, Program, Vocabulary};
    ///
    /// let observation = ObservationSpace::single(BoxSpace::named(["x", "y"]))?;
    /// let spaces = Spaces { observation, action: ActionSpace::named(["go", "stop"]) };
    /// let rules = "if x > 1 and y > 1 -> stop \n if y < 1 -> go \n otherwise -> stop";
    /// let program = Program::parse(rules, Notation::Rules, &Vocabulary::of(&spaces)?)?;
    /// let interpreter = Interpreter::new(&program, &spaces)?;
    /// let mut zeros = Observations::new(&spaces.observation);
    /// zeros.resize(1);
    ///
    /// let (action, trace) = interpreter.trace(zeros.at(0), &mut interpreter.memory());
    /// let asked: Vec<usize> = trace.iter().map(|answer| answer.atom).collect();
    /// assert_eq!((action, asked), (0, vec![0, 2]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trace(&self, observation: Observation<'_>, memory: &mut Memory) -> (usize, Vec<Answer>) {
        let (was_latched, is_first) = (memory.latched.clone(), memory.previous.is_empty());
        let mut answers = Vec::new();
        let action = self.decide_aloud(observation, memory, |atom, question, holds| {
            let basis = match question {
                Question::Previously(_) if !is_first => Basis::Previous,
                Question::Latch(index) if was_latched[*index] => Basis::Memory,
                Question::Recall(_) => Basis::Memory,
                _ => Basis::Current,
            };
            answers.push(Answer { atom, holds, basis });
        });
        (action, answers)
    }

    #[inline]
    fn decide_aloud(
        &self,
        observation: Observation<'_>,
        memory: &mut Memory,
        mut listener: impl FnMut(usize, &Question, bool),
    ) -> usize {
        let previous = Observation::new(observation.space(), &memory.previous).unwrap_or(observation);
        for (latched, probe) in memory.latched.iter_mut().zip(&self.latches) {
            *latched = *latched || probe.holds(observation);
        }
        let outcome = self.rules.decide(|(number, question)| {
            let holds = match question {
                Question::Now(probe) => probe.holds(observation),
                Question::Previously(probe) => probe.holds(previous),
                Question::Latch(index) => memory.latched[*index],
                Question::Recall(Atom::Acted { ago, action }) => {
                    memory.recent.byte(usize::from(ago - 1)) == *action
                }
                Question::Recall(Atom::Mode(mode)) => memory.mode() == *mode,
                Question::Recall(Atom::Visited(region)) => memory.has_visited(*region),
                Question::Recall(atom) => clock_holds(atom, memory.steps),
            };
            listener(*number, question, holds);
            holds
        });
        memory.recent = memory.recent.in_mode(outcome.mode);
        if self.looks_back {
            observation.words().clone_into(&mut memory.previous);
        }
        if let Some((_, clear)) = &self.motion {
            memory.way_is_clear = clear.iter().any(|probe| probe.holds(observation));
        }
        self.actions[usize::from(outcome.action)].unwrap_or_default()
    }

    /// Notes the action really taken, which is another's choice when the program is shadowing.
    pub fn record(&self, action: usize, memory: &mut Memory) {
        let own = self.actions.iter().position(|&bound| bound == Some(action));
        memory.recent = memory.recent.after_action(own.map_or(u8::MAX, |own| own as u8));
        memory.steps = memory.steps.saturating_add(1);
        if let Some((moves, _)) = self.motion {
            memory.trail.follow(moves, action, memory.way_is_clear);
        }
    }
}
