"""Plays recorded steps through an exported model, and prints the largest gap from the recorded outputs."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

DTYPES = {"tensor(uint8)": np.uint8, "tensor(int64)": np.int64, "tensor(float)": np.float32}
BATCH = 2


def largest_gap(model: str, steps: list[dict[str, Any]]) -> float:
    session = onnxruntime.InferenceSession(model)
    *fields, hidden, _ = session.get_inputs()
    h = c = np.zeros((1, BATCH, hidden.shape[2]), np.float32)
    gaps = []
    for step in steps:
        feed = {"h_in": h, "c_in": c}
        for field in fields:
            rows = np.array([step["observation"][field.name]] * BATCH, DTYPES[field.type])
            feed[field.name] = rows.reshape(BATCH, *field.shape[1:])
        logits, value, h, c = session.run(["logits", "value", "h_out", "c_out"], feed)
        gaps += [np.abs(logits - step["logits"]).max(), np.abs(value - step["value"]).max()]
    return float(np.max(gaps))


if __name__ == "__main__":
    print(largest_gap(sys.argv[1], json.loads(Path(sys.argv[2]).read_text())))
