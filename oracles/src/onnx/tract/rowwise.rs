//! Stand-ins for the operators in which a small policy spends its time. tract's own are not vectorised on x86.

use tract_onnx::tract_core::internal::*;

use super::product::Product;

/// An operator that works along the last axis, and gives `float32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rowwise {
    pub work: Work,
    /// That of the output.
    pub shape: TVec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Dense(Arc<Product>),
    /// A cast from bytes or truth values.
    Widen,
    /// These columns of each row.
    Pick(Vec<usize>),
    /// 1 where a row equals the floats with these bits, and 0 elsewhere.
    Match(Vec<u32>),
    /// Of two inputs of one shape.
    Add,
    Multiply,
}

impl Work {
    /// How many of the operator's inputs it reads. The others were constants.
    pub fn inputs(&self) -> usize {
        if matches!(self, Self::Add | Self::Multiply) { 2 } else { 1 }
    }
}

impl Op for Rowwise {
    fn name(&self) -> StaticName {
        "Rowwise".into()
    }

    op_as_typed_op!();
}

impl EvalOp for Rowwise {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, mut inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        // The first of two inputs is overwritten, which copies it only if something else reads it.
        let is_binary = self.work.inputs() == 2;
        let mut output =
            if is_binary { inputs.remove(0).into_tensor() } else { Tensor::zero::<f32>(&self.shape)? };
        let (input, mut plain) = (inputs[0].try_as_plain_ram()?, output.try_as_plain_ram_mut()?);
        let out = plain.as_slice_mut::<f32>()?;
        let rows = || {
            let depth = inputs[0].shape().last().context("a row has an axis")?;
            TractResult::Ok(input.as_slice::<f32>()?.chunks_exact(*depth))
        };
        match &self.work {
            Work::Dense(product) => product.apply(input.as_slice()?, out),
            Work::Widen if inputs[0].datum_type() == DatumType::Bool => {
                update(out, input.as_slice::<bool>()?, |_, truth| truth.into());
            }
            Work::Widen => update(out, input.as_slice::<u8>()?, |_, byte| byte.into()),
            Work::Pick(columns) => match columns[..] {
                [column] => out.iter_mut().zip(rows()?).for_each(|(to, row)| *to = row[column]),
                _ => (out.chunks_exact_mut(columns.len()).zip(rows()?))
                    .for_each(|(out, row)| update(out, columns, |_, column| row[column])),
            },
            Work::Match(wanted) => {
                out.copy_from_slice(input.as_slice()?);
                for row in out.chunks_exact_mut(wanted.len()) {
                    update(row, wanted, |value, bits| (value == f32::from_bits(bits)).into());
                }
            }
            Work::Add => update(out, input.as_slice::<f32>()?, |first, second| first + second),
            Work::Multiply => update(out, input.as_slice::<f32>()?, |first, second| first * second),
        }
        Ok(tvec!(output.into()))
    }
}

fn update<T: Copy>(values: &mut [f32], others: &[T], change: impl Fn(f32, T) -> f32) {
    values.iter_mut().zip(others).for_each(|(value, &other)| *value = change(*value, other));
}

impl TypedOp for Rowwise {
    fn output_facts(&self, _: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(f32::fact(&self.shape)))
    }

    as_op!();
}
