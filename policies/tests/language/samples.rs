//! Files of format 1, which every later release must read as this one does.

use retort_envs::{ActionSpace, BoxSpace, Discrete, ObservationSpace, Space, Spaces, ViewSpace};
use retort_policies::{
    Atom, Condition, Decision, Notation, Outcome, PolicyFile, Region, Test, Thing, Vocabulary, Weighted,
};

const RULES: &str = include_str!("samples/everything.policy");
const LISP: &str = include_str!("samples/everything.lisp");

fn vocabulary() -> Vocabulary {
    let observation = ObservationSpace::dict([
        ("image", Space::View(ViewSpace::minigrid(5))),
        ("direction", Discrete::named(["east", "south", "west", "north"]).into()),
        ("mission", Space::Text(Discrete::named(["get the key"]))),
        ("numbers", BoxSpace::named(["speed", "pole angle"]).into()),
        ("weather", Space::Text(Discrete::named(["sun", "heavy rain"]))),
    ]);
    let action = ActionSpace::named(["left", "right", "forward", "full stop"]);
    Vocabulary::of(&Spaces { observation: observation.unwrap(), action }).unwrap()
}

/// The samples' rules. `name` is applied to the condition that rule text names.
fn rules(name: fn(Condition) -> Condition) -> Decision {
    let (atom, cell) = (Condition::Atom, Region::cell);
    let now = |test| atom(Atom::Now(test));
    let sees = |thing, region| now(Test::Sees(thing, region));
    let area = |near, far, left, right| Region { near, far, left, right };
    let [wall, key, ball, goal] = [2, 5, 6, 8].map(Thing::kind);
    let [left, right, forward, stop] = [0, 1, 2, 3].map(Decision::act);
    let setting = |action, mode| Decision::Act(Outcome { action, mode: Some(mode) });
    let [speed, angle] = [(1.0, 1), (-0.5, 2)].map(|(weight, feature)| Weighted { weight, feature });
    let list = |rules: Vec<(Condition, Decision)>, otherwise| {
        rules.into_iter().rfold(otherwise, |rest, (condition, then)| Decision::branch(condition, then, rest))
    };

    let door = sees(Thing::Described([Some(4), Some(0), Some(2), None]), cell(2, -1));
    let stuck = sees(wall, cell(1, 0)).and(!door.or(sees(key, Region::HERE)));
    let targets = (sees(Thing::Target(0), area(0, 4, -2, 2)).or(sees(Thing::Target(1), area(0, 4, -2, -1))))
        .or(sees(Thing::Target(2), area(1, 2, -1, 1)));
    let alike = now(Test::SameKind(cell(1, 0), cell(0, 2))).and(!now(Test::Is { feature: 0, value: 0 }));
    let numbers = now(Test::Above { terms: vec![speed, angle], threshold: -0.001, inclusive: true })
        .and(!now(Test::Above { terms: vec![speed], threshold: 2.0, inclusive: false }))
        .and(now(Test::Is { feature: 3, value: 1 }));
    let memory = [
        Atom::Acted { ago: 1, action: 0 },
        Atom::Acted { ago: 3, action: 2 },
        Atom::Previously(Test::Sees(goal, cell(1, 0))),
        Atom::Ever(Test::Sees(ball, cell(0, 1))),
    ];
    let clock =
        [Atom::StepAbove(20), Atom::StepMod { period: 4, phase: 1 }, Atom::Visited(area(0, 0, -2, -1))];
    let rules = vec![
        (name(stuck), setting(0, 1)),
        (atom(Atom::Mode(1)), list(vec![(targets, forward.clone()), (alike, setting(1, 0))], stop)),
        (numbers, right.clone()),
        (Condition::Any(memory.map(atom).into()), left),
        (Condition::All(clock.map(atom).into()), right),
    ];
    list(rules, forward)
}

#[test]
fn the_stored_programs_open_whole_and_another_version_does_not() {
    let named = |body| Condition::Named("stuck".into(), Box::new(body));
    for (text, notation, rules) in
        [(RULES, Notation::Rules, rules(named)), (LISP, Notation::Lisp, rules(|body| body))]
    {
        let file = PolicyFile::parse(text, notation, None).unwrap();
        let program = file.program();
        assert_eq!((program.rules(), program.vocabulary()), (&rules, &vocabulary()));
        assert_eq!(program.modes(), ["start", "on hold"]);
        assert_eq!(program.source(), Some("a sample"));
        let later = PolicyFile::parse(&text.replace("format = 1", "format = 2"), notation, None);
        assert!(later.unwrap_err().to_string().contains("format version 2"));
    }
}
