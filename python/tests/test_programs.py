"""Programs, datasets and reports as Python objects."""

import json
import pickle
import runpy

import gymnasium as gym
import numpy as np
import pytest
import retort_rl
from retort_rl import Program, RetortError
from support import BALANCE, FOLLOWER, MAZE, QUICK, balance, play


def actions_of(policy, env, seed):
    policy.reset()
    return play(env, policy.act, seed)[1]


@pytest.mark.parametrize(("rules", "id"), [(FOLLOWER, MAZE), (BALANCE, "CartPole-v1")])
def test_every_form_of_a_program_acts_as_the_checked_one(rules, id, tmp_path):
    program, env = Program.parse(rules, id), retort_rl.make(id)
    for name in ("saved.policy", "saved.lisp"):
        program.save(tmp_path / name)
    for name in ("exported.py", "exported.onnx", "exported.rs"):
        program.export(tmp_path / name)
    expected = retort_rl.record(program, id, tmp_path / "runs", episodes=1, seed=4)[0].actions.tolist()
    forms = [program, pickle.loads(pickle.dumps(program)), Program.load(tmp_path / "saved.policy")]
    forms += [
        Program.load(tmp_path / "saved.lisp"),
        runpy.run_path(str(tmp_path / "exported.py"))["Policy"](),
    ]
    assert all(actions_of(form, env, 4) == expected for form in forms)
    assert forms[0] == forms[1] == forms[2] and "pub struct" in (tmp_path / "exported.rs").read_text()
    report = retort_rl.check(tmp_path / "saved.policy", tmp_path / "exported.onnx", id, episodes=2)
    assert report.agreement.on_program_runs == 1


def test_a_value_on_a_threshold_takes_the_printed_branch():
    program = Program.parse(
        "if velocity > 0.1 -> push_right\nif position >= 0.5 -> coast\notherwise -> push_left",
        "MountainCar-v0",
    )
    # As a float32, 0.1 is a little above one tenth.
    assert program.predict(np.float32([[0, 0.1], [0.5, 0], [0.49, 0]]))[0].tolist() == [2, 1, 0]
    assert program.act([0, 0.1]) == 0


def test_act_reads_later_observations_of_any_form_as_it_reads_the_first():
    program = Program.parse("if velocity > 0 -> push_right\notherwise -> push_left", "MountainCar-v0")
    strided = np.float32([[0, -1], [1, -1]])[:, 0]
    forms = [np.float32([0, -1]), np.float32([0, 1]), np.float64([0, 1]), [0, -1], strided]
    assert [program.act(form) for form in forms] == [0, 2, 2, 0, 2]
    with pytest.raises(RetortError, match="shape"):
        program.act(np.float32([0, 1, 2]))

    follower, seen = Program.parse(FOLLOWER, MAZE), retort_rl.make(MAZE).reset(seed=0)[0]
    follower.act(seen)
    follower.act(seen | {"mission": "another"})
    with pytest.raises(RetortError, match="direction"):
        follower.act(seen | {"direction": 4})


def test_state_can_be_carried_and_each_episode_restarts_alone():
    program = Program.parse("if step > 0 -> push_right\notherwise -> push_left", "CartPole-v1")
    seen = np.zeros((2, 4))
    first, state = program.predict(seen)
    assert first.tolist() == [0, 0] and program.predict(seen)[0].tolist() == [1, 1]
    program.reset()
    assert program.predict(seen, state, [True, False])[0].tolist() == [0, 1]
    assert program.predict(seen[0])[0].shape == ()
    with pytest.raises(RetortError, match="state is of 2 episodes"):
        program.predict(seen[0], state)


def test_misuse_is_refused(tmp_path):
    program = Program.parse(BALANCE, "CartPole-v1")
    for call, message in [
        (lambda: program.predict(np.zeros(3)), r"shape \(3,\), but the program reads \(4,\)"),
        (lambda: program.predict(gym.make("CartPole-v1").reset()), "pass the observation alone"),
        (lambda: Program.parse(BALANCE), "needs an environment"),
        (lambda: Program.parse("if wal ahead -> left", MAZE), "line 1, column 4"),
        (lambda: program.save(tmp_path / "pole.txt"), ".policy or .lisp"),
        (lambda: program.export(tmp_path / "pole.policy", "python"), "another language"),
        (lambda: retort_rl.check(program, "random", MAZE), "made for another space"),
        (lambda: retort_rl.check(program, balance, "CartPole-v1", episodes=0), "episodes must be"),
        (lambda: retort_rl.check(program, balance, "CartPole-v1", actions="best"), "auto, greedy or sampled"),
    ]:
        with pytest.raises(RetortError, match=message):
            call()


def test_a_notebook_shows_names_as_text():
    names = {"action_names": ["<b>left", "<script>"], "feature_names": ["a", "b", "<i>", "d"]}
    program = retort_rl.distill(lambda seen: seen[2] > 0, "CartPole-v1", **names, **QUICK | {"effort": 0.003})
    explanation = retort_rl.explain(program, env="CartPole-v1", episodes=2)
    for shown in (program, explanation):
        assert "&lt;" in shown._repr_html_() and "<script>" not in shown._repr_html_()
    assert str(program.report) in repr(program.report) and "agreement" in program.report._repr_html_()
    assert program in program.frontier and "CartPole-v1" in program.source


def test_a_dataset_holds_whole_episodes_and_is_never_replaced(tmp_path):
    path, env = tmp_path / "runs.retort", retort_rl.make(MAZE)
    data = retort_rl.record("accel", MAZE, path, episodes=3, scores=True, actions="greedy")
    episode = pickle.loads(pickle.dumps(data))[0]
    actions = iter(episode.actions)
    seen, _, rewards = play(env, lambda _: next(actions), 0)
    assert episode.seed == 0 and (episode.terminated, episode.truncated, episode.solved) == (
        True,
        False,
        True,
    )
    np.testing.assert_equal(episode.observations["image"], [one["image"] for one in seen])
    assert (
        episode.rewards.tolist() == rewards and episode.scores.argmax(1).tolist() == episode.actions.tolist()
    )
    with pytest.raises(RetortError, match="exists"):
        retort_rl.record("accel", MAZE, path)
    longer = retort_rl.record("accel", MAZE, path, episodes=2, append=True, scores=True, actions="greedy")
    assert longer.seeds == [0, 1, 2, 3, 4] and longer[-1].seed == 4 and longer.steps == sum(map(len, longer))


def test_a_dataset_is_distilled_and_explained(tmp_path):
    data = retort_rl.record(Program.parse(FOLLOWER, MAZE), MAZE, tmp_path / "runs.retort", episodes=80)
    program = retort_rl.distill(data, **QUICK)
    assert program.report.agreement.on_oracle_runs > 0.99 and program.spent.oracle_steps == 0
    explanation = retort_rl.explain(program, data=data, episodes=5, out=tmp_path / "strip.png")
    assert (tmp_path / "strip.png").read_bytes().startswith(b"\x89PNG") and "forward" in str(explanation)


def test_an_explanation_sets_a_program_beside_a_python_oracle(tmp_path):
    program = Program.parse("if pole_angle > 0 -> push_right\notherwise -> push_left", "CartPole-v1")
    explanation = retort_rl.explain(
        program, balance, "CartPole-v1", episodes=4, native=False, out=tmp_path / "why.html"
    )
    assert explanation.page == (tmp_path / "why.html").read_text() and {
        rule.driver for rule in explanation.rules
    } == {"program", "oracle"}
    assert explanation.check.agreement.on_oracle_runs < 1


def test_shards_merge_to_the_result_of_one_run(tmp_path):
    program, shards = Program.parse(FOLLOWER, MAZE), [(7, 6), (0, 7)]

    def check(seed, episodes):
        return pickle.loads(
            pickle.dumps(retort_rl.check(program, "accel", MAZE, seed=seed, episodes=episodes))
        )

    def record(seed, episodes):
        return retort_rl.record("accel", MAZE, tmp_path / f"{seed}+{episodes}", seed=seed, episodes=episodes)

    merged, whole = retort_rl.merge_reports(check(*shard) for shard in shards), check(0, 13)
    assert json.dumps(merged.to_dict()) == json.dumps(whole.to_dict()) and str(merged) == str(whole)
    joined = retort_rl.merge_datasets([record(*shard) for shard in shards], tmp_path / "joined")
    assert joined.path.read_bytes() == record(0, 13).path.read_bytes()
    with pytest.raises(RetortError, match="seed 0 is in two"):
        retort_rl.merge_reports([whole, check(0, 1)])
    with pytest.raises(RetortError, match="differ in their program"):
        retort_rl.merge_reports([whole, retort_rl.check(program, "random", MAZE, seed=50, episodes=1)])


def test_a_program_is_proved_or_refuted(tmp_path):
    env = retort_rl.make(MAZE, size=7)
    follower, spinner = Program.parse(FOLLOWER, env), Program.parse("otherwise -> left", env)
    assert retort_rl.verify(follower, env).result == "proved"
    assert retort_rl.verify(spinner, env, out=tmp_path / "level.txt").result == "refuted"
    assert retort_rl.check(spinner, follower, tmp_path / "level.txt", episodes=1).only_oracle_solves == [0]
    assert [retort_rl.verify(follower, same_as=other).result for other in (follower, spinner)] == [
        "proved",
        "refuted",
    ]
    (proof,) = retort_rl.distill(follower, env, verify=True, **QUICK).verifications
    assert proof.result == "proved"


def test_pieces_of_a_dataset_are_imitated(tmp_path):
    data = retort_rl.record("accel", MAZE, tmp_path / "runs.retort", episodes=3)
    score = retort_rl.imitate(data, 5, memory=True, out=tmp_path / "tasks")
    assert score.solved == score.solvable > 0 and any((tmp_path / "tasks").iterdir())
    with pytest.raises(RetortError, match="possible values: exact"):
        retort_rl.imitate(data, 5, method="guess")
