use retort_neural::Recognizer;
use retort_train::{Choice, Course, Lesson, RecognizerTrainer};

use crate::support::*;

/// Production 0 beats 1 by three to one if the features differ, and loses so otherwise. 2 always beats 3.
fn lessons() -> [Lesson; 4] {
    [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(|features| {
        let (likelier, choice) =
            (usize::from(features[0] == features[1]), |legal: [usize; 2], chosen, count| Choice {
                legal: legal.into(),
                chosen,
                count,
            });
        let choices =
            vec![choice([0, 1], likelier, 3.0), choice([0, 1], 1 - likelier, 1.0), choice([2, 3], 2, 1.0)];
        Lesson { features: features.into(), choices }
    })
}

#[test]
fn it_learns_the_odds_among_legal_productions_and_resumes() {
    let lessons = lessons();
    let start = || {
        RecognizerTrainer::new(
            &lessons,
            4,
            16,
            Course { epochs: 300, learning_rate: 0.02, ..Course::default() },
        )
        .unwrap()
    };
    let (mut whole, mut part) = (start(), start());
    part.advance().unwrap();
    let mut resumed = start().resume(&part.checkpoint().unwrap()).unwrap();
    while whole.advance().unwrap().is_some() {
        resumed.advance().unwrap();
    }
    assert!(whole.to_onnx() == resumed.to_onnx());

    let weights = Recognizer::new(&whole.to_onnx()).unwrap().log_weights(&[0.0, 1.0, 1.0, 1.0]).unwrap();
    assert_close(&[weights[0] - weights[1], weights[5] - weights[4]], &[3f32.ln(); 2], 0.05);
    assert!(weights[2] > weights[3] + 3.0);
}

#[test]
fn bad_lessons_are_refused() {
    let refusal = |change: fn(&mut Lesson)| {
        let mut lessons = lessons();
        change(&mut lessons[1]);
        RecognizerTrainer::new(&lessons, 4, 16, Course::default()).map(drop)
    };
    assert_refused(refusal(|lesson| lesson.features.push(0.0)), "needs 2 finite features");
    assert_refused(refusal(|lesson| lesson.choices[0].chosen = 3), "not legal");
    assert_refused(refusal(|lesson| lesson.choices[0].legal = [0, 4].into()), "only 4 productions");
    assert_refused(refusal(|lesson| lesson.choices[0].count = 0.0), "above 0");
}
