"""Records an agent and checks a program on a Ray cluster, each worker taking a range of seeds.

The merged dataset and report are those of one process, because an episode depends on its seed alone.
Usage: python examples/ray_shards.py FOLDER [--address ADDRESS]
On several machines, the folder and any oracle file must have the same path on each.
"""

from __future__ import annotations

import argparse
import itertools
import os
import site
import tempfile
from pathlib import Path
from typing import Any

import retort_rl

MAZE = "MultiGrid-PerfectMazeSmall-v0"
RULES = "if not wall right and last action forward -> right\nif not wall ahead -> forward\notherwise -> left"


def shard(
    program: retort_rl.Program, oracle: Any, env: Any, folder: Path, seeds: range
) -> tuple[retort_rl.Dataset, retort_rl.Report]:
    """One worker's share. Everything that it takes and gives is pickled."""
    share: dict[str, Any] = {"seed": seeds.start, "episodes": len(seeds), "threads": 1}
    data = retort_rl.record(oracle, env, folder / f"from-{seeds.start}.retort", **share)
    return data, retort_rl.check(program, oracle, env, **share)


def record_and_check(folder: Path, episodes: int, shards: int) -> tuple[retort_rl.Dataset, retort_rl.Report]:
    import ray

    program, oracle, env = (
        retort_rl.Program.parse(RULES, MAZE),
        retort_rl.load_oracle("accel"),
        retort_rl.make(MAZE),
    )
    bounds = sorted({episodes * index // shards for index in range(shards + 1)})
    task = ray.remote(shard)
    jobs = [task.remote(program, oracle, env, folder, range(*pair)) for pair in itertools.pairwise(bounds)]
    datasets, reports = zip(*ray.get(jobs), strict=True)
    return retort_rl.merge_datasets(datasets, folder / "all.retort"), retort_rl.merge_reports(reports)


def private_settings(home: Path) -> dict[str, str]:
    """The variables under which a cluster that is started here talks to no other machine."""
    # Even with statistics off, Ray asks the clouds' metadata services where it runs, unless this file says so.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        # Its processes must still find the packages of `pip install --user`.
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        # This keeps it on loopback, on Linux too. Ray reads it when it is imported.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


def connect(address: str, home: Path) -> None:
    is_local = address == "local"
    if is_local:
        os.environ.update(private_settings(home))
    import ray

    # Ray asks a metadata service about any TPU that it counts.
    ray.init(address, include_dashboard=False, resources={"TPU": 0} if is_local else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the shards and all.retort go")
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--shards", type=int, default=4)
    parser.add_argument(
        "--address", default="local", help="a running cluster; by default one is started here"
    )
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        connect(arguments.address, Path(home))
        results = record_and_check(arguments.folder.absolute(), arguments.episodes, arguments.shards)
    print(*results, sep="\n\n")


if __name__ == "__main__":
    main()
