"""The agent that the tree baselines imitate, and what their trees may ask."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MODEL = Path(__file__).parent / "agents" / "accel_small.onnx"
ACTIONS = ["left", "right", "forward"]
NO_ACTION = len(ACTIONS)
DIRECTIONS = ["east", "south", "west", "north"]
KINDS = {"wall": 2, "goal": 8}
VIEW, UNITS = 5, 64

# The columns of `features`, each as a test of Retort's rule text.
PLACES = [
    f"{VIEW - 1 - y} ahead {abs(x - VIEW // 2)} {'left' if x < VIEW // 2 else 'right'}"
    for x in range(VIEW)
    for y in range(VIEW)
]
MEMORYLESS_TESTS = [f"{kind} {place}" for kind in KINDS for place in PLACES]
MEMORYLESS_TESTS += [f"direction is {direction}" for direction in DIRECTIONS]
TESTS = MEMORYLESS_TESTS + [f"last action {action}" for action in ACTIONS]


def features(
    image: NDArray[np.uint8], direction: NDArray[np.int64], last_action: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """A row for each step, and a column for each of `TESTS`."""
    kinds = image[..., 0].reshape(len(image), -1)
    flags = [direction[:, None] == np.arange(len(DIRECTIONS)), last_action[:, None] == np.arange(NO_ACTION)]
    return np.hstack([*(kinds == kind for kind in KINDS.values()), *flags])


class Agent:
    """The LSTM, stepped for a batch of episodes at once. `threads=0` leaves their number to onnxruntime."""

    def __init__(self, threads: int = 0) -> None:
        # The library reads this as it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(MODEL, options)
        self.reset(0)

    def reset(self, episodes: int) -> None:
        """Starts this many episodes."""
        self._hidden = self._cell = np.zeros((1, episodes, UNITS), np.float32)

    def logits(self, image: NDArray[np.uint8], direction: NDArray[np.int64]) -> NDArray[np.float32]:
        """Takes one step of every episode that is still going."""
        inputs = {"image": image, "direction": direction, "h_in": self._hidden, "c_in": self._cell}
        logits, self._hidden, self._cell = self._session.run(["logits", "h_out", "c_out"], inputs)
        return np.asarray(logits)

    def keep(self, going: NDArray[np.bool_]) -> None:
        """Forgets the episodes that have ended."""
        self._hidden, self._cell = self._hidden[:, going], self._cell[:, going]
