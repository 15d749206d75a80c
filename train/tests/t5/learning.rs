use std::sync::atomic::{AtomicUsize, Ordering};

use retort_neural::{Draw, Shape};
use retort_oracles::Device;
use retort_train::{Course, Examples, Optimiser, T5, T5Trainer};

use crate::support::*;

fn trainer(examples: &Examples, course: Course, threads: usize) -> T5Trainer<'_> {
    T5Trainer::new(T5::new(&tiny(), 0).unwrap(), examples, course, Device::Cpu, threads).unwrap()
}

#[test]
fn it_learns_to_reverse_prompts_and_its_export_does_too() {
    let solved = |t5: &T5| {
        let (mut sampler, draw) = (sampler(t5, Device::Cpu), Draw { samples: 1, ..Draw::default() });
        let solves = |prompt: &&Vec<_>| {
            let samples = sampler.draw(prompt, as_long_as(prompt), &draw, || false).unwrap();
            samples[0].tokens.iter().eq(prompt.iter().rev())
        };
        prompts(30, 1).iter().filter(solves).count()
    };
    let (examples, course) = (reversals(16_000, 0), Course { batch: 32, ..Course::compact() });
    let (t5, _) = finish(trainer(&examples, course, 2));
    let (trained, untrained) = (solved(&t5), solved(&T5::new(&tiny(), 0).unwrap()));
    assert!(trained >= 24 && untrained <= 3, "{trained} and {untrained} of 30");
}

#[test]
fn threads_stops_and_checkpoints_change_nothing() {
    let (examples, course) = (reversals(70, 0), Course { epochs: 2, batch: 32, ..Course::compact() });
    let (expected, _) = finish(trainer(&examples, course.clone(), 1));

    let mut first = trainer(&examples, course.clone(), 3);
    first.advance(|| false).unwrap().unwrap();
    let asked = AtomicUsize::new(0);
    assert!(first.advance(|| asked.fetch_add(1, Ordering::Relaxed) > 100).unwrap().is_none());
    assert_eq!(
        first.advance(|| false).unwrap().map(|progress| (progress.updates, progress.total)),
        Some((2, 6))
    );
    let checkpoint = first.checkpoint().unwrap();
    let (resumed, losses) = finish(trainer(&examples, course.clone(), 2).resume(&checkpoint).unwrap());
    assert_eq!(losses.len(), 4);
    assert!(resumed.export(no_words()).unwrap().files() == expected.export(no_words()).unwrap().files());

    assert_refused(
        trainer(&reversals(70, 1), course.clone(), 1).resume(&checkpoint),
        "is of a run with `data",
    );
    assert_refused(
        trainer(&examples, Course::default(), 1).resume(&checkpoint),
        "`epochs: 2`, not `epochs: 1`",
    );
    let later = [&checkpoint[..18], &[2], &checkpoint[19..]].concat();
    assert_refused(trainer(&examples, course.clone(), 1).resume(&later), "has format 2");
    assert_refused(trainer(&examples, course, 1).resume(&checkpoint[..999]), "damaged");
}

#[test]
fn the_sample_of_a_checkpoint_still_resumes() {
    let shape = Shape { width: 2, heads: 1, head_width: 2, units: 2, buckets: 4, ..tiny() };
    let mut examples = Examples::default();
    examples.push(&[1, 2], &[2, 1], as_long_as(&[1, 2])).unwrap();
    let course = Course { epochs: 3, batch: 32, optimiser: Optimiser::Adam, learning_rate: 0.01, seed: 0 };
    let trainer = T5Trainer::new(T5::new(&shape, 0).unwrap(), &examples, course, Device::Cpu, 1).unwrap();
    let sample = std::fs::read(fixture("sample.checkpoint")).unwrap();
    let mut trainer = trainer.resume(&sample).unwrap();
    assert!(trainer.checkpoint().unwrap() == sample);
    let (_, losses) = finish(trainer);
    assert!(losses.len() == 2 && losses[1] < losses[0], "{losses:?}");
}

#[test]
fn the_loss_counts_only_choices_among_legal_tokens() {
    let (t5, mut examples) = (T5::new(&tiny(), 0).unwrap(), Examples::default());
    examples.push_masked(&[1, 2], &[3, 4], vec![&[3][..], &[7, 4]]).unwrap();
    let logits = &t5.logits(&[1, 2], &[3, 4]).unwrap()[8..];
    assert_close(&[t5.loss(&examples).unwrap()], &[(logits[7] - logits[4]).exp().ln_1p()], 1e-5);
}

#[test]
fn an_export_gives_back_its_weights_and_can_grow() {
    for is_tied in [true, false] {
        let first = T5::new(&Shape { is_tied, ..tiny() }, 5).unwrap();
        let mut t5 = T5::from_model(&first.export(no_words()).unwrap()).unwrap();
        assert_eq!([t5.add_token(&[3]).unwrap(), t5.add_token(&[1, 2]).unwrap()], [8, 9]);
        // Token 8 is a twin of token 3, both as an input and as an output.
        let (old, new) = (first.logits(&[3, 1], &[3, 2]).unwrap(), t5.logits(&[8, 1], &[8, 2]).unwrap());
        for (old, new) in old.chunks(8).zip(new.chunks(10)) {
            assert_close(&new[..9], &[old, &[old[3]]].concat(), 1e-5);
        }
    }
}

#[test]
fn bad_examples_shapes_and_courses_are_refused() {
    let (t5, mut examples) = (T5::new(&tiny(), 0).unwrap(), Examples::default());
    let start =
        |examples: &Examples, course| T5Trainer::new(t5.clone(), examples, course, Device::Cpu, 1).map(drop);
    assert_refused(start(&examples, Course::default()), "no examples");
    assert_refused(examples.push(&[1], &[7], as_long_as(&[1])), "token 7 is not legal at place 0");
    assert_refused(examples.push(&[1], &[1, 1], as_long_as(&[1])), "not legal at place 1");
    assert_refused(examples.push(&[1], &[1], as_long_as(&[1, 1])), "before it is complete");
    examples.push(&[1], &[1], as_long_as(&[1])).unwrap();
    assert_refused(start(&examples, Course { batch: 0, ..Course::default() }), "at least 1");
    assert_refused(
        start(&examples, Course { learning_rate: f32::NAN, ..Course::default() }),
        "learning rate",
    );
    examples.push(&[8], &[1], as_long_as(&[1])).unwrap();
    assert_refused(start(&examples, Course::default()), "token 8 is outside the model's 8 tokens");
    assert_refused(t5.logits(&[1; 4097], &[1]), "1 to 4096 tokens, not 4097");
    assert_refused(T5::new(&Shape { heads: 0, ..tiny() }, 0), "`heads` must be from 1");
    assert_refused(
        T5::new(&Shape { width: 1 << 14, ..Shape::small(1 << 20) }, 0),
        "at most 500000000 weights",
    );
}
