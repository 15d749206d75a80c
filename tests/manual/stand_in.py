"""What the manual's shell blocks get for `retort`, `cargo` and the like: `stand_in.py PROGRAM ARGUMENTS...`.

`retort` runs with less effort. The others would build, install or measure for minutes, so they only check that what
they name exists.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).parents[2]
TINY_T5 = {"--dreams": "64", "--epochs": "1"}
LESS_EFFORT = {
    "distill": {"--effort": "0.005", "--episodes": "20", "--actions": "greedy"},
    "check": {"--episodes": "20"},
    "run": {"--episodes": "20"},
    "explain": {"--episodes": "10", "--steps": "10"},
    "record": {"--episodes": "10"},
    "learn": {
        "--episodes": "8",
        "--max-rounds": "1",
        "--max-length": "5",
        "--effort": "0.001",
        "--samples": "2",
    }
    | TINY_T5,
    "dream": {"--count": "100"},
    "train accel": {"--steps": "1", "--levels": "10", "--horizon": "8", "--reports": "1"},
    "train ppo": {"--steps": "1", "--horizon": "8", "--reports": "1"},
    "train t5": TINY_T5,
}
ONLY_PARSED = {
    "--pretrained": "it downloads a checkpoint",
    "--verify": "its last proof takes a minute at any effort",
}


def command(*arguments, **options):
    return subprocess.run([os.environ["RETORT"], *arguments], text=True, check=False, **options)


def parse(arguments):
    """The command refuses a bad option or value before it comes to --help."""
    arguments = ["cpu" if word in ("cuda", "webgpu") else word for word in arguments]
    answer = command(*arguments, "--help", capture_output=True)
    assert answer.returncode == 0, f"{arguments}: {answer.stderr}"


def retort(arguments):
    parse(arguments)
    if ONLY_PARSED.keys() & set(arguments):
        return
    for option, value in (
        LESS_EFFORT.get(arguments[0]) or LESS_EFFORT.get(" ".join(arguments[:2]), {})
    ).items():
        if option in arguments:
            arguments[arguments.index(option) + 1] = value
        else:
            arguments += [option, value]
    # A program from so brief a search may be below a minimum.
    assert command(*arguments).returncode in ((0, 1) if arguments[0] == "check" else (0,)), arguments
    if arguments[:2] == ["train", "accel"]:
        # `distill` would refuse so weak an agent.
        shutil.copy(ROOT / "oracles/models/accel.onnx", arguments[arguments.index("--out") + 1])


@cache
def packages():
    listing = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=ROOT)
    return {package["name"]: package for package in json.loads(listing)["packages"]}


def cargo(arguments, run=retort):
    end = arguments.index("--") if "--" in arguments else len(arguments)
    own, rest = arguments[:end], arguments[end + 1 :]

    def given(*options):
        return [value for option, value in pairwise(own) if option in options]

    chosen = [packages()[name] for name in given("-p", "--package") or ["retort-rl"]]
    for feature in given("--features"):
        assert any(feature in package["features"] for package in chosen), feature
    for kind in ["test", "bench", "example"]:
        targets = [target for package in chosen for target in package["targets"] if kind in target["kind"]]
        for name in given(f"--{kind}"):
            (target,) = [target for target in targets if target["name"] == name]
            assert set(target.get("required-features", [])) <= features(chosen, given("--features")), name
    if own[0] == "run" and not given("--example"):
        run(rest)


def features(chosen, named):
    implied = [more for package in chosen for name in named for more in package["features"].get(name, [])]
    return {*named, *implied}


def pip(arguments):
    for option, value in pairwise(arguments):
        assert option != "-r" or (ROOT / value).is_file(), value


def python(arguments):
    if arguments[0] == "-c":
        subprocess.run([sys.executable, *arguments], check=True)
        return
    source = (ROOT / arguments[0]).read_text(encoding="utf-8")
    for option in filter(re.compile(r"--\w").match, arguments):
        assert f'"{option}"' in source, option


PROGRAMS = {"retort": retort, "cargo": cargo, "pip": pip, "python": python}

if __name__ == "__main__":
    PROGRAMS[sys.argv[1]](sys.argv[2:])
