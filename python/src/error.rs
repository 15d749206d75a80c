//! Errors in both directions.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use retort_rl::Error;
use retort_rl::envs::EnvError;
use retort_rl::oracles::OracleError;

pyo3::create_exception!(
    retort_rl,
    RetortError,
    PyValueError,
    "Retort refused an input, or could not finish."
);

/// What a binding fails with. An exception from a callback comes out as it went in, with its traceback.
pub struct Raised(PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

pub fn refusal(message: impl ToString) -> PyErr {
    RetortError::new_err(message.to_string().replace("--expect-return", "expect_return"))
}

/// Carries a callback's exception through the library.
pub fn carried(exception: PyErr) -> Box<dyn std::error::Error + Send + Sync> {
    Box::new(exception)
}

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::Env(EnvError::Custom(cause)) | Error::Oracle(OracleError::Custom(cause)) => {
                cause.downcast::<PyErr>().map_or_else(refusal, |exception| *exception)
            }
            other => refusal(other),
        })
    }
}

macro_rules! through_error {
    ($($source:ty),*) => {$(
        impl From<$source> for Raised {
            fn from(error: $source) -> Self {
                Error::from(error).into()
            }
        }
    )*};
}

through_error!(EnvError, OracleError, retort_rl::policies::PolicyError);

impl From<PyErr> for Raised {
    fn from(exception: PyErr) -> Self {
        Self(exception)
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}
