//! Noting each call while a term is reduced.

use super::Primitive;
use super::call_log::{CallLog, Callee, Guard, Logged};
use super::reduce::Reducer;
use super::value::{Value, ValueId};
use crate::Position;

/// Later calls are not logged.
const MOST_CALLS: usize = 5000;

impl Reducer<'_> {
    fn open_log(&mut self) -> Option<&mut CallLog> {
        self.log.as_mut().filter(|log| log.calls.len() + log.guards.len() < MOST_CALLS)
    }

    /// Runs `inner` as a stretch that counts only if `needs` is met.
    pub(super) fn guarded<T>(
        &mut self,
        needs: Option<(ValueId, bool)>,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(log) = self.open_log() else { return inner(self) };
        let outer = log.guard.replace(log.guards.len());
        log.guards.push(Guard { outer, needs });
        let result = inner(self);
        self.log.iter_mut().for_each(|log| log.guard = outer);
        result
    }

    /// Works out a function's next argument, which `if`, `and` and `or` may not need.
    pub(super) fn as_argument_of<T>(&mut self, function: ValueId, inner: impl FnOnce(&mut Self) -> T) -> T {
        let Value::Partial(primitive, given, _) = &self.values[function] else { return inner(self) };
        match (primitive, primitive.needs(given.len())) {
            (_, Some(wanted)) => self.guarded(Some((given[0], wanted)), inner),
            // These put their test to other observations.
            (Primitive::Previously | Primitive::Ever, _) => self.guarded(None, inner),
            _ => inner(self),
        }
    }

    pub(super) fn note_function(&mut self, value: ValueId, at: Position) -> ValueId {
        self.log.iter_mut().for_each(|log| _ = log.functions.insert(value, (at, Vec::new())));
        value
    }

    /// Logs `apply`, if it gives a primitive or a library function its last argument.
    pub(super) fn logged<E>(
        &mut self,
        function: ValueId,
        argument: ValueId,
        apply: impl FnOnce(&mut Self) -> Result<ValueId, E>,
    ) -> Result<ValueId, E> {
        let known =
            self.log.as_ref().and_then(|log| match (log.functions.get(&function), &self.values[function]) {
                (Some((at, given)), _) => Some((Callee::Function(*at), given.clone())),
                (None, Value::Partial(primitive, given, _)) => {
                    Some((Callee::Primitive(*primitive), given.clone()))
                }
                _ => None,
            });
        let first_new = self.values.len();
        let Some(((callee, mut arguments), log)) = known.zip(self.open_log()) else { return apply(self) };
        arguments.push(argument);
        let index = log.calls.len();
        log.calls.push(Logged { callee, arguments, result: argument, depth: log.depth, guard: log.guard });
        log.depth += 1;
        let result = apply(self)?;
        let wants_more =
            result >= first_new && matches!(self.values[result], Value::Closure(..) | Value::Partial(..));
        if let Some(log) = &mut self.log {
            (log.depth, log.calls[index].result) = (log.depth - 1, result);
            let is_last = log.calls.len() == index + 1;
            if let (Some(call), Callee::Function(at)) = (log.calls.pop_if(|_| wants_more && is_last), callee)
            {
                log.functions.insert(result, (at, call.arguments));
            }
        }
        Ok(result)
    }
}
