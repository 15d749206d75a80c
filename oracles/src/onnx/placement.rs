//! Moving the runtime to a GPU, and choosing whether to.

use std::sync::OnceLock;

use super::device::{Device, start_webgpu};
use super::runtime::{LIBRARY_VARIABLE, Runtime, Started};
use super::session::Session;
use crate::OracleError;
use crate::graph_writer::{Element, GraphWriter};

/// Below this many bytes of weights, `auto` expects a GPU's calls to cost more than they save.
const SMALL_MODEL: u64 = 8 << 20;

impl Runtime {
    /// The runtime on a device. A GPU that is named and absent is an error.
    ///
    /// ```
    /// use retort_oracles::{Device, Runtime};
    ///
    /// assert_eq!(Runtime::on(Device::Cpu)?.device(), Device::Cpu);
    /// assert_ne!(Runtime::on(Device::Auto)?.device(), Device::Auto);
    /// # Ok::<(), retort_oracles::OracleError>(())
    /// ```
    pub fn on(device: Device) -> Result<&'static Self, OracleError> {
        static CUDA: Started = OnceLock::new();
        static WEBGPU: Started = OnceLock::new();
        let cpu = Self::get()?;
        let started = match device {
            Device::Cpu => return Ok(cpu),
            Device::Auto => {
                let mut gpus =
                    [Device::Cuda, Device::WebGpu].into_iter().filter_map(|gpu| Self::on(gpu).ok());
                return Ok(gpus.find(|runtime| runtime.has_real_gpu()).unwrap_or(cpu));
            }
            Device::Cuda => &CUDA,
            Device::WebGpu => &WEBGPU,
        };
        (started.get_or_init(|| cpu.moved_to(device)).as_ref())
            .map_err(|fault| OracleError::Runtime(format!("the device `{device}` is not available: {fault}")))
    }

    /// As [`on`](Self::on), but `auto` keeps a model with under 8 MiB of weights on the CPU.
    #[doc(hidden)]
    pub fn for_model(device: Device, weight_bytes: u64) -> Result<&'static Self, OracleError> {
        Self::on(if device == Device::Auto && weight_bytes < SMALL_MODEL { Device::Cpu } else { device })
    }

    fn moved_to(&self, device: Device) -> Result<Self, String> {
        let library = self.library().ok_or_else(|| {
            format!(
                "the embedded backend runs only on the CPU. Name ONNX Runtime's library in {LIBRARY_VARIABLE}"
            )
        })?;
        let gpu_maker = match device {
            Device::WebGpu => start_webgpu(library, self.environment())?,
            _ => Some("NVIDIA".into()),
        };
        let moved = self.with_device(device, gpu_maker);
        // Only a session loads the drivers and asks them for the card.
        let mut probe = GraphWriter::new("probe");
        let input = probe.input("x", Element::Float, &[Some(1)]);
        let doubled = probe.node("Add", &[&input, &input], &[]);
        probe.output(&doubled, "y", Element::Float, None);
        let advice = if device == Device::Cuda { " (it needs the library of `onnxruntime-gpu`)" } else { "" };
        Session::open(&moved, &probe.into_model(17, &[]), 1).map_err(|fault| fault + advice)?;
        Ok(moved)
    }
}
