"""Small agents and environments. Stable-Baselines3's models are fitted to a scripted teacher, in seconds."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import minigrid  # noqa: F401 (registers its ids)
import numpy as np
import pytest
import retort_rl
import torch
from pages import Page
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

ROOT = Path(__file__).parents[2]
MAZE_AGENT = ROOT / "benches/agents/accel_small.onnx"
MAZE = "MultiGrid-PerfectMazeSmall-v0"
ROOM = "MiniGrid-Empty-Random-6x6-v0"
QUICK = {"effort": 0.02, "episodes": 20, "verbose": False}
BALANCE = "if pole_angle + 0.5 * pole_angular_velocity > 0 -> push_right\notherwise -> push_left"
FOLLOWER = (
    "if not wall right and last action forward -> right\nif not wall ahead -> forward\notherwise -> left"
)


def run_page(name, folder, **names):
    """Runs each Python block of a page of the manual in turn, with less effort than the default."""
    distill, quick = retort_rl.distill, {"effort": 0.03, "episodes": 20, "step_budget": 50_000}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(folder)
        patch.setattr(retort_rl, "distill", lambda *given, **options: distill(*given, **options | quick))
        for block in Page(name).blocks("python"):
            exec(block, names)  # noqa: S102
    return SimpleNamespace(**names)


def balance(seen):
    return int(seen[2] + 0.5 * seen[3] > 0)


def swing(seen):
    return 2 if seen[1] > 0 else 0


def pole_teacher(env):
    return balance(env.state)


def room_teacher(env):
    """Along the walls, which passes the goal's corner."""
    ahead = env.grid.get(*env.front_pos)
    return 1 if ahead is not None and ahead.type == "wall" else 2


def taught(model, teacher, steps=300, updates=150, rate=0.01):
    """Fits a model to what the teacher says of each environment's true state, on runs with some noise."""
    envs, chance = model.get_env(), np.random.default_rng(0)
    seen, labels, latest = [], [], envs.reset()
    for _ in range(steps):
        seen.append(latest.copy())
        labels.append(np.array([teacher(env.unwrapped) for env in envs.unwrapped.envs]))
        slips = chance.integers(min(envs.action_space.n, 3), size=envs.num_envs)
        latest = envs.step(np.where(chance.random(envs.num_envs) < 0.3, slips, labels[-1]))[0]
    # Statistics settle early, and the first steps were normalised without them.
    seen, labels = np.concatenate(seen[steps // 3 :]), torch.tensor(np.concatenate(labels[steps // 3 :]))
    seen, policy = model.policy.obs_to_tensor(seen)[0], model.policy
    adam = torch.optim.Adam(policy.parameters(), rate)
    for _ in range(updates):
        rows = chance.integers(len(seen), size=64)
        is_dqn = hasattr(policy, "q_net")
        scores = (
            policy.q_net(seen[rows]) if is_dqn else policy.get_distribution(seen[rows]).distribution.logits
        )
        adam.zero_grad()
        nn.functional.cross_entropy(scores, labels[rows]).backward()
        adam.step()
    if (normaliser := model.get_vec_normalize_env()) is not None:
        normaliser.training = False
    return model


class TutorialFeatures(BaseFeaturesExtractor):
    """The shape of the network in Minigrid's tutorial: three 2x2 convolutions and a dense layer."""

    def __init__(self, space, features_dim=128):
        super().__init__(space, features_dim)
        widths = [space.shape[0], 16, 32, 64]
        layers = [part for pair in itertools.pairwise(widths) for part in (nn.Conv2d(*pair, 2), nn.ReLU())]
        self.net = nn.Sequential(*layers, nn.Flatten(), nn.Linear(64 * 4 * 4, features_dim), nn.ReLU())

    def forward(self, images):
        return self.net(images)


class Recall(gym.Env):
    """A cue may flash at the start. At the last step, the right action is whether it did."""

    LENGTH = 4
    observation_space = gym.spaces.Box(0, 1, (2,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.steps = int(self.np_random.integers(2)), 0
        return np.array([self.cue, 0], np.float32), {}

    def step(self, action):
        self.steps += 1
        is_over = self.steps == self.LENGTH
        seen = np.array([0, self.steps == self.LENGTH - 1], np.float32)
        return seen, float(is_over and action == self.cue), is_over, False, {}


def taught_to_recall(model):
    policy, cues = model.policy, torch.tensor([0, 1])
    adam = torch.optim.Adam(policy.parameters(), 0.02)
    for _ in range(60):
        state, loss = (torch.zeros(1, 2, policy.lstm_actor.hidden_size),) * 2, 0
        for step in range(Recall.LENGTH):
            is_last = step == Recall.LENGTH - 1
            seen = torch.stack([cues * (step == 0), torch.full((2,), is_last)], 1).float()
            chances, state = policy.get_distribution(seen, state, torch.zeros(2))
            loss = loss - chances.log_prob(cues * is_last).mean()
        adam.zero_grad()
        loss.backward()
        adam.step()
    return model


def play(env, act, seed):
    """An episode in Gymnasium's own loop: its observations, actions and rewards."""
    seen, actions, rewards, is_over = [env.reset(seed=seed)[0]], [], [], False
    while not is_over:
        actions.append(int(act(seen[-1])))
        latest, reward, terminated, truncated, _ = env.step(actions[-1])
        seen.append(latest)
        rewards.append(reward)
        is_over = terminated or truncated
    return seen, actions, rewards


def vec_actions(model, envs, seed):
    """What the model does in an episode of its own `VecEnv`, run as Stable-Baselines3 runs it."""
    envs.seed(seed)
    seen, state, starts, actions = envs.reset(), None, np.ones(envs.num_envs, bool), []
    while not (actions and starts[0]):
        chosen, state = model.predict(seen, state, starts, deterministic=True)
        actions.append(int(chosen[0]))
        seen, _, starts, _ = envs.step(chosen)
    return actions
