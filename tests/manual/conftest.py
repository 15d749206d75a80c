"""These tests run the command that RETORT names, which must have the `train` feature."""

import os
import shutil

import pytest
from pages import ROOT
from stand_in import command


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RETORT", os.path.abspath(os.environ["RETORT"]))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def retort():
    def run(*arguments):
        answer = command(*map(str, arguments), capture_output=True)
        assert answer.returncode == 0, answer.stderr
        return answer.stdout

    return run


@pytest.fixture
def maze_policy():
    return shutil.copy(ROOT / "policies/programs/maze.policy", "distilled.policy")
