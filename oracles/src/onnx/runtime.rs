use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ort::environment::Environment;

use super::device::Device;
use crate::OracleError;

pub(super) const LIBRARY_VARIABLE: &str = "ORT_DYLIB_PATH";

/// What runs ONNX graphs in this process, on one device: ONNX Runtime if `ORT_DYLIB_PATH` names it, else the
/// embedded tract.
#[derive(Clone, Debug)]
pub struct Runtime {
    library: Option<PathBuf>,
    environment: Environment,
    device: Device,
    /// Who made the GPU, if it is a real one.
    gpu_maker: Option<String>,
}

pub(super) type Started = OnceLock<Result<Runtime, String>>;

impl Runtime {
    /// The runtime on the CPU. It starts on the first call, and later calls give the same answer, even after
    /// a failure.
    pub fn get() -> Result<&'static Self, OracleError> {
        // ort allows one attempt: after a failed load it takes the library for loaded.
        static CPU: Started = OnceLock::new();
        CPU.get_or_init(Self::start).as_ref().map_err(|fault| OracleError::Runtime(fault.clone()))
    }

    /// The device in use, which is never `auto`.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The device in use and what drives it, for people to read.
    pub fn placement(&self) -> String {
        let hardware = match &self.gpu_maker {
            Some(maker) => format!(" (a GPU by {maker})"),
            None if self.device.is_gpu() => " (a software adapter on the CPU)".into(),
            None => String::new(),
        };
        format!("{}{hardware}, through {self}", self.device)
    }

    /// The ONNX Runtime library in use, or `None` for the embedded backend.
    pub fn library(&self) -> Option<&Path> {
        self.library.as_deref()
    }

    pub(super) fn is_embedded(&self) -> bool {
        self.library.is_none()
    }

    pub(super) fn environment(&self) -> &Environment {
        &self.environment
    }

    pub(super) fn has_real_gpu(&self) -> bool {
        self.gpu_maker.is_some()
    }

    pub(super) fn with_device(&self, device: Device, gpu_maker: Option<String>) -> Self {
        Self { device, gpu_maker, ..self.clone() }
    }

    fn start() -> Result<Self, String> {
        let library = std::env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let builder = if let Some(path) = &library {
            disable_telemetry();
            // ort would look for a relative path beside the executable first.
            ort::init_from(path.canonicalize().as_ref().unwrap_or(path)).map_err(|error| {
                format!(
                    "{LIBRARY_VARIABLE} is {}, which is not a usable ONNX Runtime library: {}. \
                     Name a library of version 1.{} or later, or unset it to use the embedded backend",
                    path.display(),
                    load_fault(&error),
                    ort::MINOR_VERSION
                )
            })?
        } else {
            ort::set_api(ort_tract::api());
            ort::init()
        };
        let environment = builder.with_telemetry(false).build();
        let environment = environment.map_err(|error| format!("the ONNX runtime did not start: {error}"))?;
        Ok(Self { library, environment, device: Device::Cpu, gpu_maker: None })
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.library {
            Some(path) => write!(f, "ONNX Runtime ({})", path.display()),
            None => f.write_str("the embedded backend (tract)"),
        }
    }
}

/// ort's own message leaves out what the system's loader said.
fn load_fault(error: &ort::LoadDynamicError) -> String {
    match error {
        ort::LoadDynamicError::Dlopen { error, .. } => {
            std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
        }
        other => other.to_string(),
    }
}

/// The library reads this variable as it starts, before its API can be asked to turn telemetry off.
#[allow(unsafe_code)]
fn disable_telemetry() {
    const VARIABLE: &str = "ORT_DISABLE_TELEMETRY";
    if std::env::var_os(VARIABLE).is_none_or(|value| value != "1") {
        // SAFETY: `std::env` locks out Rust's readers, and the library that will read it is not loaded yet.
        // A host whose own C threads read the environment sets the variable beforehand, which skips this.
        unsafe { std::env::set_var(VARIABLE, "1") };
    }
}
