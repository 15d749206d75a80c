"""The code of docs/python.md."""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
import retort_rl
import torch
from retort_rl import Program
from support import FOLLOWER, MAZE, MAZE_AGENT, play, run_page


@pytest.fixture(scope="module")
def manual(ppo, tmp_path_factory):
    return run_page("docs/python.md", tmp_path_factory.mktemp("manual"), model=ppo)


def test_the_examples_do_what_they_say(manual):
    assert manual.mean_return > 300 and "pole_ang" in str(manual.program)
    assert "speed" in str(manual.swing) and -1 < manual.swing.report.program.return_ < 0
    assert manual.observations["image"].shape == (1024, 7, 7, 3)


def scores(oracle, env, path):
    data = retort_rl.record(oracle, env, path, episodes=4, scores=True, actions="greedy")
    return np.concatenate([episode.scores for episode in data])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize("name", ["ppo", "dqn", "recurrent"])
def test_an_export_scores_as_its_model_does(manual, name, dynamo, request, tmp_path):
    model = request.getfixturevalue(name)
    manual.export(model, tmp_path / "agent.onnx", dynamo)
    exported, own = (
        scores(tmp_path / "agent.onnx", model.env, tmp_path / "a"),
        scores(model, model.env, tmp_path / "b"),
    )
    np.testing.assert_allclose(exported, own, rtol=1e-3, atol=1e-4)


class StarterModel(torch.nn.Module):
    memory_size = 8

    def __init__(self):
        super().__init__()
        self.words, self.cell = torch.nn.Embedding(100, 4), torch.nn.GRUCell(151, 8)

    def forward(self, obs, memory):
        memory = self.cell(torch.cat([obs.image.flatten(1) / 10, self.words(obs.text).sum(1)], 1), memory)
        return torch.distributions.Categorical(logits=(100 * memory[:, :7]).sin()), None, memory


class StarterAgent:
    def __init__(self):
        torch.manual_seed(0)
        self.acmodel = StarterModel()

    def preprocess_obss(self, obss, device=None):
        tokens = [[sum(word.encode()) % 100 for word in obs["mission"].split()] for obs in obss]
        images = torch.tensor(np.array([obs["image"] for obs in obss]), dtype=torch.float)
        return SimpleNamespace(image=images, text=torch.tensor(tokens))

    def get_action(self, obs):
        choice, _, self.memories = self.acmodel(self.preprocess_obss([obs]), self.memories)
        return choice.probs.argmax()


def test_the_starter_files_recipe_keeps_a_memory_for_each_episode(manual, tmp_path):
    agent, env = StarterAgent(), retort_rl.make("MiniGrid-Fetch-5x5-N2-v0", max_steps=20)
    data = retort_rl.record(manual.starter_files(agent), env, tmp_path / "runs", episodes=4, actions="greedy")
    for episode in data:
        agent.memories = torch.zeros(1, 8)
        assert episode.actions.tolist() == play(env, agent.get_action, episode.seed)[1]
    assert len({action for episode in data for action in episode.actions}) > 1


@pytest.mark.parametrize("library", ["jaxued", "minimax"])
def test_the_jax_recipes_feed_a_maze_agent_rightly(manual, library):
    session = onnxruntime.InferenceSession(MAZE_AGENT)

    def network(image, direction, starts, carry):
        (image,), (direction,), (starts,) = image, direction, starts
        cell, hidden = (np.where(starts[:, None], 0, part)[None] for part in carry)
        inputs = {"image": (image * 10).round().astype(np.uint8), "direction": direction.astype(np.int64)}
        logits, _, hidden, cell = session.run(None, inputs | {"h_in": hidden, "c_in": cell})
        return logits[None], (cell[0], hidden[0])

    def jaxued(inputs, carry):
        logits, carry = network(*inputs[0], inputs[1], carry)
        return carry, SimpleNamespace(logits=logits), None

    def minimax(seen, carry, starts):
        return None, *network(seen["image"].swapaxes(2, 3), seen["agent_dir"], starts, carry)

    agents = {
        "jaxued": manual.jaxued(jaxued, namedtuple("Observation", "image agent_dir"), 64),
        "minimax": manual.minimax(minimax, 64),
    }
    program = Program.parse(FOLLOWER, MAZE)
    # More episodes than slots, so that the start flag is needed.
    wrapped, direct = (
        retort_rl.check(program, agent, MAZE, episodes=80, actions="greedy", threads=1).oracle
        for agent in (agents[library], MAZE_AGENT)
    )
    assert wrapped.steps == direct.steps and wrapped.solved > 0.9
