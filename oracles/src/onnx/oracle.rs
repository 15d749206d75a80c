use std::path::Path;
use std::{fmt, io};

use retort_envs::{Spaces, input};

use super::actor::OnnxActor;
use super::binding::Binding;
use super::description::{self, Description};
use super::graph::{Graph, MAX_MODEL_BYTES};
use super::ladder::Ladder;
use super::rung::Rung;
use super::{Device, Runtime, trace};
use crate::{Actor, Oracle, OracleError, ScoreKind, Wiring};

const ACCEL: &[u8] = include_bytes!("../../models/accel.onnx");

/// An agent in an ONNX file, bound to one environment's spaces.
///
/// It keeps its sessions between actors, so load it once and share it.
///
/// ```
/// use retort_oracles::{OnnxOracle, Oracle, ScoreKind};
///
/// let maze = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let agent = OnnxOracle::load("models/accel.onnx".as_ref(), maze.spaces())?;
/// assert_eq!(agent.score_kind(), Some(ScoreKind::Probabilities));
///
/// // It says what it took each input and output for.
/// assert!(agent.wiring().unwrap().lines.iter().any(|line| line.ends_with("logits of left, right, forward")));
/// # Ok::<(), retort_oracles::OracleError>(())
/// ```
pub struct OnnxOracle {
    name: String,
    spaces: Spaces,
    runtime: &'static Runtime,
    binding: Binding,
    /// Largest first, and never empty.
    rungs: Vec<Rung>,
    wiring: Option<Wiring>,
}

impl OnnxOracle {
    /// Loads an `.onnx` model, or the model that a `.toml` description names.
    ///
    /// If the description names a trace, the model must reproduce it. It runs on the CPU.
    pub fn load(path: &Path, spaces: &Spaces) -> Result<Self, OracleError> {
        Self::load_on(path, spaces, Device::Cpu)
    }

    /// As [`load`](Self::load), on a device.
    pub fn load_on(path: &Path, spaces: &Spaces, device: Device) -> Result<Self, OracleError> {
        let is_described = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let invalid = |fault| OracleError::Description { path: path.into(), fault };
        let mut description = if is_described {
            Description::parse(&input::read_text(path, description::MAX_BYTES).map_err(unreadable(path))?)
                .map_err(invalid)?
        } else {
            Description::default()
        };
        let model = if is_described { path.with_file_name(&description.model.0) } else { path.into() };
        let mut oracle = Self::new(
            &input::read(&model, MAX_MODEL_BYTES).map_err(unreadable(&model))?,
            &mut description,
            spaces,
            (path, &model),
            device,
        )?;
        if let Some(trace) = &description.trace {
            let path = path.with_file_name(&trace.0);
            let text = input::read_text(&path, trace::MAX_BYTES).map_err(unreadable(&path))?;
            let tolerance =
                description.trace_tolerance.map_or(trace::DEFAULT_TOLERANCE, |tolerance| tolerance.0);
            trace::confirm(&text, tolerance, &oracle.binding, &oracle.rungs, spaces)
                .map_err(|fault| OracleError::Trace { path, fault })?;
            oracle.wiring.iter_mut().for_each(|wiring| wiring.confirmed = true);
        }
        Ok(oracle)
    }

    /// The built-in ACCEL agent, a small LSTM for mazes with a 5x5 view.
    pub fn accel(spaces: &Spaces) -> Result<Self, OracleError> {
        Self::accel_on(spaces, Device::Cpu)
    }

    /// As [`accel`](Self::accel), on a device.
    pub fn accel_on(spaces: &Spaces, device: Device) -> Result<Self, OracleError> {
        let name = Path::new("accel");
        match Self::new(ACCEL, &mut Description::default(), spaces, (name, name), device) {
            Ok(oracle) => Ok(Self { wiring: None, ..oracle }),
            Err(OracleError::Unbound { .. }) => Err(OracleError::Mismatch(format!(
                "the built-in agent `accel` needs MiniGrid's actions, a 5x5 `image` (agent_view_size=5) \
                 and a `direction`; this environment has {} actions and shows {}",
                spaces.action.count(),
                spaces.observation
            ))),
            Err(error) => Err(error),
        }
    }

    fn new(
        bytes: &[u8],
        description: &mut Description,
        spaces: &Spaces,
        (source, model): (&Path, &Path),
        device: Device,
    ) -> Result<Self, OracleError> {
        let folder = model.parent().unwrap_or(model);
        let mut graph =
            Graph::decode(bytes, folder).map_err(|fault| OracleError::Model { path: model.into(), fault })?;
        if let Some(text) = graph.own_description() {
            description
                .fill_in(text)
                .map_err(|fault| OracleError::Description { path: model.into(), fault })?;
        }
        let runtime = Runtime::for_model(device, graph.weight_bytes)?;
        let mut binding = Binding::new(runtime, &mut graph, description, spaces, (source, model))?;
        let rungs = Ladder { runtime, graph: &graph, space: &spaces.observation }.build(&mut binding)?;
        Ok(Self {
            name: source.file_name().unwrap_or_default().to_string_lossy().into(),
            spaces: spaces.clone(),
            wiring: Some(Wiring { lines: binding.lines(&graph), confirmed: false }),
            runtime,
            binding,
            rungs,
        })
    }

    /// Runs the session `calls` times on a prepared full batch, and returns the number of rows processed.
    ///
    /// Timing it gives the runtime's bare rate, which no rollout can beat. Each thread gets its own session.
    #[doc(hidden)]
    pub fn run_bare(&self, calls: usize) -> Result<usize, OracleError> {
        let rung = &self.rungs[0];
        let mut station = rung.borrow();
        let outcome = (0..calls).try_for_each(|_| rung.run(&mut station, |_, _| ()));
        rung.give_back(station);
        outcome.map(|()| calls * rung.capacity).map_err(|fault| self.binding.model_error(fault))
    }
}

impl Oracle for OnnxOracle {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn actor(&self, spaces: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
        if !self.binding.reads_alike(&self.spaces, spaces) {
            let describe =
                |spaces: &Spaces| format!("{} with {} actions", spaces.observation, spaces.action.count());
            let (name, own, given) = (&self.name, describe(&self.spaces), describe(spaces));
            return Err(OracleError::Mismatch(format!(
                "the oracle `{name}` was loaded for {own}, not {given}"
            )));
        }
        Ok(Box::new(OnnxActor::new(&self.binding, &self.rungs, slots)))
    }

    fn batch_size(&self) -> usize {
        self.rungs[0].capacity
    }

    fn score_kind(&self) -> Option<ScoreKind> {
        self.binding.readout.score_kind()
    }

    fn wiring(&self) -> Option<Wiring> {
        self.wiring.clone()
    }

    fn placement(&self) -> Option<String> {
        Some(self.runtime.placement())
    }
}

impl fmt::Debug for OnnxOracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<usize> = self.rungs.iter().map(|rung| rung.size).collect();
        f.debug_struct("OnnxOracle")
            .field("name", &self.name)
            .field("batch_sizes", &sizes)
            .finish_non_exhaustive()
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> OracleError {
    |cause| OracleError::Read { path: path.into(), cause }
}
