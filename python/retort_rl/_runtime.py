"""Finding the ONNX Runtime that pip installed."""

import importlib.metadata
import os
import re

from . import _native

VARIABLE = "ORT_DYLIB_PATH"
# If both are installed they share their files, and the GPU's is the one that was wanted.
PACKAGES = ("onnxruntime-gpu", "onnxruntime")
OLDEST = (1, 24)
LIBRARY = re.compile(r"libonnxruntime(\.so[.\d]*|[.\d]*\.dylib)|onnxruntime\.dll")


def find_runtime(device: str = "cpu") -> None:
    """Names the installed library to the native half, unless the user has named one, or none with ""."""
    for name in PACKAGES:
        try:
            package = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:
            continue
        libraries = [file for file in package.files or [] if LIBRARY.fullmatch(file.name)]
        if libraries and tuple(map(int, re.findall(r"\d+", package.version)[:2])) >= OLDEST:
            os.environ.setdefault(VARIABLE, str(libraries[0].locate()))
            if name == "onnxruntime-gpu" and device.lower() == "cuda":
                # CUDA's own wheels are in no place that the system's loader searches.
                os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
                importlib.import_module("onnxruntime").preload_dlls()
            return


def runtime() -> str:
    """What runs ONNX models in this process."""
    find_runtime()
    return _native.runtime()
