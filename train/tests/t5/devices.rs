//! What a GPU runs, against the hand-written layers. `RETORT_TEST_DEVICE` names the device; it is `cpu` by default.

use retort_neural::{Draw, FeedForward, Shape};
use retort_oracles::{Device, Runtime};
use retort_train::{Course, Examples, T5, T5Trainer};

use crate::exactly::Exactly;
use crate::support::*;

fn device() -> Device {
    std::env::var("RETORT_TEST_DEVICE").map_or(Device::Cpu, |name| name.parse().unwrap())
}

fn shapes() -> [Shape; 2] {
    [tiny(), Shape { feed_forward: FeedForward::GatedGelu, is_tied: false, scales_logits: false, ..tiny() }]
}

#[test]
fn the_export_gives_the_logits_of_training() {
    let (prompt, answer) = (prompts(40, 0).concat(), prompts(8, 1).concat());
    for shape in shapes() {
        let t5 = T5::new(&shape, 0).unwrap();
        let mut sampler = sampler(&t5, device());
        assert_eq!(sampler.runtime().device(), device());
        assert_close(&sampler.logits(&prompt, &answer).unwrap(), &t5.logits(&prompt, &answer).unwrap(), 1e-4);

        let all = Exactly { left: 5, legal: 8 };
        for sample in sampler.draw(&[1], all, &Draw { samples: 20, ..Draw::default() }, || false).unwrap() {
            let logits = t5.logits(&[1], &sample.tokens).unwrap();
            let log = |(row, &token): (&[f32], &u32)| {
                row[token as usize] - row.iter().map(|logit| logit.exp()).sum::<f32>().ln()
            };
            assert_close(
                &[sample.log_chance as f32],
                &[logits.chunks(8).zip(&sample.tokens).map(log).sum()],
                1e-3,
            );
        }
    }
}

#[test]
#[ignore = "needs ORT_DYLIB_PATH"]
fn the_graph_of_an_update_trains_as_the_cpu_does() {
    // One batch an epoch, since the two order batches differently.
    let shapes = shapes().into_iter().chain([Shape { parts: 3, ..tiny() }]);
    for (shape, course) in shapes.zip([Course::compact(), Course::default(), Course::default()]) {
        let mut examples = Examples::default();
        for prompt in prompts(12, 0) {
            let answer = Vec::from_iter(prompt.iter().rev().copied());
            examples.push(&prompt.repeat(shape.parts), &answer, as_long_as(&prompt)).unwrap();
        }
        let course = Course { epochs: 6, ..course };
        let trainer = |runtime| {
            T5Trainer::through(T5::new(&shape, 0).unwrap(), &examples, course.clone(), runtime, 1).unwrap()
        };
        let (expected, expected_losses) = finish(trainer(None));
        assert!(expected_losses[5] < 0.9 * expected_losses[0]);

        let runtime = Some(Runtime::on(device()).unwrap());
        let mut first = trainer(runtime);
        let mut losses = Vec::from_iter((0..3).map(|_| first.advance(|| false).unwrap().unwrap().loss));
        let (t5, rest) = finish(trainer(runtime).resume(&first.checkpoint().unwrap()).unwrap());
        losses.extend(rest);
        assert_close(&losses, &expected_losses, 1e-4);
        assert_close(
            &t5.logits(&[1, 2, 3], &[3, 2, 7]).unwrap(),
            &expected.logits(&[1, 2, 3], &[3, 2, 7]).unwrap(),
            1e-3,
        );
    }
}

#[test]
fn tokens_of_several_parts_give_the_same_logits_in_any_order_of_the_parts() {
    let t5 = T5::new(&Shape { parts: 3, ..tiny() }, 0).unwrap();
    let (mut sampler, expected) = (sampler(&t5, device()), t5.logits(&[1, 2, 3, 4, 4, 5], &[3, 7]).unwrap());
    assert_close(&sampler.logits(&[3, 1, 2, 4, 5, 4], &[3, 7]).unwrap(), &expected, 1e-4);
    assert_refused(sampler.logits(&[1, 2, 3, 4], &[3]), "must have 3 parts");
}

#[test]
fn a_gpu_is_used_or_refused() {
    let (t5, examples) = (T5::new(&tiny(), 0).unwrap(), reversals(1, 0));
    for gpu in [Device::Cuda, Device::WebGpu] {
        match T5Trainer::new(t5.clone(), &examples, Course::default(), gpu, 1) {
            Ok(trainer) => assert!(trainer.placement().starts_with(&gpu.to_string())),
            refusal => assert_refused(refusal, &format!("the device `{gpu}` is not available")),
        }
    }
}
