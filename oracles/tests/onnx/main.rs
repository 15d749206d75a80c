//! ONNX oracles. Run these twice: as they are, and with `ORT_DYLIB_PATH` naming ONNX Runtime.

mod batching;
mod descriptions;
mod exports;
mod files;
mod inputs;
mod model;
mod operators;
mod outputs;
mod runtime;
mod state;
mod support;
