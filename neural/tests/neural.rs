//! Sampling and loading, on stored samples of each format. The T5 is tiny and has random weights.

use std::path::{Path, PathBuf};

use retort_neural::{Constraint, Draw, NeuralError, Recognizer, Sample, Sampler, T5Model, Token, UntilEnd};
use retort_oracles::Device;

const PROMPT: [Token; 3] = [3, 4, 5];
const OPEN: Token = 1;
const CLOSE: Token = 2;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

fn sampler() -> Sampler {
    Sampler::new(&T5Model::load(&sample("t5")).unwrap(), Device::Cpu, 1).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, NeuralError>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}

/// `( X X )`, where each `X` is `a`, `b` or `( c ) ( X )` with a letter inside: 16 sequences, whose forced
/// runs differ in length.
#[derive(Clone)]
struct Terms(Vec<&'static [Token]>);

impl Terms {
    fn new() -> Self {
        Self(vec![&[CLOSE], &[3, 4, OPEN], &[3, 4, OPEN], &[OPEN]])
    }
}

impl Constraint for Terms {
    fn legal(&self, tokens: &mut Vec<Token>) {
        tokens.extend(*self.0.last().unwrap());
    }

    fn push(&mut self, token: Token) {
        let legal = self.0.pop().unwrap();
        assert!(legal.contains(&token));
        if token == OPEN && legal.len() > 1 {
            self.0.extend([&[CLOSE][..], &[3, 4], &[OPEN], &[CLOSE], &[5]]);
        }
    }

    fn is_complete(&self) -> bool {
        self.0.is_empty()
    }
}

fn terms(sampler: &mut Sampler, draw: Draw) -> Vec<Sample> {
    sampler.draw(&PROMPT, Terms::new(), &Draw { temperature: 2.0, ..draw }, || false).unwrap()
}

#[test]
fn sequences_in_a_batch_have_the_chances_that_they_have_alone() {
    let mut sampler = sampler();
    let all = terms(&mut sampler, Draw { distinct: true, ..Draw::default() });
    assert_eq!(all.len(), 16);
    assert!(all.is_sorted_by(|one, other| one.log_chance >= other.log_chance));
    for Sample { tokens, log_chance, .. } in all {
        let (mut constraint, mut expected) = (Terms::new(), 0.0);
        for (row, &token) in sampler.logits(&PROMPT, &tokens).unwrap().chunks(6).zip(&tokens) {
            let weight = |&token: &Token| f64::from(row[token as usize] / 2.0).exp();
            expected += (weight(&token) / constraint.0.last().unwrap().iter().map(weight).sum::<f64>()).ln();
            constraint.push(token);
        }
        assert!(constraint.is_complete() && (log_chance - expected).abs() < 1e-4, "{tokens:?}");
    }
}

#[test]
fn draws_follow_the_chances_and_the_seed() {
    let mut sampler = sampler();
    let mut draw = |seed| terms(&mut sampler, Draw { samples: 4000, seed, ..Draw::default() });
    let samples = draw(0);
    assert_eq!(samples.iter().map(|sample| sample.count).sum::<usize>(), 4000);
    for Sample { count, log_chance, .. } in &samples {
        let expected = 4000.0 * log_chance.exp();
        assert!((*count as f64 - expected).abs() < 4.0 * expected.sqrt() + 1.0, "{count} for {expected}");
    }
    assert!(draw(0) == samples && draw(1) != samples);
}

#[test]
fn distinct_draws_are_a_sample_without_replacement() {
    let mut sampler = sampler();
    let all = terms(&mut sampler, Draw { distinct: true, ..Draw::default() });
    let chances = Vec::from_iter(all.iter().map(|sample| sample.log_chance.exp()));
    // The likeliest is drawn first, or second after some other.
    let expected =
        200.0 * chances[0] * (1.0 + chances[1..].iter().map(|other| other / (1.0 - other)).sum::<f64>());
    let holds_likeliest = |&seed: &u64| {
        let pair = terms(&mut sampler, Draw { samples: 2, distinct: true, seed, ..Draw::default() });
        assert!(pair.len() == 2 && pair[0].tokens != pair[1].tokens);
        pair[0].tokens == all[0].tokens
    };
    let count = (0..200).filter(holds_likeliest).count() as f64;
    assert!((count - expected).abs() < 25.0, "{count} for {expected}");
}

#[test]
fn long_draws_and_dead_ends_are_left_out() {
    let mut sampler = sampler();
    let short = terms(&mut sampler, Draw { distinct: true, max_tokens: 4, ..Draw::default() });
    assert!(short.len() == 4 && short.iter().all(|sample| sample.tokens.len() == 4));
    assert_eq!(sampler.draw(&PROMPT, Terms(vec![&[], &[3, 4]]), &Draw::default(), || false).unwrap(), []);
}

#[test]
fn bad_prompts_and_settings_are_refused() {
    let (mut sampler, usual) = (sampler(), Draw::default);
    let mut draw =
        |prompt: &[Token], legal, draw| sampler.draw(prompt, UntilEnd::new(legal, 2), &draw, || false);
    assert_refused(draw(&[], 6, usual()), "not 0");
    assert_refused(draw(&[3; 4097], 6, usual()), "1 to 4096 tokens, not 4097");
    assert_refused(draw(&[6], 6, usual()), "token 6 is outside");
    assert_refused(draw(&[3], 7, usual()), "token 6 is outside");
    assert_refused(draw(&[3], 6, Draw { samples: 0, ..usual() }), "samples");
    assert_refused(draw(&[3], 6, Draw { temperature: 0.0, ..usual() }), "temperature");
    assert_refused(sampler.draw(&PROMPT, Terms::new(), &usual(), || true), "stopped");
}

#[test]
fn a_model_s_files_are_checked() {
    let model = T5Model::load(&sample("t5")).unwrap();
    assert_eq!(model.tokenizer().encode("( a c )").unwrap(), [OPEN, 3, 5, CLOSE]);
    let changed = |name: &str, change: fn(&[u8]) -> Vec<u8>| {
        let mut files = model.files();
        let (_, bytes) = files.iter_mut().find(|file| file.0 == name).unwrap();
        *bytes = change(bytes).into();
        T5Model::from_files(&files)
    };
    fn edit(text: &[u8], from: &str, to: &str) -> Vec<u8> {
        String::from_utf8_lossy(text).replace(from, to).into()
    }
    changed("model.json", |text| ["\u{feff}".into(), edit(text, "\n", "\r\n")].concat()).unwrap();
    assert_refused(
        changed("model.json", |text| edit(text, "\"format\": 1", "\"format\": 2")),
        "has format 2",
    );
    assert_refused(changed("model.json", |text| edit(text, "\"heads\": 2", "\"heads\": 1")), "model.json");
    assert_refused(changed("model.json", |text| edit(text, "\"tokens\": 6", "\"tokens\": 9")), "model.json");
    assert_refused(changed("decoder.onnx", |bytes| bytes[1..].into()), "decoder.onnx: it is damaged");
    assert_refused(T5Model::load(&sample("absent")), "model.json");
}

#[test]
fn a_stored_recognizer_runs() {
    let bytes = std::fs::read(sample("recognizer.onnx")).unwrap();
    let mut recognizer = Recognizer::new(&bytes).unwrap();
    assert_eq!([recognizer.features(), recognizer.productions()], [2, 4]);
    let weights = recognizer.log_weights(&[0.0, 1.0]).unwrap();
    assert!((weights[0] - weights[1] - 3f32.ln()).abs() < 0.05, "{weights:?}");
    assert_refused(recognizer.log_weights(&[0.0; 3]), "rows of 2 features");
    assert_refused(Recognizer::new(&bytes[..bytes.len() / 2]), "damaged");
    let later = [bytes.strip_suffix(b"1 2 4").unwrap(), b"2 2 4"].concat();
    assert_refused(Recognizer::new(&later), "has format 2");
}
