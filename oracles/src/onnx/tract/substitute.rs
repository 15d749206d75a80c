//! Finds the operators in a graph that have a faster stand-in.

use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::array::{Gather, Slice};
use tract_onnx::tract_core::ops::binary::{BinMiniOp, TypedBinOp};
use tract_onnx::tract_core::ops::cast::Cast;
use tract_onnx::tract_core::ops::einsum::EinSum;
use tract_onnx::tract_core::ops::logic::CompEq;
use tract_onnx::tract_core::ops::math::{Add, Mul};
use tract_onnx::tract_core::optim::Optimizer;

use super::product::Product;
use super::rowwise::{Rowwise, Work};

/// Puts in the stand-ins, in a model whose shapes are fixed. Whatever has none is left to tract.
pub(super) fn substitute(model: &mut TypedModel) -> TractResult<()> {
    Optimizer::prop_consts().optimize(model)?;
    for id in model.eval_order()? {
        let node = model.node(id);
        let Some((work, last)) = stand_in(model, node) else { continue };
        let result = &last.outputs[0].fact;
        let (Some(shape), DatumType::F32) = (result.shape.as_concrete(), result.datum_type) else { continue };
        let mut patch = TypedModelPatch::default();
        let inputs = patch.taps(model, &node.inputs[..work.inputs()])?;
        let op = Rowwise { work, shape: shape.into() };
        let output = patch.wire_node(format!("{}.rowwise", node.name), op, &inputs)?[0];
        patch.shunt_outside(model, last.id.into(), output)?;
        patch.apply(model)?;
    }
    model.compact()
}

/// What does a node's work, and the node whose output that gives: itself, or its reader.
fn stand_in<'a>(model: &'a TypedModel, node: &'a TypedNode) -> Option<(Work, &'a TypedNode)> {
    let (facts, [output]) = (model.node_input_facts(node.id).ok()?, &node.outputs[..]) else { return None };
    let input = facts.first().filter(|input| input.konst.is_none())?;
    let (&depth, leading) = input.shape.as_concrete()?.split_last().filter(|(depth, _)| **depth > 0)?;
    let (is_as_input, reader) = (output.fact.shape == input.shape, only_reader(model, node));
    let pick = |axis: usize, columns: Vec<usize>| {
        let is_inside = !columns.is_empty() && columns.iter().all(|&column| column < depth);
        (axis == leading.len() && is_inside).then_some((Work::Pick(columns), node))
    };
    match (input.datum_type, &facts[1..]) {
        (DatumType::U8 | DatumType::Bool, []) if node.op_is::<Cast>() => Some((Work::Widen, node)),
        (DatumType::F32, []) if let Some(Slice { axis, start, end }) = node.op_as() => {
            pick(*axis, (start.to_usize().ok()?..end.to_usize().ok()?.min(depth + 1)).collect())
        }
        (DatumType::F32, [indices]) if let Some(Gather { axis, .. }) = node.op_as() => {
            let indices = constant::<i64>(indices)?.iter().map(|&index| index.try_into().ok());
            pick(*axis, indices.collect::<Option<_>>()?)
        }
        (DatumType::F32, [weights]) if let Some(product) = node.op_as() => {
            let (is_transposed, weights) = (weights_are_transposed(product)?, constant::<f32>(weights)?);
            let width =
                *output.fact.shape.as_concrete()?.last().filter(|&width| depth * width == weights.len())?;
            let zeros = vec![0.0; width];
            let biased = reader.and_then(|add| Some((bias(model, node, add, width)?, add)));
            let (bias, last) = biased.unwrap_or((&zeros, node));
            let weight = |row, column| {
                weights[if is_transposed { column * depth + row } else { row * width + column }]
            };
            Some((Work::Dense(Product::new(depth, bias, weight)?.into()), last))
        }
        (DatumType::F32, [wanted]) if is_binary::<CompEq>(node) && is_as_input => {
            let row = constant_row(wanted, depth).or_else(|| constant_row(wanted, 1))?;
            let bits = row.iter().cycle().take(depth).map(|value| value.to_bits());
            Some((Work::Match(bits.collect()), reader.filter(|reader| reader.op_is::<Cast>())?))
        }
        (DatumType::F32, [other]) if other.datum_type == DatumType::F32 && other.shape == input.shape => {
            let work = is_binary::<Add>(node).then_some(Work::Add);
            Some((work.or(is_binary::<Mul>(node).then_some(Work::Multiply))?, node))
        }
        _ => None,
    }
}

/// `None` unless it multiplies the first input's last axis by a matrix, and keeps the other axes in order.
fn weights_are_transposed(product: &EinSum) -> Option<bool> {
    let (inputs, outputs) = product.axes.to_strs();
    let ([rows, weights], [sums]) = (&inputs[..], &outputs[..]) else { return None };
    let (summed, column) = (rows.chars().last()?, sums.chars().last()?);
    let leading = rows.strip_suffix(summed).filter(|own| sums.strip_suffix(column) == Some(own))?;
    let is_plain = summed != column && !leading.contains([summed, column]);
    let order = [[summed, column], [column, summed]].iter().position(|axes| weights.chars().eq(*axes))?;
    is_plain.then_some(order == 1)
}

/// The constant row that `add` adds to a node's output.
fn bias<'a>(model: &'a TypedModel, node: &TypedNode, add: &TypedNode, width: usize) -> Option<&'a [f32]> {
    let is_add = is_binary::<Add>(add) && add.outputs[0].fact.shape == node.outputs[0].fact.shape;
    let other = add.inputs.iter().find(|input| is_add && input.node != node.id)?;
    constant_row(model.outlet_fact(*other).ok()?, width)
}

fn only_reader<'a>(model: &'a TypedModel, node: &TypedNode) -> Option<&'a TypedNode> {
    let [reader] = node.outputs[0].successors[..] else { return None };
    (!model.outputs.contains(&node.id.into())).then(|| model.node(reader.node))
}

fn is_binary<T: BinMiniOp>(node: &TypedNode) -> bool {
    node.op_as::<TypedBinOp>().is_some_and(|op| op.0.is::<T>())
}

fn constant<T: Datum>(fact: &TypedFact) -> Option<&[T]> {
    fact.konst.as_ref()?.as_plain_ram()?.as_slice().ok()
}

/// A constant whose numbers all lie along its last axis.
fn constant_row(fact: &TypedFact, len: usize) -> Option<&[f32]> {
    let last = fact.shape.as_concrete()?.last().copied().unwrap_or(1);
    constant(fact).filter(|values| values.len() == len && last == len)
}
