import pytest
import support
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def ppo():
    return support.taught(PPO("MlpPolicy", make_vec_env("CartPole-v1", 4), seed=0), support.pole_teacher)


@pytest.fixture(scope="session")
def dqn():
    model = DQN("MlpPolicy", make_vec_env("CartPole-v1", 4), buffer_size=10, seed=0)
    return support.taught(model, support.pole_teacher)


@pytest.fixture(scope="session")
def recurrent():
    sizes = {"lstm_hidden_size": 16}
    model = RecurrentPPO("MlpLstmPolicy", make_vec_env(support.Recall, 3), policy_kwargs=sizes, seed=0)
    return support.taught_to_recall(model)
