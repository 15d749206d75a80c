"""The GIL, Ctrl-C, the command and the stubs."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest
import retort_rl
from support import MAZE, QUICK

ENDLESS = {"effort": 1000, "threads": 1}


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell's background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def python(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, env=os.environ | variables, check=False
    )


class CtrlCAt:
    """Standard error, which presses Ctrl-C from another thread once some words appear."""

    def __init__(self, words):
        self.words, self.lines = words, []

    def write(self, text):
        if self.words in text and not any(self.words in line for line in self.lines):
            # That thread can run only because the search has let go of the GIL.
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        self.lines.append(text)

    def flush(self):
        pass


def test_ctrl_c_stops_a_search_and_keeps_the_best_program(monkeypatch):
    monkeypatch.setattr(sys, "stderr", CtrlCAt("round 1:"))
    with pytest.raises(KeyboardInterrupt) as caught:
        retort_rl.distill("accel", "Retort-Cluttered-v0", **ENDLESS)
    assert caught.value.program.size > 0 and caught.value.program.report is None
    assert not any("round 3:" in line for line in sys.stderr.lines)


def test_ctrl_c_stops_callbacks_and_a_recording_keeps_its_episodes(tmp_path):
    calls = iter(range(10**9))

    def oracle(seen):
        if next(calls) == 5000:
            os.kill(os.getpid(), signal.SIGINT)
        return 0

    with pytest.raises(KeyboardInterrupt):
        retort_rl.record(oracle, "CartPole-v1", tmp_path / "runs", episodes=10**6, native=False)
    assert 100 < len(retort_rl.load_dataset(tmp_path / "runs")) < 10**5


def test_a_job_runs_outside_the_main_thread():
    found = []
    worker = threading.Thread(
        target=lambda: found.append(retort_rl.distill("random", MAZE, max_tests=0, **QUICK))
    )
    worker.start()
    worker.join()
    assert found[0].size == 0


def test_the_command_is_included():
    run = python("-m", "retort_rl", "run", "accel", "--env", MAZE, "--episodes", "5", "--json")
    assert run.returncode == 0 and json.loads(run.stdout)["episodes"] == 5
    refused = python("-m", "retort_rl", "run", "nobody")
    assert refused.returncode == 2 and "unknown oracle" in refused.stderr


def test_the_embedded_backend_can_be_chosen_and_a_bad_runtime_is_named():
    code = "import retort_rl; print(retort_rl.runtime())"
    assert "embedded" in python("-c", code, ORT_DYLIB_PATH="").stdout
    assert (
        "RetortError: ORT_DYLIB_PATH is /nowhere.so"
        in python("-c", code, ORT_DYLIB_PATH="/nowhere.so").stderr
    )


def test_importing_is_light():
    code = "import sys, retort_rl; print({'torch', 'minigrid', 'onnxruntime'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == "set()"
