//! The devices that ONNX Runtime can run a graph on, and how each is found.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ort::environment::Environment;
use ort::memory::{AllocationDevice, AllocatorType, DeviceType, MemoryInfo, MemoryType};
use ort::session::builder::SessionBuilder;

const PLUGIN_VARIABLE: &str = "RETORT_WEBGPU_PLUGIN";
const WEBGPU_PROVIDER: &str = "WebGpuExecutionProvider";

/// Where a network is asked to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// CUDA, else WebGPU on a real GPU, else the CPU. A small model stays on the CPU, except in training.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The first NVIDIA GPU, through ONNX Runtime's CUDA provider.
    Cuda,
    /// Any GPU, through ONNX Runtime's WebGPU plugin.
    WebGpu,
}

impl Device {
    const NAMES: [(Self, &str); 4] =
        [(Self::Auto, "auto"), (Self::Cpu, "cpu"), (Self::Cuda, "cuda"), (Self::WebGpu, "webgpu")];

    /// Whether it names a GPU.
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::Cuda | Self::WebGpu)
    }

    /// Makes the builder's session run here.
    pub(super) fn attach(self, builder: SessionBuilder, within: &Environment) -> ort::Result<SessionBuilder> {
        Ok(match self {
            // TensorFloat-32, the default, keeps only three digits of each factor.
            Self::Cuda => builder.with_execution_providers([ort::ep::CUDA::default()
                .with_tf32(false)
                .build()
                .error_on_failure()])?,
            Self::WebGpu => builder.with_devices([webgpu_adapter(within)?], None)?,
            Self::Auto | Self::Cpu => builder,
        })
    }

    /// Lends `then` the device's own memory, unless that is the host's.
    pub(super) fn with_memory<T>(
        self,
        within: &Environment,
        then: impl FnOnce(Option<&MemoryInfo<'_>>) -> ort::Result<T>,
    ) -> ort::Result<T> {
        match self {
            Self::Cuda => then(Some(&MemoryInfo::new(
                AllocationDevice::CUDA,
                0,
                AllocatorType::Device,
                MemoryType::Default,
            )?)),
            Self::WebGpu => then(Some(&webgpu_adapter(within)?.memory_info(false))),
            Self::Auto | Self::Cpu => then(None),
        }
    }
}

impl FromStr for Device {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|&(device, _)| device).ok_or("expected auto, cpu, cuda or webgpu")
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::NAMES.iter().filter(|(device, _)| device == self).try_for_each(|(_, name)| f.write_str(name))
    }
}

/// Loads the WebGPU plugin. It returns the GPU's maker, or `None` for an adapter that the CPU emulates.
pub(super) fn start_webgpu(runtime_library: &Path, within: &Environment) -> Result<Option<String>, String> {
    let named = std::env::var_os(PLUGIN_VARIABLE).filter(|path| !path.is_empty());
    let plugin = named.map_or_else(|| plugin_beside(runtime_library), PathBuf::from);
    let plugin = plugin.canonicalize().map_err(|_| {
        format!(
            "there is no plugin at {}: run `pip install onnxruntime-ep-webgpu`, or name its library in \
             {PLUGIN_VARIABLE}",
            plugin.display()
        )
    })?;
    let find = || {
        within.register_ep_library("retort-webgpu", &plugin)?;
        let hardware = webgpu_adapter(within)?.hardware_device();
        (hardware.ty() == DeviceType::GPU).then(|| hardware.vendor().map(String::from)).transpose()
    };
    find().map_err(|error| error.to_string())
}

/// Where pip puts the plugin, given `site-packages/onnxruntime/capi/LIBRARY`.
fn plugin_beside(runtime_library: &Path) -> PathBuf {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    let name = format!("{DLL_PREFIX}onnxruntime_providers_webgpu{DLL_SUFFIX}");
    runtime_library.with_file_name("../../onnxruntime_ep_webgpu").join(name)
}

/// The plugin registers without a GPU too, and then offers no device.
fn webgpu_adapter(within: &Environment) -> ort::Result<ort::device::Device<'_>> {
    let found = within.devices().find(|device| device.ep().is_ok_and(|name| name == WEBGPU_PROVIDER));
    found.ok_or_else(|| ort::Error::new("the plugin found no GPU"))
}
