//! The operators that have stand-ins on the embedded backend, and near misses that must be left alone.

use crate::model::Model;
use crate::support::{array, arrays, assert_close, play};

#[test]
fn operators_give_what_onnx_says() {
    let cases: [(&str, &[f32]); 12] = [
        ("q = MatMul obs tall", &[22.0, 28.0]),
        ("q = Gemm obs tall pair", &[32.0, 48.0]),
        ("q = Gemm obs wide pair transB=1", &[24.0, 52.0]),
        ("s = MatMul obs tall; q = Add pair s", &[32.0, 48.0]),
        ("s = MatMul obs tall; q = Add s one", &[24.0, 30.0]),
        ("s = MatMul obs tall; q = Sub s pair", &[12.0, 8.0]),
        ("s = MatMul obs tall; t = Add s pair; q = Mul s t", &[704.0, 1344.0]),
        ("s = Mul obs obs; q = Add s obs", &[2.0, 6.0, 12.0]),
        ("q = Gather obs ends axis=1", &[3.0, 1.0]),
        ("q = Gather obs from_the_end axis=1", &[3.0, 2.0]),
        ("e = Equal obs one; q = Cast e to=1", &[0.0, 1.0, 0.0]),
        ("e = Equal obs triple; q = Cast e to=1", &[1.0, 0.0, 1.0]),
    ];
    for (nodes, expected) in cases {
        let six = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        let model = Model::new("obs float N,3", nodes, &format!("q float N,{}", expected.len()))
            .weights("tall", &[3, 2], &six)
            .weights("wide", &[2, 3], &six)
            .weights("one", &[], &[2.0])
            .weights("pair", &[2], &[10.0, 20.0])
            .weights("triple", &[1, 3], &[1.0, 5.0, 3.0])
            .integers("ends", &[2, 0])
            .integers("from_the_end", &[-1, -2]);
        let spaces = array(&[3], expected.len());
        let oracle = model.load(&spaces, "output.kind = 'q_values'").unwrap();
        println!("{nodes}");
        assert_close(
            &play(&oracle, &spaces, &arrays(&spaces, &[&[1.0, 2.0, 3.0]])).unwrap().scores,
            expected,
        );
    }
}
