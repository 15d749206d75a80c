"""Times every feature through Rust, the command and Python, at three sizes, beside its peers. For Linux.

    pip install -r benches/features_requirements.txt
    python benches/features.py [--write] [FEATURE ...]

It builds what it runs. Each figure is one run in a process of its own. A peer that is not installed is left out.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from timing import Cost, run

ROOT = Path(__file__).resolve().parents[1]
PAGE, MARK = ROOT / "docs/performance.md", "<!-- benches/features.py -->\n"
HEAD = "| Feature | Through | Small | Usual | Tenfold | Growth |\n|---|---|---|---|---|---|\n"
PYTHON_JOBS = [sys.executable, str(ROOT / "benches/features_in_python.py")]
# What every job is told through its environment, unless that is set already.
SETTINGS = {
    "SEED": "7000000",
    "AGENT": str(ROOT / "benches/agents/accel_small.onnx"),
    "POLICY": str(ROOT / "policies/programs/three-worlds.policy"),
}
UNDECIDED = 3


class Feature(NamedTuple):
    unit: str
    sizes: tuple[int, ...]
    # The command's arguments, if it has this feature. `{n}` is the size, and `{input}` the input's path.
    command: str = ""
    # The kind of input, which `Bench.input` makes at each size.
    input: str = ""


PLAY = "--seed {SEED} --episodes {n}"
EXPLAIN = "explain {POLICY} --seed {SEED} --env MultiGrid-PerfectMazeXL-v0 --steps {n} --out out"
IMITATE = "imitate --data {input} --length 10 --method"
TRAIN = "--seed {SEED} --steps {n} --reports 1"
FEATURES = {
    "start": Feature("start", (1,), "--version"),
    "load-agent": Feature("episode", (1,), f"run {{AGENT}} --actions greedy {PLAY}"),
    "step-vector": Feature("steps", (256_000, 2_560_000, 25_600_000)),
    "step-single": Feature("steps", (10_000, 100_000, 1_000_000)),
    "run-agent": Feature("episodes", (100, 1000, 10_000), f"run {{AGENT}} --actions greedy {PLAY}"),
    "run-program": Feature("episodes", (100, 1000, 10_000), f"run {{POLICY}} {PLAY}"),
    "act": Feature("steps", (1000, 10_000, 100_000)),
    "predict": Feature("batches of 256", (4, 40, 400)),
    "distill": Feature(
        "cells wide", (11, 21, 67), "distill --oracle {AGENT} --seed {SEED} --env {MAZE} --env-arg size={n}"
    ),
    "distill-data": Feature(
        "episodes", (100, 1000, 10_000), "distill --data {input} --effort 0.02 --seed {SEED}", "dataset"
    ),
    "check": Feature("episodes", (100, 1000, 10_000), f"check {{POLICY}} --oracle {{AGENT}} {PLAY}"),
    "simplify": Feature("tests", (8, 40, 400), input="program"),
    "export": Feature("tests", (8, 40, 400), "export {input} --to onnx --out out.onnx", "program"),
    "record": Feature("episodes", (100, 1000, 10_000), f"record --oracle {{AGENT}} --out out {PLAY}"),
    "dataset-read": Feature("episodes", (100, 1000, 10_000), input="dataset"),
    "dataset-info": Feature("episodes", (100, 1000, 10_000), "dataset info {input}", "dataset"),
    "minari-export": Feature(
        "episodes", (100, 1000, 10_000), "dataset export {input} --to minari --out out-v0", "dataset"
    ),
    "minari-import": Feature("episodes", (100, 1000, 10_000), "dataset import {input} --out out", "minari"),
    "explain-page": Feature(
        "episodes", (100, 1000, 10_000), f"explain {{POLICY}} --oracle {{AGENT}} --out out.html {PLAY}"
    ),
    "explain-gif": Feature("steps", (10, 100, 1000), f"{EXPLAIN}.gif"),
    "explain-png": Feature("steps", (2, 6, 60), f"{EXPLAIN}.png"),
    "verify": Feature(
        "thousandths of effort",
        (1, 3, 30),
        "verify {POLICY} --env MultiGrid-PerfectMazeSmall-v0 --count-all --effort {n}e-3",
    ),
    "verify-same": Feature("tests", (8, 40, 400), "verify {input} --same-as {input}", "program"),
    "imitate-exact": Feature("episodes", (10, 100, 1000), f"{IMITATE} exact", "short"),
    "imitate-search": Feature("episodes", (1, 3, 30), f"{IMITATE} search --effort 0.02", "short"),
    "imitate-dreamcoder": Feature("episodes", (1, 3, 30), f"{IMITATE} dreamcoder --effort 0.02", "short"),
    "imitate-codet5": Feature("episodes", (1, 3, 30), f"{IMITATE} codet5", "short"),
    "imitate-libt5": Feature("episodes", (1, 3, 30), f"{IMITATE} libt5", "short"),
    "library": Feature("programs", (30, 300, 3000), "learn --programs {files}", "corpus"),
    "dream": Feature("programs", (1000, 10_000, 100_000), "dream --seed {SEED} --count {n} --out out.jsonl"),
    "train-ppo": Feature("steps", (16_384, 49_152, 491_520), f"train ppo --env {{DOOR_KEY}} {TRAIN}"),
    "train-accel": Feature("steps", (16_384, 49_152, 491_520), f"train accel {TRAIN}"),
    "train-t5": Feature("programs", (100, 300, 3000), "train t5 --seed {SEED} --dreams {n} --epochs 1"),
}


def build() -> dict[str, str]:
    """The path of each target."""
    command = "cargo build --release --workspace --all-features --lib --bins --bench features"
    words = [*command.split(), "--message-format=json-render-diagnostics"]
    lines = subprocess.check_output(words, cwd=ROOT, env={**os.environ, "PYO3_BUILD_EXTENSION_MODULE": "1"})
    built = (message for message in map(json.loads, lines.splitlines()) if "filenames" in message)
    return {one["target"]["name"]: one["executable"] or one["filenames"][0] for one in built}


def random_rules(tests: int, generator: random.Random) -> str:
    """Rules of four tests each."""

    def test() -> str:
        place = f"{generator.randint(1, 4)} ahead {generator.randint(1, 2)} {pick('left', 'right')}"
        seen = f"{pick('', '', 'previously ')}{pick('wall', 'empty', 'goal')} {place}"
        return pick("", "not ") + pick(seen, seen, seen, f"last action {action()}")

    def pick(*options: str) -> str:
        return generator.choice(options)

    def action() -> str:
        return pick("left", "right", "forward")

    rules = (f"if {' and '.join(test() for _ in range(4))} -> {action()}\n" for _ in range(tests // 4))
    return "".join(rules) + "otherwise -> forward\n"


class Bench:
    def __init__(self, folder: Path) -> None:
        built, package = build(), folder / "retort_rl"
        self.folder, self.retort = folder, built["retort"]
        shutil.copytree(ROOT / "python/retort_rl", package, ignore=shutil.ignore_patterns("*.so"))
        (package / "_native.abi3.so").symlink_to(built["retort_native"])
        subprocess.check_call([sys.executable, "-m", "compileall", "-q", package])
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
        # Each lists its jobs as lines of a feature, a way through it, and how many of the sizes it can afford.
        self.jobs = [
            (program, line.split("\t"))
            for program in ([built["features"]], PYTHON_JOBS)
            for line in subprocess.check_output(program, text=True).splitlines()
        ]

    def command(self, text: str, size: int, input: Path) -> list[str]:
        names = {"MAZE": "MultiGrid-PerfectMazeMedium-v0", "DOOR_KEY": "MiniGrid-DoorKey-8x8-v0"}
        words = [self.retort]
        for word in text.split():
            is_list = word == "{files}"
            words += (
                map(str, sorted(input.iterdir()))
                if is_list
                else [word.format(n=size, input=input, **names, **os.environ)]
            )
        return words

    def input(self, kind: str, size: int) -> Path:
        """The input of a kind and a size, which is made on first use."""
        path = self.folder / f"{kind}-{size}-v0{'.policy' if kind == 'program' else ''}"

        def make(text: str, target: Path = path) -> None:
            measure(self.command(text, size, target), self.folder)

        if not kind or path.exists():
            return path
        if kind == "program":
            rules = path.with_stem("rules")
            rules.write_text(random_rules(size, random.Random(os.environ["SEED"])))
            make(f"export {rules.name} --to rules --out {{input}}")
        elif kind == "minari":
            make(f"dataset export {self.input('dataset', size).name} --to minari --out {{input}}")
        elif kind == "corpus":
            make("dream --seed {SEED} --count {n} --out dreams.jsonl")
            path.mkdir()
            for number, line in enumerate((self.folder / "dreams.jsonl").read_text().splitlines()):
                (path / f"{number}.lisp").write_text(json.loads(line)["program"])
        else:
            maze = "MultiGrid-PerfectMazeSmall-v0" if kind == "short" else "{MAZE}"
            make(f"record --oracle {{AGENT}} --actions greedy --env {maze} --out {{input}} {PLAY}")
        return path

    def rows(self, name: str) -> Iterator[str]:
        feature, title = FEATURES[name], True
        ways = [(way, program, int(count)) for program, (own, way, count) in self.jobs if own == name]
        if feature.command:
            ways.insert(sum(way == "Rust" for way, _, _ in ways), ("Command", [], len(feature.sizes)))
        for way, program, count in ways:
            costs = []
            for size in feature.sizes[:count]:
                input = self.input(feature.input, size)
                job = (
                    [*program, name, way, size, input]
                    if program
                    else self.command(feature.command, size, input)
                )
                with tempfile.TemporaryDirectory(dir=self.folder) as folder:
                    costs.append(measure(job, Path(folder), is_self_timed=bool(program)))
            sizes = f": {', '.join(f'{size:,}' for size in feature.sizes)} {feature.unit}" if title else ""
            yield f"| `{name}`{sizes} | {way} | {' | '.join(cells(costs))} |\n"
            title = False


def measure(command: Sequence[object], folder: Path, is_self_timed: bool = False) -> Cost:
    """A job that times itself ends by printing its seconds, so that they leave out its imports."""
    cost, status, output = run(command, folder)
    # `verify` also answers through its status.
    if status != 0 and not (command[1] == "verify" and status in (1, UNDECIDED)):
        sys.exit(f"{' '.join(map(str, command[:12]))} failed:\n{output}")
    if not is_self_timed:
        return cost
    wall, cpu = map(float, output.split()[-2:])
    return Cost(wall, cpu, cost.megabytes)


def cells(costs: list[Cost]) -> list[str]:
    def milliseconds(seconds: float) -> str:
        digits = 2 - math.floor(math.log10(max(1000 * seconds, 1e-3)))
        return f"{round(1000 * seconds, digits):,.{min(max(digits, 0), 2)}f}"

    shown = [f"{milliseconds(cost.wall)} / {milliseconds(cost.cpu)} / {cost.megabytes:.0f}" for cost in costs]
    if len(costs) == 3:
        _, usual, tenfold = costs
        shown.append(f"{tenfold.cpu / usual.cpu:.1f} / {tenfold.megabytes / usual.megabytes:.1f}")
    return shown + [""] * (4 - len(shown))


def write(measured: dict[str, list[str]]) -> None:
    """Replaces these features' rows in the page."""
    before, table, after = PAGE.read_text().split(MARK)
    rows = table.splitlines(keepends=True)
    kept = {name: [row for row in rows if row.startswith(f"| `{name}`")] for name in FEATURES}
    table = "".join(row for own in (kept | measured).values() for row in own)
    PAGE.write_text(MARK.join([before, f"\n{HEAD}{table}\n", after]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("features", nargs="*", help=f"starts of names, among: {' '.join(FEATURES)}")
    parser.add_argument("--write", action="store_true", help="put the rows in docs/performance.md")
    args = parser.parse_args()
    for start in args.features:
        if not any(name.startswith(start) for name in FEATURES):
            parser.error(f"no feature starts with `{start}`")
    os.environ.update(SETTINGS | dict(os.environ))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        print(HEAD, end="")
        for name in (name for name in FEATURES if name.startswith(tuple(args.features or [""]))):
            rows = list(bench.rows(name))
            print(*rows, sep="", end="", flush=True)
            if args.write:
                write({name: rows})


if __name__ == "__main__":
    main()
