"""Replays recorded episodes through exported policies, by `act` and by `predict`."""

import json
import sys
from pathlib import Path

import numpy as np


def as_gymnasium(observation):
    return {
        name: field
        if isinstance(field, str)
        else np.array(field["values"], field["dtype"]).reshape(field["shape"])[()]
        for name, field in observation.items()
    }


def replay(source, episodes):
    module = {}
    exec(source, module)  # noqa: S102
    policy = module["Policy"]()
    for observations, actions in episodes:
        policy.reset()
        assert [policy.act(seen) for seen in observations] == actions, source
        policy.reset()
        assert [policy.predict(seen)[0] for seen in observations] == actions, source

    # Two environments, each playing both episodes, as Stable-Baselines3's evaluation would run them.
    steps = [
        [(seen, action, step == 0) for step, (seen, action) in enumerate(zip(*one, strict=True))]
        for one in episodes
    ]
    state = None
    for pair in zip(steps[0] + steps[1], steps[1] + steps[0], strict=True):
        observations, expected, starts = zip(*pair, strict=True)
        batch = {name: np.stack([seen[name] for seen in observations]) for name in observations[0]}
        actions, state = module["Policy"]().predict(batch, state, np.array(starts), True)
        assert tuple(actions) == expected, source


cases = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
for case in cases:
    recorded = [
        ([as_gymnasium(seen) for seen in one["observations"]], one["actions"]) for one in case["episodes"]
    ]
    replay(case["source"], [(seen, actions[: len(seen)]) for seen, actions in recorded])
print(len(cases), "programs agree")
