use std::fmt;
use std::sync::Arc;

use crate::instances::Instances;
use crate::{ActionSpace, Env, EnvError, Spaces};

/// A function that makes an environment, with the environment's type hidden.
trait Factory: Send + Sync {
    fn one(&self) -> Result<Box<dyn Env>, EnvError>;
    fn many(&self, count: usize) -> Result<Box<dyn Instances>, EnvError>;
}

impl<E: Env + 'static, F: Fn() -> Result<E, EnvError> + Send + Sync> Factory for F {
    fn one(&self) -> Result<Box<dyn Env>, EnvError> {
        Ok(Box::new(self()?))
    }

    fn many(&self, count: usize) -> Result<Box<dyn Instances>, EnvError> {
        Ok(Box::new((0..count).map(|_| self()).collect::<Result<Vec<E>, _>>()?))
    }
}

/// A named recipe for an environment. Rollouts make one instance for each episode in flight.
#[derive(Clone)]
pub struct EnvSpec {
    id: String,
    args: Vec<(String, String)>,
    parts: Vec<EnvSpec>,
    spaces: Spaces,
    step_budget: Option<usize>,
    factory: Arc<dyn Factory>,
}

impl EnvSpec {
    /// Wraps a factory, which is called once here to read the spaces.
    pub fn new<E: Env + 'static>(
        id: impl Into<String>,
        factory: impl Fn() -> Result<E, EnvError> + Send + Sync + 'static,
    ) -> Result<Self, EnvError> {
        let mut env = factory()?;
        let spaces =
            Spaces { observation: env.observation_space().clone(), action: env.action_space().clone() };
        env.close();
        let (id, factory) = (id.into(), Arc::new(factory));
        Ok(Self { id, args: Vec::new(), parts: Vec::new(), spaces, step_budget: None, factory })
    }

    /// Records the keywords that the factory was configured with.
    pub fn with_args(self, args: &[(String, String)]) -> Self {
        Self { args: args.to_vec(), ..self }
    }

    /// Gives the actions other names.
    pub fn with_action_names(mut self, names: &[String]) -> Result<Self, EnvError> {
        let (given, expected) = (names.len(), self.spaces.action.count());
        if given != expected {
            return Err(EnvError::WrongLength { what: "the list of action names", given, expected });
        }
        self.spaces.action = ActionSpace::named(names).with_basic(self.spaces.action.basic());
        Ok(self)
    }

    /// Declares it slow: a distillation is to spend about this many steps before its check, on one thread.
    pub fn with_step_budget(self, steps: usize) -> Self {
        Self { step_budget: Some(steps.max(1)), ..self }
    }

    /// The steps that a distillation may spend, if it is slow.
    pub fn step_budget(&self) -> Option<usize> {
        self.step_budget
    }

    /// Notes the parts of a mixture, which is as slow as the slowest of them.
    pub(crate) fn made_of(self, parts: Vec<Self>) -> Self {
        Self { step_budget: parts.iter().filter_map(Self::step_budget).min(), parts, ..self }
    }

    /// The environments of a mixture, or else this one alone.
    pub fn parts(&self) -> &[Self] {
        if self.parts.is_empty() { std::slice::from_ref(self) } else { &self.parts }
    }

    /// Makes an instance, which must be reset before use.
    pub fn make(&self) -> Result<Box<dyn Env>, EnvError> {
        self.factory.one()
    }

    pub(crate) fn make_many(&self, count: usize) -> Result<Box<dyn Instances>, EnvError> {
        self.factory.many(count)
    }

    /// The environment's name.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The keywords that it was made with, as names and values.
    pub fn args(&self) -> &[(String, String)] {
        &self.args
    }

    /// The spaces of every instance.
    pub fn spaces(&self) -> &Spaces {
        &self.spaces
    }
}

impl fmt::Display for EnvSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)?;
        self.args.iter().try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

impl fmt::Debug for EnvSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EnvSpec({self})")
    }
}
