//! Rewrites that make a graph safe, repeatable or faster on the embedded backend.

use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{AttributeProto, NodeProto};

use super::{Graph, weights};
use crate::graph_writer::GraphWriter;
use crate::onnx::Runtime;

/// tract sums these in an order that depends on each row's address.
const SUMMING: [&str; 4] = ["Softmax", "ReduceSum", "ReduceMean", LAYER_NORM];
const LAYER_NORM: &str = "LayerNormalization";

/// How a graph is rewritten. Every one but `AsExported` also has its lookups guarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// For ONNX Runtime.
    AsExported,
    Guarded,
    /// Each LSTM is one step of plain operators. The graph does not load if a sequence is longer.
    SteppedLstm,
    /// Sums are in `float64` or are matrix products: slower, but every row of a batch is rounded alike.
    SteadySums,
}

impl Tuning {
    /// The one that changes the least.
    pub fn plain(runtime: &Runtime) -> Self {
        if runtime.is_embedded() { Self::Guarded } else { Self::AsExported }
    }
}

/// An embedding whose indices are clamped in the graph and must be checked by the caller.
pub struct Lookup {
    pub table: String,
    pub len: i64,
    /// The value that holds the indices before clamping.
    pub(super) indices: String,
}

impl Graph {
    /// The tunings worth trying, fastest first.
    pub fn tunings(&self, runtime: &Runtime) -> Vec<Tuning> {
        let needs = self.needs(&self.outputs);
        let if_has = |operators, tuning| {
            needs.operator_among(operators).filter(|_| runtime.is_embedded()).map(|_| tuning)
        };
        let tunings = [
            if_has(&["LSTM"], Tuning::SteppedLstm),
            Some(Tuning::plain(runtime)),
            if_has(&SUMMING, Tuning::SteadySums),
        ];
        tunings.into_iter().flatten().collect()
    }

    /// Writes a node, or nodes that do its work.
    pub(super) fn write_tuned(
        &self,
        mut node: NodeProto,
        tuning: Tuning,
        writer: &mut GraphWriter,
    ) -> Result<Option<Lookup>, String> {
        let mut lookup = None;
        if tuning != Tuning::AsExported {
            check_support(&node)?;
            lookup = self.guard_lookup(&mut node, writer);
        }
        match tuning {
            Tuning::SteppedLstm if node.op_type == "LSTM" && write_lstm_step(&node, writer).is_some() => {}
            Tuning::SteadySums
                if node.op_type == LAYER_NORM && self.write_layer_norm(&node, writer).is_some() => {}
            Tuning::SteadySums if node.op_type != LAYER_NORM && SUMMING.contains(&node.op_type.as_str()) => {
                write_wide(node, writer)
            }
            _ => writer.copy_node(&node),
        }
        Ok(lookup)
    }

    /// Clamps computed indices into a constant table, because tract panics on one past its end.
    fn guard_lookup(&self, node: &mut NodeProto, writer: &mut GraphWriter) -> Option<Lookup> {
        let axis = attribute(node, "axis").map_or(0, |axis| axis.i);
        let ("Gather", [table, indices]) = (node.op_type.as_str(), &mut node.input[..]) else { return None };
        let dims = &self.constant(table).filter(|_| self.constant(indices).is_none())?.dims;
        // Beyond 2^24, float32 cannot hold an index.
        let len =
            *dims.get(axis.checked_rem_euclid(dims.len() as i64)? as usize).filter(|&&len| len <= 1 << 24)?;
        let asked = writer.cast(indices, DataType::Float);
        let clamped =
            [("Max", -len), ("Min", len - 1)].into_iter().fold(asked.clone(), |value, (operator, limit)| {
                let limit = writer.floats(&[], vec![limit as f32]);
                writer.node(operator, &[&value, &limit], &[])
            });
        *indices = writer.cast(&clamped, DataType::Int32);
        Some(Lookup { table: table.clone(), len, indices: asked })
    }

    /// Takes the means as matrix products: tract would fuse any other form back into its own kernel.
    fn write_layer_norm(&self, node: &NodeProto, writer: &mut GraphWriter) -> Option<()> {
        let ([x, scale, bias @ ..], [result]) = (&node.input[..], &node.output[..]) else { return None };
        let width = weights::floats(self.constant(scale)?).count();
        if width < 2 || attribute(node, "axis").is_some_and(|axis| axis.i != -1) {
            return None;
        }
        let average = writer.floats(&[width, 1], vec![1.0 / width as f32; width]);
        let epsilon = writer.floats(&[], vec![attribute(node, "epsilon").map_or(1e-5, |epsilon| epsilon.f)]);
        let mut apply = |operator, inputs: &[&str]| writer.node(operator, inputs, &[]);
        let mean = apply("MatMul", &[x, &average]);
        let centred = apply("Sub", &[x, &mean]);
        let squares = apply("Mul", &[&centred, &centred]);
        let variance = apply("MatMul", &[&squares, &average]);
        let variance = apply("Add", &[&variance, &epsilon]);
        let deviation = apply("Sqrt", &[&variance]);
        let normal = apply("Div", &[&centred, &deviation]);
        let scaled = apply("Mul", &[&normal, scale]);
        if let Some(bias) = bias.first().filter(|bias| !bias.is_empty()) {
            apply("Add", &[&scaled, bias]);
        }
        writer.rename_last(&[result]);
        Some(())
    }
}

/// One product for each gate and vectorised activations, where tract's own cell has a scalar loop.
///
/// `None`, with nothing written, for anything but a forward LSTM that is given a state.
fn write_lstm_step(node: &NodeProto, writer: &mut GraphWriter) -> Option<()> {
    let [x, w, r, bias, lengths, h, c] = &node.input[..] else { return None };
    let hidden = attribute(node, "hidden_size")?.i;
    let is_forward = attribute(node, "direction").is_none_or(|direction| direction.s == b"forward");
    let is_time_first = attribute(node, "layout").is_none_or(|layout| layout.i == 0);
    if !is_forward || !is_time_first || !lengths.is_empty() || h.is_empty() || c.is_empty() {
        return None;
    }
    // tract works out whatever depends on the weights alone when it loads the graph.
    let weights = writer.node("Concat", &[w, r], &[("axis", 2)]);
    let weights = writer.reshape(&weights, &[4, hidden, -1]);
    let biases = (!bias.is_empty()).then(|| {
        let halves = writer.reshape(bias, &[2, 4, hidden]);
        let [for_x, for_h] = [0, 1].map(|half| writer.pick(&halves, half));
        writer.node("Add", &[&for_x, &for_h], &[])
    });
    let [x, h, c] = [x, h, c].map(|value| writer.node("Flatten", &[value], &[("axis", 2)]));
    let joined = writer.node("Concat", &[&x, &h], &[("axis", 1)]);
    let [input, output, forget, candidate] = [0, 1, 2, 3].map(|gate| {
        let (weights, bias) =
            (writer.pick(&weights, gate), biases.as_ref().map(|all| writer.pick(all, gate)));
        let operands: Vec<&str> = [&joined, &weights].into_iter().chain(&bias).map(String::as_str).collect();
        let sum = writer.node("Gemm", &operands, &[("transB", 1)]);
        writer.node(if gate == 3 { "Tanh" } else { "Sigmoid" }, &[&sum], &[])
    });
    let kept = writer.node("Mul", &[&forget, &c], &[]);
    let added = writer.node("Mul", &[&input, &candidate], &[]);
    let c = writer.node("Add", &[&kept, &added], &[]);
    let squashed = writer.node("Tanh", &[&c], &[]);
    let h = writer.node("Mul", &[&output, &squashed], &[]);
    let results = [(&h, &[1, 1, -1, hidden][..]), (&h, &[1, -1, hidden]), (&c, &[1, -1, hidden])];
    for (name, (value, shape)) in node.output.iter().zip(results).filter(|(name, _)| !name.is_empty()) {
        writer.reshape(value, shape);
        writer.rename_last(&[name]);
    }
    Some(())
}

fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|attribute| attribute.name == name)
}

fn write_wide(mut node: NodeProto, writer: &mut GraphWriter) {
    let (Some(narrow), Some(result)) = (node.input.first().cloned(), node.output.first().cloned()) else {
        return writer.copy_node(&node);
    };
    node.input[0] = writer.cast(&narrow, DataType::Double);
    let wide = writer.fresh_name();
    node.output[0].clone_from(&wide);
    writer.copy_node(&node);
    writer.node("CastLike", &[&wide, &narrow], &[]);
    writer.rename_last(&[&result]);
}

/// tract ignores these attributes of recurrent layers, and would give wrong answers without a word.
fn check_support(node: &NodeProto) -> Result<(), String> {
    let usual: &[&str] = match node.op_type.as_str() {
        "LSTM" => &["Sigmoid", "Tanh", "Tanh"],
        "GRU" => &["Sigmoid", "Tanh"],
        "RNN" => &["Tanh"],
        _ => return Ok(()),
    };
    let is_ignored = |attribute: &&AttributeProto| match attribute.name.as_str() {
        "activations" => {
            attribute.strings.iter().zip(usual.iter().cycle()).any(|(own, usual)| own != usual.as_bytes())
        }
        "input_forget" => attribute.i != 0,
        name => name == "clip",
    };
    node.attribute.iter().find(is_ignored).map_or(Ok(()), |attribute| {
        Err(format!(
            "its {} sets `{}`, which the embedded backend lacks: set ORT_DYLIB_PATH to use ONNX Runtime",
            node.op_type, attribute.name
        ))
    })
}
