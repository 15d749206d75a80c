use std::fmt;
use std::sync::Arc;

use crate::{Env, EnvError, Spaces};

type Factory = dyn Fn() -> Result<Box<dyn Env>, EnvError> + Send + Sync;

/// A named recipe for an environment. Rollouts make one instance for each episode in flight.
#[derive(Clone)]
pub struct EnvSpec {
    id: String,
    args: Vec<(String, String)>,
    spaces: Spaces,
    factory: Arc<Factory>,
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
        let factory = Arc::new(move || Ok(Box::new(factory()?) as Box<dyn Env>));
        Ok(Self { id: id.into(), args: Vec::new(), spaces, factory })
    }

    /// Records the keywords that the factory was configured with.
    pub fn with_args(self, args: &[(String, String)]) -> Self {
        Self { args: args.to_vec(), ..self }
    }

    /// Makes an instance, which must be reset before use.
    pub fn make(&self) -> Result<Box<dyn Env>, EnvError> {
        (self.factory)()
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
