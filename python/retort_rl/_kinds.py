"""Telling the classes of Gymnasium, MiniGrid and Stable-Baselines3, without importing the last two.

A wrapper is known by its exact class, since a subclass may do anything.
"""

# These only watch, or rescale rewards for a learner. Returns are kept in raw units.
ONLOOKERS = {
    "gymnasium.PassiveEnvChecker",
    "gymnasium.OrderEnforcing",
    "gymnasium.RecordEpisodeStatistics",
    "gymnasium.RecordVideo",
    "gymnasium.RenderCollection",
    "gymnasium.HumanRendering",
    "gymnasium.NormalizeReward",
    "stable_baselines3.Monitor",
    "stable_baselines3.VecMonitor",
    "stable_baselines3.VecCheckNan",
    "stable_baselines3.VecVideoRecorder",
}
# These run copies of one environment side by side.
POOLS = {"stable_baselines3.DummyVecEnv", "stable_baselines3.SubprocVecEnv", "gymnasium.SyncVectorEnv"}


def _name(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def kind(thing: object) -> str:
    """Its class, as `package.Name`."""
    return _name(type(thing))


def descends_from(thing: object, name: str) -> bool:
    return any(_name(cls) == name for cls in type(thing).__mro__)


def is_vec_env(thing: object) -> bool:
    return descends_from(thing, "stable_baselines3.VecEnv")
