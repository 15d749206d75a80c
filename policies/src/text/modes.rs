use crate::vocabulary::find_name;
use crate::{PolicyError, Position, Program, limits};

/// The modes that a text names, numbered as they first appear.
pub(crate) struct Modes {
    names: Vec<String>,
    /// Where each mode is first named, until a rule is found to set it.
    unset: Vec<Option<Position>>,
}

impl Modes {
    pub fn new() -> Self {
        Self { names: vec![Program::START_MODE.into()], unset: vec![None] }
    }

    /// The number of a mode that is tested here.
    pub fn tested(&mut self, name: &str, at: Position) -> Result<u8, PolicyError> {
        let mode = find_name(&self.names, name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.unset.push(Some(at));
            self.names.len() - 1
        });
        match mode {
            0..limits::MODES => Ok(mode as u8),
            _ => Err(at.error(format!("a program has at most {} modes", limits::MODES))),
        }
    }

    /// The number of a mode that is set here.
    pub fn set(&mut self, name: &str, at: Position) -> Result<u8, PolicyError> {
        let mode = self.tested(name, at)?;
        self.unset[usize::from(mode)] = None;
        Ok(mode)
    }

    /// The names from mode 1 on. A mode that is never set is most likely misspelt, so it is an error.
    pub fn finish(mut self) -> Result<Vec<String>, PolicyError> {
        match self.names.iter().zip(&self.unset).find_map(|(name, at)| Some((name, (*at)?))) {
            Some((name, at)) => Err(at.error(format!("expected a mode that some rule sets, found `{name}`"))),
            None => Ok(self.names.split_off(1)),
        }
    }
}
