"""Functions, objects and files as oracles."""

import pickle
import random
import runpy
import traceback

import gymnasium as gym
import numpy as np
import pytest
import retort_rl
import torch
from retort_rl import Program, RetortError
from support import BALANCE, FOLLOWER, MAZE, MAZE_AGENT, QUICK, balance, play, swing

POLE = "CartPole-v1"


def agreement(oracle, rules=BALANCE, env=POLE, **options):
    report = retort_rl.check(Program.parse(rules, env), oracle, env, episodes=3, **options)
    return min(report.agreement.on_oracle_runs, report.agreement.on_program_runs)


def lean(seen):
    return np.array([0, 1000 * (seen[2] + 0.5 * np.float64(seen[3]))])


class OneAtATime:
    def predict(self, observation, deterministic=False):
        assert deterministic
        return balance(observation), None


class Batches:
    def predict(self, observation, state=None, episode_start=None, deterministic=True):
        return (observation[:, 2] + 0.5 * observation[:, 3] > 0).astype(int), state


def network():
    layer = torch.nn.Linear(4, 2, bias=False)
    layer.weight.data = torch.tensor([[0, 0, 0, 0], [0, 0, 1000, 500.0]])
    return layer


@pytest.mark.parametrize(
    "oracle",
    [
        balance,
        lambda seen: seen[2] + 0.5 * seen[3] > 0,
        lambda seen: (np.array([balance(seen)]), None),
        lambda seen: torch.tensor(balance(seen)),
        lean,
        lambda seen: [1.0 - balance(seen), 1.0 * balance(seen)],
        retort_rl.from_scores(lean, "q_values"),
        OneAtATime(),
        Batches(),
        network(),
    ],
)
def test_any_way_of_answering_works(oracle):
    assert agreement(oracle, actions="greedy") > 0.999


@pytest.mark.parametrize(
    ("oracle", "message"),
    [
        (lambda seen: 2, "action 2, but there are only 2"),
        (lambda seen: -1, "action -1"),
        (lambda seen: 0.5, r"\[0.5\], which is not an action"),
        (lambda seen: None, r"\[None\], which is not an action"),
        (lambda seen: float("nan"), "not an action"),
        (lambda seen: [0, np.nan], "NaN"),
        (lambda seen: [0.2, 0.3, 0.5], "3 scores for 2 actions"),
        (retort_rl.from_scores(lambda seen: [0.9, 0.9], "probabilities"), "do not add up to 1"),
        (42, "expected a function"),
        ("missing.onnx", "no oracle file"),
    ],
)
def test_a_bad_answer_is_named(oracle, message):
    with pytest.raises(RetortError, match=message):
        agreement(oracle)


def test_a_tie_goes_to_the_first_action():
    assert agreement(lambda seen: [0.5, 0.5], "otherwise -> push_left", actions="greedy") == 1


def test_an_agent_that_works_only_when_sampled_is_sampled():
    def timid(seen):
        return [0.51, 0.49] if balance(seen) else [1, 0]

    report = retort_rl.check(Program.parse(BALANCE, POLE), timid, POLE, episodes=20)
    assert report.oracle.actions == "sampled" and report.sampling.self_agreement < 0.9


def test_hidden_state_is_detected_and_the_factory_form_works():
    def zigzag():
        steps = iter(range(10**9))
        return lambda seen: next(steps) % 2

    for unfit in (zigzag(), lambda seen: random.randrange(2)):
        with pytest.raises(RetortError, match="acts differently when an episode is replayed.*from_factory"):
            retort_rl.distill(unfit, POLE, **QUICK)
    assert (
        agreement(
            retort_rl.from_factory(zigzag), "if last action push_left -> push_right\notherwise -> push_left"
        )
        == 1
    )


def test_a_factorys_agent_is_told_the_action_really_taken():
    repeater = retort_rl.from_factory(lambda: lambda seen, last_action: last_action or 0)
    report = retort_rl.check(Program.parse("otherwise -> push_right", POLE), repeater, POLE, episodes=5)
    assert report.agreement.on_oracle_runs == 0 and 0.8 < report.agreement.on_program_runs < 1


def test_an_exported_policy_is_an_oracle_with_its_state(tmp_path):
    Program.parse(FOLLOWER, MAZE).export(tmp_path / "follower.py")
    policy = runpy.run_path(str(tmp_path / "follower.py"))["Policy"]()
    assert (
        retort_rl.check(Program.parse(FOLLOWER, MAZE), policy, MAZE, episodes=3).agreement.on_oracle_runs == 1
    )


class Boom(Exception):
    pass


@pytest.mark.parametrize("threads", [1, 3])
def test_an_oracles_exception_comes_back_with_its_traceback(threads):
    calls = iter(range(10**9))

    def fragile(seen):
        if next(calls) > 500:
            raise Boom("at last")
        return balance(seen)

    with pytest.raises(Boom, match="at last") as caught:
        retort_rl.distill(fragile, POLE, threads=threads, **QUICK)
    assert traceback.extract_tb(caught.tb)[-1].name == "fragile"


def test_a_file_pickles_and_runs_on_the_installed_runtime(tmp_path, monkeypatch):
    monkeypatch.chdir(MAZE_AGENT.parent)
    pickled = pickle.dumps(retort_rl.load_oracle(MAZE_AGENT.name))
    monkeypatch.chdir(tmp_path)
    assert agreement(pickle.loads(pickled), FOLLOWER, MAZE) == agreement(MAZE_AGENT, FOLLOWER, MAZE) > 0.3
    assert "libonnxruntime" in retort_rl.runtime()


def test_a_model_file_is_shown_what_the_wrappers_make(tmp_path):
    # It reads the older of two frames, which for the first step is the newer one too.
    env, layer = gym.wrappers.FrameStackObservation(gym.make(POLE), 2), torch.nn.Linear(8, 2, bias=False)
    layer.weight.data = torch.cat([network().weight, torch.zeros(2, 4)], 1)
    model = torch.nn.Sequential(torch.nn.Flatten(), layer)
    torch.onnx.export(model, torch.zeros(1, 2, 4), tmp_path / "old.onnx", dynamo=False, input_names=["obs"])
    data = retort_rl.record(
        tmp_path / "old.onnx", env, tmp_path / "runs.retort", episodes=2, actions="greedy"
    )
    assert [run.actions.tolist() for run in data] == [
        play(env, lambda seen: balance(seen[0]), seed)[1] for seed in (0, 1)
    ]


def test_the_result_is_the_same_at_any_thread_count():
    first, second = (retort_rl.distill(swing, "MountainCar-v0", threads=count, **QUICK) for count in (1, 3))
    assert (first, first.report, first.spent) == (second, second.report, second.spent)
    assert first.size == 1 and first.report.agreement.on_program_runs > 0.999
